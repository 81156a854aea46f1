// Each entry of the mounting state reads the arguments anew and starts the behaviour's variables, states and clock again.
behaviour Blink(period: float) {
    var blinks = 0
    on exit { print("{time.frame}: {blinks} blinks of {period} in {time.local}") }
    state Open { -> Shut after period { blinks += 1 } }
    state Shut { -> Open after period }
}

machine Owl {
    var period = 0.5
    state Watch {
        use Blink(period: period)
        on enter { period /= 2 }
        -> Watch after 1.125
    }
}

fn main() {
    spawn Owl()
    tick(0.125, 18)
}
