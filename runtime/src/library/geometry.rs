//! Vectors, quaternions and matrices, on glam.

use glam::{DMat4, DQuat, DVec2, DVec3, DVec4, EulerRot};

use super::numbers::lerp;
use crate::compile::Intrinsic;
use crate::compile::primitives::Primitive;
use crate::registry::Category;

/// What every size of vector has. An entry with a primitive beside it gets that instruction for `vec3`.
macro_rules! vector {
    ($library:ident, $name:literal, $ty:ty) => {{
        let fast = |entry: crate::registry::Entry, primitive: Primitive| {
            if $name == "vec3" {
                entry.intrinsic(primitive);
            }
        };
        $library.constant(concat!($name, ".ZERO"), "All zeros.", <$ty>::ZERO);
        $library.constant(concat!($name, ".ONE"), "All ones.", <$ty>::ONE);
        $library.constant(concat!($name, ".X"), "One along the x axis.", <$ty>::X);
        $library.constant(concat!($name, ".Y"), "One along the y axis.", <$ty>::Y);

        let doc = "Arithmetic on each component.";
        fast($library.operator("+", doc, |a: $ty, b: $ty| a + b), Primitive::AddVec3);
        fast($library.operator("-", doc, |a: $ty, b: $ty| a - b), Primitive::SubtractVec3);
        $library.operator("-", doc, |v: $ty| -v);
        $library.operator("*", doc, |a: $ty, b: $ty| a * b);
        fast($library.operator("*", doc, |v: $ty, factor: f64| v * factor), Primitive::ScaleVec3);
        $library.operator("*", doc, |factor: f64, v: $ty| factor * v);
        $library.operator("/", doc, |a: $ty, b: $ty| a / b);
        $library.operator("/", doc, |v: $ty, divisor: f64| v / divisor);
        $library.operator("/", doc, |dividend: f64, v: $ty| dividend / v);

        fast($library.method("length()", "The vector's length.", <$ty>::length), Primitive::LengthVec3);
        let doc = "The square of the length, which is cheaper to find.";
        fast($library.method("length_squared()", doc, <$ty>::length_squared), Primitive::LengthSquaredVec3);
        fast(
            $library.method("distance(v)", "The distance to another point.", <$ty>::distance),
            Primitive::DistanceVec3,
        );
        $library.method("distance_squared(v)", "The square of the distance to another point.", <$ty>::distance_squared);
        fast($library.method("dot(v)", "The dot product.", <$ty>::dot), Primitive::DotVec3);
        $library.method("normalize()", "The same direction with length 1. Zero stays zero.", <$ty>::normalize_or_zero);
        $library.method("lerp(v, t)", "The point that is the fraction `t` of the way to `v`.", lerp::<$ty>);
        $library.method(
            "move_toward(v, step)",
            "The point `step` nearer to `v`, and never past it.",
            |from: $ty, to: $ty, step: f64| {
                let (way, length) = (to - from, to.distance(from));
                if length <= step || length == 0.0 { to } else { from + way / length * step }
            },
        );
        $library.method("abs()", "Each component without its sign.", <$ty>::abs);
        $library.method("min(v)", "The smaller of each pair of components.", <$ty>::min);
        $library.method("max(v)", "The larger of each pair of components.", <$ty>::max);
    }};
}

pub(super) fn register_vectors(library: &mut Category) {
    let doc = "A vector of these components.";
    library.function("vec2(x, y)", doc, DVec2::new).intrinsic(Intrinsic::Compose);
    library.function("vec3(x, y, z)", doc, DVec3::new).intrinsic(Intrinsic::Compose);
    library.function("vec4(x, y, z, w)", doc, DVec4::new).intrinsic(Intrinsic::Compose);
    vector!(library, "vec2", DVec2);
    vector!(library, "vec3", DVec3);
    vector!(library, "vec4", DVec4);
    library.constant("vec3.Z", "One along the z axis.", DVec3::Z);
    library.method("cross(v)", "The vector at right angles to both, by the right-hand rule.", DVec3::cross);
    library.method(
        "cross(v)",
        "The z of the cross product: positive if `v` points to the left of this one.",
        DVec2::perp_dot,
    );
}

pub(super) fn register_rotations(library: &mut Category) {
    library.constant("quat.IDENTITY", "No rotation.", DQuat::IDENTITY);
    library
        .function("quat(x, y, z, w)", "A quaternion of these components.", DQuat::from_xyzw)
        .intrinsic(Intrinsic::Compose);
    library.function(
        "quat.from_axis_angle(axis, angle)",
        "A turn about an axis, in radians.",
        |axis: DVec3, angle: f64| {
            axis.try_normalize().map_or(DQuat::IDENTITY, |axis| DQuat::from_axis_angle(axis, angle))
        },
    );
    library.function("quat.from_rotation_x(angle)", "A turn about the x axis.", DQuat::from_rotation_x);
    library.function("quat.from_rotation_y(angle)", "A turn about the y axis.", DQuat::from_rotation_y);
    library.function("quat.from_rotation_z(angle)", "A turn about the z axis.", DQuat::from_rotation_z);
    library.function(
        "quat.from_euler(yaw, pitch, roll)",
        "A turn about y, then the new x, then the new z.",
        |yaw: f64, pitch: f64, roll: f64| DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll),
    );
    library.operator("*", "The right rotation, then the left one.", DQuat::mul_quat);
    library.operator("*", "The vector, rotated.", DQuat::mul_vec3);
    library.method("inverse()", "The rotation that undoes this one.", DQuat::inverse);
    library.method("normalize()", "The same rotation with length 1.", DQuat::normalize);
    library.method("slerp(to, t)", "The rotation that is the fraction `t` of the way to another.", DQuat::slerp);

    library.constant("mat4.IDENTITY", "The transform that changes nothing.", DMat4::IDENTITY);
    library.function("mat4.from_translation(offset)", "A transform that moves.", DMat4::from_translation);
    library.function("mat4.from_scale(scale)", "A transform that scales.", DMat4::from_scale);
    library.function("mat4.from_quat(rotation)", "A transform that rotates.", DMat4::from_quat);
    let doc = "A transform that scales, then rotates, then moves.";
    library.function(
        "mat4.from_scale_rotation_translation(scale, rotation, offset)",
        doc,
        DMat4::from_scale_rotation_translation,
    );
    library.operator("*", "The right transform, then the left one.", |a: DMat4, b: DMat4| a * b);
    library.operator("*", "The vector, transformed.", |matrix: DMat4, v: DVec4| matrix * v);
    library.method("inverse()", "The transform that undoes this one.", |matrix: DMat4| matrix.inverse());
    library.method("transpose()", "The matrix with rows and columns swapped.", |matrix: DMat4| matrix.transpose());
    library.method("transform_point(point)", "The point, transformed.", |matrix: DMat4, point: DVec3| {
        matrix.transform_point3(point)
    });
    library.method("transform_vector(v)", "The direction, transformed without the move.", |matrix: DMat4, v: DVec3| {
        matrix.transform_vector3(v)
    });
}
