// A literal exponent is plain multiplication, but the base is still evaluated once.
fn roll() -> float {
    print("roll")
    return 1.5
}

fn main() { print(roll()^4) }
