//! Printing, logging, assertions and tests of types.

use glam::{DQuat, DVec2, DVec3, DVec4};
use versa_lang::schema::DefaultValue;

use super::numbers::TOLERANCE;
use crate::registry::{Cases, Category, Context, Item};
use crate::{Fault, FaultKind, Level, Reflect};

/// How much a line of the log matters.
#[derive(Reflect)]
enum LogLevel {
    Debug,
    Info,
    Warning,
    Error,
}

pub(super) fn register(library: &mut Category) {
    let no_text = || DefaultValue::String("".into());
    library.function("print(value)", "Writes any value, and a newline, to standard output.", print).action();
    for (signature, level, doc) in [
        ("debug(text, category)", Level::Debug, "Logs a detail, which the command shows only under `--log debug`."),
        ("info(text, category)", Level::Info, "Logs a note. The command writes the log to standard error."),
        ("warn(text, category)", Level::Warning, "Logs a warning."),
        ("error(text, category)", Level::Error, "Logs an error. The script goes on."),
    ] {
        let write = move |mut context: Context, text: &str, category: &str| context.log(level, category, text);
        library.function(signature, doc, write).default("category", no_text()).action();
    }
    let log = |mut context: Context, level: LogLevel, text: &str, category: &str| {
        context.log([Level::Debug, Level::Info, Level::Warning, Level::Error][level as usize], category, text)
    };
    library
        .add_type::<LogLevel>()
        .function("log(level, text, category)", "Logs at any level.", log)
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
    macro_rules! assert_near {
        ($($ty:ty => $gap:expr),*) => {$(
            let doc = "As `assert_eq`, for values that may be up to `tolerance` apart. For rotations that is an angle.";
            let near = |left: $ty, right: $ty, tolerance: f64| assert_near(left, right, $gap(left, right), tolerance);
            library.function("assert_near(left, right, tolerance)", doc, near).default("tolerance", TOLERANCE).action();
        )*};
    }
    assert_near!(
        f64 => |a: f64, b: f64| (a - b).abs(),
        DVec2 => DVec2::distance,
        DVec3 => DVec3::distance,
        DVec4 => DVec4::distance,
        DQuat => super::rotations::angle_between
    );
}

pub(super) fn register_type_tests(library: &mut Category) {
    let doc = "Whether it is `none`, or a handle that is dead.";
    library.function("is_none(value)", doc, |mut context: Context, value: Item| context.is_none(value));
    let doc = "Whether it is neither `none` nor a dead handle.";
    library.function("is_some(value)", doc, |mut context: Context, value: Item| !context.is_none(value));
    let doc =
        "The type of a value, or of what an optional or an `any` holds. To test for one type, write `value is T`.";
    library.function("type_name(value)", doc, type_name);
    let doc = "Every case of an enum, in written order. Write the enum's name: `Mood.all()`.";
    library
        .function("enum.all()", doc, |mut context: Context, cases: Cases| context.spend(cases.count()).map(|()| cases));
}

fn type_name(value: Item<'_>) -> &str {
    value.type_name()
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

fn assert_near<V: PartialEq + std::fmt::Debug>(left: V, right: V, gap: f64, tolerance: f64) -> Result<(), Fault> {
    if left == right || gap <= tolerance {
        return Ok(());
    }
    let values = format!("{left:?} and {right:?}").replace("DVec", "vec").replace("DQuat", "quat");
    let message = format_args!("assertion failed: {values} are {gap:?} apart, which is more than {tolerance:?}");
    Err(Fault::new(FaultKind::Assertion, message))
}
