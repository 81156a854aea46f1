// A function that waits, itself or through another, is called as a statement or a whole value, where waits are allowed.
fn pause() -> int {
    wait 1
    return 1
}

fn relay() { pause() }

machine Guard {
    var naps = 0
    var first = pause() // expect: error

    on enter {
        relay()
        let one = pause()
        naps = pause()
        print(one + pause()) // expect: error
        if pause() > 0 { print(naps) } // expect: error
    }
    on update { relay() } // expect: error

    state Patrol { -> Rest when pause() > 0 } // expect: error
    state Rest {}
}

fn main() {
    spawn Guard()
    relay() // expect: error
}
