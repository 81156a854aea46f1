//! Checks one graph: resolves its nodes' names and gives its pins their types.
//!
//! A node is checked once, when something first needs it. Each data input is first *peeked*, which gives the type
//! that arrives, and then *converted* to the type of its slot. Between the two, a list literal or the like is still
//! open, and takes its type from the slot.

mod calls;
mod constants;
mod conversions;
mod flow;
mod foreign;
mod host;
mod literals;
mod members;
mod natives;
mod operators;
mod places;
mod statements;
mod values;

use conversions::Mode;
use flow::Reach;

use super::names::Unknown;
use super::*;
use crate::diagnostic::{Code, Severity};
use crate::graph::{FlowGraph, NodeKind, OutputId, Source};
use crate::script::{Constant, TypeName};
use crate::types::{Type, TypeKind, Types};

pub(super) struct BodyChecker<'c, 'a> {
    pub checker: &'c mut Checker<'a>,
    pub id: BodyId,
    pub graph: &'c FlowGraph,
    pub typed: TypedGraph,
    pub reach: &'c Reach,
    /// The `match` nodes that cover every value.
    pub exhaustive: Vec<NodeId>,
    /// The type that `return` must give; `None` while it is still to be inferred.
    pub result: Option<Type>,
    scope: Scope,
    role: Role,
    marks: Vec<Mark>,
    uses: Vec<Dependency>,
    /// The `let`, `var` or assignment whose value is being checked.
    holder: Option<NodeId>,
    has_error: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    Untouched,
    Started,
    /// Its own inputs aren't converted yet, because its slot may choose its type.
    Open,
    Done,
}

impl Checker<'_> {
    pub(super) fn check_body(&mut self, id: BodyId) {
        if self.progress[id.index()] != Progress::Untouched {
            return;
        }
        self.progress[id.index()] = Progress::Started;
        let Body { ref graph, scope, role, result, .. } = self.program[id];
        let graph = &*graph.clone();
        let inferred = match role {
            Role::Value(variable) if self.program[variable].inferred => Some(variable),
            _ => None,
        };
        let mut typed = TypedGraph::for_graph(graph);
        let reach = Reach::new(graph, &mut typed);
        let mut body = BodyChecker {
            checker: self,
            id,
            graph,
            typed,
            reach: &reach,
            exhaustive: Vec::new(),
            result: inferred.is_none().then_some(result),
            scope,
            role,
            marks: vec![Mark::Untouched; graph.nodes.len()],
            uses: Vec::new(),
            holder: None,
            has_error: false,
        };
        for node in reach.order.iter().copied().chain(graph.ids().rev()) {
            body.check_node(node);
        }
        // What didn't parse leaves holes, and each would look like a fault of its own.
        let mut holes = graph.nodes.iter().filter(|node| matches!(node.kind, NodeKind::Error)).peekable();
        let is_whole = holes.peek().is_none();
        if !holes.any(|hole| hole.executed) {
            body.check_flow();
        }
        if is_whole && !body.has_error {
            body.lint_locals();
        }
        let BodyChecker { typed, mut uses, result, .. } = body;
        uses.sort_unstable();
        uses.dedup();
        let body = &mut self.program[id];
        (body.typed, body.uses, body.result) = (typed, uses, result.unwrap_or(Type::ERROR));
        if let Some(variable) = inferred {
            self.program[variable].ty = self.program[id].result;
        }
        self.progress[id.index()] = Progress::Done;
    }

    fn variable_type(&mut self, variable: VariableId) -> Type {
        if let Variable { inferred: true, value: Some(body), .. } = self.program[variable] {
            match self.progress[body.index()] {
                Progress::Untouched => with_stack(|| self.check_body(body)),
                Progress::Started => self.report_cycle(variable, &[]),
                Progress::Done => {}
            }
        }
        self.program[variable].ty
    }
}

