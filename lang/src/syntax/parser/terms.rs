//! Names, paths, types and the other small pieces that several rules share.

use super::*;
use crate::diagnostic::Code;
use crate::script::{History, Ident, MessagePattern, Name, Path, Target, TypeName, TypeNameKind, normal_name};
use crate::syntax::literal::{self, LiteralFault};

impl State<'_> {
    pub(super) fn ident(&self, span: Span) -> Ident {
        Ident { name: normal_name(self.text(span)), span }
    }

    pub(super) fn bad_literal(&mut self, start: u32, fault: LiteralFault) {
        let span = Span { start: start + fault.range.start as u32, end: start + fault.range.end as u32 };
        self.report(self.faults.error(Code::InvalidLiteral, span, fault.message).help(fault.help));
    }

    /// The text of a string token between its quotes or braces, and its spelling if that isn't the plainest.
    pub(super) fn piece(&mut self, span: Span) -> (Name, Option<&str>) {
        let written = self.text(span).get(1..).unwrap_or_default();
        let written = written.strip_suffix(['"', '{']).unwrap_or(written);
        match literal::unescape(written) {
            Ok(text) => (text, Some(written).filter(|written| !literal::is_plainest(written))),
            Err(fault) => {
                self.bad_literal(span.start + 1, fault);
                (Name::default(), None)
            }
        }
    }
}

pub fn name<'a>() -> impl Parse<'a, Ident> {
    custom(|cursor| {
        if !rest(cursor)[0].is_name() {
            return Err(EmptyErr::default());
        }
        let span = take(cursor);
        Ok(cursor.state().ident(span))
    })
}

/// A name, a reserved word taken as one, or else an empty name.
pub fn required_name<'a>() -> impl Parse<'a, Ident> {
    custom(|cursor| {
        let next = rest(cursor);
        let mut span = Span::default();
        if !next[0].is_name() {
            span = unexpected(cursor, explain::NAME);
        }
        if next[0].is_name() || next[0].is_reserved() && !next[1].is_name() {
            span = take(cursor);
        }
        Ok(cursor.state().ident(span))
    })
}

pub fn path<'a>() -> Rule<'a, Path> {
    let first = required_name().map(|first| Path(smallvec::smallvec![first]));
    let part = just(Token::Dot).ignore_then(required_name());
    first
        .foldl(part.repeated(), |mut path, part| {
            path.0.push(part);
            path
        })
        .boxed()
}

/// A string with no holes, such as a test's name.
pub fn plain_string<'a>() -> impl Parse<'a, Name> {
    token(Token::String).validate(|span, matched: &mut Matched, _| matched.state().piece(span).0)
}

pub fn bindings<'a>() -> Rule<'a, Vec<Ident>> {
    list(Token::OpenParen, required_name(), |_| None)
}

pub fn message_pattern<'a>() -> Rule<'a, MessagePattern> {
    let bindings = bindings().or_not().map(Option::unwrap_or_default);
    path().then(bindings).map(|(message, bindings)| MessagePattern { message, bindings }).boxed()
}

pub fn target<'a>() -> Rule<'a, Target> {
    const HISTORY: Expected = expected("`history`", "write `-> Target deep history`");
    let history = || {
        let deep = just(Token::Deep).then(expect(Token::History, HISTORY)).to(History::Deep);
        deep.or(just(Token::History).to(History::Shallow))
    };
    let is_misplaced = |next: &[Token]| {
        matches!(next, [Token::History, Token::Name, ..] | [Token::Deep, Token::History, Token::Name, ..])
    };
    let misplaced = ahead(is_misplaced).then(history()).validate(|_, matched: &mut Matched, _| {
        let span = span_of(matched);
        matched.state().complain(span, "`history` comes after the target", "write `-> Target history`");
    });
    let target = path().then(history().or(empty().to(History::None))).map(|(state, history)| Target { state, history });
    misplaced.or_not().ignore_then(target).boxed()
}

pub fn type_name<'a>() -> Rule<'a, TypeName> {
    const TYPE: Expected = expected("a type", "types look like `int`, `[string]`, `{string: int}` and `Entity?`");
    const LIST: Expected = expected("`]`", "a list type is written `[T]`, and a map type `{K: V}`");
    const MAP: Expected = expected("a map type", "a map type is written `{K: V}`");
    let spanned = |kind, matched: &mut Matched| TypeName { kind, span: span_of(matched) };
    recursive(|inner| {
        let inner = inner.map(Box::new);
        let named = ahead(|next| next[0].is_name()).ignore_then(path()).map(TypeNameKind::Named);
        let weak = ahead(|next| next[0] == Token::Weak && next[1].is_name())
            .ignore_then(just(Token::Weak))
            .ignore_then(named.clone().map_with(spanned))
            .map(|shared| TypeNameKind::Weak(Box::new(shared)));
        let list = inner.clone().delimited_by(just(Token::OpenBracket), close(LIST)).map(TypeNameKind::List);
        let map = (inner.clone().then_ignore(expect(Token::Colon, MAP)).then(inner))
            .delimited_by(just(Token::OpenBrace), close(MAP))
            .map(|(key, value)| TypeNameKind::Map(key, value));
        choice((weak, named, list, map, missing(TYPE).to(TypeNameKind::Error)))
            .map_with(spanned)
            .then(flag(Token::Question))
            .map_with(move |(ty, is_optional), matched| match is_optional {
                true => spanned(TypeNameKind::Optional(Box::new(ty)), matched),
                false => ty,
            })
    })
    .boxed()
}
