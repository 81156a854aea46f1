//! The standard Rust types that scripts can hold.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use glam::{DMat4, DQuat, DVec2, DVec3, DVec4, Mat4, Quat, Vec2, Vec3, Vec4};

use super::{HostType, Reader, Reflect, TypeRef, Writer};
use crate::value::{Plain, Slot};
use crate::{Fault, FaultKind, Handle, Registry};

/// Proof that a type lies in slots bit for bit. Only this crate can make one.
#[doc(hidden)]
pub struct Direct<T> {
    pub(crate) slots: usize,
    pub(crate) load: unsafe fn(*const Slot) -> T,
    pub(crate) store: unsafe fn(&T, *mut Slot),
}

unsafe fn store<T: Plain>(value: &T, to: *mut Slot) {
    // SAFETY: the caller keeps `Plain`'s promise.
    unsafe { value.store(to) }
}

impl<T: Plain> Direct<T> {
    const PLAIN: Option<Direct<T>> = Some(Direct { slots: T::SLOTS, load: T::load, store: store::<T> });
}

macro_rules! reflect {
    ($($ty:ty, $name:literal $(, $plain:ident)?: |$from:ident| $read:expr, |$this:ident, $to:ident| $write:expr;)*) => {$(
        impl Reflect for $ty {
            $(const DIRECT: Option<Direct<Self>> = Direct::$plain;)?

            fn type_ref() -> TypeRef {
                TypeRef::named($name)
            }

            #[inline(always)]
            fn read($from: Reader<'_>) -> Result<Self, Fault> {
                $read
            }

            #[inline(always)]
            fn write(&$this, $to: Writer<'_>) -> Result<(), Fault> {
                $write
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty)*) => {
        reflect! {$($ty, "int": |from| narrow(from.int()?, stringify!($ty)), |self, to| to.int(narrow(*self, "int")?);)*}
    };
}

/// Both precisions of a glam type.
macro_rules! geometry {
    ($($name:literal $wide:ty, $narrow:ty, $from_array:ident $(($borrow:tt))?, $to_array:ident;)*) => {
        reflect! {$(
            $wide, $name, PLAIN: |from| Ok(<$wide>::$from_array($($borrow)? from.floats($name)?)), |self, to| to.floats($name, &self.$to_array());
            $narrow, $name: |from| Ok(<$narrow>::$from_array($($borrow)? from.floats($name)?.map(|part| part as f32))),
                |self, to| to.floats($name, &self.$to_array().map(f64::from));
        )*}
    };
}

#[inline(always)]
fn narrow<A: Copy + std::fmt::Display, B: TryFrom<A>>(value: A, to: &str) -> Result<B, Fault> {
    B::try_from(value)
        .map_err(|_| Fault::new(FaultKind::Conversion, format_args!("{value} doesn't fit in the type `{to}`")))
}

reflect! {
    bool, "bool", PLAIN: |from| from.bool(), |self, to| to.bool(*self);
    i64, "int", PLAIN: |from| from.int(), |self, to| to.int(*self);
    f64, "float", PLAIN: |from| from.float(), |self, to| to.float(*self);
    Handle, "Entity", PLAIN: |from| from.entity(), |self, to| to.entity(*self);
    f32, "float": |from| from.float().map(|wide| wide as f32), |self, to| to.float((*self).into());
    String, "string": |from| from.string().map(String::from), |self, to| to.string(self);
    std::sync::Arc<str>, "string": |from| from.string().map(Into::into), |self, to| to.string(self);
}

integers!(i8 i16 i32 isize u8 u16 u32 u64 usize);

geometry! {
    "vec2" DVec2, Vec2, from_array, to_array;
    "vec3" DVec3, Vec3, from_array, to_array;
    "vec4" DVec4, Vec4, from_array, to_array;
    "quat" DQuat, Quat, from_array, to_array;
    "mat4" DMat4, Mat4, from_cols_array(&), to_cols_array;
}

macro_rules! containers {
    ($(<$($part:ident $(: $($bound:path)|*)?),* $(; $hasher:ident)?> $ty:ty: $type_ref:expr,
        |$from:ident| $read:expr, |$this:ident, $to:ident| $write:expr;)*) => {$(
        impl<$($part: Reflect $($(+ $bound)*)?),* $(, $hasher: BuildHasher + Default + 'static)?> Reflect for $ty {
            fn type_ref() -> TypeRef {
                $type_ref
            }

            fn register(registry: &mut Registry) {
                $($part::register(registry);)*
            }

            #[inline]
            fn read($from: Reader<'_>) -> Result<Self, Fault> {
                $read
            }

            #[inline]
            fn write(&$this, $to: Writer<'_>) -> Result<(), Fault> {
                $write
            }
        }
    )*};
}

fn map_type<K: Reflect, V: Reflect>() -> TypeRef {
    TypeRef::Map(Box::new(K::type_ref()), Box::new(V::type_ref()))
}

containers! {
    <T> Box<T>: T::type_ref(), |from| T::read(from).map(Box::new), |self, to| T::write(self, to);
    <T> Option<T>: TypeRef::Optional(Box::new(T::type_ref())), |from| from.optional().map(T::read).transpose(), |self, to| match self {
        Some(value) => value.write(to.some()?),
        None => to.none(),
    };
    <T> Vec<T>: TypeRef::List(Box::new(T::type_ref())), |from| from.list(T::read), |self, to| to.list(self.iter(), T::write);
    <K: Ord, V> BTreeMap<K, V>: map_type::<K, V>(), |from| from.map(|key, value| Ok((K::read(key)?, V::read(value)?))),
        |self, to| to.map(self, K::write, V::write);
    // A hash map's own order changes from run to run, and scripts must not, so it is written sorted.
    <K: Ord | Hash, V; S> HashMap<K, V, S>: map_type::<K, V>(), |from| from.map(|key, value| Ok((K::read(key)?, V::read(value)?))),
        |self, to| to.map(self.iter().collect::<BTreeMap<_, _>>(), K::write, V::write);
}

/// A tuple is a function's several results.
macro_rules! tuples {
    ($(($($part:ident $index:tt)*))*) => {
        containers! {$(
            <$($part),*> ($($part,)*): TypeRef::Results(vec![$((stringify!($index).into(), $part::type_ref())),*]),
            |from| from.fields().and_then(|mut fields| Ok(($(fields.positional::<$part>()?,)*))),
            |self, to| to.record("", [$($index),*].len(), |_| None, |index, to| match index {
                $($index => self.$index.write(to),)*
                _ => Err(super::no_such_field()),
            });
        )*}
    };
}

tuples!((A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4));

impl Reflect for () {
    fn type_ref() -> TypeRef {
        TypeRef::Nothing
    }

    const DIRECT: Option<Direct<()>> = Some(Direct { slots: 0, load: |_| (), store: |_, _| () });

    fn read(_: Reader<'_>) -> Result<(), Fault> {
        Ok(())
    }

    fn write(&self, to: Writer<'_>) -> Result<(), Fault> {
        to.none()
    }
}

/// A weak handle to an entity's component of type `T`. In a script its type is the component's name.
pub struct Component<T>(pub Handle, PhantomData<fn() -> T>);

impl<T> Component<T> {
    /// The component of `entity`, which is dead for as long as the entity has none.
    pub fn of(entity: Handle) -> Component<T> {
        Component(entity, PhantomData)
    }
}

impl<T> Clone for Component<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Component<T> {}

impl<T: HostType> Reflect for Component<T> {
    fn type_ref() -> TypeRef {
        TypeRef::named(T::NAME)
    }

    fn register(registry: &mut Registry) {
        registry.add::<T>();
    }

    fn read(from: Reader<'_>) -> Result<Self, Fault> {
        from.entity().map(Component::of)
    }

    fn write(&self, to: Writer<'_>) -> Result<(), Fault> {
        to.entity(self.0)
    }
}
