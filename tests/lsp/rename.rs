use std::sync::Arc;

use serde_json::json;
use versa_lang::script::Position;
use versa_lang::source::FileId;

use crate::client::position;
use crate::editor::{Editor, apply, items, string};
use crate::navigation::PROJECT;
use crate::support;

/// Each edited file's name, old text and new text; or the refusal.
fn rename(editor: &mut Editor, offset: usize, name: &str) -> Result<Vec<(String, String, String)>, String> {
    let answer = editor.try_ask("rename", json!({ "position": position(&editor.text, offset), "newName": name }));
    let answer = answer.map_err(|error| string(&error["message"]).to_owned())?;
    let edited = items(&answer["documentChanges"]).iter().map(|change| {
        let (name, before) = editor.file(string(&change["textDocument"]["uri"]));
        let after = apply(&before, &change["edits"]);
        (name, before, after)
    });
    Ok(edited.collect())
}

/// The lines that each rename changes.
fn check(fixture: &str, cases: &[(&str, &str)]) -> String {
    let (mut editor, mut shown) = (Editor::open(fixture), String::new());
    for (needle, name) in cases {
        shown += &format!("--- {needle} => {name}\n");
        let offset = editor.find(needle);
        match rename(&mut editor, offset, name) {
            Err(refusal) => shown += &format!("refused: {refusal}\n"),
            Ok(files) => {
                for (file, before, after) in files {
                    let changed = before.lines().zip(after.lines()).filter(|(before, after)| before != after);
                    shown.extend(changed.map(|(_, line)| format!("{file}: {}\n", line.trim())));
                }
            }
        }
    }
    shown
}

#[test]
fn every_use_in_every_file_is_renamed() {
    insta::assert_snapshot!(check(
        PROJECT,
        &[
            ("var ‸hp", "здоровье"),
            ("on rules.‸Hit", "Struck"),
            ("state ‸Combat", "Fight"),
            ("‸by:", "extra"),
            ("Guard(‸speed", "pace"),
            ("{‸amount}", "n"),
            ("machine ‸Guard", "Sentry"),
            ("‸mass:", "weight"),
            ("‸eyes.seen", "sight"),
        ]
    ));
}

#[test]
fn a_rename_that_would_change_a_meaning_is_refused() {
    insta::assert_snapshot!(check(
        PROJECT,
        &[
            ("var ‸hp", "speed"),
            ("var ‸hp", "damage"),
            ("var ‸hp", "position"),
            ("var ‸hp", "while"),
            ("var ‸hp", "two words"),
            ("let ‸mood", "guard"),
            ("state ‸Melee", "Patrol"),
            ("on rules.‸Hit", "enter"),
            ("rules.‸heal", "heal"),
            ("‸print", "say"),
            ("import ‸rules", "laws"),
        ]
    ));
}

#[test]
fn renaming_every_name_of_the_example_keeps_its_output() {
    let text = std::fs::read_to_string(support::repository().join("examples/guard.vs")).unwrap();
    let mut editor = Editor::open(&text);
    let words = versa_lang::syntax::lexemes(&text).len();
    let mut renamed = 0;
    for index in 0..words {
        let span = versa_lang::syntax::lexemes(&editor.text)[index].span.range();
        let word = editor.text[span.clone()].to_owned();
        if versa_lang::syntax::is_name(&word)
            && !word.starts_with('ñ')
            && let Ok(files) = rename(&mut editor, span.start, &format!("ñ{word}"))
        {
            editor.set_text(&files[0].2);
            renamed += 1;
        }
    }
    assert!(renamed >= 20, "{renamed}");
    let run = |text: &str| {
        support::versa(support::folder(&[("a.vs", text)]).path(), &["run", "a.vs", "--frames", "600"]).to_string()
    };
    assert_eq!(run(&editor.text), run(&text));
}

#[test]
fn stored_positions_are_kept_and_rewritten() {
    let plain = "machine Guard {\n    var hp = 1\n    var mp = 1\n\n    state Patrol {\n        on enter {\n            hp += 1\n            mp += 1\n        }\n    }\n}\n";
    // What formatting gives when every node of a text has a place.
    let placed = |text: &str| {
        let mut x = 0;
        let script = versa_lang::text::read_text(text, FileId::default()).0.map_bodies(|mut graph, _| {
            for node in &mut Arc::make_mut(&mut graph).nodes {
                x += 10;
                node.position = Some(Position { x, y: 5 });
            }
            graph
        });
        versa_lang::text::keep_through_rename(&script, text.into())
    };
    assert!(placed(plain).contains("hp += 1 #"));
    for ending in ["\n", "\r\n"] {
        for (old, new) in [("hp", "life"), ("Patrol", "Walk"), ("Guard", "Sentry")] {
            let mut editor = Editor::open(&placed(plain).replace('\n', ending));
            let offset = editor.find(old);
            assert_eq!(
                rename(&mut editor, offset, new).unwrap()[0].2,
                placed(&plain.replace(old, new)).replace('\n', ending)
            );
        }
    }
}

#[test]
fn a_name_that_a_graph_file_uses_is_not_renamed() {
    let mut editor = Editor::open("fn heal() {}\n//- user.vs\nimport main\nfn f() { main.heal() }\n");
    assert_eq!(support::versa(&editor.path(""), &["convert", "user.vs", "-o", "graph.vsg"]).status, 0);
    editor.client.notify("textDocument/didSave", json!({ "textDocument": { "uri": editor.uri } }));
    assert!(rename(&mut editor, 3, "mend").unwrap_err().contains("graph.vsg` uses this name"));
}
