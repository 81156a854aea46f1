// A behaviour's `send` goes to the machine that mounts it, and its waits end with the mounting state.
message Ring(n: int)

behaviour Alarm(period: float) {
    on enter {
        for n in 1..=9 {
            wait period
            send Ring(n)
        }
    }
}

machine Sleeper {
    on Ring(n) { print("{time.frame}: ring {n}") }
    state Asleep {
        use Alarm(period: 0.5)
        -> Awake on Ring(n) when n == 2
    }
    state Awake {}
}

fn main() {
    let sleeper = spawn Sleeper()
    tick(0.5, 5)
    print(sleeper.states())
}
