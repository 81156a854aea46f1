//! Shared objects, strong and weak, and casts among their types.

use std::any::Any;
use std::cell::{Ref, RefCell, RefMut};
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

use super::{Fields, HostType, Named, Reader, Reflect, TypeRef, Value, Writer, dynamic, mismatch};
use crate::{Fault, FaultKind, Registry};

/// A strong reference to an object of any type. It equals only itself, except that an asset equals any of its type
/// and path.
#[derive(Clone)]
pub struct Object(Rc<Cell<dyn Fields>>);

/// A weak reference to an object of any type. The default is dead.
#[derive(Clone, Default)]
pub struct WeakObject(Option<std::rc::Weak<Cell<dyn Fields>>>);

struct Cell<T: Fields + ?Sized> {
    type_name: &'static str,
    /// An asset's.
    path: Option<Arc<str>>,
    value: RefCell<T>,
}

impl<T: Fields + ?Sized> Drop for Cell<T> {
    fn drop(&mut self) {
        self.value.get_mut().destroyed();
    }
}

/// Asks an object for itself as some type: to read, or if `MUTABLE` to change.
pub struct Request<'a, 'r, const MUTABLE: bool> {
    /// An `Option<NonNull<T>>` of the wanted `T`.
    answer: &'r mut dyn Any,
    /// Invariant, so that only what lives as long as the object's borrow can be given.
    borrow: PhantomData<fn(&'a ()) -> &'a ()>,
}

impl<const MUTABLE: bool> Request<'_, '_, MUTABLE> {
    /// Whether `T` is the type that is asked for.
    #[inline]
    pub fn wants<T: ?Sized + 'static>(&self) -> bool {
        self.answer.is::<Option<NonNull<T>>>()
    }

    #[inline]
    fn answer<T: ?Sized + 'static>(&mut self, pointer: NonNull<T>) {
        self.answer.downcast_mut::<Option<NonNull<T>>>().into_iter().for_each(|answer| *answer = Some(pointer));
    }
}

impl<'a> Request<'a, '_, false> {
    /// Answers with `value`, if `T` is the type that is asked for.
    #[inline]
    pub fn give<T: ?Sized + 'static>(&mut self, value: &'a T) {
        self.answer(NonNull::from(value));
    }
}

impl<'a> Request<'a, '_, true> {
    /// Answers with `value`, if `T` is the type that is asked for.
    #[inline]
    pub fn give<T: ?Sized + 'static>(&mut self, value: &'a mut T) {
        self.answer(NonNull::from(value));
    }
}

#[inline]
fn view<T: ?Sized + 'static>(fields: &dyn Fields) -> Option<&T> {
    let mut answer: Option<NonNull<T>> = None;
    fields.view(&mut Request { answer: &mut answer, borrow: PhantomData });
    // SAFETY: it came from a reference that lives as long as `fields` is borrowed.
    answer.map(|pointer| unsafe { pointer.as_ref() })
}

#[inline]
fn view_mut<T: ?Sized + 'static>(fields: &mut dyn Fields) -> Option<&mut T> {
    let mut answer: Option<NonNull<T>> = None;
    fields.view_mut(&mut Request { answer: &mut answer, borrow: PhantomData });
    // SAFETY: it came from a unique reference that lives as long as `fields` is borrowed.
    answer.map(|mut pointer| unsafe { pointer.as_mut() })
}

impl Object {
    pub(crate) fn new<T: HostType>(mut value: T, path: Option<Arc<str>>) -> Object {
        value.created();
        Object(Rc::new(Cell { type_name: T::NAME, path, value: RefCell::new(value) }))
    }

    /// The name of the type that it was made as.
    pub fn type_name(&self) -> &'static str {
        self.0.type_name
    }

    /// The path that an asset was loaded by.
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    pub(super) fn shared_path(&self) -> Option<Arc<str>> {
        self.0.path.clone()
    }

    /// A reference that doesn't keep it alive.
    pub fn downgrade(&self) -> WeakObject {
        WeakObject(Some(Rc::downgrade(&self.0)))
    }

    /// The same object as its own type, a parent or an interface. It fails while the object is borrowed to change.
    pub fn cast<T: Named + ?Sized>(&self) -> Option<Shared<T>> {
        (self.is::<T>() == Some(true)).then(|| Shared(self.clone(), PhantomData))
    }

    /// `None` while it is borrowed to change, and so can't be asked.
    pub(crate) fn is<T: ?Sized + 'static>(&self) -> Option<bool> {
        Some(view::<T>(&*self.0.value.try_borrow().ok()?).is_some())
    }

    /// The same for every reference to one object.
    pub(crate) fn address(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    #[cold]
    fn in_use(&self) -> Fault {
        Fault::new(
            FaultKind::Host,
            format_args!("this `{}` is in use: it can't be changed and used at the same time", self.type_name()),
        )
    }

    #[inline]
    pub(crate) fn fields(&self) -> Result<Ref<'_, dyn Fields>, Fault> {
        self.0.value.try_borrow().map_err(|_| self.in_use())
    }

    #[inline]
    pub(crate) fn fields_mut(&self) -> Result<RefMut<'_, dyn Fields>, Fault> {
        if self.0.path.is_some() {
            return Err(Fault::new(
                FaultKind::Host,
                format_args!("`{}` is an asset, which never changes", self.type_name()),
            ));
        }
        self.0.value.try_borrow_mut().map_err(|_| self.in_use())
    }

    #[inline]
    pub(crate) fn borrow<T: Named + ?Sized>(&self) -> Result<Ref<'_, T>, Fault> {
        Ref::filter_map(self.fields()?, view).map_err(|_| mismatch(T::NAME, self.type_name()))
    }

    #[inline]
    pub(crate) fn borrow_mut<T: Named + ?Sized>(&self) -> Result<RefMut<'_, T>, Fault> {
        RefMut::filter_map(self.fields_mut()?, view_mut).map_err(|_| mismatch(T::NAME, self.type_name()))
    }

    pub(super) fn get(&self, field: &str) -> Result<Option<Value>, Fault> {
        let fields = self.fields()?;
        let index = (0..fields.field_count()).find(|&index| fields.field_name(index) == field);
        index.map(|index| dynamic(|to| fields.get_field(index, to))).transpose()
    }

    /// Its fields as they are now, as a struct.
    pub(super) fn to_struct(&self) -> Result<Value, Fault> {
        dynamic(|to| to.fields(self.type_name(), &*self.fields()?))
    }
}

