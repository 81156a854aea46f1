//! A debugger for a running world: breakpoints, stepping, inspection, and going back in time.
//!
//! [`Debugger::attach`] reloads the world with a variant of its program that has probes, and detaching reloads the
//! ordinary one, so a world that nobody debugs pays nothing. A [`Frontend`] decides what happens at each stop.

mod activity;
mod breakpoints;
#[cfg(feature = "dap")]
pub mod dap;
mod evaluate;
mod history;
mod inspector;
mod profile;
mod session;
mod stack;
mod variables;

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

pub use activity::{Activity, Moment, PinValue};
pub use breakpoints::Breakpoint;
use history::Game;
pub use history::HistoryLimits;
pub use inspector::Inspector;
pub use profile::{Profile, Profiler, Share};
use session::{Mode, Session};
pub use stack::{Call, CallId, InstanceId};
pub use variables::{Parts, Variable};

use super::World;
use crate::compile::probes::Probes;
use crate::{Error, Fault};

/// What shows a debugged world to its user, and says how it goes on.
pub trait Frontend {
    /// Looks at the world, and gives a command or none. It is called before each frame and now and then during one.
    /// At a stop inside a frame it is called until it gives a command, so it should wait for one when
    /// [`Inspector::is_inside_frame`] and [`Inspector::stop`] both say so.
    fn serve(&mut self, inspector: &mut Inspector) -> Option<Command>;

    /// The world has stopped. [`Frontend::serve`] follows.
    fn stopped(&mut self, _inspector: &mut Inspector) {}

    /// A line from a log point, or a remark of the debugger's own.
    fn output(&mut self, _line: &str) {}

    /// The chance to change the world between two frames, such as by a reload or by pressing keys.
    fn between_frames(&mut self, _world: &mut World) {}
}

/// How a world goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Runs until something stops it.
    Continue,
    /// Stops at once: between two frames, or at a statement of a long one.
    Pause,
    /// To the next statement, whoever runs it. Between frames, to a machine's own next.
    StepIn(InstanceId),
    /// To the instance's next statement or transition that is not inside a call of this statement.
    StepOver(InstanceId),
    /// To the caller, or from a handler to the instance's next.
    StepOut(InstanceId),
    /// To the end of this frame, or between frames to the end of the next.
    StepFrame,
    /// Back to where [`Command::StepOver`] would have come from.
    StepBack(InstanceId),
    /// Back to the start of this frame, or between frames to the start of the last.
    StepBackFrame,
    /// Back to the last breakpoint that was met, or else as far as the history goes.
    ReverseContinue,
    /// To the end of the frame with this number, or the nearest in the history. Later frames stay there until the
    /// world runs again.
    GoTo(u64),
    /// Runs on with no more stops. [`Debugger::is_attached`] then says no.
    Detach,
}

/// Why a world has stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// At the breakpoint with this id.
    Breakpoint(u32),
    /// A step has ended.
    Step,
    /// It was asked to.
    Pause,
    /// It is between two frames, after a step or a journey.
    Frame,
    /// Going back has met nothing else.
    StartOfHistory,
    /// A run-time error is about to stop a machine, `main` or a call.
    Fault {
        /// Its [`FaultKind::code`](crate::FaultKind::code).
        code: &'static str,
        /// Its cause.
        message: String,
    },
}

impl Stop {
    fn at(fault: &Fault) -> Stop {
        Stop::Fault { code: fault.kind().code(), message: fault.message().into() }
    }
}

/// A debugger that is attached to one world. Run that world's frames through it.
pub struct Debugger {
    session: Rc<RefCell<Session>>,
}

impl World {
    fn start_observing(&mut self, probes: Probes) -> Result<(), Error> {
        if self.engine().observer.is_some() {
            return Err(Fault::host("this world already has a debugger or a profiler").into());
        }
        self.reload(self.program().with_probes(Some(probes))?).map(drop)
    }

    fn stop_observing(&mut self) -> Result<(), Error> {
        self.enter(|engine| engine.observer = None);
        self.reload(self.program().with_probes(None)?).map(drop)
    }
}

