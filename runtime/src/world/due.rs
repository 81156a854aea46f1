//! Finds the machines that need a turn, and fetches each into the cache a few turns ahead.

use std::mem::MaybeUninit;

use super::engine::Scheduled;
use super::slab::prefetch;
use super::{Entities, Handle, Header, Instance};
use crate::compile::chart::Chart;
use crate::value::Slot;

/// The most machines of the schedule that are looked at together.
pub(super) const WINDOW: usize = 256;

/// How many turns ahead a machine is fetched. What it points to is fetched at half of that.
const AHEAD: usize = 6;

pub(super) struct Due {
    /// After them come [`AHEAD`] more that are only ever fetched.
    machines: [MaybeUninit<Instance>; WINDOW + AHEAD],
    count: usize,
}

impl Due {
    #[inline(always)]
    pub fn new() -> Due {
        Due { machines: [const { MaybeUninit::uninit() }; _], count: 0 }
    }

    /// Lists those that are due at `now`, and tells how many they are. `filler` is any machine.
    #[inline(always)]
    pub fn list(&mut self, window: &[Scheduled], now: f64, filler: Instance) -> usize {
        let mut count = 0;
        for group in window.chunks(u64::BITS as usize) {
            // Testing them one by one would be a branch that is hard to predict.
            let bits = |part: &[Scheduled]| part.iter().rfold(0, |due, it| due << 1 | u64::from(it.wake <= now));
            let (eights, rest) = group.as_chunks::<8>();
            let mut due = eights.iter().rfold(bits(rest), |due, eight| due << 8 | bits(eight));
            while due != 0 {
                if let Some(machine) = group[due.trailing_zeros() as usize].machine {
                    self.machines[count].write(machine);
                    count += 1;
                }
                due &= due - 1;
            }
        }
        self.machines[count..][..AHEAD].fill(MaybeUninit::new(filler));
        self.count = count;
        (0..AHEAD.min(count)).for_each(|at| self.get(at).prefetch());
        count
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Instance {
        assert!(at < self.count + AHEAD);
        // SAFETY: `list` has written that many.
        unsafe { self.machines.get_unchecked(at).assume_init() }
    }

    /// Fetches what the turns after this one need. Neighbours are mostly of one kind, so `chart` stands for theirs.
    #[inline(always)]
    pub fn fetch_after(&self, at: usize, chart: &Chart, entities: &Entities) {
        prefetch(self.get(at + AHEAD).slots(), 3);
        if chart.size > 24 {
            prefetch(self.get(at + AHEAD).slots().wrapping_add(24), 2);
        }
        let soon = self.get(at + AHEAD / 2);
        if chart.needs.entity {
            prefetch(soon.entity.position.as_ptr().wrapping_add(1).cast(), 1);
        }
        if !chart.heard.is_empty() {
            prefetch(soon.inbox.address().unwrap_or(soon.slots()), 1);
        }
        if let Some((variable, is_machine)) = chart.needs.handle.filter(|_| std::ptr::eq(soon.chart(), chart)) {
            let handle = Handle(soon.get(variable));
            if is_machine {
                entities.prefetch_machine(handle, size_of::<Header>() + 2 * size_of::<Slot>())
            } else {
                entities.prefetch_record(handle)
            }
        }
    }
}
