//! From characters to tokens. Logos finds the plain ones; strings nest, so they are followed here.

use logos::Logos;

use super::token::{Token, Tokens};
use super::{Faults, MAX_BRACKET_DEPTH, MAX_TOKENS};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub struct Lexed {
    pub tokens: Tokens,
    pub comments: Vec<Span>,
}

type Refusable<T> = Result<T, Box<Diagnostic>>;

pub fn lex(faults: &mut Faults) -> Refusable<Lexed> {
    let text = faults.text;
    let mut lexer = Lexer { inner: Token::lexer(text), text, faults, tokens: Tokens::default(), comments: Vec::new() };
    while let Some((token, span)) = lexer.next() {
        if token != Token::String {
            lexer.tokens.push(token, span);
        } else if !lexer.string(span.start as usize, 0)? {
            lexer.unclosed_string(span);
        }
    }
    if lexer.is_over_limit() {
        return Err(lexer.faults.too_large(format!("this file has more than {MAX_TOKENS} words, signs and lines")));
    }
    lexer.tokens.push(Token::End, Span::new(text.len()..text.len()));
    Ok(Lexed { tokens: lexer.tokens, comments: lexer.comments })
}

struct Lexer<'text, 'faults> {
    inner: logos::Lexer<'text, Token>,
    text: &'text str,
    faults: &'faults mut Faults<'text>,
    tokens: Tokens,
    comments: Vec<Span>,
}

/// How the code in a string's hole ended.
enum HoleEnd {
    Brace(usize),
    /// The quote that was meant to end the string.
    Quote(usize),
    Line(usize),
}

