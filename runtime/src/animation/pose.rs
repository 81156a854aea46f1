//! Poses as values of scripts, read and written where they lie.

use std::borrow::Cow;
use std::cell::Ref;

use glam::{DMat4, DQuat, DVec3};
use versa_lang::schema::DefaultValue;

use super::{Bone, Clip, Skeleton};
use crate::library::invalid;
use crate::reflect::{Reader, Writer};
use crate::registry::{Category, Context, InPlace, Output, Written};
use crate::{Fault, Reflect, Shared};

/// Where each bone of a skeleton is. It is a value, like any struct.
#[derive(Reflect, Clone)]
pub struct Pose {
    /// Whose bones they are.
    pub skeleton: Shared<Skeleton>,
    /// In the skeleton's order.
    pub bones: Vec<Bone>,
}

/// The work of one pass over one bone.
pub(super) const BONE_WORK: usize = 8;

/// A script's pose, with as many bones as its skeleton.
pub(super) struct Posed<'a> {
    pub skeleton: Ref<'a, Skeleton>,
    pub bones: &'a [Bone],
    /// The script's own reference to the skeleton, which a new pose can share.
    owner: Reader<'a>,
}

impl<'a> Posed<'a> {
    /// Pays for one pass over it.
    #[inline(always)]
    pub fn read(context: &mut Context, pose: Reader<'a>) -> Result<Posed<'a>, Fault> {
        let mut fields = pose.fields()?;
        let (owner, bones) = (fields.next_field()?, fields.next_field()?.slice()?);
        let skeleton = owner.borrow::<Skeleton>()?;
        let (given, wanted) = (bones.len(), skeleton.rest().len());
        if given != wanted {
            return Err(invalid(format_args!("a pose needs as many bones as its skeleton: {wanted}, not {given}")));
        }
        context.spend(given * BONE_WORK)?;
        Ok(Posed { skeleton, bones, owner })
    }

    /// Its bones, as those of a skeleton that may be another.
    #[inline(always)]
    pub fn fitted(&self, skeleton: &Skeleton) -> Result<Cow<'a, [Bone]>, Fault> {
        skeleton.fit(&self.skeleton, self.bones)
    }

    /// A copy, after `change`.
    #[inline(always)]
    pub fn changed(self, change: impl FnOnce(&Skeleton, &mut [Bone]) -> Result<(), Fault>) -> impl Output {
        new_pose(move |to| write_pose(to, |to| to.copy(self.owner), self.bones, |bones| change(&self.skeleton, bones)))
    }
}

/// A pose as the result of a function, which `write` gives through [`write_pose`].
#[inline(always)]
pub(super) fn new_pose(write: impl FnOnce(Writer<'_>) -> Result<(), Fault>) -> impl Output {
    Written::<Pose, _>::by(write)
}

/// Writes the pose that starts as `bones` and then has `change` made to it.
#[inline(always)]
pub(super) fn write_pose(
    to: Writer<'_>,
    skeleton: impl Fn(Writer<'_>) -> Result<(), Fault>,
    bones: &[Bone],
    change: impl FnOnce(&mut [Bone]) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut change = Some(change);
    to.in_order("Pose", &["skeleton", "bones"], |field, to| match change.take_if(|_| field == 1) {
        Some(change) => to.slice(bones, change),
        None => skeleton(to),
    })
}

/// A time or weight that is NaN or infinite would spoil every pose that is made from this one.
#[inline]
pub(super) fn finite(what: &str, value: f64) -> Result<f64, Fault> {
    if value.is_finite() {
        Ok(value)
    } else {
        Err(invalid(format_args!("the {what} must be finite, and this is {value:?}")))
    }
}

pub(super) fn register(library: &mut Category) {
    let doc = "The clip's pose at a time in seconds. Past either end it holds still, or with `looping` starts over.";
    library.function("sample(clip, time, looping)", doc, sample).default("looping", DefaultValue::Bool(false));
    let doc =
        "The pose of a looping clip at a phase, which goes up by 1 in each round. Clips of any length stay in step.";
    library.function("sample_phase(clip, phase)", doc, sample_phase);
    library.method("rest_pose()", "The pose that the file has, with no clip.", rest_pose);

    library.method(
        "bone(name)",
        "Where a bone is in its parent.",
        |context: Context, pose: InPlace<Pose>, name: &str| ask(context, pose, name, |_, bones, bone| bones[bone]),
    );
    library.method(
        "position(bone)",
        "Where a bone is in the model.",
        |context: Context, pose: InPlace<Pose>, name: &str| {
            ask(context, pose, name, |skeleton, bones, bone| {
                skeleton.ancestry(Some(bone)).fold(DVec3::ZERO, |point, bone| bones[bone].transform_point(point))
            })
        },
    );
    library.method(
        "rotation(bone)",
        "How a bone is turned in the model.",
        |context: Context, pose: InPlace<Pose>, name: &str| {
            ask(context, pose, name, |skeleton, bones, bone| model_rotation(skeleton, bones, Some(bone)))
        },
    );
    let doc = "The transform from a bone's own space to the model's.";
    library.method("matrix(bone)", doc, |context: Context, pose: InPlace<Pose>, name: &str| {
        ask(context, pose, name, |skeleton, bones, bone| DMat4::from(skeleton.to_model(bones, Some(bone))))
    });
    library.method("with_bone(name, bone)", "A copy with one bone replaced.", with_bone);
    library.method("moved(bone, offset)", "A copy with a bone, and all under it, moved in the model's space.", moved);
    library.method(
        "turned(bone, turn)",
        "A copy with a bone, and all under it, turned about the model's axes.",
        turned,
    );
    let doc = "The same pose for another skeleton. Bones go by name, and those that it lacks are at rest.";
    library.method("retarget(skeleton)", doc, retarget);
}

fn sample<'a>(mut context: Context<'a>, clip: &'a Clip, time: f64, looping: bool) -> Result<impl Output, Fault> {
    let time = if looping { clip.looped(finite("time", time)?) } else { finite("time", time)? };
    context.spend(clip.keys.base.len() * BONE_WORK)?;
    let skeleton = context.asset::<Skeleton>(clip.skeleton.path())?;
    Ok(new_pose(move |to| {
        write_pose(
            to,
            |to| skeleton.write(to),
            &clip.keys.base,
            |bones| {
                clip.sample_over_base(time, bones);
                Ok(())
            },
        )
    }))
}

fn sample_phase<'a>(context: Context<'a>, clip: &'a Clip, phase: f64) -> Result<impl Output, Fault> {
    sample(context, clip, finite("phase", phase)? * clip.duration, true)
}

