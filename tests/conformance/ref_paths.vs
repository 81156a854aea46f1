// `ref` takes a path, whose indices are evaluated once, and a `ref` parameter can be passed on.
struct Team { items: [int], banner: vec3 }

var picks = 0

fn pick() -> int {
    picks += 1
    return picks - 1
}

fn double(ref n: int) { n *= 2 }
fn raise(ref height: float) { height += 1.5 }

fn grow(ref xs: [int]) {
    xs.push(3)
    double(ref xs[xs.len() - 1])
}

fn main() {
    var teams = repeat(Team(items: [], banner: vec3(0, 0, 0)), 2)
    let before = teams
    grow(ref teams[pick()].items)
    raise(ref teams[pick()].banner.y)
    print("{teams} after {picks}")
    print(before[0].items)

    var stock = {"rope": [1]}
    grow(ref stock["rope"])
    print(stock)
}
