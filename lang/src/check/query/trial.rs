//! Checks a body that no file holds, to see what an edit would come to.

use std::sync::Arc;

use super::*;
use crate::graph::{FlowGraph, NodeKind};
use crate::script::{BinaryOp, UnaryOp};

/// All that checking a body takes from its declaration.
#[derive(Clone, Debug)]
pub struct Setting {
    pub scope: Scope,
    pub role: Role,
    /// The types of the entry node's outputs.
    pub parameters: Vec<Type>,
    pub result: Type,
}

impl Session<'_> {
    pub fn setting(&self, body: BodyId) -> Setting {
        let Body { scope, role, result, ref parameters, .. } = self.program()[body];
        // Checking a variable's value would give the variable its type.
        let (role, result) = match role {
            Role::Value(variable) if self.program()[variable].inferred => (Role::Default, Type::ERROR),
            _ => (role, result),
        };
        Setting { scope, role, parameters: parameters.clone(), result }
    }

    /// Checks a graph and leaves no trace of it. It gets no suggestions for unknown names.
    pub fn try_body(&mut self, setting: Setting, graph: FlowGraph) -> (Body, Vec<Diagnostic>) {
        self.quietly(|session| {
            let id = session.start_trial(setting, &Arc::new(graph));
            session.end_trial(id)
        })
    }

    pub(super) fn start_trial(&mut self, setting: Setting, graph: &Arc<FlowGraph>) -> BodyId {
        let id = self.checker.add_body(setting.scope, graph, setting.role, Span::default(), setting.result);
        self.checker.program[id].parameters = setting.parameters;
        self.checker.check_body(id);
        id
    }

    /// Takes the body out again, with its faults. What checking it found out about other bodies stays.
    pub(super) fn end_trial(&mut self, id: BodyId) -> (Body, Vec<Diagnostic>) {
        let checker = &mut self.checker;
        let body = checker.program.bodies.remove(id.index());
        checker.progress.truncate(id.index());
        checker.calls.retain(|site| site.body != id);
        let is_own =
            |it: &mut Diagnostic| it.location.node.as_ref().is_some_and(|at| Arc::ptr_eq(&at.graph, &body.graph));
        let faults = checker.diagnostics.extract_if(.., is_own).collect();
        (body, faults)
    }

    /// The type of an input's slot or, where the checker has none, the type that would make most sense.
    pub fn expected(&self, body: &Body, node: NodeId, input: usize) -> Type {
        use {BinaryOp::*, NodeKind::*};
        let types = &self.program().types;
        match (&body.graph[node].kind, input) {
            (If | While | DoWhile | WaitUntil | Select | Unary(UnaryOp::Not), 0) | (Binary(And | Or), _) => Type::BOOL,
            (Binary(In), _) | (Cast { .. } | Is { .. }, _) => Type::ERROR,
            (Binary(OrElse), 1) => types.without_optional(body.arriving_type(node, 0)),
            (Binary(_), _) => body.arriving_type(node, 1 - input),
            (Match { .. } | Set { .. }, 1..) => body.arriving_type(node, 0),
            (kind @ (List | Select), _) => {
                let whole = consumer_of(&body.graph, node)
                    .map_or(Type::ERROR, |(node, input)| with_stack(|| self.expected(body, node, input)));
                match (kind, types.kind(whole)) {
                    (List, TypeKind::List(element)) => element,
                    (List, _) => Type::ERROR,
                    _ => whole,
                }
            }
            _ => body.typed.input(node, input).to,
        }
    }
}

/// The input that a pulled node feeds where it is written. A wire's uses are written elsewhere.
pub(super) fn consumer_of(graph: &FlowGraph, source: NodeId) -> Option<(NodeId, usize)> {
    let feeds = |input: &crate::graph::Input| input.link().is_some_and(|output| output.node == source);
    let mut later = graph.ids().skip(source.index() + 1).filter(|_| graph[source].outputs.is_empty());
    later.find_map(|node| Some((node, graph[node].inputs.iter().position(feeds)?)))
}
