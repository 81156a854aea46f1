//! Lists. Each function takes a list's slot, or its address if the list may be replaced by a copy or move.
//!
//! # Safety
//! Throughout, a slot must hold a valid list whose elements have the shape that is passed with it.

use super::heap::{self, Header, Kind};
use super::{Shape, ShapeRef, Slot, spare, spend};
use crate::Fault;

/// Its elements follow it.
#[repr(C)]
pub(crate) struct List {
    header: Header,
    pub length: usize,
    capacity: usize,
    element: ShapeRef,
}

impl List {
    pub const CAPACITY: usize = std::mem::offset_of!(List, capacity);
}

/// How many slots from a list's start its elements are.
pub(crate) const ELEMENTS_OFFSET: u32 = (size_of::<List>() / size_of::<Slot>()) as u32;

fn bytes(element: &Shape, capacity: usize) -> usize {
    capacity.saturating_mul(element.size * size_of::<Slot>()).saturating_add(size_of::<List>())
}

/// An empty list with room for `capacity` elements.
#[inline]
pub(crate) fn allocate(element: &Shape, capacity: usize) -> Result<*mut List, Fault> {
    let list = heap::allocate(bytes(element, capacity))?.cast::<List>();
    // SAFETY: the block has room for the header.
    unsafe { list.write(List { header: Header::new(Kind::List), length: 0, capacity, element: element.into() }) };
    Ok(list)
}

/// As [`allocate`], for a list like many others that come and go in each frame.
#[inline]
pub(crate) fn allocate_reused(element: &Shape, capacity: usize) -> Result<*mut List, Fault> {
    let list = spare::allocate(bytes(element, capacity))?.cast::<List>();
    // SAFETY: the block has room for the header.
    unsafe { list.write(List { header: Header::new(Kind::ReusedList), length: 0, capacity, element: element.into() }) };
    Ok(list)
}

/// A list of `length` elements that are all zeros.
pub(crate) fn zeroed(element: &Shape, length: usize) -> Result<Slot, Fault> {
    let list = allocate(element, length)?;
    // SAFETY: the list is new and has the room.
    unsafe {
        elements(list as Slot).write_bytes(0, length * element.size);
        (*list).length = length;
    }
    Ok(list as Slot)
}

/// Replaces the elements of an unshared list. The old and the new are one slot each, with nothing counted.
pub(crate) unsafe fn refill(
    place: &mut Slot,
    element: &Shape,
    values: impl ExactSizeIterator<Item = Slot>,
) -> Result<(), Fault> {
    // SAFETY: as the caller promises, and the list is given the room first.
    unsafe {
        if *place == 0 || (*(*place as *const List)).capacity < values.len() {
            let larger = allocate(element, values.len().next_power_of_two().max(16))?;
            heap::release(std::mem::replace(place, larger as Slot));
        }
        let list = *place as *mut List;
        ((*list).length, (*list).element) = (values.len(), element.into());
        values.enumerate().for_each(|(index, value)| *elements(*place).add(index) = value);
    }
    Ok(())
}

#[inline(always)]
pub(crate) fn elements(slot: Slot) -> *mut Slot {
    (slot as *mut List).wrapping_add(1).cast()
}

#[inline(always)]
pub(crate) unsafe fn length(slot: Slot) -> usize {
    // SAFETY: see the module.
    if slot == 0 { 0 } else { unsafe { (*(slot as *const List)).length } }
}

/// Whether a list that isn't null may be written in place.
#[inline(always)]
pub(crate) unsafe fn is_unshared(slot: Slot) -> bool {
    // SAFETY: see the module.
    unsafe { (*(slot as *const List)).header.references == 1 }
}

/// Whether `more` elements can be added in place.
#[inline(always)]
pub(crate) unsafe fn has_room(slot: Slot, more: usize) -> bool {
    let list = slot as *const List;
    // SAFETY: see the module.
    slot != 0 && unsafe { is_unshared(slot) && (*list).capacity - (*list).length >= more }
}

/// The value in a box, which is a list of one element, with its shape.
#[inline]
pub(crate) unsafe fn unbox(slot: Slot) -> Option<(*const Slot, ShapeRef)> {
    // SAFETY: see the module.
    (slot != 0).then(|| (elements(slot).cast_const(), unsafe { (*(slot as *const List)).element }))
}

/// A box with a copy of `value`.
pub(crate) unsafe fn boxed(value: *const Slot, shape: &Shape) -> Result<Slot, Fault> {
    let slot = allocate(shape, 1)? as Slot;
    // SAFETY: the new list has room for one.
    unsafe { push_copies(slot, value, 1) };
    Ok(slot)
}

/// Adds copies of `count` values to an unshared list that has the room.
#[inline]
pub(crate) unsafe fn push_copies(slot: Slot, values: *const Slot, count: usize) {
    // SAFETY: as the caller promises.
    unsafe {
        let list = slot as *mut List;
        let element = (*list).element;
        let end = elements(slot).add((*list).length * element.size);
        super::copy(values, end, count * element.size);
        if element.is_counted() {
            (0..count).for_each(|index| element.retain(end.add(index * element.size)));
        }
        (*list).length += count;
    }
}

/// Makes the list at `place` unshared, with room for `more` elements.
#[inline(always)]
pub(crate) unsafe fn prepare(
    place: *mut Slot,
    element: &Shape,
    more: usize,
    fuel: &mut i64,
) -> Result<*mut List, Fault> {
    // SAFETY: see the module.
    unsafe {
        if !has_room(*place, more) {
            make_room(place, element, more, fuel)?;
        }
        Ok(*place as *mut List)
    }
}

#[inline(never)]
unsafe fn make_room(place: *mut Slot, element: &Shape, more: usize, fuel: &mut i64) -> Result<(), Fault> {
    // SAFETY: see the module. On a fault the place still holds the old list.
    unsafe {
        let (old, count) = (*place, length(*place));
        let needed = count.saturating_add(more);
        let capacity = if more == 0 { needed } else { needed.max(count + count / 2).max(4) };
        if old != 0 && is_unshared(old) {
            let old_bytes = bytes(element, (*(old as *const List)).capacity);
            let list = heap::reallocate(old as *mut u8, old_bytes, bytes(element, capacity))?.cast::<List>();
            (*list).capacity = capacity;
            *place = list as Slot;
        } else {
            spend(fuel, count * element.size)?;
            *place = allocate(element, capacity)? as Slot;
            push_copies(*place, elements(old), count);
            heap::release(old);
        }
    }
    Ok(())
}

/// Makes a list that isn't null unshared.
#[cold]
#[inline(never)]
pub(crate) unsafe fn unshare(place: *mut Slot, fuel: &mut i64) -> Result<(), Fault> {
    // SAFETY: see the module.
    unsafe {
        let element = (*(*place as *const List)).element;
        prepare(place, &element, 0, fuel).map(drop)
    }
}

/// Frees the list, after handing each counted slot to `held`.
#[inline]
pub(super) unsafe fn free<const IS_REUSED: bool>(list: *mut List, mut held: impl FnMut(Slot)) {
    // SAFETY: see the module.
    unsafe {
        let element = (*list).element;
        if element.is_counted() {
            for index in 0..(*list).length {
                let value = elements(list as Slot).add(index * element.size);
                element.counted.iter().for_each(|&offset| held(*value.add(offset as usize)));
            }
        }
        let (block, bytes) = (list.cast(), bytes(&element, (*list).capacity));
        if IS_REUSED { spare::free(block, bytes) } else { heap::free(block, bytes) }
    }
}
