//! Takes needless work out of typed code, before reference counts and frame slots are added.
//!
//! No pass changes what a script prints or which fault it meets first. Each takes time in proportion to the code.

mod borrowing;
mod clocks;
mod jumps;
mod knowledge;
mod loops;
mod memory;
mod reuse;
mod roots;
mod unused;

use super::Constants;
use super::ir::{Op, Routine};

pub(super) fn program(routines: &mut [Routine], constants: &mut Constants) {
    borrowing::borrow_arguments(routines);
    for routine in routines {
        clocks::postpone(routine);
        // A snapshot names what a waiting handler holds, and must fit the same script when it is being debugged.
        if !routine.code.iter().any(|instruction| instruction.pauses) {
            jumps::tidy(routine);
            // The second time is for the loop around one that is gone.
            _ = loops::unroll_loops(routine, constants) && loops::unroll_loops(routine, constants);
            loops::peel_loops(routine);
            reuse::reuse_results(routine, constants);
            unused::remove_unused(routine);
            roots::compare_squares(routine, constants);
            jumps::tidy(routine);
        }
    }
}

/// The index of each label's instruction.
fn label_positions(routine: &Routine) -> Vec<usize> {
    let mut positions = vec![usize::MAX; routine.label_count as usize];
    for (at, instruction) in routine.code.iter().enumerate() {
        if let Op::Label(label) = instruction.op {
            positions[label.0 as usize] = at;
        }
    }
    positions
}

/// For each label, the last instruction that jumps back to it.
fn loop_ends(routine: &Routine, positions: &[usize]) -> Vec<Option<usize>> {
    let mut ends = vec![None; positions.len()];
    for (at, instruction) in routine.code.iter().enumerate() {
        let back = instruction.op.targets().iter().filter(|label| positions[label.0 as usize] < at);
        back.for_each(|label| ends[label.0 as usize] = Some(at));
    }
    ends
}
