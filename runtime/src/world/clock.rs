//! Time. The world has one clock, and a machine's is a linear function of it, so a machine that sleeps costs nothing.

use super::instance::RESCALED;
use super::{Engine, Instance};
use crate::compile::chart::Offset;
use crate::{Fault, FaultKind};

/// A time counts as reached when it is this near, so that ten steps of 0.1 reach 1.
pub(crate) const TOLERANCE: f64 = 1e-6;

#[inline(always)]
pub(super) fn reached(now: f64, time: f64) -> bool {
    time <= now + TOLERANCE
}

/// Alarms are never NaN, so this needs none of the care of `f64::min`.
#[inline(always)]
pub(super) fn earlier(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// Seconds, with what rounding left out. Differences of these are as exact as if each clock had started from zero.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub seconds: f64,
    pub error: f64,
}

impl Moment {
    /// Knuth's two-sum: the rounded sum, and exactly what it lost.
    #[inline(always)]
    fn sum(a: f64, b: f64) -> Moment {
        let seconds = a + b;
        let from_b = seconds - a;
        Moment { seconds, error: (a - (seconds - from_b)) + (b - from_b) }
    }

    #[inline(always)]
    fn plus(self, other: Moment) -> Moment {
        let sum = Moment::sum(self.seconds, other.seconds);
        Moment { seconds: sum.seconds, error: sum.error + (self.error + other.error) }
    }

    #[inline(always)]
    fn times(self, rate: f64) -> Moment {
        Moment { seconds: self.seconds * rate, error: self.error * rate }
    }

    /// The rounded value of `self.plus(other)`, in fewer steps.
    #[inline(always)]
    fn rounded_sum(self, other: Moment) -> f64 {
        (self.seconds + other.seconds) + (self.error + other.error)
    }
}

/// The world's scaled time at one frame.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub time: Moment,
    pub delta: f64,
}

#[derive(Default)]
pub(super) struct Clocks {
    pub current: Reading,
    /// What a machine that hasn't had its turn in this frame still reads.
    previous: Reading,
    /// Unscaled seconds.
    pub real: f64,
}

impl Engine {
    pub(super) fn advance_clocks(&mut self, seconds: f64) {
        while let Some((handle, chart)) = self.rescaled.pop() {
            if let Ok(mut machine) = self.entities.machine(handle, chart) {
                let now = self.exact_time(machine);
                (machine.rate, machine.status) = (machine.time_scale, machine.status & !RESCALED);
                machine.offset = now.plus(self.clocks.current.time.times(-machine.rate));
                self.wake_up(machine);
            }
        }
        let registers = self.registers();
        (registers.frame, registers.real_delta) = (registers.frame + 1, seconds);
        let delta = seconds * registers.world_scale;
        let sum = self.clocks.current.time.plus(Moment { seconds: delta, error: 0.0 });
        self.clocks.previous = self.clocks.current;
        self.clocks.current = Reading { time: Moment::sum(sum.seconds, sum.error), delta };
        self.clocks.real += seconds;
    }

    #[inline(always)]
    fn reading(&self, machine: Instance) -> Reading {
        if self.awaiting_turn.contains(&(machine.order as usize)) { self.clocks.previous } else { self.clocks.current }
    }

    pub(super) fn start_clock(&self, mut machine: Instance) {
        (machine.offset, machine.delta) = (self.clocks.current.time.times(-1.0), self.clocks.current.delta);
    }

    /// Brings a machine's `time.global` and `time.delta` up to date.
    #[inline(always)]
    pub(crate) fn set_clocks(&self, machine: Instance) {
        machine.read_clock(self.reading(machine));
    }

    #[inline]
    fn exact_time(&self, machine: Instance) -> Moment {
        self.reading(machine).time.times(machine.rate).plus(machine.offset)
    }

    /// Notes the machine's time in two of its slots.
    #[inline]
    pub(crate) fn mark_time(&self, machine: Instance, slots: Offset) {
        let Moment { seconds, error } = self.exact_time(machine);
        machine.set_time(slots, seconds);
        machine.set_time(slots + 1, error);
    }

