//! Emits the code of one routine from the graphs of its body and of those inlined into it.

mod calls;
mod conditions;
mod conversions;
mod emit;
mod expressions;
mod flow;
mod loops;
mod machine;
mod operators;
mod places;
mod schedule;
mod statements;

use std::rc::Rc;

use emit::{Hold, Value};
use rustc_hash::FxHashMap;
use versa_lang::check::{Argument, Body, BodyId, Callee, Meaning, Role, VariableId, VariableRole};
use versa_lang::graph::{NodeId, NodeKind};
use versa_lang::types::{Type, TypeKind};

use super::chart::StateIndex;
use super::facts::{Effects, NodeFacts};
use super::ir::*;
use super::primitives::{Primitive, Test};
use super::{Compiler, Entry, Intrinsic, Unit};
use crate::helpers;

struct Builder<'c, 'p> {
    compiler: &'c mut Compiler<'p>,
    routine: Routine,
    /// For each local, how long the code was when it was made.
    births: Vec<usize>,
    /// How long the code was after the last instruction that may overwrite outgoing arguments.
    last_call: usize,
    active: Activation<'p>,
}

/// One body, as it is compiled at one place.
struct Activation<'p> {
    /// None while the routine is only setting variables, and `body` is a stand-in.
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
    let program = compiler.program;
    let (body, unit, ending) = match entry {
        Entry::Handler(body, unit) => (body, unit, Ending::Finish),
        Entry::Function(body, unit) => (body, unit, Ending::Return),
        // These two only run other bodies, so any will do to start from.
        Entry::Setup(..) | Entry::Global(_) if program.bodies.is_empty() => return idle_routine(),
        Entry::Setup(..) | Entry::Global(_) => (BodyId(0), None, Ending::Finish),
    };
    let mut builder = Builder::new(compiler, body, unit, ending);
    builder.active.id.take_if(|_| matches!(entry, Entry::Setup(..) | Entry::Global(_)));
    match entry {
        Entry::Handler(..) => builder.handler_parameters(),
        Entry::Function(..) => builder.function_parameters(),
        Entry::Setup(chart, state) => builder.set_up_state(chart, state),
        Entry::Global(variable) => builder.set_up_variable(variable, None),
    }
    if let Entry::Handler(..) | Entry::Function(..) = entry {
        builder.statements();
        builder.finish_subroutines();
    } else {
        builder.emit(Op::Finish(false), &[]);
    }
    builder.routine
}

fn idle_routine() -> Routine {
    Routine { code: vec![Instruction::new(Op::Finish(false), &[], SiteId(0))], ..Routine::default() }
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
        let mut builder = Builder::new(self, id, None, Ending::Finish);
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
    fn new(compiler: &mut Compiler<'p>, id: BodyId, unit: Option<Unit>, ending: Ending) -> Activation<'p> {
        let body = &compiler.program[id];
        Activation {
            id: Some(id),
            body,
            unit,
            facts: compiler.facts.of_nodes(id),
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
    fn new(compiler: &'c mut Compiler<'p>, body: BodyId, unit: Option<Unit>, ending: Ending) -> Self {
        let active = Activation::new(compiler, body, unit, ending);
        Builder { compiler, routine: Routine::default(), births: Vec::new(), last_call: 0, active }
    }

    /// Rust leaves a message's fields, or a `during`'s progress, at the start of the frame, and goes on owning them.
    fn handler_parameters(&mut self) {
        let body = self.active.body;
        let payload = self.raw_local(body.parameters.iter().map(|&ty| self.size(ty)).sum(), None);
        self.routine.locals[payload.index()].position = Position::Frame(0);
        let (mut offset, mut values) = (0, Vec::new());
        for &ty in &body.parameters {
            let value = Value { place: Place::local(payload).plus(offset), ty, hold: Hold::Fixed };
            let outlives_message = body.waits && self.shape(ty).is_counted();
            values.push(if outlives_message { self.own(value).fixed() } else { value });
            offset += self.size(ty);
        }
        self.bind_parameters(&values);
    }

    fn function_parameters(&mut self) {
        let Role::Function(function) = self.active.body.role else { return };
        let (mut offset, mut values) = (0, Vec::new());
        for parameter in &self.compiler.program[function].parameters {
            let local = if parameter.by_ref { self.raw_local(1, None) } else { self.local(parameter.ty) };
            self.routine.locals[local.index()].position = Position::Frame(offset);
            offset += self.routine.locals[local.index()].size;
            values.push(match parameter.by_ref {
                true => Value {
                    place: Place { space: Space::Pointer(local), offset: 0 },
                    ty: parameter.ty,
                    hold: Hold::Local,
                },
                false => Value { place: Place::local(local), ty: parameter.ty, hold: Hold::Fixed },
            });
        }
        self.bind_parameters(&values);
    }

    fn bind_parameters(&mut self, values: &[Value]) {
        let Body { graph, typed, .. } = self.active.body;
        for (index, &value) in (0..graph[graph.entry].outputs.len() as u32).zip(values) {
            self.active.locals[typed.local_index(versa_lang::graph::OutputId { node: graph.entry, index })] =
                Some(value);
        }
    }

    fn set_up_state(&mut self, chart: u32, index: StateIndex) {
        let (program, states) = (self.compiler.program, &self.compiler.charts[chart as usize]);
        let state = &states[index];
        let (unit, around) = (Unit { chart, root: state.unit }, Unit { chart, root: states[state.parent].unit });
        let (mount, own_slots) = (state.mount.map(|mount| &program[mount]), state.mount_slots.clone());
        let variables = state.source.map_or(&[][..], |id| &program[id].variables);
        let at = |offset| Place { space: Space::Machine, offset };
        for slots in state.mounts.iter().map(|&mount| states[mount].mount_slots.clone()).collect::<Vec<_>>() {
            self.emit(Op::Zero(slots.len() as u32), &[]).out = Some(at(slots.start));
        }
        if let Some(mount) = mount {
            let mut given: Vec<(usize, Argument)> = mount.arguments.iter().copied().enumerate().collect();
            given
                .sort_by_key(|(_, argument)| if let Argument::Input(written) = argument { *written } else { u32::MAX });
            for (parameter, argument) in given {
                let value = match argument {
                    Argument::Input(written) => self.evaluate(mount.values[written as usize], Some(around)),
                    Argument::Default(body) => self.evaluate(body, None),
                    Argument::Omitted => continue,
                };
                let place = self.variable_place(variables[parameter], Some(unit));
                self.store(place, value);
            }
        }
        for &variable in variables {
            if program[variable].kind != VariableRole::Parameter && self.compiler.constant_of(variable).is_none() {
                self.set_up_variable(variable, Some(unit));
            }
        }
        if mount.is_some() {
            let entered = self.truth(true);
            self.store(at(own_slots.start), entered);
        }
    }

    fn set_up_variable(&mut self, variable: VariableId, unit: Option<Unit>) {
        let declared = &self.compiler.program[variable];
        let value = match declared.value {
            Some(body) => self.evaluate(body, unit),
            None => self.zero(declared.ty),
        };
        let place = self.variable_place(variable, unit);
        self.store(place, value);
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
