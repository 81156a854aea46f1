//! Spelling hints: what tells apart the texts that have the same nodes and links.

use serde::{Deserialize, Serialize};

use super::{FlowGraph, NodeId};
use crate::script::Name;

/// One step of a body's outline, which lists its lines in written order. It never affects what the graph does, and
/// raising follows it only as far as it fits the links.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    /// An executed node, followed by its blocks. A `Pass` is followed by the label or `sequence` that it carries.
    Statement(NodeId),
    /// An `If` or `IfLet` written as `else if`, followed by its first block.
    ElseIf(NodeId),
    Wire(NodeId),
    /// A pulled node written as a bare expression.
    Bare(NodeId),
    /// The wire or bare expression before is a name written with `$.`.
    Outside,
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputHint {
    /// The pairs of parentheses around it.
    pub parentheses: u8,
    /// Whether a name had its `$` or `$.`.
    pub sigil: bool,
}

impl Mark {
    pub fn node(&self) -> Option<NodeId> {
        self.clone().node_mut().copied()
    }

    pub fn node_mut(&mut self) -> Option<&mut NodeId> {
        match self {
            Mark::Statement(node) | Mark::ElseIf(node) | Mark::Wire(node) | Mark::Bare(node) => Some(node),
            _ => None,
        }
    }
}

impl FlowGraph {
    /// The same graph, as if it had never been text.
    pub fn without_hints(&self) -> FlowGraph {
        let mut graph = FlowGraph { outline: Vec::new(), ..self.clone() };
        graph.nodes.iter_mut().flat_map(|node| &mut node.inputs).for_each(|input| input.hint = InputHint::default());
        graph
    }
}
