//! Declarations and the members of machines. Any of them parses anywhere: the checker knows where each belongs.

use super::expression::{argument_name, condition, expression};
use super::statement::{BRACE, EQUALS, IN, SPAN, block};
use super::terms::{message_pattern, path, plain_string, required_name, target, type_name};
use super::*;
use crate::script::{self, *};
use crate::syntax::{Block, Body, Expr, literal};

/// A declaration, and the text that a message about it underlines.
type Declared = (ItemKind<Body>, Span);

/// The rules that declarations are made of.
struct Parts<'a> {
    value: Rule<'a, Body>,
    condition: Rule<'a, Body>,
    block: Rule<'a, Body>,
    type_name: Rule<'a, TypeName>,
    parameter: Rule<'a, Parameter<Body>>,
    members: Rule<'a, Vec<Item<Body>>>,
}

pub fn items<'a>() -> Rule<'a, Vec<Item<Body>>> {
    let type_name = type_name();
    let expression = expression(type_name.clone());
    let block = block(expression.clone(), type_name.clone());
    let long_form = just(Token::Do).ignore_then(block.clone());
    let long_form = long_form.map_with(|block, matched| Body::Block(Block { span: span_of(matched), ..block }));
    let block = block.map(Body::Block).boxed();
    let value = long_form.clone().or(expression.clone().map(Body::Value)).boxed();
    let condition = long_form.or(condition(expression).map(Body::Value)).boxed();
    let parameter = parameter(type_name.clone(), value.clone());
    recursive(|items| {
        let members = items.delimited_by(just(Token::OpenBrace), just(Token::CloseBrace));
        let members = seek_brace(BRACE).ignore_then(members.or_not()).map(Option::unwrap_or_default).boxed();
        let parts = Parts { value, condition, block, type_name, parameter, members };
        let item = choice((
            variable(&parts),
            function(&parts),
            handler(&parts),
            transition(&parts),
            state(&parts),
            machine(&parts),
            types(&parts),
            others(&parts),
            unknown(),
        ));
        lines(item.map_with(finish), ends_itself)
    })
    .boxed()
}

fn finish((kind, head): Declared, matched: &mut Matched) -> Item<Body> {
    let name = match &kind {
        ItemKind::Variable(Variable { name, .. })
        | ItemKind::Struct(Record { name, .. })
        | ItemKind::Message(Record { name, .. })
        | ItemKind::Enum(Enum { name, .. })
        | ItemKind::Function(Function { name, .. })
        | ItemKind::Machine(Machine { name, .. })
        | ItemKind::Behaviour(Machine { name, .. })
        | ItemKind::State(script::State { name, .. }) => Some(name),
        ItemKind::Import(path) => Some(path.last()),
        _ => None,
    };
    let kind = if name.is_some_and(|name| name.name.is_empty()) { ItemKind::Error(None) } else { kind };
    Item { kind, head, span: span_of(matched), notes: Notes::default() }
}

fn ends_itself(item: &Item<Body>) -> bool {
    match &item.kind {
        ItemKind::Transition(transition) => transition.action.is_some(),
        ItemKind::Import(_) | ItemKind::Variable(_) | ItemKind::Message(_) | ItemKind::Use(_) => false,
        _ => true,
    }
}

fn head<'a, T: 'a>(parser: impl Parse<'a, T>) -> impl Parse<'a, (T, Span)> {
    parser.map_with(|parsed, matched| (parsed, span_of(matched)))
}

/// A keyword, or another language's word for it.
fn keyword<'a>(own: Token, foreign: Token, spelling: &'static str) -> impl Parse<'a, Span> {
    token(own).or(token(foreign).validate(move |span, matched: &mut Matched, _| {
        let message = format!("this is declared with `{spelling}`, not `{}`", matched.state().text(span));
        matched.state().correct(span, &message, spelling);
        span
    }))
}

fn unknown<'a>() -> impl Parse<'a, Declared> {
    custom(|cursor| {
        let (next, at) = (rest(cursor), position(cursor));
        let span = unexpected(cursor, explain::DECLARATION);
        let state = cursor.state();
        let name = (next[0].is_name() && next[1].is_name()).then(|| state.ident(state.tokens.spans[at + 1]));
        Ok((ItemKind::Error(name), span))
    })
}

fn parameter<'a>(type_name: Rule<'a, TypeName>, value: Rule<'a, Body>) -> Rule<'a, Parameter<Body>> {
    const COLON: Expected = expected("`:` and a type", "parameters and fields are written `name: type`");
    let no_type = missing(COLON).map(|span| TypeName { kind: TypeNameKind::Error, span });
    let ty = just(Token::Colon).ignore_then(type_name).or(no_type);
    let by_ref = ahead(|next| next[1] != Token::Colon).then(just(Token::Ref)).or_not().map(|found| found.is_some());
    group((by_ref, required_name(), ty, just(Token::Assign).ignore_then(value).or_not()))
        .map(|(by_ref, name, ty, default)| Parameter { by_ref, name, ty, default, notes: Notes::default() })
        .boxed()
}

