//! Entities, their handles and their tree.

use std::fmt;
use std::mem::{MaybeUninit, offset_of};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::slab::prefetch;
use super::{Header, Instance};
use crate::value::{Slot, Text, heap};
use crate::{EntityKey, Fault, FaultKind};

/// A weak handle to an entity: the index of its record, and how many entities have had that record before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Handle(pub(crate) u64);

impl Handle {
    pub(super) fn index(self) -> u32 {
        self.0 as u32
    }

    fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.index())?;
        if self.generation() > 0 { write!(f, ".{}", self.generation()) } else { Ok(()) }
    }
}

/// Compiled code reads and writes the members that scripts see as slots.
#[repr(C)]
pub(crate) struct Entity {
    /// While the record is unused, this has the last generation and no index, so no handle equals it.
    pub handle: Handle,
    /// Its first machine.
    pub(super) machines: Option<Instance>,
    /// Indices of records, with zero for none. Unused records are chained through `next_sibling`.
    first_child: u32,
    previous_sibling: u32,
    next_sibling: u32,
    /// Whether it is in the list to be destroyed.
    pub(super) doomed: bool,
    /// With no gap, a new record is written straight to its place.
    unused: [u8; 3],
    pub position: [f64; 3],
    pub rotation: [f64; 4],
    pub scale: [f64; 3],
    pub name: Text,
    /// An `Entity?`.
    pub parent: [Slot; 2],
    /// Its place in spawn order.
    pub(super) serial: u64,
}

/// A pointer to a record. Records never move, and live as long as their world.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct EntityRef(NonNull<Entity>);

impl Deref for EntityRef {
    type Target = Entity;

    #[inline(always)]
    fn deref(&self) -> &Entity {
        // SAFETY: see the type. No reference is kept across a run.
        unsafe { self.0.as_ref() }
    }
}

impl DerefMut for EntityRef {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Entity {
        // SAFETY: as above.
        unsafe { self.0.as_mut() }
    }
}

impl EntityRef {
    #[inline(always)]
    pub fn slots(self) -> *mut Slot {
        self.0.as_ptr().cast()
    }

    /// What the record holds, which a game's own scene may override.
    #[inline]
    pub(super) fn own_transform(self) -> crate::Transform {
        let rotation = glam::DQuat::from_array(self.rotation);
        crate::Transform { position: self.position.into(), rotation, scale: self.scale.into() }
    }

    pub(super) fn each_machine(self) -> impl Iterator<Item = Instance> {
        std::iter::successors(self.machines, |machine| machine.next)
    }

    #[inline]
    pub fn machine(self, chart: u32) -> Option<Instance> {
        self.each_machine().find(|machine| machine.chart().is(chart))
    }
}

impl Entity {
    fn new(handle: Handle, serial: u64) -> Entity {
        Entity {
            handle,
            machines: None,
            position: [0.0; 3],
            rotation: [0.0, 0.0, 0.0, 1.0],
            scale: [1.0; 3],
            name: Text::EMPTY,
            parent: [0; 2],
            serial,
            first_child: 0,
            previous_sibling: 0,
            next_sibling: 0,
            doomed: false,
            unused: [0; 3],
        }
    }

    fn parent_index(&self) -> u32 {
        Handle(self.parent[1]).index()
    }
}

/// The records lie side by side in chunks, which never move.
type Chunk = [MaybeUninit<Entity>; Entities::PER_CHUNK];

pub(crate) struct Entities {
    chunks: Vec<NonNull<Chunk>>,
    /// Each record's first machine again, so that a handle leads to that without the record being fetched. Record zero
    /// is never alive. It absorbs the writes to links that lead nowhere.
    firsts: Vec<Option<Instance>>,
    /// What its storage knows each by, as far as any is in one.
    keys: Vec<Option<EntityKey>>,
    view: View,
    first_unused: u32,
    pub(super) spawned: u64,
}

/// What native code reads of the vectors.
#[derive(Default)]
struct View {
    chunks: usize,
    firsts: usize,
    count: usize,
}

impl Default for Entities {
    fn default() -> Entities {
        let (chunks, firsts, keys, view) = Default::default();
        let mut entities = Entities { chunks, firsts, keys, view, first_unused: 0, spawned: 0 };
        entities.add_record(Handle(u64::MAX));
        entities
    }
}

impl Entities {
    /// Allocators waste the least on a block just under a large power of two. Its pages cost nothing until they are used.
    pub const PER_CHUNK: usize = (1020 << 10) / size_of::<Entity>();
    pub const CHUNKS: usize = offset_of!(Entities, view.chunks);
    pub const FIRSTS: usize = offset_of!(Entities, view.firsts);
    pub const COUNT: usize = offset_of!(Entities, view.count);

    fn add_records(&mut self, count: usize) -> Result<(), Fault> {
        heap::grow(&mut self.firsts, count)?;
        self.view.firsts = self.firsts.as_ptr() as usize;
        heap::reserve(count * size_of::<Entity>())?;
        (0..count).for_each(|_| self.add_record(Handle(0)));
        Ok(())
    }

