//! Carrying positions from a graph to the graph that its text lowers to, where ids and names may differ.

use std::sync::Arc;

use super::read_text;
use crate::graph::GraphScript;
use crate::positions::{has_positions, write_positions};
use crate::raise::raise_body;
use crate::source::FileId;

/// Adds a line for each position of `script` to `text`, which was raised from it and printed.
pub fn write_raised_positions(text: String, script: &GraphScript) -> String {
    if !has_positions(script) {
        return text;
    }
    let mut twins = Vec::new();
    read_text(&text, FileId::default()).0.map_bodies(|graph, _| twins.push(graph));
    let mut twins = twins.into_iter();
    let as_text_has_it = script.clone().map_bodies(|graph, role| {
        let Some(mut twin) = twins.next() else { return graph };
        if graph.nodes.iter().any(|node| node.position.is_some()) {
            let pairs = crate::raise::twins(&graph, &raise_body(&graph, role).outline, &twin);
            for (node, other) in graph.nodes.iter().zip(pairs).filter_map(|(node, other)| Some((node, other?))) {
                Arc::make_mut(&mut twin).nodes[other.index()].position = node.position;
            }
        }
        twin
    });
    write_positions(text, &as_text_has_it)
}
