//! The tests that are data.
//!
//! - `conformance/NAME.vs` prints exactly `NAME.out` under `versa run`. `// exit: 1` on line 2 means that it ends in
//!   a run-time error.
//! - `diagnostics/NAME.vs` gets from `versa check` exactly the faults marked `// expect: SEVERITY [CODE]`, and
//!   perhaps some lints.
//! - Each `versa` block of the README and the manual checks without a warning, and prints the `output` block that
//!   follows it.
//! - The tests of `library/NAME.vs` pass, except that one called `fails: TEXT` has an error with that text in it.
//! - The examples' tests pass.

mod support;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use support::{files_in, on_script, repository, versa};

const LINTS: &[&str] = &["unused-variable", "unreachable-state", "transition-cycle"];

type Case = fn(&Path) -> Result<(), Failed>;

fn main() {
    let pages = files_in("docs", "md").into_iter().chain([repository().join("README.md")]).collect();
    let groups: [(&str, Vec<PathBuf>, Case); _] = [
        ("conformance", files_in("tests/conformance", "vs"), conformance),
        ("diagnostics", files_in("tests/diagnostics", "vs"), diagnostics),
        ("library", files_in("tests/library", "vs"), library),
        ("examples", files_in("examples", "vs"), example),
        ("manual", pages, manual_page),
    ];
    let trials = groups.into_iter().flat_map(|(group, paths, case)| {
        paths.into_iter().map(move |path| {
            Trial::test(format!("{group}::{}", path.file_stem().unwrap().display()), move || case(&path))
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn require(holds: bool, otherwise: impl std::fmt::Display) -> Result<(), Failed> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn conformance(path: &Path) -> Result<(), Failed> {
    let faults = std::fs::read_to_string(path)?.lines().nth(1).is_some_and(|line| line.starts_with("// exit: 1"));
    let expected = std::fs::read_to_string(path.with_extension("out"))?;
    let checked = versa(repository(), &["check", path.to_str().unwrap()]);
    require(checked.status == 0, checked)?;
    let outcome = versa(repository(), &["run", path.to_str().unwrap()]);
    require(
        outcome.stdout == expected && outcome.status == i32::from(faults),
        format!("{outcome}--- expected\n{expected}"),
    )
}

fn diagnostics(path: &Path) -> Result<(), Failed> {
    let outcome = versa(repository(), &["check", "--format", "json", path.to_str().unwrap()]);
    let found: Vec<serde_json::Value> = outcome.stdout.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    for (text, line) in std::fs::read_to_string(path)?.lines().zip(1..) {
        let mut here = found.iter().filter(|diagnostic| diagnostic["line"] == line);
        let holds = match text.split_once("// expect:").map(|(_, mark)| mark.split_whitespace().collect::<Vec<_>>()) {
            Some(mark) => {
                here.any(|it| it["severity"] == mark[0] && mark.get(1).is_none_or(|code| it["code"] == *code))
            }
            None => here.all(|it| LINTS.iter().any(|lint| it["code"] == *lint)),
        };
        require(holds, format!("line {line}: {text}\n{outcome}"))?;
    }
    require(found.iter().all(|it| it["help"].is_string()), format!("a diagnostic has no next step\n{outcome}"))?;
    require(outcome.status == i32::from(found.iter().any(|it| it["severity"] == "error")), outcome)
}

fn library(path: &Path) -> Result<(), Failed> {
    let outcome = versa(repository(), &["test", "--format", "json", path.to_str().unwrap()]);
    let events: Vec<serde_json::Value> = outcome.stdout.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
    require(events.last().is_some_and(|last| last["event"] == "end"), &outcome)?;
    let is_wrong = |test: &&[serde_json::Value]| {
        let error = test.iter().find(|event| event["event"] == "error").and_then(|event| event["message"].as_str());
        match test[0]["name"].as_str().and_then(|name| name.strip_prefix("fails: ")) {
            Some(cause) => error.is_none_or(|error| !error.contains(cause)),
            None => error.is_some(),
        }
    };
    let wrong = events.split_inclusive(|event| event["event"] == "end").filter(is_wrong);
    let wrong: String = wrong.flatten().map(|event| format!("{event}\n")).collect();
    require(wrong.is_empty(), wrong)
}

fn example(path: &Path) -> Result<(), Failed> {
    [&["check", "--deny-warnings"][..], &["test"]].into_iter().try_for_each(|command| {
        let outcome = versa(repository(), &[command, &[path.to_str().unwrap()]].concat());
        require(outcome.status == 0, outcome)
    })
}

fn manual_page(path: &Path) -> Result<(), Failed> {
    let page = std::fs::read_to_string(path)?;
    for block in page.split("```versa\n").skip(1) {
        let (script, after) = block.split_once("```\n").ok_or("a block is not closed")?;
        let checked = on_script("check", script);
        require(checked.status == 0 && checked.stderr.is_empty(), format!("{script}{checked}"))?;
        if let Some((expected, _)) =
            after.trim_start().strip_prefix("```output\n").and_then(|rest| rest.split_once("```"))
        {
            let outcome = on_script("run", script);
            require(outcome.stdout == expected, format!("{script}{outcome}--- expected\n{expected}"))?;
        }
        if script.contains("\ntest \"") {
            let outcome = on_script("test", script);
            require(outcome.status == 0, format!("{script}{outcome}"))?;
        }
    }
    Ok(())
}
