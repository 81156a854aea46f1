//! Entities, their handles and their tree.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::Instance;
use crate::value::{Slot, Text, heap};
use crate::{Fault, FaultKind};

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
    pub position: [f64; 3],
    pub rotation: [f64; 4],
    pub scale: [f64; 3],
    pub name: Text,
    /// An `Entity?`.
    pub parent: [Slot; 2],
    /// Its place in spawn order.
    pub(super) serial: u64,
    /// What its storage knows it by, once it is in one.
    pub(super) key: Option<crate::EntityKey>,
    /// Indices of records, with zero for none. Unused records are chained through `next_sibling`.
    first_child: u32,
    previous_sibling: u32,
    next_sibling: u32,
    /// Whether it is in the list to be destroyed.
    pub(super) doomed: bool,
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
        self.each_machine().find(|machine| machine.chart().machine.is_some_and(|id| id.0 == chart))
    }
}

impl Entity {
    pub const MACHINES: usize = std::mem::offset_of!(Entity, machines);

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
            key: None,
            first_child: 0,
            previous_sibling: 0,
            next_sibling: 0,
            doomed: false,
        }
    }

    fn parent_index(&self) -> u32 {
        Handle(self.parent[1]).index()
    }
}

pub(crate) struct Entities {
    /// Record zero is never alive. It absorbs the writes to links that lead nowhere.
    records: Vec<EntityRef>,
    /// The address and the length of `records`, where native code can find them.
    view: [usize; 2],
    first_unused: u32,
    pub(super) spawned: u64,
}

impl Default for Entities {
    fn default() -> Entities {
        Entities { records: vec![Entities::record(Handle(u64::MAX))], view: [0; 2], first_unused: 0, spawned: 0 }
    }
}

impl Entities {
    pub(super) const VIEW: usize = std::mem::offset_of!(Entities, view);

    fn add_records(&mut self, count: usize) -> Result<(), Fault> {
        heap::grow(&mut self.records, count)?;
        self.view[0] = self.records.as_ptr() as usize;
        Ok(())
    }

    fn record(handle: Handle) -> EntityRef {
        EntityRef(Box::leak(Box::new(Entity::new(handle, 0))).into())
    }

    #[inline(always)]
    fn at(&self, index: u32) -> EntityRef {
        self.records[index as usize]
    }

    #[inline(always)]
    pub fn get(&self, handle: Handle) -> Option<EntityRef> {
        self.records.get(handle.index() as usize).copied().filter(|entity| entity.handle == handle)
    }

    #[inline(always)]
    pub fn living(&self, handle: Handle) -> Result<EntityRef, Fault> {
        self.get(handle).ok_or_else(dead_handle)
    }

    #[inline(always)]
    pub fn machine(&self, handle: Handle, chart: u32) -> Result<Instance, Fault> {
        self.living(handle)?.machine(chart).ok_or_else(dead_handle)
    }

    /// The index of each record, used or not.
    pub(super) fn indices(&self) -> std::ops::Range<u32> {
        1..self.records.len() as u32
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
        heap::reserve(count * size_of::<Entity>())?;
        self.records.extend((0..count).map(|_| Entities::record(Handle(0))));
        self.view[1] = self.records.len();
        self.spawned = spawned;
        Ok(())
    }

    /// None if there is no such record, or it has been filled.
    #[inline]
    pub(super) fn revive(&mut self, handle: Handle, serial: u64) -> Option<EntityRef> {
        let mut entity = *self.records.get(handle.index() as usize).filter(|record| record.handle == Handle(0))?;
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
                heap::reserve(size_of::<Entity>())?;
                self.records.push(Entities::record(Handle(0)));
                self.view[1] = self.records.len();
                (self.records.len() as u32 - 1, 0)
            }
            unused => {
                self.first_unused = self.at(unused).next_sibling;
                (unused, self.at(unused).handle.generation() + 1)
            }
        };
        let mut entity = self.at(index);
        self.spawned += 1;
        *entity = Entity::new(Handle(u64::from(generation) << 32 | u64::from(index)), self.spawned);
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
        // SAFETY: each record was leaked from a box, and the world that pointed to it is gone.
        self.records.iter().for_each(|record| drop(unsafe { Box::from_raw(record.0.as_ptr()) }));
    }
}
