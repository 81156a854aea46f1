// Past 64 steps a machine skips the rest of the frame and keeps its undelivered messages.
message Spin
message Note

machine Top {
    var turns = 0
    on Note { print("{time.frame}: note after {turns}") }
    on update { print("{time.frame}: update") }

    state Still { -> Spinning on Spin }
    state Spinning { -> Spinning when turns < 100 { turns += 1 } }
}

fn main() {
    let top = spawn Top()
    send Spin to top
    send Note to top
    tick(0.5)
    print(top.turns < 100)
    top.turns = 100
    tick(0.5)
    print(top.failed)
}
