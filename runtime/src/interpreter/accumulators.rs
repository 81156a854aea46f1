//! Keeps track, while encoding, of which places the accumulators hold copies of.

use super::dispatch::{FRAME, HELD, MACHINE, Mode, WORLD};
use crate::value::Slot;

/// A place's mode, its offset and its displacement, in bytes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Address {
    pub mode: Mode,
    pub offset: u32,
    pub displacement: u32,
}

/// How a value goes through the accumulators.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Int,
    /// So many slots, whatever they hold.
    Floats(u32),
    /// It has too many slots, or none.
    Other,
}

impl Kind {
    pub fn of(size: u32, is_float: bool) -> Kind {
        match size {
            1 if !is_float => Kind::Int,
            1..=3 => Kind::Floats(size),
            _ => Kind::Other,
        }
    }

    fn bytes(self) -> u32 {
        (if let Kind::Floats(size) = self { size } else { 1 }) * size_of::<Slot>() as u32
    }
}

/// The integer accumulator's place and the floats', each with its size in bytes.
#[derive(Default)]
pub(super) struct Contents([Option<(Address, u32)>; 2]);

impl Contents {
    pub fn holds(&self, address: Address, kind: Kind) -> bool {
        let held = self.0[usize::from(kind != Kind::Int)];
        kind != Kind::Other && held.is_some_and(|(held, bytes)| held == address && bytes >= kind.bytes())
    }

    /// The best mode for reading a value.
    pub fn mode(&self, address: Address, kind: Kind) -> Mode {
        if self.holds(address, kind) { HELD } else { address.mode }
    }

    /// An instruction has given a value. If it has a place with no pointer in the way, that is `out`.
    pub fn give(&mut self, out: Option<Address>, kind: Kind) {
        let out = out.filter(|out| matches!(out.mode, FRAME | MACHINE | WORLD) && kind != Kind::Other);
        let Some(out) = out else { return self.clear() };
        let is_overwritten = |(held, bytes): &mut (Address, u32)| {
            held.mode == out.mode && held.offset < out.offset + kind.bytes() && out.offset < held.offset + *bytes
        };
        self.0.iter_mut().for_each(|held| _ = held.take_if(is_overwritten));
        self.0[usize::from(kind != Kind::Int)] = Some((out, kind.bytes()));
    }

    pub fn clear(&mut self) {
        self.0 = [None; 2];
    }
}
