// The operations that `vec2` and `vec3` have instructions for give the bits that the library gives for a `vec4`.

fn of_vec4(a: vec4, b: vec4, t: float) -> string {
    let vectors = [a + b, a - b, a * b, -a, a * t, t * a, a / t, a.normalize(), a.lerp(b, t), a.move_toward(b, t)]
    var text = "{[a.dot(b), a.length(), a.length_squared(), a.distance(b), a.distance_squared(b)]}"
    for v in vectors { text += " {v.x} {v.y}" }
    return text
}

fn of_vec3(a: vec3, b: vec3, t: float) -> string {
    let vectors = [a + b, a - b, a * b, -a, a * t, t * a, a / t, a.normalize(), a.lerp(b, t), a.move_toward(b, t)]
    var text = "{[a.dot(b), a.length(), a.length_squared(), a.distance(b), a.distance_squared(b)]}"
    for v in vectors { text += " {v.x} {v.y}" }
    return text
}

fn of_vec2(a: vec2, b: vec2, t: float) -> string {
    let vectors = [a + b, a - b, a * b, -a, a * t, t * a, a / t, a.normalize(), a.lerp(b, t), a.move_toward(b, t)]
    var text = "{[a.dot(b), a.length(), a.length_squared(), a.distance(b), a.distance_squared(b)]}"
    for v in vectors { text += " {v.x} {v.y}" }
    return text
}

fn main() {
    let points = [vec3(0, 0, 0), vec3(0.1, 0.7, -0.3), vec3(1e200, 3, 0), vec3(1e-200, 0, 0), vec3(0.0 / 0.0, 1, 2)]
    var differences = 0
    for a in points {
        for b in points {
            for t in [0.0, 0.3, 1.0, -2.0, 0.0 / 0.0] {
                if of_vec3(a, b, t) != of_vec4(a.extend(0), b.extend(0), t) { differences += 1 }
                let flat = of_vec4(vec4(a.x, a.y, 0, 0), vec4(b.x, b.y, 0, 0), t)
                if of_vec2(a.truncate(), b.truncate(), t) != flat { differences += 1 }
            }
        }
    }
    print("{differences} differ")
    for x in [-1.0, 0.25, 2.0, 0.0 / 0.0] { print("{clamp(x, 0.0, 0.5)} {lerp(2.0, 4.0, x)}") }
    for v in [vec3(1, 2, 3)] { print(v.cross(vec3(-4, 5, 7))) }
}
