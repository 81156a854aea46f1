//! Writing a value, checked against the type of its place.

use std::any::Any;
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::{Fields, MAX_DEPTH, Object, Value, WeakObject, mismatch, too_deep};
use crate::value::foreign::{self, Foreign};
use crate::value::{Shape, ShapeKind, Slot, Text, list, map};
use crate::{Fault, FaultKind, Handle};

/// The place for one value. Each method fails if the place is of another type.
pub struct Writer<'a>(Target<'a>);

enum Target<'a> {
    /// Zeros, which are a valid value, as is whatever part of another has been written when something fails.
    Slots(*mut Slot, &'a Shape, u32),
    Value(&'a mut Value),
}

/// A value that Rust owns for a moment.
pub(crate) struct Scratch<'a> {
    slots: SmallVec<[Slot; 12]>,
    shape: &'a Shape,
}

impl<'a> Scratch<'a> {
    #[inline]
    pub fn new(shape: &'a Shape, write: impl FnOnce(Writer<'_>) -> Result<(), Fault>) -> Result<Scratch<'a>, Fault> {
        let mut scratch = Scratch::zeros(shape);
        write(Writer(Target::Slots(scratch.slots.as_mut_ptr(), shape, 0))).map(|()| scratch)
    }

    #[inline]
    pub fn zeros(shape: &'a Shape) -> Scratch<'a> {
        Scratch { slots: smallvec![0; shape.size], shape }
    }

    /// # Safety
    /// `value` must point to an owned value of `shape`, which it gives up.
    #[inline]
    pub unsafe fn take(value: *mut Slot, shape: &'a Shape) -> Scratch<'a> {
        // SAFETY: as the caller promises.
        Scratch { slots: SmallVec::from_slice(unsafe { std::slice::from_raw_parts(value, shape.size) }), shape }
    }

    #[inline]
    pub fn slots(&mut self) -> &mut [Slot] {
        &mut self.slots
    }

    /// Says that something else has taken over its references.
    #[inline]
    pub fn forget(mut self) {
        self.slots.fill(0);
    }

    /// Puts it in place of another value, which is released.
    ///
    /// # Safety
    /// `place` must hold an owned value of the same shape.
    pub unsafe fn replace(mut self, place: *mut Slot) {
        // SAFETY: as the caller promises.
        self.slots.swap_with_slice(unsafe { std::slice::from_raw_parts_mut(place, self.shape.size) });
    }
}

impl Drop for Scratch<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: it always holds a valid value that it owns.
        unsafe { self.shape.release(self.slots.as_ptr()) }
    }
}

impl<'a> Writer<'a> {
    /// Runs `write` on the room at `out`, which afterwards owns a value, or nothing if that fails or panics.
    ///
    /// # Safety
    /// `out` must have room for a value of `shape`, and own nothing.
    #[inline(always)]
    pub(crate) unsafe fn fill(
        out: *mut Slot,
        shape: &Shape,
        write: impl FnOnce(Writer<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        struct Unfinished<'s>(*mut Slot, &'s Shape);

        impl Drop for Unfinished<'_> {
            fn drop(&mut self) {
                // SAFETY: a writer leaves a valid value at every step.
                unsafe { self.1.release(self.0) }
            }
        }

