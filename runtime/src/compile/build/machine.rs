//! Variables outside the body, entities' members, clocks, and questions about states.

use std::mem::offset_of;

use versa_lang::check::{Clock, HostId, MachineId, MountId, Property, StateId};

use super::emit::Helper;
use super::*;
use crate::compile::chart::{Chart, ROOT};
use crate::interpreter::Registers;
use crate::value::Slot;
use crate::world::{Entity, Header};

/// Something outside the body that can be named.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub kind: MemberKind,
    pub ty: Type,
}

/// A handle of `None` is the running machine's.
#[derive(Clone, Copy)]
pub(super) enum MemberKind {
    Variable(VariableId, Option<Unit>),
    HandleVariable(VariableId, Value),
    Property(Property, Option<Value>),
    Clock(Clock),
    /// A field of an object or component.
    HostField(HostId, u32, Value),
}

impl Member {
    pub fn variable(self) -> Option<VariableId> {
        match self.kind {
            MemberKind::Variable(variable, _) | MemberKind::HandleVariable(variable, _) => Some(variable),
            _ => None,
        }
    }
}

pub(in crate::compile) fn field_of(space: Space, bytes: usize) -> Place {
    Place { space, offset: (bytes / size_of::<Slot>()) as u32 }
}

impl Builder<'_, '_> {
    pub(super) fn unit(&self) -> Unit {
        self.active.unit.expect("the checker allows this only in a machine")
    }

    pub(super) fn chart(&self, unit: Unit) -> &Chart {
        &self.compiler.charts[unit.chart as usize]
    }

    pub(super) fn state_index(&self, unit: Unit, state: StateId) -> StateIndex {
        self.compiler.positions.state(unit.root, state)
    }

    pub(super) fn own_state(&self) -> StateIndex {
        self.state_index(self.unit(), self.active.body.scope.state.expect("a body with a unit is in a state"))
    }

    pub(super) fn own_handle(&self, ty: Type) -> Value {
        Value { place: field_of(Space::Machine, offset_of!(Header, handle)), ty, hold: Hold::Shared }
    }

    pub(super) fn variable_place(&self, variable: VariableId, unit: Option<Unit>) -> Place {
        match self.compiler.program[variable].scope.state.zip(unit) {
            Some((state, unit)) => Place {
                space: Space::Machine,
                offset: self.chart(unit).variables[&(self.state_index(unit, state), variable)],
            },
            None => Place { space: Space::World, offset: self.compiler.globals[&variable] },
        }
    }

    /// The behaviour at a `use`, after checking that it has entered.
    pub(super) fn mounted(&mut self, mount: MountId) -> Unit {
        let unit = Unit { root: self.compiler.positions.mount(self.unit().root, mount), ..self.unit() };
        let flag = Place { space: Space::Machine, offset: self.chart(unit)[unit.root].mount_slots.start };
        let own_state = self.active.body.scope.state == Some(self.compiler.program[mount].state);
        let always_entered = matches!(self.active.body.role, Role::Update | Role::Condition { .. } | Role::During);
        if !always_entered && (own_state || matches!(self.active.body.role, Role::Function(_) | Role::Value(_))) {
            self.require(flag, helpers::behaviour_not_entered);
        }
        unit
    }

    /// Calls a helper that faults, unless a slot isn't zero.
    fn require(&mut self, place: Place, fault: crate::registry::Thunk) {
        let fine = self.label();
        self.branch_if(Value { place, ty: Type::INT, hold: Hold::Shared }, true, fine);
        self.helper(Helper::new(fault), Type::NOTHING, &[]);
        self.bind(fine);
    }

    /// A file-level function may be called from `main`, where no machine is running.
    pub(super) fn require_machine(&mut self) {
        if self.active.unit.is_none() {
            self.require(self.own_handle(Type::INT).place, helpers::no_running_machine);
        }
    }

    pub(super) fn machine_of(&self, handle: Type) -> MachineId {
        let TypeKind::Machine(machine) = self.kind(handle) else {
            unreachable!("the checker found a machine's handle")
        };
        machine
    }

    /// A handle's entity, or one of its machines.
    pub(super) fn find(&mut self, handle: Value, machine: Option<u32>, access: Access) -> Place {
        let handle = self.operand(handle.part(0, Type::ENTITY));
        self.point(Op::Find(machine, access), &[handle], None)
    }

