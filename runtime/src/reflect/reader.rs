//! Reading a value, checked against its type.

use std::any::Any;
use std::rc::Rc;

use versa_lang::script::Name;

use super::{MAX_DEPTH, Object, Reflect, Value, WeakObject, mismatch, too_deep};
use crate::value::foreign::{self, Foreign};
use crate::value::{Shape, ShapeKind, ShapeRef, Slot, Text, list, map, spend};
use crate::{Fault, FaultKind, Handle};

/// One value to be read. Each method fails if the value is of another type.
#[derive(Clone, Copy)]
pub struct Reader<'a>(Source<'a>);

#[derive(Clone, Copy)]
enum Source<'a> {
    Slots(Slots<'a>),
    Value(&'a Value),
}

/// A valid value of its shape, which holds still for `'a`.
#[derive(Clone, Copy)]
struct Slots<'a> {
    at: *const Slot,
    shape: &'a Shape,
    fuel: *mut i64,
    depth: u32,
}

impl<'a> Slots<'a> {
    #[inline(always)]
    fn first(self) -> Slot {
        // SAFETY: it is asked only of kinds that have a slot.
        unsafe { *self.at }
    }

    #[inline(always)]
    fn part(self, at: *const Slot, shape: ShapeRef) -> Reader<'a> {
        Reader(Source::Slots(Slots { at, shape: shape.get(), depth: self.depth + 1, ..self }))
    }

    /// Pays for copying parts out, since a few shared lists can stand for an enormous tree.
    fn open(self, parts: usize) -> Result<(), Fault> {
        if self.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        // SAFETY: the budget outlives the reader, and nothing else is using it.
        spend(unsafe { &mut *self.fuel }, parts.saturating_mul(8))
    }

    #[inline(always)]
    fn foreign(self) -> Option<&'a Foreign> {
        let is_foreign = matches!(self.shape.kind, ShapeKind::Object(_) | ShapeKind::Weak | ShapeKind::Hidden);
        // SAFETY: these kinds hold such a slot.
        is_foreign.then(|| unsafe { foreign::at(*self.at) })?
    }
}