fn optional_parameters<'a>(parts: &Parts<'a>) -> impl Parse<'a, Vec<Parameter<Body>>> + use<'a> {
    list(Token::OpenParen, parts.parameter.clone(), |_| None).or_not().map(Option::unwrap_or_default)
}

fn variable<'a>(parts: &Parts<'a>) -> Rule<'a, Declared> {
    let misplaced = token(Token::Let).validate(|span, matched: &mut Matched, _| {
        matched.state().correct(span, "`let` stands only inside a function or handler", "var");
        VariableKind::Var
    });
    let kind = select! { Token::Const => VariableKind::Const, Token::Var => VariableKind::Var, Token::Wire => VariableKind::Wire };
    let value = just(Token::Assign).ignore_then(parts.value.clone());
    let no_value = missing(EQUALS).map(|span| Body::Value(Expr::error(span)));
    let typed = just(Token::Colon).ignore_then(parts.type_name.clone().map(Some)).then(value.clone().or_not());
    let untyped = value.or(no_value).map(|value| (None, Some(value)));
    head(kind.or(misplaced).then(required_name()))
        .then(typed.or(untyped))
        .map(|(((kind, name), head), (ty, value))| (ItemKind::Variable(Variable { kind, name, ty, value }), head))
        .boxed()
}

fn function<'a>(parts: &Parts<'a>) -> Rule<'a, Declared> {
    const PARENTHESIS: Expected = expected("`(`", "a function is written `fn name(a: int) -> int { … }`");
    const COLON: Expected = expected("`:` and a type", "several results are named, as in `-> (q: int, r: int)`");
    let parameters = list(Token::OpenParen, parts.parameter.clone(), |_| None);
    let parameters = parameters.or(missing(PARENTHESIS).map(|_| Vec::new()));
    let named = group((required_name(), expect(Token::Colon, COLON), parts.type_name.clone()))
        .map(|(name, _, ty)| FunctionResult { name: Some(name), ty });
    let single = parts.type_name.clone().map(|ty| vec![FunctionResult { name: None, ty }]);
    let colon = token(Token::Colon).validate(|span, matched: &mut Matched, _| {
        matched.state().correct(span, "a function's result follows an arrow", "->");
        span
    });
    let arrow = just(Token::Newline).or_not().ignore_then(token(Token::Arrow)).or(colon);
    let results = arrow.ignore_then(list(Token::OpenParen, named, |_| None).or(single));
    head(group((keyword(Token::Fn, Token::ForeignFn, "fn"), required_name(), parameters, results.or_not())))
        .then(parts.block.clone())
        .map(|(((_, name, parameters, results), head), body)| {
            (ItemKind::Function(Function { name, parameters, results: results.unwrap_or_default(), body }), head)
        })
        .boxed()
}

fn handler<'a>(parts: &Parts<'a>) -> Rule<'a, Declared> {
    let value = || parts.value.clone();
    let on = just(Token::On).ignore_then(message_pattern()).validate(|pattern, matched, _| {
        let trigger = match &pattern.message.0[..] {
            [event] if event.name == "enter" => Trigger::Enter,
            [event] if event.name == "update" => Trigger::Update,
            [event] if event.name == "exit" => Trigger::Exit,
            _ => return Trigger::Message(pattern),
        };
        if let Some(binding) = pattern.bindings.first() {
            let message = format!("`on {}` binds nothing", pattern.message);
            matched.state().complain(binding.span, &message, "remove the parentheses; a frame's step is `time.delta`");
        }
        trigger
    });
    let during = group((
        just(Token::During),
        required_name(),
        expect(Token::In, IN),
        value(),
        expect(Token::Range, SPAN),
        value(),
    ));
    let trigger = choice((
        on,
        just(Token::At).ignore_then(value()).map(Trigger::At),
        just(Token::Every).ignore_then(value()).map(Trigger::Every),
        during.map(|(_, progress, _, from, _, to)| Trigger::During { progress, from, to }),
    ));
    head(trigger)
        .then(parts.block.clone())
        .map(|((trigger, head), body)| (ItemKind::Handler(Handler { trigger, body }), head))
        .boxed()
}

fn priority<'a>() -> impl Parse<'a, i64> {
    const WHOLE: Expected = expected("a whole number", "write `priority 1` or `priority -1`");
    flag(Token::Minus).then(expect(Token::Number, WHOLE)).validate(|(is_negative, span), matched: &mut Matched, _| {
        let state = matched.state();
        match literal::number(state.text(span)).map(|literal| literal.value) {
            Ok(Constant::Int(value)) if is_negative => value.wrapping_neg(),
            Ok(Constant::Int(value)) if value >= 0 => value,
            _ if span.start == span.end => 0,
            _ => {
                state.complain(span, "a priority is a whole number that fits an `int`", WHOLE.help);
                0
            }
        }
    })
}

