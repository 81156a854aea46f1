//! The two laws of conversion, on the repository's scripts and on generated programs and graphs.
//!
//! `CASES=100000` runs that many of each; a failure prints its seed, which `FIRST_SEED` starts from.

mod compare;
mod graphs;
mod layout;
mod positions;
mod programs;

use std::sync::Arc;

use fastrand::Rng;
use versa_lang::file::{self, Form};
use versa_lang::graph::{GraphScript, Mark};
use versa_lang::raise::without_hints;
use versa_lang::source::FileId;
use versa_lang::text::{format, read_text, to_text};

fn for_each_seed(check: impl Fn(&mut Rng)) {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    let first = setting("FIRST_SEED", 0);
    for seed in first..first + setting("CASES", 300) {
        let run = std::panic::AssertUnwindSafe(|| check(&mut Rng::with_seed(seed)));
        assert!(std::panic::catch_unwind(run).is_ok(), "seed {seed} fails");
    }
}

fn lowered(text: &str) -> GraphScript {
    let (script, diagnostics) = read_text(text, FileId(0));
    let faults: Vec<_> =
        diagnostics.iter().map(|fault| (&fault.message, &text[fault.location.span.start as usize..])).collect();
    assert!(faults.is_empty(), "{:?}\nin\n{text}", faults[0]);
    script
}

fn formatted(text: &str) -> String {
    format(text, FileId(0)).unwrap_or_else(|faults| panic!("{}\nin\n{text}", faults[0].message))
}

fn through(script: &GraphScript, form: Form) -> GraphScript {
    let bytes = file::write(script, form).unwrap();
    if form == Form::Json { file::read_json(&bytes).unwrap() } else { file::read_binary(&bytes).unwrap() }
}

fn check_law_1(text: &str) -> GraphScript {
    let (script, expected) = (lowered(text), formatted(text));
    let again = to_text(&through(&through(&script, Form::Json), Form::Binary)).unwrap();
    assert!(again == expected, "--- text\n{text}\n--- formatted\n{expected}\n--- through the graph\n{again}");
    let twice = formatted(&expected);
    assert!(twice == expected, "--- formatted\n{expected}\n--- twice\n{twice}");
    script
}

fn check_law_2(script: &GraphScript) -> String {
    let text = to_text(script).unwrap();
    if let Err(difference) = compare::same_script(script, &lowered(&text)) {
        panic!("{difference}\nin\n{text}");
    }
    text
}

fn has_jump(script: &GraphScript) -> bool {
    let jumps = |mark: &Mark| matches!(mark, Mark::Goto(_) | Mark::Visit(_) | Mark::Stop);
    compare::bodies(script).iter().any(|graph| graph.outline.iter().any(jumps))
}

/// With its hints gone a script still converts, and needs no jump if it had none.
fn check_without_hints(script: &GraphScript) {
    let text = check_law_2(&without_hints(script));
    assert!(has_jump(script) || !has_jump(&lowered(&text)), "{}\n--- without hints\n{text}", to_text(script).unwrap());
}

#[test]
fn every_script_in_the_repository_keeps_both_laws() {
    let is_source = |entry: &walkdir::DirEntry| entry.file_name() != "target";
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut checked = 0;
    for path in walkdir::WalkDir::new(root).into_iter().filter_entry(is_source).map(|entry| entry.unwrap().into_path())
    {
        if Form::of(&path) != Some(Form::Text) {
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap().replace('\u{FEFF}', "").replace("\r\n", "\n");
        // The cases that are about syntax errors have no graph.
        if !text.contains("// expect: error") || read_text(&text, FileId(0)).1.is_empty() {
            check_without_hints(&check_law_1(&text));
            checked += 1;
        }
    }
    assert!(checked > 100, "only {checked} scripts were found");
}

#[test]
fn text_to_graph_to_text_is_formatting() {
    for_each_seed(|rng| {
        let program = programs::generate(rng);
        let script = check_law_1(&program.text);
        let text = formatted(&program.text);
        for comment in 0..program.comments {
            assert_eq!(text.matches(&format!("<{comment}>")).count(), 1, "comment {comment} of\n{}", program.text);
        }
        check_law_2(&script);
        check_without_hints(&script);
    });
}

#[test]
fn graph_to_text_to_graph_is_the_same_graph() {
    for_each_seed(|rng| {
        let host = lowered("fn f(a: int, b: int) {}\nvar v = 0");
        let script = host.map_bodies(|graph, _| Arc::new(graphs::generate(rng, &graph[graph.entry])));
        let text = check_law_2(&through(&script, Form::Json));
        assert_eq!(formatted(&text), text);
    });
}

#[test]
fn an_edited_graph_converts_whatever_its_hints_say() {
    for_each_seed(|rng| {
        let script = lowered(&programs::generate(rng).text);
        let edited = script.map_bodies(|graph, _| Arc::new(graphs::edit(rng, Arc::unwrap_or_clone(graph))));
        check_law_2(&through(&edited, Form::Binary));
    });
}

#[test]
fn damaged_text_never_panics_and_formats_only_if_it_converts() {
    for_each_seed(|rng| {
        let mut text: Vec<char> = programs::generate(rng).text.chars().collect();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=text.len());
            let end = text.len().min(at + rng.usize(..4));
            text.splice(
                at..end,
                rng.choice("\"{}()[]\n,.:=\\/*$é🙂' ".chars().collect::<Vec<_>>()).filter(|_| rng.bool()),
            );
        }
        let text: String = text.into_iter().collect();
        let diagnostics = read_text(&text, FileId(0)).1;
        assert!(
            diagnostics.iter().all(|it| it.help.is_some() && text.get(it.location.span.range()).is_some()),
            "{text}"
        );
        assert_eq!(format(&text, FileId(0)).is_ok(), diagnostics.is_empty());
        if diagnostics.is_empty() {
            check_law_1(&text);
        }
    });
}

#[test]
fn a_damaged_graph_file_is_refused_or_else_keeps_law_2() {
    for_each_seed(|rng| {
        let script = lowered(&programs::generate(rng).text);
        let mut json = file::write(&script, Form::Json).unwrap();
        let at = rng.usize(..json.len());
        assert!(file::read_json(&json[..at]).is_err() || at + 1 == json.len());
        json[at] = rng.choice(*b"0123an_\"{").unwrap();

        // Damage to the packed bytes is only ever the checksum's to find, so the model inside is damaged too.
        let binary = file::write(&script, Form::Binary).unwrap();
        assert!(file::read_binary(&binary[..rng.usize(..binary.len())]).is_err());
        let (header, packed) = binary.split_at(5);
        let mut model = miniz_oxide::inflate::decompress_to_vec_zlib(packed).unwrap();
        *rng.choice(&mut model).unwrap() = rng.u8(..40);
        let binary = [header, &miniz_oxide::deflate::compress_to_vec_zlib(&model, 1)].concat();
        for loaded in [file::read_json(&json), file::read_binary(&binary)].into_iter().flatten() {
            check_law_2(&loaded);
        }
    });
}
