// Two paths into one variable count as two `ref`s to it, and `ref` goes only to a `ref` parameter.
struct Purse { gold: int, silver: int }

fn swap(ref a: int, ref b: int) {
    let held = a
    a = b
    b = held
}

fn show(n: int) { print(n) }

fn main() {
    var purse = Purse(gold: 1, silver: 2)
    var xs = [1, 2]
    swap(ref purse.gold, ref purse.silver) // expect: error
    swap(ref xs[0], ref xs[1]) // expect: error
    swap(ref purse.gold, ref xs[1])
    show(ref purse.gold) // expect: error
}
