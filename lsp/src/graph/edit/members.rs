//! Where a declaration's text starts and ends, and the splices that put one in or take one out.

use std::ops::Range;

use versa_lang::graph::GraphItem;
use versa_lang::positions::UNDER;
use versa_lang::syntax::{LexemeKind, lexemes};

use super::text::{
    Declares, Splice, comments, ends_line, is_position_line, line_end, line_start, reindented, splice, starts_line,
};
use crate::graph::Kind;
use crate::graph::desk::Doc;
use crate::graph::form::kind_of;
use crate::graph::states::is_state;

/// Where the head of a machine or state ends, and the text between its braces.
pub fn braces(text: &str, item: &GraphItem) -> (usize, Range<usize>) {
    let (start, end) = (item.head.end as usize, item.span.end as usize - 1);
    let head = &text[start..item.members().first().map_or(end, |first| first.span.start as usize)];
    let mut marks =
        lexemes(head).into_iter().filter(|it| !matches!(it.kind, LexemeKind::Comment | LexemeKind::Newline)).rev();
    let open = marks.find(|it| &head[it.span.range()] == "{").map_or(end, |it| start + it.span.end as usize);
    (start + marks.next().map_or(0, |it| it.span.end as usize), open..end)
}

fn inside(doc: &Doc, parent: Option<usize>) -> Range<usize> {
    let text = doc.view.text;
    parent.map_or(line_start(text, text.len().min(line_end(text, 0)))..text.len(), |it| {
        braces(text, doc.index[it].item).1
    })
}

/// A declaration's text with its comments: those straight above it, those beside it, and its position lines below.
pub fn extent(doc: &Doc, entry: usize) -> Range<usize> {
    let (text, own) = (doc.view.text, &doc.index[entry]);
    let siblings = own
        .parent
        .map_or(Some(&doc.view.script().items[..]), |parent| {
            Some(doc.index[parent].item).filter(|it| it.is_container()).map(|it| it.members())
        })
        .unwrap_or_default();
    let (place, bounds, mut range) = (own.path[own.path.len() - 1], inside(doc, own.parent), own.item.span.range());
    let before = place.checked_sub(1).map_or(bounds.start, |it| siblings[it].span.end as usize);
    for comment in comments(text, before..range.start).into_iter().rev() {
        let is_near = text[comment.end..range.start].matches('\n').count() <= 1;
        if !is_near || !starts_line(text, comment.start) || is_position_line(&text[comment.clone()]) {
            break;
        }
        range.start = comment.start;
    }
    let after = siblings.get(place + 1).map_or(bounds.end, |next| next.span.start as usize);
    range.end = after
        - text[range.end..after]
            .trim_start_matches([' ', '\t'])
            .strip_prefix(';')
            .unwrap_or(&text[range.end..after])
            .len();
    for comment in comments(text, range.end..after) {
        if text[range.end..comment.start].contains('\n') && !text[comment.clone()].starts_with(UNDER) {
            break;
        }
        range.end = comment.start + text[comment].trim_end().len();
    }
    range
}

/// The order in which people list members.
fn rank(kind: Kind, is_top: bool) -> u8 {
    match kind {
        Kind::Import => 0,
        Kind::Variable | Kind::Enum | Kind::Struct | Kind::Message | Kind::Use => 1,
        Kind::Function if is_top => 4,
        Kind::Function | Kind::Handler => 2,
        Kind::Transition => 3,
        Kind::State | Kind::Machine | Kind::Behaviour => 4,
        Kind::Test => 5,
    }
}

/// What stands between the lines of two members.
fn gap(doc: &Doc, parent: Option<usize>, kinds: [Kind; 2]) -> &'static str {
    let is_list = kinds[0] == kinds[1]
        && matches!(kinds[0], Kind::Import | Kind::Variable | Kind::Message | Kind::Use | Kind::Transition);
    let in_state = parent.is_some_and(|parent| is_state(doc.index[parent].item));
    let is_large = kinds.iter().any(|kind| matches!(kind, Kind::State | Kind::Function));
    if is_list || in_state && !is_large { "\n" } else { "\n\n" }
}

