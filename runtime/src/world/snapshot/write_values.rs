//! Writes scripts' values, and the host's objects that they hold.

use rustc_hash::FxHashMap;
use versa_lang::schema::HostKind;
use versa_lang::with_stack;

use super::outline::TypeIndex;
use super::records::{EMPTY, FIRST_PART, INLINE, Reference};
use super::stream::Sink;
use super::{Carried, Catalogue, Part, Purpose, Snapshot};
use crate::reflect::{Fields, Object, Scratch};
use crate::registry::guarded;
use crate::value::foreign::{self, Foreign};
use crate::value::{Shape, ShapeKind, Slot, Text, heap, list, map};
use crate::world::Engine;
use crate::{Fault, FaultKind, Program};

/// A value that nests deeper goes on in a part, so that no reader needs more depth.
const DEEPEST_INLINE: u32 = 24;

/// A shared string up to this long is written at each use.
const LONGEST_REPEATED: usize = 128;

pub(super) struct Writing<'e, 'w> {
    pub engine: &'e mut Engine,
    pub program: &'w Program,
    pub catalogue: &'w Catalogue,
    pub purpose: Purpose,
    pub out: Sink,
    parts: Vec<Part>,
    /// The part of each shared value, by its address and type.
    shared: FxHashMap<(Slot, TypeIndex), u32>,
    objects: FxHashMap<usize, (u32, Progress, Object)>,
    /// The copies of the host's fields. They live on, since their addresses are keys of `shared`.
    copies: Vec<Scratch<'w>>,
    carried: Vec<Carried<'w>>,
    depth: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    /// Only a weak reference has led to it so far.
    Mentioned,
    Started,
    Done,
}

pub(super) fn unsavable(what: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::InvalidUse, what)
}

impl<'e, 'w> Writing<'e, 'w> {
    pub fn new(engine: &'e mut Engine, purpose: Purpose) -> Writing<'e, 'w> {
        let program = engine.program();
        let (out, parts, shared, objects, copies, carried) = Default::default();
        let catalogue = program.catalogue();
        Writing { engine, program, catalogue, purpose, out, parts, shared, objects, copies, carried, depth: 0 }
    }

    /// A task that is carried is valid until the engine next runs.
    pub fn finish(self) -> Result<(Snapshot, Vec<Carried<'w>>), Fault> {
        if let Some((.., object)) = self.objects.values().find(|object| object.1 == Progress::Mentioned) {
            let name = object.type_name();
            return Err(unsavable(format_args!(
                "can't save a `weak {name}`: no script holds its object, only the game"
            )));
        }
        Ok((Snapshot { outline: self.catalogue.outline.clone(), world: self.out.0, parts: self.parts }, self.carried))
    }

