// `count` and `received` cover this frame's deliveries, heard by a handler or not.
message Hit

machine Shield {
    state Whole { -> Cracked when count(Hit) >= 2 }
    state Cracked { -> Whole when not received(Hit) }
}

fn main() {
    let shield = spawn Shield()
    for hits in [1, 1, 2, 1, 0] {
        for _ in 0..hits { send Hit to shield }
        tick(0.5)
        print(shield.states())
    }
}
