//! Turns typed code into the interpreter's instructions.

use std::ops::Range;

use super::handlers::*;
use super::{Handler, Instruction};
use crate::compile::Compiled;
use crate::compile::ir::{self, Element, Op, Place, Routine, RoutineId, SiteId, Space};
use crate::compile::primitives::{Compute, Visitor};
use crate::native::Native;
use crate::registry::CallSite;
use crate::value::{Shape, Slot};

const SLOT: u32 = size_of::<Slot>() as u32;

/// The handler of an operation for the modes of `a`, `b`, `c` and `out`, given the modes that each may have.
macro_rules! select {
    ($operation:ty, $modes:ident: $($sets:tt)*) => { select!(@next $operation, $modes, 0, [], [$($sets)*]) };
    (@next $operation:ty, $modes:ident, $index:expr, [$($chosen:ident)*], []) => {
        handler::<$operation, $($chosen),*> as Handler
    };
    (@next $operation:ty, $modes:ident, $index:expr, $chosen:tt, [$set:tt $($rest:tt)*]) => {
        select!(@set $set, $operation, $modes, $index, $chosen, [$($rest)*])
    };
    (@set frame, $($tail:tt)*) => { select!(@each [FRAME], $($tail)*) };
    (@set direct, $($tail:tt)*) => { select!(@each [FRAME MACHINE WORLD], $($tail)*) };
    (@set in_place, $($tail:tt)*) => { select!(@each [FRAME MACHINE WORLD POINTER], $($tail)*) };
    (@set any, $($tail:tt)*) => { select!(@each [FRAME MACHINE WORLD POINTER ENTITY], $($tail)*) };
    (@each [$($mode:ident)*], $operation:ty, $modes:ident, $index:expr, $chosen:tt, $rest:tt) => {
        match $modes[$index] {
            $($mode => select!(@with $mode, $operation, $modes, $index, $chosen, $rest),)*
            _ => unreachable!("the compiler keeps each operand in a space that its instruction reaches"),
        }
    };
    (@with $mode:ident, $operation:ty, $modes:ident, $index:expr, [$($chosen:ident)*], $rest:tt) => {
        select!(@next $operation, $modes, $index + 1, [$($chosen)* $mode], $rest)
    };
}

/// The same, for an operation with forms for one slot, three slots and any number.
macro_rules! select_sized {
    ($operation:ident, $size:expr, $($rest:tt)*) => {
        match $size {
            1 => select!($operation<1>, $($rest)*),
            3 => select!($operation<3>, $($rest)*),
            _ => select!($operation<0>, $($rest)*),
        }
    };
}

/// A whole program's instructions, and the tables that unwinding needs.
#[derive(Default)]
pub(crate) struct Code {
    pub(super) instructions: Vec<Instruction>,
    /// For each instruction, its site and its routine.
    pub(super) origins: Vec<(SiteId, RoutineId)>,
    pub(super) routines: Vec<EncodedRoutine>,
    /// The most slots that any one routine touches.
    pub largest_frame: usize,
    pub pauses: Vec<Pause>,
    pub native: Native,
    /// What instructions point to.
    #[expect(clippy::vec_box, reason = "the sites must not move")]
    call_sites: Vec<Box<CallSite>>,
    tables: Vec<Box<[u64]>>,
}

pub(super) struct EncodedRoutine {
    start: usize,
    pub owned: Box<[OwnedSlot]>,
}

/// A slot of the frame that owns a reference on entry to each of some instructions.
pub(super) struct OwnedSlot {
    pub slot: u32,
    pub during: Range<u32>,
    pub passed: bool,
}

/// Somewhere that a waiting handler's frame can stand.
pub(crate) struct Pause {
    pub instruction: *const Instruction,
    pub routine: RoutineId,
    pub site: SiteId,
    /// What it calls, unless the run itself suspends here.
    pub callee: Option<RoutineId>,
    /// The slots of its frame.
    pub frame: u32,
    /// The locals that are live across it, each with its first slot.
    pub held: Box<[(ir::Local, u32)]>,
}

// SAFETY: it points into its own code, which never changes.
unsafe impl Send for Pause {}
// SAFETY: as above.
unsafe impl Sync for Pause {}

