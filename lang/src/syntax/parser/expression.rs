//! Expressions.

use super::operators::operators;
use super::terms::{name, path, required_name};
use super::*;
use crate::graph::{NodeKind, TextPart};
use crate::script::{Constant, Ident, Literal, TypeName};
use crate::syntax::literal::{self, LiteralFault};
use crate::syntax::{Expr, ExprKind, Lookup};

pub fn expression<'a>(type_name: Rule<'a, TypeName>) -> Rule<'a, Expr> {
    recursive(|expression| {
        let expression = expression.boxed();
        let arguments = arguments(expression.clone());
        let atom = atom(expression.clone(), arguments.clone());
        let operand = atom.foldl_with(suffix(expression, arguments).repeated(), |receiver, suffix, matched| {
            let (kind, mut operands) = suffix;
            operands.insert(0, receiver);
            operation((kind, operands), matched)
        });
        operators(operand, type_name)
    })
    .boxed()
}

/// The condition of an `if` or a loop, where `=` is surely meant as `==`.
pub fn condition<'a>(expression: Rule<'a, Expr>) -> Rule<'a, Expr> {
    let assignment = token(Token::Assign).then(expression.clone());
    let checked = |(left, assignment): (Expr, Option<(Span, Expr)>), matched: &mut Matched, _: &mut _| {
        let Some((operator, right)) = assignment else { return left };
        matched.state().correct(operator, "`=` assigns, and a condition has to compare", "==");
        operation((NodeKind::Error, vec![left, right]), matched)
    };
    expression.then(assignment.or_not()).validate(checked).boxed()
}

/// The `name:` of a named argument.
pub fn argument_name<'a>() -> impl Parse<'a, Ident> {
    let equals = token(Token::Assign).validate(|span, matched: &mut Matched, _| {
        matched.state().correct(span, "a named argument is written `name: value`", ":");
        span
    });
    let is_named = |next: &[Token]| next[0] <= Token::Xor && matches!(next[1], Token::Colon | Token::Assign);
    ahead(is_named).ignore_then(required_name()).then_ignore(token(Token::Colon).or(equals))
}

pub fn arguments<'a>(expression: Rule<'a, Expr>) -> Rule<'a, Vec<Expr>> {
    let argument = group((argument_name().or_not(), flag(Token::Ref), expression)).map(|(name, by_ref, value)| Expr {
        name: name.map(Box::new),
        by_ref,
        ..value
    });
    list(Token::OpenParen, argument, |span| Some(Expr::error(span)))
}

type Operation = (NodeKind, Vec<Expr>);

fn operation((kind, operands): Operation, matched: &mut Matched) -> Expr {
    let span = span_of(matched);
    matched.state().operation(kind, operands, span)
}

/// What follows a receiver, with the operands after that one.
fn suffix<'a>(expression: Rule<'a, Expr>, arguments: Rule<'a, Vec<Expr>>) -> impl Parse<'a, Operation> {
    const INDEX: Expected = expected("`]`", "an index is one value, as in `items[0]`");
    let dot = just(Token::Dot).to(false).or(just(Token::OptionalDot).to(true));
    let member =
        group((dot, required_name(), arguments.clone().or_not())).map(|(optional, name, arguments)| match arguments {
            _ if name.name.is_empty() => (NodeKind::Error, Vec::new()),
            Some(arguments) => (NodeKind::Method { method: name, optional }, arguments),
            None => (NodeKind::Field { field: name, optional }, Vec::new()),
        });
    let index = expression.delimited_by(just(Token::OpenBracket), close(INDEX));
    let call = arguments.validate(|arguments, matched: &mut Matched, _| {
        let span = span_of(matched);
        let help = "call a function by its name, or write the operator that is missing";
        matched.state().complain(span, "only a function or a method can be called", help);
        (NodeKind::Error, arguments)
    });
    ahead(|next| matches!(next[0], Token::Dot | Token::OptionalDot | Token::OpenBracket | Token::OpenParen))
        .ignore_then(choice((member, index.map(|index| (NodeKind::Index, vec![index])), call)).boxed())
}