fn rest_pose(mut context: Context, skeleton: Shared<Skeleton>) -> Result<impl Output + use<>, Fault> {
    context.spend(skeleton.borrow()?.rest().len() * BONE_WORK)?;
    Ok(new_pose(move |to| write_pose(to, |to| skeleton.write(to), skeleton.borrow()?.rest(), |_| Ok(()))))
}

fn ask<R>(
    mut context: Context,
    pose: InPlace<Pose>,
    name: &str,
    answer: impl FnOnce(&Skeleton, &[Bone], usize) -> R,
) -> Result<R, Fault> {
    let pose = Posed::read(&mut context, pose.0)?;
    Ok(answer(&pose.skeleton, pose.bones, pose.skeleton.bone(name)?))
}

fn model_rotation(skeleton: &Skeleton, bones: &[Bone], bone: Option<usize>) -> DQuat {
    skeleton.ancestry(bone).fold(DQuat::IDENTITY, |below, bone| bones[bone].rotation * below)
}

/// A copy in which `change` has been made about one bone.
pub(super) fn edit<'a>(
    mut context: Context<'a>,
    pose: InPlace<'a, Pose>,
    name: &'a str,
    change: impl FnOnce(&Skeleton, &mut [Bone], usize) -> Result<(), Fault>,
) -> Result<impl Output, Fault> {
    Ok(Posed::read(&mut context, pose.0)?.changed(move |skeleton, bones| change(skeleton, bones, skeleton.bone(name)?)))
}

fn with_bone<'a>(
    context: Context<'a>,
    pose: InPlace<'a, Pose>,
    name: &'a str,
    new: Bone,
) -> Result<impl Output, Fault> {
    edit(context, pose, name, move |_, bones, bone| {
        bones[bone] = new;
        Ok(())
    })
}

fn moved<'a>(
    context: Context<'a>,
    pose: InPlace<'a, Pose>,
    name: &'a str,
    offset: DVec3,
) -> Result<impl Output, Fault> {
    edit(context, pose, name, move |skeleton, bones, bone| {
        let offset = skeleton.to_model(bones, skeleton.parents()[bone]).inverse().transform_vector3(offset);
        // Under a parent that is scaled to nothing, no offset shows.
        bones[bone].position += if offset.is_finite() { offset } else { DVec3::ZERO };
        Ok(())
    })
}

fn turned<'a>(context: Context<'a>, pose: InPlace<'a, Pose>, name: &'a str, turn: DQuat) -> Result<impl Output, Fault> {
    edit(context, pose, name, move |skeleton, bones, bone| {
        let parent = model_rotation(skeleton, bones, skeleton.parents()[bone]);
        bones[bone].rotation = parent.conjugate() * turn * parent * bones[bone].rotation;
        Ok(())
    })
}

fn retarget<'a>(
    mut context: Context<'a>,
    pose: InPlace<'a, Pose>,
    skeleton: Shared<Skeleton>,
) -> Result<impl Output, Fault> {
    let bones = Posed::read(&mut context, pose.0)?.fitted(&*skeleton.borrow()?)?;
    context.spend(bones.len() * BONE_WORK)?;
    Ok(new_pose(move |to| write_pose(to, |to| skeleton.write(to), &bones, |_| Ok(()))))
}
