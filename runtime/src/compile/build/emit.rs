//! Values, and the instructions that move them about.

use smallvec::SmallVec;

use super::*;
use crate::registry::{CallSite, Thunk};
use crate::value::{ShapeRef, Slot};

/// Where an expression's result is. Naming a variable makes no code: the value is the variable's own place.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub place: Place,
    pub ty: Type,
    pub hold: Hold,
}

/// What could change a value before it is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hold {
    /// Nothing: it is a whole local made for it, which has this one use.
    Fresh,
    /// Nothing.
    Fixed,
    /// A change to a local.
    Local,
    /// A change to a variable outside the body.
    Shared,
}

impl Value {
    /// The same value, for using more than once.
    pub fn fixed(self) -> Value {
        Value { hold: if self.hold == Hold::Fresh { Hold::Fixed } else { self.hold }, ..self }
    }

    pub fn part(self, offset: u32, ty: Type) -> Value {
        Value { place: self.place.plus(offset), ty, ..self.fixed() }
    }

    pub fn fresh(local: LocalId, ty: Type) -> Value {
        Value { place: Place::local(local), ty, hold: Hold::Fresh }
    }
}

impl Hold {
    pub fn is_threatened_by(self, effects: Effects) -> bool {
        (self == Hold::Local && effects.locals) || (self == Hold::Shared && effects.shared)
    }
}

/// A call of one of the runtime's own thunks.
pub(super) struct Helper {
    pub thunk: Thunk,
    pub shapes: [Type; 2],
    pub number: u64,
    pub closure: Option<std::sync::Arc<dyn std::any::Any + Send + Sync>>,
}

impl Helper {
    pub fn new(thunk: Thunk) -> Helper {
        Helper { thunk, shapes: [Type::NOTHING; 2], number: 0, closure: None }
    }

    pub fn of(thunk: Thunk, ty: Type) -> Helper {
        Helper { shapes: [ty, Type::NOTHING], ..Helper::new(thunk) }
    }

    pub fn numbered(thunk: Thunk, number: impl Into<u64>) -> Helper {
        Helper { number: number.into(), ..Helper::new(thunk) }
    }
}

impl Builder<'_, '_> {
    pub(super) fn shape(&self, ty: Type) -> ShapeRef {
        self.compiler.shapes.of(ty)
    }

    pub(super) fn size(&self, ty: Type) -> u32 {
        self.shape(ty).size as u32
    }

    /// A local that owns a value of `ty`.
    pub(super) fn local(&mut self, ty: Type) -> LocalId {
        let local = self.borrowed_local(ty, None);
        self.routine.locals[local.index()].counted = Some(self.shape(ty)).filter(|shape| shape.is_counted());
        self.routine.locals[local.index()].ty = Some(ty);
        local
    }

    /// A local that holds the bits of a value of `ty`.
    pub(super) fn borrowed_local(&mut self, ty: Type, from: Option<Place>) -> LocalId {
        let local = self.raw_local(self.size(ty), from);
        self.routine.locals[local.index()].floats = self.shape(ty).floats;
        local
    }

    /// A local that owns nothing. What it borrows from or points into, if that is a local, is kept alive with it.
    pub(super) fn raw_local(&mut self, size: u32, into: Option<Place>) -> LocalId {
        let owner = into.and_then(|place| self.routine.owner_of(place));
        let (position, origin) = (Position::Anywhere, Origin::Temporary);
        self.routine.locals.push(Local { size, floats: 0, counted: None, owner, position, ty: None, origin });
        self.births.push(self.routine.code.len());
        LocalId(self.routine.locals.len() as u32 - 1)
    }

    pub(super) fn label(&mut self) -> Label {
        self.routine.new_label()
    }

    pub(super) fn bind(&mut self, label: Label) {
        if self.routine.code.last().is_some_and(|last| matches!(last.op, Op::Jump(target) if target == label)) {
            self.routine.code.pop();
        }
        self.emit(Op::Label(label), &[]);
    }

    pub(super) fn jump(&mut self, label: Label) {
        self.emit(Op::Jump(label), &[]);
    }

