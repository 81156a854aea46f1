//! Adding functions and constants to a registry.

use std::sync::Arc;

use versa_lang::schema::{CallForm, DefaultValue, Effect, NativeConstant, NativeFunction, NativeParameter, TypeRef};
use versa_lang::script::Name;
use versa_lang::types::Grade;

use super::thunk::{self, Dynamic};
use super::{Context, Function, Native, Registry};
use crate::compile::Intrinsic;
use crate::value::Plain;
use crate::{Fault, Value};

/// Adds entries to a [`Registry`], with no macros.
///
/// A signature names the entry and its parameters, as in `clamp(value, low, high)`, and the parts of a tuple that
/// it returns, as in `split(coins) -> (each, left)`. The types come from the Rust function, which may also take a
/// [`Context`] or a [`State`](super::State) that the signature doesn't mention.
///
/// ```
/// let mut registry = versa_runtime::Registry::standard();
/// registry.category("Combat").function("damage(attack, armour)", "What gets through.", |attack: i64, armour: i64| {
///     attack.saturating_sub(armour).max(1)
/// });
/// ```
///
/// # Panics
/// Each method panics if the signature and the function have different numbers of parameters or results.
pub struct Category<'r> {
    pub(super) registry: &'r mut Registry,
    pub(super) name: Name,
}

/// The names between a signature's parentheses.
fn names(list: &str) -> impl Iterator<Item = &str> {
    list.trim().trim_start_matches('(').trim_end_matches(')').split(',').map(str::trim).filter(|name| !name.is_empty())
}

