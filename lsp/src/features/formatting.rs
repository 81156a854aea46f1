//! `versa fmt`, as edits to only the lines that change, so that cursors and folds stay put.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};
use versa_lang::source::{FileId, Span};

use crate::Lines;
use crate::lsp::TextEdit;

/// After this, the rest of a diff is coarser, and just as right.
const DIFF_PATIENCE: Duration = Duration::from_millis(200);

/// `None` for a text with a syntax error, which its diagnostics show.
pub fn format(text: &str) -> Option<Vec<TextEdit>> {
    Some(edits_between(text, &versa_lang::text::format(text, FileId::default()).ok()?))
}

/// Edits of whole lines that turn one text into the other.
pub fn edits_between(before: &str, after: &str) -> Vec<TextEdit> {
    let [old, new] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut starts = vec![0];
    old.iter().for_each(|line| starts.push(starts[starts.len() - 1] + line.len()));
    let lines = Lines::new(before);
    let steps =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + DIFF_PATIENCE));
    let (mut edits, mut old_line, mut new_line) = (Vec::new(), 0, 0);
    for step in steps {
        let (old_end, new_end) = (old_line + step.old_range().len(), new_line + step.new_range().len());
        if step.tag() != DiffTag::Equal {
            edits.push(lines.edit(Span::new(starts[old_line]..starts[old_end]), new[new_line..new_end].concat()));
        }
        (old_line, new_line) = (old_end, new_end);
    }
    edits
}
