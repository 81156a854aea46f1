//! Rust types as script types.
//!
//! A type says how it is read and written once, against a [`Reader`] and a [`Writer`]. Those stand either for a
//! script's own memory or for a dynamic [`Value`], and check every access, so a wrong implementation of these
//! traits gives a [`Fault`] and never undefined behaviour.

mod asset;
mod behaviour;
mod by_name;
mod declaration;
mod impls;
mod object;
mod reader;
mod serial;
mod task;
mod value;
mod writer;

use std::any::Any;

pub use asset::Asset;
pub use behaviour::{Behaviour, Listeners};
pub(crate) use behaviour::{Hook, Hooks};
pub(crate) use declaration::RuntimeType;
pub use declaration::{Declaration, FieldDeclaration};
pub use impls::{Component, Direct};
#[doc(hidden)]
pub use inventory::submit;
pub use object::{Object, Request, Shared, Weak, WeakObject};
pub use reader::{FieldReader, Reader};
pub(crate) use serial::Float;
pub use serial::{Seed, Typed};
pub use task::{Finisher, Pending, Task, Waiting};
pub(crate) use task::{RunningTask, take_cancelled};
pub use value::Value;
pub use versa_lang::schema::{DefaultValue, HostField, HostKind, TypeRef};
pub use versa_lang::types::Grade;
pub use writer::Writer;
pub(crate) use writer::{Scratch, dynamic};

use crate::{Fault, FaultKind, Registry};

/// A Rust type whose values scripts hold: numbers, strings, containers, [`Shared`] objects, and the structs and
/// enums that derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a type that Versa scripts can hold",
    label = "scripts can't hold this",
    note = "add `#[derive(Reflect)]` to it, or hide the field with `#[versa(skip)]`",
    note = "an object is held as `Shared<T>`, and a component as `Component<T>`"
)]
pub trait Reflect: Sized + 'static {
    /// Lets the built-in types skip the checks.
    #[doc(hidden)]
    const DIRECT: Option<Direct<Self>> = None;

    /// The type as scripts know it.
    fn type_ref() -> TypeRef;

    /// Adds the types that [`Reflect::type_ref`] names.
    fn register(_registry: &mut Registry) {}

    /// Makes one from a script's value.
    fn read(from: Reader<'_>) -> Result<Self, Fault>;

    /// Gives a script a copy.
    fn write(&self, to: Writer<'_>) -> Result<(), Fault>;
}

/// A type that has a name in scripts: a struct, an enum or an interface.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no name in Versa scripts",
    note = "add `#[derive(Reflect)]` to a type, or `#[interface]` to a trait"
)]
pub trait Named: 'static {
    /// Its name in scripts.
    const NAME: &'static str;
    /// How scripts hold it.
    const KIND: HostKind;

    /// Describes it, when it is added to a registry.
    fn declare(declaration: &mut Declaration<'_>);
}

/// A struct of which a script's list can be used as a slice, by [`Reader::slice`] and [`Writer::slice`].
///
/// # Safety
/// It must be `repr(C)`, and made of nothing but `f64`s, in the order of its fields in scripts.
pub unsafe trait AllFloats: Reflect + Copy {}

/// Whether a list with these elements is a slice of `E`.
#[inline(always)]
fn lies_as<E: AllFloats>(element: &crate::value::Shape) -> bool {
    const { assert!(align_of::<E>() == align_of::<f64>()) };
    element.size * size_of::<f64>() == size_of::<E>() && element.is_all_floats()
}

/// A `dyn Trait` that objects can be cast to.
pub trait Interface: Named {}

/// A struct that scripts know.
pub trait HostType: Named + Fields + Sized {
    /// The number of its fields, with its parent's.
    const FIELD_COUNT: usize;

    /// Makes one from its fields, taken in their declared order.
    fn construct(fields: &mut FieldReader<'_>) -> Result<Self, Fault>;

    /// A copy. A component must give one, since a function that takes it by reference works on a copy.
    fn duplicate(&self) -> Option<Self> {
        None
    }
}

/// A struct's fields by their declared order, in which the parent's come first.
pub trait Fields: Any {
    /// The same as [`HostType::FIELD_COUNT`].
    fn field_count(&self) -> usize;

    /// A field's name in scripts.
    fn field_name(&self, index: usize) -> &'static str;

    /// Writes a copy of a field.
    fn get_field(&self, index: usize, to: Writer<'_>) -> Result<(), Fault>;

    /// Replaces a field.
    fn set_field(&mut self, index: usize, from: Reader<'_>) -> Result<(), Fault>;

    /// Offers itself, its parents and its interfaces. An object needs this to be borrowed or cast.
    fn view<'a>(&'a self, _request: &mut Request<'a, '_, false>) {}

    /// The same, for changing.
    fn view_mut<'a>(&'a mut self, _request: &mut Request<'a, '_, true>) {}

    /// It has just become a shared object.
    fn created(&mut self) {}

    /// The last strong reference to the object is going.
    fn destroyed(&mut self) {}
}

/// The fault for an index that [`Fields`] doesn't have.
pub fn no_such_field() -> Fault {
    Fault::new(FaultKind::Host, "the host's type has no such field")
}

/// An item that a macro has marked, for [`Registry::discover`].
#[doc(hidden)]
pub struct Marked {
    pub module: &'static str,
    pub line: u32,
    pub register: fn(&mut Registry),
}

inventory::collect!(Marked);

/// How deep a value may nest on its way to or from Rust, whose own `Drop` and `Clone` recurse.
const MAX_DEPTH: u32 = 200;

fn too_deep() -> Fault {
    Fault::new(
        FaultKind::DepthLimit,
        format_args!("a value that goes to or from the host may nest at most {MAX_DEPTH} deep"),
    )
}

#[cold]
fn mismatch(wanted: &str, found: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::Conversion, format_args!("expected `{wanted}`, but this is `{found}`"))
}
