//! The results of searches. Their memory is used again, so a search in each frame allocates nothing.

use std::cell::RefCell;
use std::rc::Rc;

use versa_lang::schema::{Generic, TypeRef};

use super::Filter;
use crate::registry::{Argument, Operands, Output, views};
use crate::value::{Shape, ShapeKind, Slot, heap, list};
use crate::world::entities::EntityRef;
use crate::{Context, Fault, FaultKind, Handle, Reflect, Registry};

/// How many results a script can hold at once, as in nested loops, before a further one allocates.
const SPARE_LISTS: usize = 8;

#[derive(Clone, Copy)]
struct Entry {
    /// A distance, whose bits order as it does, and the place in spawn order.
    order: (u64, u64),
    handle: Handle,
}

#[derive(Default)]
pub(super) struct Spare {
    entries: Rc<RefCell<Vec<Entry>>>,
    /// The last few lists that were given to scripts. One that only this still holds is free.
    lists: Rc<RefCell<[Slot; SPARE_LISTS]>>,
}

impl Spare {
    #[inline]
    pub fn found(&self) -> Found {
        Found { entries: self.entries.take(), home: self.entries.clone(), lists: Rc::downgrade(&self.lists) }
    }
}

impl Drop for Spare {
    fn drop(&mut self) {
        // SAFETY: each is zero, or a list that this has a reference to.
        self.lists.take().into_iter().for_each(|list| unsafe { heap::release(list) });
    }
}

/// The entities that a search found, in order. As the result of a registered function it is an `[Entity]`.
pub struct Found {
    entries: Vec<Entry>,
    home: Rc<RefCell<Vec<Entry>>>,
    lists: std::rc::Weak<RefCell<[Slot; SPARE_LISTS]>>,
}

impl Found {
    /// The entities.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Handle> {
        self.entries.iter().map(|entry| entry.handle)
    }

    /// `distance` must not be negative.
    #[inline]
    pub(super) fn add(&mut self, distance: f64, entity: EntityRef) {
        self.entries.push(Entry { order: (distance.to_bits(), entity.serial), handle: entity.handle });
    }

    /// Nearest first, and then in spawn order.
    #[inline]
    pub(super) fn sorted(mut self, context: &mut Context) -> Result<Found, Fault> {
        context.spend(16 + self.entries.len() * 8)?;
        self.entries.sort_unstable_by_key(|entry| entry.order);
        Ok(self)
    }

    /// The same entities as handles of the machine that a call names.
    pub fn as_machines(self) -> FoundMachines {
        FoundMachines(self)
    }
}

impl Drop for Found {
    #[inline]
    fn drop(&mut self) {
        self.entries.clear();
        self.home.replace(std::mem::take(&mut self.entries));
    }
}

fn not_a_machine() -> Fault {
    Fault::new(FaultKind::InvalidUse, "this must be called on the name of a machine, as in `Guard.all()`")
}

// SAFETY: it writes a list of handles, after checking that the shape is one.
unsafe impl Output for Found {
    fn describe(_: &mut Registry) -> TypeRef {
        Vec::<Handle>::type_ref()
    }

    unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        let element = match &shape.kind {
            ShapeKind::List(element) if matches!(element.kind, ShapeKind::Handle) => element,
            _ => return Err(not_a_machine()),
        };
        let mut made = 0;
        if !self.entries.is_empty() {
            let spare = self.lists.upgrade().ok_or_else(|| Fault::host("these entities are of another world"))?;
            let mut lists = spare.borrow_mut();
            // SAFETY: the spare lists are lists of handles that we have a reference to, and one is written only
            // while there is no other.
            unsafe {
                let at = lists.iter().position(|&it| it == 0 || list::is_unshared(it)).unwrap_or_else(|| {
                    heap::release(std::mem::take(&mut lists[0]));
                    lists.rotate_left(1);
                    SPARE_LISTS - 1
                });
                list::refill(&mut lists[at], element, self.iter().map(|handle| handle.0))?;
                made = lists[at];
                heap::retain(made);
            }
        }
        // SAFETY: as the caller promises.
        unsafe { *out = made };
        Ok(())
    }
}

/// The machine whose name a call is on. A function called `machine.name` is written `Guard.name(…)` for any machine,
/// and learns which from a parameter of this type, which scripts don't see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MachineType(pub(super) u32);

impl MachineType {
    /// Keeps the entities that have this machine.
    pub fn filter(self) -> Filter<'static> {
        Filter::Machine(self)
    }
}

views! {
    [] MachineType => MachineType, None, |operands| MachineType(operands.machine().ok_or_else(not_a_machine)?);
}

/// A result that is a list of handles of the call's [`MachineType`].
pub struct FoundMachines(Found);

// SAFETY: as for `Found`.
unsafe impl Output for FoundMachines {
    fn describe(_: &mut Registry) -> TypeRef {
        TypeRef::List(Box::new(TypeRef::Generic(Generic::Item)))
    }

    unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe { self.0.give(out, shape) }
    }
}

/// A result that is an optional handle of the call's [`MachineType`].
pub struct FoundMachine(pub Option<Handle>);

// SAFETY: an optional handle is written through checks.
unsafe impl Output for FoundMachine {
    fn describe(_: &mut Registry) -> TypeRef {
        TypeRef::Optional(Box::new(TypeRef::Generic(Generic::Item)))
    }

    unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe { self.0.give(out, shape) }
    }
}
