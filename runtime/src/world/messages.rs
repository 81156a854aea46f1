//! Sending and delivering messages.

use super::choosing::Delivery;
use super::engine::Halt;
use super::{Engine, Handle, Instance, Turn};
use crate::Fault;
use crate::compile::chart::{Offset, ROOT, Visit};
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

    /// Moves the oldest message's fields to `to`, which must have room for them.
    #[inline(always)]
    unsafe fn pop(&mut self, shapes: &[ShapeRef], to: *mut Slot) -> u32 {
        let message = self.slots[self.head] as u32;
        let size = shapes[message as usize].size;
        // SAFETY: as the caller promises; the fields follow their first slot.
        unsafe { value::copy(self.slots.as_ptr().add(self.head + 1), to, size) };
        self.head += 1 + size;
        // What is left moves to the front once it is the smaller part, so each slot is moved about once.
        if self.head * 2 >= self.slots.len() {
            if self.head < self.slots.len() {
                self.slots.copy_within(self.head.., 0);
            }
            self.slots.truncate(self.slots.len() - std::mem::take(&mut self.head));
        }
        message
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

    pub(super) fn deliver_inbox(&mut self, turn: &mut Turn) -> Result<(), Halt> {
        let frame = self.registers().frame as u32;
        turn.allows_timeouts = false;
        while turn.machine.inbox.has_due(frame) {
            // SAFETY: there is always room for a message at the base.
            let message = unsafe { turn.machine.inbox.pop(&self.program().message_shapes, self.base) };
            turn.steps = 0;
            self.deliver(turn, message)?;
            self.settle(turn)?;
        }
        turn.allows_timeouts = true;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn deliver_own(&mut self, turn: &mut Turn) -> Result<(), Halt> {
        // SAFETY: there is always room for a message at the base.
        let message = unsafe { turn.machine.pending().own_messages.pop(&self.program().message_shapes, self.base) };
        self.deliver(turn, message)
    }

    /// Delivers the message whose fields are at the base. Other code runs above them meanwhile.
    #[inline(always)]
    fn deliver(&mut self, turn: &mut Turn, message: u32) -> Result<(), Halt> {
        let delivery = Delivery { message, payload: self.base };
        self.base = self.base.wrapping_add(self.program().message_shapes[message as usize].size);
        let outcome = self.react(turn, delivery);
        self.base = delivery.payload;
        self.release_payload(message, delivery.payload);
        outcome
    }

    #[inline(always)]
    fn react(&mut self, turn: &mut Turn, delivery: Delivery) -> Result<(), Halt> {
        let mut machine = turn.machine;
        turn.has_delivered = true;
        if self.tracing {
            self.trace_delivery(machine, delivery);
        }
        self.program().compiled.counts[delivery.message as usize]
            .inspect(|&count| machine.set(count, machine.get(count) + 1));
        for &visit in &turn.chart[machine.tip(turn.chart[ROOT].region)].plan.listening {
            self.notify(machine, visit, delivery)?;
        }
        if machine.pending_if_any().is_none_or(|pending| pending.requests.is_empty()) {
            return self.choose_and_fire(turn, Some(delivery)).map(drop);
        }
        let mut leaves = turn.leaves();
        while let Some(domain) = self.fire_request(turn)? {
            leaves.retain(|leaf| !turn.chart[domain].inside.contains(leaf));
        }
        self.choose_among(turn, &leaves, Some(delivery)).map(drop)
    }

    #[inline(always)]
    fn notify(&mut self, machine: Instance, visit: Visit, delivery: Delivery) -> Result<(), Halt> {
        let index = match visit {
            Visit::State(index) => index,
            Visit::Region(region) => return self.notify_region(machine, region, delivery),
        };
        let state = &machine.chart()[index];
        if state.can_wait {
            self.resume_on(machine, index, delivery)?;
        }
        let mut handlers = state.on_message.iter().filter(|(message, _)| *message == delivery.message);
        handlers.try_for_each(|&(_, routine)| self.run_in(delivery.payload, machine, index, routine).map(drop))
    }

    fn notify_region(&mut self, machine: Instance, region: Offset, delivery: Delivery) -> Result<(), Halt> {
        machine.chart()[machine.tip(region)]
            .plan
            .listening
            .iter()
            .try_for_each(|&visit| self.notify(machine, visit, delivery))
    }
}
