//! Turns typed code into the interpreter's instructions.

use super::accumulators::{Address, Contents, Kind};
use super::dispatch::{ENTITY, FRAME, HELD, MACHINE, Mode, Moded, POINTER, WORLD};
use super::handlers::*;
use super::select::{Alone, Choice, Then, select, with_modes};
use super::{Code, Instruction};
use crate::compile::Compiled;
use crate::compile::ir::{self, Access, Element, Op, Place, Routine, Space};
use crate::compile::operand::Operand;
use crate::compile::primitives::{Compute, Primitive, Visitor};
use crate::registry::CallSite;
use crate::value::{Shape, Slot};

const SLOT: u32 = size_of::<Slot>() as u32;

/// As `select!`, for an operation that has a form for each kind of value.
macro_rules! select_kind {
    ($operation:ident $(<$flag:literal>)?, $kind:expr, $($rest:tt)*) => {
        match $kind {
            Kind::Int => select!($operation<i64 $(, $flag)?>, $($rest)*),
            Kind::Floats(1) => select!($operation<f64 $(, $flag)?>, $($rest)*),
            Kind::Floats(2) => select!($operation<Two $(, $flag)?>, $($rest)*),
            Kind::Floats(_) => select!($operation<Three $(, $flag)?>, $($rest)*),
            Kind::Other => select!($operation<() $(, $flag)?>, $($rest)*),
        }
    };
}

fn result_kind(routine: &Routine) -> Kind {
    Kind::of(routine.result.0, routine.result.1 & 1 == 1)
}

fn kind_of<T: Operand>() -> Kind {
    Kind::of(T::SLOTS, T::IS_FLOAT)
}

pub(super) fn gate(gate: &crate::native::Gate, routine: &Routine, number: usize) -> (Instruction, Choice) {
    let modes = [FRAME; 4];
    let choice = match routine.is_called {
        true => select_kind!(Gate<true>, result_kind(routine), modes: _ _ _ _),
        false => select!(Gate<(), false>, modes: _ _ _ _),
    };
    let (b, c, out) = (number as u32, routine.result.0, 0);
    (Instruction { handler: choice.handler, a: 0, b, c, out, wide: std::ptr::from_ref(gate) as u64 }, choice)
}

/// The kinds of a primitive's operands and result.
struct Kinds;

impl Visitor for Kinds {
    type Result = [Kind; 4];

    fn visit<C: Compute>(self) -> [Kind; 4] {
        [kind_of::<C::A>(), kind_of::<C::B>(), kind_of::<C::C>(), kind_of::<C::Out>()]
    }
}

struct PrimitiveChoice([Mode; 4]);

impl Visitor for PrimitiveChoice {
    type Result = Choice;

    fn visit<C: Compute>(self) -> Choice {
        let modes = self.0;
        if const { C::B::SLOTS == 0 } {
            select!(Pure<C>, modes: value _ _ direct)
        } else if const { C::C::SLOTS == 0 } {
            select!(Pure<C>, modes: value value _ direct)
        } else {
            select!(Pure<C>, modes: value direct value _)
        }
    }
}

fn branch<const CHARGED: bool>(test: usize, modes: [Mode; 4]) -> Choice {
    macro_rules! by_test {
        ($($index:literal)*) => {
            match test {
                $($index => select!(Branch<$index, CHARGED>, modes: value value _ _),)*
                _ => unreachable!("there are ten tests"),
            }
        };
    }
    by_test!(0 1 2 3 4 5 6 7 8 9)
}

pub(super) struct Encoder<'a> {
    compiled: &'a Compiled,
    routine: &'a Routine,
    /// The address of each label, and whether anything jumps to it.
    labels: Vec<u64>,
    is_target: Vec<bool>,
    contents: Contents,
}

