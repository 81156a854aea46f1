//! The Versa language: its text, its graph and the checker. Nothing here runs a script.

#![forbid(unsafe_code)]

pub mod assets;
pub mod check;
pub mod color;
pub mod config;
pub mod diagnostic;
pub mod file;
pub mod graph;
pub mod layout;
pub mod level;
pub mod lower;
pub mod positions;
pub mod print;
pub mod project;
pub mod raise;
pub mod render;
pub mod schema;
pub mod script;
pub mod source;
pub mod syntax;
pub mod types;

/// Runs one step of a recursive walk, on a new piece of stack if little is left.
///
/// A step always has room to drop the deepest syntax tree, even in a debug build.
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 * 1024, 4 * 1024 * 1024, step)
}
