//! A few freed blocks, kept for the values that are made and dropped again in every frame.

use std::cell::RefCell;

use super::heap;
use crate::Fault;

const MOST_BLOCKS: usize = 32;
const LARGEST_BLOCK: usize = 1 << 17;

/// Each block with its size, the oldest first. They count against no world's cap.
struct Spare(Vec<(*mut u8, usize)>);

impl Drop for Spare {
    fn drop(&mut self) {
        // SAFETY: nothing else has these blocks.
        self.0.iter().for_each(|&(block, bytes)| unsafe { heap::free_unmetered(block, bytes) });
    }
}

thread_local! {
    static SPARE: RefCell<Spare> = const { RefCell::new(Spare(Vec::new())) };
}

fn with_spare<R>(work: impl FnOnce(&mut Spare) -> Option<R>) -> Option<R> {
    SPARE.try_with(|spare| work(&mut spare.borrow_mut())).ok()?
}

/// As [`heap::allocate`].
#[inline]
pub(super) fn allocate(bytes: usize) -> Result<*mut u8, Fault> {
    let found = with_spare(|Spare(blocks)| {
        let at = blocks.iter().rposition(|block| block.1 == bytes)?;
        heap::reserve(bytes + heap::BOOKKEEPING).ok().map(|()| blocks.swap_remove(at).0)
    });
    found.map_or_else(|| heap::allocate(bytes), Ok)
}

/// # Safety
/// As [`heap::free`].
#[inline]
pub(super) unsafe fn free(block: *mut u8, bytes: usize) {
    heap::unreserve(bytes + heap::BOOKKEEPING);
    let unwanted = with_spare(|Spare(blocks)| {
        (bytes <= LARGEST_BLOCK).then(|| blocks.push((block, bytes)))?;
        Some((blocks.len() > MOST_BLOCKS).then(|| blocks.remove(0)))
    });
    if let Some((block, bytes)) = unwanted.unwrap_or(Some((block, bytes))) {
        // SAFETY: as the caller promises, now or when the block was kept.
        unsafe { heap::free_unmetered(block, bytes) }
    }
}

/// Gives the blocks back, so that a world that has ended leaves nothing behind.
pub(crate) fn clear() {
    with_spare(|spare| Some(std::mem::replace(spare, Spare(Vec::new()))));
}
