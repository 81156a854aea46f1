// A `ref` is copied back on every way out, through recursion, and when the call is returned.
struct Tree { value: int, children: [Tree] }

fn number(ref tree: Tree, ref next: int) {
    tree.value = next
    next += 1
    for i in 0..tree.children.len() { number(ref tree.children[i], ref next) }
}

fn take(ref stock: int, wanted: int) -> bool {
    for _ in 0..wanted {
        if stock == 0 { return false }
        stock -= 1
    }
    return true
}

fn take_two(ref stock: int) -> bool { return take(ref stock, 2) }

fn main() {
    let leaf = Tree(value: 0, children: [])
    var tree = Tree(value: 0, children: [Tree(value: 0, children: [leaf]), leaf])
    var next = 1
    number(ref tree, ref next)
    print("{tree.children[0].children[0].value} {tree.children[1].value} {leaf.value} {next}")
    var stock = 3
    print("{stock} {take_two(ref stock)} {stock} {take_two(ref stock)} {stock}")
}
