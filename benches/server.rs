//! `cargo bench --bench server`: the language server's latency and memory, over the protocol, by the wall clock.
//! With `-- imports-all`, the open file imports every other, which is the worst case.

#[path = "../tests/lsp/client.rs"]
mod client;
#[expect(dead_code, reason = "nothing here is measured in CPU time")]
mod support;

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use client::{Client, full_capabilities, position};
use serde_json::{Value, json};
use support::Outcome;

const UNIT: &str = include_str!("support/unit.vs.in");
const PROJECT_LINES: usize = 100_000;
const OPEN_LINES: usize = 5_000;
const UNITS_A_FILE: usize = 4;
const STARTS: usize = 9;
/// The pauses between keystrokes go round these milliseconds, so that they fall on every part of the server's work.
const PAUSES: std::ops::Range<usize> = 60..360;

/// What is typed, one character at a time, and the line of a unit that it goes above.
const TYPED: &[(&str, &str)] = &[
    ("let gap = self.position.distance(home) * speed\n", "threat = from"),
    ("print(\"{stock.len()} kinds, {bag[0].name}\")\n", "stock[item] = held"),
    ("-> Dead when hp < 5\n", "-> Tending after 3"),
    ("const LIMIT = part1.reward0(3)\n", "fn reward"),
];

fn main() -> ExitCode {
    support::main(|arguments| {
        let imports_all = arguments.iter().any(|argument| argument == "imports-all");
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("server");
        let text = write_project(&folder, imports_all)
            .map_err(|error| format!("can't write {}: {error}", folder.display()))?;
        let uri = client::uri(&folder.join("open.vs"));
        let start = || {
            let began = Instant::now();
            let mut client = Client::start(Some(&folder), full_capabilities());
            client.open(&uri, &text);
            let is_clean = client.diagnostics(&uri, 0).is_empty();
            is_clean.then(|| (began.elapsed(), client)).ok_or("the generated project has faults".to_owned())
        };
        println!("\n| | samples | median, ms | 95th percentile, ms | worst, ms |\n|---|--:|--:|--:|--:|");
        report(
            "first diagnostics, from the start of the process",
            (0..STARTS).map(|_| Ok(start()?.0)).collect::<Outcome<_>>()?,
        );

        let mut editor = Editor { client: start()?.1, uri: uri.clone(), text: text.clone(), version: 0 };
        let diagnostics =
            editor.type_lines(|editor, _| editor.client.diagnostics(&editor.uri, editor.version).len())?;
        report("diagnostics, from a keystroke", diagnostics);
        let completion =
            |editor: &mut Editor, at| editor.ask("textDocument/completion", at).as_array().map_or(0, Vec::len);
        report("completion, from the keystroke before it", editor.type_lines(completion)?);
        report("hover", editor.hover_everywhere()?);
        let hover = |editor: &mut Editor, at| usize::from(editor.ask("textDocument/hover", at).is_object());
        report("hover, from a keystroke just before it", editor.type_lines(hover)?);
        if let Some(kibibytes) = peak_memory(editor.client.server.id()) {
            println!("\npeak resident memory: {:.0} MB", kibibytes * 1024.0 / 1e6);
        }
        Ok(())
    })
}

struct Editor {
    client: Client,
    uri: String,
    text: String,
    version: usize,
}

impl Editor {
    fn ask(&mut self, method: &str, position: Value) -> Value {
        self.client.request(method, json!({ "textDocument": { "uri": self.uri }, "position": position }))
    }

    fn replace(&mut self, range: std::ops::Range<usize>, text: &str) -> Instant {
        let (start, end) = (position(&self.text, range.start), position(&self.text, range.end));
        self.text.replace_range(range, text);
        self.version += 1;
        let began = Instant::now();
        self.client.change(&self.uri, self.version, json!([{ "range": { "start": start, "end": end }, "text": text }]));
        began
    }