fn transition<'a>(parts: &Parts<'a>) -> Rule<'a, Declared> {
    let clause =
        |next: &[Token]| matches!(next[0], Token::On | Token::After | Token::When | Token::Priority | Token::If);
    let misordered = ahead(clause).then(seek_brace(expected(
        "the action or the end of the line",
        "a transition's clauses go in the order `on`, `after`, `when`, `priority`, each at most once",
    )));
    let clauses = group((
        flag(Token::Any).then_ignore(just(Token::Arrow)),
        target(),
        just(Token::On).ignore_then(message_pattern()).or_not(),
        just(Token::After).ignore_then(parts.value.clone()).or_not(),
        just(Token::When).ignore_then(parts.condition.clone()).or_not(),
        just(Token::Priority).ignore_then(priority()).or_not(),
    ));
    head(clauses)
        .then_ignore(misordered.or_not())
        .then(ahead(|next| next[0] == Token::OpenBrace).ignore_then(parts.block.clone()).or_not())
        .map(|(((any, target, on, after, when, priority), head), action)| {
            (ItemKind::Transition(Transition { any, target, on, after, when, priority, action }), head)
        })
        .boxed()
}

fn state<'a>(parts: &Parts<'a>) -> Rule<'a, Declared> {
    const STATE: Expected = expected("`state`", "write `[initial] [parallel | final] state Name { … }`");
    let kind = select! { Token::Parallel => StateKind::Parallel, Token::Final => StateKind::Final };
    let starts = |next: &[Token]| matches!(next[0], Token::Initial | Token::Parallel | Token::Final | Token::State);
    head(group((ahead(starts), flag(Token::Initial), kind.or_not(), expect(Token::State, STATE), required_name())))
        .then(parts.members.clone())
        .map(|(((_, initial, kind, _, name), head), members)| {
            let kind = kind.unwrap_or(StateKind::Plain);
            (
                ItemKind::State(script::State {
                    name,
                    initial,
                    kind,
                    position: None,
                    members,
                    closing: Notes::default(),
                }),
                head,
            )
        })
        .boxed()
}

fn machine<'a>(parts: &Parts<'a>) -> Rule<'a, Declared> {
    let behaviour = keyword(Token::Behaviour, Token::ForeignBehaviour, "behaviour");
    head(just(Token::Machine).to(true).or(behaviour.to(false)).then(required_name()))
        .then(optional_parameters(parts).then(parts.members.clone()))
        .map(|(((is_machine, name), head), (parameters, members))| {
            let machine = Machine { name, parameters, members, closing: Notes::default() };
            (if is_machine { ItemKind::Machine(machine) } else { ItemKind::Behaviour(machine) }, head)
        })
        .boxed()
}

fn types<'a>(parts: &Parts<'a>) -> Rule<'a, Declared> {
    fn braced<'a, T: 'a>(member: impl Parse<'a, T>) -> impl Parse<'a, Vec<T>> {
        seek_brace(BRACE).ignore_then(list(Token::OpenBrace, member, |_| None).or_not()).map(Option::unwrap_or_default)
    }
    let named = |keyword| head(just(keyword).ignore_then(required_name()));
    let record = |name, fields| Record { name, fields, closing: Notes::default() };
    let case = required_name().map(|name| EnumCase { name, notes: Notes::default() });
    choice((
        named(Token::Struct)
            .then(braced(parts.parameter.clone()))
            .map(move |((name, head), fields)| (ItemKind::Struct(record(name, fields)), head)),
        named(Token::Message)
            .then(optional_parameters(parts))
            .map(move |((name, head), fields)| (ItemKind::Message(record(name, fields)), head)),
        named(Token::Enum)
            .then(braced(case))
            .map(|((name, head), cases)| (ItemKind::Enum(Enum { name, cases, closing: Notes::default() }), head)),
    ))
    .boxed()
}

fn others<'a>(parts: &Parts<'a>) -> Rule<'a, Declared> {
    const TITLE: Expected = expected("the test's name", "write `test \"what it shows\" { … }`, with no holes");
    let title = plain_string().or(missing(TITLE).map(|_| Name::default()));
    let test = head(just(Token::Test).ignore_then(title))
        .then(parts.block.clone())
        .map(|((name, head), body)| (ItemKind::Test(Test { name: name.into(), body }), head));
    let argument = argument_name().or_not().then(parts.value.clone());
    let argument = argument.map(|(name, value)| UseArgument { name, value, notes: Notes::default() });
    let arguments = list(Token::OpenParen, argument, |_| None).or_not().map(Option::unwrap_or_default);
    let alias = just(Token::As).ignore_then(required_name());
    let mount = group((just(Token::Use), path(), arguments, alias.or_not()))
        .map(|(_, behaviour, arguments, alias)| ItemKind::Use(Use { behaviour, arguments, alias }));
    test.or(head(just(Token::Import).ignore_then(path()).map(ItemKind::Import).or(mount))).boxed()
}
