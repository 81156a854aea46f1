//! Which nodes the entry leads to, and under which loops.

use crate::check::TypedGraph;
use crate::graph::{FlowGraph, NodeId, NodeKind};

const OUTSIDE_LOOPS: u8 = 1;
const IN_DURING: u8 = 2;
const ON_PATH: u8 = 4;
const UNREACHED: u32 = u32::MAX;

pub(in crate::check) struct Reach {
    /// The executed nodes that the entry leads to, each before those it leads to unless a link goes back.
    pub order: Vec<NodeId>,
    pub has_cycle: bool,
    /// Whether some exit has no link.
    pub has_open_end: bool,
    ranks: Vec<u32>,
    flags: Vec<u8>,
}

impl Reach {
    /// Also marks the live nodes in `typed`.
    pub fn new(graph: &FlowGraph, typed: &mut TypedGraph) -> Reach {
        let count = graph.nodes.len();
        let (ranks, flags) = (vec![UNREACHED; count], vec![0; count]);
        let mut reach = Reach { order: Vec::new(), has_cycle: false, has_open_end: false, ranks, flags };
        reach.find_order(graph);

        let mut pending = reach.order.clone();
        pending.iter().for_each(|&node| typed.node_mut(node).live = true);
        while let Some(node) = pending.pop() {
            for source in graph[node].sources() {
                if !graph[source].executed && !std::mem::replace(&mut typed.node_mut(source).live, true) {
                    pending.push(source);
                }
            }
        }

        pending.push(graph.entry);
        reach.spread(graph, OUTSIDE_LOOPS, &mut pending);
        let durings = reach.order.iter().filter(|&&node| matches!(graph[node].kind, NodeKind::During));
        pending.extend(durings.flat_map(|&node| &graph[node].exits[0].links));
        reach.spread(graph, IN_DURING, &mut pending);
        reach
    }

    /// Reverse post-order, with earlier exits first.
    fn find_order(&mut self, graph: &FlowGraph) {
        let mut pending = vec![(graph.entry, false)];
        while let Some((node, leaving)) = pending.pop() {
            if leaving {
                self.flags[node.index()] &= !ON_PATH;
                self.order.push(node);
            } else if self.ranks[node.index()] == UNREACHED {
                self.ranks[node.index()] = 0;
                self.flags[node.index()] |= ON_PATH;
                pending.push((node, true));
                for exit in &graph[node].exits {
                    self.has_open_end |= exit.links.is_empty();
                    self.has_cycle |= exit.links.iter().any(|next| self.flags[next.index()] & ON_PATH != 0);
                    pending.extend(exit.links.iter().map(|&next| (next, false)));
                }
            }
        }
        self.order.reverse();
        self.order.iter().zip(0..).for_each(|(node, rank)| self.ranks[node.index()] = rank);
    }

    fn spread(&mut self, graph: &FlowGraph, flag: u8, pending: &mut Vec<NodeId>) {
        while let Some(node) = pending.pop() {
            if self.flags[node.index()] & flag == 0 {
                self.flags[node.index()] |= flag;
                let skipped = usize::from(flag == OUTSIDE_LOOPS && graph[node].kind.is_loop());
                pending.extend(graph[node].exits[skipped..].iter().flat_map(|exit| &exit.links));
            }
        }
    }

    /// The node's index in `order`.
    pub fn rank(&self, node: NodeId) -> Option<u32> {
        Some(self.ranks[node.index()]).filter(|&rank| rank != UNREACHED)
    }

    /// Whether some path gets here with no loop running.
    pub fn outside_loops(&self, node: NodeId) -> bool {
        self.flags[node.index()] & OUTSIDE_LOOPS != 0
    }

    /// Whether some path gets here inside the body of a `during`.
    pub fn in_during(&self, node: NodeId) -> bool {
        self.flags[node.index()] & IN_DURING != 0
    }
}
