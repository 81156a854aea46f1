//! Edits of a flow graph. Each changes a [`Draft`] of one body, which is raised and printed in that body's place.

mod collapse;
mod delete;
mod draft;
mod extract;
mod links;
mod marks;
mod nodes;
mod settle;
mod snippet;
mod store;

use std::collections::BTreeMap;

pub use draft::Draft;
pub use extract::copy;
pub use store::raised;

use super::Outcome;
use crate::graph::Answer;
use crate::graph::desk::{Desk, Doc};
use crate::graph::flow::{Pin, Sheet};
use crate::graph::requests::{BodyEdit, FlowEdit};

pub fn apply(desk: &mut Desk, BodyEdit { edit, address, folded }: BodyEdit) -> Answer<Outcome> {
    // A parameter's name belongs to the declaration, and other bodies may use it.
    if let FlowEdit::NameOutput { pin, name } = &edit
        && let Some(span) = desk.look(|doc| -> Answer<_> {
            let sheet = Sheet::at(doc, &address, &folded)?;
            let (graph, (node, pin)) = (sheet.part.graph, sheet.pin(pin)?);
            let Pin::Output(index) = pin else { return Ok(None) };
            let output = graph[node].outputs.get(index as usize).filter(|_| node == graph.entry);
            Ok(output.and_then(|output| Some(output.name.as_ref()?.span)))
        })?
    {
        desk.rename(span, name.trim())?;
        let text = desk.look(|doc| doc.view.text.to_owned());
        return Ok(Outcome { text, renamed: BTreeMap::new(), created: Vec::new(), body: None });
    }
    let keeps_meaning = matches!(edit, FlowEdit::Collapse { .. });
    let outcome = desk.look(|doc| {
        let sheet = Sheet::at(doc, &address, &folded)?;
        let mut draft = Draft::of(&sheet);
        change(doc, &mut draft, edit)?;
        store::store(doc, draft)
    })?;
    match keeps_meaning.then(|| desk.new_error(&outcome.text)).flatten() {
        Some(error) => Err(format!("a function can't take the place of these nodes: {error}").into()),
        None => Ok(outcome),
    }
}

fn change(doc: &mut Doc, draft: &mut Draft, edit: FlowEdit) -> Answer<()> {
    let sheet = draft.sheet;
    match edit {
        FlowEdit::AddNode { text, pin, at } => {
            draft.add_text(doc, &text, pin.map(|it| sheet.pin(&it)).transpose()?, at)?
        }
        FlowEdit::Link { from, to, also } => draft.link(doc, sheet.pin(&from)?, sheet.pin(&to)?, also == Some(true))?,
        FlowEdit::Unlink { links } => {
            let ends =
                links.iter().map(|it| Ok((sheet.pin(&it.from)?, it.to.as_ref().map(|it| sheet.pin(it)).transpose()?)));
            draft.unlink(&ends.collect::<Answer<_>>()?);
        }
        FlowEdit::SetInput { pin, text, value } => draft.set_input(doc, sheet.pin(&pin)?, text, value)?,
        FlowEdit::SetFormula { node, text } => draft.set_formula(doc, sheet.node(&node)?, &text)?,
        FlowEdit::AddInput { node, name } => draft.add_input(doc, sheet.node(&node)?, &name)?,
        FlowEdit::RemoveInput { pin } => draft.remove_input(doc, sheet.pin(&pin)?)?,
        FlowEdit::NameOutput { pin, name } => draft.name_output(doc, sheet.pin(&pin)?, name.trim())?,
        FlowEdit::Delete { nodes } => draft.delete(&sheet.nodes(&nodes)?)?,
        FlowEdit::Duplicate { nodes, at } => draft.duplicate(doc, &sheet.nodes(&nodes)?, at)?,
        FlowEdit::Comment { node, text } => draft.comment(sheet.node(&node)?, &text),
        FlowEdit::Collapse { nodes, name } => collapse::collapse(doc, draft, &sheet.nodes(&nodes)?, name)?,
        FlowEdit::Move { nodes } => {
            draft.only_moves = true;
            for placed in nodes {
                draft[sheet.node(&placed.node)?].position = Some(placed.to.into());
            }
        }
        FlowEdit::Tidy { nodes } => {
            draft.only_moves = true;
            let nodes = nodes.map_or_else(|| Ok(sheet.graph().ids().collect()), |nodes| sheet.nodes(&nodes))?;
            nodes.into_iter().for_each(|node| draft[node].position = None);
        }
    }
    Ok(())
}
