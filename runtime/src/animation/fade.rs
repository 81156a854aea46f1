//! Inertial blending. A fade keeps only how far the old pose was from the new one and how fast it moved, and lets that
//! gap die away. So the old source can stop at once, and a fade can start in the middle of another.

use glam::{DQuat, DVec3};

use super::Bone;
use crate::Reflect;

/// What an animator keeps from frame to frame. Scripts have no use for it, and snapshots save it.
#[derive(Reflect, Clone, Default)]
#[versa(default)]
pub(super) struct AnimatorMemory {
    /// The last pose from the clip or from `show`.
    source: Vec<Bone>,
    /// The one before that.
    earlier: Vec<Bone>,
    /// Seconds since `source` was set.
    age: f64,
    /// Seconds from `earlier` to `source`, or 0 if there was a cut between them.
    interval: f64,
    /// The fade's length in seconds, or 0 if there is none.
    duration: f64,
    /// How much of it has passed.
    elapsed: f64,
    /// In how many frames it has seen its new source, up to 2.
    sightings: u8,
    /// For each bone, the gap in position, rotation and scale when the fade began.
    gaps: Vec<DVec3>,
    /// How fast each gap was growing.
    rates: Vec<DVec3>,
    /// What `adjust` gave in this frame.
    pub adjusted: Vec<Bone>,
    /// Whether the pose comes from `show`.
    pub is_shown: bool,
    /// The time of the clip that `source` is of.
    pub sampled_at: Option<f64>,
    /// Whether the clip has moved on since `play`.
    pub has_moved: bool,
}

/// What takes `from` to `to`. The turn is its axis times the tangent of a quarter of its angle, which is nearly linear
/// up to a half turn and needs no trigonometry.
fn difference(from: &Bone, to: &Bone) -> [DVec3; 3] {
    let turn = to.rotation * from.rotation.conjugate();
    [to.position - from.position, turn.xyz() / (turn.w + turn.w.signum()), to.scale - from.scale]
}

#[inline(always)]
fn weighted(a: &[DVec3; 3], b: &[DVec3; 3], [of_a, of_b]: [f64; 2]) -> [DVec3; 3] {
    [a[0] * of_a + b[0] * of_b, a[1] * of_a + b[1] * of_b, a[2] * of_a + b[2] * of_b]
}

/// The nearest rate at which a gap closes without swinging past the new pose, or far from it.
fn limited(rate: DVec3, gap: DVec3, seconds: f64) -> DVec3 {
    rate.clamp_length_max(3.0 * gap.length() / seconds)
}

#[inline(always)]
fn displace(bone: &mut Bone, [offset, turn, growth]: [DVec3; 3]) {
    let square = turn.length_squared();
    bone.rotation = DQuat::from_vec4((turn * 2.0).extend(1.0 - square) * (1.0 + square).recip()) * bone.rotation;
    (bone.position, bone.scale) = (bone.position + offset, bone.scale + growth);
}

impl AnimatorMemory {
    /// The most that it holds for each bone.
    pub const BYTES_A_BONE: usize = 3 * size_of::<Bone>() + 6 * size_of::<DVec3>();

    /// The pose before any fade; empty if there has been none.
    pub fn source(&self) -> &[Bone] {
        &self.source
    }

    /// Forgets poses that are of another skeleton, as after its file has changed.
    pub fn fit(&mut self, bones: usize) {
        if self.source.len() != bones && !self.source.is_empty() {
            *self = AnimatorMemory { is_shown: self.is_shown, has_moved: self.has_moved, ..AnimatorMemory::default() };
        }
        if self.adjusted.len() != bones {
            self.adjusted.clear();
        }
    }

    /// The seconds that the fade has yet to run.
    pub fn remaining(&self) -> f64 {
        (self.duration - self.elapsed).max(0.0)
    }

    pub fn pass(&mut self, seconds: f64) {
        self.adjusted.clear();
        // A source that has gone a frame with no new pose stands still.
        if self.sightings == 1 && self.age > 0.0 && self.duration > 0.0 {
            self.rates.iter_mut().zip(&self.gaps).for_each(|(rate, &gap)| *rate = limited(*rate, gap, self.duration));
            self.sightings = 2;
        }
        (self.age, self.elapsed) = (self.age + seconds, self.elapsed + seconds);
        if self.remaining() <= super::animator::TOLERANCE {
            (self.duration, self.elapsed) = (0.0, 0.0);
        }
    }

