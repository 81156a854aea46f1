// A behaviour is mounted, not spawned; it sees nothing of its machine, and its transitions stay inside it.
behaviour Watch(range: float) {
    on update { print(hp) } // expect: error
    state Looking { -> Rest after range } // expect: error
}

machine Door {}

machine Guard {
    var hp = 100
    state Patrol {
        use Watch(range: 2)
        use Watch() // expect: error
        use Door() // expect: error
        -> Looking after 1 // expect: error
        -> Rest after 2
    }
    state Rest {}
}

fn main() {
    spawn Guard()
    spawn Watch(range: 1) // expect: error
}
