// A local is unset after a loop that may not run, in the `else` of its `if let`, and before its `sequence` branch.
fn after_loop(rooms: [string]) {
    for room in rooms { print(room) }
    print($room) // expect: error maybe-unset
}

fn in_else(maybe: int?) {
    if let coins = maybe { print(coins) } else { print($coins) } // expect: error maybe-unset
}

fn in_branches() {
    sequence {
        let early = 1
        print($late) // expect: error maybe-unset
    } then {
        let late = 2
        print($early + late)
    }
}

fn main() {
    after_loop([])
    in_else(none)
    in_branches()
}
