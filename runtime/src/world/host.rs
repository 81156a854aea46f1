//! What a world tells the program that runs it.

use std::io::Write;

use versa_lang::diagnostic::{Location, Renderer, Report, Severity};

use super::Handle;
use crate::{Fault, FaultReport};

/// Receives a world's logs, faults and warnings.
pub trait Host {
    /// A line from `print` or the log. An error here is a fault of the script that wrote the line.
    fn log(&mut self, level: Level, category: &str, text: &str) -> Result<(), Fault>;

    /// A run-time error has stopped a machine, `main` or a test.
    fn fault(&mut self, report: FaultReport);

    /// A machine is stuck in a cycle, and skips the rest of each frame in which it is. Each machine is reported once.
    fn warning(&mut self, warning: Warning);

    /// Something has happened in a machine. It is called only if [`Settings::trace`](super::Settings::trace) is on.
    fn trace(&mut self, _trace: Trace<'_>) {}
}

/// Which function wrote a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// `print`.
    Print,
    /// `debug`.
    Debug,
    /// `info`.
    Info,
    /// `warn`.
    Warning,
    /// `error`.
    Error,
}

/// A cycle that a machine is stuck in.
#[derive(Debug)]
pub struct Warning {
    /// Names the cycle.
    pub message: String,
    /// A place in the cycle.
    pub location: Location,
}

/// One line of a world's trace.
#[derive(Debug)]
pub struct Trace<'a> {
    /// The frame's number.
    pub frame: u64,
    /// The machine's name and entity; none for `main` or a test.
    pub machine: Option<(&'a str, Handle)>,
    /// What happened.
    pub event: Event,
    /// The state, transition or message.
    pub subject: &'a str,
}

/// What a [`Trace`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A machine was spawned.
    Spawn,
    /// A state was entered.
    Enter,
    /// A state was left.
    Exit,
    /// A transition fired.
    Transition,
    /// A message was sent.
    Send,
    /// A message was delivered.
    Receive,
    /// A machine was destroyed.
    Destroy,
}

/// Stands in for the host in a world that is being built or dropped.
pub(super) struct Silent;

impl Host for Silent {
    fn log(&mut self, _: Level, _: &str, _: &str) -> Result<(), Fault> {
        Ok(())
    }

    fn fault(&mut self, _: FaultReport) {}

    fn warning(&mut self, _: Warning) {}
}

/// The host that writes `print` to standard output, and all else but `debug` to standard error.
pub struct Stdio(Renderer);

impl Stdio {
    /// It shows errors with the source of this program.
    pub fn new(program: &crate::Program) -> Stdio {
        Stdio(program.renderer())
    }
}

impl Host for Stdio {
    fn log(&mut self, level: Level, category: &str, text: &str) -> Result<(), Fault> {
        let written = match level {
            Level::Print => writeln!(std::io::stdout(), "{text}"),
            Level::Debug => Ok(()),
            _ => writeln!(std::io::stderr(), "{}", level.format(category, text)),
        };
        written.map_err(|error| Fault::host(format_args!("can't write: {error}")))
    }

    fn fault(&mut self, report: FaultReport) {
        _ = write!(std::io::stderr(), "{}", report.render(&mut self.0));
    }

    fn warning(&mut self, warning: Warning) {
        _ = write!(std::io::stderr(), "{}", warning.render(&mut self.0));
    }
}

impl Event {
    /// What a trace calls it.
    pub fn name(self) -> &'static str {
        ["spawn", "enter", "exit", "transition", "send", "receive", "destroy"][self as usize]
    }
}

impl Level {
    /// What the `versa` command calls it.
    pub fn name(self) -> &'static str {
        ["print", "debug", "info", "warning", "error"][self as usize]
    }

    /// A line as the `versa` command shows it: `warning [combat]: text`.
    pub fn format(self, category: &str, text: &str) -> String {
        if self == Level::Print {
            return text.into();
        }
        let word = self.name();
        if category.is_empty() { format!("{word}: {text}") } else { format!("{word} [{category}]: {text}") }
    }
}

impl Warning {
    /// A name that never changes, so tools may match on it.
    pub const CODE: &str = "endless-cycle";

    /// The warning with its source line.
    pub fn render(&self, renderer: &mut Renderer) -> String {
        renderer.report(&Report {
            severity: Severity::Warning,
            code: Warning::CODE,
            message: &self.message,
            location: &self.location,
            label: "here",
            related: &[],
            help: Some("let time pass somewhere in the cycle, with `after`, `wait` or a `send … to`"),
            notes: vec!["The machine skips the rest of each frame in which this happens.".into()],
        })
    }
}
