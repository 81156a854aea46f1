//! What is known to hold at a point of a routine, and what makes it stop holding.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::memory::{Area, Memory, REACHABLE, Span};
use crate::compile::ir::{Access, Element, Local, Place, Space};
use crate::compile::primitives::{Primitive, Test};

/// The oldest are forgotten past this many, so that each instruction takes a bounded time.
const MOST_FACTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Claim {
    /// The result is a copy of the operand.
    Copy,
    Primitive(Primitive),
    Address,
    Find(Option<u32>, Access),
    Holds(Test),
    // The first operand of the rest is a list or a map.
    Length,
    Element(Element),
    ElementAddress,
    MapValue(Access),
    Exists,
    Inside,
    Unshared,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub claim: Claim,
    pub operands: [Span; 3],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fact {
    pub key: Key,
    pub result: Span,
}

/// A fact, with what spares most searches a look at it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry {
    number: u32,
    key_hash: u32,
    summary: u64,
}

/// The facts that hold, in the order of their numbers.
#[derive(Clone, Default)]
pub(super) struct Known(Vec<Entry>);

/// Numbers the facts of one routine.
pub(super) struct Knowledge<'r> {
    pub memory: Memory,
    locals: &'r [Local],
    facts: Vec<Fact>,
    numbers: FxHashMap<Fact, u32>,
    pub known: Known,
}

impl Key {
    pub fn new(claim: Claim, operands: &[Span]) -> Key {
        Key { claim, operands: std::array::from_fn(|at| operands.get(at).copied().unwrap_or(Span::NONE)) }
    }

    fn is_about_collection(self) -> bool {
        !matches!(self.claim, Claim::Copy | Claim::Primitive(_) | Claim::Address | Claim::Find(..) | Claim::Holds(_))
    }

    fn short_hash(self) -> u32 {
        FxBuildHasher.hash_one(self) as u32
    }
}

impl Known {
    fn has(&self, entry: &Entry) -> bool {
        self.0.binary_search_by_key(&entry.number, |it| it.number).is_ok()
    }

    /// Keeps what both know.
    pub fn meet(&mut self, other: &Known) {
        self.0.retain(|entry| other.has(entry));
    }

    pub fn includes(&self, other: &Known) -> bool {
        other.0.iter().all(|entry| self.has(entry))
    }
}

