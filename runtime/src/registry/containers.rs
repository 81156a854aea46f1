//! Values, lists and maps whose element type each call chooses.
//!
//! They borrow for the length of one call, and carry the generic that they belong to, so safe code can't put a value
//! of one type where another is due.

use std::cmp::Ordering;
use std::marker::PhantomData;

use versa_lang::schema::{Generic, TypeRef};

pub use super::marshal::Listed;
use super::marshal::{Argument, Operands, Output, give_optional, parameter, views};
use crate::interpreter::Registers;
use crate::value::{self, Shape, ShapeKind, Slot, heap, list, map};
use crate::{Fault, Registry};

/// One of the generics of a signature: [`T`], [`Ordered`] or [`K`].
pub trait TypeParameter: 'static {
    /// What signatures call it.
    const GENERIC: Generic;
}

macro_rules! type_parameters {
    ($(#[$doc:meta] $marker:ident $generic:ident)*) => {$(
        #[$doc]
        pub enum $marker {}

        impl TypeParameter for $marker {
            const GENERIC: Generic = Generic::$generic;
        }
    )*};
}

type_parameters! {
    /// Any type.
    T Item
    /// A number, string or enum.
    Ordered Ordered
    /// A map's key.
    K Key
}

/// A script's value of the type `G`.
pub struct Item<'a, G = T> {
    pub(super) slots: *const Slot,
    pub(super) shape: &'a Shape,
    generic: PhantomData<G>,
}

impl<G> Clone for Item<'_, G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G> Copy for Item<'_, G> {}

impl<'a, G> Item<'a, G> {
    #[inline(always)]
    pub(super) fn new(slots: *const Slot, shape: &'a Shape) -> Self {
        Item { slots, shape, generic: PhantomData }
    }

    /// The value as an error's message shows it.
    pub fn excerpt(self) -> String {
        // SAFETY: an item is a valid value of its shape.
        unsafe { self.shape.excerpt(self.slots) }
    }

    /// A list of `count` copies.
    pub fn repeated(self, count: usize) -> Repeated<'a, G> {
        Repeated(self, count)
    }
}

impl Item<'_, Ordered> {
    /// The order of `<`, with NaN last.
    pub fn order(self, other: Self) -> Ordering {
        // SAFETY: both are valid values of one ordered type, which is one slot.
        unsafe { value::order(&*self.slots, &*other.slots, self.shape) }
    }
}

/// A value that has been taken out of a container.
pub struct Taken<'a, G = T>(Item<'a, G>);

impl<G> Drop for Taken<'_, G> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: the container has given the value up, and can't be touched again in this call.
        unsafe { self.0.shape.release(self.0.slots) }
    }
}

/// A list of copies of one value, as a result.
pub struct Repeated<'a, G>(Item<'a, G>, usize);

/// The cases of the enum on whose name a function `enum.name` is called. As a result, it is the list of them.
pub struct Cases(usize);

impl Cases {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.0
    }
}

/// A script's list, to read.
pub struct List<'a, G = T> {
    slot: Slot,
    element: &'a Shape,
    generic: PhantomData<G>,
}

impl<'a, G> List<'a, G> {
    /// How many elements it has.
    #[inline(always)]
    pub fn len(&self) -> usize {
        // SAFETY: the slot is a valid list.
        unsafe { list::length(self.slot) }
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element at `index`, if there is one.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<Item<'a, G>> {
        (index < self.len())
            .then(|| Item::new(list::elements(self.slot).wrapping_add(index * self.element.size), self.element))
    }

    /// The elements in order.
    pub fn iter(&self) -> Items<'a, G> {
        self.range(0..self.len())
    }

    /// The elements of `range` that exist.
    pub fn range(&self, range: std::ops::Range<usize>) -> Items<'a, G> {
        Items { list: List { ..*self }, range: range.start..range.end.min(self.len()) }
    }
}

/// An iterator over a script's list.
pub struct Items<'a, G = T> {
    list: List<'a, G>,
    range: std::ops::Range<usize>,
}

impl<'a, G> Iterator for Items<'a, G> {
    type Item = Item<'a, G>;

    #[inline]
    fn next(&mut self) -> Option<Item<'a, G>> {
        self.list.get(self.range.next()?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.range.size_hint()
    }
}

