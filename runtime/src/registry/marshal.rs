//! Rust types as the parameters and results of registered functions.

use std::any::Any;

use versa_lang::schema::{NativeParameter, TypeRef};

use super::CallSite;
use crate::interpreter::Registers;
use crate::reflect::{Reader, Reflect, Writer};
use crate::value::{Shape, ShapeKind, Slot, Text, heap, list};
use crate::{Fault, Registry};

/// The operands of one call, handed out in order.
#[doc(hidden)]
pub struct Operands<'a> {
    pub(super) site: &'a CallSite,
    pub(super) registers: *mut Registers,
    places: [*mut Slot; 3],
    taken: usize,
}

impl<'a> Operands<'a> {
    #[inline(always)]
    pub(super) fn new(site: &'a CallSite, registers: *mut Registers, places: [*mut Slot; 3]) -> Operands<'a> {
        Operands { site, registers, places, taken: 0 }
    }

    #[inline(always)]
    pub(super) fn next(&mut self, size: usize) -> *mut Slot {
        let index = self.taken.min(2);
        let place = self.places[index];
        self.places[index] = place.wrapping_add(size);
        self.taken += 1;
        place
    }

    /// The machine that the call's `T` is.
    pub(crate) fn machine(&self) -> Option<u32> {
        self.site.number.try_into().ok()
    }

    /// The next operand's place and shape, and a reader of it.
    ///
    /// # Safety
    /// There must be one.
    #[inline(always)]
    pub(super) unsafe fn next_checked(&mut self) -> (*mut Slot, &'a Shape, Reader<'a>) {
        let shape = self.site.parameters[self.taken].get();
        let place = self.next(shape.size);
        // SAFETY: the operand is of its parameter's shape, and holds still for the call.
        (place, shape, unsafe { Reader::of_slots(place, shape, &raw mut (*self.registers).fuel) })
    }
}

/// A type that a registered function can take: any [`Reflect`] type; `&str`; `&T` or `&mut T` of a struct, object or
/// component; a [`Context`](super::Context); a [`State`](super::State); a slice of `i64`, `f64`, `DVec2` or `DVec3`; or a
/// view such as [`List`](super::List) or [`InPlace`](super::InPlace).
///
/// `How` only keeps the implementations apart, and is inferred.
///
/// # Safety
/// `hold` takes exactly the operand that `describe` declares, and reads it as that type.
#[diagnostic::on_unimplemented(
    message = "a registered function can't take `{Self}`",
    note = "derive `Reflect` for it; to reach the game's own state, take `State<Game>`"
)]
pub unsafe trait Argument<How = ()> {
    /// What keeps the argument for the length of the call.
    #[doc(hidden)]
    type Held<'a>;

    /// The same type as `Self`, borrowing for `'h`.
    #[doc(hidden)]
    type Item<'h>;

    /// The parameter that scripts see, without its name; none if they see none.
    #[doc(hidden)]
    fn describe(registry: &mut Registry) -> Option<NativeParameter>;

    /// # Safety
    /// The next operand must be a valid value of the described type.
    #[doc(hidden)]
    unsafe fn hold<'a>(operands: &mut Operands<'a>) -> Result<Self::Held<'a>, Fault>;

    /// # Safety
    /// It may be called only once.
    #[doc(hidden)]
    unsafe fn lend<'h, 'a: 'h>(held: &'h mut Self::Held<'a>) -> Self::Item<'h>;

    /// Writes back what the call changed.
    #[doc(hidden)]
    #[inline(always)]
    fn finish(_held: Self::Held<'_>) -> Result<(), Fault> {
        Ok(())
    }
}

