//! A game that keeps its entities itself.

use std::any::Any;
use std::collections::BTreeMap;

use versa_runtime::glam::DVec3;
use versa_runtime::{ComponentType, EntityKey, Fault, Program, Scene, Transform};

use crate::game::Health;

#[derive(Default)]
struct Rows(BTreeMap<EntityKey, (Transform, Option<Box<dyn Any>>)>);

impl Scene for Rows {
    fn spawn(&mut self) -> EntityKey {
        let key = self.0.last_key_value().map_or(10, |last| last.0 + 1);
        self.0.insert(key, Default::default());
        key
    }

    fn despawn(&mut self, entity: EntityKey) {
        self.0.remove(&entity);
    }

    fn transform(&mut self, entity: EntityKey) -> Option<Transform> {
        Some(self.0.get(&entity)?.0)
    }

    fn set_transform(&mut self, entity: EntityKey, transform: Transform) {
        self.0.get_mut(&entity).unwrap().0 = transform;
    }

    fn component(&mut self, entity: EntityKey, _: &ComponentType) -> Option<&mut dyn Any> {
        self.0.get_mut(&entity)?.1.as_deref_mut()
    }

    fn insert(&mut self, entity: EntityKey, _: &ComponentType, component: Box<dyn Any>) -> Result<(), Fault> {
        self.0.get_mut(&entity).unwrap().1 = Some(component);
        Ok(())
    }

    fn remove(&mut self, entity: EntityKey, _: &ComponentType) -> bool {
        self.0.get_mut(&entity).and_then(|row| row.1.take()).is_some()
    }

    fn entities_with(&mut self, _: &ComponentType) -> Vec<EntityKey> {
        self.0.iter().filter(|(_, row)| row.1.is_some()).map(|(key, _)| *key).collect()
    }
}

const SCRIPT: &str = r#"
machine Plant {
    on update {
        self.position.y += 1
        for health in Health.all() { health.points += 1 }
        if self.position.y == 6 { spawn Health(1) on spawn Entity(position: self.position * 2) }
        if self.position.y == 7 { destroy(self) }
    }
}
"#;

#[test]
fn scripts_work_on_the_games_own_rows() {
    let mut registry = crate::registry();
    let program = Program::from_text("a.vs", SCRIPT, registry.scene::<Rows>()).unwrap();
    let ((mut world, transcript), mut rows) = (crate::world_of(&program), Rows::default());
    let key = rows.spawn();
    rows.set_transform(key, Transform { position: DVec3::Y * 5.0, ..Transform::default() });
    world.lend(&mut rows, |world| {
        let plant = world.adopt(key).unwrap();
        world.spawn_on(plant, "Plant", &[]).unwrap();
    });
    let saved = world.lend(&mut rows, |world| world.save()).unwrap();
    world.tick_with(&mut rows, 0.1).unwrap();
    assert!(world.restore(&saved).is_err(), "the rows are not lent");
    world.lend(&mut rows, |world| world.restore(&saved)).unwrap();
    assert_eq!((rows.0.len(), rows.0[&key].0.position.y), (1, 5.0));
    world.reload(program).unwrap();
    world.tick_with(&mut rows, 0.1).unwrap();
    assert_eq!(rows.0[&key].0.position.y, 6.0);
    world.tick_with(&mut rows, 0.1).unwrap();

    assert_eq!((transcript.take().as_str(), rows.0.len()), ("", 1));
    let (transform, health) = &rows.0[&(key + 1)];
    assert_eq!(transform.position.y, 12.0);
    assert_eq!(health.as_ref().unwrap().downcast_ref(), Some(&Health { points: 2, most: 100 }));
    assert!(world.spawn("Plant", &[]).is_err(), "the rows are not lent");
}

#[test]
fn searches_see_what_the_game_moves_in_its_own_rows() {
    let script = "machine Ear { on update { print(self.nearby(2).len()) } }";
    let program = Program::from_text("a.vs", script, crate::registry().scene::<Rows>()).unwrap();
    let ((mut world, transcript), mut rows) = (crate::world_of(&program), Rows::default());
    let key = rows.spawn();
    world.lend(&mut rows, |world| (world.adopt(key).unwrap(), world.spawn("Ear", &[]).unwrap()));
    for x in [1.0, 5.0, -2.0] {
        rows.set_transform(key, Transform { position: DVec3::X * x, ..Transform::default() });
        world.tick_with(&mut rows, 0.1).unwrap();
    }
    assert_eq!(transcript.take(), "1\n0\n1\n");
}
