//! What each instruction does. One generic handler is made for each operation and each mix of operand spaces.

use std::marker::PhantomData;
use std::sync::atomic::{Ordering, compiler_fence};

use super::{Exit, Instruction, Registers};
use crate::Fault;
use crate::compile::primitives::{Compute, Test};
use crate::registry::CallSite;
use crate::value::{self, Shape, Slot, heap, list};
use crate::world::Instance;

/// Where an operand's offset counts from.
pub(super) type Mode = u8;
pub(super) const FRAME: Mode = 0;
pub(super) const MACHINE: Mode = 1;
pub(super) const WORLD: Mode = 2;
/// The offset is that of a pointer in the frame.
pub(super) const POINTER: Mode = 3;
pub(super) const ENTITY: Mode = 4;

/// The state that stays in the processor's registers.
#[derive(Clone, Copy)]
pub(super) struct At {
    instruction: *const Instruction,
    frame: *mut Slot,
    machine: Instance,
    registers: *mut Registers,
}

pub(super) enum Stop {
    Fault(Fault),
    Exit(Exit),
}

impl From<Fault> for Stop {
    #[inline(always)]
    fn from(fault: Fault) -> Stop {
        Stop::Fault(fault)
    }
}

type Outcome = Result<At, Stop>;

pub(super) trait Operation {
    /// Whether `b` and `c` hold what to add to `a` and `out` when those are pointers.
    const DISPLACED: bool = false;

    /// Takes the places of `a`, `b`, `c` and `out`.
    ///
    /// # Safety
    /// See the interpreter's rules.
    unsafe fn run(at: At, instruction: &Instruction, places: [*mut Slot; 4]) -> Outcome;
}

pub(super) unsafe fn handler<O: Operation, const A: Mode, const B: Mode, const C: Mode, const OUT: Mode>(
    instruction: *const Instruction,
    frame: *mut Slot,
    machine: Instance,
    registers: *mut Registers,
) -> Exit {
    let at = At { instruction, frame, machine, registers };
    // SAFETY: see the interpreter's rules.
    unsafe {
        let current = &*instruction;
        let displacement = |field| if O::DISPLACED { field } else { 0 };
        let places = [
            at.place::<A>(current.a, displacement(current.b)),
            at.place::<B>(current.b, 0),
            at.place::<C>(current.c, 0),
            at.place::<OUT>(current.out, displacement(current.c)),
        ];
        match O::run(at, current, places) {
            Ok(next) => next.dispatch(),
            Err(Stop::Exit(exit)) => exit,
            Err(Stop::Fault(fault)) => raise(instruction, frame, fault, registers),
        }
    }
}

#[cold]
#[inline(never)]
unsafe fn raise(instruction: *const Instruction, frame: *mut Slot, fault: Fault, registers: *mut Registers) -> Exit {
    // SAFETY: the registers outlive the run.
    unsafe {
        ((*registers).instruction, (*registers).stopped_frame, (*registers).fault) = (instruction, frame, Some(fault))
    };
    Exit::Faulted
}

impl At {
    #[inline(always)]
    unsafe fn dispatch(self) -> Exit {
        let At { instruction, frame, machine, registers } = self;
        // SAFETY: see the interpreter's rules.
        unsafe {
            #[cfg(tail_calls)]
            return ((*instruction).handler)(instruction, frame, machine, registers);
            #[cfg(not(tail_calls))]
            {
                ((*registers).instruction, (*registers).stopped_frame, (*registers).machine) =
                    (instruction, frame, machine);
                Exit::Continue
            }
        }
    }

    #[inline(always)]
    unsafe fn place<const MODE: Mode>(self, offset: u32, displacement: u32) -> *mut Slot {
        let offset = offset as usize;
        match MODE {
            FRAME => self.frame.wrapping_byte_add(offset),
            MACHINE => self.machine.slots().wrapping_byte_add(offset),
            WORLD => self.registers.cast::<Slot>().wrapping_byte_add(offset),
            POINTER => {
                // SAFETY: the compiler put a pointer there.
                unsafe { *self.frame.byte_add(offset).cast::<*mut Slot>() }.wrapping_byte_add(displacement as usize)
            }
            _ => self.machine.entity.slots().wrapping_byte_add(offset),
        }
    }

    #[inline(always)]
    fn next(self) -> Outcome {
        Ok(At { instruction: self.instruction.wrapping_add(1), ..self })
    }

    /// Goes to the instruction's `wide`, after spending its `c` if the jump is `CHARGED`.
    #[inline(always)]
    unsafe fn jump<const CHARGED: bool>(self, instruction: &Instruction) -> Outcome {
        // Keeps this a branch, which the processor predicts, and not a select, which the next handler would wait for.
        compiler_fence(Ordering::SeqCst);
        if CHARGED {
            // SAFETY: the registers outlive the run.
            value::spend(unsafe { &mut (*self.registers).fuel }, instruction.c as usize)?;
        }
        Ok(At { instruction: instruction.wide as *const Instruction, ..self })
    }
}

