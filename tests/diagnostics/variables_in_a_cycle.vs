// A cycle among file-level variables is an error, through a function too.
var total: int = doubled() // expect: error
var base = 2

fn doubled() -> int { return total * base }

fn main() { print(total) }
