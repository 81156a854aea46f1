use serde_json::{Value, json};

use crate::client::position;
use crate::editor::{CURSOR, Editor, apply, items, string};

const PROJECT: &str = "\
import ai.steering

/// Someone was struck.
message Hit(damage: int, from: Entity)
message Alarm
enum Mood { Calm, Angry }
struct Body { pos: vec3, mass: float = 1.0 }
behaviour Blink(period: float = 0.5) { var seen = false }

/// Restores health.
fn heal(hp: int, by: int = 10) -> int { return hp + by }

machine Guard(speed: float = 2.0) {
    var mood = Mood.Calm
    var foe: Body? = none
    fn shout() {}

    state Patrol {
        use Blink() as eyes
        //MEMBER
        on Hit(damage) {
            let label = \"hit\"
            if damage > 1 { let hidden = 1 }
            //HANDLER
            let later = 2
        }
    }
    state Combat { state Melee {}  state Ranged {} }
}

fn main() {
    let guard = spawn Guard()
    //MAIN
}
//TOP
//- ai/steering.vs
const RANGE = 3.0
message Lost
enum Gait { Walk, Run }
fn seek(target: vec3, gait: Gait) -> vec3 { return target }
//- ai/flock.vs
//- util.vs
";

/// Types `line` in place of a marker, a key at a time with no wait, and asks at its cursor.
fn ask(editor: &mut Editor, marker: &str, line: &str, method: &str) -> (String, Value) {
    let (original, start) = (editor.text.clone(), editor.find(&format!("//{marker}")));
    let (before, after) = line.split_once(CURSOR).unwrap_or((line, ""));
    editor.replace(start..start + marker.len() + 2, after);
    editor.diagnostics();
    before.char_indices().for_each(|(at, key)| editor.replace(start + at..start + at, key.encode_utf8(&mut [0; 4])));
    let (text, answer) = (editor.text.clone(), editor.ask_at(method, start + before.len()));
    editor.diagnostics();
    assert_eq!(editor.ask_at(method, start + before.len()), answer, "`{line}` differs once it has been checked");
    editor.set_text(&original);
    (text, answer)
}

/// For each line, the first labels that are offered.
pub fn check(fixture: &str, cases: &[(&str, usize, &[&str])]) -> String {
    let (mut editor, mut shown) = (Editor::open(fixture), String::new());
    for &(marker, most, lines) in cases {
        for line in lines {
            let (_, list) = ask(&mut editor, marker, line, "completion");
            assert!(items(&list).is_sorted_by_key(|item| string(&item["sortText"])));
            let labels: Vec<&str> = items(&list).iter().map(|item| string(&item["label"])).collect();
            let more = if labels.len() > most { ", …" } else { "" };
            shown += &format!("{marker}: {line:?}\n    [{}{more}]\n", labels[..most.min(labels.len())].join(", "));
        }
    }
    shown
}

#[test]
fn members_follow_the_receivers_type() {
    let in_handler = [
        "self.",
        "eyes.",
        "time.",
        "Mood.",
        "steering.",
        "steering.Gait.",
        "foe?.",
        "foe.",
        "Body(pos: self.position).m",
    ];
    insta::assert_snapshot!(check(
        PROJECT,
        &[("HANDLER", 16, &in_handler), ("HANDLER", 3, &["foe?.pos."]), ("MAIN", 16, &["guard."])]
    ));
}

#[test]
fn library_members_come_from_the_registry() {
    let mut editor = Editor::open(PROJECT);
    for (line, present, absent) in [
        ("label.", "upper", "push"),
        ("\"a\".split(\",\").", "push", "upper"),
        ("let m = {\"a\": 1}.", "keys", "push"),
        ("self.position.", "normalize", "len"),
        ("quat.", "IDENTITY", "x"),
        ("let n = ", "sqrt", "push"),
        ("", "label", "hidden"),
        ("", "damage", "later"),
        ("let own = ", "speed", "own"),
        ("for i, step in [1.5] { ‸ }", "step", "guard"),
    ] {
        let (_, list) = ask(&mut editor, "HANDLER", line, "completion");
        let count = |label| items(&list).iter().filter(|item| item["label"] == label).count();
        assert_eq!((count(present), count(absent)), (1, 0), "`{line}`");
    }
}

#[test]
fn paths_name_one_kind_of_thing() {
    insta::assert_snapshot!(check(
        PROJECT,
        &[
            (
                "MEMBER",
                20,
                &[
                    "-> ",
                    "-> Combat.",
                    "any -> C",
                    "-> Combat on ",
                    "on ",
                    "on steering.",
                    "use ",
                    "var x: ",
                    "on Hit(",
                    "on Hit(d, ‸) {}"
                ]
            ),
            (
                "HANDLER",
                9,
                &[
                    "-> ",
                    "send ",
                    "wait on ",
                    "let e = spawn ",
                    "if in_state(",
                    "let n = count(‸)",
                    "let s: [steering.‸]"
                ]
            ),
            ("MAIN", 9, &["guard.in_state(", "guard.in_state(Combat.‸)"]),
            ("TOP", 9, &["import ", "import ai.", "fn f(gait: steering."]),
        ]
    ));
}

