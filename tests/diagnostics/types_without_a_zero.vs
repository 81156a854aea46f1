// A variable needs a type or a value, and a type with no zero needs a value.
machine Door {}

fn main() {
    var count: int
    var maybe: Door?
    var door: Door // expect: error
    var owner: Entity // expect: error
    var shape: Polygon // expect: error
    print("{count} {maybe == none}")
}
