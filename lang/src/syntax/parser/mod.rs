//! The grammar, as chumsky parsers.
//!
//! A parser may fail only on its first tokens. Past them it is committed: it reports what is missing, puts an error
//! node in its place and goes on. So nothing is parsed twice, and chumsky's own errors can be the empty, fast kind.

mod expression;
mod item;
mod operators;
mod statement;
mod terms;

use chumsky::extra::{Full, SimpleState};
use chumsky::input::{InputRef, MapExtra};
use chumsky::prelude::*;

use super::explain::{self, Expected, expected};
use super::token::{Token, Tokens};
use super::{Faults, SyntaxScript};
use crate::diagnostic::Diagnostic;
use crate::script::{Notes, Script};
use crate::source::Span;

type In<'a> = &'a [Token];
type Extra<'a> = Full<EmptyErr, SimpleState<State<'a>>, ()>;
type Rule<'a, T> = Boxed<'a, 'a, In<'a>, T, Extra<'a>>;
type Matched<'a, 'b> = MapExtra<'a, 'b, In<'a>, Extra<'a>>;
type Cursor<'a, 'b> = InputRef<'a, 'b, In<'a>, Extra<'a>>;

trait Parse<'a, T>: Parser<'a, In<'a>, T, Extra<'a>> + Clone + 'a {}
impl<'a, T, P: Parser<'a, In<'a>, T, Extra<'a>> + Clone + 'a> Parse<'a, T> for P {}

pub fn script(tokens: &Tokens, faults: &mut Faults) -> SyntaxScript {
    let items = run(item::items(), tokens, faults).unwrap_or_default();
    Script { items, closing: Notes::default() }
}

fn run<'a, 'text: 'a, T>(parser: impl Parse<'a, T>, tokens: &'a Tokens, faults: &mut Faults<'text>) -> Option<T> {
    let own_faults = Faults { text: faults.text, file: faults.file, found: Vec::new() };
    let mut state = SimpleState(State { tokens, faults: own_faults, last_fault: None });
    let output = parser.then_ignore(just(Token::End)).parse_with_state(&tokens.kinds, &mut state).into_output();
    faults.found.append(&mut state.0.faults.found);
    if output.is_none() && faults.found.is_empty() {
        faults.add(faults.syntax(Span::default(), "this text can't be parsed"));
    }
    output
}

struct State<'a> {
    tokens: &'a Tokens,
    faults: Faults<'a>,
    /// The token at which something was last found missing.
    last_fault: Option<usize>,
}

impl<'a> State<'a> {
    fn text(&self, span: Span) -> &'a str {
        &self.faults.text[span.range()]
    }

    /// The text of the tokens from `start` to `end`. If there are none, the point after the token before.
    fn span(&self, start: usize, end: usize) -> Span {
        let last = if end == 0 { 0 } else { self.tokens.spans[end - 1].end };
        Span { start: if start < end { self.tokens.spans[start].start } else { last }, end: last }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.faults.add(diagnostic);
    }

    fn complain(&mut self, span: Span, message: &str, help: &str) {
        self.report(self.faults.syntax(span, message).help(help));
    }

    /// Reports a slip whose meaning is plain, so that parsing can go on as if it had been `meant`.
    fn correct(&mut self, span: Span, message: &str, meant: &str) {
        self.report(self.faults.syntax(span, message).help(format!("write `{meant}`")).fix(span, meant));
    }

    fn unexpected(&mut self, at: usize, expected: Expected) {
        let (token, span) = (self.tokens.kinds[at], self.tokens.spans[at]);
        let is_reported = token == Token::Error || token.closes() && span.start == span.end;
        if self.last_fault.replace(at) != Some(at) && !is_reported {
            self.report(explain::unexpected(&self.faults, self.tokens, at, expected));
        }
    }
}

fn span_of(matched: &mut Matched) -> Span {
    let tokens = matched.span();
    matched.state().span(tokens.start, tokens.end)
}

fn position(cursor: &Cursor) -> usize {
    *cursor.cursor().inner()
}

/// The tokens that are left. The last is `End`, which no rule takes.
fn rest<'a>(cursor: &mut Cursor<'a, '_>) -> &'a [Token] {
    let at = position(cursor);
    &cursor.state().tokens.kinds[at..]
}

/// Takes one token.
fn take(cursor: &mut Cursor) -> Span {
    let at = position(cursor);
    cursor.skip();
    cursor.state().tokens.spans[at]
}

fn unexpected(cursor: &mut Cursor, expected: Expected) -> Span {
    let at = position(cursor);
    cursor.state().unexpected(at, expected);
    cursor.state().span(at, at)
}