impl<'a> Reader<'a> {
    /// # Safety
    /// `at` must point to a valid value of `shape` that holds still for `'a`, and `fuel` must be valid as long.
    #[inline(always)]
    pub(crate) unsafe fn of_slots(at: *const Slot, shape: &'a Shape, fuel: *mut i64) -> Reader<'a> {
        Reader(Source::Slots(Slots { at, shape, fuel, depth: 0 }))
    }

    /// Where the value is, if it is in a script's memory and of this shape.
    #[inline(always)]
    pub(super) fn slots_of(self, shape: &Shape) -> Option<*const Slot> {
        if let Source::Slots(slots) = self.0
            && std::ptr::eq(slots.shape, shape)
        {
            Some(slots.at)
        } else {
            None
        }
    }

    /// Reads a dynamic value.
    pub fn of_value(value: &'a Value) -> Reader<'a> {
        Reader(Source::Value(value))
    }

    #[cold]
    fn wrong(self, wanted: &str) -> Fault {
        match self.0 {
            Source::Slots(slots) => mismatch(wanted, &slots.shape.name),
            Source::Value(value) => mismatch(wanted, value.type_name()),
        }
    }

    /// A `bool`.
    #[inline(always)]
    pub fn bool(self) -> Result<bool, Fault> {
        match self.0 {
            Source::Slots(slots) if matches!(slots.shape.kind, ShapeKind::Bool) => Ok(slots.first() != 0),
            Source::Value(&Value::Bool(value)) => Ok(value),
            _ => Err(self.wrong("bool")),
        }
    }

    /// An `int`.
    #[inline(always)]
    pub fn int(self) -> Result<i64, Fault> {
        match self.0 {
            Source::Slots(slots) if matches!(slots.shape.kind, ShapeKind::Int) => Ok(slots.first() as i64),
            Source::Value(&Value::Int(value)) => Ok(value),
            _ => Err(self.wrong("int")),
        }
    }

    /// A `float`, or an `int` as one.
    #[inline(always)]
    pub fn float(self) -> Result<f64, Fault> {
        match self.0 {
            Source::Slots(slots) if matches!(slots.shape.kind, ShapeKind::Float) => Ok(f64::from_bits(slots.first())),
            Source::Value(&Value::Float(value)) => Ok(value),
            _ => self.int().map(|whole| whole as f64).map_err(|_| self.wrong("float")),
        }
    }

    /// The components of the vector, quaternion or matrix type called `name`.
    #[inline]
    pub fn floats<const N: usize>(self, name: &str) -> Result<[f64; N], Fault> {
        match self.0 {
            Source::Slots(Slots { at, shape, .. }) if matches!(shape.kind, ShapeKind::Floats) && shape.size == N => {
                // SAFETY: the value is that many floats.
                Ok(unsafe { *at.cast() })
            }
            Source::Value(Value::Floats(_, components)) => components[..].try_into().map_err(|_| self.wrong(name)),
            _ => Err(self.wrong(name)),
        }
    }

    /// A `string`.
    #[inline]
    pub fn string(self) -> Result<&'a str, Fault> {
        match self.0 {
            Source::Slots(slots) if matches!(slots.shape.kind, ShapeKind::Text) => {
                // SAFETY: the value is a string.
                let text = unsafe { Text::at(slots.at) }.as_str();
                slots.open(text.len() / 64).map(|()| text)
            }
            Source::Value(Value::String(text)) => Ok(text),
            _ => Err(self.wrong("string")),
        }
    }

    /// The handle of an entity, a machine or a component.
    #[inline(always)]
    pub fn entity(self) -> Result<Handle, Fault> {
        match self.0 {
            Source::Slots(slots) if matches!(slots.shape.kind, ShapeKind::Handle) => Ok(Handle(slots.first())),
            Source::Value(&Value::Entity(handle)) => Ok(handle),
            _ => Err(self.wrong("Entity")),
        }
    }

    fn case_name(self) -> Option<(&'a Name, &'a Name)> {
        match self.0 {
            Source::Slots(slots) if let ShapeKind::Enum(declared) = &slots.shape.kind => {
                Some((&declared.name, declared.cases.get(slots.first() as usize)?))
            }
            Source::Value(Value::Case(name, case)) => Some((name, case)),
            _ => None,
        }
    }

    /// Which of the `cases` of the enum called `name` it is.
    #[inline]
    pub fn case(self, name: &str, cases: &[&str]) -> Result<usize, Fault> {
        if let Source::Slots(slots) = self.0
            && let Some((_, case)) = self.case_name()
            && cases.get(slots.first() as usize).is_some_and(|known| known == case)
        {
            return Ok(slots.first() as usize);
        }
        self.case_name()
            .and_then(|(_, case)| cases.iter().position(|known| known == case))
            .ok_or_else(|| self.wrong(name))
    }

    /// What an optional or an `any` holds. Any other value is itself.
    #[inline]
    pub fn optional(self) -> Option<Reader<'a>> {
        match self.0 {
            // SAFETY: the value is of its shape.
            Source::Slots(slots) => unsafe { slots.shape.content(slots.at) }.map(|(at, shape)| slots.part(at, shape)),
            Source::Value(Value::None) => None,
            Source::Value(_) => Some(self),
        }
    }

    /// A list, with each element read by `element`.
    pub fn list<T, C: FromIterator<T>>(self, element: impl FnMut(Reader<'a>) -> Result<T, Fault>) -> Result<C, Fault> {
        match self.0 {
            Source::Slots(slots) if let ShapeKind::List(shape) = slots.shape.kind => {
                // SAFETY: the value is a list.
                let (length, first) = (unsafe { list::length(slots.first()) }, list::elements(slots.first()));
                slots.open(length)?;
                (0..length)
                    .map(|index| slots.part(first.wrapping_add(index * shape.size), shape))
                    .map(element)
                    .collect()
            }
            Source::Value(Value::List(elements)) => elements.iter().map(Reader::of_value).map(element).collect(),
            _ => Err(self.wrong("[T]")),
        }
    }

    /// How many elements a list has.
    #[inline]
    pub fn length(self) -> Result<usize, Fault> {
        match self.0 {
            Source::Slots(slots) if let ShapeKind::List(_) = slots.shape.kind => {
                // SAFETY: the value is a list.
                Ok(unsafe { list::length(slots.first()) })
            }
            Source::Value(Value::List(elements)) => Ok(elements.len()),
            _ => Err(self.wrong("[T]")),
        }
    }

    /// One element of a list.
    #[inline]
    pub fn element(self, index: usize) -> Result<Reader<'a>, Fault> {
        match (self.0, self.length()?) {
            (Source::Slots(slots), length)
                if let ShapeKind::List(shape) = slots.shape.kind
                    && index < length =>
            {
                Ok(slots.part(list::elements(slots.first()).wrapping_add(index * shape.size), shape))
            }
            (Source::Value(Value::List(elements)), length) if index < length => Ok(Reader::of_value(&elements[index])),
            (_, length) => Err(Fault::index(index as i64, length)),
        }
    }

