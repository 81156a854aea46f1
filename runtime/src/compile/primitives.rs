//! The pure operations that are single instructions. Each is written once, as a plain function, which the
//! interpreter, constant folding and the library all call.

use super::formulas::{self, Real, Vector};
use super::operand::Operand;
use crate::value::Slot;
use crate::{Fault, FaultKind};

/// A primitive as a type, so that an engine can make code for it.
pub(crate) trait Compute: 'static {
    type A: Operand;
    type B: Operand;
    type C: Operand;
    type Out: Operand;

    fn compute(a: Self::A, b: Self::B, c: Self::C) -> Result<Self::Out, Fault>;
}

pub(crate) trait Visitor {
    type Result;

    fn visit<C: Compute>(self) -> Self::Result;
}

/// A primitive's result, with or without a way to fail.
pub(crate) trait Outcome {
    type Value: Operand;
    const CAN_FAIL: bool;

    fn outcome(self) -> Result<Self::Value, Fault>;
}

impl<T: Operand> Outcome for T {
    type Value = T;
    const CAN_FAIL: bool = false;

    #[inline(always)]
    fn outcome(self) -> Result<T, Fault> {
        Ok(self)
    }
}

impl<T: Operand> Outcome for Result<T, Fault> {
    type Value = T;
    const CAN_FAIL: bool = true;

    #[inline(always)]
    fn outcome(self) -> Self {
        self
    }
}

/// Implements [`Compute`], filling the operands up to three.
macro_rules! compute {
    ($variant:ident($a:ident: $A:ty, $b:ident: $B:ty, $c:ident: $C:ty $(, $_:ident: $__:ty)*) -> $result:ty $body:block) => {
        impl Compute for each::$variant {
            type A = $A;
            type B = $B;
            type C = $C;
            type Out = <$result as Outcome>::Value;

            #[inline(always)]
            fn compute($a: $A, $b: $B, $c: $C) -> Result<Self::Out, Fault> {
                Outcome::outcome($body)
            }
        }
    };
}

/// The type of some slots of a formula, and the way between that and an array.
macro_rules! floats {
    (type 1) => { f64 };
    (type $size:tt) => { Vector<f64, $size> };
    (from 1, $slots:expr) => { $slots[0] };
    (from $size:tt, $slots:expr) => { Vector::<R, $size>(std::array::from_fn(|at| $slots[at])) };
    (into 1, $value:expr) => { vec![$value] };
    (into $size:tt, $value:expr) => { $value.0.to_vec() };
}

