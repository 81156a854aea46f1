//! Worlds with small limits, whose output is kept.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Write;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use versa_runtime::{
    EngineChoice, Fault, FaultReport, Host, Level, Limits, Program, Registry, Settings, Warning, World,
};

pub const KEEP: &str = include_str!("../../tests/formats/version-1/keep.vs");
const KEEP_LEVEL: &str = include_str!("../../tests/formats/version-1/keep.level");
const GUARD_TEMPLATE: &str = include_str!("../../tests/formats/version-1/guard.template");

/// The standard library and the game of the embedding tests, on the interpreter.
pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry::standard();
    registry.discover_in("versa_fuzz::game").asset_loader(crate::game::load_sound).files(files());
    registry.set_engine(EngineChoice::Interpreter);
    registry
});

pub fn files() -> HashMap<String, Vec<u8>> {
    [("keep.level", KEEP_LEVEL), ("guard.template", GUARD_TEMPLATE)]
        .map(|(path, text)| (path.into(), text.into()))
        .into()
}

pub fn new_world(program: &Arc<Program>) -> (World, Transcript) {
    let (limits, transcript) =
        (Limits { work_per_frame: 30_000, memory_mib: 2, call_depth: 100 }, Transcript::default());
    (World::new(program.clone(), Settings { limits, ..Settings::default() }, transcript.clone()).unwrap(), transcript)
}

/// Keeps the output, and all that each report of a fault holds.
#[derive(Clone, Default)]
pub struct Transcript(Rc<RefCell<String>>);

impl Transcript {
    pub fn add(&self, line: impl std::fmt::Debug) {
        _ = writeln!(self.0.borrow_mut(), "{line:?}");
    }

    pub fn take(&self) -> String {
        self.0.take()
    }
}

impl Host for Transcript {
    fn log(&mut self, _: Level, _: &str, text: &str) -> Result<(), Fault> {
        self.add(&text[..text.floor_char_boundary(1000)]);
        Ok(())
    }

    fn fault(&mut self, report: FaultReport) {
        self.add(report);
    }

    fn warning(&mut self, warning: Warning) {
        self.add(warning.message);
    }
}
