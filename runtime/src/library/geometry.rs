//! Vectors, on glam.

use glam::{DQuat, DVec2, DVec3, DVec4};
use versa_lang::schema::DefaultValue;

use super::motion::advance;
use super::numbers::{TOLERANCE, lerp, sign, snap};
use crate::compile::Intrinsic;
use crate::compile::primitives::Primitive::{self, *};
use crate::registry::Category;

/// What every size of vector has. An entry with primitives beside it gets those instructions for `vec2` and `vec3`.
macro_rules! vector {
    ($library:ident, $name:literal, $ty:ty, $size:expr) => {{
        let fast = |entry: crate::registry::Entry, primitives: [Primitive; 2]| {
            primitives.get($size - 2).map(|&primitive| entry.intrinsic(primitive));
        };
        $library.constant(concat!($name, ".ZERO"), "All zeros.", <$ty>::ZERO);
        $library.constant(concat!($name, ".ONE"), "All ones.", <$ty>::ONE);
        $library.constant(concat!($name, ".X"), "One along the x axis.", <$ty>::X);
        $library.constant(concat!($name, ".Y"), "One along the y axis.", <$ty>::Y);

        let doc = "Arithmetic on each component.";
        fast($library.operator("+", doc, |a: $ty, b: $ty| a + b), [AddVec2, AddVec3]);
        fast($library.operator("-", doc, |a: $ty, b: $ty| a - b), [SubtractVec2, SubtractVec3]);
        fast($library.operator("-", doc, |v: $ty| -v), [NegateVec2, NegateVec3]);
        fast($library.operator("*", doc, |a: $ty, b: $ty| a * b), [MultiplyVec2, MultiplyVec3]);
        fast($library.operator("*", doc, |v: $ty, factor: f64| v * factor), [ScaleVec2, ScaleVec3]);
        fast($library.operator("*", doc, |factor: f64, v: $ty| factor * v), [TimesVec2, TimesVec3]);
        $library.operator("/", doc, |a: $ty, b: $ty| a / b);
        fast($library.operator("/", doc, |v: $ty, divisor: f64| v / divisor), [ShrinkVec2, ShrinkVec3]);
        $library.operator("/", doc, |dividend: f64, v: $ty| dividend / v);

        fast($library.method("length()", "The vector's length.", <$ty>::length), [LengthVec2, LengthVec3]);
        let doc = "The square of the length, which is cheaper to find.";
        fast($library.method("length_squared()", doc, <$ty>::length_squared), [LengthSquaredVec2, LengthSquaredVec3]);
        fast(
            $library.method("distance(v)", "The distance to another point.", <$ty>::distance),
            [DistanceVec2, DistanceVec3],
        );
        fast(
            $library.method(
                "distance_squared(v)",
                "The square of the distance to another point.",
                <$ty>::distance_squared,
            ),
            [DistanceSquaredVec2, DistanceSquaredVec3],
        );
        fast($library.method("dot(v)", "The dot product.", <$ty>::dot), [DotVec2, DotVec3]);
        fast(
            $library.method(
                "normalize()",
                "The same direction with length 1. Zero stays zero.",
                <$ty>::normalize_or_zero,
            ),
            [NormalizeVec2, NormalizeVec3],
        );
        fast(
            $library.method("lerp(v, t)", "The point that is the fraction `t` of the way to `v`.", lerp::<$ty>),
            [LerpVec2, LerpVec3],
        );
        fast(
            $library.method(
                "move_toward(v, step)",
                "The point `step` nearer to `v`, and never past it.",
                |from: $ty, to: $ty, step: f64| advance(from, to, to.distance(from), step),
            ),
            [MoveTowardVec2, MoveTowardVec3],
        );
        $library.method("abs()", "Each component without its sign.", <$ty>::abs);
        $library.method("sign()", "The sign of each component: -1, 0 or 1.", |v: $ty| v.map(sign));
        $library.method("min(v)", "The smaller of each pair of components.", <$ty>::min);
        $library.method("max(v)", "The larger of each pair of components.", <$ty>::max);
        let doc = "Each component kept between those of `low` and `high`.";
        $library.method("clamp(low, high)", doc, |v: $ty, low: $ty, high: $ty| v.max(low).min(high));
        let doc = "The same direction, shortened to `max` if it is longer.";
        $library.method("clamp_length_max(max)", doc, |v: $ty, max: f64| v.clamp_length_max(max.max(0.0)));
        let doc = "The direction to another point, with length 1; zero if they are the same.";
        $library.method("direction_to(v)", doc, |from: $ty, to: $ty| (to - from).normalize_or_zero());
        let project = |v: $ty, onto: $ty| v.project_onto_normalized(onto.normalize_or_zero());
        $library.method("project_onto(v)", "The part of it that lies along `v`.", project);
        let doc = "The part of it at right angles to `v`: how it slides along a wall with that normal.";
        $library.method("reject_from(v)", doc, move |v: $ty, normal: $ty| v - project(v, normal));
        let doc = "How it bounces off a wall with this normal.";
        $library.method("reflect(normal)", doc, move |v: $ty, normal: $ty| v - project(v, normal) * 2.0);
        let doc = "The nearest point to it on the line between `a` and `b`.";
        $library.method("closest_on_segment(a, b)", doc, |v: $ty, a: $ty, b: $ty| match a.distance_squared(b) {
            0.0 => a,
            squared => lerp(a, b, ((v - a).dot(b - a) / squared).clamp(0.0, 1.0)),
        });
        $library.method("floor()", "Each component rounded down.", <$ty>::floor);
        $library.method("ceil()", "Each component rounded up.", <$ty>::ceil);
        $library.method("round()", "Each component rounded to the nearest whole number.", <$ty>::round);
        let doc = "The nearest point of a grid with this spacing.";
        $library.method("snap(step)", doc, |v: $ty, step: f64| v.map(|x| snap(x, step)));
        $library.method("min_element()", "The least component.", <$ty>::min_element);
        $library.method("max_element()", "The greatest component.", <$ty>::max_element);
        $library.method("is_finite()", "Whether no component is infinite or NaN.", <$ty>::is_finite);
        let doc = "Whether no component differs from another vector's by more than `tolerance`.";
        $library.method("approx_eq(v, tolerance)", doc, <$ty>::abs_diff_eq).default("tolerance", TOLERANCE);
        $library.function(concat!($name, ".splat(x)"), "A vector with `x` for each component.", <$ty>::splat);
    }};
}

