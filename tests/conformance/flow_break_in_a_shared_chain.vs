// `break` and `continue` may stand outside a loop's text, and act on whichever loop is running.
fn main() {
    var n = 0
    for i in 0..9 {
        n = i
        visit judge
    }
    print("first loop over")
    for x in [1, 7, 2, 8] {
        n = x
        visit judge
    }
    print("second loop over")
    return
    label judge:
    if n == 1 { continue }
    if n == 2 { break }
    print(n)
}
