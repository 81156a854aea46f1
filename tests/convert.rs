//! `versa fmt`, `versa convert`, and the other commands on graph files.

mod support;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use support::{Outcome, files_in, folder, repository, versa};

const UNTIDY: &str = "fn main(){\nlet a=2\nprint(a+1) // three\nprint(\"done\")}";
const TIDY: &str = "fn main() {\n    let a = 2\n    print(a + 1) // three\n    print(\"done\")\n}\n";

fn convert(folder: &Path, from: &str, to: &str) -> Vec<u8> {
    let outcome = versa(folder, &["convert", from, "-o", to]);
    assert_eq!(outcome.status, 0, "{outcome}");
    fs::read(folder.join(to)).unwrap()
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

#[test]
fn fmt_rewrites_what_parses_and_leaves_the_rest() {
    let files = folder(&[("a.vs", "fn broken( {"), ("deep/b.vs", UNTIDY), ("c.vs", TIDY), ("d.vsg", "{}")]);
    let checked = versa(files.path(), &["fmt", "--check", "deep", "c.vs"]);
    assert_eq!((checked.status, checked.stdout.lines().count()), (1, 1), "{checked}");
    assert_eq!(read(files.path(), "deep/b.vs"), UNTIDY);

    let outcome = versa(files.path(), &["fmt", "."]);
    assert!(outcome.status == 1 && outcome.stderr.contains("a.vs:1"), "{outcome}");
    assert_eq!(["a.vs", "deep/b.vs", "d.vsg"].map(|name| read(files.path(), name)), ["fn broken( {", TIDY, "{}"]);
    assert_eq!(versa(files.path(), &["fmt", "--check", "deep"]).status, 0);
    assert_eq!(versa(files.path(), &["fmt", "d.vsg"]).status, 2);
}

#[test]
fn fmt_filters_standard_input() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_versa"));
    let mut child = command.args(["fmt", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(UNTIDY.replace('\n', "\r\n").as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, TIDY.replace('\n', "\r\n").as_bytes());
}

#[cfg(unix)]
#[test]
fn fmt_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let files = folder(&[("real.vs", UNTIDY)]);
    let (real, link) = (files.path().join("real.vs"), files.path().join("link.vs"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real.vs", &link).unwrap();
    assert_eq!(versa(files.path(), &["fmt", "link.vs"]).status, 0);
    assert!(link.is_symlink() && read(files.path(), "real.vs") == TIDY);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn every_conformance_case_runs_alike_from_a_graph_file() {
    let scratch = folder(&[("unused", "")]);
    for (path, ending) in files_in("tests/conformance", "vs").iter().zip(["vsg", "vsb"].iter().cycle()) {
        if !fs::read_to_string(path).unwrap().lines().any(|line| line.starts_with("import ")) {
            let name = format!("case.{ending}");
            convert(scratch.path(), path.to_str().unwrap(), &name);
            let outcome = versa(scratch.path(), &["run", &name]);
            assert_eq!(outcome.stdout, fs::read_to_string(path.with_extension("out")).unwrap(), "{path:?}\n{outcome}");
        }
    }
}

#[test]
fn an_import_takes_any_form() {
    let main = "import one\nimport two\nfn main() { print(one.N + two.N) }";
    let files = folder(&[("main.vs", main), ("source.vs", "const N = 21")]);
    convert(files.path(), "source.vs", "one.vsg");
    convert(files.path(), "one.vsg", "two.vsb");
    assert_eq!(versa(files.path(), &["run", "main.vs"]).stdout, "42\n");
}

#[test]
fn the_binary_form_is_smaller_than_the_text() {
    let (scratch, guard) = (folder(&[("unused", "")]), repository().join("examples/guard.vs"));
    assert!(convert(scratch.path(), guard.to_str().unwrap(), "guard.vsb").len() < fs::read(guard).unwrap().len());
}

#[test]
fn a_failed_conversion_leaves_its_output_as_it_was() {
    let files =
        folder(&[("bad.vs", "fn main() { goto nowhere }"), ("bad.vsb", "junk"), ("good.vs", TIDY), ("out.vsg", "old")]);
    for (input, output, status) in [
        ("bad.vs", "out.vsg", 1),
        ("bad.vsb", "out.vsg", 1),
        ("gone.vs", "out.vsg", 2),
        ("good.vs", "out.txt", 2),
        ("good.vs", "no/out.vsg", 2),
    ] {
        let outcome = versa(files.path(), &["convert", input, "-o", output]);
        assert_eq!(outcome.status, status, "{outcome}");
    }
    assert_eq!((read(files.path(), "out.vsg").as_str(), fs::read_dir(files.path()).unwrap().count()), ("old", 4));
}

/// Runs `command` on the graph of `TIDY`, after `edit` has changed the body of `main`.
fn on_edited(command: &[&str], edit: impl Fn(&mut Value)) -> Outcome {
    let files = folder(&[("main.vs", TIDY)]);
    let mut file: Value = serde_json::from_slice(&convert(files.path(), "main.vs", "main.vsg")).unwrap();
    edit(&mut file["script"]["items"][0]["kind"]["function"]["body"]);
    fs::write(files.path().join("main.vsg"), file.to_string()).unwrap();
    let outcome = versa(files.path(), command);
    Outcome { stdout: outcome.stdout + &fs::read_to_string(files.path().join("out.vs")).unwrap_or_default(), ..outcome }
}

fn link(kind: &str, from: [&str; 2], to: [&str; 2]) -> Value {
    json!({"type": kind, "from": {"node": from[0], "pin": from[1]}, "to": {"node": to[0], "pin": to[1]}})
}

fn push(body: &mut Value, list: &str, item: Value) {
    body[list].as_array_mut().unwrap().push(item);
}

#[test]
fn an_outside_tool_can_edit_a_graph() {
    let edit = |body: &mut Value| {
        body["nodes"].as_array_mut().unwrap().reverse();
        let notes = json!({"before": [{"text": "plain words"}]});
        let inputs = json!([{"constant": "-5"}]);
        push(
            body,
            "nodes",
            json!({"id": "new", "kind": "call", "name": "print", "executed": true, "inputs": inputs, "notes": notes}),
        );
        push(body, "links", link("exec", ["n1", "next"], ["new", "in"]));
    };
    assert_eq!(on_edited(&["run", "main.vsg"], edit).stdout, "3\ndone\n-5\n");
    insta::assert_snapshot!(on_edited(&["convert", "main.vsg", "-o", "out.vs"], edit).stdout);
}

#[test]
fn a_fault_in_a_graph_names_its_node_and_pin() {
    let unlinked = on_edited(&["check", "main.vsg"], |body| {
        body["links"].as_array_mut().unwrap().retain(|link| link["to"]["pin"] != "left");
    });
    let overflow =
        on_edited(&["run", "main.vsg"], |body| body["nodes"][1]["inputs"][0]["constant"] = json!(i64::MAX.to_string()));
    insta::assert_snapshot!(format!("{unlinked}{overflow}"));
}

#[test]
fn a_malformed_graph_is_refused_with_the_cause() {
    let edits: [&dyn Fn(&mut Value); 10] = [
        &|body| push(body, "links", link("exec", ["n1", "next"], ["ghost", "in"])),
        &|body| push(body, "links", link("exec", ["n1", "later"], ["n3", "in"])),
        &|body| push(body, "links", link("exec", ["n1", "next"], ["n2", "in"])),
        &|body| push(body, "links", link("data", ["n1", "out"], ["n2", "left"])),
        &|body| push(body, "links", link("data", ["n0", "out"], ["n2", "right"])),
        &|body| push(body, "nodes", json!({"id": "second", "kind": "entry"})),
        &|body| push(body, "nodes", json!({"id": "n1", "kind": "pass"})),
        &|body| push(body, "nodes", json!({"id": "x", "kind": "name", "name": "not a name"})),
        &|body| body["nodes"][2]["op"] = json!("<=>"),
        &|body| body["nodes"][1]["inputs"][0]["constant"] = json!("\"a\"b\""),
    ];
    let causes = edits.map(|edit| {
        let outcome = on_edited(&["convert", "main.vsg", "-o", "out.vs"], edit);
        assert!(outcome.status == 1 && outcome.stdout.is_empty(), "{outcome}");
        outcome.stderr.lines().next().unwrap().split(" at line").next().unwrap().to_owned()
    });
    insta::assert_snapshot!(causes.join("\n"));
}

#[test]
fn a_truncated_damaged_or_newer_file_is_refused_with_the_cause() {
    let files = folder(&[("main.vs", TIDY)]);
    let json = String::from_utf8(convert(files.path(), "main.vs", "main.vsg")).unwrap();
    let binary = convert(files.path(), "main.vs", "main.vsb");
    let with_byte = |at: usize, byte: u8| [&binary[..at], &[byte], &binary[at + 1..]].concat();
    for (name, content, cause) in [
        ("a.vsg", json[..json.len() / 2].into(), "truncated"),
        ("a.vsg", json.replacen(':', ";", 1).into(), "damaged"),
        ("a.vsg", json.replace("\"version\": 1", "\"version\": 2, \"novelty\": 1").into(), "version 2"),
        ("a.vsg", b"{\"name\": \"a package\"}".to_vec(), "not a Versa graph"),
        ("a.vsb", binary[..binary.len() - 3].to_vec(), "truncated"),
        ("a.vsb", with_byte(binary.len() - 1, !binary[binary.len() - 1]), "damaged"),
        ("a.vsb", with_byte(4, 9), "version 9"),
        ("a.vsb", TIDY.into(), "not a Versa graph"),
    ] {
        fs::write(files.path().join(name), content).unwrap();
        let outcome = versa(files.path(), &["run", name]);
        assert!(outcome.status == 1 && outcome.stderr.contains(cause), "{cause}\n{outcome}");
    }
}

#[test]
fn the_graph_in_the_manual_runs() {
    let page = read(repository(), "docs/formats.md").replace("\r\n", "\n");
    let block = |language: &str| page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap();
    let files = folder(&[("hello.vsg", block("json"))]);
    assert_eq!(convert(files.path(), "hello.vsg", "hello.vs"), block("versa").as_bytes());
    assert_eq!(versa(files.path(), &["run", "hello.vsg"]).stdout, block("output"));
}
