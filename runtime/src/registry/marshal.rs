//! Rust types as the parameters and results of registered functions.

use versa_lang::schema::{NativeParameter, TypeRef};

use super::CallSite;
use crate::Fault;
use crate::interpreter::Registers;
use crate::value::{Plain, Shape, ShapeKind, Slot, Text, heap, list};
use crate::world::Handle;

/// The operands of one call, handed out in order.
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
        let place = self.places[self.taken];
        if self.taken < 2 {
            self.taken += 1;
        } else {
            self.places[2] = place.wrapping_add(size);
        }
        place
    }
}

/// A type that a registered function can take.
///
/// # Safety
/// `read` takes exactly the operand that `describe` declares, and reads it as that type.
pub unsafe trait Argument {
    /// The same type, borrowing for the length of the call.
    type Item<'a>;

    /// The parameter that scripts see, without its name; none if they see none.
    #[doc(hidden)]
    fn describe() -> Option<NativeParameter>;

    /// # Safety
    /// The next operand must be a valid value of the described type.
    #[doc(hidden)]
    unsafe fn read<'a>(operands: &mut Operands<'a>) -> Self::Item<'a>;
}

/// A type that a registered function can give. A `Result`'s error becomes a fault of the script.
///
/// # Safety
/// `write` stores an owned value of exactly the type that `describe` declares, or fails and leaves nothing owned.
pub unsafe trait Output {
    #[doc(hidden)]
    fn describe() -> TypeRef;

    /// # Safety
    /// `shape` must be the described type's, and `out` must have room for it.
    #[doc(hidden)]
    unsafe fn write(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault>;
}

pub(super) fn parameter(ty: TypeRef, changed: bool) -> Option<NativeParameter> {
    Some(NativeParameter { name: "".into(), ty, changed, default: None })
}

fn named(name: &str) -> TypeRef {
    TypeRef::Named(name.into())
}

// SAFETY: a handle is one slot, and any bits are a handle, if perhaps a dead one.
unsafe impl Plain for Handle {
    const NAME: &'static str = "Entity";
    const SLOTS: usize = 1;

    unsafe fn load(slots: *const Slot) -> Handle {
        // SAFETY: as the caller promises.
        Handle(unsafe { *slots })
    }

    unsafe fn store(self, slots: *mut Slot) {
        // SAFETY: as the caller promises.
        unsafe { *slots = self.0 }
    }
}

// SAFETY: `Plain` promises the size.
unsafe impl<T: Plain> Argument for T {
    type Item<'a> = T;

    fn describe() -> Option<NativeParameter> {
        parameter(named(T::NAME), false)
    }

    #[inline(always)]
    unsafe fn read(operands: &mut Operands<'_>) -> T {
        // SAFETY: as the caller promises.
        unsafe { T::load(operands.next(T::SLOTS)) }
    }
}

// SAFETY: `Plain` promises the size.
unsafe impl<T: Plain> Output for T {
    fn describe() -> TypeRef {
        named(T::NAME)
    }

    #[inline(always)]
    unsafe fn write(self, out: *mut Slot, _: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe { self.store(out) };
        Ok(())
    }
}

macro_rules! strings {
    (take $($taken:ty => $view:expr),*; give $($given:ty => $text:expr),*) => {
        // SAFETY: a string is one slot.
        $(unsafe impl Argument for &$taken {
            type Item<'a> = &'a $taken;

            fn describe() -> Option<NativeParameter> {
                parameter(named("string"), false)
            }

            #[inline(always)]
            unsafe fn read<'a>(operands: &mut Operands<'a>) -> &'a $taken {
                // SAFETY: as the caller promises.
                $view(unsafe { Text::at(operands.next(1)) })
            }
        })*

        // SAFETY: a string is one slot, and a `Text` gives up its reference.
        $(unsafe impl Output for $given {
            fn describe() -> TypeRef {
                named("string")
            }

            #[inline(always)]
            unsafe fn write(self, out: *mut Slot, _: &Shape) -> Result<(), Fault> {
                let text: Result<Text, Fault> = $text(self);
                // SAFETY: as the caller promises.
                unsafe { *out = text?.into_slot() };
                Ok(())
            }
        })*
    };
}

strings! {
    take Text => std::convert::identity, str => Text::as_str;
    give Text => Ok, &str => Text::new, String => |text: String| Text::new(&text)
}

// SAFETY: it writes nothing, and declares that.
unsafe impl Output for () {
    fn describe() -> TypeRef {
        TypeRef::Nothing
    }

    #[inline(always)]
    unsafe fn write(self, _: *mut Slot, _: &Shape) -> Result<(), Fault> {
        Ok(())
    }
}

// SAFETY: it is `R`'s.
unsafe impl<R: Output> Output for Result<R, Fault> {
    fn describe() -> TypeRef {
        R::describe()
    }

    #[inline(always)]
    unsafe fn write(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe { self?.write(out, shape) }
    }
}

/// An output that can stand inside an `Option`.
///
/// # Safety
/// `is_optional` tells whether the value's own type is already an optional, which then isn't wrapped again.
pub unsafe trait Present: Output {
    #[doc(hidden)]
    fn is_optional(&self) -> bool {
        false
    }
}

// SAFETY: none of these is an optional.
unsafe impl<T: Plain> Present for T {}
// SAFETY: as above.
unsafe impl Present for Text {}
// SAFETY: as above.
unsafe impl Present for &str {}
// SAFETY: as above.
unsafe impl Present for String {}
// SAFETY: as above.
unsafe impl<R: Output> Present for Vec<R> {}

// SAFETY: it writes whichever layout the shape has.
unsafe impl<R: Present> Output for Option<R> {
    fn describe() -> TypeRef {
        TypeRef::Optional(Box::new(R::describe()))
    }

    #[inline(always)]
    unsafe fn write(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises. The tag is written last, since the value may be read from `out` itself.
        unsafe {
            match (self, &shape.kind) {
                (None, _) if shape.size == 2 => *out.cast() = [0 as Slot; 2],
                (None, _) => out.write_bytes(0, shape.size),
                (Some(value), _) if value.is_optional() => value.write(out, shape)?,
                (Some(value), ShapeKind::Optional(inner)) => {
                    value.write(out.add(1), inner)?;
                    *out = 1;
                }
                (Some(value), ShapeKind::Boxed(inner)) => *out = new_list(inner, [value].into_iter())?,
                (Some(_), _) => {}
            }
        }
        Ok(())
    }
}

// SAFETY: it writes a list of the shape's elements.
unsafe impl<R: Output> Output for Vec<R> {
    fn describe() -> TypeRef {
        TypeRef::List(Box::new(R::describe()))
    }

    unsafe fn write(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe { Listed(self.into_iter()).write(out, shape) }
    }
}

/// A list as a result, made from an iterator with no vector in between.
pub struct Listed<I>(pub I);

// SAFETY: it writes a list of the shape's elements.
unsafe impl<I: Iterator<Item: Output>> Output for Listed<I> {
    fn describe() -> TypeRef {
        TypeRef::List(Box::new(I::Item::describe()))
    }

    unsafe fn write(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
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
            value.write(list::elements(made.0).add((*object).length * element.size), element)?;
            (*object).length += 1;
        }
    }
    Ok(std::mem::take(&mut made.0))
}