fn atom<'a>(expression: Rule<'a, Expr>, arguments: Rule<'a, Vec<Expr>>) -> impl Parse<'a, Expr> {
    let call = name().then(arguments.clone()).map(|(function, arguments)| (NodeKind::Call { function }, arguments));
    let elements = list(Token::OpenBracket, expression.clone(), |span| Some(Expr::error(span)));
    let operations = choice((
        call,
        just(Token::This).map(|_| (NodeKind::This, Vec::new())),
        text(expression.clone()),
        elements.map(|elements| (NodeKind::List, elements)),
        map(expression.clone()),
        spawn(expression.clone(), arguments),
    ));
    let lookup = just(Token::Dollar).ignore_then(flag(Token::Dot)).then(required_name());
    let sigil = lookup.map_with(|(is_outside, ident), matched| match ident.name.is_empty() {
        true => Expr::error(span_of(matched)),
        false => {
            let lookup = if is_outside { Lookup::Outside } else { Lookup::Body };
            Expr::new(ExprKind::Name(ident.name, lookup), Vec::new(), span_of(matched))
        }
    });
    let others = choice((
        operations.map_with(operation),
        parenthesized(expression.clone()),
        select(expression),
        sigil,
        token(Token::Error).or(missing(explain::VALUE)).map(Expr::error),
    ));
    leaf().or(others.boxed())
}

/// An expression of one token.
fn leaf<'a>() -> impl Parse<'a, Expr> {
    custom(|cursor| {
        let (next, at) = (rest(cursor), position(cursor));
        let state = cursor.state();
        let span = state.tokens.spans[at];
        let constant = |value| ExprKind::Constant(Literal { value, spelling: None });
        let kind = match next[0] {
            Token::Underscore => ExprKind::Missing,
            word if word.is_name() && next[1] != Token::OpenParen => {
                ExprKind::Name(state.ident(span).name, Lookup::Scope)
            }
            Token::True | Token::False => constant(Constant::Bool(next[0] == Token::True)),
            Token::None => constant(Constant::None),
            Token::Number => literal::number(state.text(span)).map(ExprKind::Constant).unwrap_or_else(|fault| {
                state.bad_literal(span.start, fault);
                ExprKind::Operation(NodeKind::Error)
            }),
            Token::String => {
                let written = state.text(span);
                let (text, spelling) = state.piece(span);
                ExprKind::Constant(Literal {
                    value: Constant::String(text),
                    spelling: spelling.map(|_| written.into()),
                })
            }
            _ => return Err(EmptyErr::default()),
        };
        cursor.skip();
        Ok(Expr::new(kind, Vec::new(), span))
    })
}

fn parenthesized<'a>(expression: Rule<'a, Expr>) -> impl Parse<'a, Expr> {
    list(Token::OpenParen, condition(expression), |span| Some(Expr::error(span))).validate(|mut values, matched, _| {
        let outer = span_of(matched);
        if values.iter().any(Expr::is_error) {
            return operation((NodeKind::Error, values), matched);
        }
        if values.len() > 1 {
            return Expr::new(ExprKind::Tuple, values, outer);
        }
        let Some(value) = values.pop() else {
            matched.state().complain(outer, "these parentheses hold no value", "write a value, or remove them");
            return Expr::error(outer);
        };
        Expr { parentheses: value.parentheses + 1, outer, ..value }
    })
}

