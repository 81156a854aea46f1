//! How a command ends.

use std::fmt::Display;

use crate::console;

pub type Outcome = Result<(), Failure>;

/// Why a command ends with a status other than 0.
pub enum Failure {
    /// A script or another of the user's files has an error, which has been reported.
    Script,
    /// The call was wrong, in this way.
    Usage(String),
}

impl Failure {
    /// Reports an error in one of the user's files.
    pub fn reported(message: impl Display) -> Failure {
        console::error(message);
        Failure::Script
    }

    pub fn unreadable(name: impl Display, cause: impl Display) -> Failure {
        Failure::Usage(format!("can't read `{name}`: {cause}"))
    }
}
