// Two statements on a line need a `;`, and a line that starts with a binary operator doesn't continue the one before.
fn crowded() {
    print(1) print(2) // expect: error
}

fn main() {
    let total = 1
        * 2 // expect: error
    print(total); print(total)
}
