//! The nodes of a blend tree. Each result has the skeleton of the first pose, and the others are matched to it by name.

use glam::{DQuat, DVec2, DVec3};
use smallvec::{SmallVec, smallvec};
use versa_lang::schema::DefaultValue;

use super::bone::{self, FarMix};
use super::pose::{BONE_WORK, Posed, finite, new_pose, write_pose};
use super::{Bone, Clip, Pose, Skeleton};
use crate::library::{invalid, one_each};
use crate::registry::{Category, Context, InPlace, Output};
use crate::{Fault, Reflect, Shared};

type Poses<'a> = InPlace<'a, Vec<Pose>>;
type Clips<'a> = InPlace<'a, Vec<Shared<Clip>>>;

/// One for each point of a blend space.
type Weights = SmallVec<[f64; 32]>;

pub(super) fn register(library: &mut Category) {
    let whole = || DefaultValue::Float(1.0);
    library.function(
        "blend(a, b, t)",
        "The pose that is the fraction `t`, kept from 0 to 1, of the way to `b`.",
        blend,
    );
    let doc = "As `blend`, with `t` times each bone's weight in a mask, such as `skeleton.mask(\"Spine\")`.";
    library.function("blend_masked(a, b, mask, t)", doc, blend_masked).default("t", whole());
    let doc = "`base`, plus the way in which `pose` differs from `reference`, times `weight`.";
    library.function("blend_additive(base, pose, reference, weight)", doc, blend_additive).default("weight", whole());
    let doc = "With a point on a line for each pose or clip, the blend of the two on either side of `at`. \
        Clips are sampled as by `sample_phase`, and only if they count.";
    library.function("blend_1d(poses, points, at)", doc, poses_in::<f64>);
    library.function("blend_1d(clips, points, at, phase)", doc, clips_in::<f64>);
    let doc = "As `blend_1d`, with points anywhere on a plane. Those around `at` count.";
    library.function("blend_2d(poses, points, at)", doc, poses_in::<DVec2>);
    library.function("blend_2d(clips, points, at, phase)", doc, clips_in::<DVec2>);
}

fn blend<'a>(
    mut context: Context<'a>,
    a: InPlace<'a, Pose>,
    b: InPlace<'a, Pose>,
    t: f64,
) -> Result<impl Output, Fault> {
    let (a, b, t) = (Posed::read(&mut context, a.0)?, Posed::read(&mut context, b.0)?, finite("fraction", t)?);
    Ok(a.changed(move |skeleton, bones| b.fitted(skeleton).map(|b| bone::blend(bones, &b, t))))
}

fn blend_masked<'a>(
    mut context: Context<'a>,
    a: InPlace<'a, Pose>,
    b: InPlace<'a, Pose>,
    mask: &'a [f64],
    t: f64,
) -> Result<impl Output, Fault> {
    let (a, b, t) = (Posed::read(&mut context, a.0)?, Posed::read(&mut context, b.0)?, finite("fraction", t)?);
    one_each("weight in a mask", mask.len(), "bone", a.bones.len())?;
    Ok(a.changed(move |skeleton, bones| {
        for ((own, other), weight) in bones.chunks_mut(1).zip(b.fitted(skeleton)?.chunks(1)).zip(mask) {
            bone::blend(own, other, weight * t);
        }
        Ok(())
    }))
}

fn blend_additive<'a>(
    mut context: Context<'a>,
    base: InPlace<'a, Pose>,
    pose: InPlace<'a, Pose>,
    reference: InPlace<'a, Pose>,
    weight: f64,
) -> Result<impl Output, Fault> {
    let [base, pose, reference] = [base, pose, reference].map(|pose| Posed::read(&mut context, pose.0));
    let (pose, reference, weight) = (pose?, reference?, finite("weight", weight)?);
    Ok(base?.changed(move |skeleton, bones| {
        let (pose, reference, mix) = (pose.fitted(skeleton)?, reference.fitted(skeleton)?, FarMix::at(weight));
        for (bone, (pose, reference)) in bones.iter_mut().zip(pose.iter().zip(reference.iter())) {
            let (turn, growth) = (reference.rotation.conjugate() * pose.rotation, pose.scale / reference.scale);
            let is_between = (0.0..=1.0).contains(&weight);
            bone.rotation *=
                if is_between { mix.rotation(DQuat::IDENTITY, turn) } else { DQuat::IDENTITY.slerp(turn, weight) };
            bone.position += (pose.position - reference.position) * weight;
            bone.scale *= mix.vector(DVec3::ONE, DVec3::select(growth.is_finite_mask(), growth, DVec3::ONE));
        }
        Ok(())
    }))
}

/// A place in a blend space.
trait Point: Copy + std::fmt::Display {
    fn is_finite(self) -> bool;

