//! Entities, machines, messages and waits. The engine does the work; these only unpack the operands.

use glam::DVec3;

use super::helpers;
use crate::interpreter::Registers;
use crate::registry::{CallSite, Listed, Output};
use crate::value::{Plain, Slot};
use crate::world::{Engine, Instance, Span, Timeline, Wake};
use crate::{Fault, FaultKind, Handle};

#[inline(always)]
pub(super) unsafe fn engine<'a>(registers: *mut Registers) -> &'a mut Engine {
    // SAFETY: the engine is paused in the run that called the helper.
    unsafe { &mut *(*registers).engine }
}

#[inline(always)]
pub(super) unsafe fn running(registers: *mut Registers) -> Instance {
    // SAFETY: the registers outlive the run.
    unsafe { (*registers).machine }
}

/// The values that the caller has passed, of the site's first shape.
#[inline(always)]
unsafe fn payload<'a>(site: &CallSite, registers: *mut Registers) -> &'a [Slot] {
    // SAFETY: they are where the next frame would start.
    unsafe { std::slice::from_raw_parts((*registers).top, site.shapes[0].size) }
}

unsafe fn optional_handle(optional: *const Slot) -> Option<Handle> {
    // SAFETY: an `Entity?` is its tag and then the handle.
    unsafe { (*optional != 0).then(|| Handle(*optional.add(1))) }
}

helpers! {
    fn no_running_machine(_, _, _, _) {
        Err(Fault::no_machine())?;
    }

    fn behaviour_not_entered(_, _, _, _) {
        Err(Fault::new(FaultKind::InvalidUse, "this behaviour is used before it has entered, which is after its state's `on enter`"))?;
    }

    /// Brings the running machine's clocks up to date, in a call through a handle.
    fn set_clocks(_, registers, _, _) {
        engine(registers).set_clocks(running(registers));
    }

    /// `machine in place`, whose variables are changed from outside.
    fn wake(_, registers, _, [machine, ..]) {
        engine(registers).wake_up(Instance::at(machine));
    }

    fn end_visit(_, registers, _, _) {
        engine(registers).return_to(running(registers));
    }

    /// `parent -> handle`.
    fn spawn_entity(_, registers, out, [parent, ..]) {
        *out = engine(registers).new_entity(optional_handle(parent))?.handle.0;
    }

    /// `handle, parent`.
    fn set_parent(_, registers, _, [handle, parent, _]) {
        engine(registers).set_parent(Handle(*handle), optional_handle(parent))?;
    }

    /// `handle` of an entity whose position, rotation or scale has been written.
    fn note_moved(_, registers, _, [handle, ..]) {
        engine(registers).note_moved(Handle(*handle));
    }

    /// `handle` of an entity whose name has been written.
    fn note_named(_, registers, _, [handle, ..]) {
        engine(registers).note_labelled(Handle(*handle));
    }

    /// `-> handle` of the machine that `number` names, which takes the passed values.
    fn spawn(site, registers, out, _) {
        *out = engine(registers).spawn_from_script(running(registers), site.number as u32, None, (*registers).top)?.0;
    }

    /// `entity -> handle`, likewise.
    fn spawn_on(site, registers, out, [entity, ..]) {
        let on = Some(Handle(*entity));
        *out = engine(registers).spawn_from_script(running(registers), site.number as u32, on, (*registers).top)?.0;
    }

    /// `handle`. The low half of `number` is the message, and the high half the machine, or all ones for every one.
    fn send(site, registers, _, [handle, ..]) {
        let machine = Some((site.number >> 32) as u32).filter(|&machine| machine != u32::MAX);
        engine(registers).send(running(registers), Handle(*handle), machine, site.number as u32, payload(site, registers))?;
    }

    fn send_to_all(site, registers, _, _) {
        engine(registers).broadcast(running(registers), site.number as u32, payload(site, registers))?;
    }

    fn send_to_self(site, registers, _, _) {
        engine(registers).send_to_self(running(registers), site.number as u32, payload(site, registers))?;
    }

    /// `-> bool`, of the state that `number` names.
    fn is_done(site, registers, out, _) {
        *out = running(registers).is_done(site.number as u32).into();
    }

    /// `machine in place -> list`.
    fn states(site, registers, out, [machine, ..]) {
        let paths = engine(registers).active_paths(Instance::at(machine));
        (*registers).fuel -= paths.len() as i64 * 16;
        Listed(paths.into_iter()).give(out, &site.result)?;
    }

    /// `-> seconds` since the moment in the slots that `number` names.
    fn local_time(site, registers, out, _) {
        (*(*registers).engine).time_since(running(registers), site.number as u32).store(out);
    }

    /// `machine in place, scale`.
    fn set_time_scale(_, registers, _, [machine, scale, _]) {
        engine(registers).set_time_scale(Instance::at(machine), f64::load(scale))?;
    }

    /// `scale`.
    fn set_world_scale(_, registers, _, [scale, ..]) {
        engine(registers).set_world_scale(f64::load(scale))?;
    }

    /// `seconds`.
    fn wait(_, registers, _, [seconds, ..]) {
        engine(registers).wait_for(running(registers), Timeline::Scaled, f64::load(seconds))?;
    }

    /// `seconds`.
    fn wait_real(_, registers, _, [seconds, ..]) {
        engine(registers).wait_for(running(registers), Timeline::Real, f64::load(seconds))?;
    }

    /// `-> bool`: whether `tick` has left its frames for the host to run.
    fn awaits_frames(_, registers, out, _) {
        *out = engine(registers).awaits_frames().into();
    }

    fn wait_frame(_, registers, _, _) {
        engine(registers).wake = Wake::Frame;
    }

    /// Waits for the message that `number` names.
    fn wait_on(site, registers, _, _) {
        engine(registers).wake = Wake::Message(site.number as u32);
    }

    /// `from, to -> span` of a `during` statement.
    fn start_span(_, registers, out, [from, to, _]) {
        let origin = engine(registers).wait_origin(running(registers), Timeline::Scaled);
        let Span { from, to } = Span::new(f64::load(from), f64::load(to))?;
        DVec3::new(origin, from, to).store(out);
    }

    /// `span`: waits for a later frame inside it or past it.
    fn wait_for_span(_, registers, _, [span, ..]) {
        let [origin, from, _] = DVec3::load(span).to_array();
        engine(registers).wake = Wake::Span(origin + from);
    }

    /// `span -> progress`.
    fn span_progress(_, registers, out, [span, ..]) {
        let [origin, from, to] = DVec3::load(span).to_array();
        Span { from, to }.progress(running(registers).now - origin).store(out);
    }

    /// `span -> bool`. If it is over, the next wait counts from its end.
    fn end_span(_, registers, out, [span, ..]) {
        let [origin, from, to] = DVec3::load(span).to_array();
        let is_over = Span { from, to }.is_over(running(registers).now - origin);
        engine(registers).wake = if is_over { Wake::At(Timeline::Scaled, origin + to) } else { Wake::Frame };
        *out = is_over.into();
    }
}
