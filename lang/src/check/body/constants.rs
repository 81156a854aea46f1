//! The values that can be read off a graph without running it.

use super::*;
use crate::script::UnaryOp;

/// The value of an input that is a literal, or a negated number.
pub(super) fn literal(graph: &FlowGraph, node: NodeId, input: usize) -> Option<Constant> {
    let negated = match &graph[node].inputs[input].source {
        Source::Constant(literal) => return Some(literal.value.clone()),
        Source::Link(output) if matches!(graph[output.node].kind, NodeKind::Unary(UnaryOp::Negate)) => output.node,
        _ => return None,
    };
    match &graph[negated].inputs[0].source {
        Source::Constant(literal) => match literal.value {
            Constant::Int(value) => Some(Constant::Int(value.wrapping_neg())),
            Constant::Float(value) => Some(Constant::Float(-value)),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a node's condition is the literal `true`.
pub(super) fn constant_truth(graph: &FlowGraph, node: NodeId) -> bool {
    literal(graph, node, 0) == Some(Constant::Bool(true))
}

/// What is known of a `match` case.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Case {
    /// An `int`, a `bool` or an enum case.
    Number(i64),
    Text(Name),
    /// A `const` whose value takes running to find.
    Computed,
}

/// How many `const`s that only name another are followed.
const MAX_ALIASES: usize = 16;

impl BodyChecker<'_, '_> {
    /// `None` if the input isn't a constant.
    pub(super) fn case_value(&mut self, node: NodeId, input: usize) -> Option<Case> {
        let mut variable = match case_of(self.graph, &self.typed, node, input)? {
            Ok(case) => return Some(case),
            Err(variable) => variable,
        };
        if self.checker.program[variable].kind != VariableRole::Const {
            return None;
        }
        for _ in 0..MAX_ALIASES {
            let Some(body) = self.checker.program[variable].value else { break };
            self.checker.check_body(body);
            let program = &self.checker.program;
            let Body { graph, typed, .. } = &program[body];
            let (Progress::Done, [result]) =
                (self.checker.progress[body.index()], &graph[graph.entry].exits[0].links[..])
            else {
                break;
            };
            let plain = matches!(graph[*result].kind, NodeKind::Return) && graph[*result].inputs.len() == 1;
            let unconverted = plain && typed.input(*result, 0).from == typed.input(*result, 0).to;
            match unconverted.then(|| case_of(graph, typed, *result, 0)).flatten() {
                Some(Ok(case)) => return Some(case),
                Some(Err(next)) if program[next].kind == VariableRole::Const => variable = next,
                _ => break,
            }
        }
        Some(Case::Computed)
    }
}

/// An input's value, or the variable that it reads.
fn case_of(graph: &FlowGraph, typed: &TypedGraph, node: NodeId, input: usize) -> Option<Result<Case, VariableId>> {
    Some(Ok(match literal(graph, node, input) {
        Some(Constant::Int(value)) => Case::Number(value),
        Some(Constant::Bool(value)) => Case::Number(value.into()),
        Some(Constant::String(text)) => Case::Text(text),
        Some(_) => Case::Computed,
        None => match typed.node(graph[node].inputs[input].link()?.node).meaning {
            Meaning::EnumCase(case) => Case::Number(case.into()),
            Meaning::Variable(variable) => return Some(Err(variable)),
            _ => return None,
        },
    }))
}
