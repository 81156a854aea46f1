//! Turns one routine's typed code into Cranelift's.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{self as clif, Block, BlockArg, InstBuilder, JumpTableData, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::JITModule;
use cranelift_module::Module;
use rustc_hash::FxHashMap;

use super::module::Function;
use super::plan::{Plan, STOPPED, slot_types};
use super::support::{self, Cause};
use super::values::Regions;
use crate::Program;
use crate::compile::ir::{Instruction, Label, Op, Place, Routine, RoutineId};
use crate::compile::primitives::Test;
use crate::interpreter::{Exit, Registers};

/// A switch with at most this many runs of cases is a tree of comparisons.
const MOST_COMPARED: usize = 8;

pub(super) struct Callees<'a> {
    pub jit: &'a mut JITModule,
    pub functions: &'a FxHashMap<RoutineId, Function>,
}

pub(super) struct Translator<'a> {
    pub builder: FunctionBuilder<'a>,
    pub callees: Callees<'a>,
    pub program: &'a Program,
    pub id: RoutineId,
    pub routine: &'a Routine,
    pub plan: &'a Plan,
    pub regions: Regions,
    /// For each local that is in registers, the variable of its first slot. The others' follow.
    pub variables: Vec<Option<Variable>>,
    /// Zero in a routine that doesn't use one.
    pub frame: Value,
    pub machine: Variable,
    pub calls_left: Value,
    /// None in a routine that Rust starts and that has no use for it, where it stays in the registers.
    pub fuel: Option<Variable>,
    /// In a routine that Rust starts, what the pinned register held.
    pub outer_pinned: Value,
    /// The index of the interpreter's instruction for the one being translated.
    pub at: u32,
    /// How many pauses have been translated, and the block that each gate after one leads to.
    pub paused: usize,
    pub gates: Vec<Block>,
    blocks: Vec<Option<Block>>,
    is_open: bool,
    /// Takes what [`support::stop`] does.
    stop: Option<Block>,
}

/// A wrapper is the entry of a routine that others call.
pub(super) fn translate(
    program: &Program,
    id: RoutineId,
    is_wrapper: bool,
    callees: Callees,
    function: &mut clif::Function,
    scratch: &mut FunctionBuilderContext,
) {
    let (routine, plan) = (&program.compiled.routines[id.0 as usize], &callees.functions[&id].plan);
    let (convention, target) = (callees.jit.isa().default_call_conv(), callees.jit.isa().frontend_config());
    function.signature = if is_wrapper { Plan::entry_signature(convention) } else { plan.signature(convention) };
    let regions = Regions::new(function);
    let mut builder = FunctionBuilder::new(function, scratch);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let parameters = builder.block_params(entry).to_vec();
    let mut declare = |(local, &in_memory): (&crate::compile::ir::Local, &bool)| {
        let types = slot_types(local.size, local.floats).filter(|_| !in_memory && !is_wrapper);
        types.map(|ty| builder.declare_var(ty)).reduce(|first, _| first)
    };
    let variables = routine.locals.iter().zip(&plan.in_memory).map(&mut declare).collect();
    let (zero, machine) = (builder.ins().iconst(I64, 0), builder.declare_var(I64));
    let spends = routine.code.iter().any(|it| it.cost > 0 || matches!(it.op, Op::Call(_)));
    let fuel = (routine.is_called || spends).then(|| builder.declare_var(I64));
    let (callees, gates) = (Callees { jit: callees.jit, functions: callees.functions }, Vec::new());
    let mut translator = Translator {
        builder,
        callees,
        program,
        id,
        routine,
        plan,
        regions,
        variables,
        machine,
        fuel,
        gates,
        frame: zero,
        calls_left: zero,
        outer_pinned: zero,
        at: 0,
        paused: 0,
        blocks: vec![None; routine.label_count as usize],
        is_open: true,
        stop: None,
    };
    if is_wrapper {
        translator.wrapper(&parameters)
    } else {
        translator.body(&parameters)
    }
    translator.builder.seal_all_blocks();
    translator.builder.finalize(target);
}

