//! `versa explain`, and the examples of `docs/diagnostics.md` that it prints.

mod support;

use std::collections::BTreeMap;

use support::{folder, on_script, repository, versa};
use versa_lang::diagnostic::Code;
use versa_runtime::{Error, Fault, Program, Registry, Warning, function};

/// The one function of the game that some examples speak of.
#[function]
fn play_sound(name: String) -> Result<(), Fault> {
    if name == "door" { Ok(()) } else { Err(Fault::host(format_args!("there is no sound {name:?}"))) }
}

fn run_time_codes() -> Vec<&'static str> {
    // The kinds of run-time error can't be counted from outside their crate, so their table is read as text.
    let (_, table) = include_str!("../runtime/src/fault.rs").split_once("fn describe").unwrap();
    let arms = table.split("\n    }").next().unwrap().split("FaultKind::").skip(1);
    arms.map(|arm| arm.split('"').nth(1).unwrap()).chain([Warning::CODE]).collect()
}

fn all_codes() -> Vec<&'static str> {
    Code::ALL.iter().map(|code| code.name()).chain(run_time_codes()).collect()
}

/// The files of the example that the command prints, without the lines that have this mark.
fn example(code: &str, left_out: char) -> BTreeMap<String, String> {
    let (mut files, mut name) = (BTreeMap::<String, String>::new(), "main.vs");
    let text = versa(repository(), &["explain", code]).stdout;
    for line in text.lines().filter_map(|line| line.strip_prefix("    ")) {
        match line.strip_prefix("@@ ") {
            Some(next) => name = next,
            None if line.starts_with(left_out) => {}
            None => files.entry(name.into()).or_default().extend([&line[1..], "\n"]),
        }
    }
    files
}

/// All that is reported about these files.
fn reports(code: &str, mut files: BTreeMap<String, String>) -> String {
    let game = Registry::discover();
    if code == "host-error" {
        let run = || -> Result<_, Error> {
            Program::from_text("main.vs", &files["main.vs"], &game)?.world()?.call_named(None, "creak", &[])
        };
        return run().err().map(|error| error.to_string()).unwrap_or_default();
    }
    if files.contains_key("versa.toml") {
        files.insert("game.json".into(), game.export());
    }
    let has_machine_only = files.get("main.vs").is_some_and(|text| !text.contains("fn main"));
    let call: &[&str] = match run_time_codes().contains(&code) || code == "missing-host" {
        true if has_machine_only => &["run", "--frames", "100"],
        true => &["run"],
        false => &["check"],
    };
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text)).collect();
    versa(folder(&files).path(), call).stderr
}

#[test]
fn each_example_has_its_fault_until_it_is_mended() {
    let wrong = all_codes().into_iter().filter_map(|code| {
        let (faulty, mended) = (reports(code, example(code, '+')), reports(code, example(code, '-')));
        let points_here = code == "host-error" || faulty.contains("`versa explain ");
        let holds = faulty.contains(&format!("[{code}]")) && points_here && mended.is_empty();
        (!holds).then(|| format!("=== {code}\n{faulty}--- mended\n{mended}"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn the_list_has_every_code_with_the_rule_that_its_diagnostics_show() {
    let list = versa(repository(), &["explain"]).stdout;
    let rows: Vec<_> = list.lines().map(|line| line.split_once(' ').unwrap()).collect();
    assert_eq!(rows.iter().map(|row| row.0).collect::<Vec<_>>(), all_codes(), "docs/diagnostics.md is out of step");
    for (code, (_, rule)) in Code::ALL.iter().zip(rows) {
        assert_eq!(rule.trim(), code.explanation());
    }
}

#[test]
fn a_code_may_be_pasted_with_its_brackets_and_a_wrong_one_gets_a_guess() {
    let explain = |code| versa(repository(), &["explain", code]);
    assert_eq!(explain("error[overflow]:").stdout, explain("overflow").stdout);
    for (wrong, meant) in [("unknwon-name", "unknown-name"), ("lossy", "lossy-conversion")] {
        let outcome = explain(wrong);
        assert!(outcome.status == 2 && outcome.stderr.contains(&format!("did you mean `{meant}`?")), "{outcome}");
    }
}

#[test]
fn a_report_names_each_code_once() {
    let report = on_script("check", "fn main() { print(a); print(b); print(1 + \"\") }").stderr;
    assert_eq!(report.matches("versa explain").count(), 1, "{report}");
    assert!(report.contains("`versa explain unknown-name wrong-operands`"), "{report}");
}
