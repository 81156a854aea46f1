// A request ends only its own handler; the oldest fires first, and one whose state has been exited since is dropped.
message Hit

machine Knight {
    state Duel {
        on Hit { -> Duel }
        on enter { print("enter Duel") }
        state Guarding {
            on Hit {
                print("the inner handler still runs")
                -> Fallen
            }
        }
        state Fallen {}
    }
}

fn main() {
    let knight = spawn Knight()
    send Hit to knight
    tick(0.5)
    print(knight.states())
}
