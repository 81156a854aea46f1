// A transition to a state inside its own leaves that state active; one to itself exits and re-enters it.
message Inward
message Again

machine Guard {
    state Combat {
        var entries = 0
        on enter { print("enter Combat") }
        on exit { print("exit Combat after {entries} at {time.local}") }
        -> Melee on Inward
        -> Combat on Again

        state Melee {
            on enter { entries += 1; print("enter Melee") }
            on exit { print("exit Melee") }
        }
    }
}

fn main() {
    let guard = spawn Guard()
    send Inward to guard
    tick(0.5)
    send Again to guard
    tick(0.5)
}
