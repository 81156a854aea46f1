//! The native engine: Cranelift compiles the same typed code that the interpreter runs, once it has proved hot.
//!
//! The two engines share all that outlives a run, so the rest of the runtime can't tell them apart:
//!
//! - A routine's interpreted code starts with a [`Gate`], and has one after each place where it can be left waiting.
//!   The gate leads into native code if there is some. Native code calls only native code.
//! - Plain locals live in registers. Counted ones are also written to the slots that the interpreter gives them, so a
//!   fault releases them by the same table.
//! - A handler that waits writes its live locals to those slots too, and is then the interpreter's kind of waiter.
//! - The budget and the depth are charged at the same instructions, so both engines fault at the same point.

#[cfg(feature = "native")]
mod cranelift;

use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering};

use crate::compile::ir::{Routine, RoutineId};
use crate::interpreter::{Exit, Registers};
use crate::value::Slot;
use crate::world::Instance;

/// What runs a program's code. Every choice gives the same results and faults, and reads the same snapshots.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EngineChoice {
    /// Nothing is compiled to the processor's instructions.
    Interpreter,
    /// Code starts in the interpreter, and is compiled once it has proved hot.
    #[default]
    Native,
    /// Code is compiled before its first run, and even a few machines are shared out among the threads.
    Eager,
}

/// A routine with no loop is compiled after this many runs.
const WARM: u32 = 200;

/// Compiling an instruction takes about as long as interpreting this many, so a routine that leads to much code has
/// to run that much longer first.
const RUNS_PER_INSTRUCTION: u32 = 16;

/// Up to this many instructions are compiled as soon as a loop is entered, which takes a few hundredths of a second.
const COMPILED_AT_ONCE: u32 = 6000;

/// Code whose frames may take more native stack than this checks that the stack is there.
const UNCHECKED_STACK: usize = 32 << 10;
const LARGEST_STACK: usize = 1 << 30;

/// Takes the gate's number: zero at the start, and else one more than that of the pause before it.
pub(crate) type Entry = unsafe extern "C" fn(u64, *mut Slot, Instance, *mut Registers) -> Exit;

/// The way from a routine's interpreted code into its native code.
#[derive(Default)]
pub(crate) struct Gate {
    /// Null until it is compiled, and for good if it has to check the stack first.
    entry: AtomicPtr<()>,
    /// The same, for code that has to.
    checked_entry: AtomicPtr<()>,
    /// The bytes of native stack that it needs: once, and for each call that may be made.
    stack: [AtomicUsize; 2],
    /// How many more runs are interpreted before compiling is considered.
    patience: AtomicU32,
    pub routine: RoutineId,
}

/// A program's native code, which is freed with it.
#[derive(Default)]
pub(crate) struct Native {
    pub gates: Box<[Gate]>,
    is_eager: bool,
    #[cfg(feature = "native")]
    module: std::sync::Mutex<cranelift::Module>,
    /// The most stack that any of the code needs for each call.
    stack_per_call: AtomicUsize,
}

impl Native {
    pub fn new(routines: &[Routine], engine: EngineChoice) -> Native {
        let (routines, is_eager) =
            (if engine == EngineChoice::Interpreter { &[] } else { routines }, engine == EngineChoice::Eager);
        let gate = |(routine, id): (&Routine, u32)| {
            let has_loop = routine.held.is_empty() && routine.has_loop();
            // `main` pauses at each `tick`, and may run once and for long between two.
            let patience = if is_eager || has_loop || routine.is_main { 0 } else { WARM };
            Gate { patience: patience.into(), routine: RoutineId(id), ..Gate::default() }
        };
        Native { gates: routines.iter().zip(0..).map(gate).collect(), is_eager, ..Native::default() }
    }

    /// Runs `work` with the stack that recursive code needs, so that no turn inside it has to get one.
    #[inline]
    pub fn with_stack<R>(&self, calls: u32, work: impl FnOnce() -> R) -> R {
        match self.stack_per_call.load(Ordering::Relaxed).saturating_mul(calls as usize) {
            bytes @ 1..=LARGEST_STACK => stacker::maybe_grow(bytes + 8 * UNCHECKED_STACK, bytes + (2 << 20), work),
            _ => work(),
        }
    }

