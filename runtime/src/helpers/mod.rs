//! The parts of the language that compiled code calls as thunks, whichever engine runs it.

mod charts;
mod host;
mod machines;
mod probes;
mod traits;
mod values;

pub(crate) use charts::*;
pub(crate) use host::*;
pub(crate) use machines::*;
pub(crate) use probes::*;
pub(crate) use traits::traits_of;
pub(crate) use values::*;

/// Declares thunks. Each body sees its call's site, the registers, and the places of its result and operands.
macro_rules! helpers {
    ($($(#[$doc:meta])* fn $name:ident($site:pat_param, $registers:pat_param, $out:pat_param, $operands:pat_param) $body:block)*) => {$(
        $(#[$doc])*
        #[allow(unused_unsafe, reason = "not every helper reads an operand")]
        pub(crate) unsafe extern "C" fn $name(
            $site: &crate::registry::CallSite,
            registers: *mut crate::interpreter::Registers,
            $out: *mut crate::value::Slot,
            first: *mut crate::value::Slot,
            second: *mut crate::value::Slot,
            third: *mut crate::value::Slot,
        ) -> Result<(), crate::Fault> {
            let ($registers, $operands) = (registers, [first, second, third]);
            // SAFETY: the compiler passes each helper the operands and the site that it documents. A helper reads
            // its operands before it writes its result, which may be in the same place.
            unsafe { $body }
            Ok(())
        }
    )*};
}

use helpers;
