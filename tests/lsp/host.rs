//! What a host's registry file adds.

use serde_json::{Value, json};
use versa_runtime::Registry;

use crate::editor::{Editor, items, string};
use crate::{completion, disk, navigation};

fn named(name: &str) -> Value {
    json!({ "named": name })
}

fn function(name: &str, form: &str, parameters: &[(&str, Value)], result: Value, doc: &str) -> Value {
    let parameters: Vec<Value> = parameters.iter().map(|(name, ty)| json!({ "name": name, "type": ty })).collect();
    json!({ "name": name, "form": form, "parameters": parameters, "result": result, "effect": "action", "category": "game", "doc": doc })
}

pub fn registry() -> String {
    let mut file: Value = serde_json::from_str(&Registry::standard().schema().to_json()).unwrap();
    let hp = json!({ "name": "hp", "type": named("int"), "doc": "What is left.", "optional": true, "default": 100, "range": [0, 100] });
    let id = json!({ "name": "id", "type": named("int"), "read_only": true });
    let types = [
        json!({ "name": "Health", "kind": "component", "doc": "Can be hurt.", "fields": [hp] }),
        json!({ "name": "Camera", "kind": "component", "sealed": true }),
        json!({ "name": "Team", "kind": "enum", "fields": [{ "name": "Red", "doc": "Attacks." }, { "name": "Blue" }] }),
        json!({ "name": "Found", "kind": "enum", "fields": [{ "name": "Yes" }, { "name": "No" }] }),
        json!({ "name": "Ray", "kind": "struct", "fields": [{ "name": "from", "type": named("vec3") }, { "type": "hidden" }] }),
        json!({ "name": "Touched", "kind": "message", "doc": "Two bodies met.", "fields": [{ "name": "other", "type": named("Entity") }] }),
        json!({ "name": "Item", "kind": "object", "sealed": true, "fields": [id] }),
        json!({ "name": "Sword", "kind": "object", "parent": "Item", "fields": [id, { "name": "edge", "type": named("float") }] }),
        json!({ "name": "Wander", "kind": "behaviour", "doc": "Strolls.", "fields": [{ "name": "radius", "type": named("float") }] }),
    ];
    let functions = [
        function(
            "play_sound",
            "function",
            &[("name", named("string")), ("team", named("Team"))],
            json!("nothing"),
            "Plays a clip.",
        ),
        function("drop", "method", &[("self", named("Item"))], json!("nothing"), "Lets go of it."),
        function("Item.find", "function", &[], named("Item"), ""),
        function("look", "node", &[("ray", named("Ray"))], named("Found"), "Casts a ray."),
    ];
    file["types"].as_array_mut().unwrap().extend(types);
    file["functions"].as_array_mut().unwrap().extend(functions);
    file.to_string()
}

const SCRIPT: &str = "\
machine Hero(sword: Sword, spare: weak Sword, ray: Ray) {
    use Wander(radius: 2) as stroll
    on Touched(other) {
        let health = spawn Health(hp: 5) on other
        if stroll.done { play_sound(\"ow {health.hp} {sword.id}\", Team.Red) }
        node \"look\"(ray: ray) { Yes => { sword.drop() }  No => {} }
        //HANDLER
    }
    //MEMBER
}
";

fn project() -> String {
    format!("{SCRIPT}//- versa.toml\nregistry = \"host/api.json\"\n//- host/api.json\n{}", registry())
}

#[test]
fn completion_covers_the_hosts_types() {
    assert_eq!(Editor::open(&project()).diagnostics(), Vec::<Value>::new());
    insta::assert_snapshot!(completion::check(
        &project(),
        &[
            (
                "HANDLER",
                7,
                &["health.", "sword.", "spare.", "ray.", "stroll.", "Item.", "Team.", "send ", "let e = spawn "]
            ),
            (
                "HANDLER",
                2,
                &["play_sound(\"a\", ", "let s: Sword = ", "", "let r = Ray(from: self.position, ", "node \"look\"("]
            ),
            ("MEMBER", 5, &["on ", "use "]),
        ]
    ));
}

#[test]
fn every_member_that_is_offered_is_one_that_the_checker_knows() {
    let mut editor = Editor::open(&project());
    let receivers = [
        "health",
        "sword",
        "spare",
        "ray",
        "stroll",
        "Item",
        "Team",
        "self",
        "other",
        "time",
        "quat",
        "[1]",
        "self.name",
        "self.rotation",
    ];
    let mut uses = String::new();
    for receiver in receivers {
        editor.set_text(&SCRIPT.replace("//HANDLER", &format!("print({receiver}.)")));
        let list = editor.ask_at("completion", editor.find(".‸)"));
        assert!(!items(&list).is_empty(), "{receiver}");
        let written = items(&list).iter().map(|item| string(&item["textEdit"]["newText"]).replace("$0", ""));
        uses.extend(written.map(|member| format!("print({receiver}.{member})\n")));
    }
    editor.set_text(&SCRIPT.replace("//HANDLER", &uses));
    let unknown: Vec<Value> = editor
        .diagnostics()
        .into_iter()
        .filter(|it| it["code"] == "unknown-member" || it["code"] == "syntax")
        .collect();
    assert_eq!(unknown, Vec::<Value>::new());
}

#[test]
fn hover_covers_the_hosts_types() {
    insta::assert_snapshot!(navigation::check(
        &project(),
        "hover",
        &[
            "‸Sword,",
            "‸Wander",
            "‸radius",
            "‸stroll.",
            "‸Touched",
            "‸Health(",
            "‸hp: 5",
            "health.‸hp",
            "sword.‸id",
            "‸play_sound",
            "Team.‸Red",
            "‸look",
            "‸drop",
            "‸Ray)",
        ]
    ));
}

#[test]
fn the_registry_file_is_read_again_when_it_changes() {
    disk::check("fn main() { play_sound(\"a\", Team.Red) }\n//- versa.toml\n", |editor, write| {
        editor.await_codes("main.vs", &["unknown-name", "unknown-name"]);
        write(editor, "versa.toml", Some("registry = \"api.json\"\n"));
        editor.await_codes("api.json", &["invalid-registry"]);
        write(editor, "api.json", Some(&registry()));
        editor.await_codes("main.vs", &[]);
        editor.await_codes("api.json", &[]);
        write(editor, "api.json", Some(&registry().replace("\"Red\"", "\"Green\"")));
        editor.await_codes("main.vs", &["unknown-member"]);
    });
}

#[test]
fn every_question_has_an_answer_at_every_word() {
    let mut editor = Editor::open(&project());
    for lexeme in
        versa_lang::syntax::lexemes(SCRIPT).iter().filter(|it| versa_lang::syntax::is_name(&SCRIPT[it.span.range()]))
    {
        crate::typing::ask_everything(&mut editor, lexeme.span.end as usize);
    }
    assert_eq!(editor.client.exit(), 1);
}
