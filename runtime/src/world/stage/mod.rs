//! What the library adds to a world: tags, shapes, levels and input, and the indexes that find entities.

mod found;
mod input;
mod labels;
mod level_text;
mod levels;
mod saved;
mod shapes;
mod solid;
mod space;
mod transforms;
mod tree;

pub use found::{Found, FoundMachine, FoundMachines, MachineType};
pub use labels::Filter;
pub use levels::Placement;
use serde::{Deserialize, Serialize};
pub use shapes::VisibleShape;
pub use space::RayHit;
pub use versa_lang::level::Shape;
use versa_lang::script::Name;

use super::entities::{Entities, EntityRef};
use super::{Engine, Handle};
use crate::Fault;
use crate::value::heap;

/// All that the library keeps in a world, as plain data.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Stage {
    /// By the index of an entity's record, as far as any has some.
    details: Vec<Details>,
    input: input::Input,
    has_quit: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Details {
    tags: Vec<Name>,
    shape: Option<Shape>,
    color: [f64; 4],
    is_visible: bool,
    /// For the root of a level, the path of its file.
    level: Option<Name>,
}

static NO_DETAILS: Details = Details { tags: Vec::new(), shape: None, color: [1.0; 4], is_visible: true, level: None };

/// What is worked out from the rest of a world. The default fits any world: each index fills when it is first asked.
#[derive(Default)]
pub(crate) struct Indexes {
    space: space::Space,
    labels: labels::Labels,
    spare: found::Spare,
    /// For each file, whether its variables have been set; none if that holds for all.
    started: Option<Vec<bool>>,
}

/// The records that an index has yet to look at again.
#[derive(Default)]
struct Changes {
    /// Until the index is first asked, nothing is noted and every record counts as changed.
    is_following: bool,
    is_listed: Vec<bool>,
    listed: Vec<u32>,
}

impl Changes {
    #[inline(always)]
    fn note(&mut self, index: u32) {
        if self.is_following && self.is_listed.get(index as usize) != Some(&true) {
            self.add(index);
        }
    }

    #[inline]
    fn add(&mut self, index: u32) {
        if !std::mem::replace(grown(&mut self.is_listed, index), true) {
            self.listed.push(index);
        }
    }

    /// Makes `listed` complete, and tells whether there is anything in it.
    #[inline]
    fn complete(&mut self, entities: &Entities) -> bool {
        if !std::mem::replace(&mut self.is_following, true) {
            entities.indices().for_each(|index| self.add(index));
        }
        !self.listed.is_empty()
    }
}

/// An element of a table by record, which grows to have it.
#[inline(always)]
fn grown<T: Default>(table: &mut Vec<T>, index: u32) -> &mut T {
    if table.len() <= index as usize {
        table.resize_with(index as usize + 1, T::default);
    }
    &mut table[index as usize]
}

/// Counts an index's share of each record against the cap on memory, as far as `paid` hasn't.
fn pay_for_records(paid: &mut usize, entities: &Entities, bytes_each: usize) -> Result<(), Fault> {
    let records = entities.indices().len();
    heap::reserve(records.saturating_sub(*paid) * bytes_each).map(|()| *paid = records)
}

/// What a tag or the name of a key counts as against the cap on memory.
fn name_bytes(name: &str) -> usize {
    name.len() + 64
}

impl Stage {
    #[inline]
    fn details(&self, entity: Handle) -> &Details {
        self.details.get(entity.index() as usize).unwrap_or(&NO_DETAILS)
    }
}

impl Engine {
    fn details(&self, entity: Handle) -> Result<&Details, Fault> {
        self.entities.living(entity).map(|_| self.stage.details(entity))
    }

    fn details_mut(&mut self, entity: Handle) -> Result<&mut Details, Fault> {
        self.entities.living(entity)?;
        let (table, index) = (&mut self.stage.details, entity.index() as usize);
        if let Some(missing @ 1..) = (index + 1).checked_sub(table.len()) {
            heap::grow(table, missing)?;
            table.resize(index + 1, NO_DETAILS.clone());
        }
        Ok(&mut table[index])
    }

    /// The entity's transform, parent or shape has changed.
    #[inline(always)]
    pub(crate) fn note_moved(&mut self, entity: Handle) {
        self.indexes.space.changes.note(entity.index());
    }

    /// The game may have moved any entity in its own scene.
    pub(super) fn note_all_moved(&mut self) {
        self.indexes.space.changes.is_following = false;
    }

    /// The entity's name, tags or machines have changed.
    #[inline(always)]
    pub(crate) fn note_labelled(&mut self, entity: Handle) {
        self.indexes.labels.changes.note(entity.index());
    }

    /// The entity is about to be removed.
    #[inline]
    pub(super) fn leave_stage(&mut self, entity: Handle) {
        self.note_moved(entity);
        self.note_labelled(entity);
        if let Some(details) = self.stage.details.get_mut(entity.index() as usize) {
            // The room for tags stays, for the next entity that has this record.
            details.tags.drain(..).for_each(|tag| heap::unreserve(name_bytes(&tag)));
            *details = Details { tags: std::mem::take(&mut details.tags), ..NO_DETAILS.clone() };
        }
    }

    /// The entity and those around it, innermost first.
    #[inline]
    fn lineage(&self, entity: EntityRef) -> impl Iterator<Item = EntityRef> {
        std::iter::successors(Some(entity), |&child| self.entities.parent_of(child))
    }

    /// Whether it goes at the end of this frame. Each step takes from `fuel`, and none is taken once that is spent.
    #[inline]
    fn is_leaving(&self, entity: EntityRef, fuel: &mut i64) -> bool {
        !self.doomed.is_empty() && *fuel >= 0 && self.lineage(entity).inspect(|_| *fuel -= 1).any(|it| it.doomed)
    }

    /// Runs a search that takes from the running machine's budget, and fails if it has used that up.
    #[inline(always)]
    fn metered<R>(&mut self, search: impl FnOnce(&Engine, &mut i64) -> R) -> Result<R, Fault> {
        let mut fuel = self.registers().fuel;
        let result = search(self, &mut fuel);
        self.registers().fuel = fuel;
        if fuel < 0 { Err(Fault::out_of_work()) } else { Ok(result) }
    }
}

impl crate::Context<'_> {
    /// Asks the host to end the run, which it learns from [`World::has_quit`](super::World::has_quit).
    pub fn quit(&mut self) {
        self.engine().stage.has_quit = true;
    }
}

impl super::World {
    /// Whether a script has called `quit`. The world itself runs on for as long as it is ticked.
    pub fn has_quit(&self) -> bool {
        self.engine().stage.has_quit
    }
}
