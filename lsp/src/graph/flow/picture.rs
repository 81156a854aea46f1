//! A body as boxes and curves, with the text, faults and fields of everything in it.

use rustc_hash::FxHashMap;
use versa_lang::check::query::Symbol;
use versa_lang::check::{Body, Meaning};
use versa_lang::diagnostic::Diagnostic;
use versa_lang::graph::{FlowGraph, NodeId, NodeKind, OutputId, Source, use_counts};
use versa_lang::layout::{self, Category, FlowView, LinkView, NodeView, PinContent, PinView, Shape, TypeView, Typing};
use versa_lang::script::{Constant, Literal};
use versa_lang::source::Span;
use versa_lang::words;

use super::fields::{self, grade, name_span};
use super::{End, Pin, Sheet, is_own, own_feeders, users};
use crate::features::describe;
use crate::graph::answers::{Chip, Crumb, Flow, FlowNode, FlowPin, Frame, Link};
use crate::graph::desk::{Doc, Faults};
use crate::graph::outline::comment_text;

pub fn can_fold(graph: &FlowGraph, uses: &[u32], node: NodeId) -> bool {
    let has_feeder = graph[node].inputs.iter().filter_map(|it| it.link()).any(|link| is_own(graph, uses, link.node));
    !graph[node].executed && has_feeder && !matches!(graph[node].kind, NodeKind::Relay { .. })
}

/// Lays out the sheet's body, or an edited copy of it. An enum's case, or a name that is no value, shows on its pin.
pub fn layout(doc: &Doc, sheet: &Sheet, body: &Body) -> FlowView {
    let (graph, uses) = (&*body.graph, use_counts(&body.graph));
    let (mut shown, mut hidden) = (graph.clone(), Vec::new());
    for user in graph.ids().filter(|&it| !matches!(graph[it].kind, NodeKind::Field { .. })) {
        for (at, input) in graph[user].inputs.iter().enumerate() {
            let Some(source) = input.link().map(|link| link.node).filter(|&it| is_own(graph, &uses, it)) else {
                continue;
            };
            if matches!(body.typed.node(source).meaning, Meaning::EnumCase(_) | Meaning::Namespace(_)) {
                let spelling = Some(words::value(graph, input).into());
                shown.nodes[user.index()].inputs[at].source =
                    Source::Constant(Literal { value: Constant::None, spelling });
                hidden.extend(own_feeders(graph, &uses, source).into_iter().chain([source]));
            }
        }
    }
    for &node in &sheet.folded {
        hidden.extend(own_feeders(graph, &uses, node));
        shown.nodes[node.index()].kind = NodeKind::Name(words::summary(graph, node).into());
        shown.nodes[node.index()].inputs.clear();
    }
    hidden.iter().for_each(|node| shown.nodes[node.index()].inputs.clear());
    let caption = words::bodies(&doc.index[sheet.part.entry].item.kind).swap_remove(sheet.part.place).0;
    let typing = Typing { schema: doc.view.session.schema(), checked: doc.view.session.program(), body: &body.typed };
    layout::flow_view_without(&shown, &caption, Some(typing), &hidden)
}

pub fn input_end(node: &NodeView, pin: usize) -> End {
    match node.inputs[pin].pin {
        layout::Pin::Execution(_) => (NodeId(node.id), Pin::Start),
        layout::Pin::Data(index) => (NodeId(node.id), Pin::Input(index as usize)),
    }
}

pub fn output_end(node: &NodeView, pin: usize) -> End {
    match node.outputs[pin].pin {
        layout::Pin::Execution(index) => (NodeId(node.id), Pin::Exit(index as usize)),
        layout::Pin::Data(index) => (NodeId(node.id), Pin::Output(index)),
    }
}

/// A node's text, with the names that it binds.
fn span_of(graph: &FlowGraph, node: NodeId) -> Span {
    let names = graph[node].outputs.iter().filter_map(|output| output.name.as_ref()).map(|name| name.span);
    let start = names.filter(|span| *span != Span::default() && node != graph.entry).map(|span| span.start).min();
    Span { start: graph[node].span.start.min(start.unwrap_or(u32::MAX)), ..graph[node].span }
}

