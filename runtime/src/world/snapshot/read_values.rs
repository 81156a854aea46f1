//! Reads saved values into a world's memory.
//!
//! Nothing in a snapshot is trusted. Each place starts as zeros, and holds a valid value of its shape at every step.

use std::ptr::null_mut;

use versa_lang::schema::NativeId;
use versa_lang::types::{Step, Type};
use versa_lang::with_stack;

use super::outline::{Kind, TypeIndex};
use super::plans::{Plan, StructPlan};
use super::read_world::Reading;
use super::records::{EMPTY, FIRST_PART, INLINE, Reference};
use super::stream::{Source, damaged};
use crate::compile::NO_GENERICS;
use crate::reflect::{Reader, Scratch, Writer};
use crate::value::{self, Printer, ShapeKind, ShapeRef, Slot, Text, list, map};
use crate::{Error, Fault, Handle};

/// How deep structs may nest with no list, map or optional between them. One that holds itself has no end.
const DEEPEST_STRUCT: u32 = 10_000;

/// Whether a value could be kept. If not, its place is zeros again.
pub(super) type Kept = Result<bool, Error>;

impl<'s> Reading<'_, 's> {
    /// # Safety
    /// `to` must point to zeros of `shape`, which no script can reach.
    #[inline]
    pub unsafe fn value(&mut self, from: &mut Source<'s>, saved: TypeIndex, shape: ShapeRef, to: *mut Slot) -> Kept {
        // SAFETY: each kind is written by its own layout.
        unsafe {
            match (&self.outline[saved].kind, &shape.kind) {
                (Kind::Bool, ShapeKind::Bool) => *to = from.take::<bool>()?.into(),
                (Kind::Int, ShapeKind::Int) => *to = from.take::<i64>()? as Slot,
                (Kind::Float, ShapeKind::Float) => *to = from.take::<f64>()?.to_bits(),
                (Kind::Floats(3), ShapeKind::Floats) if shape.size == 3 => *to.cast() = from.take::<[f64; 3]>()?,
                _ => return with_stack(|| self.planned(from, saved, shape, to)),
            }
        }
        Ok(true)
    }

    /// A value that is ours, if it could be kept.
    pub fn owned(
        &mut self,
        from: &mut Source<'s>,
        saved: TypeIndex,
        shape: ShapeRef,
    ) -> Result<Option<Scratch<'s>>, Error> {
        let mut value = Scratch::zeros(shape.get());
        // SAFETY: it is zeros of that shape.
        Ok(unsafe { self.value(from, saved, shape, value.slots().as_mut_ptr()) }?.then_some(value))
    }

    unsafe fn planned(&mut self, from: &mut Source<'s>, saved: TypeIndex, shape: ShapeRef, to: *mut Slot) -> Kept {
        let kind = &self.outline[saved].kind;
        // SAFETY: a plan other than a conversion is made only for two types of one kind and size.
        unsafe {
            match (&*self.plan(saved, shape), kind) {
                (Plan::Lost, _) => return Ok(self.skip(from, saved).map(|()| false)?),
                (&Plan::Convert { from: own, step }, _) => {
                    let Some(value) = self.owned(from, saved, own)? else { return Ok(false) };
                    self.convert(value, own, step, shape, to)?;
                }
                (Plan::Wrap, _) => return self.present(from, saved, shape, to),
                (Plan::Enum(cases), Kind::Enum(names)) => match from.choice(cases)? {
                    (_, Some(case)) => *to = *case as Slot,
                    (case, None) => {
                        self.changes
                            .note(&format!("`{}.{}` is gone, so what held it is dropped", shape.name, names[case]));
                        return Ok(false);
                    }
                },
                (Plan::Struct(plan), _) => return self.fields(from, saved, plan, shape, to),
                (_, &Kind::Floats(count)) => {
                    (0..count.into()).try_for_each(|index| from.take().map(|it: f64| *to.add(index) = it.to_bits()))?
                }
                (_, Kind::Handle) => *to = self.handle(from.take()?).0,
                (_, Kind::Reference) => return self.reference(from.take()?, shape, to),
                _ => match from.take()? {
                    EMPTY => {}
                    INLINE => return self.content(from, saved, shape, to),
                    part => return self.part(part - FIRST_PART, shape, to),
                },
            }
        }
        Ok(true)
    }

    /// A clone's handles to its own family lead to the copies.
    #[inline]
    pub fn handle(&self, saved: u64) -> Handle {
        self.copies.get(&Handle(saved)).copied().unwrap_or(Handle(saved))
    }

    unsafe fn part(&mut self, index: u32, shape: ShapeRef, to: *mut Slot) -> Kept {
        let key = (index, shape.ty);
        if !self.parts.contains_key(&key) {
            let (mut from, saved) = self.open_part(index)?;
            let value = self.owned(&mut from, saved, shape);
            self.open_parts.remove(&index);
            self.parts.insert(key, value?);
        }
        let value = self.parts.get_mut(&key).and_then(Option::as_mut);
        // SAFETY: it was read as this shape.
        Ok(value.map(|value| unsafe { shape.clone_to(value.slots().as_ptr(), to) }).is_some())
    }

    pub fn open_part(&mut self, index: u32) -> Result<(Source<'s>, TypeIndex), Fault> {
        let part = self.snapshot.parts.get(index as usize).filter(|it| (it.ty as usize) < self.outline.types.len());
        let part = part.ok_or_else(|| damaged(format_args!("it has no part {index}")))?;
        let is_new = self.open_parts.insert(index);
        is_new
            .then_some((Source(&part.value), part.ty))
            .ok_or_else(|| damaged(format_args!("part {index} holds itself")))
    }

    /// A string, list, map, optional or `any` that isn't empty. What can't be kept of it is left out.
    unsafe fn content(&mut self, from: &mut Source<'s>, saved: TypeIndex, shape: ShapeRef, to: *mut Slot) -> Kept {
        let structs = std::mem::take(&mut self.struct_depth);
        // SAFETY: each kind is written by its own layout.
        unsafe {
            match (&self.outline[saved].kind, &shape.kind) {
                (Kind::String, _) => *to = Text::new(from.take()?)?.into_slot(),
                (&Kind::List(saved), &ShapeKind::List(element)) => {
                    let (count, mut kept) = (from.count()?, 0);
                    *to = list::zeroed(&element, count)?;
                    for _ in 0..count {
                        kept += usize::from(self.value(
                            from,
                            saved,
                            element,
                            list::elements(*to).add(kept * element.size),
                        )?);
                    }
                    (*(*to as *mut list::List)).length = kept;
                }
                (&Kind::Map(saved_key, saved_value), &ShapeKind::Map(key, value)) => {
                    for _ in 0..from.count()? {
                        let entry = (self.owned(from, saved_key, key)?, self.owned(from, saved_value, value)?);
                        if let (Some(mut new_key), Some(new)) = entry {
                            let new_key = new_key.slots().first().copied().unwrap_or(0);
                            new.replace(map::prepare(to, &key, &value, &mut 0)?.get_or_add(new_key)?);
                        }
                    }
                }
                (&Kind::Optional(inner), _) => _ = self.present(from, inner, shape, to)?,
                (Kind::Any, _) => {
                    let saved = from.choice(&self.outline.types)?.0 as TypeIndex;
                    match self.own_type(saved) {
                        Some(held) => {
                            let value = self.owned(from, saved, held)?;
                            value.map(|value| self.convert(value, held, Step::ToAny, shape, to)).transpose()?;
                        }
                        None => {
                            let name = &self.outline[saved].name;
                            self.changes
                                .note(&format!("the scripts have no `{name}`, so an `any` that held one is `none`"));
                            self.skip(from, saved)?;
                        }
                    }
                }
                _ => return Err(damaged("a value that holds nothing has a content").into()),
            }
        }
        self.struct_depth = structs;
        Ok(true)
    }

    /// Fills the optional at `to` with a saved value.
    unsafe fn present(&mut self, from: &mut Source<'s>, saved: TypeIndex, optional: ShapeRef, to: *mut Slot) -> Kept {
        let (ShapeKind::Optional(inner) | ShapeKind::Boxed(inner)) = optional.kind else { return Ok(false) };
        let Some(mut value) = self.owned(from, saved, inner)? else { return Ok(false) };
        // SAFETY: both forms of optional are written by their layouts.
        unsafe {
            if let ShapeKind::Boxed(_) = optional.kind {
                *to = list::boxed(value.slots().as_ptr(), &inner)?;
            } else {
                *to = 1;
                value.replace(to.add(1));
            }
        }
        Ok(true)
    }

    unsafe fn fields(
        &mut self,
        from: &mut Source<'s>,
        saved: TypeIndex,
        plan: &StructPlan,
        shape: ShapeRef,
        to: *mut Slot,
    ) -> Kept {
        let (Kind::Struct(saved), ShapeKind::Record { fields, .. }) = (&self.outline[saved].kind, &shape.kind) else {
            return Ok(false);
        };
        self.enter_struct(from, saved.is_empty())?;
        let mut is_whole = true;
        // SAFETY: each field lies inside the struct.
        unsafe {
            for ((name, saved), own) in saved.iter().zip(&plan.fields) {
                let Some(own) = *own else {
                    self.changes.note(&format!("`{}.{name}` is gone", shape.name));
                    self.skip(from, *saved)?;
                    continue;
                };
                let (_, offset, field) = fields[own];
                if !self.value(from, *saved, field, to.add(offset))? {
                    self.note_reset(&format!("{}.{name}", shape.name), *saved, field);
                    is_whole &= self.default_field(plan, own, field, to.add(offset))?;
                }
            }
            for &own in &plan.new_fields {
                let (name, offset, field) = &fields[own];
                self.changes.note(&format!("`{}.{name}` is new", shape.name));
                is_whole &= self.default_field(plan, own, *field, to.add(*offset))?;
            }
            if !is_whole {
                self.changes
                    .note(&format!("one `{}` is dropped, since a field of it has no value and no default", shape.name));
                shape.release(to);
                value::zero(to, shape.size);
            }
        }
        self.struct_depth -= 1;
        Ok(is_whole)
    }

    /// A struct with no fields takes one byte, as every value must.
    fn enter_struct(&mut self, from: &mut Source, is_empty: bool) -> Result<(), Fault> {
        self.struct_depth += 1;
        match self.struct_depth {
            ..=DEEPEST_STRUCT if is_empty => from.take::<u8>().map(drop),
            ..=DEEPEST_STRUCT => Ok(()),
            _ => Err(damaged("a struct holds itself")),
        }
    }

    pub fn note_reset(&mut self, name: &str, saved: TypeIndex, shape: ShapeRef) {
        self.changes.note(&match &self.outline[saved].name {
            old if *old == shape.name => format!("`{name}` starts afresh"),
            old => format!("`{name}` starts afresh: it was `{old}`, and is now `{}`", shape.name),
        });
    }

    /// A field with no default takes its type's zero, if that has one.
    unsafe fn default_field(&mut self, plan: &StructPlan, index: usize, shape: ShapeRef, to: *mut Slot) -> Kept {
        let (program, record) = (self.program, &self.program.checked.types[plan.record]);
        let hosts = program.registry.find_type(&record.name).filter(|_| record.fields[index].is_optional);
        if let Some(body) = record.fields[index].default {
            self.set_variables_for(body)?;
            // SAFETY: the default is of the field's type.
            unsafe { self.engine.default_value(body)?.replace(to) };
        } else if let Some(default) = hosts.and_then(|(_, runtime)| runtime.defaults.get(index)?.as_ref()) {
            // SAFETY: the place owns nothing.
            crate::registry::guarded(|| unsafe { Writer::fill(to, &shape, |to| default(to)) })?;
        } else {
            return Ok(program.checked.types.has_zero(shape.ty));
        }
        Ok(true)
    }

    unsafe fn convert(
        &mut self,
        mut value: Scratch,
        from: ShapeRef,
        step: Step,
        shape: ShapeRef,
        to: *mut Slot,
    ) -> Result<(), Fault> {
        let (at, mut fuel) = (value.slots().as_mut_ptr(), i64::MAX);
        // SAFETY: the table has this step for these two types.
        unsafe {
            match step {
                Step::Empty => {}
                // A parent's fields are the first of its child's.
                Step::Keep if shape.size < from.size => shape.clone_to(at, to),
                Step::Keep | Step::Vec2ToVec3 => from.clone_to(at, to),
                Step::ToAny => *to = from.content(at).map_or(Ok(0), |(inner, held)| list::boxed(inner, &held))?,
                Step::Show => {
                    let mut out = String::new();
                    Printer { out: &mut out, fuel: &mut fuel, decimals: None }.show(at, &from)?;
                    *to = Text::new(&out)?.into_slot();
                }
                Step::Host(function, _) => self.convert_by_host(function, from.ty, at, shape, to)?,
                _ => {
                    let value = Reader::of_slots(at, &from, &raw mut fuel).value()?;
                    Writer::fill(to, &shape, |to| to.value(&value))?
                }
            }
        }
        Ok(())
    }

    unsafe fn convert_by_host(
        &mut self,
        id: NativeId,
        from: Type,
        at: *mut Slot,
        shape: ShapeRef,
        to: *mut Slot,
    ) -> Result<(), Fault> {
        let (program, types) = (self.program, &self.program.checked.types);
        let site = program.registry.call_site(id, types, &program.shapes, NO_GENERICS, &[from], shape.ty);
        self.engine.start_from_host();
        // SAFETY: the function converts the one type to the other.
        unsafe { (site.thunk)(&site, self.engine.registers_for_host(), to, at, null_mut(), null_mut()) }
    }

    /// Passes over a value.
    pub fn skip(&mut self, from: &mut Source<'s>, saved: TypeIndex) -> Result<(), Fault> {
        let kind = &self.outline[saved].kind;
        let structs = self.struct_depth;
        with_stack(|| match kind {
            Kind::Bool | Kind::Int | Kind::Handle | Kind::Enum(_) => from.take::<u64>().map(drop),
            Kind::Float => from.take::<f64>().map(drop),
            Kind::Floats(count) => (0..*count).try_for_each(|_| from.take::<f64>().map(drop)),
            Kind::Reference => from.take::<Reference>().map(drop),
            Kind::Struct(fields) => {
                self.enter_struct(from, fields.is_empty())?;
                fields.iter().try_for_each(|field| self.skip(from, field.1))
            }
            _ if from.take::<u32>()? != INLINE => Ok(()),
            _ => {
                self.struct_depth = 0;
                match *kind {
                    Kind::Optional(inner) => self.skip(from, inner),
                    Kind::List(element) => (0..from.count()?).try_for_each(|_| self.skip(from, element)),
                    Kind::Map(key, value) => {
                        (0..from.count()?).try_for_each(|_| self.skip(from, key).and_then(|()| self.skip(from, value)))
                    }
                    Kind::Any => {
                        from.choice(&self.outline.types).and_then(|(held, _)| self.skip(from, held as TypeIndex))
                    }
                    _ => from.sized().map(drop),
                }
            }
        })?;
        self.struct_depth = structs;
        Ok(())
    }
}
