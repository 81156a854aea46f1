// In a delivery, a transition with no `on` takes a pick's place only if its priority is strictly higher.
message Hit

machine Guard {
    var hp = 1
    on Hit { hp -= 1 }

    state Patrol {
        -> Dead when hp <= 0
        -> Alert on Hit
    }
    state Alert {
        on enter { print("alert") }
        -> Dead when hp <= 0
    }
    state Dead { on enter { print("dead") } }
}

fn main() {
    send Hit to spawn Guard()
    tick(0.5)
}
