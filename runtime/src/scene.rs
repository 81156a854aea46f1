//! Where entities' components live: in the built-in hecs world, or in the game's own storage.

use std::any::{Any, TypeId};

use glam::{DQuat, DVec3};

use crate::Fault;
use crate::reflect::{FieldReader, Fields, HostType};

/// An entity as its storage knows it: an index, or the bits of an id.
pub type EntityKey = u64;

/// An entity's position, rotation and scale.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[allow(missing_docs, reason = "the fields are a script's members of the same names")]
pub struct Transform {
    pub position: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Transform {
        Transform { position: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

/// The storage of a world's entities. A game with its own implements this for the state that it lends, and says so
/// with [`Registry::scene`](crate::Registry::scene).
///
/// The world itself keeps each entity's handle, name, parent and machines.
pub trait Scene {
    /// A script has made an entity.
    fn spawn(&mut self) -> EntityKey;

    /// A snapshot is being restored, with an entity that had this key and that the world doesn't have now. A game that
    /// saves and restores its own storage gives the key back.
    fn revive(&mut self, _saved: EntityKey) -> EntityKey {
        self.spawn()
    }

    /// An entity has been destroyed, after its machines have exited.
    fn despawn(&mut self, entity: EntityKey);

    /// Where the entity is. With `None`, the world keeps its transform.
    fn transform(&mut self, _entity: EntityKey) -> Option<Transform> {
        None
    }

    /// A script has changed a transform that [`Scene::transform`] gave.
    fn set_transform(&mut self, _entity: EntityKey, _transform: Transform) {}

    /// The entity's component of a type, if it has one.
    fn component(&mut self, entity: EntityKey, ty: &ComponentType) -> Option<&mut dyn Any>;

    /// Gives the entity a component of a type that it doesn't have.
    fn insert(&mut self, entity: EntityKey, ty: &ComponentType, component: Box<dyn Any>) -> Result<(), Fault>;

    /// Takes a component off the entity, and tells whether it had one.
    fn remove(&mut self, entity: EntityKey, ty: &ComponentType) -> bool;

    /// The entities that have a component of a type, in any order.
    fn entities_with(&mut self, ty: &ComponentType) -> Vec<EntityKey>;

    /// Adds the same entities to `keys`. It is asked in each frame while there are animators, so it needn't allocate.
    fn list_entities_with(&mut self, ty: &ComponentType, keys: &mut Vec<EntityKey>) {
        keys.extend(self.entities_with(ty));
    }
}

/// A type of component.
#[derive(Clone, Copy)]
pub struct ComponentType {
    name: &'static str,
    type_id: TypeId,
    pub(crate) construct: fn(&mut FieldReader<'_>) -> Result<Box<dyn Any>, Fault>,
    pub(crate) fields: fn(&mut dyn Any) -> Option<&mut dyn Fields>,
    /// hecs has no untyped access, so each type brings its own.
    get: fn(&mut hecs::World, hecs::Entity) -> Option<&mut dyn Any>,
    insert: fn(&mut hecs::World, hecs::Entity, Box<dyn Any>) -> Option<()>,
    remove: fn(&mut hecs::World, hecs::Entity) -> bool,
    holders: fn(&mut hecs::World, &mut Vec<EntityKey>),
}

impl ComponentType {
    pub(crate) fn of<T: HostType + Send + Sync>() -> ComponentType {
        ComponentType {
            name: T::NAME,
            type_id: TypeId::of::<T>(),
            construct: |fields| Ok(Box::new(T::construct(fields)?)),
            fields: |component| Some(component.downcast_mut::<T>()?),
            get: |world, entity| Some(world.query_one_mut::<&mut T>(entity).ok()?),
            insert: |world, entity, component| world.insert_one(entity, *component.downcast::<T>().ok()?).ok(),
            remove: |world, entity| world.remove_one::<T>(entity).is_ok(),
            holders: |world, keys| {
                keys.extend(world.query_mut::<(hecs::Entity, &T)>().into_iter().map(|(it, _)| it.to_bits().get()))
            },
        }
    }

    pub(crate) fn renamed(self, name: &'static str) -> ComponentType {
        ComponentType { name, ..self }
    }

    /// Its name in scripts.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its Rust type.
    pub fn type_id(&self) -> TypeId {
        self.type_id
    }

    /// Whether its Rust type is `T`.
    pub fn is<T: Any>(&self) -> bool {
        self.type_id == TypeId::of::<T>()
    }
}

/// A key is the bits of an [`hecs::Entity`].
impl Scene for hecs::World {
    fn spawn(&mut self) -> EntityKey {
        hecs::World::spawn(self, ()).to_bits().get()
    }

    fn despawn(&mut self, entity: EntityKey) {
        hecs::Entity::from_bits(entity).map(|entity| hecs::World::despawn(self, entity));
    }

    fn component(&mut self, entity: EntityKey, ty: &ComponentType) -> Option<&mut dyn Any> {
        (ty.get)(self, hecs::Entity::from_bits(entity)?)
    }

    fn insert(&mut self, entity: EntityKey, ty: &ComponentType, component: Box<dyn Any>) -> Result<(), Fault> {
        let inserted = hecs::Entity::from_bits(entity).and_then(|entity| (ty.insert)(self, entity, component));
        inserted.ok_or_else(|| Fault::host("the entity is no longer in the hecs world"))
    }

    fn remove(&mut self, entity: EntityKey, ty: &ComponentType) -> bool {
        hecs::Entity::from_bits(entity).is_some_and(|entity| (ty.remove)(self, entity))
    }

    fn entities_with(&mut self, ty: &ComponentType) -> Vec<EntityKey> {
        let mut keys = Vec::new();
        self.list_entities_with(ty, &mut keys);
        keys
    }

    fn list_entities_with(&mut self, ty: &ComponentType, keys: &mut Vec<EntityKey>) {
        (ty.holders)(self, keys);
    }
}
