// File-level variables are set before `main`, each after those that it reads, through functions too.
fn main() { print("{total} {AREA}") }

var total = sum()
const AREA = SIDE * SIDE

fn sum() -> int {
    print("summing")
    return prices[0] + prices[1]
}

var prices = [SIDE, 4]
const SIDE = 3
