//! Changes on disk are noticed, whether or not the editor reports them.

use std::fs;

use serde_json::json;

use crate::client::{self, full_capabilities};
use crate::editor::Editor;

/// Runs a story twice: with a client that reports each change, and with one that never does.
pub fn check(fixture: &str, story: impl Fn(&mut Editor, &dyn Fn(&mut Editor, &str, Option<&str>))) {
    for watches in [true, false] {
        let mut editor = Editor::with(fixture, if watches { full_capabilities() } else { json!({}) });
        editor.diagnostics();
        story(&mut editor, &|editor, name, text| {
            let path = editor.path(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            text.map_or_else(|| fs::remove_file(&path), |text| fs::write(&path, text)).unwrap();
            if watches {
                let changes = json!([{ "uri": client::uri(&path), "type": if text.is_some() { 2 } else { 3 } }]);
                editor.client.notify("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
            }
        });
        assert_eq!(editor.client.asked.iter().any(|request| request["method"] == "client/registerCapability"), watches);
    }
}

#[test]
fn an_import_is_created_changed_and_deleted() {
    check("import lib.rules\nconst N: int = rules.LIMIT\n", |editor, write| {
        editor.await_codes("main.vs", &["missing-import"]);
        write(editor, "lib/rules.vs", Some("const LIMIT = 1\n"));
        editor.await_codes("main.vs", &[]);
        write(editor, "lib/rules.vs", Some("const LIMIT = 1.5\n"));
        editor.await_codes("main.vs", &["lossy-conversion"]);
        write(editor, "lib/rules.vs", None);
        editor.await_codes("main.vs", &["missing-import"]);
    });
}

#[test]
fn an_assets_file_comes_and_goes() {
    check("const WALK: Clip = \"art/hero.gltf#Walk\"\n", |editor, write| {
        editor.await_codes("main.vs", &["invalid-asset"]);
        write(editor, "art/hero.gltf", Some("{}"));
        editor.await_codes("main.vs", &[]);
        write(editor, "art/hero.gltf", None);
        editor.await_codes("main.vs", &["invalid-asset"]);
    });
}

#[test]
fn a_config_moves_the_root_and_has_faults_of_its_own() {
    check("//- game/ai/main.vs\nimport top\n//- top.vs\n", |editor, write| {
        editor.await_codes("game/ai/main.vs", &[]);
        write(editor, "game/versa.toml", Some("[limit]\n"));
        editor.await_codes("game/ai/main.vs", &["missing-import"]);
        editor.await_codes("game/versa.toml", &["invalid-config"]);
        write(editor, "game/versa.toml", Some("[limits]\n"));
        editor.await_codes("game/versa.toml", &[]);
        write(editor, "game/versa.toml", None);
        editor.await_codes("game/ai/main.vs", &[]);
    });
}

#[test]
fn a_new_script_of_a_project_is_checked_unopened() {
    check("fn main() {}\n//- versa.toml\n", |editor, write| {
        write(editor, "levels/one.vs", Some("const N = missing\n"));
        editor.await_codes("levels/one.vs", &["unknown-name"]);
        write(editor, "levels/one.vs", None);
        editor.await_codes("levels/one.vs", &[]);
    });
}

#[test]
fn an_unsaved_document_satisfies_an_import() {
    let mut editor = Editor::open("import fresh\n");
    editor.await_codes("main.vs", &["missing-import"]);
    editor.client.open(&client::uri(&editor.path("fresh.vs")), "");
    editor.await_codes("main.vs", &[]);
}
