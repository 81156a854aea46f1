use versa_lang::schema::{CallForm, Schema};
use versa_runtime::Registry;

use crate::{Outcome, console};

/// Prints the standard library's registry file
#[derive(clap::Args)]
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
        Format::Markdown => reference(registry.schema()),
    };
    console::line(text.trim_end());
    Ok(())
}

const INTRODUCTION: &str = "\
# Library

What every script can use without an `import`. [Operators](language.md#expressions),
[conversions](language.md#conversions), [`time`](machines.md#time) and [handles](machines.md#handles) are part of the
language. `versa registry --format markdown` writes this page.

`T` stands for any type, `K` for a map's key, and `vecN` for each of `vec2`, `vec3` and `vec4`. A method is shown after
the type that it is called on: `[T].len()` is written `items.len()`. One marked † changes that value, which must
therefore be a `var`. Angles are in radians, and indices start at 0.
";

fn reference(schema: &Schema) -> String {
    let constants = schema.constants.iter().map(|it| (&it.category, format!("`{}: {}`", it.name, it.ty), &it.doc));
    let functions = schema.functions.iter().filter(|it| !matches!(it.form, CallForm::Conversion(_)));
    let functions =
        functions.map(|it| (&it.category, format!("`{it}`{}", if it.changes_receiver() { " †" } else { "" }), &it.doc));
    let entries: Vec<_> = constants.chain(functions).collect();

    let mut page = String::from(INTRODUCTION);
    for category in distinct(schema.functions.iter().map(|function| &function.category)) {
        page += &format!("\n## {category}\n\n| Name | Meaning |\n|---|---|\n");
        let entries = entries.iter().filter(|entry| entry.0 == category);
        // Overloads have one description, and so share a row.
        for doc in distinct(entries.clone().map(|entry| entry.2)) {
            let overloads: Vec<_> = entries.clone().filter(|entry| entry.2 == doc).map(|entry| &entry.1).collect();
            let signatures = distinct(overloads.iter().map(|signature| for_any_size(signature, &overloads)));
            page += &format!("| {} | {doc} |\n", signatures.join("<br>"));
        }
    }
    page
}

/// The signature with `vecN` in it, if there is one like it for every size of vector.
fn for_any_size(signature: &str, overloads: &[&String]) -> String {
    const SIZES: [&str; 3] = ["vec2", "vec3", "vec4"];
    let general = SIZES.iter().fold(signature.to_owned(), |text, size| text.replace(size, "vecN"));
    let has_every_size = SIZES.iter().all(|size| overloads.contains(&&general.replace("vecN", size)));
    if has_every_size { general } else { signature.into() }
}

/// The items in order, without repeats.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