    fn add_record(&mut self, handle: Handle) {
        if self.firsts.len().is_multiple_of(Entities::PER_CHUNK) {
            self.chunks.push(NonNull::from(Box::leak(Box::<Chunk>::new_uninit())).cast());
        }
        self.firsts.push(None);
        let count = self.firsts.len();
        self.view = View { chunks: self.chunks.as_ptr() as usize, firsts: self.firsts.as_ptr() as usize, count };
        // SAFETY: the record is in a chunk, and holds nothing yet.
        unsafe { self.at(count as u32 - 1).0.write(Entity::new(handle, 0)) };
    }

    #[inline(always)]
    fn at(&self, index: u32) -> EntityRef {
        assert!((index as usize) < self.firsts.len());
        let (chunk, inside) = (index as usize / Entities::PER_CHUNK, index as usize % Entities::PER_CHUNK);
        // SAFETY: there are chunks for all the records.
        EntityRef(unsafe { self.chunks.get_unchecked(chunk).cast::<Entity>().add(inside) })
    }

    #[inline(always)]
    fn record(&self, handle: Handle) -> Option<EntityRef> {
        ((handle.index() as usize) < self.firsts.len()).then(|| self.at(handle.index()))
    }

    #[inline(always)]
    pub fn get(&self, handle: Handle) -> Option<EntityRef> {
        self.record(handle).filter(|entity| entity.handle == handle)
    }

    #[inline(always)]
    pub(super) fn prefetch_record(&self, handle: Handle) {
        self.record(handle).inspect(|entity| prefetch(entity.slots(), 2));
    }

    /// Fetches the part of an entity's first machine that a handle is checked against, and the part at `wanted`.
    #[inline(always)]
    pub(super) fn prefetch_machine(&self, handle: Handle, wanted: usize) {
        if let Some(Some(machine)) = self.firsts.get(handle.index() as usize) {
            prefetch(machine.slots().wrapping_byte_add(offset_of!(Header, handle)), 1);
            prefetch(machine.slots().wrapping_byte_add(wanted), 1);
        }
    }

    #[inline(always)]
    pub(super) fn first_machine(&self, handle: Handle) -> Option<Instance> {
        self.firsts.get(handle.index() as usize)?.filter(|machine| machine.handle == handle)
    }

    #[inline(always)]
    pub(super) fn set_first_machine(&mut self, mut entity: EntityRef, machine: Option<Instance>) {
        (self.firsts[entity.handle.index() as usize], entity.machines) = (machine, machine);
    }

    #[inline(always)]
    pub fn find_machine(&self, handle: Handle, chart: u32) -> Option<Instance> {
        std::iter::successors(self.first_machine(handle), |machine| machine.next).find(|it| it.chart().is(chart))
    }

    #[inline(always)]
    pub(super) fn key(&self, entity: EntityRef) -> Option<EntityKey> {
        *self.keys.get(entity.handle.index() as usize)?
    }

    pub(super) fn set_key(&mut self, entity: EntityRef, key: EntityKey) {
        self.keys.resize(self.firsts.len(), None);
        self.keys[entity.handle.index() as usize] = Some(key);
    }

    #[inline(always)]
    pub fn living(&self, handle: Handle) -> Result<EntityRef, Fault> {
        self.get(handle).ok_or_else(dead_handle)
    }

    #[inline(always)]
    pub fn machine(&self, handle: Handle, chart: u32) -> Result<Instance, Fault> {
        self.find_machine(handle, chart).ok_or_else(dead_handle)
    }

    /// The index of each record, used or not.
    pub(super) fn indices(&self) -> std::ops::Range<u32> {
        1..self.firsts.len() as u32
    }

    /// The entity that has a record now.
    #[inline]
    pub(super) fn by_index(&self, index: u32) -> Option<EntityRef> {
        Some(self.at(index)).filter(|entity| entity.handle.index() == index)
    }

    #[inline]
    fn linked(&self, index: u32) -> Option<EntityRef> {
        (index != 0).then(|| self.at(index))
    }

    #[inline]
    pub(super) fn parent_of(&self, child: EntityRef) -> Option<EntityRef> {
        self.linked(child.parent_index())
    }

    /// In no order.
    #[inline]
    pub(super) fn children(&self, parent: EntityRef) -> impl Iterator<Item = EntityRef> {
        std::iter::successors(self.linked(parent.first_child), |child| self.linked(child.next_sibling))
    }

    /// The entities inside `top` at any depth, each before its children.
    pub(super) fn descendants(&self, top: EntityRef) -> impl Iterator<Item = EntityRef> {
        std::iter::successors(self.linked(top.first_child), move |&last| {
            let around = std::iter::successors(Some(last), |&it| self.parent_of(it));
            let next = || around.take_while(|it| it.handle != top.handle).find_map(|it| self.linked(it.next_sibling));
            self.linked(last.first_child).or_else(next)
        })
    }

