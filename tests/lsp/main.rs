//! The language server, through the command and the protocol.

mod client;
mod completion;
mod diagnostics;
mod disk;
mod editor;
mod fixes;
mod graph;
mod host;
mod navigation;
mod neovim;
mod outline;
mod protocol;
mod rename;
#[path = "../support/mod.rs"]
mod support;
mod typing;
