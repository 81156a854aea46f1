//! Sending and delivering messages.

use super::instance::AGENDA;
use super::{Engine, Handle, Instance};
use crate::Fault;
use crate::value::{self, ShapeRef, Slot, heap};

/// Messages in a row, each a slot with its number and the frame that it is due in, and then its fields, which it owns.
#[derive(Default)]
pub(super) struct Queue {
    slots: Vec<Slot>,
    /// Where the oldest starts.
    head: usize,
}

impl Queue {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// The oldest message's number.
    #[inline(always)]
    pub fn peek(&self) -> Option<u32> {
        self.slots.get(self.head).map(|&slot| slot as u32)
    }

    /// Frames are counted modulo 2³², and nothing is ever due later than the next one.
    #[inline(always)]
    fn has_due(&self, frame: u32) -> bool {
        self.slots.get(self.head).is_some_and(|&slot| (slot >> 32) as u32 != frame.wrapping_add(1))
    }

    /// Takes over the references in `payload`.
    #[inline(always)]
    pub fn push(&mut self, message: u32, due: u32, payload: &[Slot]) -> Result<(), Fault> {
        heap::grow(&mut self.slots, 1 + payload.len())?;
        let end = self.slots.len();
        // SAFETY: there is room for the message.
        unsafe {
            let start = self.slots.as_mut_ptr().add(end);
            *start = u64::from(due) << 32 | u64::from(message);
            value::copy(payload.as_ptr(), start.add(1), payload.len());
            self.slots.set_len(end + 1 + payload.len());
        }
        Ok(())
    }

    /// Forgets the oldest message, whose fields have this size and have been taken.
    #[inline(always)]
    fn advance(&mut self, size: usize) {
        self.head += 1 + size;
        // What is left moves to the front once it is the smaller part, so each slot is moved about once.
        if self.head * 2 >= self.slots.len() {
            if self.head < self.slots.len() {
                self.slots.copy_within(self.head.., 0);
            }
            self.slots.truncate(self.slots.len() - std::mem::take(&mut self.head));
        }
    }

    /// Each message's number and fields, oldest first.
    #[inline]
    pub fn iter(&self, shapes: &[ShapeRef]) -> impl Iterator<Item = (u32, *const Slot)> {
        let mut rest = &self.slots[self.head..];
        std::iter::from_fn(move || {
            let (message, payload) = (*rest.first()? as u32, &rest[1..]);
            rest = &payload[shapes[message as usize].size..];
            Some((message, payload.as_ptr()))
        })
    }

    /// Fills an empty queue with copies of another's messages.
    #[inline]
    pub fn copy_from(&mut self, other: &Queue, shapes: &[ShapeRef]) -> Result<(), Fault> {
        heap::grow(&mut self.slots, other.slots.len())?;
        // SAFETY: the payload is that message's.
        other.iter(shapes).for_each(|(message, payload)| unsafe { shapes[message as usize].retain(payload) });
        self.slots.extend(&other.slots[other.head..]);
        Ok(())
    }

    #[inline]
    pub fn clear(&mut self, shapes: &[ShapeRef]) {
        // SAFETY: the queue owns the payload, which is that message's.
        self.iter(shapes).for_each(|(message, payload)| unsafe { shapes[message as usize].release(payload) });
        self.slots.clear();
        self.head = 0;
    }
}

/// The three ways to send take over the references in the payload, unless they fail.
impl Engine {
    /// To one machine of an entity, or to all of them. A dead handle gets nothing.
    #[inline]
    pub(crate) fn send(
        &mut self,
        sender: Instance,
        to: Handle,
        chart: Option<u32>,
        message: u32,
        payload: &[Slot],
    ) -> Result<(), Fault> {
        if self.tracing {
            self.trace_send(sender, message, payload, Some(to));
        }
        let machines = self.entities.get(to).into_iter().flat_map(|entity| entity.each_machine());
        for machine in machines.filter(|machine| chart.is_none() || machine.chart().machine.map(|id| id.0) == chart) {
            self.post(machine, message, payload)?;
        }
        self.release_payload(message, payload.as_ptr());
        Ok(())
    }

