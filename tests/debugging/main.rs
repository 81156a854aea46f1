//! Changing, saving and debugging a running world: through the command, the protocol and the Rust API.

mod client;
mod embedded;
mod protocol;
mod saving;
#[path = "../support/mod.rs"]
mod support;
mod watching;
