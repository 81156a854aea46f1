//! A program's instructions, and what is known of each.

use std::ops::Range;

use super::Instruction;
use super::encode::Encoder;
use super::select::Choice;
use crate::compile::Compiled;
use crate::compile::ir::{self, Op, Routine, RoutineId, SiteId};
use crate::native::Native;
use crate::registry::CallSite;

/// A whole program's instructions, and the tables that unwinding needs.
#[derive(Default)]
pub(crate) struct Code {
    pub(super) instructions: Vec<Instruction>,
    /// For each instruction, its site and its routine.
    pub(super) origins: Vec<(SiteId, RoutineId)>,
    pub(super) routines: Vec<EncodedRoutine>,
    /// The most slots that any one routine touches.
    pub largest_frame: usize,
    pub pauses: Vec<Pause>,
    pub native: Native,
    /// What instructions point to.
    #[expect(clippy::vec_box, reason = "the sites must not move")]
    pub(super) call_sites: Vec<Box<CallSite>>,
    pub(super) tables: Vec<Box<[u64]>>,
}

pub(super) struct EncodedRoutine {
    start: usize,
    pub owned: Box<[OwnedSlot]>,
}

/// A slot of the frame that owns a reference on entry to each of some instructions.
pub(super) struct OwnedSlot {
    pub slot: u32,
    pub during: Range<u32>,
    pub passed: bool,
}

/// Somewhere that a waiting handler's frame can stand.
pub(crate) struct Pause {
    pub instruction: *const Instruction,
    pub routine: RoutineId,
    pub site: SiteId,
    /// What it calls, unless the run itself suspends here.
    pub callee: Option<RoutineId>,
    /// The slots of its frame.
    pub frame: u32,
    /// The locals that are live across it, each with its first slot.
    pub held: Box<[(ir::Local, u32)]>,
}

// SAFETY: it points into its own code, which never changes.
unsafe impl Send for Pause {}
// SAFETY: as above.
unsafe impl Sync for Pause {}

impl Code {
    pub fn new(compiled: &Compiled) -> Code {
        let mut code = Code { native: Native::new(&compiled.routines, compiled.engine), ..Code::default() };
        let mut count = 0;
        for routine in &compiled.routines {
            code.routines.push(EncodedRoutine { start: count, owned: Box::default() });
            count += (code.gate_size() + routine.code.iter().map(|it| code.size_of(it)).sum::<u32>()) as usize;
        }
        // Jumps hold addresses, so the instructions must never move.
        code.instructions.reserve_exact(count);
        for (routine, id) in compiled.routines.iter().zip((0..).map(RoutineId)) {
            code.add(compiled, routine, id);
        }
        code
    }

    #[inline(always)]
    pub fn entry(&self, routine: RoutineId) -> *const Instruction {
        self.instructions.as_ptr().wrapping_add(self.routines[routine.0 as usize].start)
    }

    /// The index in [`Code::pauses`] of an instruction at which a waiting handler has a frame.
    pub fn pause_at(&self, instruction: *const Instruction) -> usize {
        self.pauses.partition_point(|pause| pause.instruction < instruction)
    }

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

    fn gate_size(&self) -> u32 {
        u32::from(!self.native.gates.is_empty())
    }

    fn size_of(&self, instruction: &ir::Instruction) -> u32 {
        u32::from(makes_code(&instruction.op)) + u32::from(instruction.pauses) * self.gate_size()
    }

    /// The index of the instruction that each of a routine's becomes.
    pub fn positions(&self, id: RoutineId, routine: &Routine) -> impl Iterator<Item = u32> {
        let start = self.routines[id.0 as usize].start as u32 + self.gate_size();
        routine.code.iter().scan(start, |next, it| Some(std::mem::replace(next, *next + self.size_of(it))))
    }

    pub fn instruction(&self, index: usize) -> *const Instruction {
        self.instructions.as_ptr().wrapping_add(index)
    }

    /// The site of the thunk at an index.
    pub fn call_site(&self, index: usize) -> *const CallSite {
        self.instructions[index].wide as *const CallSite
    }

    fn push(&mut self, (instruction, choice): (Instruction, Choice), origin: (SiteId, RoutineId)) -> Choice {
        self.instructions.push(instruction);
        self.origins.push(origin);
        choice
    }

    fn add_gate(&mut self, routine: &Routine, id: RoutineId, number: usize) -> Option<Choice> {
        let gate = super::encode::gate(self.native.gates.get(id.0 as usize)?, routine, number);
        Some(self.push(gate, (SiteId(0), id)))
    }

    fn add(&mut self, compiled: &Compiled, routine: &Routine, id: RoutineId) {
        let mut labels = vec![0; routine.label_count as usize];
        let mut choices = Vec::from_iter(self.add_gate(routine, id, 0));
        // Where the instructions before each end, not counting a gate.
        let mut ends = vec![self.instructions.len() as u32];
        for (instruction, here) in routine.code.iter().zip(self.positions(id, routine)) {
            if let Op::Label(label) = instruction.op {
                labels[label.0 as usize] = self.instruction(here as usize) as u64;
            }
            ends.push(here + u32::from(makes_code(&instruction.op)));
        }
        let (mut encoder, earlier_pauses) = (Encoder::new(compiled, routine, labels), self.pauses.len());
        for instruction in &routine.code {
            let Some(encoded) = encoder.encode(instruction, self) else { continue };
            choices.push(self.push(encoded, (instruction.site, id)));
            if instruction.pauses {
                let held = routine.held[self.pauses.len() - earlier_pauses].iter();
                self.pauses.push(Pause {
                    instruction: self.instruction(self.instructions.len() - 1),
                    routine: id,
                    site: instruction.site,
                    callee: if let Op::Call(callee) = instruction.op { Some(callee) } else { None },
                    frame: routine.frame,
                    held: held.map(|&it| (routine.locals[it.index()].clone(), routine.slot_of(it))).collect(),
                });
                choices.extend(self.add_gate(routine, id, self.pauses.len() - earlier_pauses));
            }
        }
        #[cfg(any(tail_calls, clippy))]
        super::fusion::fuse(&mut self.instructions[self.routines[id.0 as usize].start..], &choices);
        let slots = routine.owned.iter().flat_map(|owned| {
            let (first, during) = (routine.slot_of(owned.local), ends[owned.start as usize]..ends[owned.end as usize]);
            let offsets = routine.locals[owned.local.index()].counted.iter().flat_map(|shape| shape.counted.iter());
            offsets.map(move |offset| OwnedSlot { slot: first + offset, during: during.clone(), passed: owned.passed })
        });
        self.routines[id.0 as usize].owned = slots.collect();
        self.largest_frame = self.largest_frame.max(routine.extent as usize);
    }
}

fn makes_code(op: &Op) -> bool {
    !matches!(op, Op::Label(_) | Op::Declare)
}
