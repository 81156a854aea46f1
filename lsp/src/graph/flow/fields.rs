//! What a node's inputs take: their types, their constants with ranges and choices, and which may come and go.

use std::ops::Range;

use serde_json::{Value, json};
use versa_lang::check::query::{Signature, SignatureParameter, Symbol};
use versa_lang::check::{Body, Role, TypedInput};
use versa_lang::graph::{FlowGraph, Node, NodeId, NodeKind, Receiver, Source};
use versa_lang::schema::CallForm;
use versa_lang::script::{Constant, UnaryOp};
use versa_lang::source::Span;
use versa_lang::types::{Grade, Type, TypeKind};
use versa_lang::words;

use super::Sheet;
use crate::graph::answers::{Field, Limits};
use crate::graph::desk::Doc;

/// The name of what a node calls, reads or sends.
pub fn name_span(node: &Node) -> Option<Span> {
    let span = match &node.kind {
        NodeKind::Call { function: name }
        | NodeKind::Method { method: name, .. }
        | NodeKind::Field { field: name, .. } => name.span,
        NodeKind::Spawn { machine: path, .. }
        | NodeKind::Send { message: path, .. }
        | NodeKind::WaitOn { message: path } => path.span(),
        NodeKind::Request { target } => target.state.span(),
        NodeKind::Name(_) => node.span,
        _ => return None,
    };
    (span != Span::default()).then_some(span)
}

/// The signature of what a node calls, and the inputs that are its arguments.
pub fn signature_of(doc: &mut Doc, node: &Node) -> Option<(Signature, Range<usize>)> {
    let arguments = match node.kind {
        NodeKind::Method { .. } => 1..node.inputs.len(),
        NodeKind::Spawn { on: true, .. } | NodeKind::Send { to: Receiver::Target, .. } => 0..node.inputs.len() - 1,
        NodeKind::Call { .. } | NodeKind::Spawn { .. } | NodeKind::Send { .. } => 0..node.inputs.len(),
        _ => return None,
    };
    let symbol = doc.symbol(name_span(node)?)?;
    Some((doc.signature(symbol)?, arguments))
}

fn parameter_index(signature: &Signature, arguments: &Range<usize>, node: &Node, input: usize) -> Option<usize> {
    let name = node.inputs[input].name.as_ref().map(|ident| ident.name.as_str());
    arguments.contains(&input).then(|| signature.parameter_for(name, input - arguments.start))?
}

fn parameter(doc: &mut Doc, node: &Node, input: usize) -> Option<SignatureParameter> {
    let (mut signature, arguments) = signature_of(doc, node)?;
    Some(signature.parameters.swap_remove(parameter_index(&signature, &arguments, node, input)?))
}

/// The type that an input takes, or the error type where that depends on what comes.
pub fn slot(doc: &mut Doc, body: &Body, node: NodeId, input: usize) -> Type {
    let known = |ty: Type| (ty != Type::ERROR).then_some(ty);
    let is_condition = matches!((&body.graph[node].kind, body.role), (NodeKind::Return, Role::Condition { .. }));
    known(body.typed.input(node, input).to)
        .or(is_condition.then_some(Type::BOOL))
        .or_else(|| known(doc.view.session.expected(body, node, input)))
        .or_else(|| parameter(doc, &body.graph[node], input).map(|parameter| parameter.ty))
        .unwrap_or(Type::ERROR)
}

/// The conversion on a link.
pub fn grade(doc: &Doc, TypedInput { from, to }: TypedInput) -> Option<Grade> {
    let converts = from != to && from != Type::ERROR && to != Type::ERROR;
    doc.types().conversion(from, to).filter(|_| converts).map(|conversion| conversion.grade())
}

/// The constant at an input, with its minus sign.
fn constant(graph: &FlowGraph, source: &Source) -> Option<Constant> {
    match source {
        Source::Constant(literal) => Some(literal.value.clone()),
        Source::Link(link) => match (&graph[link.node].kind, graph[link.node].inputs.first().map(|it| &it.source)) {
            (NodeKind::Unary(UnaryOp::Negate), Some(Source::Constant(literal))) => match literal.value {
                Constant::Int(value) => Some(Constant::Int(value.wrapping_neg())),
                Constant::Float(value) => Some(Constant::Float(-value)),
                _ => None,
            },
            _ => None,
        },
        Source::Missing => None,
    }
}

fn cases(doc: &Doc, ty: Type) -> Option<Vec<String>> {
    let TypeKind::Enum(id) = doc.types().kind(ty) else { return None };
    let owner = doc.view.session.spell_type(doc.view.file, ty)?;
    Some(doc.types()[id].cases.iter().map(|case| format!("{owner}.{case}")).collect())
}

/// The range that reflection gives the field which an input sets.
fn range(doc: &mut Doc, graph: &FlowGraph, node: NodeId, input: usize) -> Option<[f64; 2]> {
    let symbol = match (&graph[node].kind, input) {
        (NodeKind::Set { op: None }, 1) => doc.symbol(name_span(&graph[graph[node].inputs[0].link()?.node])?),
        _ => parameter(doc, &graph[node], input)?.symbol,
    };
    doc.view.session.host_field(symbol?)?.range
}

