// A literal that is known to fail is an error under `as` too, but not under `as?`.
enum Rank { Bronze }

fn pay(coins: int) { print(coins) }

fn main() {
    print("twelve" as int) // expect: error
    print("twelve" as? int)
    print(7 as Rank) // expect: error
    print(7 as? Rank)
    print(2.5 as int)
    pay(1e30) // expect: error
    pay(none) // expect: error
}
