// An error in a condition, an action, an exit handler, a first value or a resumed handler stops just that machine.
// exit: 1
machine Faulty(at: int) {
    fn check(place: int) -> int { return 1 div (place - at) }

    on enter {
        wait 1
        check(4)
    }
    state A {
        on exit { check(1) }
        -> B after 0.5 when check(0) < 9 { check(2) }
    }
    state B {
        var n = check(3)
        at 1 { print("{at} survives with {n}") }
    }
}

fn main() {
    var all: [Faulty]
    for at in 0..=5 { all.push(spawn Faulty(at: at)) }
    tick(0.5, 3)
    for faulty in all { print(faulty.failed) }
}
