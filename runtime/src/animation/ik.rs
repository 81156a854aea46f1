//! Inverse kinematics. Targets are in the model's space, and are solved in that of the chain's parent.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};
use versa_lang::schema::DefaultValue;

use super::bone;
use super::pose::{edit, finite};
use super::{Bone, Pose};
use crate::Fault;
use crate::library::{angle_between, arc, invalid, turn_toward};
use crate::registry::{Category, Context, InPlace, Output};

pub(super) fn register(library: &mut Category) {
    let whole = || DefaultValue::Float(1.0);
    let doc = "Bends the two bones above `tip`, such as a leg's above its foot, so that it reaches `target` or comes \
        nearest. The joint points toward `pole`, or else as it did. The tip stays turned as it was in the model.";
    library.function("two_bone_ik(pose, tip, target, weight)", doc, reach_freely).default("weight", whole());
    library.function("two_bone_ik(pose, tip, target, pole, weight)", doc, reach_by_pole).default("weight", whole());
    let doc = "Turns a bone, by at most `max_angle`, so that its own axis `forward` points at `target`.";
    library
        .function("look_at_ik(pose, bone, target, forward, weight, max_angle)", doc, look_at)
        .default("weight", whole())
        .default("max_angle", DefaultValue::Float(PI));
}

fn finite_point(what: &str, point: DVec3) -> Result<DVec3, Fault> {
    finite(what, point.element_sum()).map(|_| point)
}

fn reach_freely<'a>(
    context: Context<'a>,
    pose: InPlace<'a, Pose>,
    tip: &'a str,
    target: DVec3,
    weight: f64,
) -> Result<impl Output, Fault> {
    reach(context, pose, tip, target, None, weight)
}

fn reach_by_pole<'a>(
    context: Context<'a>,
    pose: InPlace<'a, Pose>,
    tip: &'a str,
    target: DVec3,
    pole: DVec3,
    weight: f64,
) -> Result<impl Output, Fault> {
    reach(context, pose, tip, target, Some(finite_point("pole", pole)?), weight)
}

fn reach<'a>(
    context: Context<'a>,
    pose: InPlace<'a, Pose>,
    name: &'a str,
    target: DVec3,
    pole: Option<DVec3>,
    weight: f64,
) -> Result<impl Output, Fault> {
    let (target, weight) = (finite_point("target", target)?, finite("weight", weight)?);
    edit(context, pose, name, move |skeleton, bones, tip| {
        let parent = |bone: usize| skeleton.parents()[bone];
        let too_short = || invalid(format_args!("the bone {name:?} needs a parent and a grandparent to bend"));
        let chain = parent(tip).and_then(|joint| Some([parent(joint)?, joint, tip])).ok_or_else(too_short)?;
        let from_model = skeleton.to_model(bones, parent(chain[0])).inverse();
        let (mut limb, inside) = (chain.map(|bone| bones[bone]), |point| from_model.transform_point3(point));
        if let Some(bent) = bend(limb, inside(target), pole.map(inside)) {
            bone::blend(&mut limb, &bent, weight);
            chain.into_iter().zip(limb).for_each(|(bone, new)| bones[bone] = new);
        }
        Ok(())
    })
}

/// `None` if the limb has no length, or is scaled to nothing.
fn bend([upper, lower, tip]: [Bone; 3], target: DVec3, pole: Option<DVec3>) -> Option<[Bone; 3]> {
    let thigh = upper.rotation * (upper.scale * lower.position);
    let own_shin = lower.rotation * (lower.scale * tip.position);
    let shin = upper.rotation * (upper.scale * own_shin);
    let (a, b, way) = (thigh.length(), shin.length(), target - upper.position);
    let along = way.try_normalize().or((thigh + shin).try_normalize()).or(thigh.try_normalize())?;

    // The side to which the joint sticks out. A straight limb has none of its own.
    let across = |v: DVec3| Some(v.reject_from_normalized(along)).filter(|it| it.length() > 1e-6 * v.length());
    let own_side = || across(arc(thigh + shin, along) * thigh);
    let side = pole.and_then(|pole| across(pole - upper.position)).or_else(own_side);
    let side = side.map_or_else(|| along.any_orthonormal_vector(), DVec3::normalize);

    let span = way.length().max((a - b).abs()).min(a + b);
    let foot_of_joint = if span > 0.0 { (a * a - b * b + span * span) / (2.0 * span) } else { 0.0 };
    let new_thigh = along * foot_of_joint + side * (a * a - foot_of_joint * foot_of_joint).max(0.0).sqrt();

    // The upper bone also rolls, so that the joint keeps its hinge. A nearly straight limb shows too little of that.
    let (swing, axis) = (arc(thigh, new_thigh), new_thigh.try_normalize()?);
    let (hinge, new_hinge) = (swing * thigh.cross(shin) / (a * b), side.cross(along));
    let roll = libm::atan2(hinge.cross(new_hinge).dot(axis), hinge.dot(new_hinge));
    let (sine, cosine) = libm::sincos(roll * (hinge.length() * 8.0 - 0.5).clamp(0.0, 1.0) / 2.0);
    let upper_turn = (DQuat::from_vec4((axis * sine).extend(cosine)) * swing * upper.rotation).normalize();

    let new_shin = upper_turn.conjugate() * (along * span - new_thigh) / upper.scale;
    let lower_turn = (arc(own_shin, new_shin) * lower.rotation).normalize();
    let tip_turn = (upper_turn * lower_turn).conjugate() * upper.rotation * lower.rotation * tip.rotation;
    let turned = |bone: Bone, rotation| Bone { rotation, ..bone };
    (tip_turn.is_finite() && way.is_finite())
        .then(|| [turned(upper, upper_turn), turned(lower, lower_turn), turned(tip, tip_turn)])
}

fn look_at<'a>(
    context: Context<'a>,
    pose: InPlace<'a, Pose>,
    name: &'a str,
    target: DVec3,
    forward: DVec3,
    weight: f64,
    max_angle: f64,
) -> Result<impl Output, Fault> {
    let (target, weight) = (finite_point("target", target)?, finite("weight", weight)?.clamp(0.0, 1.0));
    edit(context, pose, name, move |skeleton, bones, bone| {
        let target = skeleton.to_model(bones, skeleton.parents()[bone]).inverse().transform_point3(target);
        let bone = &mut bones[bone];
        let (facing, way) = (bone.rotation * (bone.scale * forward), target - bone.position);
        if let Some((facing, way)) = facing.try_normalize().zip(way.try_normalize()) {
            let angle = angle_between(facing, way).min(max_angle.max(0.0)) * weight;
            bone.rotation = turn_toward(facing, way, angle) * bone.rotation;
        }
        Ok(())
    })
}
