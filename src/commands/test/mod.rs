mod events;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use versa_lang::diagnostic::{Code, Diagnostic};
use versa_lang::script::ItemKind;
use versa_lang::source::FileId;
use versa_runtime::{Program, Settings};

use self::events::Events;
use super::Format;
use crate::console::{self, GREEN, RED, status};
use crate::host::{Console, new_world};
use crate::workspace::Workspace;
use crate::{Failure, Outcome};

/// Runs the `test` blocks, each in a new world
#[derive(clap::Args)]
#[command(after_help = super::examples(&[
    ("versa test", "run every test in this folder and below"),
    ("versa test main.vs --filter sleep --trace", "see step by step what some of them do"),
]))]
pub struct Arguments {
    /// Scripts, or folders to search for them
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names hold this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// Run only the tests with exactly this name; it may be given several times
    #[arg(long = "name", value_name = "NAME")]
    names: Vec<String>,
    /// How to show the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Log states, transitions and messages to standard error, frame by frame
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    log: crate::log::Options,
    #[command(flatten)]
    execution: crate::execution::Options,
}

impl Arguments {
    fn selects(&self, name: &String) -> bool {
        name.contains(&self.filter) && (self.names.is_empty() || self.names.contains(name))
    }
}

pub fn run(arguments: Arguments) -> Outcome {
    status::show("compiling", None);
    arguments.log.apply();
    let (mut passed, mut failed, mut compiles) = (0, 0, true);
    let mut ran = HashSet::new();
    for workspace in Workspace::load_all_to_run(&arguments.paths)? {
        let Some((workspace, program)) = compile(workspace, &arguments, &mut compiles) else { continue };
        let (project, program) = (&workspace.project, Arc::new(program));
        let events = (arguments.format == Format::Json).then(|| Events::new(project.sources()));
        let settings = Settings { limits: workspace.config.limits, seed: arguments.seed, trace: arguments.trace };
        for &file in &workspace.entries {
            let tests = &program.checked().modules[file.0 as usize].tests;
            for (name, body) in tests.iter().filter(|(name, _)| arguments.selects(name)) {
                status::show(format!("testing {}: {name}", project.source(file).name), None);
                let mut world = match &events {
                    Some(events) => {
                        events.start(name, &program.checked()[*body].location);
                        new_world(&program, settings, events.host())?
                    }
                    None => new_world(&program, settings, Console::new(project.sources()))?,
                };
                let succeeded = world.start(file).and_then(|()| world.run(*body)).is_ok() && world.fault_count() == 0;
                *(if succeeded { &mut passed } else { &mut failed }) += 1;
                let verdict = if succeeded { console::styled("ok  ", GREEN) } else { console::styled("FAIL", RED) };
                match &events {
                    Some(events) => events.end(succeeded),
                    None => console::line(&format!("{verdict} {}: {name}", project.source(file).name)),
                }
                ran.insert(name.clone());
            }
        }
    }
    if let Some(unknown) = arguments.names.iter().find(|name| compiles && !ran.contains(*name)) {
        return Err(Failure::Usage(format!("no test called `{unknown}` was found")));
    }
    if arguments.format == Format::Text && (compiles || passed + failed > 0) {
        console::line(&format!("{passed} passed, {failed} failed"));
    }
    if compiles && failed == 0 { Ok(()) } else { Err(Failure::Script) }
}

/// Compiles as many of the scripts as can run, and reports why the others can't.
fn compile(mut workspace: Workspace, arguments: &Arguments, compiles: &mut bool) -> Option<(Workspace, Program)> {
    let mut is_first_try = true;
    loop {
        let (program, mut diagnostics) = workspace.compile(&workspace.registry(arguments.execution));
        let faulty = diagnostics.iter().filter(|it| it.is_error()).map(|it| it.location.file).collect();
        let rest = program.is_none().then(|| workspace.without(&faulty)).flatten();
        // Most of a game's scripts need the game, which is no fault unless a test needs them.
        let is_idle = |file: &FileId| rest.is_some() && !is_tested(&workspace, *file);
        let idle: HashSet<FileId> = faulty.iter().copied().filter(is_idle).collect();
        diagnostics.retain(|it| match it.code {
            Code::MissingHost => !idle.contains(&it.location.file),
            _ => is_first_try || it.is_error(),
        });
        *compiles &= !diagnostics.iter().any(Diagnostic::is_error);
        match arguments.format {
            Format::Json => Events::new(workspace.project.sources()).compile_errors(&diagnostics),
            Format::Text => console::show_diagnostics(workspace.project.sources(), &diagnostics),
        }
        match program {
            Some(program) => return Some((workspace, program)),
            None => (workspace, is_first_try) = (rest?, false),
        }
    }
}

/// Whether one of the given scripts has a test, and is or imports this file.
fn is_tested(Workspace { project, entries, .. }: &Workspace, file: FileId) -> bool {
    let has_test = |file: FileId| {
        project.files[file.0 as usize].script.items.iter().any(|it| matches!(it.kind, ItemKind::Test(_)))
    };
    project.dependents(file).into_iter().chain([file]).any(|user| entries.contains(&user) && has_test(user))
}
