//! Keys, and sampling them by the rules of glTF 2.0.

use std::sync::Arc;

use glam::{DQuat, DVec3, DVec4, Vec3, Vec4};
use gltf::animation::Interpolation;

use super::bone::NearMix;
use super::{Bone, Skeleton};
use crate::{Asset, Reflect};

/// One animation of a glTF file, loaded as `"hero.glb#Walk" as Clip`.
#[derive(Reflect, Clone)]
#[versa(asset)]
pub struct Clip {
    /// Its name in the file.
    pub name: Arc<str>,
    /// The time of its last key, in seconds.
    pub duration: f64,
    /// The bones of its file.
    pub skeleton: Asset<Skeleton>,
    #[versa(skip)]
    pub(super) keys: Arc<Keys>,
}

pub(super) struct Keys {
    /// Its place among the file's clips.
    pub index: usize,
    /// The rest pose, with whatever the clip sets and never changes.
    pub base: Vec<Bone>,
    pub tracks: Vec<Track>,
    pub events: Vec<(f64, Arc<str>)>,
}

/// The channels that have the same times and interpolation, so that one search serves them all.
pub(super) struct Track {
    pub times: Vec<f32>,
    pub interpolation: Interpolation,
    /// The bones whose rotations, positions and scales it holds.
    pub bones: [Vec<usize>; 3],
    /// A row for each key, with those values in that order. A cubic key has three: its slope in, its value and its
    /// slope out.
    pub rows: Vec<f32>,
}

impl Clip {
    /// Fills `bones`, which are as many as its skeleton has, with the pose at a time. The ends hold.
    pub fn sample(&self, time: f64, bones: &mut [Bone]) {
        bones.copy_from_slice(&self.keys.base);
        self.sample_over_base(time, bones);
    }

    pub(super) fn sample_over_base(&self, time: f64, bones: &mut [Bone]) {
        self.keys.tracks.iter().for_each(|track| track.sample(time, bones));
    }

    /// A time that has gone past an end, as it comes round again.
    pub(super) fn looped(&self, time: f64) -> f64 {
        // Whole rounds come off first, as a remainder takes the longer the more of them there are.
        let rounds = (time / self.duration) as i64 as f64;
        if self.duration > 0.0 { crate::library::wrap(time - rounds * self.duration, 0.0, self.duration) } else { 0.0 }
    }

    /// Whether they are one animation of one file, however their paths name it.
    pub(super) fn is(&self, other: &Clip) -> bool {
        self.keys.index == other.keys.index && self.skeleton.path() == other.skeleton.path()
    }
}

impl Track {
    /// How many keys are at or before the time. Keys are nearly always evenly spaced, so a guess comes first.
    #[inline]
    fn keys_passed(&self, time: f32) -> usize {
        let (times, last) = (&self.times[..], self.times.len() - 1);
        let guess = ((time - times[0]) / (times[last] - times[0]) * last as f32) as usize;
        if guess < last && times[guess] <= time && time < times[guess + 1] {
            return guess + 1;
        }
        times.partition_point(|&key| key <= time)
    }

    pub fn sample(&self, time: f64, bones: &mut [Bone]) {
        // Keys are in single precision, so 0.1 has reached a key at 0.1 only once it is too.
        let passed = self.keys_passed(time as f32);
        let key = passed.saturating_sub(1);
        let is_between = passed > 0 && passed < self.times.len() && self.times[key] != time as f32;
        let progress = || {
            let (from, to) = (f64::from(self.times[key]), f64::from(self.times[key + 1]));
            ((time - from) / (to - from), to - from)
        };
        match (self.interpolation, is_between) {
            (Interpolation::Linear, true) => {
                let mix = NearMix::at(progress().0);
                self.apply([key, key + 1], bones, |[a, b]| mix.key_rotation(a, b), |[a, b]| mix.vector(a, b));
            }
            (Interpolation::CubicSpline, true) => {
                let (t, span) = progress();
                let (arrived, left) = (t * t * (3.0 - 2.0 * t), 1.0 - t);
                let w = [1.0 - arrived, span * t * left * left, -span * t * t * left, arrived];
                let rotation = |keys: [Vec4; 4]| unit((0..4).map(|at| keys[at].as_dvec4() * w[at]).sum());
                let rows = [1, 2, 3, 4].map(|row| 3 * key + row);
                self.apply(rows, bones, rotation, |[a, b, c, d]| a * w[0] + b * w[1] + c * w[2] + d * w[3]);
            }
            (Interpolation::CubicSpline, false) => self.apply([3 * key + 1], bones, |[a]| unit(a.as_dvec4()), |[a]| a),
            _ => self.apply([key], bones, |[a]| DQuat::from_vec4(a.as_dvec4()), |[a]| a),
        }
    }

    /// Sets each channel's bone to what its values in these rows make.
    #[inline(always)]
    fn apply<const N: usize>(
        &self,
        rows: [usize; N],
        bones: &mut [Bone],
        rotation: impl Fn([Vec4; N]) -> DQuat,
        vector: impl Fn([DVec3; N]) -> DVec3,
    ) {
        let [rotated, moved, scaled] = &self.bones;
        let (quats, width) = (4 * rotated.len(), 4 * rotated.len() + 3 * (moved.len() + scaled.len()));
        let rows = rows.map(|row| self.rows[row * width..][..width].split_at(quats));
        let (rotations, vectors) =
            (rows.map(|row| &row.0.as_chunks::<4>().0[..rotated.len()]), rows.map(|row| row.1.as_chunks::<3>().0));
        for (at, &bone) in rotated.iter().enumerate() {
            bones[bone].rotation = rotation(std::array::from_fn(|row| Vec4::from(rotations[row][at])));
        }
        let vector = |at: usize| vector(std::array::from_fn(|row| Vec3::from(vectors[row][at]).as_dvec3()));
        moved.iter().enumerate().for_each(|(at, &bone)| bones[bone].position = vector(at));
        scaled.iter().enumerate().for_each(|(at, &bone)| bones[bone].scale = vector(moved.len() + at));
    }
}

pub(super) fn unit(components: DVec4) -> DQuat {
    DQuat::from_vec4(components.normalize_or(DVec4::W))
}
