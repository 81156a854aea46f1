// Of two picks that would exit a same state, the later wins only by higher priority or a source inside the other's.
message Go(test: string)

machine Robot {
    parallel state On {
        -> Off on Go(test) when test == "inside" or test == "shared" { print("On leaves") }

        state Legs {
            state Stand {
                -> Walk on Go(test) when test == "first" or test == "priority"
                -> Off on Go(test) when test == "first leaves"
            }
            state Walk {}
        }
        state Arms {
            state Down {
                -> Off on Go(test) when test == "first"
                -> Off on Go(test) when test == "priority" priority 1
                -> Up on Go(test) when test == "inside" or test == "first leaves"
            }
            state Up { on enter { print("arms up") } }
        }
    }
    state Off {}
}

fn main() {
    for test in ["first", "first leaves", "priority", "inside", "shared"] {
        let robot = spawn Robot()
        send Go(test) to robot
        tick(0.5)
        print("{test}: {robot.states()}")
    }
}