macro_rules! primitives {
    (
        $($(#[$doc:meta])* $variant:ident = fn $name:ident($($operand:ident: $ty:ty),*) -> $result:ty $body:block)*
        ;
        $($formula:ident($($part:ident: $size:tt),*) -> $out:tt = $value:expr;)*
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Primitive {
            $($variant,)*
            $($formula,)*
        }

        /// The primitives as types.
        pub(crate) mod each {
            $(pub(crate) struct $variant;)*
            $(pub(crate) struct $formula;)*
        }

        $($(#[$doc])* #[inline(always)] pub(crate) fn $name($($operand: $ty),*) -> $result $body)*
        $(compute!($variant($($operand: $ty,)* _second: (), _third: ()) -> $result { $name($($operand),*) });)*
        $(compute!($formula($($part: floats!(type $size),)* _second: (), _third: ()) -> floats!(type $out) { $value });)*

        impl Primitive {
            pub const ALL: &[Primitive] = &[$(Primitive::$variant,)* $(Primitive::$formula,)*];

            pub fn visit<V: Visitor>(self, visitor: V) -> V::Result {
                match self {
                    $(Primitive::$variant => visitor.visit::<each::$variant>(),)*
                    $(Primitive::$formula => visitor.visit::<each::$formula>(),)*
                }
            }

            pub fn operand_sizes(self) -> &'static [u32] {
                match self {
                    $(Primitive::$variant => &[$(<$ty>::SLOTS),*],)*
                    $(Primitive::$formula => &[$($size),*],)*
                }
            }

            pub fn result_size(self) -> u32 {
                match self {
                    $(Primitive::$formula => $out,)*
                    _ => 1,
                }
            }

            pub fn can_fail(self) -> bool {
                match self {
                    $(Primitive::$variant => <$result as Outcome>::CAN_FAIL,)*
                    _ => false,
                }
            }

            /// Its result for any kind of number, if it is written that way.
            #[cfg(feature = "native")]
            pub fn formula<R: Real>(self, operands: &[Vec<R>]) -> Option<Vec<R>> {
                let mut operands = operands.iter();
                match self {
                    $(Primitive::$formula => {
                        $(let $part = operands.next().map(|slots| floats!(from $size, slots))?;)*
                        Some(floats!(into $out, $value))
                    })*
                    _ => None,
                }
            }
        }
    };
}

primitives! {
    AddInt = fn add_int(a: i64, b: i64) -> Result<i64, Fault> { a.checked_add(b).ok_or_else(|| overflow(a, "+", b)) }
    SubtractInt = fn subtract_int(a: i64, b: i64) -> Result<i64, Fault> { a.checked_sub(b).ok_or_else(|| overflow(a, "-", b)) }
    MultiplyInt = fn multiply_int(a: i64, b: i64) -> Result<i64, Fault> { a.checked_mul(b).ok_or_else(|| overflow(a, "*", b)) }
    DivideInt = fn divide_int(a: i64, b: i64) -> Result<i64, Fault> {
        if b > 0 {
            return Ok(a.div_euclid(b));
        }
        let quotient = a.checked_div(b).ok_or_else(|| bad_division(a, "div", b))?;
        Ok(quotient - i64::from(a % b > 0))
    }
    RemainderInt = fn remainder_int(a: i64, b: i64) -> Result<i64, Fault> {
        match b {
            1.. => Ok(a.rem_euclid(b)),
            0 => Err(bad_division(a, "%", b)),
            _ => Ok(a.wrapping_rem(b) + if a.wrapping_rem(b) > 0 { b } else { 0 }),
        }
    }
    PowerInt = fn power_int(a: i64, b: i64) -> Result<i64, Fault> { whole_power(a, b) }
    AbsInt = fn abs_int(a: i64) -> Result<i64, Fault> { a.checked_abs().ok_or_else(|| overflow(0, "-", a)) }
    MinInt = fn min_int(a: i64, b: i64) -> i64 { a.min(b) }
    MaxInt = fn max_int(a: i64, b: i64) -> i64 { a.max(b) }
    ClampInt = fn clamp_int(a: i64, low: i64, high: i64) -> i64 { a.max(low).min(high) }
    WrappingAdd = fn wrapping_add(a: i64, b: i64) -> i64 { a.wrapping_add(b) }
    WrappingMul = fn wrapping_mul(a: i64, b: i64) -> i64 { a.wrapping_mul(b) }
    ShiftLeft = fn shift_left(a: i64, count: i64) -> Result<i64, Fault> { Ok(a << shift_count(count)?) }
    ShiftRight = fn shift_right(a: i64, count: i64) -> Result<i64, Fault> { Ok(a >> shift_count(count)?) }
    BitAnd = fn bit_and(a: i64, b: i64) -> i64 { a & b }
    BitOr = fn bit_or(a: i64, b: i64) -> i64 { a | b }
    BitXor = fn bit_xor(a: i64, b: i64) -> i64 { a ^ b }

    AddFloat = fn add_float(a: f64, b: f64) -> f64 { a + b }
    SubtractFloat = fn subtract_float(a: f64, b: f64) -> f64 { a - b }
    MultiplyFloat = fn multiply_float(a: f64, b: f64) -> f64 { a * b }
    DivideFloat = fn divide_float(a: f64, b: f64) -> f64 { a / b }
    FloorDivideFloat = fn floor_divide_float(a: f64, b: f64) -> f64 { (a / b).floor() }
    RemainderFloat = fn remainder_float(a: f64, b: f64) -> f64 {
        // Wrapping an angle or a time mostly changes nothing, and the division is slow.
        let rest = if a.abs() < b.abs() { a } else { a % b };
        if rest == 0.0 { 0.0f64.copysign(b) } else if (rest < 0.0) != (b < 0.0) { rest + b } else { rest }
    }
    PowerFloat = fn power_float(a: f64, b: f64) -> f64 { libm::pow(a, b) }
    NegateFloat = fn negate_float(a: f64) -> f64 { -a }
    AbsFloat = fn abs_float(a: f64) -> f64 { a.abs() }
    /// Unlike `f64::min`, it treats the two zeros the same way on every target.
    MinFloat = fn min_float(a: f64, b: f64) -> f64 { if b < a || a.is_nan() { b } else { a } }
    MaxFloat = fn max_float(a: f64, b: f64) -> f64 { if b > a || a.is_nan() { b } else { a } }
    Sqrt = fn sqrt(a: f64) -> f64 { a.sqrt() }
    IntToFloat = fn int_to_float(a: i64) -> f64 { a as f64 }
    FloatToInt = fn float_to_int(a: f64) -> Result<i64, Fault> { versa_lang::types::float_to_int(a).ok_or_else(|| not_an_int(a)) }
    /// Baseline x86-64 has no rounding instruction, so this truncates and corrects.
    Floor = fn floor(a: f64) -> Result<i64, Fault> { float_to_int(a).map(|whole| whole - i64::from(a < whole as f64)) }
    ;
    LerpFloat(from: 1, to: 1, t: 1) -> 1 = Vector([from]).lerp(Vector([to]), t).0[0];
    ClampFloat(x: 1, low: 1, high: 1) -> 1 = formulas::clamp(x, low, high);

    AddVec2(a: 2, b: 2) -> 2 = a + b;
    SubtractVec2(a: 2, b: 2) -> 2 = a - b;
    MultiplyVec2(a: 2, b: 2) -> 2 = a * b;
    NegateVec2(a: 2) -> 2 = a.negated();
    ScaleVec2(a: 2, factor: 1) -> 2 = a.scaled(factor);
    TimesVec2(factor: 1, a: 2) -> 2 = a.scaled(factor);
    ShrinkVec2(a: 2, divisor: 1) -> 2 = a.shrunk(divisor);
    DotVec2(a: 2, b: 2) -> 1 = a.dot(b);
    LengthVec2(a: 2) -> 1 = a.length();
    LengthSquaredVec2(a: 2) -> 1 = a.length_squared();
    DistanceVec2(a: 2, b: 2) -> 1 = (a - b).length();
    DistanceSquaredVec2(a: 2, b: 2) -> 1 = (a - b).length_squared();
    NormalizeVec2(a: 2) -> 2 = a.normalized();
    LerpVec2(from: 2, to: 2, t: 1) -> 2 = from.lerp(to, t);
    MoveTowardVec2(from: 2, to: 2, step: 1) -> 2 = from.moved_toward(to, step);

    AddVec3(a: 3, b: 3) -> 3 = a + b;
    SubtractVec3(a: 3, b: 3) -> 3 = a - b;
    MultiplyVec3(a: 3, b: 3) -> 3 = a * b;
    NegateVec3(a: 3) -> 3 = a.negated();
    ScaleVec3(a: 3, factor: 1) -> 3 = a.scaled(factor);
    TimesVec3(factor: 1, a: 3) -> 3 = a.scaled(factor);
    ShrinkVec3(a: 3, divisor: 1) -> 3 = a.shrunk(divisor);
    DotVec3(a: 3, b: 3) -> 1 = a.dot(b);
    LengthVec3(a: 3) -> 1 = a.length();
    LengthSquaredVec3(a: 3) -> 1 = a.length_squared();
    DistanceVec3(a: 3, b: 3) -> 1 = (a - b).length();
    DistanceSquaredVec3(a: 3, b: 3) -> 1 = (a - b).length_squared();
    NormalizeVec3(a: 3) -> 3 = a.normalized();
    LerpVec3(from: 3, to: 3, t: 1) -> 3 = from.lerp(to, t);
    MoveTowardVec3(from: 3, to: 3, step: 1) -> 3 = from.moved_toward(to, step);
    CrossVec3(a: 3, b: 3) -> 3 = formulas::cross(a, b);
}

#[inline(always)]
fn shift_count(count: i64) -> Result<u32, Fault> {
    #[cold]
    #[inline(never)]
    fn bad_count(count: i64) -> Fault {
        Fault::new(FaultKind::InvalidValue, format_args!("a shift's count must be from 0 to 63, and this is {count}"))
    }
    if (0..64).contains(&count) { Ok(count as u32) } else { Err(bad_count(count)) }
}

#[inline(never)]
fn whole_power(base: i64, exponent: i64) -> Result<i64, Fault> {
    if exponent < 0 {
        let message = format_args!("{base} ^ {exponent} is not an `int`; make one side a `float`");
        return Err(Fault::new(FaultKind::InvalidValue, message));
    }
    // Past 64 only 0, 1 and -1 fit, and for them only the exponent's parity counts.
    let reduced = if exponent > 64 { 64 + exponent % 2 } else { exponent };
    base.checked_pow(reduced as u32).ok_or_else(|| overflow(base, "^", exponent))
}

#[cold]
#[inline(never)]
fn overflow(a: i64, operator: &str, b: i64) -> Fault {
    Fault::new(FaultKind::Overflow, format_args!("integer overflow: {a} {operator} {b} doesn't fit in an `int`"))
}

#[cold]
#[inline(never)]
fn bad_division(a: i64, operator: &str, b: i64) -> Fault {
    match b {
        0 => Fault::new(FaultKind::DivisionByZero, format_args!("division by zero: {a} {operator} 0")),
        _ => overflow(a, operator, b),
    }
}

#[cold]
#[inline(never)]
fn not_an_int(value: f64) -> Fault {
    Fault::new(FaultKind::Conversion, format_args!("the `float` {value:?} can't be converted to `int`"))
}

impl Primitive {
    /// The result for constant operands, unless it is a fault, which is left to happen at run time.
    pub fn fold(self, operands: &[&[Slot]]) -> Option<[Slot; 3]> {
        assert!(operands.iter().map(|operand| operand.len() as u32).eq(self.operand_sizes().iter().copied()));
        // SAFETY: the operands' sizes have been compared.
        unsafe { self.run([0, 1, 2].map(|at| operands[at % operands.len()].as_ptr())) }.ok()
    }

    /// # Safety
    /// The operands must be of the primitive's sizes.
    pub unsafe fn run(self, operands: [*const Slot; 3]) -> Result<[Slot; 3], Fault> {
        struct Run([*const Slot; 3]);

        impl Visitor for Run {
            type Result = Result<[Slot; 3], Fault>;

            fn visit<C: Compute>(self) -> Self::Result {
                let (mut out, [a, b, c]) = ([0; 3], self.0);
                // SAFETY: as the caller promises, and no primitive gives more than three slots.
                unsafe { C::compute(C::A::load(a), C::B::load(b), C::C::load(c))?.store(out.as_mut_ptr()) };
                Ok(out)
            }
        }

        self.visit(Run(operands))
    }

    /// Those on floats are declared after those on integers.
    pub fn takes_floats(self) -> bool {
        self as u8 >= Primitive::AddFloat as u8 && self != Primitive::IntToFloat
    }
}

/// A comparison that a branch makes. Floats need the negated forms because of NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    Equal,
    NotEqual,
    Less,
    NotLess,
    EqualFloat,
    NotEqualFloat,
    LessFloat,
    NotLessFloat,
    AtMostFloat,
    NotAtMostFloat,
}

impl Test {
    /// Each test stands before its negation.
    pub const ALL: [Test; 10] = {
        use Test::*;
        [
            Equal,
            NotEqual,
            Less,
            NotLess,
            EqualFloat,
            NotEqualFloat,
            LessFloat,
            NotLessFloat,
            AtMostFloat,
            NotAtMostFloat,
        ]
    };

    pub const fn is_on_floats(self) -> bool {
        self as usize >= Test::EqualFloat as usize
    }

    pub fn negated(self) -> Test {
        Test::ALL[self as usize ^ 1]
    }

    #[inline(always)]
    pub fn holds(self, a: Slot, b: Slot) -> bool {
        let (x, y) = (f64::from_bits(a), f64::from_bits(b));
        let positive = match self {
            Test::Equal | Test::NotEqual => a == b,
            Test::Less | Test::NotLess => (a as i64) < b as i64,
            Test::EqualFloat | Test::NotEqualFloat => x == y,
            Test::LessFloat | Test::NotLessFloat => x < y,
            Test::AtMostFloat | Test::NotAtMostFloat => x <= y,
        };
        positive == (self as usize).is_multiple_of(2)
    }
}
