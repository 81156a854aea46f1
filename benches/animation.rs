//! `cargo bench --bench animation`: a frame of 1,000 characters of 30 bones, each blending three clips in a script.

#[path = "../examples/animation/rig/glb.rs"]
mod glb;
#[allow(dead_code, reason = "this benchmark starts no command")]
mod support;

use std::collections::HashMap;
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use glb::{Channel, Glb};
use serde_json::json;
use versa_runtime::animation::Animator;
use versa_runtime::glam::{DQuat, DVec3};
use versa_runtime::{Error, Program, Registry};

const SCRIPT: &str = include_str!("support/crowd.vs");
const CHARACTERS: usize = 1000;
const BONES: usize = 30;
const FRAMES: usize = 300;

/// What the clips animate.
#[derive(Clone, Copy, PartialEq)]
enum Keys {
    Rotations,
    Everything,
    Cubic,
    Uneven,
}

fn main() -> ExitCode {
    support::main(|_| {
        println!("| Clips | Script | Median ms | 95th percentile |\n|---|---|--:|--:|");
        let everything = "position, rotation and scale of every bone";
        for (keys, title, machine, script) in [
            (Keys::Rotations, "every rotation, and the root's position", "Blender", "`blend`"),
            (Keys::Everything, everything, "Blender", "`blend`"),
            (Keys::Everything, everything, "Strafer", "`blend_2d`"),
            (Keys::Everything, everything, "Fader", "`blend`, always fading"),
            (Keys::Cubic, "the same, with cubic keys", "Blender", "`blend`"),
            (Keys::Uneven, "every rotation, each with uneven times of its own", "Blender", "`blend`"),
        ] {
            let times = time_frames(keys, machine).map_err(|error| error.to_string())?;
            println!("| {title} | {script} | {:.2} | {:.2} |", times[FRAMES / 2], times[FRAMES * 95 / 100]);
        }
        Ok(())
    })
}

/// The milliseconds of each frame, in rising order. A frame includes reading every final pose, as a game would.
fn time_frames(keys: Keys, machine: &str) -> Result<Vec<f64>, Error> {
    let mut registry = Registry::standard();
    registry.files(HashMap::from([("crowd.glb".to_owned(), model(keys))]));
    let mut world = Program::from_text("crowd.vs", SCRIPT, &registry)?.world()?;
    let crowd = (0..CHARACTERS).map(|_| world.spawn(machine, &[])).collect::<Result<Vec<_>, _>>()?;
    let (mut times, mut bones) = (Vec::new(), Vec::new());
    for _ in 0..FRAMES + 10 {
        let start = Instant::now();
        world.tick(1.0 / 60.0)?;
        for &character in &crowd {
            world.component(character, |animator: &mut Animator| animator.final_pose(black_box(&mut bones)))?;
        }
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    assert!(world.fault_count() == 0 && bones.len() == BONES && bones[1].rotation != DQuat::IDENTITY);
    times.drain(..10);
    times.sort_by(f64::total_cmp);
    Ok(times)
}

/// Three clips of 30 keys a second, in which each bone swings up to 45° about an axis of its own.
fn model(keys: Keys) -> Vec<u8> {
    let (mut file, mut random) = (Glb::default(), fastrand::Rng::with_seed(1));
    let children = |bone: usize| (2 * bone + 1..=2 * bone + 2).filter(|&child| child < BONES).collect::<Vec<_>>();
    file.nodes = (0..BONES).map(|bone| json!({ "translation": [0, 0.2, 0], "children": children(bone) })).collect();
    for (name, seconds) in [("A", 2.0), ("B", 1.0), ("C", 0.8)] {
        let mut channels = Vec::new();
        for (node, path) in (0..BONES).flat_map(|node| ["rotation", "translation", "scale"].map(|path| (node, path))) {
            if matches!(keys, Keys::Rotations | Keys::Uneven)
                && path != "rotation"
                && (node, path) != (0, "translation")
            {
                continue;
            }
            let is_kept = |&key: &u32| keys != Keys::Uneven || key == 0 || random.bool();
            let times: Vec<f64> =
                (0..=(seconds * 30.0) as u32).filter(is_kept).map(|key| f64::from(key) / 30.0).collect();
            let (axis, lag) = ((DVec3::from(std::array::from_fn(|_| random.f64())) - 0.5).normalize(), random.f64());
            let value = |time: &f64| {
                let swing = axis * ((time / seconds + lag) * std::f64::consts::TAU).sin();
                let value = match path {
                    "rotation" => DQuat::from_scaled_axis(swing * 45_f64.to_radians()).to_array().to_vec(),
                    _ => (DVec3::ONE + swing * 0.1).to_array().to_vec(),
                };
                let slope = vec![0.0; if keys == Keys::Cubic { value.len() } else { 0 }];
                [slope.clone(), value, slope].concat()
            };
            let interpolation = if keys == Keys::Cubic { "CUBICSPLINE" } else { "LINEAR" };
            channels.push(Channel { node, path, interpolation, values: times.iter().flat_map(value).collect(), times });
        }
        file.animation(name, &channels);
    }
    file.into_bytes()
}
