//! Turning a script of one kind of body into a script of another.

use super::*;

/// What a body is to its declaration.
#[derive(Clone, Copy, Debug)]
pub struct BodyRole<'a> {
    /// Whether it gives a value, as a condition does, and isn't a block of statements.
    pub is_value: bool,
    /// The parameters or bindings that its entry node offers.
    pub bindings: &'a [Ident],
    /// The name of the declaration, parameter or clause that holds it.
    pub owner: &'a str,
}

type Convert<'a, A, B> = &'a mut dyn FnMut(A, BodyRole<'_>) -> B;

impl<A> Script<A> {
    /// Converts every body, in written order.
    pub fn map_bodies<B>(self, mut convert: impl FnMut(A, BodyRole<'_>) -> B) -> Script<B> {
        Script { items: items(self.items, &mut convert), closing: self.closing }
    }
}

fn value(owner: &str) -> BodyRole<'_> {
    BodyRole { is_value: true, bindings: &[], owner }
}

fn block<'a>(owner: &'a str, bindings: &'a [Ident]) -> BodyRole<'a> {
    BodyRole { is_value: false, bindings, owner }
}

fn items<A, B>(items: Vec<Item<A>>, convert: Convert<A, B>) -> Vec<Item<B>> {
    let item =
        |Item { kind, head, span, notes }| Item { kind: crate::with_stack(|| item(kind, convert)), head, span, notes };
    convert_each(items, item)
}

/// `collect` would keep the old buffer, and a syntax tree's declarations are several times the size of a graph's.
fn convert_each<A, B>(old: Vec<A>, convert: impl FnMut(A) -> B) -> Vec<B> {
    let mut new = Vec::with_capacity(old.len());
    new.extend(old.into_iter().map(convert));
    new
}

fn item<A, B>(kind: ItemKind<A>, convert: Convert<A, B>) -> ItemKind<B> {
    match kind {
        ItemKind::Import(path) => ItemKind::Import(path),
        ItemKind::Enum(declared) => ItemKind::Enum(declared),
        ItemKind::Error(name) => ItemKind::Error(name),
        ItemKind::Variable(Variable { kind, name, ty, value: body }) => {
            let value = body.map(|body| convert(body, value(&name.name)));
            ItemKind::Variable(Variable { kind, name, ty, value })
        }
        ItemKind::Struct(declared) => ItemKind::Struct(record(declared, convert)),
        ItemKind::Message(declared) => ItemKind::Message(record(declared, convert)),
        ItemKind::Function(Function { name, parameters: declared, results, body }) => {
            let bindings: Vec<Ident> = declared.iter().map(|parameter| parameter.name.clone()).collect();
            let parameters = parameters(declared, convert);
            let body = convert(body, block(&name.name, &bindings));
            ItemKind::Function(Function { name, parameters, results, body })
        }
        ItemKind::Machine(declared) => ItemKind::Machine(machine(declared, convert)),
        ItemKind::Behaviour(declared) => ItemKind::Behaviour(machine(declared, convert)),
        ItemKind::Test(Test { name, body }) => ItemKind::Test(Test { body: convert(body, block(&name, &[])), name }),
        ItemKind::State(State { name, initial, kind, position, members, closing }) => {
            ItemKind::State(State { name, initial, kind, position, members: items(members, convert), closing })
        }
        ItemKind::Handler(declared) => ItemKind::Handler(handler(declared, convert)),
        ItemKind::Transition(Transition { any, target, on, after, when, priority, action }) => {
            let bindings = on.as_ref().map_or(&[][..], |pattern| &pattern.bindings);
            let after = after.map(|body| convert(body, value("after")));
            let when = when.map(|body| convert(body, BodyRole { bindings, ..value("when") }));
            let action = action.map(|body| convert(body, block("action", bindings)));
            ItemKind::Transition(Transition { any, target, on, after, when, priority, action })
        }
        ItemKind::Use(Use { behaviour, arguments, alias }) => {
            let argument = |UseArgument { name, value: body, notes }| UseArgument {
                name,
                value: convert(body, value(&behaviour.last().name)),
                notes,
            };
            ItemKind::Use(Use { arguments: convert_each(arguments, argument), behaviour, alias })
        }
    }
}

fn handler<A, B>(Handler { trigger, body }: Handler<A>, convert: Convert<A, B>) -> Handler<B> {
    let (trigger, owner) = match trigger {
        Trigger::Enter => (Trigger::Enter, "on enter"),
        Trigger::Update => (Trigger::Update, "on update"),
        Trigger::Exit => (Trigger::Exit, "on exit"),
        Trigger::Message(pattern) => (Trigger::Message(pattern), "on"),
        Trigger::At(time) => (Trigger::At(convert(time, value("at"))), "at"),
        Trigger::Every(period) => (Trigger::Every(convert(period, value("every"))), "every"),
        Trigger::During { progress, from, to } => {
            let from = convert(from, value("during"));
            (Trigger::During { progress, from, to: convert(to, value("during")) }, "during")
        }
    };
    let role = match &trigger {
        Trigger::Message(pattern) => block(&pattern.message.last().name, &pattern.bindings),
        Trigger::During { progress, .. } => block(owner, std::slice::from_ref(progress)),
        _ => block(owner, &[]),
    };
    Handler { body: convert(body, role), trigger }
}

fn machine<A, B>(machine: Machine<A>, convert: Convert<A, B>) -> Machine<B> {
    let parameters = parameters(machine.parameters, convert);
    Machine { name: machine.name, parameters, members: items(machine.members, convert), closing: machine.closing }
}

fn record<A, B>(record: Record<A>, convert: Convert<A, B>) -> Record<B> {
    Record { name: record.name, fields: parameters(record.fields, convert), closing: record.closing }
}

fn parameters<A, B>(parameters: Vec<Parameter<A>>, convert: Convert<A, B>) -> Vec<Parameter<B>> {
    let parameter = |Parameter { by_ref, name, ty, default, notes }: Parameter<A>| {
        let default = default.map(|body| convert(body, value(&name.name)));
        Parameter { by_ref, name, ty, default, notes }
    };
    convert_each(parameters, parameter)
}
