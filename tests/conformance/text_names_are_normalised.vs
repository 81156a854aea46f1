// Names are equal after NFC: this variable is declared with a precomposed letter, and changed with a combining accent.
fn main() {
    var café = 1
    café += 1
    print(café)
}
