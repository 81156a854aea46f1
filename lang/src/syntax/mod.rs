//! From text to a syntax tree.
//!
//! The lexer settles strings, the bracket pass makes the brackets balance, and the line pass keeps the newlines that
//! end something. So the parser can always skip to the end of a broken statement, and always gives a tree.

mod brackets;
mod comments;
mod explain;
mod lexemes;
mod lexer;
mod lines;
pub mod literal;
mod parser;
mod token;
mod tree;

use std::borrow::Cow;

pub(crate) use comments::Slot;
pub use lexemes::{Lexeme, LexemeKind, lexemes};
pub use token::is_name;
pub use tree::*;

use crate::diagnostic::{Code, Diagnostic, Location};
use crate::script::{Notes, Script};
use crate::source::{FileId, Span};

/// Spans are 32 bits wide, and a tree takes some tens of times the memory of its text.
pub const MAX_FILE_BYTES: usize = 256 << 20;
/// Words, numbers, signs, comments and line ends. Each node needs one, so this bounds a graph before any is built.
pub const MAX_TOKENS: usize = 1 << 24;
/// Keeps every walk over blocks and declarations shallow.
pub const MAX_BRACKET_DEPTH: usize = crate::script::MAX_NESTING;
/// Keeps every walk over an expression shallow. Each operator of a chain such as `a + b + c` is one level.
pub const MAX_EXPRESSION_DEPTH: u16 = 1000;

/// The help for a script that is too large.
pub(crate) const SPLIT: &str = "split it into files that import each other";

/// Parses a file. Whatever doesn't parse is reported, and stands in the tree as an error node.
///
/// `sift` may take comments out of the list, and gives the text with spaces in their place.
pub(crate) fn parse<'text>(
    text: &'text str,
    file: FileId,
    sift: impl FnOnce(&'text str, &mut Vec<Span>) -> Cow<'text, str>,
) -> (SyntaxScript, Vec<Diagnostic>) {
    let mut faults = Faults { text, file, found: Vec::new() };
    let script = match tokenize(&mut faults) {
        Ok(mut lexed) => {
            let mut script = parser::script(&lexed.tokens, &mut faults);
            let text = sift(text, &mut lexed.comments);
            comments::attach(&mut script, &text, &lexed.comments);
            script
        }
        Err(refusal) => {
            faults.found = vec![*refusal];
            Script { items: Vec::new(), closing: Notes::default() }
        }
    };
    (script, faults.finish())
}

/// Whether `text` is too large, or its brackets too deep, to be parsed.
pub(crate) fn exceeds_limits(text: &str) -> bool {
    tokenize(&mut Faults { text, file: FileId::default(), found: Vec::new() }).is_err()
}

fn tokenize(faults: &mut Faults) -> Result<lexer::Lexed, Box<Diagnostic>> {
    if faults.text.len() > MAX_FILE_BYTES {
        return Err(faults.too_large(format!("this file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    // Taken for a space, it would let a comment run on over the code after it.
    let is_lone = |&(at, _): &(usize, &str)| !matches!(faults.text.as_bytes().get(at + 1), None | Some(b'\r' | b'\n'));
    if let Some((at, _)) = faults.text.match_indices('\r').find(is_lone) {
        let refusal = faults.syntax(Span::new(at..at), "this line ends in a carriage return with no line feed");
        return Err(Box::new(refusal.help("save the file with LF or CRLF line endings")));
    }
    let mut lexed = lexer::lex(faults)?;
    brackets::balance(&mut lexed.tokens, faults)?;
    lines::keep_line_ends(&mut lexed.tokens);
    Ok(lexed)
}

/// The faults found in one text.
struct Faults<'text> {
    text: &'text str,
    file: FileId,
    found: Vec<Diagnostic>,
}

impl Faults<'_> {
    fn error(&self, code: Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, Location::new(self.file, span), message)
    }

    fn syntax(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.error(Code::Syntax, span, message)
    }

    fn too_large(&self, message: String) -> Box<Diagnostic> {
        Box::new(self.error(Code::LimitExceeded, Span::default(), message).help(SPLIT))
    }

    fn too_deep(&self, span: Span) -> Box<Diagnostic> {
        let message = format!("brackets are nested more than {MAX_BRACKET_DEPTH} deep");
        Box::new(self.error(Code::LimitExceeded, span, message).help("move the inner part into a function or a `let`"))
    }

    fn add(&mut self, diagnostic: Diagnostic) {
        self.found.push(diagnostic);
    }

    /// The faults in written order. Of a line's faults of grammar only the first found is kept: it causes the rest.
    fn finish(self) -> Vec<Diagnostic> {
        if self.found.is_empty() {
            return self.found;
        }
        let line_ends: Vec<usize> = self.text.match_indices('\n').map(|(at, _)| at).collect();
        let mut has_fault = vec![false; line_ends.len() + 1];
        let mut found = self.found;
        found.retain(|fault| {
            let line = line_ends.partition_point(|&end| end < fault.location.span.start as usize);
            !std::mem::replace(&mut has_fault[line], true) || fault.code == Code::InvalidLiteral
        });
        found.sort_by_key(|fault| fault.location.span.start);
        found
    }
}
