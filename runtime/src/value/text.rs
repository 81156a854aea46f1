//! Strings.
//!
//! One of up to seven bytes lies in its slot, and never anywhere else, so short strings compare as numbers:
//!
//! ```text
//! byte 0: length << 1 | 1     bytes 1 to 7: the text, then zeros
//! ```

use std::hash::BuildHasher;
use std::{fmt, ptr, slice};

use super::Slot;
use super::heap::{self, Header, Kind};
use crate::Fault;

const LONGEST_INLINE: usize = 7;
const UNKNOWN: u32 = 0;

/// A script's string. Cloning one shares its bytes.
#[repr(transparent)]
pub struct Text {
    slot: Slot,
    /// The reference counts aren't atomic.
    one_thread: std::marker::PhantomData<*const u8>,
}

/// Its bytes follow it.
#[repr(C)]
pub(super) struct LongText {
    header: Header,
    length: u32,
    capacity: u32,
    /// These two are found when they are first needed.
    characters: u32,
    hash: u32,
}

impl Text {
    /// The empty string, which needs no memory.
    pub const EMPTY: Text = Text::from_slot(0);

    /// Fails if the world's memory is used up.
    #[inline]
    pub fn new(text: &str) -> Result<Text, Fault> {
        match Text::inline(text) {
            Some(slot) => Ok(Text::from_slot(slot)),
            None => Text::long(text, "", text.len()),
        }
    }

    /// The slot for a string that is short enough to need no object.
    #[inline]
    pub(crate) fn inline(text: &str) -> Option<Slot> {
        (text.len() <= LONGEST_INLINE)
            .then(|| inline_slot(text.bytes().rev().fold(0, |bits, byte| bits << 8 | Slot::from(byte)), text.len()))
    }

    fn long(first: &str, second: &str, capacity: usize) -> Result<Text, Fault> {
        let capacity = u32::try_from(capacity.next_multiple_of(16)).map_err(|_| Fault::out_of_memory())?;
        let long = heap::allocate(size_of::<LongText>() + capacity as usize)?.cast::<LongText>();
        // SAFETY: the block has room for the header and for both parts.
        unsafe {
            long.write(LongText {
                header: Header::new(Kind::Text),
                length: 0,
                capacity,
                characters: UNKNOWN,
                hash: UNKNOWN,
            });
            push(long, first);
            push(long, second);
        }
        Ok(Text::from_slot(long as Slot))
    }

    const fn from_slot(slot: Slot) -> Text {
        Text { slot, one_thread: std::marker::PhantomData }
    }

    /// # Safety
    /// `slot` must hold a string, and stay as it is for `'a`.
    #[inline(always)]
    pub(crate) unsafe fn at<'a>(slot: *const Slot) -> &'a Text {
        // SAFETY: a `Text` is its slot.
        unsafe { &*slot.cast() }
    }

    #[inline(always)]
    pub(crate) fn into_slot(self) -> Slot {
        std::mem::ManuallyDrop::new(self).slot
    }

    #[inline(always)]
    fn object(&self) -> Option<*mut LongText> {
        heap::object(self.slot).map(|header| header.cast())
    }

    /// The text itself.
    #[inline(always)]
    pub fn as_str(&self) -> &str {
        // SAFETY: both forms hold that many bytes of UTF-8 at that place, for as long as `self` lives.
        unsafe {
            let (bytes, length) = match self.object() {
                Some(long) => (long.add(1).cast::<u8>().cast_const(), (*long).length as usize),
                None => (ptr::from_ref(&self.slot).cast::<u8>().add(1), (self.slot as u8 >> 1) as usize),
            };
            std::str::from_utf8_unchecked(slice::from_raw_parts(bytes, length))
        }
    }

    /// The number of Unicode scalar values.
    #[inline]
    pub fn character_count(&self) -> usize {
        const HIGH_BITS: Slot = 0x8080_8080_8080_8080;
        match self.object() {
            None if self.slot & HIGH_BITS == 0 => self.as_str().len(),
            None => self.as_str().chars().count(),
            // SAFETY: the object is alive, and only its bytes are ever borrowed.
            Some(long) => unsafe {
                if (*long).characters == UNKNOWN {
                    (*long).characters = self.as_str().chars().count() as u32;
                }
                (*long).characters as usize
            },
        }
    }

    /// The characters from `from` up to `to`, and how many bytes had to be read to find them.
    pub(crate) fn characters(&self, from: usize, to: usize) -> (&str, usize) {
        let text = self.as_str();
        if self.character_count() == text.len() {
            return (&text[from..to], 0);
        }
        let offset = |text: &str, count| text.char_indices().nth(count).map_or(text.len(), |(at, _)| at);
        let start = offset(text, from);
        let end = start + offset(&text[start..], to - from);
        (&text[start..end], end)
    }

    /// Equal strings have equal values here.
    #[inline]
    pub(crate) fn fingerprint(&self) -> Slot {
        let Some(long) = self.object() else { return self.slot };
        // SAFETY: the object is alive, and only its bytes are ever borrowed.
        unsafe {
            if (*long).hash == UNKNOWN {
                (*long).hash = foldhash::fast::FixedState::default().hash_one(self.as_str().as_bytes()) as u32;
            }
            (*long).hash.into()
        }
    }

    /// Adds to the end, in place if nothing shares the bytes. Gives the number of bytes that were copied.
    #[inline]
    pub(crate) fn append(&mut self, more: &Text) -> Result<usize, Fault> {
        let (old, added) = (self.as_str().len(), more.as_str().len());
        let total = old + added;
        match self.object() {
            _ if added == 0 => {}
            None if total <= LONGEST_INLINE => {
                self.slot = inline_slot(self.slot >> 8 | more.slot >> 8 << (8 * old), total)
            }
            // SAFETY: the object is ours alone and has the room; `more` is another, as it holds a reference of its own.
            Some(long) if unsafe { (*long).header.references == 1 && (*long).capacity as usize >= total } => unsafe {
                push(long, more.as_str());
            },
            object => {
                // SAFETY: the object is alive.
                let growing = object.is_some_and(|long| unsafe { (*long).header.references == 1 });
                *self =
                    Text::long(self.as_str(), more.as_str(), if growing { total.max(old + old / 2) } else { total })?;
                return Ok(total);
            }
        }
        Ok(added)
    }
}

#[inline(always)]
fn inline_slot(bytes: Slot, length: usize) -> Slot {
    if length == 0 { 0 } else { bytes << 8 | (length as Slot) << 1 | 1 }
}

/// The object must be unshared, with room for `text`.
#[inline]
unsafe fn push(long: *mut LongText, text: &str) {
    // SAFETY: as the caller promises.
    unsafe {
        ptr::copy_nonoverlapping(text.as_ptr(), long.add(1).cast::<u8>().add((*long).length as usize), text.len());
        (*long).length += text.len() as u32;
        ((*long).characters, (*long).hash) = (UNKNOWN, UNKNOWN);
    }
}

#[inline]
pub(super) unsafe fn free(long: *mut LongText) {
    // SAFETY: it was allocated with this size.
    unsafe { heap::free(long.cast(), size_of::<LongText>() + (*long).capacity as usize) }
}

impl Clone for Text {
    #[inline]
    fn clone(&self) -> Text {
        // SAFETY: the slot is a valid string.
        unsafe { heap::retain(self.slot) };
        Text::from_slot(self.slot)
    }
}

impl Drop for Text {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: a `Text` owns its reference.
        unsafe { heap::release(self.slot) }
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Text) -> bool {
        self.slot == other.slot
            || (self.object().is_some() && other.object().is_some() && self.as_str() == other.as_str())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