        // SAFETY: as the caller promises.
        unsafe { crate::value::zero(out, shape.size) };
        let unfinished = Unfinished(out, shape);
        write(Writer(Target::Slots(out, shape, 0))).map(|()| std::mem::forget(unfinished))
    }

    /// Writes to a dynamic value.
    pub fn of_value(value: &'a mut Value) -> Writer<'a> {
        Writer(Target::Value(value))
    }

    /// The slots, if they are of a kind that `fits`.
    #[inline(always)]
    fn slots(&self, fits: impl FnOnce(&Shape) -> bool) -> Option<(*mut Slot, &'a Shape, u32)> {
        match self.0 {
            Target::Slots(at, shape, depth) if fits(shape) => Some((at, shape, depth)),
            _ => None,
        }
    }

    /// Writes one slot if the place `fits`, and else goes the long way.
    #[inline(always)]
    fn slot(
        self,
        fits: impl FnOnce(&ShapeKind) -> bool,
        slot: impl FnOnce() -> Result<Slot, Fault>,
        value: impl FnOnce() -> Value,
    ) -> Result<(), Fault> {
        let Some((at, ..)) = self.slots(|shape| fits(&shape.kind)) else { return self.otherwise(value()) };
        // SAFETY: every kind that is asked for is one slot, which owns nothing yet.
        slot().map(|slot| unsafe { *at = slot })
    }

    /// For a place that isn't simply of the value's type: a dynamic value, an optional or an `any`.
    #[inline(never)]
    fn otherwise(self, value: Value) -> Result<(), Fault> {
        let (at, shape, depth) = match self.0 {
            Target::Slots(at, shape, depth) => (at, shape, depth),
            Target::Value(place) => {
                *place = value;
                return Ok(());
            }
        };
        match (&shape.kind, &value) {
            (ShapeKind::Float, &Value::Int(whole)) => self.float(whole as f64),
            (ShapeKind::Weak, Value::Object(object)) => self.weak(&object.downgrade()),
            (ShapeKind::Optional(_) | ShapeKind::Boxed(_), _) => self.some()?.value(&value),
            (ShapeKind::Any(known), _) => {
                let unknown = || {
                    Fault::new(
                        FaultKind::Conversion,
                        format_args!("the script has no type `{}` to hold this", value.type_name()),
                    )
                };
                Writer::boxed(
                    at,
                    known.iter().find(|it| it.name == value.type_name()).ok_or_else(unknown)?.get(),
                    depth,
                )?
                .value(&value)
            }
            _ => Err(mismatch(&shape.name, value.type_name())),
        }
    }

    /// Builds a dynamic value, for a place that needs to see it whole.
    fn by_value(self, build: impl FnOnce() -> Result<Value, Fault>) -> Result<(), Fault> {
        self.otherwise(build()?)
    }

    fn part(at: *mut Slot, shape: &'a Shape, depth: u32) -> Result<Writer<'a>, Fault> {
        if depth > MAX_DEPTH { Err(too_deep()) } else { Ok(Writer(Target::Slots(at, shape, depth + 1))) }
    }

    fn boxed(at: *mut Slot, shape: &'a Shape, depth: u32) -> Result<Writer<'a>, Fault> {
        let slot = list::zeroed(shape, 1)?;
        // SAFETY: the place is one slot that owns nothing yet.
        unsafe { *at = slot };
        Writer::part(list::elements(slot), shape, depth)
    }

    /// A `bool`.
    #[inline(always)]
    pub fn bool(self, value: bool) -> Result<(), Fault> {
        self.slot(|kind| matches!(kind, ShapeKind::Bool), || Ok(value.into()), || Value::Bool(value))
    }

    /// An `int`, which also fits a `float`.
    #[inline(always)]
    pub fn int(self, value: i64) -> Result<(), Fault> {
        self.slot(|kind| matches!(kind, ShapeKind::Int), || Ok(value as Slot), || Value::Int(value))
    }

    /// A `float`.
    #[inline(always)]
    pub fn float(self, value: f64) -> Result<(), Fault> {
        self.slot(|kind| matches!(kind, ShapeKind::Float), || Ok(value.to_bits()), || Value::Float(value))
    }

    /// A `string`.
    pub fn string(self, value: &str) -> Result<(), Fault> {
        self.slot(|kind| matches!(kind, ShapeKind::Text), || Text::new(value).map(Text::into_slot), || value.into())
    }

    /// The handle of an entity, a machine or a component.
    #[inline(always)]
    pub fn entity(self, value: Handle) -> Result<(), Fault> {
        self.slot(|kind| matches!(kind, ShapeKind::Handle), || Ok(value.0), || Value::Entity(value))
    }

    /// A shared object or an asset.
    pub fn object(self, object: &Object) -> Result<(), Fault> {
        let fits = |kind: &ShapeKind| matches!(kind, ShapeKind::Object(accepts) if accepts(object) != Some(false));
        self.slot(fits, || foreign::new(Foreign::Strong(object.clone())), || Value::Object(object.clone()))
    }

    /// A weak reference.
    pub fn weak(self, weak: &WeakObject) -> Result<(), Fault> {
        self.slot(
            |kind| matches!(kind, ShapeKind::Weak),
            || foreign::new(Foreign::Weak(weak.clone())),
            || Value::Weak(weak.clone()),
        )
    }

    /// Something that scripts carry along unseen, for [`FieldReader::hidden`](super::FieldReader::hidden).
    pub fn hidden(self, hidden: impl Any) -> Result<(), Fault> {
        self.carried(&(Rc::new(hidden) as Rc<dyn Any>))
    }

    fn carried(self, hidden: &Rc<dyn Any>) -> Result<(), Fault> {
        self.slot(
            |kind| matches!(kind, ShapeKind::Hidden),
            || foreign::new(Foreign::Hidden(hidden.clone())),
            || Value::Hidden(hidden.clone()),
        )
    }

    /// One of the `cases` of the enum called `name`.
    #[inline]
    pub fn case(self, name: &str, cases: &[&str], index: usize) -> Result<(), Fault> {
        let case = *cases.get(index).ok_or_else(|| Fault::index(index as i64, cases.len()))?;
        let found = match &self.0 {
            Target::Slots(_, Shape { kind: ShapeKind::Enum(declared), .. }, _) if declared.name == name => {
                declared.cases.get(index).filter(|own| *own == case).map(|_| index).or_else(|| declared.parse(case))
            }
            _ => None,
        };
        self.slot(|_| found.is_some(), || Ok(found.unwrap_or(0) as Slot), || Value::Case(name.into(), case.into()))
    }

    /// The components of the vector, quaternion or matrix type called `name`.
    #[inline]
    pub fn floats(self, name: &str, components: &[f64]) -> Result<(), Fault> {
        match self.slots(|shape| matches!(shape.kind, ShapeKind::Floats) && shape.size == components.len()) {
            // SAFETY: the place is that many floats.
            Some((at, ..)) => unsafe {
                at.cast::<f64>().copy_from_nonoverlapping(components.as_ptr(), components.len())
            },
            None => self.otherwise(Value::Floats(name.into(), components.to_vec()))?,
        }
        Ok(())
    }

    /// `none`.
    #[inline]
    pub fn none(self) -> Result<(), Fault> {
        use ShapeKind::*;
        let fits = |shape: &Shape| matches!(shape.kind, Empty | Optional(_) | Boxed(_) | Any(_) | Hidden | Weak);
        if self.slots(fits).is_some() { Ok(()) } else { self.otherwise(Value::None) }
    }

    /// The place for what an optional holds.
    #[inline]
    pub fn some(self) -> Result<Writer<'a>, Fault> {
        match self.0 {
            Target::Slots(at, Shape { kind: ShapeKind::Boxed(inner), .. }, depth) => Writer::boxed(at, inner, depth),
            Target::Slots(at, Shape { kind: ShapeKind::Optional(inner), .. }, depth) => {
                // SAFETY: the place starts with its tag.
                unsafe { *at = 1 };
                Writer::part(at.wrapping_add(1), inner, depth)
            }
            _ => Ok(self),
        }
    }

    /// A list of `items`, each written by `element`.
    pub fn list<T>(
        self,
        items: impl ExactSizeIterator<Item = T>,
        mut element: impl FnMut(T, Writer<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Target::Slots(at, Shape { kind: ShapeKind::List(shape), .. }, depth) = self.0 else {
            return self.by_value(|| {
                items.map(|item| dynamic(|to| element(item, to))).collect::<Result<_, _>>().map(Value::List)
            });
        };
        let length = items.len();
        let slot = list::zeroed(shape, length)?;
        // SAFETY: the place is one slot that owns nothing yet.
        unsafe { *at = slot };
        let place = |index| Writer::part(list::elements(slot).wrapping_add(index * shape.size), shape, depth);
        (0..length).zip(items).try_for_each(|(index, item)| element(item, place(index)?))
    }

    /// A list that starts as a copy of `elements`, and that `change` then changes where it lies. Its memory is used
    /// again, so making such lists in every frame allocates nothing.
    #[inline]
    pub fn slice<E: super::AllFloats>(
        self,
        elements: &[E],
        change: impl FnOnce(&mut [E]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        match self.0 {
            Target::Slots(at, Shape { kind: ShapeKind::List(shape), .. }, _) if super::lies_as::<E>(shape) => {
                let slot = list::allocate_reused(shape, elements.len())? as Slot;
                // SAFETY: the place owns nothing yet, and only it has the new list, whose elements lie as `E`s do.
                change(unsafe {
                    list::push_copies(slot, elements.as_ptr().cast(), elements.len());
                    *at = slot;
                    std::slice::from_raw_parts_mut(list::elements(slot).cast(), elements.len())
                })
            }
            _ => {
                let mut copy = elements.to_vec();
                change(&mut copy).and_then(|()| self.list(copy.iter(), E::write))
            }
        }
    }

    /// The struct called `name`, each of whose `fields` is written by `write`, given its index.
    #[inline]
    pub fn in_order(
        self,
        name: &str,
        fields: &[&str],
        write: impl FnMut(usize, Writer<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let needs_names = self.slots(|shape| shape.name == name).is_none();
        self.record(name, fields.len(), |index| needs_names.then(|| fields[index]), write)
    }

    /// A map of `entries`, whose keys and values are written by `key` and `value`.
    pub fn map<K, V>(
        self,
        entries: impl IntoIterator<Item = (K, V)>,
        mut key: impl FnMut(K, Writer<'_>) -> Result<(), Fault>,
        mut value: impl FnMut(V, Writer<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Target::Slots(at, Shape { kind: ShapeKind::Map(key_shape, value_shape), .. }, depth) = self.0 else {
            let entry = |(k, v)| Ok((dynamic(|to| key(k, to))?, dynamic(|to| value(v, to))?));
            return self.by_value(|| entries.into_iter().map(entry).collect::<Result<_, Fault>>().map(Value::Map));
        };
        for (k, v) in entries {
            let mut k = Scratch::new(key_shape, |to| key(k, to))?;
            let mut new = Scratch::zeros(value_shape);
            value(v, Writer::part(new.slots().as_mut_ptr(), value_shape, depth)?)?;
            // SAFETY: the place holds a map of these shapes that only we know of, so no fuel is spent.
            unsafe { new.replace(map::prepare(at, key_shape, value_shape, &mut 0)?.get_or_add(k.slots()[0])?) };
        }
        Ok(())
    }

    /// The struct called `name`, with the fields of `value`.
    #[inline]
    pub fn fields(self, name: &str, value: &(impl Fields + ?Sized)) -> Result<(), Fault> {
        self.record(
            name,
            value.field_count(),
            |index| Some(value.field_name(index)),
            |index, to| value.get_field(index, to),
        )
    }

    /// Fails if the place is a struct with another number of shown fields.
    pub(crate) fn exactly(self, count: usize) -> Result<Writer<'a>, Fault> {
        if let Target::Slots(_, Shape { kind: ShapeKind::Record { fields, .. }, name, .. }, _) = self.0
            && let shown = fields.iter().filter(|field| !field.0.is_empty()).count()
            && shown != count
        {
            return Err(Fault::new(
                FaultKind::InvalidUse,
                format_args!("`{name}` takes a value for each field: {shown}, not {count}"),
            ));
        }
        Ok(self)
    }

    /// A struct of `count` fields. A field without a name is matched by its position.
    #[inline]
    pub(crate) fn record<'n>(
        self,
        name: &str,
        count: usize,
        name_of: impl Fn(usize) -> Option<&'n str>,
        mut field: impl FnMut(usize, Writer<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Target::Slots(at, shape @ Shape { kind: ShapeKind::Record { fields, .. }, .. }, depth) = self.0 else {
            let named =
                |index| Ok((name_of(index).unwrap_or(&index.to_string()).into(), dynamic(|to| field(index, to))?));
            return self
                .by_value(|| Ok(Value::Struct(name.into(), (0..count).map(named).collect::<Result<_, Fault>>()?)));
        };
        for (position, (own, offset, part)) in fields.iter().enumerate() {
            let fits = |&index: &usize| index < count && name_of(index).map_or(index == position, |name| own == name);
            match Some(position).filter(fits).or_else(|| (0..count).find(fits)) {
                Some(index) => field(index, Writer::part(at.wrapping_add(*offset), part, depth)?)?,
                None if own.is_empty() => {}
                None => {
                    return Err(Fault::new(
                        FaultKind::Conversion,
                        format_args!("`{}` needs a value for its field `{own}`", shape.name),
                    ));
                }
            }
        }
        Ok(())
    }

    /// Whatever `from` reads, which is shared if it is a script's value of the same type.
    #[inline]
    pub fn copy(self, from: super::Reader<'_>) -> Result<(), Fault> {
        match self.0 {
            Target::Slots(at, shape, _) if let Some(source) = from.slots_of(shape) => {
                // SAFETY: both are of that shape, and the place owns nothing yet.
                unsafe { shape.clone_to(source, at) };
                Ok(())
            }
            _ => self.value(&from.value()?),
        }
    }

    /// Whatever `value` is.
    pub fn value(self, value: &Value) -> Result<(), Fault> {
        if let Target::Value(place) = self.0 {
            *place = value.clone();
            return Ok(());
        }
        match value {
            Value::None => self.none(),
            Value::Bool(value) => self.bool(*value),
            Value::Int(value) => self.int(*value),
            Value::Float(value) => self.float(*value),
            Value::String(text) => self.string(text),
            Value::Floats(name, components) => self.floats(name, components),
            Value::Entity(handle) => self.entity(*handle),
            Value::List(elements) => self.list(elements.iter(), |element, to| to.value(element)),
            Value::Map(entries) => {
                self.map(entries.iter().map(|(k, v)| (k, v)), |key, to| to.value(key), |value, to| to.value(value))
            }
            Value::Case(name, case) => self.case(name, &[case], 0),
            Value::Struct(name, fields) => self.record(
                name,
                fields.len(),
                |index| (!name.is_empty()).then_some(&*fields[index].0),
                |index, to| to.value(&fields[index].1),
            ),
            Value::Object(object) => self.object(object),
            Value::Weak(weak) => self.weak(weak),
            Value::Hidden(hidden) => self.carried(hidden),
        }
    }
}

/// What `write` gives, as a dynamic value.
pub(crate) fn dynamic(write: impl FnOnce(Writer<'_>) -> Result<(), Fault>) -> Result<Value, Fault> {
    let mut value = Value::None;
    versa_lang::with_stack(|| write(Writer::of_value(&mut value))).map(|()| value)
}
