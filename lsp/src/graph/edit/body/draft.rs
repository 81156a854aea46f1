//! A body's graph while it is edited. Nodes keep their ids, and removed ones their places, until it is compacted.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashSet;
use versa_lang::graph::{FlowGraph, Node, NodeId, NodeKind, Source, use_counts};
use versa_lang::script::Name;

use super::marks;
use crate::graph::edit::text::Splice;
use crate::graph::flow::{Sheet, is_own, own_feeders};

pub struct Draft<'d> {
    pub sheet: &'d Sheet<'d>,
    pub graph: FlowGraph,
    pub(super) removed: Vec<bool>,
    /// The nodes to select afterwards.
    pub(super) created: Vec<NodeId>,
    /// The names that the body uses, for anything.
    pub(super) taken: FxHashSet<Name>,
    /// What changes outside the body.
    pub(super) beside: Vec<Splice>,
    /// Whether the body's text can stay as it is.
    pub(super) only_moves: bool,
}

impl Index<NodeId> for Draft<'_> {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.graph[node]
    }
}

impl IndexMut<NodeId> for Draft<'_> {
    fn index_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.graph.nodes[node.index()]
    }
}

pub fn names_in(graph: &FlowGraph) -> impl Iterator<Item = Name> {
    graph.nodes.iter().flat_map(|node| {
        let read = if let NodeKind::Name(name) = &node.kind { Some(name.clone()) } else { None };
        node.outputs.iter().filter_map(|output| Some(output.name.as_ref()?.name.clone())).chain(read)
    })
}

/// For each node, whether `next` leads to it from `starts`, or it is one of them.
pub fn reached<I: IntoIterator<Item = NodeId>>(
    graph: &FlowGraph,
    starts: impl IntoIterator<Item = NodeId>,
    next: impl Fn(NodeId) -> I,
) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; graph.nodes.len()], Vec::from_iter(starts));
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut seen[node.index()], true) {
            pending.extend(next(node));
        }
    }
    seen
}

/// For each node, whether the entry leads to it.
pub fn live(graph: &FlowGraph) -> Vec<bool> {
    reached(graph, [graph.entry], |node| {
        graph[node].successors().chain(graph[node].sources().filter(|&it| !graph[it].executed))
    })
}

impl<'d> Draft<'d> {
    pub fn of(sheet: &'d Sheet<'d>) -> Draft<'d> {
        let (graph, taken) = (sheet.graph().clone(), names_in(sheet.part.graph).collect());
        let removed = vec![false; graph.nodes.len()];
        Draft { sheet, graph, removed, created: Vec::new(), taken, beside: Vec::new(), only_moves: false }
    }

    pub(super) fn add(&mut self, node: Node) -> NodeId {
        self.graph.nodes.push(node);
        self.removed.push(false);
        NodeId(self.removed.len() as u32 - 1)
    }

    pub(super) fn present(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.graph.ids().filter(|node| !self.removed[node.index()]).collect::<Vec<_>>().into_iter()
    }

    /// Takes a node out, with its own links. Links to and from it go when the graph is compacted.
    pub(super) fn remove(&mut self, node: NodeId) {
        self.removed[node.index()] = true;
        self[node].inputs.iter_mut().for_each(|input| input.source = Source::Missing);
        self[node].exits.iter_mut().for_each(|exit| exit.links.clear());
    }

    /// Empties an input, and removes the formula that only it had.
    pub(super) fn clear(&mut self, node: NodeId, input: usize) {
        let uses = use_counts(&self.graph);
        if let Some(link) = self[node].inputs[input].link().filter(|link| is_own(&self.graph, &uses, link.node)) {
            own_feeders(&self.graph, &uses, link.node).into_iter().chain([link.node]).for_each(|it| self.remove(it));
        }
        self.feed(node, input, Source::Missing);
    }

    pub(super) fn feed(&mut self, node: NodeId, input: usize, source: Source) {
        let input = &mut self[node].inputs[input];
        (input.source, input.hint) = (source, Default::default());
    }

    /// Makes every execution link to `node` a link to each of `others`.
    pub(super) fn redirect(&mut self, node: NodeId, others: &[NodeId]) {
        for exit in self.graph.nodes.iter_mut().flat_map(|node| &mut node.exits).filter(|it| it.links.contains(&node)) {
            exit.links = exit
                .links
                .iter()
                .flat_map(|link| if *link == node { others } else { std::slice::from_ref(link) })
                .copied()
                .collect();
        }
    }

    /// `stem`, or else the nearest name to it that the body doesn't use.
    pub(super) fn fresh(&mut self, stem: &str) -> Name {
        let letters = ["j", "k"].into_iter().filter(|_| stem == "i").map(Name::from);
        let mut names =
            [stem.into()].into_iter().chain(letters).chain((2..).map(|it: u32| format!("{stem}_{it}").into()));
        names.find(|name: &Name| self.taken.insert(name.clone())).unwrap_or_default()
    }

    /// The graph without the removed nodes, and the id that each node has in it.
    pub(super) fn compact(mut self) -> (FlowGraph, Vec<Option<NodeId>>) {
        marks::drop_nodes(&mut self.graph, &self.removed);
        let mut next = (0..).map(NodeId);
        let kept: Vec<Option<NodeId>> =
            self.removed.iter().map(|&gone| if gone { None } else { next.next() }).collect();
        let (mut graph, mut is_gone) = (self.graph, self.removed.into_iter());
        graph.nodes.retain(|_| is_gone.next() == Some(false));
        let output_counts: Vec<usize> = graph.nodes.iter().map(Node::output_count).collect();
        for node in &mut graph.nodes {
            for input in &mut node.inputs {
                if let Source::Link(link) = &mut input.source {
                    match kept[link.node.index()].filter(|it| (link.index as usize) < output_counts[it.index()]) {
                        Some(source) => link.node = source,
                        None => (input.source, input.hint) = (Source::Missing, Default::default()),
                    }
                }
            }
            node.exits
                .iter_mut()
                .for_each(|exit| exit.links = exit.links.iter().filter_map(|it| kept[it.index()]).collect());
        }
        graph
            .outline
            .iter_mut()
            .filter_map(|mark| mark.node_mut())
            .for_each(|node| *node = kept[node.index()].unwrap_or(*node));
        (graph, kept)
    }
}
