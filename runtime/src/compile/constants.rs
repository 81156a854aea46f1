//! The pool of a program's constants.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ir::{Place, Space};
use crate::value::{Slot, Text};

#[derive(Default)]
pub(crate) struct Constants {
    pub slots: Vec<Slot>,
    /// The strings that need an object, by their offsets. Each world makes its own, as counts aren't atomic.
    pub texts: FxHashMap<Box<str>, u32>,
    text_offsets: Vec<u32>,
    known: FxHashMap<SmallVec<[Slot; 3]>, u32>,
}

impl Constants {
    pub fn plain(&mut self, slots: &[Slot]) -> Place {
        let offset = *self.known.entry(slots.into()).or_insert_with(|| {
            self.slots.extend(slots);
            (self.slots.len() - slots.len()) as u32
        });
        Place { space: Space::Constant, offset }
    }

    pub fn text(&mut self, text: &str) -> Place {
        if let Some(slot) = Text::inline(text) {
            return self.plain(&[slot]);
        }
        let offset = *self.texts.entry(text.into()).or_insert_with(|| {
            self.slots.push(Constants::LONG_TEXT);
            *self.text_offsets.push_mut(self.slots.len() as u32 - 1)
        });
        Place { space: Space::Constant, offset }
    }

    /// What stands in the pool for a long string until a world makes it. No short string has these bits.
    pub const LONG_TEXT: Slot = 2;

    pub fn is_text(&self, offset: u32) -> bool {
        self.text_offsets.binary_search(&offset).is_ok()
    }

    /// The slots at a place in the pool.
    pub fn slots(&self, place: Place, size: usize) -> &[Slot] {
        &self.slots[place.offset as usize..][..size]
    }
}
