//! Lists, and finding entities.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, BlockArg, InstBuilder, Value};

use super::support::{self, Cause};
use super::translate::Translator;
use super::values::SLOT;
use crate::compile::ir::{Element, Instruction, Op, Place};
use crate::interpreter::Registers;
use crate::value::Shape;
use crate::value::list::{ELEMENTS_OFFSET, List};
use crate::world::{Engine, Entity};

impl Translator<'_> {
    pub fn list(&mut self, instruction: &Instruction) {
        let (place, operands, out) = (instruction.operands[0], &instruction.operands[..], instruction.out);
        match instruction.op {
            Op::ListGet(Element { stride, offset, size }) => {
                let (list, index) = self.checked(place, operands[1]);
                let element = self.element(list, index, stride, offset);
                out.into_iter().for_each(|out| self.load(element, out, size));
            }
            Op::ListSet(Element { stride, offset, size }) => {
                let (list, index) = self.unshared(place, operands[1]);
                let element = self.element(list, index, stride, offset);
                self.store(operands[2], element, size);
            }
            Op::ListAddress { stride } => {
                let (list, index) = self.unshared(place, operands[1]);
                let (base, offset) = self.element(list, index, stride, 0);
                let address = self.builder.ins().iadd_imm_s(base, i64::from(offset));
                self.give(out, &[address]);
            }
            Op::ListPush(shape) => self.push(place, operands[1], shape.get()),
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

    fn header(&mut self, object: Value, offset: usize) -> Value {
        self.builder.ins().load(I64, self.regions.headers, object, offset as i32)
    }

    fn element(&mut self, list: Value, index: Value, stride: u32, offset: u32) -> (Value, i32) {
        let bytes = self.builder.ins().imul_imm_s(index, i64::from(stride) * i64::from(SLOT));
        (self.builder.ins().iadd(list, bytes), (ELEMENTS_OFFSET + offset) as i32 * SLOT)
    }

    /// A list and an index that is in it.
    fn checked(&mut self, place: Place, index: Place) -> (Value, Value) {
        let [list, index] = [place, index].map(|place| self.read(place, I64));
        let is_null = self.builder.ins().icmp_imm_s(IntCC::Equal, list, 0);
        self.stop_if(is_null, Cause::Index, &[index, list]);
        let length = self.header(list, offset_of!(List, length));
        let is_outside = self.builder.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, length);
        self.stop_if(is_outside, Cause::Index, &[index, length]);
        (list, index)
    }

    /// The same, where the list may be written.
    fn unshared(&mut self, place: Place, index: Place) -> (Value, Value) {
        let (list, index) = self.checked(place, index);
        let is_shared = self.is_shared(list);
        let variable = self.builder.declare_var(I64);
        self.builder.def_var(variable, list);
        self.rarely(is_shared, |it| {
            let copy = it.replace_list(support::unshare as *const (), place, &[]);
            it.builder.def_var(variable, copy);
        });
        (self.builder.use_var(variable), index)
    }

    fn is_shared(&mut self, list: Value) -> Value {
        let references = self.header(list, 0);
        self.builder.ins().icmp_imm_s(IntCC::NotEqual, references, 1)
    }

    /// Calls a function that puts another list in a place, and gives that.
    fn replace_list(&mut self, function: *const (), place: Place, more: &[Value]) -> Value {
        let arguments = [&[self.registers(), self.operand_address(place)], more].concat();
        self.call_fallible(function, &arguments);
        self.reload(place, 1);
        self.read(place, I64)
    }

    fn push(&mut self, place: Place, value: Place, shape: &Shape) {
        let (list, slow, ready) = (self.read(place, I64), self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(slow);
        self.go_on_if(list, true, slow);
        let is_shared = self.is_shared(list);
        self.go_on_if(is_shared, false, slow);
        let [length, capacity] = [offset_of!(List, length), List::CAPACITY].map(|offset| self.header(list, offset));
        let is_full = self.builder.ins().icmp(IntCC::Equal, length, capacity);
        self.go_on_if(is_full, false, slow);
        self.jump(ready);
        self.go_on_in(slow);
        self.builder.seal_block(slow);
        let element = self.int(std::ptr::from_ref(shape) as i64);
        self.replace_list(support::make_room as *const (), place, &[element]);
        self.go_on_in(ready);
        self.builder.seal_block(ready);
        let list = self.read(place, I64);
        let length = self.header(list, offset_of!(List, length));
        let longer = self.builder.ins().iadd_imm_s(length, 1);
        self.builder.ins().store(self.regions.headers, longer, list, offset_of!(List, length) as i32);
        let end = self.element(list, length, shape.size as u32, 0);
        self.store(value, end, shape.size as u32);
    }

    /// The record of a handle's entity, after jumping to `dead` if there is none.
    pub fn find_entity(&mut self, handle: Value, dead: Block) -> Value {
        let engine = self.register(offset_of!(Registers, engine));
        let [records, count] = Engine::RECORDS.map(|offset| self.header(engine, offset));
        let index = self.builder.ins().band_imm_s(handle, i64::from(u32::MAX));
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, count);
        self.go_on_if(is_inside, true, dead);
        let bytes = self.builder.ins().imul_imm_s(index, i64::from(SLOT));
        let place = self.builder.ins().iadd(records, bytes);
        let entity = self.header(place, 0);
        let own = self.header(entity, offset_of!(Entity, handle));
        let is_alive = self.builder.ins().icmp(IntCC::Equal, own, handle);
        self.go_on_if(is_alive, true, dead);
        entity
    }

    pub fn living_entity(&mut self, handle: Value) -> Value {
        let (dead, alive) = (self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(dead);
        let entity = self.find_entity(handle, dead);
        self.jump(alive);
        self.go_on_in(dead);
        self.stop(Cause::DeadHandle as u32, &[]);
        self.go_on_in(alive);
        [dead, alive].into_iter().for_each(|block| self.builder.seal_block(block));
        entity
    }
}
