// A state's `var`, `const` and `fn` are seen in the states inside, and `time.local` is that of the state where code is written.
machine Clock(start: int = 10) {
    var first = start + 1
    fn age() -> float { return time.local }

    state Day {
        const HOURS = 12
        var second = first + HOURS
        fn daylight() -> float { return time.local }

        state Morning { -> Noon after 0.5 }
        state Noon {
            var third = second + 1
            at 0.25 { print("{third} {age()} {daylight()} {time.local} {time.global}") }
        }
    }
    initial state Night { -> Day after 1 }
}

fn main() {
    tick(0.25, 3)
    spawn Clock()
    tick(0.25, 8)
}