impl<'a> Encoder<'a> {
    pub fn new(compiled: &'a Compiled, routine: &'a Routine, labels: Vec<u64>) -> Encoder<'a> {
        Encoder { compiled, routine, labels, is_target: routine.jumped_to(), contents: Contents::default() }
    }

    fn next_frame(&self) -> u32 {
        self.routine.frame + 1
    }

    fn address(&self, Place { space, offset }: Place) -> Address {
        let (mode, slot, displacement) = match space {
            Space::Local(local) => (FRAME, self.routine.slot_of(local) + offset, 0),
            Space::Pointer(local) => (POINTER, self.routine.slot_of(local), offset),
            Space::Machine => (MACHINE, offset, 0),
            Space::Entity => (ENTITY, offset, 0),
            Space::World => (WORLD, offset, 0),
            Space::Constant => (WORLD, self.compiled.constants_start + offset, 0),
        };
        Address { mode, offset: slot * SLOT, displacement: displacement * SLOT }
    }

    /// The best way to copy a value that these places have, or are to.
    fn kind(&self, size: u32, places: &[Option<Place>]) -> Kind {
        let is_float = |place: Place| match place.space {
            _ if self.contents.holds(self.address(place), Kind::Floats(1)) => true,
            Space::Local(local) => self.routine.locals[local.index()].floats.unbounded_shr(place.offset) & 1 == 1,
            _ => false,
        };
        Kind::of(size, places.iter().flatten().copied().any(is_float))
    }

    /// How an instruction may take each of three operands from an accumulator, and what it leaves in one.
    fn kinds(&self, source: &ir::Instruction) -> [Kind; 4] {
        const NONE: Kind = Kind::Other;
        let operand = |at: usize| source.operands.get(at).copied();
        match &source.op {
            Op::Primitive(primitive) => match primitive.visit(Kinds) {
                [a, b, NONE, out] => [a, b, NONE, out],
                [a, _, c, out] => [a, NONE, c, out],
            },
            Op::Branch(test, _) => {
                let kind = Kind::of(1, test.is_on_floats());
                [kind, kind, NONE, NONE]
            }
            &Op::Copy(size) => {
                let kind = self.kind(size, &[operand(0), source.out]);
                [kind, NONE, NONE, kind]
            }
            Op::ListGet(element) => [Kind::Int, Kind::Int, NONE, self.kind(element.size, &[source.out])],
            Op::ListSet(element) => [NONE, Kind::Int, self.kind(element.size, &[operand(2)]), NONE],
            Op::ListPush(shape) => [NONE, self.kind(shape.size as u32, &[operand(1)]), NONE, NONE],
            Op::ListAddress { .. } | Op::MapFind(..) => [NONE, Kind::Int, NONE, Kind::Int],
            Op::ListLength | Op::Find(..) => [Kind::Int, NONE, NONE, Kind::Int],
            Op::Switch { .. } | Op::Become | Op::Retain => [Kind::Int, NONE, NONE, NONE],
            Op::Address => [NONE, NONE, NONE, Kind::Int],
            Op::Return(_) => [result_kind(self.routine), NONE, NONE, NONE],
            Op::Call(callee) if !source.pauses => {
                [NONE, NONE, NONE, result_kind(&self.compiled.routines[callee.0 as usize])]
            }
            _ => [NONE; 4],
        }
    }

    /// None if it makes no code.
    pub fn encode(&mut self, source: &ir::Instruction, code: &mut Code) -> Option<(Instruction, Choice)> {
        match source.op {
            Op::Label(label) if self.is_target[label.0 as usize] => self.contents.clear(),
            Op::Label(_) | Op::Declare => {}
            _ => {
                let kinds = self.kinds(source);
                let encoded = self.instruction(source, kinds, code);
                if matches!(source.op, Op::Call(_) | Op::MapFind(..)) {
                    self.contents.clear();
                }
                if !matches!(source.op, Op::Branch(..) | Op::Retain) {
                    self.contents.give(source.out.map(|out| self.address(out)), kinds[3]);
                }
                if let Op::ListSet(_) = source.op {
                    self.contents.give(Some(self.address(source.operands[1])), Kind::Int);
                }
                return Some(encoded);
            }
        }
        None
    }

    fn instruction(&self, source: &ir::Instruction, kinds: [Kind; 4], code: &mut Code) -> (Instruction, Choice) {
        let operand = |at: usize| source.operands.get(at).copied().filter(|_| source.op.callee().is_none());
        let places = [operand(0), operand(1), operand(2), source.out];
        let mut addresses = places.map(|place| place.map(|place| self.address(place)).unwrap_or_default());
        // With the accumulator always first, half as many pairs need a handler.
        if matches!(source.op, Op::Primitive(Primitive::AddFloat | Primitive::MultiplyFloat | Primitive::AddVec3))
            && self.contents.holds(addresses[1], kinds[1])
        {
            addresses.swap(0, 1);
        }
        let mode = |at: usize| self.contents.mode(addresses[at], kinds[at]);
        let (modes, [mut a, mut b, mut c, mut out]) =
            ([mode(0), mode(1), mode(2), addresses[3].mode], addresses.map(|address| address.offset));
        if let Op::Copy(_) | Op::Retain | Op::Release | Op::Address = source.op {
            (b, c) = (addresses[0].displacement, addresses[3].displacement);
        }
        if let [label] = source.op.targets() {
            c = source.cost;
            debug_assert!(self.labels[label.0 as usize] != 0, "a jump to a label that is never bound");
        }
        let target = || self.labels[source.op.targets()[0].0 as usize];
        let strided = |Element { stride, size, .. }| u64::from(stride * SLOT) | u64::from(size) << 32;
        let pointer = |shape: &Shape| std::ptr::from_ref(shape) as u64;
        let (choice, wide) = match &source.op {
            Op::Label(_) | Op::Declare | Op::Clone(_) => unreachable!("these make no code, or have been rewritten"),
            Op::Jump(_) if source.cost == 0 => (select!(Jump<false>, modes: _ _ _ _), target()),
            Op::Jump(_) => (select!(Jump<true>, modes: _ _ _ _), target()),
            Op::Branch(test, _) if source.cost == 0 => (branch::<false>(*test as usize, modes), target()),
            Op::Branch(test, _) => (branch::<true>(*test as usize, modes), target()),
            Op::Step { inclusive: false, .. } => (select!(Count<false>, modes: _ _ _ _), target()),
            Op::Step { inclusive: true, .. } => (select!(Count<true>, modes: _ _ _ _), target()),
            Op::Switch { first, labels } => {
                (b, c) = (labels.len() as u32 - 1, source.cost);
                let targets = labels.iter().map(|label| self.labels[label.0 as usize]);
                let table = code.tables.push_mut(std::iter::once(*first as u64).chain(targets).collect());
                let choice = match source.cost {
                    0 => select!(Switch<false>, modes: value _ _ _),
                    _ => select!(Switch<true>, modes: value _ _ _),
                };
                (choice, table.as_ptr() as u64)
            }
            &Op::Copy(size) => (select_kind!(Move, kinds[0], modes: any _ _ place), size.into()),
            &Op::Zero(size) => (select!(Zero, modes: _ _ _ direct), size.into()),
            Op::Retain => (select!(Retain, modes: any _ _ _), 0),
            Op::Release => (select!(Release, modes: place _ _ _), 0),
            Op::Address => (select!(PointTo, modes: place _ _ _), 0),
            Op::Primitive(primitive) => (primitive.visit(PrimitiveChoice(modes)), 0),
            Op::ListLength => (select!(ListLength, modes: collection _ _ direct), 0),
            &Op::ListGet(element) => {
                c = element.offset * SLOT;
                (select_kind!(ListGet, kinds[3], modes: collection value _ direct), strided(element))
            }
            &Op::ListSet(element) => {
                out = element.offset * SLOT;
                (select_kind!(ListSet, kinds[2], modes: in_place value value _), strided(element))
            }
            Op::ListAddress { stride } => (select!(ListAddress, modes: in_place value _ _), (stride * SLOT).into()),
            Op::ListPush(shape) => (select_kind!(ListPush, kinds[1], modes: in_place value _ _), pointer(shape)),
            Op::MapFind(shape, access) => {
                let choice = match access {
                    Access::Try => select!(MapFind<false, false>, modes: in_place value _ _),
                    Access::Read => select!(MapFind<true, false>, modes: in_place value _ _),
                    Access::Write => select!(MapFind<true, true>, modes: in_place value _ _),
                };
                (choice, pointer(shape))
            }
            &Op::Find(machine, access) => {
                let choice = match (machine, access) {
                    (None, Access::Try) => select!(Find<false, false>, modes: value _ _ _),
                    (None, _) => select!(Find<false, true>, modes: value _ _ _),
                    (_, Access::Try) => select!(Find<true, false>, modes: value _ _ _),
                    _ => select!(Find<true, true>, modes: value _ _ _),
                };
                (choice, machine.unwrap_or(0).into())
            }
            Op::Become => (select!(Become, modes: [FRAME HELD] _ _ _), 0),
            Op::Thunk(site) => {
                let site = Box::new(CallSite { frame: self.next_frame() as usize, ..(**site).clone() });
                let site = std::ptr::from_ref::<CallSite>(code.call_sites.push_mut(site));
                (select!(Thunk, modes: in_place direct direct direct), site as u64)
            }
            &Op::Call(id) | &Op::TailCall(id, _) => {
                let callee = &self.compiled.routines[id.0 as usize];
                (a, b, c) = (self.next_frame() * SLOT, source.levels.into(), callee.cost);
                let choice = match source.op {
                    Op::TailCall(_, size) => {
                        b = size;
                        select!(TailCall, modes: _ _ _ _)
                    }
                    _ if callee.is_free => select!(Call<false>, modes: _ _ _ _),
                    _ => select!(Call<true>, modes: _ _ _ _),
                };
                (choice, code.entry(id) as u64)
            }
            &Op::Return(size) => (select_kind!(Return, kinds[0], modes: value _ _ _), size.into()),
            Op::Finish(false) => (select!(Finish<false>, modes: _ _ _ _), 0),
            Op::Finish(true) => (select!(Finish<true>, modes: _ _ _ _), 0),
            Op::Suspend => (select!(Suspend, modes: _ _ _ _), self.routine.frame.into()),
        };
        (Instruction { handler: choice.handler, a, b, c, out, wide }, choice)
    }
}