impl<'text> Lexer<'text, '_> {
    fn position(&self) -> usize {
        self.inner.span().end
    }

    fn move_to(&mut self, position: usize) {
        self.inner = Token::lexer(self.text);
        self.inner.bump(position);
    }

    fn rest_of_line(&self) -> &'text str {
        let rest = self.inner.remainder();
        rest[..rest.find('\n').unwrap_or(rest.len())].trim_end()
    }

    fn is_over_limit(&self) -> bool {
        self.tokens.kinds.len() + self.comments.len() > MAX_TOKENS
    }

    /// The next token that isn't a comment.
    fn next(&mut self) -> Option<(Token, Span)> {
        loop {
            if self.is_over_limit() {
                return None;
            }
            let found = self.inner.next()?;
            let token = match found {
                Ok(Token::LineComment) => {
                    self.inner.bump(self.rest_of_line().len());
                    self.comments.push(Span::new(self.inner.span()));
                    continue;
                }
                Ok(Token::BlockComment) => {
                    if !self.block_comment() {
                        continue;
                    }
                    Token::Newline
                }
                Ok(Token::ForeignOperator) => self.foreign_operator(),
                Ok(word) if word <= Token::Xor && self.extend_name() => Token::Name,
                Ok(token) => token,
                Err(()) => match self.other_character() {
                    Some(token) => token,
                    None => continue,
                },
            };
            return Some((token, Span::new(self.inner.span())));
        }
    }

    /// Takes the rest of a name that isn't all ASCII.
    fn extend_name(&mut self) -> bool {
        let rest = self.inner.remainder();
        if rest.as_bytes().first().is_none_or(u8::is_ascii) {
            return false;
        }
        let length = name_length(rest);
        self.inner.bump(length);
        length > 0
    }

    /// Says whether the comment spans lines, in which case it ends one.
    fn block_comment(&mut self) -> bool {
        let rest = self.inner.remainder();
        let length = rest.find("*/").map(|at| at + 2).unwrap_or_else(|| {
            let fault = self.faults.syntax(Span::new(self.inner.span()), "this comment is never closed");
            self.faults.add(fault.help("end it with `*/`"));
            rest.len()
        });
        self.inner.bump(length);
        self.comments.push(Span::new(self.inner.span()));
        rest[..length].contains('\n')
    }

    fn foreign_operator(&mut self) -> Token {
        let (written, span) = (self.inner.slice(), Span::new(self.inner.span()));
        let (token, spelling) = match written {
            "&&" => (Token::And, "and"),
            "||" => (Token::Or, "or"),
            "!" => (Token::Not, "not "),
            "===" => (Token::Equal, "=="),
            "!==" | "~=" => (Token::NotEqual, "!="),
            "**" => (Token::Caret, "^"),
            "::" => (Token::Dot, "."),
            ":=" => (Token::Assign, "="),
            _ => (Token::Error, " += 1"),
        };
        let fault = self.faults.syntax(span, format!("Versa has no `{written}`"));
        self.faults.add(fault.help(format!("write `{}`", spelling.trim())).fix(span, spelling));
        token
    }

    /// A character that starts none of the ASCII tokens.
    fn other_character(&mut self) -> Option<Token> {
        let start = self.inner.span().start;
        let character = self.text[start..].chars().next()?;
        self.inner.bump((start + character.len_utf8()).saturating_sub(self.position()));
        if unicode_ident::is_xid_start(character) {
            self.inner.bump(name_length(self.inner.remainder()));
            return Some(Token::Name);
        }
        let span = Span::new(self.inner.span());
        let closing_quote = match character {
            '\'' | '`' => Some(character),
            '“' => Some('”'),
            '‘' => Some('’'),
            _ => None,
        };
        // A slip is short, and looking no further keeps a long line of stray quotes linear.
        let rest = &self.inner.remainder()[..self.inner.remainder().floor_char_boundary(1000)];
        if let Some(quote) = closing_quote
            && let Some(length) = rest.find([quote, '\n']).filter(|&at| rest[at..].starts_with(quote))
        {
            self.inner.bump(length + quote.len_utf8());
            let span = Span::new(self.inner.span());
            let fault = self.faults.syntax(span, "a string is written in straight double quotes");
            let quoted = format!("\"{}\"", rest[..length].replace('"', "\\\""));
            self.faults.add(fault.help(format!("write `{quoted}`")).fix(span, quoted));
            return Some(Token::Error);
        }
        if character == '#' {
            self.inner.bump(self.rest_of_line().len());
            let fault = self.faults.syntax(span, "`#` doesn't start a comment");
            self.faults.add(fault.help("write `//`").fix(span, "//"));
            return None;
        }
        let code = character as u32;
        if character.is_whitespace() {
            let fault = self.faults.syntax(span, format!("U+{code:04X} looks like a space but isn't one"));
            self.faults.add(fault.help("write a plain space").fix(span, " "));
            return None;
        }
        let message = format!("the character `{}` (U+{code:04X}) has no meaning here", character.escape_debug());
        self.faults.add(self.faults.syntax(span, message).help("remove it, or put it in a string"));
        Some(Token::Error)
    }

    /// Lexes the string whose quote is at `start`, and says whether it is closed.
    fn string(&mut self, mut start: usize, depth: usize) -> Refusable<bool> {
        if depth > MAX_BRACKET_DEPTH {
            return Err(self.faults.too_deep(Span::new(start..start + 1)));
        }
        let (mut before_hole, mut last) = (Token::TextStart, Token::String);
        loop {
            let (end, stop) = piece_end(self.text.as_bytes(), start + 1);
            self.move_to(end);
            if stop != Some(b'{') {
                self.tokens.push(last, Span::new(start..end));
                return Ok(stop.is_some());
            }
            self.tokens.push(before_hole, Span::new(start..end));
            (before_hole, last) = (Token::TextMiddle, Token::TextEnd);
            let rest = match self.hole(depth)? {
                HoleEnd::Brace(at) => {
                    start = at;
                    continue;
                }
                HoleEnd::Quote(at) => at + 1,
                HoleEnd::Line(at) => at,
            };
            let brace = Span::new(end - 1..end);
            let fault = self.faults.syntax(brace, "this `{` starts a hole in the string, which is never closed");
            self.faults.add(fault.help("close the hole with `}`, or write `{{` for a brace").fix(brace, "{{"));
            self.tokens.push(Token::TextEnd, Span::new(rest..rest));
            self.move_to(rest);
            return Ok(true);
        }
    }

    /// Lexes the code in a hole. Its brackets are made to balance here, so that no fault leaves the string.
    fn hole(&mut self, depth: usize) -> Refusable<HoleEnd> {
        let mut open: Vec<(Token, Span)> = Vec::new();
        let end = loop {
            let Some((mut token, mut span)) = self.next() else { break HoleEnd::Line(self.position()) };
            let start = span.start as usize;
            match token {
                Token::Newline => break HoleEnd::Line(start),
                Token::CloseBrace if open.iter().all(|&(opener, _)| opener != Token::OpenBrace) => {
                    break HoleEnd::Brace(start);
                }
                Token::String => {
                    let (token_count, fault_count) = (self.tokens.kinds.len(), self.faults.found.len());
                    if self.string(start, depth + open.len() + 1)? {
                        continue;
                    }
                    self.tokens.kinds.truncate(token_count);
                    self.tokens.spans.truncate(token_count);
                    self.faults.found.truncate(fault_count);
                    break HoleEnd::Quote(start);
                }
                Token::Colon if open.is_empty() && self.inner.remainder().starts_with('.') => {
                    self.inner.bump(1 + self.inner.remainder()[1..].bytes().take_while(u8::is_ascii_digit).count());
                    (token, span) = (Token::Decimals, Span::new(self.inner.span()));
                }
                _ if token.opens() && open.len() > MAX_BRACKET_DEPTH => return Err(self.faults.too_deep(span)),
                _ if token.opens() => open.push((token, span)),
                _ if token.closes() && open.pop_if(|(opener, _)| opener.closer() == token).is_none() => {
                    self.faults.add(super::brackets::unopened(self.faults, span));
                    token = Token::Error;
                }
                _ => {}
            }
            self.tokens.push(token, span);
        };
        let (HoleEnd::Brace(at) | HoleEnd::Quote(at) | HoleEnd::Line(at)) = end;
        self.comments.pop_if(|comment| comment.start as usize >= at);
        for (opener, span) in open.into_iter().rev() {
            if matches!(end, HoleEnd::Brace(_)) {
                self.faults.add(super::brackets::unclosed(self.faults, span, at as u32));
            }
            self.tokens.push(opener.closer(), Span::new(at..at));
        }
        Ok(end)
    }

    fn unclosed_string(&mut self, quote: Span) {
        let fault = self.faults.syntax(quote, "this string is never closed");
        self.faults.add(fault.help("end it with `\"` on the same line; write `\\n` for a line break inside it"));
    }
}

fn name_length(text: &str) -> usize {
    text.find(|character| !unicode_ident::is_xid_continue(character)).unwrap_or(text.len())
}

/// Where a string's fixed text ends, just past the quote or brace that ends it, if one does.
pub fn piece_end(bytes: &[u8], mut at: usize) -> (usize, Option<u8>) {
    loop {
        match bytes[at..] {
            [] | [b'\n', ..] | [b'\r', b'\n', ..] => return (at, None),
            [b'\\', b'u', b'{', ..] => at += 3,
            [b'\\', b'\\' | b'"', ..] | [b'{', b'{', ..] => at += 2,
            [stop @ (b'"' | b'{'), ..] => return (at + 1, Some(stop)),
            _ => at += 1,
        }
    }
}
