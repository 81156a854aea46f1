//! Statements and blocks.

use super::expression::{arguments, condition};
use super::terms::{bindings, message_pattern, name, path, plain_string, required_name, target};
use super::*;
use crate::graph::{CustomNode, NodeKind, Output, Receiver};
use crate::script::{BinaryOp, Ident, TypeName};
use crate::syntax::{Action, Block, Expr, ExprKind, Statement, StatementKind};

pub const IN: Expected = expected("`in`", "write `for x in xs`, `for i in 0..n` or `during t in 0..1`");
pub const SPAN: Expected = expected("`..`", "a span of time is written `from..to`");
pub const EQUALS: Expected = expected("`=`", "give it a value, as in `name = 1`");
pub const BRACE: Expected = expected("`{`", "a block is always written in braces");

/// The rules that statements are made of.
struct Parts<'a> {
    expression: Rule<'a, Expr>,
    condition: Rule<'a, Expr>,
    type_name: Rule<'a, TypeName>,
    block: Rule<'a, Block>,
}

pub fn block<'a>(expression: Rule<'a, Expr>, type_name: Rule<'a, TypeName>) -> Rule<'a, Block> {
    recursive(|block| {
        let parts = Parts { condition: condition(expression.clone()), expression, type_name, block: block.boxed() };
        let statement = statement(&parts).map_with(|kind, matched| Statement {
            kind,
            span: span_of(matched),
            notes: Notes::default(),
        });
        let written = lines(statement, ends_itself).delimited_by(just(Token::OpenBrace), just(Token::CloseBrace));
        let absent = empty().map_with(|(), matched| {
            let span = span_of(matched);
            vec![Statement { kind: broken(span), span, notes: Notes::default() }]
        });
        let block = written.or(absent).map_with(|statements, matched| Block {
            statements,
            span: span_of(matched),
            ..Block::default()
        });
        seek_brace(BRACE).ignore_then(block)
    })
    .boxed()
}

fn broken(span: Span) -> StatementKind {
    StatementKind::Action(Action::new(NodeKind::Error, Vec::new(), span))
}

fn ends_itself(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Action(action) => !action.blocks.is_empty() && !matches!(action.kind, NodeKind::DoWhile),
        StatementKind::Wire { .. } | StatementKind::Bare(_) | StatementKind::Jump { .. } => false,
        _ => true,
    }
}

/// Picks the rule by the first tokens. An unreserved word starts its statement only when what follows fits.
fn statement<'a>(parts: &Parts<'a>) -> impl Parse<'a, StatementKind> + use<'a> {
    let (local, wire, branches) = (local(parts), wire(parts), branches(parts));
    let (loops, matching, custom_node) = (loops(parts), matching(parts), custom_node(parts));
    let (simple, flow, plain) = (simple(parts), flow(parts), assignment_or_call(parts));
    custom(move |cursor| {
        use Token::*;
        let rule = match *rest(cursor) {
            [first, Assign, ..] if first.is_reserved() && !matches!(first, This | True | False | None) => {
                return Ok(no_statement(cursor));
            }
            [Let | Var | Const, ..] => &local,
            [If, ..] => &branches,
            [For | While | Do, ..] => &loops,
            [During, name, In, ..] if name.is_name() => &loops,
            [Match, ..] => &matching,
            [Break | Continue | Return | Wait | Send | Arrow, ..] => &simple,
            [Wire, name, Assign | Colon, ..] if name.is_name() => &wire,
            [Goto, ..] | [Sequence | Loose, OpenBrace, ..] => &flow,
            [Label, name, Colon, ..] if name.is_name() => &flow,
            [Visit, name, end, ..] if name.is_name() && end.ends_statement() => &flow,
            [Node, String, ..] => &custom_node,
            [This | Spawn | True | False | None | Not | Minus | Tilde | Dollar, ..] => &plain,
            [OpenParen | OpenBracket | Number | String | TextStart, ..] => &plain,
            [first, ..] if first.is_name() => &plain,
            _ => return Ok(no_statement(cursor)),
        };
        cursor.parse(rule)
    })
}

fn no_statement(cursor: &mut Cursor) -> StatementKind {
    broken(unexpected(cursor, explain::STATEMENT))
}

fn outputs(names: impl IntoIterator<Item = Ident>, changeable: bool) -> Vec<Output> {
    let output = |name: Ident| Output { name: Some(name).filter(|name| !matches!(&*name.name, "_" | "")), changeable };
    names.into_iter().map(output).collect()
}

