//! Parameters that are read where they lie, and results that are written there, with no copy in Rust's own form.

use std::marker::PhantomData;

use glam::{DVec2, DVec3, DVec4};
use versa_lang::schema::{NativeParameter, TypeRef};

use super::marshal::{Argument, Operands, Output, parameter, views};
use crate::reflect::{Reader, Reflect, Writer};
use crate::value::{Shape, Slot, list};
use crate::{Fault, Registry};

/// A parameter of type `T`, for a function that needs only parts of it.
pub struct InPlace<'a, T>(pub Reader<'a>, PhantomData<T>);

impl<T> Clone for InPlace<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for InPlace<'_, T> {}

// SAFETY: the operand is read through checks.
unsafe impl<T: Reflect> Argument for InPlace<'_, T> {
    type Held<'a> = Reader<'a>;
    type Item<'h> = InPlace<'h, T>;

    fn describe(registry: &mut Registry) -> Option<NativeParameter> {
        T::register(registry);
        parameter(T::type_ref(), false)
    }

    #[inline(always)]
    unsafe fn hold<'a>(operands: &mut Operands<'a>) -> Result<Reader<'a>, Fault> {
        // SAFETY: as the caller promises.
        Ok(unsafe { operands.next_checked() }.2)
    }

    #[inline(always)]
    unsafe fn lend<'h, 'a: 'h>(held: &'h mut Reader<'a>) -> InPlace<'h, T> {
        InPlace(*held, PhantomData)
    }
}

/// A result of type `T`, which a closure writes straight into the script's memory.
pub struct Written<T, F>(F, PhantomData<T>);

impl<T: Reflect, F: FnOnce(Writer<'_>) -> Result<(), Fault>> Written<T, F> {
    /// The result that `write` gives.
    pub fn by(write: F) -> Written<T, F> {
        Written(write, PhantomData)
    }
}

// SAFETY: it is written through checks.
unsafe impl<T: Reflect, F: FnOnce(Writer<'_>) -> Result<(), Fault>> Output for Written<T, F> {
    fn describe(registry: &mut Registry) -> TypeRef {
        T::register(registry);
        T::type_ref()
    }

    #[inline(always)]
    unsafe fn give(self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        // The result's place may be that of an operand which the closure still reads.
        let mut result = crate::reflect::Scratch::new(shape, self.0)?;
        // SAFETY: as the caller promises. The references move with the slots.
        unsafe { crate::value::copy(result.slots().as_ptr(), out, shape.size) };
        result.forget();
        Ok(())
    }
}

/// # Safety
/// `slot` must be a list whose elements lie in their slots as `E` does, and hold still for `'a`.
unsafe fn elements<'a, E>(slot: Slot) -> &'a [E] {
    const { assert!(align_of::<E>() == align_of::<Slot>()) };
    // SAFETY: as the caller promises.
    if slot == 0 { &[] } else { unsafe { std::slice::from_raw_parts(list::elements(slot).cast(), list::length(slot)) } }
}

views! {
    [] &[i64] => &'a [i64], parameter(Vec::<i64>::type_ref(), false), |operands| elements(*operands.next(1));
    [] &[f64] => &'a [f64], parameter(Vec::<f64>::type_ref(), false), |operands| elements(*operands.next(1));
    [] &[DVec2] => &'a [DVec2], parameter(Vec::<DVec2>::type_ref(), false), |operands| elements(*operands.next(1));
    [] &[DVec3] => &'a [DVec3], parameter(Vec::<DVec3>::type_ref(), false), |operands| elements(*operands.next(1));
    [] &[DVec4] => &'a [DVec4], parameter(Vec::<DVec4>::type_ref(), false), |operands| elements(*operands.next(1));
}
