// No entries of the table chain, but for wrapping into `T?`, and containers don't convert.
enum Rank { Bronze }

fn weigh(kilos: float) { print(kilos) }
fn weigh_all(kilos: [float]) { print(kilos) }
fn offer(coins: int?) { print(coins) }

fn trade(rank: Rank, maybe: int?, counts: [int], price: float, typed: string) {
    weigh(rank) // expect: error no-conversion
    weigh(maybe) // expect: error no-conversion
    weigh_all(counts) // expect: error no-conversion
    weigh_all([1, 2])
    offer(rank)
    offer(price) // expect: warning lossy-conversion
    offer(typed) // expect: warning fallible-conversion
    print(counts as string) // expect: error no-conversion
    print(counts as? int) // expect: error no-conversion
}

fn main() { trade(Rank.Bronze, 1, [1], 1.5, "1") }
