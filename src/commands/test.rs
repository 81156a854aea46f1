use std::path::PathBuf;
use std::sync::Arc;

use versa_runtime::{Program, Registry, Settings};

use crate::console;
use crate::launch::new_world;
use crate::workspace::Workspace;
use crate::{Failure, Outcome};

/// Runs the `test` blocks, each in a new world
#[derive(clap::Args)]
pub struct Arguments {
    /// Scripts, or folders to search for them
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names hold this text
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    /// The seed of the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Log states, transitions and messages to standard error, frame by frame
    #[arg(long)]
    trace: bool,
}

pub fn run(arguments: Arguments) -> Outcome {
    let registry = Registry::standard();
    let (mut passed, mut failed, mut compiles) = (0, 0, true);
    for workspace in Workspace::load_all(&arguments.paths)? {
        let project = &workspace.project;
        let (program, diagnostics) = Program::new(project, &registry);
        console::show_diagnostics(project.sources(), &diagnostics);
        let Some(program) = program.map(Arc::new) else {
            compiles = false;
            continue;
        };
        let settings = Settings { limits: workspace.config.limits, seed: arguments.seed, trace: arguments.trace };
        for &file in &workspace.entries {
            let tests = &program.checked().modules[file.0 as usize].tests;
            for (name, body) in tests.iter().filter(|(name, _)| name.contains(&arguments.filter)) {
                let mut world = new_world(&program, settings, project)?;
                let succeeded = world.start(file).and_then(|()| world.run(*body)).is_ok() && world.fault_count() == 0;
                *(if succeeded { &mut passed } else { &mut failed }) += 1;
                console::line(&format!(
                    "{} {}: {name}",
                    if succeeded { "ok  " } else { "FAIL" },
                    project.source(file).name
                ));
            }
        }
    }
    if compiles || passed + failed > 0 {
        console::line(&format!("{passed} passed, {failed} failed"));
    }
    if compiles && failed == 0 { Ok(()) } else { Err(Failure::Script) }
}
