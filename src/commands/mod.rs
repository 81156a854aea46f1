//! One file for each subcommand.

pub mod check;
pub mod convert;
pub mod dap;
pub mod fmt;
pub mod lsp;
pub mod registry;
pub mod render;
pub mod run;
pub mod test;
