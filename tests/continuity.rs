//! Interrupting a run changes nothing. Each `main`, test and first machine of the conformance cases and the examples
//! runs again with its world saved and loaded, or reloaded, between every two frames, and under a debugger that looks
//! at everything.

#[path = "../runtime/tests/support/mod.rs"]
mod worlds;

use std::path::Path;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use versa_lang::check::BodyId;
use versa_lang::project::{Disk, Project};
use versa_runtime::debug::{Command, Debugger, Frontend, Inspector};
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
    /// It is there from the start, is attached anew in the third frame, and leaves in the thirtieth.
    Debugger,
}

/// Steps through the first statements of a run, and at each reads every variable in sight.
struct Nosy {
    stops_left: u32,
}

impl Frontend for Nosy {
    fn serve(&mut self, inspector: &mut Inspector) -> Option<Command> {
        self.stops_left = self.stops_left.saturating_sub(1);
        Some(match self.stops_left {
            // Only a very long frame is looked at without a stop.
            0 if inspector.is_inside_frame() && inspector.stop().is_none() => Command::Detach,
            0 => Command::Continue,
            _ => Command::StepIn(inspector.focus()),
        })
    }

    fn stopped(&mut self, inspector: &mut Inspector) {
        let instance = inspector.focus();
        inspector.activity(instance);
        for call in inspector.stack(instance).into_iter().take(4) {
            for (name, scope) in inspector.scopes(call.id) {
                for variable in inspector.variables(scope, 0..10) {
                    variable.parts.inspect(|&parts| _ = inspector.variables(parts, 0..10));
                    // Compiling is slow, so few are evaluated.
                    if name == "Locals" && self.stops_left == 40 {
                        let value = inspector.evaluate(Some(call.id), &variable.name).unwrap().value;
                        assert_eq!(value, variable.value, "{} in {}", variable.name, call.name);
                    }
                }
            }
        }
    }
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
        for interruption in [Interruption::Binary, Interruption::Json, Interruption::Reload, Interruption::Debugger] {
            let is_worth_it = frames > 0 || matches!(interruption, Interruption::Debugger);
            let printed = is_worth_it.then(|| run([&program, &twin], body, Some(interruption))).transpose()?;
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
    let attach = |world: &mut World, stops_left| Debugger::attach(world, Nosy { stops_left });
    let mut debugger = matches!(how, Some(Interruption::Debugger)).then(|| attach(&mut world, 100)).transpose()?;
    debugger.iter_mut().for_each(|debugger| _ = debugger.serve(&mut world, &mut (), |_, (), _| {}));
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
                Some(Interruption::Debugger) if count == 3 || count == 30 => {
                    debugger.take().map(|debugger| debugger.detach(&mut world)).transpose()?;
                    if count == 3 {
                        debugger.insert(attach(&mut world, 50)?).serve(&mut world, &mut (), |_, (), _| {});
                    }
                    Default::default()
                }
                None | Some(Interruption::Debugger) => Default::default(),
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
