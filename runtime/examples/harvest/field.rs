//! The game's own state, which is also where the scripts' entities live.

use std::any::Any;

use versa_runtime::glam::DVec3;
use versa_runtime::{ComponentType, EntityKey, Fault, Finisher, Scene, Transform};

use crate::api::Crop;

#[derive(Default)]
pub struct Field {
    /// An entity's key is its index.
    pub things: Vec<Thing>,
}

#[derive(Default)]
pub struct Thing {
    pub transform: Transform,
    pub crop: Option<Crop>,
    pub walk: Option<(DVec3, Finisher<()>)>,
}

impl Field {
    /// Moves everyone who is walking, and tells their scripts when they arrive.
    pub fn step(&mut self, distance: f64) {
        for thing in &mut self.things {
            let Some((goal, finisher)) = thing.walk.take().filter(|walk| !walk.1.is_cancelled()) else { continue };
            thing.transform.position = thing.transform.position.move_towards(goal, distance);
            if thing.transform.position == goal {
                finisher.finish(());
            } else {
                thing.walk = Some((goal, finisher));
            }
        }
    }
}

/// `Crop` is the only component, so the type that is asked for needs no look.
impl Scene for Field {
    fn spawn(&mut self) -> EntityKey {
        self.things.push(Thing::default());
        self.things.len() as EntityKey - 1
    }

    fn despawn(&mut self, entity: EntityKey) {
        self.things[entity as usize] = Thing::default();
    }

    fn transform(&mut self, entity: EntityKey) -> Option<Transform> {
        Some(self.things[entity as usize].transform)
    }

    fn set_transform(&mut self, entity: EntityKey, transform: Transform) {
        self.things[entity as usize].transform = transform;
    }

    fn component(&mut self, entity: EntityKey, _: &ComponentType) -> Option<&mut dyn Any> {
        Some(self.things[entity as usize].crop.as_mut()?)
    }

    fn insert(&mut self, entity: EntityKey, _: &ComponentType, component: Box<dyn Any>) -> Result<(), Fault> {
        self.things[entity as usize].crop = component.downcast().ok().map(|crop| *crop);
        Ok(())
    }

    fn remove(&mut self, entity: EntityKey, _: &ComponentType) -> bool {
        self.things[entity as usize].crop.take().is_some()
    }

    fn entities_with(&mut self, _: &ComponentType) -> Vec<EntityKey> {
        (0..).zip(&self.things).filter(|(_, thing)| thing.crop.is_some()).map(|(key, _)| key).collect()
    }
}
