// `+= -= *= /= %=` work on any path, and a `let` keeps the value that a variable had.
struct Body { pos: vec3, name: string }

fn main() {
    var n = 7
    let before = n
    n += 3
    n *= 2
    n -= 21
    n %= 4
    print("{before} {n}")
    var bodies = {"moon": [Body(pos: vec3(1, 2, 3), name: "Io")]}
    bodies["moon"][0].pos.x += 1
    bodies["moon"][0].pos /= 2
    bodies["moon"][0].name += "!"
    print(bodies)
}
