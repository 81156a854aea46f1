//! A declaration's head as the fields of a form, and as text again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use versa_lang::graph::{FlowGraph, GraphItem};
use versa_lang::script::{self, History, ItemKind, MessagePattern, Notes, StateKind, VariableKind};
use versa_lang::source::Span;
use versa_lang::syntax::literal::quoted;
use versa_lang::syntax::{LexemeKind, lexemes};

use super::desk::Doc;
use super::index::name_of;
use super::states::Tree;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Import,
    Variable,
    Enum,
    Struct,
    Message,
    Use,
    Function,
    Handler,
    Transition,
    #[default]
    State,
    Machine,
    Behaviour,
    Test,
}

macro_rules! form {
    ($($field:ident: $type:ty,)*) => {
        /// Each kind uses some of the fields.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct Form {
            pub kind: Kind,
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }

        impl Form {
            /// With what it leaves out taken from `other`.
            pub(super) fn or(self, other: Form) -> Form {
                Form { kind: self.kind, $($field: self.$field.or(other.$field),)* }
            }
        }
    };
}

form! {
    name: String,
    parameters: Vec<Parameter>,
    results: String,
    keyword: VariableKind,
    r#type: String,
    value: String,
    cases: Vec<String>,
    state_kind: StateKind,
    trigger: String,
    behaviour: String,
    arguments: String,
    alias: String,
    any: bool,
    target: String,
    history: History,
    on: String,
    after: String,
    when: String,
    priority: String,
    action: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub r#type: String,
    #[serde(default)]
    pub default: String,
    #[serde(default)]
    pub r#ref: bool,
}

pub fn kind_of(item: &GraphItem) -> Kind {
    match item.kind {
        ItemKind::Import(_) | ItemKind::Error(_) => Kind::Import,
        ItemKind::Variable(_) => Kind::Variable,
        ItemKind::Struct(_) => Kind::Struct,
        ItemKind::Enum(_) => Kind::Enum,
        ItemKind::Message(_) => Kind::Message,
        ItemKind::Function(_) => Kind::Function,
        ItemKind::Machine(_) => Kind::Machine,
        ItemKind::Behaviour(_) => Kind::Behaviour,
        ItemKind::Test(_) => Kind::Test,
        ItemKind::State(_) => Kind::State,
        ItemKind::Handler(_) => Kind::Handler,
        ItemKind::Transition(_) => Kind::Transition,
        ItemKind::Use(_) => Kind::Use,
    }
}

pub fn parameters_of(item: &GraphItem) -> Option<&[script::Parameter<Arc<FlowGraph>>]> {
    match &item.kind {
        ItemKind::Struct(record) | ItemKind::Message(record) => Some(&record.fields),
        ItemKind::Function(function) => Some(&function.parameters),
        ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => Some(&machine.parameters),
        _ => None,
    }
}

/// The text of `Hit(damage, _)`.
pub fn pattern_span(doc: &Doc, pattern: &MessagePattern) -> Span {
    let span = pattern.message.span();
    let rest = &doc.view.text
        [span.end as usize..doc.index.around(span.start).map_or(span.end, |it| doc.index[it].item.head.end) as usize];
    let mut marks = lexemes(rest).into_iter().filter(|it| it.kind != LexemeKind::Comment);
    let has_list = marks.next().is_some_and(|it| &rest[it.span.range()] == "(");
    let close = marks.find(|it| &rest[it.span.range()] == ")").filter(|_| has_list);
    Span { end: span.end + close.map_or(0, |it| it.span.end), ..span }
}

/// `name: rest`, or the rest alone.
fn named(name: Option<&script::Ident>, rest: impl std::fmt::Display) -> String {
    name.map_or_else(|| rest.to_string(), |ident| format!("{}: {rest}", ident.name))
}

/// A field after its introduction, or nothing if it is empty.
fn clause(introduction: &str, field: &Option<String>) -> String {
    field
        .as_deref()
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .map_or(String::new(), |it| format!("{introduction}{it}"))
}

pub fn state_head(initial: bool, kind: StateKind, name: &str) -> String {
    let kind = match kind {
        StateKind::Plain => "",
        StateKind::Parallel => "parallel ",
        StateKind::Final => "final ",
    };
    format!("{}{kind}state {name}", if initial { "initial " } else { "" })
}

impl Form {
    pub(super) fn of(doc: &Doc, entry: usize) -> Form {
        let item = doc.index[entry].item;
        let written = |graph: Option<&Arc<FlowGraph>>| graph.map_or("", |it| doc.text(it[it.entry].span)).to_owned();
        let parameter = |it: &script::Parameter<_>| Parameter {
            name: it.name.name.to_string(),
            r#type: it.ty.to_string(),
            default: written(it.default.as_ref()),
            r#ref: it.by_ref,
        };
        let mut form = Form {
            kind: kind_of(item),
            name: name_of(item).map(|ident| ident.name.to_string()),
            parameters: parameters_of(item).map(|list| list.iter().map(parameter).collect()),
            ..Form::default()
        };
        match &item.kind {
            ItemKind::Import(path) => form.name = Some(path.to_string()),
            ItemKind::Test(test) => form.name = Some(test.name.clone()),
            ItemKind::State(state) => form.state_kind = Some(state.kind),
            ItemKind::Handler(_) => form.trigger = Some(doc.text(item.head).into()),
            ItemKind::Enum(it) => form.cases = Some(it.cases.iter().map(|case| case.name.name.to_string()).collect()),
            ItemKind::Variable(it) => {
                form.r#type = Some(it.ty.as_ref().map(ToString::to_string).unwrap_or_default());
                (form.keyword, form.value) = (Some(it.kind), Some(written(it.value.as_ref())));
            }
            ItemKind::Function(function) => {
                let results: Vec<String> = function.results.iter().map(|it| named(it.name.as_ref(), &it.ty)).collect();
                let are_named = function.results.iter().any(|it| it.name.is_some());
                form.results = Some(if are_named { format!("({})", results.join(", ")) } else { results.concat() });
            }
            ItemKind::Use(mount) => {
                let arguments = mount.arguments.iter().map(|it| named(it.name.as_ref(), written(Some(&it.value))));
                form.arguments = Some(arguments.collect::<Vec<_>>().join(", "));
                form.behaviour = Some(mount.behaviour.to_string());
                form.alias = Some(mount.alias.as_ref().map(|alias| alias.name.to_string()).unwrap_or_default());
            }
            ItemKind::Transition(it) => {
                let target = Tree::of(&doc.index).target(entry, &it.target.state);
                let on = it.on.as_ref().map_or(Span::default(), |pattern| pattern_span(doc, pattern));
                (form.target, form.on) =
                    (target.map(|state| doc.index[state].address.clone()), Some(doc.text(on).into()));
                (form.any, form.history, form.action) =
                    (Some(it.any), Some(it.target.history), Some(it.action.is_some()));
                (form.after, form.when) = (Some(written(it.after.as_ref())), Some(written(it.when.as_ref())));
                form.priority = Some(it.priority.map(|priority| priority.to_string()).unwrap_or_default());
            }
            _ => {}
        }
        form
    }

