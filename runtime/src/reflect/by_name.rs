//! Making, changing and copying the host's values by name.

use versa_lang::schema::HostType;

use super::{HostKind, Reader, RuntimeType, TypeRef, Value, dynamic, mismatch};
use crate::{Fault, FaultKind, Registry};

impl Registry {
    pub(super) fn known_type(&self, name: &str) -> Result<(&HostType, &RuntimeType), Fault> {
        let unknown = || Fault::new(FaultKind::InvalidUse, format_args!("no type `{name}` is registered"));
        self.find_type(name).map(|(host, runtime)| (host, &**runtime)).ok_or_else(unknown)
    }

    /// Makes a struct, message or object. Fields that are left out take their defaults.
    ///
    /// A component comes as a struct, for [`World::insert_value`](crate::World::insert_value).
    pub fn construct(&self, type_name: &str, given: &[(&str, Value)]) -> Result<Value, Fault> {
        let (host, runtime) = self.known_type(type_name)?;
        if matches!(host.kind, HostKind::Enum | HostKind::Interface | HostKind::Asset) {
            return Err(Fault::new(FaultKind::InvalidUse, format_args!("`{type_name}` is not made from fields")));
        }
        if let Some((unknown, _)) = given.iter().find(|(name, _)| host.fields.iter().all(|field| field.name != *name)) {
            return Err(Value::Struct(host.name.clone(), Vec::new()).no_field(unknown));
        }
        let mut fields = Vec::new();
        for (field, default) in host.fields.iter().zip(&runtime.defaults) {
            let value = match (given.iter().find(|(name, _)| field.name == *name), default) {
                _ if field.name.is_empty() => Value::None,
                (Some((_, value)), _) => self.fitted(value.clone(), &field.ty)?,
                (None, Some(default)) => dynamic(|to| default(to))?,
                (None, None) => {
                    return Err(Fault::new(
                        FaultKind::InvalidValue,
                        format_args!("`{type_name}` needs a value for `{}`", field.name),
                    ));
                }
            };
            fields.push((field.name.clone(), value));
        }
        let fields = Value::Struct(host.name.clone(), fields);
        match runtime.make {
            Some(make) => make(&mut Reader::of_value(&fields).fields()?).map(Value::Object),
            None => Ok(fields),
        }
    }

    /// Changes a field of a struct or object, unless it is read-only or the value is of another type.
    pub fn set(&self, target: &mut Value, field: &str, value: impl Into<Value>) -> Result<(), Fault> {
        let (host, _) = self.known_type(target.type_name())?;
        let index = host
            .fields
            .iter()
            .position(|it| it.name == field && !field.is_empty())
            .ok_or_else(|| target.no_field(field))?;
        if host.fields[index].read_only {
            return Err(Fault::new(FaultKind::InvalidUse, format_args!("`{}.{field}` is read-only", host.name)));
        }
        let value = self.fitted(value.into(), &host.fields[index].ty)?;
        match target {
            Value::Object(object) => object.fields_mut()?.set_field(index, Reader::of_value(&value)),
            Value::Struct(_, fields) if let Some(at) = fields.iter().position(|it| it.0 == field) => {
                fields[at].1 = value;
                Ok(())
            }
            _ => Err(target.no_field(field)),
        }
    }

    /// A copy. For an object it is a new object with the same shown fields, where `clone` would share the old one.
    pub fn duplicate(&self, value: &Value) -> Result<Value, Fault> {
        match value {
            Value::Object(object) if let Some(make) = self.known_type(object.type_name())?.1.make => {
                make(&mut Reader::of_value(&object.to_struct()?).fields()?).map(Value::Object)
            }
            _ => Ok(value.clone()),
        }
    }

    /// The value if it is of type `ty`, with each `int` that stands for a `float` made one.
    fn fitted(&self, value: Value, ty: &TypeRef) -> Result<Value, Fault> {
        let host = |name: &str| self.find_type(name);
        Ok(match (value, ty) {
            (value, TypeRef::Named(name)) if name == "any" => value,
            (Value::Int(whole), TypeRef::Named(name)) if name == "float" => Value::Float(whole as f64),
            (value @ Value::None, TypeRef::Optional(_)) | (value @ Value::Weak(_), TypeRef::Weak(_)) => value,
            (value, TypeRef::Optional(inner)) => self.fitted(value, inner)?,
            (Value::Object(object), TypeRef::Weak(_)) => Value::Weak(object.downgrade()),
            (Value::List(elements), TypeRef::List(element)) => {
                Value::List(elements.into_iter().map(|it| self.fitted(it, element)).collect::<Result<_, _>>()?)
            }
            (Value::Map(entries), TypeRef::Map(key, value)) => {
                let entry = |(k, v)| Ok((self.fitted(k, key)?, self.fitted(v, value)?));
                Value::Map(entries.into_iter().map(entry).collect::<Result<_, Fault>>()?)
            }
            (value, TypeRef::Named(name)) => {
                let fits = match (&value, host(name)) {
                    (Value::Object(object), Some((_, runtime))) => (runtime.accepts)(object) != Some(false),
                    (Value::Entity(_), Some((host, _))) => host.kind == HostKind::Component,
                    (Value::Case(own, case), Some((host, _))) => {
                        own == name && host.fields.iter().any(|it| it.name == *case)
                    }
                    _ => value.type_name() == name,
                };
                if fits { value } else { return Err(mismatch(name, value.type_name())) }
            }
            (value, _) => return Err(mismatch(&ty.to_string(), value.type_name())),
        })
    }
}
