//! What each flow edit does to the text.

use serde_json::json;

use super::{Canvas, stories};
use crate::support;

#[test]
fn a_machine_is_built_from_an_empty_file_and_runs() {
    let mut canvas = Canvas::open("//- main.vs\n", "");
    let (door, shut, open) = ("machine Door", "machine Door/state Shut", "machine Door/state Open");
    canvas.edit(json!({ "op": "add", "form": { "kind": "machine", "name": "Door" } }));
    canvas.edit(
        json!({ "op": "add", "parent": door, "form": { "kind": "state", "name": "Shut" }, "at": { "x": 9, "y": 9 } }),
    );
    canvas.edit(
        json!({ "op": "add", "parent": door, "form": { "kind": "state", "name": "Open", "stateKind": "final" } }),
    );
    canvas.edit(json!({ "op": "add", "parent": door, "form": { "kind": "variable", "name": "knocks" } }));
    let arrow = canvas.edit(json!({ "op": "connect", "from": shut, "to": open }))["created"][0].clone();
    canvas.edit(json!({ "op": "change", "address": arrow, "form": { "kind": "transition", "when": "_" } }));
    canvas.show(&format!("{shut}/-> Open:when"));
    canvas.edit(json!({ "op": "addNode", "text": "(_ > _)", "pin": "@return:i0", "at": { "x": 5, "y": 5 } }));
    canvas.edit(json!({ "op": "addNode", "text": "(knocks)", "at": { "x": 5, "y": 90 } }));
    canvas.edit(json!({ "op": "link", "from": "@knocks:o0", "to": "@>:i0" }));
    canvas.edit(json!({ "op": "setInput", "pin": "@>:i1", "value": 2 }));
    canvas.edit(json!({ "op": "add", "parent": shut, "form": { "kind": "handler", "trigger": "on enter" } }));
    canvas.show(&format!("{shut}/on enter"));
    canvas
        .edit(json!({ "op": "addNode", "text": "for i in 0..10 {}", "pin": "@on enter:x0", "at": { "x": 5, "y": 5 } }));
    canvas.edit(json!({ "op": "setInput", "pin": "@for:i1", "value": 3 }));
    canvas.edit(json!({ "op": "addNode", "text": "print(\"\")", "at": { "x": 300, "y": 200 } }));
    canvas.edit(json!({ "op": "link", "from": "@print:i0", "to": "@for:o0" }));
    canvas.edit(json!({ "op": "link", "from": "@for:x0", "to": "@print:in" }));
    canvas.edit(json!({ "op": "addNode", "text": "knocks += 1", "pin": "@print:x0" }));
    let expected = "\
machine Door {
    var knocks = 0

    state Shut {
        on enter {
            for i in 0..3 {
                print(i)
                knocks += 1
            }
        }
        -> Open when knocks > 2
    }

    final state Open {}
}
";
    assert_eq!(canvas.editor.text, expected);
    assert_eq!(support::on_script("run", expected).to_string(), "--- stdout\n0\n1\n2\n--- status 0\n");
}

#[test]
fn added_nodes_are_plain_statements() {
    insta::assert_snapshot!(stories(json!([
        ["fn f(x: int, y: int) {\n    wire unused = x\n    print(x)\n\n    // Last.\n    print(y)\n    // The end.\n}\n", "fn f", [
            { "op": "addNode", "text": "if _ {}", "pin": "@print:x0" },
            { "op": "addNode", "text": "(x^3+y+1)*2 > 0", "pin": "@if:i0" },
            { "op": "addNode", "text": "return", "pin": "@if:x0" },
            { "op": "addNode", "text": "let x = 2\nprint(x + y) // pasted", "pin": "@print#2:in" },
            { "op": "addNode", "text": "print(1) }\nfn g() {" },
            { "op": "addNode", "text": "wait 1", "pin": "@if:i0" },
        ]],
        ["fn f(c: bool) {\n    if c { print(1) }\n    print(2)\n}\n", "fn f", [
            { "op": "addNode", "text": "for i in 0..10 {}", "pin": "@if:x1" },
            { "op": "addNode", "text": "for i in 0..10 {}", "pin": "@for:x0" },
            { "op": "addNode", "text": "print(\"\")", "pin": "@for#2:o0" },
            { "op": "addNode", "text": "(_ + _)", "pin": "@for:o0", "at": { "x": 10.4, "y": 300 } },
            { "op": "link", "from": "@+:o0", "to": "@for#2:i1" },
        ]],
        ["enum Mood { Calm, Cross, Wild }\nfn f(m: Mood) {\n    match m {\n        Mood.Calm => { print(1) }\n    }\n    print(2)\n}\n", "fn f", [
            { "op": "addInput", "node": "@match", "name": "Mood.Cross" },
            { "op": "addNode", "text": "print(3)", "pin": "@match:x2" },
            { "op": "nameOutput", "pin": "@match:x1", "name": "Mood.Cross, Mood.Wild" },
            { "op": "removeInput", "pin": "@match:x0" },
        ]],
        ["fn f() {\r\n\tprint( 1 )\r\n}\r\nfn   g( ){print( 2 )}", "fn f", [
            { "op": "addNode", "text": "while true { /* a\n    b */ break }", "pin": "@print:x0" },
            { "op": "move", "nodes": [{ "node": "@print", "to": { "x": 1, "y": 2 } }] },
            { "op": "tidy" },
        ]],
    ])));
}

