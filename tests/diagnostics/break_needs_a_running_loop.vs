// `break` and `continue` are errors if any path reaches them with no loop running.
fn bare() {
    continue // expect: error
}

fn always(rooms: [string]) {
    for _ in rooms { visit stop }
    return
    label stop:
    break
}

fn sometimes(rooms: [string]) {
    for _ in rooms { visit stop }
    label stop:
    break // expect: error
}

fn main() {
    bare()
    always([])
    sometimes([])
}
