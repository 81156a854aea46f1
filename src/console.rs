//! Standard output and standard error, and the host that writes a world's output to them.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::{Arc, LazyLock};

use versa_lang::diagnostic::{Diagnostic, Renderer};
use versa_lang::source::{FileId, SourceFile, Span};
use versa_runtime::debug::dap::Sender;
use versa_runtime::{Fault, FaultReport, Host, Level, Trace, Warning};

use crate::launch::Additions;

/// How many diagnostics of one run are drawn. A file of noise can have a million.
const MOST_DIAGNOSTICS: usize = 100;

/// How many run-time errors at one place are drawn, since a crowd of machines tends to fail together.
const MOST_REPEATS: usize = 3;

thread_local! {
    static OUTPUT: RefCell<BufWriter<Stdout>> = RefCell::new(BufWriter::new(io::stdout()));
    static EDITOR: OnceCell<Sender> = const { OnceCell::new() };
}

static IS_INTERACTIVE: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());

/// Sends lines and errors to a debugger's editor from now on, since standard output carries its protocol.
pub fn redirect(to: Sender) {
    EDITOR.with(|editor| _ = editor.set(to));
}

fn is_redirected(category: &str, text: &str, end: &str) -> bool {
    EDITOR.with(|editor| editor.get().inspect(|editor| editor.output(category, &[text, end].concat())).is_some())
}

/// Writes a line to standard output.
pub fn line(text: &str) {
    if is_redirected("stdout", text, "\n") {
        return;
    }
    with_output(|output| {
        output.write_all(text.as_bytes())?;
        output.write_all(b"\n")?;
        if *IS_INTERACTIVE { output.flush() } else { Ok(()) }
    });
}

/// Writes to standard output, adding nothing.
pub fn text(text: &str) {
    with_output(|output| output.write_all(text.as_bytes()));
}

pub fn flush() {
    with_output(BufWriter::flush);
}

/// With nowhere for output to go, there is no point in going on.
fn with_output(write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
    if let Err(error) = OUTPUT.with_borrow_mut(write) {
        if error.kind() != io::ErrorKind::BrokenPipe {
            _ = writeln!(io::stderr(), "error: can't write to standard output: {error}");
        }
        std::process::exit(1);
    }
}

/// Writes to standard error, after all that has been written to standard output.
pub fn error(text: &str) {
    if is_redirected("stderr", text, "") {
        return;
    }
    flush();
    _ = io::stderr().write_all(text.as_bytes());
}

pub fn renderer(files: Vec<Arc<SourceFile>>) -> Renderer {
    Renderer::new(
        files,
        io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
    )
}

/// Draws diagnostics on standard error. If there are too many, the errors go first.
pub fn show_diagnostics(files: Vec<Arc<SourceFile>>, diagnostics: &[Diagnostic]) {
    let mut shown: Vec<&Diagnostic> = diagnostics.iter().collect();
    if shown.len() > MOST_DIAGNOSTICS {
        shown.sort_by_key(|diagnostic| diagnostic.severity);
    }
    let mut renderer = renderer(files);
    shown.iter().take(MOST_DIAGNOSTICS).for_each(|diagnostic| error(&renderer.diagnostic(diagnostic)));
    if let Some(hidden @ 1..) = shown.len().checked_sub(MOST_DIAGNOSTICS) {
        error(&format!("… and {hidden} more; `versa check --format json` lists them all\n"));
    }
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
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
            renderer: renderer(files),
            repeats: HashMap::new(),
            traced_frame: None,
            additions: Additions::default(),
        }
    }

    /// Lets a run-time error in a value of the command line name that argument.
    pub fn with_additions(self, additions: Additions) -> Console {
        Console { additions, ..self }
    }

    fn is_worth_showing(&mut self, location: &versa_lang::diagnostic::Location) -> bool {
        let count = self.repeats.entry((location.file, location.span)).or_default();
        *count += 1;
        if *count == MOST_REPEATS + 1 {
            error(&format!("… and more at {}, which are not shown\n", self.renderer.place(location)));
        }
        *count <= MOST_REPEATS
    }
}

impl Host for Console {
    fn log(&mut self, level: Level, category: &str, text: &str) -> Result<(), Fault> {
        match level {
            Level::Print => line(text),
            _ if crate::log::is_shown(level, category) => error(&(level.format(category, text) + "\n")),
            _ => {}
        }
        Ok(())
    }

    fn fault(&mut self, mut report: FaultReport) {
        if let Some(argument) = self.additions.argument_at(report.location()) {
            return error(&format!("error[{}]: {}\n  in `{argument}`\n", report.fault.kind().code(), report.fault));
        }
        report.stack.retain(|call| self.additions.argument_at(&call.location).is_none());
        if self.is_worth_showing(report.location()) {
            error(&report.render(&mut self.renderer));
        }
    }

    fn warning(&mut self, warning: Warning) {
        if self.is_worth_showing(&warning.location) {
            error(&warning.render(&mut self.renderer));
        }
    }

    fn trace(&mut self, Trace { frame, machine, event, subject }: Trace<'_>) {
        let heading = match self.traced_frame.replace(frame) {
            Some(last) if last == frame => String::new(),
            _ => format!("frame {frame}\n"),
        };
        let who = machine.map_or("main".into(), |(name, handle)| format!("{name}#{handle}"));
        let what = event.name();
        error(&format!("{heading}{}\n", format!("  {who:<14} {what:<10} {subject}").trim_end()));
    }
}
