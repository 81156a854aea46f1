// Input changes as a frame begins. A tap between two frames is seen, and a repeated press is not.
machine Watcher {
    on update {
        print("{time.frame}: {key_down("a")} {key_pressed("a")} {key_released("a")} {key_axis("a", "d")} {axis("x")}")
    }
}

machine Sleeper {
    state Waiting { -> Woken when key_released("a") }
    state Woken { on enter { print("woken in {time.frame}") } }
}

fn main() {
    spawn Watcher()
    spawn Sleeper()
    press_key("a")
    set_axis("x", 0.5)
    print("{key_down("a")} {key_pressed("a")}")
    tick(0.1)
    press_key("a")
    press_key("d")
    tick(0.1)
    release_key("a")
    tick(0.1)
    press_key("a")
    release_key("a")
    tick(0.1, 2)
}
