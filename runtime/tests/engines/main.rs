//! Generated scripts print the same, and fault in the same places, on each engine and any number of threads.
//! `FIRST_SEED` and `CASES` choose others.

mod aliases;
mod code;
mod machines;
#[path = "../support/mod.rs"]
mod support;

use std::cell::RefCell;
use std::fmt::Write;
use std::rc::Rc;

use versa_runtime::EngineChoice::{self, Eager, Interpreter, Native};
use versa_runtime::debug::Profiler;
use versa_runtime::{Fault, FaultReport, Host, Level, Limits, Program, Registry, Settings, Warning};

/// Keeps the output, and all that each report of a fault holds.
#[derive(Clone, Default)]
struct Record(Rc<RefCell<String>>);

impl Host for Record {
    fn log(&mut self, _: Level, _: &str, text: &str) -> Result<(), Fault> {
        _ = writeln!(self.0.borrow_mut(), "{text}");
        Ok(())
    }

    fn fault(&mut self, report: FaultReport) {
        _ = writeln!(self.0.borrow_mut(), "{report:?}");
    }

    fn warning(&mut self, warning: Warning) {
        _ = writeln!(self.0.borrow_mut(), "{}", warning.message);
    }
}

fn run(script: &str, engine: EngineChoice, threads: usize, work_per_frame: u64) -> String {
    run_watched(script, engine, threads, work_per_frame, false)
}

/// The code of a world that is profiled is not optimised.
fn run_watched(script: &str, engine: EngineChoice, threads: usize, work_per_frame: u64, is_profiled: bool) -> String {
    let mut registry = Registry::standard();
    registry.set_engine(engine).set_threads(threads);
    let program = Program::from_text("main.vs", script, &registry).unwrap_or_else(|error| panic!("{error}\n{script}"));
    let (record, limits) = (Record::default(), Limits { work_per_frame, call_depth: 200, ..Limits::default() });
    let mut world = program.world_with(Settings { limits, ..Settings::default() }, record.clone()).unwrap();
    let _profiler = is_profiled.then(|| Profiler::attach(&mut world).unwrap());
    let checked = program.checked();
    _ = world.run(checked[checked.modules[0].main.unwrap()].body);
    record.0.take()
}

fn seeds(count: u64) -> std::ops::Range<u64> {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    setting("FIRST_SEED", 0)..setting("FIRST_SEED", 0) + setting("CASES", count)
}

fn compare(script: &str, work_per_frame: u64, others: &[(EngineChoice, usize)]) -> String {
    let expected = run(script, Interpreter, 1, work_per_frame);
    for &(engine, threads) in others {
        let printed = run(script, engine, threads, work_per_frame);
        let difference = expected.lines().zip(printed.lines()).find(|(a, b)| a != b);
        assert!(printed == expected, "{engine:?} on {threads} threads differs: {difference:#?}\n{script}");
    }
    expected
}

#[test]
fn code_gives_the_same_output_and_faults() {
    let printed: String = seeds(24)
        .map(|seed| compare(&code::script(seed), if seed % 3 == 0 { 400 } else { 100_000 }, &[(Eager, 1), (Native, 1)]))
        .collect();
    for kind in ["WorkLimit", "DivisionByZero", "OutOfRange"] {
        assert!(printed.contains(kind), "no script had a fault of the kind {kind}");
    }
}

#[test]
fn optimised_code_does_what_plain_code_does() {
    for script in seeds(40).map(aliases::script) {
        let (plain, optimised) =
            (run_watched(&script, Interpreter, 1, 1 << 30, true), compare(&script, 1 << 30, &[(Eager, 1)]));
        let difference = plain.lines().zip(optimised.lines()).find(|(a, b)| a != b);
        assert!(plain == optimised && plain.lines().count() == 9, "{difference:#?}\n{plain}\n{script}");
        assert_eq!(support::leaked_bytes(|| drop(run(&script, Interpreter, 1, 1 << 30))), 0, "{script}");
    }
}

#[test]
fn machines_do_the_same() {
    seeds(8).for_each(|seed| _ = compare(&machines::script(seed), 100_000, &[(Eager, 1), (Eager, 3)]));
}

#[test]
fn native_frames_release_what_they_own_when_they_fault() {
    run(&code::script(0), Eager, 1, 400);
    for script in seeds(8).map(code::script) {
        assert_eq!(support::leaked_bytes(|| drop(run(&script, Eager, 1, 400))), 0, "{script}");
    }
}

#[test]
fn the_host_gets_the_results_of_native_code() {
    let script = "fn describe(n: int, x: float) -> string { return \"{n} and {x}, and so on\" }
        fn sum(n: int) -> int { var total = 0; for i in 0..n { total += i }; return total }
        machine Brick(hits: int = 2 + 1, label: string = describe(1, 2)) { on enter { print(\"{hits} {label}\") } }";
    let mut registry = Registry::standard();
    let (record, program) =
        (Record::default(), Program::from_text("main.vs", script, registry.set_engine(Eager)).unwrap());
    let mut world = program.world_with(Settings::default(), record.clone()).unwrap();
    world.spawn("Brick", &[]).unwrap();
    assert_eq!(record.0.take(), "3 1 and 2.0, and so on\n");
    let sum = program.function::<(i64,), i64>("sum").unwrap();
    assert_eq!(world.call(&sum, (5,)).unwrap(), 10);
}

/// Enough machines for the threads to be used unasked. Some print, send, count in a shared variable, or fault.
#[test]
fn a_crowd_does_the_same_on_any_number_of_threads() {
    let script = "message Poke(n: int)
        var laps = 0
        var strides = 0
        var wind = vec3(1, 0, 0)
        machine Runner(n: int, friend: Entity) {
            on Poke(by) { n += by }
            state Run {
                on update { strides += 2; self.position += wind * (random() * time.delta); n += 1000 div (n % 4001 - 4000) }
                -> Rest when self.position.x > 1.0 + n % 50 { laps += 1; send Poke(laps) to friend; print(\"{n} {laps}\") }
            }
            state Rest { -> Run after 0.5 { self.position.x = 0.0 } }
        }
        fn main() {
            var runners = [spawn Runner(0, spawn Entity())]
            for n in 1..4500 { runners.push(spawn Runner(n, runners[n * 7 % runners.len()])) }
            for _ in 0..12 { wind.y += 1.0; tick(0.5); print(strides) }
            for runner in runners { print(\"{runner.n} {runner.position}\") }
        }";
    let printed = compare(script, 100_000, &[(Interpreter, 2), (Native, 2), (Native, 8)]);
    assert!(printed.contains("DivisionByZero") && printed.lines().count() > 4600);
}

/// The count overflows in the middle of a frame, and the same machines must be the ones that fail.
#[test]
fn a_counter_that_threads_share_overflows_in_spawn_order() {
    let script = "var count = INT_MAX - 250
        machine Clicker { var clicks = 0; on update { count += 1; clicks += 1 } }
        fn main() {
            var clickers: [Clicker]
            for _ in 0..100 { clickers.push(spawn Clicker()) }
            tick(1, 3)
            print(\"{clickers[49].clicks} {clickers[50].clicks}\")
        }";
    assert!(compare(script, 100_000, &[(Eager, 3)]).ends_with("3 2\n"));
}
