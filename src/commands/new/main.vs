message Hit(damage: int)

/// Sleeps until it is hit, and calms down when it is left alone.
machine Slime(hp: int = 10) {
    on Hit(damage) { hp -= damage }
    any -> Dead when hp <= 0 priority 1

    state Asleep {
        on enter { print("The slime sleeps.") }
        -> Angry on Hit
    }

    state Angry {
        on enter { print("The slime hisses. It has {hp} hp left.") }
        -> Asleep after 2
    }

    final state Dead {
        on enter { print("The slime melts away.") }
    }
}

// `versa run` calls this. `tick(1 / 60, 180)` runs 180 frames, which make three seconds.
fn main() {
    let slime = spawn Slime()
    while not slime.finished {
        send Hit(4) to slime
        tick(1 / 60, 180)
    }
}

// `versa test` runs each of these in a world of its own.
test "a slime goes back to sleep" {
    let slime = spawn Slime()
    send Hit(1) to slime
    tick(1)
    assert(slime.in_state(Angry))
    tick(1, 2)
    assert(slime.in_state(Asleep))
}

test "a strong blow ends it" {
    let slime = spawn Slime(hp: 3)
    send Hit(3) to slime
    tick(1)
    assert_eq(slime.states(), ["Dead"])
}
