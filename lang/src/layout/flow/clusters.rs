//! Placing the pulled nodes of each cluster around its root.
//!
//! Each input gets a band of its own that reaches the cluster's left edge, so no link passes behind a node.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::structure::{Feed, Structure};
use super::{HEADER_HEIGHT, NodeView};
use crate::graph::FlowGraph;
use crate::layout::{Point, Rect, point};

const COLUMN_GAP: f64 = 28.0;
const BAND_GAP: f64 = 8.0;
const LANE_HEIGHT: f64 = 8.0;

/// All of it is measured from the top left corner of each cluster's root.
#[derive(Default)]
pub struct Clusters {
    /// For each root's box.
    pub extents: FxHashMap<usize, Extent>,
    /// For a box and one of its inputs, the two ends of the straight stretch by which its link comes in.
    pub lanes: FxHashMap<(usize, usize), [Point; 2]>,
}

pub struct Extent {
    pub rect: Rect,
    pub root_height: f64,
    pub boxes: Range<usize>,
}

/// Moves each box to its place relative to its root.
pub fn arrange(graph: &FlowGraph, structure: &Structure, nodes: &mut [NodeView]) -> Clusters {
    let mut clusters = Clusters::default();
    // First each box relative to the one that it feeds, leaves first.
    let mut bands: Vec<Rect> = nodes.iter().map(|node| node.rect).collect();
    let mut users = vec![None; nodes.len()];
    let mut lanes = Vec::new();
    for (index, &id) in structure.shown.iter().enumerate().rev() {
        // What feeds a statement stays under the execution line.
        let mut free = if graph[id].executed { HEADER_HEIGHT } else { 0.0 };
        let (mut steepest, mut children, first_lane) = (0.0_f64, Vec::new(), lanes.len());
        for (pin, _, feed) in structure.feeds_of(id, &nodes[index]) {
            let level = nodes[index].inputs[pin].y;
            if let Feed::Child(child) = feed {
                let child = structure.box_of(child);
                let top = free.max(level - nodes[child].outputs[0].y);
                steepest = steepest.max(top + nodes[child].outputs[0].y - level);
                nodes[child].rect.y = top;
                free = top + bands[child].height + BAND_GAP;
                children.push(child);
            } else if feed == Feed::Lane {
                let y = level.max(free + LANE_HEIGHT / 2.0);
                steepest = steepest.max(y - level);
                lanes.push((index, pin, point(0.0, y)));
                free = y + LANE_HEIGHT;
            }
        }
        let gap = if children.is_empty() { 0.0 } else { COLUMN_GAP + (steepest / 4.0).min(40.0).round() };
        for child in children {
            users[child] = Some(index);
            nodes[child].rect.x = -gap - nodes[child].rect.width;
            bands[index] = bands[index].union(bands[child].at(bands[child].corner() + nodes[child].rect.corner()));
        }
        for (_, _, end) in &mut lanes[first_lane..] {
            end.x = -gap;
            bands[index].height = bands[index].height.max(end.y + LANE_HEIGHT / 2.0);
        }
    }

    let mut root = 0;
    for index in 0..nodes.len() {
        match users[index] {
            Some(user) => {
                nodes[index].rect = nodes[index].rect.at(nodes[index].rect.corner() + nodes[user].rect.corner())
            }
            None => root = index,
        }
        let extent = Extent { rect: bands[root], root_height: nodes[root].rect.height, boxes: root..root };
        clusters.extents.entry(root).or_insert(extent).boxes.end += 1;
    }
    for (index, pin, end) in lanes {
        let root = structure.box_of(structure.root[structure.shown[index].index()]);
        let end = end + nodes[index].rect.corner();
        clusters.lanes.insert((index, pin), [point(bands[root].x, end.y), end]);
    }
    clusters
}