    pub(crate) fn broadcast(&mut self, sender: Instance, message: u32, payload: &[Slot]) -> Result<(), Fault> {
        if self.tracing {
            self.trace_send(sender, message, payload, None);
        }
        let count = self.schedule.len();
        value::spend(&mut self.registers().fuel, count)?;
        for index in 0..count {
            self.schedule[index].machine.map(|machine| self.post(machine, message, payload)).transpose()?;
        }
        let due = (self.registers().frame as u32).wrapping_add(1);
        self.broadcasts.push(message, due, payload)
    }

    pub(crate) fn send_to_self(&mut self, mut machine: Instance, message: u32, payload: &[Slot]) -> Result<(), Fault> {
        if self.tracing {
            self.trace_send(machine, message, payload, Some(machine.handle));
        }
        if machine.is_running() {
            machine.pending().own_messages.push(message, 0, payload)?;
            machine.status |= AGENDA;
            self.wake_up(machine);
        } else {
            self.release_payload(message, payload.as_ptr());
        }
        Ok(())
    }

    /// Puts a copy in a machine's inbox, for the next frame to begin.
    #[inline(always)]
    fn post(&mut self, mut machine: Instance, message: u32, payload: &[Slot]) -> Result<(), Fault> {
        if machine.is_running() {
            machine.inbox.push(message, (self.registers().frame as u32).wrapping_add(1), payload)?;
            // SAFETY: the payload is a valid value of the message's shape.
            unsafe { self.program().message_shapes[message as usize].retain(payload.as_ptr()) };
            self.schedule[machine.order as usize].wake = f64::NEG_INFINITY;
        }
        Ok(())
    }

    #[inline(always)]
    fn release_payload(&self, message: u32, payload: *const Slot) {
        // SAFETY: each caller owns a payload of that message, and is done with it.
        unsafe { self.program().message_shapes[message as usize].release(payload) }
    }

    /// Starts delivering the oldest message that is due, and gives its case.
    ///
    /// # Safety
    /// `fields` must have room for those of any message that the machine hears.
    #[inline(always)]
    pub(crate) unsafe fn next_message(&mut self, mut machine: Instance, fields: *mut Slot) -> Option<u32> {
        let (owner, frame) = (machine, self.registers().frame as u32);
        // SAFETY: as the caller promises.
        machine.inbox.has_due(frame).then(|| unsafe { self.take_message(owner, &mut machine.inbox, fields) })
    }

    /// The same, for one that it has sent itself.
    pub(crate) unsafe fn next_own_message(
        &mut self,
        mut machine: Instance,
        fields: *mut Slot,
    ) -> Result<Option<u32>, Fault> {
        let (owner, Some(message)) = (machine, machine.pending().own_messages.peek()) else { return Ok(None) };
        self.count_own_message(machine, message)?;
        // SAFETY: as the caller promises.
        let case = unsafe { self.take_message(owner, &mut machine.pending().own_messages, fields) };
        machine.update_agenda();
        Ok(Some(case))
    }

    #[inline(always)]
    unsafe fn take_message(&mut self, mut machine: Instance, queue: &mut Queue, fields: *mut Slot) -> u32 {
        let (program, chart) = (self.program(), machine.chart());
        let (message, payload) = (queue.slots[queue.head] as u32, queue.slots[queue.head + 1..].as_ptr());
        let (shape, case) = (program.message_shapes[message as usize], chart.cases[message as usize]);
        if self.tracing {
            self.trace_delivery(machine, message, payload);
        }
        // SAFETY: the payload is that message's, and is ours.
        unsafe {
            if (case as usize) < chart.heard.len() {
                value::copy(payload, fields, shape.size)
            } else {
                shape.release(payload)
            }
        }
        queue.advance(shape.size);
        if !chart.counts.is_empty() {
            program.compiled.counts[message as usize].inspect(|&count| machine.set(count, machine.get(count) + 1));
        }
        if chart.has_agenda {
            machine.pending_if_any().into_iter().for_each(|pending| pending.exited.clear());
        }
        case
    }
}
