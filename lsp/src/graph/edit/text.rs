//! Pieces of text, and the manner of the file that they go into.

use std::ops::Range;

use versa_lang::positions::{INSIDE, UNDER};
use versa_lang::script::Comment;
use versa_lang::syntax::{LexemeKind, lexemes};

use crate::graph::Answer;
use crate::graph::desk::Doc;

/// One level as the printer writes it.
const PRINTED_STEP: &str = "    ";

/// A range of a text, and what takes its place. That has `\n` for line endings.
#[derive(Clone)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
    pub declares: Declares,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Declares {
    /// No declaration, or a new head for the one that was there.
    Nothing,
    New,
    /// This entry of the index, with its members.
    Moved(usize),
}

pub fn splice(range: Range<usize>, text: impl Into<String>) -> Splice {
    Splice { range, text: text.into(), declares: Declares::Nothing }
}

/// The `range` of `text` with the splices made. Each of them is left with the range that its text has in the result.
pub fn spliced(text: &str, range: Range<usize>, splices: &mut [Splice], ending: &str) -> Answer<String> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let (mut result, mut copied) = (String::new(), range.start);
    for splice in splices {
        result += text.get(copied..splice.range.start).ok_or("this edit would change one piece of text twice")?;
        let start = result.len();
        result += &splice.text.replace("\r\n", "\n").replace('\n', ending);
        copied = std::mem::replace(&mut splice.range, start..result.len()).end;
    }
    Ok(result + &text[copied..range.end])
}

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(text.len() - text.trim_start_matches('\u{FEFF}').len(), |newline| newline + 1).min(at)
}

/// Before the line's ending.
pub fn line_end(text: &str, at: usize) -> usize {
    text[at..].find(['\r', '\n']).map_or(text.len(), |ending| at + ending)
}

pub fn starts_line(text: &str, at: usize) -> bool {
    text[line_start(text, at)..at].trim().is_empty()
}

pub fn ends_line(text: &str, at: usize) -> bool {
    text[at..line_end(text, at)].trim().is_empty()
}

pub fn columns(text: &str) -> usize {
    text.chars().map(|character| if character == '\t' { PRINTED_STEP.len() } else { 1 }).sum()
}

/// The comments in a range of a text that starts and ends between tokens.
pub fn comments(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let comments = lexemes(&text[range.clone()]).into_iter().filter(|it| it.kind == LexemeKind::Comment);
    comments.map(|it| range.start + it.span.start as usize..range.start + it.span.end as usize).collect()
}

pub fn is_position_line(comment: &str) -> bool {
    comment.starts_with(INSIDE) || comment.starts_with(UNDER)
}

/// A line comment for each line of `text`.
pub fn to_comments(text: &str, marker: &str) -> Vec<Comment> {
    let comment =
        |line: &str| Comment { text: format!("{marker} {line}").trim_end().into(), own_line: true, blank_after: false };
    text.trim().lines().flat_map(|line| line.split('\r')).map(comment).collect()
}

/// Gives each line but the first the indentation that `change` makes of its own. Block comments stay as they are.
pub fn reindented(text: &str, change: impl Fn(&str) -> String) -> String {
    let (comments, mut result) = (comments(text, 0..text.len()), String::new());
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let around = comments.get(comments.partition_point(|comment| comment.end <= start));
        let code = line.trim_start_matches([' ', '\t']);
        if start == 0 || code.trim().is_empty() || around.is_some_and(|comment| comment.start < start) {
            result += line;
        } else {
            result += &(change(&line[..line.len() - code.len()]) + code);
        }
        start += line.len();
    }
    result
}

impl<'v> Doc<'_, 'v, '_> {
    /// One level of indentation, as the first declaration of several lines has it.
    pub fn step(&self) -> &'v str {
        let (lines, text) = (&self.view.lines, self.view.text);
        let steps = self.index.children(None).filter_map(|entry| {
            let span = self.index[entry].item.span;
            let second = lines.line(lines.line_of(span.start) + 1).start;
            let is_code =
                second < span.end as usize && !text[line_start(text, span.start as usize)..second].contains("/*");
            is_code.then(|| lines.indentation(second as u32).strip_prefix(lines.indentation(span.start)))?
        });
        steps.into_iter().find(|step| !step.is_empty()).unwrap_or(PRINTED_STEP)
    }

    /// Printed text in the file's manner. `indent` stands for its first `width` spaces.
    pub fn indented(&self, printed: &str, indent: &str, width: usize) -> String {
        let step = self.step();
        reindented(printed, |spaces| {
            format!("{indent}{}", spaces[width.min(spaces.len())..].replace(PRINTED_STEP, step))
        })
    }
}
