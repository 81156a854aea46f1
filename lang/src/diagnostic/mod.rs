//! Faults found before a script runs.

mod code;
mod render;

use std::sync::Arc;

pub use code::Code;
pub use render::{Renderer, Report};

use crate::graph::{FlowGraph, NodeId};
use crate::source::{FileId, Span};

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    /// What is wrong, in one line that stands alone.
    pub message: String,
    pub location: Location,
    /// A few words under the faulty text.
    pub label: Option<String>,
    /// Other places that explain it.
    pub related: Vec<(Location, String)>,
    /// The next step.
    pub help: Option<String>,
    /// A change to the text that takes that step.
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

/// A place in a script, in both of its forms.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub file: FileId,
    pub span: Span,
    pub node: Option<NodeLocation>,
}

#[derive(Clone, Debug)]
pub struct NodeLocation {
    pub graph: Arc<FlowGraph>,
    /// The body's place among the declarations, such as `Guard.Patrol: on update`.
    pub body: Arc<str>,
    pub node: NodeId,
    pub input: Option<u32>,
}

/// Text to write in place of a span of the diagnostic's file.
#[derive(Clone, Debug)]
pub struct Fix {
    pub span: Span,
    pub text: String,
}

impl std::fmt::Display for NodeLocation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, node `{}`", self.body, self.graph.file_id(self.node))?;
        self.input.map_or(Ok(()), |input| write!(f, ", pin `{}`", self.graph[self.node].input_pin(input as usize)))
    }
}

impl Location {
    pub fn new(file: FileId, span: Span) -> Location {
        Location { file, span, node: None }
    }
}

impl Diagnostic {
    pub fn error(code: Code, location: Location, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        let severity = Severity::Error;
        Diagnostic { code, severity, message, location, label: None, related: Vec::new(), help: None, fix: None }
    }

    pub fn warning(code: Code, location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(code, location, message) }
    }

    pub fn label(mut self, label: impl Into<String>) -> Diagnostic {
        self.label = Some(label.into());
        self
    }

    pub fn related(mut self, location: Location, label: impl Into<String>) -> Diagnostic {
        if location.file != FileId::HOST {
            self.related.push((location, label.into()));
        }
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    pub fn fix(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.fix = Some(Fix { span, text: text.into() });
        self
    }

    /// Asks whether `meant` was meant at `span`, and offers it as the fix.
    pub fn correct(self, span: Span, meant: impl Into<String>) -> Diagnostic {
        let meant = meant.into();
        self.help(format!("did you mean `{meant}`?")).fix(span, meant)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The candidate that `name` is most likely a typo of.
pub fn nearest<T: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let wanted = name.to_lowercase();
    let length = wanted.chars().count();
    let tolerance = (length + 1) / 3;
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref() != name)
        .filter(|candidate| candidate.as_ref().chars().count().abs_diff(length) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&wanted, &candidate.as_ref().to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, candidate)| candidate)
}

/// `1 argument`, `2 arguments`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
