// A target is looked up among the children of the state where it is written, then its siblings, then outward.
message Go(where: string)

machine Map {
    state Town {
        state Square {
            -> Inn on Go(where) when where == "child"
            state Well {}
            state Inn {}
        }
        state Road {
            on enter { print("{in_state(Road)} {in_state(Town.Road)} {in_state(Inn)}") }
            -> Inn on Go(where) when where == "sibling"
        }
        state Inn { -> Cave on Go(where) when where == "outward" }
        -> Road on Go(where) when where == "road"
    }
    state Inn {}
    state Cave {}
}

fn main() {
    let map = spawn Map()
    for where in ["child", "road", "sibling", "outward"] {
        send Go(where) to map
        tick(0.5)
        print(map.states())
    }
}
