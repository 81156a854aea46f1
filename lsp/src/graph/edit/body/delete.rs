//! Deleting nodes, so that the chain around them goes on.

use rustc_hash::FxHashMap;
use versa_lang::graph::{NodeId, NodeKind, use_counts};

use super::draft::{live, reached};
use super::{Draft, marks};
use crate::graph::Answer;
use crate::graph::flow::{is_own, own_feeders};

impl Draft<'_> {
    /// A statement takes its formulas along. A value leaves what fed it, so that another can take its place.
    pub(super) fn delete(&mut self, nodes: &[NodeId]) -> Answer<()> {
        let graph = self.sheet.graph();
        let is_only_result = |node: NodeId| {
            let is_result = |node: &NodeId| matches!(graph[*node].kind, NodeKind::Return);
            self.sheet.part.is_value && is_result(&node) && graph.ids().filter(is_result).count() == 1
        };
        let nodes: Vec<NodeId> = nodes.iter().copied().filter(|&it| it != graph.entry && !is_only_result(it)).collect();
        if nodes.is_empty() {
            return Err("a graph keeps its start, and a value its result".into());
        }
        let statements = nodes.iter().filter(|&&node| graph[node].executed);
        let onward: FxHashMap<NodeId, Vec<NodeId>> = statements.map(|&node| (node, self.onward(node))).collect();
        self.heal(&onward);

        let uses = use_counts(graph);
        for &node in &nodes {
            let is_whole = graph[node].executed || self.sheet.folded.contains(&node);
            let mut gone = if is_whole { own_feeders(graph, &uses, node) } else { Vec::new() };
            for source in graph[node].sources().filter(|&it| !is_whole && is_own(graph, &uses, it)) {
                if self.is_shown_inside(node, source) {
                    gone.extend(own_feeders(graph, &uses, source).into_iter().chain([source]));
                }
            }
            gone.into_iter().chain([node]).for_each(|it| self.remove(it));
        }
        self.cut_off_dead_branches();
        Ok(())
    }

    /// A branch that is left loose would otherwise need a `goto` to get back.
    pub(super) fn cut_off_dead_branches(&mut self) {
        let (was_live, is_live) = (live(self.sheet.graph()), live(&self.graph));
        for node in self.sheet.graph().ids().filter(|node| was_live[node.index()] && !is_live[node.index()]) {
            self[node].exits.iter_mut().for_each(|exit| exit.links.retain(|link| !is_live[link.index()]));
        }
    }

    /// Whether `source` is a name or a number, and not worth a loose box of its own.
    fn is_shown_inside(&self, node: NodeId, source: NodeId) -> bool {
        use versa_lang::check::Meaning::{EnumCase, Namespace};
        let graph = self.sheet.graph();
        let is_number = matches!(graph[source].kind, NodeKind::Unary(_)) && graph[source].inputs[0].link().is_none();
        let is_path = matches!(
            (&graph[node].kind, &graph[source].kind),
            (NodeKind::Field { .. }, NodeKind::Name(_) | NodeKind::This | NodeKind::Field { .. })
        );
        is_number || is_path || matches!(self.sheet.body.typed.node(source).meaning, EnumCase(_) | Namespace(_))
    }

    /// What runs in place of a statement: a loop's body and then what followed it, or the first branch that goes on.
    fn onward(&mut self, node: NodeId) -> Vec<NodeId> {
        let (graph, exits) = (self.sheet.graph(), self[node].exits.clone());
        match &exits[..] {
            [] => marks::next_statement(graph, node).into_iter().collect(),
            [only] => only.links.to_vec(),
            [body, done] if graph[node].kind.is_loop() => {
                let first_open = |node: NodeId| usize::from(graph[node].kind.is_loop());
                let last_links = |node: NodeId| {
                    graph[node].exits[first_open(node)..].iter().filter_map(|exit| exit.links.last().copied())
                };
                let in_body = reached(graph, body.links.last().copied(), last_links);
                for inner in graph.ids().filter(|inner| in_body[inner.index()]) {
                    let open = self[inner].exits[first_open(inner)..].iter_mut().filter(|exit| exit.links.is_empty());
                    open.for_each(|exit| exit.links = done.links.clone());
                }
                if body.links.is_empty() { done } else { body }.links.to_vec()
            }
            branches => {
                let next = marks::next_statement(graph, node);
                let goes_on = |links: &[NodeId]| {
                    next.is_none_or(|next| reached(graph, links.to_vec(), |it| graph[it].successors())[next.index()])
                };
                let mut linked = branches.iter().map(|exit| &exit.links[..]).filter(|links| !links.is_empty());
                linked.clone().find(|links| goes_on(links)).or(linked.next()).unwrap_or_default().to_vec()
            }
        }
    }

    /// Replaces each link to a deleted node by those that go on from it.
    fn heal(&mut self, onward: &FxHashMap<NodeId, Vec<NodeId>>) {
        let kept = self.graph.ids().filter(|node| !onward.contains_key(node));
        for node in kept.collect::<Vec<_>>() {
            for exit in &mut self[node].exits {
                let (mut pending, mut passed) =
                    (exit.links.drain(..).rev().collect::<Vec<_>>(), rustc_hash::FxHashSet::default());
                while let Some(link) = pending.pop() {
                    match onward.get(&link) {
                        Some(next) => pending.extend(next.iter().rev().filter(|_| !passed.contains(&link))),
                        None => exit.links.push(link),
                    }
                    passed.insert(link);
                }
            }
        }
    }
}
