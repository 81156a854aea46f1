//! `cargo bench --bench reloading`: times a reload, a snapshot and a restore of 10,000 guards, and what a debugger costs.

#[expect(dead_code, reason = "this benchmark runs no command of Versa's")]
mod support;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use support::Outcome;
use versa_runtime::debug::{Command, Debugger, Frontend, Inspector};
use versa_runtime::{Error, Program, Registry, Snapshot};

const GUARDS: &str = include_str!("workloads/game/guards.vs");
const UNIT: &str = include_str!("support/unit.vs.in");
const LINES: usize = 1000;
const ROUNDS: usize = 41;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Onlooker;

impl Frontend for Onlooker {
    fn serve(&mut self, _: &mut Inspector) -> Option<Command> {
        None
    }
}

fn main() -> ExitCode {
    support::main(|_| -> Outcome<()> { run().map_err(|error| error.to_string()) })
}

fn time<R>(what: &str, mut work: impl FnMut(usize) -> Result<R, Error>) -> Result<(), Error> {
    let mut round = |round| {
        let start = Instant::now();
        black_box(work(round)?);
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    let mut times = (0..ROUNDS).map(&mut round).collect::<Result<Vec<f64>, Error>>()?;
    times.sort_by(f64::total_cmp);
    println!("{what:<44} {:>7.2} ms (best {:.2})", times[ROUNDS / 2], times[0]);
    Ok(())
}

fn run() -> Result<(), Error> {
    let (mut text, mut copies) = (GUARDS.to_owned(), 0_usize);
    while text.lines().count() < LINES {
        text += &UNIT.replace('#', &copies.to_string()).replace("OTHER", "abs");
        copies += 1;
    }
    let registry = Registry::standard();
    let program = Program::from_text("guards.vs", &text, &registry)?;
    let (mut world, checked) = (program.world()?, program.checked());
    let main = checked.modules[0].main.expect("the workload has a `main`");
    _ = world.begin(checked[main].body);
    (0..200).for_each(|_| _ = world.advance());
    let bytes = world.save()?.to_bytes();
    println!("{} lines, {} instances, {} bytes saved", text.lines().count(), world.machines().count(), bytes.len());

    let edited = [text.replace("var hp = 100", "var hp = 100; var _rage = hp div 2"), text];
    time("compile alone", |round| Program::from_text("guards.vs", &edited[round % 2], &registry))?;
    time("compile and reload, with a new variable", |round| {
        let changes = world.reload(Program::from_text("guards.vs", &edited[round % 2], &registry)?)?;
        assert!(changes.iter().any(|(_, count)| count == 10_000), "{changes}");
        Ok(())
    })?;
    world.reload(program.clone())?;
    time("save, to bytes", |_| Ok(world.save()?.to_bytes()))?;
    time("restore, from bytes", |_| world.restore(&Snapshot::from_bytes(&bytes)?))?;
    time("a frame", |_| Ok(world.tick(1.0 / 64.0)?))?;
    let mut debugger = Debugger::attach(&mut world, Onlooker)?;
    time("a frame under a debugger, with its history", |_| Ok(debugger.tick(&mut world, 1.0 / 64.0)?))?;
    debugger.detach(&mut world)?;
    time("a frame after detaching", |_| Ok(world.tick(1.0 / 64.0)?))
}