    /// The text up to any body or members. `target` is a transition's, as it is written. What the form has no field
    /// for is kept from `old`.
    pub(super) fn head(&self, target: &str, old: Option<&GraphItem>) -> String {
        let name = clause("", &self.name);
        let list = self.list(old);
        let optional_list = if list.is_empty() { String::new() } else { format!("({list})") };
        match self.kind {
            Kind::Import => format!("import {name}"),
            Kind::Variable => {
                let keyword = match self.keyword {
                    Some(VariableKind::Const) => "const",
                    Some(VariableKind::Wire) => "wire",
                    _ => "var",
                };
                let rest = clause(": ", &self.r#type) + &clause(" = ", &self.value);
                format!("{keyword} {name}{}", if rest.is_empty() { " = 0" } else { &rest })
            }
            Kind::Enum | Kind::Struct => {
                let gap = if list.is_empty() || list.starts_with('\n') { "" } else { " " };
                format!("{} {name} {{{gap}{list}{gap}}}", if self.kind == Kind::Enum { "enum" } else { "struct" })
            }
            Kind::Message => format!("message {name}{optional_list}"),
            Kind::Machine => format!("machine {name}{optional_list}"),
            Kind::Behaviour => format!("behaviour {name}{optional_list}"),
            Kind::Function => format!("fn {name}({list}){}", clause(" -> ", &self.results)),
            Kind::Test => format!("test {}", quoted(&name)),
            Kind::State => {
                let initial = old.is_some_and(|old| matches!(&old.kind, ItemKind::State(state) if state.initial));
                state_head(initial, self.state_kind.unwrap_or(StateKind::Plain), &name)
            }
            Kind::Handler => self.trigger.as_deref().unwrap_or("on enter").trim().into(),
            Kind::Use => {
                let arguments = clause("", &self.arguments);
                let arguments = if arguments.is_empty() { arguments } else { format!("({arguments})") };
                format!("use {}{arguments}{}", clause("", &self.behaviour), clause(" as ", &self.alias))
            }
            Kind::Transition => {
                let history = self.history.unwrap_or(History::None).words();
                let clauses = [
                    (" ", &Some(history.into())),
                    (" on ", &self.on),
                    (" after ", &self.after),
                    (" when ", &self.when),
                    (" priority ", &self.priority),
                ];
                let clauses: String = clauses.into_iter().map(|(word, field)| clause(word, field)).collect();
                format!("{}-> {target}{clauses}", if self.any == Some(true) { "any " } else { "" })
            }
        }
    }

    /// The parameters or cases, each with the comments of its namesake in `old`.
    fn list(&self, old: Option<&GraphItem>) -> String {
        let parameter = |it: &Parameter| {
            let default = clause(" = ", &Some(it.default.clone()));
            format!("{}{}: {}{default}", if it.r#ref { "ref " } else { "" }, it.name.trim(), it.r#type.trim())
        };
        let parameters = self.parameters.iter().flatten().map(|it| (it.name.trim(), parameter(it)));
        let elements = parameters.chain(self.cases.iter().flatten().map(|case| (case.trim(), case.trim().into())));

        let mut notes: Vec<(&str, &Notes)> = Vec::new();
        notes.extend(old.and_then(parameters_of).into_iter().flatten().map(|it| (it.name.name.as_str(), &it.notes)));
        match old.map(|old| &old.kind) {
            Some(ItemKind::Struct(record)) => notes.push(("", &record.closing)),
            Some(ItemKind::Enum(declared)) => notes.extend(
                declared.cases.iter().map(|it| (it.name.name.as_str(), &it.notes)).chain([("", &declared.closing)]),
            ),
            _ => {}
        }
        if notes.iter().all(|(_, notes)| !notes.has_comments()) {
            return elements.map(|(_, text)| text).collect::<Vec<_>>().join(", ");
        }
        let mut lines = String::new();
        for (name, text) in elements.chain([("", String::new())]) {
            let own = notes.iter().find(|it| it.0 == name).map(|it| it.1);
            own.into_iter().flat_map(Notes::before).for_each(|comment| lines += &format!("\n    {}", comment.text));
            lines.extend((!text.is_empty()).then(|| format!("\n    {text},")));
            own.into_iter().flat_map(Notes::after).for_each(|comment| lines += &format!(" {}", comment.text));
        }
        lines + "\n"
    }
}
