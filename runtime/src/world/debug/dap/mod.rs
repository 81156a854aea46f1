//! The Debug Adapter Protocol: a [`Frontend`](super::Frontend) that an editor drives, and a server with which a game
//! lets one attach. It needs the feature `dap`.

mod adapter;
mod connection;
mod places;
mod requests;
mod server;
mod views;

pub use adapter::Adapter;
pub use connection::{Connection, Request, Sender};
pub use server::DebugServer;
