//! Declarations and members.

use pretty::DocAllocator;

use super::notes::Element;
use super::{Doc, Printer};
use crate::script::*;
use crate::syntax::Body;
use crate::syntax::literal::quoted;
use crate::with_stack;

fn has_no_block(member: &Item<Body>) -> bool {
    matches!(
        member.kind,
        ItemKind::Variable(_) | ItemKind::Use(_) | ItemKind::Transition(Transition { action: None, .. })
    )
}

impl<'a> Printer<'a> {
    pub(super) fn value_body(self, body: &'a Body) -> Doc<'a> {
        match body {
            Body::Value(value) => self.value(value),
            Body::Block(block) => self.text("do ") + self.block(block),
        }
    }

    pub(super) fn block_body(self, body: &'a Body) -> Doc<'a> {
        match body {
            Body::Value(value) => self.braces(self.text("return ") + self.value(value), false).group(),
            Body::Block(block) => self.block(block),
        }
    }

    fn clause(self, keyword: &'a str, value: &'a Option<Body>) -> Doc<'a> {
        self.nil() + value.as_ref().map(|value| self.text(keyword) + self.value_body(value))
    }

    fn declared(self, keyword: &'a str, name: &'a Ident) -> Doc<'a> {
        self.text(keyword) + self.name(&name.name)
    }

    pub(super) fn item(self, kind: &'a ItemKind<Body>) -> Doc<'a> {
        match kind {
            ItemKind::Import(path) => self.text("import ") + self.shown(path),
            ItemKind::Variable(Variable { kind, name, ty, value }) => {
                self.text(kind.keyword())
                    + self.declared(" ", name)
                    + self.annotation(ty.as_ref())
                    + self.clause(" = ", value)
            }
            ItemKind::Struct(record) => {
                self.declared("struct ", &record.name)
                    + " "
                    + self.fields(self.parameters(&record.fields), &record.closing)
            }
            ItemKind::Enum(Enum { name, cases, closing }) => {
                let cases = cases.iter().map(|case| self.element(&case.notes, self.name(&case.name.name)));
                self.declared("enum ", name) + " " + self.fields(cases.collect(), closing)
            }
            ItemKind::Message(record) => {
                self.declared("message ", &record.name) + self.optional_parameters(&record.fields)
            }
            ItemKind::Function(function) => self.function(function),
            ItemKind::Machine(machine) => self.machine("machine ", machine),
            ItemKind::Behaviour(machine) => self.machine("behaviour ", machine),
            ItemKind::Test(test) => self.text("test ") + quoted(&test.name) + " " + self.block_body(&test.body),
            ItemKind::State(State { name, initial, kind, members, closing, .. }) => {
                let keyword = match kind {
                    StateKind::Plain => "state ",
                    StateKind::Parallel => "parallel state ",
                    StateKind::Final => "final state ",
                };
                self.nil()
                    + initial.then_some("initial ")
                    + self.declared(keyword, name)
                    + self.members(members, closing, members.iter().all(has_no_block))
            }
            ItemKind::Handler(handler) => self.trigger(&handler.trigger) + " " + self.block_body(&handler.body),
            ItemKind::Transition(transition) => self.transition(transition),
            ItemKind::Use(Use { behaviour, arguments, alias }) => {
                let argument = |UseArgument { name, value, notes }: &'a UseArgument<Body>| {
                    let name = name.as_ref().map(|name| self.name(&name.name) + ": ");
                    self.element(notes, self.nil() + name + self.value_body(value))
                };
                let arguments = self.list("(", arguments.iter().map(argument).collect(), ")", false);
                self.text("use ")
                    + self.shown(behaviour)
                    + arguments
                    + alias.as_ref().map(|alias| self.declared(" as ", alias))
            }
            ItemKind::Error(_) => self.nil(),
        }
    }

    fn parameters(self, parameters: &'a [Parameter<Body>]) -> Vec<Element<'a>> {
        let parameter = |Parameter { by_ref, name, ty, default, notes }: &'a Parameter<Body>| {
            let name = self.declared(if *by_ref { "ref " } else { "" }, name);
            self.element(notes, name + self.annotation(Some(ty)) + self.clause(" = ", default))
        };
        parameters.iter().map(parameter).collect()
    }

    fn optional_parameters(self, parameters: &'a [Parameter<Body>]) -> Doc<'a> {
        self.nil() + (!parameters.is_empty()).then(|| self.list("(", self.parameters(parameters), ")", false))
    }

    fn fields(self, fields: Vec<Element<'a>>, closing: &'a Notes) -> Doc<'a> {
        if fields.is_empty() {
            return self.lines(std::iter::empty(), closing, false);
        }
        let last = || self.new_line(closing.blank_before()) + self.comment_lines(closing.before());
        self.braces(self.elements(fields, false) + closing.has_comments().then(last), false).group()
    }

    fn function(self, Function { name, parameters, results, body }: &'a Function<Body>) -> Doc<'a> {
        let result = |result: &'a FunctionResult| {
            self.nil() + result.name.as_ref().map(|name| self.name(&name.name) + ": ") + self.shown(&result.ty)
        };
        let results = match &results[..] {
            [] => self.nil(),
            [only] if only.name.is_none() => self.text(" -> ") + result(only),
            _ => self.text(" -> ") + self.arena.intersperse(results.iter().map(result), ", ").parens(),
        };
        let parameters = self.list("(", self.parameters(parameters), ")", false);
        self.declared("fn ", name) + parameters + results + " " + self.block_body(body)
    }

    fn machine(self, keyword: &'a str, machine: &'a Machine<Body>) -> Doc<'a> {
        let head = self.declared(keyword, &machine.name) + self.optional_parameters(&machine.parameters);
        head + self.members(&machine.members, &machine.closing, false)
    }

    fn members(self, members: &'a [Item<Body>], closing: &'a Notes, may_be_short: bool) -> Doc<'a> {
        let members = members.iter().map(|member| (&member.notes, self.item(&member.kind)));
        self.text(" ") + with_stack(|| self.lines(members, closing, may_be_short)).group()
    }

    fn pattern(self, MessagePattern { message, bindings }: &'a MessagePattern) -> Doc<'a> {
        let names = self.arena.intersperse(bindings.iter().map(|binding| self.name(&binding.name)), ", ");
        self.text("on ") + self.shown(message) + (!bindings.is_empty()).then(|| names.parens())
    }

    fn trigger(self, trigger: &'a Trigger<Body>) -> Doc<'a> {
        match trigger {
            Trigger::Enter => self.text("on enter"),
            Trigger::Update => self.text("on update"),
            Trigger::Exit => self.text("on exit"),
            Trigger::Message(pattern) => self.pattern(pattern),
            Trigger::At(time) => self.text("at ") + self.value_body(time),
            Trigger::Every(period) => self.text("every ") + self.value_body(period),
            Trigger::During { progress, from, to } => {
                let dots = self.dots(if let Body::Value(from) = from { Some(from) } else { None }, false);
                self.declared("during ", progress) + " in " + self.value_body(from) + dots + self.value_body(to)
            }
        }
    }

    fn transition(
        self,
        Transition { any, target, on, after, when, priority, action }: &'a Transition<Body>,
    ) -> Doc<'a> {
        self.nil()
            + any.then_some("any ")
            + self.target(target)
            + on.as_ref().map(|pattern| self.text(" ") + self.pattern(pattern))
            + self.clause(" after ", after)
            + self.clause(" when ", when)
            + priority.map(|priority| self.text(" priority ") + self.shown(priority))
            + action.as_ref().map(|action| self.text(" ") + self.block_body(action))
    }
}
