//! Versa's language server.
//!
//! - [`Analysis`] holds the open documents and the projects around them, and decides what to check when.
//! - [`features`] are plain functions from a [`View`] of one file to an answer. They hold no rule of the language:
//!   they ask [`versa_lang::check::Session`].
//! - [`graph`] draws a file for a graph editor, and turns that editor's edits into edits of the text.
//! - `protocol` is the only part that is asynchronous or speaks to a client.

#![forbid(unsafe_code)]

mod analysis;
mod documents;
pub mod features;
pub mod graph;
mod lines;
mod protocol;
mod root;
mod view;
mod workspace;

pub use analysis::{Analysis, Notice};
pub use lines::Lines;
pub use protocol::{Ending, serve};
pub use tower_lsp_server::ls_types as lsp;
pub use view::View;
pub use workspace::Reach;
