//! Arithmetic and random numbers. The functions beyond IEEE's own come from libm, so every platform gives the same bits.

use std::f64::consts;

use crate::compile::primitives::{self as primitive, Primitive};
use crate::registry::{Category, Context};
use crate::{Fault, FaultKind};

pub(super) fn register(library: &mut Category) {
    library.constant("PI", "Half a turn, in radians.", consts::PI);
    library.constant("TAU", "A whole turn, in radians.", consts::TAU);
    library.constant("INF", "Infinity: more than any other `float`.", f64::INFINITY);

    let doc = "The number without its sign.";
    library.function("abs(x)", doc, primitive::abs_int).intrinsic(Primitive::AbsInt);
    library.function("abs(x)", doc, primitive::abs_float).intrinsic(Primitive::AbsFloat);
    let doc = "The smaller of two numbers.";
    library.function("min(a, b)", doc, primitive::min_int).intrinsic(Primitive::MinInt);
    library.function("min(a, b)", doc, primitive::min_float).intrinsic(Primitive::MinFloat);
    let doc = "The larger of two numbers.";
    library.function("max(a, b)", doc, primitive::max_int).intrinsic(Primitive::MaxInt);
    library.function("max(a, b)", doc, primitive::max_float).intrinsic(Primitive::MaxFloat);
    let doc = "The nearest number to `x` from `low` to `high`. It is an error if `low` is above `high`.";
    library.function("clamp(x, low, high)", doc, clamp::<i64>);
    library.function("clamp(x, low, high)", doc, clamp::<f64>);
    let doc = "-1, 0 or 1, as the number is negative, zero or positive.";
    library.function("sign(x)", doc, i64::signum);
    library.function("sign(x)", doc, |x: f64| if x == 0.0 { 0.0 } else { x.signum() });

    library.function("floor(x)", "Rounds down to an `int`.", primitive::floor).intrinsic(Primitive::Floor);
    library.function("ceil(x)", "Rounds up to an `int`.", |x: f64| primitive::float_to_int(x.ceil()));
    library.function("round(x)", "Rounds to the nearest `int`, halves away from zero.", |x: f64| {
        primitive::float_to_int(x.round())
    });

    library.function("sqrt(x)", "The square root.", primitive::sqrt).intrinsic(Primitive::Sqrt);
    library.function("exp(x)", "e to the power of `x`.", libm::exp);
    library.function("ln(x)", "The natural logarithm.", libm::log);
    library.function("sin(angle)", "The sine of an angle in radians.", libm::sin);
    library.function("cos(angle)", "The cosine of an angle in radians.", libm::cos);
    library.function("tan(angle)", "The tangent of an angle in radians.", libm::tan);
    library.function("asin(x)", "The angle whose sine is `x`.", libm::asin);
    library.function("acos(x)", "The angle whose cosine is `x`.", libm::acos);
    library.function("atan(x)", "The angle whose tangent is `x`.", libm::atan);
    library.function("atan2(y, x)", "The angle from the x axis to the point, from -PI to PI.", libm::atan2);
    library.function(
        "lerp(from, to, t)",
        "The number that is the fraction `t` of the way from `from` to `to`.",
        lerp::<f64>,
    );

    let doc = "Adds, wrapping around where `+` would overflow.";
    library.function("wrapping_add(a, b)", doc, primitive::wrapping_add).intrinsic(Primitive::WrappingAdd);
    let doc = "Multiplies, wrapping around where `*` would overflow.";
    library.function("wrapping_mul(a, b)", doc, primitive::wrapping_mul).intrinsic(Primitive::WrappingMul);
}

pub(super) fn register_random(library: &mut Category) {
    let doc = "A number from 0 up to, but not including, 1. Each machine has a seeded stream of its own.";
    library
        .function("random()", doc, |mut context: Context| (context.random_bits() >> 11) as f64 / (1u64 << 53) as f64)
        .action();
    library.function("random_int(lo, hi)", "A whole number from `lo` to `hi`, both included.", random_int).action();
}

fn ordered_bounds<N: PartialOrd + std::fmt::Debug>(low: N, high: N) -> Result<(), Fault> {
    if low > high {
        return Err(Fault::new(
            FaultKind::InvalidValue,
            format_args!("the lower bound {low:?} is above the upper bound {high:?}"),
        ));
    }
    Ok(())
}

fn clamp<N: PartialOrd + Copy + std::fmt::Debug>(x: N, low: N, high: N) -> Result<N, Fault> {
    ordered_bounds(low, high)?;
    Ok(if x < low {
        low
    } else if x > high {
        high
    } else {
        x
    })
}

/// At `t` = 1 it is exactly `to`, which the formula alone can miss by a rounding.
pub(super) fn lerp<V>(from: V, to: V, t: f64) -> V
where
    V: Copy + std::ops::Add<Output = V> + std::ops::Sub<Output = V> + std::ops::Mul<f64, Output = V>,
{
    if t == 1.0 { to } else { from + (to - from) * t }
}

fn random_int(mut context: Context, low: i64, high: i64) -> Result<i64, Fault> {
    ordered_bounds(low, high)?;
    let choices = u128::from(high.abs_diff(low)) + 1;
    Ok(low.wrapping_add(((u128::from(context.random_bits()) * choices) >> 64) as i64))
}
