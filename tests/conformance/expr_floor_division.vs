// `div` and `%` round toward minus infinity for every sign, with constants and variables alike; on floats they give `float`.
fn main() {
    for a in [7, -7, -8] {
        for b in [2, -2] { print("{a div b} {a % b}") }
        print("{a div 4} {a % 4} {a div -4} {a % -4}")
    }
    let span = 7.5
    print("{span div 2} {-span div 2} {span % 2} {7 div 2.0}")
}