/// The id of the innermost box around a place in the text, or else of the nearest on its line, or else of the entry.
pub fn node_at(doc: &Doc, sheet: &Sheet, offset: u32) -> String {
    let (graph, lines) = (sheet.graph(), &doc.view.lines);
    let boxes = layout(doc, sheet, &sheet.body).nodes.into_iter().map(|node| NodeId(node.id));
    let near = boxes.filter(|&node| node != graph.entry).filter_map(|node| {
        let span = span_of(graph, node);
        let distance = span.start.saturating_sub(offset).max(offset.saturating_sub(span.end));
        let is_on_line = (lines.line_of(span.start)..=lines.line_of(span.end)).contains(&lines.line_of(offset));
        let length = i64::from(span.end - span.start);
        is_on_line.then_some((distance, if distance == 0 { length } else { -length }, node))
    });
    sheet.ids[near.min().map_or(graph.entry, |found| found.2).index()].clone()
}

pub fn picture(doc: &mut Doc, sheet: &Sheet, faults: &Faults) -> Flow {
    let (view, part) = (layout(doc, sheet, &sheet.body), &sheet.part);
    let faults = faults_by_pin(sheet, &view, &faults[part.entry]);
    let links = view.links.iter().map(|it| link(doc, sheet, &view, it)).collect();
    let mut breadcrumbs = doc.index.breadcrumbs(part.entry);
    breadcrumbs
        .extend((!part.name.is_empty()).then(|| Crumb { title: part.name.into(), address: part.address.clone() }));
    let frame =
        Frame { address: part.address.clone(), breadcrumbs, bounds: view.bounds, range: doc.range(part.span()) };
    let mut painter = Painter { doc, sheet, faults, uses: use_counts(sheet.graph()) };
    Flow { frame, nodes: view.nodes.iter().map(|node| painter.node(node)).collect(), links }
}

type FaultsByPin<'f> = FxHashMap<(NodeId, Option<usize>), Vec<&'f Diagnostic>>;

/// Each fault goes to the box, or the input, that shows its node.
fn faults_by_pin<'f>(sheet: &Sheet, view: &FlowView, faults: &'f [Diagnostic]) -> FaultsByPin<'f> {
    let (graph, span, users) = (sheet.graph(), sheet.part.span(), users(sheet.graph()));
    let boxes: FxHashMap<NodeId, &NodeView> = view.nodes.iter().map(|node| (NodeId(node.id), node)).collect();
    let mut found = FaultsByPin::default();
    for fault in faults {
        let (mut node, mut input) = match &fault.location.node {
            Some(at) if std::sync::Arc::ptr_eq(&at.graph, sheet.part.graph) => {
                (at.node, at.input.map(|it| it as usize))
            }
            None if sheet.part.name.is_empty() || (span.start..span.end).contains(&fault.location.span.start) => {
                (graph.entry, None)
            }
            _ => continue,
        };
        while let Some((user, pin)) = users[node.index()].filter(|_| !boxes.contains_key(&node)) {
            (node, input) = (user, Some(pin));
        }
        let is_shown = |&input: &usize| {
            boxes.get(&node).is_some_and(|it| it.inputs.iter().any(|pin| pin.pin == layout::Pin::Data(input as u32)))
        };
        found.entry((node, input.filter(is_shown))).or_default().push(fault);
    }
    found
}

fn link(doc: &Doc, sheet: &Sheet, view: &FlowView, link: &LinkView) -> Link {
    let (start, end) =
        (output_end(&view.nodes[link.from.node], link.from.pin), input_end(&view.nodes[link.to.node], link.to.pin));
    let (kind, conversion, span) = match end {
        (node, Pin::Input(input)) => {
            ("data", grade(doc, sheet.body.typed.input(node, input)), sheet.graph()[node].inputs[input].span)
        }
        (node, _) => ("exec", None, sheet.graph()[node].span),
    };
    let (from, to) = (sheet.pin_ref(start), sheet.pin_ref(end));
    let id = format!("{}.{}.{}-{}.{}", from.node, from.pin, link.turn.unwrap_or(1), to.node, to.pin);
    Link { id, kind, from, to, route: link.route.clone(), turn: link.turn, conversion, range: doc.range(span) }
}

struct Painter<'p, 'd, 'v, 's> {
    doc: &'p mut Doc<'d, 'v, 's>,
    sheet: &'p Sheet<'p>,
    faults: FaultsByPin<'p>,
    uses: Vec<u32>,
}