    pub(super) fn site(&mut self) -> SiteId {
        let Activation { id: body, at: (node, input), caller, .. } = self.active;
        let (site, sites) = (Site { body, node, input, caller, state: self.state }, &mut self.compiler.sites);
        if sites.last() != Some(&site) {
            sites.push(site);
        }
        SiteId(sites.len() as u32 - 1)
    }

    pub(super) fn emit(&mut self, op: Op, operands: &[Place]) -> &mut Instruction {
        let site = self.site();
        self.routine.code.push_mut(Instruction::new(op, operands, site))
    }

    /// Emits an instruction that gives `local` a new value.
    pub(super) fn define(&mut self, local: LocalId, op: Op, operands: &[Place]) -> &mut Instruction {
        let instruction = self.emit(op, operands);
        (instruction.out, instruction.defines) = (Some(Place::local(local)), true);
        instruction
    }

    pub(super) fn compute(&mut self, ty: Type, op: Op, operands: &[Place]) -> Value {
        let local = self.local(ty);
        self.define(local, op, operands);
        Value::fresh(local, ty)
    }

    /// The place that `op` gives a pointer to.
    pub(super) fn point(&mut self, op: Op, operands: &[Place], into: Option<Place>) -> Place {
        let pointer = self.raw_local(1, into);
        self.define(pointer, op, operands);
        Place { space: Space::Pointer(pointer), offset: 0 }
    }

    /// Whether a lookup has found anything.
    pub(super) fn is_found(&self, place: Place) -> Value {
        Value { place: Place::local(place.base().expect("a lookup gives a pointer")), ty: Type::INT, hold: Hold::Fixed }
    }

    pub(super) fn constant(&mut self, ty: Type, slots: &[Slot]) -> Value {
        Value { place: self.compiler.constants.plain(slots), ty, hold: Hold::Fixed }
    }

    pub(super) fn int(&mut self, value: i64) -> Value {
        self.constant(Type::INT, &[value as Slot])
    }

    pub(super) fn truth(&mut self, value: bool) -> Value {
        self.constant(Type::BOOL, &[value.into()])
    }

    pub(super) fn text(&mut self, text: &str) -> Value {
        Value { place: self.compiler.constants.text(text), ty: Type::STRING, hold: Hold::Fixed }
    }

    pub(super) fn zero(&mut self, ty: Type) -> Value {
        self.constant(ty, &vec![0; self.shape(ty).size])
    }

    pub(super) fn nothing(&mut self) -> Value {
        self.zero(Type::NOTHING)
    }

    /// The slots of a constant.
    pub(super) fn known(&self, value: Value) -> Option<&[Slot]> {
        (value.place.space == Space::Constant)
            .then(|| self.compiler.constants.slots(value.place, self.shape(value.ty).size))
    }

    pub(super) fn known_slot(&self, value: Value) -> Option<Slot> {
        self.known(value)?.first().copied()
    }

    /// Whether a value holds no reference that has to be counted.
    fn is_plain(&self, value: Value) -> bool {
        let is_inline = |slots: &[Slot]| !slots.contains(&crate::compile::Constants::LONG_TEXT);
        !self.shape(value.ty).is_counted() || self.known(value).is_some_and(is_inline)
    }

    /// A value's place, after copying it if only `Copy` can reach it.
    pub(super) fn operand(&mut self, value: Value) -> Place {
        if !value.place.is_indirect() {
            return value.place;
        }
        let size = self.size(value.ty);
        let copy = self.borrowed_local(value.ty, self.shape(value.ty).is_counted().then_some(value.place));
        self.define(copy, Op::Copy(size), &[value.place]);
        Place::local(copy)
    }

    /// A place as the first operand of a list operation or a thunk, which may change it where it is.
    pub(super) fn in_place(&mut self, place: Place) -> Place {
        match place.space {
            Space::Pointer(_) if place.offset == 0 => place,
            _ if place.is_indirect() => self.point(Op::Address, &[place], Some(place)),
            _ => place,
        }
    }

