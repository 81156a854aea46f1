//! Compiles and runs Versa scripts.
//!
//! A [`Registry`] says what scripts can call, a [`Program`] is a project compiled against one, and a [`World`] runs it.
//!
//! ```
//! use std::sync::Arc;
//! use versa_lang::{project::Project, source::FileId};
//! use versa_runtime::*;
//!
//! struct Console;
//!
//! impl Host for Console {
//!     fn log(&mut self, _: Level, _: &str, text: &str) -> Result<(), Fault> {
//!         Ok(println!("{text}"))
//!     }
//!     fn fault(&mut self, report: FaultReport) {
//!         eprintln!("{}", report.fault)
//!     }
//!     fn warning(&mut self, warning: Warning) {
//!         eprintln!("{}", warning.message)
//!     }
//! }
//!
//! let text = "var fuse = spawn Fuse()\nmachine Fuse { state Lit { -> Out after 1 }\n final state Out {} }";
//! let (program, _warnings) = Program::new(&Project::from_text("fuse.vs", text), &Registry::standard());
//! let mut world = World::new(Arc::new(program.unwrap()), Settings::default(), Console)?;
//! world.start(FileId(0)).unwrap();
//! world.tick(1.0)?;
//! assert!(world.machines().all(|machine| machine.finished));
//! # Ok::<(), Fault>(())
//! ```

mod compile;
mod fault;
mod helpers;
mod interpreter;
mod library;
mod program;
pub mod registry;
mod value;
mod world;

pub use fault::{Fault, FaultKind, FaultReport, StackFrame};
pub use glam;
pub use program::Program;
pub use registry::Registry;
pub use value::{Plain, Text};
pub use world::{Event, Handle, Host, Level, MachineInfo, Settings, Stopped, Trace, Warning, World};
