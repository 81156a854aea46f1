//! An outline before its labels and wires are put in.

use crate::graph::{Mark, NodeId};

#[derive(Default)]
pub struct Draft {
    pub steps: Vec<Step>,
    /// The body is the first.
    pub blocks: Vec<DraftBlock>,
}

pub struct Step {
    pub mark: Mark,
    /// Where it jumps, if its mark is a stand-in for a jump.
    pub jump: Option<NodeId>,
    pub block: usize,
    /// The step that starts its statement.
    pub statement: usize,
}

pub struct DraftBlock {
    pub steps: std::ops::Range<usize>,
    /// The step that starts the statement which it is part of.
    pub statement: usize,
    /// The innermost block, from this one outward, from which control comes back.
    pub region: usize,
}
