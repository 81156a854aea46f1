// No script overflows the native stack: a chain of 200,000 structs is built, walked and let go.
struct Link { value: int, next: Link? }

fn main() {
    var chain: Link? = none
    for value in 0..200_000 { chain = Link(value: value, next: chain) }
    var length = 0
    var at = chain
    while true {
        if let link = at { at = link.next } else { break }
        length += 1
    }
    chain = none
    print("{length} {chain}")
}
