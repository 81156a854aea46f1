// `?.` skips the rest of its chain, arguments and indices included, and flattens an optional result.
struct Chest { items: [string] }

fn slot() -> int {
    print("slot")
    return 0
}

fn search(chest: Chest?) {
    print(chest?.items[slot()].upper())
    print(chest?.items.get(slot() + 1) ?? "nothing")
}

fn main() {
    search(Chest(items: ["key"]))
    search(none)
}