#[test]
fn links_bind_what_they_read_and_leave_nothing_behind() {
    insta::assert_snapshot!(stories(json!([
        ["message Hit(damage: int, from: Entity)\nmachine M {\n    var damage = 0\n    on Hit {\n        random()\n        print(damage)\n        print(0)\n    }\n}\n", "machine M/on Hit", [
            { "op": "link", "from": "@random:o0", "to": "@print#2:i0" },
            { "op": "link", "from": "@on Hit:o1", "to": "@print#2:i0" },
            { "op": "link", "from": "@damage:o0", "to": "@print#2:i0" },
            { "op": "link", "from": "@on Hit:o0", "to": "@print#2:i0" },
            { "op": "nameOutput", "pin": "@on Hit:o0", "name": "amount" },
        ]],
        ["fn f(a: int) {\n    print(a + 1)\n    let b = _\n    print(b)\n}\n", "fn f", [
            { "op": "link", "from": "@+:o0", "to": "@print#2:i0" },
            { "op": "link", "from": "@let:o0", "to": "@print#2:i0" },
            { "op": "addNode", "text": "(max(0, 0))", "pin": "@let:i0" },
            { "op": "unlink", "links": [{ "from": "@+:o0" }] },
            { "op": "link", "from": "@+:o0", "to": "@max:i1" },
            { "op": "nameOutput", "pin": "@+:o0", "name": "next" },
            { "op": "nameOutput", "pin": "@max:o0", "name": "next" },
        ]],
        ["fn f() {\n    print(1)\n    print(2)\n    print(3)\n}\n", "fn f", [
            { "op": "unlink", "links": [{ "from": "@print:x0", "to": "@print#2:in" }] },
            { "op": "link", "from": "@print:x0", "to": "@print#2:in" },
            { "op": "link", "from": "@print#3:x0", "to": "@print:in" },
            { "op": "unlink", "links": [{ "from": "@print#3:x0" }] },
            { "op": "link", "from": "@print:x0", "to": "@print:in" },
        ]],
    ])));
}

#[test]
fn constants_formulas_and_comments_are_set_in_place() {
    insta::assert_snapshot!(stories(json!([
        ["var speed = 1.5", "var speed", [
            { "op": "setInput", "pin": "@return:i0", "value": -2 },
            { "op": "setInput", "pin": "@return:i0", "value": 3 },
            { "op": "setInput", "pin": "@return:i0", "value": "<script>{\"" },
            { "op": "setInput", "pin": "@return:i0", "text": "1 +" },
            { "op": "setInput", "pin": "@return:i0", "text": "" },
            { "op": "delete", "nodes": ["@return"] },
        ]],
        ["var a = /* why */ 1 + 2 // beside\n", "var a", [{ "op": "setInput", "pin": "@+:i1", "value": 5 }]],
        ["fn g(a: int, by: int = 1) {}\nfn f(x: int) {\n    var n = x * 2 // doubled\n    g(n)\n    print([1])\n}\n", "fn f", [
            { "op": "setFormula", "node": "@*", "text": "(x+1) div 3" },
            { "op": "setFormula", "node": "@var", "text": "var count: float = x" },
            { "op": "setFormula", "node": "@g", "text": "if true" },
            { "op": "addInput", "node": "@g", "name": "by" },
            { "op": "removeInput", "pin": "@g:i0" },
            { "op": "removeInput", "pin": "@g:i1" },
            { "op": "addInput", "node": "@list", "name": "element" },
            { "op": "comment", "node": "@var", "text": "as it is" },
            { "op": "comment", "node": "@g", "text": "Two\nlines." },
            { "op": "comment", "node": "@list", "text": "A list." },
            { "op": "comment", "node": "@list", "text": "" },
        ]],
    ])));
}

