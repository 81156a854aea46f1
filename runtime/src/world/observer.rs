//! Who hears a debugging program's probes: a debugger or a profiler.

use versa_lang::diagnostic::Location;

use super::{Engine, Event, Instance};
use crate::Fault;
use crate::compile::chart::StateIndex;
use crate::value::Slot;

/// Something that a machine does, as its trace has it.
pub(crate) struct Happening<'a> {
    pub machine: Instance,
    pub event: Event,
    pub subject: &'a str,
    /// For a state or a transition, where it is written and the innermost state whose variables are set.
    pub place: Option<(&'a Location, StateIndex)>,
}

/// The engine stands still during each call, and the observer may run code on top of it.
pub(crate) trait Observer {
    /// One of the program's statements is about to run in `frame`.
    fn statement(&self, engine: &mut Engine, index: usize, frame: *const Slot) -> Result<(), Fault>;

    /// # Safety
    /// `value` must point to a valid value of the pin's type.
    unsafe fn pin(&self, _engine: &mut Engine, _index: usize, _value: *const Slot) {}

    /// Tells whether the host is to hear of it too.
    fn happening(&self, _engine: &mut Engine, _happening: Happening) -> bool {
        true
    }

    /// The run whose place and fault are in the registers is about to be unwound.
    fn faulting(&self, _engine: &mut Engine) {}

    /// A machine is about to be stopped for a fault, whose run, if it had one, has been unwound.
    fn failing(&self, _engine: &mut Engine, _machine: Instance, _fault: &Fault, _location: &Location) {}
}
