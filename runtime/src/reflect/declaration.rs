//! Describing a type to a registry.

use std::any::TypeId;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::sync::Arc;

use versa_lang::schema;

use super::asset::Load;
use super::*;
use crate::registry::Context;
use crate::scene::ComponentType;

type Make = fn(&mut FieldReader<'_>) -> Result<Object, Fault>;
type DefaultField = Arc<dyn Fn(Writer<'_>) -> Result<(), Fault> + Send + Sync>;

/// What running needs of a host's type, beside what its schema says.
#[derive(Clone)]
pub(crate) struct RuntimeType {
    /// None for a type that was registered as data.
    pub type_id: Option<TypeId>,
    /// One for each field.
    pub defaults: Vec<Option<DefaultField>>,
    pub accepts: fn(&Object) -> Option<bool>,
    pub make: Option<Make>,
    pub load: Option<Load>,
    pub component: Option<ComponentType>,
    pub behaviour: Option<Hooks>,
}

impl RuntimeType {
    fn new(type_id: Option<TypeId>, accepts: fn(&Object) -> Option<bool>) -> RuntimeType {
        RuntimeType { type_id, defaults: Vec::new(), accepts, make: None, load: None, component: None, behaviour: None }
    }
}

/// A type being described, in [`Named::declare`]. The fields must come in the order that [`Fields`] numbers them.
pub struct Declaration<'r> {
    registry: &'r mut Registry,
    schema: schema::HostType,
    runtime: RuntimeType,
    /// What to register once this type is there, since it may refer back.
    needs: Vec<fn(&mut Registry)>,
}

impl Registry {
    /// Adds a type, with the types of its fields. Adding it again changes nothing.
    pub fn add<T: Named + ?Sized>(&mut self) -> &mut Registry {
        self.note_mention(TypeId::of::<T>());
        if self.known_types.insert(TypeId::of::<T>()) {
            self.free_name(T::NAME);
            let runtime = RuntimeType::new(Some(TypeId::of::<T>()), Object::is::<T>);
            let mut declaration = Declaration {
                registry: self,
                schema: schema::HostType::new(T::NAME, T::KIND),
                runtime,
                needs: Vec::new(),
            };
            T::declare(&mut declaration);
            let Declaration { schema, runtime, needs, .. } = declaration;
            self.schema.types.push(schema);
            self.types.push(Arc::new(runtime));
            needs.into_iter().for_each(|register| register(self));
        }
        self
    }

    /// Adds a struct, message or enum that has no Rust type, such as one from an engine's own reflection. Its values
    /// reach Rust as [`Value`]s. An optional field takes the `default` that it has as JSON.
    pub fn add_data_type(&mut self, host: schema::HostType) -> Result<&mut Registry, Fault> {
        if !host.kind.is_value() && host.kind != HostKind::Enum {
            return Err(Fault::host(format_args!(
                "`{}` needs a Rust type: only a struct, message or enum can do without",
                host.name
            )));
        }
        let mut runtime = RuntimeType::new(None, |_| Some(false));
        for field in &host.fields {
            // A value may hold objects, which can't be shared among threads, so it is read anew for each use.
            let (known, ty, json) = (field.optional.then(|| self.clone()), field.ty.clone(), field.default.to_string());
            let default = known.map(|known| move |to: Writer<'_>| to.value(&known.value_from_json(&ty, &json)?));
            default.as_ref().map(dynamic).transpose()?;
            runtime.defaults.push(default.map(|default| Arc::new(default) as DefaultField));
        }
        self.free_name(&host.name);
        self.schema.types.push(host);
        self.types.push(Arc::new(runtime));
        Ok(self)
    }

    pub(crate) fn find_type(&self, name: &str) -> Option<(&schema::HostType, &Arc<RuntimeType>)> {
        self.schema.types.iter().zip(&self.types).find(|(host, _)| host.name == name)
    }
}

impl Declaration<'_> {
    /// What editors and the reference say of it.
    pub fn doc(&mut self, doc: &str) -> &mut Self {
        self.schema.doc = doc.into();
        self
    }

    /// An enum's next case.
    pub fn case(&mut self, name: &str, doc: &str) -> &mut Self {
        self.push(HostField { doc: doc.into(), ..HostField::new(name, TypeRef::Nothing) })
    }

    /// Inherits the fields and methods of `P`. It must come before the type's own fields.
    pub fn parent<P: HostType>(&mut self) -> &mut Self {
        if let Some((host, runtime)) = self.registry.add::<P>().find_type(P::NAME) {
            (self.schema.fields, self.runtime.defaults) = (host.fields.clone(), runtime.defaults.clone());
        }
        self.schema.parent = Some(P::NAME.into());
        self
    }

    /// Lets the object be cast to `I`, which its [`Fields::view`] must offer.
    pub fn implements<I: Interface + ?Sized>(&mut self) -> &mut Self {
        self.schema.interfaces.push(I::NAME.into());
        self.needs.push(|registry| _ = registry.add::<I>());
        self
    }

    /// The next field.
    pub fn field<F: Reflect>(&mut self, name: &str) -> FieldDeclaration<'_, F> {
        self.needs.push(F::register);
        self.runtime.defaults.push(None);
        let field = self.schema.fields.push_mut(HostField::new(name, F::type_ref()));
        FieldDeclaration { field, defaults: &mut self.runtime.defaults, ty: PhantomData }
    }

    /// The next field is the one that [`Writer::hidden`] fills.
    pub fn hidden_fields(&mut self) -> &mut Self {
        self.push(HostField::new("", TypeRef::Hidden))
    }

    fn push(&mut self, field: HostField) -> &mut Self {
        self.schema.fields.push(field);
        self.runtime.defaults.push(None);
        self
    }

    /// Scripts can't make one.
    pub fn sealed(&mut self) -> &mut Self {
        self.schema.sealed = true;
        self
    }

    /// Completes the declaration of the object type `T`.
    pub fn object<T: HostType>(&mut self) -> &mut Self {
        self.runtime.make = Some(|fields| Ok(Object::new(T::construct(fields)?, None)));
        self
    }

    /// Completes the declaration of the behaviour `B`.
    pub fn behaviour<B: Behaviour>(&mut self) -> &mut Self {
        let Listeners { hooks, needs, .. } = Listeners::<B>::new();
        self.runtime.behaviour = Some(hooks);
        self.needs.extend(needs);
        self.object::<B>()
    }

    /// Completes the declaration of the component `T`, and gives it `T.all()` and `.remove()`.
    pub fn component<T: HostType + Clone + Send + Sync>(&mut self) -> &mut Self {
        self.runtime.component = Some(ComponentType::of::<T>());
        self.needs.push(|registry| {
            let mut category = registry.category(T::NAME);
            let all = |mut context: Context| {
                Ok::<Vec<_>, Fault>(context.entities_with::<T>()?.into_iter().map(Component::<T>::of).collect())
            };
            category
                .function(
                    &format!("{}.all()", T::NAME),
                    "Every component of this type, in the order in which their entities were made.",
                    all,
                )
                .action();
            let remove = |mut context: Context, component: Component<T>| context.remove::<T>(component.0).map(drop);
            category
                .method(
                    "remove()",
                    "Takes the component off its entity at once. Its handles are dead until another is added.",
                    remove,
                )
                .action();
        });
        self
    }
}

