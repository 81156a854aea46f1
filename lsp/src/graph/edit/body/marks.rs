//! Reading and patching a body's outline, so that an edit leaves the lines around it as they are. Raising checks the
//! outline against the links, so a patch that doesn't fit costs only that.

use std::ops::Range;

use versa_lang::graph::{FlowGraph, Mark, NodeId, NodeKind, OutputId};
use versa_lang::script::Name;

pub fn place_of(graph: &FlowGraph, node: NodeId) -> Option<usize> {
    graph.outline.iter().position(|mark| mark.node() == Some(node))
}

/// The blocks that start at `at`, one after the other, each from its `Open` to past its `Close`.
fn blocks_from(outline: &[Mark], mut at: usize) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    while outline.get(at) == Some(&Mark::Open) {
        let mut depth = 0;
        let length = outline[at..].iter().position(|mark| {
            depth += i32::from(*mark == Mark::Open) - i32::from(*mark == Mark::Close);
            depth == 0
        });
        at = blocks.push_mut(at..length.map_or(outline.len(), |length| at + length + 1)).end;
    }
    blocks
}

/// The blocks of the statement at `at`, one for each of its first exits.
pub fn exit_blocks(graph: &FlowGraph, at: usize) -> Vec<Range<usize>> {
    let has_arms = graph.outline[at].node().is_some_and(|node| graph[node].kind.arm_count().is_some());
    blocks_from(&graph.outline, at + 1 + usize::from(has_arms))
}

/// Past the line at `at` and all its blocks.
fn end_of(outline: &[Mark], mut at: usize) -> usize {
    loop {
        at = blocks_from(outline, at + 1).last().map_or(at + 1, |block| block.end);
        if !matches!(outline.get(at), Some(Mark::ElseIf(_))) {
            return at;
        }
    }
}

/// Where a statement would be written that comes straight after an exit.
pub fn after_exit(graph: &FlowGraph, node: NodeId, exit: usize) -> usize {
    match place_of(graph, node) {
        Some(at) => {
            exit_blocks(graph, at).get(exit).map_or_else(|| end_of(&graph.outline, at), |block| block.start + 1)
        }
        None => 0,
    }
}

/// The line in one of whose blocks the mark at `at` is.
fn enclosing(outline: &[Mark], at: usize) -> Option<usize> {
    let (mut depth, mut floor) = (0, 0);
    outline[..at].iter().rposition(|mark| {
        depth += i32::from(*mark == Mark::Close) - i32::from(*mark == Mark::Open);
        floor = floor.min(depth);
        depth == floor && floor < 0 && *mark != Mark::Open
    })
}

/// The statement that the text goes on with after a node and its blocks.
pub fn next_statement(graph: &FlowGraph, node: NodeId) -> Option<NodeId> {
    let (outline, mut at) = (&graph.outline, place_of(graph, node)?);
    loop {
        at = end_of(outline, at);
        match outline.get(at)? {
            Mark::Statement(next) => return Some(*next),
            Mark::Goto(_) | Mark::Visit(_) | Mark::Stop | Mark::Sequence => return None,
            Mark::Close => {
                at = enclosing(outline, at)
                    .filter(|&it| outline[it].node().is_some_and(|it| !graph[it].kind.is_loop()))?
            }
            _ => {}
        }
    }
}

/// The outputs of a node that have names.
pub fn locals_of(graph: &FlowGraph, node: NodeId) -> impl Iterator<Item = (Name, OutputId)> {
    let outputs = graph[node].outputs.iter().zip(0..);
    outputs.filter_map(move |(it, index)| Some((it.name.as_ref()?.name.clone(), OutputId { node, index })))
}

/// The locals in scope before the mark at `end`, innermost last.
pub fn visible(graph: &FlowGraph, end: usize) -> Vec<(Name, OutputId)> {
    let named = |node| locals_of(graph, node);
    let (mut locals, mut scopes, mut binder) = (Vec::from_iter(named(graph.entry)), Vec::new(), None);
    for mark in &graph.outline[..end] {
        match (mark, mark.node()) {
            (_, Some(node)) if graph[node].kind.is_loop() || matches!(graph[node].kind, NodeKind::IfLet) => {
                binder = Some(node)
            }
            (_, Some(node)) => locals.extend(named(node)),
            (Mark::Open, _) => {
                scopes.push(locals.len());
                locals.extend(binder.take().into_iter().flat_map(named));
            }
            (Mark::Close, _) => locals.truncate(scopes.pop().unwrap_or(locals.len())),
            _ => {}
        }
    }
    locals
}

/// Takes out the lines of some nodes. What was in their blocks stays, and a `loose` that is left empty goes.
pub fn drop_nodes(graph: &mut FlowGraph, is_dropped: &[bool]) {
    let mut is_kept = vec![true; graph.outline.len()];
    for (at, mark) in graph.outline.iter().enumerate() {
        if mark.node().is_some_and(|node| is_dropped[node.index()]) {
            is_kept[at] = false;
            for block in exit_blocks(graph, at).into_iter().chain(blocks_from(&graph.outline, at + 1)) {
                (is_kept[block.start], is_kept[block.end - 1]) = (false, false);
            }
        }
        is_kept[at] &= *mark != Mark::Outside;
    }
    let mut outline = Vec::new();
    for (mark, _) in graph.outline.drain(..).zip(is_kept).filter(|(_, is_kept)| *is_kept) {
        outline.push(mark);
        if outline.ends_with(&[Mark::Loose, Mark::Open, Mark::Close]) {
            outline.truncate(outline.len() - 3);
            outline.pop_if(|mark| *mark == Mark::Blank);
        }
    }
    graph.outline = outline;
}
