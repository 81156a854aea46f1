//! Keeping positions through a rename. Their lines quote statements and name owners, so they are written afresh.

use std::sync::Arc;

use super::{in_the_manner_of, read_text};
use crate::graph::{GraphItem, GraphScript, bodies_mut, graphs};
use crate::positions::{StoredLines, has_positions, write_positions};
use crate::script::ItemKind;
use crate::source::{FileId, Span};
use crate::syntax::{LexemeKind, lexemes};

/// Gives `text` the positions of `before`, the script that it held until some of its names were changed.
pub fn keep_through_rename(before: &GraphScript, text: String) -> String {
    if !has_positions(before) {
        return text;
    }
    let bare = without_position_lines(text.trim_start_matches('\u{FEFF}')).replace("\r\n", "\n");
    let bare = if bare.ends_with('\n') { bare } else { bare + "\n" };
    let mut script = read_text(&bare, FileId::default()).0;
    copy_positions(&before.items, &mut script.items);
    in_the_manner_of(&text, write_positions(bare, &script))
}

fn without_position_lines(text: &str) -> String {
    let comments = lexemes(text).into_iter().filter(|it| it.kind == LexemeKind::Comment);
    let comments: Vec<Span> = comments.map(|it| it.span).collect();
    let mut ordinary = comments.clone();
    StoredLines::take(text, &mut ordinary);
    let (mut bare, mut copied) = (String::new(), 0);
    for line in comments.into_iter().filter(|span| ordinary.binary_search(span).is_err()).map(Span::range) {
        bare += text[copied..line.start].trim_end_matches([' ', '\t']);
        copied = text[line.end..].find('\n').map_or(text.len(), |at| line.end + at + 1);
    }
    bare + &text[copied..]
}

fn copy_positions(before: &[GraphItem], after: &mut [GraphItem]) {
    for (before, after) in before.iter().zip(after) {
        for (old, new) in graphs(&before.kind).zip(bodies_mut(&mut after.kind)) {
            old.nodes.iter().zip(&mut Arc::make_mut(new).nodes).for_each(|(old, new)| new.position = old.position);
        }
        if let (ItemKind::State(old), ItemKind::State(new)) = (&before.kind, &mut after.kind) {
            new.position = old.position;
        }
        copy_positions(before.members(), after.members_mut());
    }
}
