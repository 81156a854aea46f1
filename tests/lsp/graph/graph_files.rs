//! A `.vsg` document in the graph editor.

use serde_json::json;
use versa_lang::file::read_json;
use versa_lang::text::to_text;

use super::Canvas;

const OTHER: &str =
    r#"{ "kind": { "function": { "name": "other", "body": {"nodes":[{"id":"s","kind":"entry"}],"links":[]} } } }"#;

fn file() -> String {
    let main = r#"{ "kind": { "function": { "name": "main", "body": {
      "nodes": [{ "id": "start", "kind": "entry" }, { "id": "show", "kind": "call", "name": "print", "executed": true, "inputs": [{ "constant": "1" }] }],
      "links": [{ "type": "exec", "from": { "node": "start", "pin": "next" }, "to": { "node": "show", "pin": "in" } }] } } } }"#;
    format!(
        r#"{{ "$schema": "graph.json", "format": "versa-graph", "version": 1, "script": {{ "items": [{main}, {OTHER}] }} }}"#
    )
}

fn text(canvas: &Canvas) -> String {
    to_text(&read_json(canvas.editor.text.as_bytes()).unwrap()).unwrap()
}

#[test]
fn an_edit_keeps_the_ids_and_the_other_bodies() {
    let mut canvas = Canvas::open(&format!("//- main.vsg\n{}", file()), "");
    assert!(canvas.node("print")["range"].is_null());
    canvas.edit(json!({ "op": "addNode", "text": "other()", "pin": "@print:in" }));
    canvas.edit(json!({ "op": "setInput", "pin": "@print:i0", "text": "2 + 3" }));
    assert_eq!(text(&canvas), "fn main() {\n    other()\n    print(2 + 3)\n}\nfn other() {}\n");
    assert!(canvas.editor.text.ends_with(&format!("{OTHER}] }} }}")), "{}", canvas.editor.text);

    canvas.edit(json!({ "op": "change", "address": "fn other", "form": { "kind": "function", "name": "first" } }));
    assert_eq!(text(&canvas), "fn main() {\n    first()\n    print(2 + 3)\n}\nfn first() {}\n");
    for kept in [r#"{"id":"show","kind":"call","name":"print""#, r#""id":"s""#, r#""$schema": "graph.json""#] {
        assert!(canvas.editor.text.contains(kept), "{kept}\n{}", canvas.editor.text);
    }
}

#[test]
fn an_empty_file_is_started_and_a_damaged_one_refused() {
    let mut canvas = Canvas::open("//- main.vsg\n", "");
    canvas.edit(json!({ "op": "add", "form": { "kind": "machine" } }));
    assert_eq!(text(&canvas), "machine Machine {}\n");
    canvas.editor.set_text(&file()[..100]);
    assert_eq!(
        canvas.ask("view", json!({})),
        json!({ "refused": "this graph file is truncated: it ends too early", "cause": "syntax" })
    );
}
