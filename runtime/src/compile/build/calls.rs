//! Calls of every kind, inlining, and `ref` arguments.

use versa_lang::check::{Call, FunctionId, Property};
use versa_lang::graph::Receiver;
use versa_lang::schema::{CallForm, DefaultValue, Effect, Generic, NativeId};

use super::emit::Helper;
use super::machine::{Member, MemberKind};
use super::places::{Path, Root};
use super::*;

/// An input of a call, evaluated.
enum Given {
    Value(Value),
    Ref(Path),
}

/// A call's inputs, and the defaults that it needs.
struct Arguments {
    /// For each parameter; none where the callee has its own default.
    given: Vec<Option<Given>>,
    /// The entity after `on`, or the receiver after `to`.
    last: Option<Value>,
}

impl Arguments {
    fn values(&self) -> Vec<Value> {
        self.given
            .iter()
            .filter_map(|given| if let Some(Given::Value(value)) = given { Some(*value) } else { None })
            .collect()
    }
}

const EVERYTHING: Effects = Effects { locals: true, shared: true };

impl Builder<'_, '_> {
    pub(super) fn call(&mut self, node: NodeId, call: &Call, ty: Type, absent: Option<Label>) -> Value {
        match call.callee {
            Callee::Function(function) => self.function_call(node, call, function, self.active.unit),
            Callee::MountFunction(mount, function) => {
                let unit = self.mounted(mount);
                self.function_call(node, call, function, Some(unit))
            }
            Callee::HandleFunction(function) => {
                let handle = self.receiver_value(node, absent);
                let handle = self.protect(handle, self.effects_of(node)).fixed();
                let during = Effects { locals: self.has_ref(function), shared: true };
                let arguments = self.arguments_for(node, call, during, Some(handle));
                self.with_refs(function, arguments, false, |builder, values| {
                    builder.run_as(handle, |builder, unit| builder.invoke(function, Some(unit), values))
                })
            }
            Callee::Native(id, generics) => self.native_call(node, call, id, generics, ty, absent),
            Callee::Construct(record) => {
                let fields = self.arguments(node, call, Effects::default()).values();
                self.construct(record, ty, &fields)
            }
            Callee::AddComponent(record) => {
                let arguments = self.arguments(node, call, Effects::default());
                self.add_component(record, ty, &arguments.values(), arguments.last)
            }
            Callee::Spawn(machine) => {
                let arguments = self.arguments(node, call, Effects::default());
                let entity = arguments.last.unwrap_or_else(|| self.zero(Type::ENTITY));
                let thunk = if arguments.last.is_some() { helpers::spawn_on } else { helpers::spawn };
                self.consuming_helper(Helper::numbered(thunk, machine.0), ty, entity, &arguments.values())
            }
            Callee::SpawnEntity => self.spawn_entity(node, call),
            Callee::Send(message) => {
                let arguments = self.arguments(node, call, Effects::default());
                let thunk = match self.node(node).kind {
                    NodeKind::Send { to: Receiver::Own, .. } => {
                        self.require_machine();
                        helpers::send_to_self
                    }
                    NodeKind::Send { to: Receiver::All, .. } => helpers::send_to_all,
                    _ => helpers::send,
                };
                let mut target = arguments.last.unwrap_or_else(|| self.zero(Type::ENTITY));
                // `none` holds zeros, which are a dead handle.
                if let Some(handle) = self.compiler.program.types.inside_optional(target.ty) {
                    target = target.part(1, handle);
                }
                let machine = if let TypeKind::Machine(machine) = self.kind(target.ty) { machine.0 } else { u32::MAX };
                let number = u64::from(machine) << 32 | u64::from(message.0);
                let helper = Helper { number, ..Helper::of(thunk, self.compiler.program[message].ty) };
                self.consuming_helper(helper, Type::NOTHING, target, &arguments.values())
            }
        }
    }