    /// Times each keystroke up to the end of `then`, which gives how many things it got.
    fn type_lines(&mut self, then: impl Fn(&mut Editor, Value) -> usize) -> Outcome<Vec<Duration>> {
        let (mut times, mut answers) = (Vec::new(), 0);
        for (index, (line, above)) in TYPED.iter().enumerate() {
            let places: Vec<usize> = self.text.match_indices(above).map(|(at, _)| at).collect();
            let start = places[places.len() * index / TYPED.len()];
            let indent = self.text[..start].len() - self.text[..start].trim_end_matches(' ').len();
            self.replace(start..start, &format!("\n{}", " ".repeat(indent)));
            for at in 0..line.len() - 1 {
                pause(times.len());
                let (mut cursor, key) = (position(&self.text, start), &line[at..=at]);
                cursor["character"] = (indent + at + 1).into();
                let began = self.replace(start + at..start + at, key);
                answers += then(self, cursor);
                times.push(began.elapsed());
            }
            self.replace(start..start + line.len() + indent, "");
        }
        if answers > 0 { Ok(times) } else { Err("every answer was empty".into()) }
    }

    fn hover_everywhere(&mut self) -> Outcome<Vec<Duration>> {
        let names = ["self.position", "speed *", "haggle }", "normalize", "Fleeing on", "REACH"];
        let places: Vec<usize> =
            names.iter().flat_map(|name| self.text.match_indices(name)).map(|(at, _)| at).collect();
        let hover = |(index, at): (usize, usize)| {
            // Half of them are the first after an edit, and so have nothing cached.
            if index % 2 == 0 {
                self.replace(self.text.len()..self.text.len(), " ");
            }
            pause(index);
            let (cursor, began) = (position(&self.text, at), Instant::now());
            self.ask("textDocument/hover", cursor)
                .is_object()
                .then(|| began.elapsed())
                .ok_or("a hover was empty".into())
        };
        places.into_iter().step_by(5).enumerate().map(hover).collect()
    }
}

fn pause(turn: usize) {
    std::thread::sleep(Duration::from_millis((PAUSES.start + turn * 113 % PAUSES.len()) as u64));
}

fn report(title: &str, mut times: Vec<Duration>) {
    times.sort();
    let at = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1e3;
    println!("| {title} | {} | {:.1} | {:.1} | {:.1} |", times.len(), at(50), at(95), at(100));
}

/// In KiB, where the system tells.
fn peak_memory(process: u32) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?.parse().ok()
}

/// Files that each import another, an `open.vs` among them, and a `main.vs` that imports them all. Gives `open.vs`.
fn write_project(folder: &Path, imports_all: bool) -> std::io::Result<String> {
    let file = |units: usize, other: usize| {
        let unit = |number: usize| {
            UNIT.replace('#', &number.to_string())
                .replace("OTHER", &format!("part{other}.reward{}", number % UNITS_A_FILE))
        };
        format!("import part{other}\n\n{}", (0..units).map(unit).collect::<String>())
    };
    let unit_lines = UNIT.lines().count();
    let mut files = vec![("open".to_owned(), file(OPEN_LINES.div_ceil(unit_lines), 1))];
    let parts = (PROJECT_LINES - OPEN_LINES).div_ceil(unit_lines * UNITS_A_FILE);
    files.extend(
        (0..parts).map(|part| (format!("part{part}"), file(UNITS_A_FILE, if part == 0 { 1 } else { part / 2 }))),
    );
    if imports_all {
        files[0].1.insert_str(
            0,
            &(0..parts).filter(|&part| part != 1).map(|part| format!("import part{part}\n")).collect::<String>(),
        );
    }
    let imports: String = files.iter().map(|(name, _)| format!("import {name}\n")).collect();
    let spawns: String =
        files.iter().map(|(name, _)| format!("    spawn {name}.Keeper0(home: vec3(0, 0, 0))\n")).collect();
    files.push(("main".into(), format!("{imports}\nfn main() {{\n{spawns}}}\n")));

    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
    }
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("versa.toml"), "")?;
    files.iter().try_for_each(|(name, text)| std::fs::write(folder.join(format!("{name}.vs")), text))?;
    let lines: usize = files.iter().map(|(_, text)| text.lines().count()).sum();
    println!("{lines} lines in {} files; the open file has {}", files.len(), files[0].1.lines().count());
    Ok(files.swap_remove(0).1)
}
