//! The host's objects, components, behaviours and nodes, and the routines that the host calls.

use std::sync::Arc;

use versa_lang::check::{HostId, RecordId};
use versa_lang::graph::CustomNode;
use versa_lang::schema::{HostKind, NativeId};

use super::emit::Helper;
use super::flow::Flow;
use super::places::Reading;
use super::*;
use crate::registry::Thunk;

impl Builder<'_, '_> {
    /// A helper whose site holds the host type with these fields.
    fn about(&self, thunk: Thunk, record: RecordId) -> Helper {
        let found = self.compiler.registry.find_type(&self.compiler.program.types[record].name);
        Helper { closure: Some(found.expect("the checker found it in this registry").1.clone()), ..Helper::new(thunk) }
    }

    fn about_host(&self, thunk: Thunk, host: HostId) -> Helper {
        self.about(thunk, self.compiler.program.types[host].record)
    }

    /// A field that a call has left out.
    pub(super) fn default_field(&mut self, record: RecordId, index: usize) -> Value {
        match self.compiler.program.types[record].fields[index].ty {
            Type::HIDDEN => self.zero(Type::HIDDEN),
            ty => self.helper(Helper { number: index as u64, ..self.about(helpers::default_field, record) }, ty, &[]),
        }
    }

    /// A struct of these fields, or the object that is made from one.
    pub(super) fn construct(&mut self, record: RecordId, ty: Type, fields: &[Value]) -> Value {
        let fields = self.compose(self.compiler.program.types.of_record(record), fields);
        if fields.ty == ty {
            return fields;
        }
        self.helper(Helper { shapes: [fields.ty; 2], ..self.about(helpers::make_object, record) }, ty, &[fields])
    }

    pub(super) fn add_component(&mut self, record: RecordId, ty: Type, fields: &[Value], on: Option<Value>) -> Value {
        let fields = self.compose(self.compiler.program.types.of_record(record), fields);
        let entity = on.unwrap_or_else(|| self.new_entity(None)).fixed();
        self.helper(
            Helper { shapes: [fields.ty; 2], ..self.about(helpers::add_component, record) },
            Type::NOTHING,
            &[fields, entity],
        );
        Value { ty, ..entity }
    }

    /// Reads a field, or with a `value` sets it.
    pub(super) fn host_field(
        &mut self,
        host: HostId,
        index: u32,
        owner: Value,
        ty: Type,
        value: Option<Value>,
    ) -> Value {
        let thunk = match (self.compiler.program.types[host].kind, value) {
            (HostKind::Component, None) => helpers::get_component_field,
            (HostKind::Component, Some(_)) => helpers::set_component_field,
            (_, None) => helpers::get_object_field,
            (_, Some(_)) => helpers::set_object_field,
        };
        let helper = Helper { number: index.into(), shapes: [ty; 2], ..self.about_host(thunk, host) };
        let operands: Vec<Value> = [self.strong(owner)].into_iter().chain(value).collect();
        self.helper(helper, if value.is_some() { Type::NOTHING } else { ty }, &operands)
    }

    pub(super) fn behaviour_is_done(&mut self, host: HostId, object: Value) -> Value {
        self.helper(self.about_host(helpers::behaviour_is_done, host), Type::BOOL, &[object])
    }

    /// The object of a weak reference, which must be alive. Any other value stays as it is.
    pub(super) fn strong(&mut self, value: Value) -> Value {
        self.convert(value, self.compiler.program.types.strong(value.ty))
    }

    /// Whether a handle or reference leads to a living `ty`.
    pub(super) fn leads_to(&mut self, value: Value, ty: Type) -> Value {
        let helper = match self.kind(ty) {
            TypeKind::Host(host) if self.compiler.program.types.is_handle(ty) => {
                self.about_host(helpers::has_component, host)
            }
            TypeKind::Host(host) | TypeKind::Weak(host) => self.about_host(helpers::is_object, host),
            _ => {
                let machine = if let TypeKind::Machine(machine) = self.kind(value.ty) { Some(machine.0) } else { None };
                let found = self.find(value, machine, Access::Try);
                return self.truth_of(|builder, no| builder.branch_if(builder.is_found(found), false, no));
            }
        };
        self.helper(helper, Type::BOOL, &[value])
    }

    /// The same handle or object as a `to`, which it has been found to be.
    pub(super) fn narrowed(&mut self, value: Value, to: Type) -> Value {
        match self.kind(value.ty) {
            TypeKind::Weak(_) => self.helper(Helper::new(helpers::strong_reference), to, &[value]),
            _ => value.part(0, to),
        }
    }

