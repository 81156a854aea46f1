//! The pure operations that are single instructions. Each is written once, as a plain function, which the
//! interpreter, constant folding and the library all call.

use glam::DVec3;

use crate::value::{Plain, Slot};
use crate::{Fault, FaultKind};

/// A primitive as a type, so that an engine can make code for it.
pub(crate) trait Compute {
    const OPERANDS: usize;

    /// Reads the operands before it writes, so `out` may be one of them.
    ///
    /// # Safety
    /// The pointers must be valid for the primitive's types.
    unsafe fn compute(out: *mut Slot, operands: [*const Slot; 2]) -> Result<(), Fault>;
}

pub(crate) trait Visitor {
    type Result;

    fn visit<C: Compute>(self) -> Self::Result;
}

/// A primitive's result, with or without a way to fail.
trait Outcome {
    type Value: Plain;

    fn outcome(self) -> Result<Self::Value, Fault>;
}

impl<T: Plain> Outcome for T {
    type Value = T;

    #[inline(always)]
    fn outcome(self) -> Result<T, Fault> {
        Ok(self)
    }
}

impl<T: Plain> Outcome for Result<T, Fault> {
    type Value = T;

    #[inline(always)]
    fn outcome(self) -> Self {
        self
    }
}

macro_rules! primitives {
    ($($(#[$doc:meta])* $variant:ident = fn $name:ident($($operand:ident: $ty:ty),*) -> $result:ty $body:block)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Primitive {
            $($variant,)*
        }

        $($(#[$doc])* #[inline(always)] pub(crate) fn $name($($operand: $ty),*) -> $result $body)*

        impl Primitive {
            pub const ALL: &[Primitive] = &[$(Primitive::$variant),*];

            pub fn visit<V: Visitor>(self, visitor: V) -> V::Result {
                match self {$(
                    Primitive::$variant => {
                        struct $variant;

                        impl Compute for $variant {
                            const OPERANDS: usize = [$(stringify!($operand)),*].len();

                            #[inline(always)]
                            unsafe fn compute(out: *mut Slot, operands: [*const Slot; 2]) -> Result<(), Fault> {
                                let [$($operand,)* ..] = operands;
                                // SAFETY: as the caller promises.
                                unsafe { $name($(<$ty>::load($operand)),*).outcome()?.store(out) };
                                Ok(())
                            }
                        }

                        visitor.visit::<$variant>()
                    }
                )*}
            }

            /// The size of each operand.
            pub fn operand_sizes(self) -> &'static [usize] {
                match self {
                    $(Primitive::$variant => &[$(<$ty>::SLOTS),*],)*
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
        let rest = a % b;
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

    AddVec3 = fn add_vec3(a: DVec3, b: DVec3) -> DVec3 { a + b }
    SubtractVec3 = fn subtract_vec3(a: DVec3, b: DVec3) -> DVec3 { a - b }
    MultiplyVec3 = fn multiply_vec3(a: DVec3, b: DVec3) -> DVec3 { a * b }
    ScaleVec3 = fn scale_vec3(a: DVec3, factor: f64) -> DVec3 { a * factor }
    ShrinkVec3 = fn shrink_vec3(a: DVec3, divisor: f64) -> DVec3 { a / divisor }
    DotVec3 = fn dot_vec3(a: DVec3, b: DVec3) -> f64 { a.dot(b) }
    DistanceVec3 = fn distance_vec3(a: DVec3, b: DVec3) -> f64 { a.distance(b) }
    LengthVec3 = fn length_vec3(a: DVec3) -> f64 { a.length() }
    LengthSquaredVec3 = fn length_squared_vec3(a: DVec3) -> f64 { a.length_squared() }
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
        assert!(operands.iter().map(|operand| operand.len()).eq(self.operand_sizes().iter().copied()));
        // SAFETY: the operands' sizes have been compared.
        unsafe { self.run([operands[0].as_ptr(), operands[operands.len() - 1].as_ptr()]) }.ok()
    }

    /// # Safety
    /// The operands must be of the primitive's sizes.
    pub unsafe fn run(self, operands: [*const Slot; 2]) -> Result<[Slot; 3], Fault> {
        struct Run([*const Slot; 2]);

        impl Visitor for Run {
            type Result = Result<[Slot; 3], Fault>;

            fn visit<C: Compute>(self) -> Self::Result {
                let mut out = [0; 3];
                // SAFETY: as the caller promises, and no primitive gives more than three slots.
                unsafe { C::compute(out.as_mut_ptr(), self.0) }.map(|()| out)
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