/// A type that a registered function can give: any [`Reflect`] type, `&str`, a [`Waiting`](crate::Waiting) task, or a
/// `Result` of one, whose error becomes a fault of the script.
///
/// # Safety
/// `give` stores an owned value of exactly the type that `describe` declares, or fails and leaves nothing owned.
#[diagnostic::on_unimplemented(
    message = "a registered function can't return `{Self}`",
    note = "derive `Reflect` for it; an object is returned as `Shared<T>`"
)]
pub unsafe trait Output {
    #[doc(hidden)]
    const WAITS: bool = false;

    #[doc(hidden)]
    fn describe(registry: &mut Registry) -> TypeRef;

    /// # Safety
    /// `shape` must be the described type's, and `out` must have room for it.
    #[doc(hidden)]
    unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault>;
}

pub(super) fn parameter(ty: TypeRef, changed: bool) -> Option<NativeParameter> {
    Some(NativeParameter { name: "".into(), ty, changed, default: None, names_field: false })
}

/// Declares arguments that are views of an operand, and need nothing kept.
macro_rules! views {
    ($([$($generic:ident: $bound:path)?] $view:ty => $item:ty, $described:expr, |$operands:ident| $read:expr;)*) => {$(
        // SAFETY: each reads the one operand that it describes, or none, with the shapes that the call chose.
        unsafe impl$(<$generic: $bound>)? Argument for $view {
            type Held<'a> = Option<$item>;
            type Item<'a> = $item;

            fn describe(_: &mut crate::Registry) -> Option<versa_lang::schema::NativeParameter> {
                $described
            }

            #[inline(always)]
            #[allow(unused_unsafe, reason = "some views only keep the pointer")]
            unsafe fn hold<'a>($operands: &mut Operands<'a>) -> Result<Self::Held<'a>, Fault> {
                // SAFETY: as the caller promises.
                Ok(Some(unsafe { $read }))
            }

            #[inline(always)]
            unsafe fn lend<'h, 'a: 'h>(held: &'h mut Self::Held<'a>) -> Self::Item<'h> {
                // SAFETY: this is the only call.
                unsafe { held.take().unwrap_unchecked() }
            }
        }
    )*};
}

pub(crate) use views;

views! {
    [] &Text => &'a Text, parameter(TypeRef::named("string"), false), |operands| Text::at(operands.next(1));
    [] &str => &'a str, parameter(TypeRef::named("string"), false), |operands| Text::at(operands.next(1)).as_str();
}

#[doc(hidden)]
pub enum ByValue {}

// SAFETY: a direct type is one of ours, and any other is read through checks.
unsafe impl<T: Reflect> Argument<ByValue> for T {
    type Held<'a> = Option<T>;
    type Item<'h> = T;

    fn describe(registry: &mut Registry) -> Option<NativeParameter> {
        T::register(registry);
        parameter(T::type_ref(), false)
    }

    #[inline(always)]
    unsafe fn hold(operands: &mut Operands<'_>) -> Result<Option<T>, Fault> {
        // SAFETY: as the caller promises.
        unsafe {
            match T::DIRECT {
                Some(direct) => Ok(Some((direct.load)(operands.next(direct.slots)))),
                None => T::read(operands.next_checked().2).map(Some),
            }
        }
    }

    #[inline(always)]
    unsafe fn lend<'h, 'a: 'h>(held: &'h mut Option<T>) -> T {
        // SAFETY: this is the only call.
        unsafe { held.take().unwrap_unchecked() }
    }
}

// SAFETY: a direct type is one of ours, and any other is written through checks.
unsafe impl<T: Reflect> Output for T {
    fn describe(registry: &mut Registry) -> TypeRef {
        T::register(registry);
        T::type_ref()
    }

    #[inline(always)]
    unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe {
            match T::DIRECT {
                Some(direct) => (direct.store)(&self, out),
                None => Writer::fill(out, shape, |to| self.write(to))?,
            }
        }
        Ok(())
    }
}

