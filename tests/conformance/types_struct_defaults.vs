// A field's default is evaluated for each struct that leaves the field out, and named arguments run as written.
var next_id = 0

fn fresh() -> int {
    next_id += 1
    return next_id
}

struct Unit { team: int, id: int = fresh(), tags: [string] = [] }

fn main() {
    var first = Unit(team: 1)
    first.tags.push("boss")
    print(first)
    print(Unit(team: 2))
    print(Unit(id: fresh(), team: fresh()))
    print(next_id)
}
