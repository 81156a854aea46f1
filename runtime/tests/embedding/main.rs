//! The runtime as a game uses it.

mod animation;
mod by_name;
mod calls;
mod files;
mod game;
mod gltf;
mod guide;
mod input;
mod levels;
mod memory;
mod own_storage;
mod precedence;
mod reloading;
mod saving;
mod scripts;
mod space;
#[path = "../support/mod.rs"]
mod support;
mod without_macros;

use std::sync::Arc;

use support::Transcript;
use versa_runtime::{Program, Registry, Settings, World};

/// The standard library and all of [`game`]. Scripts run as native code, unless `ENGINE` is `interpreter`.
fn registry() -> Registry {
    use versa_runtime::EngineChoice::{Eager, Interpreter};

    let mut registry = Registry::standard();
    registry.discover_in("embedding::game").asset_loader(game::load_sound).files(animation::files());
    registry.set_engine(if std::env::var("ENGINE").is_ok_and(|it| it == "interpreter") { Interpreter } else { Eager });
    registry
}

#[track_caller]
fn program(text: &str) -> Arc<Program> {
    Program::from_text("test.vs", text, &registry()).unwrap()
}

#[track_caller]
fn world_of(program: &Arc<Program>) -> (World, Transcript) {
    let transcript = Transcript::default();
    (program.world_with(Settings::default(), transcript.clone()).unwrap(), transcript)
}
