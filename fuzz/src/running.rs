//! Compiles and runs scripts. Both engines print and fault alike, and saving or reloading between frames changes nothing.

use std::sync::{Arc, LazyLock};

use versa_lang::project::Project;
use versa_runtime::{EngineChoice, Program, Registry, Snapshot, World};

use crate::worlds::{REGISTRY, new_world};

/// Stands in for `tick`, so that no script runs frames for long. The script may hide `assert`.
const FEW_FRAMES: &str = "
var frames_left = 60
fn few_frames(seconds: float, frames: int = 1) {
    frames_left -= max(frames, 1)
    if frames_left < 0 { print([0][1]) }
    tick(seconds, frames)
}";

static NATIVE: LazyLock<Registry> = LazyLock::new(|| REGISTRY.clone().set_engine(EngineChoice::Eager).clone());

pub fn script(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    // These count what is alive in the process, panic on purpose, and run frames.
    if ["living_props", "explode", "play_recording"].iter().any(|name| text.contains(name)) {
        return;
    }
    let text = text.replace("tick", "few_frames") + FEW_FRAMES;
    let project = Project::from_text("main.vs", &text);
    let Some(program) = compile(&project, &REGISTRY) else { return };
    let printed = run(&program, true);
    assert_same(&printed, &run(&compile(&project, &NATIVE).unwrap(), true), "native code");
    // A stepped `main` has no budget, and a restored world packs its memory otherwise.
    if !printed.contains("Limit") {
        let expected = stepped(&program, |_| Some(()));
        let saved = stepped(&program, |world| {
            let bytes = world.save().ok()?.to_bytes();
            world.restore(&Snapshot::from_bytes(&bytes).unwrap()).unwrap().is_empty().then_some(())
        });
        saved.inspect(|saved| assert_same(expected.as_ref().unwrap(), saved, "a restored world"));
    }
}

/// Runs a graph file, whose text this is, on the interpreter. Its `tick` can't be replaced, so `main` may be left out.
pub fn graph(project: &Project, text: &str) {
    if let Some(program) = compile(project, &REGISTRY).filter(|_| !text.contains("explode")) {
        run(&program, !text.contains("tick"));
    }
}

fn compile(project: &Project, registry: &Registry) -> Option<Arc<Program>> {
    Program::from_project(project, registry).ok().map(Arc::new)
}

fn assert_same(expected: &str, printed: &str, what: &str) {
    let difference = expected.lines().zip(printed.lines()).find(|(a, b)| a != b);
    assert!(expected == printed, "{what} differs: {difference:#?}\n{expected}\n--- and it gives\n{printed}");
}

/// A call from the host gives `main` a budget of work.
fn run(program: &Arc<Program>, calls_main: bool) -> String {
    let ((mut world, transcript), checked) = (new_world(program), program.checked());
    let outcome = world.start_all().and_then(|()| match checked.modules[0].machines.first() {
        _ if calls_main && checked.modules[0].main.is_some() => world.call_named(None, "main", &[]).map(drop),
        Some(&machine) => world.spawn(&checked[checked[machine].root].name, &[]).map(drop),
        None => Ok(()),
    });
    transcript
        .add(outcome.map_err(|error| (format!("{error:?}").contains("Limit").then_some("Limit"), error.to_string())));
    (0..4).for_each(|_| world.tick(0.25).unwrap());
    transcript.take()
}

/// None if `between_frames` gives up.
fn stepped(program: &Arc<Program>, between_frames: fn(&mut World) -> Option<()>) -> Option<String> {
    let ((mut world, transcript), checked) = (new_world(program), program.checked());
    if let (Ok(()), Some(main)) = (world.start_all(), checked.modules[0].main) {
        _ = world.begin(checked[main].body);
    }
    while world.next_step().is_some() {
        between_frames(&mut world)?;
        _ = world.advance();
    }
    Some(transcript.take())
}
