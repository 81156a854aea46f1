//! What the running program knows of a type: its size, where its counted slots are, and how to show it.

use std::ops::Deref;
use std::ptr::NonNull;

use versa_lang::script::Name;
use versa_lang::types::{Enum, Type, TypeKind, Types};
use versa_lang::with_stack;

use super::{Slot, heap};

/// An optional of more slots than this is boxed, so that a `none` doesn't cost the whole size.
const LARGEST_INLINE_OPTIONAL: usize = 16;

#[derive(Debug, Default)]
#[doc(hidden)]
pub struct Shape {
    pub(crate) size: usize,
    /// The offsets of the slots that may point to counted objects.
    pub(crate) counted: Box<[u32]>,
    /// A bit for each of the first slots that always holds a `float`.
    pub(crate) floats: u16,
    pub(crate) kind: ShapeKind,
    pub(crate) name: String,
    pub(crate) ty: Type,
}

#[derive(Debug, Default)]
pub(crate) enum ShapeKind {
    /// No slots: `none`, or the element of `[]`.
    #[default]
    Empty,
    Bool,
    Int,
    Float,
    /// A vector, quaternion or matrix.
    Floats,
    Text,
    Enum(Box<Enum>),
    Handle,
    /// With the types that the host can put in one by name.
    Any(Box<[ShapeRef]>),
    /// With the test of whether an object is of this type.
    Object(fn(&crate::Object) -> Option<bool>),
    Weak,
    Hidden,
    List(ShapeRef),
    Map(ShapeRef, ShapeRef),
    Optional(ShapeRef),
    Boxed(ShapeRef),
    Record {
        named: bool,
        fields: Box<[(Name, usize, ShapeRef)]>,
    },
}

/// A shape of a program. Every holder is owned by that program or by one of its worlds, and so dies first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct ShapeRef(NonNull<Shape>);

// SAFETY: a shape never changes once its program is built.
unsafe impl Send for ShapeRef {}
// SAFETY: as above.
unsafe impl Sync for ShapeRef {}

impl ShapeRef {
    /// The shape for as long as the caller needs it, which must be inside the life of its program.
    #[inline(always)]
    pub fn get<'p>(self) -> &'p Shape {
        // SAFETY: the program outlives the reference, as the type says.
        unsafe { self.0.as_ref() }
    }
}

impl Deref for ShapeRef {
    type Target = Shape;

    #[inline(always)]
    fn deref(&self) -> &Shape {
        self.get()
    }
}

impl From<&Shape> for ShapeRef {
    #[inline(always)]
    fn from(shape: &Shape) -> ShapeRef {
        ShapeRef(shape.into())
    }
}

impl std::fmt::Debug for ShapeRef {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl Shape {
    #[inline(always)]
    pub(crate) fn is_counted(&self) -> bool {
        !self.counted.is_empty()
    }

    /// Whether every slot of it is a `float`.
    #[inline]
    pub(crate) fn is_all_floats(&self) -> bool {
        match &self.kind {
            ShapeKind::Record { fields, .. } => {
                fields.iter().all(|field| matches!(field.2.kind, ShapeKind::Floats) || field.2.is_all_floats())
            }
            kind => matches!(kind, ShapeKind::Float | ShapeKind::Floats),
        }
    }

    /// # Safety
    /// `value` must point to a valid value of this shape.
    #[inline(always)]
    pub(crate) unsafe fn retain(&self, value: *const Slot) {
        // SAFETY: the offsets lie inside the value.
        self.counted.iter().for_each(|&offset| unsafe { heap::retain(*value.add(offset as usize)) });
    }

    /// # Safety
    /// `value` must point to an owned value of this shape, which is dead afterwards.
    #[inline(always)]
    pub(crate) unsafe fn release(&self, value: *const Slot) {
        // SAFETY: the offsets lie inside the value.
        self.counted.iter().for_each(|&offset| unsafe { heap::release(*value.add(offset as usize)) });
    }

    /// Writes an owned copy.
    ///
    /// # Safety
    /// `from` must point to a valid value of this shape, and `to` to room for one.
    #[inline(always)]
    pub(crate) unsafe fn clone_to(&self, from: *const Slot, to: *mut Slot) {
        // SAFETY: as the caller promises.
        unsafe {
            super::copy(from, to, self.size);
            self.retain(to);
        }
    }

    /// The value inside an optional or an `any`, with its shape.
    ///
    /// # Safety
    /// `value` must point to a valid value of this shape.
    pub(crate) unsafe fn content(&self, value: *const Slot) -> Option<(*const Slot, ShapeRef)> {
        // SAFETY: each kind is read by its own layout.
        unsafe {
            match self.kind {
                ShapeKind::Empty => None,
                ShapeKind::Optional(inner) => (*value != 0).then(|| (value.add(1), inner)),
                ShapeKind::Boxed(_) | ShapeKind::Any(_) => super::list::unbox(*value),
                _ => Some((value, self.into())),
            }
        }
    }
}

/// The shape of each type of a program.
pub(crate) struct Shapes(
    Vec<ShapeRef>,
    /// How many of the first are another program's.
    usize,
);

impl Shapes {
    pub fn new(types: &Types, registry: &crate::Registry) -> Shapes {
        Shapes::extending(&Shapes(Vec::new(), 0), types, registry)
    }

