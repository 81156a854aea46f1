// A wire reads the variables that its names meant where it was written, anew at each use and only when needed.
var rolls = 0

fn roll() -> int {
    rolls += 1
    return rolls
}

fn main() {
    var hp = 3
    wire alive = hp > 0
    while alive { hp -= 1 }
    print(hp)
    if true {
        let hp = 50
        print("{hp} {alive}")
    }
    wire die = roll()
    wire pair = die * 10 + die
    print(alive and pair > 0)
    print("{pair} {pair} {rolls}")
}
