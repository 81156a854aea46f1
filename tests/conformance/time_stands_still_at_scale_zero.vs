// At scale 0, updates, messages and `wait frame` go on while timers stand; a new scale counts from the next frame.
message Poke

machine Freezer {
    at 0.5 { time.world_scale = 0 }
}

machine Statue {
    on enter {
        wait frame
        wait frame
        print("{time.frame}: two frames")
    }
    on Poke { print("{time.frame}: poked at {time.global}") }
    on update { print("{time.frame}: {time.delta}") }
    at 1 { print("{time.frame}: a second") }
}

fn main() {
    spawn Freezer()
    let statue = spawn Statue()
    tick(0.5)
    send Poke to statue
    tick(0.5)
    time.world_scale = 2
    tick(0.5)
}
