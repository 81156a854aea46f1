use versa_lang::schema::{CallForm, Schema};
use versa_runtime::Registry;

use crate::{Outcome, console};

/// Prints the standard library's registry file
#[derive(clap::Args)]
pub struct Arguments {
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
        Format::Markdown => reference(registry.schema()),
    };
    console::line(text.trim_end());
    Ok(())
}

fn reference(schema: &Schema) -> String {
    let constants = schema.constants.iter().map(|it| (&it.category, format!("{}: {}", it.name, it.ty), &it.doc));
    let functions = schema.functions.iter().filter(|it| !matches!(it.form, CallForm::Conversion(_)));
    let entries: Vec<_> = constants.chain(functions.map(|it| (&it.category, it.to_string(), &it.doc))).collect();
    let mut categories: Vec<_> = schema.functions.iter().map(|function| &function.category).collect();
    categories.dedup();

    let mut page = String::from("# Library\n\n`versa registry --format markdown` writes this page. ");
    page += "`T` stands for any type, and `K` for a map's key.\n";
    for category in categories {
        page += &format!("\n## {category}\n\n| | |\n|---|---|\n");
        for (_, signature, doc) in entries.iter().filter(|entry| entry.0 == category) {
            page += &format!("| `{signature}` | {doc} |\n");
        }
    }
    page
}
