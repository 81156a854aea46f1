//! Spelling hints: what tells apart the texts that have the same nodes and links.

use super::NodeId;
use crate::script::Name;

/// One step of a body's outline, which lists its lines in written order. It never affects what the graph does, and
/// raising follows it only as far as it fits the links.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// An executed node, followed by its blocks. A `Pass` is followed by the label or `sequence` that it carries.
    Statement(NodeId),
    /// An `If` or `IfLet` written as `else if`, followed by its first block.
    ElseIf(NodeId),
    Wire(NodeId),
    /// A pulled node written as a bare expression.
    Bare(NodeId),
    Open,
    Close,
    Label(Name),
    Goto(Name),
    Visit(Name),
    /// `goto _`.
    Stop,
    /// Followed by a block for each branch.
    Sequence,
    /// Followed by a block.
    Loose,
    /// A blank line above something that isn't a node.
    Blank,
    /// The graph's next free note, above the next line or at the end of its block.
    Note,
    /// The graph's next free note, beside the line before.
    NoteBeside,
}

/// How the value of a data input was written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InputHint {
    /// The pairs of parentheses around it.
    pub parentheses: u8,
    /// Whether a name had its `$` or `$.`.
    pub sigil: bool,
}
