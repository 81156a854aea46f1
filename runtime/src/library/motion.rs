//! Going from one value to another: interpolation, smoothing over time, and angles.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, Div, Mul, Sub};

use glam::{DQuat, DVec2, DVec3, DVec4};
use versa_lang::schema::DefaultValue;

use super::invalid;
use super::numbers::lerp;
use crate::Fault;
use crate::compile::primitives::Primitive;
use crate::registry::Category;

/// A number or a vector.
pub(super) trait Linear: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<f64, Output = Self> {}

impl<V: Copy + Add<Output = V> + Sub<Output = V> + Mul<f64, Output = V>> Linear for V {}

/// Registers one generic function for numbers, points and colours.
macro_rules! for_points {
    ($library:ident, $signature:literal, $doc:expr, $function:ident) => {
        $library.function($signature, $doc, $function::<f64>);
        $library.function($signature, $doc, $function::<DVec2>);
        $library.function($signature, $doc, $function::<DVec3>);
        $library.function($signature, $doc, $function::<DVec4>);
    };
}

pub(super) fn register(library: &mut Category) {
    let (signature, doc) = ("lerp(from, to, t)", "What is the fraction `t` of the way from `from` to `to`.");
    library.function(signature, doc, lerp::<f64>).intrinsic(Primitive::LerpFloat);
    library.function(signature, doc, lerp::<DVec2>).intrinsic(Primitive::LerpVec2);
    library.function(signature, doc, lerp::<DVec3>).intrinsic(Primitive::LerpVec3);
    library.function(signature, doc, lerp::<DVec4>);
    library.function("slerp(from, to, t)", "The rotation that is the fraction `t` of the shorter way.", DQuat::slerp);
    let doc = "How far `x` is from `from` to `to`: 0 at one and 1 at the other. It is 0 if they are equal.";
    library.function("inverse_lerp(from, to, x)", doc, inverse_lerp);
    let doc = "Carries `x` from one range to the same place in another. With `clamp`, it stays inside that.";
    let remap = |x: f64, from_low: f64, from_high: f64, to_low: f64, to_high: f64, clamp: bool| {
        let t = inverse_lerp(from_low, from_high, x);
        lerp(to_low, to_high, if clamp { t.clamp(0.0, 1.0) } else { t })
    };
    library
        .function("remap(x, from_low, from_high, to_low, to_high, clamp)", doc, remap)
        .default("clamp", DefaultValue::Bool(false));
    library.function("smoothstep(from, to, x)", "0 up to `from`, 1 past `to`, and an S-curve between.", smoothstep);
    let (signature, doc) = ("move_toward(from, to, step)", "What is `step` nearer to `to`, and never past it.");
    library.function(signature, doc, move_toward);
    library
        .function(signature, doc, |from: DVec2, to: DVec2, step: f64| advance(from, to, to.distance(from), step))
        .intrinsic(Primitive::MoveTowardVec2);
    library
        .function(signature, doc, |from: DVec3, to: DVec3, step: f64| advance(from, to, to.distance(from), step))
        .intrinsic(Primitive::MoveTowardVec3);
    library.function(signature, doc, |from: DVec4, to: DVec4, step: f64| advance(from, to, to.distance(from), step));

    let doc = "Closes in on `to`, equally fast at any frame rate: in `1 / rate` seconds, 63% of the gap goes.";
    for_points!(library, "damp(from, to, rate, delta)", doc, damp);
    library.function("damp(from, to, rate, delta)", doc, |from: DQuat, to: DQuat, rate: f64, delta: f64| {
        from.slerp(to, closed(rate, delta))
    });
    let doc =
        "Follows `to` like a spring that doesn't swing, lagging `lag` seconds. Keep both results for the next frame.";
    for_points!(library, "smooth_damp(from, to, velocity, lag, delta) -> (value, velocity)", doc, smooth_damp);
    let doc = "The point at `t` of the cubic curve from `a` to `d`, which `b` and `c` pull on.";
    for_points!(library, "bezier(a, b, c, d, t)", doc, bezier);
    let doc = "The point at `t`, from 0 to 1, of a smooth curve that takes as long from each point to the next.";
    for_points!(library, "spline(points, t)", doc, spline);
}

