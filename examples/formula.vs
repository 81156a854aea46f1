var x = 1.5
var y = 4
var z = 0.0

fn main() {
    z = (x^3 + y + 1) * 2
    print(z)
}
