// History restores which states are active, not their variables or clocks; the `->` statement accepts it too.
message Pause

machine Game {
    state Play {
        -> Menu on Pause
        state Town { -> Cave after 0.5 }
        state Cave {
            var steps = 0
            on enter { print("cave: {steps} steps, {time.local} s") }
            on update { steps += 1 }
        }
    }
    state Menu {
        on enter {
            wait 0.5
            -> Play history
        }
    }
}

fn main() {
    let game = spawn Game()
    tick(0.5, 3)
    send Pause to game
    tick(0.5, 2)
    print(game.states())
}