#[test]
fn what_fits_comes_first() {
    insta::assert_snapshot!(check(
        PROJECT,
        &[
            (
                "HANDLER",
                4,
                &[
                    "mood = ",
                    "if mood == ",
                    "match mood { ‸ }",
                    "let moods: [Mood] = [‸]",
                    "let s: string = ",
                    "if ",
                    "foe = "
                ]
            ),
            (
                "HANDLER",
                3,
                &[
                    "steering.seek(self.position, ",
                    "self.position = self.",
                    "heal(hp: 1, ",
                    "send Hit(damage: 1, ",
                    "let b = Body(pos: self.position, m"
                ]
            ),
            ("MEMBER", 3, &["use Blink(", "-> Combat on Hit(amount) when amount > ", "var x: float = "]),
        ]
    ));
}

#[test]
fn keywords_fit_their_place() {
    insta::assert_snapshot!(check(
        PROJECT,
        &[
            ("TOP", 20, &["", "ma", "fn ", "struct S { ‸ }"]),
            ("MEMBER", 20, &["", "initial ", "-> Combat ", "-> Combat on Alarm ", "use Blink() "]),
            ("HANDLER", 8, &["send Alarm ", "for x ", "let ", "let n = damage "]),
        ]
    ));
}

#[test]
fn broken_code_and_string_holes() {
    insta::assert_snapshot!(check(
        PROJECT,
        &[(
            "HANDLER",
            2,
            &[
                "print(\"😀 {Mood.‸}\")",
                "print(\"{Mood.",
                "print(\"{damage} and {\"{Mood.‸}\"}\")",
                "if (heal(1 +, [Mood.",
                "let = 1 +\n            while Mood.‸ {",
                "print(\"Mood.‸\")",
                "// Mood.",
                "/* Mood.‸ */",
                "let n = 1.",
            ]
        )]
    ));
}

#[test]
fn items_carry_signatures_docs_and_what_to_write() {
    let (mut editor, mut shown) = (Editor::open(PROJECT), String::new());
    for (marker, line, label) in [
        ("HANDLER", "he", "heal"),
        ("HANDLER", "he‸(1)", "heal"),
        ("HANDLER", "sh", "shout"),
        ("HANDLER", "heal(1, ", "by:"),
        ("HANDLER", "send H", "Hit"),
        ("HANDLER", "send A", "Alarm"),
        ("HANDLER", "foe.m", "mass"),
        ("HANDLER", "time.", "delta"),
        ("HANDLER", "damage + la", "label"),
        ("MEMBER", "on H", "Hit"),
        ("MEMBER", "ev", "every"),
    ] {
        let start = editor.find(&format!("//{marker}"));
        let (text, list) = ask(&mut editor, marker, line, "completion");
        let item = items(&list).iter().find(|item| item["label"] == label).unwrap();
        let edits: Value = items(&item["additionalTextEdits"]).iter().chain([&item["textEdit"]]).cloned().collect();
        let written = apply(&text, &edits)[start..].lines().next().unwrap().to_owned();
        shown += &format!(
            "{line} => {written}\n    {} | {}\n",
            string(&item["detail"]),
            string(&item["documentation"]["value"])
        );
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn a_space_opens_the_list_only_where_one_kind_of_name_is_due() {
    let mut editor = Editor::open("machine M {\n    var n = \n    state A {\n        -> \n    }\n}\n");
    let mut count = |needle| {
        let position = position(&editor.text, editor.find(needle));
        items(&editor.ask(
            "completion",
            json!({ "position": position, "context": { "triggerKind": 2, "triggerCharacter": " " } }),
        ))
        .len()
    };
    assert_eq!((count("n = ‸"), count("-> ‸")), (0, 1));
}

#[test]
fn a_client_without_snippets_gets_none() {
    let mut editor = Editor::with("fn f(a: int) {\n    \n}\n", json!({}));
    let list = editor.ask_at("completion", editor.find("    ‸\n"));
    assert!(items(&list).len() > 20);
    assert!(items(&list).iter().all(|item| item["textEdit"]["newText"] == item["label"]));
}

#[test]
fn signature_help_marks_the_argument() {
    let (mut editor, mut shown) = (Editor::open(PROJECT), String::new());
    let in_handler = [
        "heal(",
        "heal(1, ‸)",
        "heal(1 +, ",
        "heal(by: ",
        "heal(1, 2, ",
        "heal(max(1, 2), [3, 4",
        "heal(Body(self.position, ",
        "print(\"a, ({steering.seek(self.position, ‸)}\")",
        "send Hit(1, ",
        "let g = spawn Guard(",
        "wait on Hit(a, ",
        "heal(1)",
        "if (1 + ",
    ];
    for (marker, line) in
        in_handler.map(|line| ("HANDLER", line)).into_iter().chain([("MEMBER", "use Blink("), ("MEMBER", "on Hit(")])
    {
        let (_, help) = ask(&mut editor, marker, line, "signatureHelp");
        let signature = &help["signatures"][help["activeSignature"].as_u64().unwrap_or(0) as usize];
        let mut label = string(&signature["label"]).to_owned();
        let ends = &signature["parameters"][help["activeParameter"].as_u64().unwrap_or(0) as usize]["label"];
        items(ends)
            .iter()
            .zip(['«', '»'])
            .rev()
            .for_each(|(at, mark)| label.insert(at.as_u64().unwrap() as usize, mark));
        shown += &format!("{line:?}\n    [{label}]\n");
    }
    insta::assert_snapshot!(shown);
}
