//! Parents and children, and where an entity is in the world.

use glam::{DQuat, DVec3};
use smallvec::SmallVec;

use super::Found;
use crate::world::Engine;
use crate::world::access::through_context;
use crate::{Context, Fault, Handle, Transform, World};

/// What composing two transforms takes from a machine's budget.
pub(super) const STEP_WORK: usize = 8;

impl Transform {
    /// A point of this transform's own space, in the space around it.
    #[inline]
    pub fn apply(&self, point: DVec3) -> DVec3 {
        self.position + self.rotation * (self.scale * point)
    }

    /// The opposite of [`Transform::apply`]. Along an axis whose scale is 0, it gives 0.
    pub fn undo(&self, point: DVec3) -> DVec3 {
        self.unscaled(self.rotation.inverse() * (point - self.position))
    }

    /// Where a child of this transform is. Scales multiply axis by axis, so nothing is ever skewed.
    #[inline]
    pub fn of_child(&self, child: &Transform) -> Transform {
        let (rotation, scale) = (self.rotation * child.rotation, self.scale * child.scale);
        Transform { position: self.apply(child.position), rotation, scale }
    }

    /// The transform that a child needs to end up at `wanted`.
    pub fn child_at(&self, wanted: &Transform) -> Transform {
        let (rotation, scale): (DQuat, _) = (self.rotation.inverse() * wanted.rotation, self.unscaled(wanted.scale));
        Transform { position: self.undo(wanted.position), rotation, scale }
    }

    fn unscaled(&self, vector: DVec3) -> DVec3 {
        DVec3::select(self.scale.cmpeq(DVec3::ZERO), DVec3::ZERO, vector / self.scale)
    }
}

impl Engine {
    #[inline]
    pub(super) fn world_transform(&mut self, handle: Handle) -> Result<Transform, Fault> {
        let entity = self.entities.living(handle)?;
        if self.entities.parent_of(entity).is_none() {
            return self.transform(handle);
        }
        let mut lineage: SmallVec<[Handle; 32]> = self.lineage(entity).map(|it| it.handle).collect();
        crate::value::spend(&mut self.registers().fuel, lineage.len() * STEP_WORK)?;
        let top = self.transform(lineage.pop().unwrap_or(handle))?;
        lineage.into_iter().rev().try_fold(top, |above, inner| Ok(above.of_child(&self.transform(inner)?)))
    }

    pub(crate) fn set_parent(&mut self, child: Handle, parent: Option<Handle>) -> Result<(), Fault> {
        let depth = self.entities.set_parent(child, parent)?;
        self.registers().fuel -= depth as i64;
        self.note_moved(child);
        Ok(())
    }
}

impl Context<'_> {
    /// Where the entity is in the world, after its parents have moved, turned and scaled it.
    #[inline]
    pub fn world_transform(&mut self, entity: Handle) -> Result<Transform, Fault> {
        self.engine().world_transform(entity)
    }

    /// The world transform of the entity's parent: the space that the entity's own transform is in.
    pub fn parent_transform(&mut self, entity: Handle) -> Result<Transform, Fault> {
        self.parent(entity)?.map_or(Ok(Transform::default()), |parent| self.world_transform(parent))
    }

    /// The entity's `parent`.
    pub fn parent(&mut self, entity: Handle) -> Result<Option<Handle>, Fault> {
        let entities = &self.engine().entities;
        Ok(entities.parent_of(entities.living(entity)?).map(|parent| parent.handle))
    }

    /// Sets the entity's `parent`. Its own transform stays as it is, so it may move in the world.
    pub fn set_parent(&mut self, entity: Handle, parent: Option<Handle>) -> Result<(), Fault> {
        self.engine().set_parent(entity, parent)
    }

    /// The entity's children, in spawn order.
    pub fn children(&mut self, entity: Handle) -> Result<Found, Fault> {
        let engine = self.engine();
        let (parent, mut found) = (engine.entities.living(entity)?, engine.indexes.spare.found());
        engine.metered(|engine, fuel| {
            for child in engine.entities.children(parent) {
                *fuel -= 4;
                if !child.doomed {
                    found.add(0.0, child);
                }
            }
        })?;
        found.sorted(self)
    }
}

impl World {
    through_context! {
        fn world_transform(entity: Handle) -> Result<Transform, Fault>;
        fn parent(entity: Handle) -> Result<Option<Handle>, Fault>;
        fn set_parent(entity: Handle, parent: Option<Handle>) -> Result<(), Fault>;
        fn children(entity: Handle) -> Result<Found, Fault>;
    }
}
