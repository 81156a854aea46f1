//! The Rust types that are stored in slots bit for bit.

use glam::{DMat4, DQuat, DVec2, DVec3, DVec4};

use super::Slot;

/// A Rust type that stands for a built-in type with nothing counted in it.
///
/// # Safety
/// `load` and `store` touch exactly `SLOTS` slots, which is the size of the type called `NAME`.
pub unsafe trait Plain: Copy + 'static {
    /// Its type in scripts.
    const NAME: &'static str;
    /// Its size in slots.
    const SLOTS: usize;

    /// # Safety
    /// `slots` must be valid for `SLOTS` slots.
    unsafe fn load(slots: *const Slot) -> Self;

    /// # Safety
    /// `slots` must be valid for `SLOTS` slots.
    unsafe fn store(self, slots: *mut Slot);
}

trait Stored {
    unsafe fn load_from(slots: *const Slot) -> Self;
}

macro_rules! stored {
    ($($ty:ty),*) => {$(
        impl Stored for $ty {
            #[inline(always)]
            unsafe fn load_from(slots: *const Slot) -> $ty {
                // SAFETY: as the caller promises.
                unsafe { slots.cast::<$ty>().read() }
            }
        }
    )*};
}

stored!(u64, i64, f64);

impl<const N: usize> Stored for [f64; N] {
    #[inline(always)]
    unsafe fn load_from(slots: *const Slot) -> Self {
        // SAFETY: as the caller promises.
        unsafe { super::load_floats(slots) }
    }
}

macro_rules! plain {
    ($($ty:ty, $name:literal as $stored:ty: $decode:expr, $encode:expr;)*) => {$(
        // SAFETY: both directions go through `$stored`, whose size gives `SLOTS`.
        unsafe impl Plain for $ty {
            const NAME: &'static str = $name;
            const SLOTS: usize = size_of::<$stored>() / size_of::<Slot>();

            #[inline(always)]
            unsafe fn load(slots: *const Slot) -> Self {
                // SAFETY: as the caller promises; any bits are a valid `$stored`.
                $decode(unsafe { <$stored>::load_from(slots) })
            }

            #[inline(always)]
            unsafe fn store(self, slots: *mut Slot) {
                // SAFETY: as the caller promises.
                unsafe { slots.cast::<$stored>().write($encode(self)) }
            }
        }
    )*};
}

plain! {
    bool, "bool" as u64: |bits| bits != 0, u64::from;
    i64, "int" as i64: std::convert::identity, std::convert::identity;
    f64, "float" as f64: std::convert::identity, std::convert::identity;
    DVec2, "vec2" as [f64; 2]: DVec2::from_array, <[f64; 2]>::from;
    DVec3, "vec3" as [f64; 3]: DVec3::from_array, <[f64; 3]>::from;
    DVec4, "vec4" as [f64; 4]: DVec4::from_array, <[f64; 4]>::from;
    DQuat, "quat" as [f64; 4]: DQuat::from_array, <[f64; 4]>::from;
    DMat4, "mat4" as [f64; 16]: |columns| DMat4::from_cols_array(&columns), |matrix: DMat4| matrix.to_cols_array();
    crate::Handle, "Entity" as u64: crate::Handle, |handle: crate::Handle| handle.0;
}
