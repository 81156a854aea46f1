//! What a newcomer meets first: `versa new`, `--help`, completions, and colour and progress on a terminal.

mod support;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

use support::{folder, repository, versa, words};

fn new_project() -> tempfile::TempDir {
    let project = tempfile::tempdir().unwrap();
    assert_eq!(versa(project.path(), &["new", "."]).status, 0);
    project
}

#[track_caller]
fn succeed(folder: &Path, call: &str) -> String {
    let outcome = versa(folder, &words(call));
    assert_eq!(outcome.status, 0, "versa {call}\n{outcome}");
    outcome.stdout
}

#[test]
fn a_new_project_is_tidy_and_does_what_its_advice_says() {
    let desk = tempfile::tempdir().unwrap();
    let advice = succeed(desk.path(), "new 'games/моя игра'");
    let project = desk.path().join("games/моя игра");
    let printed: String =
        advice.lines().filter_map(|line| line.strip_prefix("  versa ")).map(|call| succeed(&project, call)).collect();
    assert!(printed.contains("melts away") && printed.contains("2 passed, 0 failed"), "{printed}");
    assert!(project.join("main.svg").is_file());
    succeed(&project, "fmt --check");
    succeed(&project, "check --deny-warnings");
}

#[test]
fn new_writes_nothing_where_one_of_its_files_is_taken() {
    for (name, path) in [("main.vs", "."), ("versa.toml", "."), ("game", "game")] {
        let desk = folder(&[(name, "mine")]);
        let outcome = versa(desk.path(), &["new", path]);
        assert!(outcome.status == 2 && outcome.stderr.contains(name), "{outcome}");
        assert_eq!(std::fs::read_dir(&desk).unwrap().count(), 1);
        assert_eq!(std::fs::read_to_string(desk.path().join(name)).unwrap(), "mine");
    }
}

#[test]
fn the_examples_of_each_help_work() {
    let overview = succeed(repository(), "--help");
    let listed = overview.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).filter(|it| !it.is_empty());
    // Editors start the two servers.
    for command in commands.filter(|it| !["help", "lsp", "dap"].contains(it)).chain([""]) {
        let (help, project) = (succeed(repository(), &format!("{command} --help")), new_project());
        let (_, examples) = help.split_once("Examples:\n").unwrap_or_else(|| panic!("`{command}` has no examples"));
        for example in examples.lines().filter(|line| !line.trim_start().starts_with('#')) {
            let call = example.split_once("versa ").unwrap().1;
            if command == "completions" {
                assert!(succeed(project.path(), call.split([')', '|']).next().unwrap()).contains("deny-warnings"));
            } else if call.contains("--watch") {
                let mut endless = program(project.path(), call).stdout(Stdio::piped()).spawn().unwrap();
                let first = BufReader::new(endless.stdout.as_mut().unwrap()).lines().next();
                endless.kill().and_then(|()| endless.wait()).unwrap();
                assert_eq!(first.unwrap().unwrap(), "The slime sleeps.");
            } else {
                succeed(project.path(), call);
            }
        }
    }
}

fn program(folder: &Path, call: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_versa"));
    command.args(words(call)).current_dir(folder).env("TERM", "xterm");
    // Build servers show colour whatever their `TERM` says, so `CI` turns it on too.
    command.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE").env_remove("CI");
    command
}

#[cfg(unix)]
mod terminal {
    use std::io::Read;

    use super::*;

    const ESCAPE: char = '\x1b';

    /// What a terminal gets from the command, until that ends or has written `enough`.
    fn shown(mut command: Command, enough: Option<&str>) -> String {
        let terminal = nix::pty::openpty(None, None).unwrap();
        let mut child = command.stdout(terminal.slave.try_clone().unwrap()).stderr(terminal.slave).spawn().unwrap();
        drop(command);
        let (mut screen, mut bytes, mut piece) = (std::fs::File::from(terminal.master), Vec::new(), [0; 4096]);
        while let Ok(length @ 1..) = screen.read(&mut piece) {
            bytes.extend(&piece[..length]);
            if enough.is_some_and(|enough| String::from_utf8_lossy(&bytes).contains(enough)) {
                child.kill().unwrap();
                break;
            }
        }
        child.wait().unwrap();
        String::from_utf8_lossy(&bytes).into()
    }

    #[test]
    fn colour_needs_a_terminal_that_wants_it() {
        let files = folder(&[("bad.vs", "fn main() { oops }"), ("good.vs", "test \"a\" {}")]);
        let has_colour =
            |text: &str| text.split(ESCAPE).skip(1).any(|it| it.starts_with("[3") || it.starts_with("[1m"));
        for call in ["check bad.vs", "test good.vs", "run absent.vs", "explain syntax", "--help"] {
            assert!(has_colour(&shown(program(files.path(), call), None)), "{call}");
            for (variable, value) in [("NO_COLOR", "1"), ("TERM", "dumb")] {
                let mut plain = program(files.path(), call);
                plain.env(variable, value);
                assert!(!has_colour(&shown(plain, None)), "{call} with {variable}");
            }
            let piped = program(files.path(), call).output().unwrap();
            assert!(![piped.stdout, piped.stderr].concat().contains(&(ESCAPE as u8)), "{call}");
        }
    }

    #[test]
    fn a_long_run_shows_its_frames_and_clears_them_before_it_prints() {
        let files =
            folder(&[("idle.vs", "machine Idle {}"), ("late.vs", "machine Late { at 4 { print(\"now\"); quit() } }")]);
        let endless = program(files.path(), "run idle.vs --frames 1000000000000");
        assert!(shown(endless, Some("of 1,000,000,000,000")).contains("] frame "));

        let late = shown(program(files.path(), "run late.vs"), None);
        assert!(late.contains("Ctrl-C") && late.contains("\x1b[2Know\r\n"), "{late:?}");
    }
}
