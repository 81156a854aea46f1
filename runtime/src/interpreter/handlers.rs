//! What each instruction does. One generic handler is made for each operation and each mix of operand modes.
//!
//! Where an operation has a `T`, that is the size of its value and the accumulator that it goes through. A `()` stands
//! for any number of slots, which the instruction gives.

use std::marker::PhantomData;
use std::sync::atomic::{Ordering, compiler_fence};

use super::dispatch::{At, Operation, Outcome, Place, Stop};
use super::{Exit, Instruction};
use crate::compile::formulas::Vector;
use crate::compile::operand::Operand;
use crate::compile::primitives::{Compute, Test};
use crate::registry::CallSite;
use crate::value::{self, Shape, Slot, heap, list, map};
use crate::world::{Instance, dead_handle};
use crate::{Fault, Handle};

pub(super) type Two = Vector<f64, 2>;
pub(super) type Three = Vector<f64, 3>;

/// Declares operations. In each body, the names after `at` and the instruction are the places of `a`, `b`, `c` and `out`.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $(($type:ident))? $(<$(const $constant:ident: $kind:ty),*>)? $([$displaced:ident])?
        |$at:ident, $instruction:pat_param, $places:pat_param| $body:expr;)*) => {$(
        $(#[$doc])*
        pub(super) struct $name<$($type,)? $($(const $constant: $kind),*)?>(PhantomData<($($type,)?)>);

        impl<$($type: Operand,)? $($(const $constant: $kind),*)?> Operation for $name<$($type,)? $($($constant),*)?> {
            $(const $displaced: bool = true;)?

            #[inline(always)]
            #[allow(unused_unsafe, unused_variables, reason = "not every operation touches memory or goes on")]
            unsafe fn run($at: At, $instruction: &Instruction, $places: [Place; 4]) -> Outcome {
                // SAFETY: see the interpreter's rules.
                unsafe { $body }
            }
        }
    )*};
}

/// Goes to the instruction's `wide`, after spending its `c` if the jump is `CHARGED`.
#[inline(always)]
unsafe fn jump<const CHARGED: bool>(at: At, instruction: &Instruction) -> Outcome {
    // Keeps this a branch, which the processor predicts, and not a select, which the next handler would wait for.
    compiler_fence(Ordering::SeqCst);
    if CHARGED {
        // SAFETY: the registers outlive the run.
        value::spend(unsafe { &mut (*at.registers).fuel }, instruction.c as usize)?;
    }
    Err(Stop::Elsewhere(At { instruction: instruction.wide as *const Instruction, ..at }))
}

