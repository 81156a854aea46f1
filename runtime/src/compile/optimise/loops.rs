//! Gives rounds of small loops code of their own. Nothing is moved, so a fault comes where it would have.
//!
//! A loop of a few rounds that are known beforehand is *unrolled*: it becomes those rounds. Another has its first round
//! *peeled* off. What that round finds out and no round changes is then [known](super::reuse) to the loop, which is
//! how work is hoisted.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{label_positions, loop_ends};
use crate::compile::Constants;
use crate::compile::ir::{Instruction, Label, Op, Place, Routine, Space};

const LONGEST_PEELED: usize = 64;
const LONGEST_UNROLLED: usize = 96;
const MOST_ROUNDS: i64 = 4;

/// One that has no other inside it, and is entered only at its head.
struct Loop {
    head: Label,
    /// From its head to its last jump back.
    code: Range<usize>,
    /// How many instructions jump to its head.
    ways_in: usize,
}

fn innermost_loops(routine: &Routine) -> Vec<Loop> {
    let positions = label_positions(routine);
    // For each label, the first instruction that jumps to it, and how many do.
    let mut sources = vec![(usize::MAX, 0); positions.len()];
    for (at, instruction) in routine.code.iter().enumerate().rev() {
        instruction.op.targets().iter().for_each(|it| sources[it.0 as usize] = (at, sources[it.0 as usize].1 + 1));
    }
    let ends = loop_ends(routine, &positions);
    let as_loop = |(start, instruction): (usize, &Instruction)| {
        let Op::Label(head) = instruction.op else { return None };
        let end = ends[head.0 as usize].filter(|end| end - start <= LONGEST_PEELED)? + 1;
        let is_way_in = |label: Label| ends[label.0 as usize].is_some() || sources[label.0 as usize].0 < start;
        let is_simple = !labels_of(&routine.code[start + 1..end]).any(is_way_in);
        is_simple.then_some(Loop { head, code: start..end, ways_in: sources[head.0 as usize].1 })
    };
    routine.code.iter().enumerate().filter_map(as_loop).collect()
}

fn labels_of(code: &[Instruction]) -> impl Iterator<Item = Label> {
    code.iter().filter_map(|it| if let Op::Label(label) = it.op { Some(label) } else { None })
}

/// Adds a copy of some code, with labels of its own.
fn add_copy(routine: &mut Routine, code: &[Instruction]) {
    let renamed: FxHashMap<Label, Label> = labels_of(code).map(|label| (label, routine.new_label())).collect();
    for mut instruction in code.iter().cloned() {
        let labels = match &mut instruction.op {
            Op::Label(label) => std::slice::from_mut(label),
            op => op.targets_mut(),
        };
        labels.iter_mut().for_each(|label| *label = *renamed.get(label).unwrap_or(label));
        routine.code.push(instruction);
    }
}

/// Tells whether it has unrolled any.
pub(super) fn unroll_loops(routine: &mut Routine, constants: &mut Constants) -> bool {
    let with_rounds = |it: Loop| Some((rounds_of(&it, &routine.code, constants)?, it.code));
    let loops: Vec<_> = innermost_loops(routine).into_iter().filter_map(with_rounds).collect();
    let (old, mut done) = (std::mem::take(&mut routine.code), 0);
    for (rounds, code) in &loops {
        routine.code.extend_from_slice(&old[done..code.start - 1]);
        for round in rounds.clone() {
            let operands = [constants.plain(&[round as u64])][..].into();
            routine.code.push(Instruction { operands, ..old[code.start - 1].clone() });
            add_copy(routine, &old[code.start + 1..code.end - 1]);
        }
        done = code.end;
    }
    routine.code.extend(old.into_iter().skip(done));
    !loops.is_empty()
}

/// The values of its counter, if that and the limit are set to constants just before it, and they are few.
fn rounds_of(it: &Loop, code: &[Instruction], constants: &Constants) -> Option<Range<i64>> {
    let step = &code[it.code.end - 1];
    let (Op::Step { inclusive, .. }, [.., limit, counter]) = (&step.op, &code[..it.code.start]) else { return None };
    let constant = |copy: &Instruction, place: Place| {
        let is_set = matches!(copy.op, Op::Copy(1)) && copy.out == Some(place);
        (is_set && copy.operands[0].space == Space::Constant).then(|| constants.slots(copy.operands[0], 1)[0] as i64)
    };
    let rounds =
        constant(counter, step.operands[0])?..constant(limit, step.operands[1])?.checked_add((*inclusive).into())?;
    let count = rounds.end.checked_sub(rounds.start).filter(|count| (1..=MOST_ROUNDS).contains(count))?;
    (it.ways_in == 1 && count as usize * it.code.len() <= LONGEST_UNROLLED).then_some(rounds)
}

pub(super) fn peel_loops(routine: &mut Routine) {
    let mut loops = innermost_loops(routine);
    loops.retain(|it| repeats_work(&routine.code[it.code.clone()]));
    let entries: FxHashMap<Label, (usize, Label)> =
        loops.iter().map(|it| (it.head, (it.code.start, routine.new_label()))).collect();
    let (mut old, mut done) = (std::mem::take(&mut routine.code), 0);
    for (at, instruction) in old.iter_mut().enumerate() {
        for label in instruction.op.targets_mut() {
            *label = entries.get(label).filter(|entry| at < entry.0).map_or(*label, |entry| entry.1);
        }
    }
    for Loop { head, code, .. } in loops {
        let (after, site) = (routine.new_label(), old[code.start].site);
        routine.code.extend_from_slice(&old[done..code.start]);
        routine.code.push(Instruction::new(Op::Label(entries[&head].1), &[], site));
        add_copy(routine, &old[code.start + 1..code.end]);
        routine.code.push(Instruction::new(Op::Jump(after), &[], site));
        routine.code.extend_from_slice(&old[code.clone()]);
        routine.code.push(Instruction::new(Op::Label(after), &[], site));
        done = code.end;
    }
    routine.code.extend(old.into_iter().skip(done));
}

fn repeats_work(body: &[Instruction]) -> bool {
    let is_written = |place: &Place| {
        let overwrites = |out: Place| match (out.space, place.base()) {
            (Space::Local(local), Some(base)) => local == base,
            _ => out == *place,
        };
        body.iter()
            .any(|it| it.out.is_some_and(overwrites) || matches!(it.op, Op::Step { .. } if it.operands[0] == *place))
    };
    body.iter().any(|instruction| match instruction.op {
        Op::ListSet(_) | Op::ListAddress { .. } => !is_written(&instruction.operands[0]),
        Op::Primitive(_) | Op::ListLength | Op::ListGet(_) | Op::MapFind(..) | Op::Find(..) => {
            !instruction.operands.iter().any(is_written)
        }
        _ => false,
    })
}
