//! The declarations that make up a state machine.

use super::{Ident, Item, Notes, Parameter, Path};
use crate::positions::Position;

/// A `machine` or a `behaviour`.
#[derive(Clone, Debug)]
pub struct Machine<B> {
    pub name: Ident,
    pub parameters: Vec<Parameter<B>>,
    pub members: Vec<Item<B>>,
    /// The comments after the last member.
    pub closing: Notes,
}

#[derive(Clone, Debug)]
pub struct State<B> {
    pub name: Ident,
    pub initial: bool,
    pub kind: StateKind,
    /// Where a person has put it, in its parent's box. Without one, layout decides.
    pub position: Option<Position>,
    pub members: Vec<Item<B>>,
    /// The comments after the last member.
    pub closing: Notes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateKind {
    Plain,
    Parallel,
    Final,
}

#[derive(Clone, Debug)]
pub struct Handler<B> {
    pub trigger: Trigger<B>,
    pub body: B,
}

/// What makes a handler run. A message's bindings and a `during`'s progress are outputs of the body's entry node.
#[derive(Clone, Debug)]
pub enum Trigger<B> {
    Enter,
    Update,
    Exit,
    Message(MessagePattern),
    At(B),
    Every(B),
    During { progress: Ident, from: B, to: B },
}

/// `Hit` or `Hit(damage, _)`.
#[derive(Clone, Debug)]
pub struct MessagePattern {
    pub message: Path,
    pub bindings: Vec<Ident>,
}

/// `[any] -> Target [on Message] [after seconds] [when condition] [priority n] [{ action }]`.
///
/// The message's bindings are outputs of the entry nodes of `when` and `action`, but not of `after`.
#[derive(Clone, Debug)]
pub struct Transition<B> {
    pub any: bool,
    pub target: Target,
    pub on: Option<MessagePattern>,
    pub after: Option<B>,
    pub when: Option<B>,
    pub priority: Option<i64>,
    pub action: Option<B>,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub state: Path,
    pub history: History,
}

/// How much of its last visit a target restores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum History {
    None,
    Shallow,
    Deep,
}

/// `use Blink(period: 0.5) as eyes`.
#[derive(Clone, Debug)]
pub struct Use<B> {
    pub behaviour: Path,
    pub arguments: Vec<UseArgument<B>>,
    pub alias: Option<Ident>,
}

#[derive(Clone, Debug)]
pub struct UseArgument<B> {
    pub name: Option<Ident>,
    pub value: B,
    pub notes: Notes,
}
