mod reference;

use versa_runtime::Registry;

use crate::{Outcome, console};

/// Prints the standard library, as a registry file or as its reference
#[derive(clap::Args)]
#[command(after_help = super::examples(&[
    ("versa registry --format markdown", "list every function that scripts have"),
]))]
pub struct Arguments {
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Json)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// As a game exports its own
    Json,
    /// The library's reference
    Markdown,
}

pub fn run(arguments: Arguments) -> Outcome {
    let registry = Registry::standard();
    let text = match arguments.format {
        Format::Json => registry.export(),
        Format::Markdown => reference::page(registry.schema()),
    };
    console::line(text.trim_end());
    Ok(())
}
