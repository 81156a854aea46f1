test "an object is shared" {
    let door = Door("gate")
    let alias = same(door)
    alias.open = true
    alias.place.y += 2
    alias.tags.push("iron")
    assert(door.open and door == alias and door != Door("gate"))
    assert_eq(door.place, vec3(0, 2, 0))
    assert_eq(door.tags, ["iron"])
}

test "hooks run, a parent's too" {
    var doors = [Door("a"), Door("b")]
    assert_eq(living_props(), 2)
    doors.clear()
    assert_eq(living_props(), 0)
}

test "casts go along the parents and to interfaces" {
    let prop: Prop = Door("gate")
    assert_eq(prop.shout(), "GATE")
    assert_eq((prop as Door).shout(), "GATE")
    let usable: Usable = prop as Door
    print(usable.activate()) //> gate is open: true
    assert((prop as Door).open)
    assert((Prop("box") as? Door) == none)
    assert((Prop("box") as? Usable) == none)
    print((Prop("box") as Door).open) //> fault: the `Prop` <Prop> can't be converted to `Door`
}

test "a weak reference acts like a handle" {
    var doors = [Door("left"), Door("right")]
    let left = doors[0]
    left.twin = doors[1]
    doors[1].twin = left
    let watcher: weak Door = doors[1]
    assert_eq(watcher.label, "right")
    assert_eq(left.twin?.label ?? "gone", "right")
    doors.clear()
    assert(not watcher.alive)
    assert_eq(left.twin?.label ?? "gone", "gone")
    print(watcher.label) //> fault: the object of this `weak Door` is gone
}

test "an object can't be lent twice if one loan may change it" {
    let prop = Prop("a")
    prop.copy_label(Door("b"))
    assert_eq(prop.label, "b")
    prop.copy_label(prop) //> fault: this `Prop` is in use: it can't be changed and used at the same time
}
