//! The paths that control can take through a graph.
//!
//! A chain that several loops or sequences share returns to a different place for each, so following the returns
//! would mix their paths up. Instead each node gets a summary of how its chain can end, and the step after a branch
//! is an edge from the branch's own start, present if the summary allows it.

use rustc_hash::FxHashSet;

use super::Reach;
use crate::check::body::constants::constant_truth;
use crate::graph::{Exit, FlowGraph, NodeId, NodeKind};

/// A moment in a run. Each reached node has two: its start, and one inside it (see [`Paths::inner`]).
pub(super) type Point = u32;

const STOPS: u8 = 1;
const BREAKS: u8 = 2;
const CONTINUES: u8 = 4;

pub(super) struct Paths<'g> {
    graph: &'g FlowGraph,
    reach: &'g Reach,
    exhaustive: &'g FxHashSet<NodeId>,
    /// A point that no path may pass.
    avoided: Option<Point>,
    /// By rank, the ways in which the chain from a node can end.
    endings: Vec<u8>,
}

impl<'g> Paths<'g> {
    pub fn new(
        graph: &'g FlowGraph,
        reach: &'g Reach,
        exhaustive: &'g FxHashSet<NodeId>,
        avoided: Option<Point>,
    ) -> Self {
        let mut paths = Paths { graph, reach, exhaustive, avoided, endings: vec![0; reach.order.len()] };
        loop {
            let mut changed = false;
            for (rank, &node) in reach.order.iter().enumerate().rev() {
                let ending = paths.node_ending(node);
                changed |= std::mem::replace(&mut paths.endings[rank], ending) != ending;
            }
            if !changed || !reach.has_cycle {
                return paths;
            }
        }
    }

    pub fn entry_can_stop(&self) -> bool {
        self.endings[0] & STOPS != 0
    }

    pub fn point_count(&self) -> usize {
        self.reach.order.len() * 2
    }

    fn start(&self, node: NodeId) -> Point {
        self.reach.rank(node).map_or(0, |rank| rank * 2)
    }

    /// For a `do` loop, its test. For another loop or an `if let`, the start of its first exit.
    fn inner(&self, node: NodeId) -> Point {
        self.start(node) + 1
    }

    fn sets_on_first_exit(&self, node: NodeId) -> bool {
        use NodeKind::*;
        matches!(self.graph[node].kind, IfLet | ForRange { .. } | ForEach | During)
    }

    /// Where a node reads its inputs.
    pub fn use_point(&self, node: NodeId) -> Point {
        if matches!(self.graph[node].kind, NodeKind::DoWhile) { self.inner(node) } else { self.start(node) }
    }

    /// The point after which a node's outputs are set; none if the node is loose.
    pub fn definition_point(&self, node: NodeId) -> Option<Point> {
        self.reach.rank(node)?;
        Some(if self.sets_on_first_exit(node) { self.inner(node) } else { self.start(node) })
    }

    fn chain_ending(&self, start: NodeId) -> u8 {
        self.endings[self.start(start) as usize / 2]
    }

    fn exit_ending(&self, node: NodeId, index: usize) -> u8 {
        if index == 0 && self.avoided == Some(self.inner(node)) {
            return 0;
        }
        let mut ending = 0;
        for &link in &self.graph[node].exits[index].links {
            let branch = self.chain_ending(link);
            ending |= branch & !STOPS;
            if branch & STOPS == 0 {
                return ending;
            }
        }
        ending | STOPS
    }

    fn can_take(&self, node: NodeId, index: usize) -> bool {
        let body = || self.exit_ending(node, 0);
        match self.graph[node].kind {
            NodeKind::While | NodeKind::DoWhile if index == 1 && constant_truth(self.graph, node) => {
                body() & BREAKS != 0
            }
            NodeKind::DoWhile if index == 1 => body() != 0,
            NodeKind::Match { .. } => index + 1 < self.graph[node].exits.len() || !self.exhaustive.contains(&node),
            _ => true,
        }
    }

    fn node_ending(&self, node: NodeId) -> u8 {
        let kind = &self.graph[node].kind;
        match kind {
            _ if self.avoided == Some(self.start(node)) => 0,
            NodeKind::Break => BREAKS,
            NodeKind::Continue => CONTINUES,
            _ => (usize::from(kind.is_loop())..self.graph[node].exits.len())
                .filter(|&index| self.can_take(node, index))
                .fold(0, |ending, index| ending | self.exit_ending(node, index)),
        }
    }

    pub fn successors(&self, point: Point, visit: &mut dyn FnMut(Point)) {
        if self.avoided == Some(point) {
            return;
        }
        let node = self.reach.order[point as usize / 2];
        let exits = &self.graph[node].exits;
        let own_point = self.sets_on_first_exit(node);
        if point == self.inner(node) {
            return exits[..usize::from(own_point)].iter().for_each(|exit| self.branches(exit, visit));
        }
        let is_do = matches!(self.graph[node].kind, NodeKind::DoWhile);
        if own_point || (is_do && self.exit_ending(node, 0) & (STOPS | CONTINUES) != 0) {
            visit(self.inner(node));
        }
        for index in (usize::from(own_point)..exits.len()).filter(|&index| self.can_take(node, index)) {
            self.branches(&exits[index], visit);
        }
    }

    fn branches(&self, exit: &Exit, visit: &mut dyn FnMut(Point)) {
        for &link in &exit.links {
            visit(self.start(link));
            if self.chain_ending(link) & STOPS == 0 {
                break;
            }
        }
    }

    /// For each point, whether a path gets there.
    pub fn reached(&self) -> Vec<bool> {
        let mut reached = vec![false; self.point_count()];
        let mut pending = vec![0];
        while let Some(point) = pending.pop() {
            if !std::mem::replace(&mut reached[point as usize], true) {
                self.successors(point, &mut |next| pending.push(next));
            }
        }
        reached
    }
}
