// Shapes follow their entities' transforms, flat ones work in two dimensions, and touching counts.
fn main() {
    let floor = spawn Entity(name: "floor", position: vec3(0, -1, 0))
    floor.set_box(vec3(100, 2, 100), "#0f0")
    let hero = spawn Entity(name: "hero", position: vec3(0, 1, 0))
    hero.set_capsule(0.5, 2)
    hero.add_tag("actor")
    print("{floor.color()} {hero.color()} {hero.shape_size()}")
    print("{hero.overlaps(floor)} {hero.overlapping() == [floor]} {floor.overlapping("ghost")}")
    hero.rotation = quat.from_rotation_z(PI / 2)
    print("{hero.overlapping()} {overlap_sphere(vec3(1.2, 1, 0), 0.25) == [hero]}")

    let down = -vec3.Y
    print(raycast(vec3(0, 9, 0), down, 20)?.entity.name)
    print(raycast(hero.position, down * 7, 20)?.entity.name)
    print(raycast(hero.position, down, 0.9))
    print(raycast(vec3.ZERO, down, 1)?.distance)
    print(raycast(vec3(0, -0.5, 0), vec3.Y, 9, tag: "actor")?.entity.name)
    print(raycast(vec3(9, 1, 0), vec3.ZERO, 9))
    // A ball at rest on the floor can roll and rise, but not sink.
    for way in [vec3.X, vec3.Y, down] { print(raycast(vec3(9, 0.5, 0), way, 5, radius: 0.5)?.distance) }

    floor.set_visible(false)
    hero.parent = floor
    print("{hero.is_visible()} {overlap_box(vec3.ZERO, vec3.ONE).len()}")
    floor.clear_shape()
    print("{floor.has_shape()} {overlap_box(vec3.ZERO, vec3.ONE) == [hero]}")
    destroy(floor)

    let card = spawn Entity(position: vec2(5, 0), scale: vec3(2, 1, 1))
    card.set_box(vec2(1, 2))
    let dot = spawn Entity(position: vec2(4, 1))
    print("{dot.overlaps(card)} {card.closest_point(vec2(9, 9))}")
    if let hit = raycast(vec2(0, 0.5), vec2(1, 0), INF) { print("{hit.point} {hit.normal} {hit.distance}") }
}
