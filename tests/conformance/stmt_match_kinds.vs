// `match` takes `int`, `bool` and named constants, reads its value once, and needs no `return` after covering every case.
enum Mood { Calm, Angry }
const BOSS = 100

fn level(n: int) -> int {
    print("level {n}")
    return n
}

fn speed(mood: Mood) -> int {
    match mood {
        Mood.Calm => { return 1 }
        Mood.Angry => { return 3 }
    }
}

fn answer(yes: bool) -> string {
    match yes {
        true => { return "aye" }
        false => { return "nay" }
    }
}

fn main() {
    for n in [-1, 2, 100, 7] {
        match level(n) {
            -1 => { print("cellar") }
            1, 2, 3 => { print("easy") }
            BOSS => { print("boss") }
        }
    }
    print("{speed(Mood.Angry)} {answer(false)}")
}
