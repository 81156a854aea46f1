//! Tidies an edited graph, so that its text is what a person would have written. What it does is the same.

use rustc_hash::FxHashSet;
use versa_lang::graph::{FlowGraph, Input, Mark, NodeId, NodeKind, OutputId, graphs, use_counts};
use versa_lang::source::Span;

use super::Draft;
use super::draft::{live, names_in};
use crate::graph::desk::Doc;
use crate::graph::flow::{ident, is_own, layout, own_feeders};
use crate::graph::requests::Point;

/// Whether a name is one that raising gives, such as `value` or `result_2`.
fn is_made_up(name: &str) -> bool {
    let stem = name.rsplit_once('_').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(name, |it| it.0);
    matches!(stem, "value" | "result")
}

impl Draft<'_> {
    /// Whether a person has placed any node that the entry leads to.
    pub(super) fn is_arranged(&self) -> bool {
        let graph = self.sheet.graph();
        graph.ids().any(|node| graph[node].position.is_some() && self.sheet.body.typed.node(node).live)
    }

    pub(super) fn settle(&mut self, doc: &Doc) {
        let before = use_counts(self.sheet.graph());
        self.drop_needless_wires(&before);
        self.bind_what_is_read(doc);
        self.execute_held_calls();
        self.place_loose_nodes(doc);
        // Raising writes a `$` wherever one is still needed.
        self.graph.nodes.iter_mut().flat_map(|node| &mut node.inputs).for_each(|input| input.hint.sigil = false);

        let uses = use_counts(&self.graph);
        let is_inline = |graph: &FlowGraph, node: NodeId| {
            is_own(graph, &uses, node)
                && !graph[node].notes.has_comments()
                && !matches!(graph[node].kind, NodeKind::Relay { .. })
        };
        let mut outline = std::mem::take(&mut self.graph.outline);
        outline.retain(|mark| mark.node().is_none_or(|node| !is_inline(&self.graph, node)));
        let written: FxHashSet<NodeId> = outline.iter().filter_map(Mark::node).collect();
        for node in self.present().filter(|it| !self[*it].executed && uses[it.index()] == 0 && !written.contains(it)) {
            outline.extend([Mark::Loose, Mark::Open, Mark::Bare(node), Mark::Close]);
        }
        self.graph.outline = outline;
    }

    fn drop_needless_wires(&mut self, before: &[u32]) {
        let uses = use_counts(&self.graph);
        for node in self.present().filter(|&node| !self[node].executed).collect::<Vec<_>>() {
            let (now, then) = (uses[node.index()], before.get(node.index()).copied());
            let had_comment = then.is_some() && self.sheet.graph()[node].notes.has_comments();
            let is_spare =
                now <= 1 && !self[node].notes.has_comments() && (then.is_some_and(|then| then > now) || had_comment);
            if is_spare && self[node].outputs.iter().all(|it| it.name.as_ref().is_none_or(|it| is_made_up(&it.name))) {
                self[node].outputs.clear();
                self.graph.outline.retain(|mark| *mark != Mark::Wire(node));
            }
            let is_plain_relay =
                matches!(self[node].kind, NodeKind::Relay { ty: None }) && self[node].outputs.is_empty();
            if is_plain_relay && now > 0 && !self[node].notes.has_comments() {
                let source = self[node].inputs[0].source.clone();
                self.remove(node);
                let inputs = self.graph.nodes.iter_mut().flat_map(|node| &mut node.inputs);
                inputs
                    .filter(|it| it.link().is_some_and(|it| it.node == node))
                    .for_each(|it| it.source = source.clone());
            }
        }
    }

    /// Of the results and fields that were offered, the text binds only those that are read.
    fn bind_what_is_read(&mut self, doc: &Doc) {
        let reads = |graph: &FlowGraph| -> FxHashSet<OutputId> {
            graph.nodes.iter().flat_map(|node| &node.inputs).filter_map(Input::link).collect()
        };
        let (sheet, read, was_read) = (self.sheet, reads(&self.graph), reads(self.sheet.graph()));
        // A transition's bindings are seen by all its bodies.
        self.taken.extend(graphs(&doc.index[sheet.part.entry].item.kind).flat_map(|graph| names_in(graph)));
        let mut changed = FxHashSet::default();
        for &output in &sheet.offered {
            let Some(name) = self[output.node].outputs.get(output.index as usize).and_then(|it| it.name.clone()) else {
                continue;
            };
            if name.span == Span::default() {
                self[output.node].outputs[output.index as usize].name =
                    read.contains(&output).then(|| ident(self.fresh(&name.name)));
                changed.insert(output.node);
            }
        }
        for output in was_read
            .difference(&read)
            .filter(|it| self[it.node].executed && self[it.node].kind.is_call())
            .copied()
            .collect::<Vec<_>>()
        {
            let local = self[output.node].outputs.get_mut(output.index as usize);
            changed.extend(local.and_then(|it| it.name.take_if(|it| is_made_up(&it.name))).map(|_| output.node));
        }
        for node in changed {
            let written = sheet.part.graph[node].outputs.len();
            let named = self[node].outputs.iter().rposition(|output| output.name.is_some()).map_or(0, |last| last + 1);
            let node = &mut self[node];
            match &mut node.kind {
                // A call binds all its results or none.
                kind if kind.is_call() => node.outputs.retain(|_| named > 0),
                NodeKind::Custom(custom) => {
                    custom.outputs.truncate(named.max(written));
                    node.outputs.truncate(named.max(written));
                }
                _ => node.outputs.truncate(named.max(written)),
            }
        }
    }

    /// `let a = (f(x))` becomes `let a = f(x)`, unless it was written so.
    fn execute_held_calls(&mut self) {
        let (old, uses) = (self.sheet.graph(), use_counts(&self.graph));
        for node in self.present() {
            let is_let = matches!(self[node].kind, NodeKind::Local { ty: None }) && !self[node].outputs[0].changeable;
            let Some(link) = self[node].inputs.first().and_then(Input::link).filter(|_| is_let) else { continue };
            let was_so =
                old.nodes.get(node.index()).is_some_and(|old| old.inputs.first().and_then(Input::link) == Some(link));
            let has_comments = self[link.node].notes.has_comments() || self[node].inputs[0].notes.has_comments();
            let is_typed_so = self[node].inputs[0].hint.parentheses > 0;
            if !was_so
                && !is_typed_so
                && !has_comments
                && self[link.node].kind.is_call()
                && is_own(&self.graph, &uses, link.node)
            {
                (self[node].kind, self[node].inputs) = (self[link.node].kind.clone(), self[link.node].inputs.clone());
                self.remove(link.node);
            }
        }
    }

    /// A formula that comes loose stays where it was. What is linked in joins the layout, unless that is by hand.
    fn place_loose_nodes(&mut self, doc: &Doc) {
        let (sheet, is_live, is_arranged) = (self.sheet, live(&self.graph), self.is_arranged());
        let was_live = |node: NodeId| sheet.body.typed.node(node).live;
        for node in sheet.graph().ids().filter(|&node| is_live[node.index()] && !was_live(node) && !is_arranged) {
            self[node].position = None;
        }
        let (before, uses) = (use_counts(sheet.graph()), use_counts(&self.graph));
        let is_cut_off = |&node: &NodeId| {
            !self.removed[node.index()] && is_own(sheet.graph(), &before, node) && uses[node.index()] == 0
        };
        let roots: Vec<NodeId> = sheet.graph().ids().filter(is_cut_off).collect();
        if roots.is_empty() {
            return;
        }
        let cut: FxHashSet<NodeId> = roots
            .into_iter()
            .flat_map(|root| own_feeders(&self.graph, &uses, root).into_iter().chain([root]))
            .collect();
        for shown in layout(doc, sheet, &sheet.body).nodes.into_iter().filter(|it| cut.contains(&NodeId(it.id))) {
            self[NodeId(shown.id)].position = Some(Point { x: shown.rect.x, y: shown.rect.y }.into());
        }
    }
}
