//! Typed or pasted text, as nodes of a draft.

use std::ops::Range;

use versa_lang::check::query::Symbol;
use versa_lang::diagnostic::Code;
use versa_lang::graph::{Mark, NodeId, NodeKind, OutputId, Source};
use versa_lang::lower::lower_body;
use versa_lang::script::{BodyRole, Comment, Function, Item, ItemKind, Name, Notes};
use versa_lang::source::{FileId, Span};
use versa_lang::syntax::{Action, Block, Body, Statement, StatementKind};
use versa_lang::text::parse;

use super::{Draft, marks};
use crate::graph::Answer;
use crate::graph::desk::Doc;
use crate::graph::flow::{End, Pin, ident, users};

/// Nodes that have been added to a draft, but are in neither its chains nor its outline.
pub struct Snippet {
    pub outline: Vec<Mark>,
    /// The node of its first line.
    pub root: Option<NodeId>,
    pub(super) nodes: Range<u32>,
    pub(super) notes: Vec<Comment>,
    /// Where its chain starts.
    pub(super) heads: Vec<NodeId>,
    /// A removed node, to which the ends of its chain lead.
    pub(super) tail: NodeId,
}

fn statements(text: &str) -> Answer<Block> {
    let mut parsed = parse(&format!("fn _f() {{\n{text}\n}}"), FileId::default());
    match (parsed.diagnostics.first(), parsed.script.items.pop()) {
        (Some(fault), _) => Err(fault.message.clone().into()),
        (_, Some(Item { kind: ItemKind::Function(Function { body: Body::Block(block), .. }), .. }))
            if parsed.script.items.is_empty() =>
        {
            Ok(block)
        }
        _ => Err("this text closes a brace that it didn't open".into()),
    }
}

/// Its spans are of another text, and would find the wrong names in this one.
fn forget_spans(kind: &mut NodeKind) {
    match kind {
        NodeKind::Call { function: name } | NodeKind::Method { method: name, .. } => name.span = Span::default(),
        NodeKind::Spawn { machine: path, .. } | NodeKind::Send { message: path, .. } => {
            path.0.iter_mut().for_each(|part| part.span = Span::default())
        }
        _ => {}
    }
}

