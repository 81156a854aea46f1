// A state's members are seen only in it and inside it, and a handle offers only the root's.
machine Guard {
    var hp = 100
    on update { print(steps) } // expect: error

    state Patrol {
        var steps = 0
        fn stride() { steps += 1 }
        state Walk { on update { stride() } }
        -> Rest after 1
    }
    state Rest { on enter { stride() } } // expect: error
}

fn main() {
    let guard = spawn Guard()
    print(guard.hp)
    print(guard.steps) // expect: error
    guard.stride() // expect: error
    print(hp) // expect: error
}
