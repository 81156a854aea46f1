//! Which places may be the same.

use crate::compile::ir::{LocalId, Op, Place, Routine, Space};
use crate::registry::Changes;

/// Some slots in a row.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub place: Place,
    pub size: u32,
}

impl Span {
    pub const NONE: Span = Span { place: Place { space: Space::Constant, offset: 0 }, size: 0 };

    pub fn slot(place: Place) -> Span {
        Span { place, size: 1 }
    }

    fn shares_offsets(self, other: Span) -> bool {
        self.place.offset < other.end() && other.place.offset < self.end()
    }

    fn end(self) -> u32 {
        self.place.offset.saturating_add(self.size)
    }

    pub fn contains(self, part: Span) -> bool {
        self.place.space == part.place.space && self.place.offset <= part.place.offset && part.end() <= self.end()
    }
}

/// Kinds of memory that never overlap, but for the last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Area {
    Local(LocalId),
    Constant,
    World,
    /// Offsets here count from the start of some machine, or of some entity.
    Machines,
    Entities,
    /// The inside of lists and maps.
    Heap,
    Unknown,
}

pub(super) struct Memory {
    /// For each local, where it points if it is a pointer.
    targets: Vec<Option<Area>>,
    /// For each local, whether anything points to it.
    is_exposed: Vec<bool>,
}

/// The bit of a [summary](Memory::summary) for all that a pointer may reach.
pub(super) const REACHABLE: u64 = 1 << 63;

impl Memory {
    pub fn new(routine: &Routine) -> Memory {
        let count = routine.locals.len();
        let mut memory = Memory { targets: vec![None; count], is_exposed: vec![false; count] };
        routine.parameters.iter().for_each(|parameter| memory.targets[parameter.index()] = Some(Area::Unknown));
        for instruction in &routine.code {
            let first = instruction.operands.first().map(|&place| memory.area(place));
            if let (Op::Address, Some(Area::Local(local))) = (&instruction.op, first) {
                memory.is_exposed[local.index()] = true;
            }
            let area = match &instruction.op {
                Op::Find(Some(_), _) => Area::Machines,
                Op::Find(None, _) => Area::Entities,
                Op::ListAddress { .. } | Op::MapFind(..) => Area::Heap,
                Op::Thunk(site) if site.changes == Changes::First => Area::Heap,
                Op::Address if first == Some(Area::Heap) => Area::Heap,
                _ => Area::Unknown,
            };
            if let Some(Space::Local(out)) = instruction.out.map(|out| out.space) {
                let target = &mut memory.targets[out.index()];
                *target = Some(if target.is_none_or(|known| known == area) { area } else { Area::Unknown });
            }
        }
        memory
    }

    pub fn area(&self, place: Place) -> Area {
        match place.space {
            Space::Local(local) => Area::Local(local),
            Space::Constant => Area::Constant,
            Space::World => Area::World,
            Space::Machine => Area::Machines,
            Space::Entity => Area::Entities,
            Space::Pointer(pointer) => self.targets[pointer.index()].unwrap_or(Area::Unknown),
        }
    }

    /// Whether anything but this routine's own mention of it can change it.
    pub fn is_reachable(&self, place: Place) -> bool {
        match place.space {
            Space::Local(local) => self.is_exposed[local.index()],
            space => space != Space::Constant,
        }
    }

    /// Places whose summaries share no bit have nothing to do with each other.
    pub fn summary(&self, place: Place) -> u64 {
        place.base().map_or(0, |local| 1 << (local.0 % 63)) | if self.is_reachable(place) { REACHABLE } else { 0 }
    }

    /// Whether writing `written` may change what is read at `read`.
    pub fn disturbs(&self, written: Span, read: Span) -> bool {
        match (self.area(written.place), self.area(read.place)) {
            _ if read.size == 0 => false,
            (Area::Local(local), _) if read.place.space == Space::Pointer(local) => true,
            _ if written.place.space == read.place.space => written.shares_offsets(read),
            (Area::Unknown, _) => self.is_reachable(read.place),
            (_, Area::Unknown) => self.is_reachable(written.place),
            (Area::Heap, Area::Heap) => true,
            (a, b) => a == b && written.shares_offsets(read),
        }
    }
}
