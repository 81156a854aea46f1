//! `cargo run --example rig` writes `hero.glb`: a stick figure that faces -z, and its clips.

mod glb;

use std::f64::consts::{PI, TAU};

use glb::{Channel, Glb};
use serde_json::json;
use versa_runtime::glam::{DQuat, DVec2};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/animation/hero.glb");

/// The length of a thigh, and of a shin.
const LIMB: f64 = 0.44;
const ANKLE_HEIGHT: f64 = 0.08;
const KEYS_A_SECOND: f64 = 30.0;

/// Each bone with its parent and its offset from that.
const BONES: [(&str, usize, [f64; 3]); 19] = [
    ("Root", 0, [0.0, 0.0, 0.0]),
    ("Hips", 0, [0.0, 2.0 * LIMB + ANKLE_HEIGHT, 0.0]),
    ("Spine", 1, [0.0, 0.1, 0.0]),
    ("Chest", 2, [0.0, 0.25, 0.0]),
    ("Head", 3, [0.0, 0.3, 0.0]),
    ("LeftThigh", 1, [-0.1, 0.0, 0.0]),
    ("LeftShin", 5, [0.0, -LIMB, 0.0]),
    ("LeftFoot", 6, [0.0, -LIMB, 0.0]),
    ("LeftToe", 7, [0.0, -ANKLE_HEIGHT, -0.16]),
    ("LeftArm", 3, [-0.2, 0.15, 0.0]),
    ("LeftForearm", 9, [0.0, -0.28, 0.0]),
    ("LeftHand", 10, [0.0, -0.26, 0.0]),
    ("RightThigh", 1, [0.1, 0.0, 0.0]),
    ("RightShin", 12, [0.0, -LIMB, 0.0]),
    ("RightFoot", 13, [0.0, -LIMB, 0.0]),
    ("RightToe", 14, [0.0, -ANKLE_HEIGHT, -0.16]),
    ("RightArm", 3, [0.2, 0.15, 0.0]),
    ("RightForearm", 16, [0.0, -0.28, 0.0]),
    ("RightHand", 17, [0.0, -0.26, 0.0]),
];

/// The figure at one moment, seen from the side. Each pair is the left, then the right.
struct Stance {
    hips: f64,
    lean: f64,
    /// How far each foot is ahead, and how far off the ground.
    feet: [DVec2; 2],
    /// How far each arm is swung forward.
    arms: [f64; 2],
    elbows: f64,
}

impl Stance {
    /// Each bone that turns, with its angle about x. The legs bend to put the feet in their places.
    fn angles(&self) -> Vec<(String, f64)> {
        let mut angles = vec![("Spine".into(), -self.lean), ("Head".into(), self.lean)];
        for (side, (foot, arm)) in ["Left", "Right"].into_iter().zip(self.feet.into_iter().zip(self.arms)) {
            let reach = DVec2::new(self.hips - ANKLE_HEIGHT - foot.y, foot.x);
            let (swing, bend) = (reach.to_angle(), (reach.length() / (2.0 * LIMB)).min(1.0).acos());
            let turns = [
                ("Thigh", swing + bend),
                ("Shin", -2.0 * bend),
                ("Foot", bend - swing),
                ("Arm", arm),
                ("Forearm", self.elbows),
            ];
            angles.extend(turns.map(|(bone, angle)| (format!("{side}{bone}"), angle)));
        }
        angles
    }
}

fn idle(phase: f64) -> Stance {
    let breath = (phase * TAU).sin();
    Stance {
        hips: 0.945 + 0.004 * breath,
        lean: 0.02 * breath,
        feet: [DVec2::ZERO; 2],
        arms: [0.03 * breath; 2],
        elbows: 0.15,
    }
}