    /// The last handle of each record that is not in use. Removing them in this order frees them as they are now.
    pub(super) fn unused(&self) -> Vec<Handle> {
        let last_handle = |index: u32| Handle(self.at(index).handle.0 | u64::from(index));
        let free = std::iter::successors(Some(self.first_unused), |&index| Some(self.at(index).next_sibling));
        let retired = self.indices().filter(|&index| self.at(index).handle.0 == u64::from(u32::MAX) << 32);
        let mut handles: Vec<Handle> = free.take_while(|&index| index != 0).chain(retired).map(last_handle).collect();
        handles.reverse();
        handles
    }

    /// Gives an empty world this many records, each for [`Entities::revive`] to fill.
    pub(super) fn make_records(&mut self, count: usize, spawned: u64) -> Result<(), Fault> {
        self.add_records(count)?;
        self.spawned = spawned;
        Ok(())
    }

    /// None if there is no such record, or it has been filled.
    #[inline]
    pub(super) fn revive(&mut self, handle: Handle, serial: u64) -> Option<EntityRef> {
        let mut entity = self.record(handle).filter(|record| record.handle == Handle(0))?;
        (entity.handle, entity.serial) = (handle, serial);
        Some(entity)
    }

    /// A record that is never alive, for the stand-in that `main` runs as.
    pub(super) fn stand_in(&self) -> EntityRef {
        self.at(0)
    }

    #[inline]
    pub fn spawn(&mut self, parent: Option<Handle>) -> Result<EntityRef, Fault> {
        let parent = parent.map(|parent| self.living(parent)).transpose()?;
        let (index, generation) = match self.first_unused {
            0 => {
                self.add_records(1)?;
                (self.firsts.len() as u32 - 1, 0)
            }
            unused => {
                self.first_unused = self.at(unused).next_sibling;
                prefetch(self.at(self.first_unused).slots(), 3);
                (unused, self.at(unused).handle.generation() + 1)
            }
        };
        let entity = self.at(index);
        self.spawned += 1;
        // SAFETY: a record that is not in use owns nothing.
        unsafe { entity.0.write(Entity::new(Handle(u64::from(generation) << 32 | u64::from(index)), self.spawned)) };
        parent.inspect(|&parent| self.attach(entity, parent));
        Ok(entity)
    }

    /// Gives how many ancestors it had to look at.
    pub fn set_parent(&mut self, child: Handle, parent: Option<Handle>) -> Result<usize, Fault> {
        let (entity, parent) = (self.living(child)?, parent.map(|parent| self.living(parent)).transpose()?);
        let mut depth = 0;
        for ancestor in
            std::iter::successors(parent, |it| Some(it.parent_index()).filter(|&it| it != 0).map(|it| self.at(it)))
        {
            if ancestor.handle == child {
                return Err(Fault::new(FaultKind::InvalidValue, "an entity can't be its own ancestor"));
            }
            depth += 1;
            if entity.first_child == 0 {
                break;
            }
        }
        self.detach(entity);
        parent.inspect(|&parent| self.attach(entity, parent));
        Ok(depth)
    }

    fn attach(&self, mut child: EntityRef, mut parent: EntityRef) {
        (child.parent, child.previous_sibling, child.next_sibling) = ([1, parent.handle.0], 0, parent.first_child);
        self.at(parent.first_child).previous_sibling = child.handle.index();
        parent.first_child = child.handle.index();
    }

    #[inline]
    fn detach(&self, mut child: EntityRef) {
        if child.parent_index() != 0 {
            match child.previous_sibling {
                0 => self.at(child.parent_index()).first_child = child.next_sibling,
                previous => self.at(previous).next_sibling = child.next_sibling,
            }
            self.at(child.next_sibling).previous_sibling = child.previous_sibling;
            child.parent = [0; 2];
        }
    }

    /// Adds the children to `stack` so that they come off it in spawn order, and tells whether there are any.
    #[inline]
    pub(super) fn push_children(&self, parent: EntityRef, stack: &mut Vec<Handle>) -> bool {
        if parent.first_child == 0 {
            return false;
        }
        let start = stack.len();
        stack.extend(self.children(parent).map(|child| child.handle));
        stack[start..].sort_unstable_by_key(|child| std::cmp::Reverse(self.at(child.index()).serial));
        true
    }

    /// It must have no children and no machines.
    #[inline]
    pub(super) fn remove(&mut self, mut entity: EntityRef) {
        self.detach(entity);
        let handle = entity.handle;
        self.keys.get_mut(handle.index() as usize).map(Option::take);
        (entity.handle, entity.name) = (Handle(u64::from(handle.generation()) << 32), Text::EMPTY);
        // A record that has run out of generations is never used again, so no dead handle comes back to life.
        if handle.generation() < u32::MAX {
            entity.next_sibling = std::mem::replace(&mut self.first_unused, handle.index());
        }
    }
}

#[cold]
#[inline(never)]
pub(crate) fn dead_handle() -> Fault {
    Fault::new(FaultKind::DeadHandle, "this handle's entity has been destroyed")
}

impl Drop for Entities {
    fn drop(&mut self) {
        // SAFETY: each record has been written, each chunk was leaked from a box, and the world is gone.
        unsafe {
            (0..self.firsts.len() as u32).for_each(|index| self.at(index).0.drop_in_place());
            self.chunks.iter().for_each(|chunk| drop(Box::from_raw(chunk.as_ptr())));
        }
    }
}
