// A returned call whose result converts is no tail call, so it counts toward the depth limit.
// exit: 1
fn as_float(n: int) -> float { return as_int(n) }

fn as_int(n: int) -> int {
    if n == 0 { return 7 }
    return as_float(n - 1) as int
}

fn main() {
    print(as_float(100))
    print(as_float(20_000))
}
