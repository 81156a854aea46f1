// An `int` literal fits 64 bits, and a string has only the listed escapes.
fn main() {
    print(9_223_372_036_854_775_807)
    print(9_223_372_036_854_775_808) // expect: error
    print(0x1_0000_0000_0000_0000) // expect: error
    print("C:\saves") // expect: error
    print("\u{D800}") // expect: error
    print("\u{110000}") // expect: error
}