impl Painter<'_, '_, '_, '_> {
    fn node(&mut self, view: &NodeView) -> FlowNode {
        let (sheet, id) = (self.sheet, NodeId(view.id));
        let (graph, is_folded) = (sheet.graph(), sheet.folded.contains(&id));
        let (node, entry) = (&graph[id], id == graph.entry);
        let symbol = name_span(node).filter(|_| !is_folded).and_then(|span| self.doc.symbol(span));
        FlowNode {
            id: sheet.ids[id.index()].clone(),
            title: view.title.clone(),
            shape: view.shape,
            category: if is_folded { Category::Value } else { view.category },
            rect: view.rect,
            placed: node.position.is_some(),
            inputs: (0..view.inputs.len()).map(|at| self.pin(&view.inputs[at], input_end(view, at))).collect(),
            outputs: (0..view.outputs.len()).map(|at| self.pin(&view.outputs[at], output_end(view, at))).collect(),
            notes: view.notes.clone(),
            comment: if entry { comment_text(&graph.notes) } else { comment_text(words::comments(&node.notes)) },
            loose: !sheet.body.typed.node(id).live,
            entry,
            fold: (is_folded || view.shape != Shape::Pill && can_fold(graph, &self.uses, id)).then_some(if is_folded {
                "folded"
            } else {
                "open"
            }),
            formula: fields::formula(self.doc, sheet, id),
            spare_inputs: if is_folded { Vec::new() } else { fields::spare_inputs(self.doc, sheet, id) },
            opens: symbol.and_then(|symbol| self.opens(symbol)),
            doc: symbol.map(|symbol| self.documentation(symbol)),
            problems: self.doc.problems(self.faults.remove(&(id, None)).unwrap_or_default()),
            range: self.doc.range(if entry { self.doc.index[sheet.part.entry].item.head } else { span_of(graph, id) }),
        }
    }

    fn opens(&self, symbol: Symbol) -> Option<String> {
        let Doc { view, index, .. } = &*self.doc;
        let declared = view.session.declaration(view.project, symbol).filter(|it| it.file == view.file)?;
        let entry = index.around(declared.span.start).filter(|&entry| index.picture(entry).is_some())?;
        Some(index[entry].address.clone())
    }

    fn documentation(&mut self, symbol: Symbol) -> String {
        let declaration = describe::declaration(self.doc.view, symbol);
        let text = describe::documentation(self.doc.view, symbol).unwrap_or_default();
        format!("```versa\n{declaration}\n```\n\n{text}").trim_end().into()
    }

    fn pin(&mut self, view: &PinView, (id, pin): End) -> FlowPin {
        let (sheet, node) = (self.sheet, &self.sheet.graph()[id]);
        let chip = match &view.content {
            PinContent::Constant(text) => Some(Chip { kind: "constant", text: text.clone(), r#type: None }),
            PinContent::Local(text, ty) => Some(Chip { kind: "local", text: text.clone(), r#type: ty.clone() }),
            _ => None,
        };
        let mut shown = FlowPin {
            id: pin.id(),
            kind: if matches!(pin, Pin::Start | Pin::Exit(_)) { "exec" } else { "data" },
            label: view.label.clone(),
            y: view.y,
            r#type: view.ty.clone(),
            linked: matches!(view.content, PinContent::Linked | PinContent::Local(..)),
            chip,
            text: None,
            field: None,
            editable: false,
            problems: Vec::new(),
            range: None,
        };
        match pin {
            Pin::Start => {}
            Pin::Exit(exit) => shown.editable = matches!(&node.kind, NodeKind::Match { arms, .. } if exit < arms.len()),
            Pin::Input(index) => {
                let input = &node.inputs[index];
                let slot = fields::slot(self.doc, &sheet.body, id, index);
                shown.r#type = shown.r#type.or_else(|| TypeView::of(self.doc.types(), slot));
                shown.text =
                    Some(if let Source::Missing = input.source { "" } else { self.doc.text(input.span) }.into());
                shown.field = fields::field(self.doc, sheet, id, index);
                shown.editable = fields::is_removable(self.doc, sheet, id, index);
                shown.problems = self.doc.problems(self.faults.remove(&(id, Some(index))).unwrap_or_default());
                shown.range = self.doc.range(input.span);
            }
            Pin::Output(index) => {
                let name = node.outputs.get(index as usize).and_then(|output| output.name.as_ref());
                shown.editable = id != sheet.graph().entry
                    || !sheet.offered.contains(&OutputId { node: id, index }) && name.is_some();
                shown.range = name.and_then(|name| self.doc.range(name.span));
            }
        }
        shown
    }
}
