//! A reload reads assets afresh, also those that scripts, objects and components already hold.

use versa_lang::schema::{HostKind, Schema, TypeRef};

use super::Carried;
use super::read_world::Reading;
use crate::reflect::{Fields, Object, Reader, Value, dynamic};
use crate::registry::guarded;
use crate::{ComponentType, Fault};

impl Reading<'_, '_> {
    /// An asset as its file is now, or as it was if that can't be loaded. Any other object stays itself.
    pub fn afresh(&mut self, object: &Object) -> Object {
        let (Some(path), name) = (object.path(), self.program.registry.name_of_object(object)) else {
            return object.clone();
        };
        if self.program.registry.find_type(name).is_none_or(|(_, runtime)| runtime.load.is_none()) {
            return object.clone();
        }
        let fresh = self.asset(name, path);
        let fresh = fresh.inspect_err(|fault| self.changes.note(&format!("an asset stays as it was: {fault}")));
        fresh.ok().flatten().unwrap_or_else(|| object.clone())
    }

    /// Renews the assets in the shown fields of components, and of the objects that scripts hold. A game's own scene
    /// is reached only if it is lent.
    pub fn renew_held_assets(&mut self) {
        let schema = self.program.registry.schema();
        for &(ty, _) in &self.catalogue.components {
            let indices = asset_fields(schema, ty.name());
            if !indices.is_empty() {
                _ = self.renew_components(&ty, &indices);
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        let mut by_type = rustc_hash::FxHashMap::default();
        for carried in self.carried {
            let Carried::Object(object) = carried else { continue };
            let indices = by_type.entry(object.type_name()).or_insert_with(|| asset_fields(schema, object.type_name()));
            if !indices.is_empty() && object.path().is_none() && seen.insert(object.address()) {
                _ = guarded(|| self.renew_fields(&mut *object.fields_mut()?, indices));
            }
        }
    }

    fn renew_components(&mut self, ty: &ComponentType, indices: &[usize]) -> Result<(), Fault> {
        self.engine.storage().with_scene(|scene| {
            scene.entities_with(ty).into_iter().try_for_each(|key| {
                scene.component(key, ty).and_then(ty.fields).map_or(Ok(()), |it| self.renew_fields(it, indices))
            })
        })
    }

    fn renew_fields(&mut self, fields: &mut dyn Fields, indices: &[usize]) -> Result<(), Fault> {
        indices.iter().try_for_each(|&index| {
            let mut value = dynamic(|to| fields.get_field(index, to))?;
            self.renew(&mut value);
            fields.set_field(index, Reader::of_value(&value))
        })
    }

    fn renew(&mut self, value: &mut Value) {
        match value {
            Value::Object(object) => *object = self.afresh(object),
            Value::List(elements) => elements.iter_mut().for_each(|element| self.renew(element)),
            Value::Map(entries) => entries.iter_mut().for_each(|(_, value)| self.renew(value)),
            Value::Struct(_, fields) => fields.iter_mut().for_each(|(_, field)| self.renew(field)),
            _ => {}
        }
    }
}

/// The indices of a type's fields that can hold an asset.
fn asset_fields(schema: &Schema, name: &str) -> Vec<usize> {
    let fields = schema.host_type(name).into_iter().flat_map(|host| host.fields.iter().enumerate());
    fields.filter(|(_, field)| holds_asset(schema, &field.ty, &mut Vec::new())).map(|(index, _)| index).collect()
}

fn holds_asset<'s>(schema: &'s Schema, ty: &'s TypeRef, seen: &mut Vec<&'s str>) -> bool {
    match ty {
        TypeRef::List(inner) | TypeRef::Optional(inner) | TypeRef::Map(_, inner) => holds_asset(schema, inner, seen),
        TypeRef::Named(name) if !seen.contains(&name.as_str()) => {
            seen.push(name);
            schema.host_type(name).is_some_and(|host| match host.kind {
                HostKind::Asset => true,
                kind => kind.is_value() && host.fields.iter().any(|field| holds_asset(schema, &field.ty, seen)),
            })
        }
        _ => false,
    }
}
