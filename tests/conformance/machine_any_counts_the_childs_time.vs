// For an `any` transition, `after` and `time.local` count from the child's entry, and the time is read after its `on enter`.
machine Guard {
    var patience = 9.0
    any -> Bored after patience { print("{time.frame}: bored after {time.local}") }

    state Walk {
        on enter { patience = 1 }
        -> Stand after 0.5
    }
    state Stand { on enter { patience = 0.75 } }
    state Bored {}
}

fn main() {
    let guard = spawn Guard()
    tick(0.25, 12)
    print(guard.states())
}