/// A foot lands at phase 0, stays where it is on the ground for the share `planted`, and then swings forward.
fn foot(phase: f64, stride: f64, planted: f64, lift: f64) -> DVec2 {
    let (phase, reach) = (phase.fract(), stride * planted / 2.0);
    let swung = (phase - planted) / (1.0 - planted) * PI;
    if phase < planted {
        DVec2::new(reach - stride * phase, 0.0)
    } else {
        DVec2::new(-reach * swung.cos(), lift * swung.sin())
    }
}

/// 1.2 metres in each second.
fn walk(phase: f64) -> Stance {
    let (feet, swing) = ([0.0, 0.5].map(|lag| foot(phase + lag, 1.2, 0.55, 0.1)), 0.4 * (phase * TAU).cos());
    Stance { hips: 0.91 - 0.025 * (2.0 * phase * TAU).cos(), lean: 0.05, feet, arms: [-swing, swing], elbows: 0.3 }
}

/// 3.6 metres in each second.
fn run(phase: f64) -> Stance {
    let (feet, swing) = ([0.0, 0.5].map(|lag| foot(phase + lag, 2.16, 0.3, 0.35)), 0.8 * (phase * TAU).cos());
    Stance {
        hips: 0.88 - 0.03 * (2.0 * (phase - 0.15) * TAU).cos(),
        lean: 0.25,
        feet,
        arms: [-swing, swing],
        elbows: 1.4,
    }
}

/// The legs tuck in, and stretch out again for the landing.
fn jump(phase: f64) -> Stance {
    let tuck = (phase * PI).sin();
    let feet = [DVec2::new(0.15, 0.4) * tuck, DVec2::new(-0.15, 0.3) * tuck];
    Stance { hips: 0.94, lean: 0.2 * tuck, feet, arms: [0.3 + 1.5 * tuck; 2], elbows: 0.5 }
}

fn channels(seconds: f64, stance: fn(f64) -> Stance) -> Vec<Channel> {
    let keys = (seconds * KEYS_A_SECOND).round();
    let phases = (0..=keys as u32).map(|key| f64::from(key) / keys);
    let (times, stances): (Vec<f64>, Vec<Stance>) = phases.map(|phase| (phase * seconds, stance(phase))).unzip();
    let channel = |bone: &str, path, values| {
        let node = BONES.iter().position(|it| it.0 == bone).expect("a stance names only bones");
        Channel { node, path, interpolation: "LINEAR", times: times.clone(), values }
    };
    let mut channels =
        vec![channel("Hips", "translation", stances.iter().flat_map(|it| [0.0, it.hips, 0.0]).collect())];
    for (index, (bone, _)) in stances[0].angles().iter().enumerate() {
        let rotations = stances.iter().flat_map(|it| DQuat::from_rotation_x(it.angles()[index].1).to_array());
        channels.push(channel(bone, "rotation", rotations.collect()));
    }
    channels
}

fn hero() -> Vec<u8> {
    let mut file = Glb::default();
    for (index, (name, _, offset)) in BONES.into_iter().enumerate() {
        let children: Vec<usize> = (1..BONES.len()).filter(|&child| BONES[child].1 == index).collect();
        let node = file.nodes.push_mut(json!({ "name": name, "translation": offset }));
        if !children.is_empty() {
            node["children"] = json!(children);
        }
    }
    file.animation("Idle", &channels(2.0, idle));
    for (name, seconds, stance) in [("Walk", 1.0, walk as fn(f64) -> Stance), ("Run", 0.6, run)] {
        let steps = json!([{ "time": 0, "name": "left" }, { "time": seconds / 2.0, "name": "right" }]);
        file.animation(name, &channels(seconds, stance))["extras"] = json!({ "events": steps });
    }
    file.animation("Jump", &channels(0.8, jump));
    file.into_bytes()
}

fn main() -> std::io::Result<()> {
    std::fs::write(FILE, hero())
}

#[test]
fn the_stored_file_is_current() {
    assert!(std::fs::read(FILE).unwrap() == hero(), "hero.glb is stale: run `cargo run --example rig`");
}
