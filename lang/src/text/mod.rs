//! A whole `.vs` file: from its text to a graph and back, with its stored positions.

mod renamed;
mod twins;

pub use renamed::keep_through_rename;

use crate::diagnostic::Diagnostic;
use crate::graph::GraphScript;
use crate::lower::lower;
use crate::positions::{StoredLines, write_positions};
use crate::print::print;
use crate::raise::{raise, without_hints};
use crate::source::FileId;
use crate::syntax::{self, SyntaxScript};

/// Parses and lowers a file. The graph is complete even if there are diagnostics, with error nodes where they are.
pub fn read_text(text: &str, file: FileId) -> (GraphScript, Vec<Diagnostic>) {
    let Parsed { script, mut diagnostics, positions } = parse(text, file);
    let (mut script, found) = lower(script, file);
    positions.place(&mut script);
    diagnostics.extend(found);
    diagnostics.sort_by_key(|diagnostic| diagnostic.location.span.start);
    (script, diagnostics)
}

/// The text of a script that has no error nodes, unless it would be beyond the limits of text.
pub fn to_text(script: &GraphScript) -> Option<String> {
    let text = |script: &GraphScript| {
        let text = Some(print(&raise(script))).filter(|text| !syntax::exceeds_limits(text))?;
        Some(twins::write_raised_positions(text, script))
    };
    // An edit has nested an expression deeper than text may be. Without hints, deep ones are split into wires.
    text(script).or_else(|| text(&without_hints(script)))
}

/// Formats a file, keeping its line endings and its byte-order mark. A file with a syntax error is refused.
pub fn format(text: &str, file: FileId) -> Result<String, Vec<Diagnostic>> {
    let unmarked = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    let Parsed { script, mut diagnostics, positions } = parse(unmarked, file);
    let printed = if diagnostics.is_empty() { print(&script) } else { String::new() };
    let (mut graph, faults) = lower(script, file);
    diagnostics.extend(faults);
    if !diagnostics.is_empty() {
        diagnostics.sort_by_key(|diagnostic| diagnostic.location.span.start);
        return Err(diagnostics);
    }
    positions.place(&mut graph);
    Ok(in_the_manner_of(text, write_positions(printed, &graph)))
}

/// Gives printed text the byte-order mark and the line endings of `original`. Its first line decides.
pub fn in_the_manner_of(original: &str, printed: String) -> String {
    let is_crlf = original.find('\n').is_some_and(|end| original[..end].ends_with('\r'));
    let printed = if is_crlf { printed.replace('\n', "\r\n") } else { printed };
    if original.starts_with('\u{FEFF}') { format!("\u{FEFF}{printed}") } else { printed }
}

#[derive(Clone, Debug)]
pub struct Parsed {
    pub script: SyntaxScript,
    pub diagnostics: Vec<Diagnostic>,
    pub positions: StoredLines,
}

/// Whatever doesn't parse is reported, and stands in the tree as an error node.
pub fn parse(text: &str, file: FileId) -> Parsed {
    let mut positions = StoredLines::default();
    let (script, diagnostics) = syntax::parse(text, file, |text, comments| {
        let (found, blanked) = StoredLines::take(text, comments);
        positions = found;
        blanked
    });
    Parsed { script, diagnostics, positions }
}
