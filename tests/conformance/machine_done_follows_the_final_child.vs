// `done` is true only while a final child is active, and a final state below the root doesn't finish the machine.
message Redo

machine Cook {
    state Meal {
        on update { print("{time.frame}: {done}") }
        -> Boil on Redo
        state Boil { -> Served after 1 }
        final state Served {}
    }
}

fn main() {
    let cook = spawn Cook()
    tick(0.5, 3)
    send Redo to cook
    tick(0.5)
    print(cook.finished)
}