    /// How much each point counts at `at`. They need not add up to 1, and at least one is above 0.
    fn weights(context: &mut Context, points: &[Self], at: Self) -> Result<Weights, Fault>;
}

impl Point for f64 {
    fn is_finite(self) -> bool {
        f64::is_finite(self)
    }

    fn weights(_: &mut Context, points: &[f64], at: f64) -> Result<Weights, Fault> {
        let (all, mut weights): (_, Weights) = (points.iter().copied().zip(0_usize..), smallvec![0.0; points.len()]);
        let below = all.clone().filter(|point| point.0 <= at).max_by(|a, b| a.0.total_cmp(&b.0));
        let above = all.filter(|point| point.0 > at).min_by(|a, b| a.0.total_cmp(&b.0));
        match (below, above) {
            (Some(below), Some(above)) => (weights[below.1], weights[above.1]) = (above.0 - at, at - below.0),
            _ => below.or(above).into_iter().for_each(|nearest| weights[nearest.1] = 1.0),
        }
        Ok(weights)
    }
}

/// Gradient bands, from Rune Skovbo Johansen's "Automated Semi-Procedural Animation for Character Locomotion": a
/// point's weight falls from 1 to 0 on the way to each other point, and the least of those counts.
impl Point for DVec2 {
    fn is_finite(self) -> bool {
        DVec2::is_finite(self)
    }

    fn weights(context: &mut Context, points: &[DVec2], at: DVec2) -> Result<Weights, Fault> {
        context.spend(points.len().saturating_mul(points.len()))?;
        let weight = |&point: &DVec2| {
            let ways = points.iter().map(|&other| other - point).filter(|way| *way != DVec2::ZERO);
            ways.map(|way| 1.0 - (at - point).dot(way) / way.length_squared()).fold(1.0, f64::min).max(0.0)
        };
        Ok(points.iter().map(weight).collect())
    }
}

fn weights<P: Point>(context: &mut Context, count: usize, points: &[P], at: P) -> Result<Weights, Fault> {
    one_each("point", points.len(), "pose or clip", count)?;
    context.spend(count)?;
    match points.iter().chain([&at]).find(|point| !point.is_finite()) {
        _ if count == 0 => Err(invalid("a blend space needs at least one point")),
        Some(point) => Err(invalid(format_args!("a place in a blend space must be finite, and this is {point}"))),
        None => P::weights(context, points, at),
    }
}

/// Calls `add` for each index that counts, with its share of all the weight so far. The first gets 1.
fn accumulate(weights: &[f64], mut add: impl FnMut(usize, f64) -> Result<(), Fault>) -> Result<(), Fault> {
    let mut total = 0.0;
    weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0).try_for_each(|(index, weight)| {
        total += weight;
        add(index, weight / total)
    })
}

fn poses_in<'a, P: Point>(
    mut context: Context<'a>,
    poses: Poses<'a>,
    points: &[P],
    at: P,
) -> Result<impl Output + use<'a, P>, Fault> {
    let weights = weights(&mut context, poses.0.length()?, points, at)?;
    Ok(Posed::read(&mut context, poses.0.element(0)?)?.changed(move |skeleton, bones| {
        accumulate(&weights, |index, share| {
            let pose = Posed::read(&mut context, poses.0.element(index)?)?;
            pose.fitted(skeleton).map(|pose| bone::blend(bones, &pose, share))
        })
    }))
}

fn clips_in<'a, P: Point>(
    mut context: Context<'a>,
    clips: Clips<'a>,
    points: &[P],
    at: P,
    phase: f64,
) -> Result<impl Output + use<'a, P>, Fault> {
    let (weights, phase) = (weights(&mut context, clips.0.length()?, points, at)?, finite("phase", phase)?);
    let clip = move |index| clips.0.element(index)?.borrow::<Clip>();
    let first = clip(0)?;
    let owner = context.asset::<Skeleton>(first.skeleton.path())?;
    let mut mix = move |skeleton: &Skeleton, bones: &mut [Bone]| {
        let mut sampled = SmallVec::<[Bone; 256]>::new();
        accumulate(&weights, |index, share| {
            let clip = clip(index)?;
            context.spend((bones.len() + clip.keys.base.len()) * BONE_WORK)?;
            let time = clip.looped(phase * clip.duration);
            if share == 1.0 && skeleton.is_like(&clip.skeleton) {
                clip.sample(time, bones);
                return Ok(());
            }
            sampled.clear();
            sampled.extend_from_slice(&clip.keys.base);
            clip.sample_over_base(time, &mut sampled);
            skeleton.fit(&clip.skeleton, &sampled).map(|pose| bone::blend(bones, &pose, share))
        })
    };
    Ok(new_pose(move |to| {
        write_pose(to, |to| owner.write(to), first.skeleton.rest(), |bones| mix(&first.skeleton, bones))
    }))
}
