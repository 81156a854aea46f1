//! Following a graph's links.

use super::{FlowGraph, Input, Node, NodeId};

impl Node {
    /// The nodes that its exits start, in order.
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.exits.iter().flat_map(|exit| exit.links.iter().copied())
    }

    /// The nodes that feed its inputs, in order.
    pub fn sources(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.inputs.iter().filter_map(Input::link).map(|output| output.node)
    }
}

/// For each node, how many data links leave it.
pub fn use_counts(graph: &FlowGraph) -> Vec<u32> {
    let mut uses = vec![0; graph.nodes.len()];
    for output in graph.nodes.iter().flat_map(|node| &node.inputs).filter_map(Input::link) {
        uses[output.node.index()] += 1;
    }
    uses
}

/// The executed nodes that the entry leads to, and then those of each start that nothing before it leads to.
///
/// Each list is in the order of plain text, in which only a link that goes back leads to an earlier node.
pub fn chains(graph: &FlowGraph) -> Vec<Vec<NodeId>> {
    let mut is_linked = vec![false; graph.nodes.len()];
    graph.nodes.iter().flat_map(Node::successors).for_each(|next| is_linked[next.index()] = true);
    let heads = graph.ids().filter(|id| !is_linked[id.index()]);
    let (mut chains, mut seen, mut stack) = (Vec::new(), vec![false; graph.nodes.len()], Vec::new());
    for start in [graph.entry].into_iter().chain(heads).chain(graph.ids()).filter(|&id| graph[id].executed) {
        // Reverse postorder, visiting the last link first.
        let mut order = Vec::new();
        stack.push((start, false));
        while let Some((node, is_finished)) = stack.pop() {
            if is_finished {
                order.push(node);
            } else if !std::mem::replace(&mut seen[node.index()], true) {
                stack.push((node, true));
                stack.extend(graph[node].successors().map(|next| (next, false)));
            }
        }
        order.reverse();
        chains.extend((!order.is_empty()).then_some(order));
    }
    chains
}

/// All the [`chains`] in a row, and how long the entry's is.
pub fn execution_order(graph: &FlowGraph) -> (Vec<NodeId>, usize) {
    let chains = chains(graph);
    (chains.concat(), chains.first().map_or(0, Vec::len))
}
