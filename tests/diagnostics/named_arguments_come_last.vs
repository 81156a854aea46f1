// Named arguments follow positional ones.
fn heal(hp: int, by: int = 10) -> int { return hp + by }

fn main() {
    print(heal(1, by: 2))
    print(heal(by: 2, 1)) // expect: error
}
