//! What can be kept from an outline that no longer fits, so that an edit changes little of the text.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{FlowGraph, Mark, NodeId};
use crate::script::{Comment, Name};

/// A block, as its node and its place among that node's blocks.
pub type BlockId = (NodeId, usize);

#[derive(Default)]
pub struct Habits {
    pub labels: FxHashMap<NodeId, Name>,
    /// The `if`s that had an `else` or an `else if`.
    pub with_else: FxHashSet<NodeId>,
    /// The `if`s that stood alone, and not after `else`.
    pub standing_alone: FxHashSet<NodeId>,
    /// The statement with blocks that each node was written after.
    pub after: FxHashMap<NodeId, NodeId>,
    /// The free notes that were in each block, by their index in the graph's list.
    pub notes: FxHashMap<BlockId, Vec<usize>>,
}

impl Habits {
    pub fn of(graph: &FlowGraph) -> Habits {
        let mut habits = Habits::default();
        // The open blocks; and the next block of the last statement in each of them, and outside them.
        let (mut open, mut next_block) = (Vec::<Option<BlockId>>::new(), vec![None]);
        let (mut label, mut note) = (None, 0);
        let mut last_statement: FxHashMap<usize, NodeId> = FxHashMap::default();
        for (at, mark) in graph.outline.iter().enumerate() {
            let depth = open.len();
            match *mark {
                Mark::Statement(node) => {
                    habits.labels.extend(label.take().map(|label| (node, label)));
                    habits.standing_alone.insert(node);
                    let had_blocks = next_block[depth].is_some_and(|(_, index)| index > 0);
                    habits
                        .after
                        .extend(last_statement.insert(depth, node).filter(|_| had_blocks).map(|last| (node, last)));
                    next_block[depth] = Some((node, 0));
                }
                Mark::ElseIf(node) => {
                    habits.with_else.extend(next_block[depth].replace((node, 0)).map(|block| block.0))
                }
                Mark::Label(ref name) => match at.checked_sub(1).and_then(|before| graph.outline[before].node()) {
                    Some(pass) if is_pass(graph, pass) && !habits.labels.contains_key(&pass) => {
                        habits.labels.insert(pass, name.clone());
                    }
                    _ => label = Some(name.clone()),
                },
                Mark::Sequence | Mark::Loose => next_block[depth] = None,
                Mark::Open => {
                    let block = next_block[depth];
                    habits.with_else.extend(block.filter(|block| block.1 > 0).map(|block| block.0));
                    next_block[depth] = block.map(|(node, index)| (node, index + 1));
                    open.push(block);
                    last_statement.remove(&open.len());
                    // The blocks straight inside a block are arms, and count on from it.
                    next_block.push(block.map(|(node, index)| (node, index + 1)));
                }
                Mark::Close if depth > 0 => {
                    open.pop();
                    next_block.pop();
                }
                Mark::Note | Mark::NoteBeside => {
                    if let Some(&block) = open.iter().rev().flatten().next().filter(|_| note < graph.notes.len()) {
                        habits.notes.entry(block).or_default().push(note);
                    }
                    note += 1;
                }
                _ => {}
            }
        }
        habits
    }
}

fn is_pass(graph: &FlowGraph, node: NodeId) -> bool {
    graph.nodes.get(node.index()).is_some_and(|node| matches!(node.kind, crate::graph::NodeKind::Pass))
}

/// The graph's free notes: first those of `placed`, in that order, and then the others.
pub fn notes_in_order(graph: &FlowGraph, placed: &[usize]) -> Vec<Comment> {
    let is_placed: FxHashSet<usize> = placed.iter().copied().collect();
    let others = (0..graph.notes.len()).filter(|index| !is_placed.contains(index));
    placed.iter().copied().chain(others).map(|index| graph.notes[index].clone()).collect()
}
