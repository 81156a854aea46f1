//! The places in a declaration or a node where names are written.

use std::sync::Arc;

use super::*;
use crate::graph::{FlowGraph, NodeKind};
use crate::script::{self, ItemKind, MessagePattern, Parameter, Path, Trigger, TypeName, TypeNameKind};

pub(super) type Graph = Arc<FlowGraph>;
pub(super) type Item = script::Item<Graph>;

/// What a dotted path names, by where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    Import,
    Type,
    /// After `spawn`.
    Machine,
    /// After `use`.
    Behaviour,
    /// After `send`.
    SentMessage,
    /// After `on`.
    HandledMessage,
    /// The argument of `count` or `received`.
    CountedMessage,
    State,
}

pub(super) enum Part<'s> {
    Path(&'s Path, PathKind),
    Pattern(&'s MessagePattern),
    Body(&'s Graph, Takes<'s>, Gives<'s>),
}

/// What a body's entry node offers.
#[derive(Clone, Copy)]
pub(super) enum Takes<'s> {
    Nothing,
    Parameters(&'s [Parameter<Graph>]),
    Message(&'s Path),
    Progress,
}

/// What a body's result must be.
#[derive(Clone, Copy)]
pub(super) enum Gives<'s> {
    Known(Type),
    Written(&'s TypeName),
    /// This argument of a `use`.
    Argument(&'s script::Use<Graph>, usize),
}

const FREE: Gives = Gives::Known(Type::ERROR);

/// The parts of one declaration, without those of its members.
pub(super) fn of_item<'s>(item: &'s Item) -> Vec<Part<'s>> {
    let mut parts = Vec::new();
    let time = |graph| Part::Body(graph, Takes::Nothing, Gives::Known(Type::FLOAT));
    match &item.kind {
        ItemKind::Import(path) => parts.push(Part::Path(path, PathKind::Import)),
        ItemKind::Variable(variable) => {
            variable.ty.iter().for_each(|ty| of_type(ty, &mut parts));
            let gives = variable.ty.as_ref().map_or(FREE, Gives::Written);
            parts.extend(variable.value.iter().map(|graph| Part::Body(graph, Takes::Nothing, gives)));
        }
        ItemKind::Struct(record) | ItemKind::Message(record) => of_parameters(&record.fields, &mut parts),
        ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => of_parameters(&machine.parameters, &mut parts),
        ItemKind::Function(function) => {
            of_parameters(&function.parameters, &mut parts);
            function.results.iter().for_each(|result| of_type(&result.ty, &mut parts));
            let gives = if let [only] = &function.results[..] { Gives::Written(&only.ty) } else { FREE };
            parts.push(Part::Body(&function.body, Takes::Parameters(&function.parameters), gives));
        }
        ItemKind::Test(test) => parts.push(Part::Body(&test.body, Takes::Nothing, FREE)),
        ItemKind::Handler(handler) => {
            let mut takes = Takes::Nothing;
            match &handler.trigger {
                Trigger::Message(pattern) => takes = of_pattern(pattern, &mut parts),
                Trigger::At(graph) | Trigger::Every(graph) => parts.push(time(graph)),
                Trigger::During { from, to, .. } => {
                    parts.extend([time(from), time(to)]);
                    takes = Takes::Progress;
                }
                Trigger::Enter | Trigger::Update | Trigger::Exit => {}
            }
            parts.push(Part::Body(&handler.body, takes, FREE));
        }
        ItemKind::Transition(transition) => {
            parts.push(Part::Path(&transition.target.state, PathKind::State));
            let takes = transition.on.as_ref().map_or(Takes::Nothing, |pattern| of_pattern(pattern, &mut parts));
            parts.extend(transition.after.iter().map(time));
            parts.extend(transition.when.iter().map(|graph| Part::Body(graph, takes, Gives::Known(Type::BOOL))));
            parts.extend(transition.action.iter().map(|graph| Part::Body(graph, takes, FREE)));
        }
        ItemKind::Use(mount) => {
            parts.push(Part::Path(&mount.behaviour, PathKind::Behaviour));
            let arguments = mount.arguments.iter().enumerate();
            parts.extend(
                arguments.map(|(index, it)| Part::Body(&it.value, Takes::Nothing, Gives::Argument(mount, index))),
            );
        }
        ItemKind::Enum(_) | ItemKind::State(_) | ItemKind::Error(_) => {}
    }
    parts
}

/// The paths that a node holds.
pub(super) fn of_node(kind: &NodeKind) -> Vec<(&Path, PathKind)> {
    match kind {
        NodeKind::Local { ty: Some(ty), .. }
        | NodeKind::Relay { ty: Some(ty), .. }
        | NodeKind::Cast { ty, .. }
        | NodeKind::Is { ty, .. } => named_types(ty).into_iter().map(|path| (path, PathKind::Type)).collect(),
        NodeKind::WaitOn { message, .. } => vec![(message, PathKind::HandledMessage)],
        NodeKind::Send { message, .. } => vec![(message, PathKind::SentMessage)],
        NodeKind::Request { target, .. } => vec![(&target.state, PathKind::State)],
        NodeKind::Spawn { machine, .. } => vec![(machine, PathKind::Machine)],
        _ => Vec::new(),
    }
}

fn of_pattern<'s>(pattern: &'s MessagePattern, parts: &mut Vec<Part<'s>>) -> Takes<'s> {
    parts.extend([Part::Path(&pattern.message, PathKind::HandledMessage), Part::Pattern(pattern)]);
    Takes::Message(&pattern.message)
}

fn of_parameters<'s>(parameters: &'s [Parameter<Graph>], parts: &mut Vec<Part<'s>>) {
    for Parameter { ty, default, .. } in parameters {
        of_type(ty, parts);
        parts.extend(default.iter().map(|graph| Part::Body(graph, Takes::Nothing, Gives::Written(ty))));
    }
}

fn of_type<'s>(ty: &'s TypeName, parts: &mut Vec<Part<'s>>) {
    parts.extend(named_types(ty).into_iter().map(|path| Part::Path(path, PathKind::Type)));
}