    /// A cast that faults where it fails.
    pub(super) fn cast(&mut self, value: Value, to: Type) -> Value {
        let (fine, fits) = (self.label(), self.leads_to(value.fixed(), to));
        self.branch_if(fits, true, fine);
        self.helper(
            Helper { shapes: [value.ty, to], ..Helper::new(helpers::fail_conversion) },
            Type::NOTHING,
            &[value],
        );
        self.bind(fine);
        self.narrowed(value, to)
    }

    pub(super) fn try_host_conversion(&mut self, function: NativeId, value: Value, to: Type, optional: Type) -> Value {
        let conversion = self.compiler.registry.call_site(
            function,
            &self.compiler.program.types,
            self.compiler.shapes,
            NO_GENERICS,
            &[value.ty],
            to,
        );
        self.helper(
            Helper { closure: Some(Arc::new(conversion)), ..Helper::new(helpers::try_conversion) },
            optional,
            &[value],
        )
    }

    /// Waits until a task is over, and gives its result.
    pub(super) fn await_task(&mut self, task: Value, ty: Type) -> Value {
        let again = self.label();
        self.bind(again);
        self.suspend(Helper::new(helpers::wait_frame), &[], Type::NOTHING);
        let is_over = self.helper(Helper::new(helpers::poll_task), Type::BOOL, &[task]);
        self.branch_if(is_over, false, again);
        self.helper(Helper::new(helpers::task_result), ty, &[task])
    }

    pub(super) fn custom_node(&mut self, flow: &mut Flow, node: NodeId, custom: &CustomNode) {
        let (types, whole) = (&self.compiler.program.types, self.value(node).fixed());
        let results = types.results_of(whole.ty);
        let result = |builder: &mut Self, index: usize| match results[index].1 {
            ty if ty == whole.ty => whole,
            _ => {
                let field = builder.field(Reading::Value(whole), index as u32);
                builder.load(field)
            }
        };
        for (output, pin) in (0..).zip(&custom.outputs) {
            let value =
                result(self, results.iter().rposition(|it| it.0 == pin.name).expect("the checker found the pin"));
            self.set_output(node, output, value);
        }
        if let Some((_, others)) = custom.exits.split_last() {
            let exit = result(self, 0);
            let TypeKind::Enum(cases) = self.kind(exit.ty) else { unreachable!("a node's first result is an enum") };
            for (index, pin) in (0..).zip(others) {
                let case = self.int(types[cases].parse(&pin.name).expect("the checker found the exit") as i64);
                let label = self.exit_label(flow, node, index);
                self.test(Test::Equal, exit, case, true, label);
            }
        }
        self.take_exit(flow, node, custom.exits.len().saturating_sub(1) as u32);
    }

    /// Runs one hook of the behaviour that is being run, which is written in Rust.
    pub(super) fn hook(&mut self, index: usize, given: Value) {
        let (program, unit) = (self.compiler.program, self.unit());
        let root = self.chart(unit)[unit.root].source.expect("a unit's root is a state");
        let object = program[program[root].machine].host.expect("only such a behaviour has hooks");
        let (hook, _) = self.compiler.hooks_of(root).swap_remove(index);
        let object =
            Value { place: self.variable_place(object, Some(unit)), ty: program[object].ty, hold: Hold::Shared };
        let helper = Helper { closure: Some(Arc::new(hook)), ..Helper::of(helpers::run_hook, given.ty) };
        self.helper(helper, Type::NOTHING, &[object, given]);
    }

    /// Runs a body for the host, which owns the result that is left after the arguments at the start of the frame.
    pub(super) fn call_from_host(&mut self, body: BodyId, unit: Option<Unit>) {
        let program = self.compiler.program;
        let (arguments, end) = self.parameters(body);
        let result = match program[body].role {
            Role::Function(function) => self.invoke(function, unit, &arguments),
            _ => self.evaluate(body, unit),
        };
        self.leave_for_host(result, end);
    }

    /// Converts the host's value, likewise.
    pub(super) fn convert_for_host(&mut self, from: Type, to: Type) {
        let mut end = 0;
        let value = self.parameter(from, false, &mut end);
        let result = self.convert(value, to);
        self.leave_for_host(result, end);
    }

    fn leave_for_host(&mut self, result: Value, end: u32) {
        let size = self.size(result.ty);
        let (result, place) = (self.own(result), self.raw_local(size, None));
        self.routine.locals[place.index()].position = Position::Frame(end);
        self.routine.parameters.push(place);
        match self.shape(result.ty).is_counted() {
            true => self.define(place, Op::Copy(size), &[result.place]).consumes = 1,
            false => self.initialise(Place::local(place), true, result),
        }
    }
}
