//! Hover, definitions and references.

use serde_json::Value;

use crate::editor::{Editor, items, marked, string};

pub const PROJECT: &str = "\
import rules

/// How a guard feels.
enum Mood {
    /// Nothing is wrong.
    Calm
    Angry
}
struct Body { pos: vec3, mass: float = 1.0 }
behaviour Blink(period: float) { var seen = false }

/// Walks a round.
machine Guard(speed: float = 2.0) {
    /// What is left of 😀.
    var hp = 100
    var bodies = [Body(pos: self.position, mass: speed)]
    on rules.Hit(damage) { hp -= damage }

    state Patrol {
        use Blink(period: 0.5) as eyes
        -> Combat.Melee on rules.Hit(amount) when amount > 1 and eyes.seen { print(\"😀 {amount}\") }
    }
    state Combat {
        state Melee {
            on update {
                wire heavy = bodies[0].mass > time.delta
                if heavy and received(rules.Hit) { -> Patrol }
            }
        }
    }
}

fn main() {
    let guard = spawn Guard(speed: 3)
    let mood = Mood.Calm
    guard.hp = rules.heal(guard.hp, by: mood as int)
    send rules.Hit(damage: 1) to guard
    print(guard.in_state(Combat.Melee))
}
//- rules.vs
/// Someone was struck.
message Hit(damage: int)

/// Restores health.
fn heal(hp: int, by: int = 10) -> int { return hp + by }
//- trap.vs
import rules
import main
fn spring(victim: main.Guard) { send rules.Hit(victim.hp) to all }
machine Witness { on enter { wait on rules.Hit } }
";

pub fn check(fixture: &str, method: &str, needles: &[&str]) -> String {
    let (mut editor, mut shown) = (Editor::open(fixture), String::new());
    for needle in needles {
        let answer = editor.ask_at(method, editor.find(needle));
        shown += &format!("--- {needle}\n");
        let place = |place: &Value| {
            let (name, text) = editor.file(place["uri"].as_str().unwrap_or(&editor.uri));
            format!("{name}: {}\n", marked(&text, &place["range"]))
        };
        shown += &match &answer {
            Value::Null => "nothing\n".into(),
            Value::Array(_) => items(&answer).iter().map(place).collect(),
            hover if method == "hover" => format!("{}\n", string(&hover["contents"]["value"])),
            _ => place(&answer),
        };
    }
    shown
}

#[test]
fn hover_shows_declarations_and_docs() {
    insta::assert_snapshot!(check(
        PROJECT,
        "hover",
        &[
            "‸hp -=",
            "-= ‸damage",
            "{amount‸}",
            "rules.‸heal",
            "‸by:",
            "Mood.‸Calm",
            "‸Mood.Calm",
            "‸Body(",
            "].‸mass",
            "spawn ‸Guard",
            "‸guard.hp",
            "on rules.‸Hit",
            "-> ‸Patrol",
            "‸eyes.seen",
            "if ‸heavy",
            "‸self",
            "self.‸position",
            "time.‸delta",
            "‸received",
            "‸let mood",
        ]
    ));
}

#[test]
fn hover_shows_the_overload_that_was_chosen_with_the_registrys_text() {
    let registry = versa_runtime::Registry::standard();
    let is_for_floats = |it: &&versa_lang::schema::NativeFunction| it.name == "abs" && it.result.to_string() == "float";
    let abs = registry.schema().functions.iter().find(is_for_floats).unwrap();
    assert_eq!(
        check("const A = abs(1.5)", "hover", &["abs"]),
        format!("--- abs\n```versa\nfn {abs}\n```\n\n{}\n", abs.doc)
    );
}

#[test]
fn definitions() {
    insta::assert_snapshot!(check(
        PROJECT,
        "definition",
        &[
            "import ‸rules",
            "guard.‸hp",
            "{‸amount}",
            "‸by:",
            "‸speed: 3",
            "‸period: 0.5",
            "‸damage: 1",
            "Mood.‸Calm",
            "-> ‸Combat.",
            "in_state(Combat.‸Melee",
            "received(rules.‸Hit",
            "‸eyes.seen",
            "eyes.‸seen",
            "if ‸heavy",
            "‸print",
        ]
    ));
}

#[test]
fn type_definitions() {
    insta::assert_snapshot!(check(PROJECT, "typeDefinition", &["‸guard.hp", "‸bodies[0]", "‸eyes.seen", "‸hp -="]));
}

#[test]
fn references_cross_files_and_list_senders_before_handlers() {
    let references =
        check(PROJECT, "references", &["on rules.‸Hit", "var ‸hp", "state ‸Combat", "Hit(‸amount", "‸mass: float"]);
    let (handlers, highlights) =
        (check(PROJECT, "implementation", &["send rules.‸Hit"]), check(PROJECT, "documentHighlight", &["var ‸hp"]));
    insta::assert_snapshot!(format!("{references}\nhandlers\n{handlers}\nhighlights\n{highlights}"));
}