pub fn field(doc: &mut Doc, sheet: &Sheet, node: NodeId, input: usize) -> Option<Field> {
    let graph = sheet.graph();
    let value = constant(graph, &graph[node].inputs[input].source);
    let slot = slot(doc, &sheet.body, node, input);
    let ty = match doc.types().without_optional(slot) {
        Type::ANY | Type::ERROR => sheet.body.arriving_type(node, input),
        ty => ty,
    };
    let (kind, value) = match (ty, value) {
        (_, Some(Constant::String(text))) => ("string", json!(text)),
        (_, Some(Constant::Bool(value))) => ("bool", json!(value)),
        (_, Some(Constant::Float(value))) => ("float", json!(value)),
        (Type::FLOAT, Some(Constant::Int(value))) => ("float", json!(value as f64)),
        (Type::INT | Type::STRING, Some(Constant::Int(value))) => ("int", json!(value)),
        (Type::BOOL, _) => ("bool", Value::Null),
        (Type::INT, _) => ("int", Value::Null),
        (Type::FLOAT, _) => ("float", Value::Null),
        (Type::STRING, _) => ("string", Value::Null),
        _ => {
            let (choices, written) = (cases(doc, ty)?, words::value(graph, &graph[node].inputs[input]));
            let value = json!(choices.contains(&written).then_some(written));
            return Some(Field { kind: "choice", value, limits: None, choices: Some(choices) });
        }
    };
    let limits = ty.is_number().then(|| range(doc, graph, node, input)).flatten().map(|[min, max]| Limits { min, max });
    Some(Field { kind, value, limits, choices: None })
}

/// What a new input of this type starts with.
pub fn plain_value(doc: &Doc, ty: Type) -> String {
    match ty {
        Type::BOOL => "false".into(),
        Type::INT => "0".into(),
        Type::FLOAT => "0.0".into(),
        Type::STRING | Type::ANY => "\"\"".into(),
        _ => cases(doc, ty).and_then(|cases| cases.into_iter().next()).unwrap_or("_".into()),
    }
}

/// An argument for each parameter that needs one.
pub fn arguments(doc: &Doc, signature: &Signature, mut are_named: bool) -> String {
    // As `print` does.
    let takes_anything = matches!(signature.callee, Symbol::Native(id) if doc.view.session.schema().functions[id.0 as usize].form == CallForm::Function)
        && signature.result.is_none();
    let mut written = Vec::new();
    for parameter in &signature.parameters {
        are_named |= parameter.is_optional;
        if !parameter.is_optional {
            let value = match parameter.ty {
                _ if parameter.written.starts_with("ref ") => "ref _".into(),
                Type::ERROR if takes_anything => plain_value(doc, Type::ANY),
                ty => plain_value(doc, ty),
            };
            written.push(if are_named { format!("{}: {value}", parameter.name) } else { value });
        }
    }
    written.join(", ")
}

/// The text of a value, or of a statement up to its block.
pub fn formula(doc: &Doc, sheet: &Sheet, id: NodeId) -> Option<String> {
    use NodeKind::*;
    let node = &sheet.graph()[id];
    let is_implied = sheet.part.is_value && node.executed && node.span == sheet.part.span();
    let has_head = !matches!(node.kind, Entry | DoWhile | Pass) && node.kind.arm_count().is_none() && !is_implied;
    has_head.then(|| doc.text(node.span).into())
}

pub fn spare_inputs(doc: &mut Doc, sheet: &Sheet, id: NodeId) -> Vec<String> {
    let (graph, node) = (sheet.graph(), &sheet.graph()[id]);
    let mut spare: Vec<String> = Vec::new();
    if let Some((signature, arguments)) = signature_of(doc, node) {
        let given: Vec<usize> =
            arguments.clone().filter_map(|it| parameter_index(&signature, &arguments, node, it)).collect();
        let left = signature.parameters.iter().enumerate().filter(|(index, _)| !given.contains(index));
        spare.extend(left.map(|(_, parameter)| parameter.name.to_string()));
    }
    let word = match &node.kind {
        NodeKind::List => "element",
        NodeKind::Map => "entry",
        NodeKind::Send { to: Receiver::Own | Receiver::All, .. } => "to",
        NodeKind::Spawn { on: false, machine } if machine.to_string() != "Entity" => "on",
        NodeKind::Return if node.inputs.len() < result_count(doc, sheet) => "result",
        NodeKind::Local { .. } if node.inputs.is_empty() => "value",
        NodeKind::Match { .. } => match cases(doc, sheet.body.arriving_type(id, 0)) {
            Some(cases) => {
                let is_covered = |case: &String| node.inputs[1..].iter().any(|it| words::value(graph, it) == *case);
                return cases.into_iter().filter(|case| !is_covered(case)).collect();
            }
            None => "arm",
        },
        _ => return spare,
    };
    spare.extend((!spare.iter().any(|it| it == word)).then(|| word.into()));
    spare
}

fn result_count(doc: &Doc, sheet: &Sheet) -> usize {
    if sheet.part.is_value { 1 } else { doc.types().results_of(sheet.setting.result).len() }
}

pub fn is_removable(doc: &mut Doc, sheet: &Sheet, id: NodeId, input: usize) -> bool {
    let node = &sheet.graph()[id];
    match node.kind {
        NodeKind::List | NodeKind::Map => true,
        NodeKind::Return => node.inputs.len() > result_count(doc, sheet),
        NodeKind::Spawn { on: true, .. } | NodeKind::Send { to: Receiver::Target, .. }
            if input + 1 == node.inputs.len() =>
        {
            true
        }
        _ => signature_of(doc, node).is_some_and(|(signature, arguments)| {
            // An argument with no name holds the place of those after it.
            let holds_place = node.inputs[input].name.is_none()
                && arguments.contains(&(input + 1))
                && node.inputs[input + 1].name.is_none();
            let parameter = parameter_index(&signature, &arguments, node, input).map(|it| &signature.parameters[it]);
            arguments.contains(&input) && !holds_place && parameter.is_none_or(|it| it.is_optional)
        }),
    }
}
