//! The bodies of a declaration.

use std::sync::Arc;

use super::FlowGraph;
use crate::script::{ItemKind, Trigger};

pub type Declaration = ItemKind<Arc<FlowGraph>>;

/// Lists a declaration's bodies by shared or by mutable reference, with one description of where they are.
macro_rules! own_bodies {
    ($declaration:expr, $($mut:tt)?) => {{
        let mut found = Vec::new();
        match $declaration {
            ItemKind::Import(_) | ItemKind::Enum(_) | ItemKind::State(_) | ItemKind::Error(_) => {}
            ItemKind::Variable(variable) => found.extend((&$($mut)? variable.value).into_iter().map(|body| ("", body))),
            ItemKind::Struct(record) | ItemKind::Message(record) => defaults!(found, record.fields, $($mut)?),
            ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => defaults!(found, machine.parameters, $($mut)?),
            ItemKind::Function(function) => {
                defaults!(found, function.parameters, $($mut)?);
                found.push(("", &$($mut)? function.body));
            }
            ItemKind::Test(test) => found.push(("", &$($mut)? test.body)),
            ItemKind::Handler(handler) => {
                match &$($mut)? handler.trigger {
                    Trigger::At(time) | Trigger::Every(time) => found.push(("time", time)),
                    Trigger::During { from, to, .. } => found.extend([("from", from), ("to", to)]),
                    _ => {}
                }
                found.push(("", &$($mut)? handler.body));
            }
            ItemKind::Transition(transition) => {
                let after = ("after", &$($mut)? transition.after);
                let clauses = [after, ("when", &$($mut)? transition.when), ("action", &$($mut)? transition.action)];
                found.extend(clauses.into_iter().filter_map(|(part, body)| Some((part, body.into_iter().next()?))));
            }
            ItemKind::Use(mount) => {
                for argument in &$($mut)? mount.arguments {
                    found.push((argument.name.as_ref().map_or("argument", |name| &name.name), &$($mut)? argument.value));
                }
            }
        }
        found
    }};
}

macro_rules! defaults {
    ($found:ident, $parameters:expr, $($mut:tt)?) => {
        for parameter in &$($mut)? $parameters {
            if let Some(body) = &$($mut)? parameter.default {
                $found.push((parameter.name.name.as_str(), body));
            }
        }
    };
}

/// A declaration's bodies in written order, without its members', each with the word that tells it from the others.
/// The main body has none.
pub fn parts(declaration: &Declaration) -> Vec<(&str, &Arc<FlowGraph>)> {
    own_bodies!(declaration,)
}

/// The same bodies, without the words.
pub fn graphs(declaration: &Declaration) -> impl Iterator<Item = &Arc<FlowGraph>> {
    parts(declaration).into_iter().map(|(_, body)| body)
}

pub fn bodies_mut(declaration: &mut Declaration) -> Vec<&mut Arc<FlowGraph>> {
    let found: Vec<(&str, _)> = own_bodies!(declaration, mut);
    found.into_iter().map(|(_, body)| body).collect()
}
