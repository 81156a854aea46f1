//! The `versa` command.

mod commands;
mod console;
mod execution;
mod failure;
mod files;
mod host;
mod launch;
mod log;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

use self::failure::{Failure, Outcome};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let outcome = commands::Command::parse().run();
    console::status::end();
    console::flush();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Script) => ExitCode::from(1),
        Err(Failure::Usage(message)) => {
            console::error(message);
            ExitCode::from(2)
        }
    }
}