fn action((kind, inputs, names): (NodeKind, Vec<Expr>, Vec<Ident>), matched: &mut Matched) -> Action {
    Action { outputs: outputs(names, false), ..Action::new(kind, inputs, span_of(matched)) }
}

fn with_block((action, block): (Action, Block)) -> Action {
    Action { blocks: vec![block], ..action }
}

/// Makes a call, or text that didn't parse, a statement.
fn execute(call: Expr, outputs: Vec<Output>) -> StatementKind {
    let kind = match call.kind {
        ExprKind::Operation(kind) if kind.is_call() => kind,
        _ => NodeKind::Error,
    };
    StatementKind::Action(Action { outputs, ..Action::new(kind, call.operands, call.span) })
}

fn assignment_or_call<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    let operator = select! {
        Token::Assign => None,
        Token::PlusAssign => Some(BinaryOp::Add),
        Token::MinusAssign => Some(BinaryOp::Subtract),
        Token::StarAssign => Some(BinaryOp::Multiply),
        Token::SlashAssign => Some(BinaryOp::Divide),
        Token::PercentAssign => Some(BinaryOp::Remainder),
    };
    let is_ended = ahead(|next| next[0].ends_statement()).or_not();
    group((parts.expression.clone(), operator.then(parts.expression.clone()).or_not(), is_ended))
        .map_with(|(first, assignment, is_ended), matched| match assignment {
            Some((op, value)) => {
                StatementKind::Action(Action::new(NodeKind::Set { op }, vec![first, value], span_of(matched)))
            }
            None if first.is_plain_call() || first.is_error() => execute(first, Vec::new()),
            None if is_ended.is_none() => broken(first.span),
            None => StatementKind::Bare(Box::new(first)),
        })
        .boxed()
}

fn local<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    let constant = token(Token::Const).validate(|span, matched: &mut Matched, _| {
        matched.state().correct(span, "`const` stands only in a file, machine or state", "let");
        false
    });
    let mutable =
        ahead(|next| matches!(next, [Token::Let, Token::Name, Token::Name, Token::Assign | Token::Colon, ..]))
            .then(just(Token::Let).then(name()))
            .validate(|_, matched: &mut Matched, _| {
                let span = span_of(matched);
                matched.state().correct(span, "a changeable local is declared with one word", "var");
                true
            });
    let keyword = choice((mutable, just(Token::Let).to(false), just(Token::Var).to(true), constant));
    let value = just(Token::Assign).ignore_then(parts.expression.clone());
    let required_value = value.clone().or(missing(EQUALS).map(Expr::error));
    let typed = just(Token::Colon).ignore_then(parts.type_name.clone().map(Box::new).map(Some)).then(value.or_not());
    let one = required_name().then(typed.or(required_value.clone().map(|value| (None, Some(value)))));
    let one = one.map(|(name, (ty, value))| (vec![name], false, ty, value));
    let several = bindings().then(required_value).map(|(names, value)| (names, true, None, Some(value)));
    keyword
        .then(several.or(one))
        .validate(|(changeable, (names, are_results, ty, value)), matched, _| {
            let (outputs, span) = (outputs(names, changeable), span_of(matched));
            match value {
                Some(call) if are_results => {
                    if !call.is_plain_call() && !call.is_error() {
                        let help = "write `let (a, b) = f(x)`, or a `let` for each name";
                        matched.state().complain(call.outer, "only a call has several results", help);
                    }
                    execute(call, outputs)
                }
                Some(call) if call.is_plain_call() && ty.is_none() && !changeable => execute(call, outputs),
                _ => {
                    let inputs = value.into_iter().collect();
                    StatementKind::Action(Action { outputs, ..Action::new(NodeKind::Local { ty }, inputs, span) })
                }
            }
        })
        .boxed()
}

fn wire<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    let ty = just(Token::Colon).ignore_then(parts.type_name.clone().map(Box::new));
    group((just(Token::Wire), name(), ty.or_not(), expect(Token::Assign, EQUALS), parts.expression.clone()))
        .map(|(_, name, ty, _, value)| StatementKind::Wire { name, ty, value: Box::new(value) })
        .boxed()
}

