//! Reading and writing places, and counting references.

use std::mem::offset_of;

use cranelift_codegen::entity::EntityRef;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{AliasRegionData, Function, InstBuilder, MemFlagsData, Type, Value};
use cranelift_frontend::Variable;

use super::plan::LARGEST_IN_REGISTERS;
use super::support;
use super::translate::Translator;
use crate::compile::Constants;
use crate::compile::ir::{LocalId, Place, Space};
use crate::value::Slot;
use crate::world::Header;

pub(super) const SLOT: i32 = size_of::<Slot>() as i32;

/// Kinds of memory that never overlap, so that a store to one spares the loads from the others.
pub(super) struct Regions {
    /// Scripts' values, wherever they are.
    pub values: MemFlagsData,
    /// Objects' counts and lengths.
    pub headers: MemFlagsData,
    /// The engine's own registers.
    pub registers: MemFlagsData,
    pub constants: MemFlagsData,
    /// What never changes while the code runs.
    pub fixed: MemFlagsData,
}

impl Regions {
    pub fn new(function: &mut Function) -> Regions {
        let mut region = |user_id, description: &'static str| {
            let region =
                function.dfg.alias_regions.insert(AliasRegionData { user_id, description: description.into() });
            MemFlagsData::trusted().with_alias_region(Some(region))
        };
        let fixed = MemFlagsData::trusted().with_readonly().with_can_move();
        Regions {
            values: region(0, "values"),
            headers: region(1, "headers"),
            registers: region(2, "registers"),
            constants: region(3, "constants"),
            fixed,
        }
    }
}

