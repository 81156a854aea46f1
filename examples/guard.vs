// A guard walks his round, spots an intruder, gives chase, and loses the fight.

message Hit(damage: int, from: Entity)

machine Guard(speed: float = 12.0) {
    var hp = 100
    var intruder = spawn Intruder(hideout: vec3(8, 0, 0))
    wire gap = self.position.distance(intruder.position)

    on Hit(damage, _) {
        hp -= damage
        print("The guard is hit, and has {hp} hp left.")
    }

    state Patrol {
        on enter { print("The guard walks along the wall.") }
        on update { self.position.x += speed / 2 * time.delta }
        -> Alert when gap < 6
    }

    state Alert {
        on enter {
            print("Guard: Who goes there?")
            wait 0.25
            -> Combat
        }
    }

    state Combat {
        -> Flee when hp < 30

        state Chase {
            on enter { print("The guard gives chase.") }
            on update {
                self.position = self.position.move_toward(intruder.position, speed * time.delta)
            }
            -> Fight when gap < 1
        }

        state Fight {
            every 0.15 {
                print("The guard swings his sword.")
                send Hit(10, self) to intruder
            }
            -> Chase when gap > 2
        }
    }

    state Flee {
        on enter { print("Guard: They don't pay me enough for this!") }
        on update { self.position.x -= speed * time.delta }
        -> Gone when gap > 3
    }

    final state Gone {
        on enter { print("The guard is gone. The gate stands open.") }
    }
}

/// Waits in the shadows, and answers every blow.
machine Intruder(hideout: vec3) {
    on enter { self.position = hideout }
    on Hit(_, from) { send Hit(25, self) to from }
}

test "a guard who sees nobody stays on patrol" {
    let guard = spawn Guard()
    guard.intruder.position = vec3(0, 0, 100)
    tick(0.1, 20)
    assert_eq(guard.states(), ["Patrol"])
}

test "a badly hurt guard breaks off the chase" {
    let guard = spawn Guard()
    while not guard.in_state(Combat.Chase) { tick(0.05) }
    send Hit(80, guard.intruder) to guard
    tick(0.05)
    assert(not guard.in_state(Combat), "he has only 20 hp left")
}
