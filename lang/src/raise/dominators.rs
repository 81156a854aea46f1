//! Which executed node each other one is written under: its dominator, once the links that go back are set aside.

use rustc_hash::FxHashMap;

use crate::graph::{FlowGraph, NodeId};

pub struct Dominators {
    /// The entry, then the first node of each chain that nothing before it reaches.
    pub roots: Vec<NodeId>,
    facts: Vec<Facts>,
}

#[derive(Clone, Default)]
struct Facts {
    /// The root that reaches it first, and its place in an order in which only links back go to an earlier node.
    rank: (u32, u32),
    parent: Option<NodeId>,
    /// An ancestor, spaced so that any ancestor is a logarithmic number of steps away.
    far_ancestor: Option<NodeId>,
    depth: u32,
    links_in: u32,
    forward_links_in: u32,
    /// The nodes where chains that part here meet again, last first.
    joins: Vec<NodeId>,
    /// The least depth of a node whose join a chain from here runs on to, or 0 if a chain just stops.
    reach: u32,
}

fn links(graph: &FlowGraph, node: NodeId) -> impl DoubleEndedIterator<Item = NodeId> {
    graph[node].exits.iter().flat_map(|exit| exit.links.iter().copied())
}

impl Dominators {
    /// `after` names statements to write nodes after, where they still dominate them.
    pub fn new(graph: &FlowGraph, after: &FxHashMap<NodeId, NodeId>) -> Dominators {
        let mut tree = Dominators { roots: Vec::new(), facts: vec![Facts::default(); graph.nodes.len()] };
        for target in graph.ids().flat_map(|node| links(graph, node)) {
            tree.facts[target.index()].links_in += 1;
        }
        let executed = || graph.ids().filter(|&node| graph[node].executed);
        let starts: Vec<NodeId> = executed().filter(|node| tree.facts[node.index()].links_in == 0).collect();
        for root in [graph.entry].into_iter().chain(starts).chain(executed()) {
            if tree.of(root).rank.0 == 0 {
                tree.roots.push(root);
                let order = tree.rank(graph, root);
                tree.find_parents(graph, &order, after);
                tree.find_joins(graph, &order);
            }
        }
        tree
    }

    fn of(&self, node: NodeId) -> &Facts {
        &self.facts[node.index()]
    }

    /// Ranks the nodes that `root` is first to reach, in reverse postorder.
    fn rank(&mut self, graph: &FlowGraph, root: NodeId) -> Vec<NodeId> {
        let group = self.roots.len() as u32;
        let (mut order, mut stack) = (Vec::new(), vec![(root, false)]);
        while let Some((node, is_finished)) = stack.pop() {
            if is_finished {
                order.push(node);
            } else if self.of(node).rank.0 == 0 {
                self.facts[node.index()].rank.0 = group;
                stack.push((node, true));
                stack.extend(links(graph, node).map(|target| (target, false)));
            }
        }
        order.reverse();
        order.iter().zip(0..).for_each(|(node, place)| self.facts[node.index()].rank.1 = place);
        order
    }

    fn is_forward(&self, from: NodeId, to: NodeId) -> bool {
        self.of(from).rank < self.of(to).rank
    }

    fn find_parents(&mut self, graph: &FlowGraph, order: &[NodeId], after: &FxHashMap<NodeId, NodeId>) {
        for &node in order {
            if let (Some(&wanted), Some(parent)) = (after.get(&node), self.of(node).parent)
                && self.of(wanted).rank.0 == self.of(node).rank.0
                && self.is_forward(wanted, node)
                && self.common_ancestor(parent, wanted) == wanted
            {
                (self.facts[node.index()].parent, self.facts[node.index()].forward_links_in) = (Some(wanted), 2);
            }
            let (depth, far_ancestor) = self.of(node).parent.map_or((1, node), |parent| {
                let (far, farther) = (self.far(parent), self.far(self.far(parent)));
                let [near_depth, far_depth, farther_depth] = [parent, far, farther].map(|node| self.of(node).depth);
                (near_depth + 1, if near_depth - far_depth == far_depth - farther_depth { farther } else { parent })
            });
            (self.facts[node.index()].depth, self.facts[node.index()].far_ancestor) = (depth, Some(far_ancestor));
            for target in links(graph, node) {
                if self.is_forward(node, target) {
                    let parent = self.of(target).parent.map_or(node, |other| self.common_ancestor(node, other));
                    self.facts[target.index()].parent = Some(parent);
                    self.facts[target.index()].forward_links_in += 1;
                }
            }
        }
    }

    fn far(&self, node: NodeId) -> NodeId {
        self.of(node).far_ancestor.unwrap_or(node)
    }

    fn common_ancestor(&self, mut a: NodeId, mut b: NodeId) -> NodeId {
        let parent = |node| self.of(node).parent.unwrap_or(node);
        if self.of(a).depth < self.of(b).depth {
            std::mem::swap(&mut a, &mut b);
        }
        while self.of(a).depth > self.of(b).depth {
            a = if self.of(self.far(a)).depth >= self.of(b).depth { self.far(a) } else { parent(a) };
        }
        while a != b {
            (a, b) = if self.far(a) == self.far(b) { (parent(a), parent(b)) } else { (self.far(a), self.far(b)) };
        }
        a
    }

    fn find_joins(&mut self, graph: &FlowGraph, order: &[NodeId]) {
        for &node in order.iter().rev() {
            let onward = graph[node].exits.iter().skip(usize::from(graph[node].kind.is_loop()));
            let reaches = onward.map(|exit| self.reach(node, exit.links.last().copied()));
            let reach = reaches.chain(self.of(node).joins.iter().map(|&join| self.of(join).reach)).min();
            self.facts[node.index()].reach = reach.unwrap_or(u32::MAX);
            if let Facts { parent: Some(parent), forward_links_in: 2.., .. } = *self.of(node) {
                self.facts[parent.index()].joins.push(node);
            }
        }
    }

    fn reach(&self, from: NodeId, link: Option<NodeId>) -> u32 {
        match link {
            None => 0,
            Some(to) if self.is_written_at(from, to) => self.of(to).reach,
            Some(to) if self.is_forward(from, to) => self.of(to).parent.map_or(0, |parent| self.of(parent).depth),
            Some(_) => u32::MAX,
        }
    }

    /// Whether this link is the only way forward to `to`, which is then written where the link is.
    pub fn is_written_at(&self, from: NodeId, to: NodeId) -> bool {
        self.is_forward(from, to) && self.of(to).forward_links_in == 1
    }

    /// Whether a chain that starts with this link never comes out at the end of its block.
    pub fn never_comes_out(&self, from: NodeId, link: Option<NodeId>) -> bool {
        self.reach(from, link) > self.of(from).depth
    }

    pub fn joins(&self, node: NodeId) -> &[NodeId] {
        &self.of(node).joins
    }

    pub fn has_one_link_in(&self, node: NodeId) -> bool {
        self.of(node).links_in == 1
    }
}
