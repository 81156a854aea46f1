//! Waiting handlers. Each is plain data: a copy of its frames, and the instruction that it stopped at.

use super::clock::{earlier, reached, valid_time};
use super::engine::Halt;
use super::{Engine, Instance};
use crate::Fault;
use crate::compile::chart::{Offset, StateIndex};
use crate::interpreter::{Exit, Instruction};
use crate::reflect::take_cancelled;
use crate::registry::{Context, guarded};
use crate::value::{Slot, heap};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timeline {
    Scaled,
    Real,
}

/// What a handler waits for. All but a message also need a later frame than the one in which the wait began.
#[derive(Clone, Copy)]
pub(crate) enum Wake {
    Frame,
    /// The next timed wait of the same kind counts from this deadline, so that a row of them doesn't drift.
    At(Timeline, f64),
    /// The start of a `during`.
    Span(f64),
    Message(u32),
}

impl Wake {
    /// The machine's time from which it needs to be looked at in each frame.
    #[inline(always)]
    pub(super) fn alarm(self) -> f64 {
        match self {
            Wake::Frame | Wake::At(Timeline::Real, _) => f64::NEG_INFINITY,
            Wake::At(Timeline::Scaled, time) | Wake::Span(time) => time,
            Wake::Message(_) => f64::INFINITY,
        }
    }
}

/// A message that is being delivered, and its fields.
type Delivery = (u32, *const Slot);

pub(super) struct Waiter {
    pub wake: Wake,
    pub state: StateIndex,
    /// How many calls are under way in it.
    pub depth: u32,
    pub since_frame: i64,
    pub instruction: *const Instruction,
    /// Its frames, of which the innermost is last.
    pub slots: Vec<Slot>,
}

impl Waiter {
    /// Each frame, innermost first, with the instruction that it stands at.
    pub fn frames(&self) -> impl Iterator<Item = (*const Instruction, *const Slot)> {
        let base = self.slots.as_ptr();
        // SAFETY: the slots are a copy of a run.
        unsafe { crate::interpreter::frames(self.instruction, base.add(self.innermost()), base) }
    }

    /// Where the innermost frame starts.
    fn innermost(&self) -> usize {
        // SAFETY: the instruction is the program's.
        self.slots.len() - unsafe { (*self.instruction).suspension().0 }
    }
}

impl Instance {
    /// Keeps its chart's [`waits_until`](crate::compile::chart::Chart::waits_until) up to date.
    #[inline]
    fn note_waiters(mut self) {
        if let Some(slot) = self.chart().waits_until {
            let waiters = self.pending_if_any().into_iter().flat_map(|pending| &pending.waiters);
            let first = waiters.fold(f64::INFINITY, |alarm, waiter| earlier(alarm, waiter.wake.alarm()));
            self.set_time(slot, first);
        }
    }

    #[inline(always)]
    pub(super) fn first_resumption(self, slot: Offset) -> f64 {
        // A new machine has a zero there, and so has a restored one.
        if self.get(slot) == 0 {
            self.note_waiters();
        }
        self.time(slot)
    }
}

impl Engine {
    /// When a timed wait of the running handler counts from.
    #[inline]
    pub(crate) fn wait_origin(&self, machine: Instance, timeline: Timeline) -> f64 {
        match (self.wake, timeline) {
            (Wake::At(last, deadline), _) if last == timeline => deadline,
            (_, Timeline::Scaled) => machine.now,
            (_, Timeline::Real) => self.clocks.real,
        }
    }

    #[inline]
    pub(crate) fn wait_for(&mut self, machine: Instance, timeline: Timeline, seconds: f64) -> Result<(), Fault> {
        self.wake = Wake::At(timeline, self.wait_origin(machine, timeline) + valid_time(seconds)?.max(0.0));
        Ok(())
    }

    /// Keeps the handler that has just suspended, whose run started at `base`.
    pub(super) fn add_waiter(&mut self, mut machine: Instance, state: StateIndex, base: *mut Slot) -> Result<(), Halt> {
        let slots = self.spare_stacks.pop().unwrap_or_default();
        let mut waiter =
            Waiter { wake: Wake::Frame, state, depth: 0, since_frame: 0, instruction: std::ptr::null(), slots };
        if let Err(fault) = heap::grow(&mut machine.pending().waiters, 1).and_then(|()| self.save(&mut waiter, base)) {
            self.spare_stacks.push(waiter.slots);
            self.registers().fault = Some(fault);
            return Err(self.faulted(machine, state, base));
        }
        machine.pending().waiters.push(waiter);
        machine.note_waiters();
        Ok(())
    }

    /// On failure the frames are still on the stack, and own what they did.
    #[inline]
    fn save(&mut self, waiter: &mut Waiter, base: *mut Slot) -> Result<(), Fault> {
        let (wake, registers) = (self.wake, self.registers());
        // SAFETY: the run has stopped at a `Suspend`, with its frames from `base` on.
        let frames = unsafe {
            let length = registers.stopped_frame.offset_from(base) as usize + (*registers.instruction).suspension().0;
            std::slice::from_raw_parts(base, length)
        };
        waiter.slots.clear();
        heap::grow(&mut waiter.slots, frames.len())?;
        waiter.slots.extend_from_slice(frames);
        (waiter.wake, waiter.since_frame, waiter.instruction) = (wake, registers.frame, registers.instruction);
        waiter.depth = self.take_depth();
        Ok(())
    }

