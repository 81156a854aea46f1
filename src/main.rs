//! The `versa` command.

mod commands;
mod console;
mod execution;
mod launch;
mod log;
mod output;
mod workspace;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs, checks and tests Versa game scripts.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(commands::run::Arguments),
    Check(commands::check::Arguments),
    Test(commands::test::Arguments),
    Lsp(commands::lsp::Arguments),
    Dap(commands::dap::Arguments),
    Registry(commands::registry::Arguments),
    Fmt(commands::fmt::Arguments),
    Convert(commands::convert::Arguments),
    Render(commands::render::Arguments),
}

/// Why a command ends with a status other than 0.
enum Failure {
    /// A script has an error, which has been reported.
    Script,
    /// The call was wrong, in this way.
    Usage(String),
}

type Outcome = Result<(), Failure>;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Run(arguments) => commands::run::run(arguments),
        Command::Check(arguments) => commands::check::run(arguments),
        Command::Test(arguments) => commands::test::run(arguments),
        Command::Lsp(arguments) => commands::lsp::run(arguments),
        Command::Dap(arguments) => commands::dap::run(arguments),
        Command::Registry(arguments) => commands::registry::run(arguments),
        Command::Fmt(arguments) => commands::fmt::run(arguments),
        Command::Convert(arguments) => commands::convert::run(arguments),
        Command::Render(arguments) => commands::render::run(arguments),
    };
    console::flush();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Script) => ExitCode::from(1),
        Err(Failure::Usage(message)) => {
            console::error(&format!("error: {message}\n"));
            ExitCode::from(2)
        }
    }
}
