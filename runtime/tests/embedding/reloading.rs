//! Editing scripts under a running world, or under a saved one.

use std::fmt::Write;

use versa_runtime::{Snapshot, Value, World};

use crate::game::{Game, living_props};
use crate::support::{Transcript, leaked_bytes};
use crate::{program, world_of};

/// Each case of `edits.txt` is a script, and then pairs of lines that each replace some text of it. Its machine runs
/// for a second, the edit is made, and it runs for two more.
#[test]
fn edits() {
    let mut report = String::new();
    for case in include_str!("edits.txt").split("=== ").skip(1) {
        let (title, rest) = case.split_once('\n').unwrap();
        let (old, edits) = rest.split_once("\n-").unwrap();
        let new = edits.split("\n-").fold(old.to_owned(), |text, edit| {
            let (before, after) = edit.split_once("\n+").unwrap();
            assert!(text.contains(before), "{title}: {before}");
            text.replacen(before, after.trim_end(), 1)
        });
        let reloaded = run(old, |world| world.reload(program(&new)));
        let loaded = run(old, |world| {
            let saved = Snapshot::from_bytes(world.save()?.to_json()?.as_bytes())?;
            let mut loaded = World::new(program(&new), Default::default(), TRANSCRIPT.with(Clone::clone))?;
            loaded.restore(&saved).inspect(|_| *world = loaded)
        });
        assert_eq!(reloaded, loaded, "{title}");
        assert_eq!(leaked_bytes(|| drop(run(old, |world| world.reload(program(&new))))), 0, "{title}");
        writeln!(report, "=== {title}\n{reloaded}").unwrap();
    }
    insta::assert_snapshot!(report);
}

thread_local! {
    static TRANSCRIPT: Transcript = Transcript::default();
}

fn run(script: &str, edit: impl FnOnce(&mut World) -> Result<versa_runtime::Changes, versa_runtime::Error>) -> String {
    let transcript = TRANSCRIPT.with(Clone::clone);
    let mut world = program(script).world_with(Default::default(), transcript.clone()).unwrap();
    let machine = world.spawn("M", &[]).unwrap();
    let frames = |world: &mut World, count| {
        (0..count).for_each(|_| world.tick(0.25).unwrap());
        world.call_named(machine, "M.report", &[]).unwrap();
        transcript.take()
    };
    let before = frames(&mut world, 4);
    let changes = edit(&mut world).map_or_else(|error| format!("{error}\n"), |changes| changes.to_string());
    let changes: String = changes.lines().map(|line| format!("  | {line}\n")).collect();
    format!("{before}  | edited\n{changes}{}", frames(&mut world, 8))
}

const WAITS: &str = r#"
var door = Door(label: "gate")
machine M {
    use Drift(speed: 4)
    on enter { let answer = ask(); print(answer) }
    on enter { let text = count_down(9); print("{text}!") }
}
fn double(x: int) -> int { return x * 2 }
"#;

#[test]
fn the_hosts_objects_tasks_and_handles_outlive_a_reload() {
    let old = program(WAITS);
    let ((mut world, transcript), mut game) = (world_of(&old), Game::default());
    let machine = world.lend(&mut game, |world| world.spawn("M", &[])).unwrap();
    let (door, double) = (world.global::<Value>("door").unwrap(), old.function::<(i64,), i64>("double").unwrap());
    world.tick(0.25).unwrap();

    let changes = world.reload(program(&WAITS.replace('!', "?").replace("x * 2", "x * 3"))).unwrap();
    assert_eq!(changes.to_string(), "`M: on enter` was waiting, and is cancelled\n");
    game.questions.pop().unwrap().finish("yes".into());
    world.tick(0.25).unwrap();

    assert_eq!(transcript.take(), "drift enters\ncancelled with 8 left\nyes\n");
    assert_eq!((world.global::<Value>("door").unwrap(), living_props()), (door, 1));
    assert_eq!(world.transform(machine).unwrap().position.x, 2.0);
    assert_eq!(world.call(&double, (5,)).unwrap(), 15);
}
