// `break` and `continue` drop the `sequence` branches pending inside their loop, and none outside it.
fn main() {
    sequence {
        for i in 0..4 {
            sequence {
                print("{i} first")
                if i == 0 { continue }
                if i == 2 { break }
            } then {
                print("{i} second")
            }
        }
        print("after the loop")
    } then {
        print("outer second")
    }
}
