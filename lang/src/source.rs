//! Files and places in them.

use std::ops::Range;
use std::sync::OnceLock;

/// A file's index in its project.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

impl FileId {
    /// Where the host's declarations are said to be. No project has such a file.
    pub const HOST: FileId = FileId(u32::MAX);
}

/// A range of bytes in a file's text. It is empty in a script that was read from a graph file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Span {
        Span { start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The span from the start of this one to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }
}

/// A file as messages show it.
#[derive(Debug)]
pub struct SourceFile {
    /// The path as the user would write it.
    pub name: String,
    /// The text that spans index, without a byte-order mark. A graph file has none.
    pub text: Option<String>,
    line_starts: OnceLock<Vec<u32>>,
}

/// A line and a column, both from 1. Columns count Unicode scalar values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: Option<String>) -> SourceFile {
        SourceFile { name: name.into(), text, line_starts: OnceLock::new() }
    }

    /// Where the byte at `offset` is, if this file is text.
    pub fn line_column(&self, offset: u32) -> Option<LineColumn> {
        let text = self.text.as_deref()?;
        let starts = self.line_starts(text);
        let line = starts.partition_point(|&start| start <= offset);
        let before = text.get(starts[line - 1] as usize..offset as usize).unwrap_or_default();
        Some(LineColumn { line: line as u32, column: before.chars().count() as u32 + 1 })
    }

    /// The bytes of a line, counted from 1, with its line ending.
    pub fn line_range(&self, line: u32) -> Option<Range<usize>> {
        let text = self.text.as_deref()?;
        let starts = self.line_starts(text);
        let start = *starts.get(line.checked_sub(1)? as usize)? as usize;
        Some(start..starts.get(line as usize).map_or(text.len(), |&next| next as usize))
    }

    fn line_starts(&self, text: &str) -> &[u32] {
        self.line_starts
            .get_or_init(|| std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect())
    }
}
