// Every fault in a `loose` chain is only a warning.
fn pay(coins: int) { print(coins) }

fn main() {
    let lives = 3
    loose {
        pay(gold) // expect: warning
        pay([lives]) // expect: warning no-conversion
        lives = 4 // expect: warning
    }
    pay(lives)
}
