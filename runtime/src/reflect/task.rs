//! Waiting nodes: host functions that a handler waits for.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Reflect;
use crate::Fault;
use crate::registry::{Context, Output};
use crate::value::foreign::{self, Foreign};
use crate::value::{Shape, Slot};

/// Something that goes on over frames while a handler waits for it.
pub trait Task: 'static {
    /// What the call gives when it is over.
    type Output: Reflect;

    /// Runs in the waiting machine's update, once in each frame from the next, until it gives the result.
    fn poll(&mut self, context: Context<'_>) -> Result<Option<Self::Output>, Fault>;

    /// The handler has stopped waiting: its state was exited, or its machine failed or was destroyed.
    fn cancel(&mut self, _context: Context<'_>) {}
}

/// As the result of a registered function, it makes the calling handler wait until the task is over.
pub struct Waiting<T>(pub T);

/// A task that the host ends itself, through the [`Finisher`] that comes with it.
pub struct Pending<R>(Rc<Progress<R>>);

/// Ends a [`Pending`] wait. Dropping it unfinished is a fault of the waiting machine, which would otherwise hang.
pub struct Finisher<R>(Rc<Progress<R>>);

struct Progress<R> {
    result: Cell<Option<R>>,
    is_cancelled: Cell<bool>,
}

impl<R: Reflect> Waiting<Pending<R>> {
    /// A wait to return to the script, and the finisher for the host to keep.
    pub fn pending() -> (Waiting<Pending<R>>, Finisher<R>) {
        let progress = Rc::new(Progress { result: Cell::new(None), is_cancelled: Cell::new(false) });
        (Waiting(Pending(progress.clone())), Finisher(progress))
    }
}

impl<R> Finisher<R> {
    /// The handler goes on with `result` in its machine's next update.
    pub fn finish(self, result: R) {
        self.0.result.set(Some(result));
    }

    /// Whether the handler has stopped waiting.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.get()
    }
}

impl<R: Reflect> Task for Pending<R> {
    type Output = R;

    fn poll(&mut self, _: Context<'_>) -> Result<Option<R>, Fault> {
        match self.0.result.take() {
            None if Rc::strong_count(&self.0) == 1 => {
                Err(Fault::host("the host dropped this wait without finishing it"))
            }
            result => Ok(result),
        }
    }

    fn cancel(&mut self, _: Context<'_>) {
        self.0.is_cancelled.set(true);
    }
}

/// A task of any type.
pub(crate) trait AnyTask {
    /// Tells whether it is over.
    fn poll(&mut self, context: Context<'_>) -> Result<bool, Fault>;

    fn cancel(&mut self, context: Context<'_>);

    /// # Safety
    /// As [`Output::give`], for the task's output.
    unsafe fn give_result(&mut self, out: *mut Slot, shape: &Shape) -> Result<(), Fault>;
}

struct WithResult<T: Task>(T, Option<T::Output>);

impl<T: Task> AnyTask for WithResult<T> {
    fn poll(&mut self, context: Context<'_>) -> Result<bool, Fault> {
        self.1 = self.0.poll(context)?;
        Ok(self.1.is_some())
    }

    fn cancel(&mut self, context: Context<'_>) {
        self.0.cancel(context);
    }

    unsafe fn give_result(&mut self, out: *mut Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: as the caller promises.
        unsafe { self.1.take().ok_or_else(|| Fault::host("the task has no result")).give(out, shape) }
    }
}

/// A task as a waiting handler holds it. If it is dropped before it is over, it has been cancelled.
pub(crate) struct RunningTask(pub Cell<Option<Box<dyn AnyTask>>>);

thread_local! {
    /// Values are released with no world at hand, so cancelled tasks wait here until the unwinding is over.
    static CANCELLED: RefCell<Vec<Box<dyn AnyTask>>> = const { RefCell::new(Vec::new()) };
}

impl Drop for RunningTask {
    fn drop(&mut self) {
        _ = CANCELLED.try_with(|cancelled| cancelled.borrow_mut().extend(self.0.take()));
    }
}

pub(crate) fn take_cancelled() -> Vec<Box<dyn AnyTask>> {
    CANCELLED.try_with(RefCell::take).unwrap_or_default()
}

// SAFETY: the compiler gives a function that waits one counted slot for its task, and asks for the result later.
unsafe impl<T: Task> Output for Waiting<T> {
    const WAITS: bool = true;

    fn describe(registry: &mut crate::Registry) -> super::TypeRef {
        <T::Output as Output>::describe(registry)
    }

    unsafe fn give(self, out: *mut Slot, _: &Shape) -> Result<(), Fault> {
        let task = foreign::new(Foreign::Task(RunningTask(Cell::new(Some(Box::new(WithResult(self.0, None)))))))?;
        // SAFETY: as the caller promises.
        unsafe { *out = task };
        Ok(())
    }
}
