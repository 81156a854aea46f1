//! The counted object through which a script holds something of the host's.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use super::heap::{self, Header, Kind};
use super::{Slot, spare};
use crate::reflect::{Object, RunningTask, WeakObject};
use crate::{Fault, FaultKind};

pub(crate) enum Foreign {
    Strong(Object),
    Weak(WeakObject),
    Hidden(Rc<dyn Any>),
    Task(RunningTask),
}

#[repr(C)]
pub(super) struct Held {
    header: Header,
    bytes: usize,
    foreign: Foreign,
}

pub(crate) fn new(foreign: Foreign) -> Result<Slot, Fault> {
    const { assert!(align_of::<Held>() <= align_of::<Slot>()) };
    let bytes = if let Foreign::Strong(object) = &foreign { object.bytes() } else { 0 };
    heap::reserve(bytes)?;
    let held = spare::allocate(size_of::<Held>()).inspect_err(|_| heap::unreserve(bytes))?.cast::<Held>();
    // SAFETY: the block is new, and has the room.
    unsafe { held.write(Held { header: Header::new(Kind::Foreign), bytes, foreign }) };
    Ok(held as Slot)
}

/// # Safety
/// `slot` must be null or come from [`new`], and stay alive for `'a`.
#[inline(always)]
pub(crate) unsafe fn at<'a>(slot: Slot) -> Option<&'a Foreign> {
    // SAFETY: as the caller promises. The count beside it changes, so only this field is borrowed.
    (slot != 0).then(|| unsafe { &(*(slot as *const Held)).foreign })
}

/// The object of a strong reference. There is none in a variable that is read before it has been set.
#[inline(always)]
pub(crate) fn object(foreign: Option<&Foreign>) -> Result<&Object, Fault> {
    match foreign {
        Some(Foreign::Strong(object)) => Ok(object),
        _ => Err(Fault::new(FaultKind::DeadHandle, "there is no object here")),
    }
}

/// The object of a strong or weak reference, if it is alive.
pub(crate) fn living(foreign: Option<&Foreign>) -> Option<Object> {
    match foreign? {
        Foreign::Strong(object) => Some(object.clone()),
        Foreign::Weak(weak) => weak.upgrade(),
        _ => None,
    }
}

/// The host's destructors run here, where there is nobody to report to, so a panic in one ends only that one.
#[inline(never)]
pub(super) unsafe fn free(held: *mut Held) {
    // SAFETY: it was made in `new`, and nothing refers to it.
    let (held, ()) = unsafe { (held.read(), spare::free(held.cast(), size_of::<Held>())) };
    heap::unreserve(held.bytes);
    _ = catch_unwind(AssertUnwindSafe(|| drop(held)));
}
