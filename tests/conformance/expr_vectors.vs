// Vectors take `+ -` with vectors and `* /` with vectors or numbers, and are values with settable components.
fn main() {
    var a = vec3(1, 2, 3)
    let b = a
    a.x += 1
    a *= 2
    a -= b
    print("{a} {b}")
    print(a * b)
    print(0.5 * b)
    print(-b / 2)
    a = vec3(a.z, a.x + a.y, a.x)
    print(a)
    a = a.cross(b)
    print(a)
    a *= a.x
    print(a)
    print(vec4(1, 2, 3, 4) + vec4(1, 1, 1, 1))
    print(vec2(3, 4).length())
}
