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
    // SAFETY: below each frame but the first is the address of its call, which says where the caller's is.
    std::iter::successors(Some((instruction, frame)), move |&(_, frame)| unsafe {
        let call = (frame != base).then(|| *frame.sub(1) as *const Instruction)?;
        Some((call, frame.byte_sub((*call).a as usize)))
    })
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
                let index = instruction.offset_from(self.instructions.as_ptr()) as u32;
                let (site, routine) = self.origins[index as usize];
                visit(site);
                for owned in self.routines[routine.0 as usize].owned.iter().filter(|it| it.during.contains(&index)) {
                    if !(depth > 0 && owned.passed && index + 1 == owned.during.end) {
                        heap::release(*frame.add(owned.slot as usize));
                    }
                }
            }
        }
    }
}
