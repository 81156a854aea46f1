//! Turns an animation's channels into the tracks of a clip.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use gltf::animation::Interpolation;
use gltf::json::animation::Sampler;
use gltf::json::validation::Checked::Valid;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::accessors::Data;
use super::{Outcome, at};
use crate::Asset;
use crate::animation::clip::{Keys, Track, unit};
use crate::animation::{Bone, Clip, Skeleton};

/// The gltf crate's own type refuses a channel with no node, which the specification says to pass over.
#[derive(Deserialize)]
pub(super) struct Animation {
    pub name: Option<String>,
    channels: Vec<Channel>,
    samplers: Vec<Sampler>,
    #[serde(default)]
    extras: serde_json::Value,
}

#[derive(Deserialize)]
struct Channel {
    sampler: usize,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: String,
}

/// In the order of a track's rows, with the numbers in each.
const PROPERTIES: [(&str, usize); 3] = [("rotation", 4), ("translation", 3), ("scale", 3)];

/// The channels of one track so far: for each property, the bones with their values.
struct Gathered {
    times: Vec<f32>,
    interpolation: Interpolation,
    channels: [Vec<(usize, Vec<f32>)>; 3],
}

impl Channel {
    /// The node and the property, unless it animates something else, such as morph weights.
    fn moves(&self) -> Option<(usize, usize)> {
        self.target.node.zip(PROPERTIES.iter().position(|property| property.0 == self.target.path))
    }
}

impl Animation {
    pub fn moved_nodes(&self) -> impl Iterator<Item = usize> {
        self.channels.iter().filter_map(|channel| Some(channel.moves()?.0))
    }

    pub fn clip(
        &self,
        index: usize,
        data: &mut Data,
        skeleton: &Asset<Skeleton>,
        bone_of_node: &[Option<usize>],
    ) -> Outcome<Clip> {
        data.count(size_of_val(skeleton.rest()) / size_of::<f32>())?;
        let (mut base, mut duration) = (skeleton.rest().to_vec(), 0_f32);
        let (mut tracks, mut by_times, mut targets) = (Vec::new(), FxHashMap::default(), FxHashSet::default());
        for channel in &self.channels {
            let sampler = at(&self.samplers, channel.sampler, "sampler")?;
            let faulty = |problem: &str| format!("sampler {} {problem}", channel.sampler);
            let times = data.floats(sampler.input.value(), 1)?;
            if !times.is_sorted() {
                return Err(faulty("has times that go backward"));
            }
            duration = duration.max(times[times.len() - 1]);
            let Some((bone, property)) = channel.moves().and_then(|(node, it)| Some((bone_of_node[node]?, it))) else {
                continue;
            };
            let (name, width) = PROPERTIES[property];
            if !targets.insert((bone, property)) {
                return Err(format!("two channels set the {name} of {:?}", skeleton.names()[bone]));
            }
            let Valid(interpolation) = sampler.interpolation else {
                return Err(faulty("has an unknown interpolation"));
            };
            let is_cubic = interpolation == Interpolation::CubicSpline;
            let mut values = data.floats(sampler.output.value(), width)?;
            if values.len() != times.len() * width * if is_cubic { 3 } else { 1 } {
                return Err(faulty(&format!("has {} values for {} times", values.len() / width, times.len())));
            }
            // Rounding, above all to integers, leaves a rotation a little off length 1.
            if width == 4 && !is_cubic {
                for key in values.as_chunks_mut::<4>().0 {
                    *key = unit(Vec4::from(*key).as_dvec4()).as_quat().to_array();
                }
            }
            if let Some(value) = constant(&values, width, is_cubic) {
                set(&mut base[bone], property, value);
                continue;
            }
            let key = (times.iter().map(|time| time.to_bits()).collect::<Vec<_>>(), interpolation as u8);
            let track = *by_times.entry(key).or_insert_with(|| {
                tracks.push(Gathered { times, interpolation, channels: Default::default() });
                tracks.len() - 1
            });
            tracks[track].channels[property].push((bone, values));
        }
        let tracks = merged(tracks.into_iter().map(Gathered::track).collect(), &base, data);
        let keys = Keys { index, base, tracks, events: self.events() };
        Ok(Clip {
            name: skeleton.clip_names()[index].as_str().into(),
            // The file's 0.8 should be a script's 0.8, and not 0.800000011920929.
            duration: duration.to_string().parse().unwrap_or(duration.into()),
            skeleton: skeleton.clone(),
            keys: Arc::new(keys),
        })
    }

