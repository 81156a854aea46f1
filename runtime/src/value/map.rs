//! Maps that keep their insertion order.
//!
//! The entries lie in one vector, each as `hash, key, value…`, and a hash table holds their positions. A removed
//! entry leaves a gap, marked by a hash of zero, until the gaps outnumber the entries.
//!
//! # Safety
//! Throughout, a slot must hold a valid map whose keys and values have the shapes that are passed with it.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::heap::{self, Header, Kind};
use super::{Shape, ShapeKind, ShapeRef, Slot, Text, spend};
use crate::{Fault, FaultKind};

const GAP: Slot = 0;
const KEY: usize = 1;
const VALUE: usize = 2;

/// What an entry's share of the hash table is counted as.
const TABLE_BYTES: usize = 10;

#[repr(C)]
pub(crate) struct Map {
    header: Header,
    text_keys: bool,
    value: ShapeRef,
    positions: HashTable<u32>,
    entries: Vec<Slot>,
}

#[inline(always)]
pub(crate) unsafe fn at<'a>(slot: Slot) -> Option<&'a Map> {
    // SAFETY: see the module.
    unsafe { (slot as *const Map).as_ref() }
}

/// Makes the map at `place` exist, and be unshared.
#[inline]
pub(crate) unsafe fn prepare<'a>(
    place: *mut Slot,
    key: &Shape,
    value: &Shape,
    fuel: &mut i64,
) -> Result<&'a mut Map, Fault> {
    // SAFETY: see the module.
    unsafe {
        if at(*place).is_none_or(|map| map.header.references != 1) {
            replace_with_copy(place, key, value, fuel)?;
        }
        Ok(&mut *(*place as *mut Map))
    }
}

/// The same, given the map's own shape.
#[inline(always)]
pub(crate) unsafe fn prepare_as<'a>(place: *mut Slot, map: &Shape, fuel: &mut i64) -> Result<&'a mut Map, Fault> {
    let (key, value) = entry_shapes(map);
    // SAFETY: see the module.
    unsafe { prepare(place, &key, &value, fuel) }
}

#[inline(always)]
fn entry_shapes(map: &Shape) -> (ShapeRef, ShapeRef) {
    let ShapeKind::Map(key, value) = map.kind else { unreachable!("it is a map's shape") };
    (key, value)
}

/// The value of a key, or null.
#[inline]
pub(crate) unsafe extern "C" fn find(map: Slot, key: Slot) -> *const Slot {
    // SAFETY: see the module.
    unsafe { at(map).and_then(|map| map.get(key)).unwrap_or_default() }
}

#[cold]
#[inline(never)]
pub(crate) unsafe fn missing_key(map: &Shape, key: Slot) -> Fault {
    // SAFETY: the key is of the map's key type.
    let key = unsafe { entry_shapes(map).0.excerpt(&key) };
    Fault::new(FaultKind::MissingKey, format_args!("the map has no key {key}"))
}

#[inline(never)]
unsafe fn replace_with_copy(place: *mut Slot, key: &Shape, value: &Shape, fuel: &mut i64) -> Result<(), Fault> {
    // SAFETY: see the module. The copy takes its references before the original lets go of any.
    unsafe {
        let old = at(*place);
        spend(fuel, old.map_or(0, |old| old.entries.len()))?;
        heap::reserve(old.map_or(size_of::<Map>(), |old| old.bytes(old.entries.len())))?;
        let (positions, entries) = old.map(|old| (old.positions.clone(), old.entries.clone())).unwrap_or_default();
        let text_keys = matches!(key.kind, ShapeKind::Text);
        let map = Map { header: Header::new(Kind::Map), text_keys, value: value.into(), positions, entries };
        map.each_counted(|slot| heap::retain(slot));
        heap::release(std::mem::replace(&mut *place, Box::into_raw(Box::new(map)) as Slot));
    }
    Ok(())
}

#[inline(always)]
fn hash_bits(bits: Slot) -> Slot {
    foldhash::fast::FixedState::default().hash_one(bits).max(GAP + 1)
}

