// An index out of range and a missing map key are run-time errors, for reading and for changing.
// exit: 1
machine Probe(what: string, at: int) {
    var xs = [10, 20]
    var prices = {1: 5}

    on enter {
        match what {
            "read" => { print(xs[at]) }
            "write" => { xs[at] = 0 }
            "remove" => { xs.remove(at) }
            "key" => { print(prices[at]) }
            else => { prices[at] += 1 }
        }
    }
}

fn main() {
    for what in ["read", "write", "remove", "key", "add"] {
        var failed: [bool]
        for at in [-1, 1, 2] { failed.push((spawn Probe(what: what, at: at)).failed) }
        print("{what} {failed}")
    }
}
