// `deep history` restores every region; `history` enters the last child, whose regions start at their defaults.
message Key(key: string)

machine Game {
    state Play {
        -> Menu on Key(key) when key == "pause"
        state Intro { -> World on Key(key) when key == "start" }
        parallel state World {
            state Sky {
                state Day { -> Night on Key(key) when key == "wait" }
                state Night {}
            }
            state Sea {
                state Calm { -> Storm on Key(key) when key == "wait" }
                state Storm {}
            }
        }
    }
    state Menu {
        -> Play deep history on Key(key) when key == "deep"
        -> Play history on Key(key) when key == "shallow"
        -> Play.World.Sea history on Key(key) when key == "sea"
    }
}

fn main() {
    let game = spawn Game()
    for keys in ["start wait pause deep", "pause sea", "pause shallow"] {
        for key in keys.split(" ") { send Key(key) to game }
        tick(0.5)
        print(game.states())
    }
}
