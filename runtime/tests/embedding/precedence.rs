//! A game whose names are also the library's.

use versa_runtime::{Asset, Program, Reflect, Registry, Snapshot, Value, animation};

use crate::support::{compile, run_main};
use crate::world_of;

#[derive(Reflect, Clone)]
enum Level {
    Easy,
    Hard,
}

#[derive(Reflect, Clone)]
#[versa(asset)]
struct Clip {
    letters: i64,
}

#[derive(Reflect, Clone)]
struct Pose {
    level: Level,
}

#[derive(Reflect, Clone)]
struct Curve {
    radius: f64,
}

#[derive(Reflect, Clone)]
#[versa(component)]
struct Animator {
    pose: Pose,
}

#[derive(Reflect)]
#[versa(message)]
struct ClipFinished {
    loudly: bool,
}

fn registry() -> Registry {
    let (mut registry, mut files) = (Registry::standard(), crate::animation::files());
    files.insert("a.level".into(), b"format = 'versa-level'\nversion = 1\n[entity.tree]".into());
    registry.files(files).add::<Animator>().add::<Curve>().add::<ClipFinished>();
    registry.asset_loader(|path| Ok::<_, String>(Clip { letters: path.len() as i64 }));
    registry
}

#[test]
fn a_games_function_hides_the_librarys() {
    let mut registry = Registry::standard();
    let mut own = registry.category("Own");
    own.function("sqrt(of)", "", |of: f64| of + 0.5);
    own.function("pick(from)", "", |from: Vec<i64>| from.len() as i64);
    own.method("upper()", "", |_: &str| String::from("loud"));
    let program = compile(r#"fn main() { print("{sqrt(4)} {pick([7, 7])} {pick(["a"])} {"a".upper()}") }"#, &registry);
    assert_eq!(run_main(&program), "4.5 2 a loud\n");
    assert_eq!(world_of(&program).0.call_registered("sqrt", &mut [Value::Float(4.0)]).unwrap(), Value::Float(4.5));

    registry.category("Other").function("sqrt(x)", "", |x: f64| x);
    let refusal = Program::from_text("a.vs", "", &registry).err().unwrap().to_string();
    assert_eq!(refusal, "in the registry, two functions are `sqrt(x: float) -> float`");
}

#[test]
fn a_games_types_take_their_names_and_the_librarys_still_work() {
    let script = r#"
        const SLIDE: VersaClip = "arm.glb#Slide"
        var bell: Clip = "bell"
        machine Dancer {
            var own = spawn Animator(Pose(Level.Hard)) on self
            var library = spawn VersaAnimator("arm.glb") on self
            on enter { library.play(SLIDE, looping: false); load_level("a.level") }
            on VersaClipFinished(clip) {
                let pose: VersaPose = library.pose()
                print("{clip.name} {pose.bones[0].position.x} {own.pose} {bell.letters} {Curve(2)} {Level.Easy}")
            }
        }"#;
    let (mut world, transcript) = world_of(&Program::from_text("a.vs", script, &registry()).unwrap());
    world.spawn("Dancer", &[]).unwrap();
    for _ in 0..4 {
        let saved = world.save().unwrap().to_json().unwrap();
        assert!(world.restore(&Snapshot::from_bytes(saved.as_bytes()).unwrap()).unwrap().is_empty());
        assert!(world.reload(world.program().clone()).unwrap().is_empty());
        world.tick(0.5).unwrap();
    }
    let expected = "Slide 2.0 Pose(level: Level.Hard) 4 Curve(radius: 2.0) Level.Easy\n";
    assert_eq!(transcript.take(), expected);
    assert!(Program::from_text("a.vs", r#"fn main() { load_level("b.level") }"#, &registry()).is_err());
}

#[test]
fn a_game_that_uses_both_types_of_a_name_is_told_to_rename_its_own() {
    let mut registry = registry();
    registry.category("Own").function("length_of(clip)", "", |clip: Asset<animation::Clip>| clip.duration);
    let refusal = Program::from_text("a.vs", "", &registry).err().unwrap().to_string();
    assert!(refusal.contains("the library's `VersaClip`, and uses that one too"), "{refusal}");
}
