//! An entity's shape and colour.

use glam::DVec4;

use super::Shape;
use crate::world::Engine;
use crate::world::access::through_context;
use crate::{Context, Fault, FaultKind, Handle, Transform, World};

/// Something for a renderer to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VisibleShape {
    /// Whose it is.
    pub entity: Handle,
    /// Its size, before the transform's scale.
    pub shape: Shape,
    /// Where it is in the world.
    pub transform: Transform,
    /// Red, green and blue in sRGB, and opacity, each from 0 to 1.
    pub color: DVec4,
}

pub(super) fn valid(shape: Shape) -> Result<Shape, Fault> {
    shape.validated().map_err(|cause| Fault::new(FaultKind::InvalidValue, cause))
}

impl Context<'_> {
    /// The entity's shape, if it has one.
    pub fn shape(&mut self, entity: Handle) -> Result<Option<Shape>, Fault> {
        Ok(self.engine().details(entity)?.shape)
    }

    /// Gives the entity a shape in place of any that it had, or with `None` takes it away.
    pub fn set_shape(&mut self, entity: Handle, shape: Option<Shape>) -> Result<(), Fault> {
        self.engine().details_mut(entity)?.shape = shape.map(valid).transpose()?;
        self.engine().note_moved(entity);
        Ok(())
    }

    /// The colour of the entity's shape, which is white at first.
    pub fn color(&mut self, entity: Handle) -> Result<DVec4, Fault> {
        Ok(self.engine().details(entity)?.color.into())
    }

    /// Sets the colour of the entity's shape. Each part is brought into 0 to 1.
    pub fn set_color(&mut self, entity: Handle, color: DVec4) -> Result<(), Fault> {
        let part = |part: f64| if part.is_nan() { 0.0 } else { part.clamp(0.0, 1.0) };
        self.engine().details_mut(entity).map(|details| details.color = color.to_array().map(part))
    }

    /// Whether neither the entity nor any around it has been hidden.
    pub fn is_visible(&mut self, entity: Handle) -> Result<bool, Fault> {
        let entity = self.engine().entities.living(entity)?;
        self.engine().metered(|engine, fuel| {
            engine.lineage(entity).inspect(|_| *fuel -= 1).all(|it| engine.stage.details(it.handle).is_visible)
        })
    }

    /// Shows or hides the entity with all inside it. A hidden shape still overlaps and stops rays.
    pub fn set_visible(&mut self, entity: Handle, is_visible: bool) -> Result<(), Fault> {
        self.engine().details_mut(entity).map(|details| details.is_visible = is_visible)
    }
}

impl Engine {
    pub(crate) fn visible_shapes(&mut self) -> Result<Vec<VisibleShape>, Fault> {
        let tops = self.entities.indices().filter_map(|index| self.entities.by_index(index));
        let tops = tops.filter(|&entity| self.entities.parent_of(entity).is_none());
        let (mut pending, mut shapes): (Vec<_>, Vec<_>) = (tops.map(|top| (top, None)).collect(), Vec::new());
        while let Some((entity, above)) = pending.pop() {
            let super::Details { shape, color, is_visible, .. } = *self.stage.details(entity.handle);
            if is_visible {
                let own = self.transform(entity.handle)?;
                let transform = above.map_or(own, |above: Transform| above.of_child(&own));
                let visible = |shape| VisibleShape { entity: entity.handle, shape, transform, color: color.into() };
                shapes.extend(shape.map(|shape| (entity.serial, visible(shape))));
                pending.extend(self.entities.children(entity).map(|child| (child, Some(transform))));
            }
        }
        shapes.sort_unstable_by_key(|(serial, _)| *serial);
        Ok(shapes.into_iter().map(|(_, shape)| shape).collect())
    }
}

impl World {
    /// The shapes that aren't hidden, in spawn order. It fails only if the game's own scene isn't lent.
    pub fn visible_shapes(&mut self) -> Result<Vec<VisibleShape>, Fault> {
        self.enter(Engine::visible_shapes)
    }

    through_context! {
        fn shape(entity: Handle) -> Result<Option<Shape>, Fault>;
        fn set_shape(entity: Handle, shape: Option<Shape>) -> Result<(), Fault>;
        fn set_color(entity: Handle, color: DVec4) -> Result<(), Fault>;
        fn set_visible(entity: Handle, is_visible: bool) -> Result<(), Fault>;
    }
}
