//! Carrying positions from a graph to the graph that its text lowers to, where ids and names may differ.

use std::sync::Arc;

use super::has_positions;
use crate::graph::{FlowGraph, GraphScript, Mark, Node, NodeId};
use crate::lower::read_text;
use crate::raise::raise_body;
use crate::source::FileId;

/// Adds a line for each position of `script` to `text`, which was raised from it and printed.
pub fn write_raised_positions(text: String, script: &GraphScript) -> String {
    if !has_positions(script) {
        return text;
    }
    let mut twins = Vec::new();
    read_text(&text, FileId::default()).0.map_bodies(|graph, _| twins.push(graph));
    let mut twins = twins.into_iter();
    let as_text_has_it = script.clone().map_bodies(|graph, role| {
        let Some(mut twin) = twins.next() else { return graph };
        if graph.nodes.iter().any(|node| node.position.is_some()) {
            copy_positions(&graph, &raise_body(&graph, role).outline, Arc::make_mut(&mut twin));
        }
        twin
    });
    super::write_positions(text, &as_text_has_it)
}

fn neighbours(node: &Node) -> impl Iterator<Item = NodeId> + '_ {
    let sources = node.inputs.iter().filter_map(|input| input.link()).map(|link| link.node);
    sources.chain(node.exits.iter().flat_map(|exit| exit.links.iter().copied()))
}

/// The outlines pair up the statements, wires and loose expressions, and their links lead to the rest.
fn copy_positions(graph: &FlowGraph, outline: &[Mark], twin: &mut FlowGraph) {
    let listed = outline.iter().filter_map(Mark::node).zip(twin.outline.iter().filter_map(Mark::node));
    let mut pairs: Vec<(NodeId, NodeId)> = listed.chain([(graph.entry, twin.entry)]).collect();
    let mut seen = vec![false; graph.nodes.len()];
    while let Some((own, theirs)) = pairs.pop() {
        if !std::mem::replace(&mut seen[own.index()], true) {
            twin.nodes[theirs.index()].position = graph[own].position;
            pairs.extend(neighbours(&graph[own]).zip(neighbours(&twin[theirs])));
        }
    }
}
