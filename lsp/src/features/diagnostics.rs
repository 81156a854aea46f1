//! The checker's diagnostics as the protocol has them.

use versa_lang::diagnostic::{Code, Diagnostic, Location};

use crate::View;
use crate::lsp::{self, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, NumberOrString};

/// The diagnostics must be of the view's file.
pub fn diagnostics(view: &View, found: &[Diagnostic]) -> Vec<lsp::Diagnostic> {
    found.iter().map(|diagnostic| convert(view, diagnostic)).collect()
}

pub(super) fn convert(view: &View, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let mut message = diagnostic.message.clone();
    // A graph file has no lines to point at.
    if let Some(node) = diagnostic.location.node.as_ref().filter(|_| view.text.is_empty()) {
        message += &format!(" ({node})");
    }
    if let Some(help) = &diagnostic.help {
        message += &format!("\nhelp: {help}");
    }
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