    /// Compiles the gate's routine if it is time to.
    #[cold]
    #[cfg(feature = "native")]
    fn consider(&self, program: &crate::Program, gate: &Gate) {
        let mut module = self.module.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if gate.patience.load(Ordering::Relaxed) != 0 {
            return;
        }
        let routines = &program.compiled.routines;
        let missing = module.missing(routines, gate.routine);
        let size: usize = missing.iter().map(|routine| routines[routine.0 as usize].code.len()).sum();
        let routine = &routines[gate.routine.0 as usize];
        let is_worth_it = routine.has_loop() || !routine.is_main;
        if !self.is_eager && (size > COMPILED_AT_ONCE as usize || !is_worth_it) && module.postpone(gate.routine) {
            return gate.patience.store((size as u32 / RUNS_PER_INSTRUCTION).max(WARM), Ordering::Relaxed);
        }
        gate.patience.store(u32::MAX, Ordering::Relaxed);
        let Some(compiled) = module.compile(program, gate.routine, &missing) else { return };
        let is_checked = compiled.stack_per_call > 0 || compiled.stack > UNCHECKED_STACK;
        gate.stack[0].store(compiled.stack, Ordering::Relaxed);
        gate.stack[1].store(compiled.stack_per_call, Ordering::Relaxed);
        self.stack_per_call.fetch_max(compiled.stack_per_call, Ordering::Relaxed);
        if is_checked { &gate.checked_entry } else { &gate.entry }.store(compiled.entry, Ordering::Release);
    }
}

impl Gate {
    /// The native code, if it may be called with no more ado.
    #[inline(always)]
    pub fn entry(&self) -> Option<Entry> {
        // SAFETY: it is null, or was compiled as an entry.
        unsafe { std::mem::transmute::<*mut (), Option<Entry>>(self.entry.load(Ordering::Acquire)) }
    }

    /// Runs the native code, unless there is none yet.
    ///
    /// # Safety
    /// The interpreter must be at this gate, with these registers.
    #[inline(always)]
    pub unsafe fn pass(
        &self,
        number: u64,
        frame: *mut Slot,
        machine: Instance,
        registers: *mut Registers,
    ) -> Option<Exit> {
        // SAFETY: as the caller promises, and the entry was compiled for this gate.
        unsafe {
            match self.entry() {
                Some(entry) => Some(entry(number, frame, machine, registers)),
                None => self.pass_slowly(number, frame, machine, registers),
            }
        }
    }

    #[inline(never)]
    unsafe fn pass_slowly(
        &self,
        number: u64,
        frame: *mut Slot,
        machine: Instance,
        registers: *mut Registers,
    ) -> Option<Exit> {
        // SAFETY: the engine's program never changes.
        let (program, calls_left) = unsafe { ((*(*registers).engine).program(), (*registers).calls_left) };
        match self.patience.load(Ordering::Relaxed) {
            #[cfg(feature = "native")]
            0 => program.code.native.consider(program, self),
            u32::MAX => {}
            // Only a miscount can come of a race, and a plain store is much cheaper than a locked one.
            patience => self.patience.store(patience - 1, Ordering::Relaxed),
        }
        let entry = [&self.entry, &self.checked_entry]
            .map(|it| it.load(Ordering::Acquire))
            .into_iter()
            .find(|it| !it.is_null())?;
        let [once, per_call] = [0, 1].map(|part| self.stack[part].load(Ordering::Relaxed));
        let bytes = per_call.saturating_mul(calls_left.max(0) as usize).saturating_add(once);
        // SAFETY: it was compiled for this gate, and gets the stack that it needs.
        let run = || unsafe { std::mem::transmute::<*mut (), Entry>(entry)(number, frame, machine, registers) };
        (bytes <= LARGEST_STACK).then(|| stacker::maybe_grow(bytes + 4 * UNCHECKED_STACK, bytes + (2 << 20), run))
    }
}
