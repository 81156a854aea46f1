//! Ids for nodes, which last as long as their statement reads the same, whatever happens around it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use versa_lang::graph::{FlowGraph, use_counts};
use versa_lang::words;

use super::is_own;

pub fn ids(graph: &FlowGraph) -> Vec<String> {
    let (uses, mut ids) = (use_counts(graph), vec![String::new(); graph.nodes.len()]);
    let (mut counts, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for root in graph.ids().filter(|&node| !is_own(graph, &uses, node)) {
        let summary = FxBuildHasher.hash_one(words::summary(graph, root));
        let number = *counts.entry(summary).and_modify(|count| *count += 1).or_insert(0usize);
        let mut pending = vec![(root, summary, number)];
        while let Some((node, above, place)) = pending.pop() {
            let mut hash = FxBuildHasher.hash_one((above, place, "node"));
            while !taken.insert(hash) {
                hash = hash.wrapping_add(1);
            }
            ids[node.index()] = format!("{hash:x}");
            let links =
                graph[node].inputs.iter().enumerate().filter_map(|(at, input)| Some((input.link()?.node, !hash, at)));
            pending.extend(links.filter(|link| is_own(graph, &uses, link.0)));
        }
    }
    ids
}
