// A variable with no value starts at its type's zero, anew each time that its declaration runs.
var scores: {string: int}

fn main() {
    var lit: bool
    var speed: float
    var path: [vec3]
    var target: vec3?
    print("{lit} {speed} {path} {target} {scores}")
    for round in 0..2 {
        var hits: [int]
        var total: int
        hits.push(round)
        total += 1
        print("{hits} {total}")
    }
}