impl Code {
    pub fn new(compiled: &Compiled) -> Code {
        let mut code = Code { native: Native::new(&compiled.routines, compiled.engine), ..Code::default() };
        let mut count = 0;
        for routine in &compiled.routines {
            code.routines.push(EncodedRoutine { start: count, owned: Box::default() });
            count += (code.gate_size() + routine.code.iter().map(|it| code.size_of(it)).sum::<u32>()) as usize;
        }
        // Jumps hold addresses, so the instructions must never move.
        code.instructions.reserve_exact(count);
        for (routine, id) in compiled.routines.iter().zip((0..).map(RoutineId)) {
            code.add(compiled, routine, id);
        }
        code
    }

    #[inline(always)]
    pub fn entry(&self, routine: RoutineId) -> *const Instruction {
        self.instructions.as_ptr().wrapping_add(self.routines[routine.0 as usize].start)
    }

    /// The index in [`Code::pauses`] of an instruction at which a waiting handler has a frame.
    pub fn pause_at(&self, instruction: *const Instruction) -> usize {
        self.pauses.partition_point(|pause| pause.instruction < instruction)
    }

    fn gate_size(&self) -> u32 {
        u32::from(!self.native.gates.is_empty())
    }

    fn size_of(&self, instruction: &ir::Instruction) -> u32 {
        u32::from(makes_code(&instruction.op)) + u32::from(instruction.pauses) * self.gate_size()
    }

    /// The index of the instruction that each of a routine's becomes.
    pub fn positions(&self, id: RoutineId, routine: &Routine) -> impl Iterator<Item = u32> {
        let start = self.routines[id.0 as usize].start as u32 + self.gate_size();
        routine.code.iter().scan(start, |next, it| Some(std::mem::replace(next, *next + self.size_of(it))))
    }

    pub fn instruction(&self, index: usize) -> *const Instruction {
        self.instructions.as_ptr().wrapping_add(index)
    }

    /// The site of the thunk at an index.
    pub fn call_site(&self, index: usize) -> *const CallSite {
        self.instructions[index].wide as *const CallSite
    }

    fn add_gate(&mut self, routine: &Routine, id: RoutineId, number: usize) {
        let Some(gate) = self.native.gates.get(id.0 as usize) else { return };
        let modes = [FRAME; 4];
        let handler = match routine.is_called {
            true => select!(Gate<true>, modes: frame frame frame frame),
            false => select!(Gate<false>, modes: frame frame frame frame),
        };
        let (b, c, out) = (number as u32, routine.result.0, u32::from(!routine.is_free));
        self.instructions.push(Instruction { handler, a: 0, b, c, out, wide: std::ptr::from_ref(gate) as u64 });
        self.origins.push((SiteId(0), id));
    }

    fn add(&mut self, compiled: &Compiled, routine: &Routine, id: RoutineId) {
        let mut labels = vec![0; routine.label_count as usize];
        self.add_gate(routine, id, 0);
        // Where the instructions before each end, not counting a gate.
        let mut ends = vec![self.instructions.len() as u32];
        for (instruction, here) in routine.code.iter().zip(self.positions(id, routine)) {
            if let Op::Label(label) = instruction.op {
                labels[label.0 as usize] = self.instruction(here as usize) as u64;
            }
            ends.push(here + u32::from(makes_code(&instruction.op)));
        }
        let (encoder, earlier_pauses) = (Encoder { compiled, routine, labels }, self.pauses.len());
        for instruction in routine.code.iter().filter(|instruction| makes_code(&instruction.op)) {
            let encoded = encoder.encode(instruction, self);
            self.instructions.push(encoded);
            self.origins.push((instruction.site, id));
            if instruction.pauses {
                let held = routine.held[self.pauses.len() - earlier_pauses].iter();
                self.pauses.push(Pause {
                    instruction: self.instruction(self.instructions.len() - 1),
                    routine: id,
                    site: instruction.site,
                    callee: if let Op::Call(callee) = instruction.op { Some(callee) } else { None },
                    frame: routine.frame,
                    held: held.map(|&it| (routine.locals[it.index()].clone(), routine.slot_of(it))).collect(),
                });
                self.add_gate(routine, id, self.pauses.len() - earlier_pauses);
            }
        }
        let slots = routine.owned.iter().flat_map(|owned| {
            let (first, during) = (routine.slot_of(owned.local), ends[owned.start as usize]..ends[owned.end as usize]);
            let offsets = routine.locals[owned.local.index()].counted.iter().flat_map(|shape| shape.counted.iter());
            offsets.map(move |offset| OwnedSlot { slot: first + offset, during: during.clone(), passed: owned.passed })
        });
        self.routines[id.0 as usize].owned = slots.collect();
        self.largest_frame = self.largest_frame.max(routine.extent as usize);
    }
}

