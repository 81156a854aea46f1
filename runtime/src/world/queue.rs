//! Messages that wait to be delivered.

use std::ptr::NonNull;

use super::slab::Slab;
use crate::value::{self, ShapeKind, ShapeRef, Slot};
use crate::{Fault, Handle};

/// One message, whose fields follow it and are its own.
#[repr(C)]
struct Letter {
    /// The next newer one, or for the newest the oldest.
    next: NonNull<Letter>,
    message: u32,
    /// Frames are counted modulo 2³², and nothing is ever due later than the next one.
    due: u32,
}

const LETTER_SLOTS: usize = size_of::<Letter>() / size_of::<Slot>();

/// The memory of a world's letters, by message. The last one delivered is the next one sent, so it is in the cache.
pub(super) struct Letters(Box<[Kind]>);

struct Kind {
    shape: ShapeRef,
    slab: Slab,
    /// The offset of its first field that is a handle.
    handle: Option<usize>,
}

impl Letters {
    pub fn new(shapes: &[ShapeRef]) -> Letters {
        let handle = |shape: ShapeRef| match &shape.kind {
            ShapeKind::Record { fields, .. } => {
                fields.iter().find(|it| matches!(it.2.kind, ShapeKind::Handle)).map(|it| it.1)
            }
            _ => None,
        };
        Letters(shapes.iter().map(|&shape| Kind { shape, slab: Slab::default(), handle: handle(shape) }).collect())
    }
}

/// A ring of letters, held by the newest. It must always be given the same [`Letters`], and not outlive them.
#[derive(Default)]
#[repr(transparent)]
pub(super) struct Queue(Option<NonNull<Letter>>);

fn fields(letter: NonNull<Letter>) -> *mut Slot {
    letter.as_ptr().wrapping_add(1).cast()
}

impl Queue {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    #[inline(always)]
    fn oldest(&self) -> Option<&Letter> {
        // SAFETY: see the type.
        self.0.map(|newest| unsafe { newest.as_ref().next.as_ref() })
    }

    /// The oldest message's number.
    #[inline(always)]
    pub fn peek(&self) -> Option<u32> {
        self.oldest().map(|letter| letter.message)
    }

    #[inline(always)]
    pub fn has_due(&self, frame: u32) -> bool {
        self.oldest().is_some_and(|letter| letter.due != frame.wrapping_add(1))
    }

    /// The first handle in the oldest message, which is likely to get a reply.
    #[inline(always)]
    pub fn correspondent(&self, letters: &Letters) -> Option<Handle> {
        // SAFETY: see the type. The offset is of one of that message's fields.
        unsafe {
            let oldest = self.0?.as_ref().next;
            Some(Handle(*fields(oldest).add(letters.0[oldest.as_ref().message as usize].handle?)))
        }
    }

    /// Where the newest letter is, for a prefetch.
    #[inline(always)]
    pub fn address(&self) -> Option<*const Slot> {
        self.0.map(|newest| newest.as_ptr().cast_const().cast())
    }

    /// Takes over the references in `payload`, which must be the message's fields.
    #[inline(always)]
    pub fn push(&mut self, letters: &mut Letters, message: u32, due: u32, payload: &[Slot]) -> Result<(), Fault> {
        let Kind { shape, slab, .. } = &mut letters.0[message as usize];
        debug_assert_eq!(payload.len(), shape.size);
        let letter = slab.take(LETTER_SLOTS + shape.size)?.cast::<Letter>();
        // SAFETY: the block has room for the letter and its fields.
        unsafe {
            let next = self.0.replace(letter).map_or(letter, |mut it| std::mem::replace(&mut it.as_mut().next, letter));
            letter.write(Letter { next, message, due });
            value::copy(payload.as_ptr(), fields(letter), payload.len());
        }
        Ok(())
    }

    /// Hands the oldest message's number, shape and fields to `take`, which then owns the references.
    #[inline(always)]
    pub fn pop<R>(&mut self, letters: &mut Letters, take: impl FnOnce(u32, ShapeRef, *const Slot) -> R) -> Option<R> {
        let mut newest = self.0?;
        // SAFETY: see the type.
        unsafe {
            let oldest = newest.as_ref().next;
            let Letter { next, message, .. } = oldest.read();
            newest.as_mut().next = next;
            self.0 = Some(newest).filter(|&newest| newest != oldest);
            let Kind { shape, slab, .. } = &mut letters.0[message as usize];
            let taken = take(message, *shape, fields(oldest));
            slab.give(oldest.cast());
            Some(taken)
        }
    }

    fn letters(&self) -> impl Iterator<Item = NonNull<Letter>> {
        // SAFETY: see the type.
        let next = |letter: NonNull<Letter>| unsafe { letter.as_ref().next };
        std::iter::successors(self.0.map(next), move |&letter| (Some(letter) != self.0).then(|| next(letter)))
    }

    /// Each message's number and fields, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (u32, *const Slot)> {
        // SAFETY: see the type.
        self.letters().map(|letter| (unsafe { letter.as_ref().message }, fields(letter).cast_const()))
    }

    /// Adds copies of another's messages, as many as there is memory for.
    #[inline]
    pub fn copy_from(&mut self, letters: &mut Letters, other: &Queue) -> Result<(), Fault> {
        // SAFETY: the fields are that message's.
        other.letters().try_for_each(|letter| unsafe {
            let Letter { message, due, .. } = letter.read();
            let shape = letters.0[message as usize].shape;
            self.push(letters, message, due, std::slice::from_raw_parts(fields(letter), shape.size))?;
            shape.retain(fields(letter));
            Ok(())
        })
    }

    #[inline]
    pub fn clear(&mut self, letters: &mut Letters) {
        // SAFETY: the queue owned the fields, which have that shape.
        while self.pop(letters, |_, shape, fields| unsafe { shape.release(fields) }).is_some() {}
    }
}