/// Declares operations. In each body, the names after `at` and the instruction are the places of `a`, `b`, `c` and `out`.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $(<$(const $constant:ident: $kind:ty),*>)? $([$displaced:ident])?
        |$at:ident, $instruction:pat_param, $places:pat_param| $body:expr;)*) => {$(
        $(#[$doc])*
        pub(super) struct $name $(<$(const $constant: $kind),*>)?;

        impl $(<$(const $constant: $kind),*>)? Operation for $name $(<$($constant),*>)? {
            $(const $displaced: bool = true;)?

            #[inline(always)]
            #[allow(unused_unsafe, unused_variables, reason = "not every operation touches memory or goes on")]
            unsafe fn run($at: At, $instruction: &Instruction, $places: [*mut Slot; 4]) -> Outcome {
                // SAFETY: see the interpreter's rules.
                unsafe { $body }
            }
        }
    )*};
}

/// A `SIZE` of zero means that the size is in the instruction.
#[inline(always)]
unsafe fn copy<const SIZE: usize>(from: *const Slot, to: *mut Slot, size: usize) {
    // SAFETY: see the interpreter's rules.
    unsafe { if SIZE == 0 { std::ptr::copy(from, to, size) } else { value::copy(from, to, SIZE) } }
}

/// The address of an element. The low half of `wide` is the stride in bytes.
#[inline(always)]
unsafe fn element(list: Slot, index: Slot, instruction: &Instruction) -> Result<*mut Slot, Fault> {
    // SAFETY: see the interpreter's rules.
    let length = unsafe { list::length(list) };
    if index as usize >= length {
        return Err(Fault::index(index as i64, length));
    }
    Ok(list::elements(list).wrapping_byte_add(index as usize * instruction.wide as u32 as usize))
}

/// The same, in a list that is unshared. If it isn't, this makes it so and asks for the instruction to run again.
#[inline(always)]
unsafe fn element_mut(
    at: At,
    list: *mut Slot,
    index: Slot,
    instruction: &Instruction,
) -> Result<Option<*mut Slot>, Fault> {
    // SAFETY: see the interpreter's rules. A list that has an element isn't null.
    unsafe {
        let element = element(*list, index, instruction)?;
        if list::is_unshared(*list) {
            return Ok(Some(element));
        }
        list::unshare(list, &mut (*at.registers).fuel).map(|()| None)
    }
}

/// Makes the checks that every call makes, for a callee whose frame starts at `frame` and whose cost is in `c`.
#[inline(always)]
unsafe fn enter(at: At, frame: *mut Slot, instruction: &Instruction) -> Outcome {
    // SAFETY: the registers outlive the run.
    value::spend(unsafe { &mut (*at.registers).fuel }, instruction.c as usize)?;
    Ok(At { instruction: instruction.wide as *const Instruction, frame, ..at })
}

/// The call says where the caller's frame is, and where in it the result goes.
#[inline(always)]
unsafe fn give_back<const SIZE: usize>(at: At, result: *const Slot, size: usize, is_counted: bool) -> Outcome {
    // SAFETY: see the interpreter's rules.
    unsafe {
        let call = *at.frame.sub(1) as *const Instruction;
        let frame = at.frame.byte_sub((*call).a as usize);
        (*at.registers).calls_left += i64::from(is_counted);
        if SIZE > 0 || size > 0 {
            copy::<SIZE>(result, frame.byte_add((*call).out as usize), size);
        }
        At { instruction: call, frame, ..at }.next()
    }
}

pub(super) struct Pure<C>(PhantomData<C>);

impl<C: Compute> Operation for Pure<C> {
    #[inline(always)]
    unsafe fn run(at: At, _: &Instruction, [a, b, _, out]: [*mut Slot; 4]) -> Outcome {
        // SAFETY: see the interpreter's rules.
        unsafe { C::compute(out, [a, b]) }?;
        at.next()
    }
}

