//! The library's page of the manual, written from the registry.

use versa_lang::schema::{CallForm, HostField, HostKind, HostType, Schema};
use versa_lang::script::Name;

const INTRODUCTION: &str = "\
# Library

What every script can use without an `import`. [Operators](language.md#expressions),
[conversions](language.md#conversions), [`time`](machines.md#time) and [handles](machines.md#handles) are part of the
language. `versa registry --format markdown` writes this page.

`T` stands for any type, `K` for a map's key, and `vecN` for each of `vec2`, `vec3` and `vec4`. A method is shown after
the type that it is called on: `[T].len()` is written `items.len()`. One marked † changes that value, which must
therefore be a `var`. Angles are in radians, and indices start at 0. Up is +y, and forward is -z.
";

pub fn page(schema: &Schema) -> String {
    let constants = schema.constants.iter().map(|it| (&it.category, format!("`{}: {}`", it.name, it.ty), &it.doc));
    let functions = schema.functions.iter().filter(|it| !matches!(it.form, CallForm::Conversion(_)));
    let functions =
        functions.map(|it| (&it.category, format!("`{it}`{}", if it.changes_receiver() { " †" } else { "" }), &it.doc));
    let entries: Vec<_> = constants.chain(functions).collect();

    let categories = distinct(schema.functions.iter().map(|function| &function.category));
    let link =
        |category: &str| format!("[{category}](#{})", category.to_lowercase().replace(' ', "-").replace(',', ""));
    let mut page =
        format!("{INTRODUCTION}\n{}\n", categories.iter().map(|it| link(it)).collect::<Vec<_>>().join(" ·\n"));
    for category in categories {
        page += &format!("\n## {category}\n\n| Name | Meaning |\n|---|---|\n");
        page.extend(schema.types.iter().filter(|host| category_of(schema, host) == Some(category)).map(type_row));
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

/// A type that has no heading of its own goes with the first function that uses it.
fn category_of<'s>(schema: &'s Schema, host: &'s HostType) -> Option<&'s Name> {
    let mentions = |text: &str| text.split(|it: char| !it.is_alphanumeric()).any(|word| word == host.name);
    let user = || schema.functions.iter().find(|function| mentions(&function.to_string()));
    if host.category.is_empty() { user().map(|function| &function.category) } else { Some(&host.category) }
}

/// A type with its cases, or with its fields.
fn type_row(host: &HostType) -> String {
    let kind = format!("{:?}", host.kind).to_lowercase();
    let field = |field: &HostField| {
        let default = match &field.default {
            _ if !field.optional => String::new(),
            serde_json::Value::String(case) if field.ty.to_string() != "string" => format!(" = {}.{case}", field.ty),
            serde_json::Value::Null if field.ty.to_string().ends_with('?') => " = none".into(),
            value if value.is_null() || value.is_object() || value.as_array().is_some_and(|it| !it.is_empty()) => {
                " = …".into()
            }
            value => format!(" = {value}"),
        };
        let note = if field.read_only { " (read-only)" } else { "" };
        format!("<br>`{}: {}{default}`{note} {}", field.name, field.ty, field.doc)
    };
    let members: String = match host.kind {
        HostKind::Enum => host.fields.iter().fold("<br>".into(), |cases: String, it| format!("{cases} `{}`", it.name)),
        _ => host.shown_fields().map(field).collect(),
    };
    format!("| {kind} `{}` | {}{members} |", host.name, host.doc).replace('\n', " ") + "\n"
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
