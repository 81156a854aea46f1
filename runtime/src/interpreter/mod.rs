//! The interpreter: each instruction holds the address of its handler, and each handler jumps to the next.
//!
//! The rules that keep it sound:
//!
//! - Code comes only from `encode`, which takes it only from the compiler, so every operand is in bounds and of the
//!   type that its handler reads. Nothing is checked again here.
//! - A handler faults before it writes or consumes anything, so the table of owned locals is right at every fault.
//! - An instruction writes its result to its place, and also leaves it in an accumulator, from which the next ones
//!   may take it. So the accumulators never hold the only copy of anything.
//! - Script calls push frames on the world's stack and never recurse in Rust.
//! - A handler keeps nothing on the native stack past its jump, so the jump compiles to a tail call. `build.rs`
//!   says where that is relied on.

mod accumulators;
mod code;
mod dispatch;
mod encode;
#[cfg(any(tail_calls, clippy))]
mod fusion;
mod handlers;
mod select;
mod unwind;

use std::ptr::null_mut;

pub(crate) use code::{Code, Pause};
use dispatch::{At, Handler};
pub(crate) use unwind::{caller, frames};

use crate::Fault;
use crate::compile::ir::{RoutineId, SiteId};
use crate::compile::operand::Accumulators;
use crate::value::Slot;
use crate::world::{Engine, Instance};

/// The start of a world's block, which the file-level variables and the constants follow.
#[repr(C)]
pub(crate) struct Registers {
    pub fuel: i64,
    pub calls_left: i64,
    /// The highest address at which a frame may start.
    pub stack_limit: *mut Slot,
    pub engine: *mut Engine,
    /// While a thunk runs: the running machine, and where the next frame would start.
    pub machine: Instance,
    pub top: *mut Slot,
    /// Where the last run stopped.
    pub instruction: *const Instruction,
    pub stopped_frame: *mut Slot,
    pub fault: Option<Fault>,
    /// The result of a routine that computes a time, or a machine's next alarm.
    pub seconds: f64,
    /// How many steps the running machine has made in this settling.
    pub steps: i64,
    /// What it compares deadlines with: its time, or NaN while none may be reached.
    pub horizon: f64,
    pub frame: i64,
    pub real_delta: f64,
    pub world_scale: f64,
    /// Where the native frames of a run that has faulted had got to, innermost first.
    pub trail: Vec<SiteId>,
    #[cfg(not(tail_calls))]
    pub held: Accumulators,
}

pub(crate) const REGISTER_SLOTS: u32 = (size_of::<Registers>() / size_of::<Slot>()) as u32;

impl Registers {
    pub fn new(machine: Instance, stack_limit: *mut Slot) -> Registers {
        Registers {
            fuel: 0,
            calls_left: 0,
            stack_limit,
            engine: null_mut(),
            machine,
            top: null_mut(),
            instruction: std::ptr::null(),
            stopped_frame: null_mut(),
            fault: None,
            seconds: 0.0,
            steps: 0,
            horizon: 0.0,
            frame: 0,
            real_delta: 0.0,
            world_scale: 1.0,
            trail: Vec::new(),
            #[cfg(not(tail_calls))]
            held: Accumulators::default(),
        }
    }
}

/// Operands are byte offsets. A field that an instruction has no operand for holds what its handler documents.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Instruction {
    handler: Handler,
    a: u32,
    b: u32,
    c: u32,
    out: u32,
    wide: u64,
}

/// How a run ended.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Exit {
    No,
    Yes,
    Suspended,
    Faulted,
    /// The handler has left the next position in the registers, for the loop to go on from.
    #[cfg(not(tail_calls))]
    Continue,
}

/// Runs from `instruction` until the routine that Rust started finishes, suspends or faults.
///
/// # Safety
/// `frame` must be on the stack of the world that `registers` belongs to, with what the code expects in it, and
/// `machine` must be of the chart that the code was compiled for.
#[inline(always)]
pub(crate) unsafe fn execute(
    instruction: *const Instruction,
    frame: *mut Slot,
    machine: Instance,
    registers: *mut Registers,
) -> Exit {
    // SAFETY: as the caller promises.
    unsafe {
        #[cfg_attr(tail_calls, expect(unused_mut))]
        let mut exit = At { instruction, frame, machine, registers, held: Accumulators::default() }.call();
        #[cfg(not(tail_calls))]
        while exit == Exit::Continue {
            let Registers { instruction, stopped_frame: frame, machine, held, .. } = *registers;
            exit = At { instruction, frame, machine, registers, held }.call();
        }
        exit
    }
}

/// The quickest way into a routine that Rust starts.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    native: Option<crate::native::Entry>,
    instruction: *const Instruction,
}

impl Code {
    #[inline(always)]
    pub fn start(&self, routine: RoutineId) -> Start {
        let native = self.native.gates.get(routine.0 as usize).and_then(|gate| gate.entry());
        Start { native, instruction: self.entry(routine) }
    }
}

impl Start {
    /// # Safety
    /// As for [`execute`].
    #[inline(always)]
    pub unsafe fn run(self, frame: *mut Slot, machine: Instance, registers: *mut Registers) -> Exit {
        // SAFETY: as the caller promises.
        unsafe {
            match self.native {
                Some(entry) => entry(0, frame, machine, registers),
                None => execute(self.instruction, frame, machine, registers),
            }
        }
    }
}

impl Instruction {
    /// For a `Suspend`: the slots of its frame, and the offset at which the awaited message goes.
    pub fn suspension(&self) -> (usize, usize) {
        (self.wide as usize, self.out as usize / size_of::<Slot>())
    }
}
