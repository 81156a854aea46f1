//! Searches and shapes, from Rust and beside a plain scan.

use versa_runtime::glam::{DQuat, DVec3, DVec4};
use versa_runtime::{Filter, Handle, Program, Shape, Transform};

use crate::support::{allocations, leaked_bytes};
use crate::{program, registry, world_of};

const FLOCK: &str = r#"
var seen = 0

machine Bird(x: float, z: float) {
    on enter {
        self.position = vec3(x, 0, z)
        self.set_sphere(0.6)
        self.add_tag("a bird that flies in circles")
    }
    on update {
        self.position = vec3(x + 3 * sin(time.global + z), 0, z + 3 * cos(time.global + x))
        for other in self.nearby(1.5) { seen += other.overlapping().len() }
        if key_down("space") or raycast(self.position, vec3.X, 3) != none { seen += 1 }
    }
}

machine Gun {
    on update {
        for shot in Shot.all() { destroy(shot) }
        for i in 0..10 { spawn Shot(i) }
    }
}

machine Shot(x: float) {
    on enter {
        self.name = "shot"
        self.add_tag("hot")
        self.position.x = x
        self.set_box(vec3.ONE, "red")
    }
}
"#;

#[test]
fn searching_moving_and_spawning_in_each_frame_allocates_nothing_and_all_is_freed() {
    let play = || {
        let (mut world, transcript) = world_of(&program(FLOCK));
        for bird in 0..150 {
            world.spawn("Bird", &[("x", (bird % 15).into()), ("z", (bird / 15).into())]).unwrap();
        }
        world.spawn("Gun", &[]).unwrap();
        let mut frames = || {
            for frame in 0..20 {
                if frame % 2 == 0 {
                    world.press_key("space")
                } else {
                    world.release_key("space")
                }
                world.tick(std::f64::consts::TAU / 20.0).unwrap();
            }
        };
        frames();
        assert_eq!(allocations(frames), 0);
        assert!(world.global::<i64>("seen").unwrap() > 10_000 && transcript.take().is_empty());
    };
    play();
    assert_eq!(leaked_bytes(play), 0);
}

#[test]
fn searches_agree_with_a_scan_whether_or_not_scripts_note_their_moves() {
    for notes_moves in [false, true] {
        let mut registry = registry();
        if notes_moves {
            registry.search_space();
        }
        let program =
            Program::from_text("a.vs", "fn shove(e: Entity, by: vec3) { e.position += by }", &registry).unwrap();
        let (shove, (mut world, _)) = (program.function::<(Handle, DVec3), ()>("shove").unwrap(), world_of(&program));
        let (mut random, mut all, mut found) = (fastrand::Rng::with_seed(4), Vec::new(), 0);
        for step in 0..2500 {
            let point = DVec3::from_array([(); 3].map(|()| random.i32(-6..=6).into()));
            all.retain(|&entity| world.is_alive(entity));
            match (random.u32(..40), random.choice(all.clone()), random.choice(all.clone())) {
                (0, Some(a), _) => world.destroy(a),
                (1..5, Some(a), b) => _ = world.set_parent(a, b.filter(|_| random.bool())),
                (5..9, Some(a), _) => world.add_tag(a, "odd").unwrap(),
                (9, Some(a), _) => world.remove_tag(a, "odd").unwrap(),
                (10..14, Some(a), _) => {
                    let turned =
                        Transform { position: point, rotation: DQuat::from_rotation_y(point.x), scale: DVec3::ONE };
                    world.set_transform(a, turned).unwrap();
                }
                (14..35, Some(a), _) => world.call(&shove, (a, point / 2.0)).unwrap(),
                _ => all.push(world.spawn_entity().unwrap()),
            }
            if step == 1200 {
                let saved = world.save().unwrap();
                world.restore(&saved).unwrap();
            }
            if step % 7 == 0 {
                let (radius, filter) =
                    (random.u32(..9).into(), if random.bool() { Filter::All } else { Filter::Tag("odd") });
                let mut near = Vec::new();
                for &entity in &all {
                    if world.is_alive(entity) && (filter == Filter::All || world.has_tag(entity, "odd").unwrap()) {
                        near.push((world.world_transform(entity).unwrap().position.distance_squared(point), entity));
                    }
                }
                assert!(world.find_all(filter).unwrap().iter().eq(near.iter().map(|it| it.1)));
                near.retain(|it| it.0 <= radius * radius);
                near.sort_by(|a, b| a.0.total_cmp(&b.0));
                assert!(world.nearby(point, radius, filter, None).unwrap().iter().eq(near.iter().map(|it| it.1)));
                assert_eq!(world.nearest(point, radius, filter, None).unwrap(), near.first().map(|it| it.1));
                found += near.len();
            }
        }
        assert!(found > 1000, "{found}");
    }
}

#[test]
fn a_renderer_gets_the_shapes_that_are_not_hidden_in_world_space() {
    let script = r##"
machine Scene {
    on enter {
        let wheel = spawn Entity(name: "wheel", position: vec3(1, 0, 0))
        wheel.set_sphere(0.5, "#ff000033")
        let cart = spawn Entity(name: "cart", position: vec3(10, 0, 0), scale: vec3(2, 2, 2))
        cart.set_box(vec3(1, 2, 3))
        wheel.parent = cart
        self.set_visible(false)
        (spawn Entity(parent: self)).set_capsule(1, 3)
    }
}"##;
    let (mut world, _) = world_of(&program(script));
    world.spawn("Scene", &[]).unwrap();
    let [wheel, cart] = world.visible_shapes().unwrap()[..] else { panic!("two shapes are visible") };
    assert_eq!((wheel.shape, wheel.color), (Shape::Sphere { radius: 0.5 }, DVec4::new(1.0, 0.0, 0.0, 0.2)));
    assert_eq!((wheel.transform.position, wheel.transform.scale), (DVec3::X * 12.0, DVec3::splat(2.0)));
    assert_eq!((world.name(cart.entity).unwrap().as_str(), cart.color), ("cart", DVec4::ONE));
}

#[test]
fn a_clone_is_found_like_its_original() {
    let (mut world, _) = world_of(&program(""));
    let original = world.spawn_entity().unwrap();
    world.set_name(original, "twin").unwrap();
    assert_eq!(world.find_all(Filter::Name("twin")).unwrap().iter().len(), 1);
    let clone = world.clone_entity(original).unwrap();
    assert!(world.find_all(Filter::Name("twin")).unwrap().iter().eq([original, clone]));
}
