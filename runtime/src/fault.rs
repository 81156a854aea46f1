//! Run-time errors.

use std::fmt;

use versa_lang::diagnostic::{Location, Renderer, Report, Severity};

/// Why running code has to stop. It is one pointer wide, so a `Result` of it comes back in a register.
#[derive(Debug)]
#[repr(transparent)]
pub struct Fault(Box<Cause>);

#[derive(Debug)]
struct Cause {
    kind: FaultKind,
    message: String,
    is_halt: bool,
}

/// What sort of run-time error a [`Fault`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// An `int` can't hold the result.
    Overflow,
    /// An `int` was divided by zero.
    DivisionByZero,
    /// An index is outside its list or string.
    OutOfRange,
    /// A map doesn't have the key.
    MissingKey,
    /// A value doesn't convert to the type asked for.
    Conversion,
    /// The entity, component or object is gone.
    DeadHandle,
    /// An `assert` failed.
    Assertion,
    /// A value makes no sense where it is used, such as a negative time.
    InvalidValue,
    /// The call itself is wrong.
    InvalidUse,
    /// The frame's budget of work is spent.
    WorkLimit,
    /// The cap on memory is reached.
    MemoryLimit,
    /// Calls are nested too deeply.
    DepthLimit,
    /// The host's code failed or panicked.
    Host,
}

impl Fault {
    /// A fault whose message is a lower-case phrase with no full stop.
    #[cold]
    #[inline(never)]
    pub fn new(kind: FaultKind, message: impl fmt::Display) -> Fault {
        Fault(Box::new(Cause { kind, message: message.to_string(), is_halt: false }))
    }

    /// What unwinds a machine's turn once the cause has been dealt with. No host ever sees one.
    pub(crate) fn halt() -> Fault {
        Fault(Box::new(Cause { kind: FaultKind::InvalidUse, message: String::new(), is_halt: true }))
    }

    pub(crate) fn is_halt(&self) -> bool {
        self.0.is_halt
    }

    /// A fault of the host's own, with its message.
    pub fn host(message: impl fmt::Display) -> Fault {
        Fault::new(FaultKind::Host, message)
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    /// The cause, with no place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn index(index: i64, length: usize) -> Fault {
        Fault::new(FaultKind::OutOfRange, format_args!("index {index} is out of range: the length is {length}"))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn out_of_work() -> Fault {
        Fault::new(FaultKind::WorkLimit, "the machine has used up its budget of work for this frame")
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn out_of_memory() -> Fault {
        Fault::new(FaultKind::MemoryLimit, "the scripts have used up their memory")
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn no_machine() -> Fault {
        Fault::new(FaultKind::InvalidUse, "this needs a running machine, but the call came from outside any")
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn too_deep() -> Fault {
        Fault::new(FaultKind::DepthLimit, "the calls nest deeper than the limit")
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Fault {}

impl FaultKind {
    /// A name that never changes, so tools may match on it.
    pub fn code(self) -> &'static str {
        self.describe().0
    }

    /// The next step that is shown with faults of this kind.
    pub fn help(self) -> Option<&'static str> {
        Some(self.describe().1).filter(|help| !help.is_empty())
    }

    fn describe(self) -> (&'static str, &'static str) {
        match self {
            FaultKind::Overflow => ("overflow", "use `float`, or `wrapping_add` and `wrapping_mul` to wrap around"),
            FaultKind::DivisionByZero => ("division-by-zero", "test the divisor first; `/` gives `inf` instead"),
            FaultKind::OutOfRange => ("out-of-range", "compare with `.len()` first; a list's `.get(i)` gives `none`"),
            FaultKind::MissingKey => ("missing-key", "test `key in map` first, or use `map.get(key) ?? fallback`"),
            FaultKind::Conversion => ("failed-conversion", "use `as?` to get `none` where it fails"),
            FaultKind::DeadHandle => ("dead-handle", "test `.alive` first, or use `?.` or `if let`"),
            FaultKind::Assertion => ("failed-assertion", ""),
            FaultKind::InvalidValue => ("invalid-value", ""),
            FaultKind::InvalidUse => ("invalid-use", ""),
            FaultKind::WorkLimit => (
                "work-limit",
                "end the loop or put a `wait` in it; `work_per_frame` under `[limits]` in versa.toml sets the budget",
            ),
            FaultKind::MemoryLimit => (
                "memory-limit",
                "look for something that only grows; `memory_mib` under `[limits]` in versa.toml sets the cap",
            ),
            FaultKind::DepthLimit => (
                "depth-limit",
                "end the recursion, or write it as `return f(…)`; `call_depth` under `[limits]` in versa.toml sets the limit",
            ),
            FaultKind::Host => ("host-error", ""),
        }
    }
}

/// A run-time error as the host receives it.
#[derive(Debug)]
pub struct FaultReport {
    /// The cause.
    pub fault: Fault,
    /// The dotted path of the state whose code was running, starting with its machine; none in `main` or a test.
    pub state: Option<String>,
    /// The machine's active leaves, as `states()` gives them.
    pub active: Vec<String>,
    /// The calls under way, innermost first. There is always one.
    pub stack: Vec<StackFrame>,
    /// The frame's number.
    pub frame: u64,
}

/// A call that was under way when a script faulted.
#[derive(Debug)]
pub struct StackFrame {
    /// Such as `fn heal` or `Guard.Patrol: on update`.
    pub body: String,
    /// Where it had got to.
    pub location: Location,
    /// How many times in a row it stands on the stack.
    pub repeats: usize,
}

impl FaultReport {
    /// Where the error happened.
    pub fn location(&self) -> &Location {
        &self.stack[0].location
    }

    /// The error with its source line, state path and call stack.
    pub fn render(&self, renderer: &mut Renderer) -> String {
        const SHOWN_AT_EACH_END: usize = 8;
        let mut note = match &self.state {
            Some(state) => {
                let is_implied =
                    self.active.iter().all(|leaf| state.split_once('.').is_some_and(|(_, own)| own == leaf));
                let active = if is_implied { String::new() } else { format!(" (active: {})", self.active.join(", ")) };
                format!("in state {state}{active}, frame {}; the machine has stopped\n", self.frame)
            }
            None => String::new(),
        };
        note += "call stack, innermost first:";
        let hidden = SHOWN_AT_EACH_END..self.stack.len().saturating_sub(SHOWN_AT_EACH_END);
        for (index, call) in self.stack.iter().enumerate() {
            if !hidden.contains(&index) {
                let repeats = if call.repeats > 1 { format!(" ({} times)", call.repeats) } else { String::new() };
                note += &format!("\n  {} at {}{repeats}", call.body, renderer.place(&call.location));
            } else if index == hidden.start {
                note += &format!("\n  … {} more", hidden.len());
            }
        }
        renderer.report(&Report {
            severity: Severity::Error,
            code: self.fault.kind().code(),
            message: self.fault.message(),
            location: self.location(),
            label: "here",
            related: &[],
            help: self.fault.kind().help(),
            notes: vec![note],
        })
    }
}
