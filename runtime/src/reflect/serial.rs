//! Any reflected value, through serde.
//!
//! The type guides both directions, so formats that don't describe themselves work too. Structs are maps by field
//! name in every format, so stored data outlives added and reordered fields.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, SerializeMap, Serializer};
use serde::{Deserialize, Serialize};

use super::{HostKind, MAX_DEPTH, Reflect, TypeRef, Value, mismatch, too_deep};
use crate::{Fault, FaultKind, Handle, Registry};

/// A value with its type, for any serde format.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    seed: Seed<'a>,
    value: &'a Value,
}

/// Reads a value of one type from any serde format.
#[derive(Clone, Copy)]
pub struct Seed<'a> {
    registry: &'a Registry,
    ty: &'a TypeRef,
    depth: u32,
}

fn unreadable(error: impl fmt::Display) -> Fault {
    Fault::new(FaultKind::InvalidValue, error)
}

impl Registry {
    /// `value` as something that serde can write.
    pub fn typed<'a>(&'a self, ty: &'a TypeRef, value: &'a Value) -> Typed<'a> {
        Typed { seed: self.seed(ty), value }
    }

    /// What serde needs to read a value of type `ty`.
    pub fn seed<'a>(&'a self, ty: &'a TypeRef) -> Seed<'a> {
        Seed { registry: self, ty, depth: 0 }
    }

    /// Writes the shown fields. An object is written whole wherever it occurs, and an asset as its path.
    pub fn to_json<T: Reflect>(&self, value: &T) -> Result<String, Fault> {
        serde_json::to_string(&self.typed(&T::type_ref(), &Value::of(value)?)).map_err(unreadable)
    }

    /// Fields that the text lacks take their defaults.
    pub fn from_json<T: Reflect>(&self, text: &str) -> Result<T, Fault> {
        self.value_from_json(&T::type_ref(), text)?.to()
    }

    /// The same, for a type that is known only by name.
    pub fn value_from_json(&self, ty: &TypeRef, text: &str) -> Result<Value, Fault> {
        let mut reader = serde_json::Deserializer::from_str(text);
        self.seed(ty).deserialize(&mut reader).and_then(|value| reader.end().map(|()| value)).map_err(unreadable)
    }

    /// As [`Registry::to_json`], in the postcard format.
    pub fn to_bytes<T: Reflect>(&self, value: &T) -> Result<Vec<u8>, Fault> {
        // postcard drops an error's text, so the cause is sought in a format that keeps it.
        let bytes = postcard::to_stdvec(&self.typed(&T::type_ref(), &Value::of(value)?));
        bytes.map_err(|error| self.to_json(value).err().unwrap_or_else(|| unreadable(error)))
    }

    /// Reads what [`Registry::to_bytes`] wrote.
    pub fn from_bytes<T: Reflect>(&self, bytes: &[u8]) -> Result<T, Fault> {
        let (ty, mut reader) = (T::type_ref(), postcard::Deserializer::from_bytes(bytes));
        let value = self.seed(&ty).deserialize(&mut reader).and_then(|value| Ok((value, reader.finalize()?)));
        match value.map_err(|error| unreadable(format_args!("the bytes are not a `{ty}`: {error}")))? {
            (value, []) => value.to(),
            _ => Err(unreadable(format_args!("the bytes go on after a `{ty}`"))),
        }
    }
}

/// JSON has no infinity or NaN, so there they are strings.
#[derive(Clone, Copy)]
pub(crate) struct Float(pub f64);

impl Serialize for Float {
    #[inline]
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() || !to.is_human_readable() { to.serialize_f64(self.0) } else { to.collect_str(&self.0) }
    }
}

impl<'de> Deserialize<'de> for Float {
    #[inline]
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Float, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a number")]
        enum Written {
            Number(f64),
            Word(String),
        }
        if !from.is_human_readable() {
            return f64::deserialize(from).map(Float);
        }
        match Written::deserialize(from)? {
            Written::Number(number) => Ok(Float(number)),
            Written::Word(word) => word.parse().map(Float).map_err(de::Error::custom),
        }
    }
}

