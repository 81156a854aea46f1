//! Parameters that borrow: `&T` and `&mut T` of the host's types, and the game's lent state.

use std::any::Any;
use std::cell::{Cell, Ref, RefMut};
use std::ptr::NonNull;

use versa_lang::schema::NativeParameter;

use super::Context;
use super::marshal::{Argument, Operands, parameter};
use crate::reflect::{HostKind, HostType, Interface, Scratch, TypeRef};
use crate::value::{Shape, Slot};
use crate::{Fault, Handle, Registry};

#[doc(hidden)]
pub enum ByReference {}

#[doc(hidden)]
pub enum ByInterface {}

/// An object is borrowed where it is. A struct or component is copied out for the call, and back if it may have
/// changed, so that no other parameter can get in its way.
#[doc(hidden)]
pub enum Borrowed<'a, T, Guard> {
    Object(Guard),
    Struct(T, *mut Slot, &'a Shape),
    Component(T, Handle, Context<'a>),
}

impl<'a, T: HostType, Guard> Borrowed<'a, T, Guard> {
    #[inline(always)]
    unsafe fn new(
        operands: &mut Operands<'a>,
        borrow: impl FnOnce(&'a crate::Object) -> Result<Guard, Fault>,
    ) -> Result<Self, Fault> {
        // SAFETY: the caller has an operand for this.
        let (place, shape, reader) = unsafe { operands.next_checked() };
        Ok(match T::KIND {
            HostKind::Struct | HostKind::Message => {
                Borrowed::Struct(T::construct(&mut reader.fields()?)?, place, shape)
            }
            HostKind::Component => {
                // SAFETY: the registers are those of the paused call.
                let (mut context, entity) = (unsafe { Context::new(operands.registers) }, reader.entity()?);
                let copy = context.component(entity, |component: &mut T| component.duplicate())?;
                Borrowed::Component(
                    copy.ok_or_else(|| Fault::host("a component must be able to duplicate itself"))?,
                    entity,
                    context,
                )
            }
            _ => Borrowed::Object(borrow(reader.object()?)?),
        })
    }
}

fn describe<T: crate::reflect::Named + ?Sized>(registry: &mut Registry, is_mutable: bool) -> Option<NativeParameter> {
    registry.add::<T>();
    parameter(TypeRef::named(T::NAME), is_mutable && T::KIND.is_value())
}

// SAFETY: the operand is read through checks.
unsafe impl<T: HostType> Argument<ByReference> for &T {
    type Held<'a> = Borrowed<'a, T, Ref<'a, T>>;
    type Item<'h> = &'h T;

    fn describe(registry: &mut Registry) -> Option<NativeParameter> {
        describe::<T>(registry, false)
    }

    #[inline(always)]
    unsafe fn hold<'a>(operands: &mut Operands<'a>) -> Result<Self::Held<'a>, Fault> {
        // SAFETY: as the caller promises.
        unsafe { Borrowed::new(operands, crate::Object::borrow) }
    }

    #[inline(always)]
    unsafe fn lend<'h, 'a: 'h>(held: &'h mut Self::Held<'a>) -> &'h T {
        match held {
            Borrowed::Object(guard) => guard,
            Borrowed::Struct(copy, ..) | Borrowed::Component(copy, ..) => copy,
        }
    }
}

// SAFETY: the operand is read and written through checks, and a struct's is a place because it is `changed`.
unsafe impl<T: HostType> Argument<ByReference> for &mut T {
    type Held<'a> = Borrowed<'a, T, RefMut<'a, T>>;
    type Item<'h> = &'h mut T;

    fn describe(registry: &mut Registry) -> Option<NativeParameter> {
        describe::<T>(registry, true)
    }

