//! Quaternions and matrices, on glam. Up is +y and forward is -z.

use glam::{DMat3, DMat4, DQuat, DVec3, DVec4, EulerRot};

use crate::Fault;
use crate::compile::Intrinsic;
use crate::registry::Category;

pub(super) fn register_rotations(library: &mut Category) {
    library.constant("quat.IDENTITY", "No rotation.", DQuat::IDENTITY);
    library
        .function("quat(x, y, z, w)", "A quaternion of these components.", DQuat::from_xyzw)
        .intrinsic(Intrinsic::Compose);
    library.function("quat.from_axis_angle(axis, angle)", "A turn about an axis, in radians.", about);
    library.function("quat.from_rotation_x(angle)", "A turn about the x axis.", DQuat::from_rotation_x);
    library.function("quat.from_rotation_y(angle)", "A turn about the y axis.", DQuat::from_rotation_y);
    library.function("quat.from_rotation_z(angle)", "A turn about the z axis.", DQuat::from_rotation_z);
    library.function(
        "quat.from_euler(yaw, pitch, roll)",
        "A turn about y, then the new x, then the new z.",
        |yaw: f64, pitch: f64, roll: f64| DQuat::from_euler(EulerRot::YXZ, yaw, pitch, roll),
    );
    library.function("quat.from_rotation_arc(from, to)", "The shortest turn from one direction to another.", arc);
    let doc = "The rotation of something that faces this way, with its top toward `up`, or else +y.";
    library.function("quat.look_to(direction)", doc, |direction: DVec3| facing(direction, DVec3::Y));
    library.function("quat.look_to(direction, up)", doc, facing);
    let doc = "The rotation of something at `from` that faces `target`.";
    library.function("quat.look_at(from, target)", doc, |from: DVec3, target: DVec3| facing(target - from, DVec3::Y));
    library.function("quat.look_at(from, target, up)", doc, |from: DVec3, target: DVec3, up: DVec3| {
        facing(target - from, up)
    });

    library.operator("*", "The right rotation, then the left one.", DQuat::mul_quat);
    library.operator("*", "The vector, rotated.", DQuat::mul_vec3);
    library.method("inverse()", "The rotation that undoes this one.", DQuat::inverse);
    library.method("normalize()", "The same rotation with length 1. Zero gives no rotation.", |rotation: DQuat| {
        DVec4::from(rotation).try_normalize().map_or(DQuat::IDENTITY, DQuat::from_vec4)
    });
    let near = |a: DQuat, b: DQuat, tolerance: f64| angle_between(a, b) <= tolerance;
    library
        .method("approx_eq(other, tolerance)", "Whether it is within the angle `tolerance` of another rotation.", near)
        .default("tolerance", super::numbers::TOLERANCE);
    library.method("dot(other)", "The dot product of the components.", DQuat::dot);
    library.method("slerp(to, t)", "The rotation that is the fraction `t` of the way to another.", DQuat::slerp);
    library.method("angle_between(other)", "The size of the shortest turn to another rotation.", angle_between);
    library.method(
        "rotate_toward(to, step)",
        "The rotation that is the angle `step` nearer to another, and never past it.",
        rotate_toward,
    );
    library.method("to_euler() -> (yaw, pitch, roll)", "The angles that `from_euler` takes.", |rotation: DQuat| {
        rotation.to_euler(EulerRot::YXZ)
    });
    library.method("to_axis_angle() -> (axis, angle)", "What it turns about, and how far.", DQuat::to_axis_angle);
}

