//! The one thread that owns the analysis. It takes jobs in the order of their messages, and checks in between.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;
use tower_lsp_server::jsonrpc::{self, ErrorCode};

use crate::Analysis;
use crate::analysis::Notice;

/// An editor asks for completion right behind the edit, and that shouldn't queue behind the check of the edit.
const PAUSE_AFTER_JOB: Duration = Duration::from_millis(2);
/// Watchers miss files outside the editor's folders, and some editors have none.
const DISK_INTERVAL: Duration = Duration::from_secs(1);
/// As much as a main thread usually has.
const STACK_BYTES: usize = 8 << 20;

type Job = Box<dyn FnOnce(&mut Analysis) + Send>;

pub struct Worker {
    jobs: mpsc::Sender<Job>,
}

impl Worker {
    pub fn start(
        analysis: impl FnOnce() -> Analysis + Send + 'static,
        notices: UnboundedSender<Notice>,
    ) -> std::io::Result<Worker> {
        let (jobs, queue) = mpsc::channel();
        let thread = std::thread::Builder::new().name("analysis".into()).stack_size(STACK_BYTES);
        thread.spawn(move || run(analysis(), &queue, &notices))?;
        Ok(Worker { jobs })
    }

    pub fn tell(&self, job: impl FnOnce(&mut Analysis) + Send + 'static) {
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

fn run(mut analysis: Analysis, queue: &Receiver<Job>, notices: &UnboundedSender<Notice>) {
    let (mut pause, mut next_look) = (Duration::ZERO, Instant::now() + DISK_INTERVAL);
    loop {
        let patience = if analysis.has_work() { pause } else { next_look.saturating_duration_since(Instant::now()) };
        let received = queue.recv_timeout(patience);
        pause = if received.is_ok() { PAUSE_AFTER_JOB } else { Duration::ZERO };
        let job: Job = match received {
            Ok(job) => job,
            Err(RecvTimeoutError::Disconnected) => return std::mem::forget(analysis),
            Err(RecvTimeoutError::Timeout) if analysis.has_work() => Box::new(Analysis::work),
            Err(RecvTimeoutError::Timeout) => {
                next_look = Instant::now() + DISK_INTERVAL;
                Box::new(|analysis| analysis.look_at_disk(&[]))
            }
        };
        if catch_unwind(AssertUnwindSafe(|| job(&mut analysis))).is_err() {
            analysis.start_afresh();
        }
        analysis.take_notices().into_iter().for_each(|notice| _ = notices.send(notice));
    }
}

#[cfg(test)]
mod tests {
    use versa_lang::schema::Schema;

    use super::*;
    use crate::features;
    use crate::lsp::{Position, Uri};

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
        let failed = worker.ask(move |analysis| analysis.view(&uri(), |_| -> bool { panic!("a bug") }));
        assert_eq!(wait(failed).unwrap_err().code, ErrorCode::InternalError);
        let hover =
            worker.ask(move |analysis| analysis.view(&uri(), |view| features::hover(view, Position::new(0, 6))));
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
