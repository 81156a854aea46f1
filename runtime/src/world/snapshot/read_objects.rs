//! Reads the host's objects, assets and components.

use std::any::Any;
use std::cell::Cell;

use super::outline::TypeIndex;
use super::read_values::Kept;
use super::read_world::Reading;
use super::records::Reference;
use super::stream::{Source, damaged};
use super::{Carried, Purpose};
use crate::reflect::{FieldReader, Object, Reader, RunningTask, Scratch};
use crate::registry::{Context, guarded};
use crate::value::foreign::{self, Foreign};
use crate::value::{ShapeKind, ShapeRef, Slot};
use crate::{ComponentType, Error, Fault, Handle};

/// Each with its entity and its type.
pub(super) type Components = Vec<(Handle, ComponentType, Box<dyn Any>)>;

impl<'s> Reading<'_, 's> {
    /// # Safety
    /// As [`Reading::value`], for a shape that holds something of the host's.
    pub unsafe fn reference(&mut self, reference: Reference, shape: ShapeRef, to: *mut Slot) -> Kept {
        let is_weak = matches!(shape.kind, ShapeKind::Weak);
        let object = match reference {
            Reference::None => return Ok(true),
            Reference::Asset(ty, path) => self.asset(&ty, &path)?,
            // Making the object now could need the one that is being made, which then gets its field afterwards.
            Reference::Object(part) if is_weak && !self.making.is_empty() && !self.objects.contains_key(&part) => {
                self.unfinished.extend(self.making.last());
                return Ok(true);
            }
            Reference::Object(part) => self.object(part)?,
            Reference::Carried(index) => match (self.carried.get(index as usize), &shape.kind) {
                (None, _) => return Err(damaged("it refers to a running game").into()),
                (Some(Carried::Object(object)), _) if self.purpose == Purpose::Reload => Some(self.afresh(object)),
                (Some(Carried::Object(object)), _) => Some(object.clone()),
                (Some(Carried::Hidden(hidden)), ShapeKind::Hidden) => {
                    // SAFETY: the place is one slot that owns nothing.
                    return Ok(foreign::new(Foreign::Hidden(hidden.clone()))
                        .map(|it| unsafe { *to = it })
                        .map(|()| true)?);
                }
                (Some(&Carried::Task(old)), ShapeKind::Hidden) => {
                    let mut place = Scratch::zeros(shape.get());
                    place.slots()[0] = foreign::new(Foreign::Task(RunningTask(Cell::new(None))))?;
                    // SAFETY: as above.
                    unsafe { shape.clone_to(place.slots().as_ptr(), to) };
                    self.tasks.push((old, place));
                    return Ok(true);
                }
                _ => None,
            },
        };
        let held = match (object, &shape.kind) {
            (Some(object), ShapeKind::Weak) => Foreign::Weak(object.downgrade()),
            (Some(object), ShapeKind::Object(accepts)) if accepts(&object) != Some(false) => Foreign::Strong(object),
            _ => return Ok(is_weak),
        };
        // SAFETY: the place is one slot that owns nothing.
        unsafe { *to = foreign::new(held)? };
        Ok(true)
    }

    pub fn asset(&mut self, ty: &str, path: &str) -> Result<Option<Object>, Fault> {
        let Some((_, runtime)) = self.program.registry.find_type(ty) else { return Ok(None) };
        // SAFETY: no script is running, and the engine is used only through the context until it is gone.
        let mut context = unsafe { Context::new(self.engine.registers_for_host()) };
        context.registers().fuel = i64::MAX;
        runtime.type_id.map(|id| guarded(|| context.asset_of(id, ty, path))).transpose()
    }

    /// None if its type is gone, or its fields can't be kept.
    fn object(&mut self, part: u32) -> Result<Option<Object>, Error> {
        if !self.objects.contains_key(&part) {
            let made = self.object_fields(part, |reading, name, fields| {
                let make = reading.program.registry.find_type(name).and_then(|(_, runtime)| runtime.make);
                make.map(|make| make(fields)).transpose()
            })?;
            self.objects.insert(part, made.flatten());
        }
        Ok(self.objects[&part].clone())
    }

    fn object_fields<R>(
        &mut self,
        part: u32,
        take: impl FnOnce(&Self, &str, &mut FieldReader) -> Result<R, Fault>,
    ) -> Result<Option<R>, Error> {
        let (mut from, saved) = self.open_part(part)?;
        let Some(shape) = self.program.fields_of(&self.outline[saved].name) else { return Ok(None) };
        self.making.push(part);
        let taken = self.host_fields(&mut from, saved, shape, |reading, fields| take(reading, &shape.name, fields));
        self.making.pop();
        self.open_parts.remove(&part);
        taken
    }

    fn host_fields<R>(
        &mut self,
        from: &mut Source<'s>,
        saved: TypeIndex,
        shape: ShapeRef,
        take: impl FnOnce(&Self, &mut FieldReader) -> Result<R, Fault>,
    ) -> Result<Option<R>, Error> {
        let Some(mut fields) = self.owned(from, saved, shape)? else { return Ok(None) };
        let mut fuel = i64::MAX;
        // SAFETY: the fields are ours, and of that shape.
        let reader = unsafe { Reader::of_slots(fields.slots().as_ptr(), &shape, &raw mut fuel) };
        Ok(Some(guarded(|| take(self, &mut reader.fields()?))?))
    }

    /// Gives objects the weak references that led to ones not made yet.
    pub fn finish_objects(&mut self) -> Result<(), Error> {
        let mut parts = std::mem::take(&mut self.unfinished);
        parts.sort_unstable();
        parts.dedup();
        for part in parts {
            let Some(object) = self.objects.get(&part).cloned().flatten() else { continue };
            self.object_fields(part, |reading, name, fields| {
                let declared = reading.program.registry.find_type(name).map_or(&[][..], |(host, _)| &host.fields);
                let shown = declared.iter().enumerate().filter(|(_, field)| !field.name.is_empty());
                shown
                    .filter_map(|(index, field)| Some((index, fields.find(Some(&field.name))?)))
                    .try_for_each(|(index, value)| object.fields_mut()?.set_field(index, value))
            })?;
        }
        Ok(())
    }

    pub fn components(&mut self, from: &mut Source<'s>) -> Result<Components, Error> {
        let mut components = Vec::new();
        for _ in 0..from.count()? {
            let (entity, (index, &saved)) = (self.living(from.take()?)?.handle, from.choice(&self.outline.components)?);
            let Some((ty, shape)) = self.matching.components[index].map(|own| self.catalogue.components[own]) else {
                self.changes.note(&format!("the component `{}` is gone", self.outline[saved].name));
                self.skip(from, saved)?;
                continue;
            };
            let component = self.host_fields(from, saved, shape, |_, fields| (ty.construct)(fields))?;
            components.extend(component.map(|component| (entity, ty, component)));
        }
        Ok(components)
    }
}
