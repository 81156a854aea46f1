//! The slots of `at`, `every` and `during` blocks: see [`Timing`].

use super::clock::{TOLERANCE, reached};
use super::{Engine, Instance, Span};
use crate::compile::chart::{Offset, StateIndex, TimedBlock, Timing};
use crate::{Fault, FaultKind};

impl Instance {
    /// Starts an `every` with its period, or a `during` with its span.
    #[inline]
    pub(crate) fn start_block(self, block: TimedBlock, first: f64, second: f64) -> Result<(), Fault> {
        let set = |times: &[f64]| (block.slots..).zip(times).for_each(|(slot, &time)| self.set_time(slot, time));
        match block.timing {
            Timing::During(..) => {
                Span::new(first, second).map(|_| set(&[self.now + first, self.now + second, first, second]))
            }
            _ => valid_period(first).map(|period| set(&[self.now + period, period, 1.0])),
        }
    }

    /// The state's block that fell due first, if any has. It is then not due again, or not before its next period.
    #[inline]
    pub(crate) fn next_due(self, index: StateIndex) -> Option<usize> {
        let state = &self.chart()[index];
        let mut first: Option<(usize, f64)> = None;
        for (position, due) in state.timed.iter().map(|block| self.time(block.due())).enumerate() {
            if reached(self.now, due) && first.is_none_or(|first| first.1 > due + TOLERANCE) {
                first = Some((position, due));
            }
        }
        let TimedBlock { timing, slots, .. } = state.timed[first?.0];
        match timing {
            Timing::At(_) => self.set_time(slots, f64::INFINITY),
            Timing::During(..) => (slots..slots + 2).for_each(|slot| self.set_time(slot, f64::INFINITY)),
            Timing::Every(_) => {
                let (period, runs) = (self.time(slots + 1), self.time(slots + 2) + 1.0);
                self.set_time(slots, state.clock.map_or(0.0, |entered| self.time(entered)) + period * runs);
                self.set_time(slots + 2, runs);
            }
        }
        first.map(|first| first.0)
    }
}

impl Engine {
    /// How far a `during` has got, by its state's clock.
    #[inline]
    pub(crate) fn block_progress(&self, machine: Instance, clock: Offset, slots: Offset) -> f64 {
        Span { from: machine.time(slots + 2), to: machine.time(slots + 3) }.progress(self.time_since(machine, clock))
    }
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
