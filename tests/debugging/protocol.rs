//! `versa dap` as an editor drives it.

use std::fmt::Write;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::Client;
use crate::support::folder;

const GUARD: &str = include_str!("guard.vs");

fn debug(script: &str, breakpoints: Value) -> (Client, TempDir) {
    let folder = folder(&[("моя игра/main.vs", script), ("versa.toml", "limits.work_per_frame = 100_000")]);
    let arguments = json!({ "args": ["--dt", "0.25"], "realTime": false });
    (Client::launch(folder.path().join("моя игра/main.vs"), arguments, breakpoints), folder)
}

/// Each command with the stop that it leads to.
fn walk(client: &mut Client, commands: &str) -> String {
    let step = |command| match command {
        "frame" => format!("{command}: {}\n", client.go("versa/stepFrame")),
        "backFrame" => format!("{command}: {}\n", client.go_with("versa/stepFrame", json!({ "back": true }))),
        "variables" => client.variables(0),
        _ => format!("{command}: {}\n", client.go(command)),
    };
    commands.split(' ').map(step).collect()
}

#[test]
fn it_stops_at_lines_transitions_states_and_faults() {
    let breakpoints = json!([
        { "line": 7, "condition": "time.frame == 2" },
        { "line": 19, "logMessage": "x is {self.position.x} at \"{note}\"" },
        { "line": 22 },
        { "line": 24 },
    ]);
    let (mut client, _folder) = debug(GUARD, breakpoints);
    let mut story = format!("{}\n{}{}", client.stop(), client.variables(0), client.variables(1));
    story += &walk(&mut client, "continue continue continue variables");
    story += &format!("{}\n", client.ask("exceptionInfo", json!({ "threadId": client.thread })));
    insta::assert_snapshot!(story + &client.output);
    client.ask("continue", json!({ "threadId": client.thread }));
    assert_eq!(client.event("exited")["exitCode"], 1);
    client.event("terminated");
    client.ask("disconnect", json!({}));
    assert!(client.process.0.wait().unwrap().success());
}

#[test]
fn steps_go_forward_and_back() {
    let (mut client, _folder) = debug(GUARD, json!([{ "line": 17, "hitCondition": "2" }]));
    let mut story = client.stop() + "\n";
    client.set_breakpoints(json!([]));
    story += &walk(&mut client, "next stepIn stepIn stepOut next stepBack stepBack stepBack stepBack variables frame");
    story += &walk(&mut client, "frame variables frame backFrame backFrame variables frame stepIn next next next");
    story += &walk(&mut client, "next next");
    client.set_breakpoints(json!([{ "line": 6, "condition": "log.len() == 1" }]));
    story += &walk(&mut client, "reverseContinue reverseContinue");
    insta::assert_snapshot!(story);
}

#[test]
fn a_main_is_stepped_through_its_frames_and_into_a_spawn() {
    let script = "machine M {\n on enter { print(\"in\") }\n fn ask() -> int { return 4 }\n}\nfn main() {\n for name in [\"a long name\"] {\n let m = spawn M()\n tick(1, 3)\n print(name)\n print(m.ask())\n }\n}\n";
    let folder = folder(&[("main.vs", script)]);
    let arguments = json!({ "stopOnEntry": true, "realTime": false });
    let mut client = Client::launch(folder.path().join("main.vs"), arguments, json!([]));
    let story =
        client.stop() + "\n" + &walk(&mut client, "next stepIn stepOut next variables stepBack next next stepIn");
    insta::assert_snapshot!(story + &client.variables(1) + &client.output);
}