    /// Extras belong to whoever wrote the file, so those of another form are no error.
    fn events(&self) -> Vec<(f64, Arc<str>)> {
        let events = self.extras["events"].as_array().into_iter().flatten();
        events.filter_map(|event| Some((event["time"].as_f64()?, event["name"].as_str()?.into()))).collect()
    }
}

/// Optimisers leave each channel with times of its own, and so a search of its own. A line or a slerp stays the same when
/// keys are added along it, so the linear tracks become one with all their times, unless that takes too much room.
fn merged(tracks: Vec<Track>, base: &[Bone], data: &mut Data) -> Vec<Track> {
    const MOST_GROWTH: usize = 8;
    let has_no_jumps =
        |track: &Track| track.interpolation == Interpolation::Linear && track.times.is_sorted_by(|a, b| a < b);
    let (linear, mut others): (Vec<_>, Vec<_>) = tracks.into_iter().partition(has_no_jumps);
    let mut times: Vec<f32> = linear.iter().flat_map(|track| &track.times).copied().collect();
    times.sort_by(f32::total_cmp);
    times.dedup();
    let size = times.len() * linear.iter().map(|track| track.rows.len() / track.times.len()).sum::<usize>();
    let old_size: usize = linear.iter().map(|track| track.rows.len()).sum();
    if linear.len() < 2 || size > old_size * MOST_GROWTH || !data.can_spare(size) {
        others.extend(linear);
        return others;
    }
    let bones =
        [0, 1, 2].map(|property| linear.iter().flat_map(|track| &track.bones[property]).copied().collect::<Vec<_>>());
    let (mut pose, mut rows) = (base.to_vec(), Vec::with_capacity(size));
    for &time in &times {
        linear.iter().for_each(|track| track.sample(time.into(), &mut pose));
        rows.extend(bones[0].iter().flat_map(|&bone| pose[bone].rotation.as_quat().to_array()));
        rows.extend(bones[1].iter().flat_map(|&bone| pose[bone].position.as_vec3().to_array()));
        rows.extend(bones[2].iter().flat_map(|&bone| pose[bone].scale.as_vec3().to_array()));
    }
    others.push(Track { times, interpolation: Interpolation::Linear, bones, rows });
    others
}

/// The value of a channel that never changes. Exporters write many such.
fn constant(values: &[f32], width: usize, is_cubic: bool) -> Option<&[f32]> {
    let value = &values[if is_cubic { width } else { 0 }..][..width];
    let is_same = |(row, key): (usize, &[f32])| {
        if is_cubic && row % 3 != 1 { key.iter().all(|&it| it == 0.0) } else { key == value }
    };
    values.chunks_exact(width).enumerate().all(is_same).then_some(value)
}

fn set(bone: &mut Bone, property: usize, value: &[f32]) {
    match PROPERTIES[property].0 {
        "rotation" => bone.rotation = unit(Vec4::from_slice(value).as_dvec4()),
        "translation" => bone.position = Vec3::from_slice(value).as_dvec3(),
        _ => bone.scale = Vec3::from_slice(value).as_dvec3(),
    }
}

impl Gathered {
    fn track(self) -> Track {
        let Gathered { times, interpolation, channels } = self;
        let mut rows = Vec::with_capacity(channels.iter().flatten().map(|channel| channel.1.len()).sum());
        for row in 0..times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 } {
            for (channels, (_, width)) in channels.iter().zip(PROPERTIES) {
                channels.iter().for_each(|(_, values)| rows.extend_from_slice(&values[row * width..][..width]));
            }
        }
        Track { times, interpolation, bones: channels.map(|it| it.iter().map(|channel| channel.0).collect()), rows }
    }
}
