// Every comparison with NaN is false but `!=`, as a value and as a condition.
fn compare(a: float, b: float) {
    print("{a < b} {a <= b} {a > b} {a >= b} {a == b} {a != b}")
    if a < b { print("less") } else { print("not less") }
    if not a >= b { print("not at least") }
    while a <= b { return }
    print("not at most")
}

fn main() {
    compare(INF - INF, 1)
    print((0.1 + 0.2) + 0.3 == 0.1 + (0.2 + 0.3))
    print(0.0 == -0.0)
}
