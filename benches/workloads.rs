//! `cargo bench --bench workloads [-- [--runs N] [FILTER…]]`: times each workload beside its Lua twin.

#[path = "support/peers.rs"]
mod peers;
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use peers::{LUAJIT, LUAJIT_INTERPRETER, LUAU, LUAU_NATIVE, Peer};
use support::Outcome;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const KINDS: [&str; 2] = ["game", "compute"];

const LUA: Peer = Peer { title: "Lua 5.4", feature: "lua54", mode: "--interpret" };
const PEERS: [Peer; 5] = [LUA, LUAJIT_INTERPRETER, LUAU, LUAJIT, LUAU_NATIVE];

/// One workload's best times.
struct Row {
    kind: &'static str,
    versa: f64,
    peers: [f64; PEERS.len()],
}

fn main() -> ExitCode {
    support::main(compare)
}

fn compare(arguments: &[String]) -> Outcome<()> {
    let (runs, filters) = read_arguments(arguments)?;
    let workloads = find_workloads(&filters)?;
    let runners = PEERS.iter().map(Peer::runner).collect::<Outcome<Vec<_>>>()?;

    println!("CPU seconds, best of {runs}. In brackets, the peer's time over Versa's: above 1, Versa is faster.\n");
    print_line("workload", "Versa", PEERS.iter().map(|peer| peer.title.to_string()));
    println!("|{:-<20}|{:->9}|{}", "", ":", format!("{:->16}|", ":").repeat(PEERS.len()));
    let mut rows = Vec::new();
    for (kind, script) in workloads {
        let row = time_workload(kind, &script, &runners, runs)?;
        let cells = row.peers.iter().map(|peer| format!("{peer:.2} ({:.2})", peer / row.versa));
        print_line(&name(kind, &script), &format!("{:.2}", row.versa), cells);
        rows.push(row);
    }
    for kind in KINDS {
        print_means(&format!("{kind} mean"), rows.iter().filter(|row| row.kind == kind).collect());
    }
    print_means("geometric mean", rows.iter().collect());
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
    let mut row = Row { kind, versa: f64::INFINITY, peers: [f64::INFINITY; PEERS.len()] };
    // They take turns, so that a noisy spell doesn't fall on one of them.
    for _ in 0..runs {
        row.versa = row.versa.min(support::measure(support::versa().arg("run").arg(script), &expected)?);
        for ((peer, runner), best) in PEERS.iter().zip(runners).zip(&mut row.peers) {
            *best = best.min(support::measure(Command::new(runner).arg(peer.mode).arg(&twin), &expected)?);
        }
    }
    Ok(row)
}

fn print_means(title: &str, rows: Vec<&Row>) {
    if rows.is_empty() {
        return;
    }
    let mean = |peer: usize| {
        let logarithms: f64 = rows.iter().map(|row| (row.peers[peer] / row.versa).ln()).sum();
        format!("({:.2})", (logarithms / rows.len() as f64).exp())
    };
    print_line(title, "", (0..PEERS.len()).map(mean));
}

fn print_line(title: &str, versa: &str, peers: impl Iterator<Item = String>) {
    let peers: String = peers.map(|cell| format!(" {cell:>14} |")).collect();
    println!("| {title:<18} | {versa:>7} |{peers}");
}
