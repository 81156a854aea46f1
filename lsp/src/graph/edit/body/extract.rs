//! Some of a body's nodes as a graph of their own, and as text for the clipboard.

use versa_lang::graph::{Mark, Node, NodeId, NodeKind, OutputId, Source, execution_order, use_counts};
use versa_lang::print::print_statements;
use versa_lang::syntax::{Body, Statement, StatementKind};
use versa_lang::words;

use super::Draft;
use super::store::raised;
use crate::graph::Answer;
use crate::graph::flow::{Sheet, own_feeders};

/// For each node, whether it is selected or is part of the formulas of one that is. The entry never is.
pub fn with_formulas(sheet: &Sheet, nodes: &[NodeId]) -> Vec<bool> {
    let (graph, uses) = (sheet.graph(), use_counts(sheet.graph()));
    let mut is_inside = vec![false; graph.nodes.len()];
    // A formula's nodes come before it, so each is visited once.
    for &node in nodes.iter().rev().filter(|&&node| node != graph.entry) {
        if !is_inside[node.index()] {
            own_feeders(graph, &uses, node).into_iter().chain([node]).for_each(|it| is_inside[it.index()] = true);
        }
    }
    is_inside
}

impl<'d> Draft<'d> {
    /// Only the nodes inside, started at their first statement. `outer` says what feeds an input in place of a node
    /// outside.
    pub(super) fn extract(
        sheet: &'d Sheet<'d>,
        is_inside: &[bool],
        mut outer: impl FnMut(&mut Draft, OutputId) -> Source,
    ) -> Draft<'d> {
        let (graph, mut draft) = (sheet.graph(), Draft::of(sheet));
        for node in graph.ids().filter(|node| is_inside[node.index()]) {
            draft[node].position = None;
            for (at, input) in graph[node].inputs.iter().enumerate() {
                if let Some(link) = input.link().filter(|link| !is_inside[link.node.index()]) {
                    draft[node].inputs[at].source = outer(&mut draft, link);
                }
                draft[node].inputs[at].hint.sigil = false;
            }
        }
        graph.ids().filter(|&it| !is_inside[it.index()] && it != graph.entry).for_each(|node| draft.remove(node));
        let first = execution_order(graph).0.into_iter().find(|node| is_inside[node.index()]);
        draft[graph.entry].exits[0].links = first.into_iter().collect();
        draft[graph.entry].outputs.clear();
        draft.graph.notes.clear();
        draft
            .graph
            .outline
            .retain(|mark| !matches!(mark, Mark::Note | Mark::NoteBeside | Mark::Blank | Mark::Label(_)));
        draft
    }

    /// Takes back the results that were only offered, and that nothing reads.
    pub(super) fn unbind_offers(&mut self) {
        let uses = use_counts(&self.graph);
        for node in self
            .sheet
            .offered
            .iter()
            .map(|it| it.node)
            .filter(|it| uses[it.index()] == 0 && *it != self.sheet.graph().entry)
        {
            let written = &self.sheet.part.graph[node];
            (self[node].kind, self[node].outputs) = (written.kind.clone(), written.outputs.clone());
        }
    }
}

/// A link from a local outside is written as its name, which finds it again when the text is pasted nearby.
pub fn copy(sheet: &Sheet, nodes: &[NodeId]) -> Answer<String> {
    let is_inside = with_formulas(sheet, nodes);
    if !is_inside.contains(&true) {
        return Err("there is nothing to copy but the start".into());
    }
    let mut draft = Draft::extract(sheet, &is_inside, |draft, link| match words::output_name(sheet.graph(), link) {
        Some(name) => {
            Source::Link(OutputId { node: draft.add(Node::pulled(NodeKind::Name(name.into()), Vec::new())), index: 0 })
        }
        None => Source::Missing,
    });
    draft.unbind_offers();
    let Body::Block(block) = raised(&draft.compact().0, false).body else { return Ok(String::new()) };
    Ok(match &block.statements[..] {
        [Statement { kind: StatementKind::Loose(inner), .. }] => print_statements(inner),
        _ => print_statements(&block),
    })
}
