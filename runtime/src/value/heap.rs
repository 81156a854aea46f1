//! Counted objects, and the meter that holds a world's memory under its cap.

use std::alloc::{self, Layout};
use std::cell::Cell;

use super::{Slot, foreign, list, map, text};
use crate::Fault;

/// The start of every object.
#[repr(C)]
pub(super) struct Header {
    pub references: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    List,
    /// A list whose block is kept for another of its size.
    ReusedList,
    Map,
    Foreign,
}

impl Header {
    pub fn new(kind: Kind) -> Header {
        Header { references: 1, kind }
    }
}

thread_local! {
    /// The bytes left to the world that is running on this thread. It is kept here so that a value can be dropped
    /// with no world at hand.
    static ROOM: Cell<isize> = const { Cell::new(isize::MAX / 2) };
}

/// Makes `room` the meter, and gives the one that it replaces.
pub(crate) fn swap_meter(room: isize) -> isize {
    ROOM.replace(room)
}

pub(crate) fn room() -> usize {
    ROOM.get().max(0) as usize
}

/// Counts `bytes` against the cap.
#[inline]
pub(crate) fn reserve(bytes: usize) -> Result<(), Fault> {
    if bytes > room() {
        return Err(Fault::out_of_memory());
    }
    ROOM.set(ROOM.get() - bytes as isize);
    Ok(())
}

#[inline]
pub(crate) fn unreserve(bytes: usize) {
    ROOM.set(ROOM.get().saturating_add(bytes as isize));
}

/// Makes room for `more` items in a vector whose whole capacity is counted against the cap.
#[inline]
pub(crate) fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<(), Fault> {
    #[cold]
    fn enlarge<T>(items: &mut Vec<T>, more: usize) -> Result<(), Fault> {
        let capacity = (items.len() + more).max(items.capacity() * 2);
        reserve(capacity * size_of::<T>())?;
        unreserve(items.capacity() * size_of::<T>());
        items.reserve_exact(capacity - items.len());
        Ok(())
    }
    if items.capacity() - items.len() < more { enlarge(items, more) } else { Ok(()) }
}

/// What an allocator adds to each block, about. Without it, many small lists would take far more than the cap.
pub(super) const BOOKKEEPING: usize = 16;

fn layout(bytes: usize) -> Layout {
    // SAFETY: the size has passed `reserve`, so it is far below `isize::MAX`.
    unsafe { Layout::from_size_align_unchecked(bytes, align_of::<Slot>()) }
}

/// `bytes` must not be zero.
#[inline]
pub(crate) fn allocate(bytes: usize) -> Result<*mut u8, Fault> {
    let counted = bytes.saturating_add(BOOKKEEPING);
    reserve(counted)?;
    // SAFETY: every caller asks for at least a header.
    granted(unsafe { alloc::alloc(layout(bytes)) }, counted)
}

/// # Safety
/// `block` must have been allocated here with `old` bytes, which is less than `new`.
pub(super) unsafe fn reallocate(block: *mut u8, old: usize, new: usize) -> Result<*mut u8, Fault> {
    // The allocator may hold both blocks while it copies.
    reserve(new)?;
    unreserve(old);
    // SAFETY: as the caller promises.
    granted(unsafe { alloc::realloc(block, layout(old), new) }, new - old)
}

#[inline]
fn granted(block: *mut u8, reserved: usize) -> Result<*mut u8, Fault> {
    if block.is_null() {
        unreserve(reserved);
        return Err(Fault::out_of_memory());
    }
    Ok(block)
}

/// # Safety
/// `block` must have been allocated here with `bytes`.
#[inline]
pub(crate) unsafe fn free(block: *mut u8, bytes: usize) {
    unreserve(bytes + BOOKKEEPING);
    // SAFETY: as the caller promises.
    unsafe { free_unmetered(block, bytes) }
}

/// # Safety
/// As [`free`].
#[inline]
pub(super) unsafe fn free_unmetered(block: *mut u8, bytes: usize) {
    // SAFETY: as the caller promises.
    unsafe { alloc::dealloc(block, layout(bytes)) }
}

/// The object that a counted slot points to. It points to none if it is empty or a short string.
#[inline(always)]
pub(super) fn object(slot: Slot) -> Option<*mut Header> {
    (slot != 0 && slot & 1 == 0).then_some(slot as *mut Header)
}

/// Whether more than one value holds the object.
///
/// # Safety
/// `slot` must be a valid counted slot.
#[inline(always)]
pub(crate) unsafe fn is_shared(slot: Slot) -> bool {
    // SAFETY: the object is alive.
    object(slot).is_some_and(|header| unsafe { (*header).references > 1 })
}

/// # Safety
/// `slot` must be a valid counted slot.
#[inline(always)]
pub(crate) unsafe fn retain(slot: Slot) {
    if let Some(header) = object(slot) {
        // SAFETY: the object is alive.
        unsafe { (*header).references += 1 };
    }
}

/// # Safety
/// `slot` must be a valid counted slot that the caller owns, and gives up.
#[inline(always)]
pub(crate) unsafe fn release(slot: Slot) {
    // SAFETY: as the caller promises.
    unsafe {
        if let Some(header) = let_go(slot) {
            destroy(header);
        }
    }
}

/// # Safety
/// The slot must point to an object whose count has just reached zero.
pub(crate) unsafe extern "C" fn destroy_slot(slot: Slot) {
    // SAFETY: as the caller promises.
    unsafe { destroy(slot as *mut Header) }
}

/// Drops a reference, and tells whether it was the last, in which case the caller must call [`destroy_slot`].
///
/// # Safety
/// As for [`release`].
#[inline(always)]
pub(crate) unsafe fn is_last_let_go(slot: Slot) -> bool {
    // SAFETY: as the caller promises.
    unsafe { let_go(slot).is_some() }
}

/// Drops a reference, and gives the object if it was the last.
#[inline(always)]
unsafe fn let_go(slot: Slot) -> Option<*mut Header> {
    // SAFETY: the object is alive until now.
    object(slot).filter(|&header| unsafe {
        (*header).references -= 1;
        (*header).references == 0
    })
}

/// Frees an object and all that only it holds, in a loop, since a linked list can be millions deep.
#[inline(never)]
unsafe fn destroy(mut header: *mut Header) {
    // The dead are chained through their counts, so freeing needs no memory when there is none left.
    let mut pending: *mut Header = std::ptr::null_mut();
    loop {
        // SAFETY: nothing refers to the object, and it owned a reference in each slot that it reports.
        unsafe {
            let held = |slot| match let_go(slot) {
                Some(inner) if matches!((*inner).kind, Kind::Text) => text::free(inner.cast()),
                Some(inner) => (*inner).references = std::mem::replace(&mut pending, inner).expose_provenance(),
                None => {}
            };
            match (*header).kind {
                Kind::Text => text::free(header.cast()),
                Kind::List => list::free::<false>(header.cast(), held),
                Kind::ReusedList => list::free::<true>(header.cast(), held),
                Kind::Map => map::free(header.cast(), held),
                Kind::Foreign => foreign::free(header.cast()),
            }
            if pending.is_null() {
                return;
            }
            header = pending;
            pending = std::ptr::with_exposed_provenance_mut(std::mem::take(&mut (*header).references));
        }
    }
}
