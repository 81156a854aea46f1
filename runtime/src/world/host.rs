//! What a world tells the program that runs it.

use versa_lang::diagnostic::Location;

use super::Handle;
use crate::{Fault, FaultReport};

pub trait Host {
    /// A line from `print`, `warn` or `error`. An error here is a fault of the script that wrote the line.
    fn log(&mut self, level: Level, category: &str, text: &str) -> Result<(), Fault>;

    /// A run-time error has stopped a machine, `main` or a test.
    fn fault(&mut self, report: FaultReport);

    /// A machine is stuck in a cycle, and skips the rest of each frame in which it is. Each machine is reported once.
    fn warning(&mut self, warning: Warning);

    /// Something has happened in a machine. It is called only if [`Settings::trace`](super::Settings::trace) is on.
    fn trace(&mut self, _trace: Trace<'_>) {}
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Print,
    Warning,
    Error,
}

#[derive(Debug)]
pub struct Warning {
    pub message: String,
    pub location: Location,
}

#[derive(Debug)]
pub struct Trace<'a> {
    pub frame: u64,
    /// The machine's name and entity; none for `main` or a test.
    pub machine: Option<(&'a str, Handle)>,
    pub event: Event,
    /// The state, transition or message.
    pub subject: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Spawn,
    Enter,
    Exit,
    Transition,
    Send,
    Receive,
    Destroy,
}
