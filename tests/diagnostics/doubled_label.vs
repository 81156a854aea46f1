// A doubled label is reported at the second; each function has its own labels.
fn rest() {
    label again:
    print("rests")
}

fn main() {
    label again:
    rest()
    label again: // expect: error
    rest()
}
