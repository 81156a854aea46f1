//! `versa run`, `check`, `test` and `registry`, on good input and bad.

mod support;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use insta::assert_snapshot;
use serde_json::{Value, json};
use support::{Outcome, folder, on_script, repository, versa};

const SMALL_LIMITS: &str = "[limits]\nwork_per_frame = 10_000\nmemory_mib = 4\ncall_depth = 50\n";

const DOOR: &str = r#"message Hit(amount: int)

var title = "the"

machine Door(hp: int = 10, name: string = "door") {
    state Shut {
        on Hit(amount) {
            hp -= amount
            print("{time.frame}: {title} {name} has {hp}")
        }
        -> Broken when hp <= 0
    }
    final state Broken { }
}

machine Clock(step: int) {
    on update { print("{time.frame * step} {time.delta}") }
}
"#;

/// The messages of a call that must end with this status.
#[track_caller]
fn failure(outcome: Outcome, status: i32) -> String {
    assert_eq!(outcome.status, status, "{outcome}");
    outcome.stderr
}

#[track_caller]
fn success(outcome: Outcome) -> String {
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{outcome}");
    outcome.stdout
}

fn run_within_limits(script: &str) -> Outcome {
    versa(folder(&[("versa.toml", SMALL_LIMITS), ("main.vs", script)]).path(), &["run", "main.vs", "--frames", "3"])
}

fn run_door(arguments: &[&str]) -> Outcome {
    versa(folder(&[("door.vs", DOOR)]).path(), &[&["run", "door.vs"], arguments].concat())
}

/// What `versa check --format json` finds.
fn faults(files: &[(&str, impl AsRef<[u8]>)]) -> Vec<Value> {
    let outcome = versa(folder(files).path(), &["check", "--format", "json"]);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (1, ""), "{outcome}");
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A fault in one line.
fn summary(fault: &Value) -> String {
    let text = |key: &str| fault[key].as_str().unwrap();
    format!("{}:{} {}: {}; {}\n", text("file"), fault["line"], text("code"), text("message"), text("help"))
}

mod bad_input {
    use super::*;

    #[test]
    fn habits_from_other_engines_get_our_way_of_writing_them() {
        let start = "enum Mood { Calm }\nbehaviour Eyes {}\nmachine Orc(hp: int = 1) { use Eyes() as eyes }\n";
        for (code, advice) in [
            ("randi_range(1, 6)", "did you mean `random_int`?"),
            ("[1].find(1)", "did you mean `index_of`?"),
            ("\"a\".index_of(\"a\")", "did you mean `find`?"),
            ("vec3.X.bounce(vec3.Y)", "did you mean `reflect`?"),
            ("Mood.values()", "did you mean `all`?"),
            ("[1].has(1)", "the operator `in`"),
            ("[1].duplicate()", "assigning a value copies it"),
            ("str(1)", "a string's hole"),
            ("(spawn Orc()).queue_free()", "`destroy(entity)`"),
            ("spawn Orc(position: vec3.X)", "`spawn Orc(…) on spawn Entity(position: …)`"),
            ("(spawn Orc()).eyes", "`wire value = eyes.value`"),
            ("(spawn Entity()).hp", "`if let it = value as? Orc"),
            ("if Orc.first()?.alive { 1 } else { 2 }", "`value ?? false`"),
            ("mat4.from_quat(1.5)", "`quat.from_rotation_y(angle)`"),
            ("match 1 { 1 => 2 }", "`match` gives no value"),
            ("[1].slice(0, 1, 2)", "its forms are `(from, to)` and `(from)`"),
            ("pick({1: 2})", "expected `[_]`"),
        ] {
            let outcome = on_script("check", format!("{start}fn main() {{ print({code}) }}"));
            assert!(outcome.stderr.contains(advice) && outcome.stderr.contains("1 error,"), "{code}\n{outcome}");
        }
    }

    /// Each command refuses the script in the same words, and runs none of it.
    fn refusal(script: impl AsRef<[u8]>) -> String {
        let [run, check, test] = ["run", "check", "test"].map(|command| on_script(command, &script));
        assert_eq!([&run.stdout, &check.stdout, &test.stdout], [""; 3]);
        let message = failure(run, 1);
        assert_eq!(failure(check, 1), format!("{message}1 error, 0 warnings\n"));
        assert_eq!(failure(test, 1), message);
        message
    }

