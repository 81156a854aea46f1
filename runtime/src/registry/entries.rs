//! Maps whose entries a function changes where they are, adding those that are missing.

use std::marker::PhantomData;

use versa_lang::schema::{Generic, TypeRef};

use super::marshal::{Argument, Operands, parameter, views};
use super::{Item, K, ListMut, MapMut};
use crate::Fault;
use crate::value::{Plain, ShapeKind, Slot, map};

impl<'a> MapMut<'a> {
    /// The key's value, which is zeros if it is new, and whether it is.
    #[inline]
    fn entry(&mut self, key: Item<'a, K>) -> Result<(*mut Slot, bool), Fault> {
        // SAFETY: the place holds a valid map, and the key is of its key type.
        unsafe {
            let object = map::prepare(self.place, self.key, self.value, &mut (*self.registers).fuel)?;
            let length = object.len();
            Ok((object.get_or_add(*key.slots)?, object.len() > length))
        }
    }

    /// Gives `key` a copy of `value`, unless it has one and `replaces` is false.
    pub fn insert(&mut self, key: Item<'a, K>, value: Item<'a>, replaces: bool) -> Result<(), Fault> {
        self.set(key, value, replaces).map(drop)
    }

    /// The value for `key`, which becomes `value` if there is none.
    pub fn get_or_insert(mut self, key: Item<'a, K>, value: Item<'a>) -> Result<Item<'a>, Fault> {
        Ok(Item::new(self.set(key, value, false)?, self.value))
    }

    fn set(&mut self, key: Item<'a, K>, value: Item<'a>, replaces: bool) -> Result<*const Slot, Fault> {
        let (place, is_new) = self.entry(key)?;
        if is_new || replaces {
            // SAFETY: the entry owns a value of the item's type, and the item holds its own references.
            unsafe {
                self.value.release(place);
                self.value.clone_to(value.slots, place);
            }
        }
        Ok(place)
    }

    /// The next operand, whatever its values are.
    fn of_operand(operands: &mut Operands<'a>) -> MapMut<'a> {
        // SAFETY: it is asked only for a parameter.
        let (place, shape, _) = unsafe { operands.next_checked() };
        let ShapeKind::Map(key, value) = shape.kind else { unreachable!("the parameter is a map") };
        MapMut { place, key: key.get(), value: value.get(), registers: operands.registers }
    }
}

/// A script's map from [`K`] to numbers or vectors, to change. Only a method's receiver can be one.
pub struct MapOf<'a, V>(MapMut<'a>, PhantomData<V>);

impl<'a, V: Plain> MapOf<'a, V> {
    /// Replaces the value for `key`, which starts at zero, by what `change` makes of it, and gives that.
    #[inline]
    pub fn update(&mut self, key: Item<'a, K>, change: impl FnOnce(V) -> Result<V, Fault>) -> Result<V, Fault> {
        let (place, _) = self.0.entry(key)?;
        // SAFETY: the map's values are `V`s.
        unsafe { change(V::load(place)).inspect(|new| new.store(place)) }
    }
}

/// A script's map from [`K`] to lists of [`T`](super::T), to change. Only a method's receiver can be one.
pub struct MapOfLists<'a>(MapMut<'a>);

impl<'a> MapOfLists<'a> {
    /// The list for `key`, which starts empty.
    pub fn list(mut self, key: Item<'a, K>) -> Result<ListMut<'a>, Fault> {
        let ShapeKind::List(element) = self.0.value.kind else { unreachable!("the values are lists") };
        let (place, _) = self.0.entry(key)?;
        Ok(ListMut { place, element: element.get(), registers: self.0.registers, generic: PhantomData })
    }
}

fn map_to(value: TypeRef) -> TypeRef {
    TypeRef::Map(Box::new(TypeRef::Generic(Generic::Key)), Box::new(value))
}

views! {
    [V: Plain] MapOf<'_, V> => MapOf<'a, V>, parameter(map_to(TypeRef::named(V::NAME)), true), |operands| {
        MapOf(MapMut::of_operand(operands), PhantomData)
    };
    [] MapOfLists<'_> => MapOfLists<'a>,
        parameter(map_to(TypeRef::List(Box::new(TypeRef::Generic(Generic::Item)))), true),
        |operands| MapOfLists(MapMut::of_operand(operands));
}
