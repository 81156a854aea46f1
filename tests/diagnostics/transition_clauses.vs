// `after` takes a number and `when` a `bool`; a target that is no child or sibling of a state around needs its path.
machine Guard {
    var hp = 100

    state Patrol {
        -> Combat.Melee when hp > 50
        -> Melee when hp > 40 // expect: error
        -> Combat.Magic when hp > 30 // expect: error
        -> Combat when hp // expect: error
        -> Combat after true // expect: error no-conversion
        on update { print(in_state(Sleep)) } // expect: error
    }
    state Combat { state Melee {} }
}

fn main() {
    let guard = spawn Guard()
    print(guard.in_state(Combat.Magic)) // expect: error
}
