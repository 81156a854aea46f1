//! Standard output and standard error.

pub mod status;

use std::cell::{OnceCell, RefCell};
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anstream::ColorChoice;
use anstyle::{AnsiColor, Style};
use versa_lang::diagnostic::{Diagnostic, Renderer};
use versa_lang::source::SourceFile;
use versa_runtime::debug::dap::Sender;

pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

/// How many diagnostics of one run are drawn. A file of noise can have a million.
const MOST_DIAGNOSTICS: usize = 100;

/// How long an ending process waits for a frame to end, or for a reader to take its output.
const PATIENCE: Duration = Duration::from_secs(2);

thread_local! {
    static EDITOR: OnceCell<Sender> = const { OnceCell::new() };
    static EXPLAINED: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

static OUTPUT: LazyLock<Mutex<BufWriter<Stdout>>> = LazyLock::new(|| BufWriter::new(io::stdout()).into());
/// Whether a run goes on to the end of its frame when its output fails, and since when that has.
static OUTLASTS_OUTPUT: AtomicBool = AtomicBool::new(false);
static LOST_AT: OnceLock<Instant> = OnceLock::new();
static IS_INTERACTIVE: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
static OUTPUT_HAS_COLOUR: LazyLock<bool> = LazyLock::new(|| anstream::stdout().current_choice() != ColorChoice::Never);
static ERRORS_HAVE_COLOUR: LazyLock<bool> = LazyLock::new(|| anstream::stderr().current_choice() != ColorChoice::Never);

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
    if LOST_AT.get().is_some_and(|lost| lost.elapsed() > PATIENCE) {
        std::process::exit(1);
    }
    if *IS_INTERACTIVE {
        status::make_way();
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

/// With nowhere for output to go, there is no point in going on, but for what is still to be saved.
fn with_output(write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
    if has_lost_output() {
        return;
    }
    let Err(error) = write(&mut OUTPUT.lock().unwrap_or_else(PoisonError::into_inner)) else { return };
    status::end();
    if error.kind() != io::ErrorKind::BrokenPipe {
        _ = writeln!(io::stderr(), "error: can't write to standard output: {error}");
    }
    if !OUTLASTS_OUTPUT.load(Ordering::Relaxed) {
        std::process::exit(1);
    }
    LOST_AT.get_or_init(Instant::now);
}

/// From now on a failure of standard output is only noted, for [`has_lost_output`].
pub fn outlast_output() {
    OUTLASTS_OUTPUT.store(true, Ordering::Relaxed);
}

pub fn has_lost_output() -> bool {
    LOST_AT.get().is_some()
}

/// Ends the process at a signal, with all that has been printed written out.
pub fn exit_interrupted() -> ! {
    status::end();
    let (done, flushed) = mpsc::channel();
    // A pipe that nobody reads would block this for good.
    std::thread::spawn(move || done.send(OUTPUT.lock().map(|mut output| output.flush()).is_ok()));
    _ = flushed.recv_timeout(PATIENCE);
    std::process::exit(130)
}

/// Writes to standard error, after all that has been written to standard output.
pub fn report(text: &str) {
    if is_redirected("stderr", text, "") {
        return;
    }
    status::make_way();
    flush();
    _ = io::stderr().write_all(text.as_bytes());
}

/// Reports an error that has no place in a file.
pub fn error(message: impl std::fmt::Display) {
    report(&format!("{} {message}\n", paint("error:", RED, *ERRORS_HAVE_COLOUR)));
}

/// The same for a warning.
pub fn warning(message: impl std::fmt::Display) {
    report(&format!("{} {message}\n", paint("warning:", YELLOW, *ERRORS_HAVE_COLOUR)));
}

/// Text for standard output, in a style if that takes one.
pub fn styled(text: &str, style: Style) -> String {
    paint(text, style, *OUTPUT_HAS_COLOUR)
}

fn paint(text: &str, style: Style, has_colour: bool) -> String {
    if has_colour { format!("{style}{text}{style:#}") } else { text.into() }
}

pub fn renderer(files: Vec<Arc<SourceFile>>) -> Renderer {
    Renderer::new(files, *ERRORS_HAVE_COLOUR)
}

/// Draws diagnostics on standard error. If there are too many, the errors go first.
pub fn show_diagnostics(files: Vec<Arc<SourceFile>>, diagnostics: &[Diagnostic]) {
    let mut shown: Vec<&Diagnostic> = diagnostics.iter().collect();
    if shown.len() > MOST_DIAGNOSTICS {
        shown.sort_by_key(|diagnostic| diagnostic.severity);
    }
    let mut renderer = renderer(files);
    shown.iter().take(MOST_DIAGNOSTICS).for_each(|diagnostic| report(&renderer.diagnostic(diagnostic)));
    if let Some(hidden @ 1..) = shown.len().checked_sub(MOST_DIAGNOSTICS) {
        report(&format!("… and {hidden} more; `versa check --format json` lists them all\n"));
    }
    point_to_explanations(shown.iter().take(MOST_DIAGNOSTICS).map(|diagnostic| diagnostic.code.name()));
}

/// Names `versa explain` for those of the codes that it hasn't been named for yet.
pub fn point_to_explanations(codes: impl IntoIterator<Item = &'static str>) {
    let new = EXPLAINED.with_borrow_mut(|explained| {
        let old = explained.len();
        for code in codes {
            if !explained.contains(&code) {
                explained.push(code);
            }
        }
        explained[old..].join(" ")
    });
    if !new.is_empty() {
        report(&format!("For more, run `versa explain {new}`.\n"));
    }
}
