//! What is asked about a whole file: symbols, lenses, hints, colours, folds and formatting.

use serde_json::{Value, json};

use crate::client::offset;
use crate::editor::{Editor, apply, items, marked, string};
use crate::navigation::PROJECT;
use crate::support;

fn outline(symbols: &Value, depth: usize) -> String {
    let line = |it: &Value| {
        let own = format!("{}{} ({}) {}", "  ".repeat(depth), string(&it["name"]), it["kind"], string(&it["detail"]));
        format!("{}\n{}", own.trim_end(), outline(&it["children"], depth + 1))
    };
    items(symbols).iter().map(line).collect()
}

#[test]
fn symbols_and_lenses() {
    let mut editor = Editor::open(&PROJECT.replacen("fn main", "test \"it works\" {}\nfn main", 1));
    let mut shown = outline(&editor.ask_about_all("documentSymbol"), 0);
    for lens in items(&editor.ask_about_all("codeLens")) {
        let (command, arguments) = (string(&lens["command"]["command"]), items(&lens["command"]["arguments"]));
        assert_eq!(arguments[0], editor.uri);
        shown += &format!("{command}{}: {}\n", json!(arguments[1..]), marked(&editor.text, &lens["range"]));
    }
    for query in ["hit", "wtns"] {
        for symbol in items(&editor.client.request("workspace/symbol", json!({ "query": query }))) {
            let (name, text) = editor.file(string(&symbol["location"]["uri"]));
            shown += &format!("{query} finds {name}: {}\n", marked(&text, &symbol["location"]["range"]));
        }
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn hints_show_inferred_types_and_safe_conversions() {
    let mut editor = Editor::open(
        "message Hit(damage: int)
const LIMIT = 3
const ORIGIN = vec3(0, -1, 0)
fn pair() -> (a: int, b: string) { return (1, 2) }
machine Guard {
    var foe: Entity? = none
    on Hit(damage) {
        let (a, b) = pair()
        let half: float = (damage + a)
        wire names = [b]
        for i, name in names { print(\"😀 {i} {name}\") }
        if let seen = foe { foe = seen }
        let other = spawn Guard()
        self.position.x = half * LIMIT
        destroy(other)
    }
}
",
    );
    let as_edit = |hint: &Value| json!({ "range": { "start": hint["position"], "end": hint["position"] }, "newText": format!("‹{}›", string(&hint["label"])) });
    let hints = editor.ask_about_all("inlayHint");
    insta::assert_snapshot!(apply(&editor.text, &items(&hints).iter().map(as_edit).collect()));
    let written: Value = items(&hints).iter().flat_map(|hint| items(&hint["textEdits"])).cloned().collect();
    editor.set_text(&apply(&editor.text, &written));
    assert_eq!((items(&written).len(), editor.diagnostics()), (2, Vec::new()));
}

#[test]
fn semantic_tokens_with_and_without_a_grammar() {
    let text = "/* two\r\n😀 */ message Hit\r\nmachine M(to: int) {\r\n    const N = 1\r\n    state A { on enter { self.name = \"é{abs(to + N)}\"; send Hit to all } }\r\n}";
    let mut shown = String::new();
    for mut editor in [Editor::open(text), Editor::with(text, json!({}))] {
        let (legend, tokens) = (versa_lsp::features::token_legend(), editor.ask_about_all("semanticTokens/full"));
        assert_eq!(editor.ask_about_all("semanticTokens/range"), tokens);
        let numbers: Vec<usize> = items(&tokens["data"]).iter().map(|it| it.as_u64().unwrap() as usize).collect();
        let (mut line, mut column) = (0, 0);
        for token in numbers.chunks(5) {
            (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
            let at = |column| offset(text, &json!({ "line": line, "character": column }));
            shown += &format!("{} {}", &text[at(column)..at(column + token[2])], legend.token_types[token[3]].as_str());
            let modifiers = legend.token_modifiers.iter().enumerate().filter(|(bit, _)| token[4] >> bit & 1 == 1);
            shown.extend(modifiers.map(|(_, name)| format!(".{}", name.as_str())).chain(["\n".into()]));
        }
        shown += "\n";
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn folds() {
    let mut editor = Editor::open("import a\nimport b\n// one\n// two\nfn f() {\n    if true {\n        g(\"{\", 1)\n    } else {\n        let xs = [1,\n            2]\n    }\n}\n".replace("\"{\"", "\"{{\"").as_str());
    let folds = editor.ask_about_all("foldingRange");
    let folds: Vec<String> = items(&folds)
        .iter()
        .map(|it| format!("{}-{}{}", it["startLine"], it["endLine"], string(&it["kind"])))
        .collect();
    assert_eq!(folds, ["0-1imports", "2-3comment", "4-10", "5-6", "7-9", "8-9"]);
}

#[test]
fn formatting_gives_the_commands_text_by_editing_only_what_differs() {
    for ending in ["\n", "\r\n"] {
        let text = "// 😀\nfn f() {\n  print( 1+2 )\n}\n\nfn g() {}\n\nconst   A=1".replace('\n', ending);
        let mut editor = Editor::open(&text);
        let edits = editor.ask_about_all("formatting");
        assert_eq!(support::versa(&editor.path(""), &["fmt", "main.vs"]).status, 0);
        assert_eq!(apply(&text, &edits), std::fs::read_to_string(editor.path("main.vs")).unwrap());
        assert_eq!(items(&edits).len(), 2);
        editor.set_text("fn f( {");
        assert_eq!(editor.ask_about_all("formatting"), Value::Null);
    }
}
