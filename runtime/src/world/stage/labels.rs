//! Finding entities by name, tag and machine.

use std::hash::BuildHasher;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Changes, Found, MachineType, grown, name_bytes, pay_for_records};
use crate::value::{Text, heap};
use crate::world::Engine;
use crate::world::access::through_context;
use crate::world::entities::EntityRef;
use crate::{Context, Fault, FaultKind, Handle, World};

/// Tags are looked through one by one.
const MOST_TAGS: usize = 256;
const BYTES_A_RECORD: usize = 128;

/// Which entities a search keeps. None keeps one that has been destroyed in this frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter<'a> {
    /// Every one.
    All,
    /// Those with this name.
    Name(&'a str),
    /// Those with this tag.
    Tag(&'a str),
    /// Those with a machine of this type.
    Machine(MachineType),
    /// Those that hold a level: the one with this path, or any.
    Level(Option<&'a str>),
}

impl Filter<'_> {
    fn key(self) -> u64 {
        foldhash::quality::FixedState::default().hash_one(self)
    }
}

#[derive(Default)]
pub(super) struct Labels {
    pub changes: Changes,
    /// The records that a filter may keep, by its key. An empty set stays for a while, to be used again.
    sets: FxHashMap<u64, FxHashSet<u32>>,
    /// For each record, the sets that it is in.
    keys: Vec<SmallVec<[u64; 4]>>,
    memberships: usize,
    paid: usize,
}

impl Engine {
    #[inline]
    pub(super) fn keeps(&self, filter: Filter, entity: EntityRef, fuel: &mut i64) -> bool {
        let fits = match filter {
            Filter::All => true,
            Filter::Name(name) => entity.name.as_str() == name,
            Filter::Tag(tag) => self.stage.details(entity.handle).tags.iter().any(|it| it == tag),
            Filter::Machine(machine) => entity.machine(machine.0).is_some(),
            Filter::Level(path) => {
                self.stage.details(entity.handle).level.as_ref().is_some_and(|own| path.is_none_or(|path| own == path))
            }
        };
        fits && !self.is_leaving(entity, fuel)
    }

    pub(super) fn update_labels(&mut self) -> Result<(), Fault> {
        let labels = &mut self.indexes.labels;
        if !labels.changes.complete(&self.entities) {
            return Ok(());
        }
        pay_for_records(&mut labels.paid, &self.entities, BYTES_A_RECORD)?;
        while let Some(index) = labels.changes.listed.pop() {
            labels.changes.is_listed[index as usize] = false;
            let keys = grown(&mut labels.keys, index);
            labels.memberships -= keys.len();
            keys.drain(..).for_each(|key| _ = labels.sets.get_mut(&key).map(|set| set.remove(&index)));
            let Some(entity) = self.entities.by_index(index) else { continue };
            let name = Some(entity.name.as_str()).filter(|name| !name.is_empty()).map(Filter::Name);
            let tags = self.stage.details(entity.handle).tags.iter().map(|tag| Filter::Tag(tag));
            let machines = entity.each_machine().filter_map(|it| Some(MachineType(it.chart().machine?.0).filter()));
            let level = self.stage.details(entity.handle).level.iter().flat_map(|path| [None, Some(path.as_str())]);
            keys.extend(name.into_iter().chain(tags).chain(machines).chain(level.map(Filter::Level)).map(Filter::key));
            keys.iter().for_each(|&key| _ = labels.sets.entry(key).or_default().insert(index));
            labels.memberships += keys.len();
        }
        if labels.sets.len() > 2 * labels.memberships + 256 {
            labels.sets.retain(|_, set| !set.is_empty());
        }
        Ok(())
    }

    /// The records that a filter may keep, once the labels are up to date.
    pub(super) fn candidates(&self, filter: Filter) -> Option<&FxHashSet<u32>> {
        self.indexes.labels.sets.get(&filter.key())
    }

    /// Visits the entities that a filter keeps, in no order.
    pub(super) fn each_kept(&mut self, filter: Filter, mut visit: impl FnMut(EntityRef)) -> Result<(), Fault> {
        self.update_labels()?;
        self.metered(|engine, fuel| {
            let set = engine.candidates(filter);
            let unindexed = matches!(filter, Filter::All | Filter::Name("")).then(|| engine.entities.indices());
            *fuel -= 8 + set.map_or(0, |set| set.capacity() / 16) as i64;
            for index in set.into_iter().flatten().copied().chain(unindexed.into_iter().flatten()) {
                *fuel -= 2;
                engine.entities.by_index(index).filter(|&it| engine.keeps(filter, it, fuel)).map(&mut visit);
            }
        })
    }
}

impl Context<'_> {
    /// The first entity, in spawn order, that the filter keeps.
    pub fn find(&mut self, filter: Filter<'_>) -> Result<Option<Handle>, Fault> {
        let mut first: Option<EntityRef> = None;
        self.engine()
            .each_kept(filter, |entity| first = first.filter(|it| it.serial < entity.serial).or(Some(entity)))?;
        Ok(first.map(|entity| entity.handle))
    }

    /// The entities that the filter keeps, in spawn order.
    pub fn find_all(&mut self, filter: Filter<'_>) -> Result<Found, Fault> {
        let mut found = self.engine().indexes.spare.found();
        self.engine().each_kept(filter, |entity| found.add(0.0, entity))?;
        found.sorted(self)
    }

    /// The first entity, in spawn order, that the filter keeps among those inside `entity` at any depth.
    pub fn find_inside(&mut self, entity: Handle, filter: Filter<'_>) -> Result<Option<Handle>, Fault> {
        let top = self.engine().entities.living(entity)?;
        self.engine().metered(|engine, fuel| {
            let kept = engine.entities.descendants(top).filter(|&inner| {
                *fuel -= 4;
                engine.keeps(filter, inner, fuel)
            });
            kept.min_by_key(|inner| inner.serial).map(|inner| inner.handle)
        })
    }

    /// Whether the entity is alive and has a machine of this type.
    pub fn has_machine(&mut self, entity: Handle, machine: MachineType) -> bool {
        self.engine().entities.get(entity).is_some_and(|entity| entity.machine(machine.0).is_some())
    }

    /// The entity's `name`.
    pub fn name(&mut self, entity: Handle) -> Result<String, Fault> {
        Ok(self.engine().entities.living(entity)?.name.as_str().into())
    }

    /// Sets the entity's `name`.
    pub fn set_name(&mut self, entity: Handle, name: &str) -> Result<(), Fault> {
        self.engine().entities.living(entity)?.name = Text::new(name)?;
        self.engine().note_labelled(entity);
        Ok(())
    }

    /// Gives the entity a tag, unless it has it.
    pub fn add_tag(&mut self, entity: Handle, tag: &str) -> Result<(), Fault> {
        if self.has_tag(entity, tag)? {
            return Ok(());
        }
        let tags = &mut self.engine().details_mut(entity)?.tags;
        if tag.is_empty() || tags.len() == MOST_TAGS {
            let message = format_args!("a tag can't be empty, and an entity can have at most {MOST_TAGS}");
            return Err(Fault::new(FaultKind::InvalidValue, message));
        }
        heap::reserve(name_bytes(tag))?;
        tags.push(tag.into());
        self.engine().note_labelled(entity);
        Ok(())
    }

    /// Takes a tag off the entity, if it has it.
    pub fn remove_tag(&mut self, entity: Handle, tag: &str) -> Result<(), Fault> {
        if self.has_tag(entity, tag)? {
            self.engine().details_mut(entity)?.tags.retain(|it| it != tag);
            heap::unreserve(name_bytes(tag));
            self.engine().note_labelled(entity);
        }
        Ok(())
    }

    /// Whether the entity has a tag.
    pub fn has_tag(&mut self, entity: Handle, tag: &str) -> Result<bool, Fault> {
        let tags = &self.engine().details(entity)?.tags;
        let (has, count) = (tags.iter().any(|it| it == tag), tags.len());
        self.spend(count * (1 + tag.len() / 64)).map(|()| has)
    }

    /// The entity's tags, in the order in which it got them.
    pub fn tags(&mut self, entity: Handle) -> Result<Vec<String>, Fault> {
        let tags: Vec<String> = self.engine().details(entity)?.tags.iter().map(ToString::to_string).collect();
        self.spend(tags.iter().map(|tag| 16 + tag.len() / 16).sum()).map(|()| tags)
    }
}

impl World {
    through_context! {
        fn find(filter: Filter<'_>) -> Result<Option<Handle>, Fault>;
        fn find_all(filter: Filter<'_>) -> Result<Found, Fault>;
        fn name(entity: Handle) -> Result<String, Fault>;
        fn set_name(entity: Handle, name: &str) -> Result<(), Fault>;
        fn add_tag(entity: Handle, tag: &str) -> Result<(), Fault>;
        fn remove_tag(entity: Handle, tag: &str) -> Result<(), Fault>;
        fn has_tag(entity: Handle, tag: &str) -> Result<bool, Fault>;
        fn tags(entity: Handle) -> Result<Vec<String>, Fault>;
    }
}
