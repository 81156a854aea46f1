//! Placing the chains, and routing the execution links between them.
//!
//! A chain lies just under whatever is already above it. The branches that fork furthest right are placed first, so
//! that a link going down to a later one crosses none of them.

use super::clusters::{Clusters, Extent};
use super::skyline::Skyline;
use super::structure::Structure;
use super::{HEADER_HEIGHT, LinkView, NodeView, PinAddress};
use crate::graph::{FlowGraph, NodeId};
use crate::layout::{Point, Route, point};

const CLUSTER_GAP: f64 = 36.0;
/// From a cluster to the nearest upright stretch of a link, and from that to the next.
const CLEARANCE: f64 = 18.0;
const TRACK_GAP: f64 = 9.0;

struct Link {
    from: NodeId,
    exit: usize,
    to: NodeId,
    turn: Option<u32>,
    /// Whether it is its node's first link forward, so that it can stay in that node's row.
    is_level: bool,
    /// How far from its node it turns down, otherwise.
    reach: f64,
    /// The height at which it runs, if it has a row to itself.
    lane: Option<f64>,
}

/// Moves each cluster to its place, and gives the execution links.
pub fn arrange(graph: &FlowGraph, structure: &Structure, clusters: &Clusters, nodes: &mut [NodeView]) -> Vec<LinkView> {
    let mut rows = Rows {
        structure,
        clusters,
        links: graph.ids().map(|id| links_of(graph, structure, id)).collect(),
        corners: vec![Point::default(); graph.nodes.len()],
        is_placed: vec![false; graph.nodes.len()],
        skyline: Skyline::default(),
    };
    rows.place_columns();
    for &root in &structure.roots {
        if !rows.is_placed[root.index()] {
            rows.place_tree(root);
        }
    }
    for &root in &structure.roots {
        for node in &mut nodes[rows.extent(root).boxes.clone()] {
            node.rect = node.rect.at(node.rect.corner() + rows.corners[root.index()]);
        }
    }
    rows.links.iter().flatten().map(|link| rows.view(link, nodes)).collect()
}

fn links_of(graph: &FlowGraph, structure: &Structure, from: NodeId) -> Vec<Link> {
    let (mut links, mut has_level) = (Vec::new(), false);
    for (exit, pin) in graph[from].exits.iter().enumerate() {
        for (&to, turn) in pin.links.iter().zip(1..) {
            let is_level = structure.goes_forward(from, to) && !std::mem::replace(&mut has_level, true);
            let turn = (pin.links.len() > 1).then_some(turn);
            links.push(Link { from, exit, to, turn, is_level, reach: 0.0, lane: None });
        }
    }
    for (track, link) in links.iter_mut().rev().filter(|link| !link.is_level).enumerate() {
        link.reach = CLEARANCE + track as f64 * TRACK_GAP;
    }
    links
}

struct Rows<'a> {
    structure: &'a Structure,
    clusters: &'a Clusters,
    /// These three are for each node, and matter for roots.
    links: Vec<Vec<Link>>,
    corners: Vec<Point>,
    is_placed: Vec<bool>,
    skyline: Skyline,
}

