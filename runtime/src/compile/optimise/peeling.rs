//! Hoists work out of loops, by giving a small loop's first round code of its own. What that round finds out and no
//! round changes is then [known](super::reuse) to the loop. Nothing is moved, so a fault comes where it would have.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::{label_positions, loop_ends};
use crate::compile::ir::{Instruction, Label, Op, Place, Routine, Space};

const LONGEST_LOOP: usize = 64;

pub(super) fn peel_loops(routine: &mut Routine) {
    let positions = label_positions(routine);
    let ends = loop_ends(routine, &positions);
    let mut loops: Vec<_> = positions.iter().zip(&ends).filter_map(|(&start, &end)| Some(start..=end?)).collect();
    loops.sort_unstable_by_key(|range| *range.start());
    // The first instruction that jumps to each label.
    let mut sources = vec![usize::MAX; positions.len()];
    for (at, instruction) in routine.code.iter().enumerate().rev() {
        instruction.op.targets().iter().for_each(|label| sources[label.0 as usize] = at);
    }
    let is_worth_it = |&at: &usize| {
        let (range, next) = (&loops[at], loops.get(at + 1));
        let is_innermost = next.is_none_or(|next| next.start() > range.end());
        let is_entered_inside =
            |it: &Instruction| matches!(it.op, Op::Label(to) if sources[to.0 as usize] < *range.start());
        is_innermost
            && range.end() - range.start() <= LONGEST_LOOP
            && !routine.code[range.clone()].iter().skip(1).any(is_entered_inside)
            && repeats_work(&routine.code[range.clone()])
    };
    let chosen: Vec<RangeInclusive<usize>> = (0..loops.len()).filter(is_worth_it).map(|at| loops[at].clone()).collect();
    if !chosen.is_empty() {
        peel(routine, &chosen);
    }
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

fn peel(routine: &mut Routine, loops: &[RangeInclusive<usize>]) {
    let mut old = std::mem::take(&mut routine.code);
    let head = |old: &[Instruction], range: &RangeInclusive<usize>| match old[*range.start()].op {
        Op::Label(label) => label,
        _ => unreachable!("a loop starts at a label"),
    };
    let entries: FxHashMap<Label, (usize, Label)> =
        loops.iter().map(|range| (head(&old, range), (*range.start(), routine.new_label()))).collect();
    for (at, instruction) in old.iter_mut().enumerate() {
        for label in instruction.op.targets_mut() {
            *label = entries.get(label).filter(|entry| at < entry.0).map_or(*label, |entry| entry.1);
        }
    }
    let mut done = 0;
    for range in loops {
        let (body, after, site) = (&old[range.clone()], routine.new_label(), old[*range.start()].site);
        let own = body[1..].iter().filter_map(|it| if let Op::Label(label) = it.op { Some(label) } else { None });
        let renamed: FxHashMap<Label, Label> = own.map(|label| (label, routine.new_label())).collect();
        routine.code.extend_from_slice(&old[done..*range.start()]);
        routine.code.push(Instruction::new(Op::Label(entries[&head(&old, range)].1), &[], site));
        for mut instruction in body[1..].iter().cloned() {
            let labels = match &mut instruction.op {
                Op::Label(label) => std::slice::from_mut(label),
                op => op.targets_mut(),
            };
            labels.iter_mut().for_each(|label| *label = *renamed.get(label).unwrap_or(label));
            routine.code.push(instruction);
        }
        routine.code.push(Instruction::new(Op::Jump(after), &[], site));
        routine.code.extend_from_slice(body);
        routine.code.push(Instruction::new(Op::Label(after), &[], site));
        done = range.end() + 1;
    }
    routine.code.extend_from_slice(&old[done..]);
}
