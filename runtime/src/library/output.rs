//! Printing, logging and assertions.

use versa_lang::schema::DefaultValue;

use crate::registry::{Category, Context, Item};
use crate::{Fault, FaultKind, Level};

pub(super) fn register(library: &mut Category) {
    let no_text = || DefaultValue::String("".into());
    library.function("print(value)", "Writes any value, and a newline, to standard output.", print).action();
    library
        .function(
            "warn(text, category)",
            "Writes a warning to standard error.",
            |mut context: Context, text: &str, category: &str| context.log(Level::Warning, category, text),
        )
        .default("category", no_text())
        .action();
    library
        .function(
            "error(text, category)",
            "Writes an error to standard error. The script goes on.",
            |mut context: Context, text: &str, category: &str| context.log(Level::Error, category, text),
        )
        .default("category", no_text())
        .action();
    library
        .function("assert(condition, why)", "Is a run-time error unless the condition holds.", assert)
        .default("why", no_text())
        .action();
    library
        .function(
            "assert_eq(left, right)",
            "Is a run-time error, showing both values, unless they are equal.",
            assert_eq,
        )
        .action();
}

fn print(mut context: Context, value: Item) -> Result<(), Fault> {
    context.with_buffer(|context, line| {
        context.show(value, line)?;
        context.log(Level::Print, "", line)
    })
}

fn assert(condition: bool, why: &str) -> Result<(), Fault> {
    let colon = if why.is_empty() { "" } else { ": " };
    if condition { Ok(()) } else { Err(Fault::new(FaultKind::Assertion, format_args!("assertion failed{colon}{why}"))) }
}

fn assert_eq<'a>(mut context: Context<'a>, left: Item<'a>, right: Item<'a>) -> Result<(), Fault> {
    if context.equal(left, right)? {
        return Ok(());
    }
    Err(Fault::new(
        FaultKind::Assertion,
        format_args!("assertion failed: {} is not equal to {}", left.excerpt(), right.excerpt()),
    ))
}
