// `break` and `continue` act on the innermost loop, through `match` too; `continue` in `do` goes to the condition.
fn first_even(rows: [[int]]) -> int {
    for row in rows {
        for n in row { if n % 2 == 0 { return n } }
    }
    return -1
}

fn main() {
    for row in 0..3 {
        for column in 0..9 {
            match column {
                0 => { continue }
                2 => { break }
                else => {}
            }
            print("{row},{column}")
        }
        if row == 1 { break }
    }
    var turn = 0
    do {
        turn += 1
        if turn >= 2 { continue }
        print("turn {turn}")
    } while turn < 3
    print("{turn} {first_even([[1], [3, 4, 6]])}")
}
