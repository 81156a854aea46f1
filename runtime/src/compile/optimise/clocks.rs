//! A call through a handle has to bring its machine's clocks up to date. This puts that off until they may be read,
//! which in a small function is mostly never.

use std::mem::offset_of;

use crate::compile::ir::{Instruction, Op, Routine, Space};
use crate::helpers;
use crate::registry::Thunk;
use crate::value::Slot;
use crate::world::Header;

/// A longer visit is left as it is, and so is one that would need its clocks set in more places.
const LONGEST_VISIT: usize = 200;
const MOST_PLACES: usize = 3;

pub(super) fn postpone(routine: &mut Routine) {
    let mut moves: Vec<(usize, usize)> = Vec::new();
    let mut is_kept = vec![true; routine.code.len()];
    for start in (0..routine.code.len()).filter(|&at| sets_clocks(&routine.code[at])) {
        if let Some(readers) = readers(&routine.code[start + 1..]) {
            is_kept[start] = false;
            moves.extend(readers.into_iter().map(|reader| (start + 1 + reader, start)));
        }
    }
    if is_kept.contains(&false) {
        moves.sort_unstable();
        let (old, mut moves) = (std::mem::take(&mut routine.code), moves.into_iter().peekable());
        for (at, instruction) in old.iter().enumerate() {
            routine.code.extend(moves.next_if(|it| it.0 == at).map(|(_, from)| old[from].clone()));
            routine.code.extend(is_kept[at].then(|| instruction.clone()));
        }
    }
}

fn sets_clocks(instruction: &Instruction) -> bool {
    matches!(&instruction.op, Op::Thunk(site) if std::ptr::fn_addr_eq(site.thunk, helpers::set_clocks as Thunk))
}

/// The first instruction that may read the clocks in each block of the visit that starts here.
fn readers(code: &[Instruction]) -> Option<Vec<usize>> {
    const CLOCK_SLOTS: usize = offset_of!(Header, delta) / size_of::<Slot>() + 1;
    let (mut readers, mut labels, mut depth, mut are_set) = (Vec::new(), Vec::new(), 0, false);
    for (at, instruction) in code.iter().enumerate().take(LONGEST_VISIT) {
        match instruction.op {
            Op::Become if code.get(at + 1).is_some_and(sets_clocks) => depth += 1,
            Op::Become if depth == 0 => return Some(readers).filter(|readers| readers.len() <= MOST_PLACES),
            Op::Become => depth -= 1,
            Op::Label(label) => {
                labels.push(label);
                are_set &= !code[..at].iter().any(|it| it.op.targets().contains(&label));
            }
            _ if instruction.op.targets().iter().any(|label| labels.contains(label)) => return None,
            _ if depth > 0 || are_set => {}
            _ => {
                are_set = matches!(instruction.op, Op::Call(_) | Op::Thunk(_))
                    || instruction.places().any(|it| it.space == Space::Machine && (it.offset as usize) < CLOCK_SLOTS);
                readers.extend(are_set.then_some(at));
            }
        }
    }
    None
}
