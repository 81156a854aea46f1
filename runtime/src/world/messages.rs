//! Sending and delivering messages.

use super::instance::AGENDA;
use super::queue::Queue;
use super::{Engine, Handle, Header, Instance};
use crate::Fault;
use crate::value::{self, Slot};

/// The three ways to send take over the references in the payload, unless they fail.
impl Engine {
    /// To one machine of an entity, or to all of them. A dead handle gets nothing.
    #[inline(always)]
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
        let mut next = self.entities.first_machine(to);
        while let Some(machine) = next {
            next = machine.next;
            if chart.is_none_or(|chart| machine.chart().is(chart)) {
                self.post(machine, message, payload)?;
            }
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
        self.broadcasts.push(&mut self.letters, message, due, payload)
    }

    pub(crate) fn send_to_self(&mut self, mut machine: Instance, message: u32, payload: &[Slot]) -> Result<(), Fault> {
        if self.tracing {
            self.trace_send(machine, message, payload, Some(machine.handle));
        }
        if machine.is_running() {
            machine.pending().own_messages.push(&mut self.letters, message, 0, payload)?;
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
            let due = (self.registers().frame as u32).wrapping_add(1);
            machine.inbox.push(&mut self.letters, message, due, payload)?;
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
        machine.inbox.has_due(frame).then(|| unsafe { self.take_message(owner, &mut machine.inbox, fields) })?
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
        Ok(case)
    }

    #[inline(always)]
    unsafe fn take_message(&mut self, mut machine: Instance, queue: &mut Queue, fields: *mut Slot) -> Option<u32> {
        let (program, chart) = (self.program(), machine.chart());
        if self.tracing {
            queue.iter().next().inspect(|&(message, payload)| self.trace_delivery(machine, message, payload));
        }
        // SAFETY: the payload is that message's, and is ours.
        let (message, case) = queue.pop(&mut self.letters, |message, shape, payload| unsafe {
            let case = chart.cases[message as usize];
            match (case as usize) < chart.heard.len() {
                true => value::copy(payload, fields, shape.size),
                false => shape.release(payload),
            }
            (message, case)
        })?;
        queue.correspondent(&self.letters).inspect(|&next| self.entities.prefetch_machine(next, Header::NEXT));
        if !chart.counts.is_empty() {
            program.compiled.counts[message as usize].inspect(|&count| machine.set(count, machine.get(count) + 1));
        }
        if chart.has_agenda {
            machine.pending_if_any().into_iter().for_each(|pending| pending.exited.clear());
        }
        Some(case)
    }
}