    /// What `write` writes, apart from the stream.
    pub fn aside(&mut self, write: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Result<Sink, Fault> {
        let outer = (std::mem::take(&mut self.out), std::mem::take(&mut self.depth));
        let outcome = write(self);
        self.depth = outer.1;
        let written = std::mem::replace(&mut self.out, outer.0);
        outcome.map(|()| written)
    }

    /// # Safety
    /// `at` must point to a valid value of `shape`, except that what isn't counted may never have been set.
    #[inline]
    pub unsafe fn value(&mut self, at: *const Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: each kind is read by its own layout.
        unsafe {
            match &shape.kind {
                ShapeKind::Bool => self.out.put(&(*at != 0)),
                ShapeKind::Int => self.out.put(&(*at as i64)),
                ShapeKind::Float | ShapeKind::Floats => {
                    (0..shape.size).for_each(|it| self.out.put(&f64::from_bits(*at.add(it))))
                }
                ShapeKind::Handle => self.out.put(&*at),
                ShapeKind::Enum(declared) => self.out.put(&if (*at as usize) < declared.cases.len() { *at } else { 0 }),
                _ => return self.compound(at, shape),
            }
        }
        Ok(())
    }

    unsafe fn compound(&mut self, at: *const Slot, shape: &Shape) -> Result<(), Fault> {
        // SAFETY: each kind is read by its own layout.
        unsafe {
            let is_repeated = match &shape.kind {
                ShapeKind::Record { fields, .. } if !fields.is_empty() => {
                    self.depth += 1;
                    with_stack(|| fields.iter().try_for_each(|(_, offset, field)| self.value(at.add(*offset), field)))?;
                    self.depth -= 1;
                    return Ok(());
                }
                ShapeKind::Object(_) | ShapeKind::Weak | ShapeKind::Hidden => {
                    return self.reference(foreign::at(*at)).map(|reference| self.out.put(&reference));
                }
                _ if shape.size == 0 || *at == 0 => {
                    self.out.put(&EMPTY);
                    return Ok(());
                }
                ShapeKind::Optional(_) => true,
                ShapeKind::Text => Text::at(at).as_str().len() <= LONGEST_REPEATED || !heap::is_shared(*at),
                _ => !heap::is_shared(*at) && self.depth < DEEPEST_INLINE,
            };
            if is_repeated {
                return self.content(at, shape);
            }
            let key = (*at, shape.ty.index() as TypeIndex);
            let part = match self.shared.get(&key) {
                Some(&part) => part,
                None => {
                    let value = self.aside(|writing| writing.content(at, shape))?.0;
                    self.parts.push(Part { ty: key.1, value });
                    *self.shared.entry(key).or_insert(self.parts.len() as u32 - 1)
                }
            };
            self.out.put(&(part + FIRST_PART));
            Ok(())
        }
    }

    /// A string, list, map, optional or `any` that isn't empty.
    unsafe fn content(&mut self, at: *const Slot, shape: &Shape) -> Result<(), Fault> {
        self.out.put(&INLINE);
        self.depth += 1;
        // SAFETY: each kind is read by its own layout.
        with_stack(|| unsafe {
            match &shape.kind {
                ShapeKind::Text => self.out.put(Text::at(at).as_str()),
                ShapeKind::List(element) => {
                    let (length, first) = (list::length(*at), list::elements(*at));
                    self.out.put(&length);
                    (0..length).try_for_each(|index| self.value(first.add(index * element.size), element))?;
                }
                ShapeKind::Map(key, value) => {
                    self.out.put(&map::at(*at).map_or(0, map::Map::len));
                    for entry in map::at(*at).into_iter().flat_map(map::Map::keys) {
                        self.value(entry, key)?;
                        self.value(entry.add(1), value)?;
                    }
                }
                kind => {
                    let (inner, held) = shape.content(at).expect("it isn't empty");
                    if let ShapeKind::Any(_) = kind {
                        self.out.put(&held.ty.index());
                    }
                    self.value(inner, &held)?;
                }
            }
            Ok::<(), Fault>(())
        })?;
        self.depth -= 1;
        Ok(())
    }

    fn reference(&mut self, foreign: Option<&'w Foreign>) -> Result<Reference, Fault> {
        let Some(held) = foreign else { return Ok(Reference::None) };
        let object = foreign::living(foreign);
        let is_behaviour = |object: &Object| {
            self.program.registry.find_type(object.type_name()).is_some_and(|it| it.0.kind == HostKind::Behaviour)
        };
        let is_carried = match (self.purpose, held) {
            (Purpose::Reload, _) => true,
            (Purpose::Save, _) | (_, Foreign::Task(_)) => false,
            (Purpose::Clone, _) => !object.as_ref().is_some_and(is_behaviour),
        };
        let carried = match held {
            _ if !is_carried => None,
            Foreign::Hidden(hidden) => Some(Carried::Hidden(hidden.clone())),
            Foreign::Task(task) => Some(Carried::Task(task)),
            _ => object.clone().map(Carried::Object),
        };
        if let Some(carried) = carried {
            self.carried.push(carried);
            return Ok(Reference::Carried(self.carried.len() as u32 - 1));
        }
        match (held, object) {
            (Foreign::Task(_), _) => Err(unsavable("it is waiting for the game")),
            (_, None) => Ok(Reference::None),
            (_, Some(ref asset)) if let Some(path) = asset.path() => {
                Ok(Reference::Asset(self.program.registry.name_of_object(asset).into(), path.into()))
            }
            (_, Some(object)) => self.object(object, matches!(held, Foreign::Strong(_))).map(Reference::Object),
        }
    }

    fn object(&mut self, object: Object, is_strong: bool) -> Result<u32, Fault> {
        let (name, address) = (object.type_name(), object.address());
        let shape =
            self.program.fields_of(name).ok_or_else(|| unsavable(format_args!("`{name}` is not registered")))?;
        let (part, progress, _) = self.objects.entry(address).or_insert_with(|| {
            self.parts.push(Part { ty: shape.ty.index() as TypeIndex, value: Vec::new() });
            (self.parts.len() as u32 - 1, Progress::Mentioned, object.clone())
        });
        let part = *part;
        match *progress {
            Progress::Started if is_strong => {
                return Err(unsavable(format_args!("a `{name}` in it holds itself; make one of the references weak")));
            }
            Progress::Mentioned if is_strong => *progress = Progress::Started,
            _ => return Ok(part),
        }
        self.parts[part as usize].value = self.aside(|writing| writing.fields(shape.get(), &*object.fields()?))?.0;
        self.objects.entry(address).and_modify(|object| object.1 = Progress::Done);
        Ok(part)
    }

    /// The shown fields of an object or a component.
    pub fn fields(&mut self, shape: &'w Shape, fields: &dyn Fields) -> Result<(), Fault> {
        let mut copy = guarded(|| Scratch::new(shape, |to| to.fields(&shape.name, fields)))?;
        // SAFETY: the copy is a value of its shape.
        let outcome = unsafe { self.value(copy.slots().as_ptr(), shape) };
        self.copies.extend(shape.is_counted().then_some(copy));
        outcome
    }
}