    fn instance(&mut self, handle: Value) -> Place {
        self.find(handle, Some(self.machine_of(handle.ty).0), Access::Read)
    }

    /// A machine that sleeps on a condition of its own variables has to test it again.
    fn wake(&mut self, handle: Value) {
        if self.compiler.charts[self.machine_of(handle.ty).index()].wakes_on_write {
            let instance = Value { place: self.instance(handle), ..handle };
            self.helper(Helper::new(helpers::wake), Type::NOTHING, &[instance]);
        }
    }

    /// Compiles code that runs as the machine behind `handle`. What it uses must not be in the running machine.
    pub(super) fn run_as(&mut self, handle: Value, compile: impl FnOnce(&mut Self, Unit) -> Value) -> Value {
        let chart = self.machine_of(handle.ty).0;
        let callee = self.instance(handle);
        self.wake(handle);
        let caller = Place::local(self.address(Place { space: Space::Machine, offset: 0 }));
        self.emit(Op::Become, &[self.is_found(callee).place]);
        self.helper(Helper::new(helpers::set_clocks), Type::NOTHING, &[]);
        let result = compile(self, Unit { chart, root: ROOT });
        let result = self.protect(result, Effects { locals: false, shared: true });
        self.emit(Op::Become, &[caller]);
        if self.active.unit.is_none() {
            self.consume(self.helper_op(Helper::new(helpers::end_visit), Type::NOTHING), Type::NOTHING, &[], &[]);
        }
        result
    }

    /// Evaluates what a node needs to find its member, so that it holds still under `effects`.
    pub(super) fn member(&mut self, node: NodeId, effects: Effects, absent: Option<Label>) -> Member {
        let typed = self.active.body.typed.node(node);
        let handle = |builder: &mut Self| {
            let handle = builder.receiver_value(node, absent);
            builder.protect(handle, effects).fixed()
        };
        let kind = match typed.meaning {
            Meaning::Variable(variable) => MemberKind::Variable(variable, self.active.unit),
            Meaning::MountVariable(mount, variable) => MemberKind::Variable(variable, Some(self.mounted(mount))),
            Meaning::HandleVariable(variable) => MemberKind::HandleVariable(variable, handle(self)),
            Meaning::HostField(host, index) => MemberKind::HostField(host, index, handle(self)),
            Meaning::Property(property) => {
                let on_self =
                    self.pulled(node, 0).is_some_and(|source| matches!(self.node(source).kind, NodeKind::This));
                MemberKind::Property(property, (!on_self).then(|| handle(self)))
            }
            Meaning::Clock(clock) => {
                if clock.needs_machine() {
                    self.require_machine();
                }
                MemberKind::Clock(clock)
            }
            _ => unreachable!("the checker found a member"),
        };
        Member { kind, ty: typed.chained.unwrap_or(typed.ty) }
    }

    pub(super) fn read_member(&mut self, Member { kind, ty }: Member) -> Value {
        let program = self.compiler.program;
        let wire =
            |variable: VariableId| program[variable].value.filter(|_| program[variable].kind == VariableRole::Wire);
        let place = match kind {
            MemberKind::Property(property, handle) => return self.property(property, handle, ty),
            MemberKind::Clock(clock) => return self.clock(clock, ty),
            MemberKind::HostField(host, index, owner) => return self.host_field(host, index, owner, ty, None),
            MemberKind::Variable(variable, unit) => match wire(variable) {
                Some(body) => return self.evaluate(body, unit),
                None => self.compiler.constant_of(variable).unwrap_or_else(|| self.variable_place(variable, unit)),
            },
            MemberKind::HandleVariable(variable, handle) => {
                if let Some(body) = wire(variable) {
                    return self.run_as(handle, |builder, unit| builder.evaluate(body, Some(unit)));
                }
                let (instance, unit) =
                    (self.instance(handle), Unit { chart: self.machine_of(handle.ty).0, root: ROOT });
                let constant = self.compiler.constant_of(variable);
                constant.unwrap_or_else(|| instance.plus(self.variable_place(variable, Some(unit)).offset))
            }
        };
        Value { place, ty, hold: if place.space == Space::Constant { Hold::Fixed } else { Hold::Shared } }
    }

