// A callee that can reach the variable sees its old value, and the copy back on return overwrites what it stored there.
var bag = [1]

fn peek() { print("bag {bag}") }

fn fill(ref items: [int]) {
    items.push(2)
    peek()
    bag.push(99)
    print("items {items}")
}

fn append(ref items: [int], more: [int]) {
    for item in more { items.push(item) }
    print("more {more}")
}

fn swap(ref a: [int], ref b: [int]) {
    let held = a
    a = b
    b = held
}

fn main() {
    fill(ref bag)
    peek()
    var mine = [5]
    append(ref mine, mine)
    swap(ref mine, ref bag)
    print("{mine} {bag}")
}
