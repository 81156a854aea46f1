//! One file or folder for each subcommand.

mod check;
mod completions;
mod convert;
mod dap;
mod explain;
mod fmt;
mod lsp;
mod new;
mod registry;
mod render;
mod run;
mod test;

use clap::builder::{StyledStr, Styles};

use crate::Outcome;

/// Runs, checks, tests and draws Versa game scripts
#[derive(clap::Parser)]
#[command(name = "versa", version, max_term_width = 110, after_help = examples(&[
    ("versa new dungeon", "start a project"),
    ("versa run dungeon", "run its main.vs"),
    ("versa test dungeon", "run its tests"),
    ("versa help run", "show a command's options, with examples"),
]))]
pub enum Command {
    New(new::Arguments),
    Run(run::Arguments),
    Check(check::Arguments),
    Test(test::Arguments),
    Fmt(fmt::Arguments),
    Convert(convert::Arguments),
    Render(render::Arguments),
    Explain(explain::Arguments),
    Registry(registry::Arguments),
    Completions(completions::Arguments),
    Lsp(lsp::Arguments),
    Dap(dap::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Command::New(arguments) => new::run(arguments),
            Command::Run(arguments) => run::run(arguments),
            Command::Check(arguments) => check::run(arguments),
            Command::Test(arguments) => test::run(arguments),
            Command::Fmt(arguments) => fmt::run(arguments),
            Command::Convert(arguments) => convert::run(arguments),
            Command::Render(arguments) => render::run(arguments),
            Command::Explain(arguments) => explain::run(arguments),
            Command::Registry(arguments) => registry::run(arguments),
            Command::Completions(arguments) => completions::run(arguments),
            Command::Lsp(arguments) => lsp::run(arguments),
            Command::Dap(arguments) => dap::run(arguments),
        }
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Drawn for people
    Text,
    /// One object a line, on standard output
    Json,
}

/// The end of a `--help`: calls, each with what it is for. The tests run them in a project that `versa new` has made.
fn examples(calls: &[(&str, &str)]) -> StyledStr {
    let styles = Styles::default();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let lines = calls.iter().map(|(call, purpose)| format!("\n  # {purpose}\n  {literal}{call}{literal:#}"));
    format!("{header}Examples:{header:#}{}", lines.collect::<String>()).into()
}
