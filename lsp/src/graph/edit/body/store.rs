//! Writes an edited graph in the place of its body.

use std::ops::Range;
use std::sync::Arc;

use versa_lang::graph::{FlowGraph, NodeId, bodies_mut};
use versa_lang::print::print_body;
use versa_lang::raise::{Raised, raise_body, twins};
use versa_lang::script::{BodyRole, Ident};
use versa_lang::words;

use super::Draft;
use crate::graph::Answer;
use crate::graph::desk::Doc;
use crate::graph::edit::Outcome;
use crate::graph::edit::rewrite::Rewrite;
use crate::graph::edit::text::{Splice, columns, comments, is_position_line, line_start, splice};
use crate::graph::flow::{ident, ids, pattern};
use crate::graph::form::pattern_span;
use crate::graph::index::{Index, Part};

fn bindings(graph: &FlowGraph) -> Vec<Ident> {
    graph[graph.entry].outputs.iter().map(|output| output.name.clone().unwrap_or(ident("_"))).collect()
}

pub fn raised(graph: &FlowGraph, is_value: bool) -> Raised {
    raise_body(graph, BodyRole { is_value, bindings: &bindings(graph), owner: "" })
}

/// A body's text, with the comments just outside it that its graph holds.
fn extent(doc: &Doc, part: &Part) -> Answer<Range<usize>> {
    let (text, mut range) = (doc.view.text, part.span().range());
    let notes = part.graph.nodes.iter().flat_map(|node| {
        node.inputs.iter().map(|it| &it.notes).chain(node.exits.iter().map(|it| &it.notes)).chain([&node.notes])
    });
    let all: Vec<_> = notes.flat_map(words::comments).chain(&part.graph.notes).collect();
    let held = all.len();
    let mut around = comments(text, doc.index[part.entry].item.span.range());
    let is_held = |comment: &str| all.iter().any(|held| held.text == comment);
    around.retain(|comment| !is_position_line(&text[comment.clone()]) || is_held(&text[comment.clone()]));
    loop {
        let (first, end) =
            (around.partition_point(|it| it.start < range.start), around.partition_point(|it| it.start < range.end));
        let before = around[..first].last().filter(|it| text[it.end..range.start].trim().is_empty());
        let after = around.get(end).filter(|it| text[range.end..it.start].trim().is_empty());
        match (before, after) {
            _ if end - first == held => return Ok(range),
            (Some(before), _) if end - first < held => range.start = before.start,
            (_, Some(after)) if end - first < held => range.end = after.end,
            _ => return Err("a comment stands where the graph has no place for it: format the file first".into()),
        }
    }
}

/// The new body, and the message's bindings if it has come to use more of them.
fn splices(doc: &Doc, part: &Part, graph: &FlowGraph, raised: &Raised) -> Answer<Vec<Splice>> {
    let (text, range) = (doc.view.text, extent(doc, part)?);
    let start = if part.is_value { range.start as u32 } else { doc.index[part.entry].item.span.start };
    let indent = doc.view.lines.indentation(start);
    let printed = print_body(
        &raised.body,
        part.is_value,
        columns(indent),
        columns(&text[line_start(text, range.start)..range.start]),
    );
    // `when(x)` needs no space, but what takes its place may.
    let space = |beside: Option<char>| {
        if part.is_value && beside.is_some_and(|it| it.is_alphanumeric() || it == '_') { " " } else { "" }
    };
    let (before, after) = (space(text[..range.start].chars().next_back()), space(text[range.end..].chars().next()));
    let mut splices =
        vec![splice(range, format!("{before}{}{after}", doc.indented(&printed, indent, columns(indent))))];

    let names = |graph| bindings(graph).into_iter().map(|it| it.name).collect::<Vec<_>>();
    if let Some(pattern) = pattern(doc, part).filter(|_| names(graph) != names(part.graph)) {
        splices.push(splice(
            pattern_span(doc, pattern).range(),
            format!("{}({})", pattern.message, names(graph).join(", ")),
        ));
    }
    Ok(splices)
}

pub fn store(doc: &mut Doc, mut draft: Draft) -> Answer<Outcome> {
    let (sheet, part) = (draft.sheet, &draft.sheet.part);
    let (created, mut all) = (std::mem::take(&mut draft.created), std::mem::take(&mut draft.beside));
    let only_moves = draft.only_moves;
    if !only_moves {
        draft.settle(doc);
    }
    let (mut graph, kept) = draft.compact();
    // A value that is down to its result needs no `do`.
    if part.is_value && graph.outline.len() == 1 {
        graph.outline.clear();
    }
    let raised = (!only_moves).then(|| raised(&graph, part.is_value));
    if let Some(raised) = &raised {
        all.extend(splices(doc, part, &graph, raised)?);
    }
    let mut rewrite = Rewrite::new(doc, all, &[])?;

    const UNWRITABLE: &str = "this graph can't be written in the place of its text";
    let index = Index::of(&rewrite.read);
    let entry = rewrite.twins[part.entry].ok_or(UNWRITABLE)?;
    let (new, path) = (index.parts(entry).get(part.place).ok_or(UNWRITABLE)?.graph.clone(), index[entry].path.clone());
    let twins: Option<Vec<NodeId>> = match &raised {
        Some(raised) => twins(&graph, &raised.outline, &new).into_iter().collect(),
        None => Some(graph.ids().collect()),
    };
    let twins = twins.filter(|twins| twins.len() == new.nodes.len()).ok_or(UNWRITABLE)?;
    let placed = Arc::make_mut(bodies_mut(&mut rewrite.placing(&path).kind).swap_remove(part.place));
    graph.nodes.iter().zip(&twins).for_each(|(node, twin)| placed.nodes[twin.index()].position = node.position);

    let (mut outcome, ids) = (rewrite.finish(doc)?, ids(&new));
    let id_now = |node: NodeId| Some(ids[twins[kept[node.index()]?.index()].index()].clone());
    let followed = sheet.graph().ids().filter_map(|node| Some((sheet.ids[node.index()].clone(), id_now(node)?)));
    outcome.renamed.extend(followed.filter(|(old, new)| old != new));
    outcome.created.splice(0..0, created.into_iter().filter_map(id_now));
    Ok(Outcome { body: Some(part.address.clone()), ..outcome })
}
