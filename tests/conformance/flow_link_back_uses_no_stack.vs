// A link back to an earlier node pushes nothing, and a `let` on the way is evaluated at each pass.
fn main() {
    var sum = 0
    var n = 0
    label again:
    let digits = [n % 10]
    sum += digits[0]
    n += 1
    if n < 200_000 { goto again }
    print(sum)
}
