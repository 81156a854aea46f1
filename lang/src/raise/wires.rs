//! Decides which pulled nodes are written as wires, and where.

use super::draft::Draft;
use crate::graph::{FlowGraph, Mark, NodeId, NodeKind};

/// An expression that would be deeper is split. Each level may need two brackets.
const MAX_DEPTH: u32 = 32;

pub struct Wires {
    /// The pulled nodes, each after those that feed it, as far as cycles allow.
    order: Vec<NodeId>,
    /// Whether a node is a wire that stands before its uses.
    is_wire: Vec<bool>,
    /// The lines for the pulled nodes that no statement needs.
    pub unused: Vec<Mark>,
}

fn feeders(graph: &FlowGraph, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
    graph[node].sources().filter(|&from| !graph[from].executed)
}

impl Wires {
    pub fn new(graph: &FlowGraph) -> Wires {
        let mut uses = vec![0u32; graph.nodes.len()];
        graph.ids().flat_map(|node| feeders(graph, node)).for_each(|from| uses[from.index()] += 1);
        let is_wire = graph.ids().map(|id| uses[id.index()] > 1 || graph[id].needs_own_line()).collect();
        let mut wires = Wires { order: Vec::new(), is_wire, unused: Vec::new() };

        let mut is_seen = vec![false; graph.nodes.len()];
        for statement in graph.ids().filter(|&id| graph[id].executed) {
            feeders(graph, statement).for_each(|from| wires.visit(graph, from, &mut is_seen));
        }
        // What is left feeds nothing, or is on a cycle.
        let pulled = || graph.ids().filter(|&id| !graph[id].executed);
        let mut loose_roots = Vec::new();
        for root in pulled().filter(|id| uses[id.index()] == 0).chain(pulled()) {
            if !is_seen[root.index()] {
                let node = &graph[root];
                let is_bare = node.outputs.is_empty() && !matches!(node.kind, NodeKind::Relay { .. });
                wires.unused.push(if is_bare && uses[root.index()] == 0 { Mark::Bare(root) } else { Mark::Wire(root) });
                wires.is_wire[root.index()] = true;
                loose_roots.push(root);
                wires.visit(graph, root, &mut is_seen);
            }
        }
        wires.split_what_cannot_nest(graph);
        loose_roots.into_iter().for_each(|root| wires.is_wire[root.index()] = false);
        wires
    }

    fn visit(&mut self, graph: &FlowGraph, root: NodeId, is_seen: &mut [bool]) {
        let mut stack = vec![(root, false)];
        while let Some((node, is_finished)) = stack.pop() {
            if is_finished {
                self.order.push(node);
            } else if !std::mem::replace(&mut is_seen[node.index()], true) {
                stack.push((node, true));
                stack.extend(feeders(graph, node).rev().map(|from| (from, false)));
            }
        }
    }

    /// Makes wires of deep expressions, and of those in a string's hole that hold comments.
    fn split_what_cannot_nest(&mut self, graph: &FlowGraph) {
        let (mut depth, mut has_comments) = (vec![0; graph.nodes.len()], vec![false; graph.nodes.len()]);
        for &id in &self.order {
            let at = id.index();
            has_comments[at] = graph[id].inputs.iter().any(|input| input.notes.has_comments());
            for from in feeders(graph, id).map(NodeId::index) {
                self.is_wire[from] |= depth[from] >= MAX_DEPTH;
                self.is_wire[from] |= has_comments[from] && matches!(graph[id].kind, NodeKind::Text(_));
                if !self.is_wire[from] {
                    depth[at] = depth[at].max(depth[from] + 1);
                    has_comments[at] |= has_comments[from];
                }
            }
        }
    }

    /// Each wire, with the step that it stands before: the last one from which all its uses can see it.
    pub fn place(&self, graph: &FlowGraph, draft: &Draft) -> Vec<(usize, NodeId)> {
        // The first and the last statement that needs each node.
        let mut needed = vec![(usize::MAX, 0); graph.nodes.len()];
        let spread = |needed: &mut [(usize, usize)], node: NodeId, (first, last): (usize, usize)| {
            for from in feeders(graph, node).map(NodeId::index) {
                needed[from] = (needed[from].0.min(first), needed[from].1.max(last));
            }
        };
        for step in &draft.steps {
            step.mark.node().into_iter().for_each(|node| spread(&mut needed, node, (step.statement, step.statement)));
        }
        let mut places = Vec::new();
        for &id in self.order.iter().rev() {
            let (mut first, last) = needed[id.index()];
            if self.is_wire[id.index()] {
                while let block = &draft.blocks[draft.steps[first].block]
                    && !block.steps.contains(&last)
                {
                    first = block.statement;
                }
                places.push((first, id));
            }
            spread(&mut needed, id, (first, last));
        }
        places.reverse();
        places.sort_by_key(|&(step, _)| step);
        places
    }
}
