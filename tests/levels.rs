//! Levels, templates and recordings through the command.

mod support;

use std::path::Path;

use insta::assert_snapshot;
use support::{folder, repository, versa};

const SCRIPT: &str = r#"message Knock(times: int)
enum Wood { Oak, Pine }
struct Hinge { rust: float }
var greeting = "hello"

machine Door(speed: float = 1.0, wood: Wood = Wood.Oak, twin: Door?, hinge: Hinge?, next: Level?) {
    var knocks = 0
    on enter { print("{greeting} from {self.name} {twin?.speed}") }
    on Knock(times) {
        knocks += times
        print("{self.name}: {knocks} in frame {time.frame}, {random():.3}")
        if let level = next { switch_level(level) }
    }
}

machine Lock(code: int) {}
"#;

fn level(body: &str) -> String {
    format!("format = 'versa-level'\nversion = 1\nscripts = ['door.vs']\n{body}\n")
}

fn template(body: &str) -> String {
    level(body).replace("versa-level", "versa-template")
}

#[track_caller]
fn output(folder: &Path, call: &str) -> String {
    let outcome = versa(folder, &call.split(' ').collect::<Vec<_>>());
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{outcome}");
    outcome.stdout
}

/// What `versa check` finds in a folder with the script and these files, a line for each.
fn faults(files: &[(&str, String)]) -> String {
    let files = folder(&[files, &[("door.vs", SCRIPT.into())]].concat());
    let outcome = versa(files.path(), &["check", "--format", "json"]);
    assert_eq!(outcome.status, 1, "{outcome}");
    let summary = |line| {
        let fault: serde_json::Value = serde_json::from_str(line).unwrap();
        let text = |key: &str| fault[key].as_str().unwrap().trim_start_matches("./");
        format!("{}:{}:{}: {}; {}\n", text("file"), fault["line"], fault["column"], text("message"), text("help"))
    };
    outcome.stdout.lines().map(summary).collect()
}

#[test]
fn each_slip_in_a_level_gets_one_message() {
    let in_an_entity = [
        "Dor = {}",
        "Window = {}",
        "postion = [0, 0, 0]",
        "Door.sped = 2",
        "Door.knocks = 2",
        "Door.speed = 'fast'",
        "Door.wood = 'Pin'",
        "Door.twin = 'gaet'",
        "Door.twin = 'post'\n[entity.post]",
        "Door.hinge = {}",
        "Door.next = 'gone.level'",
        "Door = true",
        "Lock = {}",
        "Lock.code = 1.5",
        "Lock.code = 99999999999999999999",
        "position = [1, 2]",
        "rotation = { yow = 90 }",
        "rotation = [0, 0, 0, 0]",
        "sphere = -1",
        "sphere = 1\nbox = [1, 1, 1]",
        "capsule.radius = 1",
        "color = 'yelow'",
        "tags = 'enemy'",
        "parent = 'gate'",
        "template = 'gone.template'",
        "template = '../up.template'",
        "template = 'a.level'",
        "[entity.gate]",
        "position = [1, 2, 3",
    ];
    let mut texts: Vec<String> = in_an_entity.iter().map(|slip| level(&format!("[entity.gate]\n{slip}"))).collect();
    texts.extend([
        level("[gate]"),
        level("[entities.gate]"),
        level("").replace("door.vs", "dor.vs"),
        level("").replace("door.vs", "/door.vs"),
        level("").replace("= 1", "= 2"),
        template(""),
        String::new(),
    ]);
    let shown: Vec<String> = texts.into_iter().map(|text| faults(&[("a.level", text)])).collect();
    assert!(shown.iter().all(|fault| fault.lines().count() == 1), "{shown:#?}");
    assert_snapshot!(shown.concat());
}

#[test]
fn templates_are_checked_once_and_may_not_hold_themselves_or_explode() {
    let uses = |name: &str| {
        format!("[entity.a]\ntemplate = '{name}.template'\n[entity.b]\ntemplate = '{name}.template'\nparent = 'a'")
    };
    let typo = [("t.template", template("[entity.t]\nDoor.sped = 1")), ("a.level", level(&uses("t")))];
    let needy = [
        ("t.template", template("[entity.t]\nLock = {}")),
        ("a.level", level(&(uses("t").replace("\n[", "\nLock.code = 1\n[")))),
    ];
    let circle = [("t.template", template(&uses("t")))];
    let twins = [("t.template", template("[entity.a]\n[entity.b]"))];
    let wide = |inner: &str| (0..800).map(|n| format!("[entity.c{n}]\nparent = 'a'\n{inner}\n")).collect::<String>();
    let bomb = [
        ("t.template", template(&format!("[entity.a]\n{}", wide("")))),
        ("a.level", level(&wide("template = 't.template'"))),
    ];
    assert_snapshot!([&typo[..], &needy, &circle, &twins, &bomb].map(faults).concat());
}