    #[inline(always)]
    unsafe fn hold<'a>(operands: &mut Operands<'a>) -> Result<Self::Held<'a>, Fault> {
        // SAFETY: as the caller promises.
        unsafe { Borrowed::new(operands, crate::Object::borrow_mut) }
    }

    #[inline(always)]
    unsafe fn lend<'h, 'a: 'h>(held: &'h mut Self::Held<'a>) -> &'h mut T {
        match held {
            Borrowed::Object(guard) => guard,
            Borrowed::Struct(copy, ..) | Borrowed::Component(copy, ..) => copy,
        }
    }

    #[inline(always)]
    fn finish(held: Self::Held<'_>) -> Result<(), Fault> {
        match held {
            Borrowed::Object(_) => Ok(()),
            Borrowed::Struct(copy, place, shape) => {
                // SAFETY: the place owns a value that starts with this shape.
                Scratch::new(shape, |to| to.fields(T::NAME, &copy)).map(|new| unsafe { new.replace(place) })
            }
            Borrowed::Component(copy, entity, mut context) => match context.has::<T>(entity) {
                true => context.component(entity, |component| *component = copy),
                false => Ok(()),
            },
        }
    }
}

macro_rules! interfaces {
    ($($reference:ty => $item:ty, $guard:ident, $borrow:ident;)*) => {$(
        // SAFETY: the operand is read through checks.
        unsafe impl<T: Interface + ?Sized> Argument<ByInterface> for $reference {
            type Held<'a> = $guard<'a, T>;
            type Item<'h> = $item;

            fn describe(registry: &mut Registry) -> Option<NativeParameter> {
                describe::<T>(registry, false)
            }

            unsafe fn hold<'a>(operands: &mut Operands<'a>) -> Result<$guard<'a, T>, Fault> {
                // SAFETY: as the caller promises.
                unsafe { operands.next_checked() }.2.object()?.$borrow()
            }

            unsafe fn lend<'h, 'a: 'h>(held: &'h mut $guard<'a, T>) -> $item {
                held
            }
        }
    )*};
}

interfaces! {
    &T => &'h T, Ref, borrow;
    &mut T => &'h mut T, RefMut, borrow_mut;
}

/// Where a world keeps the state that it has been lent. Whoever is using the state has taken the pointer out.
#[derive(Default)]
pub(crate) struct Lent {
    pub pointer: Cell<Option<NonNull<dyn Any>>>,
    pub is_lent: Cell<bool>,
}

/// The game's own state, as lent by [`World::lend`](crate::World::lend).
///
/// A registered function gets it by having a parameter of this type, which scripts don't see.
pub struct State<'a, S: ?Sized> {
    state: NonNull<S>,
    whole: NonNull<dyn Any>,
    home: &'a Lent,
    /// It stands for a unique reference.
    unique: std::marker::PhantomData<&'a mut S>,
}

impl Lent {
    /// Takes the state, as the part of it that `select` finds.
    #[inline(always)]
    pub fn take<S: ?Sized>(
        &self,
        wanted: &str,
        select: impl FnOnce(&mut dyn Any) -> Option<&mut S>,
    ) -> Result<State<'_, S>, Fault> {
        let whole = self.pointer.get().ok_or_else(|| self.unavailable(wanted))?;
        // SAFETY: the pointer is there only while `lend` holds the unique reference that it came from, and unused.
        let state = select(unsafe { &mut *whole.as_ptr() }).ok_or_else(|| self.unavailable(wanted))?.into();
        self.pointer.set(None);
        Ok(State { state, whole, home: self, unique: std::marker::PhantomData })
    }

    #[cold]
    fn unavailable(&self, wanted: &str) -> Fault {
        match (self.is_lent.get(), self.pointer.get()) {
            (true, None) => Fault::host(format_args!("the game's `{wanted}` is already in use by this host function")),
            _ => Fault::host(format_args!(
                "this needs the game's `{wanted}`, which it hasn't lent with `World::lend` or `tick_with`"
            )),
        }
    }
}

impl<S: ?Sized> Drop for State<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        self.home.pointer.set(Some(self.whole));
    }
}

impl<S: ?Sized> std::ops::Deref for State<'_, S> {
    type Target = S;

    #[inline(always)]
    fn deref(&self) -> &S {
        // SAFETY: it has the only pointer, and lives inside a call that lives inside the loan.
        unsafe { self.state.as_ref() }
    }
}

impl<S: ?Sized> std::ops::DerefMut for State<'_, S> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut S {
        // SAFETY: as above.
        unsafe { self.state.as_mut() }
    }
}

super::marshal::views! {
    [S: Any] State<'_, S> => State<'a, S>, None, |operands| Context::new(operands.registers).state()?;
}