impl Map {
    #[inline]
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        VALUE + self.value.size
    }

    /// What the map counts as against the cap, with room for `slots` slots of entries.
    fn bytes(&self, slots: usize) -> usize {
        size_of::<Map>() + slots * size_of::<Slot>() + slots / self.stride() * TABLE_BYTES
    }

    #[inline(always)]
    unsafe fn hash(&self, key: Slot) -> Slot {
        // SAFETY: the key is a string if the map's are.
        hash_bits(if self.text_keys { unsafe { Text::at(&key) }.fingerprint() } else { key })
    }

    #[inline(always)]
    unsafe fn matcher(entries: &[Slot], text_keys: bool, hash: Slot, key: Slot) -> impl Fn(&u32) -> bool {
        // SAFETY: the table holds only the positions of entries, whose keys are strings if `text_keys`.
        move |&position| unsafe {
            let entry = entries.as_ptr().add(position as usize);
            *entry.add(KEY) == key || (text_keys && *entry == hash && Text::at(entry.add(KEY)) == Text::at(&key))
        }
    }

    /// A key with no object equals only the same bits, so the usual search makes no call.
    #[inline(always)]
    unsafe fn position(&self, key: Slot) -> Option<usize> {
        if self.text_keys && heap::object(key).is_some() {
            // SAFETY: see the module.
            return unsafe { self.position_of_long_text(key) };
        }
        // SAFETY: the table holds only the positions of entries.
        let matches = |&position: &u32| unsafe { *self.entries.get_unchecked(position as usize + KEY) } == key;
        self.positions.find(hash_bits(key), matches).map(|&position| position as usize)
    }

    #[inline(never)]
    unsafe fn position_of_long_text(&self, key: Slot) -> Option<usize> {
        // SAFETY: see the module.
        let hash = unsafe { self.hash(key) };
        // SAFETY: as above.
        let matches = unsafe { Map::matcher(&self.entries, true, hash, key) };
        self.positions.find(hash, matches).map(|&position| position as usize)
    }

    /// The value of `key`.
    #[inline(always)]
    pub unsafe fn get(&self, key: Slot) -> Option<*const Slot> {
        // SAFETY: see the module.
        unsafe { self.position(key).map(|position| self.entries.as_ptr().add(position + VALUE)) }
    }

    /// The value of `key`, which is added with a value of zeros if it is new.
    #[inline]
    pub unsafe fn get_or_add(&mut self, key: Slot) -> Result<*mut Slot, Fault> {
        // SAFETY: see the module.
        unsafe {
            let position = match self.position(key) {
                Some(position) => position,
                None => self.add(self.hash(key), key)?,
            };
            Ok(self.entries.as_mut_ptr().add(position + VALUE))
        }
    }

    unsafe fn add(&mut self, hash: Slot, key: Slot) -> Result<usize, Fault> {
        let (position, stride) = (self.entries.len(), self.stride());
        if self.entries.capacity() - position < stride {
            let capacity = (position * 2).max(stride * 4);
            u32::try_from(capacity).map_err(|_| Fault::out_of_memory())?;
            heap::reserve(self.bytes(capacity))?;
            heap::unreserve(self.bytes(self.entries.capacity()));
            self.entries.reserve_exact(capacity - position);
        }
        if self.text_keys {
            // SAFETY: the key is a valid string.
            unsafe { heap::retain(key) };
        }
        self.entries.extend([hash, key]);
        self.entries.resize(position + stride, 0);
        self.positions.insert_unique(hash, position as u32, |&position| self.entries[position as usize]);
        Ok(position)
    }

    /// Removes `key`. The caller owns the value, which stays where it is until the map is next changed.
    pub unsafe fn remove(&mut self, key: Slot) -> Option<*mut Slot> {
        if self.entries.len() > (self.len() * 2 + 8) * self.stride() {
            self.close_gaps();
        }
        // SAFETY: see the module.
        unsafe {
            let hash = self.hash(key);
            let matches = Map::matcher(&self.entries, self.text_keys, hash, key);
            let position = self.positions.find_entry(hash, matches).ok()?.remove().0 as usize;
            self.entries[position] = GAP;
            if self.text_keys {
                heap::release(self.entries[position + KEY]);
            }
            Some(self.entries.as_mut_ptr().add(position + VALUE))
        }
    }

    pub fn has_gaps(&self) -> bool {
        self.entries.len() > self.len() * self.stride()
    }

    pub fn close_gaps(&mut self) {
        let (stride, mut end) = (self.stride(), 0);
        self.positions.clear();
        for position in (0..self.entries.len()).step_by(stride) {
            let hash = self.entries[position];
            if hash != GAP {
                self.entries.copy_within(position..position + stride, end);
                self.positions.insert_unique(hash, end as u32, |&position| self.entries[position as usize]);
                end += stride;
            }
        }
        self.entries.truncate(end);
    }

    /// The key of the first entry at or after `cursor`, which starts at 0 and is moved past it. The value follows the key.
    #[inline]
    pub fn next(&self, cursor: &mut usize) -> Option<*const Slot> {
        while let Some(entry) = self.entries.get(cursor.saturating_mul(self.stride())..).filter(|it| !it.is_empty()) {
            *cursor += 1;
            if entry[0] != GAP {
                return Some(entry[KEY..].as_ptr());
            }
        }
        None
    }

    /// Each key, which its value follows.
    pub fn keys(&self) -> impl Iterator<Item = *const Slot> {
        let mut cursor = 0;
        std::iter::from_fn(move || self.next(&mut cursor))
    }

    fn each_counted(&self, mut visit: impl FnMut(Slot)) {
        if self.text_keys || self.value.is_counted() {
            for entry in self.entries.chunks_exact(self.stride()).filter(|entry| entry[0] != GAP) {
                if self.text_keys {
                    visit(entry[KEY]);
                }
                self.value.counted.iter().for_each(|&offset| visit(entry[VALUE + offset as usize]));
            }
        }
    }
}

/// Frees the map, after handing each counted slot to `held`.
pub(super) unsafe fn free(map: *mut Map, held: impl FnMut(Slot)) {
    // SAFETY: it was boxed in `replace_with_copy`, and nothing refers to it.
    let map = unsafe { Box::from_raw(map) };
    map.each_counted(held);
    heap::unreserve(map.bytes(map.entries.capacity()));
}