#[test]
fn a_script_is_told_of_a_level_that_it_could_not_load() {
    let main = |text: &str| ("main.vs", format!("{text}fn main() {{ load_level(\"a.level\") }}"));
    let sound = ("a.level", level("[entity.gate]\nDoor = {}"));
    assert_snapshot!(faults(&[main(""), sound.clone()]) + &faults(&[main("import door\n")]));

    // Under `versa test`, the other script is compiled too, but its variables aren't set.
    let test = "test \"t\" { let name = \"a\"; load_level(\"{name}.level\" as Level) }";
    let outcome = versa(folder(&[("main.vs", test.into()), sound, ("door.vs", SCRIPT.into())]).path(), &["test"]);
    assert!(outcome.status == 1 && outcome.stderr.contains("add `import door`"), "{outcome}");
}

#[test]
fn a_level_runs_with_the_scripts_of_those_that_it_leads_to() {
    let first =
        level("[entity.left]\nDoor = { twin = 'right', next = 'levels/b.level' }\n[entity.right]\nDoor.speed = 2");
    let files = folder(&[
        ("versa.toml", String::new()),
        ("door.vs", SCRIPT.into()),
        (
            "cellar/end.vs",
            "machine End { on enter { print(find(\"left\")) } at 0.3 { print(time.frame); quit() } }".into(),
        ),
        ("levels/комната.level", format!("\u{FEFF}{}", first.replace('\n', "\r\n"))),
        ("levels/b.level", level("[entity.end]\nEnd = {}").replace("door.vs", "cellar/end.vs")),
    ]);
    let options = "--frames 99 --dt 0.1 --set greeting=hi --send 2:Knock(3)";
    let printed = output(files.path(), &format!("run levels/комната.level {options}"));
    assert_eq!(printed, output(&files.path().join("cellar"), &format!("run ../levels/комната.level {options}")));
    assert_snapshot!(printed);
}

#[test]
fn a_recorded_run_replays_exactly() {
    let files = folder(&[("door.vs", SCRIPT)]);
    let options = "--machine Door --seed 5 --dt 1/30 --frames 6 --set greeting=hi --set twin=none --set hinge=none --set next=none";
    let sends = "--send 4:Knock(2) --send 1:Knock(random_int(1,99))";
    let first = output(files.path(), &format!("run door.vs {options} {sends} --record a.recording"));
    assert_eq!(output(files.path(), "run door.vs --replay a.recording --record b.recording"), first);
    let [a, b] =
        ["a", "b"].map(|name| std::fs::read_to_string(files.path().join(format!("{name}.recording"))).unwrap());
    assert_eq!((first.lines().count(), &a), (3, &b));
    assert_snapshot!(a);

    for (options, cause) in [
        (["--record", "door.vs", "--seed", "1"], "is not a recording"),
        (["--record", "a.recording", "--replay", "a.recording"], "is being replayed"),
        (["--seed", "1", "--replay", "a.recording"], "cannot be used with"),
    ] {
        let outcome = versa(files.path(), &[&["run", "door.vs"], &options[..]].concat());
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{outcome}");
    }
}

#[test]
fn a_test_plays_a_recording_under_its_seed() {
    let script = |start: &str| {
        let machine = "machine M { on update { if key_pressed(\"a\") { print(\"{time.global} {random()}\") } } }";
        format!("{machine}\ntest \"t\" {{ {start}spawn M(); play_recording(\"a.recording\") }}")
    };
    let recording = "versa-recording 1\nseed 3\ndt 0.5\n2 dt 1\n3 press a\n3 end".to_owned();
    let files = folder(&[("a.vs", script("set_seed(3); ")), ("b.vs", script("")), ("a.recording", recording)]);
    let replayed = output(files.path(), "run a.vs --replay a.recording");
    assert!(replayed.starts_with("2.5 ") && output(files.path(), "test a.vs").starts_with(&replayed));
    assert!(versa(files.path(), &["test", "b.vs"]).stderr.contains("`set_seed(3)`"));
}

#[test]
fn the_examples_play_to_their_ends_from_the_script_and_from_the_level() {
    for (name, recording, end) in [("dungeon", "walkthrough", "The hero escapes"), ("breakout", "win", "You win")] {
        let printed = output(repository(), &format!("run examples/{name}/main.vs"));
        let replay = format!("run examples/{name}/{name}.level --replay examples/{name}/{recording}.recording");
        assert!(printed.contains(end) && printed == output(repository(), &replay), "{printed}");
    }
}