impl Draft<'_> {
    /// Where in the outline the text is that a pin is, or would be, linked to.
    pub(super) fn place_of(&self, (node, pin): End) -> usize {
        let (graph, users) = (self.sheet.graph(), users(self.sheet.graph()));
        let mut around = std::iter::successors(Some(node), |it| Some(users[it.index()]?.0)).take(graph.nodes.len());
        match pin {
            Pin::Exit(exit) => marks::after_exit(graph, node, exit),
            Pin::Output(_) if graph[node].executed => marks::after_exit(graph, node, 0),
            _ => around.find_map(|node| marks::place_of(graph, node)).unwrap_or(0),
        }
    }

    /// The locals that a name means at a pin: those in scope, and else any of the body's that hides nothing.
    pub fn locals(&self, doc: &Doc, pin: Option<End>) -> Vec<(Name, OutputId)> {
        let graph = self.sheet.graph();
        let mut locals = marks::visible(graph, pin.map_or(graph.outline.len(), |pin| self.place_of(pin)));
        locals.reverse();
        let mut outer = doc.view.session.names_in_scope(self.sheet.setting.scope);
        outer.retain(|it| !matches!(it.symbol, Symbol::Function(_) | Symbol::Native(_)));
        let hides = |name: &Name| outer.iter().any(|it| it.name == *name);
        let all = graph.ids().rev().flat_map(|node| marks::locals_of(graph, node));
        locals.extend(all.filter(|(name, _)| !hides(name)));
        let mut seen = rustc_hash::FxHashSet::default();
        let is_named = |(name, local): &(Name, OutputId)| {
            !self.sheet.offered.contains(local) || local.node == graph.entry && !hides(name)
        };
        locals.retain(|local| is_named(local) && seen.insert(local.0.clone()));
        locals
    }

    /// Reads text that is to be linked to a pin. For an input, that is one value.
    pub fn parse_for(&mut self, doc: &Doc, text: &str, pin: Option<End>) -> Answer<Snippet> {
        let (locals, text) = (self.locals(doc, pin), text.trim_start_matches('\u{FEFF}'));
        let value = format!("({text}\n)");
        if !matches!(pin, Some((_, Pin::Input(_)))) {
            return self.parse(text, &locals).or_else(|fault| self.parse(&value, &locals).map_err(|_| fault));
        }
        let snippet = self.parse(&value, &locals)?;
        match snippet.outline[..] {
            [Mark::Bare(_)] | [Mark::Bare(_), Mark::Outside] => Ok(snippet),
            _ => Err("an input takes one value".into()),
        }
    }

    /// Reads statements, in which a bare value may stand too.
    pub fn parse(&mut self, text: &str, locals: &[(Name, OutputId)]) -> Answer<Snippet> {
        let statement = |kind| Statement { kind, span: Span::default(), notes: Notes::default() };
        let marker = || statement(StatementKind::Action(Action::new(NodeKind::WaitFrame, Vec::new(), Span::default())));
        let mut block = statements(text)?;
        block.statements.insert(0, marker());
        block.statements.push(marker());
        let body = Body::Block(Block { statements: vec![statement(StatementKind::Loose(block))], ..Block::default() });
        let bindings: Vec<_> = locals.iter().map(|(name, _)| ident(name.clone())).collect();
        let (mut graph, faults) =
            lower_body(body, BodyRole { is_value: false, bindings: &bindings, owner: "" }, FileId::default());
        if let Some(fault) = faults.first() {
            // A `$name` means the text's own local of that name, if it has one.
            let is_own = |name: &Name| {
                graph.nodes[1..].iter().flat_map(|it| &it.outputs).flat_map(|it| &it.name).any(|it| it.name == *name)
            };
            let others: Vec<_> = locals.iter().filter(|(name, _)| !is_own(name)).cloned().collect();
            if fault.code == Code::UnknownLocal && others.len() < locals.len() {
                return self.parse(text, &others);
            }
            return Err(fault.message.clone().into());
        }

        let (first, entry) = (self.graph.nodes.len() as u32, graph.entry);
        let moved = |node: NodeId| NodeId(first + node.0 - 1);
        for mut node in graph.nodes.drain(1..) {
            for input in &mut node.inputs {
                if let Source::Link(link) = &mut input.source {
                    *link = if link.node == entry {
                        locals[link.index as usize].1
                    } else {
                        OutputId { node: moved(link.node), ..*link }
                    };
                }
            }
            node.exits.iter_mut().flat_map(|exit| &mut exit.links).for_each(|link| *link = moved(*link));
            forget_spans(&mut node.kind);
            self.add(node);
        }
        let mut outline = graph.outline[2..graph.outline.len() - 1].to_vec();
        outline.iter_mut().filter_map(Mark::node_mut).for_each(|node| *node = moved(*node));
        let (lead, tail) = (NodeId(first), outline.iter().rev().find_map(Mark::node).unwrap_or(NodeId(first)));
        outline.retain(|mark| ![Some(lead), Some(tail)].contains(&mark.node()));
        let heads = self[lead].exits[0].links.iter().copied().filter(|&head| head != tail).collect();
        [lead, tail].into_iter().for_each(|marker| self.remove(marker));
        let (root, nodes) = (outline.iter().find_map(Mark::node), first..self.graph.nodes.len() as u32);
        Ok(Snippet { outline, root, nodes, notes: graph.notes, heads, tail })
    }

    /// Gives a snippet's locals names that hide none of the body's.
    fn name_locals(&mut self, snippet: &Snippet, at: usize) {
        let visible = marks::visible(&self.graph, at);
        for node in snippet.nodes.clone().map(NodeId) {
            for index in 0..self[node].outputs.len() {
                let Some(name) = self[node].outputs[index].name.as_ref().map(|it| it.name.clone()) else { continue };
                // A loop's own names end with its block.
                if !self[node].kind.is_loop() || visible.iter().any(|(other, _)| *other == name) {
                    self[node].outputs[index].name = Some(ident(self.fresh(&name)));
                }
            }
        }
    }

    /// Writes a snippet's lines at a place in the outline, and leads the ends of its chain on to `next`.
    pub(super) fn write(&mut self, snippet: &Snippet, at: usize, next: &[NodeId]) {
        self.name_locals(snippet, at);
        self.redirect(snippet.tail, next);
        let notes =
            self.graph.outline[..at].iter().filter(|mark| matches!(mark, Mark::Note | Mark::NoteBeside)).count();
        self.graph.notes.splice(notes..notes, snippet.notes.iter().cloned());
        self.graph.outline.splice(at..at, snippet.outline.iter().cloned());
    }

    /// Writes a snippet that nothing starts.
    pub(super) fn write_loose(&mut self, snippet: &Snippet) {
        self.graph.outline.extend([Mark::Loose, Mark::Open, Mark::Close]);
        self.write(snippet, self.graph.outline.len() - 1, &[]);
    }

    /// What a snippet of one value gives. A constant or a local needs no node.
    pub(super) fn source_of(&mut self, snippet: &Snippet) -> Source {
        let Some(root) = snippet.root else { return Source::Missing };
        if !matches!(self[root].kind, NodeKind::Relay { .. }) {
            return Source::Link(OutputId { node: root, index: 0 });
        }
        let source = self[root].inputs[0].source.clone();
        self.remove(root);
        source
    }
}
