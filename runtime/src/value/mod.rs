//! How values lie in memory.
//!
//! A value is a run of untagged 64-bit [`Slot`]s, and its [`Shape`] says what they hold:
//!
//! ```text
//! bool, int, float, enum, handle   one slot
//! vec2 … mat4, a struct            its parts, one after the other
//! T?                               1 or 0, then a T that is all zeros when absent
//! string                           up to seven bytes in the slot itself, else a pointer
//! list, map                        a pointer to a counted object, copied before a write if it is shared
//! a host's object                  a pointer to a counted object that holds the host's own reference
//! any; a large or recursive T?     a list of one element, whose shape is the tag
//! ```
//!
//! Two rules hold everywhere. **All zeros is a valid value of every type**: a null pointer is the empty string, list
//! or map, or `none`. And **any counted slot is released alike**, because each object says what it is.

mod compare;
pub(crate) mod foreign;
pub(crate) mod heap;
pub(crate) mod list;
pub(crate) mod map;
mod plain;
mod shape;
mod show;
pub(crate) mod spare;
mod text;

pub(crate) use compare::{equal, order};
pub use plain::Plain;
pub use shape::Shape;
pub(crate) use shape::{ShapeKind, ShapeRef, Shapes};
pub(crate) use show::Printer;
pub use text::Text;

use crate::Fault;

#[cfg(not(all(target_endian = "little", target_pointer_width = "64")))]
compile_error!("Versa's values are laid out for 64-bit little-endian targets");

pub type Slot = u64;

/// Takes `work` from a budget.
#[inline(always)]
pub(crate) fn spend(fuel: &mut i64, work: usize) -> Result<(), Fault> {
    *fuel = fuel.wrapping_sub(work as i64);
    if *fuel < 0 { Err(Fault::out_of_work()) } else { Ok(()) }
}

/// Empties slots. The usual sizes need no call.
///
/// # Safety
/// `to` must be valid for `count` slots.
#[inline(always)]
pub(crate) unsafe fn zero(to: *mut Slot, count: usize) {
    // SAFETY: as the caller promises.
    unsafe {
        if count <= 3 {
            (0..3).filter(|&at| at < count).for_each(|at| *to.add(at) = 0)
        } else {
            to.write_bytes(0, count)
        }
    }
}

/// Reads slots one by one. They have often just been written that way, and a wider read would have to wait for the
/// writes to reach the cache.
///
/// # Safety
/// `from` must be valid for `N` slots.
#[inline(always)]
pub(crate) unsafe fn load_floats<const N: usize>(from: *const Slot) -> [f64; N] {
    // SAFETY: as the caller promises.
    std::array::from_fn(|at| unsafe { from.add(at).cast::<f64>().read_volatile() })
}

/// Copies slots, which may overlap. The usual sizes need no call.
///
/// # Safety
/// Both pointers must be valid for `count` slots.
#[inline(always)]
pub(crate) unsafe fn copy(from: *const Slot, to: *mut Slot, count: usize) {
    // SAFETY: as the caller promises.
    unsafe {
        match count {
            0 => {}
            1 => *to = *from,
            2 => *to.cast::<[f64; 2]>() = load_floats(from),
            3 => *to.cast::<[f64; 3]>() = load_floats(from),
            _ => std::ptr::copy(from, to, count),
        }
    }
}