    /// Resumes the handlers of a state whose time has come.
    #[inline]
    pub(crate) fn resume_due(&mut self, machine: Instance, state: StateIndex) -> Result<(), Halt> {
        let (frame, real) = (self.registers().frame, self.clocks.real);
        self.resume_each(machine, state, None, |waiter| {
            let has_come = match waiter.wake {
                Wake::At(Timeline::Real, time) => reached(real, time),
                wake => reached(machine.now, wake.alarm()),
            };
            has_come && waiter.since_frame < frame
        })
    }

    pub(crate) fn resume_on(
        &mut self,
        machine: Instance,
        state: StateIndex,
        message: u32,
        fields: *const Slot,
    ) -> Result<(), Halt> {
        self.resume_each(
            machine,
            state,
            Some((message, fields)),
            |waiter| matches!(waiter.wake, Wake::Message(it) if it == message),
        )
    }

    /// A running handler can't start or cancel another of its machine, so the list holds still but for those that end.
    #[inline(always)]
    pub(super) fn resume_each(
        &mut self,
        mut machine: Instance,
        state: StateIndex,
        delivery: Option<Delivery>,
        is_ready: impl Fn(&Waiter) -> bool,
    ) -> Result<(), Halt> {
        let Some(pending) = machine.pending_if_any() else {
            machine.note_waiters();
            return Ok(());
        };
        let mut waiters = std::mem::take(&mut pending.waiters);
        let mut faulted = false;
        waiters.retain_mut(|waiter| {
            if faulted || waiter.state != state || !is_ready(waiter) {
                return true;
            }
            let exit = self.resume(machine, waiter, delivery);
            faulted = exit == Exit::Faulted;
            if exit != Exit::Suspended {
                self.spare_stacks.push(std::mem::take(&mut waiter.slots));
            }
            exit == Exit::Suspended
        });
        machine.pending().waiters = waiters;
        machine.note_waiters();
        if faulted { Err(self.faulted(machine, state, self.base)) } else { Ok(()) }
    }

    /// Unless it suspends again, the waiter's slots own nothing afterwards.
    #[inline(always)]
    fn resume(&mut self, machine: Instance, waiter: &mut Waiter, delivery: Option<Delivery>) -> Exit {
        let base = self.base;
        let frame = base.wrapping_add(waiter.innermost());
        if frame > self.registers().stack_limit.wrapping_add(self.program().code.largest_frame) {
            return self.abandon(waiter);
        }
        // SAFETY: the frames fit, and hold no address but those of calls. The awaited message has its place in the last.
        unsafe {
            base.copy_from_nonoverlapping(waiter.slots.as_ptr(), waiter.slots.len());
            if let Some((message, payload)) = delivery {
                self.program().message_shapes[message as usize]
                    .clone_to(payload, frame.add((*waiter.instruction).suspension().1));
            }
        }
        self.wake = waiter.wake;
        self.registers().calls_left -= i64::from(waiter.depth);
        let exit = self.execute(waiter.instruction.wrapping_add(1), frame, machine);
        match (exit == Exit::Suspended).then(|| self.save(waiter, base)) {
            Some(Err(fault)) => {
                self.registers().fault = Some(fault);
                Exit::Faulted
            }
            _ => exit,
        }
    }

    /// Ends a waiter that no longer fits on the stack, since `tick` was called from deep in a recursion.
    #[cold]
    fn abandon(&mut self, waiter: &mut Waiter) -> Exit {
        self.release_frames(waiter);
        let registers = self.registers();
        (registers.fault, registers.instruction) = (Some(Fault::too_deep()), std::ptr::null());
        Exit::Faulted
    }

    fn release_frames(&self, waiter: &Waiter) {
        let base = waiter.slots.as_ptr();
        // SAFETY: the slots are a copy of the run, and own what it did.
        unsafe { self.program().code.unwind(waiter.instruction, base.add(waiter.innermost()), base, drop) };
    }

    /// Drops the waiting handlers of a state, or of every state.
    pub(super) fn cancel_waiters(&mut self, mut machine: Instance, state: Option<StateIndex>) {
        for waiter in machine.pending().waiters.extract_if(.., |waiter| state.is_none_or(|state| waiter.state == state))
        {
            self.release_frames(&waiter);
            self.spare_stacks.push(waiter.slots);
        }
        machine.note_waiters();
        self.cancel_tasks(machine);
    }

    /// Tells the tasks that unwinding has just dropped.
    #[inline]
    pub(super) fn cancel_tasks(&mut self, machine: Instance) {
        if !self.program().has_tasks {
            return;
        }
        let outer = std::mem::replace(&mut self.registers().machine, machine);
        for mut task in take_cancelled() {
            // SAFETY: the engine is used only through the context until it is gone.
            let context = unsafe { Context::new(self.registers_for_host()) };
            _ = guarded(move || {
                task.cancel(context);
                Ok(())
            });
        }
        self.registers().machine = outer;
    }
}