fn map<'a>(expression: Rule<'a, Expr>) -> impl Parse<'a, Operation> {
    const COLON: Expected = expected("`:`", "a map is written `{key: value}`");
    let line = || just(Token::Newline).or_not();
    let empty_map = group((just(Token::OpenBrace), just(Token::Colon), line(), just(Token::CloseBrace)));
    let entry = expression.clone().then_ignore(group((line(), expect(Token::Colon, COLON), line()))).then(expression);
    let entries = list(Token::OpenBrace, entry, |_| None).validate(|entries, matched, _| {
        if entries.is_empty() {
            let span = span_of(matched);
            let help = "write a value before the block, or `{:}` for an empty map";
            matched.state().complain(span, "expected a value, found an empty pair of braces", help);
            return (NodeKind::Error, Vec::new());
        }
        (NodeKind::Map, entries.into_iter().flat_map(<[Expr; 2]>::from).collect())
    });
    empty_map.map(|_| (NodeKind::Map, Vec::new())).or(entries)
}

fn spawn<'a>(expression: Rule<'a, Expr>, arguments: Rule<'a, Vec<Expr>>) -> impl Parse<'a, Operation> {
    let entity = just(Token::On).ignore_then(expression);
    group((just(Token::Spawn), path(), arguments.or_not(), entity.or_not())).map(|(_, machine, arguments, entity)| {
        let kind = NodeKind::Spawn { machine: Box::new(machine), on: entity.is_some() };
        (kind, arguments.into_iter().flatten().chain(entity).collect())
    })
}

fn select<'a>(expression: Rule<'a, Expr>) -> impl Parse<'a, Expr> {
    const HELP: &str = "as a value, `if` is written `if c { a } else { b }`, with one expression in each branch";
    let end = just(Token::Newline).or_not().then(close(expected("`}`", HELP)));
    let branch = expression.clone().delimited_by(just(Token::OpenBrace), end);
    let branch = branch.or(missing(expected("`{`", HELP)).map(Expr::error)).boxed();
    recursive(|select| {
        let otherwise = just(Token::Else).ignore_then(select.or(branch.clone()));
        let otherwise = otherwise.or(missing(expected("`else`", HELP)).map(Expr::error));
        just(Token::If)
            .ignore_then(group((condition(expression), branch, otherwise)))
            .map_with(|operands, matched| operation((NodeKind::Select, <[Expr; 3]>::from(operands).into()), matched))
    })
}

/// A string with holes.
fn text<'a>(expression: Rule<'a, Expr>) -> impl Parse<'a, Operation> {
    const HOLE_END: Expected = expected(
        "`}`",
        "a hole holds one value, as in `{hp}` or `{speed:.2}`; `pad_start` gives a width, and `{{` a brace",
    );
    let fixed = |cursor: &mut Cursor| {
        let span = take(cursor);
        let (text, spelling) = cursor.state().piece(span);
        (!text.is_empty()).then(|| TextPart::Fixed { text, spelling: spelling.map(Into::into) })
    };
    let pieces = custom(move |cursor| {
        let (mut parts, mut holes) = (Vec::new(), Vec::new());
        while rest(cursor)[0] != Token::TextEnd {
            parts.extend(fixed(cursor));
            holes.push(cursor.parse(&expression)?);
            let decimals = if rest(cursor)[0] == Token::Decimals { decimals(cursor) } else { None };
            parts.push(TextPart::Hole { decimals });
            if !matches!(rest(cursor)[0], Token::TextMiddle | Token::TextEnd) {
                unexpected(cursor, HOLE_END);
                skip_until(cursor, |token| token == Token::TextMiddle);
            }
        }
        parts.extend(fixed(cursor));
        Ok((NodeKind::Text(parts), holes))
    });
    ahead(|next| next[0] == Token::TextStart).ignore_then(pieces)
}

fn decimals(cursor: &mut Cursor) -> Option<u8> {
    let span = take(cursor);
    let written = cursor.state().text(span);
    let decimals = written[2..].parse().ok();
    if decimals.is_none() {
        let message = format!("`{written}` is not a number of decimals");
        let fault = LiteralFault { range: 0..written.len(), message, help: "write from `:.0` to `:.255`" };
        cursor.state().bad_literal(span.start, fault);
    }
    decimals
}
