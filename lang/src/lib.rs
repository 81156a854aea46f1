//! The Versa language: its text, its graph and the checker. Nothing here runs a script.

#![forbid(unsafe_code)]

pub mod diagnostic;
pub mod graph;
pub mod script;
pub mod source;
