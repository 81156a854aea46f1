//! Comments, and the lines and lists that hold them. Each is printed where parsing gives it back to the same owner.

use pretty::DocAllocator;

use super::{Doc, INDENT, Printer};
use crate::script::{Comment, Notes};

/// One item of a bracketed list.
pub struct Element<'a> {
    pub doc: Doc<'a>,
    pub after: &'a [Comment],
    pub blank_before: bool,
}

impl<'a> Printer<'a> {
    /// Comments on lines of their own.
    pub(super) fn comment_lines(self, comments: &'a [Comment]) -> Doc<'a> {
        let mut doc = self.nil();
        for (index, comment) in comments.iter().enumerate() {
            if index > 0 {
                doc += self.new_line(comments[index - 1].blank_after);
            }
            doc += self.unmeasured(&comment.text);
        }
        doc
    }

    /// A statement, member or arm, with its comments above and beside it.
    pub(super) fn line(self, notes: &'a Notes, mut doc: Doc<'a>) -> Doc<'a> {
        if let Some(last) = notes.before().last() {
            doc = self.comment_lines(notes.before()).append(self.new_line(last.blank_after)).append(doc);
        }
        notes.after().iter().fold(doc, |doc, comment| doc + self.unmeasured(" ") + self.unmeasured(&comment.text))
    }

    /// Lines in braces. A single one may share the braces' line if `may_be_short` says so and it has no comments.
    pub(super) fn lines(
        self,
        lines: impl Iterator<Item = (&'a Notes, Doc<'a>)>,
        closing: &'a Notes,
        may_be_short: bool,
    ) -> Doc<'a> {
        let (mut content, mut count, mut is_tall) = (self.nil(), 0, !may_be_short);
        let last = closing.has_comments().then_some((closing, None));
        for (notes, doc) in lines.map(|(notes, doc)| (notes, Some(doc))).chain(last) {
            if count > 0 {
                content += self.new_line(notes.blank_before());
            }
            content += doc.map_or_else(|| self.comment_lines(notes.before()), |doc| self.line(notes, doc));
            count += 1;
            is_tall |= count > 1 || notes.has_comments();
        }
        if count == 0 { self.text("{}") } else { self.braces(content, is_tall) }
    }

    /// Comments inside a line, before what they belong to.
    pub(super) fn leading(self, comments: &'a [Comment]) -> Doc<'a> {
        self.arena.concat(comments.iter().map(|comment| match comment.ends_line() {
            true => self.unmeasured(&comment.text).append(self.arena.hardline()),
            false => self.text(&comment.text).append(" "),
        }))
    }

    /// Comments inside a line, after what they belong to. The caller ends the line if the last one needs that.
    pub(super) fn trailing(self, comments: &'a [Comment], may_start_lines: bool) -> Doc<'a> {
        let mut line_is_ended = false;
        self.arena.concat(comments.iter().map(|comment| {
            let starts_line = line_is_ended || may_start_lines && comment.own_line;
            line_is_ended = comment.ends_line();
            let gap = if starts_line { self.arena.hardline() } else { self.unmeasured(" ") };
            gap.append(self.unmeasured(&comment.text))
        }))
    }

    /// An element whose comments are all its own: a parameter, a field, a case.
    pub(super) fn element(self, notes: &'a Notes, doc: Doc<'a>) -> Element<'a> {
        Element { doc: self.leading(notes.before()) + doc, after: notes.after(), blank_before: notes.blank_before() }
    }

    /// Elements on one line, or on one each. `keeps_last_lines` lets the last one's comments go on below it.
    pub(super) fn list(
        self,
        open: &'a str,
        elements: Vec<Element<'a>>,
        close: &'a str,
        keeps_last_lines: bool,
    ) -> Doc<'a> {
        if elements.is_empty() {
            return self.text(open).append(close);
        }
        let edge = self.arena.line_();
        let content = edge.clone().append(self.elements(elements, keeps_last_lines)).nest(INDENT);
        self.text(open).append(content).append(edge).append(close).group()
    }

    pub(super) fn elements(self, elements: Vec<Element<'a>>, keeps_last_lines: bool) -> Doc<'a> {
        let (mut content, count) = (self.nil(), elements.len());
        for (index, Element { doc, after, blank_before }) in elements.into_iter().enumerate() {
            let is_last = index + 1 == count;
            let may_start_lines = is_last && keeps_last_lines;
            let inline =
                after.iter().take_while(|comment| !(comment.ends_line() || may_start_lines && comment.own_line));
            let (before_comma, after_comma) = after.split_at(inline.count());
            if index > 0 {
                content += if blank_before { self.new_line(true) } else { self.arena.line() };
            }
            content += doc + self.trailing(before_comma, false);
            content += if is_last { self.text(",").flat_alt(self.nil()) } else { self.text(",") };
            if !after_comma.is_empty() {
                content += self.trailing(after_comma, may_start_lines) + self.break_group();
            }
        }
        content
    }

    /// Prints nothing, and keeps the enclosing groups from fitting on one line.
    pub(super) fn break_group(self) -> Doc<'a> {
        self.nil().flat_alt(self.arena.hardline())
    }
}
