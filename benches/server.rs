//! `cargo bench --bench server`: the language server's latency and memory, over the protocol, by the wall clock.
//! With `-- imports-all`, the open file imports every other, which is the worst case. With `-- graph`, only the
//! requests of the graph editor are timed.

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
/// Each is eight nodes.
const GRAPH_STEPS: usize = 63;
const GRAPH_ROUNDS: usize = 21;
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
        editor.time_graphs("at the end of the open file")?;
        editor.replace(0..text.len(), "");
        editor.time_graphs("alone in its file")?;
        editor.replace(0..0, &text);
        if arguments.iter().any(|argument| argument == "graph") {
            return Ok(());
        }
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

    /// Times the graph editor's requests on a function of about 500 nodes, which is added to the open file.
    fn time_graphs(&mut self, place: &str) -> Outcome<()> {
        let step = |at: usize| {
            format!("    if total * {at} > limit {{ total += (limit - {at}) / 2 }} else {{ print(\"{{total}}\") }}\n")
        };
        let steps: String = (0..GRAPH_STEPS).map(step).collect();
        let (end, mut times) = (self.text.len(), [const { Vec::new() }; 10]);
        let large = format!("\nfn large(limit: float) {{\n    var total = 0.0\n{steps}}}\nmachine Small {{}}\n");
        for round in 0..GRAPH_ROUNDS {
            pause(round);
            let began = self.replace(end..self.text.len(), &large);
            let view = self.graph("view", json!({}))?;
            times[0].push(began.elapsed());
            let nodes = view["picture"]["nodes"].as_array().filter(|it| it.len() >= 500).ok_or("the graph is small")?;
            let node =
                |title: &str| nodes.iter().filter(|it| it["title"] == title).nth(round).map(|it| it["id"].clone());
            let dragged = json!({ "node": node("*"), "pin": "o0" });
            for (at, request) in [(1, "fits"), (2, "palette")] {
                let began = Instant::now();
                self.graph(request, json!({ "pin": dragged, "query": "" }))?;
                times[at].push(began.elapsed());
            }
            let moves: Vec<Value> = nodes.iter().map(|it| json!({ "node": it["id"], "to": it["rect"] })).collect();
            let edits = [
                json!({ "op": "addNode", "text": "print(total + 1)", "pin": { "node": node("print"), "pin": "x0" } }),
                json!({ "op": "move", "nodes": moves }),
                json!({ "op": "setInput", "text": "(limit^3+total+1)*2", "pin": { "node": node("*"), "pin": "i1" } }),
            ];
            for (at, mut edit) in (3..).step_by(2).zip(edits) {
                pause(round + at);
                edit["address"] = "fn large".into();
                let [answered, drawn] = self.graph_edit(edit)?;
                times[at].push(answered);
                times[at + 1].push(drawn);
            }
            pause(round);
            let state = json!({ "op": "add", "parent": "machine Small", "form": { "kind": "state" } });
            let began = Instant::now();
            self.graph("edit", json!({ "edit": state }))?;
            times[9].push(began.elapsed());
        }
        self.replace(end..self.text.len(), "");
        let titles = [
            "500-node graph, from a change of the text",
            "the pins that fit a dragged one",
            "the palette for a dragged pin",
            "adding a node, up to the text edit",
            "the same, up to the new picture",
            "moving every node, up to the text edit",
            "the same, up to the new picture",
            "setting a formula among 500 placed nodes, up to the text edit",
            "the same, up to the new picture",
            "adding a state, up to the text edit",
        ];
        println!("| *A function {place}* | | | | |");
        titles.into_iter().zip(times).for_each(|(title, times)| report(title, times));
        Ok(())
    }

    fn graph(&mut self, request: &str, mut params: Value) -> Outcome<Value> {
        (params["uri"], params["version"], params["address"]) =
            (json!(self.uri), json!(self.version), json!("fn large"));
        let answer = self.client.request(&format!("versa/graph/{request}"), params);
        answer["refused"].as_str().map(str::to_owned).map_or(Ok(answer), Err)
    }

    /// Asks for an edit, applies it and gets the new picture, as the editor does.
    fn graph_edit(&mut self, edit: Value) -> Outcome<[Duration; 2]> {
        let began = Instant::now();
        let answer = self.graph("edit", json!({ "edit": edit }))?;
        let answered = began.elapsed();
        let edits = answer["edits"].as_array().filter(|it| !it.is_empty()).ok_or("an edit changed nothing")?;
        let changes: Vec<Value> =
            edits.iter().rev().map(|it| json!({ "range": it["range"], "text": it["newText"] })).collect();
        self.version += 1;
        self.client.change(&self.uri, self.version, json!(changes));
        self.graph("view", json!({}))?;
        let time = began.elapsed();
        self.text =
            self.client.request("versa/documentText", json!({ "uri": self.uri })).as_str().unwrap_or_default().into();
        Ok([answered, time])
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
