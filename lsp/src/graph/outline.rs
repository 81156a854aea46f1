//! A file's declarations, for the editor's panels.

use versa_lang::script::{Comment, ItemKind};
use versa_lang::words;
use versa_lang::words::head;

use super::Form;
use super::answers::{BodyName, Declaration};
use super::desk::{Doc, Faults};
use super::index::name_of;
use crate::features::describe;

pub fn outline(doc: &mut Doc, faults: &Faults) -> Vec<Declaration> {
    members(doc, None, faults)
}

/// Comments without their marks, line by line.
pub fn comment_text<'c>(comments: impl IntoIterator<Item = &'c Comment>) -> String {
    let bare = |comment: &'c Comment| match comment.text.strip_prefix("/*") {
        Some(inside) => inside.trim_end_matches("*/").trim(),
        None => {
            let line = comment.text.trim_start_matches('/');
            line.strip_prefix(' ').unwrap_or(line)
        }
    };
    comments.into_iter().map(bare).collect::<Vec<_>>().join("\n")
}

fn members(doc: &mut Doc, parent: Option<usize>, faults: &Faults) -> Vec<Declaration> {
    let children: Vec<usize> = doc.index.children(parent).collect();
    let declaration = |entry: usize| {
        let item = doc.index[entry].item;
        // A blank line sets a comment apart, as it does a file's heading.
        let above = item.notes.before().rsplit(|comment| comment.blank_after).next().unwrap_or_default();
        let bodies =
            doc.index.parts(entry).into_iter().map(|it| BodyName { address: it.address, part: it.name.into() });
        Declaration {
            address: doc.index[entry].address.clone(),
            title: head(&item.kind),
            form: Form::of(doc, entry),
            comment: comment_text(above),
            bodies: bodies.collect(),
            detail: words::cut(&detail(doc, entry), 80),
            members: members(doc, Some(entry), faults),
            problems: doc.problems(&faults[entry]),
            range: doc.range(item.span),
            head_range: doc.range(item.head),
        }
    };
    children.into_iter().map(declaration).collect()
}

fn detail(doc: &mut Doc, entry: usize) -> String {
    let item = doc.index[entry].item;
    match &item.kind {
        ItemKind::Handler(handler) => words::value_of(&handler.body),
        ItemKind::Transition(it) => {
            doc.view.text[it.target.state.span().end as usize..item.head.end as usize].trim().into()
        }
        ItemKind::State(_) => String::new(),
        _ => name_of(item).map_or(String::new(), |name| {
            let declared =
                doc.symbol(name.span).map(|symbol| describe::declaration(doc.view, symbol)).unwrap_or_default();
            let after_name = declared.strip_prefix(&head(&item.kind)).unwrap_or_default();
            after_name.trim_start_matches([':', ' ']).into()
        }),
    }
}
