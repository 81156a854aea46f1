//! A value of any script type, for working by name.

use std::any::Any;
use std::rc::Rc;

use versa_lang::script::Name;

use super::{Object, Reader, Reflect, TypeRef, WeakObject, Writer, mismatch};
use crate::{Fault, FaultKind, Handle};

/// A value of any type. As a parameter or field it is a script's `any`.
///
/// Cloning one copies it as an assignment in a script would: objects are shared, and all else is copied.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants are named for the script types")]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(String),
    /// A vector, quaternion or matrix, by its type's name and its components.
    Floats(Name, Vec<f64>),
    /// An entity, machine or component.
    Entity(Handle),
    List(Vec<Value>),
    Map(Vec<(Value, Value)>),
    /// An enum's name and a case's.
    Case(Name, Name),
    /// A struct's name and its fields. A function's several results are a struct with no name.
    Struct(Name, Vec<(Name, Value)>),
    Object(Object),
    Weak(WeakObject),
    /// What carries a struct's hidden fields.
    Hidden(Rc<dyn Any>),
}

impl Value {
    /// A Rust value as a script would see it.
    pub fn of<T: Reflect>(value: &T) -> Result<Value, Fault> {
        let mut result = Value::None;
        value.write(Writer::of_value(&mut result)).map(|()| result)
    }

    /// The Rust value, if this is of its type.
    pub fn to<T: Reflect>(&self) -> Result<T, Fault> {
        T::read(Reader::of_value(self))
    }

    /// The name of its type, as far as a value alone tells.
    pub fn type_name(&self) -> &str {
        match self {
            Value::None => "none",
            Value::Bool(_) => "bool",
            Value::Int(_) => "int",
            Value::Float(_) => "float",
            Value::String(_) => "string",
            Value::Entity(_) => "Entity",
            Value::List(_) => "[any]",
            Value::Map(_) => "{string: any}",
            Value::Floats(name, _) | Value::Case(name, _) | Value::Struct(name, _) => name,
            Value::Object(object) => object.type_name(),
            Value::Weak(_) => "weak",
            Value::Hidden(_) => "_",
        }
    }

    /// A field of a struct or object. [`Registry::set`](crate::Registry::set) changes one.
    pub fn get(&self, field: &str) -> Result<Value, Fault> {
        let found = match self {
            Value::Struct(_, fields) => fields.iter().find(|(name, _)| name == field).map(|(_, value)| value.clone()),
            Value::Object(object) => object.get(field)?,
            _ => None,
        };
        found.filter(|_| !field.is_empty()).ok_or_else(|| self.no_field(field))
    }

    /// Takes the changes that a method made to it, as its own type or as a parent, whose fields are its first.
    pub(crate) fn update_from(&mut self, changed: Value) {
        match (self, changed) {
            (Value::Struct(_, own), Value::Struct(_, changed)) => {
                own.iter_mut().zip(changed).for_each(|(own, new)| *own = new)
            }
            (whole, changed) => *whole = changed,
        }
    }

    pub(super) fn no_field(&self, field: &str) -> Fault {
        Fault::new(FaultKind::InvalidUse, format_args!("`{}` has no field `{field}`", self.type_name()))
    }

    /// A list's element or a map's value.
    pub fn at(&self, index: impl Into<Value>) -> Result<&Value, Fault> {
        let position = self.position(&index.into())?;
        Ok(if let Value::Map(entries) = self { &entries[position].1 } else { &self.elements()[position] })
    }

    /// The same, to change.
    pub fn at_mut(&mut self, index: impl Into<Value>) -> Result<&mut Value, Fault> {
        let position = self.position(&index.into())?;
        match self {
            Value::Map(entries) => Ok(&mut entries[position].1),
            Value::List(elements) => Ok(&mut elements[position]),
            other => Err(mismatch("[T]", other.type_name())),
        }
    }

    fn elements(&self) -> &[Value] {
        if let Value::List(elements) = self { elements } else { &[] }
    }

    fn position(&self, index: &Value) -> Result<usize, Fault> {
        match (self, index) {
            (Value::List(all), &Value::Int(at)) => {
                Some(at as usize).filter(|&at| at < all.len()).ok_or_else(|| Fault::index(at, all.len()))
            }
            (Value::List(_), _) => Err(mismatch("int", index.type_name())),
            (Value::Map(entries), key) => {
                let missing = || Fault::new(FaultKind::MissingKey, format_args!("the map has no key {key:?}"));
                entries.iter().position(|entry| entry.0 == *key).ok_or_else(missing)
            }
            _ => Err(Fault::new(FaultKind::InvalidUse, format_args!("`{}` can't be indexed", self.type_name()))),
        }
    }
}

/// As `==` in a script: by content, objects by identity, and hidden fields not at all.
impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        use Value::*;
        match (self, other) {
            (None | Hidden(_), None | Hidden(_)) => true,
            (Bool(a), Bool(b)) => a == b,
            (Int(a), Int(b)) => a == b,
            (Float(a), Float(b)) => a == b,
            (String(a), String(b)) => a == b,
            (Entity(a), Entity(b)) => a == b,
            (List(a), List(b)) => a == b,
            (Map(a), Map(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(ours, theirs)| ours == theirs || b.contains(ours))
            }
            (Floats(a, x), Floats(b, y)) => a == b && x == y,
            (Case(a, x), Case(b, y)) => a == b && x == y,
            (Struct(a, x), Struct(b, y)) => a == b && x == y,
            (Object(a), Object(b)) => a == b,
            (Weak(a), Weak(b)) => a == b,
            _ => false,
        }
    }
}

impl Reflect for Value {
    fn type_ref() -> TypeRef {
        TypeRef::named("any")
    }

    fn read(from: Reader<'_>) -> Result<Value, Fault> {
        from.value()
    }

    fn write(&self, to: Writer<'_>) -> Result<(), Fault> {
        to.value(self)
    }
}

macro_rules! from {
    ($($ty:ty => |$value:ident| $made:expr;)*) => {$(
        impl From<$ty> for Value {
            fn from($value: $ty) -> Value {
                $made
            }
        }
    )*};
}

from! {
    bool => |value| Value::Bool(value);
    i32 => |value| Value::Int(value.into());
    i64 => |value| Value::Int(value);
    f64 => |value| Value::Float(value);
    &str => |value| Value::String(value.into());
    String => |value| Value::String(value);
    Handle => |value| Value::Entity(value);
    glam::DVec2 => |value| Value::Floats("vec2".into(), value.to_array().into());
    glam::DVec3 => |value| Value::Floats("vec3".into(), value.to_array().into());
    glam::DQuat => |value| Value::Floats("quat".into(), value.to_array().into());
    Object => |value| Value::Object(value);
}
