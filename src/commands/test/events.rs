//! `versa test --format json`: a run as one object a line, for editors and other tools.

use std::sync::Arc;

use serde::Serialize;
use versa_lang::diagnostic::{Diagnostic, Location};
use versa_lang::source::SourceFile;
use versa_runtime::{Fault, FaultReport, Host, Level, Trace, Warning};

use crate::console;
use crate::host::Console;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event<'a> {
    Start {
        name: &'a str,
        #[serde(flatten)]
        place: Place<'a>,
    },
    Output {
        level: &'a str,
        #[serde(skip_serializing_if = "str::is_empty")]
        category: &'a str,
        text: &'a str,
    },
    /// A run-time error between `start` and `end`, and elsewhere a compile error.
    Error {
        code: &'a str,
        message: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        help: Option<&'a str>,
        #[serde(flatten)]
        place: Place<'a>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        stack: Vec<Call<'a>>,
    },
    End {
        passed: bool,
    },
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: u32,
    column: u32,
}

#[derive(Serialize)]
struct Call<'a> {
    body: &'a str,
    #[serde(flatten)]
    place: Place<'a>,
}

/// Each line goes out at once, so that a test which never ends still shows how far it came.
fn emit(event: Event) {
    console::line(&serde_json::to_string(&event).expect("strings and numbers always serialize"));
    console::flush();
}

#[derive(Clone)]
pub struct Events {
    files: Arc<[Arc<SourceFile>]>,
}

impl Events {
    pub fn new(files: Vec<Arc<SourceFile>>) -> Events {
        Events { files: files.into() }
    }

    pub fn compile_errors(&self, diagnostics: &[Diagnostic]) {
        for error in diagnostics.iter().filter(|diagnostic| diagnostic.is_error()) {
            let (help, place) = (error.help.as_deref(), self.place(&error.location));
            emit(Event::Error { code: error.code.name(), message: &error.message, help, place, stack: Vec::new() });
        }
    }

    pub fn start(&self, name: &str, location: &Location) {
        emit(Event::Start { name, place: self.place(location) });
    }

    pub fn end(&self, passed: bool) {
        emit(Event::End { passed });
    }

    pub fn host(&self) -> impl Host + 'static {
        EventHost { events: self.clone(), tracer: Console::new(self.files.to_vec()) }
    }

    fn place(&self, location: &Location) -> Place<'_> {
        let source = &self.files[location.file.0 as usize];
        let (line, column) = source.line_column(location.span.start).map_or((1, 1), |it| (it.line, it.column));
        Place { file: &source.name, line, column }
    }
}

struct EventHost {
    events: Events,
    tracer: Console,
}

impl Host for EventHost {
    fn log(&mut self, level: Level, category: &str, text: &str) -> Result<(), Fault> {
        if crate::log::is_shown(level, category) {
            emit(Event::Output { level: level.name(), category, text });
        }
        Ok(())
    }

    fn fault(&mut self, report: FaultReport) {
        let calls = report.stack.iter().map(|call| Call { body: &call.body, place: self.events.place(&call.location) });
        emit(Event::Error {
            code: report.fault.kind().code(),
            message: report.fault.message(),
            help: report.fault.kind().help(),
            place: self.events.place(report.location()),
            stack: calls.collect(),
        });
    }

    fn warning(&mut self, warning: Warning) {
        emit(Event::Output { level: "warning", category: Warning::CODE, text: &warning.message });
    }

    fn trace(&mut self, trace: Trace<'_>) {
        self.tracer.trace(trace);
    }
}
