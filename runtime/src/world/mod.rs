//! A world: the entities and machines of one running program.
//!
//! [`World`] is the safe face of [`Engine`], which drives the state charts and runs their compiled routines.

mod access;
mod calls;
mod choosing;
mod clock;
pub mod debug;
mod due;
mod engine;
mod entities;
mod faults;
mod frame;
mod host;
mod instance;
mod lifecycle;
mod messages;
mod observer;
mod queue;
mod slab;
mod snapshot;
pub(crate) mod stage;
mod stepping;
mod storage;
mod threads;
mod timers;
mod trace;
mod updates;
mod waits;

use std::sync::Arc;

pub use calls::{Arguments, ScriptFunction};
pub(crate) use choosing::MOST_QUIET_STEPS;
pub(crate) use clock::{Span, TOLERANCE, valid_time};
pub(crate) use engine::Engine;
pub use entities::Handle;
pub(crate) use entities::{Entities, Entity, dead_handle};
pub use host::{Event, Host, Level, Stdio, Trace, Warning};
pub(crate) use instance::{AGENDA, FAILED, FINISHED, HEADER_SLOTS, Header, Instance};
pub(crate) use snapshot::Catalogue;
pub use snapshot::{Changes, Snapshot};
pub(crate) use threads::Threads;
use versa_lang::config::Limits;
use versa_lang::source::FileId;
pub(crate) use waits::{Timeline, Wake};

use crate::value::heap;
use crate::{Fault, Program};

/// How a world runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The limits on work, memory and depth.
    pub limits: Limits,
    /// The same seed gives the same random numbers.
    pub seed: u64,
    /// Whether to call [`Host::trace`].
    pub trace: bool,
}

/// The entities, machines, variables and clock of one running [`Program`].
pub struct World {
    /// Always there, until the world is dropped.
    engine: Option<Box<Engine>>,
    /// The bytes left under the cap.
    room: isize,
}

/// A run-time error has stopped the code that was asked for. The host has had its report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

/// A machine as the host sees it.
#[derive(Clone, Copy, Debug)]
pub struct MachineInfo<'a> {
    /// The name of its type.
    pub name: &'a str,
    /// Its entity.
    pub handle: Handle,
    /// Whether a run-time error has stopped it.
    pub failed: bool,
    /// Whether it has reached a `final` state of its root.
    pub finished: bool,
}

/// Makes a world's meter the thread's for as long as it lives.
struct Metered<'a> {
    room: &'a mut isize,
    outer: isize,
}

impl Metered<'_> {
    fn new(room: &mut isize) -> Metered<'_> {
        Metered { outer: heap::swap_meter(*room), room }
    }
}

impl Drop for Metered<'_> {
    fn drop(&mut self) {
        *self.room = heap::swap_meter(self.outer);
    }
}

impl World {
    /// An empty world, whose file-level variables are zeros until [`World::start`]. Fails only if the cap on
    /// memory can't even hold the program's constants.
    pub fn new(program: Arc<Program>, settings: Settings, host: impl Host + 'static) -> Result<World, Fault> {
        let program = if settings.trace { program.with_traces().map_err(Fault::host)? } else { program };
        let mut room = (settings.limits.memory_mib as isize) << 20;
        let meter = Metered::new(&mut room);
        let engine = Engine::new(program, settings, Box::new(host))?;
        drop(meter);
        Ok(World { engine: Some(Box::new(engine)), room })
    }

    fn engine(&self) -> &Engine {
        self.engine.as_deref().expect("the engine is there until the world is dropped")
    }

    /// Does the host's work as `main` would, so that what it destroys is gone afterwards.
    #[inline(always)]
    fn enter<R>(&mut self, work: impl FnOnce(&mut Engine) -> R) -> R {
        let _meter = Metered::new(&mut self.room);
        let engine = self.engine.as_deref_mut().expect("the engine is there until the world is dropped");
        engine.start_from_host();
        let result = work(engine);
        if !engine.doomed.is_empty() {
            engine.start_from_host();
            engine.return_to(engine.main);
        }
        result
    }

