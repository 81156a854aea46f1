//! Snapshots. One that is refused leaves the world as it was, and one that is taken runs and can be saved again.

use std::sync::{Arc, LazyLock};

use versa_runtime::{Program, Snapshot, World};
use xxhash_rust::xxh3::xxh3_64;

use crate::worlds::{KEEP, REGISTRY, new_world};

const WITH_HOST_TYPES: &str = include_str!("../../runtime/tests/embedding/keepers.vs");

static PROGRAMS: LazyLock<[Arc<Program>; 2]> =
    LazyLock::new(|| [KEEP, WITH_HOST_TYPES].map(|text| Program::from_text("keep.vs", text, &REGISTRY).unwrap()));

/// The input gets a checksum that fits, or nothing behind that would be reached.
pub fn binary(input: &[u8]) {
    json(&[input, &xxh3_64(input).to_le_bytes()].concat());
}

pub fn json(input: &[u8]) {
    let Ok(snapshot) = Snapshot::from_bytes(input) else { return };
    _ = snapshot.to_json();
    for mut world in worlds(1) {
        let original = world.save().unwrap();
        if world.restore(&snapshot).is_ok() {
            (0..3).for_each(|_| world.tick(0.25).unwrap());
            _ = world.call_named(None, "report", &[]);
            if let Ok(again) = world.save() {
                assert_takes(&mut world, &again.to_bytes());
                again.to_json().iter().for_each(|json| assert_takes(&mut world, json.as_bytes()));
            }
            world.restore(&original).unwrap();
        } else {
            assert!(world.save().unwrap().to_bytes() == original.to_bytes(), "a refusal has changed the world");
        }
    }
}

/// What a world has saved can be loaded, unless it is too near the cap on memory.
fn assert_takes(world: &mut World, saved: &[u8]) {
    if let Err(error) = world.restore(&Snapshot::from_bytes(saved).unwrap()) {
        assert!(error.to_string().contains("memory"), "its own save is refused: {error}");
    }
}

fn worlds(frames: u32) -> [World; 2] {
    let mut worlds = PROGRAMS.each_ref().map(|program| new_world(program).0);
    worlds.iter_mut().for_each(|world| world.start_all().unwrap());
    worlds[0].spawn("Keep", &[]).unwrap();
    worlds[0].press_key("space");
    worlds[1].call_named(None, "set_up", &[]).unwrap();
    worlds.iter_mut().for_each(|world| (0..frames).for_each(|_| world.tick(0.25).unwrap()));
    worlds
}

fn seeds() -> impl Iterator<Item = Snapshot> {
    [1, 2, 5, 20].into_iter().flat_map(worlds).map(|mut world| world.save().unwrap())
}

pub fn binary_seeds() -> Vec<Vec<u8>> {
    seeds().map(|it| it.to_bytes().split_last_chunk::<8>().unwrap().0.to_vec()).collect()
}

pub fn json_seeds() -> Vec<Vec<u8>> {
    seeds().map(|it| it.to_json().unwrap().lines().map(str::trim).collect::<Vec<_>>().join("\n").into()).collect()
}