/// Copies a value, and goes on.
#[inline(always)]
unsafe fn copy<T: Operand>(at: At, from: Place, to: *mut Slot, size: usize) -> Outcome {
    // SAFETY: see the interpreter's rules.
    unsafe {
        if T::SLOTS > 0 {
            return at.give(from.get::<T>(), Place::at(to));
        }
        if size > 0 {
            std::ptr::copy(from.address, to, size);
        }
    }
    at.next_afresh()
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

/// The same, in a list that is unshared.
#[inline(always)]
unsafe fn element_mut(list: Place, index: Place, instruction: &Instruction) -> Result<*mut Slot, Stop> {
    // SAFETY: see the interpreter's rules. A list that has an element isn't null.
    unsafe {
        let element = element(list.slot(), index.slot(), instruction)?;
        if list::is_unshared(list.slot()) {
            return Ok(element);
        }
        Err(Stop::Retry(|place, _, fuel| list::unshare(place, fuel), list.address))
    }
}

/// The shape that `wide` points to.
#[inline(always)]
unsafe fn shape(instruction: &Instruction) -> &Shape {
    // SAFETY: see the interpreter's rules.
    unsafe { &*(instruction.wide as *const Shape) }
}

/// The call says where the caller's frame is, where in it the result goes, and how many calls it counted as.
#[inline(always)]
unsafe fn give_back<T: Operand>(at: At, result: Place, size: usize) -> Outcome {
    // SAFETY: see the interpreter's rules.
    unsafe {
        let (call, frame) = super::caller(at.frame);
        let frame = frame.cast_mut();
        (*at.registers).calls_left += i64::from((*call).b);
        copy::<T>(At { instruction: call, frame, ..at }, result, frame.byte_add((*call).out as usize), size)
    }
}

pub(super) struct Pure<C>(PhantomData<C>);

impl<C: Compute> Operation for Pure<C> {
    #[inline(always)]
    unsafe fn run(at: At, _: &Instruction, [a, b, c, out]: [Place; 4]) -> Outcome {
        // SAFETY: see the interpreter's rules.
        unsafe { at.give(C::compute(a.get(), b.get(), c.get())?, out) }
    }
}

operations! {
    Jump<const CHARGED: bool> |at, instruction, _| jump::<CHARGED>(at, instruction);

    Branch<const TEST: usize, const CHARGED: bool> |at, instruction, [a, b, ..]| {
        let holds = match const { Test::ALL[TEST] } {
            test if test.is_on_floats() => test.holds(a.get::<f64>().to_bits(), b.get::<f64>().to_bits()),
            test => test.holds(a.slot(), b.slot()),
        };
        if holds { jump::<CHARGED>(at, instruction) } else { at.next() }
    };

    /// The counter is below the limit of a range that excludes it, so adding one can't overflow.
    Count<const INCLUSIVE: bool> |at, instruction, [counter, limit, ..]| {
        let (old, limit) = (counter.get::<i64>(), limit.get::<i64>());
        let new = old.wrapping_add(1);
        new.store(counter.address);
        if (if INCLUSIVE { old } else { new }) < limit { jump::<true>(at, instruction) } else { at.next() }
    };

    /// `wide` points to the first case's number and then the targets, of which `b` is the last. `c` is the cost.
    Switch<const CHARGED: bool> |at, instruction, [value, ..]| {
        if CHARGED {
            value::spend(&mut (*at.registers).fuel, instruction.c as usize)?;
        }
        let table = instruction.wide as *const u64;
        let case = value.slot().wrapping_sub(*table).min(instruction.b.into());
        Err(Stop::Elsewhere(At { instruction: *table.add(1 + case as usize) as *const Instruction, ..at }))
    };

    /// `wide` is the size.
    Move(T) [DISPLACED] |at, instruction, [from, _, _, to]| copy::<T>(at, from, to.address, instruction.wide as usize);

    /// `wide` is the size.
    Zero |at, instruction, [.., out]| {
        value::zero(out.address, instruction.wide as usize);
        at.next_afresh()
    };

    Retain [DISPLACED] |at, _, [slot, ..]| {
        heap::retain(slot.slot());
        at.next()
    };

    Release [DISPLACED] |at, _, [slot, ..]| {
        if heap::is_last_let_go(slot.slot()) { Err(Stop::Destroy(slot.slot())) } else { at.next() }
    };

    PointTo [DISPLACED] |at, _, [place, _, _, out]| at.give(place.address as i64, out);

    ListLength |at, _, [list, _, _, out]| at.give(list::length(list.slot()) as i64, out);

    /// `c` is the offset in the element, and the high half of `wide` the size.
    ListGet(T) |at, instruction, [list, index, _, out]| {
        let from = element(list.slot(), index.slot(), instruction)?.byte_add(instruction.c as usize);
        copy::<T>(at, Place::at(from), out.address, (instruction.wide >> 32) as usize)
    };

    /// `out` is the offset in the element, and the high half of `wide` the size. The index is left in its accumulator.
    ListSet(T) |at, instruction, [list, index, value, _]| {
        let to = element_mut(list, index, instruction)?.byte_add(instruction.out as usize);
        let (index, mut next) = (index.get::<i64>(), copy::<T>(at, value, to, (instruction.wide >> 32) as usize)?);
        next.held.int = index;
        Ok(next)
    };

    ListAddress |at, instruction, [list, index, _, out]| at.give(element_mut(list, index, instruction)? as i64, out);

    /// `wide` points to the element's shape.
    ListPush(T) |at, instruction, [place, value, ..]| {
        if !list::has_room(place.slot(), 1) {
            return Err(Stop::Retry(|place, it, fuel| list::prepare(place, shape(it), 1, fuel).map(drop), place.address));
        }
        let (list, size) = (place.slot(), if T::SLOTS == 0 { shape(instruction).size } else { T::SLOTS as usize });
        let length = (*(list as *mut list::List)).length;
        (*(list as *mut list::List)).length = length + 1;
        copy::<T>(at, value, list::elements(list).add(length * size), size)
    };

    /// `wide` points to the map's shape.
    MapFind<const REQUIRED: bool, const WRITES: bool> |at, instruction, [map, key, _, out]| {
        if WRITES && heap::is_shared(map.slot()) {
            return Err(Stop::Retry(|place, it, fuel| map::prepare_as(place, shape(it), fuel).map(drop), map.address));
        }
        let found = map::find(map.slot(), key.slot());
        if REQUIRED && found.is_null() {
            return Err(map::missing_key(shape(instruction), key.slot()).into());
        }
        At { held: Default::default(), ..at }.give(found as i64, out)
    };

    /// `wide` is the machine's index.
    Find<const MACHINE: bool, const REQUIRED: bool> |at, instruction, [handle, _, _, out]| {
        let (entities, handle) = (&(*(*at.registers).engine).entities, Handle(handle.slot()));
        let found = match MACHINE {
            true => entities.find_machine(handle, instruction.wide as u32).map(Instance::slots),
            false => entities.get(handle).map(|entity| entity.slots()),
        };
        if REQUIRED && found.is_none() {
            return Err(dead_handle().into());
        }
        at.give(found.unwrap_or_default() as i64, out)
    };

    Become |at, _, [machine, ..]| At { machine: Instance::at(machine.slot() as *mut Slot), ..at }.next();

    /// `wide` points to the call's site.
    Thunk |at, instruction, [a, b, c, out]| {
        let site = &*(instruction.wide as *const CallSite);
        ((*at.registers).machine, (*at.registers).top) = (at.machine, at.frame.add(site.frame));
        (site.thunk)(site, at.registers, out.address, a.address, b.address, c.address)?;
        at.next_afresh()
    };

    /// `a` is the callee's frame, below which goes the address of this instruction. `b` is how many calls it
    /// counts as, and `c` is the callee's cost.
    Call<const COUNTED: bool> |at, instruction, [frame, ..]| {
        let (registers, frame) = (&mut *at.registers, frame.address);
        registers.calls_left -= i64::from(instruction.b);
        if (COUNTED && registers.calls_left < 0) || frame > registers.stack_limit {
            return Err(Fault::too_deep().into());
        }
        *frame.sub(1) = at.instruction as Slot;
        jump::<COUNTED>(At { frame, ..at }, instruction)
    };

    /// `a` is where the arguments are, and `b` their size.
    TailCall |at, instruction, [arguments, ..]| {
        value::spend(&mut (*at.registers).fuel, instruction.c as usize)?;
        // They lie above where they go.
        (0..instruction.b as usize).for_each(|slot| *at.frame.add(slot) = arguments.address.add(slot).read_volatile());
        jump::<false>(at, instruction)
    };

    /// `wide` is the size.
    Return(T) |at, instruction, [result, ..]| give_back::<T>(at, result, instruction.wide as usize);

    /// `wide` points to the routine's gate, `b` is this one's number, and `c` is the size of the result.
    Gate(T)<const CALLED: bool> |at, instruction, _| {
        let gate = &*(instruction.wide as *const crate::native::Gate);
        let exit = gate.pass(instruction.b.into(), at.frame, at.machine, at.registers);
        let Some(exit) = exit else { return at.next_afresh() };
        if CALLED && exit == Exit::Yes {
            let at = At { held: Default::default(), ..at };
            return give_back::<T>(at, Place::at(at.frame), instruction.c as usize);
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
