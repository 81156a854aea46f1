// A struct is built with its own fields, each once, and with all that have no default.
struct Body { pos: vec3, mass: float = 1.0 }
enum Mood { Calm }

fn main() {
    let here = vec3(0, 0, 0)
    print(Body(pos: here))
    print(Body(mass: 2.0)) // expect: error
    print(Body(pos: here, spin: 1)) // expect: error
    print(Body(pos: here, pos: here)) // expect: error
    print(Body(pos: true)) // expect: error no-conversion
    print(Body(pos: here).spin) // expect: error
    print(Mood.Angry) // expect: error
}
