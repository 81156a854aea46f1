//! The text in coarse pieces, for tools that colour it or look around a cursor.

use super::token::Token;
use super::{Faults, MAX_FILE_BYTES, lexer};
use crate::source::{FileId, Span};

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub kind: LexemeKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Name,
    /// A word that is a keyword in some positions, and a name in the others.
    Unreserved,
    Reserved,
    Number,
    /// A string, or a piece of one up to, between or after its holes.
    String,
    Comment,
    Newline,
    Punctuation,
}

/// The pieces in written order. A text past the lexer's limits has none.
pub fn lexemes(text: &str) -> Vec<Lexeme> {
    let mut faults = Faults { text, file: FileId::default(), found: Vec::new() };
    let Some(lexed) = (text.len() <= MAX_FILE_BYTES).then(|| lexer::lex(&mut faults).ok()).flatten() else {
        return Vec::new();
    };
    let tokens = lexed.tokens.kinds.iter().zip(lexed.tokens.spans);
    // A comment of several lines is also a token that ends one.
    let mut lexemes: Vec<Lexeme> = tokens
        .filter(|(token, span)| span.start < span.end && (**token != Token::Newline || span.end - span.start == 1))
        .map(|(&token, span)| Lexeme { kind: kind(token), span })
        .chain(lexed.comments.into_iter().map(|span| Lexeme { kind: LexemeKind::Comment, span }))
        .collect();
    lexemes.sort_by_key(|lexeme| lexeme.span.start);
    lexemes
}

fn kind(token: Token) -> LexemeKind {
    use Token::*;
    match token {
        Name | Underscore | ForeignElseIf | ForeignFn | ForeignBehaviour => LexemeKind::Name,
        _ if token.is_name() => LexemeKind::Unreserved,
        _ if token.is_reserved() => LexemeKind::Reserved,
        Number => LexemeKind::Number,
        String | TextStart | TextMiddle | TextEnd | Decimals => LexemeKind::String,
        Newline => LexemeKind::Newline,
        _ => LexemeKind::Punctuation,
    }
}