pub(super) fn register(library: &mut Category) {
    let doc = "A vector of these components.";
    library.function("vec2(x, y)", doc, DVec2::new).intrinsic(Intrinsic::Compose);
    library.function("vec3(x, y, z)", doc, DVec3::new).intrinsic(Intrinsic::Compose);
    library.function("vec4(x, y, z, w)", doc, DVec4::new).intrinsic(Intrinsic::Compose);
    vector!(library, "vec2", DVec2, 2);
    vector!(library, "vec3", DVec3, 3);
    vector!(library, "vec4", DVec4, 4);
    library.constant("vec3.Z", "One along the z axis.", DVec3::Z);
    library.constant("vec3.UP", "Up: +y.", DVec3::Y);
    library.constant("vec3.DOWN", "Down: -y.", DVec3::NEG_Y);
    library.constant("vec3.LEFT", "To the left of something that isn't turned: -x.", DVec3::NEG_X);
    library.constant("vec3.RIGHT", "To the right of something that isn't turned: +x.", DVec3::X);
    library.constant("vec3.FORWARD", "Ahead of something that isn't turned: -z.", DVec3::NEG_Z);
    library.constant("vec3.BACK", "Behind something that isn't turned: +z.", DVec3::Z);
    library
        .method("cross(v)", "The vector at right angles to both, by the right-hand rule.", DVec3::cross)
        .intrinsic(CrossVec3);
    library.method(
        "cross(v)",
        "The z of the cross product: positive if `v` points to the left of this one.",
        DVec2::perp_dot,
    );

    let doc = "The same vector with one more component.";
    library.method("extend(z)", doc, DVec2::extend);
    library.method("extend(w)", doc, DVec3::extend);
    let doc = "The same vector without its last component.";
    library.method("truncate()", doc, DVec3::truncate);
    library.method("truncate()", doc, DVec4::truncate);
    let doc = "A copy with one component replaced.";
    library.method("with_x(x)", doc, DVec2::with_x);
    library.method("with_y(y)", doc, DVec2::with_y);
    library.method("with_x(x)", doc, DVec3::with_x);
    library.method("with_y(y)", doc, DVec3::with_y);
    library.method("with_z(z)", doc, DVec3::with_z);
    library.method("xz()", "Its place on the ground, without the height.", |v: DVec3| DVec2::new(v.x, v.z));
    let doc = "The point above a place on the ground. It undoes `xz()`.";
    library
        .function("vec3.from_xz(place, y)", doc, |place: DVec2, y: f64| DVec3::new(place.x, y, place.y))
        .default("y", DefaultValue::Float(0.0));

    let doc = "The vector of length 1 at this angle from the x axis, toward the y axis.";
    library.function("vec2.from_angle(angle)", doc, |angle: f64| rotated(DVec2::X, angle));
    library.method("to_angle()", "Its angle from the x axis, from -PI to PI.", |v: DVec2| angle_to(DVec2::X, v));
    library.method("angle_to(v)", "The turn to another vector, from -PI to PI: positive to the left.", angle_to);
    library.method("rotated(angle)", "The vector turned to the left.", rotated);
    let doc = "The vector turned about an axis, by the right-hand rule.";
    library.method("rotated(axis, angle)", doc, |v: DVec3, axis: DVec3, angle: f64| {
        super::rotations::about(axis, angle) * v
    });
    library.method("perp()", "The vector turned a quarter to the left.", DVec2::perp);
    let doc = "The angle between two vectors, from 0 to PI.";
    library.method("angle_between(v)", doc, |a: DVec2, b: DVec2| angle_to(a, b).abs());
    library.method("angle_between(v)", doc, angle_between);
    let doc = "The turn to another vector about an axis, by the right-hand rule, from -PI to PI.";
    library.method("signed_angle_to(v, axis)", doc, |from: DVec3, to: DVec3, axis: DVec3| {
        let axis = axis.normalize_or_zero();
        libm::atan2(from.cross(to).dot(axis), from.dot(to) - from.dot(axis) * to.dot(axis))
    });
    let doc = "The vector turned by the angle `step` toward the direction of `v`, and never past it.";
    library.method("rotate_toward(v, step)", doc, |from: DVec2, to: DVec2, step: f64| {
        let angle = angle_to(from, to);
        rotated(from, angle.abs().min(step) * angle.signum())
    });
    library.method("rotate_toward(v, step)", doc, |from: DVec3, to: DVec3, step: f64| {
        turned(from, to, angle_between(from, to).min(step))
    });
    let doc = "As `lerp`, but along an arc: the direction and the length each change evenly.";
    library.method("slerp(v, t)", doc, |from: DVec2, to: DVec2, t: f64| {
        match rotated(from, angle_to(from, to) * t).try_normalize() {
            Some(direction) if t != 1.0 => direction * lerp(from.length(), to.length(), t),
            _ => lerp(from, to, t),
        }
    });
    library.method("slerp(v, t)", doc, |from: DVec3, to: DVec3, t: f64| {
        match turned(from, to, angle_between(from, to) * t).try_normalize() {
            Some(direction) if t != 1.0 => direction * lerp(from.length(), to.length(), t),
            _ => lerp(from, to, t),
        }
    });
}

fn angle_to(from: DVec2, to: DVec2) -> f64 {
    libm::atan2(from.perp_dot(to) + 0.0, from.dot(to) + 0.0)
}

fn rotated(v: DVec2, angle: f64) -> DVec2 {
    let (sine, cosine) = libm::sincos(angle);
    DVec2::new(cosine, sine).rotate(v)
}

pub(crate) fn angle_between(a: DVec3, b: DVec3) -> f64 {
    libm::atan2(a.cross(b).length(), a.dot(b) + 0.0)
}

/// Opposite directions turn about the y axis where they can, as someone who stands upright would.
pub(crate) fn turn_toward(from: DVec3, to: DVec3, angle: f64) -> DQuat {
    let upright = || DVec3::Y.reject_from(from).try_normalize().unwrap_or(DVec3::X);
    let (axis, (sine, cosine)) = (from.cross(to).try_normalize().unwrap_or_else(upright), libm::sincos(angle / 2.0));
    DQuat::from_vec4((axis * sine).extend(cosine))
}

fn turned(from: DVec3, to: DVec3, angle: f64) -> DVec3 {
    turn_toward(from, to, angle) * from
}
