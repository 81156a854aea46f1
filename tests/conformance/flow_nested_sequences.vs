// What follows a `sequence` follows its last branch, and a value set in one branch is there for the next.
fn main() {
    sequence {
        sequence { print("a") } then { print("b") }
        let key = "brass"
        print("c")
    } then {
    } then {
        sequence { print("d") } then { print($key) }
    }
    print("e")
}