    /// Calls a helper that takes `passed` from where a callee's frame would start.
    fn consuming_helper(&mut self, helper: Helper, ty: Type, first: Value, passed: &[Value]) -> Value {
        let first = self.operand(first);
        let passed = self.pass(passed);
        self.consume(self.helper_op(helper, ty), ty, &[first], &passed)
    }

    fn arguments(&mut self, node: NodeId, call: &Call, then: Effects) -> Arguments {
        self.arguments_for(node, call, then, None)
    }

    /// Evaluates a call's inputs in written order, then its defaults, so that they hold still under `then`.
    /// Through a handle, the defaults run as the `receiver`.
    fn arguments_for(&mut self, node: NodeId, call: &Call, then: Effects, receiver: Option<Value>) -> Arguments {
        let defaults =
            call.arguments.iter().filter_map(|it| if let Argument::Default(body) = it { Some(*body) } else { None });
        let then = defaults.fold(then, |effects, body| effects | self.compiler.facts.of_running(body));
        let written = &self.node(node).inputs;
        let first = usize::from(matches!(self.node(node).kind, NodeKind::Method { .. }));
        let mut inputs: Vec<Option<Given>> = (0..first).map(|_| None).collect();
        for (input, later) in (first..).zip(self.later_effects(node, first..written.len(), then)) {
            inputs.push(Some(if written[input].by_ref {
                Given::Ref(self.path(node, input, EVERYTHING, None))
            } else {
                let value = self.input(node, input);
                Given::Value(self.protect(value, later))
            }));
        }
        let record = match call.callee {
            Callee::Construct(record) | Callee::AddComponent(record) => Some(record),
            Callee::Send(message) => Some(self.compiler.program[message].record),
            _ => None,
        };
        let given = |(index, argument): (usize, &Argument)| match *argument {
            Argument::Input(input) => inputs[input as usize].take(),
            Argument::Default(body) => {
                let value = match (call.callee, receiver) {
                    (_, Some(handle)) if self.compiler.fold_body(body).is_none() => {
                        self.run_as(handle, |builder, unit| builder.evaluate(body, Some(unit)))
                    }
                    (Callee::MountFunction(mount, _), _) => {
                        let unit = self.mounted(mount);
                        self.evaluate(body, Some(unit))
                    }
                    _ => self.evaluate(body, self.active.unit),
                };
                Some(Given::Value(self.protect(value, then)))
            }
            Argument::Omitted => record.map(|record| Given::Value(self.default_field(record, index))),
        };
        let given = call.arguments.iter().enumerate().map(given).collect();
        let last = if let Some(Some(Given::Value(value))) = inputs.pop() { Some(value) } else { None };
        Arguments { given, last }
    }

    fn has_ref(&self, function: FunctionId) -> bool {
        self.compiler.program[function].parameters.iter().any(|parameter| parameter.by_ref)
    }

    fn function_call(&mut self, node: NodeId, call: &Call, function: FunctionId, unit: Option<Unit>) -> Value {
        let body = self.compiler.program[function].body;
        // An inlined body reads its arguments where they are, so they have to hold still while it runs.
        let is_unrolled = self.unrolls(body, unit) && !self.has_ref(function);
        let during = match is_unrolled || self.compiler.facts.is_inlined(body) {
            _ if self.has_ref(function) => EVERYTHING,
            true => self.compiler.facts.of_running(body),
            false => Effects::default(),
        };
        let arguments = self.arguments(node, call, during);
        self.with_refs(function, arguments, true, |builder, values| match is_unrolled {
            true => {
                builder.is_unrolled = true;
                let result = builder.inline(body, unit, values);
                builder.is_unrolled = false;
                result
            }
            false => builder.invoke(function, unit, values),
        })
    }

    /// A small function has itself inlined once, which spares every other level of its recursion a call.
    fn unrolls(&self, body: BodyId, unit: Option<Unit>) -> bool {
        let is_own = self.function == Some(body) && self.active.caller.is_none() && self.active.unit == unit;
        is_own && self.compiler.facts.is_unrolled(body)
    }

