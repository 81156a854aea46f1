//! What a machine's own code calls. Where `number` names two things, the first is in its high half.

use super::helpers;
use super::machines::{engine, running};
use crate::Fault;
use crate::compile::ir::RoutineId;
use crate::registry::CallSite;
use crate::value::{self, Plain, Slot};
use crate::world::{Event, valid_time};

#[inline(always)]
fn halves(site: &CallSite) -> (u32, u32) {
    ((site.number >> 32) as u32, site.number as u32)
}

/// A number for a switch, where none is -1.
#[inline(always)]
fn case(number: Option<u32>) -> Slot {
    number.map_or(Slot::MAX, Slot::from)
}

helpers! {
    /// `fields -> bool`: runs a state's routine, which may be left waiting. The fields have the first shape.
    fn run_handler(site, registers, out, [fields, ..]) {
        let ((state, routine), machine) = (halves(site), running(registers));
        value::copy(fields, (*registers).top, site.shapes[0].size);
        *out = engine(registers).above(|engine| engine.run(machine, state, RoutineId(routine)))?.into();
    }

    /// Resumes the handlers of a state whose time has come.
    fn resume_due(site, registers, _, _) {
        let machine = running(registers);
        engine(registers).above(|engine| engine.resume_due(machine, site.number as u32))?;
    }

    /// `fields`: resumes the handlers of a state that wait on a message.
    fn resume_on(site, registers, _, [fields, ..]) {
        let ((state, message), machine) = (halves(site), running(registers));
        engine(registers).above(|engine| engine.resume_on(machine, state, message, fields))?;
    }

    fn leave_state(site, registers, _, _) {
        engine(registers).leave_state(running(registers), site.number as u32);
    }

    /// Ends the turn of a machine that has reached a final state of its root.
    fn finish(_, registers, _, _) {
        engine(registers).stop(running(registers));
        Err(engine(registers).halt())?;
    }

    /// `-> case, fields`: see [`Chart::heard`](crate::compile::chart::Chart::heard).
    fn next_message(_, registers, out, _) {
        *out = case(engine(registers).next_message(running(registers), out.add(1)));
    }

    /// The same, for the messages that the machine has sent itself.
    fn next_own_message(_, registers, out, _) {
        *out = case(engine(registers).next_own_message(running(registers), out.add(1))?);
    }

    /// `-> transition`.
    fn next_request(_, registers, out, _) {
        *out = case(engine(registers).next_request(running(registers))?);
    }

    /// Asks for the transition that `number` names.
    fn request(site, registers, _, _) {
        running(registers).request(site.number as u32)?;
    }

    /// `-> bool`, of the leaf that `number` names.
    fn was_exited(site, registers, out, _) {
        *out = running(registers).was_exited(site.number as u32).into();
    }

    /// `first, its region`, where the first pick is given plus one, or as -1 if it has been added. `number` names the
    /// new pick's region and transition.
    fn add_pick(site, registers, _, [first, first_region, _]) {
        let ((region, transition), first) = (halves(site), u32::try_from((*first).wrapping_sub(1)).ok());
        running(registers).add_pick(first.map(|first| (first, *first_region as u32)), transition, region);
    }

    /// `-> transition`.
    fn start_firing(_, registers, out, _) {
        *out = running(registers).start_firing().into();
    }

    fn trace_picks(_, registers, _, _) {
        engine(registers).trace_picks(running(registers));
    }

    /// `-> transition`, in the round that `number` counts.
    fn next_pick(site, registers, out, _) {
        *out = case(running(registers).next_pick(site.number == 0));
    }

    /// `transition`.
    fn near_step_limit(_, registers, _, [transition, ..]) {
        engine(registers).near_step_limit(running(registers), *transition as u32)?;
    }

    /// Notes the time in the slots that `number` names.
    fn mark_time(site, registers, _, _) {
        (*(*registers).engine).mark_time(running(registers), site.number as u32);
    }

    /// Ends a turn that can't be taken on another thread.
    fn give_up(_, _, _, _) {
        Err(Fault::halt())?;
    }

    fn bad_time(_, _, _, _) {
        valid_time(f64::NAN)?;
    }

    /// `period`, or `from, to`, of a state's block.
    fn start_block(site, registers, _, [first, second, _]) {
        let ((state, position), machine) = (halves(site), running(registers));
        let block = machine.chart()[state].timed[position as usize];
        let is_span = matches!(block.timing, crate::compile::chart::Timing::During(..));
        machine.start_block(block, f64::load(first), if is_span { f64::load(second) } else { 0.0 })?;
    }

    /// `-> block`, of the state that `number` names.
    fn next_due(site, registers, out, _) {
        *out = case(running(registers).next_due(site.number as u32).map(|position| position as u32));
    }

    /// `-> progress`. `number` names the slots of the state's clock and of the block.
    fn block_progress(site, registers, out, _) {
        let (clock, slots) = halves(site);
        (*(*registers).engine).block_progress(running(registers), clock, slots).store(out);
    }

    /// Takes `number` from the budget.
    fn spend(site, registers, _, _) {
        value::spend(&mut (*registers).fuel, site.number as usize)?;
    }

    /// `number` names an event and a state.
    fn trace_state(site, registers, _, _) {
        let (event, state) = halves(site);
        let event = if event == Event::Enter as u32 { Event::Enter } else { Event::Exit };
        engine(registers).trace_state(running(registers), state, event);
    }

    fn trace_transition(site, registers, _, _) {
        engine(registers).trace_firing(running(registers), site.number as u32);
    }
}
