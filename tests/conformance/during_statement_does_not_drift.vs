// A `during` statement after a timed wait counts from that deadline, and the next wait from its end.
machine Door {
    on enter {
        wait 0.75
        during t in 0..1 { print("{time.global}: {t}") }
        wait 0.75
        print("{time.global}: shut")
    }
}

fn main() {
    spawn Door()
    tick(0.5, 7)
}