    /// For types that start with those of `base`, which must outlive the result.
    pub fn extending(base: &Shapes, types: &Types, registry: &crate::Registry) -> Shapes {
        let own = types.all().skip(base.0.len()).map(|_| ShapeRef(Box::leak(Box::<Shape>::default()).into()));
        let shapes = Shapes(base.0.iter().copied().chain(own).collect(), base.0.len());
        let mut progress = vec![Progress::Done; base.0.len()];
        progress.resize(shapes.0.len(), Progress::Untouched);
        let mut builder = Builder { types, registry, shapes: &shapes, progress };
        // Starting from the structs boxes exactly the optionals through which one holds itself.
        let (records, others): (Vec<_>, Vec<_>) =
            types.all().partition(|&ty| matches!(types.kind(ty), TypeKind::Record(_)));
        records.into_iter().chain(others).for_each(|ty| _ = builder.build(ty));
        shapes
    }

    pub fn of(&self, ty: Type) -> ShapeRef {
        self.0[ty.index()]
    }
}

impl Drop for Shapes {
    fn drop(&mut self) {
        // SAFETY: each was leaked from a box in `new`, and all who refer to them are gone.
        self.0[self.1..].iter().for_each(|shape| drop(unsafe { Box::from_raw(shape.0.as_ptr()) }));
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Untouched,
    Started,
    Done,
}

struct Builder<'a> {
    types: &'a Types,
    registry: &'a crate::Registry,
    shapes: &'a Shapes,
    progress: Vec<Progress>,
}

impl Builder<'_> {
    /// `None` if the type holds one that is still being built; it is then left for later.
    fn build(&mut self, ty: Type) -> Option<ShapeRef> {
        let shape = self.shapes.of(ty);
        match self.progress[ty.index()] {
            Progress::Done => return Some(shape),
            Progress::Started => return None,
            Progress::Untouched => self.progress[ty.index()] = Progress::Started,
        }
        let parts = with_stack(|| self.parts(ty));
        self.progress[ty.index()] = if parts.is_some() { Progress::Done } else { Progress::Untouched };
        let (kind, size, counted) = parts?;
        let name = self.types.show(ty).to_string();
        let at = |offset: usize, shape: &Shape| if offset < 16 { shape.floats << offset } else { 0 };
        let floats = match &kind {
            ShapeKind::Float | ShapeKind::Floats => u16::MAX >> (16 - size.min(16)),
            ShapeKind::Optional(inner) => at(size - inner.size, inner),
            ShapeKind::Record { fields, .. } => fields.iter().fold(0, |floats, it| floats | at(it.1, &it.2)),
            _ => 0,
        };
        // SAFETY: nothing has read this shape yet, and nothing reads it while it is written.
        unsafe { *shape.0.as_ptr() = Shape { size, counted: counted.into(), floats, kind, name, ty } };
        Some(shape)
    }

    fn parts(&mut self, ty: Type) -> Option<(ShapeKind, usize, Vec<u32>)> {
        let shapes = self.shapes;
        let plain = |kind, size| (kind, size, Vec::new());
        let pointer = |kind| (kind, 1, vec![0]);
        Some(match self.types.kind(ty) {
            TypeKind::Error | TypeKind::Nothing | TypeKind::None | TypeKind::Mixed => plain(ShapeKind::Empty, 0),
            TypeKind::Bool => plain(ShapeKind::Bool, 1),
            TypeKind::Int => plain(ShapeKind::Int, 1),
            TypeKind::Float => plain(ShapeKind::Float, 1),
            TypeKind::Vec2 | TypeKind::Vec3 | TypeKind::Vec4 | TypeKind::Quat => {
                plain(ShapeKind::Floats, ty.components().len())
            }
            TypeKind::Mat4 => plain(ShapeKind::Floats, 16),
            TypeKind::Enum(id) => plain(ShapeKind::Enum(Box::new(self.types[id].clone())), 1),
            TypeKind::Entity | TypeKind::Machine(_) => plain(ShapeKind::Handle, 1),
            TypeKind::String => pointer(ShapeKind::Text),
            TypeKind::Any => {
                let can_be_held =
                    |&ty: &Type| ty >= Type::BOOL && ty != Type::ANY && self.types.inside_optional(ty).is_none();
                pointer(ShapeKind::Any(self.types.all().filter(can_be_held).map(|ty| shapes.of(ty)).collect()))
            }
            TypeKind::Host(_) if self.types.is_handle(ty) => plain(ShapeKind::Handle, 1),
            TypeKind::Host(id) => pointer(ShapeKind::Object(self.registry.find_type(&self.types[id].name)?.1.accepts)),
            TypeKind::Weak(_) => pointer(ShapeKind::Weak),
            TypeKind::Hidden => pointer(ShapeKind::Hidden),
            TypeKind::List(element) => pointer(ShapeKind::List(shapes.of(element))),
            TypeKind::Map(key, value) => pointer(ShapeKind::Map(shapes.of(key), shapes.of(value))),
            TypeKind::Optional(inner) => {
                match self.build(inner).filter(|inner| inner.size <= LARGEST_INLINE_OPTIONAL) {
                    Some(inner) => {
                        (ShapeKind::Optional(inner), inner.size + 1, inner.counted.iter().map(|at| at + 1).collect())
                    }
                    None => pointer(ShapeKind::Boxed(shapes.of(inner))),
                }
            }
            TypeKind::Record(id) => {
                let record = &self.types[id];
                let (mut fields, mut size, mut counted) = (Vec::new(), 0, Vec::new());
                for field in &record.fields {
                    let shape = self.build(field.ty)?;
                    counted.extend(shape.counted.iter().map(|at| at + size as u32));
                    fields.push((field.name.clone(), size, shape));
                    size += shape.size;
                }
                (ShapeKind::Record { named: !record.name.is_empty(), fields: fields.into() }, size, counted)
            }
        })
    }
}