/// Adds a member, whose lines are indented as if it stood at the top of the file, after those that come before its kind.
pub fn insert(doc: &Doc, parent: Option<usize>, kind: Kind, member: &str, declares: Declares) -> Vec<Splice> {
    let (text, index, bounds) = (doc.view.text, &doc.index, inside(doc, parent));
    let siblings: Vec<usize> = index.children(parent).collect();
    let outer = parent.map_or("", |parent| doc.view.lines.indentation(index[parent].item.span.start));
    let first_line =
        siblings.iter().map(|&it| index[it].item.span.start).find(|&start| starts_line(text, start as usize));
    let indent = match first_line {
        Some(start) => doc.view.lines.indentation(start).into(),
        None => format!("{outer}{}", if parent.is_some() { doc.step() } else { "" }),
    };
    let member = reindented(member, |own| format!("{indent}{own}"));
    let written = |range: Range<usize>, text: String| Splice { declares, ..splice(range, text) };

    let content = &text[bounds.clone()];
    let (start, end) = (bounds.end - content.trim_start().len(), bounds.start + content.trim_end().len());
    if siblings.is_empty() {
        // Position lines stay last.
        let comments = comments(text, bounds.clone()).into_iter().take_while(|it| !is_position_line(&text[it.clone()]));
        let after = comments.last().map(|it| it.start + text[it].trim_end().len());
        return vec![match (parent, after) {
            (None, None) => written(bounds, format!("{member}\n")),
            (None, Some(after)) => written(after..after, format!("\n\n{member}")),
            (_, None) if start < end => written(bounds.start..bounds.start, format!("\n{indent}{member}")),
            (_, after) if after.is_some_and(|after| after < end) => {
                written(after.unwrap_or(end)..after.unwrap_or(end), format!("\n{indent}{member}"))
            }
            _ => written(end..bounds.end, format!("\n{indent}{member}\n{outer}")),
        }];
    }

    let mut splices = Vec::new();
    if parent.is_some() && start == index[siblings[0]].item.span.start as usize && !starts_line(text, start) {
        splices.push(splice(bounds.start..start, format!("\n{indent}")));
    }
    let kind_at = |place: usize| kind_of(index[siblings[place]].item);
    let place = (0..siblings.len()).rfind(|&it| rank(kind_at(it), parent.is_none()) <= rank(kind, parent.is_none()));
    splices.push(match place {
        Some(place) => {
            let at = extent(doc, siblings[place]).end;
            let next = siblings.get(place + 1).map(|&next| &text[at..index[next].item.span.start as usize]);
            let after = match next {
                Some(between) if !between.contains('\n') => format!("\n{indent}"),
                Some(between)
                    if between.lines().skip(1).take(1).any(|line| !line.trim().is_empty())
                        || between.matches('\n').count() == 1 =>
                {
                    gap(doc, parent, [kind, kind_at(place + 1)])[1..].into()
                }
                _ => String::new(),
            };
            written(at..at, format!("{}{indent}{member}{after}", gap(doc, parent, [kind_at(place), kind])))
        }
        None => {
            let at = extent(doc, siblings[0]).start;
            written(at..at, format!("{member}{}{indent}", gap(doc, parent, [kind, kind_at(0)])))
        }
    });
    if parent.is_some() && !starts_line(text, bounds.end) {
        splices.push(splice(end..bounds.end, format!("\n{outer}")));
    }
    splices
}

/// Takes declarations out, with their lines and the blank lines that would be left over. None may hold another.
pub fn remove(doc: &Doc, entries: &[usize]) -> Vec<Splice> {
    let text = doc.view.text;
    let mut runs: Vec<(Range<usize>, Option<usize>)> = Vec::new();
    for &entry in entries {
        let range = extent(doc, entry);
        match runs.last_mut() {
            Some((run, _)) if text[run.end..range.start].trim().is_empty() => run.end = range.end,
            _ => runs.push((range, doc.index[entry].parent)),
        }
    }
    let removal = |(run, parent): (Range<usize>, Option<usize>)| {
        let bounds = inside(doc, parent);
        let (start, end) =
            (text[..run.start].trim_end().len().max(bounds.start), text.len() - text[run.end..].trim_start().len());
        let (before, after) = (&text[start..run.start], &text[run.end..end]);
        let lines = |gap: &str| gap.matches('\n').count();
        // Of the white space on its two sides, one stays.
        match (start == bounds.start, end == bounds.end) {
            (true, true) => splice(bounds, ""),
            (_, true) if starts_line(text, run.start) && !ends_line(text, run.end) => splice(run.start..end, ""),
            (false, true) => splice(start..run.end, ""),
            (false, false) if lines(after) > lines(before) => splice(start..run.end, ""),
            _ => splice(run.start..end, ""),
        }
    };
    runs.into_iter().map(removal).collect()
}