impl<'c> BodyChecker<'c, '_> {
    fn check_node(&mut self, node: NodeId) {
        if self.marks[node.index()] != Mark::Untouched {
            return;
        }
        self.marks[node.index()] = Mark::Started;
        let ty = with_stack(|| if self.graph[node].executed { self.statement(node) } else { self.value(node) });
        self.typed.node_mut(node).ty = ty;
        if self.marks[node.index()] != Mark::Open {
            self.marks[node.index()] = Mark::Done;
        } else if self.typed.node(node).uses != 1 {
            self.close(node, ty, Mode::Implicit);
        }
    }

    /// Checks what feeds an input, and gives its type. It may be a namespace or a call with no result.
    fn source_type(&mut self, node: NodeId, input: usize) -> Type {
        match &self.graph[node].inputs[input].source {
            Source::Missing => {
                let diagnostic = self.error_at(Code::MissingInput, node, input, "this input has no value");
                self.report(diagnostic.help("write a value in place of `_`, or connect a node to this pin"))
            }
            Source::Constant(literal) => constant_type(&literal.value),
            &Source::Link(output) => {
                let pulled = !self.graph[output.node].executed;
                if pulled && self.marks[output.node.index()] == Mark::Started {
                    let diagnostic = self.error_at(Code::DataCycle, node, input, "this value is computed from itself");
                    return self.report(diagnostic.help("hold the value in a `var`, and read that instead"));
                }
                self.check_node(output.node);
                if pulled { self.typed.node(output.node).ty } else { self.typed.local(output) }
            }
        }
    }

    /// The type of the value that arrives at an input. A conversion of the input must follow.
    fn peek(&mut self, node: NodeId, input: usize) -> Type {
        let ty = self.source_type(node, input);
        let ty = self.require_value(node, input, ty);
        self.typed.input_mut(node, input).from = ty;
        ty
    }

    fn require_value(&mut self, node: NodeId, input: usize, ty: Type) -> Type {
        if ty != Type::NOTHING {
            return ty;
        }
        let (message, help) = match self.namespace(node, input) {
            Some(Namespace::Enum(id)) => {
                let declared = &self.types()[id];
                let example = declared.cases.first().map_or("Case", |case| case.as_str());
                (
                    "an enum is not a value",
                    format!(
                        "name one of its cases, as in `{0}.{example}`, or list them with `{0}.all()`",
                        declared.name
                    ),
                )
            }
            Some(Namespace::Type(ty)) if matches!(self.kind(ty), TypeKind::Machine(_)) => {
                let name = self.show(ty);
                (
                    "a machine's name is not a value",
                    format!("start one with `spawn {name}(…)`, or find one with `{name}.first()`"),
                )
            }
            Some(Namespace::Time) => ("`time` is not a value", "use one of its members, such as `time.delta`".into()),
            Some(_) => ("this name is not a value", "add a dot and the member that you want".into()),
            None => ("this call gives no value", "call it as a statement, or give the function a result".into()),
        };
        self.report(self.error_at(Code::WrongKind, node, input, message).help(help))
    }

    /// The pulled node that feeds an input.
    fn pulled(&self, node: NodeId, input: usize) -> Option<NodeId> {
        self.graph[node].inputs[input].link().map(|output| output.node).filter(|&source| !self.graph[source].executed)
    }

    fn namespace(&self, node: NodeId, input: usize) -> Option<Namespace> {
        match self.typed.node(self.pulled(node, input)?).meaning {
            Meaning::Namespace(namespace) => Some(namespace),
            _ => None,
        }
    }

    /// Checks an input that has no slot to convert to.
    fn take(&mut self, node: NodeId, input: usize) -> Type {
        let ty = self.peek(node, input);
        self.convert(node, input, ty, Mode::Implicit);
        self.typed.input(node, input).from
    }

    /// Checks an input and converts it to its slot.
    fn expect(&mut self, node: NodeId, input: usize, slot: Type) {
        self.peek(node, input);
        self.convert(node, input, slot, Mode::Implicit);
    }

    /// Checks the inputs from `first` on of a node that is faulty, for faults of their own.
    fn give_up(&mut self, node: NodeId, first: usize) -> Type {
        for input in first..self.graph[node].inputs.len() {
            self.source_type(node, input);
        }
        Type::ERROR
    }

    fn mean(&mut self, node: NodeId, meaning: Meaning, ty: Type) -> Type {
        self.typed.node_mut(node).meaning = meaning;
        ty
    }

    fn set_local(&mut self, node: NodeId, index: usize, ty: Type) {
        if index < self.graph[node].outputs.len() {
            self.typed.set_local(OutputId { node, index: index as u32 }, ty);
        }
    }

    fn depend(&mut self, node: NodeId, dependency: Dependency) {
        if self.typed.node(node).live {
            self.uses.push(dependency);
        }
    }

    fn written_type(&mut self, node: NodeId, name: &TypeName) -> Type {
        let mut faults = Vec::new();
        let ty = self.checker.resolve_type(self.scope.file, name, &mut faults);
        for fault in faults {
            self.report_in(node, fault);
        }
        ty
    }

    fn types(&self) -> &Types {
        &self.checker.program.types
    }

    fn types_mut(&mut self) -> &mut Types {
        &mut self.checker.program.types
    }

    fn kind(&self, ty: Type) -> TypeKind {
        self.types().kind(ty)
    }

    fn show(&self, ty: Type) -> String {
        self.types().show(ty).to_string()
    }

    fn location(&self, node: NodeId, input: Option<usize>) -> Location {
        self.checker.program.locate(self.id, node, input)
    }

    pub fn error(&self, code: Code, node: NodeId, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, self.location(node, None), message)
    }

    pub fn error_at(&self, code: Code, node: NodeId, input: usize, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, self.location(node, Some(input)), message)
    }

    /// Reports a fault, and gives the error type. In a loose node it is only a warning.
    pub fn report(&mut self, mut diagnostic: Diagnostic) -> Type {
        if diagnostic.location.node.as_ref().is_some_and(|at| !self.typed.node(at.node).live) {
            diagnostic.severity = Severity::Warning;
        }
        self.has_error |= diagnostic.is_error();
        self.checker.diagnostics.push(diagnostic);
        Type::ERROR
    }

    /// Reports a fault whose location so far is only a span inside `node`.
    pub fn report_in(&mut self, node: NodeId, mut diagnostic: Diagnostic) -> Type {
        let location = self.location(node, None);
        diagnostic.location.node = location.node;
        if diagnostic.location.span == Span::default() {
            diagnostic.location.span = location.span;
        }
        self.report(diagnostic)
    }

    fn resolved<T>(&mut self, node: NodeId, result: Result<T, Unknown>) -> Option<T> {
        result.map_err(|unknown| unknown.map(|diagnostic| self.report_in(node, *diagnostic))).ok()
    }

    /// The state that the body is written in; otherwise reports that `what` needs one.
    fn own_state(&mut self, node: NodeId, what: &str) -> Option<StateId> {
        if self.scope.state.is_none() {
            let diagnostic = self.error(Code::OutsideMachine, node, format!("`{what}` is used outside a machine"));
            self.report(diagnostic.help("move this into a machine or behaviour, or pass in what it needs"));
        }
        self.scope.state
    }

    /// Whether the body can never run as a machine. A file-level function can, so only running it tells.
    fn never_in_machine(&self) -> bool {
        self.scope.state.is_none() && matches!(self.role, Role::Main | Role::Test(_) | Role::Value(_))
    }

    fn needs_running_machine(&mut self, node: NodeId, what: &str) {
        if self.never_in_machine() {
            self.own_state(node, what);
        }
    }
}

pub(super) fn constant_type(value: &Constant) -> Type {
    match value {
        Constant::None => Type::NONE,
        Constant::Bool(_) => Type::BOOL,
        Constant::Int(_) => Type::INT,
        Constant::Float(_) => Type::FLOAT,
        Constant::String(_) => Type::STRING,
    }
}
