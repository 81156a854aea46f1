//! The host's objects, components, behaviours, tasks and conversions.
//!
//! Unless it says otherwise, each helper's site holds the host type that it is about.

use super::helpers;
use crate::interpreter::Registers;
use crate::reflect::{Hook, Object, Reader, RuntimeType, Scratch, Writer};
use crate::registry::{CallSite, Context, guarded};
use crate::scene::ComponentType;
use crate::value::foreign::{self, Foreign};
use crate::value::{self, Plain, ShapeKind, Slot, list};
use crate::{Fault, FaultKind, Handle};

#[inline(always)]
unsafe fn object<'a>(slot: *const Slot) -> Result<&'a Object, Fault> {
    // SAFETY: the slot is a strong reference, which lives for the call.
    foreign::object(unsafe { foreign::at(*slot) })
}

/// A reader of the site's first shape.
#[inline(always)]
unsafe fn reader<'a>(site: &CallSite, registers: *mut Registers, value: *const Slot) -> Reader<'a> {
    // SAFETY: the value is of that shape, and holds still for the call.
    unsafe { Reader::of_slots(value, site.shapes[0].get(), &raw mut (*registers).fuel) }
}

/// A type that was declared without the macros may lack its last step.
fn declared<T>(part: Option<T>) -> Result<T, Fault> {
    part.ok_or_else(|| Fault::host("the host's declaration of this type is incomplete"))
}

unsafe fn component_type(site: &CallSite) -> Result<&ComponentType, Fault> {
    // SAFETY: see the module.
    declared(unsafe { site.closure::<RuntimeType>() }.component.as_ref())
}

unsafe fn running_task<'a>(slot: *const Slot) -> Result<&'a crate::reflect::RunningTask, Fault> {
    // SAFETY: the slot came from a function that waits.
    declared(if let Some(Foreign::Task(task)) = unsafe { foreign::at(*slot) } { Some(task) } else { None })
}

