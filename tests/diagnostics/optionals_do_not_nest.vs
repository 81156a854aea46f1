// There is no optional of an optional.
fn find(rolls: [int?]?) { print(rolls) }
fn search(roll: int??) {} // expect: error

fn main() { find(none) }