    #[inline]
    pub(crate) fn time_since(&self, machine: Instance, slots: Offset) -> f64 {
        self.exact_time(machine).rounded_sum(Moment { seconds: -machine.time(slots), error: -machine.time(slots + 1) })
    }

    pub(crate) fn set_time_scale(&mut self, mut machine: Instance, scale: f64) -> Result<(), Fault> {
        machine.time_scale = valid_span(scale, "a time scale")?;
        if let Some(id) = machine.chart().machine.filter(|_| machine.status & RESCALED == 0) {
            crate::value::heap::grow(&mut self.rescaled, 1)?;
            self.rescaled.push((machine.handle, id.0));
            machine.status |= RESCALED;
        }
        Ok(())
    }

    pub(crate) fn set_world_scale(&mut self, scale: f64) -> Result<(), Fault> {
        self.registers().world_scale = valid_span(scale, "a time scale")?;
        Ok(())
    }
}

/// Sets the clocks of machines in a row. Those that were spawned in one frame have the same, and seeing that is
/// quicker than working it out, which all of a turn would wait for.
pub(super) struct ClockSetter {
    reading: Reading,
    /// The last machine's rate and offset, and its time and delta.
    last: ([u64; 3], [f64; 2]),
}

impl ClockSetter {
    #[inline(always)]
    pub fn new(reading: Reading) -> ClockSetter {
        ClockSetter { reading, last: ([f64::NAN.to_bits(); 3], [0.0; 2]) }
    }

    #[inline(always)]
    pub fn set(&mut self, mut machine: Instance) {
        let [rate, seconds, error] = [machine.rate, machine.offset.seconds, machine.offset.error].map(f64::to_bits);
        if (rate ^ self.last.0[0]) | (seconds ^ self.last.0[1]) | (error ^ self.last.0[2]) == 0 {
            [machine.now, machine.delta] = self.last.1;
        } else {
            machine.read_clock(self.reading);
            self.last = ([rate, seconds, error], [machine.now, machine.delta]);
        }
    }
}

impl Instance {
    #[inline(always)]
    pub(super) fn read_clock(mut self, reading: Reading) {
        (self.now, self.delta) = (reading.time.times(self.rate).rounded_sum(self.offset), reading.delta * self.rate);
    }

    /// A world time a little before the machine's own reaches `alarm`.
    #[inline(always)]
    pub(super) fn world_time_of(self, alarm: f64) -> f64 {
        let early = alarm - 2.0 * TOLERANCE;
        let time = if self.rate == 1.0 { early - self.offset.seconds } else { self.scaled_back(early) };
        if early <= self.now { f64::NEG_INFINITY } else { time }
    }

    #[cold]
    #[inline(never)]
    fn scaled_back(self, time: f64) -> f64 {
        (time - self.offset.seconds) / self.rate
    }
}

/// Time never runs backward, and one infinite step would leave every clock at NaN.
pub(super) fn valid_span(value: f64, what: &str) -> Result<f64, Fault> {
    if value >= 0.0 && value.is_finite() {
        return Ok(value.abs());
    }
    Err(Fault::new(
        FaultKind::InvalidValue,
        format_args!("{what} must be zero or a finite positive number, and this is {value:?}"),
    ))
}

/// A time to wait for. A NaN would silently never come.
#[inline(always)]
pub(crate) fn valid_time(seconds: f64) -> Result<f64, Fault> {
    if seconds.is_nan() { Err(Fault::new(FaultKind::InvalidValue, "this time is NaN")) } else { Ok(seconds) }
}

/// The span of a `during`, in seconds from when it is counted.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub from: f64,
    pub to: f64,
}

impl Span {
    pub fn new(from: f64, to: f64) -> Result<Span, Fault> {
        if valid_time(from)? > valid_time(to)? {
            return Err(Fault::new(
                FaultKind::InvalidValue,
                format_args!("the span {from:?}..{to:?} ends before it starts"),
            ));
        }
        Ok(Span { from, to })
    }

    #[inline]
    pub fn is_over(self, elapsed: f64) -> bool {
        reached(elapsed, self.to)
    }

    #[inline]
    pub fn progress(self, elapsed: f64) -> f64 {
        if self.is_over(elapsed) { 1.0 } else { ((elapsed - self.from) / (self.to - self.from)).max(0.0) }
    }
}
