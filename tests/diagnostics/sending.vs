// A `send` names a message, gives its fields, and goes to a machine or an entity.
message Hit(damage: int)
struct Blow { damage: int }

machine Guard {
    on Hit(damage, source) { print(damage) } // expect: error
    on Blow { print("ouch") } // expect: error
    on update { print(count(Miss)) } // expect: error
}

fn main() {
    let guard = spawn Guard()
    send Hit(1) to guard
    send Hit to guard // expect: error
    send Hit(1, 2) to guard // expect: error
    send Hit([1]) to guard // expect: error no-conversion
    send Hit(1) to 7 // expect: error
}
