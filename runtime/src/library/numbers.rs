//! Arithmetic and bits. The functions beyond IEEE's own come from libm, so every platform gives the same bits.

use std::f64::consts;

use versa_lang::schema::DefaultValue;

use super::invalid;
use super::motion::Linear;
use crate::compile::Intrinsic;
use crate::compile::primitives::{self as primitive, Primitive};
use crate::registry::Category;
use crate::{Fault, FaultKind};

pub(super) fn register(library: &mut Category) {
    library.constant("PI", "Half a turn, in radians.", consts::PI);
    library.constant("TAU", "A whole turn, in radians.", consts::TAU);
    library.constant("INF", "Infinity: more than any other `float`.", f64::INFINITY);
    library.constant("INT_MAX", "The greatest `int`.", i64::MAX);
    library.constant("INT_MIN", "The least `int`.", i64::MIN);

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
    library.function("clamp(x, low, high)", doc, clamp::<i64>).intrinsic(Intrinsic::Clamp(Primitive::ClampInt));
    library.function("clamp(x, low, high)", doc, clamp::<f64>).intrinsic(Intrinsic::Clamp(Primitive::ClampFloat));
    library.function("saturate(x)", "The nearest number from 0 to 1.", |x: f64| x.clamp(0.0, 1.0));
    let doc = "Wraps `x` around into the range from `low` up to, but not including, `high`.";
    library.function("wrap(x, low, high)", doc, |x: i64, low: i64, high: i64| {
        let from_low = |number: i64| i128::from(number) - i128::from(low);
        has_room(low, high).map(|()| low.wrapping_add(from_low(x).rem_euclid(from_low(high)) as i64))
    });
    library.function("wrap(x, low, high)", doc, |x: f64, low: f64, high: f64| {
        has_room(low, high).map(|()| wrap(x, low, high))
    });
    let doc = "Goes from 0 up to `length` and back, again and again, as `x` rises.";
    library.function("ping_pong(x, length)", doc, |x: f64, length: f64| {
        if length == 0.0 { 0.0 } else { length.abs() - (x.rem_euclid(2.0 * length) - length.abs()).abs() }
    });
    let doc = "-1, 0 or 1, as the number is negative, zero or positive.";
    library.function("sign(x)", doc, i64::signum);
    library.function("sign(x)", doc, sign);

    library.function("floor(x)", "Rounds down to an `int`.", primitive::floor).intrinsic(Primitive::Floor);
    library.function("ceil(x)", "Rounds up to an `int`.", |x: f64| primitive::float_to_int(x.ceil()));
    library.function("round(x)", "Rounds to the nearest `int`, halves away from zero.", |x: f64| {
        primitive::float_to_int(x.round())
    });

    library.function("trunc(x)", "Rounds toward zero, to an `int`.", primitive::float_to_int);
    library.function("fract(x)", "What `x` has above `floor(x)`: from 0 up to 1.", |x: f64| wrap(x, 0.0, 1.0));
    library.function("snap(x, step)", "The nearest multiple of `step`. A step of 0 changes nothing.", snap);

    library.function("sqrt(x)", "The square root.", primitive::sqrt).intrinsic(Primitive::Sqrt);
    library.function("cbrt(x)", "The cube root.", libm::cbrt);
    library.function("pow(x, exponent)", "`x ^ exponent`, as a `float`.", libm::pow);
    library.function("exp(x)", "e to the power of `x`.", libm::exp);
    library.function("ln(x)", "The natural logarithm.", libm::log);
    library.function("log2(x)", "The logarithm to base 2.", libm::log2);
    library.function("log10(x)", "The logarithm to base 10.", libm::log10);
    library.function("hypot(x, y)", "The distance of the point from the origin.", libm::hypot);
    library.function("gcd(a, b)", "The greatest number that divides both.", |mut a: i64, mut b: i64| {
        while b != 0 {
            (a, b) = (b, a.wrapping_rem(b));
        }
        primitive::abs_int(a)
    });

    library.function("is_nan(x)", "Whether it is not a number, as `0 / 0` isn't.", f64::is_nan);
    library.function("is_finite(x)", "Whether it is a number, and not infinite.", f64::is_finite);
    let near = |a: f64, b: f64, tolerance: f64| a == b || (a - b).abs() <= tolerance;
    library
        .function("approx_eq(a, b, tolerance)", "Whether two numbers are at most `tolerance` apart.", near)
        .default("tolerance", TOLERANCE);
}

