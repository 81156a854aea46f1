//! What a debugger asks about a run that has stopped.

use super::{Code, Instruction};
use crate::compile::ir::{RoutineId, SiteId};
use crate::value::Slot;

impl Code {
    pub(super) fn index_of(&self, instruction: *const Instruction) -> usize {
        (instruction.addr() - self.instructions.as_ptr().addr()) / size_of::<Instruction>()
    }

    pub fn origin(&self, instruction: *const Instruction) -> (SiteId, RoutineId) {
        self.origins[self.index_of(instruction)]
    }

    /// Whether a slot of the frame owns a reference on entry to an instruction.
    pub fn owns(&self, instruction: *const Instruction, slot: u32) -> bool {
        let (index, routine) = (self.index_of(instruction) as u32, self.origin(instruction).1);
        self.routines[routine.0 as usize].owned.iter().any(|it| it.slot == slot && it.during.contains(&index))
    }

    /// The call that made a frame, and the frame that it was made from.
    ///
    /// # Safety
    /// The frame must be that of a routine that another has called.
    pub unsafe fn caller(&self, frame: *const Slot) -> (*const Instruction, *const Slot) {
        // SAFETY: below such a frame is the address of its call, which says where the caller's is.
        unsafe {
            let call = *frame.sub(1) as *const Instruction;
            (call, frame.byte_sub((*call).a as usize))
        }
    }
}
