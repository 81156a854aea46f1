//! Graph edits as changes to the text.
//!
//! An edit of a [`body`] prints that body again, and one of [`declarations`] is a few splices. Either way the new text
//! is read back before it is offered, and the stored positions are carried over to it.

mod body;
mod declarations;
mod graph_file;
mod members;
mod rewrite;
mod text;

use std::collections::BTreeMap;

pub use body::{Draft, copy};
use serde::Deserialize;

use super::answers::Edited;
use super::desk::Desk;
use super::requests::{BodyEdit, DeclarationEdit};
use super::{Answer, Refusal};
use crate::features::edits_between;

pub struct Outcome {
    pub text: String,
    pub renamed: BTreeMap<String, String>,
    pub created: Vec<String>,
    /// The body whose nodes `renamed` lists.
    pub body: Option<String>,
}

pub fn apply(desk: &mut Desk, edit: serde_json::Value) -> Answer<Outcome> {
    let unreadable = |error| Refusal::from(format!("this is not an edit: {error}"));
    match DeclarationEdit::deserialize(&edit).map_err(unreadable)? {
        DeclarationEdit::InBody => body::apply(desk, BodyEdit::deserialize(&edit).map_err(unreadable)?),
        DeclarationEdit::Change { address, form } => declarations::change(desk, &address, form),
        edit => desk.look(|doc| declarations::apply(doc, edit)),
    }
}

/// The edits of the document, and of other files, that bring an outcome about.
pub fn answer(desk: &Desk, outcome: Outcome) -> Answer<Edited> {
    let before = &desk.document.text;
    let edits = match &desk.graph_file {
        Some((script, text)) => edits_between(before, &graph_file::write_back(before, script, text, &outcome)?),
        None => edits_between(before, &outcome.text),
    };
    Ok(Edited { edits, elsewhere: desk.edits_elsewhere(), renamed: outcome.renamed, created: outcome.created })
}