fn branches<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    let if_let = group((just(Token::Let), required_name(), expect(Token::Assign, EQUALS), parts.expression.clone()))
        .map(|(_, name, _, value)| (NodeKind::IfLet, vec![value], vec![name]));
    let test = if_let.or(parts.condition.clone().map(|condition| (NodeKind::If, vec![condition], Vec::new()))).boxed();
    let is_foreign = |next: &[Token]| match *next {
        [Token::ForeignElseIf, ..] => true,
        [Token::Newline, Token::ForeignElseIf, after, ..] => after.is_name() || after == Token::Not,
        _ => false,
    };
    let foreign = ahead(is_foreign).then(just(Token::Newline).or_not()).ignore_then(token(Token::ForeignElseIf));
    let foreign = foreign.validate(|span, matched: &mut Matched, _| {
        let message = format!("Versa has no `{}`", matched.state().text(span));
        matched.state().correct(span, &message, "else if");
    });
    let first = just(Token::If).ignore_then(test.clone()).map_with(action).then(parts.block.clone()).map(with_block);
    let next = just(Token::Else).ignore_then(just(Token::If).ignore_then(test.clone()).map_with(action));
    let next = next.or(foreign.ignore_then(test).map_with(action)).then(parts.block.clone()).map(with_block);
    first
        .map(|first| vec![first])
        .foldl(next.repeated(), |mut branches, next| {
            branches.push(next);
            branches
        })
        .then(just(Token::Else).ignore_then(parts.block.clone()).or_not())
        .map(|(branches, otherwise)| StatementKind::If { branches, otherwise })
        .boxed()
}

fn loops<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    const WHILE: Expected = expected("`while`", "write `do { … } while condition`");
    let expression = || parts.expression.clone();
    let range = just(Token::Range).to(false).or(just(Token::RangeInclusive).to(true)).then(expression());
    let names = required_name().then(just(Token::Comma).ignore_then(required_name()).or_not());
    let for_loop = group((just(Token::For), names, expect(Token::In, IN), expression(), range.or_not())).validate(
        |(_, (first, second), _, from, range), matched, _| {
            let Some((inclusive, to)) = range else {
                return (NodeKind::ForEach, vec![from], [first].into_iter().chain(second).collect());
            };
            if let Some(second) = second {
                matched.state().complain(second.span, "a range gives one number at a time", "remove the second name");
            }
            (NodeKind::ForRange { inclusive }, vec![from, to], vec![first])
        },
    );
    let while_loop = just(Token::While).ignore_then(parts.condition.clone());
    let during =
        group((just(Token::During), name(), just(Token::In), expression(), expect(Token::Range, SPAN), expression()));
    let head = choice((
        for_loop,
        while_loop.map(|condition| (NodeKind::While, vec![condition], Vec::new())),
        during.map(|(_, progress, _, from, _, to)| (NodeKind::During, vec![from, to], vec![progress])),
    ));
    let condition = just(Token::Newline).or_not().then(just(Token::While)).ignore_then(parts.condition.clone());
    let do_while = group((token(Token::Do), parts.block.clone(), condition.or(missing(WHILE).map(Expr::error))))
        .map(|(head, block, condition)| (Action::new(NodeKind::DoWhile, vec![condition], head), block));
    head.map_with(action).then(parts.block.clone()).or(do_while).map(with_block).map(StatementKind::Action).boxed()
}

/// `{ pattern => { } … }`.
fn arms<'a, T: 'a>(pattern: impl Parse<'a, T>, block: Rule<'a, Block>) -> Rule<'a, Vec<(T, Block)>> {
    const ARROW: Expected = expected("`=>`", "an arm is written `case => { … }`");
    let arm = pattern.then_ignore(expect(Token::FatArrow, ARROW)).then(block);
    let gap = one_of([Token::Newline, Token::Comma, Token::Semicolon]).repeated();
    let arms = ahead(|next| !next[0].closes()).ignore_then(arm).then_ignore(gap).repeated().collect();
    arms.delimited_by(just(Token::OpenBrace).then(gap), just(Token::CloseBrace)).boxed()
}

fn matching<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    let case = ahead(|next| next[0] != Token::FatArrow).ignore_then(parts.expression.clone());
    let cases = case.separated_by(just(Token::Comma)).allow_trailing().at_least(1).collect::<Vec<_>>();
    let no_case = missing(explain::VALUE).map(|span| vec![Expr::error(span)]);
    let pattern = token(Token::Else).map(Err).or(cases.or(no_case).map(Ok));
    let head = just(Token::Match).ignore_then(parts.expression.clone());
    let head = head.map_with(|value, matched| Action::new(NodeKind::Error, vec![value], span_of(matched)));
    head.then_ignore(seek_brace(BRACE))
        .then(arms(pattern, parts.block.clone()).or_not())
        .validate(|(mut action, written), matched, _| {
            let Some(written) = written else { return StatementKind::Action(action) };
            let (mut arms, mut has_else, count) = (Vec::new(), false, written.len());
            for (index, (pattern, block)) in written.into_iter().enumerate() {
                match pattern {
                    Ok(cases) => {
                        arms.push(cases.len() as u32);
                        action.inputs.extend(cases);
                    }
                    Err(_) if index + 1 == count => has_else = true,
                    Err(span) => {
                        matched.state().complain(span, "`else` must be the last arm", "move it below the others");
                        arms.push(1);
                        action.inputs.push(Expr::error(span));
                    }
                }
                action.blocks.push(block);
            }
            StatementKind::Action(Action { kind: NodeKind::Match { arms, has_else }, ..action })
        })
        .boxed()
}

