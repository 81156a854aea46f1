// A range may be empty or end at the largest `int`, and each bound is a whole expression.
const MAX = 9_223_372_036_854_775_807

fn main() {
    for i in 3..3 { print("never {i}") }
    for i in 3..=2 { print("never {i}") }
    for i in 3..=3 { print(i) }
    let n = 2
    for i in n - 4..n * 1 - 2 { print(i) }
    for i in MAX - 1..=MAX { print(MAX - i) }
    var from = 0
    for i in from..2 {
        from += 10
        print(i)
    }
}
