//! What each edit of declarations does to the text.

use serde_json::json;

use super::{Canvas, stories};
use crate::editor::apply;

#[test]
fn declarations_are_added_where_people_put_them() {
    let add = |parent: Option<&str>, form| json!({ "op": "add", "parent": parent, "form": form });
    let (machine, state) = (Some("machine Machine"), Some("machine Machine/state State"));
    let mut canvas = Canvas::open("// A heading.\n", "");
    for edit in [
        add(None, json!({ "kind": "machine" })),
        add(machine, json!({ "kind": "state" })),
        add(machine, json!({ "kind": "state", "stateKind": "parallel" })),
        add(None, json!({ "kind": "test" })),
        add(
            None,
            json!({ "kind": "behaviour", "name": "Blink", "parameters": [{ "name": "period", "type": "float", "default": "1" }] }),
        ),
        add(machine, json!({ "kind": "message", "name": "Hit", "parameters": [{ "name": "damage", "type": "int" }] })),
        add(None, json!({ "kind": "enum", "cases": ["Calm", "Cross"] })),
        add(None, json!({ "kind": "function", "results": "int" })),
        add(
            state,
            json!({ "kind": "transition", "target": "machine Machine/state State2", "on": "Hit", "priority": "2", "action": true }),
        ),
        add(state, json!({ "kind": "handler", "trigger": "every 0.5" })),
        add(state, json!({ "kind": "use", "behaviour": "Blink", "arguments": "period: 2", "alias": "eyes" })),
        add(machine, json!({ "kind": "variable", "keyword": "const", "type": "float", "value": "2" })),
        add(machine, json!({ "kind": "transition", "any": true, "target": state, "after": "3" })),
    ] {
        canvas.edit(edit);
    }
    let refused = canvas.story(json!([
        add(machine, json!({ "kind": "state", "name": "State" })),
        add(machine, json!({ "kind": "state", "name": "<script>" })),
        add(None, json!({ "kind": "state" })),
        add(state, json!({ "kind": "variable", "value": "1\nvar other = 2" })),
        add(state, json!({ "kind": "handler", "trigger": "whenever" })),
    ]));
    insta::assert_snapshot!(canvas.editor.text + &refused);
}

const GUARD: &str = "\
machine Guard {
    state Patrol {
        -> Chase after 1
    }

    // Fights.
    state Combat {
        on update { if in_state(Melee) { -> Patrol } }
        state Melee { -> Patrol after 2 } // close by
    }

    initial state Chase { -> Combat.Melee history when true }
    //^ Chase 200,40
}

test \"it fights\" { assert(spawn Guard().in_state(Combat.Melee)) }
";

#[test]
fn states_and_transitions_keep_their_meaning_as_they_move() {
    let at = |path: &str| format!("machine Guard{}", path.replace('/', "/state ").replace("/state ->", "/->"));
    let edits = [
        json!({ "op": "reparent", "address": at("/Chase"), "parent": at("/Combat") }),
        json!({ "op": "reparent", "address": at("/Combat/Melee"), "parent": at(""), "at": { "x": 5, "y": 6 } }),
        json!({ "op": "reparent", "address": at("/Combat"), "parent": at("/Combat/Melee") }),
        json!({ "op": "remove", "addresses": [at("/Chase")] }),
        json!({ "op": "remove", "addresses": [at("/Combat")] }),
        json!({ "op": "change", "address": at("/Combat"), "form": { "kind": "state", "name": "Fight", "stateKind": "parallel" } }),
        json!({ "op": "change", "address": at("/Combat"), "form": { "kind": "state", "name": "Chase" } }),
        json!({ "op": "connect", "from": at("") + "@start", "to": at("/Combat") }),
        json!({ "op": "setInitial", "address": at("/Patrol") }),
        json!({ "op": "reconnect", "arrow": at("/Patrol/-> Chase"), "to": at("/Combat/Melee") }),
        json!({ "op": "reconnect", "arrow": at("/Chase/-> Combat.Melee history"), "from": at("/Combat") + "@any" }),
        json!({ "op": "reconnect", "arrow": format!("{}/on update@request {}", at("/Combat"), at("/Patrol")), "to": at("/Chase") }),
        json!({ "op": "placeStates", "states": [{ "address": at("/Patrol"), "to": { "x": 20, "y": 30 } }] }),
        json!({ "op": "tidyChart", "address": at("") }),
        json!({ "op": "describe", "address": at("/Combat"), "comment": "Hits\nhard." }),
    ];
    let mut canvas = Canvas::open(GUARD, "");
    let story = |edit| {
        canvas.reset(GUARD, "");
        canvas.story(json!([edit]))
    };
    insta::assert_snapshot!(edits.map(story).concat());
}

#[test]
fn an_untidy_file_changes_only_where_it_must() {
    insta::assert_snapshot!(stories(json!([
        ["machine M{state A{->B} state B{}}\nvar  x=1", "", [
            { "op": "placeStates", "states": [{ "address": "machine M/state A", "to": { "x": 1, "y": 2 } }] },
            { "op": "add", "parent": "machine M/state A", "form": { "kind": "handler" } },
            { "op": "add", "parent": "machine M/state B", "form": { "kind": "state" } },
            { "op": "remove", "addresses": ["machine M/state B"] },
            { "op": "remove", "addresses": ["var x", "machine M/state A"] },
        ]],
        ["struct S {\r\n\t// First.\r\n\ta: int, // beside\r\n\tb: int\r\n}\r\nfn f(s:S)->int{return s.a}\r\n", "", [
            { "op": "change", "address": "struct S", "form": { "kind": "struct", "parameters": [{ "name": "c", "type": "float" }, { "name": "b", "type": "int" }] } },
            { "op": "change", "address": "fn f", "form": { "kind": "function", "results": "float" } },
        ]],
    ])));
}

#[test]
fn a_rename_reaches_other_files_and_says_where_the_picture_went() {
    let user = "import main\nfn g() { spawn main.M().f() }\n";
    let mut canvas = Canvas::open(&format!("machine M {{ fn f() {{}} }}\n//- user.vs\n{user}"), "machine M/fn f");
    let answer =
        canvas.edit(json!({ "op": "change", "address": "machine M", "form": { "kind": "machine", "name": "Door" } }));
    assert_eq!((&*canvas.editor.text, &*canvas.address), ("machine Door { fn f() {} }\n", "machine Door/fn f"));
    let elsewhere = &answer["elsewhere"][crate::client::uri(&canvas.editor.path("user.vs"))];
    assert_eq!(apply(user, elsewhere), user.replace(".M(", ".Door("));
}
