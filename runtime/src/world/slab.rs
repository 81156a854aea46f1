//! Blocks of one size that lie side by side, so that walking them in order is kind to the processor's caches.

use std::ptr::NonNull;

use crate::Fault;
use crate::value::{Slot, heap};

/// Allocators waste the least on a block just under a large power of two.
const LARGEST_CHUNK: usize = 2044 << 10;

/// Its memory counts against the cap until it is dropped. Every call must ask for the same size.
#[derive(Default)]
pub(super) struct Slab {
    chunks: Vec<(*mut u8, usize)>,
    /// The blocks of the last chunk that have never been used.
    fresh: std::ops::Range<*mut Slot>,
    /// The last block that was given back, whose first slot leads to the one before.
    spare: Option<NonNull<Slot>>,
}

impl Slab {
    #[inline(always)]
    pub fn take(&mut self, slots: usize) -> Result<NonNull<Slot>, Fault> {
        let Some(block) = self.spare else { return self.take_fresh(slots) };
        // SAFETY: `give` left the link there.
        self.spare = unsafe { block.cast().read() };
        Ok(block)
    }

    /// # Safety
    /// The block must have been taken from this slab, and be used no more.
    #[inline(always)]
    pub unsafe fn give(&mut self, block: NonNull<Slot>) {
        // SAFETY: as the caller promises.
        unsafe { block.cast().write(self.spare.replace(block)) }
    }

    #[inline(never)]
    fn take_fresh(&mut self, slots: usize) -> Result<NonNull<Slot>, Fault> {
        if self.fresh.is_empty() {
            let size = slots * size_of::<Slot>();
            let bytes = self.chunks.last().map_or(0, |last| last.1 * 2).min(LARGEST_CHUNK).min(heap::room() / 8);
            let count = (bytes / size).max(1);
            let chunk = self.chunks.push_mut((heap::allocate(count * size)?, count * size)).0.cast::<Slot>();
            self.fresh = chunk..chunk.wrapping_add(count * slots);
        }
        let next = self.fresh.start.wrapping_add(slots);
        Ok(NonNull::new(std::mem::replace(&mut self.fresh.start, next)).expect("a chunk has an address"))
    }
}

impl Drop for Slab {
    fn drop(&mut self) {
        // SAFETY: each chunk was allocated with that size, and the world that used it is gone.
        self.chunks.iter().for_each(|&(chunk, bytes)| unsafe { heap::free(chunk, bytes) });
    }
}

/// Asks the processor to fetch some cache lines that will be needed soon. The memory needn't be valid.
#[inline(always)]
pub(super) fn prefetch(start: *const Slot, lines: usize) {
    for address in (0..lines).map(|line| start.wrapping_byte_add(line * 64)) {
        // SAFETY: a prefetch is only a hint, and never faults.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast())
        };
        // SAFETY: as above.
        #[cfg(target_arch = "aarch64")]
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags))
        };
        _ = address;
    }
}
