// At equal priority a state's `any` comes after its children's transitions and before its own; priority beats depth.
message Call(level: int)

machine Guard {
    state Duty {
        -> Home on Call(level) when level >= 1
        any -> Gate on Call(level) when level >= 2
        -> Bed on Call(level) when level == 4 priority 1
        state Wall {
            -> Tower on Call(level) when level >= 3
            -> Tower on Call priority -1
        }
        state Tower {}
        state Gate {}
    }
    state Home {}
    state Bed {}
}

fn main() {
    for level in 0..=4 {
        let guard = spawn Guard()
        send Call(level) to guard
        tick(0.5)
        print(guard.states())
    }
}
