machine Regrow {
    on update { if let health = self as? Health { health.heal(30) } }
}

test "a script adds, changes and removes a component" {
    let troll = spawn Entity(name: "troll")
    assert((troll as? Health) == none)
    let health = spawn Health(50) on troll
    spawn Regrow() on troll
    health.points -= 5
    tick(0.1)
    assert_eq((troll as Health).points, 75)
    tick(0.1)
    assert_eq(health.points, 100)
    assert_eq(health.name, "troll")
    assert(holder(health) == troll and (health as Regrow).alive)
    health.remove()
    assert(troll.alive and not health.alive)
    print(health.points) //> fault: this entity is gone, or has no `Health`
}

test "a query finds the living holders in order" {
    let first = spawn Health(1)
    spawn Health(2)
    spawn Health(3)
    destroy(first)
    for health in Health.all() { print(health.points) }
    //> 2
    //> 3
}
