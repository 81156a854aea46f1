use serde_json::Value;

use crate::editor::{Editor, apply, items, string};

/// Each fix's title and the text that it gives. The first must remove a diagnostic.
fn check(fixtures: &[&str]) -> String {
    let mut shown = String::new();
    for fixture in fixtures {
        let mut editor = Editor::open(fixture);
        let (text, before, actions) =
            (editor.text.clone(), editor.diagnostics().len(), editor.ask_about_all("codeAction"));
        let fixed = |action: &Value| apply(&text, &action["edit"]["changes"][&editor.uri]);
        let texts: Vec<String> = items(&actions).iter().map(fixed).collect();
        for (action, text) in items(&actions).iter().zip(&texts) {
            shown += &format!("--- {}\n{}\n", string(&action["title"]), text.trim_end().replace('\r', "␍"));
        }
        editor.set_text(texts.first().unwrap_or_else(|| panic!("no fix for {fixture}")));
        assert!(editor.diagnostics().len() < before, "{:?}", editor.diagnostics());
    }
    shown
}

#[test]
fn conversions_are_stated_with_as() {
    insta::assert_snapshot!(check(&[
        "fn f(x: float) -> int { return x }",
        "fn f(x: float) -> int { return x * 2 + 1 }",
        "fn f(x: float) -> int? { return (x + 1) }",
        "fn f(x: float) -> int { wire y = x + 1; return y }",
        "fn f(x: int?) -> [int] { return [x] }",
        "fn f(x: float) -> int { var n = 0; n *= x + 1; return n }",
        "import other\nfn f(name: string) -> other.Mood { return name }\n//- other.vs\nenum Mood { Calm }",
    ]));
}

#[test]
fn typos_are_mended() {
    insta::assert_snapshot!(check(&[
        "fn f(speed: float) { print(sped) }",
        "fn f(v: vec3) { print(v.lenght()) }",
        "fn f(a: bool) { print(a && a) }",
        "fn f() { let unused = 1 }",
        "machine M {\n    state Idle { -> Alret after 1 }\n    state Alert {}\n}",
    ]));
}

#[test]
fn what_is_missing_is_created() {
    insta::assert_snapshot!(check(&[
        "machine M {\n    state Idle {\n        -> Flee after 1\n    } // rests\n}",
        "machine M {\r\n\tany -> Dead after 1\r\n\tstate Idle {}\r\n}",
        "machine M {\n    state Idle {\n        on enter { -> Flee }\n    }\n}",
        "/// A guard.\nmachine M {\n    on enter { send Spotted(self.position, 1.5, loud: true) }\n}",
        "message Alarm\n\nmachine M {\n    on Healed(amount) { print(amount) }\n}",
        "machine M { on enter { send Alarm to all } }",
        "fn f() { steering.seek() }\n//- ai/steering.vs\nfn seek() {}",
        "enum Mood { Calm, Wary, Angry }\nfn f(m: Mood) {\n    match m {\n        Mood.Wary => {} // kept\n    }\n}",
    ]));
}
