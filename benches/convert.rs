//! `cargo bench --bench convert`: how fast the command formats and converts, and how large the files are.

mod support;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use support::Outcome;

const UNIT: &str = include_str!("support/unit.vs.in");
const LINES: usize = 100_000;
const CHAIN_NODES: usize = 1_000_000;

fn main() -> ExitCode {
    support::main(|_| {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).map_err(|error| error.to_string())?;
        let unit = |number: usize| UNIT.replace('#', &number.to_string()).replace("OTHER", "reward0");
        let game: String = (0..LINES.div_ceil(UNIT.lines().count())).map(unit).collect();
        time_forms("Game code", folder.path(), &game, 3, None)?;
        let chain = format!("fn main() {{\n    var x = 0\n{}    print(x)\n}}\n", "    x += 1\n".repeat(CHAIN_NODES));
        time_forms("One chain", folder.path(), &chain, 1, Some(&CHAIN_NODES.to_string()))
    })
}

/// Times each step at its best of `repeats`. With `printed`, the script is run too.
fn time_forms(title: &str, folder: &Path, text: &str, repeats: usize, printed: Option<&str>) -> Outcome<()> {
    let read = |name: &str| fs::read(folder.join(name)).map_err(|error| format!("can't read {name}: {error}"));
    fs::write(folder.join("in.vs"), text).map_err(|error| format!("can't write the script: {error}"))?;
    let lines = text.lines().count();
    println!("\n| {title}, {lines} lines | CPU seconds | lines a second |\n|---|--:|--:|");
    let conversions = ["in.vs -o fmt.vs", "in.vs -o a.vsg", "in.vs -o a.vsb", "a.vsg -o json.vs", "a.vsb -o binary.vs"];
    let verb = if printed.is_some() { "run" } else { "check" };
    let uses = ["in.vs", "a.vsg", "a.vsb"].map(|file| (format!("{verb} {file}"), printed.unwrap_or_default()));
    for (command, expected) in conversions.map(|files| (format!("convert {files}"), "")).into_iter().chain(uses) {
        let mut best = f64::INFINITY;
        for _ in 0..repeats {
            best = best.min(support::measure(support::versa().args(command.split(' ')).current_dir(folder), expected)?);
        }
        println!("| `{command}` | {best:.3} | {:.0} |", lines as f64 / best);
    }
    if read("json.vs")? != read("fmt.vs")? || read("binary.vs")? != read("fmt.vs")? {
        return Err("the text that came back from a graph is not the formatted text".into());
    }
    println!("\nBytes: text {}, .vsg {}, .vsb {}", text.len(), read("a.vsg")?.len(), read("a.vsb")?.len());
    Ok(())
}
