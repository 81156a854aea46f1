//! Captions for declarations and their bodies.

use std::sync::Arc;

use super::value_of;
use crate::graph::{Declaration, FlowGraph, parts};
use crate::script::{ItemKind, Trigger};

/// A declaration's bodies in written order, without its members', each with a caption such as `-> Flee when`.
pub fn bodies(declaration: &Declaration) -> Vec<(String, &Arc<FlowGraph>)> {
    let head = head(declaration);
    parts(declaration).into_iter().map(|(part, body)| (format!("{head} {part}").trim_end().to_owned(), body)).collect()
}

/// How a declaration starts: `fn heal`, `on Hit`, `every 0.5`.
pub fn head(declaration: &Declaration) -> String {
    match declaration {
        ItemKind::Import(path) => format!("import {path}"),
        ItemKind::Variable(variable) => format!("{} {}", variable.kind.keyword(), variable.name.name),
        ItemKind::Struct(record) => format!("struct {}", record.name.name),
        ItemKind::Enum(declared) => format!("enum {}", declared.name.name),
        ItemKind::Message(record) => format!("message {}", record.name.name),
        ItemKind::Function(function) => format!("fn {}", function.name.name),
        ItemKind::Machine(machine) => format!("machine {}", machine.name.name),
        ItemKind::Behaviour(machine) => format!("behaviour {}", machine.name.name),
        ItemKind::Test(test) => format!("test {:?}", test.name),
        ItemKind::State(state) => format!("state {}", state.name.name),
        ItemKind::Handler(handler) => match &handler.trigger {
            Trigger::Enter => "on enter".into(),
            Trigger::Update => "on update".into(),
            Trigger::Exit => "on exit".into(),
            Trigger::Message(pattern) => format!("on {}", pattern.message),
            Trigger::At(time) => format!("at {}", value_of(time)),
            Trigger::Every(period) => format!("every {}", value_of(period)),
            Trigger::During { from, to, .. } => format!("during {}..{}", value_of(from), value_of(to)),
        },
        ItemKind::Transition(transition) => {
            format!("{}-> {}", if transition.any { "any " } else { "" }, transition.target)
        }
        ItemKind::Use(mount) => format!("use {}", mount.behaviour),
        ItemKind::Error(_) => "?".into(),
    }
}