    #[test]
    fn a_syntax_error() {
        assert_snapshot!(refusal("fn main() {\n    print(\"first\")\n    print(1 +)\n}\n"));
    }

    #[test]
    fn a_missing_import() {
        assert_snapshot!(refusal("import steering\n\nfn main() { print(steering.SPEED) }\n"));
    }

    #[test]
    fn text_that_is_not_utf8() {
        assert_snapshot!(refusal(b"fn main() {\n    print(\"caf\xE9\")\n}\n"));
    }

    #[test]
    fn a_hundred_thousand_open_brackets() {
        let script = |bracket: &str| format!("fn main() {{ let x = {}", bracket.repeat(100_000));
        assert_snapshot!(refusal(script("(")));
        for bracket in ["[", "{"] {
            assert!(failure(on_script("run", script(bracket)), 1).starts_with("error[limit-exceeded]"));
        }
    }

    #[test]
    fn a_missing_file_is_a_wrong_call() {
        let files = folder(&[("empty/notes.txt", "")]);
        for command in ["run", "check", "test"] {
            let message = failure(versa(files.path(), &[command, "absent.vs"]), 2);
            assert!(message.starts_with("error: can't read `absent.vs`: "), "{message}");
        }
        assert_eq!(failure(versa(files.path(), &["check", "empty"]), 2), "error: there is no script in `empty`\n");
        assert!(failure(versa(files.path(), &["run", "empty"]), 2).contains("main.vs`; name the script"));
    }

    #[test]
    fn an_endless_loop_in_a_handler() {
        let script = "machine Spinner {\n    state Busy {\n        on update {\n            while true { }\n        }\n    }\n}\n";
        assert_snapshot!(failure(run_within_limits(script), 1));
    }

    #[test]
    fn endless_recursion() {
        let script = "fn deeper(n: int) -> int {\n    return deeper(n + 1) + 1\n}\n\nmachine Diver {\n    on enter { print(deeper(0)) }\n}\n";
        assert_snapshot!(failure(run_within_limits(script), 1));
    }

    #[test]
    fn a_list_that_grows_without_end() {
        let script = "fn main() {\n    var hoard: [int]\n    while true { hoard.push(1) }\n}\n";
        let files = folder(&[("versa.toml", SMALL_LIMITS), ("main.vs", script)]);
        assert_snapshot!(failure(versa(files.path(), &["run", "main.vs"]), 1));
    }

