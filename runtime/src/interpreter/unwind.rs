//! Takes down the frames of a run that has faulted or been cancelled.

use super::{Code, Instruction};
use crate::compile::ir::SiteId;
use crate::value::{Slot, heap};

impl Code {
    /// Releases what the frames own, innermost first, and tells `visit` where each had got to.
    ///
    /// # Safety
    /// A run of this code must have started at `base` and stopped at `instruction` in `frame`, or be a copy of one.
    pub unsafe fn unwind(
        &self,
        mut instruction: *const Instruction,
        mut frame: *const Slot,
        base: *const Slot,
        mut visit: impl FnMut(SiteId),
    ) {
        let mut is_calling = false;
        loop {
            // SAFETY: below each frame but the first is the address of its call, which says where the caller's is.
            unsafe {
                let index = instruction.offset_from(self.instructions.as_ptr()) as u32;
                let (site, routine) = self.origins[index as usize];
                visit(site);
                for owned in
                    self.routines[routine.0 as usize].owned.iter().filter(|owned| owned.during.contains(&index))
                {
                    if !(is_calling && owned.passed && index + 1 == owned.during.end) {
                        heap::release(*frame.add(owned.slot as usize));
                    }
                }
                if frame == base {
                    return;
                }
                instruction = *frame.sub(1) as *const Instruction;
                frame = frame.byte_sub((*instruction).a as usize);
                is_calling = true;
            }
        }
    }
}
