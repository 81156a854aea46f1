//! Gives common runs of instructions one handler, since going from one handler to the next costs more than most do.
//!
//! Only the first instruction's handler is replaced. The others stay as they are, so a jump may lead into a run, and a
//! fault is still that of its own instruction. Unoptimised builds go without, as each run is much code to compile.

use std::any::TypeId;
use std::marker::PhantomData;

use super::Instruction;
use super::dispatch::{At, ENTITY, FRAME, HELD, Handler, MACHINE, Moded, POINTER, Step, Stop, WORLD, handler};
use super::handlers::*;
use super::select::{Choice, Then, with_modes};
use crate::compile::primitives::Test;
use crate::compile::primitives::each::*;

/// Some operations, each with some mixes of modes.
trait Family {
    fn find(choice: &Choice, then: &impl Then) -> Option<Handler>;
}

macro_rules! families {
    ($($family:ident { $($($operation:ty),+: $a:tt $b:tt $c:tt $out:tt;)+ })*) => {$(
        struct $family;

        impl Family for $family {
            #[inline(always)]
            fn find(choice: &Choice, then: &impl Then) -> Option<Handler> {
                let modes = choice.modes;
                $($(if choice.operation == TypeId::of::<$operation>()
                    && let found @ Some(_) = with_modes!(then, $operation, modes: $a $b $c $out)
                {
                    return found;
                })+)+
                None
            }
        }
    )*};
}

type If<const TEST: usize> = Branch<TEST, false>;
type While<const TEST: usize> = Branch<TEST, true>;

const EQUAL: usize = Test::Equal as usize;
const UNEQUAL: usize = Test::NotEqual as usize;
const LESS: usize = Test::Less as usize;
const NOT_LESS: usize = Test::NotLess as usize;
const BELOW: usize = Test::LessFloat as usize;
const NOT_BELOW: usize = Test::NotLessFloat as usize;
const AT_MOST: usize = Test::AtMostFloat as usize;
const NOT_AT_MOST: usize = Test::NotAtMostFloat as usize;

families! {
    FloatTerm {
        Pure<AddFloat>, Pure<SubtractFloat>, Pure<MultiplyFloat>: [FRAME MACHINE HELD] direct _ _;
        Pure<MultiplyFloat>: [HELD] [HELD] _ _;
        Pure<IntToFloat>: [FRAME HELD] _ _ _;
        ListGet<f64>: [FRAME POINTER] [FRAME] _ _;
    }
    FloatRest {
        Pure<AddFloat>, Pure<MultiplyFloat>: [HELD] direct _ [FRAME MACHINE];
        Pure<SubtractFloat>: [FRAME MACHINE] [HELD] _ [FRAME MACHINE];
    }
    IntTerm {
        Pure<AddInt>, Pure<SubtractInt>, Pure<MultiplyInt>, Pure<RemainderInt>: [FRAME HELD] [FRAME WORLD] _ _;
        Pure<MultiplyInt>: [MACHINE WORLD] [WORLD] _ _;
    }
    IntRest {
        Pure<AddInt>, Pure<MultiplyInt>: [HELD] [FRAME WORLD] _ _;
        Pure<AddInt>: [FRAME WORLD] [HELD] _ _;
        Pure<RemainderInt>: [HELD] [WORLD] _ direct;
        ListGet<i64>: in_place [HELD] _ _;
    }
    IntValue {
        Pure<AddInt>: [FRAME HELD] [FRAME WORLD] _ _;
        Pure<BitAnd>: [FRAME MACHINE] [WORLD] _ _;
        ListGet<i64>: in_place [FRAME HELD] _ _;
        Find<true, false>: [FRAME MACHINE] _ _ _;
    }
    IntTest {
        If<EQUAL>, If<UNEQUAL>, If<LESS>, If<NOT_LESS>, While<LESS>: [HELD] [FRAME WORLD] _ _;
        If<LESS>, If<NOT_LESS>, While<NOT_LESS>: [FRAME WORLD] [HELD] _ _;
    }
    Measure {
        Pure<DistanceVec3>: [FRAME HELD] [FRAME MACHINE HELD] _ _;
    }
    FloatTest {
        If<BELOW>, If<NOT_BELOW>: [HELD] [WORLD] _ _;
        If<BELOW>, If<NOT_BELOW>: [WORLD] [HELD] _ _;
    }
    StateTest {
        If<EQUAL>, If<UNEQUAL>, If<LESS>, If<NOT_LESS>: [MACHINE] [WORLD] _ _;
        If<AT_MOST>, If<NOT_AT_MOST>: [MACHINE] [MACHINE WORLD] _ _;
    }
    VectorTerm {
        Pure<ScaleVec3>: [FRAME MACHINE HELD] [FRAME MACHINE HELD] _ _;
        ListGet<Three>: in_place [FRAME MACHINE] _ _;
        Move<Three>: [POINTER ENTITY] _ _ _;
    }
    VectorRest {
        Pure<AddVec3>: [HELD] [FRAME MACHINE] _ [FRAME MACHINE];
        Pure<SubtractVec3>: [FRAME] [HELD] _ _;
        Pure<LengthSquaredVec3>: [HELD] _ _ _;
    }
    Fetch {
        Move<i64>, Move<f64>, Move<Three>: [POINTER ENTITY] _ _ _;
    }
    Change {
        Pure<AddInt>, Pure<AddFloat>, Pure<AddVec3>: [HELD] [FRAME WORLD] _ _;
    }
    WriteBack {
        Move<i64>, Move<f64>, Move<Three>: [HELD] _ _ [POINTER ENTITY];
    }
    Assignment {
        Move<i64>: value _ _ [FRAME MACHINE];
        Move<i64>: [WORLD] _ _ [WORLD];
        Pure<AddFloat>: [MACHINE] [WORLD] _ [MACHINE];
        Pure<AddFloat>: [FRAME HELD] [FRAME] _ _;
        Pure<AddInt>: [FRAME MACHINE] [FRAME WORLD HELD] _ [FRAME MACHINE];
        Pure<SubtractInt>: [FRAME] [WORLD] _ _;
        ListSet<i64>: [FRAME POINTER] [FRAME] [FRAME WORLD HELD] _;
        ListSet<Three>: [FRAME POINTER] [FRAME] [HELD] _;
    }
    Ending {
        Move<i64>: [FRAME MACHINE WORLD] _ _ [FRAME MACHINE];
        Jump<false>, Count<false>, Call<true>, Finish<false>, Finish<true>: _ _ _ _;
        Return<i64>: [HELD] _ _ _;
        Retain: [HELD] _ _ _;
    }
}

