// `at 0` runs in the first update, and `at`, `every` and `during` all start again at each entry.
machine Beacon {
    state Cycle {
        at 0 { print("{time.frame}: start") }
        every 0.75 { print("{time.frame}: blink") }
        during t in 0..0.5 { print("{time.frame}: glow {t}") }
        -> Cycle after 1
    }
}

fn main() {
    spawn Beacon()
    print("spawned")
    tick(0.5, 4)
}
