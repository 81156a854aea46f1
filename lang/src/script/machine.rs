//! The declarations that make up a state machine.

use std::cell::Cell;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Ident, Item, Notes, Parameter, Path, Position};

/// How deep states may nest. It keeps every walk over declarations shallow.
pub const MAX_NESTING: usize = 200;

/// A `machine` or a `behaviour`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Machine<B> {
    pub name: Ident,
    #[serde(default = "Vec::<Parameter<B>>::new")]
    pub parameters: Vec<Parameter<B>>,
    #[serde(default = "Vec::<Item<B>>::new", deserialize_with = "members", bound(deserialize = "B: Deserialize<'de>"))]
    pub members: Vec<Item<B>>,
    /// The comments after the last member.
    #[serde(default)]
    pub closing: Notes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct State<B> {
    pub name: Ident,
    #[serde(default)]
    pub initial: bool,
    pub kind: StateKind,
    /// Where a person has put it, in its parent's box. Without one, layout decides.
    pub position: Option<Position>,
    #[serde(default = "Vec::<Item<B>>::new", deserialize_with = "members", bound(deserialize = "B: Deserialize<'de>"))]
    pub members: Vec<Item<B>>,
    /// The comments after the last member.
    #[serde(default)]
    pub closing: Notes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum StateKind {
    Plain,
    Parallel,
    Final,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Handler<B> {
    pub trigger: Trigger<B>,
    pub body: B,
}

/// What makes a handler run. A message's bindings and a `during`'s progress are outputs of the body's entry node.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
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
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct MessagePattern {
    pub message: Path,
    #[serde(default)]
    pub bindings: Vec<Ident>,
}

/// `[any] -> Target [on Message] [after seconds] [when condition] [priority n] [{ action }]`.
///
/// The message's bindings are outputs of the entry nodes of `when` and `action`, but not of `after`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Transition<B> {
    #[serde(default)]
    pub any: bool,
    pub target: Target,
    pub on: Option<MessagePattern>,
    pub after: Option<B>,
    pub when: Option<B>,
    pub priority: Option<i64>,
    pub action: Option<B>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub state: Path,
    pub history: History,
}

/// How much of its last visit a target restores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum History {
    None,
    Shallow,
    Deep,
}

/// `use Blink(period: 0.5) as eyes`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Use<B> {
    pub behaviour: Path,
    #[serde(default = "Vec::<UseArgument<B>>::new")]
    pub arguments: Vec<UseArgument<B>>,
    pub alias: Option<Ident>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct UseArgument<B> {
    pub name: Option<Ident>,
    pub value: B,
    #[serde(default)]
    pub notes: Notes,
}

/// A state's members. States are all that nests in a graph file, so this is where its depth is limited.
fn members<'de, D: Deserializer<'de>, B: Deserialize<'de>>(deserializer: D) -> Result<Vec<Item<B>>, D::Error> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth >= MAX_NESTING {
        return Err(D::Error::custom(format!("states are nested more than {MAX_NESTING} deep")));
    }
    DEPTH.set(depth + 1);
    let members = crate::with_stack(|| Vec::deserialize(deserializer));
    DEPTH.set(depth);
    members
}

impl History {
    /// What follows a transition's target.
    pub fn words(self) -> &'static str {
        match self {
            History::None => "",
            History::Shallow => "history",
            History::Deep => "deep history",
        }
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let gap = if self.history == History::None { "" } else { " " };
        write!(f, "{}{gap}{}", self.state, self.history.words())
    }
}