impl<'r> Knowledge<'r> {
    pub fn new(memory: Memory, locals: &'r [Local]) -> Knowledge<'r> {
        Knowledge { memory, locals, facts: Vec::new(), numbers: FxHashMap::default(), known: Known::default() }
    }

    pub fn learn(&mut self, key: Key, result: Span) {
        let fact = Fact { key, result };
        let number = *self.numbers.entry(fact).or_insert(self.facts.len() as u32);
        self.facts.extend((number as usize == self.facts.len()).then_some(fact));
        let places = key.operands.iter().chain([&result]).map(|span| self.memory.summary(span.place));
        let summary = places.fold(if key.is_about_collection() { REACHABLE } else { 0 }, |all, one| all | one);
        let entries = &mut self.known.0;
        if let Err(at) = entries.binary_search_by_key(&number, |it| it.number) {
            entries.insert(at, Entry { number, key_hash: key.short_hash(), summary });
            entries.drain(..entries.len().saturating_sub(MOST_FACTS));
        }
    }

    /// Where the result is, if the fact holds.
    pub fn recall(&self, key: Key) -> Option<Span> {
        let hash = key.short_hash();
        let similar = self.known.0.iter().filter(|entry| entry.key_hash == hash);
        similar.map(|entry| &self.facts[entry.number as usize]).find(|fact| fact.key == key).map(|fact| fact.result)
    }

    /// What a part of a local is a copy of, among the sources that `is_usable`.
    pub fn source_of(&self, part: Span, is_usable: impl Fn(Place) -> bool) -> Option<Place> {
        let summary = self.memory.summary(part.place);
        let related = self.known.0.iter().filter(|entry| entry.summary & summary == summary);
        let Fact { key, result } = related.map(|entry| &self.facts[entry.number as usize]).find(|fact| {
            fact.key.claim == Claim::Copy && fact.result.contains(part) && is_usable(fact.key.operands[0].place)
        })?;
        Some(key.operands[0].place.plus(part.place.offset - result.place.offset))
    }

    fn forget(&mut self, summary: u64, is_lost: impl Fn(&Memory, &Fact) -> bool) {
        let is_kept = |it: &Entry| it.summary & summary == 0 || !is_lost(&self.memory, &self.facts[it.number as usize]);
        self.known.0.retain(is_kept);
    }

    /// Some slots are written. If they are `plain`, no list or map is among them.
    pub fn written(&mut self, span: Span, is_plain: bool) {
        let may_be_element = matches!(self.memory.area(span.place), Area::Heap | Area::Unknown);
        self.forget(self.memory.summary(span.place), |memory, Fact { key, result }| {
            let [first, second, third] = key.operands;
            let is_spared = match key.claim {
                Claim::Address => {
                    !matches!(span.place.space, Space::Local(it) if first.place.space == Space::Pointer(it))
                }
                _ => is_plain && key.is_about_collection() && span.place.is_indirect(),
            };
            let changes_element =
                matches!(key.claim, Claim::Element(it) if !(is_plain && it.is_counted && it.size == 1));
            (!is_spared && memory.disturbs(span, first))
                || [second, third, *result].into_iter().any(|read| memory.disturbs(span, read))
                || (may_be_element && changes_element)
        });
    }

    /// Slots of the elements of a list are written, or with `None` anything may happen to those of a list or a map.
    pub fn elements_written(&mut self, collection: Place, part: Option<Element>) {
        let locals = self.locals;
        let is_owner = |place: Place| match place.space {
            Space::Local(local) => locals[local.index()].counted.is_some(),
            space => matches!(space, Space::Machine | Space::World),
        };
        self.forget(REACHABLE, |memory, Fact { key, result }| {
            let list = key.operands[0].place;
            let is_changed = |read: Element| {
                let is_another = is_owner(list) && is_owner(collection) && list != collection;
                let overlaps = |it: Element| it.offset < read.offset + read.size && read.offset < it.offset + it.size;
                !is_another && part.is_none_or(|it| it.stride == read.stride && overlaps(it))
            };
            let skipped = usize::from(key.is_about_collection() || key.claim == Claim::Address);
            let mut read = key.operands[skipped..].iter().chain([result]);
            matches!(key.claim, Claim::Element(read) if is_changed(read))
                || read.any(|span| matches!(memory.area(span.place), Area::Heap | Area::Unknown))
        });
    }

    /// The collection in a place may be replaced by a copy, so what was borrowed from it or points into it is stale.
    pub fn copied_on_write(&mut self, collection: Place) {
        self.forget(u64::MAX, |memory, Fact { key, result }| match key.claim {
            Claim::Element(element) => element.is_counted,
            Claim::MapValue(access) => access != Access::Write,
            Claim::Copy | Claim::Holds(_) => {
                key.operands.iter().chain([result]).any(|&read| memory.disturbs(Span::slot(collection), read))
            }
            _ => false,
        });
    }

    /// Any list or map may have got another holder.
    pub fn shared(&mut self) {
        self.forget(REACHABLE, |_, fact| {
            matches!(fact.key.claim, Claim::Unshared | Claim::ElementAddress | Claim::MapValue(Access::Write))
        });
    }

    /// Other code has run.
    pub fn anything_happened(&mut self) {
        self.shared();
        self.forget(u64::MAX, |memory, Fact { key, result }| {
            matches!(key.claim, Claim::Find(..))
                || key.operands.iter().chain([result]).any(|span| memory.is_reachable(span.place))
        });
    }

    /// Another machine is running.
    pub fn machine_changed(&mut self) {
        self.forget(REACHABLE, |_, Fact { key, result }| {
            key.operands.iter().chain([result]).any(|span| matches!(span.place.space, Space::Machine | Space::Entity))
        });
    }
}