fn named_types(ty: &TypeName) -> Vec<&Path> {
    match &ty.kind {
        TypeNameKind::Named(path) => vec![path],
        TypeNameKind::List(inner) | TypeNameKind::Optional(inner) | TypeNameKind::Weak(inner) => named_types(inner),
        TypeNameKind::Map(key, value) => [named_types(key), named_types(value)].concat(),
        TypeNameKind::Error => Vec::new(),
    }
}

impl Session<'_> {
    /// The scope of the members of a machine, behaviour or state that stands in `scope`.
    pub fn scope_inside(&self, scope: Scope, item: &Item) -> Option<Scope> {
        let own = |kind, name| self.checker.names.own(scope, kind, name);
        let state = match &item.kind {
            ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => {
                match own(names::Kind::Type, &machine.name.name)? {
                    Declared::Behaviour(id) => self.program()[id].root,
                    Declared::Type(ty) => match self.program().types.kind(ty) {
                        TypeKind::Machine(id) => self.program()[id].root,
                        _ => return None,
                    },
                    _ => return None,
                }
            }
            ItemKind::State(state) => match own(names::Kind::State, &state.name.name)? {
                Declared::State(id) => id,
                _ => return None,
            },
            _ => return None,
        };
        Some(Scope { state: Some(state), ..scope })
    }

    /// What the whole of a path stands for.
    pub(super) fn resolve(&self, scope: Scope, path: &Path, kind: PathKind) -> Option<Symbol> {
        let declared = match kind {
            PathKind::Import => self.checker.names.own(scope, names::Kind::Value, &path.last().name)?,
            PathKind::State => Declared::State(self.checker.resolve_state(scope.file, scope.state?, path).ok()?),
            _ => self.checker.resolve_path(scope.file, path, kind.of_names(), "").ok()?,
        };
        declared.symbol()
    }
}

impl PathKind {
    pub(super) fn of_names(self) -> names::Kind {
        match self {
            PathKind::Import => names::Kind::Value,
            PathKind::Type | PathKind::Machine | PathKind::Behaviour => names::Kind::Type,
            PathKind::SentMessage | PathKind::HandledMessage | PathKind::CountedMessage => names::Kind::Message,
            PathKind::State => names::Kind::State,
        }
    }
}