impl Category<'_> {
    /// A function. A name such as `Path.between` makes it belong to that type.
    #[track_caller]
    pub fn function<A, F: Function<A>>(&mut self, signature: &str, doc: &str, function: F) -> Entry<'_> {
        self.add(CallForm::Function, signature, doc, function)
    }

    /// A function that is called on its first parameter, which the signature leaves out.
    #[track_caller]
    pub fn method<A, F: Function<A>>(&mut self, signature: &str, doc: &str, function: F) -> Entry<'_> {
        self.add(CallForm::Method, signature, doc, function)
    }

    /// An operator, such as `*`, for types that the language doesn't define it on.
    #[track_caller]
    pub fn operator<A, F: Function<A>>(&mut self, symbol: &str, doc: &str, function: F) -> Entry<'_> {
        self.add(CallForm::Operator, symbol, doc, function)
    }

    /// A node with several execution outputs. It returns an enum whose cases are its exits, or a tuple that starts
    /// with one.
    #[track_caller]
    pub fn node<A, F: Function<A>>(&mut self, signature: &str, doc: &str, function: F) -> Entry<'_> {
        self.add(CallForm::Node, signature, doc, function)
    }

    /// An entry of the table of conversions, from the function's parameter to its result. The built-in entries
    /// can't be replaced.
    #[track_caller]
    pub fn conversion<A, F: Function<A>>(&mut self, grade: Grade, doc: &str, function: F) -> Entry<'_> {
        self.add(CallForm::Conversion(grade), "as(value)", doc, function)
    }

    /// A function whose types are known only while the game runs, as with an engine's own reflection. It gets a
    /// value for each parameter, and its result is checked against `result`. If the first parameter is called
    /// `self`, it is a method.
    pub fn dynamic(
        &mut self,
        name: &str,
        doc: &str,
        parameters: &[(&str, TypeRef)],
        result: TypeRef,
        function: impl Fn(Context<'_>, Vec<Value>) -> Result<Value, Fault> + Send + Sync + 'static,
    ) -> Entry<'_> {
        let entry = self.add(CallForm::Function, name, doc, Dynamic(function)).action();
        let parameter = |(name, ty): &(&str, TypeRef)| NativeParameter {
            name: (*name).into(),
            ty: ty.clone(),
            changed: false,
            default: None,
            names_field: false,
        };
        (entry.function.parameters, entry.function.result) = (parameters.iter().map(parameter).collect(), result);
        if parameters.first().is_some_and(|first| first.0 == "self") {
            entry.function.form = CallForm::Method;
        }
        entry
    }

    /// Adds a type as [`Registry::add`] does, and lists it under this heading, with the functions that it brings.
    pub fn add_type<T: crate::reflect::Named>(&mut self) -> &mut Self {
        let schema = &mut self.registry.add::<T>().schema;
        let types = schema.types.iter_mut().filter(|it| it.name == T::NAME).map(|it| &mut it.category);
        let functions = schema.functions.iter_mut().map(|it| &mut it.category).filter(|it| *it == T::NAME);
        types.chain(functions).for_each(|category| *category = self.name.clone());
        self
    }

    /// A number or vector by name.
    pub fn constant<T: Plain>(&mut self, name: &str, doc: &str, value: T) {
        let mut slots = vec![0; T::SLOTS];
        // SAFETY: the vector has room for the value.
        unsafe { value.store(slots.as_mut_ptr()) };
        self.registry.constants.push(slots);
        let (ty, category) = (TypeRef::named(T::NAME), self.name.clone());
        self.registry.schema.constants.push(NativeConstant { name: name.into(), ty, category, doc: doc.into() });
    }

    #[track_caller]
    fn add<A, F: Function<A>>(&mut self, form: CallForm, signature: &str, doc: &str, function: F) -> Entry<'_> {
        let native = Native {
            thunk: thunk::thunk::<A, F>,
            closure: Arc::new(function),
            intrinsic: None,
            searches_space: false,
            reach: super::Reach::Anything,
        };
        let described = F::describe(self.registry);
        self.describe(form, signature, doc, described, native)
    }

    #[track_caller]
    fn describe(
        &mut self,
        form: CallForm,
        signature: &str,
        doc: &str,
        described: (Vec<NativeParameter>, TypeRef, bool),
        native: Native,
    ) -> Entry<'_> {
        let (mut parameters, mut result, waits) = described;
        let (head, results) = signature.split_once(" -> ").unwrap_or((signature, ""));
        let (name, written) = head.split_once('(').unwrap_or((head, ""));
        let implied: &[&str] = match form {
            CallForm::Method => &["self"],
            CallForm::Operator => &["left", "right"][..parameters.len().min(2)],
            _ => &[],
        };
        let all = || implied.iter().copied().chain(names(written));
        assert!(
            all().count() == parameters.len(),
            "`{signature}` doesn't name the function's {} parameters",
            parameters.len()
        );
        parameters.iter_mut().zip(all()).for_each(|(parameter, name)| parameter.name = name.into());
        if !results.is_empty() {
            let parts = if let TypeRef::Results(parts) = &mut result {
                &mut parts[usize::from(form == CallForm::Node)..]
            } else {
                &mut []
            };
            assert!(
                names(results).count() == parts.len(),
                "`{signature}` doesn't name the {} parts of the function's tuple",
                parts.len()
            );
            parts.iter_mut().zip(names(results)).for_each(|(part, name)| part.0 = name.into());
        }
        let effect = if waits { Effect::Waits } else { Effect::Pure };
        let function = NativeFunction {
            name: name.into(),
            form,
            parameters,
            result,
            effect,
            category: self.name.clone(),
            doc: doc.into(),
        };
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
    /// Marks it as doing something besides giving its result, such as changing the game or an entity.
    pub fn action(self) -> Self {
        if self.function.effect == Effect::Pure { self.effect(Effect::Action) } else { self }
    }

    /// Marks it as finding entities by place, as with [`Context::nearby`]. A program that calls it tells the world of
    /// each entity that it moves.
    pub fn searches_space(self) -> Self {
        self.native.searches_space = true;
        self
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
        let found =
            self.function.parameters.iter_mut().find(|it| it.name == parameter && it.ty == TypeRef::named(type_name));
        found.unwrap_or_else(|| panic!("there is no parameter `{parameter}` of type `{type_name}`")).default =
            Some(value);
        self
    }

    /// Says that a `string` parameter is a path for [`Item::sort_key`](super::Item::sort_key) into the call's
    /// [`T`](super::T), so that the checker can judge a literal.
    pub fn names_field(self, parameter: &str) -> Self {
        self.function.parameters.iter_mut().for_each(|it| it.names_field |= it.name == parameter);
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
