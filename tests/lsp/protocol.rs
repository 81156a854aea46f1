//! Only `exit`, or the end of its input, ends the server.

use serde_json::{Value, json};

use crate::client::{Client, frame};
use crate::editor::{Editor, string};

fn assert_is_alive(editor: &mut Editor) {
    assert!(string(&editor.ask_at("hover", 6)["contents"]["value"]).contains("const A: int"));
}

#[test]
fn exit_ends_it_with_a_status_that_tells_of_shutdown() {
    for (shuts_down, status) in [(true, 0), (false, 1)] {
        // This client never answers the request to watch files.
        let mut client = Client::start(None, crate::client::full_capabilities());
        if shuts_down {
            assert_eq!(client.request("shutdown", Value::Null), Value::Null);
        }
        assert_eq!(client.exit(), status);
    }
    assert_eq!(Client::spawn().exit(), 1);
}

#[test]
fn the_end_of_its_input_ends_it() {
    assert_eq!(crate::support::versa(crate::support::repository(), &["lsp"]).to_string(), "--- status 1\n");
}

#[test]
fn a_request_before_initialize_is_refused() {
    let mut client = Client::spawn();
    assert_eq!(client.try_request("workspace/symbol", json!({ "query": "" })).unwrap_err()["code"], -32002);
    assert!(client.request("initialize", json!({ "capabilities": {} }))["capabilities"].is_object());
}

#[test]
fn bad_messages_are_answered_with_errors() {
    let mut editor = Editor::open("const A = 1");
    let deep = "[".repeat(100_000);
    for (body, code) in [
        ("{ not json", -32700),
        ("", -32700),
        (&deep, -32700),
        ("[1, 2]", -32600),
        (r#"{"jsonrpc": "1.0", "id": 7, "method": "shutdown"}"#, -32600),
        (r#"{"jsonrpc": "2.0", "id": 1.5, "method": "shutdown"}"#, -32600),
        (r#"{"jsonrpc": "2.0", "id": "a", "method": "no/such"}"#, -32601),
        (r#"{"jsonrpc": "2.0", "id": 8, "method": "textDocument/hover"}"#, -32602),
        (r#"{"jsonrpc": "2.0", "id": 9, "method": "textDocument/hover", "params": {"position": -1}}"#, -32602),
        (
            r#"{"jsonrpc": "2.0", "id": 10, "method": "textDocument/didClose", "params": {"textDocument": {"uri": "a:b"}}}"#,
            -32600,
        ),
        (r#"{"jsonrpc": "2.0", "id": 11, "method": "initialize", "params": {"capabilities": {}}}"#, -32600),
    ] {
        editor.client.write(frame(body));
        assert_eq!(editor.client.response()["error"]["code"], code, "{body:.80}");
        assert_is_alive(&mut editor);
    }
    assert_eq!(editor.client.exit(), 1);
}

#[test]
fn what_needs_no_answer_is_passed_over() {
    let mut editor = Editor::open("const A = 1");
    editor.client.write(b"stray \xFF bytes\r\n\r\nContent-Length: many\r\n\r\n{}");
    editor.client.write(frame(r#"{"jsonrpc": "2.0", "id": 999, "result": null}"#));
    editor.client.notify("no/such", json!({}));
    editor.client.notify("textDocument/hover", json!({}));
    editor.client.notify("textDocument/didChange", json!({ "textDocument": 1 }));
    editor.client.notify("$/cancelRequest", json!({ "id": 12345 }));
    editor.client.change("untitled:never-opened", 1, json!([{ "text": "" }]));
    assert_is_alive(&mut editor);
    let nowhere =
        json!({ "textDocument": { "uri": "untitled:never-opened" }, "position": { "line": 0, "character": 0 } });
    assert_eq!(editor.client.request("textDocument/hover", nowhere), Value::Null);
    assert_eq!(editor.ask("hover", json!({ "position": { "line": 99, "character": u32::MAX } })), Value::Null);
    assert_eq!(editor.client.exit(), 1);
}

#[test]
fn edits_apply_in_order_and_half_a_surrogate_pair_keeps_its_column() {
    let mut client = Client::start(None, json!({}));
    let open = r#"{"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument":
        {"uri": "untitled:1", "languageId": "versa", "version": 0, "text": "\ud83d|\ud83d\ude00\\ud83d\rb\r\nc"}}}"#;
    client.write(frame(open));
    let insert = |line, character, text| {
        let position = json!({ "line": line, "character": character });
        json!({ "range": { "start": position, "end": position }, "text": text })
    };
    client.change("untitled:1", 1, json!([insert(0, 4, "1"), insert(0, 5, "2"), insert(1, 9, "3"), insert(7, 0, "4")]));
    assert_eq!(client.request("versa/documentText", json!({ "uri": "untitled:1" })), "\u{FFFD}|😀12\\ud83d\rb3\r\nc4");
}

#[test]
fn a_cancelled_request_is_answered_as_cancelled() {
    let mut editor = Editor::open("const A = 1");
    let request = json!({ "jsonrpc": "2.0", "id": "slow", "method": "workspace/symbol", "params": { "query": "" } });
    let cancel = json!({ "jsonrpc": "2.0", "method": "$/cancelRequest", "params": { "id": "slow" } });
    // Reading this much keeps the request under way until the cancellation, which is in the same write, has come.
    editor.client.open("untitled:long", &"fn f() { print(1 + 2) }\n".repeat(20_000));
    editor.client.write(frame(&request.to_string()) + &frame(&cancel.to_string()));
    let response = editor.client.response();
    assert_eq!((&response["id"], &response["error"]["code"]), (&json!("slow"), &json!(-32800)));
    assert_is_alive(&mut editor);
}

#[test]
fn texts_past_the_languages_limits_get_answers() {
    let mut editor = Editor::open("const A = 1");
    let nested = format!("machine M {{ {} on enter {{ ", "state S { ".repeat(190));
    for text in [
        "(".repeat(5000),
        format!("const A = {}", "1 + ".repeat(5000)),
        "\"{".repeat(5000),
        nested,
        "\0\r\u{FEFF}😀".into(),
    ] {
        editor.set_text(&text);
        crate::typing::ask_everything(&mut editor, text.len());
    }
    assert_eq!(editor.client.exit(), 1);
}
