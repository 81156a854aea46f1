// Local and world transforms agree through three levels, and each setter undoes its getter.
fn near(a: vec3, b: vec3) { assert(a.distance(b) < 1e-9, "{a} is not {b}") }

fn main() {
    let ship = spawn Entity(position: vec3(10, 0, 0), rotation: quat.from_rotation_y(PI / 2), scale: vec3(2, 2, 2))
    let turret = spawn Entity(name: "turret", position: vec3(0, 1, -1), parent: ship)
    let muzzle = spawn Entity(name: "muzzle", position: vec3(1, 0, 0), parent: turret)
    near(ship.forward(), vec3(-1, 0, 0))
    near(muzzle.right(), vec3(0, 0, -1))
    near(muzzle.up(), vec3.Y)
    near(muzzle.world_position(), vec3(8, 2, -2))
    near(turret.to_world(muzzle.position), muzzle.world_position())
    near(turret.to_local(vec3(8, 2, -2)), muzzle.position)
    near(ship.direction_to_local(ship.direction_to_world(vec3(1, 2, 3))), vec3(1, 2, 3))

    muzzle.set_world_position(vec3(1, 2, 3))
    near(muzzle.world_position(), vec3(1, 2, 3))
    muzzle.set_world_scale(vec3(1, 4, 1))
    print(muzzle.scale)
    for target in [vec3(1, 2, 9), vec3(-4, 7, 0), vec3(1, 9, 3), vec3(1, -9, 3)] {
        muzzle.look_at(target)
        near(muzzle.forward(), muzzle.direction_to(target))
        assert(muzzle.angle_to(target) < 1e-7 and abs(muzzle.right().y) < 1e-9)
    }
    muzzle.look_at(muzzle)
    near(muzzle.forward(), -vec3.Y)
    print(muzzle.angle_to(muzzle))
    muzzle.set_world_rotation(quat.IDENTITY)
    muzzle.rotate(vec3(0, 5, 0), PI)
    near(muzzle.forward(), vec3.Z)

    print(ship.find("muzzle") == muzzle)
    print(turret.find("turret"))
    muzzle.reparent(ship)
    near(muzzle.world_position(), vec3(1, 2, 3))
    near(muzzle.forward(), vec3.Z)
    print(ship.children() == [turret, muzzle])
    ship.scale = vec3.ZERO
    print(ship.to_local(vec3(5, 5, 5)))
}
