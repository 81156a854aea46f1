//! One bone's place in its parent, and mixing two.

use glam::{DAffine3, DQuat, DVec2, DVec3, Vec4, Vec4Swizzles};

use crate::Reflect;
use crate::reflect::AllFloats;

/// Where a bone is in its parent.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Bone {
    /// Its offset from the parent.
    pub position: DVec3,
    /// How it is turned.
    pub rotation: DQuat,
    /// Its size along its own axes.
    pub scale: DVec3,
}

// SAFETY: it is ten floats in the order of its fields.
unsafe impl AllFloats for Bone {}

impl Bone {
    /// What takes a point from the bone's space to its parent's.
    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.position)
    }

    pub(super) fn transform_point(&self, point: DVec3) -> DVec3 {
        self.position + self.rotation * (self.scale * point)
    }
}

/// A fraction from 0 to 1 of the way between two bones, with what all the bones of a pose can share.
///
/// The weights of a slerp, `sin(t θ) / sin θ`, are a power series in `cos θ - 1` whose terms depend only on `t` (David
/// Eberly, "A Fast and Accurate Algorithm for Computing SLERP"). It needs no trigonometry, and is good to 2e-7 here.
pub(super) struct Mix<const PAIRS: usize> {
    t: f64,
    /// The terms after the first, two at a time, for both weights.
    series: [Vec4; PAIRS],
}

/// For keys, which are close together.
pub(super) type NearMix = Mix<2>;

/// For poses, which may be far apart.
pub(super) type FarMix = Mix<6>;

impl<const PAIRS: usize> Mix<PAIRS> {
    /// The least cosine for which that many terms are enough.
    const REACH: f32 = if PAIRS < 6 { 0.92 } else { 0.4 };

    #[inline(always)]
    pub fn at(t: f64) -> Self {
        let (first, mut term) = (DVec2::new(1.0 - t, t), DVec2::new(1.0 - t, t));
        let mut next = |index| {
            term *= ratio(first, index);
            term.as_vec2()
        };
        Mix { t, series: std::array::from_fn(|pair| Vec4::from((next(2 * pair + 1), next(2 * pair + 2)))) }
    }

    #[inline(always)]
    pub fn vector(&self, from: DVec3, to: DVec3) -> DVec3 {
        from + (to - from) * self.t
    }

    /// What the two weights have above `1 - t` and `t`, twice over. Each lane of `cosine` has its size.
    #[inline(always)]
    fn excess(&self, cosine: Vec4) -> Vec4 {
        if cosine.x < Self::REACH {
            return all_terms(self.t, cosine.x);
        }
        let x = cosine - 1.0;
        let square = x * x;
        let sums = self.series.iter().rev().copied().reduce(|sum, terms| sum * square + terms).unwrap_or_default();
        sums.xyxy() * x + sums.zwzw() * square
    }

    #[inline(always)]
    pub fn rotation(&self, from: DQuat, to: DQuat) -> DQuat {
        let cosine = from.dot(to);
        let weights = DVec2::new(1.0 - self.t, self.t) + self.excess(Vec4::splat(cosine.abs() as f32)).xy().as_dvec2();
        from * weights.x + to * weights.y.copysign(cosine)
    }

    /// The same for two keys, in their own precision.
    #[inline(always)]
    pub fn key_rotation(&self, from: Vec4, to: Vec4) -> DQuat {
        // Added by hand, the dot product has the same bits on every processor.
        let pairs = from * to + (from * to).zwxy();
        let cosine = pairs + pairs.yxwz();
        let weights = DVec2::new(1.0 - self.t, self.t).as_vec2();
        let weights = Vec4::from((weights, weights)) + self.excess(cosine.abs());
        DQuat::from_vec4((from * weights.xxxx() + to * weights.yyyy().copysign(cosine)).as_dvec4())
    }

    #[inline(always)]
    pub fn bone(&self, from: &Bone, to: &Bone) -> Bone {
        Bone {
            position: self.vector(from.position, to.position),
            rotation: self.rotation(from.rotation, to.rotation),
            scale: self.vector(from.scale, to.scale),
        }
    }
}

const MOST_TERMS: usize = 24;

#[cold]
#[inline(never)]
fn all_terms(t: f64, cosine: f32) -> Vec4 {
    let first = DVec2::new(1.0 - t, t);
    let add = |sum: DVec2, term| (sum + 1.0) * (ratio(first, term) * (f64::from(cosine) - 1.0));
    let excess = ((1..MOST_TERMS).rev().fold(DVec2::ZERO, add) * first).as_vec2();
    Vec4::from((excess, excess))
}

/// Each term of the series is this times the one before.
#[inline(always)]
fn ratio(t: DVec2, term: usize) -> DVec2 {
    const FACTORS: [(f64, f64); MOST_TERMS] = {
        let (mut factors, mut term) = ([(0.0, 0.0); MOST_TERMS], 1);
        while term < MOST_TERMS {
            factors[term] = ((term * term) as f64, 1.0 / (term * (2 * term + 1)) as f64);
            term += 1;
        }
        factors
    };
    (t * t - FACTORS[term].0) * FACTORS[term].1
}

/// Moves each bone the fraction `t` toward its twin.
pub(super) fn blend(bones: &mut [Bone], other: &[Bone], t: f64) {
    if t >= 1.0 {
        bones.iter_mut().zip(other).for_each(|(bone, other)| *bone = *other);
    } else if t > 0.0 {
        let mix = FarMix::at(t);
        bones.iter_mut().zip(other).for_each(|(bone, other)| *bone = mix.bone(bone, other));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_is_a_slerp_at_every_angle() {
        let (from, axis) = (DQuat::from_rotation_x(0.3), DVec3::new(1.0, 2.0, -2.0) / 3.0);
        for (degrees, t) in
            (0..180).flat_map(|degrees| (0..=10).map(move |t| (f64::from(degrees), f64::from(t) / 10.0)))
        {
            let turned = |t: f64| DQuat::from_axis_angle(axis, degrees.to_radians() * t) * from;
            for to in [turned(1.0), -turned(1.0)] {
                let key = |rotation: DQuat| Vec4::from(rotation.as_quat());
                for got in [FarMix::at(t).rotation(from, to), NearMix::at(t).key_rotation(key(from), key(to))] {
                    assert!(got.abs_diff_eq(turned(t), 2e-7), "{degrees}° at {t}");
                }
            }
        }
    }
}
