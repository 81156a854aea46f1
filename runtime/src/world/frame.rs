//! A frame: each machine's turn, in spawn order, and how long it may then sleep.

use super::clock::{TOLERANCE, reached, valid_span, valid_time};
use super::engine::Halt;
use super::{Engine, Instance, Span, Turn};
use crate::compile::chart::{Offset, ROOT, StateIndex, Time, TimedBlock, Timing, Visit};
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
        self.advance_clocks(seconds);
        self.broadcasts.clear(&self.program().message_shapes);
        let (reading, count) = (self.clocks.current, self.schedule.len());
        let mut next = 0;
        while let Some(skipped) = self.schedule[next..count].iter().position(|it| it.wake <= reading.time.seconds) {
            next += skipped + 1;
            self.awaiting_turn = next..count;
            let Some(machine) = self.schedule[next - 1].machine else { continue };
            machine.read_clock(reading);
            let mut turn = self.start_turn(machine);
            let outcome = self.take_turn(&mut turn);
            self.end_turn(&turn, outcome);
        }
        self.awaiting_turn = 0..0;
        self.sweep();
    }

    #[inline(always)]
    fn take_turn(&mut self, turn: &mut Turn) -> Result<(), Halt> {
        let machine = turn.machine;
        turn.chart.counts.clone().for_each(|count| machine.set(count, 0));
        if !machine.inbox.is_empty() {
            self.deliver_inbox(turn)?;
        }
        let plan = &turn.chart[machine.tip(turn.chart[ROOT].region)].plan;
        for &visit in &plan.updating {
            self.update(machine, visit)?;
        }
        self.settle(turn)
    }

    /// Puts a machine to sleep until it next has something to do.
    #[inline(always)]
    pub(super) fn end_turn(&mut self, turn: &Turn, outcome: Result<(), Halt>) {
        let mut machine = turn.machine;
        if !machine.is_running() {
            return;
        }
        // A count that isn't zero has to be cleared in the next frame, where a call through a handle could read it.
        let has_counts = turn.has_delivered && !turn.chart.counts.is_empty();
        let alarm = match outcome {
            Ok(()) if machine.inbox.is_empty() && !has_counts => next_alarm(machine, turn.chart[ROOT].region),
            _ => f64::NEG_INFINITY,
        };
        let waiters = machine.pending_if_any().into_iter().flat_map(|pending| &pending.waiters);
        let alarm = waiters.fold(alarm, |alarm, waiter| earlier(alarm, waiter.wake.alarm()));
        self.schedule[machine.order as usize].wake = machine.world_time_of(alarm);
    }

    #[inline(always)]
    fn update(&mut self, machine: Instance, visit: Visit) -> Result<(), Halt> {
        let index = match visit {
            Visit::State(index) => index,
            Visit::Region(region) => return self.update_region(machine, region),
        };
        let state = &machine.chart()[index];
        if state.can_wait {
            self.resume_due(machine, index)?;
        }
        if !state.timed.is_empty() {
            self.run_timed(machine, index)?;
        }
        state.on_update.iter().try_for_each(|&routine| self.run(machine, index, routine).map(drop))
    }

    fn update_region(&mut self, machine: Instance, region: Offset) -> Result<(), Halt> {
        machine.chart()[machine.tip(region)].plan.updating.iter().try_for_each(|&visit| self.update(machine, visit))
    }

    /// Reads the times of a state's timed blocks, just after its `on enter`.
    pub(super) fn start_timed(&mut self, machine: Instance, index: StateIndex) -> Result<(), Halt> {
        for &TimedBlock { timing, slots, .. } in &machine.chart()[index].timed {
            let now = machine.now;
            let set = |times: &[f64]| times.iter().zip(slots..).for_each(|(&time, slot)| machine.set_time(slot, time));
            match timing {
                Timing::At(time) => set(&[now + self.seconds(machine, index, time, valid_time)?]),
                Timing::Every(time) => {
                    let period = self.seconds(machine, index, time, valid_period)?;
                    set(&[now + period, period, 1.0]);
                }
                Timing::During(from, to) => {
                    let from = self.seconds(machine, index, from, valid_time)?;
                    let to = self.seconds(machine, index, to, |to| Span::new(from, to).map(|span| span.to))?;
                    set(&[now + from, now + to, from, to]);
                }
            }
        }
        Ok(())
    }

    /// Evaluates a time, and fails the machine unless it is `valid`.
    #[inline(always)]
    pub(super) fn seconds(
        &mut self,
        machine: Instance,
        state: StateIndex,
        time: Time,
        valid: impl FnOnce(f64) -> Result<f64, Fault>,
    ) -> Result<f64, Halt> {
        let seconds = match time.routine {
            Some(routine) => self.run(machine, state, routine).map(|_| self.registers().seconds)?,
            None => time.constant,
        };
        valid(seconds).map_err(|fault| self.fail(machine, state, fault, self.program().stack_at(time.body)))
    }

    fn run_timed(&mut self, machine: Instance, index: StateIndex) -> Result<(), Halt> {
        let state = &machine.chart()[index];
        let due =
            |block: &TimedBlock| machine.time(block.slots + u32::from(matches!(block.timing, Timing::During(..))));
        loop {
            let mut first: Option<&TimedBlock> = None;
            for block in state.timed.iter().filter(|block| reached(machine.now, due(block))) {
                first = first.filter(|first| due(first) <= due(block) + TOLERANCE).or(Some(block));
            }
            let Some(&TimedBlock { timing, slots, body }) = first else { break };
            match timing {
                Timing::At(_) => machine.set_time(slots, f64::INFINITY),
                Timing::During(..) => (slots..slots + 2).for_each(|slot| machine.set_time(slot, f64::INFINITY)),
                Timing::Every(time) => {
                    let (period, runs) = (machine.time(slots + 1), machine.time(slots + 2) + 1.0);
                    machine.set_time(slots, state.clock.map_or(0.0, |entered| machine.time(entered)) + period * runs);
                    machine.set_time(slots + 2, runs);
                    // A tiny period is a loop like any other.
                    let spent = crate::value::spend(&mut self.registers().fuel, 16 + state.timed.len());
                    spent.map_err(|fault| self.fail(machine, index, fault, self.program().stack_at(time.body)))?;
                }
            }
            self.run_with(1.0, machine, index, body)?;
        }
        for block in &state.timed {
            if let (Timing::During(..), Some(entered)) = (block.timing, state.clock)
                && reached(machine.now, machine.time(block.slots))
            {
                let span = Span { from: machine.time(block.slots + 2), to: machine.time(block.slots + 3) };
                self.run_with(span.progress(self.time_since(machine, entered)), machine, index, block.body)?;
            }
        }
        Ok(())
    }
}

/// Alarms are never NaN, so this needs none of the care of `f64::min`.
#[inline(always)]
fn earlier(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// The machine's time at which a region next has something to do.
#[inline]
fn next_alarm(machine: Instance, region: Offset) -> f64 {
    let plan = &machine.chart()[machine.tip(region)].plan;
    if plan.is_busy {
        return f64::NEG_INFINITY;
    }
    let own = plan.alarms.iter().fold(f64::INFINITY, |alarm, &slot| earlier(alarm, machine.time(slot)));
    plan.leaves.iter().fold(own, |alarm, visit| match *visit {
        Visit::Region(inner) => earlier(alarm, next_alarm(machine, inner)),
        Visit::State(_) => alarm,
    })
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

pub(super) fn valid_period(period: f64) -> Result<f64, Fault> {
    if period > 0.0 {
        return Ok(period);
    }
    Err(Fault::new(
        FaultKind::InvalidValue,
        format_args!("the period of `every` must be positive, and this is {period:?}"),
    ))
}
