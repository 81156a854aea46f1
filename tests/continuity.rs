//! Interrupting a run changes nothing. Each `main`, test and first machine of the conformance cases and the examples
//! runs again with its world saved and loaded, or reloaded, between every two frames.

#[path = "../runtime/tests/support/mod.rs"]
mod worlds;

use std::path::Path;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use versa_lang::check::BodyId;
use versa_lang::project::{Disk, Project};
use versa_runtime::{Folder, Program, Registry, Settings, Snapshot, World};
use worlds::Transcript;

/// A run of hours is interrupted at each of its first frames, and then now and again.
const EVERY_FRAME_UNTIL: u64 = 300;
const THEN_EVERY: u64 = 499;

#[derive(Clone, Copy, Debug)]
enum Interruption {
    Binary,
    Json,
    Reload,
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = ["tests/conformance", "examples"].map(|folder| walkdir::WalkDir::new(root.join(folder)));
    let scripts = files.into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let trials = scripts
        .filter(|path| path.extension().is_some_and(|it| it == "vs"))
        .map(|path| Trial::test(path.strip_prefix(root).unwrap().display().to_string(), move || script(&path)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn script(path: &Path) -> Result<(), Failed> {
    let (mut project, mut registry) = (Project::default(), Registry::standard());
    let folder = path.parent().unwrap();
    let root = versa_lang::config::find_root(folder).unwrap_or(folder.into());
    project.load(&Disk, path, std::slice::from_ref(&root));
    registry.files(Folder::new(root));
    // A file that is only ever imported may not compile by itself.
    let Ok(program) = Program::from_project(&project, &registry).map(Arc::new) else { return Ok(()) };
    let (module, twin) = (&program.checked().modules[0], Arc::new(Program::from_project(&project, &registry)?));
    let main = module.main.map(|main| program.checked()[main].body);
    for body in module.tests.iter().map(|test| Some(test.1)).chain([main]) {
        let (expected, frames) = run([&program, &twin], body, None)?;
        for interruption in [Interruption::Binary, Interruption::Json, Interruption::Reload] {
            let printed = (frames > 0).then(|| run([&program, &twin], body, Some(interruption))).transpose()?;
            if let Some((printed, _)) = printed.filter(|printed| printed.0 != expected) {
                return Err(format!("with {interruption:?} it printed\n{printed}--- instead of\n{expected}").into());
            }
        }
    }
    Ok(())
}

/// Gives what was printed, with the world as it ended, and the number of interruptions.
fn run(programs: [&Arc<Program>; 2], body: Option<BodyId>, how: Option<Interruption>) -> Result<(String, u64), Failed> {
    let transcript = Transcript::default();
    let new_world =
        |frame: u64| World::new(programs[frame as usize % 2].clone(), Settings::default(), transcript.clone());
    let (mut world, checked) = (new_world(0).unwrap(), programs[0].checked());
    if world.start(versa_lang::source::FileId(0)).is_err() {
        return Ok((transcript.take(), 0));
    }
    let machine = checked.modules[0].machines.first().map(|&it| checked[checked[it].root].name.as_str());
    let free_frames = match body {
        Some(body) => world.begin(body).map_or(0, |()| 0),
        None => machine.and_then(|name| world.spawn(name, &[]).ok()).map_or(0, |_| EVERY_FRAME_UNTIL),
    };
    let mut count = 0;
    while world.next_step().is_some() || world.frame() < free_frames {
        if world.frame() < EVERY_FRAME_UNTIL || world.frame().is_multiple_of(THEN_EVERY) {
            count += 1;
            let changes = match how {
                None => Default::default(),
                Some(Interruption::Reload) => world.reload(programs[count as usize % 2].clone())?,
                Some(how) => {
                    let saved = world.save().map_err(|fault| fault.to_string())?;
                    let bytes =
                        if let Interruption::Json = how { saved.to_json().unwrap().into() } else { saved.to_bytes() };
                    world = new_world(count).unwrap();
                    world.restore(&Snapshot::from_bytes(&bytes).map_err(|fault| fault.to_string())?)?
                }
            };
            changes.is_empty().then_some(()).ok_or_else(|| format!("with {how:?}:\n{changes}"))?;
        }
        if body.is_some() { _ = world.advance() } else { world.tick(1.0 / 60.0).unwrap() }
    }
    let states: Vec<_> =
        world.machines().map(|it| (it.handle, it.failed, it.finished, world.states(it.handle))).collect();
    Ok((format!("{}{states:?}\n", transcript.take()), count))
}
