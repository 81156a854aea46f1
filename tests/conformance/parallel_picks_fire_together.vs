// Picks that exit different states fire together: all exits, last region first, then all actions, then all entries.
message Go

machine Robot {
    parallel state On {
        state Legs {
            state Stand {
                on exit { print("exit Stand") }
                -> Walk on Go { print("legs act") }
            }
            state Walk { on enter { print("enter Walk") } }
        }
        state Arms {
            state Down {
                on exit { print("exit Down") }
                -> Up on Go when in_state(Legs.Stand) { print("arms act") }
            }
            state Up { on enter { print("enter Up") } }
        }
    }
}

fn main() {
    let robot = spawn Robot()
    send Go to robot
    tick(0.5)
}
