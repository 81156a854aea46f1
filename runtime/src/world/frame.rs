//! A frame: each machine's turn, in spawn order, and how long it may then sleep.

use super::clock::valid_span;
use super::engine::Halt;
use super::{Engine, Instance};
use crate::compile::chart::ROOT;
use crate::{Fault, FaultKind};

impl Engine {
    pub(crate) fn tick_from_script(&mut self, caller: Instance, seconds: f64, frames: i64) -> Result<(), Fault> {
        let seconds = valid_tick(caller, seconds, frames)?;
        self.check_depth()?;
        self.nested(|engine| (0..frames).for_each(|_| engine.run_frame(seconds)));
        Ok(())
    }

    pub(super) fn run_frame(&mut self, seconds: f64) {
        let seconds = self.start_input(seconds);
        if self.storage.has_updates.get() {
            self.update_components(seconds);
        }
        self.advance_clocks(seconds);
        self.broadcasts.clear(&self.program().message_shapes);
        let (reading, count) = (self.clocks.current, self.schedule.len());
        let mut next = 0;
        while let Some(skipped) = self.schedule[next..count].iter().position(|it| it.wake <= reading.time.seconds) {
            next += skipped + 1;
            self.awaiting_turn = next..count;
            let Some(machine) = self.schedule[next - 1].machine else { continue };
            machine.read_clock(reading);
            self.start_turn();
            let outcome = self.take_turn(machine);
            self.end_turn(machine, outcome);
        }
        self.awaiting_turn = 0..0;
        self.sweep();
    }

    #[inline(always)]
    fn take_turn(&mut self, machine: Instance) -> Result<bool, Halt> {
        let chart = machine.chart();
        chart.counts.clone().for_each(|count| machine.set(count, 0));
        if !machine.inbox.is_empty() {
            self.run(machine, ROOT, chart.routines.inbox)?;
            self.registers().steps = 0;
        }
        self.run(machine, ROOT, chart.routines.turn)
    }

    /// Puts a machine to sleep until it next has something to do. `outcome` is the answer of the code that settled it.
    #[inline(always)]
    pub(super) fn end_turn(&mut self, mut machine: Instance, outcome: Result<bool, Halt>) {
        // A count that isn't zero has to be cleared in the next frame, where a call through a handle could read it.
        let has_counts = || machine.chart().counts.clone().any(|count| machine.get(count) != 0);
        if !matches!(outcome, Ok(false)) || !machine.inbox.is_empty() || has_counts() {
            return self.wake_up(machine);
        }
        if machine.is_running() {
            let waiters = machine.pending_if_any().into_iter().flat_map(|pending| &pending.waiters);
            let alarm = waiters.fold(self.registers().seconds, |alarm, waiter| earlier(alarm, waiter.wake.alarm()));
            self.schedule[machine.order as usize].wake = machine.world_time_of(alarm);
        }
    }
}

/// Alarms are never NaN, so this needs none of the care of `f64::min`.
#[inline(always)]
fn earlier(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// Gives the seconds.
pub(super) fn valid_tick(caller: Instance, seconds: f64, frames: i64) -> Result<f64, Fault> {
    if !caller.is_main() {
        return Err(Fault::new(FaultKind::InvalidUse, "a machine can't call `tick`: only `main` and tests run frames"));
    }
    if frames < 0 {
        return Err(Fault::new(FaultKind::InvalidValue, format_args!("`tick` can't run {frames} frames")));
    }
    valid_span(seconds, "a frame's step")
}
