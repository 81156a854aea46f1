//! What is settled once all of a plan's entities are known.

use rustc_hash::FxHashSet;

use super::entities::fields_of;
use super::*;
use crate::types::{Field, TypeKind};

/// An error if a field has neither a value nor a default. An optional one is then `none`.
pub(super) fn missing(
    program: &Checked,
    owner: Type,
    fields: &[Field],
    values: &[Option<Datum>],
    at: &Location,
) -> Option<Diagnostic> {
    let types = &program.types;
    let is_needed = |it: &Field| it.default.is_none() && !it.is_optional && types.inside_optional(it.ty).is_none();
    let (field, _) = fields.iter().zip(values).find(|(field, value)| value.is_none() && is_needed(field))?;
    let message = format!("`{}` needs a value for `{}`", types.show(owner), field.name);
    let help = format!("give one of type `{}`, or declare a default", types.show(field.ty));
    Some(Diagnostic::error(Code::InvalidLevel, at.clone(), message).help(help))
}

pub(super) fn missing_values(entities: &[PlannedEntity], program: &Checked) -> Vec<Diagnostic> {
    let mut reported = FxHashSet::default();
    let parts = entities.iter().flat_map(|entity| entity.parts.iter().map(move |part| (entity, part)));
    let faults = parts.filter_map(|(entity, Part { ty, values, location })| {
        let fault = missing(program, *ty, fields_of(program, *ty), values, location)?;
        let message = format!("on `{}`, {}", entity.name, fault.message);
        reported.insert((location.file, location.span)).then_some(Diagnostic { message, ..fault })
    });
    faults.collect()
}

impl Datum {
    fn handles(&self, found: &mut Vec<(usize, Type)>) {
        match self {
            Datum::Entity(index, ty) => found.push((*index, *ty)),
            Datum::List(elements) => elements.iter().for_each(|it| it.handles(found)),
            Datum::Map(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).for_each(|it| it.handles(found))
            }
            Datum::Record(_, fields) => fields.iter().flatten().for_each(|it| it.handles(found)),
            _ => {}
        }
    }
}

/// In written order, except that each machine comes after those that it has handles to, which it may use as it enters.
pub(super) fn machines(entities: &[PlannedEntity], program: &Checked) -> Vec<(usize, usize)> {
    let written = entities.iter().enumerate().flat_map(|(index, it)| it.parts.iter().map(move |part| (index, part.ty)));
    let mut pending: Vec<_> = written.rev().map(|machine| (machine, false)).collect();
    let (mut order, mut seen, mut handles) = (Vec::new(), FxHashSet::default(), Vec::new());
    while let Some(((index, ty), is_ready)) = pending.pop() {
        let is_it = |part: &Part| part.ty == ty && matches!(program.types.kind(ty), TypeKind::Machine(_));
        let Some(part) = entities[index].parts.iter().position(is_it) else { continue };
        if is_ready {
            order.push((index, part));
        } else if seen.insert((index, part)) {
            pending.push(((index, ty), true));
            entities[index].parts[part].values.iter().flatten().for_each(|value| value.handles(&mut handles));
            pending.extend(handles.drain(..).rev().map(|machine| (machine, false)));
        }
    }
    order
}
