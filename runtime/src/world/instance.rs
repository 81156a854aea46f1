//! A running machine's block of memory, and the pools that recycle them.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use super::choosing::Pick;
use super::clock::Moment;
use super::entities::{EntityRef, Handle};
use super::queue::Queue;
use super::slab::{Slab, prefetch};
use super::waits::Waiter;
use crate::Fault;
use crate::compile::chart::{Chart, Offset, StateIndex};
use crate::value::{Slot, heap};

pub(crate) const FAILED: u32 = 1;
pub(crate) const FINISHED: u32 = 2;
/// Its states have been exited, because its entity is being destroyed.
pub(super) const EXITED: u32 = 4;
/// The host has been told of its endless cycle.
pub(super) const WARNED: u32 = 8;
/// It is in the list of machines whose time scale changes at the next frame.
pub(super) const RESCALED: u32 = 16;
/// It has requests, or messages of its own, to settle.
pub(crate) const AGENDA: u32 = 32;

/// The start of an instance's block. The slots that its chart lays out follow.
#[repr(C)]
pub(crate) struct Header {
    /// `time.global` and `time.delta`, brought up to date before any of its code runs.
    pub now: f64,
    pub delta: f64,
    pub entity: EntityRef,
    /// Its entity's, which with its type is its own. It is null only for the stand-in that `main` runs as.
    pub handle: Handle,
    chart: NonNull<Chart>,
    pub status: u32,
    /// Its index in the world's schedule.
    pub(super) order: u32,
    pub(super) inbox: Queue,
    /// The entity's next machine, in spawn order.
    pub(super) next: Option<Instance>,
    /// Its clock is the world's times `rate`, plus `offset`.
    pub(super) rate: f64,
    pub(super) offset: Moment,
    pending: Option<Box<Pending>>,
    /// What `rate` will be from the next frame.
    pub time_scale: f64,
    pub(super) random: SplitMix64,
}

pub(crate) const HEADER_SLOTS: u32 = (size_of::<Header>() / size_of::<Slot>()) as u32;

/// What only some machines need, and get when they first do.
#[derive(Default)]
pub(crate) struct Pending {
    /// The transitions that statements have asked for, oldest first.
    pub requests: Vec<u32>,
    pub(super) own_messages: Queue,
    /// In the order in which the handlers began.
    pub(super) waiters: Vec<Waiter>,
    /// The targets of the last steps of a settling that nears its limit.
    pub(super) last_targets: Vec<StateIndex>,
    /// The picks that fire together, and how many of them the current round has had.
    pub(super) picks: Vec<Pick>,
    pub(super) picks_done: usize,
    /// The states whose children requests have exited since a message arrived.
    pub(super) exited: Vec<StateIndex>,
    /// A frame, and how many of its own messages it has had in it.
    pub(super) own_count: (i64, u32),
}

/// A pointer to an instance. The engine frees one only when none of its code is running, and keeps no reference
/// into it across a run.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Instance(NonNull<Header>);

impl Deref for Instance {
    type Target = Header;

    #[inline(always)]
    fn deref(&self) -> &Header {
        // SAFETY: see the type.
        unsafe { self.0.as_ref() }
    }
}

impl DerefMut for Instance {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Header {
        // SAFETY: see the type.
        unsafe { self.0.as_mut() }
    }
}

impl Instance {
    /// # Safety
    /// `slots` must come from [`Instance::slots`].
    #[inline(always)]
    pub unsafe fn at(slots: *mut Slot) -> Instance {
        // SAFETY: as the caller promises.
        Instance(unsafe { NonNull::new_unchecked(slots.cast()) })
    }

    #[inline(always)]
    pub fn slots(self) -> *mut Slot {
        self.0.as_ptr().cast()
    }

    /// Fetches its header and its first variables.
    #[inline(always)]
    pub(super) fn prefetch(self) {
        prefetch(self.slots(), 4);
    }

    /// The chart belongs to the program, which outlives the engine that asks.
    #[inline(always)]
    pub fn chart<'p>(self) -> &'p Chart {
        // SAFETY: as above.
        unsafe { self.chart.as_ref() }
    }

    /// A slot that the chart has laid out.
    #[inline(always)]
    pub(super) fn get(self, offset: Offset) -> Slot {
        debug_assert!((HEADER_SLOTS..self.chart().size).contains(&offset));
        // SAFETY: offsets come only from this instance's chart.
        unsafe { *self.slots().add(offset as usize) }
    }

    #[inline(always)]
    pub(super) fn set(self, offset: Offset, slot: Slot) {
        debug_assert!((HEADER_SLOTS..self.chart().size).contains(&offset));
        // SAFETY: offsets come only from this instance's chart.
        unsafe { *self.slots().add(offset as usize) = slot }
    }

