// A cycle of data links among pulled nodes is an error.
fn main() {
    wire echo = $echo + 1 // expect: error
    print(echo)
}