pub(super) fn register_angles(library: &mut Category) {
    library.function("radians(degrees)", "Degrees as radians.", f64::to_radians);
    library.function("degrees(radians)", "Radians as degrees.", f64::to_degrees);
    library.function("wrap_angle(angle)", "The same direction, from -PI to PI.", wrap_angle);
    library.function("angle_difference(from, to)", "The shorter turn from one angle to another, with its sign.", turn);
    let lerp_angle = |from: f64, to: f64, t: f64| from + turn(from, to) * t;
    library.function("lerp_angle(from, to, t)", "As `lerp`, the shorter way around.", lerp_angle);
    library.function(
        "damp_angle(from, to, rate, delta)",
        "As `damp`, the shorter way around.",
        move |from: f64, to: f64, rate: f64, delta: f64| lerp_angle(from, to, closed(rate, delta)),
    );
    library.function(
        "rotate_toward(from, to, step)",
        "The angle `step` nearer to `to`, the shorter way around. On arriving it is exactly `to`.",
        |from: f64, to: f64, step: f64| match turn(from, to) {
            left if left.abs() <= step => to,
            left => from + step * left.signum(),
        },
    );
}

fn inverse_lerp(from: f64, to: f64, x: f64) -> f64 {
    if from == to { 0.0 } else { (x - from) / (to - from) }
}

fn smoothstep(from: f64, to: f64, x: f64) -> f64 {
    let t = if from == to { f64::from(x > to) } else { inverse_lerp(from, to, x).clamp(0.0, 1.0) };
    t * t * (3.0 - 2.0 * t)
}

fn move_toward(from: f64, to: f64, step: f64) -> f64 {
    if (to - from).abs() <= step || from == to { to } else { from + step * (to - from).signum() }
}

/// `move_toward` for vectors that are `length` apart.
#[inline]
pub(super) fn advance<V: Linear + Div<f64, Output = V>>(from: V, to: V, length: f64, step: f64) -> V {
    if length <= step || length == 0.0 { to } else { from + (to - from) / length * step }
}

/// The share of a gap that closes in one frame.
fn closed(rate: f64, delta: f64) -> f64 {
    if delta == 0.0 { 0.0 } else { -libm::expm1(-rate * delta) }
}

fn damp<V: Linear>(from: V, to: V, rate: f64, delta: f64) -> V {
    lerp(from, to, closed(rate, delta))
}

/// The exact motion of a critically damped spring.
fn smooth_damp<V: Linear>(from: V, to: V, velocity: V, lag: f64, delta: f64) -> (V, V) {
    if lag <= 0.0 {
        return (to, velocity * 0.0);
    }
    let (rate, gap) = (2.0 / lag, from - to);
    let (push, left) = ((velocity + gap * rate) * delta, libm::exp(-rate * delta));
    (to + (gap + push) * left, (velocity - push * rate) * left)
}

fn bezier<V: Linear>(a: V, b: V, c: V, d: V, t: f64) -> V {
    let middle = lerp(b, c, t);
    lerp(lerp(lerp(a, b, t), middle, t), lerp(middle, lerp(c, d, t), t), t)
}

/// The cubic from `from` to `to` with these slopes at its ends.
pub(super) fn hermite<V: Linear>(from: V, start_slope: V, to: V, end_slope: V, t: f64) -> V {
    bezier(from, from + start_slope * (1.0 / 3.0), to - end_slope * (1.0 / 3.0), to, t)
}

fn spline<V: Linear>(points: &[V], t: f64) -> Result<V, Fault> {
    let last = points.len().checked_sub(1).ok_or_else(|| invalid("a spline needs at least one point"))?;
    let along = t.clamp(0.0, 1.0) * last as f64;
    let (from, to) = (along as usize, (along as usize + 1).min(last));
    let slope = |at: usize| {
        let (before, after) = (at.saturating_sub(1), (at + 1).min(last));
        (points[after] - points[before]) * (1.0 / (after - before).max(1) as f64)
    };
    Ok(hermite(points[from], slope(from), points[to], slope(to), along - from as f64))
}

fn wrap_angle(angle: f64) -> f64 {
    if angle.abs() <= PI { angle } else { (angle + PI).rem_euclid(TAU) - PI }
}

fn turn(from: f64, to: f64) -> f64 {
    wrap_angle(to - from)
}
