//! From graphs to a syntax tree.
//!
//! A body is written by following an outline. The graph's own is tried first, and kept if lowering the result gives
//! the same links. Otherwise a new one is worked out from the links, which takes from the old what still applies.

mod dead_code;
mod draft;
mod expression;
mod habits;
mod names;
mod placement;
mod structure;
mod wires;
mod write;

use std::sync::Arc;

use crate::graph::{FlowGraph, GraphScript, Mark, Node, NodeId, NodeKind};
use crate::lower::lower_body;
use crate::script::{BodyRole, Comment};
use crate::source::FileId;
use crate::syntax::{Action, Block, Body, Statement, StatementKind, SyntaxScript};

pub fn without_hints(script: &GraphScript) -> GraphScript {
    script.clone().map_bodies(|graph, _| Arc::new(graph.without_hints()))
}

pub fn raise(script: &GraphScript) -> SyntaxScript {
    script.clone().map_bodies(|graph, role| raise_body(&graph, role).body)
}

pub struct Raised {
    pub body: Body,
    /// The outline that the body follows. Its nodes pair up, in order, with those in the outline of the lowered body.
    pub outline: Vec<Mark>,
}

pub fn raise_body(graph: &FlowGraph, role: BodyRole) -> Raised {
    // A value written the short way has no outline.
    if role.is_value
        && graph.outline.is_empty()
        && let [first] = graph[graph.entry].exits[0].links[..]
        && let Some(Body::Value(value)) = write::body(graph, &[Mark::Statement(first)], &graph.notes).map(shorten)
    {
        return Raised { body: Body::Value(value), outline: Vec::new() };
    }
    if let Some(block) = write::body(graph, &graph.outline, &graph.notes)
        && gives_the_same_links(graph, &block, role)
    {
        return Raised { body: Body::Block(block), outline: graph.outline.clone() };
    }
    let Plan { outline, notes } = dead_code::plan(graph);
    let block = write::body(graph, &outline, &notes).expect("a planned outline fits its graph");
    match if role.is_value { shorten(block) } else { Body::Block(block) } {
        body @ Body::Value(_) => Raised { body, outline: Vec::new() },
        body => Raised { body, outline },
    }
}

/// For each node of `graph`, its twin in `lowered`: what the body that was raised with this outline lowers to.
pub fn twins(graph: &FlowGraph, outline: &[Mark], lowered: &FlowGraph) -> Vec<Option<NodeId>> {
    fn neighbours(node: &Node) -> impl Iterator<Item = NodeId> {
        node.sources().chain(node.successors())
    }
    // The outlines pair up the statements, wires and loose expressions, and their links lead to the rest.
    let listed = outline.iter().filter_map(Mark::node).zip(lowered.outline.iter().filter_map(Mark::node));
    let mut pairs: Vec<(NodeId, NodeId)> = listed.chain([(graph.entry, lowered.entry)]).collect();
    let mut twins = vec![None; graph.nodes.len()];
    while let Some((own, theirs)) = pairs.pop() {
        if twins[own.index()].replace(theirs).is_none() {
            pairs.extend(neighbours(&graph[own]).zip(neighbours(&lowered[theirs])));
        }
    }
    twins
}

/// An outline, and the free notes in the order in which it places them.
struct Plan {
    outline: Vec<Mark>,
    notes: Vec<Comment>,
}

impl Plan {
    fn jumps(&self) -> usize {
        self.outline.iter().filter(|mark| matches!(mark, Mark::Goto(_) | Mark::Visit(_) | Mark::Stop)).count()
    }
}

/// Turns `do { return x }` into `x`.
fn shorten(mut block: Block) -> Body {
    if let [Statement { kind: StatementKind::Action(Action { kind: NodeKind::Return, inputs, .. }), notes, .. }] =
        &mut block.statements[..]
        && inputs.len() == 1
        && !notes.has_comments()
        && !block.closing.has_comments()
    {
        return Body::Value(inputs.remove(0));
    }
    Body::Block(block)
}

/// Writing has placed every node once and got the data links right, which leaves the execution links, and the nodes
/// that lowering makes or leaves out by itself.
fn gives_the_same_links(graph: &FlowGraph, block: &Block, role: BodyRole) -> bool {
    let (lowered, diagnostics) = lower_body(Body::Block(block.clone()), role, FileId::default());
    let placed = |graph: &FlowGraph| -> Vec<NodeId> {
        std::iter::once(graph.entry).chain(graph.outline.iter().filter_map(Mark::node)).collect()
    };
    let (own, others) = (placed(graph), placed(&lowered));
    if !diagnostics.is_empty() || lowered.nodes.len() != graph.nodes.len() || own.len() != others.len() {
        return false;
    }
    let mut twin = vec![NodeId(u32::MAX); graph.nodes.len()];
    for (own, other) in own.iter().zip(&others) {
        twin[own.index()] = *other;
    }
    own.iter().all(|&id| {
        let (node, other) = (&graph[id], &lowered[twin[id.index()]]);
        std::mem::discriminant(&node.kind) == std::mem::discriminant(&other.kind)
            && node
                .exits
                .iter()
                .zip(&other.exits)
                .all(|(exit, other)| exit.links.iter().map(|link| twin[link.index()]).eq(other.links.iter().copied()))
    })
}
