// A newline doesn't end a statement inside a map literal or before `then {`; members are split by commas or newlines.
struct Loot {
    coins: int
    gems: int = 2,
}

enum Door {
    Open
    Shut, Locked,
}

fn main() {
    let prices = {
        "rope": 5,
        "lamp":
            2,
    }
    print(prices)
    sequence {
        print(Loot(
            coins: 1,
        ))
    }
    then {
        print(Door.Locked)
    }
    let hp = 5
    let alive = hp > 0 and
        hp < 10
    print(alive)
    if {"a": 1}.len() == 1 { print("one") }
}
