//! `versa run --watch`, with files saved as editors save them.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::client::{PATIENCE, Process};
use crate::support::{folder, versa};

const MAIN: &str =
    "import lib.words\nmachine M {\n var beats = 0\n every 0.05 { beats += 1; print(\"{words.WORD} {beats}\") }\n}\n";

struct Run {
    process: Process,
    lines: Receiver<String>,
    seen: Vec<String>,
}

impl Run {
    fn start(folder: &Path, options: &[&str]) -> Run {
        let ((from, to), (queue, lines)) = (std::io::pipe().unwrap(), mpsc::channel());
        let mut command = Command::new(env!("CARGO_BIN_EXE_versa"));
        command.args(["run", "main.vs"]).args(options).current_dir(folder).stdin(Stdio::null());
        let process = Process(command.stdout(to.try_clone().unwrap()).stderr(to).spawn().unwrap());
        std::thread::spawn(move || {
            BufReader::new(from).lines().map_while(Result::ok).try_for_each(|it| queue.send(it))
        });
        Run { process, lines, seen: Vec::new() }
    }

    #[track_caller]
    fn until(&mut self, text: &str) {
        let start = std::time::Instant::now();
        while let Ok(line) = self.lines.recv_timeout(PATIENCE.saturating_sub(start.elapsed())) {
            if self.seen.push_mut(line).contains(text) {
                return;
            }
        }
        panic!("no `{text}` after {:#?}", self.seen);
    }
}

#[test]
fn each_way_of_saving_reloads_and_loses_nothing() {
    let word = |word: &str| format!("const WORD = \"{word}\"\n");
    let folder = folder(&[("main.vs", MAIN), ("lib/words.vs", &word("one"))]);
    let (main, words, aside) =
        (folder.path().join("main.vs"), folder.path().join("lib/words.vs"), folder.path().join("x.tmp"));
    let mut run = Run::start(folder.path(), &["--watch"]);
    run.until("one 1");
    fs::write(&words, word("two")).unwrap();
    run.until("two");
    for text in ["three", "four"] {
        fs::write(&aside, word(text)).unwrap();
        fs::rename(&aside, &words).unwrap();
        run.until(text);
    }
    // The pauses are those of a slow editor. A busy machine can only shorten what the command sees of them.
    let dawdle = || std::thread::sleep(Duration::from_millis(300));
    fs::rename(&words, &aside).unwrap();
    dawdle();
    fs::write(&words, "").unwrap();
    dawdle();
    fs::write(&words, word("five")).unwrap();
    run.until("five");
    if cfg!(target_os = "linux") {
        let mut file = fs::File::create(&main).unwrap();
        file.write_all(b"import lib.words\nmachine M { }\n").unwrap();
        dawdle();
        file.set_len(0).unwrap();
        fs::write(&main, MAIN.replace("{words", "six {words")).unwrap();
        drop(file);
        run.until("six");
    }
    fs::write(&main, MAIN.replace("beats += 1", "beats += ")).unwrap();
    run.until("not reloaded: the old scripts go on");
    run.until("five");
    fs::write(&main, MAIN.replace("var beats", "var _new = 1; var beats")).unwrap();
    run.until("`M._new` is new");
    run.until("five");
    let beats: Vec<u64> = run
        .seen
        .iter()
        .filter(|it| !it.starts_with(' '))
        .filter_map(|it| it.rsplit(' ').next()?.parse().ok())
        .collect();
    assert_eq!(beats, (1..=beats.len() as u64).collect::<Vec<_>>());
}

#[test]
fn a_run_that_has_ended_starts_afresh_at_the_next_save() {
    let script = |word: &str| format!("fn main() {{ print(\"{word} {{time.frame}}\"); tick(0.01, 1_000_000) }}");
    let folder = folder(&[("main.vs", script("one"))]);
    let mut run = Run::start(folder.path(), &["--watch"]);
    run.until("one 0");
    fs::write(folder.path().join("main.vs"), script("two")).unwrap();
    run.until("`fn main` was waiting, and is cancelled");
    run.until("the next save starts it afresh");
    fs::write(folder.path().join("main.vs"), "import ai.brain\nfn main() { brain.think() }").unwrap();
    run.until("not started");
    fs::create_dir(folder.path().join("ai")).unwrap();
    fs::write(folder.path().join("ai/brain.vs"), "fn think() { print(\"three {time.frame}\") }").unwrap();
    run.until("three 0");
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_is_saved() {
    let folder = folder(&[("main.vs", MAIN), ("lib/words.vs", "const WORD = \"beat\"")]);
    let mut run = Run::start(folder.path(), &["--save", "game.save"]);
    run.until("beat 2");
    Command::new("sh").args(["-c", &format!("kill -INT {}", run.process.0.id())]).status().unwrap();
    assert!(run.process.0.wait().unwrap().success());
    let beats = run.seen.len() + run.lines.iter().count();
    let further = versa(folder.path(), &["run", "main.vs", "--load", "game.save", "--frames", "3"]);
    assert_eq!(further.stdout, format!("beat {}\n", beats + 1));
}