    /// Compiles `return f(x)` as a jump, if it is a call that allows it.
    pub(super) fn tail_call(&mut self, node: NodeId) -> bool {
        let Some(source) = self.fusable(node, 0) else { return false };
        let Meaning::Call(call) = self.meaning(source) else { return false };
        let Callee::Function(function) = call.callee else { return false };
        let (program, link) = (self.compiler.program, self.active.body.typed.input(node, 0));
        let same_layout = link.from == link.to
            || matches!(self.kind(link.to), TypeKind::Record(id) if program.types[id].name.is_empty() && link.from != Type::ANY);
        let body = program[function].body;
        if !same_layout
            || self.active.body.typed.node(source).chained.is_some()
            || self.has_ref(function)
            || self.compiler.facts.is_inlined(body)
        {
            return false;
        }
        self.at(source, None, |builder| {
            let values = builder.arguments(source, call, Effects::default()).values();
            let size = values.iter().map(|value| builder.size(value.ty)).sum();
            let (routine, passed) = (builder.function_routine(body, builder.active.unit), builder.pass(&values));
            builder.emit(Op::TailCall(routine, size), &passed).consumes = passed.len() as u32;
        });
        true
    }

    /// Gives `call` a value for each parameter, which for a `ref` is the place that the callee may change.
    ///
    /// That is the variable itself where nothing could tell the difference, and otherwise a copy that is written back.
    fn with_refs(
        &mut self,
        function: FunctionId,
        arguments: Arguments,
        same_machine: bool,
        call: impl FnOnce(&mut Self, &[Value]) -> Value,
    ) -> Value {
        let body = self.compiler.program[function].body;
        let variable_of = |given: &Option<Given>| match given {
            Some(Given::Ref(Path { root: Root::Member(member), .. })) => member.variable(),
            _ => None,
        };
        let (mut values, mut copies) = (Vec::new(), Vec::new());
        for given in &arguments.given {
            let path = match given {
                Some(Given::Ref(path)) => path,
                Some(Given::Value(value)) => {
                    values.push(*value);
                    continue;
                }
                None => continue,
            };
            let is_unobserved = match variable_of(given) {
                Some(variable) => {
                    let is_alone =
                        arguments.given.iter().filter(|other| variable_of(other) == Some(variable)).count() == 1;
                    self.shape(path.ty).is_counted() && is_alone && !self.compiler.facts.reaches(body, variable)
                }
                None => matches!(path.root, Root::Local(_)),
            };
            let mut value = if is_unobserved { self.writable(path.root, &path.steps) } else { self.read(path) };
            if !is_unobserved {
                value = self.own(value);
                copies.push((path, value));
            } else if !same_machine && value.place.space == Space::Machine {
                value.place = self.point(Op::Address, &[value.place], None);
            }
            values.push(Value { hold: Hold::Local, ..value });
        }
        let mut result = call(self, &values);
        if self.has_ref(function) {
            result = self.protect(result, EVERYTHING);
        }
        copies.into_iter().for_each(|(path, copy)| self.write(path, copy));
        result
    }

    fn function_routine(&mut self, body: BodyId, unit: Option<Unit>) -> RoutineId {
        self.compiler.routine(Entry::Function(body, unit.filter(|_| self.compiler.program[body].scope.state.is_some())))
    }

    pub(super) fn invoke(&mut self, function: FunctionId, unit: Option<Unit>, values: &[Value]) -> Value {
        let function = &self.compiler.program[function];
        if self.compiler.facts.is_inlined(function.body) {
            return self.inline(function.body, unit, values);
        }
        let passed = |(parameter, &value): (&versa_lang::types::Field, &Value)| match parameter.by_ref {
            true => Value::fresh(self.address(value.place), Type::INT),
            false => value,
        };
        let values: Vec<Value> = function.parameters.iter().zip(values).map(passed).collect();
        self.call_routine(function.body, unit, &values)
    }

    /// A local that points to `place`, and keeps it alive.
    pub(super) fn address(&mut self, place: Place) -> LocalId {
        let pointer = self.raw_local(1, Some(place));
        self.define(pointer, Op::Address, &[place]);
        pointer
    }