impl<G> DoubleEndedIterator for Items<'_, G> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.list.get(self.range.next_back()?)
    }
}

/// A script's list, to change. Only a method's receiver can be one. Its methods spend the machine's budget.
pub struct ListMut<'a, G = T> {
    pub(super) place: *mut Slot,
    pub(super) element: &'a Shape,
    pub(super) registers: *mut Registers,
    pub(super) generic: PhantomData<G>,
}

impl<'a, G> ListMut<'a, G> {
    /// How many elements it has.
    #[inline(always)]
    pub fn len(&self) -> usize {
        // SAFETY: the place holds a valid list.
        unsafe { list::length(*self.place) }
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The same list, to read.
    pub fn as_list(&self) -> List<'_, G> {
        // SAFETY: the place holds a valid list, which can't change while this borrows it.
        List { slot: unsafe { *self.place }, element: self.element, generic: PhantomData }
    }

    /// Drops the elements after the first `length`.
    pub fn truncate(&mut self, length: usize) -> Result<(), Fault> {
        (length..self.len()).rev().try_for_each(|last| Self { ..*self }.remove(last as i64).map(drop))
    }

    /// The slots of the elements, unshared and with room for `more`, after spending `work`.
    #[inline(always)]
    fn slots(&mut self, more: usize, work: usize) -> Result<&mut [Slot], Fault> {
        // SAFETY: the place holds a valid list. Any other operand that refers to it holds a reference of its own.
        unsafe {
            let fuel = &mut (*self.registers).fuel;
            value::spend(fuel, work)?;
            list::prepare(self.place, self.element, more, fuel)?;
            Ok(std::slice::from_raw_parts_mut(list::elements(*self.place), self.len() * self.element.size))
        }
    }

    /// Adds a copy at the end.
    #[inline]
    pub fn push(&mut self, item: Item<'a, G>) -> Result<(), Fault> {
        self.slots(1, 0)?;
        // SAFETY: there is room, and the item is of the element's type.
        unsafe { list::push_copies(*self.place, item.slots, 1) };
        Ok(())
    }

    /// Adds a copy before `index`, which may be the length.
    pub fn insert(&mut self, index: i64, item: Item<'a, G>) -> Result<(), Fault> {
        let (length, size) = (self.len(), self.element.size);
        let start =
            usize::try_from(index).ok().filter(|&at| at <= length).ok_or_else(|| Fault::index(index, length))?;
        self.push(item)?;
        self.slots(0, (length - start) * size / 8)?[start * size..].rotate_right(size);
        Ok(())
    }

    /// Takes out the element at `index`.
    #[inline]
    pub fn remove(mut self, index: i64) -> Result<Taken<'a, G>, Fault> {
        let (length, size) = (self.len(), self.element.size);
        let start = usize::try_from(index).ok().filter(|&at| at < length).ok_or_else(|| Fault::index(index, length))?;
        let slots = self.slots(0, (length - start) * size / 8)?;
        if start + 1 < length {
            slots[start * size..].rotate_left(size);
        }
        let last = slots[(length - 1) * size..].as_ptr();
        // SAFETY: the list is unshared and not empty. Its last element now belongs to the result.
        unsafe { (*(*self.place as *mut list::List)).length -= 1 };
        Ok(Taken(Item::new(last, self.element)))
    }

    /// Exchanges two elements.
    pub fn swap(&mut self, a: i64, b: i64) -> Result<(), Fault> {
        let (length, size) = (self.len(), self.element.size);
        let start = |index: i64| {
            if (index as usize) < length { Ok(index as usize * size) } else { Err(Fault::index(index, length)) }
        };
        let (a, b) = (start(a)?, start(b)?);
        let slots = self.slots(0, 0)?;
        (0..size).for_each(|part| slots.swap(a + part, b + part));
        Ok(())
    }

    /// Keeps the room of a list that is unshared, so that filling it again allocates nothing.
    pub fn clear(&mut self) {
        // SAFETY: the place holds a valid list, and each element is released once.
        unsafe {
            let slot = *self.place;
            if slot == 0 || !list::is_unshared(slot) {
                return heap::release(std::mem::take(&mut *self.place));
            }
            let length = std::mem::take(&mut (*(slot as *mut list::List)).length);
            if self.element.is_counted() {
                (0..length).for_each(|index| self.element.release(list::elements(slot).add(index * self.element.size)));
            }
        }
    }

    /// Puts the elements in the opposite order.
    pub fn reverse(&mut self) -> Result<(), Fault> {
        let size = self.element.size;
        let slots = self.slots(0, self.len() * size)?;
        slots.reverse();
        if size > 1 {
            slots.chunks_exact_mut(size).for_each(<[Slot]>::reverse);
        }
        Ok(())
    }
}

