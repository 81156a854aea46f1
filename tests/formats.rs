//! Files as version 1 of each format wrote them. Every later release must open them whole, so they are never made
//! again: a new version of a format gets a folder of its own.

mod support;

use std::path::{Path, PathBuf};

use serde_json::Value;
use support::{folder, repository, versa};

fn fixtures() -> PathBuf {
    repository().join("tests/formats/version-1")
}

fn fixture(name: &str) -> String {
    std::fs::read_to_string(fixtures().join(name)).unwrap()
}

#[track_caller]
fn printed(folder: &Path, call: &str, more: &[&Path]) -> String {
    let arguments: Vec<&str> = call.split(' ').chain(more.iter().map(|path| path.to_str().unwrap())).collect();
    let outcome = versa(folder, &arguments);
    assert!(outcome.status == 0 && outcome.stderr.is_empty(), "{call}:\n{outcome}");
    outcome.stdout
}

#[test]
fn a_script_of_each_form_plays_its_level_and_template_under_a_recording() {
    for form in ["keep.vs", "keep.vsg", "keep.vsb"] {
        let names = [form, "keep.level", "guard.template", "keep.recording"];
        let files = folder(&names.map(|name| (name, std::fs::read(fixtures().join(name)).unwrap())));
        assert_eq!(printed(files.path(), &format!("run {form} --replay keep.recording"), &[]), fixture("keep.out"));
    }
}

#[test]
fn a_graph_file_gives_its_text_with_every_comment_and_position() {
    let scratch = tempfile::tempdir().unwrap();
    let text = scratch.path().join("keep.vs");
    for form in ["keep.vs", "keep.vsg", "keep.vsb"] {
        printed(&fixtures(), &format!("convert {form} -o"), &[&text]);
        assert_eq!(std::fs::read_to_string(&text).unwrap(), fixture("keep.vs"), "{form}");
    }
}

/// Both were saved after the recording's seventh frame. A change that the reader reported would be on standard error.
#[test]
fn a_snapshot_of_each_form_goes_on_where_it_was_saved() {
    let scratch = tempfile::tempdir().unwrap();
    let (again, world) = (scratch.path().join("again.json"), |text: &str| serde_json::from_str::<Value>(text).unwrap());
    for form in ["keep.snapshot", "keep.snapshot.json"] {
        assert_eq!(
            printed(&fixtures(), &format!("run keep.vs --load {form} --frames 30"), &[]),
            fixture("resumed.out")
        );

        printed(&fixtures(), &format!("run keep.vs --load {form} --frames 0 --save"), &[&again]);
        let [old, new] = [fixture("keep.snapshot.json"), std::fs::read_to_string(&again).unwrap()].map(|it| world(&it));
        for part in ["clock", "entities", "stage", "variables", "broadcasts"] {
            assert_eq!(new["world"][part], old["world"][part], "{part} of {form}");
        }
    }
}

#[test]
fn a_registry_file_keeps_every_entry() {
    let text = fixture("game/game.json");
    let schema = versa_lang::schema::Schema::from_json(&text, Default::default()).unwrap();
    let [old, new] = [text, schema.to_json()].map(|text| serde_json::from_str::<Value>(&text).unwrap());
    for list in ["types", "functions", "constants"] {
        assert_eq!(new[list], old[list]);
    }
    assert_eq!(printed(&fixtures(), "check --deny-warnings game", &[]), "");
}
