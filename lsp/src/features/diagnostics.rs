//! The checker's diagnostics as the protocol has them.

use versa_lang::diagnostic::{Code, Diagnostic, Location};

use crate::View;
use crate::lsp::{self, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString};

/// The diagnostics must be of the view's file.
pub fn diagnostics(view: &View, found: &[Diagnostic]) -> Vec<lsp::Diagnostic> {
    found.iter().map(|diagnostic| convert(view, diagnostic)).collect()
}

/// An editor has no place for help but the message.
pub fn with_help(message: String, diagnostic: &Diagnostic) -> String {
    diagnostic.help.iter().fold(message, |message, help| format!("{message}\nhelp: {help}"))
}

pub(super) fn convert(view: &View, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let mut message = diagnostic.message.clone();
    // A graph file has no lines to point at.
    if let Some(node) = diagnostic.location.node.as_ref().filter(|_| view.text.is_empty()) {
        message += &format!(" ({node})");
    }
    let message = with_help(message, diagnostic);
    let related = |(location, message): &(Location, String)| {
        Some(DiagnosticRelatedInformation { location: view.location(location)?, message: message.clone() })
    };
    let related: Vec<_> = diagnostic.related.iter().filter_map(related).collect();
    let is_unused = matches!(diagnostic.code, Code::UnusedVariable | Code::UnreachableState);
    lsp::Diagnostic {
        range: view.lines.range(diagnostic.location.span),
        severity: Some(if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING }),
        code: Some(NumberOrString::String(diagnostic.code.name().into())),
        source: Some("versa".into()),
        message,
        related_information: (!related.is_empty()).then_some(related),
        tags: is_unused.then(|| vec![DiagnosticTag::UNNECESSARY]),
        ..Default::default()
    }
}
