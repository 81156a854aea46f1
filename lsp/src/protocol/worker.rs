//! The one thread that owns the analysis. It takes jobs in the order of their messages, and checks in between.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{self, ErrorCode};

use crate::Analysis;
use crate::analysis::Notice;

/// An editor asks for completion right behind the edit, and that shouldn't queue behind the check of the edit.
const PAUSE_BEFORE_EDITED_FILE: Duration = Duration::from_millis(2);
/// Checking the whole project after each keystroke would keep a core busy for nothing.
const PAUSE_BEFORE_PROJECT: Duration = Duration::from_millis(200);
/// Watchers miss files outside the editor's folders, and some editors have none.
const DISK_INTERVAL: Duration = Duration::from_secs(1);
/// As much as a main thread usually has.
const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce(&mut Analysis) + Send>;

pub struct Worker {
    jobs: mpsc::Sender<Job>,
    /// How many jobs are in the queue.
    waiting: Arc<AtomicUsize>,
}

impl Worker {
    pub fn start(
        analysis: impl FnOnce() -> Analysis + Send + 'static,
        notices: UnboundedSender<Notice>,
    ) -> std::io::Result<Worker> {
        let (jobs, queue) = mpsc::channel();
        let thread = std::thread::Builder::new().name("analysis".into()).stack_size(STACK_BYTES);
        let worker = Worker { jobs, waiting: Arc::default() };
        let waiting = worker.waiting.clone();
        thread.spawn(move || run(analysis(), &queue, &waiting, &notices))?;
        Ok(worker)
    }

    pub fn tell(&self, job: impl FnOnce(&mut Analysis) + Send + 'static) {
        self.waiting.fetch_add(1, Ordering::Relaxed);
        // The thread outlives every sender.
        _ = self.jobs.send(Box::new(job));
    }

    /// Queues the question at once. If the future is dropped, as a cancelled request's is, it is never worked on.
    pub fn ask<T: Send + 'static, Q: FnOnce(&mut Analysis) -> T + Send + 'static>(
        &self,
        question: Q,
    ) -> impl Future<Output = jsonrpc::Result<T>> + use<T, Q> {
        let (reply, answer) = oneshot::channel();
        self.tell(move |analysis| {
            if !reply.is_closed() {
                _ = reply.send(question(analysis));
            }
        });
        async {
            let message = "the language server hit a bug, and has written the details to its standard error".into();
            answer.await.map_err(|_| jsonrpc::Error { code: ErrorCode::InternalError, message, data: None })
        }
    }
}

fn run(mut analysis: Analysis, queue: &Receiver<Job>, waiting: &AtomicUsize, notices: &UnboundedSender<Notice>) {
    let (mut is_under_way, mut next_look) = (false, Instant::now() + DISK_INTERVAL);
    loop {
        let patience = match (analysis.has_unchecked_edits(), analysis.has_work()) {
            (true, _) => PAUSE_BEFORE_EDITED_FILE,
            (_, true) if is_under_way => Duration::ZERO,
            (_, true) => PAUSE_BEFORE_PROJECT,
            _ => next_look.saturating_duration_since(Instant::now()),
        };
        let received = queue.recv_timeout(patience);
        is_under_way = received.is_err() && !analysis.has_unchecked_edits();
        let step = || match received {
            Ok(job) => {
                waiting.fetch_sub(1, Ordering::Relaxed);
                job(&mut analysis);
                true
            }
            Err(RecvTimeoutError::Disconnected) => false,
            Err(RecvTimeoutError::Timeout) => {
                if analysis.has_work() {
                    analysis.work(&|| waiting.load(Ordering::Relaxed) > 0);
                } else {
                    next_look = Instant::now() + DISK_INTERVAL;
                    analysis.look_at_disk(&[]);
                }
                true
            }
        };
        match catch_unwind(AssertUnwindSafe(step)) {
            Ok(true) => {}
            Ok(false) => return,
            Err(_) => analysis.start_afresh(),
        }
        analysis.take_notices().into_iter().for_each(|notice| _ = notices.send(notice));
    }
}

#[cfg(test)]
mod tests {
    use versa_lang::schema::Schema;

    use super::*;
    use crate::lsp::{Position, Uri};
    use crate::{Reach, features};

    fn start() -> Worker {
        Worker::start(|| Analysis::new(Schema::default()), tokio::sync::mpsc::unbounded_channel().0).unwrap()
    }

    fn wait<T>(answer: impl Future<Output = T>) -> T {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(answer)
    }

    #[test]
    fn a_panic_fails_one_request_and_keeps_the_documents() {
        let (worker, uri) = (start(), || "untitled:1".parse::<Uri>().unwrap());
        worker.tell(move |analysis| analysis.open(uri(), 1, "const A = 1".into()));
        let failed = worker.ask(move |analysis| analysis.view(&uri(), Reach::File, |_| -> bool { panic!("a bug") }));
        assert_eq!(wait(failed).unwrap_err().code, ErrorCode::InternalError);
        let hover = worker
            .ask(move |analysis| analysis.view(&uri(), Reach::File, |view| features::hover(view, Position::new(0, 6))));
        assert!(format!("{:?}", wait(hover)).contains("const A: int = 1"));
    }

    #[test]
    fn a_question_that_is_dropped_in_the_queue_is_never_worked_on() {
        let (worker, (release, held), (report, reports)) = (start(), mpsc::channel(), mpsc::channel());
        worker.tell(move |_| held.recv().unwrap());
        let ask = |name| {
            let report = report.clone();
            worker.ask(move |_| report.send(name).unwrap())
        };
        drop(ask("dropped"));
        let kept = ask("kept");
        release.send(()).unwrap();
        wait(kept).unwrap();
        assert_eq!(reports.try_iter().collect::<Vec<_>>(), ["kept"]);
    }
}
