//! Takes down the frames of a run that has faulted or been cancelled.

use super::{Code, Instruction};
use crate::compile::ir::SiteId;
use crate::value::{Slot, heap};

/// The frames of a run, innermost first, each with the instruction that it has got to.
///
/// # Safety
/// A run must have started at `base` and stopped at `instruction` in `frame`, or be a copy of one that has.
pub(crate) unsafe fn frames(
    instruction: *const Instruction,
    frame: *const Slot,
    base: *const Slot,
) -> impl Iterator<Item = (*const Instruction, *const Slot)> {
    // SAFETY: as the caller promises.
    let outer = move |&(_, frame): &(_, *const Slot)| (frame != base).then(|| unsafe { caller(frame) });
    std::iter::successors(Some((instruction, frame)), outer)
}

/// The call that made a frame, and the frame that it was made from.
///
/// # Safety
/// The frame must be that of a routine that another has called.
#[inline(always)]
pub(crate) unsafe fn caller(frame: *const Slot) -> (*const Instruction, *const Slot) {
    // SAFETY: below such a frame is the address of its call, which says where the caller's is.
    unsafe {
        let call = *frame.sub(1) as *const Instruction;
        (call, frame.byte_sub((*call).a as usize))
    }
}

impl Code {
    /// Releases what the frames own, innermost first, and tells `visit` where each had got to.
    ///
    /// # Safety
    /// As for [`frames`], with a run of this code.
    pub unsafe fn unwind(
        &self,
        instruction: *const Instruction,
        frame: *const Slot,
        base: *const Slot,
        mut visit: impl FnMut(SiteId),
    ) {
        // SAFETY: as the caller promises; the table says which slots own a reference there.
        unsafe {
            for (depth, (instruction, frame)) in frames(instruction, frame, base).enumerate() {
                visit(self.origin(instruction).0);
                self.release_owned(instruction, frame, depth > 0);
            }
        }
    }

    /// Releases what one frame owns. What it has passed to a call that `is_under_way` is the callee's.
    ///
    /// # Safety
    /// The frame must have stopped at that instruction.
    pub unsafe fn release_owned(&self, instruction: *const Instruction, frame: *const Slot, is_under_way: bool) {
        let (index, routine) = (self.index_of(instruction) as u32, self.origin(instruction).1);
        for owned in self.routines[routine.0 as usize].owned.iter().filter(|it| it.during.contains(&index)) {
            if !(is_under_way && owned.passed && index + 1 == owned.during.end) {
                // SAFETY: the table says which slots own a reference there.
                unsafe { heap::release(*frame.add(owned.slot as usize)) };
            }
        }
    }
}
