// A machine gets at most 1,024 of its own messages in a frame, and the rest in later ones.
message Echo

machine Cave {
    var echoes = 0
    at 0.5 { send Echo }
    on Echo {
        echoes += 1
        if echoes < 1500 { send Echo }
    }
}

fn main() {
    let cave = spawn Cave()
    for _ in 0..3 {
        tick(0.5)
        print("{cave.echoes} {cave.failed}")
    }
}
