//! A cursor in a text that may be a few keystrokes ahead of the last check.

use std::ops::Range;

use versa_lang::check::Scope;

use crate::lsp::Position;
use crate::{Lines, View};

pub struct Typing<'t> {
    pub text: &'t str,
    pub lines: Lines<'t>,
    pub offset: usize,
    /// What has changed since, with the cursor, as a range of the checked text.
    changed: Range<usize>,
}

/// The declarations around a cursor, which can be parsed without the rest of the file.
pub(super) struct Surroundings {
    pub scope: Scope,
    pub range: Range<usize>,
    /// The column at which they start. Unclosed brackets are mended by the indentation.
    padding: usize,
}

fn common_length(a: impl Iterator<Item = u8>, b: impl Iterator<Item = u8>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

impl<'t> Typing<'t> {
    /// `None` if more has changed since `checked` than a piece of the cursor's statement, which declares nothing
    /// that could be named there.
    pub fn since(checked: &str, text: &'t str, position: Position) -> Option<Typing<'t>> {
        let lines = Lines::new(text);
        let offset = lines.offset(position) as usize;
        let start = text.floor_char_boundary(common_length(checked.bytes(), text[..offset].bytes()));
        let kept = common_length(checked[start..].bytes().rev(), text[offset..].bytes().rev());
        let end = text.ceil_char_boundary(text.len() - kept);
        let changed = start..checked.len() - (text.len() - end);
        let is_piece = |piece: &str| !piece.contains(['\n', ';', '{', '}', '/']);
        (is_piece(&checked[changed.clone()]) && is_piece(&text[start..end])).then_some(Typing {
            text,
            lines,
            offset,
            changed,
        })
    }

    pub(super) fn surroundings(&self, view: &View) -> Surroundings {
        let (scope, checked) = view.session.surroundings(view.project, view.file, self.changed.clone());
        let range = checked.start..self.text.len() - (view.text.len() - checked.end);
        Surroundings { scope, padding: self.lines.indentation(range.start as u32).len(), range }
    }

    /// The text of the surroundings up to `end`.
    pub(super) fn before(&self, surroundings: &Surroundings, end: usize) -> String {
        " ".repeat(surroundings.padding) + &self.text[surroundings.range.start.min(end)..end]
    }

    /// The text of the surroundings from `start` on.
    pub(super) fn after(&self, surroundings: &Surroundings, start: usize) -> &'t str {
        &self.text[start..surroundings.range.end.max(start)]
    }
}
