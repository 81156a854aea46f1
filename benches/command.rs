//! `cargo bench --bench command`: how fast the command starts, and how many lines a second it checks.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use support::Outcome;

/// A slice of a game. Each copy gets its own number for `#`, and calls into another copy through `OTHER`.
const UNIT: &str = include_str!("support/unit.vs.in");
const UNITS_A_FILE: usize = 4;
const STARTS: usize = 101;
const CHECKS: usize = 5;

fn main() -> ExitCode {
    support::main(|_| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("command");
        time_start(&folder)?;
        println!("\n| `versa check` | files | lines | CPU seconds | lines a second |\n|---|--:|--:|--:|--:|");
        for (title, generate) in [("one file", one_file as fn(usize) -> _), ("many files", many_files)] {
            for lines in [20_000_usize, 200_000] {
                time_check(title, &folder, generate(lines.div_ceil(UNIT.lines().count())))?;
            }
        }
        Ok(())
    })
}

fn time_start(folder: &Path) -> Outcome<()> {
    let main = write_project(folder, &[("main.vs".into(), "fn main() { print(\"ready\") }\n".into())])?;
    let mut milliseconds = Vec::new();
    for _ in 0..STARTS {
        let start = Instant::now();
        support::measure(support::versa().arg("run").arg(&main), "ready")?;
        milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
    }
    milliseconds.sort_by(f64::total_cmp);
    let (best, median) = (milliseconds[0], milliseconds[STARTS / 2]);
    println!("`versa run` of one line, whole process by the wall clock: median {median:.2} ms, best {best:.2} ms");
    Ok(())
}

fn time_check(title: &str, folder: &Path, files: Vec<(String, String)>) -> Outcome<()> {
    let main = write_project(folder, &files)?;
    let mut best = f64::INFINITY;
    for _ in 0..CHECKS {
        best = best.min(support::measure(support::versa().args(["check", "--deny-warnings"]).arg(&main), "")?);
    }
    let lines: usize = files.iter().map(|(_, text)| text.lines().count()).sum();
    println!("| {title} | {} | {lines} | {best:.3} | {:.0} |", files.len(), lines as f64 / best);
    Ok(())
}

/// Writes the files into an emptied folder, and gives the path of `main.vs`.
fn write_project(folder: &Path, files: &[(String, String)]) -> Outcome<PathBuf> {
    let write = || {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder)?;
        files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
    };
    write().map_err(|error| format!("can't write into {}: {error}", folder.display()))?;
    Ok(folder.join("main.vs"))
}

fn unit(number: usize, other: &str) -> String {
    UNIT.replace('#', &number.to_string()).replace("OTHER", other)
}

fn one_file(units: usize) -> Vec<(String, String)> {
    vec![("main.vs".into(), (0..units).map(|number| unit(number, &format!("reward{}", number / 2))).collect())]
}

/// Files that each import another, and a `main.vs` that imports them all.
fn many_files(units: usize) -> Vec<(String, String)> {
    let count = units.div_ceil(UNITS_A_FILE);
    let (mut imports, mut calls, mut files) = (String::new(), String::new(), Vec::new());
    for file in 0..count {
        let other = if file == 0 { 1 } else { file / 2 };
        let mut text = format!("import part{other}\n\n");
        text.extend((0..UNITS_A_FILE).map(|number| unit(number, &format!("part{other}.reward{number}"))));
        files.push((format!("part{file}.vs"), text));
        imports += &format!("import part{file}\n");
        calls += &format!("    spawn part{file}.Keeper0(home: vec3(0, 0, 0))\n");
    }
    files.push(("main.vs".into(), format!("{imports}\nfn main() {{\n{calls}}}\n")));
    files
}