    /// A list of a registered function's parameter, where it lies.
    #[inline]
    pub fn slice<E: super::AllFloats>(self) -> Result<&'a [E], Fault> {
        match (self.0, self.length()?) {
            (_, 0) => Ok(&[]),
            (Source::Slots(slots), length)
                if let ShapeKind::List(shape) = slots.shape.kind
                    && super::lies_as::<E>(&shape) =>
            {
                // SAFETY: the elements are floats that lie as `E`s do, and they hold still.
                Ok(unsafe { std::slice::from_raw_parts(list::elements(slots.first()).cast(), length) })
            }
            _ => Err(self.wrong(&Vec::<E>::type_ref().to_string())),
        }
    }

    /// One field of a struct.
    #[inline]
    pub fn field(self, name: &str) -> Result<Reader<'a>, Fault> {
        self.fields()?.find(Some(name)).ok_or_else(super::no_such_field)
    }

    /// A map, with each key and value read by `entry`.
    pub fn map<T, C: FromIterator<T>>(
        self,
        mut entry: impl FnMut(Reader<'a>, Reader<'a>) -> Result<T, Fault>,
    ) -> Result<C, Fault> {
        match self.0 {
            Source::Slots(slots) if let ShapeKind::Map(key, value) = slots.shape.kind => {
                // SAFETY: the value is a map.
                let object = unsafe { map::at(slots.first()) };
                slots.open(object.map_or(0, map::Map::len))?;
                object
                    .into_iter()
                    .flat_map(map::Map::keys)
                    .map(|at| entry(slots.part(at, key), slots.part(at.wrapping_add(1), value)))
                    .collect()
            }
            Source::Value(Value::Map(entries)) => {
                entries.iter().map(|(key, value)| entry(Reader::of_value(key), Reader::of_value(value))).collect()
            }
            _ => Err(self.wrong("{K: V}")),
        }
    }

    /// A struct, or a function's several results.
    #[inline]
    pub fn fields(self) -> Result<FieldReader<'a>, Fault> {
        match self.0 {
            Source::Slots(slots) if matches!(slots.shape.kind, ShapeKind::Record { .. }) => slots.open(1)?,
            Source::Value(Value::Struct(..)) => {}
            _ => return Err(self.wrong("a struct")),
        }
        Ok(FieldReader { whole: self.0, next: 0 })
    }

    /// A shared object or an asset.
    #[inline]
    pub fn object(self) -> Result<&'a Object, Fault> {
        match self.0 {
            Source::Slots(slots) if matches!(slots.shape.kind, ShapeKind::Object(_)) => {
                foreign::object(slots.foreign())
            }
            Source::Value(Value::Object(object)) => Ok(object),
            _ => Err(self.wrong("an object")),
        }
    }

    /// The same, borrowed as a `T`.
    #[inline]
    pub fn borrow<T: super::Named + ?Sized>(self) -> Result<std::cell::Ref<'a, T>, Fault> {
        self.object()?.borrow()
    }

    /// A weak reference.
    pub fn weak(self) -> Result<WeakObject, Fault> {
        match self.0 {
            Source::Slots(slots) if matches!(slots.shape.kind, ShapeKind::Weak) => {
                Ok(if let Some(Foreign::Weak(weak)) = slots.foreign() { weak.clone() } else { WeakObject::default() })
            }
            Source::Value(Value::Weak(weak)) => Ok(weak.clone()),
            _ => self.object().map(Object::downgrade),
        }
    }

    fn hidden(self) -> Option<&'a Rc<dyn Any>> {
        match self.0 {
            Source::Slots(slots) if let Some(Foreign::Hidden(hidden)) = slots.foreign() => Some(hidden),
            Source::Value(Value::Hidden(hidden)) => Some(hidden),
            _ => None,
        }
    }

    /// Whatever it is.
    pub fn value(self) -> Result<Value, Fault> {
        let slots = match self.0 {
            Source::Slots(slots) => slots,
            Source::Value(value) => return Ok(value.clone()),
        };
        Ok(match &slots.shape.kind {
            ShapeKind::Bool => Value::Bool(self.bool()?),
            ShapeKind::Int => Value::Int(self.int()?),
            ShapeKind::Float => Value::Float(self.float()?),
            ShapeKind::Text => self.string()?.into(),
            ShapeKind::Handle => Value::Entity(self.entity()?),
            ShapeKind::Object(_) => Value::Object(self.object()?.clone()),
            ShapeKind::Weak => Value::Weak(self.weak()?),
            ShapeKind::Hidden => self.hidden().cloned().map_or(Value::None, Value::Hidden),
            ShapeKind::Enum(_) => {
                self.case_name().map_or(Value::None, |(name, case)| Value::Case(name.clone(), case.clone()))
            }
            ShapeKind::List(_) => Value::List(self.list(Reader::value)?),
            ShapeKind::Map(..) => Value::Map(self.map(|key, value| Ok((key.value()?, value.value()?)))?),
            ShapeKind::Empty | ShapeKind::Optional(_) | ShapeKind::Boxed(_) | ShapeKind::Any(_) => {
                self.optional().map(Reader::value).transpose()?.unwrap_or_default()
            }
            ShapeKind::Floats => {
                // SAFETY: the value is that many floats.
                let components = unsafe { std::slice::from_raw_parts(slots.at.cast::<f64>(), slots.shape.size) };
                Value::Floats(slots.shape.name.as_str().into(), components.to_vec())
            }
            ShapeKind::Record { named, fields } => {
                slots.open(fields.len())?;
                let field = |(name, at, shape): &(Name, usize, ShapeRef)| {
                    Ok((name.clone(), slots.part(slots.at.wrapping_add(*at), *shape).value()?))
                };
                let name = if *named { slots.shape.name.as_str() } else { "" };
                Value::Struct(name.into(), fields.iter().map(field).collect::<Result<_, Fault>>()?)
            }
        })
    }
}

