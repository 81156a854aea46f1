//! One file for each subcommand.

pub mod check;
pub mod convert;
pub mod fmt;
pub mod lsp;
pub mod render;
pub mod run;
pub mod test;
