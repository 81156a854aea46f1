// A hole in a string is checked like any other expression.
fn main() {
    let hp = 3
    print("hp {hq}") // expect: error
    print("hp {hp + true}") // expect: error
    print("hp {{hq}} {hp}")
}
