//! Running `main` or a test one frame at a time. At each `tick` it becomes a waiting handler, so the world can be
//! saved, reloaded or shown between its frames.

use serde::{Deserialize, Serialize};
use versa_lang::check::BodyId;

use super::{Engine, Instance, Stopped, World};
use crate::Fault;

/// The frames that a `tick` has asked for, and has yet to get.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Asked {
    pub seconds: f64,
    pub frames: std::num::NonZeroU64,
}

impl Engine {
    /// Runs the frames, unless the host wants to.
    pub(crate) fn ask_for_frames(&mut self, caller: Instance, seconds: f64, frames: i64) -> Result<(), Fault> {
        if !self.is_stepped_at_top() {
            return self.tick_from_script(caller, seconds, frames);
        }
        let seconds = super::frame::valid_tick(caller, seconds, frames)?;
        self.asked = std::num::NonZeroU64::new(frames as u64).map(|frames| Asked { seconds, frames });
        Ok(())
    }

    pub(crate) fn awaits_frames(&self) -> bool {
        self.asked.is_some() && self.is_stepped_at_top()
    }

    fn is_stepped_at_top(&self) -> bool {
        self.is_stepped && self.is_at_top()
    }

    fn stepped(&mut self, run: impl FnOnce(&mut Engine) -> bool) -> Result<(), Stopped> {
        self.is_stepped = true;
        let has_run = run(self);
        self.is_stepped = false;
        self.asked = self.asked.filter(|_| has_run);
        has_run.then_some(()).ok_or(Stopped)
    }
}

impl World {
    /// Starts a file's `main`, or one of its tests, and runs it up to its first `tick`. It replaces one that is under
    /// way. [`World::advance`] goes on.
    ///
    /// # Panics
    /// If `body` is neither.
    pub fn begin(&mut self, body: BodyId) -> Result<(), Stopped> {
        let routine = self.engine().program().compiled.entries[&body];
        self.enter(|engine| {
            engine.asked = None;
            engine.cancel_waiters(engine.main, None);
            engine.stepped(|engine| engine.run_outside_machines(routine))
        })
    }

    /// The seconds of the frame that `main` is waiting for, or none if it isn't under way.
    pub fn next_step(&self) -> Option<f64> {
        self.engine().asked.map(|asked| asked.seconds)
    }

    /// Runs the frame that `main` is waiting for. After the last of a `tick`, `main` goes on to its next, or to its end.
    pub fn advance(&mut self) -> Result<(), Stopped> {
        self.enter(|engine| {
            let Some(Asked { seconds, frames }) = engine.asked else { return Ok(()) };
            engine.run_frame(seconds);
            engine.asked = std::num::NonZeroU64::new(frames.get() - 1).map(|frames| Asked { seconds, frames });
            if engine.asked.is_some() {
                return Ok(());
            }
            engine.start_from_host();
            engine.registers().fuel = i64::MAX;
            engine.stepped(|engine| engine.resume_each(engine.main, 0, None, |_| true).is_ok())
        })
    }

    /// The number of the last frame that has run: a script's `time.frame`.
    pub fn frame(&self) -> u64 {
        self.engine().frame_and_step().0
    }

    /// The seconds that the last frame was given: a script's `time.real_delta`.
    pub fn last_step(&self) -> f64 {
        self.engine().frame_and_step().1
    }
}
