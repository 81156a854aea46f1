//! The bytes of a snapshot's values, in postcard's encoding.

use serde::{Deserialize, Serialize};

use crate::{Fault, FaultKind};

#[cold]
pub(super) fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::InvalidValue, format_args!("the snapshot is damaged: {cause}"))
}

#[derive(Default)]
pub(super) struct Sink(pub Vec<u8>);

impl Sink {
    #[inline(always)]
    pub fn put<T: Serialize + ?Sized>(&mut self, value: &T) {
        postcard::to_io(value, &mut self.0).expect("writing to memory can't fail");
    }

    /// Bytes that a reader can pass over at once.
    pub fn put_sized(&mut self, content: &Sink) {
        self.put(serde_bytes::Bytes::new(&content.0));
    }
}

#[derive(Clone, Copy)]
pub(super) struct Source<'a>(pub &'a [u8]);

impl<'a> Source<'a> {
    #[inline(always)]
    pub fn take<T: Deserialize<'a>>(&mut self) -> Result<T, Fault> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|_| damaged("a value in it can't be read"))?;
        self.0 = rest;
        Ok(value)
    }

    pub fn sized(&mut self) -> Result<Source<'a>, Fault> {
        self.take().map(Source)
    }

    /// The length of a list. Every value takes at least a byte, so a false one can't cost more than the file.
    #[inline]
    pub fn count(&mut self) -> Result<usize, Fault> {
        Some(self.take()?).filter(|&count| count <= self.0.len()).ok_or_else(|| damaged("a list runs past its end"))
    }

    /// One of `choices`, by its index.
    #[inline]
    pub fn choice<'c, T>(&mut self, choices: &'c [T]) -> Result<(usize, &'c T), Fault> {
        let index: usize = self.take()?;
        Ok((index, choices.get(index).ok_or_else(|| damaged("it refers to something that it doesn't declare"))?))
    }
}
