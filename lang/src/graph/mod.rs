//! The graph form of a script, from which checking and running start.
//!
//! Links are stored at their pins: a data link at the input that it feeds, an execution link at the output that it
//! leaves. Whoever builds a graph guarantees that it is well formed: every link ends at a pin that exists, and every
//! node has the pins that its [`NodeKind`] lists. Anything else may be wrong, and is the checker's to report.

mod bodies;
mod dominators;
mod kind;
mod outline;
mod pins;
mod walk;

use std::ops::Index;
use std::sync::Arc;

pub use bodies::*;
pub(crate) use dominators::Dominators;
pub use kind::*;
pub use outline::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
pub use walk::*;

use crate::script::{Comment, Ident, Literal, Name, Notes, Position, Script};
use crate::source::Span;

/// A script whose bodies are graphs.
pub type GraphScript = Script<Arc<FlowGraph>>;
pub type GraphItem = crate::script::Item<Arc<FlowGraph>>;

/// One body. A body that gives a value, such as a condition, is an entry node linked to a `Return`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FlowGraph {
    pub nodes: Vec<Node>,
    pub entry: NodeId,
    /// The nodes' ids in the graph file that this came from; empty if it came from text.
    #[serde(skip)]
    pub file_ids: Vec<Name>,
    /// The comments that belong to no node, such as one at the end of a block.
    pub notes: Vec<Comment>,
    pub outline: Vec<Mark>,
}

/// An index into [`FlowGraph::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeId(pub u32);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    pub kind: NodeKind,
    /// Whether it has an execution input (the entry node counts). Otherwise it is pulled, and has one output.
    pub executed: bool,
    pub inputs: Vec<Input>,
    /// The data outputs of an executed node. A pulled node lists its output only if it has a name.
    pub outputs: Vec<Output>,
    pub exits: Vec<Exit>,
    /// An expression's text, or a statement's up to its first block.
    #[serde(skip)]
    pub span: Span,
    pub notes: Notes,
    /// Where a person has put it. Without one, layout decides.
    pub position: Option<Position>,
}

/// A data input.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub source: Source,
    /// The parameter's name, for a named argument.
    pub name: Option<Box<Ident>>,
    /// Whether it is an argument marked `ref`.
    pub by_ref: bool,
    /// The text of the value at this use.
    #[serde(skip)]
    pub span: Span,
    pub notes: Notes,
    pub hint: InputHint,
}

/// Where a data input gets its value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Source {
    Missing,
    Constant(Literal),
    Link(OutputId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct OutputId {
    pub node: NodeId,
    pub index: u32,
}

/// A data output. On an executed node it is a local.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Output {
    /// `None` for `_`, and where an editor has given no name.
    pub name: Option<Ident>,
    /// Whether it is a `var`. For a parameter, the declaration's `ref` decides instead.
    pub changeable: bool,
}

/// An execution output.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Exit {
    /// The nodes that it starts, one after the other.
    pub links: SmallVec<[NodeId; 2]>,
    /// The word `sequence` that spells its several links, if they came from text.
    #[serde(skip)]
    pub sequence: Span,
    /// The comments of an arm of a `match` or `node`.
    pub notes: Notes,
}

impl FlowGraph {
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }
}

impl Index<NodeId> for FlowGraph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }
}

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Output {
    /// The outputs of an entry node.
    pub fn of_bindings(bindings: &[Ident]) -> Vec<Output> {
        let output = |name: &Ident| Output { name: (name.name != "_").then(|| name.clone()), changeable: false };
        bindings.iter().map(output).collect()
    }
}

impl Node {
    pub fn pulled(kind: NodeKind, inputs: Vec<Input>) -> Node {
        let (span, notes) = Default::default();
        Node { kind, executed: false, inputs, outputs: Vec::new(), exits: Vec::new(), span, notes, position: None }
    }

    /// A node with the exits of its kind, and no links out of them.
    pub fn executed(kind: NodeKind, inputs: Vec<Input>, outputs: Vec<Output>) -> Node {
        Node { executed: true, outputs, exits: vec![Exit::default(); kind.exit_count()], ..Node::pulled(kind, inputs) }
    }
}

impl Input {
    pub fn new(source: Source) -> Input {
        let (span, notes, hint) = Default::default();
        Input { source, name: None, by_ref: false, span, notes, hint }
    }

    pub fn link(&self) -> Option<OutputId> {
        match self.source {
            Source::Link(output) => Some(output),
            _ => None,
        }
    }
}
