// `^` gives `int` for two `int`s, where a negative exponent is a run-time error.
// exit: 1
fn power(base: int, exponent: int) -> int { return base^exponent }

fn main() {
    print("{power(2, 62)} {power(0, 0)} {power(-3, 3)} {power(-1, 1_000_000_001)}")
    print("{2.0^3} {4^0.5} {(-2)^2} {-2.0^2}")
    print(power(2, -1))
}