/// The fields of a struct, to be taken in their declared order.
pub struct FieldReader<'a> {
    whole: Source<'a>,
    next: usize,
}

impl<'a> FieldReader<'a> {
    /// Fields nearly always come in their order, and are searched for only if they don't.
    #[inline]
    pub(crate) fn find(&self, name: Option<&str>) -> Option<Reader<'a>> {
        #[inline(always)]
        fn search<F>(fields: &[F], next: usize, fits: impl Fn(&F) -> bool) -> Option<&F> {
            fields.get(next).filter(|field| fits(field)).or_else(|| fields.iter().find(|field| fits(field)))
        }
        let fits = |own: &Name| name.is_none_or(|name| own == name);
        match self.whole {
            Source::Slots(slots) if let ShapeKind::Record { fields, .. } = &slots.shape.kind => {
                search(fields, self.next, |field| fits(&field.0))
                    .map(|field| slots.part(slots.at.wrapping_add(field.1), field.2))
            }
            Source::Value(Value::Struct(_, fields)) => {
                search(fields, self.next, |field| fits(&field.0)).map(|field| Reader::of_value(&field.1))
            }
            _ => None,
        }
    }

    /// Takes the field called `name`, if it is there.
    #[inline]
    pub fn optional<T: Reflect>(&mut self, name: &str) -> Result<Option<T>, Fault> {
        let found = self.find(Some(name));
        self.skip();
        found
            .map(T::read)
            .transpose()
            .map_err(|fault| Fault::new(fault.kind(), format_args!("in the field `{name}`: {fault}")))
    }

    /// Takes the field called `name`.
    #[inline]
    pub fn required<T: Reflect>(&mut self, name: &str) -> Result<T, Fault> {
        self.optional(name)?
            .ok_or_else(|| Fault::new(FaultKind::InvalidValue, format_args!("the field `{name}` needs a value")))
    }

    /// Takes the next field, whatever its name.
    #[inline]
    pub fn positional<T: Reflect>(&mut self) -> Result<T, Fault> {
        T::read(self.next_field()?)
    }

    /// The same, to be read later.
    #[inline(always)]
    pub fn next_field(&mut self) -> Result<Reader<'a>, Fault> {
        let found = self.find(None);
        self.skip();
        found.ok_or_else(super::no_such_field)
    }

    /// What [`Writer::hidden`](super::Writer::hidden) put in the next field, unless a script made the struct.
    pub fn hidden<T: Any>(&self) -> Option<&'a T> {
        self.find(Some(""))?.hidden()?.downcast_ref()
    }

    /// Passes over a field.
    #[inline]
    pub fn skip(&mut self) {
        self.next += 1;
    }
}
