//! Finds an instruction's operands, runs its operation, and goes on to the next.

use std::marker::PhantomData;

use super::{Exit, Instruction, Registers};
use crate::Fault;
use crate::compile::operand::{Accumulators, Operand};
use crate::value::{Slot, heap};
use crate::world::Instance;

/// Where an operand's offset counts from.
pub(super) type Mode = u8;
pub(super) const FRAME: Mode = 0;
pub(super) const MACHINE: Mode = 1;
pub(super) const WORLD: Mode = 2;
/// The offset is that of a pointer in the frame.
pub(super) const POINTER: Mode = 3;
pub(super) const ENTITY: Mode = 4;
/// It is in the accumulator for its type.
pub(super) const HELD: Mode = 5;

/// The state that stays in the processor's registers.
#[derive(Clone, Copy)]
pub(super) struct At {
    pub instruction: *const Instruction,
    pub frame: *mut Slot,
    pub machine: Instance,
    pub registers: *mut Registers,
    pub held: Accumulators,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub address: *mut Slot,
    held: Option<Accumulators>,
}

/// Why an operation doesn't go on to the next instruction. All that takes a call is left to a function that the
/// handler jumps to, so that the handler itself saves no register.
pub(super) enum Stop {
    Elsewhere(At),
    Fault(Fault),
    Exit(Exit),
    /// The instruction is to run again, once this has made the list or map at the address fit for it.
    Retry(Preparation, *mut Slot),
    /// The slot's object has lost its last reference.
    Destroy(Slot),
}

pub(super) type Preparation = unsafe fn(*mut Slot, &Instruction, &mut i64) -> Result<(), Fault>;

pub(super) type Outcome = Result<At, Stop>;

impl From<Fault> for Stop {
    #[inline(always)]
    fn from(fault: Fault) -> Stop {
        Stop::Fault(fault)
    }
}

pub(super) trait Operation: 'static {
    /// Whether `b` and `c` hold what to add to `a` and `out` when those are pointers.
    const DISPLACED: bool = false;

    /// Takes the places of `a`, `b`, `c` and `out`.
    ///
    /// # Safety
    /// See the interpreter's rules.
    unsafe fn run(at: At, instruction: &Instruction, places: [Place; 4]) -> Outcome;
}

/// The work of one handler: an operation with the modes of its operands, or several in a row.
pub(super) trait Step {
    /// Leaves `at` after its last instruction, or at the one that has stopped.
    ///
    /// # Safety
    /// See the interpreter's rules.
    unsafe fn take(at: &mut At) -> Result<(), Stop>;
}

pub(super) struct Moded<O, const A: Mode, const B: Mode, const C: Mode, const OUT: Mode>(PhantomData<O>);

impl<O: Operation, const A: Mode, const B: Mode, const C: Mode, const OUT: Mode> Step for Moded<O, A, B, C, OUT> {
    #[inline(always)]
    unsafe fn take(at: &mut At) -> Result<(), Stop> {
        // SAFETY: see the interpreter's rules.
        unsafe {
            let current = &*at.instruction;
            let (from, to) = if O::DISPLACED { (current.b, current.c) } else { (0, 0) };
            let places = [
                at.place::<A>(current.a, from),
                at.place::<B>(current.b, 0),
                at.place::<C>(current.c, 0),
                at.place::<OUT>(current.out, to),
            ];
            *at = O::run(*at, current, places)?;
        }
        Ok(())
    }
}