/// A field that has just been declared, for saying more about it.
pub struct FieldDeclaration<'d, F> {
    field: &'d mut HostField,
    defaults: &'d mut Vec<Option<DefaultField>>,
    ty: PhantomData<F>,
}

impl<F: Reflect> FieldDeclaration<'_, F> {
    /// What editors and the reference say of it.
    pub fn doc(self, doc: &str) -> Self {
        self.field.doc = doc.into();
        self
    }

    /// Scripts can give it to a constructor, but not assign to it.
    pub fn read_only(self) -> Self {
        self.field.read_only = true;
        self
    }

    /// What it is when a constructor leaves it out.
    pub fn default(self, value: fn() -> F) -> Self {
        // An object would need the registry that is still being filled, and shows as null.
        let shown = Value::of(&value())
            .ok()
            .and_then(|it| serde_json::to_value(Registry::default().typed(&self.field.ty, &it)).ok());
        (self.field.optional, self.field.default) = (true, shown.unwrap_or_default());
        self.defaults.pop();
        self.defaults.push(Some(Arc::new(move |to| value().write(to))));
        self
    }

    /// What editors call it.
    pub fn label(self, label: &str) -> Self {
        self.field.label = label.into();
        self
    }

    /// The values that editors offer. Scripts aren't held to it.
    pub fn range(self, range: RangeInclusive<f64>) -> Self {
        self.field.range = Some([*range.start(), *range.end()]);
        self
    }

    /// The heading that editors put it under.
    pub fn category(self, category: &str) -> Self {
        self.field.category = category.into();
        self
    }
}