macro_rules! strings {
    ($($given:ty => $text:expr),*) => {$(
        // SAFETY: a string is one slot, and a `Text` gives up its reference.
        unsafe impl Output for $given {
            fn describe(_: &mut Registry) -> TypeRef {
                TypeRef::named("string")
            }

            #[inline(always)]
            unsafe fn give(self, out: *mut Slot, _: &Shape) -> Result<(), Fault> {
                let text: Result<Text, Fault> = $text(self);
                // SAFETY: as the caller promises.
                text.map(|text| unsafe { *out = text.into_slot() })
            }
        }
    )*};
}

strings!(Text => Ok, &str => Text::new);

// SAFETY: it is `R`'s.
unsafe impl<R: Output, E: std::fmt::Display + 'static> Output for Result<R, E> {
    const WAITS: bool = R::WAITS;

    fn describe(registry: &mut Registry) -> TypeRef {
        R::describe(registry)
    }

    #[inline(always)]
    unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe { self.map_err(as_fault)?.give(out, shape) }
    }
}

#[cold]
fn as_fault<E: std::fmt::Display + 'static>(error: E) -> Fault {
    let message = error.to_string();
    (Box::new(error) as Box<dyn Any>).downcast().map_or_else(|_| Fault::host(message), |fault| *fault)
}

/// Writes an optional that isn't a [`Reflect`] type. `is_optional` says that the value is one already.
///
/// # Safety
/// As [`Output::give`].
#[inline(always)]
pub(super) unsafe fn give_optional(
    value: Option<impl Output>,
    is_optional: bool,
    out: *mut Slot,
    shape: &Shape,
) -> Result<(), Fault> {
    // SAFETY: as the caller promises. The tag is written last, since the value may be read from `out` itself.
    unsafe {
        match (value, &shape.kind) {
            (None, _) => crate::value::zero(out, shape.size),
            (Some(value), _) if is_optional => value.give(out, shape)?,
            (Some(value), ShapeKind::Optional(inner)) => {
                value.give(out.add(1), inner)?;
                *out = 1;
            }
            (Some(value), ShapeKind::Boxed(inner)) => *out = new_list(inner, [value].into_iter())?,
            (Some(_), _) => {}
        }
    }
    Ok(())
}

// SAFETY: it writes an optional string.
unsafe impl Output for Option<&str> {
    fn describe(_: &mut Registry) -> TypeRef {
        Option::<String>::type_ref()
    }

    unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe { give_optional(self, false, out, shape) }
    }
}

/// A list as a result, made from an iterator with no vector in between.
pub struct Listed<I>(pub I);

// SAFETY: it writes a list of the shape's elements.
unsafe impl<I: Iterator<Item: Output>> Output for Listed<I> {
    fn describe(registry: &mut Registry) -> TypeRef {
        const { assert!(!I::Item::WAITS, "a list can't hold waits") };
        TypeRef::List(Box::new(I::Item::describe(registry)))
    }

    unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        if let ShapeKind::List(element) = &shape.kind {
            // SAFETY: as the caller promises.
            unsafe { *out = new_list(element, self.0)? };
        }
        Ok(())
    }
}

unsafe fn new_list(element: &Shape, values: impl Iterator<Item: Output>) -> Result<Slot, Fault> {
    /// Frees the list if a value fails or the iterator panics.
    struct Unfinished(Slot);

    impl Drop for Unfinished {
        fn drop(&mut self) {
            // SAFETY: the list is ours, and its length counts only the values that were written.
            unsafe { heap::release(self.0) }
        }
    }

    let expected = values.size_hint().0;
    let mut made = Unfinished(list::allocate(element, if expected == 0 { 8 } else { expected })? as Slot);
    for value in values {
        // SAFETY: the list is ours, and is given room before each write. Being unshared, it spends no fuel.
        unsafe {
            let object = list::prepare(&mut made.0, element, 1, &mut 0)?;
            value.give(list::elements(made.0).add((*object).length * element.size), element)?;
            (*object).length += 1;
        }
    }
    Ok(std::mem::take(&mut made.0))
}