/// Declares the functions that handlers jump between. They need more arguments in registers than Windows passes.
macro_rules! jumped_to {
    ($convention:literal) => {
        pub(super) type Handler = unsafe extern $convention
            fn(*const Instruction, *mut Slot, Instance, *mut Registers, i64, f64, f64, f64) -> Exit;

        #[allow(clippy::too_many_arguments, reason = "each is a register")]
        pub(super) unsafe extern $convention fn handler<S: Step>(
            instruction: *const Instruction, frame: *mut Slot, machine: Instance, registers: *mut Registers,
            int: i64, x: f64, y: f64, z: f64,
        ) -> Exit {
            let mut at = At { instruction, frame, machine, registers, held: Accumulators { int, floats: [x, y, z] } };
            // SAFETY: see the interpreter's rules.
            unsafe {
                let stop = S::take(&mut at);
                let At { instruction, frame, machine, registers, held: Accumulators { int, floats: [x, y, z] } } = at;
                match stop {
                    Ok(()) => at.dispatch(),
                    Err(Stop::Elsewhere(next)) => next.dispatch(),
                    Err(Stop::Exit(exit)) => exit,
                    Err(Stop::Fault(fault)) => raise(instruction, frame, fault, registers),
                    Err(Stop::Destroy(slot)) => destroy(instruction, frame, machine, registers, slot),
                    Err(Stop::Retry(prepare, place)) => {
                        (*registers).top = place;
                        retry(instruction, frame, machine, registers, int, prepare as *const (), x, y, z)
                    }
                }
            }
        }

        #[cold]
        #[inline(never)]
        unsafe extern $convention fn raise(
            instruction: *const Instruction, frame: *mut Slot, fault: Fault, registers: *mut Registers,
        ) -> Exit {
            // SAFETY: the registers outlive the run.
            let registers = unsafe { &mut *registers };
            (registers.instruction, registers.stopped_frame, registers.fault) = (instruction, frame, Some(fault));
            Exit::Faulted
        }

        #[inline(never)]
        unsafe extern $convention fn destroy(
            instruction: *const Instruction, frame: *mut Slot, machine: Instance, registers: *mut Registers, slot: Slot,
        ) -> Exit {
            // SAFETY: see the interpreter's rules.
            unsafe {
                heap::destroy_slot(slot);
                At { instruction: instruction.add(1), frame, machine, registers, held: Accumulators::default() }.dispatch()
            }
        }

        /// The place is in the registers' `top`, as no register is left for it.
        #[inline(never)]
        #[allow(clippy::too_many_arguments, reason = "each is a register")]
        unsafe extern $convention fn retry(
            instruction: *const Instruction, frame: *mut Slot, machine: Instance, registers: *mut Registers,
            int: i64, prepare: *const (), x: f64, y: f64, z: f64,
        ) -> Exit {
            // SAFETY: see the interpreter's rules.
            unsafe {
                let prepare = std::mem::transmute::<*const (), Preparation>(prepare);
                let held = Accumulators { int, floats: [x, y, z] };
                match prepare((*registers).top, &*instruction, &mut (*registers).fuel) {
                    Ok(()) => At { instruction, frame, machine, registers, held }.dispatch(),
                    Err(fault) => raise(instruction, frame, fault, registers),
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
jumped_to!("sysv64-unwind");
#[cfg(not(target_arch = "x86_64"))]
jumped_to!("C-unwind");

impl Place {
    #[inline(always)]
    pub unsafe fn get<T: Operand>(self) -> T {
        match self.held {
            Some(accumulators) => T::take(accumulators),
            // SAFETY: see the interpreter's rules.
            None => unsafe { T::load(self.address) },
        }
    }

    #[inline(always)]
    pub unsafe fn slot(self) -> Slot {
        // SAFETY: see the interpreter's rules.
        unsafe { self.get::<i64>() as Slot }
    }

    #[inline(always)]
    pub fn at(address: *mut Slot) -> Place {
        Place { address, held: None }
    }
}

impl At {
    #[inline(always)]
    pub unsafe fn call(self) -> Exit {
        let At { instruction, frame, machine, registers, held: Accumulators { int, floats: [x, y, z] } } = self;
        // SAFETY: see the interpreter's rules.
        unsafe { ((*instruction).handler)(instruction, frame, machine, registers, int, x, y, z) }
    }

    #[inline(always)]
    unsafe fn dispatch(self) -> Exit {
        // SAFETY: see the interpreter's rules.
        unsafe {
            #[cfg(tail_calls)]
            return self.call();
            #[cfg(not(tail_calls))]
            {
                let registers = &mut *self.registers;
                (registers.instruction, registers.stopped_frame) = (self.instruction, self.frame);
                (registers.machine, registers.held) = (self.machine, self.held);
                Exit::Continue
            }
        }
    }

    #[inline(always)]
    unsafe fn place<const MODE: Mode>(&self, offset: u32, displacement: u32) -> Place {
        let (base, offset) = match MODE {
            FRAME => (self.frame, offset),
            MACHINE => (self.machine.slots(), offset),
            WORLD => (self.registers.cast(), offset),
            // SAFETY: the compiler put a pointer there.
            POINTER => (unsafe { *self.frame.byte_add(offset as usize).cast() }, displacement),
            ENTITY => (self.machine.entity.slots(), offset),
            _ => return Place { address: std::ptr::null_mut(), held: Some(self.held) },
        };
        Place::at(base.wrapping_byte_add(offset as usize))
    }

    #[inline(always)]
    pub fn next(self) -> Outcome {
        Ok(At { instruction: self.instruction.wrapping_add(1), ..self })
    }

    /// The same after a call, which the accumulators needn't be saved across.
    #[inline(always)]
    pub fn next_afresh(self) -> Outcome {
        At { held: Accumulators::default(), ..self }.next()
    }

    /// Goes on with a result.
    #[inline(always)]
    pub unsafe fn give<T: Operand>(mut self, value: T, out: Place) -> Outcome {
        // SAFETY: see the interpreter's rules.
        unsafe { value.store(out.address) };
        value.keep(&mut self.held);
        self.next()
    }
}
