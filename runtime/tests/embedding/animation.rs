//! Animation as a game sees it. What scripts see is in `scripts/animation.vs`.

#[path = "../../../examples/animation/rig/glb.rs"]
mod glb;

use std::collections::HashMap;

use glb::{Channel, Glb};
use serde_json::json;
use versa_runtime::animation::{Animator, Bone, Pose};
use versa_runtime::glam::{DQuat, DVec3};
use versa_runtime::{Handle, Limits, Settings, Snapshot, World};

use crate::support::{Transcript, allocations, leaked_bytes};
use crate::{program, registry, world_of};

fn chain(names: &[&str], offsets: &[f64]) -> Glb {
    let mut file = Glb::default();
    for (index, (name, y)) in names.iter().zip(offsets).enumerate() {
        let children = Vec::from_iter((index + 1..names.len()).next());
        file.nodes.push(json!({ "name": name, "translation": [0, y, 0], "children": children }));
    }
    file
}

pub fn files() -> HashMap<String, Vec<u8>> {
    let linear = |node, path, seconds, values| {
        [Channel { node, path, interpolation: "LINEAR", times: vec![0.0, seconds], values }]
    };
    let quarter = [DQuat::IDENTITY, DQuat::from_rotation_z(90_f64.to_radians())].map(<[f64; 4]>::from).concat();
    let (mut arm, mut other) =
        (chain(&["Root", "Upper", "Lower", "Hand"], &[0.0, 2.0, -1.0, -1.0]), chain(&["Extra", "Upper"], &[0.0, 2.0]));
    let events =
        [(0.0, "start"), (0.5, "half"), (1.0, "end")].map(|(time, name)| json!({ "time": time, "name": name }));
    arm.animation("Slide", &linear(0, "translation", 1.0, vec![0.0, 0.0, 0.0, 2.0, 0.0, 0.0]))["extras"] =
        json!({ "events": events });
    arm.animation("Turn", &linear(1, "rotation", 2.0, quarter.clone()));
    arm.animation("Still", &linear(0, "translation", 1.0, vec![0.0, 0.0, 4.0, 0.0, 0.0, 4.0]));
    other.animation("Turn", &linear(1, "rotation", 2.0, quarter));
    let files = [("arm.glb", arm), ("other.glb", other), ("alien.glb", chain(&["Tentacle"], &[1.0]))];
    files.into_iter().map(|(path, file)| (path.into(), file.into_bytes())).collect()
}

const SCRIPT: &str = r#"
const SLIDE = "arm.glb#Slide" as Clip
const TURN = "arm.glb#Turn" as Clip
const CLIPS = [SLIDE, TURN]
const POINTS = [0.0, 1.0]
const MASK = SLIDE.skeleton.mask("Upper")

machine Dancer {
    var animator = spawn Animator("arm.glb") on self
    var last = sample(TURN, 0)
    var events = 0
    on enter { animator.add_event(TURN, 0.1, "step") }
    on ClipEvent { events += 1 }

    state Tree {
        on enter { animator.play(SLIDE, fade: 0.4) }
        on update {
            let mixed = blend(sample(TURN, time.local), blend_1d(CLIPS, POINTS, 0.3, animator.phase()), 0.6)
            animator.show(blend_additive(blend_masked(mixed, last, MASK, 0.2), mixed, last, 0.1))
            last = animator.pose()
            animator.adjust(look_at_ik(two_bone_ik(last, "Hand", vec3(1, 1, 0)), "Hand", vec3.ONE, vec3.Z))
        }
        -> Clip after 0.7
    }

    state Clip {
        on enter { animator.play(TURN, fade: 0.5) }
        -> Tree after 0.3
    }
}

machine Hoarder {
    var poses: [Pose]
    on update { for _ in 0..1000 { poses.push(sample(TURN, 0)) } }
}
"#;

fn final_pose(world: &mut World, entity: Handle) -> Vec<Bone> {
    let mut bones = Vec::new();
    world.component(entity, |animator: &mut Animator| animator.final_pose(&mut bones)).unwrap();
    bones
}

fn tick(world: &mut World, frames: usize) {
    (0..frames).for_each(|_| world.tick(0.05).unwrap());
}

#[test]
fn the_game_adds_an_animator_and_reads_its_final_pose() {
    let (mut world, _) = world_of(&program(""));
    let (entity, registry) = (world.spawn_entity().unwrap(), world.program().registry().clone());
    let mut animator = Animator::new(registry.asset("arm.glb").unwrap());
    animator.play(registry.asset("arm.glb#Turn").unwrap(), 0.0, false).unwrap();
    let skeleton = animator.skeleton().clone();
    world.insert(entity, animator).unwrap();
    tick(&mut world, 50);
    let mut matrices = Vec::new();
    skeleton.model_matrices(&final_pose(&mut world, entity), &mut matrices);
    let hand = matrices[skeleton.index_of("Hand").unwrap()].transform_point3(DVec3::ZERO);
    assert!(hand.abs_diff_eq(DVec3::new(2.0, 2.0, 0.0), 1e-6), "{hand}");
}

#[test]
fn trees_fades_events_and_ik_allocate_nothing_and_leak_nothing() {
    let program = program(SCRIPT);
    let play = || {
        let (mut world, transcript) = world_of(&program);
        let dancers = [(); 8].map(|()| world.spawn("Dancer", &[]).unwrap());
        tick(&mut world, 60);
        assert_eq!(allocations(|| tick(&mut world, 60)), 0);
        assert_eq!((transcript.take(), world.get::<i64>(dancers[0], "events").unwrap()), (String::new(), 18));
    };
    play();
    assert_eq!(leaked_bytes(play), 0);
}

