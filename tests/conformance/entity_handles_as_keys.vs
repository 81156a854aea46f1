// Handles compare by identity, and a dead one still works as a map key.
machine Rat {}

fn main() {
    let first = spawn Rat()
    let second = spawn Rat()
    var bounty = {first: 1, second: 2}
    destroy(first)
    let third = spawn Rat()
    bounty[first] += 10
    print("{bounty.values()} {first in bounty} {third in bounty} {first in [second, first]}")
    bounty.remove(first)
    print(bounty.len())
}