operations! {
    Jump<const CHARGED: bool> |at, instruction, _| at.jump::<CHARGED>(instruction);

    Branch<const TEST: usize, const CHARGED: bool> |at, instruction, [a, b, ..]| {
        if Test::ALL[TEST].holds(*a, *b) { at.jump::<CHARGED>(instruction) } else { at.next() }
    };

    /// The counter is below the limit of a range that excludes it, so adding one can't overflow.
    Step<const INCLUSIVE: bool> |at, instruction, [counter, limit, ..]| {
        let (old, limit) = (*counter as i64, *limit as i64);
        let new = old.wrapping_add(1);
        *counter = new as Slot;
        if (if INCLUSIVE { old } else { new }) < limit { at.jump::<true>(instruction) } else { at.next() }
    };

    /// `wide` points to the first case's number and then the targets, of which `b` is the last. `c` is the cost.
    Switch<const CHARGED: bool> |at, instruction, [value, ..]| {
        if CHARGED {
            value::spend(&mut (*at.registers).fuel, instruction.c as usize)?;
        }
        let table = instruction.wide as *const u64;
        let case = (*value).wrapping_sub(*table).min(instruction.b.into());
        Ok(At { instruction: *table.add(1 + case as usize) as *const Instruction, ..at })
    };

    /// `wide` is the size.
    Move<const SIZE: usize> [DISPLACED] |at, instruction, [from, _, _, to]| {
        copy::<SIZE>(from, to, instruction.wide as usize);
        at.next()
    };

    /// `wide` is the size.
    Zero |at, instruction, [.., out]| {
        out.write_bytes(0, instruction.wide as usize);
        at.next()
    };

    Retain [DISPLACED] |at, _, [slot, ..]| {
        heap::retain(*slot);
        at.next()
    };

    Release [DISPLACED] |at, _, [slot, ..]| {
        heap::release(*slot);
        at.next()
    };

    Address [DISPLACED] |at, _, [place, _, _, out]| {
        *out = place as Slot;
        at.next()
    };

    ListLength |at, _, [list, _, _, out]| {
        *out = list::length(*list) as Slot;
        at.next()
    };

    /// `c` is the offset in the element, and the high half of `wide` the size.
    ListGet<const SIZE: usize> |at, instruction, [list, index, _, out]| {
        let from = element(*list, *index, instruction)?.byte_add(instruction.c as usize);
        copy::<SIZE>(from, out, (instruction.wide >> 32) as usize);
        at.next()
    };

    /// `out` is the offset in the element, and the high half of `wide` the size.
    ListSet<const SIZE: usize> |at, instruction, [list, index, value, _]| {
        let Some(element) = element_mut(at, list, *index, instruction)? else { return Ok(at) };
        copy::<SIZE>(value, element.byte_add(instruction.out as usize), (instruction.wide >> 32) as usize);
        at.next()
    };

    ListAddress |at, instruction, [list, index, _, out]| {
        let Some(element) = element_mut(at, list, *index, instruction)? else { return Ok(at) };
        *out = element as Slot;
        at.next()
    };

    /// `wide` points to the element's shape.
    ListPush<const SIZE: usize> |at, instruction, [place, value, ..]| {
        let shape = &*(instruction.wide as *const Shape);
        let list = list::prepare(place, shape, 1, &mut (*at.registers).fuel)?;
        let (size, length) = (if SIZE == 0 { shape.size } else { SIZE }, (*list).length);
        (*list).length = length + 1;
        copy::<SIZE>(value, list::elements(list as Slot).add(length * size), size);
        at.next()
    };

    EntityAddress |at, _, [handle, _, _, out]| {
        *out = (*(*at.registers).engine).entities.living(crate::Handle(*handle))?.slots() as Slot;
        at.next()
    };

    Become |at, _, [machine, ..]| At { machine: Instance::at(*machine as *mut Slot), ..at }.next();

    /// `wide` points to the call's site.
    Thunk |at, instruction, [a, b, c, out]| {
        let site = &*(instruction.wide as *const CallSite);
        ((*at.registers).machine, (*at.registers).top) = (at.machine, at.frame.add(site.frame));
        (site.thunk)(site, at.registers, out, a, b, c)?;
        at.next()
    };

    /// `a` is the callee's frame, below which goes the address of this instruction.
    Call<const COUNTED: bool> |at, instruction, [frame, ..]| {
        let registers = &mut *at.registers;
        registers.calls_left -= i64::from(COUNTED);
        if (COUNTED && registers.calls_left < 0) || frame > registers.stack_limit {
            return Err(Fault::too_deep().into());
        }
        *frame.sub(1) = at.instruction as Slot;
        if COUNTED { enter(at, frame, instruction) } else { At { frame, ..at }.jump::<false>(instruction) }
    };

    /// `a` is where the arguments are, and `b` their size.
    TailCall |at, instruction, [arguments, ..]| {
        let next = enter(at, at.frame, instruction)?;
        value::copy(arguments, at.frame, instruction.b as usize);
        Ok(next)
    };

    /// `wide` is the size.
    Return<const SIZE: usize, const COUNTED: bool> |at, instruction, [result, ..]| {
        give_back::<SIZE>(at, result, instruction.wide as usize, COUNTED)
    };

    /// `wide` points to the routine's gate, `b` is this one's number, `c` is the size of the result, and `out` tells
    /// whether a call of it is counted.
    Gate<const CALLED: bool> |at, instruction, _| {
        let gate = &*(instruction.wide as *const crate::native::Gate);
        let Some(exit) = gate.pass(instruction.b.into(), at.frame, at.machine, at.registers) else { return at.next() };
        if CALLED && exit == Exit::Yes {
            return give_back::<0>(at, at.frame, instruction.c as usize, instruction.out > 0);
        }
        if CALLED && exit == Exit::Faulted {
            (*at.registers).stopped_frame = at.frame;
        }
        Err(Stop::Exit(exit))
    };

    Finish<const ANSWER: bool> |at, _, _| Err(Stop::Exit(if ANSWER { Exit::Yes } else { Exit::No }));

    Suspend |at, _, _| {
        ((*at.registers).instruction, (*at.registers).stopped_frame) = (at.instruction, at.frame);
        Err(Stop::Exit(Exit::Suspended))
    };
}
