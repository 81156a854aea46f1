// `any` keeps the exact type of its value: `is` tests for it, and only that type comes back out.
// exit: 1
struct Gem { carats: int }
struct Coin { carats: int }
enum Mood { Calm }

fn main() {
    let things: [any] = [1, 1.0, "1", true, [1], {"a": 1}, Gem(carats: 1), Mood.Calm, vec2(1, 2)]
    print(things)
    for thing in things {
        print("{thing is int} {thing is [int]} {thing is [float]} {thing is Gem} {thing is Coin} {thing is Mood}")
    }
    print("{things[0] as? float} {things[2] as? int} {things[6] as? Gem}")
    print(things[0] as float)
}