impl ListMut<'_, Ordered> {
    /// Puts the elements in rising order.
    pub fn sort(&mut self) -> Result<(), Fault> {
        let (shape, length) = (self.element, self.len());
        let slots = self.slots(0, length * length.max(2).ilog2() as usize)?;
        match shape.kind {
            ShapeKind::Int | ShapeKind::Enum(_) => slots.sort_unstable_by_key(|&slot| slot as i64),
            // SAFETY: the elements are valid values of an ordered type, which is one slot.
            _ => slots.sort_by(|a, b| unsafe { value::order(a, b, shape) }),
        }
        Ok(())
    }
}

/// A script's map from [`K`] to [`T`], to read.
pub struct Map<'a> {
    object: Option<&'a map::Map>,
    key: &'a Shape,
    value: &'a Shape,
}

impl<'a> Map<'a> {
    /// How many entries it has.
    pub fn len(&self) -> usize {
        self.object.map_or(0, map::Map::len)
    }

    /// Whether it has no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value for `key`, if there is one.
    #[inline(always)]
    pub fn get(&self, key: Item<'a, K>) -> Option<Item<'a>> {
        // SAFETY: the key is of the map's key type.
        unsafe { self.object?.get(*key.slots) }.map(|value| Item::new(value, self.value))
    }

    /// The entries, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = (Item<'a, K>, Item<'a>)> + use<'a> {
        let (key_shape, value_shape) = (self.key, self.value);
        let keys = self.object.into_iter().flat_map(map::Map::keys);
        keys.map(move |key| (Item::new(key, key_shape), Item::new(key.wrapping_add(1), value_shape)))
    }
}

/// A script's map, to change. Only a method's receiver can be one.
pub struct MapMut<'a> {
    pub(super) place: *mut Slot,
    pub(super) key: &'a Shape,
    pub(super) value: &'a Shape,
    pub(super) registers: *mut Registers,
}

impl<'a> MapMut<'a> {
    /// Takes out the value for `key`, if there is one.
    pub fn remove(self, key: Item<'a, K>) -> Result<Option<Taken<'a>>, Fault> {
        // SAFETY: the place holds a valid map, and the key is of its key type.
        unsafe {
            let object = map::prepare(self.place, self.key, self.value, &mut (*self.registers).fuel)?;
            Ok(object.remove(*key.slots).map(|value| Taken(Item::new(value, self.value))))
        }
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        // SAFETY: the place owns its map.
        unsafe { heap::release(std::mem::take(&mut *self.place)) }
    }
}

fn shape_of<'a, G: TypeParameter>(operands: &Operands<'a>) -> &'a Shape {
    &operands.site.shapes[G::GENERIC as usize]
}

fn list_type<G: TypeParameter>() -> TypeRef {
    TypeRef::List(Box::new(TypeRef::Generic(G::GENERIC)))
}

fn map_type() -> TypeRef {
    TypeRef::Map(Box::new(TypeRef::Generic(Generic::Key)), Box::new(TypeRef::Generic(Generic::Item)))
}

