//! Checks that follow the execution links: re-entry, `break` with no loop, missing results and unset locals.

mod paths;
mod reach;

use paths::{Paths, Point};
use petgraph::graph::{DiGraph, NodeIndex};
pub(super) use reach::Reach;
use rustc_hash::{FxHashMap, FxHashSet};

use super::BodyChecker;
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::{Dominators, NodeId, NodeKind, OutputId};
use crate::source::Span;
use crate::types::Type;

impl BodyChecker<'_, '_> {
    pub(super) fn check_flow(&mut self) {
        for &node in &self.reach.order {
            let word = match self.graph[node].kind {
                NodeKind::Break => "break",
                NodeKind::Continue => "continue",
                _ => continue,
            };
            if self.reach.outside_loops(node) {
                let diagnostic = self.error(Code::Misplaced, node, format!("`{word}` is reached with no loop running"));
                self.report(diagnostic.help("move it into a loop, or end the body with `return`"));
            }
        }
        if self.reach.has_cycle && self.report_reentry() {
            return;
        }
        let needs_result = !matches!(self.result, Some(Type::NOTHING | Type::ERROR)) && self.reach.has_open_end;
        let has_locals = self.typed.local_count() > self.graph[self.graph.entry].outputs.len();
        if !needs_result && !has_locals {
            return;
        }
        let exhaustive: FxHashSet<NodeId> = self.exhaustive.iter().copied().collect();
        let paths = Paths::new(self.graph, self.reach, &exhaustive, None);
        if needs_result && paths.entry_can_stop() {
            let location = self.checker.program[self.id].location.clone();
            let message = "this can reach its end without returning a result";
            let diagnostic = Diagnostic::error(Code::MissingResult, location, message);
            self.report(diagnostic.help("add a `return` at the end, or an `else` that returns"));
        }
        if has_locals {
            self.check_locals_are_set(&paths, &exhaustive);
        }
    }

    /// Reports each loop and `sequence` that its own branch leads back to, and tells whether there was one.
    fn report_reentry(&mut self) -> bool {
        let (graph, reach) = (self.graph, self.reach);
        let edges = reach.order.iter().flat_map(|&from| graph[from].successors().map(move |to| (from.0, to.0)));
        let mut component = vec![usize::MAX; graph.nodes.len()];
        for (index, members) in petgraph::algo::kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges)).iter().enumerate() {
            members.iter().map(|member| NodeIndex::index(*member)).for_each(|member| component[member] = index);
        }
        let mut found = false;
        for &node in &reach.order {
            for (index, exit) in graph[node].exits.iter().enumerate() {
                let is_body = index == 0 && graph[node].kind.is_loop();
                let backtracking = &exit.links[..exit.links.len().saturating_sub(usize::from(!is_body))];
                if backtracking.iter().all(|target| component[target.index()] != component[node.index()]) {
                    continue;
                }
                let what = if is_body { "loop" } else { "`sequence`" };
                let mut diagnostic =
                    self.error(Code::ReentrantFlow, node, format!("this {what} is started again from inside itself"));
                if !is_body && exit.sequence != Span::default() {
                    diagnostic.location.span = exit.sequence;
                }
                self.report(
                    diagnostic.help("leave it first, with `break` or from its last branch, and jump back from there"),
                );
                found = true;
            }
        }
        found
    }

    /// A local is set at a use if it dominates the use. One that doesn't may still have been set in a branch that
    /// control has come back from, and only then are the paths that avoid it searched.
    fn check_locals_are_set(&mut self, paths: &Paths, exhaustive: &FxHashSet<NodeId>) {
        let (graph, reach) = (self.graph, self.reach);
        let dominators = Dominators::new(paths.point_count(), |point, visit| paths.successors(point, visit));
        let mut avoiding: FxHashMap<Point, Vec<bool>> = FxHashMap::default();
        // For each pulled node, a point at which all that it reads is known to be set, or has been reported.
        let mut verified: Vec<Option<Point>> = vec![None; graph.nodes.len()];
        let mut pending = Vec::new();
        let mut reported = FxHashSet::default();
        for &user in &reach.order {
            let used_at = paths.use_point(user);
            if !dominators.is_reached(used_at) {
                continue;
            }
            pending.push(user);
            while let Some(node) = pending.pop() {
                for (input, output) in
                    graph[node].inputs.iter().enumerate().filter_map(|(at, it)| Some((at, it.link()?)))
                {
                    if !graph[output.node].executed {
                        let known = &mut verified[output.node.index()];
                        if !known.is_some_and(|point| dominators.dominates(point, used_at)) {
                            *known = Some(used_at);
                            pending.push(output.node);
                        }
                        continue;
                    }
                    let is_set = paths.definition_point(output.node).is_some_and(|set_at| {
                        let search = || Paths::new(graph, reach, exhaustive, Some(set_at)).reached();
                        (set_at != used_at && dominators.dominates(set_at, used_at))
                            || !avoiding.entry(set_at).or_insert_with(search)[used_at as usize]
                    });
                    if !is_set && reported.insert((node, input)) {
                        self.report_unset(node, input, output);
                    }
                }
            }
        }
    }

    fn report_unset(&mut self, node: NodeId, input: usize, local: OutputId) {
        let ident = self.graph[local.node].outputs[local.index as usize].name.as_ref();
        let name = ident.map_or("this value".into(), |ident| format!("`{}`", ident.name));
        let diagnostic = self.error_at(Code::MaybeUnset, node, input, format!("{name} might not be set here"));
        let declared = self.checker.program.locate(self.id, local.node, None);
        let diagnostic = diagnostic.related(declared, "a path gets there without passing this");
        self.report(diagnostic.help("declare it as a `var` before the paths part, and assign to it"));
    }
}