    /// Whether there is a fade that has seen its new source.
    fn has_gaps(&self) -> bool {
        self.duration > 0.0 && self.sightings > 0
    }

    /// What is left now of a gap of 1, and of a rate of 1. They follow a cubic that ends level at zero.
    fn left(&self) -> [f64; 2] {
        let t = self.elapsed / self.duration;
        [1.0 + 2.0 * t, self.elapsed].map(|factor| factor * (1.0 - t) * (1.0 - t))
    }

    /// How fast those two change.
    fn slopes(&self) -> [f64; 2] {
        let t = self.elapsed / self.duration;
        [-6.0 * t / self.duration, 1.0 - 3.0 * t].map(|factor| factor * (1.0 - t))
    }

    /// Adds what is left of the gap to a copy of the source.
    pub fn add_gap(&self, bones: &mut [Bone]) {
        if self.has_gaps() {
            let (left, gaps) = (self.left(), self.gaps.as_chunks().0.iter().zip(self.rates.as_chunks().0));
            bones.iter_mut().zip(gaps).for_each(|(bone, (gaps, rates))| displace(bone, weighted(gaps, rates, left)));
        }
    }

    /// Takes the pose as it is now, gap and all, as what the next source fades in from. With no seconds it is a cut.
    pub fn start_fade(&mut self, seconds: f64) {
        let is_waiting = self.duration > 0.0 && self.sightings == 0;
        if !is_waiting {
            // A pose from the last frame is still moving, and the fade counts from then. An older one stands still.
            let is_moving = self.interval > 0.0 && self.age <= 2.0 * self.interval;
            let (left, slopes) = if self.has_gaps() { (self.left(), self.slopes()) } else { Default::default() };
            self.gaps.resize(3 * self.source.len(), DVec3::ZERO);
            self.rates.resize(3 * self.source.len(), DVec3::ZERO);
            let gaps = self.gaps.as_chunks().0.iter().zip(self.rates.as_chunks_mut().0);
            for (index, (bone, (gaps, rates))) in self.source.iter_mut().zip(gaps).enumerate() {
                let step = self.earlier.get(index).filter(|_| is_moving).map(|earlier| difference(earlier, bone));
                displace(bone, weighted(gaps, rates, left));
                let closing = weighted(gaps, rates, slopes);
                *rates = step.map_or(closing, |step| weighted(&step, &closing, [1.0 / self.interval, 1.0]));
            }
            self.elapsed = if is_moving { self.age } else { 0.0 };
        }
        self.duration = if seconds > 0.0 && !self.source.is_empty() { seconds + self.elapsed } else { 0.0 };
        (self.sightings, self.interval, self.age) = (0, 0.0, 0.0);
    }

    /// Has `write` set the source anew with no time passing, unless a fade has measured its gap to it.
    pub fn correct_source(&mut self, write: impl FnOnce(&mut [Bone])) {
        if self.duration == 0.0 && !self.source.is_empty() {
            write(&mut self.source);
        }
    }

    /// Has `write` set the source, whose bones start as anything.
    pub fn set_source(&mut self, rest: &[Bone], write: impl FnOnce(&mut [Bone])) {
        let (is_first, is_new_frame) = (self.sightings == 0, self.age > 0.0);
        if is_first || is_new_frame {
            std::mem::swap(&mut self.source, &mut self.earlier);
            self.interval = if is_first { 0.0 } else { self.age };
        }
        if self.source.len() != rest.len() {
            rest.clone_into(&mut self.source);
        }
        write(&mut self.source);
        let changes = self.source.iter().zip(&self.earlier);
        match self.sightings {
            _ if self.duration == 0.0 => {}
            // `earlier` is the old pose, until the frame in which the new source was first seen is over.
            0 | 1 if is_first || !is_new_frame => {
                self.gaps.clear();
                self.gaps.extend(changes.flat_map(|(new, old)| difference(new, old)));
            }
            // Only now is the new source's own motion known, which is no part of the gap's.
            1 => {
                let steps = changes.flat_map(|(new, earlier)| difference(earlier, new));
                for ((gap, rate), step) in self.gaps.iter_mut().zip(&mut self.rates).zip(steps) {
                    *gap += step / self.age * (self.elapsed - self.age);
                    *rate = limited(*rate - step / self.age, *gap, self.duration);
                }
            }
            _ => {}
        }
        if is_first || is_new_frame {
            (self.sightings, self.age) = (if is_first { 1 } else { 2 }, 0.0);
        }
    }
}