impl Translator<'_> {
    fn body(&mut self, parameters: &[Value]) {
        let routine = self.routine;
        self.prologue(parameters);
        for label in routine.code.iter().flat_map(|instruction| instruction.op.targets()) {
            self.blocks[label.0 as usize].get_or_insert_with(|| self.builder.create_block());
        }
        for (instruction, at) in routine.code.iter().zip(self.program.code.positions(self.id, routine)) {
            self.at = at;
            match instruction.op {
                Op::Label(label) => self.blocks[label.0 as usize].into_iter().for_each(|block| self.go_on_in(block)),
                _ if self.is_open => self.instruction(instruction),
                // Nothing leads here, but a gate may.
                _ if instruction.pauses => self.after_pause(instruction),
                _ => {}
            }
        }
        if self.is_open {
            self.builder.ins().trap(clif::TrapCode::unwrap_user(1));
        }
        if let Some(block) = self.stop {
            self.builder.switch_to_block(block);
            let (registers, given) = (self.registers(), self.builder.block_params(block).to_vec());
            let exit = self.call_rust(
                support::stop as *const (),
                &[&[registers, self.frame], &given[..]].concat(),
                Some(clif::types::I8),
            );
            self.leave_stopped(exit);
        }
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let (operands, out) = (&instruction.operands[..], instruction.out);
        match &instruction.op {
            Op::Label(_) | Op::Clone(_) => unreachable!("these are handled, or have been rewritten"),
            // A value that is built in parts must not look as if it depended on the last one.
            Op::Declare => out.into_iter().for_each(|out| self.forget(out)),
            Op::Jump(label) => {
                self.spend(instruction.cost);
                self.jump(self.block(*label));
            }
            &Op::Branch(test, label) => {
                self.branch(|it| it.test(test, operands[0], operands[1]), label, instruction.cost)
            }
            &Op::Step { inclusive, body } => {
                let [old, limit] = [operands[0], operands[1]].map(|place| self.read(place, I64));
                let new = self.builder.ins().iadd_imm_s(old, 1);
                self.write(operands[0], new);
                let counter = if inclusive { old } else { new };
                let goes_on = |it: &mut Self| it.builder.ins().icmp(IntCC::SignedLessThan, counter, limit);
                self.branch(goes_on, body, instruction.cost);
            }
            Op::Switch { first, labels } => {
                self.spend(instruction.cost);
                let value = self.read(operands[0], I64);
                let case = self.builder.ins().iadd_imm_s(value, first.wrapping_neg());
                self.switch(case, &labels.iter().map(|&label| self.block(label)).collect::<Vec<_>>());
            }
            &Op::Copy(size) => out.into_iter().for_each(|out| self.copy(operands[0], out, size)),
            &Op::Zero(size) => out.into_iter().for_each(|out| self.zero(out, size)),
            Op::Retain => self.count(operands[0], true),
            Op::Release => self.count(operands[0], false),
            Op::Address => {
                let address = self.address(operands[0]);
                self.give(out, &[address]);
            }
            &Op::Primitive(primitive) => {
                let result = self.primitive(primitive, operands);
                self.give(out, &result);
            }
            Op::ListLength | Op::ListGet(_) | Op::ListSet(_) | Op::ListAddress { .. } | Op::ListPush(_) => {
                self.list(instruction)
            }
            &Op::MapFind(shape, access) => self.find_in_map(instruction, shape.get(), access),
            &Op::Find(machine, access) => self.find(instruction, machine, access),
            Op::Become => {
                let machine = self.read(operands[0], I64);
                self.builder.def_var(self.machine, machine);
                self.set_register(offset_of!(Registers, machine), machine);
            }
            Op::Thunk(site) => self.thunk(site, instruction),
            &Op::Call(callee) => self.call(instruction, callee),
            &Op::TailCall(callee, _) => self.tail_call(instruction, callee),
            &Op::Return(size) => self.give_back(operands[0], size),
            &Op::Finish(answer) => self.finish(if answer { Exit::Yes } else { Exit::No }),
            Op::Suspend => self.suspend(instruction),
        }
        self.is_open &= instruction.op.falls_through();
    }

    pub fn give(&mut self, out: Option<Place>, values: &[Value]) {
        out.into_iter().for_each(|out| (0..).zip(values).for_each(|(slot, &value)| self.write(out.plus(slot), value)));
    }

    fn block(&self, label: Label) -> Block {
        self.blocks[label.0 as usize].expect("every label that is jumped to has a block")
    }

    pub fn jump(&mut self, block: Block) {
        self.builder.ins().jump(block, &[]);
        self.is_open = false;
    }

    pub fn close(&mut self) {
        self.is_open = false;
    }

    /// Falls into a block that other code may jump to.
    pub fn go_on_in(&mut self, block: Block) {
        if self.is_open {
            self.jump(block);
        }
        self.builder.switch_to_block(block);
        self.is_open = true;
    }

    /// Goes on in a new block if `condition` is `sense`, and else to `other`.
    pub fn go_on_if(&mut self, condition: Value, sense: bool, other: Block) {
        let next = self.builder.create_block();
        let (yes, no) = if sense { (next, other) } else { (other, next) };
        self.builder.ins().brif(condition, yes, &[], no, &[]);
        self.builder.seal_block(next);
        self.builder.switch_to_block(next);
    }

    /// Runs `rare` out of the way if `condition` holds. Unless that ends its block, both ways go on together.
    pub fn rarely(&mut self, condition: Value, rare: impl FnOnce(&mut Self)) {
        let (cold, next) = (self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(cold);
        self.builder.ins().brif(condition, cold, &[], next, &[]);
        self.builder.seal_block(cold);
        self.builder.switch_to_block(cold);
        rare(self);
        self.go_on_in(next);
        self.builder.seal_block(next);
    }

    /// Stops the routine if `condition` holds.
    pub fn stop_if(&mut self, condition: Value, cause: Cause, operands: &[Value]) {
        self.rarely(condition, |it| it.stop(cause as u32, operands));
    }

    pub fn stop(&mut self, cause: u32, operands: &[Value]) {
        let block = *self.stop.get_or_insert_with(|| {
            let block = self.builder.create_block();
            (0..3).for_each(|_| _ = self.builder.append_block_param(block, I64));
            self.builder.set_cold_block(block);
            block
        });
        let what = self.builder.ins().iconst(I64, i64::from(self.at) << 32 | i64::from(cause));
        let [a, b] = [0, 1].map(|index| operands.get(index).map_or(what, |&operand| self.cast(operand, I64)));
        self.builder.ins().jump(block, &[what, a, b].map(BlockArg::from));
        self.is_open = false;
    }

    fn leave_stopped(&mut self, exit: Value) {
        if !self.plan.is_called {
            self.builder.ins().set_pinned_reg(self.outer_pinned);
            self.builder.ins().return_(&[exit]);
            return;
        }
        let stopped = self.builder.ins().iconst(I64, STOPPED);
        let unset = self.plan.result.iter().flatten().map(|&ty| self.cast(stopped, ty)).collect::<Vec<_>>();
        self.builder.ins().return_(&[&[stopped], &unset[..]].concat());
    }

    pub fn spend(&mut self, cost: u32) {
        if let Some(variable) = self.fuel.filter(|_| cost > 0) {
            let fuel = self.builder.use_var(variable);
            let left = self.builder.ins().iadd_imm_s(fuel, -i64::from(cost));
            self.builder.def_var(variable, left);
            let is_spent = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0);
            self.stop_if(is_spent, Cause::Budget, &[]);
        }
    }

    fn branch(&mut self, test: impl Fn(&mut Self) -> Value, label: Label, cost: u32) {
        if cost == 0 {
            let holds = test(self);
            return self.go_on_if(holds, false, self.block(label));
        }
        // The budget is spent before the test and given back after it, so that a round takes one jump.
        let variable = self.fuel.expect("a routine with a loop has the budget at hand");
        let (before, past) = (self.builder.use_var(variable), self.builder.create_block());
        let left = self.builder.ins().iadd_imm_s(before, -i64::from(cost));
        self.builder.def_var(variable, left);
        let is_spent = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0);
        self.rarely(is_spent, |it| {
            let holds = test(it);
            it.go_on_if(holds, true, past);
            it.stop(Cause::Budget as u32, &[]);
        });
        let holds = test(self);
        self.go_on_if(holds, false, self.block(label));
        self.go_on_in(past);
        self.builder.seal_block(past);
        let left = self.builder.use_var(variable);
        let restored = self.builder.ins().iadd_imm_s(left, i64::from(cost));
        self.builder.def_var(variable, restored);
    }

    fn test(&mut self, test: Test, a: Place, b: Place) -> Value {
        let on_floats = match test {
            Test::EqualFloat => FloatCC::Equal,
            Test::NotEqualFloat => FloatCC::NotEqual,
            Test::LessFloat => FloatCC::LessThan,
            Test::NotLessFloat => FloatCC::UnorderedOrGreaterThanOrEqual,
            Test::AtMostFloat => FloatCC::LessThanOrEqual,
            Test::NotAtMostFloat => FloatCC::UnorderedOrGreaterThan,
            _ => {
                let [a, b] = [a, b].map(|place| self.read(place, I64));
                let on_ints = [IntCC::Equal, IntCC::NotEqual, IntCC::SignedLessThan, IntCC::SignedGreaterThanOrEqual];
                return self.builder.ins().icmp(on_ints[test as usize], a, b);
            }
        };
        let [a, b] = [a, b].map(|place| self.read(place, F64));
        self.builder.ins().fcmp(on_floats, a, b)
    }

    /// Jumps to the block at `case`, or to the last if there is none.
    pub fn switch(&mut self, case: Value, blocks: &[Block]) {
        let starts = (0..blocks.len()).filter(|&at| at == 0 || blocks[at] != blocks[at - 1]);
        let runs: Vec<(i64, Block)> = starts.map(|at| (at as i64, blocks[at])).collect();
        if runs.len() <= MOST_COMPARED {
            return self.compare(case, &runs);
        }
        let last = self.builder.ins().iconst(I64, blocks.len() as i64 - 1);
        let bounded = self.builder.ins().umin(case, last);
        let index = self.builder.ins().ireduce(I32, bounded);
        let calls: Vec<_> = blocks.iter().map(|&block| self.builder.func.dfg.block_call(block, &[])).collect();
        let otherwise = self.builder.func.dfg.block_call(blocks[blocks.len() - 1], &[]);
        let table = self.builder.create_jump_table(JumpTableData::new(otherwise, &calls));
        self.builder.ins().br_table(index, table);
        self.is_open = false;
    }

    fn compare(&mut self, case: Value, runs: &[(i64, Block)]) {
        if let [(_, only)] = *runs {
            return self.jump(only);
        }
        let ((low, high), upper) = (runs.split_at(runs.len() / 2), self.builder.create_block());
        let is_low = self.builder.ins().icmp_imm_s(IntCC::UnsignedLessThan, case, high[0].0);
        self.go_on_if(is_low, true, upper);
        self.compare(case, low);
        self.go_on_in(upper);
        self.builder.seal_block(upper);
        self.compare(case, high);
    }
}