/// The type under which an `any` is written.
fn type_of(value: &Value) -> TypeRef {
    let any = || Box::new(TypeRef::named("any"));
    match value {
        Value::None => TypeRef::Nothing,
        Value::List(_) => TypeRef::List(any()),
        Value::Map(entries) => {
            TypeRef::Map(Box::new(entries.first().map_or(TypeRef::named("string"), |entry| type_of(&entry.0))), any())
        }
        _ => TypeRef::named(value.type_name()),
    }
}

impl<'a> Seed<'a> {
    fn of<'b>(self, ty: &'b TypeRef) -> Seed<'b>
    where
        'a: 'b,
    {
        Seed { registry: self.registry, ty, depth: self.depth + 1 }
    }

    fn with(self, value: &'a Value) -> Typed<'a> {
        Typed { seed: self, value }
    }
}

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (seed, fail) = (self.seed, <S::Error as ser::Error>::custom::<Fault>);
        match (seed.ty, self.value) {
            _ if seed.depth > MAX_DEPTH => Err(fail(too_deep())),
            (TypeRef::Named(name), value) if name == "any" => {
                let ty = type_of(value);
                (&ty, seed.of(&ty).with(value)).serialize(to)
            }
            (TypeRef::Nothing, _) => to.serialize_unit(),
            (TypeRef::Optional(_), Value::None) => to.serialize_none(),
            (TypeRef::Optional(inner), value) => to.serialize_some(&seed.of(inner).with(value)),
            (TypeRef::List(element), Value::List(elements)) => {
                to.collect_seq(elements.iter().map(|it| seed.of(element).with(it)))
            }
            (TypeRef::Map(key, value), Value::Map(entries)) => {
                to.collect_map(entries.iter().map(|entry| (seed.of(key).with(&entry.0), seed.of(value).with(&entry.1))))
            }
            (TypeRef::Named(_), Value::Bool(value)) => value.serialize(to),
            (TypeRef::Named(name), &Value::Int(whole)) if name == "float" => Float(whole as f64).serialize(to),
            (TypeRef::Named(_), Value::Int(value)) => value.serialize(to),
            (TypeRef::Named(_), Value::Float(value)) => Float(*value).serialize(to),
            (TypeRef::Named(_), Value::String(text)) => text.serialize(to),
            (TypeRef::Named(_), Value::Case(_, case)) => case.serialize(to),
            (TypeRef::Named(_), Value::Entity(handle)) => handle.0.serialize(to),
            (TypeRef::Named(_), Value::Floats(_, components)) => to.collect_seq(components.iter().copied().map(Float)),
            (TypeRef::Named(_), Value::Object(object)) => match object.path() {
                Some(path) => path.serialize(to),
                // Its own type may be a child of the declared one, so the name goes with it.
                None => to.collect_map([(
                    object.type_name(),
                    seed.of(&TypeRef::named(object.type_name())).with(&object.to_struct().map_err(fail)?),
                )]),
            },
            (TypeRef::Named(name), whole @ Value::Struct(..)) => {
                let shown = || {
                    seed.registry
                        .known_type(name)
                        .map(|(host, _)| host.fields.iter().filter(|field| !field.name.is_empty()))
                };
                let mut map = to.serialize_map(Some(shown().map_err(fail)?.count()))?;
                for field in shown().map_err(fail)? {
                    map.serialize_entry(&field.name, &seed.of(&field.ty).with(&whole.get(&field.name).map_err(fail)?))?;
                }
                map.end()
            }
            (TypeRef::Weak(_), _) => {
                Err(fail(unreadable("a weak reference can't be written, since its object isn't part of the value")))
            }
            (ty, value) => Err(fail(mismatch(&ty.to_string(), value.type_name()))),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        let fail = <D::Error as de::Error>::custom::<Fault>;
        let name = match self.ty {
            _ if self.depth > MAX_DEPTH => return Err(fail(too_deep())),
            TypeRef::Nothing => return <()>::deserialize(from).map(|()| Value::None),
            TypeRef::Optional(_) => return from.deserialize_option(self),
            TypeRef::List(element) if !element.is_nothing() => return from.deserialize_seq(self),
            TypeRef::Map(key, _) if !key.is_nothing() => return from.deserialize_map(self),
            TypeRef::Named(name) => name,
            ty => return Err(fail(unreadable(format_args!("a `{ty}` can't be read")))),
        };
        let floats = |from: D, count: usize| match Vec::<Float>::deserialize(from)? {
            components if components.len() == count => {
                Ok(Value::Floats(name.clone(), components.iter().map(|it| it.0).collect()))
            }
            components => Err(de::Error::invalid_length(components.len(), &self)),
        };
        match name.as_str() {
            "bool" => bool::deserialize(from).map(Value::Bool),
            "int" => i64::deserialize(from).map(Value::Int),
            "float" => Float::deserialize(from).map(|it| Value::Float(it.0)),
            "string" => String::deserialize(from).map(Value::String),
            "Entity" => u64::deserialize(from).map(|bits| Value::Entity(Handle(bits))),
            "any" => from.deserialize_tuple(2, self),
            "vec2" => floats(from, 2),
            "vec3" => floats(from, 3),
            "vec4" | "quat" => floats(from, 4),
            "mat4" => floats(from, 16),
            _ => {
                let (host, runtime) = self.registry.known_type(name).map_err(fail)?;
                match (host.kind, &runtime.load) {
                    (HostKind::Enum, _) => match String::deserialize(from)? {
                        case if host.fields.iter().any(|it| it.name == case) => {
                            Ok(Value::Case(name.clone(), case.into()))
                        }
                        case => Err(fail(unreadable(format_args!("`{name}` has no case `{case}`")))),
                    },
                    (HostKind::Component, _) => self.of(&TypeRef::named("Entity")).deserialize(from),
                    (_, Some(_)) => {
                        self.registry.load_asset(name, &String::deserialize(from)?).map(Value::Object).map_err(fail)
                    }
                    (kind, None) if kind.is_value() => FieldsOf(self, name).deserialize(from),
                    _ => from.deserialize_map(self),
                }
            }
        }
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a `{}`", self.ty)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        let TypeRef::Optional(inner) = self.ty else {
            return Err(de::Error::invalid_type(de::Unexpected::Option, &self));
        };
        self.of(inner).deserialize(from)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        if let TypeRef::List(element) = self.ty {
            return std::iter::from_fn(|| items.next_element_seed(self.of(element)).transpose())
                .collect::<Result<_, _>>()
                .map(Value::List);
        }
        let short = |length| de::Error::invalid_length(length, &"a type and a value");
        let ty: TypeRef = items.next_element()?.ok_or_else(|| short(0))?;
        items.next_element_seed(self.of(&ty))?.ok_or_else(|| short(1))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        if let TypeRef::Map(key, value) = self.ty {
            let entry = || entries.next_entry_seed(self.of(key), self.of(value)).transpose();
            return std::iter::from_fn(entry).collect::<Result<_, _>>().map(Value::Map);
        }
        let name: String =
            entries.next_key()?.ok_or_else(|| de::Error::invalid_length(0, &"an object's type and its fields"))?;
        entries.next_value_seed(FieldsOf(self, &name))
    }
}

/// Reads the fields of the type with this name, and makes one.
struct FieldsOf<'a>(Seed<'a>, &'a str);

impl<'de> DeserializeSeed<'de> for FieldsOf<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        from.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for FieldsOf<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the fields of a `{}`", self.1)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let FieldsOf(seed, type_name) = self;
        let (host, _) = seed.registry.known_type(type_name).map_err(de::Error::custom)?;
        let mut given = Vec::new();
        while let Some(name) = entries.next_key::<String>()? {
            let field = host.fields.iter().find(|field| field.name == name);
            let field = field.ok_or_else(|| de::Error::custom(format_args!("`{type_name}` has no field `{name}`")))?;
            given.push((field.name.as_str(), entries.next_value_seed(seed.of(&field.ty))?));
        }
        seed.registry.construct(type_name, &given).map_err(de::Error::custom)
    }
}
