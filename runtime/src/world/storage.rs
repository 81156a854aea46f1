//! The bridge from entities to their storage: the built-in hecs world, or the game's own.

use std::any::Any;
use std::cell::RefCell;

use super::entities::EntityRef;
use super::{Engine, Handle};
use crate::registry::{FindScene, Lent, guarded};
use crate::scene::{ComponentType, EntityKey, Scene, Transform};
use crate::value::heap;
use crate::{Fault, FaultKind};

/// What an entity in a storage counts as against the cap on memory.
const STORED_BYTES: usize = 96;

/// It stands apart from the engine, so that the host's code can run inside it and still call the engine.
pub(crate) struct Storage {
    pub lent: Lent,
    pub built_in: RefCell<hecs::World>,
    pub own: Option<FindScene>,
    /// Whether it has ever had a component that is updated in each frame.
    pub has_updates: std::cell::Cell<bool>,
    pub holders: std::cell::Cell<super::updates::Holders>,
}

impl Storage {
    #[inline]
    pub fn with_scene<R>(&self, work: impl FnOnce(&mut dyn Scene) -> Result<R, Fault>) -> Result<R, Fault> {
        guarded(|| match self.own {
            Some(find) => work(&mut *self.lent.take("scene", find)?),
            None => work(
                &mut *self.built_in.try_borrow_mut().map_err(|_| Fault::host("the components are already in use"))?,
            ),
        })
    }

    /// `work` gives `None` if what the storage found is not of the type that was asked for.
    #[inline]
    pub fn with_component<R>(
        &self,
        key: Option<EntityKey>,
        ty: &ComponentType,
        work: impl FnOnce(&mut dyn Any) -> Option<Result<R, Fault>>,
    ) -> Result<R, Fault> {
        let missing =
            || Fault::new(FaultKind::DeadHandle, format_args!("this entity is gone, or has no `{}`", ty.name()));
        let wrong = || Fault::host(format_args!("the game's scene gave another type for a `{}`", ty.name()));
        let key = key.ok_or_else(missing)?;
        self.with_scene(|scene| work(scene.component(key, ty).ok_or_else(missing)?).ok_or_else(wrong)?)
    }
}

impl Engine {
    /// The engine holds it for as long as it lives, and nothing that it is given to outlives a call.
    #[inline(always)]
    pub(crate) fn storage<'s>(&self) -> &'s Storage {
        // SAFETY: as above.
        unsafe { &*std::rc::Rc::as_ptr(&self.storage) }
    }