impl Debugger {
    /// It fails if the world can't be reloaded, and leaves it as it was.
    pub fn attach(world: &mut World, frontend: impl Frontend + 'static) -> Result<Debugger, Error> {
        world.start_observing(Probes::new(true))?;
        let session = Session::new(world.program().clone(), Box::new(frontend), world.engine().tracing);
        let session = Rc::new(RefCell::new(session));
        world.enter(|engine| {
            engine.observer = Some(session.clone());
            engine.tracing = true;
        });
        Ok(Debugger { session })
    }

    /// Gives the world its ordinary program again.
    pub fn detach(self, world: &mut World) -> Result<(), Error> {
        let mut session = self.session.borrow_mut();
        world.enter(|engine| {
            session.parts.clear();
            engine.tracing = session.host_traces;
        });
        world.stop_observing()
    }

    /// False once the frontend has given [`Command::Detach`].
    pub fn is_attached(&self) -> bool {
        !matches!(self.session.borrow().mode, Mode::Detached)
    }

    /// Whether the world stands still between two frames.
    pub fn is_holding(&self) -> bool {
        self.session.borrow().stop.is_some()
    }

    /// Sets how much of the past is kept for going back.
    pub fn limit_history(&mut self, limits: HistoryLimits) {
        self.session.borrow_mut().history.limit(limits);
    }

    /// Looks at the world between frames, as the frontend does.
    pub fn inspect<R>(&mut self, world: &mut World, look: impl FnOnce(&mut Inspector) -> R) -> R {
        let session = &mut *self.session.borrow_mut();
        session.follow_reload(world);
        world.enter(|engine| look(&mut Inspector { engine, session, point: None }))
    }

    /// [`World::tick`], unless the world is held or has just gone to another time. Tells whether the frame has run.
    ///
    /// Inside [`World::lend`] it keeps no history, since what a frame did to the game couldn't be undone.
    pub fn tick(&mut self, world: &mut World, seconds: f64) -> Result<bool, Fault> {
        super::clock::valid_span(seconds, "a frame's step")?;
        Ok(self.run(world, &mut (), Some(seconds), |world, (), seconds| _ = world.tick(seconds.unwrap_or_default())))
    }

    /// The same with the game's state lent. The history keeps a clone of it for each frame, and going back restores it.
    pub fn tick_with<S: Any + Clone>(&mut self, world: &mut World, state: &mut S, seconds: f64) -> Result<bool, Fault> {
        super::clock::valid_span(seconds, "a frame's step")?;
        let tick = |world: &mut World, state: &mut S, seconds: Option<f64>| {
            _ = world.tick_with(state, seconds.unwrap_or_default());
        };
        Ok(self.run(world, state, Some(seconds), tick))
    }

    /// The general form, in which `work` does all of the game's frame of `seconds`, or with none its start-up.
    ///
    /// Going back calls `work` again for earlier frames, with their world, state and seconds. So it must depend on
    /// nothing else.
    pub fn run<S: Any + Clone>(
        &mut self,
        world: &mut World,
        state: &mut S,
        seconds: Option<f64>,
        mut work: impl FnMut(&mut World, &mut S, Option<f64>),
    ) -> bool {
        if !self.serve(world, state, &mut work) {
            return false;
        }
        let mut game = Game { session: &self.session, world, state, work: &mut work };
        game.run_anew(seconds);
        !game.travel()
    }

    /// Lets the frontend look at the world and take it to another time, as [`Debugger::run`] does before its frame.
    /// Tells whether a frame may run. A game that has paused by itself calls this to keep an editor answered.
    pub fn serve<S: Any + Clone>(
        &mut self,
        world: &mut World,
        state: &mut S,
        mut work: impl FnMut(&mut World, &mut S, Option<f64>),
    ) -> bool {
        let mut game = Game { session: &self.session, world, state, work: &mut work };
        game.serve();
        !game.travel() && !self.is_holding()
    }
}