    /// A fresh local that owns the value.
    pub(super) fn own(&mut self, value: Value) -> Value {
        if value.hold == Hold::Fresh {
            return value;
        }
        let local = self.local(value.ty);
        self.initialise(Place::local(local), true, value);
        Value::fresh(local, value.ty)
    }

    /// The value as it is now, whatever code with these effects does next.
    pub(super) fn protect(&mut self, value: Value, effects: Effects) -> Value {
        if value.hold.is_threatened_by(effects) { self.own(value) } else { value }
    }

    /// Writes a value where none is owned: to a whole local that it `defines`, or to a part of one being built.
    pub(super) fn initialise(&mut self, out: Place, defines: bool, value: Value) {
        let shape = self.shape(value.ty);
        if shape.size == 0 || out == value.place || self.redirect(value, out, defines) {
            return;
        }
        let op = if self.is_plain(value) { Op::Copy(shape.size as u32) } else { Op::Clone(shape) };
        let instruction = self.emit(op, &[value.place]);
        (instruction.out, instruction.defines) = (Some(out), defines);
    }

    /// Makes the instruction that has just computed `value` write to `out` instead, if it can.
    fn redirect(&mut self, value: Value, out: Place, defines: bool) -> bool {
        let is_counted = self.shape(value.ty).is_counted();
        let Some(last) = self.routine.code.last_mut().filter(|_| value.hold == Hold::Fresh) else { return false };
        let reaches_out = last.op.can_write_to(out);
        // The old value of a counted local must be released first, so the instruction can't still be reading it.
        let reads_out = || last.used(&self.routine.locals).any(|local| Some(local) == out.base());
        if !reaches_out || !last.defines || last.out != Some(value.place) || (is_counted && (!defines || reads_out())) {
            return false;
        }
        (last.out, last.defines) = (Some(out), defines);
        true
    }

    /// Gives a whole local a new value.
    pub(super) fn assign(&mut self, local: LocalId, value: Value) {
        let borrows = |base: LocalId| base == local || self.routine.locals[base.index()].owner == Some(local);
        let is_part_of_it = self.shape(value.ty).is_counted() && value.place.base().is_some_and(borrows);
        let value = if is_part_of_it { self.own(value) } else { value };
        self.initialise(Place::local(local), true, value);
    }

    /// Replaces the value at a place.
    pub(super) fn store(&mut self, place: Place, value: Value) {
        let shape = self.shape(value.ty);
        if let Space::Local(local) = place.space
            && let Local { size, counted, .. } = self.routine.locals[local.index()]
            && size as usize == shape.size
            && counted.is_none_or(|whole| whole == shape)
        {
            return self.assign(local, value);
        }
        if !shape.is_counted() {
            return self.initialise(place, false, value);
        }
        let value = self.own(value);
        shape.counted.iter().for_each(|&offset| _ = self.emit(Op::Release, &[place.plus(offset)]));
        let copy = self.emit(Op::Copy(shape.size as u32), &[value.place]);
        (copy.out, copy.consumes) = (Some(place), 1);
    }

    /// A value of `ty` that is `parts` side by side.
    pub(super) fn compose(&mut self, ty: Type, parts: &[Value]) -> Value {
        let known: Option<Vec<&[Slot]>> =
            parts.iter().map(|&part| self.known(part).filter(|_| self.is_plain(part))).collect();
        if let Some(slots) = known.map(|slots| slots.concat()) {
            return self.constant(ty, &slots);
        }
        let local = self.local(ty);
        self.define(local, Op::Declare, &[]);
        let mut offset = 0;
        for &part in parts {
            self.initialise(Place::local(local).plus(offset), false, part);
            offset += self.size(part.ty);
        }
        Value::fresh(local, ty)
    }

    pub(super) fn primitive(&mut self, primitive: Primitive, ty: Type, operands: &[Value]) -> Value {
        let known: Option<SmallVec<[&[Slot]; 3]>> = operands.iter().map(|&operand| self.known(operand)).collect();
        if let Some(result) = known.and_then(|known| primitive.fold(&known)) {
            return self.constant(ty, &result[..self.shape(ty).size]);
        }
        let places: SmallVec<[Place; 3]> = operands.iter().map(|&operand| self.operand(operand)).collect();
        self.compute(ty, Op::Primitive(primitive), &places)
    }

