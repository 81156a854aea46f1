// Numbers may be hexadecimal, binary, grouped or in exponent form, and a range's dots are no decimal point.
fn main() {
    print(0xFF + 0b101 + 1_000)
    print(1e3)
    print(2.5e-1)
    print(1_000.5)
    print(-9_223_372_036_854_775_807 - 1)
    for i in 1..3 { print(i) }
    print(1e-7)
    print(-0.0)
    print(-INF)
}