    /// Lends the game's own state to its registered functions while `work` runs. They take it as a
    /// [`State`](crate::State).
    pub fn lend<S: std::any::Any, R>(&mut self, state: &mut S, work: impl FnOnce(&mut World) -> R) -> R {
        /// Holds the storage itself, so that the loan ends even if `work` swaps the world for another.
        struct Loan(std::rc::Rc<storage::Storage>, Option<std::ptr::NonNull<dyn std::any::Any>>);

        impl Drop for Loan {
            fn drop(&mut self) {
                self.0.lent.pointer.set(self.1);
                self.0.lent.is_lent.set(self.1.is_some());
            }
        }

        let storage = self.engine().storage.clone();
        let outer = storage.lent.pointer.replace(Some(std::ptr::NonNull::from(state as &mut dyn std::any::Any)));
        storage.lent.is_lent.set(true);
        let _loan = Loan(storage, outer);
        if self.engine().storage.own.is_some() {
            self.enter(Engine::note_all_moved);
        }
        if !self.engine().despawned.is_empty() {
            self.enter(Engine::report_despawned);
        }
        work(self)
    }

    /// Runs one frame, with the game's state lent as by [`World::lend`].
    pub fn tick_with<S: std::any::Any>(&mut self, state: &mut S, seconds: f64) -> Result<(), Fault> {
        self.lend(state, |world| world.tick(seconds))
    }

    /// Sends logs, faults and warnings to another host from now on.
    pub fn set_host(&mut self, host: impl Host + 'static) {
        self.enter(|engine| engine.host = Box::new(host));
    }

    /// Sets the file-level variables of `file` and of all that it imports.
    pub fn start(&mut self, file: FileId) -> Result<(), Stopped> {
        self.start_each(&[file])
    }

    /// The same for several files, setting each variable once.
    pub fn start_each(&mut self, files: &[FileId]) -> Result<(), Stopped> {
        let program = self.engine().program();
        let is_used = program.checked.imported_by(files);
        self.enter(|engine| engine.note_started(&is_used));
        let mut globals =
            program.compiled.globals.iter().filter(|it| is_used[program.checked[it.variable].scope.file.0 as usize]);
        self.enter(|engine| globals.all(|global| engine.run_outside_machines(global.setup)))
            .then_some(())
            .ok_or(Stopped)
    }

    /// Sets every file-level variable, each with one frame's budget of work. Inside [`World::lend`], their values
    /// can use the game's state.
    pub fn start_all(&mut self) -> Result<(), crate::Error> {
        let program = self.engine().program();
        program.compiled.globals.iter().try_for_each(|global| self.enter(|engine| engine.set_up(global.setup)))
    }

    /// Runs a file's `main`, or one of its tests.
    ///
    /// # Panics
    /// If `body` is neither.
    pub fn run(&mut self, body: versa_lang::check::BodyId) -> Result<(), Stopped> {
        let routine = self.engine().program().compiled.entries[&body];
        self.enter(|engine| engine.run_outside_machines(routine)).then_some(()).ok_or(Stopped)
    }

    /// Runs one frame. Fails if `seconds` is negative or not finite.
    pub fn tick(&mut self, seconds: f64) -> Result<(), Fault> {
        let seconds = clock::valid_span(seconds, "a frame's step")?;
        self.enter(|engine| engine.run_frame(seconds));
        Ok(())
    }

    /// The machines that exist, in spawn order.
    pub fn machines(&self) -> impl Iterator<Item = MachineInfo<'_>> {
        self.engine().schedule.iter().filter_map(|scheduled| scheduled.machine).map(|machine| MachineInfo {
            name: &machine.chart().name,
            handle: machine.handle,
            failed: machine.status & FAILED != 0,
            finished: machine.status & FINISHED != 0,
        })
    }

    /// How many run-time errors there have been.
    pub fn fault_count(&self) -> usize {
        self.engine().faults
    }
}

impl Drop for World {
    fn drop(&mut self) {
        let _meter = Metered::new(&mut self.room);
        self.engine = None;
        crate::value::spare::clear();
    }
}
