//! The options that choose what runs scripts.

use std::num::NonZero;

use versa_runtime::{EngineChoice, Registry};

#[derive(clap::Args, Clone, Copy)]
#[group(id = "execution")]
#[command(next_help_heading = "Engine")]
pub struct Options {
    /// What runs the scripts; the results are the same
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// The most threads that machines take their turns on; the results are the same [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<u8>>,
}

#[derive(clap::ValueEnum, Clone, Copy, Default)]
enum Engine {
    /// Compile nothing to the processor's instructions
    Interpreter,
    /// Compile code once it has proved hot
    #[default]
    Native,
    /// Compile all code before its first run, and share out even a few machines among the threads
    Eager,
}

impl Options {
    pub fn configure(self, registry: &mut Registry) {
        registry.set_engine(match self.engine {
            Engine::Interpreter => EngineChoice::Interpreter,
            Engine::Native => EngineChoice::Native,
            Engine::Eager => EngineChoice::Eager,
        });
        registry.set_threads(self.threads.map_or(0, |threads| threads.get().into()));
    }
}
