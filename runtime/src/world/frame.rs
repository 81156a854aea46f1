//! A frame: each machine's turn, in spawn order, and how long it may then sleep.

use std::ops::Range;

use super::clock::valid_span;
use super::engine::{Halt, Scheduled};
use super::{Engine, Instance};
use crate::compile::chart::{Chart, ROOT};
use crate::interpreter::{Exit, Start};
use crate::{Fault, FaultKind};

/// How many machines of the schedule are looked at together.
pub(super) const WINDOW: usize = 32;

impl Engine {
    pub(crate) fn tick_from_script(&mut self, caller: Instance, seconds: f64, frames: i64) -> Result<(), Fault> {
        let seconds = valid_tick(caller, seconds, frames)?;
        self.check_depth()?;
        // A function that the host calls has a budget, and each frame takes one unit of it.
        let affordable = frames.min(self.registers().fuel);
        self.nested(|engine| (0..affordable).for_each(|_| engine.run_frame(seconds)));
        crate::value::spend(&mut self.registers().fuel, frames as usize)
    }

    pub(super) fn run_frame(&mut self, seconds: f64) {
        self.program().code.native.with_stack(self.calls_left as u32, || self.run_turns(seconds));
    }

    fn run_turns(&mut self, seconds: f64) {
        let seconds = self.start_input(seconds);
        if self.storage.has_updates.get() {
            self.update_components(seconds);
        }
        self.advance_clocks(seconds);
        self.broadcasts.clear(&self.program().message_shapes);
        let (count, mut next) = (self.schedule.len(), 0);
        for stretch in self.stretches_to_share() {
            self.take_turns(std::mem::replace(&mut next, stretch.end)..stretch.start, count);
            self.share_turns(stretch, count);
        }
        self.take_turns(next..count, count);
        self.awaiting_turn = 0..0;
        self.sweep();
    }

    /// Takes the turns that are due in part of the schedule, in a frame that ends at `count`.
    #[inline(never)]
    pub(super) fn take_turns(&mut self, Range { start: mut next, end }: Range<usize>, count: usize) {
        let (reading, budget, code) = (self.clocks.current, self.budget(), &self.program().code);
        self.awaiting_turn.end = count;
        while next < end {
            let (first, last) = (next, end.min(next + WINDOW));
            let mut due = due_among(&self.schedule[first..last], reading.time.seconds);
            (next, self.is_rescheduled) = (last, false);
            // The chart of the last machine, and the way into its turn.
            let mut known: Option<(&Chart, Start)> = None;
            while due != 0 {
                let order = first + due.trailing_zeros() as usize;
                due &= due - 1;
                let Some(machine) = self.schedule[order].machine.filter(|it| it.is_running()) else { continue };
                let (chart, start) = match known {
                    Some(known) if std::ptr::eq(known.0, machine.chart()) => known,
                    _ => *known.insert((machine.chart(), code.start(machine.chart().routines.turn))),
                };
                self.awaiting_turn.start = order + 1;
                machine.read_clock(reading);
                (self.registers().fuel, self.registers().steps) = (budget, 0);
                machine.clear_counts();
                if machine.inbox.is_empty() || self.deliver(machine, chart) {
                    self.take_turn(machine, order, start);
                }
                if std::mem::take(&mut self.is_rescheduled) {
                    due = due_among(&self.schedule[first..last], reading.time.seconds) & (!1 << (order - first));
                }
            }
        }
    }

    /// Tells whether the turn goes on.
    #[inline(never)]
    fn deliver(&mut self, machine: Instance, chart: &Chart) -> bool {
        let goes_on = self.run(machine, ROOT, chart.routines.inbox).is_ok();
        self.registers().steps = 0;
        if !goes_on {
            self.wake_up(machine);
        }
        goes_on
    }

    #[inline(always)]
    fn take_turn(&mut self, machine: Instance, order: usize, start: Start) {
        let (base, registers) = (self.base, self.registers_for_host());
        // SAFETY: it is the routine of the machine's own chart, which never waits, and the base has room for it.
        let (exit, alarm) = unsafe { (start.run(base, machine, registers), (*registers).seconds) };
        if exit == Exit::Faulted {
            self.faulted(machine, ROOT, base);
        }
        if machine.is_running() {
            self.schedule[order].wake = machine.next_wake(exit == Exit::No, alarm);
        }
    }

    /// Puts a machine to sleep until it next has something to do. `outcome` is the answer of the code that settled it.
    #[inline(always)]
    pub(super) fn end_turn(&mut self, machine: Instance, outcome: Result<bool, Halt>) {
        if machine.is_running() {
            let wake = machine.next_wake(matches!(outcome, Ok(false)), self.registers().seconds);
            self.reschedule(machine, wake);
        }
    }
}

impl Instance {
    #[inline(always)]
    pub(super) fn clear_counts(self) {
        if !self.chart().counts.is_empty() {
            self.chart().counts.clone().for_each(|count| self.set(count, 0));
        }
    }

    /// The world's time from which it needs another turn. `alarm` is the first of its states' deadlines.
    #[inline(always)]
    pub(super) fn next_wake(mut self, may_sleep: bool, alarm: f64) -> f64 {
        // A count that isn't zero has to be cleared in the next frame, where a call through a handle could read it.
        if !may_sleep || !self.inbox.is_empty() || self.chart().counts.clone().any(|count| self.get(count) != 0) {
            return f64::NEG_INFINITY;
        }
        let waiters = self.pending_if_any().into_iter().flat_map(|pending| &pending.waiters);
        let alarm = waiters.fold(alarm, |alarm, waiter| earlier(alarm, waiter.wake.alarm()));
        self.world_time_of(alarm)
    }
}

/// A bit for each machine that needs a turn. Testing them one by one would be a branch that is hard to predict.
#[inline(always)]
pub(super) fn due_among(window: &[Scheduled], now: f64) -> u32 {
    window.iter().rfold(0, |due, it| due << 1 | u32::from(it.wake <= now))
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
