// A map is keyed by `int`, `string`, `bool`, an enum or a handle.
enum Slot { Head }
struct Cell { x: int }
machine Rat {}

fn fine(a: {int: int}, b: {bool: int}, c: {Slot: int}, d: {Entity: int}, e: {Rat: int}) {}
fn by_struct(m: {Cell: int}) {} // expect: error
fn by_list(m: {[int]: int}) {} // expect: error
fn by_vector(m: {vec2: int}) {} // expect: error

fn main() {
    print({1.5: "near"}) // expect: error
}