fn custom_node<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    const COLON: Expected = expected("`:`", "an output is written `pin: name`");
    let result = required_name().then_ignore(expect(Token::Colon, COLON)).then(required_name());
    let results = just(Token::Arrow).ignore_then(list(Token::OpenParen, result, |_| None));
    group((just(Token::Node), plain_string(), arguments(parts.expression.clone()).or_not(), results.or_not()))
        .map_with(|head, matched| (head, span_of(matched)))
        .then(arms(required_name(), parts.block.clone()).or_not())
        .map(|(((_, kind, inputs, results), head), arms)| {
            let (pins, names): (_, Vec<_>) = results.into_iter().flatten().unzip();
            let (exits, blocks) = arms.into_iter().flatten().unzip();
            let kind = NodeKind::Custom(Box::new(CustomNode { kind, outputs: pins, exits }));
            let action = Action::new(kind, inputs.unwrap_or_default(), head);
            StatementKind::Action(Action { outputs: outputs(names, false), blocks, ..action })
        })
        .boxed()
}

/// The statements that start with a keyword and have no block.
fn simple<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    let expression = || parts.expression.clone();
    let ended = || ahead(|next| next[0].ends_statement());
    let results = ended().map(|()| Vec::new()).or(expression().map(|value| match value.kind {
        ExprKind::Tuple if value.parentheses == 0 => value.operands,
        _ => vec![value],
    }));
    let wait = choice((
        just(Token::Frame).then(ended()).map(|_| (NodeKind::WaitFrame, Vec::new())),
        just(Token::Until).ignore_then(parts.condition.clone()).map(|condition| (NodeKind::WaitUntil, vec![condition])),
        flag(Token::Real).then(expression()).map(|(real, seconds)| (NodeKind::Wait { real }, vec![seconds])),
    ));
    let all = just(Token::All).then(ended()).map(|_| (Receiver::All, None));
    let receiver = just(Token::To).ignore_then(all.or(expression().map(|target| (Receiver::Target, Some(target)))));
    let send = group((path(), arguments(expression()).or_not(), receiver.or_not())).map(|(message, arguments, to)| {
        let (to, target) = to.unwrap_or((Receiver::Own, None));
        (NodeKind::Send { message: Box::new(message), to }, arguments.into_iter().flatten().chain(target).collect())
    });
    let wait_on = just([Token::Wait, Token::On])
        .ignore_then(message_pattern())
        .map(|pattern| (NodeKind::WaitOn { message: Box::new(pattern.message) }, Vec::new(), pattern.bindings));
    let unbound = choice((
        just(Token::Return).ignore_then(results).map(|results| (NodeKind::Return, results)),
        just(Token::Break).map(|_| (NodeKind::Break, Vec::new())),
        just(Token::Continue).map(|_| (NodeKind::Continue, Vec::new())),
        just(Token::Wait).ignore_then(wait),
        just(Token::Send).ignore_then(send),
        just(Token::Arrow).ignore_then(target()).map(|to| (NodeKind::Request { target: Box::new(to) }, Vec::new())),
    ));
    let unbound = unbound.map(|(kind, inputs)| (kind, inputs, Vec::new()));
    wait_on.or(unbound).map_with(action).map(StatementKind::Action).boxed()
}

/// The statements that spell links.
fn flow<'a>(parts: &Parts<'a>) -> Rule<'a, StatementKind> {
    let jump = just(Token::Goto).to(false).or(just(Token::Visit).to(true)).then(required_name());
    let branches = parts.block.clone().separated_by(just(Token::Then)).collect();
    choice((
        jump.map(|(visit, label)| StatementKind::Jump { visit, label }),
        name().delimited_by(just(Token::Label), just(Token::Colon)).map(StatementKind::Label),
        just(Token::Sequence).ignore_then(branches).map(StatementKind::Sequence),
        just(Token::Loose).ignore_then(parts.block.clone()).map(StatementKind::Loose),
    ))
    .boxed()
}
