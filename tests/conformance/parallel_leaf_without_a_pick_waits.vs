// A leaf with no pick on a message leaves its other transitions to settling, after the message's own have fired.
message Hit

machine Knight {
    var hurt = false
    on Hit { hurt = true }

    parallel state Alive {
        state Voice {
            state Quiet { -> Groan when hurt priority 5 }
            state Groan { on enter { print("groans") } }
        }
        state Legs {
            state Stand { -> Stagger on Hit }
            state Stagger { on enter { print("staggers") } }
        }
    }
}

fn main() {
    let knight = spawn Knight()
    send Hit to knight
    tick(0.5)
}
