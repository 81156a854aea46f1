//! Every fuzz target in one program, so that one build serves them all. `VERSA_FUZZ_TARGET` chooses one, and its
//! seeds are written into the folder `VERSA_FUZZ_SEEDS`. `fuzz/run` sets both.

#![no_main]

#[path = "../../lang/tests/laws/compare.rs"]
#[allow(dead_code, reason = "the tests of the laws use the rest")]
mod compare;
mod files;
#[path = "../../runtime/tests/embedding/game.rs"]
#[allow(dead_code, reason = "only scripts use most of it")]
mod game;
mod graphs;
mod mutate;
mod running;
mod seeds;
mod snapshots;
mod text;
mod worlds;

use std::path::Path;
use std::sync::LazyLock;

struct Target {
    name: &'static str,
    seeds: fn() -> Vec<Vec<u8>>,
    /// It panics if the input shows a fault.
    check: fn(&[u8]),
}

const TARGETS: &[Target] = &[
    Target { name: "parse", seeds: seeds::scripts, check: text::parse },
    Target { name: "format", seeds: seeds::scripts, check: text::format },
    Target { name: "vsg", seeds: graphs::json_seeds, check: graphs::json },
    Target { name: "vsb", seeds: graphs::binary_seeds, check: graphs::binary },
    Target { name: "snapshot", seeds: snapshots::binary_seeds, check: snapshots::binary },
    Target { name: "snapshot-json", seeds: snapshots::json_seeds, check: snapshots::json },
    Target { name: "level", seeds: files::level_seeds, check: files::level },
    Target { name: "registry", seeds: files::registry_seeds, check: files::registry },
    Target { name: "recording", seeds: files::recording_seeds, check: files::recording },
    Target { name: "run", seeds: seeds::programs, check: running::script },
];

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("VERSA_FUZZ_TARGET").expect("VERSA_FUZZ_TARGET names a target");
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| panic!("there is no target `{name}`"))
});

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| (TARGET.check)(input));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
    match mutate::by_words(&data[..size], seed).filter(|text| text.len() <= room) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, room),
    }
});

fn write_seeds() {
    let Some(folder) = std::env::var_os("VERSA_FUZZ_SEEDS") else { return };
    for (number, seed) in (TARGET.seeds)().into_iter().enumerate() {
        std::fs::write(Path::new(&folder).join(format!("seed-{number}")), seed).unwrap();
    }
}
