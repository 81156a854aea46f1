//! A generated graph prints the same when it is run, when its text is run, and when it is walked by the book.
//!
//! `CASES=100000` tries that many graphs; a failure prints its seed, which `FIRST_SEED` starts from.

mod generate;
mod walk;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use versa_lang::file::{self, Form};
use versa_lang::graph::GraphScript;
use versa_lang::project::Project;
use versa_lang::source::FileId;
use versa_lang::text::read_text;
use versa_runtime::{Fault, FaultReport, Host, Level, Program, Registry, Settings, Warning, World};

/// The body of `generated` is replaced. `roll` shows how often, and in what order, nodes are pulled; `more` ends loops.
const SCRIPT: &str = "
var total = 0
var rolls = 0
var fuel = 12
fn roll() -> int { rolls += 1; return rolls }
fn more() -> bool { fuel -= 1; return fuel > 0 }
fn generated() {}
test \"graph\" { generated() }
";

#[derive(Clone, Default)]
struct Transcript(Arc<Mutex<Vec<String>>>);

impl Host for Transcript {
    fn log(&mut self, _: Level, _: &str, text: &str) -> Result<(), Fault> {
        self.0.lock().unwrap().push(text.into());
        Ok(())
    }

    fn fault(&mut self, report: FaultReport) {
        self.0.lock().unwrap().push(report.fault.to_string());
    }

    fn warning(&mut self, _: Warning) {}
}

/// What the script prints, or the codes of its errors.
fn run(script: &GraphScript, name: &str, registry: &Registry) -> Result<Vec<String>, BTreeSet<&'static str>> {
    let path = Path::new(name);
    let files = HashMap::from([(PathBuf::from(name), file::write(script, Form::of(path).unwrap()).unwrap())]);
    let mut project = Project::default();
    let file = project.load(&files, path, &[]);
    let (program, diagnostics) = Program::new(&project, registry);
    let errors = || diagnostics.iter().filter(|it| it.is_error()).map(|it| it.code.name()).collect::<BTreeSet<_>>();
    let program = Arc::new(program.ok_or_else(errors)?);
    let transcript = Transcript::default();
    let mut world = World::new(program.clone(), Settings::default(), transcript.clone()).unwrap();
    _ = world.start(file).and_then(|()| world.run(program.checked().modules[0].tests[0].1));
    Ok(std::mem::take(&mut transcript.0.lock().unwrap()))
}

#[test]
fn a_graph_runs_as_its_text_does_and_as_the_walker_does() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    let (first, cases, registry) = (setting("FIRST_SEED", 0), setting("CASES", 400), Registry::standard());
    let host = read_text(SCRIPT, FileId(0)).0;
    let mut compared = 0;
    for seed in first..first + cases {
        let graph = Arc::new(generate::graph(&mut fastrand::Rng::with_seed(seed)));
        let script = host.clone().map_bodies(|own, role| if role.owner == "generated" { graph.clone() } else { own });
        let shown = || format!("seed {seed}\n{}", versa_lang::text::to_text(&script).unwrap());
        let outcome = run(&script, "main.vsg", &registry);
        assert_eq!(outcome, run(&script, "main.vs", &registry), "graph and text differ: {}", shown());
        match outcome {
            Ok(printed) => {
                assert_eq!(printed, walk::walk(&graph), "run and walker differ: {}", shown());
                compared += 1;
            }
            Err(codes) => {
                let of_flow = ["maybe-unset", "reentrant-flow", "misplaced"];
                assert!(codes.iter().all(|code| of_flow.contains(code)), "{codes:?}: {}", shown());
            }
        }
    }
    println!("{compared} of {cases} graphs had no error, and ran");
    assert!(compared * 3 >= cases, "only {compared} of {cases} graphs ran");
}
