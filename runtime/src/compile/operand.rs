//! The values that primitives take and give.

use super::formulas::Vector;
use crate::value::{Slot, load_floats};

/// The interpreter's last results, which stay in the processor's registers for the next instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Accumulators {
    pub int: i64,
    pub floats: [f64; 3],
}

/// Up to three slots, of any type that has that many.
pub(crate) trait Operand: Copy + 'static {
    const SLOTS: u32;
    const IS_FLOAT: bool;

    /// # Safety
    /// `slots` must be valid for its size.
    unsafe fn load(slots: *const Slot) -> Self;

    /// # Safety
    /// As for `load`.
    #[inline(always)]
    unsafe fn store(self, slots: *mut Slot) {
        // SAFETY: as the caller promises.
        unsafe { slots.cast::<Self>().write(self) }
    }

    fn take(from: Accumulators) -> Self;

    fn keep(self, accumulators: &mut Accumulators);
}

/// An operand that a primitive doesn't have.
impl Operand for () {
    const SLOTS: u32 = 0;
    const IS_FLOAT: bool = false;

    #[inline(always)]
    unsafe fn load(_: *const Slot) {}

    #[inline(always)]
    fn take(_: Accumulators) {}

    #[inline(always)]
    fn keep(self, _: &mut Accumulators) {}
}

macro_rules! scalars {
    ($($ty:ty, $is_float:literal, |$accumulators:ident| $place:expr;)*) => {$(
        impl Operand for $ty {
            const SLOTS: u32 = 1;
            const IS_FLOAT: bool = $is_float;

            #[inline(always)]
            unsafe fn load(slots: *const Slot) -> $ty {
                // SAFETY: as the caller promises.
                unsafe { *slots.cast() }
            }

            #[inline(always)]
            fn take($accumulators: Accumulators) -> $ty {
                $place
            }

            #[inline(always)]
            fn keep(self, $accumulators: &mut Accumulators) {
                $place = self;
            }
        }
    )*};
}

scalars! {
    i64, false, |accumulators| accumulators.int;
    f64, true, |accumulators| accumulators.floats[0];
}

impl<const N: usize> Operand for Vector<f64, N> {
    const SLOTS: u32 = N as u32;
    const IS_FLOAT: bool = true;

    #[inline(always)]
    unsafe fn load(slots: *const Slot) -> Self {
        // SAFETY: as the caller promises.
        Vector(unsafe { load_floats(slots) })
    }

    /// One by one, so that the compiler leaves them in the accumulators and doesn't pair them up.
    #[inline(always)]
    unsafe fn store(self, slots: *mut Slot) {
        // SAFETY: as the caller promises.
        (0..N).for_each(|at| unsafe { slots.add(at).cast::<f64>().write_volatile(self.0[at]) });
    }

    #[inline(always)]
    fn take(from: Accumulators) -> Self {
        Vector(std::array::from_fn(|at| from.floats[at]))
    }

    #[inline(always)]
    fn keep(self, accumulators: &mut Accumulators) {
        accumulators.floats[..N].copy_from_slice(&self.0);
    }
}
