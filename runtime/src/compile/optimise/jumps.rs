//! Shortens chains of jumps, and removes the code that nothing leads to.

use super::label_positions;
use crate::compile::ir::{Instruction, Label, Op, Routine};

pub(super) fn tidy(routine: &mut Routine) {
    shorten_chains(routine);
    remove_unreached(routine);
    let (is_target, old) = (routine.jumped_to(), std::mem::take(&mut routine.code));
    for instruction in old {
        if let Op::Label(label) = instruction.op {
            if !is_target[label.0 as usize] {
                continue;
            }
            fall_into(&mut routine.code, label);
        }
        routine.code.push(instruction);
    }
}

/// Only jumps forward are passed over, since one that goes back pays for its loop.
fn shorten_chains(routine: &mut Routine) {
    let positions = label_positions(routine);
    let mut ends: Vec<Label> = (0..routine.label_count).map(Label).collect();
    // For each label, the instruction that ends the routine right there.
    let mut exits = vec![None; ends.len()];
    let (mut goes_to, mut exit) = (None, None);
    for (at, instruction) in routine.code.iter().enumerate().rev() {
        match instruction.op {
            Op::Label(label) => {
                (ends[label.0 as usize], exits[label.0 as usize]) = (*goes_to.get_or_insert(label), exit)
            }
            Op::Jump(label) if instruction.cost == 0 && positions[label.0 as usize] > at => {
                (goes_to, exit) = (Some(ends[label.0 as usize]), exits[label.0 as usize])
            }
            Op::Finish(_) | Op::Return(_) => (goes_to, exit) = (None, Some(at)),
            _ => (goes_to, exit) = (None, None),
        }
    }
    for at in 0..routine.code.len() {
        match routine.code[at] {
            Instruction { op: Op::Jump(label), cost: 0, .. } if let Some(exit) = exits[label.0 as usize] => {
                routine.code[at] = routine.code[exit].clone()
            }
            _ => routine.code[at].op.targets_mut().iter_mut().for_each(|label| *label = ends[label.0 as usize]),
        }
    }
}

fn remove_unreached(routine: &mut Routine) {
    let (positions, mut is_reached, mut pending) = (label_positions(routine), vec![false; routine.code.len()], vec![0]);
    while let Some(start) = pending.pop() {
        for (instruction, is_reached) in routine.code.iter().zip(&mut is_reached).skip(start) {
            if std::mem::replace(is_reached, true) {
                break;
            }
            pending.extend(instruction.op.targets().iter().map(|label| positions[label.0 as usize]));
            if !instruction.op.falls_through() {
                break;
            }
        }
    }
    let mut is_reached = is_reached.into_iter();
    routine.code.retain(|_| is_reached.next() == Some(true));
}

/// Lets the code that ends here fall into `label` where it would jump to it.
fn fall_into(code: &mut Vec<Instruction>, label: Label) {
    match code[..] {
        [.., Instruction { op: Op::Jump(target) | Op::Branch(_, target), cost: 0, .. }] if target == label => {
            code.pop();
        }
        [
            ..,
            Instruction { op: Op::Branch(test, over), cost: 0, .. },
            Instruction { op: Op::Jump(to), cost: 0, site, .. },
        ] if over == label => {
            code.pop();
            let last = code.len() - 1;
            (code[last].op, code[last].site) = (Op::Branch(test.negated(), to), site);
        }
        _ => {}
    }
}
