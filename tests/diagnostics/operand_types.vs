// Each operator takes only its own types, and a condition only `bool`.
fn mix(n: int, x: float, text: string, v: vec3, xs: [int], loot: any) {
    print(v * x + v / n)
    print(v + x) // expect: error
    print(v + vec2(1, 2)) // expect: error
    print(x << 1) // expect: error
    print(~x) // expect: error
    print(-text) // expect: error
    print(text == n) // expect: error
    print(xs + n) // expect: error
    print(v < v) // expect: error
    print(n and true) // expect: error
    print(loot + 1) // expect: error
    print(n in n) // expect: error
    while text { print(n) } // expect: error
}

fn main() { mix(1, 1.5, "a", vec3(0, 0, 0), [1], 1) }