    fn property(&mut self, property: Property, handle: Option<Value>, ty: Type) -> Value {
        let shared = |place| Value { place, ty, hold: Hold::Shared };
        if property.needs_machine() {
            let instance = handle.map_or(Place { space: Space::Machine, offset: 0 }, |handle| self.instance(handle));
            let bytes = if property == Property::TimeScale {
                offset_of!(Header, time_scale)
            } else {
                offset_of!(Header, status)
            };
            let field = shared(instance.plus(field_of(Space::Machine, bytes).offset));
            let wanted = match property {
                Property::Failed => crate::world::FAILED,
                Property::Finished => crate::world::FINISHED,
                _ => return field,
            };
            let mask = self.int(wanted.into());
            let bit = self.primitive(Primitive::BitAnd, Type::INT, &[Value { ty: Type::INT, ..field }, mask]);
            return self.truth_of(|builder, no| builder.branch_if(bit, false, no));
        }
        if let Some(part) = self.stored_transform(property) {
            let handle = handle.unwrap_or(self.own_handle(Type::ENTITY));
            return self.helper(Helper::numbered(helpers::get_transform, part), ty, &[handle]);
        }
        let entity = handle.map_or(Space::Entity, |handle| self.find(handle, None, Access::Read).space);
        let bytes = match property {
            Property::Name => offset_of!(Entity, name),
            Property::Position => offset_of!(Entity, position),
            Property::Rotation => offset_of!(Entity, rotation),
            Property::Scale => offset_of!(Entity, scale),
            _ => offset_of!(Entity, parent),
        };
        shared(field_of(entity, bytes))
    }

    /// Which part of a transform the property is, if the game's own scene keeps those.
    fn stored_transform(&self, property: Property) -> Option<u32> {
        let part = [Property::Position, Property::Rotation, Property::Scale].iter().position(|&part| part == property);
        part.filter(|_| self.compiler.registry.scene.is_some()).map(|part| part as u32)
    }

    /// Whether the host keeps it, so that reading it gives a copy, and a change has to be written back.
    pub(super) fn is_kept_by_host(&self, member: Member) -> bool {
        match member.kind {
            MemberKind::Property(property, _) => self.stored_transform(property).is_some(),
            kind => matches!(kind, MemberKind::HostField(..)),
        }
    }

    fn clock(&mut self, clock: Clock, ty: Type) -> Value {
        let place = match clock {
            Clock::Global => field_of(Space::Machine, offset_of!(Header, now)),
            Clock::Delta => field_of(Space::Machine, offset_of!(Header, delta)),
            Clock::Scale => field_of(Space::Machine, offset_of!(Header, time_scale)),
            Clock::RealDelta => field_of(Space::World, offset_of!(Registers, real_delta)),
            Clock::Frame => field_of(Space::World, offset_of!(Registers, frame)),
            Clock::WorldScale => field_of(Space::World, offset_of!(Registers, world_scale)),
            Clock::Local => {
                let state = &self.chart(self.unit())[self.own_state()];
                let slots = if self.active.body.role.is_any() { state.child_clock } else { state.clock };
                let slots = slots.expect("a state whose time is read has a clock");
                return self.helper(Helper::numbered(helpers::local_time, slots), ty, &[]);
            }
        };
        Value { place, ty, hold: Hold::Shared }
    }

    /// Tells the world of a member that has been written in place.
    pub(super) fn note_change(&mut self, member: Member) {
        if let MemberKind::HandleVariable(_, handle) = member.kind {
            self.wake(handle);
        }
        let MemberKind::Property(property, handle) = member.kind else { return };
        let thunk = match property {
            Property::Name => helpers::note_named,
            Property::Position | Property::Rotation | Property::Scale if self.compiler.notes_moves => {
                helpers::note_moved
            }
            _ => return,
        };
        self.helper(Helper::new(thunk), Type::NOTHING, &[handle.unwrap_or(self.own_handle(Type::ENTITY))]);
    }

