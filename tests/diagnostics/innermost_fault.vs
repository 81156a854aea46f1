// A fault is reported once, at the innermost faulty expression.
fn main() {
    let total = max(
        1,
        2 * (
            3 + missing // expect: error
        ),
    )
    print(total + 1)
}