    #[test]
    fn a_run_time_error_shows_its_line_state_and_calls() {
        let script = "\
fn pick(items: [string], index: int) -> string {
    return items[index]
}

machine Guard {
    state Combat {
        state Melee {
            on update { print(pick([\"\", \"sword\"], time.frame)) }
        }
    }
}
";
        let outcome = run_within_limits(script);
        assert_eq!(outcome.stdout, "sword\n");
        assert_snapshot!(failure(outcome, 1));
    }

    #[test]
    fn a_faulty_versa_toml_says_what_to_write() {
        let settings = [
            "regsitry = \"game.json\"",
            "[limit]",
            "[limits]\ncall_dept = 9",
            "[limits]\nmemory = 9",
            "memory_mib = 9",
            "[limits]\nregistry = \"game.json\"",
            "colour = true",
            "limits = 3",
            "[limits]\nwork_per_frame = 1e6",
            "[limits]\ncall_depth = -1",
        ];
        // The script's use of the game adds no error of its own.
        let found = settings.map(|text| faults(&[("versa.toml", text), ("main.vs", "fn main() { play() }")]));
        assert!(found.iter().all(|faults| faults.len() == 1), "{found:?}");
        assert_snapshot!(found.iter().flatten().map(summary).collect::<String>());
    }
}

mod run {
    use super::*;

    #[test]
    fn the_log_is_filtered_by_level_and_category() {
        let script =
            r#"fn main() { debug("a", "ai"); debug("b"); info("c"); log(LogLevel.Warning, "d", "ai"); error("e") }"#;
        let files = folder(&[("a.vs", script)]);
        let logged = |options: &[&str]| versa(files.path(), &[&["run", "a.vs"], options].concat()).stderr;
        assert_eq!(logged(&[]), "info: c\nwarning [ai]: d\nerror: e\n");
        assert_eq!(logged(&["--log", "ai=debug,error"]), "debug [ai]: a\nwarning [ai]: d\nerror: e\n");
        assert_eq!(logged(&["--log", "debug", "--log", "ai=off"]), "debug: b\ninfo: c\nerror: e\n");
        assert!(logged(&["--log", "loud"]).contains("the levels are"));
    }

    #[test]
    fn send_delivers_in_its_frame_until_the_machine_finishes() {
        let sends = ["--send", "4:Hit(9)", "--send", "2:Hit(amount: 4)", "--send", "5:Hit(1)", "--frames", "9"];
        assert_eq!(success(run_door(&sends)), "2: the door has 6\n4: the door has -3\n");
    }

    #[test]
    fn without_frames_it_runs_until_the_machine_finishes() {
        assert_eq!(success(run_door(&["--dt", "1/1000", "--send", "3:Hit(10)"])), "3: the door has 0\n");
    }

    #[test]
    fn set_takes_expressions_and_bare_text() {
        for name in ["gate", "ворота 門", "a \"b\" \\ {c} it's\tlong", ""] {
            let setting = format!("name={name}");
            let set = ["--set", "hp=2^5", "--set", "title=\"a\"", "--set", &setting];
            let outcome = run_door(&[&set[..], &["--send", "1:Hit(2)", "--frames", "1"]].concat());
            assert_eq!(success(outcome), format!("1: a {name} has 30\n"));
        }
    }

    #[test]
    fn machine_frames_and_dt_choose_what_runs() {
        let outcome = run_door(&["--machine", "Clock", "--set", "step=10", "--frames", "2", "--dt", "1/4"]);
        assert_eq!(success(outcome), "10 0.25\n20 0.25\n");
    }

    #[test]
    fn the_seed_decides_the_random_numbers() {
        let files = folder(&[("main.vs", "fn main() { print(random()) }")]);
        let [first, again, other] =
            ["1", "1", "2"].map(|seed| success(versa(files.path(), &["run", "main.vs", "--seed", seed])));
        assert!(first == again && first != other, "{first}{again}{other}");
    }

    #[test]
    fn trace_logs_each_frame() {
        assert_snapshot!(run_door(&["--trace", "--send", "2:Hit(4)", "--send", "3:Hit(9)", "--frames", "5"]));
    }

    #[test]
    fn a_faulty_argument_is_named() {
        let calls = [
            ("--machine clock", 2),
            ("--machine Clock", 2),
            ("--set hq=1", 2),
            ("--set hp", 2),
            ("--set hp=", 2),
            ("--set hp=[1]", 2),
            ("--set hp=1.5", 0),
            ("--set hp=[1][3]", 1),
            ("--send 1:Hit(1) --send 2:Hti(4)", 2),
            ("--send 1:Hit", 2),
            ("--send 0:Hit(1)", 2),
            ("--send 3:Hit(1)", 2),
            ("--send 1:Hit([1][3])", 1),
            ("--dt 0", 2),
        ];
        let messages = calls.map(|(call, status)| {
            let arguments: Vec<&str> = call.split(' ').chain(["--frames", "2"]).collect();
            let message = failure(run_door(&arguments), status);
            format!("$ {call}\n{}\n", message.split("\n\n").next().unwrap().trim_end())
        });
        assert_snapshot!(messages.join("\n"));
    }

    #[test]
    fn a_closed_pipe_ends_an_endless_script_quietly() {
        let files = folder(&[("main.vs", "fn main() { while true { print(\"more\") } }")]);
        let mut command = Command::new(env!("CARGO_BIN_EXE_versa"));
        command.args(["run", "main.vs"]).current_dir(files.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((first.as_str(), output.status.code(), output.stderr.len()), ("more", Some(1), 0));
    }

    #[test]
    fn files_as_windows_saves_them_run_alike() {
        let saved = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let files = folder(&[
            ("моя игра/versa.toml", saved(SMALL_LIMITS)),
            ("моя игра/числа.vs", saved("const 答え = 42\n")),
            ("моя игра/уровни/один.vs", saved("import числа\nfn main() {\n\tprint(числа.答え)\n}\n")),
        ]);
        assert_eq!(success(versa(files.path(), &["run", "моя игра/уровни/один.vs"])), "42\n");
    }
}

#[test]
fn a_warning_fails_a_check_only_when_denied() {
    let files = folder(&[("main.vs", "fn main() { let spare = 1 }")]);
    let message = failure(versa(files.path(), &["check"]), 0);
    assert!(message.starts_with("warning[unused-variable]") && message.ends_with("0 errors, 1 warning\n"), "{message}");
    assert_eq!(failure(versa(files.path(), &["check", "--deny-warnings"]), 1), message);
}

#[test]
fn a_search_leaves_out_hidden_folders_and_those_of_build_tools() {
    let copies = [".hidden/broken.vs", "node_modules/broken.vs", "target/debug/broken.vs"].map(|name| (name, "fn ("));
    let files = folder(&[&copies[..], &[("target/CACHEDIR.TAG", ""), ("main.vs", "fn main() {}\n")]].concat());
    for command in ["check", "fmt"] {
        assert_eq!(versa(files.path(), &[command, "."]).status, 0);
    }
    assert!(failure(versa(files.path(), &["check", "target"]), 1).contains("broken.vs"));
}

#[test]
fn each_test_has_a_new_world_and_a_failure_stops_no_other() {
    let script = "var n = 0\ntest \"first\" { n += 1; assert_eq(n, 2) }\ntest \"second\" { assert_eq(n, 0) }\n";
    let files = folder(&[("main.vs", script)]);
    let outcome = versa(files.path(), &["test"]);
    assert_eq!(outcome.stdout, "FAIL main.vs: first\nok   main.vs: second\n1 passed, 1 failed\n");
    assert!(failure(outcome, 1).contains("1 is not equal to 2"));
    assert!(success(versa(files.path(), &["test", "--filter", "sec"])).ends_with("1 passed, 0 failed\n"));
}

#[test]
fn a_faulty_script_keeps_only_its_own_tests_and_its_importers_from_running() {
    let files = [
        ("broken.vs", "fn f() { oops() }"),
        ("user.vs", "import broken\ntest \"a\" {}"),
        ("sound.vs", "test \"b\" {}"),
    ];
    let outcome = versa(folder(&files).path(), &["test"]);
    assert_eq!(outcome.stdout, "ok   sound.vs: b\n1 passed, 0 failed\n");
    assert_eq!(failure(outcome, 1).matches("error[").count(), 1);
}

#[test]
fn a_name_that_an_import_declares_gets_its_path() {
    let library = "message Hit\nmachine Orc {}\nenum Mood { Calm }\nconst HP = 1\nfn roar() {}";
    let main = "import units.orc\nmachine A(it: Orc) { on Hit { roar(); print(HP); print(Mood.Calm) } }";
    let helps: Vec<_> =
        faults(&[("units/orc.vs", library), ("main.vs", main)]).iter().map(|it| it["help"].clone()).collect();
    assert_eq!(helps, ["Orc", "Hit", "roar", "HP", "Mood"].map(|name| format!("did you mean `orc.{name}`?")));
}

mod assets {
    use super::*;

    const HERO: &[u8] = include_bytes!("../examples/animation/hero.glb");

    fn script(path: &str) -> Vec<u8> {
        format!("const WALK: Clip = {path:?}\nfn main() {{ print(WALK.duration) }}\ntest \"loads\" {{ main() }}\n")
            .into()
    }

    #[test]
    fn a_path_starts_at_the_project_root_or_else_beside_the_script() {
        let files = folder(&[
            ("game/versa.toml", Vec::new()),
            ("game/art/héros.glb", HERO.into()),
            ("game/ai/main.vs", script("art/héros.glb#Run")),
            ("one/hero.glb", HERO.into()),
            ("one/main.vs", script("hero.glb#Run")),
            ("two/other.glb", HERO.into()),
            ("two/main.vs", script("other.glb#Run")),
        ]);
        for script in ["game/ai/main.vs", "one/main.vs"] {
            assert_eq!(success(versa(files.path(), &["run", script])), "0.6\n");
        }
        assert_eq!(success(versa(&files.path().join("game/ai"), &["run", "main.vs"])), "0.6\n");
        success(versa(files.path(), &["check"]));
        assert!(success(versa(files.path(), &["test"])).ends_with("3 passed, 0 failed\n"));
    }

    #[test]
    fn a_bad_literal_stops_every_command_before_running() {
        for (path, cause) in [
            ("none.glb#Walk", "there is no such file"),
            ("cut.glb#Walk", "the file is damaged"),
            ("hero.glb#Wlak", "did you mean \"Walk\"?"),
            ("../hero.glb#Walk", "leaves the project root"),
        ] {
            let files =
                [("hero.glb", HERO), ("in/hero.glb", HERO), ("in/cut.glb", &HERO[..999]), ("in/a.vs", &script(path))];
            let files = folder(&files);
            for command in ["check", "run", "test"] {
                let outcome = versa(files.path(), &[command, "in/a.vs"]);
                let parts = ["error[invalid-asset]", "in/a.vs:1:20", path, cause];
                assert!(outcome.status == 1 && parts.iter().all(|part| outcome.stderr.contains(part)), "{outcome}");
            }
        }
        assert_eq!(success(on_script("run", "fn main() { print(\"none.glb\" as? Skeleton) }")), "none\n");
    }
}

mod registry {
    use super::*;

    const SETTINGS: &str = "registry = \"game.json\"\n";
    const SCRIPT: &str = "fn main() {\n    play(Sound(0.5), 3)\n}\n";

    fn standard() -> Value {
        serde_json::from_str(&success(versa(repository(), &["registry"]))).unwrap()
    }

    fn function(name: &str, form: Value, parameters: &[(&str, &str)], result: Value) -> Value {
        let parameters: Vec<_> =
            parameters.iter().map(|(name, ty)| json!({"name": name, "type": {"named": ty}})).collect();
        json!({"name": name, "form": form, "parameters": parameters, "result": result, "effect": "pure", "category": "Game", "doc": ""})
    }

    fn holder(name: &str, field: &str) -> Value {
        json!({"name": name, "kind": "struct", "fields": [{"name": "volume", "type": {"named": field}}]})
    }

    fn with_types(types: Value) -> Value {
        let mut registry = standard();
        registry["types"].as_array_mut().unwrap().extend_from_slice(types.as_array().unwrap());
        registry
    }

    /// A project whose game adds a type, a function, an overload and a conversion.
    fn game(script: &str) -> tempfile::TempDir {
        let mut registry = with_types(json!([holder("Sound", "float")]));
        registry["functions"].as_array_mut().unwrap().extend([
            function("play", json!("function"), &[("sound", "Sound"), ("channel", "int")], json!("nothing")),
            function("sqrt", json!("function"), &[("x", "int")], json!({"named": "int"})),
            function("cos", json!("function"), &[("x", "float")], json!({"named": "float"})),
            function("as", json!({"conversion": "safe"}), &[("x", "bool")], json!({"named": "vec2"})),
        ]);
        folder(&[("versa.toml", SETTINGS), ("game.json", &registry.to_string()), ("main.vs", script)])
    }

    #[test]
    fn it_prints_the_standard_library() {
        let registry = standard();
        assert_eq!((&registry["format"], &registry["version"]), (&json!("versa-registry"), &json!(1)));
        let sqrt = registry["functions"].as_array().unwrap().iter().find(|it| it["name"] == "sqrt").unwrap();
        assert_eq!(sqrt["parameters"], json!([{"name": "x", "type": {"named": "float"}}]));
    }

    #[test]
    fn check_and_render_know_what_the_game_adds() {
        assert!(failure(on_script("check", SCRIPT), 1).contains("unknown function `play`"));
        let files = game(SCRIPT);
        assert_eq!(success(versa(files.path(), &["check"])), "");
        assert!(success(versa(files.path(), &["render", "main.vs"])).contains("channel"));

        let mistaken = game("fn main() { play([1], 3) }");
        assert!(failure(versa(mistaken.path(), &["check"]), 1).contains("expected `Sound`"));
    }

    #[test]
    fn a_script_that_needs_the_game_does_not_run() {
        let files = game(SCRIPT);
        let message = failure(versa(files.path(), &["run", "main.vs"]), 1);
        assert_eq!(failure(versa(files.path(), &["test", "main.vs"]), 1), message);
        assert_snapshot!(message);
    }

    #[test]
    fn scripts_that_need_the_game_fail_only_the_tests_that_import_them() {
        let files = game(SCRIPT);
        std::fs::write(files.path().join("rules.vs"), "test \"alone\" {}").unwrap();
        assert_eq!(success(versa(files.path(), &["test"])), "ok   rules.vs: alone\n1 passed, 0 failed\n");

        std::fs::write(files.path().join("whole.vs"), "import main\ntest \"with the game\" {}").unwrap();
        let outcome = versa(files.path(), &["test"]);
        assert!(outcome.stdout.contains("1 passed") && failure(outcome, 1).contains("missing-host"));
    }

    #[test]
    fn the_library_never_stands_in_for_the_game() {
        for value in ["sqrt(10)", "true as vec2", "cos(0.5)"] {
            let files = game(&format!("fn main() {{ print({value}) }}"));
            assert_eq!(success(versa(files.path(), &["check"])), "");
            assert!(failure(versa(files.path(), &["run", "main.vs"]), 1).starts_with("error[missing-host]"));
        }
        assert_eq!(success(versa(game("fn main() { print(sqrt(6.25)) }").path(), &["run", "main.vs"])), "2.5\n");
    }

    #[test]
    fn a_broken_file_is_the_only_error() {
        let doubled = (1..14).map(|level| {
            let field = |name| json!({"name": name, "type": {"named": format!("Big{}", level - 1)}});
            json!({"name": format!("Big{level}"), "kind": "struct", "fields": [field("a"), field("b")]})
        });
        let broken = [
            Vec::new(),
            b"{\n  \"format\": ".to_vec(),
            b"{\"format\": \"caf\xE9\"}".to_vec(),
            br#"{"format": "versa-graph", "version": 1}"#.to_vec(),
            br#"{"format": "versa-registry", "version": 2}"#.to_vec(),
            br#"{"format": "versa-registry", "version": 1}"#.to_vec(),
        ];
        let unsound = [
            json!([holder("Sound", "Volume")]),
            json!([holder("Sound", "Sound")]),
            json!([holder("vec2", "int")]),
            json!([{"name": "Loud", "kind": "interface", "interfaces": ["Loud"]}]),
            [holder("Big0", "mat4")].into_iter().chain(doubled).collect(),
        ];
        let texts = broken.into_iter().chain(unsound.map(|types| format!("{:#}", with_types(types)).into_bytes()));
        let messages = texts.map(|text| {
            let found =
                faults(&[("versa.toml", SETTINGS.as_bytes()), ("game.json", &text), ("main.vs", SCRIPT.as_bytes())]);
            assert!(found.len() == 1 && found[0]["code"] == "invalid-registry", "{found:?}");
            // The library's entries come first, so a line's number would change with each of them.
            let line = found[0]["line"].as_u64().unwrap() as usize;
            let there =
                String::from_utf8_lossy(&text).lines().skip(line - 1).take(2).map(str::trim).collect::<String>();
            summary(&found[0]).replace(&format!(":{line} "), &format!(" at `{there}` "))
        });
        assert_snapshot!(messages.collect::<String>());

        let absent = folder(&[("versa.toml", SETTINGS), ("main.vs", SCRIPT)]);
        let message = failure(versa(absent.path(), &["run", "main.vs"]), 1);
        assert!(message.starts_with("error[invalid-registry]: can't read `game.json`"), "{message}");
        assert_eq!(message.matches("error[").count(), 1, "{message}");
    }
}

mod manual {
    use super::*;

    fn page(name: &str) -> String {
        std::fs::read_to_string(repository().join("docs").join(name)).unwrap().replace("\r\n", "\n")
    }

    /// The contents of the page's fenced blocks in this language.
    fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
        page.split("```").skip(1).step_by(2).filter_map(|it| it.strip_prefix(language)?.strip_prefix('\n')).collect()
    }

    #[test]
    fn the_library_page_is_current() {
        let written = success(versa(repository(), &["registry", "--format", "markdown"]));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(repository().join("docs/library.md"), &written).unwrap();
        }
        assert!(page("library.md") == written, "docs/library.md is out of date: run this test with UPDATE_DOCS=1");
    }

    #[test]
    fn the_command_page_shows_the_default_limits() {
        use versa_lang::config::{Config, Limits};
        let shown = Config::parse(blocks(&page("command.md"), "toml")[0], Default::default()).unwrap();
        assert_eq!(format!("{:?}", shown.limits), format!("{:?}", Limits::default()));
    }
}
