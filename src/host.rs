//! The command as a world's host: it writes what scripts print, log and fail at to the console.

use std::collections::HashMap;
use std::sync::Arc;

use versa_lang::diagnostic::{Location, Renderer};
use versa_lang::source::{FileId, SourceFile, Span};
use versa_runtime::{Fault, FaultReport, Host, Level, Program, Settings, Trace, Warning, World};

use crate::launch::Additions;
use crate::{Failure, console};

/// How many run-time errors at one place are drawn, since a crowd of machines tends to fail together.
const MOST_REPEATS: usize = 3;

pub fn new_world(program: &Arc<Program>, settings: Settings, host: impl Host + 'static) -> Result<World, Failure> {
    World::new(program.clone(), settings, host)
        .map_err(|fault| Failure::reported(format!("{fault} before starting; raise `memory_mib` in versa.toml")))
}

pub struct Console {
    renderer: Renderer,
    /// How often each place has had a run-time error or a warning.
    repeats: HashMap<(FileId, Span), usize>,
    traced_frame: Option<u64>,
    additions: Additions,
}

impl Console {
    pub fn new(files: Vec<Arc<SourceFile>>) -> Console {
        Console {
            renderer: console::renderer(files),
            repeats: HashMap::new(),
            traced_frame: None,
            additions: Additions::default(),
        }
    }

    /// Lets a run-time error in a value of the command line name that argument.
    pub fn with_additions(self, additions: Additions) -> Console {
        Console { additions, ..self }
    }

    fn is_worth_showing(&mut self, location: &Location) -> bool {
        let count = self.repeats.entry((location.file, location.span)).or_default();
        *count += 1;
        if *count == MOST_REPEATS + 1 {
            console::report(&format!("… and more at {}, which are not shown\n", self.renderer.place(location)));
        }
        *count <= MOST_REPEATS
    }
}

impl Host for Console {
    fn log(&mut self, level: Level, category: &str, text: &str) -> Result<(), Fault> {
        match level {
            Level::Print => console::line(text),
            _ if crate::log::is_shown(level, category) => console::report(&(level.format(category, text) + "\n")),
            _ => {}
        }
        Ok(())
    }

    fn fault(&mut self, mut report: FaultReport) {
        if let Some(argument) = self.additions.argument_at(report.location()) {
            return console::report(&format!(
                "error[{}]: {}\n  in `{argument}`\n",
                report.fault.kind().code(),
                report.fault
            ));
        }
        report.stack.retain(|call| self.additions.argument_at(&call.location).is_none());
        if self.is_worth_showing(report.location()) {
            console::report(&report.render(&mut self.renderer));
            console::point_to_explanations([report.fault.kind().code()]);
        }
    }

    fn warning(&mut self, warning: Warning) {
        if self.is_worth_showing(&warning.location) {
            console::report(&warning.render(&mut self.renderer));
            console::point_to_explanations([Warning::CODE]);
        }
    }

    fn trace(&mut self, Trace { frame, machine, event, subject }: Trace<'_>) {
        let heading = match self.traced_frame.replace(frame) {
            Some(last) if last == frame => String::new(),
            _ => format!("frame {frame}\n"),
        };
        let who = machine.map_or("main".into(), |(name, handle)| format!("{name}#{handle}"));
        let what = event.name();
        console::report(&format!("{heading}{}\n", format!("  {who:<14} {what:<10} {subject}").trim_end()));
    }
}
