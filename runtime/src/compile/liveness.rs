//! Where each local is live.
//!
//! Each local is followed backward from its uses on its own, so the time is the sum of the live ranges, and a long
//! chain of short-lived locals stays linear.

use std::ops::Range;

use smallvec::SmallVec;

use super::ir::{LocalId, Op, Position, Routine};

pub(super) struct Liveness {
    pub blocks: Vec<Block>,
    /// For each label that something jumps to, its block.
    pub label_blocks: Vec<u32>,
    /// For each local, the first and last instruction of its life; `None` if nothing mentions it.
    pub extents: Vec<Option<(u32, u32)>>,
}

/// Instructions that run in a row. The lists of locals are sorted, and hold only counted ones.
#[derive(Default)]
pub(super) struct Block {
    pub code: Range<usize>,
    pub predecessors: SmallVec<[u32; 2]>,
    pub live_in: Vec<LocalId>,
    pub live_out: Vec<LocalId>,
    /// If it ends in a pause, every local that is live across that, counted or not.
    pub held: Option<Vec<LocalId>>,
}

const NONE: u32 = u32::MAX;

impl Liveness {
    pub fn new(routine: &Routine) -> Liveness {
        let mut liveness = Liveness::split(routine);
        let count = routine.locals.len();
        let mut defined_in = vec![NONE; count];
        // Each is a local, whether the block reads it before any definition, and the block. Definitions sort first.
        let mut mentions: Vec<(u32, bool, u32)> = Vec::new();
        for block in 0..liveness.blocks.len() as u32 {
            for at in liveness.blocks[block as usize].code.clone() {
                let instruction = &routine.code[at];
                for local in instruction.used(&routine.locals) {
                    liveness.extend(local, at);
                    if defined_in[local.index()] != block {
                        mentions.push((local.0, true, block));
                    }
                }
                if let Some(local) = instruction.defined() {
                    liveness.extend(local, at);
                    defined_in[local.index()] = block;
                    mentions.push((local.0, false, block));
                }
            }
        }
        mentions.sort_unstable();

        // The last local for which each block was found to define it, have it live in, and have it live out.
        let mut marks = vec![[NONE; 3]; liveness.blocks.len()];
        let mut pending = Vec::new();
        // Long lives add up to the square of the code. Past this, a plain local just keeps its slots throughout.
        let mut steps_left = (1 << 20) + 64 * routine.code.len();
        let pauses = routine.code.iter().any(|instruction| instruction.pauses);
        for (index, reads, block) in mentions {
            if !reads {
                marks[block as usize][0] = index;
                continue;
            }
            let (local, counted) = (LocalId(index), routine.locals[index as usize].counted.is_some());
            if steps_left == 0 && !counted && !pauses {
                liveness.extents[local.index()] = Some((0, routine.code.len() as u32));
                continue;
            }
            pending.push(block as usize);
            while let Some(block) = pending.pop() {
                steps_left = steps_left.saturating_sub(1);
                if std::mem::replace(&mut marks[block][1], index) == index {
                    continue;
                }
                liveness.extend(local, liveness.blocks[block].code.start);
                liveness.blocks[block].live_in.extend(counted.then_some(local));
                for at in 0..liveness.blocks[block].predecessors.len() {
                    let before = liveness.blocks[block].predecessors[at] as usize;
                    if std::mem::replace(&mut marks[before][2], index) != index {
                        liveness.extend(local, liveness.blocks[before].code.end.saturating_sub(1));
                        liveness.blocks[before].live_out.extend(counted.then_some(local));
                        liveness.blocks[before].held.iter_mut().for_each(|held| held.push(local));
                        pending.extend((marks[before][0] != index).then_some(before));
                    }
                }
            }
        }
        for Block { code, held, .. } in &mut liveness.blocks {
            held.iter_mut().for_each(|held| held.retain(|&local| routine.code[code.end - 1].defined() != Some(local)));
        }
        liveness
    }

    /// The first block is empty, so that nothing jumps to it.
    fn split(routine: &Routine) -> Liveness {
        let (is_target, mut label_blocks) = (routine.jumped_to(), vec![NONE; routine.label_count as usize]);
        let mut blocks = vec![Block::default()];
        let mut ended = true;
        for (at, instruction) in routine.code.iter().enumerate() {
            let label = match instruction.op {
                Op::Label(label) if is_target[label.0 as usize] => Some(label),
                _ => None,
            };
            if ended || label.is_some() {
                let falls_in = at == 0 || routine.code[at - 1].op.falls_through();
                let predecessors = falls_in.then_some(blocks.len() as u32 - 1).into_iter().collect();
                blocks.push(Block { code: at..at, predecessors, ..Block::default() });
            }
            let current = blocks.len() - 1;
            blocks[current].code.end = at + 1;
            label.inspect(|label| label_blocks[label.0 as usize] = current as u32);
            blocks[current].held = instruction.pauses.then(Vec::new);
            ended = instruction.pauses || !instruction.op.falls_through() || !instruction.op.targets().is_empty();
        }
        for block in 1..blocks.len() {
            for label in routine.code[blocks[block].code.end - 1].op.targets() {
                blocks[label_blocks[label.0 as usize] as usize].predecessors.push(block as u32);
            }
        }
        Liveness { blocks, label_blocks, extents: vec![None; routine.locals.len()] }
    }

    fn extend(&mut self, local: LocalId, at: usize) {
        let (first, last) = self.extents[local.index()].get_or_insert((at as u32, at as u32));
        (*first, *last) = ((*first).min(at as u32), (*last).max(at as u32));
    }
}

/// Gives each local its slots. Two of the same size share them if their lives don't overlap.
pub(super) fn allocate(routine: &mut Routine, liveness: &Liveness) {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    let end_of = |wanted: fn(Position) -> Option<u32>| {
        routine.locals.iter().filter_map(|local| Some(wanted(local.position)? + local.size)).max().unwrap_or(0)
    };
    let mut frame = end_of(|position| if let Position::Frame(at) = position { Some(at) } else { None });
    let outgoing = end_of(|position| if let Position::Outgoing(at) = position { Some(at) } else { None });

    let unplaced = (0..routine.locals.len()).filter(|&index| routine.locals[index].position == Position::Anywhere);
    let mut lives: Vec<(u32, (u32, u32), usize)> =
        unplaced.filter_map(|index| Some((routine.locals[index].size, liveness.extents[index]?, index))).collect();
    lives.sort_unstable();
    for same_size in lives.chunk_by(|a, b| a.0 == b.0) {
        let mut in_use: BinaryHeap<Reverse<(u32, u32)>> = BinaryHeap::new();
        for &(size, (first, last), index) in same_size {
            let is_free = in_use.peek().is_some_and(|Reverse((until, _))| *until < first);
            let offset = match is_free.then(|| in_use.pop()).flatten() {
                Some(Reverse((_, offset))) => offset,
                None => {
                    frame = frame.saturating_add(size);
                    frame - size
                }
            };
            in_use.push(Reverse((last, offset)));
            routine.locals[index].position = Position::Frame(offset);
        }
    }
    routine.frame = frame;
    routine.extent = frame.saturating_add(1 + outgoing);
}
