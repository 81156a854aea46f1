// A `return` gives exactly the function's results, and a `let` takes exactly a call's.
fn share(coins: int) -> (each: int, left: int) { return (coins div 2, coins % 2) }
fn greet() { print("hello") }
fn bare() -> int { return } // expect: error
fn spare() { return 1 } // expect: error
fn short() -> (a: int, b: int) { return 1 } // expect: error
fn wrong() -> int { return [1] } // expect: error no-conversion

fn main() {
    let (each, left) = share(5)
    print(each + left)
    let (a, b, c) = share(5) // expect: error
    print(greet()) // expect: error
}