impl WeakObject {
    /// The object, if it is still alive.
    pub fn upgrade(&self) -> Option<Object> {
        self.0.as_ref()?.upgrade().map(Object)
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Object) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || (self.path().is_some() && self.path() == other.path() && self.type_name() == other.type_name())
    }
}

impl PartialEq for WeakObject {
    fn eq(&self, other: &WeakObject) -> bool {
        self.0.as_ref().map(|weak| weak.as_ptr().addr()) == other.0.as_ref().map(|weak| weak.as_ptr().addr())
    }
}

/// As `print` shows it. Its fields are left out, since objects can form cycles.
impl std::fmt::Debug for Object {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.path() {
            Some(path) => write!(f, "{}({path:?})", self.type_name()),
            None => write!(f, "<{}>", self.type_name()),
        }
    }
}

impl std::fmt::Debug for WeakObject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.upgrade() {
            Some(object) => object.fmt(f),
            None => f.write_str("none"),
        }
    }
}

/// A strong reference to an object or asset that is a `T`, has `T` as a parent, or implements `T`.
///
/// Objects are counted, so two that hold each other are never freed: make one of the two a [`Weak`].
pub struct Shared<T: ?Sized>(Object, PhantomData<T>);

/// A reference that doesn't keep its object alive: a script's `weak T`. The default is dead.
pub struct Weak<T: ?Sized>(WeakObject, PhantomData<T>);

impl<T: HostType> Shared<T> {
    /// If it isn't a `T` after all, borrowing it fails.
    pub(super) fn assume(object: Object) -> Shared<T> {
        Shared(object, PhantomData)
    }

    /// Makes an object, and runs its `on_create` hook.
    pub fn new(value: T) -> Shared<T> {
        Shared(Object::new(value, None), PhantomData)
    }
}

impl<T: Named + ?Sized> Shared<T> {
    /// Fails while it is borrowed to change.
    pub fn borrow(&self) -> Result<Ref<'_, T>, Fault> {
        self.0.borrow()
    }

    /// Fails while it is borrowed, and for an asset.
    pub fn borrow_mut(&self) -> Result<RefMut<'_, T>, Fault> {
        self.0.borrow_mut()
    }

    /// A reference that doesn't keep it alive.
    pub fn downgrade(&self) -> Weak<T> {
        Weak(self.0.downgrade(), PhantomData)
    }
}

impl<T: ?Sized> std::ops::Deref for Shared<T> {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0
    }
}

impl<T: ?Sized> Weak<T> {
    /// The object, if it is still alive.
    pub fn upgrade(&self) -> Option<Shared<T>> {
        self.0.upgrade().map(|object| Shared(object, PhantomData))
    }
}

impl<T: ?Sized> Default for Weak<T> {
    fn default() -> Self {
        Weak(WeakObject::default(), PhantomData)
    }
}

macro_rules! references {
    ($($reference:ident: $type_ref:expr, |$from:ident| $read:expr, $write:ident;)*) => {$(
        impl<T: ?Sized> Clone for $reference<T> {
            fn clone(&self) -> Self {
                $reference(self.0.clone(), PhantomData)
            }
        }

        impl<T: ?Sized> PartialEq for $reference<T> {
            fn eq(&self, other: &Self) -> bool {
                self.0 == other.0
            }
        }

        impl<T: ?Sized> std::fmt::Debug for $reference<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl<T: Named + ?Sized> Reflect for $reference<T> {
            fn type_ref() -> TypeRef {
                const { assert!(T::KIND.is_shared(), "only an object, an interface or an asset can be `Shared` or `Weak`") };
                $type_ref
            }

            fn register(registry: &mut Registry) {
                registry.add::<T>();
            }

            fn read($from: Reader<'_>) -> Result<Self, Fault> {
                Ok($reference($read, PhantomData))
            }

            fn write(&self, to: Writer<'_>) -> Result<(), Fault> {
                to.$write(&self.0)
            }
        }
    )*};
}

references! {
    Shared: TypeRef::named(T::NAME), |from| match from.object()? {
        object if object.is::<T>() == Some(false) => return Err(mismatch(T::NAME, object.type_name())),
        object => object.clone(),
    }, object;
    Weak: TypeRef::Weak(Box::new(TypeRef::named(T::NAME))), |from| from.weak()?, weak;
}