impl Translator<'_> {
    pub fn registers(&mut self) -> Value {
        self.builder.ins().get_pinned_reg(I64)
    }

    pub fn register(&mut self, offset: usize) -> Value {
        let registers = self.registers();
        self.builder.ins().load(I64, self.regions.registers, registers, offset as i32)
    }

    pub fn set_register(&mut self, offset: usize, value: Value) {
        let registers = self.registers();
        self.builder.ins().store(self.regions.registers, value, registers, offset as i32);
    }

    pub fn int(&mut self, value: i64) -> Value {
        self.builder.ins().iconst(I64, value)
    }

    /// The same bits as the other type.
    pub fn cast(&mut self, value: Value, ty: Type) -> Value {
        let is_it = self.builder.func.dfg.value_type(value) == ty;
        if is_it { value } else { self.builder.ins().bitcast(ty, MemFlagsData::new(), value) }
    }

    fn variable(&self, place: Place) -> Option<Variable> {
        let Space::Local(local) = place.space else { return None };
        Some(Variable::new(self.variables[local.index()]?.index() + place.offset as usize))
    }

    /// The type that a place's register has, if it has one.
    fn type_at(&self, place: Place) -> Option<Type> {
        let Space::Local(local) = place.space else { return None };
        self.variable(place)?;
        Some(if self.routine.locals[local.index()].floats >> place.offset & 1 == 1 { F64 } else { I64 })
    }

    /// Where a place is in memory. A local that has registers is there only once it has been spilled.
    fn locate(&mut self, Place { space, offset }: Place) -> (Value, i32) {
        let (base, start) = match space {
            Space::Local(local) => (self.frame, self.routine.slot_of(local)),
            Space::Pointer(local) => (self.read(Place::local(local), I64), 0),
            Space::Machine => (self.builder.use_var(self.machine), 0),
            Space::World => (self.registers(), 0),
            Space::Constant => (self.registers(), self.program.compiled.constants_start),
            Space::Entity => {
                let machine = self.builder.use_var(self.machine);
                (self.builder.ins().load(I64, self.regions.fixed, machine, offset_of!(Header, entity) as i32), 0)
            }
        };
        (base, (start + offset) as i32 * SLOT)
    }

    pub fn address(&mut self, place: Place) -> Value {
        let (base, offset) = self.locate(place);
        self.builder.ins().iadd_imm_s(base, i64::from(offset))
    }

    pub fn read(&mut self, place: Place, ty: Type) -> Value {
        if let Some(variable) = self.variable(place) {
            let value = self.builder.use_var(variable);
            return self.cast(value, ty);
        }
        match self.known(place) {
            // Cranelift would make any other float anew from an integer at each use, which is slower than loading it.
            Some(0) if ty == F64 => self.builder.ins().f64const(0.0),
            Some(_) if ty == F64 => {
                let (base, offset) = self.locate(place);
                self.builder.ins().load(ty, self.regions.constants, base, offset)
            }
            Some(bits) => self.int(bits as i64),
            None => {
                let (base, offset) = self.locate(place);
                self.builder.ins().load(ty, self.regions.values, base, offset)
            }
        }
    }

    /// A long string's slot is known only to a world.
    pub fn known(&self, place: Place) -> Option<Slot> {
        let constants = &self.program.compiled.constants;
        let bits = *constants.slots.get(place.offset as usize).filter(|_| place.space == Space::Constant)?;
        Some(bits).filter(|&bits| bits != Constants::LONG_TEXT || !constants.is_text(place.offset))
    }

    /// Reads each slot as whichever type spares a move between registers, here or at `to`.
    pub fn read_for(&mut self, place: Place, size: u32, to: Option<Place>) -> Vec<Value> {
        let ty = |it: &Self, slot| it.type_at(place.plus(slot)).or_else(|| it.type_at(to?.plus(slot))).unwrap_or(I64);
        (0..size).map(|slot| self.read(place.plus(slot), ty(self, slot))).collect()
    }

    pub fn write(&mut self, place: Place, value: Value) {
        if let (Some(variable), Some(ty), Some(local)) = (self.variable(place), self.type_at(place), place.base()) {
            let value = self.cast(value, ty);
            self.builder.def_var(variable, value);
            if self.routine.locals[local.index()].counted.is_none_or(|shape| !shape.counted.contains(&place.offset)) {
                return;
            }
        }
        let (base, offset) = self.locate(place);
        self.builder.ins().store(self.regions.values, value, base, offset);
    }

    /// Reads a value that is in memory at `from` into a place.
    pub fn load(&mut self, from: (Value, i32), to: Place, size: u32) {
        if size > LARGEST_IN_REGISTERS {
            let (from, to) = (self.builder.ins().iadd_imm_s(from.0, i64::from(from.1)), self.address(to));
            return self.copy_memory(from, to, size);
        }
        let load = |it: &mut Self, slot: u32| {
            let ty = it.type_at(to.plus(slot)).unwrap_or(I64);
            it.builder.ins().load(ty, it.regions.values, from.0, from.1 + slot as i32 * SLOT)
        };
        let values: Vec<Value> = (0..size).map(|slot| load(self, slot)).collect();
        self.give(Some(to), &values);
    }

    /// Writes a place's value to memory at `to`.
    pub fn store(&mut self, from: Place, to: (Value, i32), size: u32) {
        if size > LARGEST_IN_REGISTERS {
            let (from, to) = (self.address(from), self.builder.ins().iadd_imm_s(to.0, i64::from(to.1)));
            return self.copy_memory(from, to, size);
        }
        for (slot, value) in (0..).zip(self.read_for(from, size, None)) {
            self.builder.ins().store(self.regions.values, value, to.0, to.1 + slot * SLOT);
        }
    }

    fn copy_memory(&mut self, from: Value, to: Value, size: u32) {
        let size = self.int(size.into());
        self.call_rust(support::copy as *const (), &[to, from, size], None);
    }

    pub fn copy(&mut self, from: Place, to: Place, size: u32) {
        if size > LARGEST_IN_REGISTERS {
            let from = self.locate(from);
            return self.load(from, to, size);
        }
        let values = self.read_for(from, size, Some(to));
        self.give(Some(to), &values);
    }

    pub fn zero(&mut self, place: Place, size: u32) {
        if size > LARGEST_IN_REGISTERS {
            let arguments = [self.address(place), self.int(size.into())];
            self.call_rust(support::zero as *const (), &arguments, None);
            return;
        }
        let zero = self.int(0);
        self.give(Some(place), &vec![zero; size as usize]);
    }

    /// Gives a local's registers a value that nothing reads.
    pub fn forget(&mut self, place: Place) {
        let size = place.base().map_or(0, |local| self.routine.locals[local.index()].size);
        for slot in (0..size).map(|slot| place.plus(slot)) {
            if let Some((variable, ty)) = self.variable(slot).zip(self.type_at(slot)) {
                let zero = if ty == F64 { self.builder.ins().f64const(0.0) } else { self.int(0) };
                self.builder.def_var(variable, zero);
            }
        }
    }

    /// Puts a local where the interpreter has it.
    pub fn spill(&mut self, local: LocalId) {
        if self.variables[local.index()].is_some() {
            let to = self.locate(Place::local(local));
            self.store(Place::local(local), to, self.routine.locals[local.index()].size);
        }
    }

    /// Takes some of a local's slots from there.
    pub fn reload(&mut self, place: Place, size: u32) {
        for slot in (0..size).map(|slot| place.plus(slot)) {
            if let Some((variable, ty)) = self.variable(slot).zip(self.type_at(slot)) {
                let (base, offset) = self.locate(slot);
                let value = self.builder.ins().load(ty, self.regions.values, base, offset);
                self.builder.def_var(variable, value);
            }
        }
    }

    pub fn reload_whole(&mut self, local: LocalId) {
        self.reload(Place::local(local), self.routine.locals[local.index()].size);
    }

    /// Adds a reference to a slot's object, or takes one away. An empty slot and a short string have no object.
    pub fn count(&mut self, place: Place, adds: bool) {
        let (slot, end) = (self.read(place, I64), self.builder.create_block());
        self.go_on_if(slot, true, end);
        let is_short = self.builder.ins().band_imm_s(slot, 1);
        self.go_on_if(is_short, false, end);
        let old = self.builder.ins().load(I64, self.regions.headers, slot, 0);
        let new = self.builder.ins().iadd_imm_s(old, if adds { 1 } else { -1 });
        self.builder.ins().store(self.regions.headers, new, slot, 0);
        if !adds {
            let was_last = self.builder.ins().icmp_imm_s(IntCC::Equal, new, 0);
            self.rarely(was_last, |it| _ = it.call_rust(crate::value::heap::destroy_slot as *const (), &[slot], None));
        }
        self.go_on_in(end);
        self.builder.seal_block(end);
    }
}
