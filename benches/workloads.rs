//! `cargo bench --bench workloads [-- [--runs N] [FILTER…]]`: times each workload beside its Lua twin.

#[path = "support/peers.rs"]
mod peers;
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

use peers::{LUAJIT, LUAJIT_INTERPRETER, LUAU, LUAU_NATIVE, Peer};
use support::Outcome;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const KINDS: [&str; 2] = ["game", "compute"];

const LUA: Peer = Peer { title: "Lua 5.4", feature: "lua54", mode: "--interpret" };
/// The interpreters come first.
const PEERS: [Peer; 5] = [LUA, LUAJIT_INTERPRETER, LUAU, LUAJIT, LUAU_NATIVE];

/// Each way of running Versa: its title, its engine and its threads.
const WAYS: [[&str; 3]; 3] =
    [["Interpreter", "interpreter", "1"], ["Native", "native", "1"], ["Native, 2 threads", "native", "2"]];

/// One workload's best times.
struct Row {
    kind: &'static str,
    versa: [f64; WAYS.len()],
    peers: [f64; PEERS.len()],
}

impl Row {
    /// The interpreter's rival is the fastest Lua interpreter, and native code's is LuaJIT.
    fn ratio(&self, way: usize) -> f64 {
        let rival =
            if way == 0 { self.peers[..3].iter().copied().fold(f64::INFINITY, f64::min) } else { self.peers[3] };
        rival / self.versa[way]
    }
}

fn main() -> ExitCode {
    support::main(compare)
}

fn compare(arguments: &[String]) -> Outcome<()> {
    let (runs, filters) = read_arguments(arguments)?;
    let workloads = find_workloads(&filters)?;
    let runners = PEERS.iter().map(Peer::runner).collect::<Outcome<Vec<_>>>()?;

    println!(
        "Seconds by the wall clock, best of {runs}. In brackets, the time of the fastest Lua interpreter over the"
    );
    println!("interpreter's, or of LuaJIT over native code's: above 1, Versa is faster.\n");
    print_line("Workload", WAYS.iter().map(|way| way[0]).chain(PEERS.iter().map(|peer| peer.title)).map(String::from));
    println!("|---|{}", "--:|".repeat(WAYS.len() + PEERS.len()));
    let mut rows = Vec::new();
    for (kind, script) in workloads {
        let row = time_workload(kind, &script, &runners, runs)?;
        let own = (0..WAYS.len()).map(|way| format!("{:.2} ({:.2})", row.versa[way], row.ratio(way)));
        print_line(&name(kind, &script), own.chain(row.peers.iter().map(|peer| format!("{peer:.2}"))));
        rows.push(row);
    }
    for kind in KINDS {
        print_means(&format!("{kind}, geometric mean"), rows.iter().filter(|row| row.kind == kind).collect());
    }
    Ok(())
}

fn read_arguments(arguments: &[String]) -> Outcome<(u32, Vec<&str>)> {
    let (mut runs, mut filters) = (3, Vec::new());
    let mut arguments = arguments.iter();
    while let Some(argument) = arguments.next() {
        if argument == "--runs" {
            let count = arguments.next().and_then(|count| count.parse().ok()).filter(|&count| count > 0);
            runs = count.ok_or("`--runs` takes a number above 0")?;
        } else {
            filters.push(argument.as_str());
        }
    }
    Ok((runs, filters))
}

fn find_workloads(filters: &[&str]) -> Outcome<Vec<(&'static str, PathBuf)>> {
    let mut workloads = Vec::new();
    for kind in KINDS {
        let folder = Path::new(ROOT).join("benches/workloads").join(kind);
        let entries = fs::read_dir(&folder).map_err(|error| format!("can't read {}: {error}", folder.display()))?;
        let mut scripts: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        scripts.retain(|path| path.extension().is_some_and(|extension| extension == "vs"));
        scripts.retain(|path| filters.is_empty() || filters.iter().any(|filter| name(kind, path).contains(filter)));
        scripts.sort();
        workloads.extend(scripts.into_iter().map(|script| (kind, script)));
    }
    if workloads.is_empty() {
        return Err(format!("no workload in benches/workloads has {filters:?} in its name"));
    }
    Ok(workloads)
}

fn name(kind: &str, script: &Path) -> String {
    format!("{kind}/{}", script.file_stem().unwrap_or_default().display())
}

fn time_workload(kind: &'static str, script: &Path, runners: &[PathBuf], runs: u32) -> Outcome<Row> {
    let output = script.with_extension("out");
    let expected = fs::read_to_string(&output).map_err(|error| format!("can't read {}: {error}", output.display()))?;
    let twin = script.with_extension("lua");
    let mut row = Row { kind, versa: [f64::INFINITY; _], peers: [f64::INFINITY; _] };
    let time = |command: &mut Command| {
        let start = Instant::now();
        support::measure(command, &expected).map(|_| start.elapsed().as_secs_f64())
    };
    // They take turns, so that a noisy spell doesn't fall on one of them.
    for _ in 0..runs {
        for ([_, engine, threads], best) in WAYS.into_iter().zip(&mut row.versa) {
            *best =
                best.min(time(support::versa().args(["run", "--engine", engine, "--threads", threads]).arg(script))?);
        }
        for ((peer, runner), best) in PEERS.iter().zip(runners).zip(&mut row.peers) {
            *best = best.min(time(Command::new(runner).arg(peer.mode).arg(&twin))?);
        }
    }
    Ok(row)
}

fn print_means(title: &str, rows: Vec<&Row>) {
    let mean = |way: usize| (rows.iter().map(|row| row.ratio(way).ln()).sum::<f64>() / rows.len() as f64).exp();
    if !rows.is_empty() {
        print_line(title, (0..WAYS.len()).map(|way| format!("({:.2})", mean(way))).chain(PEERS.map(|_| String::new())));
    }
}

fn print_line(title: &str, cells: impl Iterator<Item = String>) {
    let cells: String = cells.map(|cell| format!(" {cell:>12} |")).collect();
    println!("| {title:<23} |{cells}");
}