    pub(super) fn helper_op(&self, helper: Helper, result: Type) -> Op {
        let Helper { thunk, shapes: [first, second], number, closure } = helper;
        let shapes = [first, second, Type::NOTHING].map(|ty| self.shape(ty));
        let (result, (reach, changes)) = (self.shape(result), helpers::traits_of(thunk));
        let bare = CallSite::bare(thunk, self.compiler.shapes);
        Op::Thunk(Box::new(CallSite { closure, shapes, result, number, changes, reach, ..bare }))
    }

    pub(super) fn helper(&mut self, helper: Helper, result: Type, operands: &[Value]) -> Value {
        self.thunk(self.helper_op(helper, result), result, operands)
    }

    /// The place that a helper gives a pointer to, inside its first operand if `is_inside`.
    pub(super) fn helper_pointer(&mut self, helper: Helper, operands: &[Value], is_inside: bool) -> Place {
        let places = self.thunk_operands(operands);
        self.point(self.helper_op(helper, Type::INT), &places, is_inside.then(|| places[0]))
    }

    pub(super) fn thunk(&mut self, op: Op, result: Type, operands: &[Value]) -> Value {
        let places = self.thunk_operands(operands);
        self.compute(result, op, &places)
    }

    /// A thunk takes three places, so the operands from the third on are packed together.
    fn thunk_operands(&mut self, operands: &[Value]) -> SmallVec<[Place; 3]> {
        let mut places = SmallVec::new();
        let separate = if operands.len() > 3 { 2 } else { operands.len() };
        places.extend(operands.first().map(|first| self.in_place(first.place)));
        places.extend(operands[..separate].iter().skip(1).map(|&operand| self.operand(operand)));
        if let rest @ [_, ..] = &operands[separate..] {
            let packed = self.raw_local(rest.iter().map(|operand| self.size(operand.ty)).sum(), None);
            self.define(packed, Op::Declare, &[]);
            places.push(Place::local(packed));
            let mut offset = 0;
            for operand in rest {
                let size = self.size(operand.ty);
                self.emit(Op::Copy(size), &[operand.place]).out = Some(Place::local(packed).plus(offset));
                offset += size;
            }
            places.extend(rest.iter().filter(|it| self.shape(it.ty).is_counted()).map(|operand| operand.place));
        }
        places
    }

    /// Puts values where the next call's frame starts, and gives their places.
    pub(super) fn pass(&mut self, arguments: &[Value]) -> SmallVec<[Place; 3]> {
        let mut offset = 0;
        let mut places = SmallVec::new();
        for &argument in arguments {
            // A value that was computed since the last call can be computed right there.
            let undisturbed =
                |local: &LocalId| argument.hold == Hold::Fresh && self.births[local.index()] >= self.last_call;
            let local = argument.place.base().filter(undisturbed).unwrap_or_else(|| {
                let local = self.local(argument.ty);
                self.initialise(Place::local(local), true, argument.fixed());
                local
            });
            self.routine.locals[local.index()].position = Position::Outgoing(offset);
            offset += self.size(argument.ty);
            places.extend((self.size(argument.ty) > 0).then_some(Place::local(local)));
        }
        places
    }

    /// Emits an instruction that consumes what was passed to it, after its `leading` operands.
    pub(super) fn consume(&mut self, op: Op, result: Type, leading: &[Place], passed: &[Place]) -> Value {
        let value = self.compute(result, op, &[leading, passed].concat());
        let last = self.routine.code.last_mut().expect("it has just been emitted");
        last.consumes = passed.len() as u32;
        last.pauses = match last.op {
            // A call from the host runs any frames itself.
            Op::Call(callee) => self.active.id.is_some() && self.compiler.pauses(callee),
            _ => matches!(last.op, Op::Suspend),
        };
        self.last_call = self.routine.code.len();
        value
    }
}
