// Tail calls between functions use no stack, and their arguments are all evaluated before any parameter changes.
fn even(n: int) -> bool {
    if n == 0 { return true }
    return odd(n - 1, "spare")
}

fn odd(n: int, spare: string) -> bool {
    if n == 0 { return spare == "" }
    return even(n - 1)
}

fn juggle(left: [int], right: [int], throws: int) -> [int] {
    if throws == 0 { return left + right }
    return juggle(right, left, throws - 1)
}

fn main() {
    print("{even(100_000)} {even(100_001)}")
    print(juggle([1], [2], 50_001))
}
