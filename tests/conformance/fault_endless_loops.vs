// An endless loop, jump or tail call spends the machine's budget, and is an error instead of a hang.
// exit: 1
fn forever(n: int) -> int { return forever(n) }

machine Spinner(how: int) {
    on update {
        if how == 0 { while true {} }
        if how == 1 { print(forever(0)) }
        label again:
        if how == 2 { goto again }
    }
}

fn main() {
    var spinners: [Spinner]
    for how in 0..=3 { spinners.push(spawn Spinner(how: how)) }
    tick(0.5)
    for spinner in spinners { print(spinner.failed) }
}
