//! A frame: each machine's turn, in spawn order, and how long it may then sleep.

use std::ops::Range;

use super::clock::{ClockSetter, earlier, valid_span};
use super::due::{Due, WINDOW};
use super::engine::Halt;
use super::{Engine, Instance};
use crate::compile::chart::{Chart, ROOT};
use crate::interpreter::Exit;
use crate::{Fault, FaultKind};

/// A turn that wakes a machine in the same window has the rest listed again, so the next window is this small.
const SMALLEST_WINDOW: usize = 8;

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
        self.broadcasts.clear(&mut self.letters);
        let (count, mut next) = (self.schedule.len(), 0);
        for stretch in self.stretches_to_share() {
            self.take_turns(std::mem::replace(&mut next, stretch.end)..stretch.start, count);
            self.share_turns(stretch, count);
        }
        self.take_turns(next..count, count);
        (self.awaiting_turn, self.listed_until) = (0..0, 0);
        self.sweep();
    }

    /// Takes the turns that are due in part of the schedule, in a frame that ends at `count`.
    #[inline(never)]
    pub(super) fn take_turns(&mut self, Range { start: mut next, end }: Range<usize>, count: usize) {
        let (mut due, mut window) = (Due::new(), WINDOW);
        self.awaiting_turn.end = count;
        while next < end {
            self.listed_until = end.min(next + window);
            let listed = due.list(&self.schedule[next..self.listed_until], self.clocks.current.time.seconds, self.main);
            let mut at = 0;
            while at < listed && self.listed_until != 0 {
                at = self.take_like_turns(&due, at..listed);
            }
            (next, window) = match self.listed_until {
                0 => (self.awaiting_turn.start, SMALLEST_WINDOW),
                until => (until, WINDOW.min(window * 2)),
            };
        }
    }

    /// Takes listed turns for as long as their machines are of one kind, and tells where it stopped.
    #[inline(always)]
    fn take_like_turns(&mut self, due: &Due, Range { start: first, end }: Range<usize>) -> usize {
        let (chart, mut clocks) = (due.get(first).chart(), ClockSetter::new(self.clocks.current));
        let (start, registers) = (self.program().code.start(chart.routines.turn), self.registers_for_host());
        for at in first..end {
            let machine = due.get(at);
            if !std::ptr::eq(machine.chart(), chart) || self.listed_until == 0 {
                return at;
            }
            due.fetch_after(at, chart, &self.entities);
            self.awaiting_turn.start = machine.order as usize + 1;
            machine.start_frame(chart, &mut clocks);
            self.start_turn();
            if !machine.is_running() || !(machine.inbox.is_empty() || self.deliver(machine, chart)) {
                continue;
            }
            // SAFETY: it is the routine of the machine's own chart, which never waits, and the base has room for it.
            let (exit, alarm) = unsafe { (start.run(self.base, machine, registers), (*registers).seconds) };
            if exit == Exit::Faulted {
                self.faulted(machine, ROOT, self.base);
            }
            if machine.is_running() {
                self.schedule[machine.order as usize].wake = machine.next_wake(chart, exit == Exit::No, alarm);
            }
        }
        end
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

    /// Puts a machine to sleep until it next has something to do. `outcome` is the answer of the code that settled it.
    #[inline(always)]
    pub(super) fn end_turn(&mut self, machine: Instance, outcome: Result<bool, Halt>) {
        if machine.is_running() {
            let wake = machine.next_wake(machine.chart(), matches!(outcome, Ok(false)), self.registers().seconds);
            self.reschedule(machine, wake);
        }
    }
}

impl Instance {
    #[inline(always)]
    pub(super) fn start_frame(self, chart: &Chart, clocks: &mut ClockSetter) {
        clocks.set(self);
        if !chart.counts.is_empty() {
            self.clear_counts();
        }
    }

    #[inline(never)]
    fn clear_counts(self) {
        self.chart().counts.clone().for_each(|count| self.set(count, 0));
    }

    /// The world's time from which it needs another turn. `alarm` is the first of its states' deadlines.
    #[inline(always)]
    pub(super) fn next_wake(self, chart: &Chart, may_sleep: bool, alarm: f64) -> f64 {
        if !may_sleep || !self.inbox.is_empty() {
            return f64::NEG_INFINITY;
        }
        // A count that isn't zero has to be cleared in the next frame, where a call through a handle could read it.
        if !chart.counts.is_empty() && self.has_counted() {
            return f64::NEG_INFINITY;
        }
        self.world_time_of(chart.waits_until.map_or(alarm, |slot| earlier(alarm, self.first_resumption(slot))))
    }

    #[inline(never)]
    fn has_counted(self) -> bool {
        self.chart().counts.clone().any(|count| self.get(count) != 0)
    }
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
