//! Assets: objects that are loaded by path, and never change.

use std::any::TypeId;
use std::sync::Arc;

use versa_lang::assets::load_failure;

use super::{Grade, HostKind, HostType, Object, Reader, Reflect, Shared, TypeRef, Value, Writer};
use crate::{Context, Fault, FaultKind, Registry};

/// Gives the asset at a path, or the cause of its failure.
pub(crate) type Load = Arc<dyn Fn(&Registry, &str) -> Result<Object, String> + Send + Sync>;

impl Registry {
    /// Says how assets of type `T` are loaded from something other than the project's files, for which there is
    /// [`Registry::file_asset`]. A script then converts a path to one, and one back to its path.
    ///
    /// Each world loads a path once. The loader gets whatever text a script has, so it decides which paths are allowed.
    pub fn asset_loader<T: HostType, E: std::fmt::Display>(
        &mut self,
        load: impl Fn(&str) -> Result<T, E> + Send + Sync + 'static,
    ) -> &mut Registry {
        self.add_loader(false, move |_, path| load(path).map(|it| (it, path.into())).map_err(|error| error.to_string()))
    }

    /// `load` gives the asset with the path that it is to be known by.
    pub(crate) fn add_loader<T: HostType>(
        &mut self,
        from_file: bool,
        load: impl Fn(&Registry, &str) -> Result<(T, String), String> + Send + Sync + 'static,
    ) -> &mut Registry {
        const { assert!(matches!(T::KIND, HostKind::Asset), "mark the type `#[versa(asset)]`") };
        if let Some(index) = self.add::<T>().types.iter().position(|it| it.type_id == Some(TypeId::of::<T>())) {
            self.schema.types[index].from_file = from_file;
            Arc::make_mut(&mut self.types[index]).load = Some(Arc::new(move |registry, path| {
                load(registry, path).map(|(asset, path)| Object::new(asset, Some(path.into())))
            }));
        }
        let mut category = self.category(T::NAME);
        category.conversion(
            Grade::Fallible,
            "Loads the asset, or finds it loaded.",
            |mut context: Context, path: &str| context.asset::<T>(path),
        );
        category.conversion(Grade::Safe, "The path that the asset was loaded by.", |asset: Shared<T>| {
            asset.path().unwrap_or_default().to_owned()
        });
        self
    }

    /// Loads an asset apart from any world, as a component would hold it.
    pub fn asset<T: HostType + Clone>(&self, path: &str) -> Result<Asset<T>, Fault> {
        Value::Object(self.load_asset(self.name_of::<T>(), path)?).to()
    }

    /// Loads an asset by the name of its type, apart from any world.
    pub fn load_asset(&self, type_name: &str, path: &str) -> Result<Object, Fault> {
        let no_loader = || Fault::new(FaultKind::InvalidUse, format_args!("`{type_name}` has no loader"));
        let load = self.known_type(type_name)?.1.load.as_ref().ok_or_else(no_loader)?;
        load(self, path).map_err(|cause| Fault::host(load_failure(type_name, path, cause)))
    }
}

impl Context<'_> {
    /// The asset at a path, as `path as T` gives it.
    pub fn asset<T: HostType>(&mut self, path: &str) -> Result<Shared<T>, Fault> {
        let name = self.engine().program().registry.name_of::<T>();
        self.asset_of(TypeId::of::<T>(), name, path).map(Shared::assume)
    }

    pub(crate) fn asset_named(&mut self, type_name: &str, path: &str) -> Result<Object, Fault> {
        let ty = self.engine().program().registry.known_type(type_name)?.1.type_id;
        self.asset_of(ty.unwrap_or(TypeId::of::<()>()), type_name, path)
    }

    pub(crate) fn asset_of(&mut self, ty: TypeId, type_name: &str, path: &str) -> Result<Object, Fault> {
        /// A loop that tries for a file in vain should stop about as soon as one that adds.
        const LOAD_WORK: usize = 20_000;
        if let Some(loaded) = self.engine().assets.get(&ty).and_then(|loaded| loaded.get(path)) {
            return Ok(loaded.clone());
        }
        self.spend(LOAD_WORK + path.len())?;
        let asset = self.engine().program().registry.load_asset(type_name, path)?;
        crate::value::heap::reserve(asset.bytes() + 2 * path.len() + 64)?;
        self.engine().assets.entry(ty).or_default().insert(path.into(), asset.clone());
        Ok(asset)
    }
}

/// An asset as a component can hold it: a copy with its path, which may go to other threads. To scripts it is a `T`.
///
/// Keep the asset's data behind an `Arc`, so that a copy costs little.
#[derive(Clone, Debug)]
pub struct Asset<T> {
    path: Arc<str>,
    value: T,
}

impl<T> Asset<T> {
    /// The asset that `path` loads, for a loader whose result holds another.
    pub fn new(path: &str, value: T) -> Asset<T> {
        Asset { path: path.into(), value }
    }

    /// The path that it was loaded by.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl<T> std::ops::Deref for Asset<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: HostType + Clone> Reflect for Asset<T> {
    fn type_ref() -> TypeRef {
        const { assert!(matches!(T::KIND, HostKind::Asset), "mark the type `#[versa(asset)]`") };
        TypeRef::named(T::NAME)
    }

    fn register(registry: &mut Registry) {
        registry.add::<T>();
    }

    fn read(from: Reader<'_>) -> Result<Self, Fault> {
        let object = from.object()?;
        let unloaded = || Fault::host(format_args!("this `{}` was not loaded by a path", T::NAME));
        Ok(Asset { path: object.shared_path().ok_or_else(unloaded)?, value: object.borrow::<T>()?.clone() })
    }

    fn write(&self, to: Writer<'_>) -> Result<(), Fault> {
        to.object(&Object::new(self.value.clone(), Some(self.path.clone())))
    }
}
