//! A script's tree of declarations, shared by the text and the graph.
//!
//! The two forms differ only in their bodies, so everything here is generic over the body `B`: statements and
//! expressions in the syntax tree, a [`FlowGraph`](crate::graph::FlowGraph) in the graph.

mod machine;
mod map;
mod notes;
mod terms;

pub use machine::*;
pub use map::BodyRole;
pub use notes::*;
pub use terms::*;

use serde::{Deserialize, Serialize};

use crate::source::Span;

/// One file.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Script<B> {
    #[serde(default = "Vec::<Item<B>>::new")]
    pub items: Vec<Item<B>>,
    /// The comments after the last declaration.
    #[serde(default)]
    pub closing: Notes,
}

/// A declaration in a file, or a member of a machine, behaviour or state.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Item<B> {
    pub kind: ItemKind<B>,
    /// The declaration's first line or so: what a message about it underlines.
    #[serde(skip)]
    pub head: Span,
    #[serde(skip)]
    pub span: Span,
    #[serde(default)]
    pub notes: Notes,
}

/// What an [`Item`] declares. The checker reports one that stands where it can't.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum ItemKind<B> {
    Import(Path),
    Variable(Variable<B>),
    Struct(Record<B>),
    Enum(Enum),
    Message(Record<B>),
    Function(Function<B>),
    Machine(Machine<B>),
    Behaviour(Machine<B>),
    Test(Test<B>),
    State(State<B>),
    Handler(Handler<B>),
    Transition(Transition<B>),
    Use(Use<B>),
    /// Text that didn't parse. Its name, if it got that far, isn't reported as unknown elsewhere.
    #[serde(skip)]
    Error(Option<Ident>),
}

/// A `const`, `var` or `wire` outside any body.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Variable<B> {
    pub kind: VariableKind,
    pub name: Ident,
    pub ty: Option<TypeName>,
    pub value: Option<B>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub enum VariableKind {
    Const,
    Var,
    Wire,
}

/// A struct or a message.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Record<B> {
    pub name: Ident,
    #[serde(default = "Vec::<Parameter<B>>::new")]
    pub fields: Vec<Parameter<B>>,
    /// The comments after the last field.
    #[serde(default)]
    pub closing: Notes,
}

/// A parameter, or a field of a struct or message.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Parameter<B> {
    #[serde(default)]
    pub by_ref: bool,
    pub name: Ident,
    pub ty: TypeName,
    pub default: Option<B>,
    #[serde(default)]
    pub notes: Notes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Enum {
    pub name: Ident,
    #[serde(default)]
    pub cases: Vec<EnumCase>,
    /// The comments after the last case.
    #[serde(default)]
    pub closing: Notes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct EnumCase {
    pub name: Ident,
    #[serde(default)]
    pub notes: Notes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Function<B> {
    pub name: Ident,
    #[serde(default = "Vec::<Parameter<B>>::new")]
    pub parameters: Vec<Parameter<B>>,
    #[serde(default)]
    pub results: Vec<FunctionResult>,
    pub body: B,
}

/// The `T` of `-> T`, or one entry of `-> (q: int, r: int)`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct FunctionResult {
    pub name: Option<Ident>,
    pub ty: TypeName,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Test<B> {
    pub name: String,
    pub body: B,
}

impl<B> Item<B> {
    /// Whether it is a machine, a behaviour or a state, which are what has members.
    pub fn is_container(&self) -> bool {
        matches!(self.kind, ItemKind::Machine(_) | ItemKind::Behaviour(_) | ItemKind::State(_))
    }

    pub fn members(&self) -> &[Item<B>] {
        match &self.kind {
            ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => &machine.members,
            ItemKind::State(state) => &state.members,
            _ => &[],
        }
    }

    pub fn members_mut(&mut self) -> &mut [Item<B>] {
        match &mut self.kind {
            ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => &mut machine.members,
            ItemKind::State(state) => &mut state.members,
            _ => &mut [],
        }
    }
}

impl VariableKind {
    pub fn keyword(self) -> &'static str {
        match self {
            VariableKind::Const => "const",
            VariableKind::Var => "var",
            VariableKind::Wire => "wire",
        }
    }
}
