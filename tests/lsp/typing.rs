//! Types scripts in and deletes them again, in random order. `VERSA_TYPING_ROUNDS=100` tries more orders.

use serde_json::json;

use crate::client::position;
use crate::editor::{Editor, apply, items};
use crate::support;

/// SplitMix64, so that a seed means the same order for ever.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    fn order(&mut self, count: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..count).collect();
        (1..count).for_each(|index| order.swap(index, self.below(index + 1)));
        order
    }

    /// Pieces of up to `longest` characters. No editor splits a `\r\n`.
    fn pieces<'t>(&mut self, mut text: &'t str, longest: usize) -> Vec<&'t str> {
        let mut pieces = Vec::new();
        while !text.is_empty() {
            let end = text.char_indices().nth(1 + self.below(longest)).map_or(text.len(), |(at, _)| at);
            let (piece, rest) = text.split_at(end + usize::from(text[..end].ends_with('\r')));
            pieces.push(piece);
            text = rest;
        }
        pieces
    }
}

pub fn ask_everything(editor: &mut Editor, offset: usize) {
    for method in
        ["completion", "hover", "signatureHelp", "definition", "typeDefinition", "references", "documentHighlight"]
    {
        editor.ask_at(method, offset);
    }
    for method in ["documentSymbol", "semanticTokens/full", "inlayHint", "foldingRange", "codeLens", "formatting"] {
        editor.ask_about_all(method);
    }
    for action in items(&editor.ask_about_all("codeAction")) {
        assert_ne!(apply(&editor.text, &action["edit"]["changes"][&editor.uri]), editor.text);
    }
    let renamed = editor.try_ask("rename", json!({ "position": position(&editor.text, offset), "newName": "other" }));
    assert!(renamed.err().is_none_or(|refusal| refusal["code"] == -32803), "{}", editor.text);
}

fn check(script: &str, seed: u64) {
    let (mut random, mut editor) = (Random(seed), Editor::open("//- main.vs\n"));
    let script = format!("// 😀 é\nconst 名前 = \"🎲{{1}}\"\n{}", script.replace("\r\n", "\n"));
    let script = if seed % 2 == 1 { script.replace('\n', "\r\n") } else { script };
    // Whole lines keep more of the script's sense, and short pieces break more of its grammar.
    let pieces = match seed % 3 {
        0 => script.split_inclusive('\n').collect(),
        _ => random.pieces(&script, (script.len() / 100).max(6)),
    };
    let mut is_present = vec![false; pieces.len()];
    for expected in [script.as_str(), ""] {
        for index in random.order(pieces.len()) {
            let start = (0..index).filter(|&earlier| is_present[earlier]).map(|earlier| pieces[earlier].len()).sum();
            let (removed, added) = if is_present[index] { (pieces[index], "") } else { ("", pieces[index]) };
            is_present[index] ^= true;
            editor.replace(start..start + removed.len(), added);
            editor.ask_at("completion", start + added.len());
            editor.ask_at("hover", start);
            let anywhere = editor.text.floor_char_boundary(random.below(editor.text.len() + 1));
            if random.below(8) == 0 {
                ask_everything(&mut editor, anywhere);
            }
            assert_eq!(
                editor.client.request("versa/documentText", json!({ "uri": editor.uri })),
                editor.text,
                "seed {seed}"
            );
        }
        assert_eq!(editor.text, expected);
        // Nothing of the way there may linger.
        assert_eq!(
            editor.diagnostics().len(),
            Editor::open(&format!("//- main.vs\n{expected}")).diagnostics().len(),
            "seed {seed}"
        );
    }
    assert_eq!(editor.client.exit(), 1);
}

#[test]
fn scripts_are_typed_in_and_deleted_in_random_order() {
    let rounds = std::env::var("VERSA_TYPING_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let (examples, mut random, mut seed) = (support::files_in("examples", "vs"), Random(0), 0);
    let cases = [support::files_in("tests/conformance", "vs"), support::files_in("tests/diagnostics", "vs")].concat();
    for _ in 0..rounds {
        for path in examples.iter().chain(std::iter::repeat_with(|| &cases[random.below(cases.len())]).take(4)) {
            seed += 1;
            println!("seed {seed}: {}", path.display());
            check(std::fs::read_to_string(path).unwrap().trim_start_matches('\u{FEFF}'), seed);
        }
    }
}