views! {
    [G: TypeParameter] Item<'_, G> => Item<'a, G>, parameter(TypeRef::Generic(G::GENERIC), false), |operands| {
        let shape = shape_of::<G>(operands);
        Item::new(operands.next(shape.size), shape)
    };
    [G: TypeParameter] List<'_, G> => List<'a, G>, parameter(list_type::<G>(), false), |operands| {
        List { slot: *operands.next(1), element: shape_of::<G>(operands), generic: PhantomData }
    };
    [G: TypeParameter] ListMut<'_, G> => ListMut<'a, G>, parameter(list_type::<G>(), true), |operands| {
        let (element, registers) = (shape_of::<G>(operands), operands.registers);
        ListMut { place: operands.next(1), element, registers, generic: PhantomData }
    };
    [] Cases => Cases, None, |operands| match &shape_of::<T>(operands).kind {
        ShapeKind::Enum(declared) => Cases(declared.cases.len()),
        _ => return Err(Fault::new(crate::FaultKind::InvalidValue, "this must be called on the name of an enum")),
    };
    [] Map<'_> => Map<'a>, parameter(map_type(), false), |operands| {
        Map { object: map::at(*operands.next(1)), key: shape_of::<K>(operands), value: shape_of::<T>(operands) }
    };
    [] MapMut<'_> => MapMut<'a>, parameter(map_type(), true), |operands| {
        let (key, value) = (shape_of::<K>(operands), shape_of::<T>(operands));
        MapMut { place: operands.next(1), key, value, registers: operands.registers }
    };
}

// SAFETY: it writes a copy of a value of the generic's type.
unsafe impl<G: TypeParameter> Output for Item<'_, G> {
    fn describe(_: &mut Registry) -> TypeRef {
        TypeRef::Generic(G::GENERIC)
    }

    #[inline(always)]
    unsafe fn give(self, out: *mut Slot, _: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe { self.shape.clone_to(self.slots, out) };
        Ok(())
    }
}

// SAFETY: it moves a value of the generic's type.
unsafe impl<G: TypeParameter> Output for Taken<'_, G> {
    fn describe(_: &mut Registry) -> TypeRef {
        TypeRef::Generic(G::GENERIC)
    }

    #[inline(always)]
    unsafe fn give(self, out: *mut Slot, _: &Shape) -> Result<(), Fault> {
        let item = std::mem::ManuallyDrop::new(self).0;
        // SAFETY: as the caller promises.
        unsafe { value::copy(item.slots, out, item.shape.size) };
        Ok(())
    }
}

macro_rules! optionals {
    ($($view:ident => |$value:ident| $shape:expr),*) => {$(
        // SAFETY: optionals don't nest, so an item that is one is written as it is.
        unsafe impl<G: TypeParameter> Output for Option<$view<'_, G>> {
            fn describe(_: &mut Registry) -> TypeRef {
                TypeRef::Optional(Box::new(TypeRef::Generic(G::GENERIC)))
            }

            #[inline(always)]
            unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
                let is_optional = self.as_ref().is_some_and(|$value| std::ptr::eq($shape, shape));
                // SAFETY: as the caller promises.
                unsafe { give_optional(self, is_optional, out, shape) }
            }
        }
    )*};
}

optionals!(Item => |item| item.shape, Taken => |taken| taken.0.shape);

// SAFETY: it writes a list of the generic's type.
unsafe impl<G: TypeParameter> Output for Repeated<'_, G> {
    fn describe(_: &mut Registry) -> TypeRef {
        list_type::<G>()
    }

    unsafe fn give(self, out: *mut Slot, _: &Shape) -> Result<(), Fault> {
        let Repeated(item, count) = self;
        let slot = list::allocate(item.shape, count)? as Slot;
        // SAFETY: the list is new and has room for `count`, and is filled from its own start.
        unsafe {
            list::push_copies(slot, item.slots, count.min(1));
            while list::length(slot) < count {
                let done = list::length(slot);
                list::push_copies(slot, list::elements(slot), done.min(count - done).min(512));
            }
            *out = slot;
        }
        Ok(())
    }
}

// SAFETY: it writes a list of the indices of the enum that the result holds.
unsafe impl Output for Cases {
    fn describe(_: &mut Registry) -> TypeRef {
        list_type::<T>()
    }

    unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        let element = if let ShapeKind::List(element) = &shape.kind { Some(element.get()) } else { None };
        let Some(element @ Shape { kind: ShapeKind::Enum(declared), .. }) = element else {
            return Err(Fault::new(crate::FaultKind::InvalidValue, "only an enum has cases"));
        };
        let indices: Vec<Slot> = (0..declared.cases.len() as Slot).collect();
        // SAFETY: as the caller promises. A case is its index.
        unsafe { Listed(indices.iter().map(|index| Item::<T>::new(index, element))).give(out, shape) }
    }
}