type Finder = fn(&[Choice]) -> Option<Handler>;

/// The runs, of which the first that fits is taken.
const RUNS: &[Finder] = &[
    <(Fetch, (Change, (WriteBack, ())))>::after::<()>,
    <(FloatTerm, (FloatRest, ()))>::after::<()>,
    <(IntValue, (IntTest, ()))>::after::<()>,
    <(IntTerm, (IntRest, ()))>::after::<()>,
    <(VectorTerm, (VectorRest, ()))>::after::<()>,
    <(Measure, (FloatTest, ()))>::after::<()>,
    <(StateTest, (StateTest, ()))>::after::<()>,
    <(Assignment, (Ending, ()))>::after::<()>,
];

/// There is a choice for each instruction.
pub(super) fn fuse(instructions: &mut [Instruction], choices: &[Choice]) {
    for (at, instruction) in instructions.iter_mut().enumerate() {
        instruction.handler = RUNS.iter().find_map(|run| run(&choices[at..])).unwrap_or(instruction.handler);
    }
}

/// A list of families.
trait Run {
    /// The handler that takes `Before`, and then the first few of `choices`.
    fn after<Before: Step>(choices: &[Choice]) -> Option<Handler>;
}

impl Run for () {
    #[inline(always)]
    fn after<Before: Step>(_: &[Choice]) -> Option<Handler> {
        Some(handler::<Before>)
    }
}

impl<First: Family, Rest: Run> Run for (First, Rest) {
    fn after<Before: Step>(choices: &[Choice]) -> Option<Handler> {
        let (first, rest) = choices.split_first()?;
        First::find(first, &GoOn::<Before, Rest>(rest, PhantomData))
    }
}

struct GoOn<'c, Before, Rest>(&'c [Choice], PhantomData<(Before, Rest)>);

impl<Before: Step, Rest: Run> Then for GoOn<'_, Before, Rest> {
    #[inline(always)]
    fn with<S: Step>(&self) -> Option<Handler> {
        Rest::after::<(Before, S)>(self.0)
    }
}

impl Step for () {
    #[inline(always)]
    unsafe fn take(_: &mut At) -> Result<(), Stop> {
        Ok(())
    }
}

impl<First: Step, Second: Step> Step for (First, Second) {
    #[inline(always)]
    unsafe fn take(at: &mut At) -> Result<(), Stop> {
        // SAFETY: as the caller promises.
        unsafe {
            First::take(at)?;
            Second::take(at)
        }
    }
}
