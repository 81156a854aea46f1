//! Lists.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{BlockArg, InstBuilder, Value};

use super::support::{self, Cause};
use super::translate::Translator;
use super::values::SLOT;
use crate::compile::ir::{Element, Instruction, Op, Place, Proven};
use crate::value::Shape;
use crate::value::list::{ELEMENTS_OFFSET, List};

impl Translator<'_> {
    pub fn list(&mut self, instruction: &Instruction) {
        let (place, operands, out) = (instruction.operands[0], &instruction.operands[..], instruction.out);
        let proven = instruction.proven;
        match instruction.op {
            Op::ListGet(Element { stride, offset, size, .. }) => {
                let (list, index) = self.checked(place, operands[1], proven);
                let element = self.element(list, index, stride, offset);
                out.into_iter().for_each(|out| self.load(element, out, size));
            }
            Op::ListSet(Element { stride, offset, size, .. }) => {
                let (list, index) = self.unshared(place, operands[1], proven);
                let element = self.element(list, index, stride, offset);
                self.store(operands[2], element, size);
            }
            Op::ListAddress { stride } => {
                let (list, index) = self.unshared(place, operands[1], proven);
                let (base, offset) = self.element(list, index, stride, 0);
                let address = self.builder.ins().iadd_imm_s(base, i64::from(offset));
                self.give(out, &[address]);
            }
            Op::ListPush(shape) => self.push(place, operands[1], shape.get(), proven),
            _ => {
                let (list, zero, some, end) =
                    (self.read(place, I64), self.int(0), self.builder.create_block(), self.builder.create_block());
                let length = self.builder.append_block_param(end, I64);
                self.builder.ins().brif(list, some, &[], end, &[BlockArg::from(zero)]);
                self.builder.seal_block(some);
                self.builder.switch_to_block(some);
                let own = self.header(list, offset_of!(List, length));
                self.builder.ins().jump(end, &[BlockArg::from(own)]);
                self.builder.seal_block(end);
                self.builder.switch_to_block(end);
                self.give(out, &[length]);
            }
        }
    }

    pub fn header(&mut self, object: Value, offset: usize) -> Value {
        self.builder.ins().load(I64, self.regions.headers, object, offset as i32)
    }

    pub fn times(&mut self, index: Value, bytes: u32) -> Value {
        match bytes.is_power_of_two() {
            true => self.builder.ins().ishl_imm_u(index, i64::from(bytes.ilog2())),
            false => self.builder.ins().imul_imm_s(index, i64::from(bytes)),
        }
    }

    fn element(&mut self, list: Value, index: Value, stride: u32, offset: u32) -> (Value, i32) {
        let bytes = self.times(index, stride * SLOT as u32);
        (self.builder.ins().iadd(list, bytes), (ELEMENTS_OFFSET + offset) as i32 * SLOT)
    }

    /// A list and an index that is in it.
    fn checked(&mut self, place: Place, index: Place, proven: Proven) -> (Value, Value) {
        let [list, index] = [place, index].map(|place| self.read(place, I64));
        if !proven.is_inside {
            if !proven.exists {
                let is_null = self.builder.ins().icmp_imm_s(IntCC::Equal, list, 0);
                self.stop_if(is_null, Cause::Index, &[index, list]);
            }
            let length = self.header(list, offset_of!(List, length));
            let is_outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
            self.stop_if(is_outside, Cause::Index, &[index, length]);
        }
        (list, index)
    }

    /// The same, where the list may be written.
    fn unshared(&mut self, place: Place, index: Place, proven: Proven) -> (Value, Value) {
        let (list, index) = self.checked(place, index, proven);
        if proven.is_unshared {
            return (list, index);
        }
        let is_shared = self.is_shared(list);
        let variable = self.builder.declare_var(I64);
        self.builder.def_var(variable, list);
        self.rarely(is_shared, |it| {
            let copy = it.replace_collection(support::unshare as *const (), place, &[]);
            it.builder.def_var(variable, copy);
        });
        (self.builder.use_var(variable), index)
    }

    pub fn is_shared(&mut self, list: Value) -> Value {
        let references = self.header(list, 0);
        self.builder.ins().icmp_imm_s(IntCC::NotEqual, references, 1)
    }

    /// Calls a function that puts another list or map in a place, and gives that.
    pub fn replace_collection(&mut self, function: *const (), place: Place, more: &[Value]) -> Value {
        let arguments = [&[self.registers(), self.operand_address(place)], more].concat();
        self.call_fallible(function, &arguments);
        self.reload(place, 1);
        self.read(place, I64)
    }

    fn push(&mut self, place: Place, value: Place, shape: &Shape, proven: Proven) {
        let (list, slow, ready) = (self.read(place, I64), self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(slow);
        if !proven.is_unshared {
            self.go_on_if(list, true, slow);
            let is_shared = self.is_shared(list);
            self.go_on_if(is_shared, false, slow);
        }
        let [length, capacity] = [offset_of!(List, length), List::CAPACITY].map(|offset| self.header(list, offset));
        let is_full = self.builder.ins().icmp(IntCC::Equal, length, capacity);
        self.go_on_if(is_full, false, slow);
        self.jump(ready);
        self.go_on_in(slow);
        self.builder.seal_block(slow);
        let element = self.int(std::ptr::from_ref(shape) as i64);
        self.replace_collection(support::make_room as *const (), place, &[element]);
        self.go_on_in(ready);
        self.builder.seal_block(ready);
        let list = self.read(place, I64);
        let length = self.header(list, offset_of!(List, length));
        let longer = self.builder.ins().iadd_imm_s(length, 1);
        self.builder.ins().store(self.regions.headers, longer, list, offset_of!(List, length) as i32);
        let end = self.element(list, length, shape.size as u32, 0);
        self.store(value, end, shape.size as u32);
    }
}
