// A method that changes its receiver, and `ref`, need something that can be changed.
const PRIMES = [2, 3]

fn deck() -> [int] { return [1] }
fn bump(ref n: int) { n += 1 }

fn shuffle(cards: [int], maybe: [int]?) {
    cards.reverse() // expect: error
    PRIMES.push(5) // expect: error
    PRIMES[0] = 1 // expect: error
    deck().clear() // expect: error
    for i in 0..3 { bump(ref i) } // expect: error
    if let held = maybe { held.sort() } // expect: error
    wire size = cards.len()
    size = 2 // expect: error
    print(cards.slice(0, size))
}

fn main() { shuffle([1], none) }
