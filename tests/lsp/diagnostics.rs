//! The server's diagnostics are those of `versa check`.

use std::path::Path;

use serde_json::{Value, json};

use crate::client::{self, Client, offset};
use crate::editor::{Editor, marked, string};
use crate::support;

/// Opens each script of a folder in turn, and compares the first diagnostics of each with the command's. Gives
/// their codes.
fn check(folder: &Path, scripts: &[std::path::PathBuf]) -> Vec<String> {
    let output = support::versa(folder, &["check", "--format", "json", "."]).stdout;
    let reported: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (mut client, mut codes) = (Client::start(Some(folder), json!({})), Vec::new());
    for path in scripts {
        let (uri, text) = (client::uri(path), std::fs::read_to_string(path).unwrap());
        let text = text.trim_start_matches('\u{FEFF}');
        client.open(&uri, text);
        let as_the_command_has_it = |diagnostic: &Value| {
            let before = &text[..offset(text, &diagnostic["range"]["start"])];
            let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
            let severity = if diagnostic["severity"] == 1 { "error" } else { "warning" };
            json!([line, column, severity, diagnostic["code"], string(&diagnostic["message"]).lines().next()])
                .to_string()
        };
        let mut shown: Vec<String> = client.diagnostics(&uri, 0).iter().map(as_the_command_has_it).collect();
        let own = reported.iter().filter(|it| folder.join(string(&it["file"])) == *path);
        let mut expected: Vec<String> = own
            .map(|it| json!([it["line"], it["column"], it["severity"], it["code"], it["message"]]).to_string())
            .collect();
        shown.sort();
        expected.sort();
        assert_eq!(shown, expected, "{}", path.display());
        codes.extend(client.diagnostics(&uri, 0).iter().map(|it| string(&it["code"]).to_owned()));
    }
    codes.sort();
    codes
}

#[test]
fn every_case_of_the_repository_gets_the_commands_diagnostics() {
    let count = |folder| check(&support::repository().join(folder), &support::files_in(folder, "vs")).len();
    assert!(count("tests/diagnostics") + count("tests/conformance") > 200);
}

#[test]
fn a_files_first_diagnostics_take_the_other_files_into_account() {
    let files = crate::editor::files(
        "import pause\nimport user\nvar a: int = user.b\nmachine M {\n    var seen = 1\n    var unseen = 2\n    on update { pause.briefly() }\n}
//- pause.vs\nfn briefly() { deeper() }\nfn deeper() { wait 1 }
//- user.vs\nimport main\nvar b: int = main.a\nfn make() -> main.M { return spawn main.M() }
//- watcher.vs\nimport user\nfn look() { print(user.make().seen) }
//- versa.toml\n",
    );
    let folder = support::folder(&files);
    assert_eq!(
        check(folder.path(), &[folder.path().join("main.vs")]),
        ["misplaced-wait", "unused-variable", "variable-cycle"]
    );
}

#[test]
fn a_cycle_of_inferred_types_is_reported_where_the_command_reports_it() {
    let folder = support::folder(&[("a.vs", "import b\nvar x = b.y\n"), ("b.vs", "import a\nvar y = a.x\n")]);
    assert_eq!(check(folder.path(), &[folder.path().join("b.vs"), folder.path().join("a.vs")]), ["variable-cycle"]);
}

#[test]
fn an_edit_reaches_the_files_that_import_it() {
    let mut editor = Editor::open("fn heal() {}\n//- user.vs\nimport main\nfn f() { main.heal() }\n//- versa.toml\n");
    editor.set_text("fn mend() {}\n");
    editor.await_codes("user.vs", &["unknown-member"]);
    // Closing it unsaved brings back the file on disk.
    editor.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri } }));
    editor.await_codes("user.vs", &[]);
}

#[test]
fn ranges_count_utf16_units_in_any_text() {
    for start in ["", "\u{FEFF}"] {
        let mut editor = Editor::open(&format!(
            "//- папка 😀/é#1.vs\n{start}fn main() {{ print(\"😀é\", oops) }}\r\n\tconst 名前: int = [1]\r\n"
        ));
        let shown: Vec<String> = editor.diagnostics().iter().map(|it| marked(&editor.text, &it["range"])).collect();
        assert!(shown.iter().any(|line| line.ends_with("\"😀é\", «oops») }")), "{shown:?}");
        assert_eq!(shown.last().unwrap(), "const 名前: int = «[1]»");
    }
}

#[test]
fn an_untitled_document_imports_from_the_editors_folder() {
    let mut editor = Editor::open("const LIMIT = 1.5\n");
    editor.client.open("untitled:Untitled-1", "import main\nconst N: int = main.LIMIT\n");
    let found = editor.client.diagnostics("untitled:Untitled-1", 0);
    assert_eq!(found.iter().map(|it| string(&it["code"])).collect::<Vec<_>>(), ["lossy-conversion"]);
    editor.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": "untitled:Untitled-1" } }));
    while editor.client.published["untitled:Untitled-1"]["diagnostics"] != json!([]) {
        editor.client.receive();
    }
}

#[test]
fn a_file_outside_any_folder_imports_its_neighbours() {
    let folder = support::folder(&[("other.vs", "const LIMIT = 1\n")]);
    let (mut client, uri) = (Client::start(None, json!({})), client::uri(&folder.path().join("unsaved.vs")));
    client.open(&uri, "import other\nconst N = other.LIMTI\n");
    assert_eq!(
        client.diagnostics(&uri, 0)[0]["message"],
        "the imported file has no member `LIMTI`\nhelp: did you mean `LIMIT`?"
    );
}
