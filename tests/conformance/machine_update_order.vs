// Machines update in spawn order, and states outermost first: a state, its behaviours with their states, then its children.
behaviour Hum {
    on update { print("Hum") }
    state Low { on update { print("Hum.Low") } }
}

machine Robot {
    parallel state On {
        state Legs {
            state Walk { on update { print("Walk") } }
            on update { print("Legs") }
        }
        use Hum()
        state Arms { on update { print("Arms") } }
        on update { print("On") }
    }
    on update { print("Robot") }
}

machine Lamp { on update { print("Lamp") } }

fn main() {
    spawn Lamp()
    let robot = spawn Robot()
    spawn Lamp()
    tick(0.5)
    print(robot.states())
}
