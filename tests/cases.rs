//! The tests that are data.
//!
//! - `conformance/NAME.vs` prints exactly `NAME.out` under `versa run`, on each engine and on 1, 2 and 8 threads.
//!   `// exit: 1` on line 2 means that it ends in a run-time error.
//! - `diagnostics/NAME.vs` gets from `versa check` exactly the faults marked `// expect: SEVERITY [CODE]`, and
//!   perhaps some lints.
//! - The scripts and commands of the README and the manual do what the pages show, as `support/manual.rs` describes.
//! - The tests of `library/NAME.vs` pass, except that one called `fails: TEXT` has an error with that text in it.
//! - Each script and folder of `examples` is formatted, checks without a warning, and passes its tests, also
//!   as native code.

mod support;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Failed, Trial};
use support::{files_in, manual, repository, require, versa};

const LINTS: &[&str] = &["unused-variable", "unreachable-state", "transition-cycle"];

type Case = fn(&Path) -> Result<(), Failed>;

fn main() {
    let pages =
        [files_in("docs", "md"), files_in("docs/examples", "md"), vec![repository().join("README.md")]].concat();
    let examples = std::fs::read_dir(repository().join("examples")).unwrap().map(|entry| entry.unwrap().path());
    let examples = examples.filter(|path| path.is_dir()).chain(files_in("examples", "vs")).collect();
    let groups: [(&str, Vec<PathBuf>, Case); _] = [
        ("conformance", files_in("tests/conformance", "vs"), conformance),
        ("diagnostics", files_in("tests/diagnostics", "vs"), diagnostics),
        ("library", files_in("tests/library", "vs"), library),
        ("examples", examples, example),
        ("manual", pages, manual::follow),
    ];
    let trials = groups.into_iter().flat_map(|(group, paths, case)| {
        paths.into_iter().map(move |path| {
            Trial::test(format!("{group}::{}", path.file_stem().unwrap().display()), move || case(&path))
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn conformance(path: &Path) -> Result<(), Failed> {
    let faults = std::fs::read_to_string(path)?.lines().nth(1).is_some_and(|line| line.starts_with("// exit: 1"));
    let expected = std::fs::read_to_string(path.with_extension("out"))?;
    let checked = versa(repository(), &["check", path.to_str().unwrap()]);
    require(checked.status == 0, checked)?;
    let mut reports = None;
    [("interpreter", "1"), ("native", "2"), ("eager", "1"), ("eager", "2"), ("eager", "8")].into_iter().try_for_each(
        |(engine, threads)| {
            let outcome =
                versa(repository(), &["run", path.to_str().unwrap(), "--engine", engine, "--threads", threads]);
            let reports = reports.get_or_insert_with(|| outcome.stderr.clone());
            require(
                outcome.stdout == expected && outcome.status == i32::from(faults) && outcome.stderr == *reports,
                format!("{engine}, {threads} threads\n{outcome}--- expected\n{expected}{reports}"),
            )
        },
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
    let native = versa(repository(), &["test", "--engine", "eager", path.to_str().unwrap()]);
    require(
        native.stderr == versa(repository(), &["test", "--engine", "interpreter", path.to_str().unwrap()]).stderr,
        native,
    )?;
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
    [&["fmt", "--check"][..], &["check", "--deny-warnings"], &["test"], &["test", "--engine", "eager"]]
        .into_iter()
        .try_for_each(|command| {
            let outcome = versa(repository(), &[command, &[path.to_str().unwrap()]].concat());
            require(outcome.status == 0, outcome)
        })
}