    fn call_routine(&mut self, body: BodyId, unit: Option<Unit>, values: &[Value]) -> Value {
        let (routine, passed) = (self.function_routine(body, unit), self.pass(values));
        let result = self.consume(Op::Call(routine), self.compiler.program[body].result, &[], &passed);
        self.routine.code.last_mut().expect("it has just been emitted").levels = 1 + u8::from(self.is_unrolled);
        result
    }

    /// The result of a body that has no parameters.
    pub(super) fn evaluate(&mut self, body: BodyId, unit: Option<Unit>) -> Value {
        if self.compiler.facts.is_inlined(body) {
            self.inline(body, unit, &[])
        } else {
            self.call_routine(body, unit, &[])
        }
    }

    pub(super) fn inline(&mut self, id: BodyId, unit: Option<Unit>, arguments: &[Value]) -> Value {
        let body = &self.compiler.program[id];
        self.inside(id, unit, arguments, |builder| match sole_return(body) {
            Some(node) => builder.at(node, None, |builder| builder.input(node, 0)),
            None => {
                let (end, result) = (builder.label(), builder.local(body.result));
                builder.active.ending = Ending::Inlined(end, Some(result));
                builder.statements();
                builder.bind(end);
                Value::fresh(result, body.result)
            }
        })
    }

    /// Jumps to `label` if a body that gives a `bool` gives `sense`.
    pub(super) fn inline_test(
        &mut self,
        id: BodyId,
        unit: Option<Unit>,
        arguments: &[Value],
        sense: bool,
        label: Label,
    ) {
        match sole_return(&self.compiler.program[id]) {
            Some(node) => {
                self.inside(id, unit, arguments, |it| it.at(node, None, |it| it.branch(node, 0, sense, label)))
            }
            None => {
                let answer = self.inline(id, unit, arguments);
                self.branch_if(answer, sense, label);
            }
        }
    }

    fn inside<R>(
        &mut self,
        id: BodyId,
        unit: Option<Unit>,
        arguments: &[Value],
        emit: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let caller = self.site();
        // A file-level body keeps its caller's unit, which spares it the test for a running machine.
        let mut inlined = Activation::new(self.compiler, Some(id), unit, Ending::Finish);
        inlined.caller = Some(caller);
        let outer = std::mem::replace(&mut self.active, inlined);
        self.bind_parameters(&arguments.iter().map(|argument| argument.fixed()).collect::<Vec<_>>());
        let result = emit(self);
        if self.active.subroutines.exist() {
            let after = self.label();
            self.jump(after);
            self.finish_subroutines();
            self.bind(after);
        }
        self.active = outer;
        result
    }

    fn native_call(
        &mut self,
        node: NodeId,
        call: &Call,
        id: NativeId,
        generics: [Type; Generic::COUNT],
        ty: Type,
        absent: Option<Label>,
    ) -> Value {
        let function = &self.compiler.registry.schema().functions[id.0 as usize];
        let later = (1..self.node(node).inputs.len())
            .fold(Effects::default(), |effects, input| effects | self.input_effects(node, input));
        let receiver = match function.form {
            CallForm::Method if function.changes_receiver() => {
                let mut path = self.path(node, 0, later, absent);
                self.pass_optional(&mut path, node, absent);
                Some(Given::Ref(path))
            }
            CallForm::Method => {
                let value = self.receiver_value(node, absent);
                let value = self.strong(value);
                Some(Given::Value(self.protect(value, later)))
            }
            _ => None,
        };
        let arguments = self.arguments(node, call, Effects::default());
        let mut values = Vec::new();
        for (given, parameter) in arguments.given.iter().zip(&function.parameters).skip(usize::from(receiver.is_some()))
        {
            let value = match (given, &parameter.default) {
                (Some(Given::Value(value)), _) => *value,
                (_, Some(DefaultValue::Bool(value))) => self.truth(*value),
                (_, Some(DefaultValue::Int(value))) => self.int(*value),
                (_, Some(DefaultValue::Float(value))) => self.constant(Type::FLOAT, &[value.to_bits()]),
                (_, Some(DefaultValue::String(text))) => self.text(text),
                _ => unreachable!("the checker found a value or a default"),
            };
            // Changing the receiver may move or free what an argument borrows from it.
            let is_exposed =
                function.changes_receiver() && (self.shape(value.ty).is_counted() || value.place.is_indirect());
            values.push(if is_exposed { self.protect(value, EVERYTHING) } else { value });
        }
        match receiver {
            Some(Given::Value(value)) => values.insert(0, value),
            // The result isn't fresh, so that it is never written straight over the receiver.
            Some(Given::Ref(path)) => {
                return self.change(&path, |builder, target| {
                    builder.native(id, generics, ty, &[&[target], &values[..]].concat()).fixed()
                });
            }
            None => {}
        }
        self.native(id, generics, ty, &values)
    }

