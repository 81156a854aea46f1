// A transition to an ancestor exits and re-enters it, since only a state that strictly contains both stays.
message Reset

machine Game {
    on enter { print("enter Game") }
    state Level {
        on enter { print("enter Level") }
        on exit { print("exit Level") }
        state Start { -> Boss on Reset }
        state Boss {
            on exit { print("exit Boss") }
            -> Level on Reset
        }
    }
}

fn main() {
    let game = spawn Game()
    send Reset to game
    send Reset to game
    tick(0.5)
    print(game.states())
}