fn makes_code(op: &Op) -> bool {
    !matches!(op, Op::Label(_) | Op::Declare)
}

struct PrimitiveHandler([Mode; 4]);

impl Visitor for PrimitiveHandler {
    type Result = Handler;

    fn visit<C: Compute>(self) -> Handler {
        let modes = self.0;
        if const { C::OPERANDS == 1 } {
            select!(Pure<C>, modes: direct frame frame direct)
        } else {
            select!(Pure<C>, modes: direct direct frame direct)
        }
    }
}

fn branch_handler<const CHARGED: bool>(test: usize, modes: [Mode; 4]) -> Handler {
    macro_rules! by_test {
        ($($index:literal)*) => {
            match test {
                $($index => select!(Branch<$index, CHARGED>, modes: direct direct frame frame),)*
                _ => unreachable!("there are ten tests"),
            }
        };
    }
    by_test!(0 1 2 3 4 5 6 7 8 9)
}

struct Encoder<'a> {
    compiled: &'a Compiled,
    routine: &'a Routine,
    /// The address of each label.
    labels: Vec<u64>,
}

impl Encoder<'_> {
    fn next_frame(&self) -> u32 {
        self.routine.frame + 1
    }

    /// A place's mode, its offset and its displacement, in bytes.
    fn place(&self, place: Option<&Place>) -> (Mode, u32, u32) {
        let Some(&Place { space, offset }) = place else { return (FRAME, 0, 0) };
        let (mode, slot, displacement) = match space {
            Space::Local(local) => (FRAME, self.routine.slot_of(local) + offset, 0),
            Space::Pointer(local) => (POINTER, self.routine.slot_of(local), offset),
            Space::Machine => (MACHINE, offset, 0),
            Space::Entity => (ENTITY, offset, 0),
            Space::World => (WORLD, offset, 0),
            Space::Constant => (WORLD, self.compiled.constants_start + offset, 0),
        };
        (mode, slot * SLOT, displacement * SLOT)
    }

    fn encode(&self, source: &ir::Instruction, code: &mut Code) -> Instruction {
        let operand =
            |index| source.operands.get(index).filter(|_| !matches!(source.op, Op::Call(_) | Op::TailCall(..)));
        let places = [operand(0), operand(1), operand(2), source.out.as_ref()].map(|place| self.place(place));
        let (modes, [mut a, mut b, mut c, mut out]) = (places.map(|place| place.0), places.map(|place| place.1));
        if let Op::Copy(_) | Op::Retain | Op::Release | Op::Address = source.op {
            (b, c) = (places[0].2, places[3].2);
        }
        if let [label] = source.op.targets() {
            c = source.cost;
            debug_assert!(self.labels[label.0 as usize] != 0, "a jump to a label that is never bound");
        }
        let target = || self.labels[source.op.targets()[0].0 as usize];
        let strided = |Element { stride, size, .. }| u64::from(stride * SLOT) | u64::from(size) << 32;
        let (handler, wide) = match &source.op {
            Op::Label(_) | Op::Declare | Op::Clone(_) => unreachable!("these make no code, or have been rewritten"),
            Op::Jump(_) if source.cost == 0 => (select!(Jump<false>, modes: frame frame frame frame), target()),
            Op::Jump(_) => (select!(Jump<true>, modes: frame frame frame frame), target()),
            Op::Branch(test, _) if source.cost == 0 => (branch_handler::<false>(*test as usize, modes), target()),
            Op::Branch(test, _) => (branch_handler::<true>(*test as usize, modes), target()),
            Op::Step { inclusive: false, .. } => (select!(Step<false>, modes: frame frame frame frame), target()),
            Op::Step { inclusive: true, .. } => (select!(Step<true>, modes: frame frame frame frame), target()),
            Op::Switch { first, labels } => {
                (b, c) = (labels.len() as u32 - 1, source.cost);
                let table =
                    std::iter::once(*first as u64).chain(labels.iter().map(|label| self.labels[label.0 as usize]));
                (
                    if source.cost == 0 {
                        select!(Switch<false>, modes: direct frame frame frame)
                    } else {
                        select!(Switch<true>, modes: direct frame frame frame)
                    },
                    code.tables.push_mut(table.collect()).as_ptr() as u64,
                )
            }
            &Op::Copy(size) => (select_sized!(Move, size, modes: any frame frame any), size.into()),
            &Op::Zero(size) => (select!(Zero, modes: frame frame frame direct), size.into()),
            Op::Retain => (select!(Retain, modes: any frame frame frame), 0),
            Op::Release => (select!(Release, modes: any frame frame frame), 0),
            Op::Address => (select!(Address, modes: any frame frame frame), 0),
            Op::Primitive(primitive) => (primitive.visit(PrimitiveHandler(modes)), 0),
            Op::ListLength => (select!(ListLength, modes: in_place frame frame direct), 0),
            &Op::ListGet(element) => {
                c = element.offset * SLOT;
                (select_sized!(ListGet, element.size, modes: in_place direct frame direct), strided(element))
            }
            &Op::ListSet(element) => {
                out = element.offset * SLOT;
                (select_sized!(ListSet, element.size, modes: in_place direct direct frame), strided(element))
            }
            Op::ListAddress { stride } => {
                (select!(ListAddress, modes: in_place direct frame frame), (stride * SLOT).into())
            }
            Op::ListPush(shape) => (
                select_sized!(ListPush, shape.size, modes: in_place direct frame frame),
                std::ptr::from_ref::<Shape>(shape) as u64,
            ),
            Op::EntityAddress => (select!(EntityAddress, modes: direct frame frame frame), 0),
            Op::Become => (select!(Become, modes: frame frame frame frame), 0),
            Op::Thunk(site) => {
                let site = code
                    .call_sites
                    .push_mut(Box::new(CallSite { frame: self.next_frame() as usize, ..(**site).clone() }));
                (select!(Thunk, modes: in_place direct direct direct), std::ptr::from_ref::<CallSite>(site) as u64)
            }
            &Op::Call(callee) | &Op::TailCall(callee, _) => {
                (a, c) = (self.next_frame() * SLOT, self.compiled.routines[callee.0 as usize].cost);
                let handler = match source.op {
                    Op::TailCall(_, size) => {
                        b = size;
                        select!(TailCall, modes: frame frame frame frame)
                    }
                    _ if self.compiled.routines[callee.0 as usize].is_free => {
                        select!(Call<false>, modes: frame frame frame frame)
                    }
                    _ => select!(Call<true>, modes: frame frame frame frame),
                };
                (handler, code.entry(callee) as u64)
            }
            &Op::Return(size) => {
                let handler = match size {
                    0 if self.routine.is_free => select!(Return<0, false>, modes: direct frame frame frame),
                    _ if self.routine.is_free => select!(Return<1, false>, modes: direct frame frame frame),
                    1 => select!(Return<1, true>, modes: direct frame frame frame),
                    3 => select!(Return<3, true>, modes: direct frame frame frame),
                    _ => select!(Return<0, true>, modes: direct frame frame frame),
                };
                (handler, size.into())
            }
            Op::Finish(false) => (select!(Finish<false>, modes: frame frame frame frame), 0),
            Op::Finish(true) => (select!(Finish<true>, modes: frame frame frame frame), 0),
            Op::Suspend => (select!(Suspend, modes: frame frame frame frame), self.routine.frame.into()),
        };
        Instruction { handler, a, b, c, out, wide }
    }
}