impl Rows<'_> {
    fn extent(&self, root: NodeId) -> &Extent {
        &self.clusters.extents[&self.structure.box_of(root)]
    }

    fn left(&self, root: NodeId) -> f64 {
        self.corners[root.index()].x + self.extent(root).rect.x
    }

    fn right(&self, root: NodeId) -> f64 {
        self.corners[root.index()].x + self.extent(root).rect.right()
    }

    /// Puts each cluster to the right of all that lead to it.
    fn place_columns(&mut self) {
        let mut lefts = vec![0.0_f64; self.corners.len()];
        let mut arrivals = vec![0_u32; self.corners.len()];
        self.links.iter().flatten().for_each(|link| arrivals[link.to.index()] += 1);
        for &root in &self.structure.roots {
            let joining = if arrivals[root.index()] > 1 { CLEARANCE } else { 0.0 };
            self.corners[root.index()].x = lefts[root.index()] + joining - self.extent(root).rect.x;
            let links = &self.links[root.index()];
            let numbers = if links.iter().any(|link| link.turn.is_some()) { CLEARANCE } else { 0.0 };
            let next = self.right(root) + CLUSTER_GAP + numbers + links.len().saturating_sub(1) as f64 * TRACK_GAP;
            for link in links.iter().filter(|link| self.structure.goes_forward(root, link.to)) {
                lefts[link.to.index()] = lefts[link.to.index()].max(next);
            }
        }
    }

    /// Places a chain that nothing placed leads to, under everything else, and all that branches from it.
    fn place_tree(&mut self, head: NodeId) {
        let (mut pending, mut backward) = (Vec::new(), Vec::new());
        self.skyline.level();
        self.place_chain(head, self.left(head), &mut pending);
        while let Some((from, index)) = pending.pop() {
            let to = self.links[from.index()][index].to;
            if !self.structure.goes_forward(from, to) {
                backward.push((from, index));
            } else if self.is_placed[to.index()] || self.structure.previous[to.index()].is_some() {
                self.place_lane(from, index);
            } else {
                self.place_chain(to, self.right(from), &mut pending);
            }
        }
        for (from, index) in backward.into_iter().rev() {
            self.place_lane(from, index);
        }
    }

    /// Places the chain from `head`, whose row begins at `start`, and notes the links that leave that row.
    fn place_chain(&mut self, head: NodeId, start: f64, pending: &mut Vec<(NodeId, usize)>) {
        let chain: Vec<NodeId> = std::iter::successors(Some(head), |node| self.structure.next[node.index()]).collect();
        let last = chain[chain.len() - 1];
        let join = self.links[last.index()].iter().find(|link| link.is_level);
        let end = join.map_or(self.right(last), |link| self.left(link.to) - CLEARANCE);
        let top = self.skyline.floor(start, end);
        self.skyline.fill(start, end, top + HEADER_HEIGHT / 2.0);
        for node in chain {
            self.corners[node.index()].y = top;
            self.is_placed[node.index()] = true;
            let Extent { rect, root_height, .. } = *self.extent(node);
            let (left, root, right) = (self.left(node), self.corners[node.index()].x, self.right(node));
            self.skyline.fill(left, root, top + rect.height);
            self.skyline.fill(root, right, top + root_height);
            let branches = self.links[node.index()].iter().enumerate().filter(|(_, link)| !link.is_level);
            pending.extend(branches.rev().map(|(index, _)| (node, index)));
        }
    }

    fn place_lane(&mut self, from: NodeId, index: usize) {
        let link = &self.links[from.index()][index];
        let (leaves, arrives) = (self.right(from), self.left(link.to) - CLEARANCE);
        let (start, end) = (leaves.min(arrives), (leaves + link.reach).max(arrives));
        let lane = self.skyline.floor(start, end);
        self.skyline.fill(start, end, lane);
        self.links[from.index()][index].lane = Some(lane);
    }

    fn view(&self, link: &Link, nodes: &[NodeView]) -> LinkView {
        let from = PinAddress { node: self.structure.box_of(link.from), pin: link.exit };
        let to = PinAddress { node: self.structure.box_of(link.to), pin: 0 };
        let start = nodes[from.node].output_point(from.pin);
        let end = nodes[to.node].rect.corner() + point(0.0, HEADER_HEIGHT / 2.0);
        let (leaves, arrives) = (start.x + link.reach, self.left(link.to) - CLEARANCE);
        let turns = match link.lane {
            Some(lane) => {
                vec![point(leaves, start.y), point(leaves, lane), point(arrives, lane), point(arrives, end.y)]
            }
            None if start.y == end.y => Vec::new(),
            None if link.is_level => vec![point(arrives, start.y), point(arrives, end.y)],
            None => vec![point(leaves, start.y), point(leaves, end.y)],
        };
        let route = Route::cornered(&[&[start], &turns[..], &[end]].concat());
        LinkView { from, to, route: Some(route), turn: link.turn }
    }
}