pub(super) fn register_matrices(library: &mut Category) {
    library.constant("mat4.IDENTITY", "The transform that changes nothing.", DMat4::IDENTITY);
    library.function("mat4.from_cols(x, y, z, w)", "A matrix of these columns.", DMat4::from_cols);
    library.function("mat4.from_translation(offset)", "A transform that moves.", DMat4::from_translation);
    library.function("mat4.from_scale(scale)", "A transform that scales.", DMat4::from_scale);
    library.function("mat4.from_quat(rotation)", "A transform that rotates.", DMat4::from_quat);
    let doc = "A transform that scales, then rotates, then moves.";
    library.function(
        "mat4.from_scale_rotation_translation(scale, rotation, offset)",
        doc,
        DMat4::from_scale_rotation_translation,
    );
    let doc = "A camera's projection: what it sees along -z goes to x and y from -1 to 1, and a depth from 0 to 1.";
    library.function(
        "mat4.perspective(vertical_angle, aspect, near, far)",
        doc,
        |angle: f64, aspect: f64, near: f64, far: f64| {
            // In this form, `far` may be infinite.
            let (zoom, depth) = (1.0 / libm::tan(angle / 2.0), 1.0 / (near / far - 1.0));
            DMat4::from_cols(
                DVec4::X * zoom / aspect,
                DVec4::Y * zoom,
                DVec4::new(0.0, 0.0, depth, -1.0),
                DVec4::Z * depth * near,
            )
        },
    );
    library.operator("*", "The right transform, then the left one.", |a: DMat4, b: DMat4| a * b);
    library.operator("*", "The vector, transformed.", |matrix: DMat4, v: DVec4| matrix * v);
    library.method("col(i)", "One of the four columns. The last holds the move.", |matrix: DMat4, index: i64| {
        if (0..4).contains(&index) { Ok(matrix.col(index as usize)) } else { Err(Fault::index(index, 4)) }
    });
    library.method("inverse()", "The transform that undoes this one.", |matrix: DMat4| matrix.inverse());
    library.method("transpose()", "The matrix with rows and columns swapped.", |matrix: DMat4| matrix.transpose());
    let doc = "The factor on volumes: negative for a mirror, and 0 if there is no inverse.";
    library.method("determinant()", doc, |matrix: DMat4| matrix.determinant());
    library.method(
        "to_scale_rotation_translation() -> (scale, rotation, offset)",
        "The parts of a transform that doesn't shear.",
        |matrix: DMat4| matrix.to_scale_rotation_translation(),
    );
    library.method("transform_point(point)", "The point, transformed.", |matrix: DMat4, point: DVec3| {
        matrix.transform_point3(point)
    });
    library.method("transform_vector(v)", "The direction, transformed without the move.", |matrix: DMat4, v: DVec3| {
        matrix.transform_vector3(v)
    });
    let doc = "The point, transformed and then divided by its w, as a camera's projection needs.";
    library.method("project_point(point)", doc, |matrix: DMat4, point: DVec3| matrix.project_point3(point));
}

/// No turn, if the axis has no direction.
pub(super) fn about(axis: DVec3, angle: f64) -> DQuat {
    axis.try_normalize().map_or(DQuat::IDENTITY, |axis| DQuat::from_axis_angle(axis, angle))
}

/// No turn, if either has no direction.
pub(crate) fn arc(from: DVec3, to: DVec3) -> DQuat {
    let directions = from.try_normalize().zip(to.try_normalize());
    directions.map_or(DQuat::IDENTITY, |(from, to)| DQuat::from_rotation_arc(from, to))
}

pub(super) fn rotate_toward(from: DQuat, to: DQuat, step: f64) -> DQuat {
    match angle_between(from, to) {
        angle if angle <= step || angle == 0.0 => to,
        angle => from.slerp(to, step / angle),
    }
}

pub(super) fn facing(direction: DVec3, up: DVec3) -> DQuat {
    let Some(back) = (-direction).try_normalize() else { return DQuat::IDENTITY };
    match up.cross(back).try_normalize() {
        Some(right) => DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)),
        None => arc(DVec3::Z, back),
    }
}

/// An arc tangent stays exact near zero, where an arc cosine loses half its digits.
pub(super) fn angle_between(from: DQuat, to: DQuat) -> f64 {
    let turn = from.conjugate() * to;
    2.0 * libm::atan2(turn.xyz().length(), turn.w.abs())
}
