//! Linking and unlinking pins, and adding nodes at a pin.

use rustc_hash::FxHashSet;
use versa_lang::graph::{Mark, NodeId, NodeKind, OutputId, Source, use_counts};
use versa_lang::layout::point;

use super::draft::live;
use super::snippet::Snippet;
use super::{Draft, copy, marks};
use crate::graph::Answer;
use crate::graph::desk::Doc;
use crate::graph::flow::{End, Pin, best_input, layout, output_first, verdict};
use crate::graph::requests::Point;

impl Draft<'_> {
    pub(super) fn link(&mut self, doc: &mut Doc, one: End, other: End, also: bool) -> Answer<()> {
        verdict(doc, self.sheet, one, other)?;
        match output_first(one, other) {
            ((from, Pin::Exit(exit)), (to, _)) => {
                self.give_block(from, exit);
                let links = &mut self[from].exits[exit].links;
                links.retain(|link| also && *link != to);
                links.push(to);
            }
            ((node, Pin::Output(index)), (to, Pin::Input(input))) => {
                self.link_data(OutputId { node, index }, to, input)
            }
            _ => {}
        }
        Ok(())
    }

    /// A `match` with no `else` goes on with what follows its arms. To go elsewhere it needs one.
    fn give_block(&mut self, node: NodeId, exit: usize) {
        if matches!(&self[node].kind, NodeKind::Match { arms, has_else: false } if exit == arms.len()) {
            let end = marks::place_of(&self.graph, node)
                .map(|at| marks::exit_blocks(&self.graph, at).last().map_or(at + 2, |it| it.end));
            end.into_iter().for_each(|end| drop(self.graph.outline.splice(end..end, [Mark::Open, Mark::Close])));
            if let NodeKind::Match { has_else, .. } = &mut self[node].kind {
                *has_else = true;
            }
        }
    }

    /// The nodes of a plain path such as `self.position.x`, last first, if `node` ends one.
    fn path(&self, node: NodeId) -> Option<Vec<NodeId>> {
        let is_plain = |node: &NodeId| !self[*node].executed && self[*node].outputs.is_empty();
        let parts = std::iter::successors(Some(node), |&node| self[node].sources().next()).take_while(is_plain);
        let parts: Vec<NodeId> = parts.take(self.graph.nodes.len()).collect();
        let is_part =
            |&node: &NodeId| matches!(self[node].kind, NodeKind::Name(_) | NodeKind::This | NodeKind::Field { .. });
        Some(parts).filter(|parts| !parts.is_empty() && parts.iter().all(is_part))
    }

    fn link_data(&mut self, mut output: OutputId, node: NodeId, input: usize) {
        if self[node].inputs[input].link() == Some(output) {
            return;
        }
        // People write a name twice rather than make a wire of it.
        if let Some(path) = self.path(output.node).filter(|_| use_counts(&self.graph)[output.node.index()] > 0) {
            let mut before = None;
            for part in path.into_iter().rev() {
                let mut copy = self[part].clone();
                (copy.position, copy.notes) = Default::default();
                copy.inputs
                    .iter_mut()
                    .zip(before)
                    .for_each(|(input, link)| (input.source, input.notes) = (Source::Link(link), Default::default()));
                output = *before.insert(OutputId { node: self.add(copy), index: 0 });
            }
        }
        // Laid out afresh, a wire stands where all its uses can see it.
        let is_visible =
            marks::visible(self.sheet.graph(), self.place_of_known(node)).iter().any(|local| local.1 == output);
        if !self[output.node].executed && !self[output.node].outputs.is_empty() && !is_visible {
            self.graph.outline.push(Mark::Close);
        }
        self.replace(node, input, Source::Link(output));
    }

    fn place_of_known(&self, node: NodeId) -> usize {
        if node.index() < self.sheet.ids.len() {
            self.place_of((node, Pin::Start))
        } else {
            self.sheet.graph().outline.len()
        }
    }

    /// A formula that fed the input is left loose, unless it was no more than a name or a number.
    fn replace(&mut self, node: NodeId, input: usize, source: Source) {
        let old = self[node].inputs[input].link().map(|link| link.node);
        let is_number =
            |node: NodeId| matches!(self[node].kind, NodeKind::Unary(_)) && self[node].sources().next().is_none();
        let is_slight = old.is_some_and(|old| self.path(old).is_some() || is_number(old));
        if is_slight {
            self.clear(node, input);
        }
        self.feed(node, input, source);
    }

    /// One end alone stands for every link at that pin.
    pub(super) fn unlink(&mut self, links: &FxHashSet<(End, Option<End>)>) {
        let is_meant = |from: End, to: End| {
            [(from, Some(to)), (to, Some(from)), (from, None), (to, None)].iter().any(|it| links.contains(it))
        };
        for node in self.graph.ids() {
            for (exit, pin) in self[node].exits.iter_mut().enumerate() {
                pin.links.retain(|to| !is_meant((node, Pin::Exit(exit)), (*to, Pin::Start)));
            }
            for input in 0..self[node].inputs.len() {
                if self[node].inputs[input]
                    .link()
                    .is_some_and(|it| is_meant((it.node, Pin::Output(it.index)), (node, Pin::Input(input))))
                {
                    self.feed(node, input, Source::Missing);
                }
            }
        }
    }

    fn insert_after(&mut self, snippet: &Snippet, node: NodeId, exit: usize) {
        self.give_block(node, exit);
        let next = std::mem::replace(&mut self[node].exits[exit].links, snippet.heads.iter().copied().collect());
        self.write(snippet, marks::after_exit(&self.graph, node, exit), &next);
    }

    pub(super) fn add_text(&mut self, doc: &mut Doc, text: &str, pin: Option<End>, at: Option<Point>) -> Answer<()> {
        let snippet = self.parse_for(doc, text, pin)?;
        let root = snippet.root.ok_or("this text has no nodes")?;
        let has_chain = !snippet.heads.is_empty();
        match pin {
            Some((node, Pin::Input(input))) => {
                let source = self.source_of(&snippet);
                self.replace(node, input, source);
            }
            Some((node, Pin::Exit(exit))) if has_chain => self.insert_after(&snippet, node, exit),
            Some((node, Pin::Start)) if has_chain => {
                self.redirect(node, &snippet.heads);
                self.write(&snippet, marks::place_of(&self.graph, node).unwrap_or(0), &[node]);
            }
            Some((node, Pin::Output(index))) => {
                let (output, body) = (OutputId { node, index }, self.sheet.check(doc, &self.graph));
                let ((user, input), _) = best_input(doc, self.sheet, &body, root, self.sheet.body.output_type(output))?;
                match self[node].exits.first() {
                    Some(exit) if has_chain && exit.links.is_empty() => self.insert_after(&snippet, node, 0),
                    _ => self.write_loose(&snippet),
                }
                self.link_data(output, user, input);
            }
            _ => self.write_loose(&snippet),
        }

        let is_new = |node: NodeId| snippet.nodes.contains(&node.0) && !self.removed[node.index()];
        let body = self.sheet.check(doc, &self.graph);
        let mut boxes = layout(doc, self.sheet, &body).nodes;
        boxes.retain(|shown| is_new(NodeId(shown.id)));
        self.created = boxes.iter().map(|shown| NodeId(shown.id)).collect();
        if let (Some(at), Some(first)) = (at, boxes.iter().find(|shown| shown.id == root.0))
            && (self.is_arranged() || !live(&self.graph)[root.index()])
        {
            for shown in &boxes {
                let corner = point(at.x, at.y) + shown.rect.corner() - first.rect.corner();
                self[NodeId(shown.id)].position = Some(Point { x: corner.x, y: corner.y }.into());
            }
        }
        Ok(())
    }

    /// With no place for them, copies of statements follow the originals.
    pub(super) fn duplicate(&mut self, doc: &mut Doc, nodes: &[NodeId], at: Option<Point>) -> Answer<()> {
        let selected = |node: &NodeId| nodes.binary_search(node).is_ok() && *node != self.graph.entry;
        let onward = |&node: &NodeId| self[node].exits.last()?.links.last().copied().filter(selected);
        let first = nodes.iter().copied().find(|node| selected(node) && self[*node].executed);
        let last = std::iter::successors(first, onward).take(nodes.len()).last();
        let after = last.filter(|&last| at.is_none() && (self[last].exits.len() == 1 || self[last].kind.is_loop()));
        self.add_text(
            doc,
            &copy(self.sheet, nodes)?,
            after.map(|last| (last, Pin::Exit(self[last].exits.len() - 1))),
            at,
        )
    }
}
