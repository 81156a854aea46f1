//! Pictures of a script as SVG: a state chart, a flow graph, or all of a file's.

mod chart;
mod flow;
mod sheet;
mod svg;
mod theme;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::check::{Checked, TypedGraph};
use crate::graph::{FlowGraph, GraphItem, GraphScript, NodeKind};
use crate::layout::{ChartView, FlowView, Typing, chart_view, flow_view};
use crate::schema::Schema;
use crate::script::ItemKind;
use crate::words;
use crate::words::bodies;

/// One thing in a file that can be drawn.
pub struct Picture<'a> {
    /// What selects it: `Guard`, `fn heal`, `Guard.Patrol: on update`. No two in a file are the same.
    pub name: String,
    subject: Subject<'a>,
}

enum Subject<'a> {
    Chart(&'a GraphItem),
    Flow { caption: String, graph: &'a Arc<FlowGraph>, declaration: &'a GraphItem },
}

enum View {
    Chart(ChartView),
    Flow(FlowView),
}

/// A laid out picture, with the text above it.
struct Panel {
    name: String,
    notes: Vec<String>,
    view: View,
}

impl Picture<'_> {
    /// Whether it is a flow graph that is empty or only gives a constant, and so not worth a place among others.
    pub fn is_trivial(&self) -> bool {
        let Subject::Flow { graph, declaration, .. } = self.subject else { return false };
        !matches!(declaration.kind, ItemKind::Function(_) | ItemKind::Test(_))
            && graph.nodes.iter().all(|node| match node.kind {
                NodeKind::Return => node.inputs.len() == 1,
                _ => matches!(node.kind, NodeKind::Entry),
            })
    }
}

/// Every state chart and flow graph of a script, in written order.
pub fn pictures(script: &GraphScript) -> Vec<Picture<'_>> {
    let (mut pictures, mut counts) = (Vec::new(), FxHashMap::default());
    let mut add = |name: String, subject| {
        let count = *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        pictures.push(Picture { name: if count > 1 { format!("{name} ({count})") } else { name }, subject });
    };
    let mut stack: Vec<(String, &GraphItem)> = script.items.iter().rev().map(|item| (String::new(), item)).collect();
    while let Some((path, item)) = stack.pop() {
        let (inner, members) = match &item.kind {
            ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => {
                add(machine.name.name.to_string(), Subject::Chart(item));
                (machine.name.name.to_string(), &machine.members[..])
            }
            ItemKind::State(state) => (format!("{path}.{}", state.name.name), &state.members[..]),
            _ => (String::new(), &[][..]),
        };
        for (caption, graph) in bodies(&item.kind) {
            let name = if path.is_empty() { caption.clone() } else { format!("{path}: {caption}") };
            add(name, Subject::Flow { caption, graph, declaration: item });
        }
        stack.extend(members.iter().rev().map(|member| (inner.clone(), member)));
    }
    pictures
}

/// The name of the picture that was most likely meant by `name`: one that contains it, or else is spelled like it.
pub fn nearest<'a>(pictures: &'a [Picture], name: &str) -> Option<&'a str> {
    let names = || pictures.iter().map(|picture| picture.name.as_str());
    let closest = || names().min_by_key(|known| strsim::levenshtein(known, name));
    names()
        .find(|known| known.contains(name))
        .or_else(|| closest().filter(|known| strsim::levenshtein(known, name) <= 3))
}

/// Draws pictures on one sheet. `types` is what checking their script gave; without it, data pins are grey.
pub fn render(pictures: &[&Picture], types: Option<(&Schema, &Checked)>) -> String {
    let checked_bodies = types.iter().flat_map(|(_, checked)| &checked.bodies);
    let typed: FxHashMap<*const FlowGraph, &TypedGraph> =
        checked_bodies.map(|body| (Arc::as_ptr(&body.graph), &body.typed)).collect();
    let panel = |picture: &&Picture| {
        let (view, notes) = match &picture.subject {
            Subject::Chart(machine) => (View::Chart(chart_view(machine)?), Vec::new()),
            Subject::Flow { caption, graph, declaration } => {
                let typing = types.zip(typed.get(&Arc::as_ptr(graph)));
                let typing = typing.map(|((schema, checked), body)| Typing { schema, checked, body });
                // A machine's own comments are in its chart.
                let is_machine = matches!(declaration.kind, ItemKind::Machine(_) | ItemKind::Behaviour(_));
                let notes = words::note_lines(words::own_comments(&declaration.notes).filter(|_| !is_machine), 64);
                (View::Flow(flow_view(graph, caption, typing)), notes)
            }
        };
        Some(Panel { name: words::cut(&picture.name, 100), notes, view })
    };
    sheet::draw(&pictures.iter().filter_map(panel).collect::<Vec<_>>())
}
