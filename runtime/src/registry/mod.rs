//! The registry of everything that scripts can call. The standard library fills it through the same API as a game.

mod containers;
mod context;
mod marshal;
mod thunk;

use std::any::Any;
use std::sync::Arc;

pub use containers::*;
pub use context::Context;
pub use marshal::{Argument, Output};
pub use thunk::Function;
pub(crate) use thunk::{CallSite, Thunk};
use versa_lang::schema::{
    CallForm, DefaultValue, Effect, NativeConstant, NativeFunction, NativeParameter, Schema, TypeRef,
};

use crate::compile::Intrinsic;
use crate::value::{Plain, Slot};

#[derive(Clone, Default)]
pub struct Registry {
    schema: Schema,
    /// One for each of the schema's functions.
    pub(crate) natives: Vec<Native>,
    /// One for each of the schema's constants.
    pub(crate) constants: Vec<Vec<Slot>>,
}

#[derive(Clone)]
pub(crate) struct Native {
    pub thunk: Thunk,
    pub closure: Arc<dyn Any + Send + Sync>,
    /// What the compiler emits in place of a call.
    pub intrinsic: Option<Intrinsic>,
}

impl Registry {
    /// A registry with the standard library in it.
    pub fn standard() -> Registry {
        let mut registry = Registry::default();
        crate::library::register(&mut registry);
        registry
    }

    /// What is registered, as plain data for the checker and the editor.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Starts adding entries under a heading of the library's reference and the node palette.
    pub fn category(&mut self, name: &'static str) -> Category<'_> {
        Category { registry: self, name }
    }
}

/// Adds entries to a [`Registry`].
///
/// A signature names the entry and its parameters, as in `clamp(value, low, high)`. The types come from the Rust
/// function, which may also take a [`Context`] that the signature doesn't mention.
///
/// ```
/// let mut registry = versa_runtime::Registry::standard();
/// registry.category("Combat").function("damage(attack, armour)", "What gets through.", |attack: i64, armour: i64| {
///     attack.saturating_sub(armour).max(1)
/// });
/// ```
///
/// # Panics
/// Each method panics if the signature and the function have different numbers of parameters.
pub struct Category<'r> {
    registry: &'r mut Registry,
    name: &'static str,
}

impl Category<'_> {
    #[track_caller]
    pub fn function<A, F: Function<A>>(&mut self, signature: &str, doc: &'static str, function: F) -> Entry<'_> {
        self.add(CallForm::Function, signature, doc, function)
    }

    /// A function that is called on its first parameter, which the signature leaves out.
    #[track_caller]
    pub fn method<A, F: Function<A>>(&mut self, signature: &str, doc: &'static str, function: F) -> Entry<'_> {
        self.add(CallForm::Method, signature, doc, function)
    }

    /// An operator, such as `*`, for types that the language doesn't define it on.
    #[track_caller]
    pub fn operator<A, F: Function<A>>(&mut self, symbol: &str, doc: &'static str, function: F) -> Entry<'_> {
        self.add(CallForm::Operator, symbol, doc, function)
    }

    pub fn constant<T: Plain>(&mut self, name: &str, doc: &'static str, value: T) {
        let mut slots = vec![0; T::SLOTS];
        // SAFETY: the vector has room for the value.
        unsafe { value.store(slots.as_mut_ptr()) };
        self.registry.constants.push(slots);
        let (category, doc) = (self.name.into(), doc.into());
        self.registry.schema.constants.push(NativeConstant {
            name: name.into(),
            ty: TypeRef::Named(T::NAME.into()),
            category,
            doc,
        });
    }

    #[track_caller]
    fn add<A, F: Function<A>>(&mut self, form: CallForm, signature: &str, doc: &'static str, function: F) -> Entry<'_> {
        let native = Native { thunk: thunk::thunk::<A, F>, closure: Arc::new(function), intrinsic: None };
        self.describe(form, signature, doc, F::parameters(), F::result(), native)
    }

    #[track_caller]
    fn describe(
        &mut self,
        form: CallForm,
        signature: &str,
        doc: &'static str,
        mut parameters: Vec<NativeParameter>,
        result: TypeRef,
        native: Native,
    ) -> Entry<'_> {
        let (name, written) = signature.split_once('(').unwrap_or((signature, ""));
        let written = written.trim_end_matches(')').split(',').map(str::trim).filter(|name| !name.is_empty());
        let implied: &[&str] = match form {
            CallForm::Function => &[],
            CallForm::Method => &["self"],
            CallForm::Operator => &["left", "right"][..parameters.len().min(2)],
        };
        let names: Vec<&str> = implied.iter().copied().chain(written).collect();
        assert!(
            names.len() == parameters.len(),
            "`{signature}` doesn't name the function's {} parameters",
            parameters.len()
        );
        let misplaced =
            parameters.iter().skip(usize::from(form == CallForm::Method)).any(|parameter| parameter.changed);
        assert!(!misplaced, "`{signature}` may change only a method's receiver");
        parameters.iter_mut().zip(names).for_each(|(parameter, name)| parameter.name = name.into());
        let (category, doc) = (self.name.into(), doc.into());
        let function =
            NativeFunction { name: name.into(), form, parameters, result, effect: Effect::Pure, category, doc };
        Entry {
            function: self.registry.schema.functions.push_mut(function),
            native: self.registry.natives.push_mut(native),
        }
    }
}

/// A function that has just been registered, for saying more about it.
pub struct Entry<'r> {
    function: &'r mut NativeFunction,
    native: &'r mut Native,
}

impl Entry<'_> {
    /// Marks it as doing something besides giving its result.
    pub fn action(self) -> Self {
        self.effect(Effect::Action)
    }

    /// Lets calls leave a parameter out.
    ///
    /// # Panics
    /// If there is no such parameter, or the value isn't of its type.
    #[track_caller]
    pub fn default(self, parameter: &str, value: DefaultValue) -> Self {
        let type_name = match value {
            DefaultValue::Bool(_) => "bool",
            DefaultValue::Int(_) => "int",
            DefaultValue::Float(_) => "float",
            DefaultValue::String(_) => "string",
        };
        let wanted = TypeRef::Named(type_name.into());
        let found = self.function.parameters.iter_mut().find(|it| it.name == parameter && it.ty == wanted);
        found.unwrap_or_else(|| panic!("there is no parameter `{parameter}` of type `{type_name}`")).default =
            Some(value);
        self
    }

    pub(crate) fn effect(self, effect: Effect) -> Self {
        self.function.effect = effect;
        self
    }

    pub(crate) fn intrinsic(self, intrinsic: impl Into<Intrinsic>) -> Self {
        self.native.intrinsic = Some(intrinsic.into());
        self
    }
}
