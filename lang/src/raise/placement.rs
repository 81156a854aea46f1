//! Which executed node each other one is written under: its dominator, once the links that go back are set aside.

use rustc_hash::FxHashMap;

use crate::graph::{Dominators, FlowGraph, NodeId, chains};

pub struct Placement {
    /// The entry, then the first node of each chain that nothing before it reaches.
    pub roots: Vec<NodeId>,
    facts: Vec<Facts>,
}

#[derive(Clone, Default)]
struct Facts {
    /// The root that reaches it first, and its place in an order in which only links back go to an earlier node.
    rank: (u32, u32),
    parent: Option<NodeId>,
    depth: u32,
    links_in: u32,
    forward_links_in: u32,
    /// The nodes where chains that part here meet again, last first.
    joins: Vec<NodeId>,
    /// The least depth of a node whose join a chain from here runs on to, or 0 if a chain just stops.
    reach: u32,
}

/// As a point of [`Dominators`], whose first stands before all the roots.
fn point(node: NodeId) -> u32 {
    node.0 + 1
}

impl Placement {
    /// `after` names statements to write nodes after, where they still dominate them.
    pub fn new(graph: &FlowGraph, after: &FxHashMap<NodeId, NodeId>) -> Placement {
        let chains = chains(graph);
        let roots = chains.iter().map(|chain| chain[0]).collect();
        let mut tree = Placement { roots, facts: vec![Facts::default(); graph.nodes.len()] };
        for (chain, root) in chains.iter().zip(1..) {
            chain.iter().zip(0..).for_each(|(node, place)| tree.facts[node.index()].rank = (root, place));
        }
        let order = chains.concat();
        for &from in &order {
            for to in graph[from].successors() {
                tree.facts[to.index()].forward_links_in += u32::from(tree.is_forward(from, to));
                tree.facts[to.index()].links_in += 1;
            }
        }
        tree.find_parents(graph, &order, after);
        tree.find_joins(graph, &order);
        tree
    }

    fn of(&self, node: NodeId) -> &Facts {
        &self.facts[node.index()]
    }

    fn is_forward(&self, from: NodeId, to: NodeId) -> bool {
        self.of(from).rank < self.of(to).rank
    }

    /// A node that is to follow a statement counts as linked from it too, which makes it that statement's join.
    fn find_parents(&mut self, graph: &FlowGraph, order: &[NodeId], after: &FxHashMap<NodeId, NodeId>) {
        let mut followers: FxHashMap<NodeId, Vec<NodeId>> = FxHashMap::default();
        let mut dominators = self.dominators(graph, &followers);
        for (&node, &statement) in after {
            if node != statement && dominators.dominates(point(statement), point(node)) {
                followers.entry(statement).or_default().push(node);
                self.facts[node.index()].forward_links_in += 1;
            }
        }
        if !followers.is_empty() {
            dominators = self.dominators(graph, &followers);
        }
        for &node in order {
            let parent = dominators.parent(point(node)).checked_sub(1).map(NodeId);
            let depth = parent.map_or(1, |parent| self.of(parent).depth + 1);
            (self.facts[node.index()].parent, self.facts[node.index()].depth) = (parent, depth);
        }
    }

    fn dominators(&self, graph: &FlowGraph, followers: &FxHashMap<NodeId, Vec<NodeId>>) -> Dominators {
        Dominators::new(graph.nodes.len() + 1, |from, visit| match from.checked_sub(1).map(NodeId) {
            None => self.roots.iter().copied().map(point).for_each(visit),
            Some(from) => {
                let linked = graph[from].successors().filter(|&to| self.is_forward(from, to));
                linked.chain(followers.get(&from).into_iter().flatten().copied()).map(point).for_each(visit)
            }
        })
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
