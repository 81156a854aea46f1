// The shut-out ranks by priority, then written order; it stops `any` transitions with `on` too, but no state's own.
message Heal
message Raise
message Bury

machine Orc {
    var hp = 0
    any -> Fight on Heal
    any -> Dead when hp <= 0 priority 1
    any -> Ghost on Raise priority 2 { hp = 1 }

    state Fight {}
    state Dead { -> Ghost on Bury { hp = 1 } }
    state Ghost {}
}

fn main() {
    let first = spawn Orc()
    let second = spawn Orc()
    send Heal to all
    tick(0.5)
    print("{first.states()} {second.states()}")
    send Raise to first
    send Bury to second
    tick(0.5)
    print("{first.states()} {second.states()}")
}