#[test]
fn deleting_heals_the_chain() {
    let text = "fn f(c: bool) {\n    let a = 1 + 2\n    for i in 0..3 {\n        if c { return }\n        print(i * (a + 1))\n    }\n    if c { print(1) } else { print(2) }\n    print(a)\n}\n";
    let deletions =
        [&["@let"][..], &["@for"], &["@if"], &["@return"], &["@if", "@return"], &["@if#2"], &["@*"], &["@fn f"]];
    insta::assert_snapshot!(stories(
        deletions.map(|nodes| json!([text, "fn f", [{ "op": "delete", "nodes": nodes }]])).into()
    ));
}

const LOOT: &str = "\
machine M {
    var gold = 0

    on enter {
        var total = 0
        wire tax = gold div 10
        let base = random_int(1, 6)
        for i in 0..base {
            total += i * 2 + tax
            if total > 9 { break }
        }
        let half = total div 2
        print(\"{half} {total} {base}\")
    }
}
";

#[test]
fn a_selection_is_copied_as_text_and_duplicated() {
    let mut canvas = Canvas::open(LOOT, "machine M/on enter");
    let mut copy = |nodes: &[&str]| {
        let params = canvas.resolve(json!({ "nodes": nodes }));
        canvas.ask("copy", params)["text"].as_str().unwrap().to_owned()
    };
    assert_eq!(copy(&["@*"]), "i * 2");
    assert_eq!(copy(&["@let", "@print"]), "let half = total div 2\nprint(\"{half} {total} {base}\")");
    assert_eq!(
        copy(&["@for", "@total +=", "@if", "@break"]),
        "for i in 0..base {\n    total += i * 2 + tax\n    if total > 9 { break }\n}"
    );
    insta::assert_snapshot!(canvas.story(json!([
        { "op": "duplicate", "nodes": ["@let", "@print"] },
        { "op": "duplicate", "nodes": ["@*"], "at": { "x": 0, "y": 400 } },
    ])));
}

#[test]
fn a_collapsed_selection_does_what_it_did() {
    let output = |text: &str| {
        support::on_script("run", text.replace("    on enter {", "    final state End {}\n    on enter {")).to_string()
    };
    let mut canvas = Canvas::open(LOOT, "");
    let selections = [
        &["@+"][..],
        &["@for", "@total +=", "@if", "@break"],
        &["@var", "@random_int"],
        &["@var"],
        &["@let", "@print"],
        &["@if", "@break"],
        &["@for"],
        &["@var", "@let"],
    ];
    let mut shown = String::new();
    for nodes in selections {
        canvas.reset(LOOT, "machine M/on enter");
        shown += &canvas.story(json!([{ "op": "collapse", "nodes": nodes }]));
        assert_eq!(output(&canvas.editor.text).replace("warning", ""), output(LOOT), "{}", canvas.editor.text);
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn an_old_version_or_a_broken_text_takes_no_edit() {
    let mut canvas = Canvas::open("fn f() { print(1) }\n", "fn f");
    let edit = canvas.resolve(json!({ "op": "delete", "address": "fn f", "nodes": ["@print"] }));
    canvas.editor.set_text("fn f() { print(1); print(2) }\n");
    assert_eq!(canvas.ask("edit", json!({ "edit": edit, "version": 0 }))["cause"], "stale");
    canvas.editor.set_text("fn f() { print(1) }\nfn g( {");
    for answer in [canvas.ask("edit", json!({ "edit": edit })), canvas.ask("view", json!({}))] {
        assert_eq!(
            (&answer["cause"], &answer["range"]["start"]["line"], answer.get("edits")),
            (&json!("syntax"), &json!(1), None)
        );
    }
}
