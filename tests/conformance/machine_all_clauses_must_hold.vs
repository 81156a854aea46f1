// A transition is enabled only when its `on`, `after` and `when` all hold; a message that comes too early is lost.
message Knock(times: int)

machine Door {
    state Shut { -> Open on Knock(times) after 1 when times == 3 { print("{time.frame}: opens") } }
    state Open {}
}

fn main() {
    let door = spawn Door()
    send Knock(3) to door
    tick(0.5, 3)
    send Knock(2) to door
    tick(0.5)
    send Knock(3) to door
    tick(0.5)
}