    pub(super) fn native(
        &mut self,
        id: NativeId,
        generics: [Type; Generic::COUNT],
        ty: Type,
        operands: &[Value],
    ) -> Value {
        let intrinsic = self.compiler.registry.natives[id.0 as usize].intrinsic;
        intrinsic
            .and_then(|intrinsic| self.intrinsic(intrinsic, id, ty, operands))
            .unwrap_or_else(|| self.registered(id, generics, ty, operands))
    }

    pub(super) fn registered(
        &mut self,
        id: NativeId,
        generics: [Type; Generic::COUNT],
        ty: Type,
        operands: &[Value],
    ) -> Value {
        let Compiler { program, registry, shapes, .. } = *self.compiler;
        let effect = registry.schema().functions[id.0 as usize].effect;
        let given = if effect == Effect::Waits { Type::HIDDEN } else { ty };
        let types: Vec<Type> = operands.iter().map(|operand| operand.ty).collect();
        let site = registry.call_site(id, &program.types, shapes, generics, &types, given);
        let result = self.thunk(Op::Thunk(Box::new(site)), given, operands);
        if matches!(effect, Effect::RunsScripts | Effect::RunsFrames) {
            self.last_call = self.routine.code.len();
        }
        if effect == Effect::RunsFrames {
            self.await_frames();
        }
        if effect == Effect::Waits { self.await_task(result.fixed(), ty) } else { result }
    }

    /// Suspends if the frames were left for the host to run.
    fn await_frames(&mut self) {
        let (over, is_pending) = (self.label(), self.helper(Helper::new(helpers::awaits_frames), Type::BOOL, &[]));
        self.branch_if(is_pending, false, over);
        self.consume(Op::Suspend, Type::NOTHING, &[], &[]);
        self.bind(over);
    }

    pub(super) fn length(&mut self, list: Value) -> Value {
        let list = self.in_place(list.place);
        self.compute(Type::INT, Op::ListLength, &[list])
    }

    /// `parent` is an `Entity?`.
    pub(super) fn new_entity(&mut self, parent: Option<Value>) -> Value {
        let parent = parent.unwrap_or_else(|| self.constant(Type::VEC2, &[0, 0]));
        self.helper(Helper::new(helpers::spawn_entity), Type::ENTITY, &[parent])
    }

    /// The parent goes in with the making, so that a dead one leaves no entity behind.
    fn spawn_entity(&mut self, node: NodeId, call: &Call) -> Value {
        let arguments = self.arguments(node, call, Effects::default());
        let given = Property::OF_NEW_ENTITY.iter().zip(arguments.given).filter_map(|(&property, given)| match given {
            Some(Given::Value(value)) => Some((property, value)),
            _ => None,
        });
        let (parent, others): (Vec<_>, Vec<_>) = given.partition(|(property, _)| *property == Property::Parent);
        let entity = self.new_entity(parent.first().map(|(_, value)| *value)).fixed();
        for (property, value) in others {
            let root = Root::Member(Member { kind: MemberKind::Property(property, Some(entity)), ty: value.ty });
            self.write(&Path { root, steps: Vec::new(), ty: value.ty, has_lookup: false }, value);
        }
        entity
    }
}
