//! Finding entities, machines and the values of maps.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Value};

use super::support::{self, Cause};
use super::translate::Translator;
use super::values::SLOT;
use crate::compile::ir::{Access, Instruction};
use crate::interpreter::Registers;
use crate::value::{Shape, map};
use crate::world::{Engine, Entities, Entity, Header};

impl Translator<'_> {
    pub fn find_in_map(&mut self, instruction: &Instruction, shape: &Shape, access: Access) {
        let (place, shape) = (instruction.operands[0], self.int(std::ptr::from_ref(shape) as i64));
        if access == Access::Write {
            let (map, ready) = (self.read(place, I64), self.builder.create_block());
            self.go_on_if(map, true, ready);
            let is_shared = self.is_shared(map);
            self.rarely(is_shared, |it| _ = it.replace_collection(support::unshare_map as *const (), place, &[shape]));
            self.go_on_in(ready);
            self.builder.seal_block(ready);
        }
        let [map, key] = [place, instruction.operands[1]].map(|place| self.read(place, I64));
        let found = self.call_rust(map::find as *const (), &[map, key], Some(I64));
        if access != Access::Try {
            let is_missing = self.builder.ins().icmp_imm_s(IntCC::Equal, found, 0);
            self.stop_if(is_missing, Cause::MissingKey, &[key, shape]);
        }
        self.give(instruction.out, &[found]);
    }

    pub fn find(&mut self, instruction: &Instruction, machine: Option<u32>, access: Access) {
        let (handle, dead, end) =
            (self.read(instruction.operands[0], I64), self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(dead);
        let low = self.builder.ins().ireduce(I32, handle);
        let (index, count) = (self.builder.ins().uextend(I64, low), self.entities(Entities::COUNT));
        let is_inside = self.builder.ins().icmp(IntCC::UnsignedLessThan, index, count);
        self.go_on_if(is_inside, true, dead);
        let found = match machine {
            Some(chart) => self.machine_at(index, handle, chart, dead),
            None => self.entity_at(index, handle, dead),
        };
        self.give(instruction.out, &[found]);
        self.jump(end);
        self.go_on_in(dead);
        match access {
            Access::Try => instruction.out.into_iter().for_each(|out| self.zero(out, 1)),
            _ => self.stop(Cause::DeadHandle as u32, &[]),
        }
        self.go_on_in(end);
        [dead, end].into_iter().for_each(|block| self.builder.seal_block(block));
    }

    fn entities(&mut self, offset: usize) -> Value {
        let engine = self.register(offset_of!(Registers, engine));
        self.header(engine, Engine::ENTITIES + offset)
    }

    fn item(&mut self, table: usize, index: Value) -> Value {
        let (table, bytes) = (self.entities(table), self.times(index, SLOT as u32));
        let place = self.builder.ins().iadd(table, bytes);
        self.header(place, 0)
    }

    fn go_on_if_handle_is(&mut self, handle: Value, holder: Value, offset: usize, dead: Block) {
        let own = self.header(holder, offset);
        let is_it = self.builder.ins().icmp(IntCC::Equal, own, handle);
        self.go_on_if(is_it, true, dead);
    }

    fn entity_at(&mut self, index: Value, handle: Value, dead: Block) -> Value {
        let [chunk, inside] = self.divide_by_constant(index, Entities::PER_CHUNK as u64);
        let chunk = self.item(Entities::CHUNKS, chunk);
        let bytes = self.builder.ins().imul_imm_s(inside, size_of::<Entity>() as i64);
        let entity = self.builder.ins().iadd(chunk, bytes);
        self.go_on_if_handle_is(handle, entity, offset_of!(Entity, handle), dead);
        entity
    }

    fn machine_at(&mut self, index: Value, handle: Value, chart: u32, dead: Block) -> Value {
        let (first, candidate, again) =
            (self.item(Entities::FIRSTS, index), self.builder.declare_var(I64), self.builder.create_block());
        self.builder.def_var(candidate, first);
        self.go_on_in(again);
        let machine = self.builder.use_var(candidate);
        self.go_on_if(machine, true, dead);
        self.go_on_if_handle_is(handle, machine, offset_of!(Header, handle), dead);
        let (own, wanted) = (self.header(machine, Header::CHART), &self.program.compiled.charts[chart as usize]);
        let is_another = self.builder.ins().icmp_imm_s(IntCC::NotEqual, own, std::ptr::from_ref(wanted) as i64);
        self.rarely(is_another, |it| {
            let next = it.header(machine, Header::NEXT);
            it.builder.def_var(candidate, next);
            it.jump(again);
        });
        self.builder.seal_block(again);
        machine
    }
}
