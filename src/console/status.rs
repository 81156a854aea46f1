//! A line on a terminal that tells how far a long task has come, whenever nothing else has been written for a while.
//!
//! A thread of its own draws it, so the task pays one store for each step.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};

const SILENCE: Duration = Duration::from_secs(1);
const REDRAW_EVERY: Duration = Duration::from_millis(150);

static FRAMES: AtomicU64 = AtomicU64::new(0);
static STATUS: Mutex<Option<Status>> = Mutex::new(None);

/// A program at the other end of a pipe may be writing to the same terminal.
static IS_WANTED: LazyLock<bool> = LazyLock::new(|| {
    let is_wanted = io::stderr().is_terminal() && !is_output_piped();
    is_wanted && std::thread::Builder::new().spawn(keep_drawing).is_ok()
});

struct Status {
    task: String,
    most_frames: Option<u64>,
    start: Instant,
    last_output: Instant,
    drawn: Option<ProgressBar>,
}

/// Says what the command is doing from now on.
pub fn show(task: impl Into<String>, most_frames: Option<u64>) {
    if *IS_WANTED && let Ok(mut status) = STATUS.lock() {
        let (task, now) = (task.into(), Instant::now());
        let (start, last_output) = status.take().map_or((now, now), |old| (old.start, old.last_output));
        *status = Some(Status { task, most_frames, start, last_output, drawn: None });
    }
}

/// Says how many frames have run.
pub fn count(frames: u64) {
    FRAMES.store(frames, Ordering::Relaxed);
}

/// Takes the line away, since something else is about to be written.
pub fn make_way() {
    if let Ok(Some(status)) = STATUS.lock().as_deref_mut() {
        (status.drawn, status.last_output) = (None, Instant::now());
    }
}

pub fn end() {
    _ = STATUS.lock().map(|mut status| status.take());
}

fn keep_drawing() {
    loop {
        std::thread::sleep(REDRAW_EVERY);
        if let Ok(Some(status)) = STATUS.lock().as_deref_mut()
            && status.last_output.elapsed() >= SILENCE
        {
            status.draw();
        }
    }
}

impl Status {
    fn draw(&mut self) {
        // A bar clears its line when it is dropped.
        let bar = self.drawn.get_or_insert_with(|| {
            let gauge = if self.most_frames.is_some() { "[{bar:24}] " } else { "" };
            let style = ProgressStyle::with_template(&format!("{{spinner}} {{elapsed}} {gauge}{{wide_msg}}"));
            ProgressBar::new(self.most_frames.unwrap_or(u64::MAX))
                .with_style(style.expect("the template is sound").progress_chars("=> "))
                .with_elapsed(self.start.elapsed())
        });
        let frames = FRAMES.load(Ordering::Relaxed);
        bar.set_message(match (frames, self.most_frames) {
            (0, _) => self.task.clone(),
            (_, Some(most)) => format!("frame {} of {}", HumanCount(frames), HumanCount(most)),
            (_, None) => format!("frame {}, {}", HumanCount(frames), self.task),
        });
        bar.set_position(frames);
    }
}

#[cfg(unix)]
fn is_output_piped() -> bool {
    use std::os::unix::fs::FileTypeExt;
    std::fs::metadata("/dev/stdout").is_ok_and(|output| output.file_type().is_fifo())
}

#[cfg(not(unix))]
fn is_output_piped() -> bool {
    !io::stdout().is_terminal()
}
