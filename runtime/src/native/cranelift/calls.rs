//! Entering and leaving routines, and calling Rust.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{AbiParam, FuncRef, InstBuilder, Signature, Type, Value};
use cranelift_module::Module;

use super::plan::{Plan, STOPPED};
use super::support::Cause;
use super::translate::Translator;
use super::values::SLOT;
use crate::compile::ir::{Instruction, Place, RoutineId, Space};
use crate::interpreter::{Exit, Registers};
use crate::registry::CallSite;

const FUEL: usize = offset_of!(Registers, fuel);
const CALLS_LEFT: usize = offset_of!(Registers, calls_left);

impl<'a> Translator<'a> {
    /// Takes an [`Entry`](crate::native::Entry)'s parameters, and gives the gate's number.
    fn enter_from_rust(&mut self, parameters: &[Value]) -> Value {
        let &[gate, frame, machine, registers] = parameters else { unreachable!("an entry has four parameters") };
        (self.frame, self.outer_pinned) = (frame, self.registers());
        self.builder.ins().set_pinned_reg(registers);
        self.set_register(offset_of!(Registers, machine), machine);
        self.builder.def_var(self.machine, machine);
        self.calls_left = self.register(CALLS_LEFT);
        self.load_fuel();
        gate
    }

    pub fn prologue(&mut self, parameters: &[Value]) {
        let (mut gate, mut given) = (self.frame, parameters.iter().copied());
        if self.plan.is_called {
            let mut next = |is_there: bool| is_there.then(|| given.next()).flatten().unwrap_or(gate);
            let own = [self.plan.uses_frame, self.plan.pauses, true, true].map(&mut next);
            (self.frame, gate, self.calls_left) = (own[0], own[1], own[2]);
            self.fuel.inspect(|&fuel| self.builder.def_var(fuel, own[3]));
            let machine = self.register(offset_of!(Registers, machine));
            self.builder.def_var(self.machine, machine);
        } else {
            gate = self.enter_from_rust(parameters);
        }
        if self.plan.pauses {
            self.gates = (0..=self.routine.held.len()).map(|_| self.builder.create_block()).collect();
            self.switch(gate, &self.gates.clone());
            self.go_on_in(self.gates[0]);
        }
        for &parameter in self.routine.parameters.iter().filter(|_| self.plan.is_called) {
            let size = self.routine.locals[parameter.index()].size as usize;
            match self.plan.parameters {
                Some(_) => self.give(Some(Place::local(parameter)), &given.by_ref().take(size).collect::<Vec<_>>()),
                None => self.reload_whole(parameter),
            }
        }
    }

