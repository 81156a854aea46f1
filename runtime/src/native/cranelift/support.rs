//! What native code calls for all that is rare.

use crate::Fault;
use crate::compile::operand::Operand;
use crate::compile::primitives::{Compute, Primitive, Visitor};
use crate::interpreter::{Exit, Registers};
use crate::value::{Shape, Slot, list, map};
use crate::world::dead_handle;

/// Why a native frame is being left. A primitive's failure is `Primitive` plus its number.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// A helper has left its fault in the registers.
    Raised,
    /// The callee has faulted, or is left waiting.
    Callee,
    /// The frame itself is left waiting.
    Suspended,
    Budget,
    Depth,
    /// With the index and the length.
    Index,
    DeadHandle,
    /// With the key and the map's shape.
    MissingKey,
    Primitive,
}

/// Takes down a native frame that has stopped at an instruction of the interpreter's, whose index is in the high half
/// of `what`. It looks to the engine as if the routine had stopped at its gate, and owned nothing.
pub(super) unsafe extern "C" fn stop(registers: *mut Registers, frame: *mut Slot, what: u64, a: Slot, b: Slot) -> Exit {
    const CAUSES: [Cause; 8] = [
        Cause::Raised,
        Cause::Callee,
        Cause::Suspended,
        Cause::Budget,
        Cause::Depth,
        Cause::Index,
        Cause::DeadHandle,
        Cause::MissingKey,
    ];
    // SAFETY: native code passes its own registers and frame. One with no frame owns nothing.
    unsafe {
        let (registers, cause) =
            (&mut *registers, CAUSES.get(what as u32 as usize).copied().unwrap_or(Cause::Primitive));
        let code = &(*registers.engine).program().code;
        let instruction = code.instruction((what >> 32) as usize);
        registers.fault = match cause {
            Cause::Suspended => {
                (registers.instruction, registers.stopped_frame) = (instruction, frame);
                return Exit::Suspended;
            }
            Cause::Raised | Cause::Callee if registers.fault.is_none() => return Exit::Suspended,
            Cause::Raised | Cause::Callee => registers.fault.take(),
            Cause::Budget => Some(Fault::out_of_work()),
            Cause::Depth => Some(Fault::too_deep()),
            Cause::Index => Some(Fault::index(a as i64, b as usize)),
            Cause::DeadHandle => Some(dead_handle()),
            Cause::MissingKey => Some(map::missing_key(&*(b as *const Shape), a)),
            Cause::Primitive => {
                Primitive::ALL[what as u32 as usize - Cause::Primitive as usize].run([&a, &b, &b]).err()
            }
        };
        let (site, routine) = code.origin(instruction);
        code.release_owned(instruction, frame, matches!(cause, Cause::Callee));
        registers.trail.push(site);
        (registers.instruction, registers.stopped_frame) = (code.entry(routine), frame);
    }
    Exit::Faulted
}

/// Finds the function for a primitive of one or two slots that has no code of its own. That may leave a fault.
pub(super) struct FunctionOf;

impl Visitor for FunctionOf {
    type Result = *const ();

    fn visit<C: Compute>(self) -> *const () {
        unsafe extern "C" fn compute<C: Compute>(registers: *mut Registers, a: Slot, b: Slot) -> Slot {
            let ([a, b], mut out) = ([[a; 3], [b; 3]], [0; 3]);
            // SAFETY: no operand or result has more than three slots, and the registers outlive the run.
            unsafe {
                match C::compute(C::A::load(a.as_ptr()), C::B::load(b.as_ptr()), C::C::load(b.as_ptr())) {
                    Ok(result) => result.store(out.as_mut_ptr()),
                    Err(fault) => (*registers).fault = Some(fault),
                }
            }
            out[0]
        }
        compute::<C> as *const ()
    }
}

pub(super) unsafe extern "C" fn copy(to: *mut Slot, from: *const Slot, count: usize) {
    // SAFETY: the compiler knows both places to have that size.
    unsafe { std::ptr::copy(from, to, count) }
}

pub(super) unsafe extern "C" fn zero(to: *mut Slot, count: usize) {
    // SAFETY: as above.
    unsafe { to.write_bytes(0, count) }
}

pub(super) unsafe extern "C" fn unshare(registers: *mut Registers, place: *mut Slot) -> Result<(), Fault> {
    // SAFETY: the place holds a list that isn't null.
    unsafe { list::unshare(place, &mut (*registers).fuel) }
}

pub(super) unsafe extern "C" fn make_room(
    registers: *mut Registers,
    place: *mut Slot,
    element: &Shape,
) -> Result<(), Fault> {
    // SAFETY: the place holds a list of these elements.
    unsafe { list::prepare(place, element, 1, &mut (*registers).fuel).map(drop) }
}

pub(super) unsafe extern "C" fn unshare_map(
    registers: *mut Registers,
    place: *mut Slot,
    shape: &Shape,
) -> Result<(), Fault> {
    // SAFETY: the place holds a map of that shape.
    unsafe { map::prepare_as(place, shape, &mut (*registers).fuel).map(drop) }
}
