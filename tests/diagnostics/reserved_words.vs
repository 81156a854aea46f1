// A reserved word is no name, and the parser reports each such fault in a file.
fn first() {
    let match = 1 // expect: error
}

fn second() {
    var spawn = 2 // expect: error
}

fn main() {
    let state = 3
    print(state)
}