    /// The storage, and a living entity's key if it has one yet.
    #[inline]
    pub(crate) fn locate<'s>(&self, entity: Handle) -> (&'s Storage, Option<EntityKey>) {
        (self.storage(), self.entities.get(entity).and_then(|entity| self.entities.key(entity)))
    }

    /// A game's own storage hears of every entity. The built-in one gets an entity only with its first component.
    #[inline]
    pub(crate) fn new_entity(&mut self, parent: Option<Handle>) -> Result<EntityRef, Fault> {
        let entity = self.entities.spawn(parent)?;
        self.note_moved(entity.handle);
        if self.storage.own.is_some() {
            self.key_of(entity.handle).inspect_err(|_| self.entities.remove(entity))?;
        }
        Ok(entity)
    }

    pub(crate) fn key_of(&mut self, handle: Handle) -> Result<EntityKey, Fault> {
        let entity = self.entities.living(handle)?;
        if let Some(key) = self.entities.key(entity) {
            return Ok(key);
        }
        heap::reserve(STORED_BYTES)?;
        let key =
            self.storage().with_scene(|scene| Ok(scene.spawn())).inspect_err(|_| heap::unreserve(STORED_BYTES))?;
        self.link(entity, key);
        Ok(key)
    }

    fn link(&mut self, entity: EntityRef, key: EntityKey) {
        self.entities.set_key(entity, key);
        self.handles.insert(key, entity.handle);
    }

    /// Links a restored entity to what its storage already holds.
    pub(super) fn relink(&mut self, entity: EntityRef, key: EntityKey) -> Result<(), Fault> {
        heap::reserve(STORED_BYTES).map(|()| self.link(entity, key))
    }

    /// Brings the storage back to a snapshot. An entity that `old` has too keeps its key, and with it whatever the
    /// game has put there that scripts don't see. Its reflected components are taken off, for the saved ones.
    pub(super) fn take_over_storage(&mut self, old: &Engine, saved: &[(EntityRef, EntityKey)]) -> Result<(), Fault> {
        let (storage, components) = (self.storage(), &self.program().exports.components);
        let survivors = old.handles.iter().filter_map(|(&key, &handle)| {
            let entity = self.entities.get(handle)?;
            (old.entities.get(handle)?.serial == entity.serial).then_some((entity, key))
        });
        survivors.collect::<Vec<_>>().into_iter().try_for_each(|(entity, key)| self.relink(entity, key))?;
        for &(entity, saved) in saved {
            if self.entities.key(entity).is_some() {
                continue;
            }
            let key = storage.with_scene(|scene| Ok(scene.revive(saved)))?;
            if !self.handles.contains_key(&key) {
                self.relink(entity, key)?;
            }
        }
        let mut gone: Vec<EntityKey> =
            old.handles.keys().copied().filter(|key| !self.handles.contains_key(key)).collect();
        gone.sort_unstable();
        self.despawned.retain(|key| !self.handles.contains_key(key));
        self.despawned.extend(gone);
        self.report_despawned();
        storage.with_scene(|scene| {
            for (&key, entity) in self.handles.iter().filter_map(|(key, &it)| Some((key, self.entities.get(it)?))) {
                components.values().for_each(|ty| _ = scene.remove(key, ty));
                scene.set_transform(key, entity.own_transform());
            }
            Ok(())
        })
    }

    pub(crate) fn adopt(&mut self, key: EntityKey) -> Result<Handle, Fault> {
        if let Some(&handle) = self.handles.get(&key) {
            return Ok(handle);
        }
        heap::reserve(STORED_BYTES)?;
        let entity = self.entities.spawn(None).inspect_err(|_| heap::unreserve(STORED_BYTES))?;
        self.link(entity, key);
        self.note_moved(entity.handle);
        Ok(entity.handle)
    }

    /// Frees an entity's record. If the game's storage isn't at hand, it is told when it next is.
    #[inline]
    pub(super) fn forget_entity(&mut self, entity: EntityRef) {
        self.leave_stage(entity.handle);
        if let Some(key) = self.entities.key(entity) {
            self.handles.remove(&key);
            heap::unreserve(STORED_BYTES);
            self.despawned.push(key);
            self.report_despawned();
        }
        self.entities.remove(entity);
    }

    pub(super) fn report_despawned(&mut self) {
        if !self.despawned.is_empty() {
            _ = self.storage().with_scene(|scene| {
                let _: () = self.despawned.drain(..).for_each(|key| scene.despawn(key));
                Ok(())
            });
        }
    }

    #[inline]
    pub(crate) fn transform(&mut self, handle: Handle) -> Result<Transform, Fault> {
        let entity = self.entities.living(handle)?;
        Ok(self.stored_transform(entity)?.unwrap_or_else(|| entity.own_transform()))
    }

    pub(crate) fn set_transform(&mut self, handle: Handle, transform: Transform) -> Result<(), Fault> {
        let mut entity = self.entities.living(handle)?;
        self.note_moved(handle);
        if let Some((key, _)) = self.entities.key(entity).zip(self.stored_transform(entity)?) {
            return self.storage().with_scene(|scene| {
                let _: () = scene.set_transform(key, transform);
                Ok(())
            });
        }
        (entity.position, entity.rotation, entity.scale) =
            (transform.position.into(), transform.rotation.into(), transform.scale.into());
        Ok(())
    }

    #[inline]
    fn stored_transform(&self, entity: EntityRef) -> Result<Option<Transform>, Fault> {
        let key = self.entities.key(entity).filter(|_| self.storage.own.is_some());
        key.map_or(Ok(None), |key| self.storage.with_scene(|scene| Ok(scene.transform(key))))
    }

    pub(crate) fn has_component(&mut self, entity: Handle, ty: &ComponentType) -> Result<bool, Fault> {
        let (storage, Some(key)) = self.locate(entity) else { return Ok(false) };
        storage.with_scene(|scene| Ok(scene.component(key, ty).is_some()))
    }

    pub(crate) fn insert_component(
        &mut self,
        entity: Handle,
        ty: &ComponentType,
        component: Box<dyn Any>,
    ) -> Result<(), Fault> {
        let key = self.key_of(entity)?;
        self.storage().with_scene(|scene| match scene.component(key, ty) {
            Some(_) => {
                Err(Fault::new(FaultKind::InvalidUse, format_args!("this entity already has a `{}`", ty.name())))
            }
            None => scene.insert(key, ty, component),
        })?;
        if self.program().registry.updates.iter().any(|update| update.ty.type_id() == ty.type_id()) {
            self.storage.has_updates.set(true);
        }
        Ok(())
    }

    /// In an order that doesn't depend on the storage's.
    pub(crate) fn entities_with(&mut self, ty: &ComponentType) -> Result<Vec<Handle>, Fault> {
        let mut keys = self.storage().with_scene(|scene| Ok(scene.entities_with(ty)))?;
        keys.sort_unstable();
        let mut found = keys.into_iter().map(|key| self.adopt(key)).collect::<Result<Vec<Handle>, Fault>>()?;
        found.sort_by_cached_key(|&handle| self.entities.get(handle).map(|entity| entity.serial));
        Ok(found)
    }
}
