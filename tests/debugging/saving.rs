//! `--save`, `--load` and `--profile`.

use std::path::Path;

use crate::support::{Outcome, folder, repository, versa};

const SCRIPT: &str = "
message Hit(damage: int)
machine First { on update { print(\"first\") } }
machine Door(hp: int) {
    on Hit(damage) { hp -= damage }
    on enter { while true { wait 0.3; print(\"{time.frame} {time.global:.2} {hp} {random_int(0, 999)}\") } }
}";

fn run(folder: &Path, line: &str) -> Outcome {
    versa(folder, &["run"].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

fn printed(folder: &Path, line: &str) -> String {
    let outcome = run(folder, line);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{line}");
    outcome.stdout
}

#[test]
fn a_saved_run_goes_on_as_if_it_had_never_stopped() {
    let (folder, sends) = (folder(&[("main.vs", SCRIPT)]), "--send 3:Hit(1) --send 8:Hit(2) --send 15:Hit(4)");
    let start = format!("main.vs --machine Door --set hp=9 --dt 0.1 --seed 5 {sends}");
    let whole = printed(folder.path(), &format!("{start} --frames 20"));
    for name in ["game.save", "game.json"] {
        let parts = [
            format!("{start} --frames 7 --save {name}"),
            format!("main.vs {sends} --load {name} --frames 1 --save {name}"),
            format!("main.vs {sends} --load {name} --frames 12"),
        ];
        assert_eq!(parts.map(|line| printed(folder.path(), &line)).concat(), whole);
        assert_eq!(std::fs::read(folder.path().join(name)).unwrap().starts_with(b"{"), name.ends_with("json"));
    }
    assert!(whole.contains("18 1.80 2 "), "{whole}");
}

#[test]
fn a_main_and_a_level_go_on_too() {
    let saves = tempfile::tempdir().unwrap();
    let save = saves.path().join("save");
    for (file, first, rest) in
        [("breakout/main.vs", "400", &[][..]), ("breakout/breakout.level", "300", &["--frames", "900"])]
    {
        let run = |more: &[&str]| versa(&repository().join("examples"), &[&["run", file], more].concat()).stdout;
        let whole = run(if rest.is_empty() { &[] } else { &["--frames", "1200"] });
        let start = run(&["--frames", first, "--save", save.to_str().unwrap()]);
        let end = run(&[&["--load", save.to_str().unwrap()], rest].concat());
        assert!(!end.is_empty(), "{file}");
        assert_eq!(start + &end, whole, "{file}");
    }
}

#[test]
fn an_edit_is_reported_and_a_faulty_save_refused() {
    let edited = SCRIPT.replace("on Hit", "var _armour = 1; on Hit");
    let folder = folder(&[("main.vs", SCRIPT), ("edited.vs", &edited), ("notes.txt", "hello")]);
    printed(folder.path(), "main.vs --machine Door --set hp=9 --frames 1 --save game.save");
    let whole = std::fs::read(folder.path().join("game.save")).unwrap();
    std::fs::write(folder.path().join("cut.save"), &whole[..whole.len() / 2]).unwrap();
    let lines = [
        "edited.vs --load game.save --frames 1",
        "main.vs --load cut.save --save game.save",
        "main.vs --load notes.txt",
        "main.vs --save main.vs",
        "main.vs --save nowhere/game.save",
        "main.vs --load game.save --frames 2 --send 4:Hit(1)",
    ];
    insta::assert_snapshot!(lines.map(|line| format!("$ {line}\n{}", run(folder.path(), line))).concat());
    assert_eq!(std::fs::read(folder.path().join("game.save")).unwrap(), whole);
}

#[test]
fn a_profile_names_machines_states_and_functions() {
    let script = "fn fib(n: int) -> int { return if n < 2 { n } else { fib(n - 1) + fib(n - 2) } }
        machine Sage { state Musing { on update { print(fib(5)) } } }";
    let outcome = run(folder(&[("main.vs", script)]).path(), "main.vs --frames 2 --profile");
    assert_eq!(outcome.stdout, "5\n5\n");
    let rows: Vec<_> =
        outcome.stderr.lines().map(|it| it.split_whitespace().skip(2).collect::<Vec<_>>().join(" ")).collect();
    for row in ["32 Sage", "32 Sage.Musing", "30 fn fib", "2 Sage.Musing: on update"] {
        assert!(rows.iter().any(|it| it == row), "no `{row}` in\n{}", outcome.stderr);
    }
}
