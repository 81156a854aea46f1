//! Emits the code of one routine from the graphs of its body and of those inlined into it.

mod calls;
mod chart;
mod conditions;
mod conversions;
mod emit;
mod expressions;
mod flow;
mod host;
mod intrinsics;
mod loops;
mod machine;
mod operators;
mod places;
mod probes;
mod schedule;
mod setup;
mod statements;

use std::rc::Rc;

pub(super) use chart::{Piece, Start};
use emit::{Hold, Value};
pub(super) use machine::field_of;
use rustc_hash::FxHashMap;
use versa_lang::check::{Argument, Body, BodyId, Callee, Meaning, Role, VariableId, VariableRole};
use versa_lang::graph::{NodeId, NodeKind};
use versa_lang::types::{Type, TypeKind};

use super::chart::StateIndex;
use super::facts::{Effects, NodeFacts};
use super::ir::*;
use super::primitives::{Primitive, Test};
use super::{Compiler, Entry, Intrinsic, NO_GENERICS, Unit};
use crate::helpers;

struct Builder<'c, 'p> {
    compiler: &'c mut Compiler<'p>,
    routine: Routine,
    /// For each local, how long the code was when it was made.
    births: Vec<usize>,
    /// How long the code was after the last instruction that may overwrite outgoing arguments.
    last_call: usize,
    active: Activation<'p>,
    /// The function that this routine is.
    function: Option<BodyId>,
    /// Whether the code is inside its copy of itself.
    is_unrolled: bool,
    /// In a machine's own code: its chart, and the state that is being run.
    chart: u32,
    state: StateIndex,
}

/// One body, as it is compiled at one place.
struct Activation<'p> {
    /// None in a routine that only runs other bodies.
    id: Option<BodyId>,
    body: &'p Body,
    unit: Option<Unit>,
    facts: Rc<[NodeFacts]>,
    /// The node being compiled, and its input if a link is being converted.
    at: (NodeId, Option<u32>),
    caller: Option<SiteId>,
    ending: Ending,
    /// By the side table's index.
    locals: Vec<Option<Value>>,
    loops: FxHashMap<NodeId, loops::Loop>,
    subroutines: expressions::Subroutines,
}

/// What `return` does.
#[derive(Clone, Copy)]
enum Ending {
    Finish,
    Return,
    /// It goes on at the label, with the result in the local.
    Inlined(Label, Option<LocalId>),
}

pub(super) fn routine(compiler: &mut Compiler, entry: Entry) -> Routine {
    let (body, unit, ending) = match entry {
        Entry::Handler(body, unit) => (Some(body), unit, Ending::Finish),
        Entry::Function(body, unit) => (Some(body), unit, Ending::Return),
        _ => (None, None, Ending::Finish),
    };
    let mut builder = Builder::new(compiler, body, unit, ending);
    builder.routine.is_main = matches!(entry, Entry::Handler(_, None));
    match entry {
        Entry::Handler(..) => builder.handler_parameters(),
        Entry::Function(body, _) => {
            builder.returns(builder.compiler.program[body].result);
            let (parameters, _) = builder.parameters(body);
            builder.routine.is_pure = !builder.compiler.facts.of_running(body).shared
                && parameters.iter().all(|parameter| !parameter.place.is_indirect());
            builder.bind_parameters(&parameters);
        }
        Entry::Piece(chart, piece) => {
            builder.piece_routine(chart, piece);
            return builder.routine;
        }
        Entry::Variable(chart, state, variable) => builder.set_up_member(chart, state, variable),
        Entry::Global(variable) => builder.set_up_variable(variable, None),
        Entry::Exported(body, unit) => builder.call_from_host(body, unit),
        Entry::Conversion(from, to) => builder.convert_for_host(from, to),
    }
    if body.is_some() {
        builder.statements();
        builder.finish_subroutines();
    } else {
        builder.emit(Op::Finish(false), &[]);
    }
    builder.routine
}

impl Compiler<'_> {
    /// The result of a body that is one expression of constants, if every part of it folds.
    pub(super) fn fold_body(&mut self, id: BodyId) -> Option<Place> {
        let body = &self.program[id];
        let result = sole_return(body)?;
        let may_fold = |node: NodeId, compiler: &mut Compiler| match &body.typed.node(node).meaning {
            Meaning::Plain => !matches!(body.graph[node].kind, NodeKind::This),
            Meaning::Namespace(_)
            | Meaning::Constant(_)
            | Meaning::EnumCase(_)
            | Meaning::Field(_)
            | Meaning::Operator(_) => true,
            Meaning::Variable(variable) => compiler.constant_of(*variable).is_some(),
            Meaning::Call(call) => matches!(call.callee, Callee::Native(..)),
            _ => false,
        };
        if !body.graph.ids().filter(|&node| body.typed.node(node).live).all(|node| may_fold(node, self)) {
            return None;
        }
        let mut builder = Builder::new(self, Some(id), None, Ending::Finish);
        let value = builder.input(result, 0);
        (builder.routine.code.is_empty() && value.place.space == Space::Constant).then_some(value.place)
    }
}

/// The `return` of a body that does nothing else.
fn sole_return(body: &Body) -> Option<NodeId> {
    match body.graph[body.graph.entry].exits[0].links[..] {
        [node] if matches!(body.graph[node].kind, NodeKind::Return) && body.graph[node].inputs.len() == 1 => Some(node),
        _ => None,
    }
}

