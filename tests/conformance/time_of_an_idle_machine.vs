// A machine's clocks run, and follow each change of scale, while it has nothing to do.
machine Sleeper {
    fn age() -> float { return time.global }
    state Asleep { -> Awake after 4 { print("{time.frame}: wakes at {time.local}") } }
    state Awake {}
}

fn main() {
    tick(1, 2)
    let sleeper = spawn Sleeper()
    tick(0.5, 2)
    sleeper.time_scale = 2
    print(sleeper.age())
    tick(0.5)
    time.world_scale = 0.5
    tick(0.5, 2)
    print(sleeper.age())
    tick(0.5, 3)
}
