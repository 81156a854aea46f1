// A transition between regions re-enters their parallel state; one written in that state re-enters only its regions.
message Cross
message Inward

machine Robot {
    parallel state On {
        on enter { print("enter On") }
        on exit { print("exit On") }
        -> Legs.Walk on Inward

        state Legs {
            on enter { print("enter Legs") }
            state Stand { -> Arms.Up on Cross }
            state Walk {}
        }
        state Arms {
            on exit { print("exit Arms") }
            state Down {}
            state Up {}
        }
    }
}

fn main() {
    let robot = spawn Robot()
    send Cross to robot
    tick(0.5)
    print(robot.states())
    send Inward to robot
    tick(0.5)
    print(robot.states())
}