impl<'p> Activation<'p> {
    fn new(compiler: &mut Compiler<'p>, id: Option<BodyId>, unit: Option<Unit>, ending: Ending) -> Activation<'p> {
        let body = id.map_or(compiler.no_body, |id| &compiler.program[id]);
        Activation {
            id,
            body,
            unit,
            facts: id.map(|id| compiler.facts.of_nodes(id)).unwrap_or_default(),
            at: (body.graph.entry, None),
            caller: None,
            ending,
            locals: vec![None; body.typed.local_count()],
            loops: FxHashMap::default(),
            subroutines: Default::default(),
        }
    }
}

impl<'c, 'p> Builder<'c, 'p> {
    fn new(compiler: &'c mut Compiler<'p>, body: Option<BodyId>, unit: Option<Unit>, ending: Ending) -> Self {
        let active = Activation::new(compiler, body, unit, ending);
        let (routine, function) = (Routine::default(), body.filter(|_| matches!(ending, Ending::Return)));
        Builder {
            compiler,
            routine,
            births: Vec::new(),
            last_call: 0,
            active,
            function,
            is_unrolled: false,
            chart: 0,
            state: 0,
        }
    }

    /// Makes it a routine that others call.
    fn returns(&mut self, ty: Type) {
        (self.routine.is_called, self.routine.result) = (true, (self.size(ty), self.shape(ty).floats));
    }

    /// Rust leaves a message's fields, or a `during`'s progress, at the start of the frame, and goes on owning them.
    fn handler_parameters(&mut self) {
        let body = self.active.body;
        let payload = self.raw_local(body.parameters.iter().map(|&ty| self.size(ty)).sum(), None);
        self.routine.locals[payload.index()].position = Position::Frame(0);
        self.routine.parameters.push(payload);
        let (mut offset, mut values) = (0, Vec::new());
        for &ty in &body.parameters {
            let value = Value { place: Place::local(payload).plus(offset), ty, hold: Hold::Fixed };
            values.push(if self.pauses() { self.own(value).fixed() } else { value });
            offset += self.size(ty);
        }
        self.bind_parameters(&values);
    }

    /// A body's parameters at the start of the frame, and where they end.
    fn parameters(&mut self, body: BodyId) -> (Vec<Value>, u32) {
        let Role::Function(function) = self.compiler.program[body].role else { return (Vec::new(), 0) };
        let mut end = 0;
        let parameters = self.compiler.program[function].parameters.iter();
        (parameters.map(|parameter| self.parameter(parameter.ty, parameter.by_ref, &mut end)).collect(), end)
    }

    fn parameter(&mut self, ty: Type, by_ref: bool, offset: &mut u32) -> Value {
        let local = if by_ref { self.raw_local(1, None) } else { self.local(ty) };
        self.routine.locals[local.index()].position = Position::Frame(*offset);
        self.routine.parameters.push(local);
        *offset += self.routine.locals[local.index()].size;
        match by_ref {
            true => Value { place: Place { space: Space::Pointer(local), offset: 0 }, ty, hold: Hold::Local },
            false => Value { place: Place::local(local), ty, hold: Hold::Fixed },
        }
    }

    fn bind_parameters(&mut self, values: &[Value]) {
        let Body { graph, typed, .. } = self.active.body;
        for (index, &value) in (0..graph[graph.entry].outputs.len() as u32).zip(values) {
            let output = versa_lang::graph::OutputId { node: graph.entry, index };
            self.active.locals[typed.local_index(output)] = Some(value);
            value.place.base().inspect(|&local| self.set_origin(local, Origin::Output(output)));
        }
    }

    fn pauses(&self) -> bool {
        self.active.id.is_some_and(|body| self.compiler.facts.pauses(body))
    }

    /// An inlined body's locals are only temporaries of the routine.
    fn set_origin(&mut self, local: LocalId, origin: Origin) {
        if self.active.caller.is_none() {
            self.routine.locals[local.index()].origin = origin;
        }
    }

    fn kind(&self, ty: Type) -> TypeKind {
        self.compiler.program.types.kind(ty)
    }

    fn meaning(&self, node: NodeId) -> &'p Meaning {
        &self.active.body.typed.node(node).meaning
    }

    fn node(&self, node: NodeId) -> &'p versa_lang::graph::Node {
        &self.active.body.graph[node]
    }

    /// The pulled node that feeds an input.
    fn pulled(&self, node: NodeId, input: usize) -> Option<NodeId> {
        self.node(node).inputs[input].link().map(|output| output.node).filter(|&source| !self.node(source).executed)
    }

    /// The same, if its code can be shaped to suit this use.
    fn fusable(&self, node: NodeId, input: usize) -> Option<NodeId> {
        self.pulled(node, input).filter(|source| !self.active.facts[source.index()].is_subroutine)
    }

    fn effects_of(&self, node: NodeId) -> Effects {
        self.active.facts[node.index()].effects
    }

    fn input_effects(&self, node: NodeId, input: usize) -> Effects {
        self.pulled(node, input).map(|source| self.effects_of(source)).unwrap_or_default()
    }

    /// Compiles part of a node, so that its faults are reported there.
    fn at<R>(&mut self, node: NodeId, input: Option<usize>, compile: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.active.at, (node, input.map(|input| input as u32)));
        let result = versa_lang::with_stack(|| compile(self));
        self.active.at = outer;
        result
    }
}
