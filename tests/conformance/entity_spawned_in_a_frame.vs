// `spawn` enters and settles a machine at once, inside the spawner's handler; its first update is in the next frame.
machine Chick {
    on update { print("{time.frame}: cheep at {time.global}") }
    state Egg { -> Hatched }
    state Hatched { on enter { print("{time.frame}: hatches") } }
}

machine Hen {
    at 0.5 {
        let chick = spawn Chick()
        print("{time.frame}: {chick.states()} at {time.global}")
    }
    on update { print("{time.frame}: cluck") }
}

fn main() {
    spawn Hen()
    tick(0.5, 2)
}