    #[inline(always)]
    pub(super) fn time(self, offset: Offset) -> f64 {
        f64::from_bits(self.get(offset))
    }

    #[inline(always)]
    pub(super) fn set_time(self, offset: Offset, seconds: f64) {
        self.set(offset, seconds.to_bits());
    }

    /// The deepest active state of a region, or zero.
    #[inline(always)]
    pub(super) fn tip(self, region: Offset) -> StateIndex {
        self.get(region) as StateIndex
    }

    /// Releases the counted variables at these offsets, which are then empty.
    pub(super) fn clear(self, counted: &[Offset]) {
        for &offset in counted {
            let slot = self.get(offset);
            self.set(offset, 0);
            // SAFETY: the chart says that the slot is counted, and such slots are always valid.
            unsafe { heap::release(slot) };
        }
    }

    #[inline]
    pub(super) fn is_active(self, state: StateIndex) -> bool {
        self.chart().holds(state, self.tip(self.chart()[state].region))
    }

    pub fn is_done(self, index: StateIndex) -> bool {
        let chart = self.chart();
        let state = &chart[index];
        if state.is_parallel {
            return state.children.iter().all(|&region| chart[region].is_final || self.is_done(region));
        }
        let active_child = chart.ancestry(self.tip(state.region)).find(|&it| chart[it].parent == index);
        active_child.is_some_and(|child| chart[child].is_final)
    }

    /// Whether it still gets updates and messages.
    #[inline(always)]
    pub(super) fn is_running(self) -> bool {
        self.status & (FAILED | FINISHED | EXITED) == 0
    }

    #[inline(always)]
    pub(super) fn is_main(self) -> bool {
        self.handle.0 == 0
    }
}

impl Header {
    /// Where compiled code finds these.
    pub const CHART: usize = std::mem::offset_of!(Header, chart);
    pub const NEXT: usize = std::mem::offset_of!(Header, next);
    pub const INBOX: usize = std::mem::offset_of!(Header, inbox);
    pub const PENDING: usize = std::mem::offset_of!(Header, pending);

    #[inline]
    pub fn pending(&mut self) -> &mut Pending {
        self.pending.get_or_insert_default()
    }

    #[inline(always)]
    pub(super) fn pending_if_any(&mut self) -> Option<&mut Pending> {
        self.pending.as_deref_mut()
    }

    pub fn random_bits(&mut self) -> u64 {
        self.random.next_u64()
    }

    pub fn seed(&mut self, seed: u64) {
        self.random = stream(seed);
    }
}

/// The unused instances of one chart. They keep the room of what was pending, and stay counted against the cap.
#[derive(Default)]
pub(super) struct Pool {
    unused: Option<Instance>,
    blocks: Slab,
}

impl Pool {
    /// An instance whose slots are zeros and whose clock is still to be set.
    #[inline]
    pub fn take(&mut self, chart: &Chart, entity: EntityRef, seed: u64) -> Result<Instance, Fault> {
        let (block, mut pending) = match self.unused {
            Some(mut unused) => {
                self.unused = unused.next;
                self.unused.inspect(|next| next.prefetch());
                (unused.0.as_ptr(), unused.pending.take())
            }
            None => (self.blocks.take(chart.size as usize)?.as_ptr().cast(), None),
        };
        pending.iter_mut().for_each(|pending| pending.own_count = (0, 0));
        let header = Header {
            now: 0.0,
            delta: 0.0,
            handle: entity.handle,
            entity,
            chart: chart.into(),
            status: 0,
            order: 0,
            rate: 1.0,
            offset: Moment::default(),
            inbox: Queue::default(),
            pending,
            time_scale: 1.0,
            next: None,
            random: stream(seed),
        };
        // SAFETY: the block has the chart's size, and its old header, if it had one, owns nothing now.
        unsafe {
            block.write(header);
            block.add(1).cast::<Slot>().write_bytes(0, (chart.size - HEADER_SLOTS) as usize);
            Ok(Instance(NonNull::new_unchecked(block)))
        }
    }

    /// Its queues and waiters must have been emptied.
    #[inline]
    pub fn give(&mut self, mut instance: Instance) {
        instance.clear(&instance.chart().counted);
        instance.next = self.unused.replace(instance);
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        while let Some(instance) = self.unused {
            self.unused = instance.next;
            // SAFETY: the pool owns the block.
            unsafe { instance.0.drop_in_place() };
        }
    }
}

/// Streams whose states are near each other would overlap, so the seed is scrambled first.
fn stream(seed: u64) -> SplitMix64 {
    SplitMix64::seed_from_u64(SplitMix64::seed_from_u64(seed).next_u64())
}
