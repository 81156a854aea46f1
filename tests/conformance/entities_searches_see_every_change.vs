// Each way to move, rename or remove an entity shows in the very next search.
machine Mover {
    fn jump(to: vec3) { self.position = to }
}

machine Taker {
    on update {
        let coin = self.nearest(INF, tag: "coin")
        print("takes {coin?.name}")
        if let taken = coin { destroy(taken.parent ?? taken) }
    }
}

fn shove(ref x: float) { x += 10 }

fn names(entities: [Entity]) -> string {
    var all: [string] = []
    for entity in entities { all.push(entity.name) }
    return all.join(" ")
}

fn at(x: float) -> string { return names(nearby(vec3(x, 0, 0), 1)) }

fn main() {
    let mover = spawn Mover()
    mover.name = "mover"
    print(at(0))
    mover.position.x += 10
    print("{at(0)}|{at(10)}")
    shove(ref mover.position.x)
    print(at(20))
    mover.jump(vec3(30, 0, 0))
    let rider = spawn Entity(name: "rider", position: vec3(5, 0, 0))
    print("{at(30)}|{at(5)}")
    rider.parent = Mover.find("mover")
    print(at(35))
    mover.scale *= 2
    print(at(40))
    mover.rotation = quat.from_rotation_y(PI)
    print(at(20))
    mover.position.x = 0.0 / 0.0
    print(nearby(vec3.ZERO, INF))
    mover.set_world_position(vec3.ZERO)
    print(names(nearby(vec3(-6, 0, 0), 6)))

    print(find("rider") == rider)
    rider.name += " two"
    print("{find("rider")} {find("rider two") == rider}")
    print(Mover.all() == [mover] and Mover.nearest(vec3.ZERO, 1) == mover and Taker.first() == none)
    destroy(mover)
    print("{at(0)}|{find("rider two")} {Mover.nearby(vec3.ZERO, 9)}")

    let purse = spawn Entity()
    (spawn Entity(name: "far", position: vec3(9, 0, 0))).add_tag("coin")
    (spawn Entity(name: "near", parent: purse)).add_tag("coin")
    print(names(all_tagged("coin")))
    for _ in 0..3 { spawn Taker() }
    tick(0.1)

    // A result that is kept stays as it was.
    var kept: [[Entity]] = []
    for i in 0..20 {
        spawn Entity(name: "{i}", position: vec3(100 + i * 5, 0, 0))
        kept.push(nearby(vec3(100 + i * 5, 0, 0), 1))
    }
    kept[19].push(kept[0][0])
    print("{names(kept[0])} {names(kept[11])} {names(kept[19])} {at(195)}")
}