#[test]
fn a_restored_reloaded_or_cloned_animator_goes_on_exactly_alike() {
    let (first, second) = (program(SCRIPT), program(SCRIPT));
    for frames in 0..24 {
        let (mut world, transcript) = world_of(&first);
        let dancer = world.spawn("Dancer", &[]).unwrap();
        tick(&mut world, frames);
        let saved = world.save().unwrap().to_bytes();
        let [mut restored, mut reloaded] = [(); 2].map(|()| world_of(world.program()).0);
        restored.restore(&Snapshot::from_bytes(&saved).unwrap()).unwrap();
        reloaded.restore(&Snapshot::from_bytes(&saved).unwrap()).unwrap();
        reloaded.reload(second.clone()).unwrap();
        let twin = world.clone_entity(dancer).unwrap();
        for _ in 0..12 {
            let expected = final_pose(&mut world, dancer);
            assert_eq!(final_pose(&mut world, twin), expected);
            for other in [&mut restored, &mut reloaded] {
                assert_eq!(final_pose(other, dancer), expected);
                assert_eq!(other.get::<i64>(dancer, "events").unwrap(), world.get::<i64>(dancer, "events").unwrap());
                tick(other, 1);
            }
            tick(&mut world, 1);
        }
        assert_eq!(transcript.take(), "");
    }
}

#[test]
fn a_pose_is_written_with_the_path_of_its_skeleton() {
    let ((mut world, _), registry) = (world_of(&program(SCRIPT)), registry());
    let dancer = world.spawn("Dancer", &[]).unwrap();
    tick(&mut world, 3);
    let pose: Pose = world.get(dancer, "last").unwrap();
    assert!(registry.to_json(&pose).unwrap().starts_with(r#"{"skeleton":"arm.glb","bones":[{"position":["#));
    let read: Pose = registry.from_bytes(&registry.to_bytes(&pose).unwrap()).unwrap();
    assert!(read.skeleton == pose.skeleton && read.bones == pose.bones);
}

#[test]
fn poses_and_animators_count_against_the_cap_while_they_last() {
    let small = || {
        let (limits, transcript) = (Limits { memory_mib: 1, ..Limits::default() }, Transcript::default());
        (
            program(SCRIPT).world_with(Settings { limits, ..Settings::default() }, transcript.clone()).unwrap(),
            transcript,
        )
    };
    let (mut world, transcript) = small();
    world.spawn("Hoarder", &[]).unwrap();
    tick(&mut world, 3);
    assert_eq!(transcript.take(), "fault: the scripts have used up their memory\n");

    let (mut world, transcript) = small();
    let skeleton = registry().asset("arm.glb").unwrap();
    let mut crowd = |count| {
        let crowd: Vec<_> = (0..count).map(|_| world.spawn_entity().unwrap()).collect();
        crowd.iter().for_each(|&entity| world.insert(entity, Animator::new(Clone::clone(&skeleton))).unwrap());
        tick(&mut world, 1);
        crowd.into_iter().for_each(|entity| world.destroy(entity));
        transcript.take()
    };
    (0..5).for_each(|_| assert_eq!(crowd(300), ""));
    assert_eq!(crowd(1000), "fault: the scripts have used up their memory\n");
}

#[test]
fn a_reload_gives_animators_and_variables_the_clip_as_its_file_is_now() {
    let script = r#"
        const SLIDE = "arm.glb#Slide" as Clip
        var kept = [SLIDE]
        machine Dancer(speed: float) {
            var animator = spawn Animator("arm.glb") on self
            on enter { animator.play(SLIDE); animator.speed = speed; animator.time = 0.25 }
        }
        fn durations() -> string { return "{SLIDE.duration} {kept[0].duration}" }"#;
    let with_slide = |name: &str, seconds: f64, distance: f64| {
        let mut arm = chain(&["Root"], &[0.0]);
        let (times, values) = (vec![0.0, seconds], vec![0.0, 0.0, 0.0, distance, 0.0, 0.0]);
        arm.animation(name, &[Channel { node: 0, path: "translation", interpolation: "LINEAR", times, values }]);
        let files = HashMap::from([("arm.glb".to_owned(), arm.into_bytes())]);
        versa_runtime::Program::from_text("a.vs", &script.replace("Slide", name), registry().files(files)).unwrap()
    };
    let (mut world, _) = world_of(&with_slide("Slide", 1.0, 1.0));
    let dancers = [1.0, 0.0].map(|speed| world.spawn("Dancer", &[("speed", speed.into())]).unwrap());
    let places = |world: &mut World| {
        world.tick(0.25).unwrap();
        dancers.map(|dancer| final_pose(world, dancer)[0].position.x)
    };
    assert_eq!(places(&mut world), [0.5, 0.25]);

    assert!(world.reload(with_slide("Slide", 2.0, 8.0)).unwrap().is_empty());
    assert_eq!(places(&mut world), [3.0, 1.0]);
    assert_eq!(world.call_named(None, "durations", &[]).unwrap(), "2.0 2.0".into());

    let changes = world.reload(with_slide("Glide", 2.0, 1.0)).unwrap().to_string();
    assert!(changes.starts_with("an asset stays as it was: ") && changes.contains("arm.glb#Slide"), "{changes}");
    assert_eq!(places(&mut world), [4.0, 1.0]);
}