helpers! {
    /// `-> value`: the default of the field that `number` names.
    fn default_field(site, _, out, _) {
        let default = declared(site.closure::<RuntimeType>().defaults.get(site.number as usize).and_then(Option::as_ref))?;
        guarded(|| Writer::fill(out, &site.result, |to| default(to)))?;
    }

    /// `fields -> object`.
    fn make_object(site, registers, out, [fields, ..]) {
        let make = declared(site.closure::<RuntimeType>().make)?;
        *out = guarded(|| foreign::new(Foreign::Strong(make(&mut reader(site, registers, fields).fields()?)?)))?;
    }

    /// `object -> value` of the field that `number` names.
    fn get_object_field(site, _, out, [owner, ..]) {
        let fields = object(owner)?.fields()?;
        guarded(|| Writer::fill(out, &site.result, |to| fields.get_field(site.number as usize, to)))?;
    }

    /// `object, value`.
    fn set_object_field(site, registers, _, [owner, value, _]) {
        guarded(|| object(owner)?.fields_mut()?.set_field(site.number as usize, reader(site, registers, value)))?;
    }

    /// `handle -> value` of the field that `number` names.
    fn get_component_field(site, registers, out, [handle, ..]) {
        let (ty, (storage, key)) = (component_type(site)?, (*(*registers).engine).locate(Handle(*handle)));
        storage.with_component(key, ty, |component| {
            (ty.fields)(component).map(|fields| Writer::fill(out, &site.result, |to| fields.get_field(site.number as usize, to)))
        })?;
    }

    /// `handle, value`.
    fn set_component_field(site, registers, _, [handle, value, _]) {
        let (ty, (storage, key)) = (component_type(site)?, (*(*registers).engine).locate(Handle(*handle)));
        storage.with_component(key, ty, |component| {
            (ty.fields)(component).map(|fields| fields.set_field(site.number as usize, reader(site, registers, value)))
        })?;
    }

    /// `fields, entity`.
    fn add_component(site, registers, _, [fields, entity, _]) {
        let ty = component_type(site)?;
        let component = guarded(|| (ty.construct)(&mut reader(site, registers, fields).fields()?))?;
        (*(*registers).engine).insert_component(Handle(*entity), ty, component)?;
    }

    /// `handle -> bool`.
    fn has_component(site, registers, out, [handle, ..]) {
        *out = (*(*registers).engine).has_component(Handle(*handle), component_type(site)?)?.into();
    }

    /// `reference -> bool`: whether a strong or weak reference has a living object of the type.
    fn is_object(site, _, out, [reference, ..]) {
        let accepts = site.closure::<RuntimeType>().accepts;
        let living = foreign::living(foreign::at(*reference));
        *out = guarded(|| Ok(living.is_some_and(|object| accepts(&object) != Some(false))))?.into();
    }

    /// `reference -> object`, of a reference that `is_object` has passed. It needs no type.
    fn strong_reference(_, _, out, [reference, ..]) {
        *out = foreign::living(foreign::at(*reference)).map(|object| foreign::new(Foreign::Strong(object))).transpose()?.unwrap_or(0);
    }

    /// `object -> weak`. It needs no type.
    fn weak_reference(_, _, out, [strong, ..]) {
        *out = foreign::new(Foreign::Weak(object(strong)?.downgrade()))?;
    }

    /// `object, message`. The site holds the hook.
    fn run_hook(site, registers, _, [owner, message, _]) {
        guarded(|| site.closure::<Hook>()(object(owner)?, Context::new(registers), reader(site, registers, message)))?;
    }

    /// `object -> bool`.
    fn behaviour_is_done(site, _, out, [owner, ..]) {
        let hooks = declared(site.closure::<RuntimeType>().behaviour.as_ref())?;
        *out = guarded(|| (hooks.is_done)(object(owner)?))?.into();
    }

    /// `task -> bool`: whether it is over. It needs no type. A task that fails is not cancelled as well.
    fn poll_task(_, registers, out, [task, ..]) {
        let running = running_task(task)?;
        let mut task = declared(running.0.take())?;
        *out = guarded(move || task.poll(Context::new(registers)).inspect(|_| running.0.set(Some(task))))?.into();
    }

    /// `task -> result`. It needs no type.
    fn task_result(site, _, out, [task, ..]) {
        let mut task = declared(running_task(task)?.0.take())?;
        guarded(move || task.give_result(out, &site.result))?;
    }

    /// `value -> optional`: a host's conversion, with `none` where it fails. The site holds the conversion's.
    fn try_conversion(site, registers, out, [value, second, third]) {
        let conversion = site.closure::<CallSite>();
        let mut room: smallvec::SmallVec<[Slot; 12]> = smallvec::smallvec![0; conversion.result.size];
        match (conversion.thunk)(conversion, registers, room.as_mut_ptr(), value, second, third) {
            Err(fault) if matches!(fault.kind(), FaultKind::WorkLimit | FaultKind::MemoryLimit) => return Err(fault),
            Err(_) => value::zero(out, site.result.size),
            Ok(()) => {
                let mut converted = Scratch::zeros(&conversion.result);
                converted.slots().copy_from_slice(&room);
                if let ShapeKind::Boxed(_) = site.result.kind {
                    *out = list::boxed(room.as_ptr(), &conversion.result)?;
                } else {
                    conversion.result.clone_to(room.as_ptr(), out.add(1));
                    *out = 1;
                }
            }
        }
    }

    /// `handle -> value`: the position, rotation or scale, by `number`, in a game's own scene. It needs no type.
    fn get_transform(site, registers, out, [handle, ..]) {
        let transform = (*(*registers).engine).transform(Handle(*handle))?;
        match site.number {
            0 => transform.position.store(out),
            1 => transform.rotation.store(out),
            _ => transform.scale.store(out),
        }
    }

    /// `handle, value`, likewise.
    fn set_transform(site, registers, _, [handle, value, _]) {
        let engine = &mut *(*registers).engine;
        let mut transform = engine.transform(Handle(*handle))?;
        match site.number {
            0 => transform.position = Plain::load(value),
            1 => transform.rotation = Plain::load(value),
            _ => transform.scale = Plain::load(value),
        }
        engine.set_transform(Handle(*handle), transform)?;
    }
}
