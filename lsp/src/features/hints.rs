//! Inferred types, and the safe conversions that happen without being written.

use versa_lang::check::{Body, Callee, Checked, Meaning, Role};
use versa_lang::graph::{NodeId, NodeKind, OutputId, Source};
use versa_lang::script::UnaryOp;
use versa_lang::source::Span;
use versa_lang::types::{Grade, Type};

use crate::View;
use crate::lsp::{self, InlayHint, InlayHintKind, InlayHintTooltip};

pub fn inlay_hints(view: &mut View, range: lsp::Range) -> Vec<InlayHint> {
    let wanted = view.lines.span(range);
    let mut hints = Vec::new();
    for body in view.session.check_bodies(view.file) {
        let body = &view.session.program()[body];
        let span = body.graph[body.graph.entry].span;
        if span.end >= wanted.start && body.location.span.start.min(span.start) <= wanted.end {
            variable_type(view, body, &mut hints);
            for node in body.graph.ids() {
                local_types(view, body, node, &mut hints);
                conversions(view, body, node, &mut hints);
            }
        }
    }
    let wanted = view.lines.range(wanted);
    hints.retain(|hint| wanted.start <= hint.position && hint.position <= wanted.end);
    hints.sort_by_key(|hint| hint.position);
    hints
}

fn hint(view: &View, offset: u32, label: String) -> InlayHint {
    InlayHint {
        position: view.lines.position(offset),
        label: label.into(),
        kind: Some(InlayHintKind::TYPE),
        text_edits: None,
        tooltip: None,
        padding_left: None,
        padding_right: None,
        data: None,
    }
}

/// Where the grammar allows a type, accepting the hint writes it.
fn type_hint(view: &View, name: Span, ty: Type, can_be_written: bool) -> Option<InlayHint> {
    let label = (ty != Type::ERROR).then(|| format!(": {}", view.session.program().types.show(ty)))?;
    let spelled = can_be_written.then(|| view.session.spell_type(view.file, ty)).flatten();
    let text_edits = spelled.map(|ty| vec![view.lines.edit(Span { start: name.end, ..name }, format!(": {ty}"))]);
    Some(InlayHint { text_edits, ..hint(view, name.end, label) })
}

/// Whether a node's text shows its type already, as `vec3(…)`, `spawn Guard()` and `x as int` do.
fn names_its_type(program: &Checked, body: &Body, node: NodeId) -> bool {
    let typed = body.typed.node(node);
    match (&body.graph[node].kind, &typed.meaning) {
        (NodeKind::Cast { .. } | NodeKind::Spawn { .. }, _) | (_, Meaning::EnumCase(_)) => true,
        (_, Meaning::Call(call)) if matches!(call.callee, Callee::Construct(_)) => true,
        (NodeKind::Call { function, .. }, _) => function.name == program.types.show(typed.ty).to_string(),
        _ => false,
    }
}

fn value_names_its_type(program: &Checked, body: &Body, node: NodeId) -> bool {
    let source = body.graph[node].inputs.first().and_then(|input| input.link());
    source
        .is_some_and(|output| body.graph[output.node].outputs.is_empty() && names_its_type(program, body, output.node))
}

fn variable_type(view: &View, body: &Body, hints: &mut Vec<InlayHint>) {
    let program = view.session.program();
    let Role::Value(id) = body.role else { return };
    if program[id].inferred
        && !body.graph.ids().next_back().is_some_and(|last| value_names_its_type(program, body, last))
    {
        hints.extend(type_hint(view, program[id].location.span, program[id].ty, true));
    }
}

fn local_types(view: &View, body: &Body, id: NodeId, hints: &mut Vec<InlayHint>) {
    let (program, node) = (view.session.program(), &body.graph[id]);
    let can_be_written = match &node.kind {
        _ if node.outputs.is_empty() => return,
        NodeKind::Local { ty: Some(_), .. } | NodeKind::Relay { ty: Some(_), .. } => return,
        NodeKind::ForRange { .. } | NodeKind::During => return,
        // A condition and an action would each show the bindings of their transition.
        NodeKind::Entry if !matches!(body.role, Role::Message(_)) => return,
        NodeKind::Local { .. } if value_names_its_type(program, body, id) => return,
        _ if names_its_type(program, body, id) => return,
        NodeKind::Local { .. } => true,
        kind => !node.executed || kind.is_call() && node.outputs.len() == 1,
    };
    for (output, index) in node.outputs.iter().zip(0..) {
        let ty = body.output_type(OutputId { node: id, index });
        hints.extend(output.name.as_ref().and_then(|name| type_hint(view, name.span, ty, can_be_written)));
    }
}

fn conversions(view: &View, body: &Body, id: NodeId, hints: &mut Vec<InlayHint>) {
    let (types, node) = (&view.session.program().types, &body.graph[id]);
    let first = match node.kind {
        NodeKind::Cast { .. } | NodeKind::Is { .. } | NodeKind::Text(_) => return,
        NodeKind::Field { .. } | NodeKind::Method { .. } | NodeKind::Index => 1,
        _ => 0,
    };
    for (index, input) in node.inputs.iter().enumerate().skip(first) {
        let (from, to) = (body.typed.input(id, index).from, body.typed.input(id, index).to);
        let is_safe = from != to && types.conversion(from, to).is_some_and(|it| it.grade() == Grade::Safe);
        // Nobody thinks of the `0` in `vec3(0, 1, 0)` as being converted.
        let unsigned = match input.link().map(|output| &body.graph[output.node]) {
            Some(negation) if matches!(negation.kind, NodeKind::Unary(UnaryOp::Negate)) => &negation.inputs[0],
            _ => input,
        };
        let is_plain = matches!(unsigned.source, Source::Constant(_))
            && (from == Type::NONE || from == Type::INT && to == Type::FLOAT);
        if is_safe && !is_plain && from != Type::ERROR && to != Type::ERROR {
            let tooltip =
                format!("`{}` converts to `{}` by itself, and that can't fail", types.show(from), types.show(to));
            hints.push(InlayHint {
                tooltip: Some(InlayHintTooltip::MarkupContent(super::describe::markdown(tooltip))),
                padding_left: Some(true),
                ..hint(view, super::fixes::end_of_input(view.text, input), format!("as {}", types.show(to)))
            });
        }
    }
}
