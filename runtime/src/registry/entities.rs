//! What the host can do to entities, from a registered function or between frames.

use std::any::TypeId;

use super::Context;
use crate::reflect::{HostType, Reflect, Scratch, Value, Writer};
use crate::scene::{ComponentType, EntityKey, Transform};
use crate::{Fault, FaultKind, Handle};

impl Context<'_> {
    /// Makes an entity with no machines, as `spawn Entity` does.
    pub fn spawn_entity(&mut self) -> Result<Handle, Fault> {
        self.engine().new_entity(None).map(|entity| entity.handle)
    }

    /// The handle of an entity that the game's own storage has. It is the same one each time.
    pub fn adopt(&mut self, key: EntityKey) -> Result<Handle, Fault> {
        self.engine().adopt(key)
    }

    /// The entity as its storage knows it.
    pub fn key(&mut self, entity: Handle) -> Result<EntityKey, Fault> {
        self.engine().key_of(entity)
    }

    /// Whether the entity still exists.
    pub fn is_alive(&mut self, entity: Handle) -> bool {
        self.engine().entities.get(entity).is_some()
    }

    /// Ends an entity with its children and machines, at the end of the frame.
    pub fn destroy(&mut self, entity: Handle) {
        self.engine().doom(entity);
    }

    /// Where the entity is.
    pub fn transform(&mut self, entity: Handle) -> Result<Transform, Fault> {
        self.engine().transform(entity)
    }

    /// Moves, turns and scales the entity.
    pub fn set_transform(&mut self, entity: Handle, transform: Transform) -> Result<(), Fault> {
        self.engine().set_transform(entity, transform)
    }

    /// Sends a message to every machine on an entity, for the next frame. A dead handle gets nothing.
    ///
    /// `M` may also stand for a script's message with the same name and fields.
    pub fn send<M: HostType + Reflect>(&mut self, to: Handle, message: &M) -> Result<(), Fault> {
        let name = self.engine().program().registry.name_of::<M>();
        self.post(Some(to), name, |to| message.write(to))
    }

    /// Sends a message to every machine.
    pub fn broadcast<M: HostType + Reflect>(&mut self, message: &M) -> Result<(), Fault> {
        let name = self.engine().program().registry.name_of::<M>();
        self.post(None, name, |to| message.write(to))
    }

    /// Sends a message by its name, with a value for each of its fields in order; to every machine if `to` is `None`.
    pub fn send_named(&mut self, to: impl Into<Option<Handle>>, message: &str, fields: &[Value]) -> Result<(), Fault> {
        self.post(to.into(), message, |to| {
            to.exactly(fields.len())?.record(message, fields.len(), |_| None, |index, to| to.value(&fields[index]))
        })
    }

    fn post(
        &mut self,
        to: Option<Handle>,
        name: &str,
        write: impl FnOnce(Writer<'_>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (program, sender) = (self.engine().program(), self.registers().machine);
        let message = program.exports.message(name)?;
        let mut payload = Scratch::new(&program.message_shapes[message as usize], write)?;
        match to {
            Some(entity) => self.engine().send(sender, entity, None, message, payload.slots())?,
            None => self.engine().broadcast(sender, message, payload.slots())?,
        }
        payload.forget();
        Ok(())
    }

    fn component_type<T: HostType>(&mut self) -> Result<ComponentType, Fault> {
        let unknown = || Fault::new(FaultKind::InvalidUse, format_args!("`{}` is not a registered component", T::NAME));
        self.engine().program().exports.components.get(&TypeId::of::<T>()).copied().ok_or_else(unknown)
    }

    /// Whether the entity is alive and has a component of type `T`.
    pub fn has<T: HostType>(&mut self, entity: Handle) -> bool {
        self.component_type::<T>().and_then(|ty| self.engine().has_component(entity, &ty)).unwrap_or(false)
    }

    /// Lends an entity's component to `work`. It fails if there is none.
    pub fn component<T: HostType, R>(&mut self, entity: Handle, work: impl FnOnce(&mut T) -> R) -> Result<R, Fault> {
        let ty = self.component_type::<T>()?;
        let (storage, key) = self.engine().locate(entity);
        storage.with_component(key, &ty, |component| component.downcast_mut().map(work).map(Ok))
    }

    /// Gives an entity a component. It fails if the entity has one of that type.
    pub fn insert<T: HostType>(&mut self, entity: Handle, component: T) -> Result<(), Fault> {
        let ty = self.component_type::<T>()?;
        self.engine().insert_component(entity, &ty, Box::new(component))
    }

    /// Takes a component off an entity, and tells whether it had one.
    pub fn remove<T: HostType>(&mut self, entity: Handle) -> Result<bool, Fault> {
        let ty = self.component_type::<T>()?;
        let (storage, Some(key)) = self.engine().locate(entity) else { return Ok(false) };
        storage.with_scene(|scene| Ok(scene.remove(key, &ty)))
    }

    /// The entities that have a component of type `T`, in the order in which the world came to know them.
    pub fn entities_with<T: HostType>(&mut self) -> Result<Vec<Handle>, Fault> {
        let ty = self.component_type::<T>()?;
        let found = self.engine().entities_with(&ty)?;
        self.spend(found.len() * 8).map(|()| found)
    }
}
