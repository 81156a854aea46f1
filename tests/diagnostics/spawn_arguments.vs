// `spawn` takes a machine's parameters, and needs those that have no default.
machine Guard(post: vec3, speed: float = 2.0) { var hp = 100 }

fn main() {
    let gate = vec3(0, 0, 0)
    spawn Guard(post: gate)
    spawn Guard(speed: 3) // expect: error
    spawn Guard(post: gate, hp: 5) // expect: error
    spawn Guard(post: "gate") // expect: error no-conversion
}
