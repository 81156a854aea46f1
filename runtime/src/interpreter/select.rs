//! Picks the handler that was made for an operation and the modes of its operands.

use std::any::TypeId;

use super::dispatch::{Handler, Mode, Step, handler};

/// What an instruction does.
#[derive(Clone, Copy)]
#[cfg_attr(not(any(tail_calls, clippy)), expect(dead_code, reason = "only fusion asks for more than the handler"))]
pub(super) struct Choice {
    pub handler: Handler,
    pub operation: TypeId,
    pub modes: [Mode; 4],
}

/// What to make of a step, once it is known as a type.
pub(super) trait Then {
    fn with<S: Step>(&self) -> Option<Handler>;
}

pub(super) struct Alone;

impl Then for Alone {
    fn with<S: Step>(&self) -> Option<Handler> {
        Some(handler::<S>)
    }
}

/// Hands `then` an operation with the modes of its `a`, `b`, `c` and `out`, if each is in the set that is given for it.
macro_rules! with_modes {
    ($then:ident, $operation:ty, $modes:ident: $($sets:tt)*) => {
        with_modes!(@next ($then, $operation, $modes), 0, [], [$($sets)*])
    };
    (@next ($then:ident, $operation:ty, $modes:ident), $index:expr, [$($chosen:ident)*], []) => {
        $then.with::<Moded<$operation, $($chosen),*>>()
    };
    (@next $given:tt, $index:expr, $chosen:tt, [$set:tt $($rest:tt)*]) => {
        with_modes!(@set $set, $given, $given, $index, $chosen, [$($rest)*])
    };
    (@set _, $($tail:tt)*) => { with_modes!(@set [FRAME], $($tail)*) };
    (@set direct, $($tail:tt)*) => { with_modes!(@set [FRAME MACHINE WORLD], $($tail)*) };
    (@set value, $($tail:tt)*) => { with_modes!(@set [FRAME MACHINE WORLD HELD], $($tail)*) };
    (@set in_place, $($tail:tt)*) => { with_modes!(@set [FRAME MACHINE WORLD POINTER], $($tail)*) };
    (@set collection, $($tail:tt)*) => { with_modes!(@set [FRAME MACHINE WORLD POINTER HELD], $($tail)*) };
    (@set place, $($tail:tt)*) => { with_modes!(@set [FRAME MACHINE WORLD POINTER ENTITY], $($tail)*) };
    (@set any, $($tail:tt)*) => { with_modes!(@set [FRAME MACHINE WORLD POINTER ENTITY HELD], $($tail)*) };
    (@set [$($mode:ident)*], ($then:ident, $operation:ty, $modes:ident), $given:tt, $index:expr, $chosen:tt, $rest:tt) => {
        match $modes[$index] {
            $($mode => with_modes!(@with $mode, $given, $index, $chosen, $rest),)*
            _ => None,
        }
    };
    (@with $mode:ident, $given:tt, $index:expr, [$($chosen:ident)*], $rest:tt) => {
        with_modes!(@next $given, $index + 1, [$($chosen)* $mode], $rest)
    };
}

/// The choice of one operation on its own.
macro_rules! select {
    ($operation:ty, $modes:ident: $($sets:tt)*) => {
        Choice {
            handler: with_modes!(Alone, $operation, $modes: $($sets)*)
                .expect("the compiler keeps each operand in a space that its instruction reaches"),
            operation: std::any::TypeId::of::<$operation>(),
            modes: $modes,
        }
    };
}

pub(super) use {select, with_modes};
