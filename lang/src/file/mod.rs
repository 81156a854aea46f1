//! A script's three forms on disk.
//!
//! Whatever a graph file holds is checked here for shape, so that no later step has to doubt a link or a pin.

mod binary;
mod json;
mod terms;
mod validate;

use std::path::Path;

use crate::diagnostic::{Code, Diagnostic, Location};
use crate::graph::GraphScript;
use crate::source::{FileId, Span};
use crate::syntax::SPLIT;

/// The version of the graph files that are written, and the newest that is read.
pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `.vs`
    Text,
    /// `.vsg`
    Json,
    /// `.vsb`
    Binary,
}

impl Form {
    /// The most bytes in a file of this form. For a binary one it holds both before and after unpacking.
    pub const fn most_bytes(self) -> usize {
        match self {
            Form::Text => crate::syntax::MAX_FILE_BYTES,
            Form::Json => 2 << 30,
            Form::Binary => 256 << 20,
        }
    }

    pub fn of(path: &Path) -> Option<Form> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "vs" => Some(Form::Text),
            "vsg" => Some(Form::Json),
            "vsb" => Some(Form::Binary),
            _ => None,
        }
    }
}

/// Why a graph file is refused.
#[derive(Debug)]
pub enum Refusal {
    /// It is some other kind of file, as this shows.
    Foreign(&'static str),
    Newer(u64),
    /// It unpacks to more than [`Form::most_bytes`].
    TooLarge,
    Truncated,
    Damaged(String),
    /// It can be read, but isn't a graph.
    Malformed(String),
}

impl Refusal {
    pub fn diagnostic(&self, file: FileId) -> Diagnostic {
        let restore = "restore the file, or convert it again from its text";
        let (message, help) = match self {
            Refusal::Foreign(sign) => (
                format!("this is not a Versa graph file: {sign}"),
                "text ends in `.vs`; `versa convert` makes the others",
            ),
            Refusal::Newer(version) => (
                format!(
                    "this graph file has version {version}, which is newer than the {VERSION} that this Versa reads"
                ),
                "update Versa, or convert the file to text with the Versa that wrote it",
            ),
            Refusal::TooLarge => {
                (format!("this graph file unpacks to more than {} MiB", Form::Binary.most_bytes() >> 20), SPLIT)
            }
            Refusal::Truncated => ("this graph file is truncated: it ends too early".into(), restore),
            Refusal::Damaged(cause) => (format!("this graph file is damaged: {cause}"), restore),
            Refusal::Malformed(cause) => (format!("this graph file is malformed: {cause}"), "correct it there"),
        };
        let code = if matches!(self, Refusal::TooLarge) { Code::LimitExceeded } else { Code::UnreadableFile };
        Diagnostic::error(code, Location::new(file, Span::default()), message).help(help)
    }
}

pub fn read_json(bytes: &[u8]) -> Result<GraphScript, Refusal> {
    json::read(bytes)
}

/// Where each body's object is in the text of a `.vsg` file, in the order of the script's bodies.
pub fn json_body_ranges(text: &str) -> Option<Vec<std::ops::Range<usize>>> {
    json::body_ranges(text)
}

pub fn read_binary(bytes: &[u8]) -> Result<GraphScript, Refusal> {
    binary::read(bytes)
}

/// A script with no error nodes, as a file. `None` if that would be beyond the limits of its form.
pub fn write(script: &GraphScript, form: Form) -> Option<Vec<u8>> {
    match form {
        Form::Text => crate::text::to_text(script).map(String::into_bytes),
        Form::Json => Some(json::write(script)).filter(|bytes| bytes.len() <= form.most_bytes()),
        Form::Binary => binary::write(script),
    }
}
