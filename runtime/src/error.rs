//! What can go wrong in a call from the host.

use std::fmt;

use versa_lang::diagnostic::Diagnostic;

use crate::{Fault, FaultReport};

/// The failure of a call into the runtime. It shows as the text that the `versa` command would print.
#[non_exhaustive]
pub enum Error {
    /// The scripts have errors.
    Compile {
        /// The errors, and any warnings.
        diagnostics: Vec<Diagnostic>,
        /// The same, drawn with their source.
        text: String,
    },
    /// A run-time error has stopped the script code that was called.
    Script {
        /// Where and why.
        report: Box<FaultReport>,
        /// The same, drawn with its source.
        text: String,
    },
    /// The call itself was wrong, or couldn't be done.
    Call(Fault),
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Error {
        Error::Call(fault)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Compile { text, .. } | Error::Script { text, .. } => f.write_str(text.trim_end()),
            Error::Call(fault) => fault.fmt(f),
        }
    }
}

/// `unwrap` and a `main` that returns an error show this, so it is the readable text too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
