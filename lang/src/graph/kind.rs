//! The kinds of node, and the pins that each has.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::script::{BinaryOp, Ident, Name, Path, Target, TypeName, UnaryOp};

/// What a node does. Kinds are syntactic: what a name means is left to the checker.
///
/// Each entry lists its pins in order, as `inputs -> outputs; exits`. An executed node has the one exit `next`
/// unless others are listed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum NodeKind {
    // Always executed.
    /// `-> parameters or bindings…`, one for each in the declaration.
    Entry,
    /// `let` or `var`: `[value] -> local`. Without the input it starts at its type's zero.
    Local {
        ty: Option<Box<TypeName>>,
    },
    /// `place, value`. `op` makes it a compound assignment.
    Set {
        op: Option<BinaryOp>,
    },
    /// `condition; then, else`.
    If,
    /// `value -> local; then, else`.
    IfLet,
    /// `value, cases…; arms…, else`. `arms` says how many of the cases belong to each arm. The last exit is always
    /// there, and `has_else` says whether the text has that arm or just goes on.
    Match {
        arms: Vec<u32>,
        has_else: bool,
    },
    /// `from, to -> index; body, done`.
    ForRange {
        inclusive: bool,
    },
    /// `collection -> [index or key], element; body, done`.
    ForEach,
    /// `condition; body, done`.
    While,
    /// `condition; body, done`.
    DoWhile,
    /// `from, to -> progress; body, done`.
    During,
    /// No exit.
    Break,
    /// No exit.
    Continue,
    /// `results…`; no exit.
    Return,
    /// Does nothing: it carries a label or a `sequence` that no other pin can.
    Pass,
    /// `seconds`.
    Wait {
        real: bool,
    },
    WaitFrame,
    /// `condition`.
    WaitUntil,
    /// `-> bindings…`.
    WaitOn {
        message: Box<Path>,
    },
    /// `arguments…, [receiver]`.
    Send {
        message: Box<Path>,
        to: Receiver,
    },
    /// The statement `-> Target`; no exit.
    Request {
        target: Box<Target>,
    },
    /// `node "kind"(…)`: `named inputs… -> outputs…; exits…`, with the names of its outputs' and exits' pins.
    Custom(Box<CustomNode>),

    // Executed or pulled. An executed one has an output for each result that is bound.
    /// `arguments…`.
    Call {
        function: Ident,
    },
    /// `receiver, arguments…`. The receiver may turn out to be an import.
    Method {
        method: Ident,
        optional: bool,
    },
    /// `arguments…, [entity]`.
    Spawn {
        machine: Box<Path>,
        on: bool,
    },
    /// Text that didn't parse or lower, and has been reported. It may have any pins.
    Error,

    // Always pulled.
    /// Any name that isn't a local.
    Name(Name),
    /// `self`.
    This,
    /// `receiver`.
    Field {
        field: Ident,
        optional: bool,
    },
    /// `collection, index`.
    Index,
    /// `operand`.
    Unary(UnaryOp),
    /// `left, right`.
    Binary(BinaryOp),
    /// `as` or `as?`: `value`.
    Cast {
        ty: Box<TypeName>,
        optional: bool,
    },
    /// `value`.
    Is {
        ty: Box<TypeName>,
    },
    /// The `if` expression: `condition, then, else`.
    Select,
    /// `elements…`.
    List,
    /// `key, value, key, value…`.
    Map,
    /// A string with holes: an input for each hole.
    Text(Vec<TextPart>),
    /// Passes its input on: `value`. It carries a `wire` of a constant, of a local, or with a written type.
    Relay {
        ty: Option<Box<TypeName>>,
    },
}

/// Whom a `send` goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Receiver {
    Own,
    /// The node's last input.
    Target,
    All,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CustomNode {
    pub kind: SmolStr,
    pub outputs: Vec<Ident>,
    /// With none, the node has the one exit `next`.
    pub exits: Vec<Ident>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TextPart {
    /// Text with its escapes resolved, and as it was typed where that isn't the plainest way.
    Fixed { text: SmolStr, spelling: Option<SmolStr> },
    /// The next input.
    Hole { decimals: Option<u8> },
}

/// As the end of a range of counts: no limit.
const ANY: usize = usize::MAX;

impl NodeKind {
    /// Whether it is executed or pulled, unless it may be either.
    pub fn is_executed(&self) -> Option<bool> {
        use NodeKind::*;
        match self {
            Call { .. } | Method { .. } | Spawn { .. } => None,
            Name(_) | This | Field { .. } | Index | Unary(_) | Binary(_) | Cast { .. } | Is { .. } => Some(false),
            Select | List | Map | Text(_) | Relay { .. } => Some(false),
            _ => Some(true),
        }
    }

    /// How many inputs a node of this kind has.
    pub fn input_count(&self) -> RangeInclusive<usize> {
        use NodeKind::*;
        let count = match self {
            Local { ty } => return usize::from(ty.is_none())..=1,
            Method { .. } | Spawn { on: true, .. } | Send { to: Receiver::Target, .. } => return 1..=ANY,
            Return | Send { .. } | Custom(_) | Call { .. } | Spawn { .. } | Error | List | Map => return 0..=ANY,
            Entry | Break | Continue | Pass | WaitFrame | WaitOn { .. } | Request { .. } | Name(_) | This => 0,
            If | IfLet | ForEach | While | DoWhile | Wait { .. } | WaitUntil => 1,
            Field { .. } | Unary(_) | Cast { .. } | Is { .. } | Relay { .. } => 1,
            Set { .. } | ForRange { .. } | During | Index | Binary(_) => 2,
            Select => 3,
            Match { arms, .. } => 1 + arms.iter().map(|&cases| cases as usize).sum::<usize>(),
            Text(parts) => parts.iter().filter(|part| matches!(part, TextPart::Hole { .. })).count(),
        };
        count..=count
    }

    /// How many outputs a node of this kind lists.
    pub fn output_count(&self, executed: bool) -> RangeInclusive<usize> {
        use NodeKind::*;
        match self {
            _ if !executed => 0..=1,
            Local { .. } | IfLet | ForRange { .. } | During => 1..=1,
            ForEach => 1..=2,
            Custom(custom) => custom.outputs.len()..=custom.outputs.len(),
            Entry | WaitOn { .. } | Call { .. } | Method { .. } | Spawn { .. } => 0..=ANY,
            _ => 0..=0,
        }
    }

    /// Whether it may be either executed or pulled.
    pub fn is_call(&self) -> bool {
        matches!(self, NodeKind::Call { .. } | NodeKind::Method { .. } | NodeKind::Spawn { .. })
    }

    /// How many of its first exits are written as arms, if it is written with any braces around arms.
    pub fn arm_count(&self) -> Option<usize> {
        match self {
            NodeKind::Match { arms, has_else } => Some(arms.len() + usize::from(*has_else)),
            NodeKind::Custom(custom) if !custom.exits.is_empty() => Some(custom.exits.len()),
            _ => None,
        }
    }

    /// How many exits an executed node of this kind has.
    pub fn exit_count(&self) -> usize {
        use NodeKind::*;
        match self {
            Break | Continue | Return | Request { .. } => 0,
            If | IfLet | ForRange { .. } | ForEach | While | DoWhile | During => 2,
            Match { arms, .. } => arms.len() + 1,
            Custom(custom) => custom.exits.len().max(1),
            _ => 1,
        }
    }

    /// Whether its first exit is a body, from which control comes back.
    pub fn is_loop(&self) -> bool {
        use NodeKind::*;
        matches!(self, ForRange { .. } | ForEach | While | DoWhile | During)
    }
}
