// The hero, who walks with the arrow keys and strikes with the space bar, and the slimes that hunt her.

message Hit

machine Hero(speed: float = 4.0, hp: int = 3) {
    var keys: [string]

    on Hit { hp -= 1 }
    any -> Fallen when hp <= 0 priority 1

    state Walking {
        on update {
            let way = vec3(key_axis("left", "right"), 0, key_axis("up", "down")).normalize()
            // One axis at a time, so that she slides along walls.
            walk(vec3(way.x, 0, 0) * speed * time.delta)
            walk(vec3(0, 0, way.z) * speed * time.delta)
        }
        -> Striking when key_pressed("space")
    }

    state Striking {
        on enter {
            for enemy in self.nearby(2, tag: "enemy") { send Hit to enemy }
        }
        -> Walking after 0.3
    }

    final state Fallen {
        on enter {
            print("The hero falls.")
            quit()
        }
    }

    fn walk(step: vec3) {
        if let crate = obstacle(self, step, "crate") { slide(crate.entity, step) }
        slide(self, step)
    }
}

machine Slime(speed: float = 2.0, hp: int = 1) {
    var hero = Hero.first() as Hero

    on Hit { hp -= 1 }
    any -> Dead when hp <= 0 priority 1

    state Chasing {
        on update { self.position = self.position.move_toward(hero.position, speed * time.delta) }
        -> Biting when self.distance_to(hero) < 1
    }

    state Biting {
        every 1 { send Hit to hero }
        -> Chasing when self.distance_to(hero) > 1.5
    }

    final state Dead {
        on enter { destroy(self) }
    }
}

/// What a body would run into on a step.
fn obstacle(body: Entity, step: vec3, tag: string) -> RayHit? {
    return raycast(body.world_position(), step, step.length(), tag, radius: body.shape_size().x / 2)
}

/// Moves a body as much of a step as the walls allow.
fn slide(body: Entity, step: vec3) {
    body.position += step.normalize() * (obstacle(body, step, "solid")?.distance ?? step.length())
}
