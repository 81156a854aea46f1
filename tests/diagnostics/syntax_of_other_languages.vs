// `&&`, `||`, `!` and `++` are not Versa; each is reported, and the functions after it are still read.
fn both(a: bool, b: bool) {
    print(a && b) // expect: error
}

fn either(a: bool, b: bool) {
    print(a || b) // expect: error
}

fn neither(a: bool) {
    print(!a) // expect: error
}

fn main() {
    var n = 0
    print(n++) // expect: error
}
