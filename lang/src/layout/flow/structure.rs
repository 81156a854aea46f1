//! What a graph's links alone decide: the order of its statements, its chains, and which node each input stands by.

use super::{NodeView, Pin};
use crate::graph::{FlowGraph, NodeId, NodeKind, Source, execution_order, use_counts};
use crate::script::UnaryOp;
use crate::words;

/// How an input shows where its value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feed {
    /// As text in its own node, or not at all.
    Inline,
    /// By a curve from a pulled node that is placed beside it.
    Child(NodeId),
    /// By a curve from the statement before, for which a lane is kept free.
    Lane,
    /// By the name of the output.
    Name,
    /// By a curve from wherever the nameless source is.
    Afar,
}

pub struct Structure {
    /// The executed nodes, each after all that lead to it without going back; then the pulled nodes that feed none.
    pub roots: Vec<NodeId>,
    /// For each executed node, its index in `roots`.
    pub rank: Vec<usize>,
    /// For each node, its neighbours in its chain.
    pub previous: Vec<Option<NodeId>>,
    pub next: Vec<Option<NodeId>>,
    /// For each node, the root of its cluster.
    pub root: Vec<NodeId>,
    /// The nodes that have a box, cluster by cluster, each before those that stand by it.
    pub shown: Vec<NodeId>,
    /// For each input of each node that is shown.
    pub feeds: Vec<Vec<Feed>>,
    /// How many boxes the entry leads to. They come first.
    pub live: usize,
    boxes: Vec<usize>,
    uses: Vec<u32>,
    claimed: Vec<bool>,
}

impl Structure {
    pub fn of(graph: &FlowGraph, hidden: &[NodeId]) -> Structure {
        let count = graph.nodes.len();
        let (order, live_roots) = execution_order(graph);
        let mut structure = Structure {
            roots: Vec::new(),
            rank: vec![0; count],
            previous: vec![None; count],
            next: vec![None; count],
            root: graph.ids().collect(),
            shown: Vec::new(),
            feeds: vec![Vec::new(); count],
            live: 0,
            boxes: vec![0; count],
            uses: use_counts(graph),
            claimed: vec![false; count],
        };
        hidden.iter().for_each(|node| structure.claimed[node.index()] = true);
        structure.find_chains(graph, &order);
        for (rank, &root) in order.iter().enumerate() {
            structure.add_cluster(graph, root);
            if rank < live_roots {
                structure.live = structure.shown.len();
            }
        }
        // Whatever is left after the unused nodes lies on a cycle of data links, or feeds one.
        let unused: Vec<NodeId> = graph.ids().filter(|id| structure.uses[id.index()] == 0).collect();
        for root in unused.into_iter().chain(graph.ids().rev()) {
            if !structure.claimed[root.index()] {
                structure.add_cluster(graph, root);
            }
        }
        structure
    }

    pub fn box_of(&self, node: NodeId) -> usize {
        self.boxes[node.index()]
    }

    pub fn goes_forward(&self, from: NodeId, to: NodeId) -> bool {
        self.rank[from.index()] < self.rank[to.index()]
    }

    /// For each data input that a box shows: its index in the box, its index in the node, and how it is fed.
    pub fn feeds_of(&self, id: NodeId, view: &NodeView) -> Vec<(usize, usize, Feed)> {
        let data = view.inputs.iter().enumerate().filter_map(|(index, pin)| match pin.pin {
            Pin::Data(input) => Some((index, input as usize, self.feeds[id.index()][input as usize])),
            Pin::Execution(_) => None,
        });
        data.collect()
    }

    /// Each node's first link forward carries on its chain, unless an earlier node's got to the same target.
    fn find_chains(&mut self, graph: &FlowGraph, order: &[NodeId]) {
        for (rank, node) in order.iter().enumerate() {
            self.rank[node.index()] = rank;
        }
        for &node in order {
            let first = graph[node].successors().find(|&next| self.goes_forward(node, next));
            if let Some(next) = first
                && self.previous[next.index()].is_none()
            {
                self.previous[next.index()] = Some(node);
                self.next[node.index()] = Some(next);
            }
        }
    }

    fn add_cluster(&mut self, graph: &FlowGraph, root: NodeId) {
        self.roots.push(root);
        self.claimed[root.index()] = true;
        let mut stack = vec![root];
        while let Some(node) = stack.pop() {
            self.root[node.index()] = root;
            self.boxes[node.index()] = self.shown.len();
            self.shown.push(node);
            let feeds = (0..graph[node].inputs.len()).map(|input| self.feed(graph, root, node, input));
            let feeds: Vec<Feed> = feeds.collect();
            stack.extend(feeds.iter().rev().filter_map(|feed| match feed {
                Feed::Child(child) => Some(child),
                _ => None,
            }));
            self.feeds[node.index()] = feeds;
        }
    }

    fn feed(&mut self, graph: &FlowGraph, root: NodeId, user: NodeId, input: usize) -> Feed {
        let Some(output) = graph[user].inputs[input].link() else { return Feed::Inline };
        let source = output.node;
        if let Some(folded) = self.folded(graph, user, input) {
            folded.iter().for_each(|node| self.claimed[node.index()] = true);
            Feed::Inline
        } else if !graph[source].executed && !std::mem::replace(&mut self.claimed[source.index()], true) {
            Feed::Child(source)
        } else if self.previous[root.index()] == Some(source) {
            Feed::Lane
        } else if words::output_name(graph, output).is_some() {
            Feed::Name
        } else {
            Feed::Afar
        }
    }

    /// The nodes behind an input, if they read better as text: a negative number, a case, or a path that is read or set.
    fn folded(&self, graph: &FlowGraph, user: NodeId, input: usize) -> Option<Vec<NodeId>> {
        const LONGEST_PATH: usize = 6;
        let is_set = input == 0 && matches!(graph[user].kind, NodeKind::Set { .. });
        let is_case = input > 0 && matches!(graph[user].kind, NodeKind::Match { .. });
        let is_path = is_set || is_case || matches!(graph[user].kind, NodeKind::Field { .. });
        let (mut output, mut folded) = (graph[user].inputs[input].link()?, Vec::new());
        while folded.len() < LONGEST_PATH {
            let node = &graph[output.node];
            if words::output_name(graph, output).is_some() {
                return (is_set && node.executed).then_some(folded);
            }
            let has_notes = node.notes.has_comments() || node.inputs.iter().any(|input| input.notes.has_comments());
            let is_taken = self.uses[output.node.index()] > 1 || self.claimed[output.node.index()];
            if node.executed || is_taken || has_notes || node.position.is_some() {
                return None;
            }
            folded.push(output.node);
            match node.kind {
                NodeKind::Unary(UnaryOp::Negate) if is_case || !is_path => {
                    return matches!(node.inputs[0].source, Source::Constant(_)).then_some(folded);
                }
                NodeKind::Name(_) | NodeKind::This if is_path => return Some(folded),
                NodeKind::Field { .. } if is_path => output = node.inputs[0].link()?,
                _ => return None,
            }
        }
        None
    }
}
