//! Between byte offsets and the protocol's lines and UTF-16 columns.

use std::ops::Range;

use versa_lang::source::Span;

use crate::lsp::{self, Position};

/// An index of one text. As the protocol says, a line ends at `\n`, `\r\n` or a lone `\r`.
pub struct Lines<'t> {
    text: &'t str,
    starts: Vec<u32>,
    /// The end of each character outside ASCII, and how many more bytes than UTF-16 units the text has up to there.
    wide: Vec<(u32, u32)>,
}

impl<'t> Lines<'t> {
    pub fn new(text: &'t str) -> Lines<'t> {
        let (bytes, mut starts, mut wide, mut surplus) = (text.as_bytes(), vec![0], Vec::new(), 0);
        for (at, &byte) in bytes.iter().enumerate() {
            if byte == b'\n' || byte == b'\r' && bytes.get(at + 1) != Some(&b'\n') {
                starts.push(at as u32 + 1);
            } else if byte >= 0xC0 {
                let length = byte.leading_ones();
                surplus += length - if length == 4 { 2 } else { 1 };
                wide.push((at as u32 + length, surplus));
            }
        }
        Lines { text, starts, wide }
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32 - 1
    }

    /// A line without its ending. Past the last line, the end of the text.
    pub fn line(&self, line: u32) -> Range<usize> {
        let start_of = |line: usize| self.starts.get(line).map_or(self.text.len(), |&start| start as usize);
        let start = start_of(line as usize);
        start..start + self.text[start..start_of(line as usize + 1)].trim_end_matches(['\r', '\n']).len()
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize) as u32;
        let line = self.line_of(offset);
        Position::new(line, self.units_before(offset) - self.units_before(self.starts[line as usize]))
    }

    pub fn range(&self, span: Span) -> lsp::Range {
        lsp::Range::new(self.position(span.start), self.position(span.end))
    }

    /// A column past the line's end means that end, and one inside a surrogate pair means the pair's start.
    pub fn offset(&self, position: Position) -> u32 {
        let line = self.line(position.line);
        let mut units = 0;
        let found = self.text[line.clone()].char_indices().find(|(_, character)| {
            units += character.len_utf16() as u32;
            units > position.character
        });
        found.map_or(line.end, |(at, _)| line.start + at) as u32
    }

    pub fn span(&self, range: lsp::Range) -> Span {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        Span { start: start.min(end), end: start.max(end) }
    }

    pub fn edit(&self, span: Span, text: impl Into<String>) -> lsp::TextEdit {
        lsp::TextEdit::new(self.range(span), text.into())
    }

    /// The white space that starts the line at `offset`.
    pub fn indentation(&self, offset: u32) -> &'t str {
        let line = &self.text[self.line(self.line_of(offset))];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The ending that new lines should have.
    pub fn ending(&self) -> &'static str {
        if self.text[self.line(0).end..].starts_with("\r\n") { "\r\n" } else { "\n" }
    }

    fn units_before(&self, offset: u32) -> u32 {
        offset - self.wide[..self.wide.partition_point(|&(end, _)| end <= offset)].last().map_or(0, |wide| wide.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_character_has_its_position_and_back() {
        let text = "a😀b\r\né€\rx\n";
        let expected =
            [(0, 0, 0), (1, 0, 1), (5, 0, 3), (6, 0, 4), (8, 1, 0), (10, 1, 1), (13, 1, 2), (14, 2, 0), (16, 3, 0)];
        let lines = Lines::new(text);
        for (offset, line, column) in expected {
            assert_eq!(lines.position(offset), Position::new(line, column));
            assert_eq!(lines.offset(Position::new(line, column)), offset);
        }
    }

    #[test]
    fn positions_that_are_not_there_are_clamped() {
        let lines = Lines::new("a😀\r\nb");
        assert_eq!(lines.offset(Position::new(0, 2)), 1);
        assert_eq!(lines.offset(Position::new(0, u32::MAX)), 5);
        assert_eq!(lines.offset(Position::new(u32::MAX, 0)), 8);
    }
}