/// Skips whole brackets up to a token that `stops` accepts, or the end of the enclosing bracket.
fn skip_until(cursor: &mut Cursor, stops: impl Fn(Token) -> bool) {
    let mut depth = 0;
    for &token in rest(cursor) {
        if token == Token::End || depth == 0 && (token.closes() || stops(token)) {
            break;
        }
        depth += i32::from(token.opens()) - i32::from(token.closes());
        cursor.skip();
    }
}

fn token<'a>(wanted: Token) -> impl Parse<'a, Span> {
    custom(move |cursor| if rest(cursor)[0] == wanted { Ok(take(cursor)) } else { Err(EmptyErr::default()) })
}

fn flag<'a>(wanted: Token) -> impl Parse<'a, bool> {
    just(wanted).or_not().map(|found| found.is_some())
}

/// Takes nothing, and succeeds if the tokens that are left fit.
fn ahead<'a>(fits: impl Fn(&[Token]) -> bool + Clone + 'a) -> impl Parse<'a, ()> {
    custom(move |cursor| if fits(rest(cursor)) { Ok(()) } else { Err(EmptyErr::default()) })
}

/// Takes nothing, and reports that something is missing.
fn missing<'a>(expected: Expected) -> impl Parse<'a, Span> {
    custom(move |cursor| Ok(unexpected(cursor, expected)))
}

fn expect<'a>(wanted: Token, expected: Expected) -> impl Parse<'a, Span> {
    token(wanted).or(missing(expected))
}

/// Takes the bracket that closes the enclosing one, reporting anything before it.
fn close<'a>(expected: Expected) -> impl Parse<'a, Span> {
    custom(move |cursor| {
        if !rest(cursor)[0].closes() {
            unexpected(cursor, expected);
            skip_until(cursor, |_| false);
        }
        Ok(take(cursor))
    })
}

/// Items between brackets, split by commas or newlines. What is skipped is replaced by `broken`, if that gives one.
fn list<'a, T: 'a>(opener: Token, item: impl Parse<'a, T>, broken: fn(Span) -> Option<T>) -> Rule<'a, Vec<T>> {
    const COMMA: Expected = expected("`,` or the closing bracket", "write a comma between the items of a list");
    let splits = move |token| match token {
        Token::Semicolon => opener == Token::OpenBrace,
        _ => matches!(token, Token::Comma | Token::Newline),
    };
    let items = custom(move |cursor| {
        let mut items = Vec::new();
        while !rest(cursor)[0].closes() {
            items.push(cursor.parse(&item)?);
            if !splits(rest(cursor)[0]) && !rest(cursor)[0].closes() {
                items.extend(broken(unexpected(cursor, COMMA)));
                skip_until(cursor, splits);
            }
            let mut has_comma = false;
            while splits(rest(cursor)[0]) && !(has_comma && rest(cursor)[0] == Token::Comma) {
                has_comma |= rest(cursor)[0] == Token::Comma;
                cursor.skip();
            }
        }
        cursor.skip();
        Ok(items)
    });
    just(opener).ignore_then(items).boxed()
}

/// Statements or members, up to the closing brace or the end of the file. `ends_itself` tells those that need no
/// newline after them.
fn lines<'a, T: 'a>(line: impl Parse<'a, T>, ends_itself: fn(&T) -> bool) -> impl Parse<'a, Vec<T>> {
    custom(move |cursor| {
        let mut lines = Vec::new();
        loop {
            match rest(cursor)[0] {
                Token::Newline | Token::Semicolon => cursor.skip(),
                Token::CloseBrace | Token::End => return Ok(lines),
                _ => {
                    let start = position(cursor);
                    let parsed = cursor.parse(&line)?;
                    let is_broken = cursor.state().last_fault.is_some_and(|at| at >= start);
                    if !rest(cursor)[0].ends_statement() && (is_broken || !ends_itself(&parsed)) {
                        unexpected(cursor, explain::LINE_END);
                        skip_until(cursor, Token::ends_statement);
                    }
                    lines.push(parsed);
                }
            }
        }
    })
}

/// Takes nothing if a `{` is next. Otherwise reports that, and skips to the line's next `{` if it has one.
fn seek_brace<'a>(expected: Expected) -> impl Parse<'a, ()> {
    custom(move |cursor| {
        if rest(cursor)[0] != Token::OpenBrace {
            unexpected(cursor, expected);
            skip_until(cursor, |token| token == Token::OpenBrace || token.ends_statement());
        }
        Ok(())
    })
}
