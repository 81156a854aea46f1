//! Levels, registry files and recordings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use versa_lang::config::Config;
use versa_lang::project::Project;
use versa_runtime::{Filter, Placement, Program, Recording, Registry};

use crate::worlds::{self, KEEP, REGISTRY, new_world};
use crate::{seeds, text};

const CHEST: &str = "machine Chest(
    moods: {Mood: {int: bool}} = {:}, extra: any = 0, turn: quat? = none, tint: vec4? = none, frame: mat4? = none,
    item: Item? = none, prop: Prop? = none, sound: Sound? = none, health: Health? = none, next: Level? = none,
) { on enter { print(\"{moods} {extra} {turn} {tint} {item} {nearby(self.position, 3).len()}\") } }";

const CHEST_LEVEL: &str = r#"format = "versa-level"
version = 1
scripts = ["keep.vs"]
[entity.chest]
Health = { points = 4 }
[entity.chest.Chest]
moods = { Angry = { 7 = true } }
extra = [1, "two", { three = 3.0 }]
turn = { roll = 90 }
tint = "red"
item = { name = "rope", rarity = "Rare" }
prop = { label = "lid" }
sound = "creak.ogg"
health = "chest"
next = "keep.level"
"#;

/// A level that is refused adds nothing. One that loads runs, and is written as a level that loads too.
pub fn level(input: &[u8]) {
    let Some(written) = load_level(input).ok().flatten() else { return };
    if let Err(error) = load_level(written.as_bytes()) {
        assert!(error.contains("memory") || error.contains("work"), "{error}\nin\n{written}");
    }
}

/// Gives the level as the world writes it, if it can.
fn load_level(input: &[u8]) -> Result<Option<String>, String> {
    static PROJECT: LazyLock<Project> = LazyLock::new(|| Project::from_text("keep.vs", &[KEEP, CHEST].concat()));

    let mut files = worlds::files();
    files.extend(["a.level", "a.template"].map(|path| (path.into(), input.into())));
    // A program reads each file once, so each input needs its own.
    let (mut world, _) = new_world(&Arc::new(Program::from_project(&PROJECT, REGISTRY.clone().files(files)).unwrap()));
    let level = world.load_level("a.level").map_err(|fault| fault.to_string());
    assert!(level.is_ok() || world.find(Filter::All).unwrap().is_none(), "a refused level leaves an entity");
    let written = level.map(|level| world.level_text(level).ok());
    _ = world.instantiate("a.template", Placement::default());
    (0..2).for_each(|_| world.tick(0.25).unwrap());
    written
}

pub fn level_seeds() -> Vec<Vec<u8>> {
    [seeds::files(&["level", "template"]), vec![CHEST_LEVEL.into()]].concat()
}

/// Any script can be checked against a registry file that is taken.
pub fn registry(input: &[u8]) {
    static SCRIPTS: LazyLock<Vec<Project>> = LazyLock::new(|| {
        let scripts = seeds::files_in(&["runtime/tests/embedding/scripts"], &["vs"]);
        scripts.iter().map(|script| text::project("main.vs", script)).collect()
    });

    let (mut project, config) =
        (Project::default(), Config { registry: Some("game.json".into()), ..Config::default() });
    match project.read_registry(&HashMap::from([(PathBuf::from("game.json"), input.to_vec())]), Path::new(""), &config)
    {
        Some(schema) => SCRIPTS.iter().for_each(|script| drop(text::check_and_draw_faults(script, &schema))),
        None => drop(text::check_and_draw_faults(&project, REGISTRY.schema())),
    }
}

/// The game's part alone, so that most changes fall on what the scripts use.
pub fn registry_seeds() -> Vec<Vec<u8>> {
    let json = Registry::default().discover_in("versa_fuzz::game").asset_loader(crate::game::load_sound).export();
    vec![json.lines().map(str::trim).collect::<Vec<_>>().join("\n").into()]
}

/// A recording that is read is written as one that reads the same, and plays.
pub fn recording(input: &[u8]) {
    static PROGRAM: LazyLock<Arc<Program>> = LazyLock::new(|| Program::from_text("keep.vs", KEEP, &REGISTRY).unwrap());

    let Ok(recording) = Recording::parse("a.recording", input) else { return };
    assert_eq!(Recording::parse("a.recording", recording.to_string()).unwrap(), recording);
    let (mut world, _) = new_world(&PROGRAM);
    if world.replay(Recording { seed: None, ..recording }).is_ok() {
        world.spawn("Keep", &[]).unwrap();
        (0..4).for_each(|_| world.tick(0.25).unwrap());
    }
}

pub fn recording_seeds() -> Vec<Vec<u8>> {
    seeds::files(&["recording"])
}