#[test]
fn expressions_are_checked_and_run_as_the_script_would() {
    let (mut client, _folder) = debug(GUARD, json!([{ "line": 7 }]));
    client.stop();
    let mut story = String::new();
    let in_function = ["doubled + n", "[1.5, doubled]", "dubled", "1 div 0", "doubled = 3", "twice(n) +", "} fn f() {"];
    let in_handler = [
        "\"{note} of {hp} is a long text\"",
        "bag.coins[0] = 9; log.push(note)",
        "[bag]",
        "log",
        "time.local",
        "in_state(Patrol) and not received(Hit)",
        "while true {}",
        "wait 1",
        "tick(1)",
        "destroy(self)",
        "send Hit(91)",
    ];
    for (call, text) in in_function.map(|it| (0, it)).into_iter().chain(in_handler.map(|it| (1, it))) {
        writeln!(story, "{text} => {}", client.evaluate(call, text)).unwrap();
    }
    insta::assert_snapshot!(story);
    client.ask("continue", json!({ "threadId": client.thread }));
    assert_eq!(client.event("exited")["exitCode"], 0, "the blow kills the guard");
}

#[test]
fn variables_open_and_can_be_set() {
    let (mut client, _folder) = debug(GUARD, json!([{ "line": 20 }]));
    client.stop();
    let scopes = client.scopes(0);
    let names: Vec<_> = scopes.iter().map(|scope| scope["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["Locals", "Guard.Patrol", "Guard", "Entity", "File"]);
    let bag = client.inside(&scopes[2]).remove(1);
    let coins = client.inside(&bag).remove(1);
    assert_eq!((&coins["evaluateName"], &coins["indexedVariables"]), (&json!("bag.coins"), &json!(2)));
    let position = client.inside(&scopes[3]).remove(1);
    let mut set = |holder: &Value, name: &str, value: &str| {
        let arguments = json!({ "variablesReference": holder["variablesReference"], "name": name, "value": value });
        client.try_ask("setVariable", arguments).map(|it| it["value"].as_str().unwrap().to_owned())
    };
    assert_eq!(set(&coins, "1", "hp + 1").unwrap(), "101");
    assert_eq!(set(&position, "y", "3").unwrap(), "3.0");
    assert!(set(&scopes[1], "steps", "[]").unwrap_err().contains("`int`"));
    assert!(set(&scopes[4], "SPEED", "1").unwrap_err().contains("can't be changed"));
    assert_eq!(client.evaluate(0, "\"{bag.coins} {self.position}\""), "\"[1, 101] vec3(0.5, 3.0, 0.0)\"");
}

#[test]
fn a_breakpoint_moves_to_what_can_be_stopped_at() {
    let script = "\u{FEFF}machine M {\r\n\r\n on update { let _ = \"😀\"; print(1) }\r\n}\r\n";
    let (mut client, _folder) = debug(script, json!([{ "line": 3, "column": 34 }]));
    assert!(client.stop().ends_with("on update 3:28"));
    let asked = json!([{ "line": 2 }, { "line": 4 }, { "line": 99 }, { "line": 3, "hitCondition": "often" }]);
    let answers = client.set_breakpoints(asked);
    let lines: Vec<_> =
        answers.as_array().unwrap().iter().map(|it| (it["verified"] == true, it["line"].as_u64())).collect();
    assert_eq!(lines, [(true, Some(3)), (false, None), (false, None), (false, None)]);
}

#[test]
fn one_instance_can_be_chosen() {
    let script = "machine M(n: int) {\n on update { print(n) }\n}\nfn main() {\n for n in 0..200 { spawn M(n) }\n tick(1, 9)\n}\n";
    let (mut client, _folder) = debug(script, json!([{ "line": 2 }]));
    client.stop();
    let found = client.ask("versa/instances", json!({ "query": "m#150" }))["instances"].take();
    client.ask("versa/focus", json!({ "threadId": found[0]["id"], "only": true }));
    for frame in ["1", "2"] {
        client.go("continue");
        assert_eq!([client.evaluate(0, "n"), client.evaluate(0, "time.frame")], ["149", frame]);
    }
    let threads = client.ask("threads", json!({}))["threads"].take();
    assert!(threads.as_array().unwrap().contains(&found[0]));
}

#[test]
fn the_editor_sees_states_pins_and_a_timeline_that_can_be_scrubbed() {
    let (mut client, _folder) = debug(GUARD, json!([{ "line": 28 }]));
    client.stop();
    client.ask("versa/watch", json!({ "activity": true }));
    let mut story = String::new();
    for frame in [None, Some(2), Some(4), Some(0), Some(99)] {
        frame.inspect(|frame| _ = client.ask("versa/goTo", json!({ "frame": frame })));
        let seen = client.event("versa/activity");
        let text = |it: &Value| {
            let [start, end] = ["start", "end"].map(|end| it["range"][end]["character"].as_u64().unwrap() as usize);
            let line = GUARD.lines().nth(it["range"]["start"]["line"].as_u64().unwrap() as usize).unwrap();
            line.get(start..end).unwrap_or(line).trim()
        };
        let all = |key: &str| seen[key].as_array().unwrap().iter();
        writeln!(story, "frame {} of {}..={}", seen["frame"], seen["firstFrame"], seen["lastFrame"]).unwrap();
        writeln!(story, "  {:?}", all("states").map(text).collect::<Vec<_>>()).unwrap();
        all("pins")
            .filter(|it| it["fresh"] == true)
            .for_each(|it| _ = writeln!(story, "  {} = {}", text(it), it["value"]));
        all("timeline").for_each(|it| _ = writeln!(story, "  at {} {} {}", it["frame"], it["event"], it["subject"]));
    }
    insta::assert_snapshot!(story);
}

#[test]
fn a_game_is_played_and_edited_as_it_runs() {
    let script = "const SPEED = 1\nmachine M {\n on enter { self.set_box(vec3(2, 2, 2)) }\n on update { if key_down(\"right\") { self.position.x = SPEED } }\n}\n";
    let level = "format = \"versa-level\"\nversion = 1\nscripts = [\"main.vs\"]\n[entity.hero]\nM = {}\n";
    let folder = folder(&[("main.vs", script), ("game.level", level)]);
    let mut client = Client::launch(folder.path().join("game.level"), json!({}), json!([]));
    client.ask("versa/watch", json!({ "shapes": true }));
    let reach = |client: &mut Client, x: f64| while client.event("versa/shapes")["shapes"][0]["position"][0] != x {};
    reach(&mut client, 0.0);
    client.ask("versa/key", json!({ "key": "right", "down": true }));
    reach(&mut client, 1.0);
    std::fs::write(folder.path().join("main.vs"), script.replace("= 1", "= 5")).unwrap();
    client.event("versa/reloaded");
    reach(&mut client, 5.0);
    client.ask("pause", json!({ "threadId": 1 }));
    assert!(client.stop().starts_with("Paused after frame"));
}

#[test]
fn an_endless_loop_can_be_paused_and_left() {
    let (mut client, _folder) = debug("fn main() {\n var n = 0\n print(n)\n while true { n += 1 }\n}\n", json!([]));
    client.event("output");
    client.ask("pause", json!({ "threadId": 1 }));
    assert!(client.stop().contains("fn main 4:"));
    drop(client.process.0.stdin.take());
    assert!(client.process.0.wait().unwrap().success());
}

#[test]
fn a_faulty_launch_or_request_is_refused_with_its_cause() {
    let folder = folder(&[("bad.vs", "fn main() { print(nothing) }")]);
    for (arguments, cause) in [
        (json!({ "program": folder.path().join("bad.vs") }), "has errors"),
        (json!({ "program": folder.path().join("gone.vs") }), "can't read"),
        (json!({ "program": "bad.vs", "args": ["--fast"] }), "--fast"),
        (json!({}), "missing field `program`"),
    ] {
        let refusal = Client::start("".into()).try_ask("launch", arguments).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
    let (mut client, _folder) = debug(GUARD, json!([{ "line": 7 }]));
    client.stop();
    for (command, arguments) in
        [("goto", json!({})), ("scopes", json!({ "frameId": 99 })), ("next", json!({ "threadId": "x" }))]
    {
        assert!(client.try_ask(command, arguments).is_err());
    }
    assert_eq!(client.evaluate(0, "n"), "1");
}