    /// Sets a member that the world has to hear about, and tells whether this is one.
    pub(super) fn set_guarded_member(&mut self, member: Member, value: Value) -> bool {
        let own = self.own_handle(Type::ENTITY);
        match member.kind {
            MemberKind::HostField(host, index, owner) => self.host_field(host, index, owner, member.ty, Some(value)),
            MemberKind::Property(property, handle) if let Some(part) = self.stored_transform(property) => self.helper(
                Helper::numbered(helpers::set_transform, part),
                Type::NOTHING,
                &[handle.unwrap_or(own), value],
            ),
            MemberKind::Property(Property::Parent, handle) => {
                self.helper(Helper::new(helpers::set_parent), Type::NOTHING, &[handle.unwrap_or(own), value])
            }
            MemberKind::Property(Property::TimeScale, Some(handle)) => {
                let instance = Value { place: self.instance(handle), ..own };
                self.helper(Helper::new(helpers::set_time_scale), Type::NOTHING, &[instance, value])
            }
            MemberKind::Property(Property::TimeScale, None) | MemberKind::Clock(Clock::Scale) => {
                let instance = Value { place: Place { space: Space::Machine, offset: 0 }, ..own };
                self.helper(Helper::new(helpers::set_time_scale), Type::NOTHING, &[instance, value])
            }
            MemberKind::Clock(_) => self.helper(Helper::new(helpers::set_world_scale), Type::NOTHING, &[value]),
            _ => return false,
        };
        true
    }

    pub(super) fn machine_value(&mut self, node: NodeId, ty: Type, absent: Option<Label>) -> Value {
        match *self.meaning(node) {
            Meaning::Done(state) => self.done(self.state_index(self.unit(), state)),
            Meaning::HostDone(host) => {
                let object = self.receiver_value(node, absent);
                self.behaviour_is_done(host, object)
            }
            Meaning::MountDone(mount) => {
                let root = self.mounted(mount).root;
                self.done(root)
            }
            Meaning::InState(state) if matches!(self.node(node).kind, NodeKind::Method { .. }) => {
                let handle = self.receiver_value(node, absent);
                let instance = self.instance(handle);
                self.in_state(instance, Unit { chart: self.machine_of(handle.ty).0, root: ROOT }, state)
            }
            Meaning::InState(state) => self.in_state(Place { space: Space::Machine, offset: 0 }, self.unit(), state),
            Meaning::States => {
                let handle = self.receiver_value(node, absent);
                let instance = Value { place: self.instance(handle), ..handle };
                self.helper(Helper::new(helpers::states), ty, &[instance])
            }
            Meaning::Count(message) | Meaning::Received(message) => {
                self.require_machine();
                let offset = self.compiler.counts[message.index()].expect("a message whose count is read has a slot");
                let count = Value { place: Place { space: Space::Machine, offset }, ty: Type::INT, hold: Hold::Shared };
                if ty == Type::INT { count } else { self.truth_of(|builder, no| builder.branch_if(count, false, no)) }
            }
            _ => {
                let member = self.member(node, Effects::default(), absent);
                self.read_member(member)
            }
        }
    }

    fn done(&mut self, state: StateIndex) -> Value {
        const MOST_TESTS: usize = 3;
        let (unit, own) = (self.unit(), Place { space: Space::Machine, offset: 0 });
        let chart = self.chart(unit);
        let finals: Vec<_> = chart[state].children.iter().copied().filter(|&child| chart[child].is_final).collect();
        if chart[state].is_parallel || finals.len() > MOST_TESTS {
            return self.helper(Helper::numbered(helpers::is_done, state), Type::BOOL, &[]);
        }
        self.truth_of(|builder, no| {
            let yes = builder.label();
            finals.iter().for_each(|&child| builder.branch_on_state(own, unit, child, true, yes));
            builder.jump(no);
            builder.bind(yes);
        })
    }

    fn in_state(&mut self, instance: Place, unit: Unit, state: StateId) -> Value {
        let index = self.state_index(unit, state);
        self.truth_of(|builder, no| builder.branch_on_state(instance, unit, index, false, no))
    }

    /// Jumps to `label` if a state's being active is `sense`: if the tip of its region is that state or inside it.
    pub(super) fn branch_on_state(
        &mut self,
        instance: Place,
        unit: Unit,
        index: StateIndex,
        sense: bool,
        label: Label,
    ) {
        let state = &self.chart(unit)[index];
        let (tip, end) =
            (Value { place: instance.plus(state.region), ty: Type::INT, hold: Hold::Shared }, state.inside.end);
        let is_only_tip = state.alternatives().is_empty();
        let (first, end, inactive) = (self.int(index.into()), self.int(end.into()), self.label());
        if is_only_tip {
            return self.test(Test::Equal, tip, first, sense, label);
        }
        self.test(Test::Less, tip, first, true, if sense { inactive } else { label });
        self.test(Test::Less, tip, end, sense, label);
        self.bind(inactive);
    }
}