pub(super) const TOLERANCE: DefaultValue = DefaultValue::Float(1e-6);

pub(super) fn register_bits(library: &mut Category) {
    let doc = "Adds, wrapping around where `+` would overflow.";
    library.function("wrapping_add(a, b)", doc, primitive::wrapping_add).intrinsic(Primitive::WrappingAdd);
    library.function("wrapping_sub(a, b)", "Subtracts, wrapping around where `-` would overflow.", i64::wrapping_sub);
    let doc = "Multiplies, wrapping around where `*` would overflow.";
    library.function("wrapping_mul(a, b)", doc, primitive::wrapping_mul).intrinsic(Primitive::WrappingMul);
    library.function("has_bit(x, bit)", "Whether a bit is 1. The lowest is bit 0.", |x: i64, bit: i64| {
        place(bit).map(|bit| x >> bit & 1 == 1)
    });
    let with_bit = |x: i64, bit: i64, on: bool| place(bit).map(|bit| x & !(1 << bit) | i64::from(on) << bit);
    library
        .function("with_bit(x, bit, on)", "The number with one bit set or cleared.", with_bit)
        .default("on", DefaultValue::Bool(true));
    library.function("count_ones(x)", "How many of the 64 bits are 1.", i64::count_ones);
    library.function("leading_zeros(x)", "How many bits are above the highest 1.", i64::leading_zeros);
    library.function("trailing_zeros(x)", "How many bits are below the lowest 1.", i64::trailing_zeros);
    let doc = "Shifts left, bringing the bits that fall out back in at the right. A negative count goes right.";
    library.function("rotate_bits(x, count)", doc, |x: i64, count: i64| x.rotate_left(count as u32));
    library.function("shift_right_unsigned(x, count)", "As `>>`, but it fills with zeros.", |x: i64, count: i64| {
        place(count).map(|count| (x as u64 >> count) as i64)
    });
}

pub(super) fn register_trigonometry(library: &mut Category) {
    library.function("sin(angle)", "The sine of an angle in radians.", libm::sin);
    library.function("cos(angle)", "The cosine of an angle in radians.", libm::cos);
    library.function("tan(angle)", "The tangent of an angle in radians.", libm::tan);
    library.function("asin(x)", "The angle whose sine is `x`.", libm::asin);
    library.function("acos(x)", "The angle whose cosine is `x`.", libm::acos);
    library.function("atan(x)", "The angle whose tangent is `x`.", libm::atan);
    library.function("atan2(y, x)", "The angle from the x axis to the point, from -PI to PI.", libm::atan2);
    library.function("sinh(x)", "The hyperbolic sine.", libm::sinh);
    library.function("cosh(x)", "The hyperbolic cosine.", libm::cosh);
    library.function("tanh(x)", "The hyperbolic tangent: an S-curve from -1 to 1.", libm::tanh);
}

fn place(bit: i64) -> Result<u32, Fault> {
    let outside = || invalid(format_args!("an `int` has the bits 0 to 63, and not {bit}"));
    if (0..64).contains(&bit) { Ok(bit as u32) } else { Err(outside()) }
}

pub(super) fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

pub(super) fn snap(x: f64, step: f64) -> f64 {
    // Dividing by 10 gives 0.3 where multiplying by 0.1 gives 0.30000000000000004.
    match ((x / step).round(), 1.0 / step) {
        _ if step == 0.0 => x,
        (steps, per_unit) if per_unit.fract() == 0.0 => steps / per_unit + 0.0,
        (steps, _) => steps * step + 0.0,
    }
}

fn has_room<N: PartialOrd + std::fmt::Debug>(low: N, high: N) -> Result<(), Fault> {
    if low >= high { Err(invalid(format_args!("the range from {low:?} up to {high:?} is empty"))) } else { Ok(()) }
}

pub(crate) fn wrap(x: f64, low: f64, high: f64) -> f64 {
    let wrapped = if (low..high).contains(&x) { x } else { low + (x - low).rem_euclid(high - low) };
    if wrapped >= high { low } else { wrapped }
}

pub(super) fn ordered_bounds<N: PartialOrd + std::fmt::Debug>(low: N, high: N) -> Result<(), Fault> {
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
pub(super) fn lerp<V: Linear>(from: V, to: V, t: f64) -> V {
    if t == 1.0 { to } else { from + (to - from) * t }
}