    /// Calls the routine with what the interpreter has put in its frame, and leaves the result at the frame's start.
    pub fn wrapper(&mut self, parameters: &[Value]) {
        let gate = self.enter_from_rust(parameters);
        let types = self.plan.parameters.iter().flatten().zip(0..);
        let load =
            |(&ty, slot): (&Type, i32)| self.builder.ins().load(ty, self.regions.values, self.frame, slot * SLOT);
        let given: Vec<Value> = types.map(load).collect();
        let (function, arguments) = self.callee(self.id, self.frame, gate, self.calls_left, &given);
        let call = self.builder.ins().call(function, &arguments);
        let results = self.builder.inst_results(call).to_vec();
        let has_stopped = self.builder.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, results[0], STOPPED);
        self.rarely(has_stopped, |it| {
            let fault = it.register(offset_of!(Registers, fault));
            let [faulted, suspended] =
                [Exit::Faulted, Exit::Suspended].map(|exit| it.builder.ins().iconst(I8, exit as i64));
            let exit = it.builder.ins().select(fault, faulted, suspended);
            it.builder.ins().set_pinned_reg(it.outer_pinned);
            it.builder.ins().return_(&[exit]);
            it.close();
        });
        self.fuel.inspect(|&fuel| self.builder.def_var(fuel, results[0]));
        for (slot, &value) in (0..).zip(&results[1..]) {
            self.builder.ins().store(self.regions.values, value, self.frame, slot * SLOT);
        }
        self.finish(Exit::Yes);
    }

    pub fn finish(&mut self, exit: Exit) {
        if self.fuel.is_some() {
            self.store_fuel();
            self.set_register(CALLS_LEFT, self.calls_left);
        }
        let exit = self.builder.ins().iconst(I8, exit as i64);
        self.builder.ins().set_pinned_reg(self.outer_pinned);
        self.builder.ins().return_(&[exit]);
    }

    pub fn give_back(&mut self, result: Place, size: u32) {
        let mut values: Vec<Value> = self.fuel.iter().map(|&fuel| self.builder.use_var(fuel)).collect();
        match &self.plan.result {
            Some(types) => values.extend((0..).zip(types).map(|(slot, &ty)| self.read(result.plus(slot), ty))),
            None => self.store(result, (self.frame, 0), size),
        }
        self.builder.ins().return_(&values);
    }

    fn store_fuel(&mut self) {
        if let Some(fuel) = self.fuel.map(|fuel| self.builder.use_var(fuel)) {
            self.set_register(FUEL, fuel);
        }
    }

    /// A helper may overdraw it, and then any debt is as good as another.
    fn load_fuel(&mut self) {
        if let Some(variable) = self.fuel {
            let (fuel, least) = (self.register(FUEL), self.int(STOPPED + 1));
            let fuel = if self.plan.is_called { self.builder.ins().smax(fuel, least) } else { fuel };
            self.builder.def_var(variable, fuel);
        }
    }

    fn plan_of(&self, routine: RoutineId) -> &'a Plan {
        &self.callees.functions[&routine].plan
    }

    fn callee(
        &mut self,
        id: RoutineId,
        frame: Value,
        gate: Value,
        calls_left: Value,
        given: &[Value],
    ) -> (FuncRef, Vec<Value>) {
        let (plan, function) = (self.plan_of(id), self.callees.functions[&id].id);
        let function = self.callees.jit.declare_func_in_func(function, self.builder.func);
        // Code that was compiled at another time may be anywhere in memory.
        self.builder.func.dfg.ext_funcs[function].colocated =
            id == self.id && self.builder.func.signature.returns[0].value_type == I64;
        let mut fuel = self.builder.use_var(self.fuel.expect("a routine that calls has the budget at hand"));
        if !self.plan.is_called {
            let least = self.int(STOPPED + 1);
            fuel = self.builder.ins().smax(fuel, least);
        }
        let own = [plan.uses_frame.then_some(frame), plan.pauses.then_some(gate), Some(calls_left), Some(fuel)];
        (function, own.into_iter().flatten().chain(given.iter().copied()).collect())
    }

    /// A call's arguments, unless they are passed in memory, where they then are.
    fn arguments(&mut self, instruction: &Instruction, callee: RoutineId) -> Vec<Value> {
        let locals = || instruction.operands.iter().filter_map(|place| place.base());
        let Some(types) = &self.plan_of(callee).parameters else {
            locals().for_each(|local| self.spill(local));
            return Vec::new();
        };
        let slots = locals()
            .flat_map(|it| (0..self.routine.locals[it.index()].size).map(move |slot| Place::local(it).plus(slot)));
        slots.collect::<Vec<_>>().into_iter().zip(types).map(|(slot, &ty)| self.read(slot, ty)).collect()
    }

    pub fn call(&mut self, instruction: &Instruction, id: RoutineId) {
        let (plan, routine) = (self.plan_of(id), &self.program.compiled.routines[id.0 as usize]);
        let next = (self.routine.frame + 1) as i32 * SLOT;
        let (frame, mut calls_left) = (self.builder.ins().iadd_imm_s(self.frame, i64::from(next)), self.calls_left);
        if !routine.is_free {
            calls_left = self.builder.ins().iadd_imm_s(calls_left, -i64::from(instruction.levels));
            let is_too_deep = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, calls_left, 0);
            self.stop_if(is_too_deep, Cause::Depth, &[]);
        }
        if plan.uses_frame {
            let limit = self.register(offset_of!(Registers, stack_limit));
            let is_too_deep = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, frame, limit);
            self.stop_if(is_too_deep, Cause::Depth, &[]);
        }
        self.spend(routine.cost);
        let (given, start) = (self.arguments(instruction, id), self.int(0));
        let (function, arguments) = self.callee(id, frame, start, calls_left, &given);
        let call = self.builder.ins().call(function, &arguments);
        let results = self.builder.inst_results(call).to_vec();
        let has_stopped = self.builder.ins().icmp_imm_s(IntCC::SignedLessThanOrEqual, results[0], STOPPED);
        self.rarely(has_stopped, |it| {
            if instruction.pauses {
                it.spill_held();
                let return_address = it.int(it.program.code.instruction(it.at as usize) as i64);
                it.builder.ins().store(it.regions.values, return_address, it.frame, next - SLOT);
            }
            it.stop(Cause::Callee as u32, &[]);
        });
        self.fuel.inspect(|&fuel| self.builder.def_var(fuel, results[0]));
        match plan.result {
            Some(_) => self.give(instruction.out, &results[1..]),
            None => instruction.out.into_iter().for_each(|out| self.load((self.frame, next), out, routine.result.0)),
        }
        if instruction.pauses {
            self.after_pause(instruction);
        }
    }

    pub fn tail_call(&mut self, instruction: &Instruction, id: RoutineId) {
        self.spend(self.program.compiled.routines[id.0 as usize].cost);
        let (given, start) = (self.arguments(instruction, id), self.int(0));
        if self.plan_of(id).parameters.is_none() {
            let mut offset = 0;
            for local in instruction.operands.iter().filter_map(|place| place.base()) {
                let size = self.routine.locals[local.index()].size;
                self.store(Place::local(local), (self.frame, offset), size);
                offset += size as i32 * SLOT;
            }
        }
        let (function, arguments) = self.callee(id, self.frame, start, self.calls_left, &given);
        self.builder.ins().return_call(function, &arguments);
    }

    fn spill_held(&mut self) {
        self.routine.held[self.paused].iter().for_each(|&local| self.spill(local));
    }

    pub fn suspend(&mut self, instruction: &Instruction) {
        self.spill_held();
        self.store_fuel();
        self.set_register(CALLS_LEFT, self.calls_left);
        self.stop(Cause::Suspended as u32, &[]);
        self.after_pause(instruction);
    }

    /// The way back in, for a frame that the interpreter has taken up again.
    pub fn after_pause(&mut self, instruction: &Instruction) {
        let (held, together) = (&self.routine.held[self.paused], self.builder.create_block());
        self.paused += 1;
        self.go_on_in(together);
        let after = self.builder.create_block();
        self.jump(after);
        self.go_on_in(self.gates[self.paused]);
        held.iter().copied().chain(instruction.defined()).for_each(|local| self.reload_whole(local));
        self.go_on_in(after);
    }

    pub fn call_rust(&mut self, function: *const (), arguments: &[Value], result: Option<Type>) -> Value {
        let (params, returns) =
            (vec![AbiParam::new(I64); arguments.len()], result.into_iter().map(AbiParam::new).collect());
        let call_conv = self.callees.jit.isa().default_call_conv();
        let (signature, address) =
            (self.builder.import_signature(Signature { params, returns, call_conv }), self.int(function as i64));
        let call = self.builder.ins().call_indirect(signature, address, arguments);
        self.builder.inst_results(call).first().copied().unwrap_or(address)
    }

    /// Calls a function that spends from the budget, and gives `Result<(), Fault>`.
    pub fn call_fallible(&mut self, function: *const (), arguments: &[Value]) {
        self.store_fuel();
        let fault = self.call_rust(function, arguments, Some(I64));
        self.rarely(fault, |it| {
            it.set_register(offset_of!(Registers, fault), fault);
            it.stop(Cause::Raised as u32, &[]);
        });
        self.load_fuel();
    }

    /// The address of an operand that Rust reads, or changes in place.
    pub fn operand_address(&mut self, place: Place) -> Value {
        if let Space::Local(local) = place.space {
            self.spill(local);
        }
        self.address(place)
    }

    pub fn thunk(&mut self, site: &CallSite, instruction: &Instruction) {
        let placed = self.int(self.program.code.call_site(self.at as usize) as i64);
        let mut addresses: Vec<Value> = instruction.operands.iter().map(|&place| self.operand_address(place)).collect();
        addresses.resize(3, self.frame);
        let out = instruction.out.filter(|out| out.base().is_none_or(|local| self.routine.has_slots(local)));
        let (out_address, registers) = (out.map_or(self.frame, |out| self.address(out)), self.registers());
        let top = self.builder.ins().iadd_imm_s(self.frame, i64::from(self.routine.frame + 1) * i64::from(SLOT));
        self.set_register(offset_of!(Registers, top), top);
        if self.fuel.is_some() {
            self.set_register(CALLS_LEFT, self.calls_left);
        }
        self.call_fallible(site.thunk as *const (), &[&[placed, registers, out_address], &addresses[..3]].concat());
        for place in instruction.changed_in_place() {
            if let Space::Local(local) = place.space {
                self.reload_whole(local);
            }
        }
        match (instruction.defined(), out) {
            (Some(local), _) => self.reload_whole(local),
            (None, out) => out.into_iter().for_each(|out| self.reload(out, site.result.size as u32)),
        }
    }
}
