//! The Versa language: its text, its graph and the checker. Nothing here runs a script.
//!
//! The modules stand in layers, and each uses only those of earlier layers.

#![forbid(unsafe_code)]

mod ids;
pub mod source;

pub mod script;

pub mod graph;
pub mod schema;

pub mod diagnostic;

pub mod assets;
pub mod color;
pub mod syntax;
pub mod types;

pub mod lower;
pub mod print;
pub mod words;

pub mod positions;
pub mod raise;

pub mod text;

pub mod file;

pub mod project;

pub mod check;

pub mod registry_file;

pub mod config;
pub mod layout;
pub mod level;

pub mod render;

/// Runs one step of a recursive walk, on a new piece of stack if little is left.
///
/// A step always has room to drop the deepest syntax tree, even in a debug build.
pub fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(512 * 1024, 4 * 1024 * 1024, step)
}
