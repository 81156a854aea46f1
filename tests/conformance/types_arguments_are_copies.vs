// An argument keeps the value that it had when it was evaluated, whatever changes the variable afterwards.
var bag = [1]

fn fill() -> int {
    bag.push(bag.len() + 1)
    return 0
}

fn show(items: [int], unused: int) {
    bag[0] += 100
    print(items)
}

fn current() -> [int] { return bag }

fn main() {
    show(bag, fill())
    print(bag)
    var taken = current()
    taken.clear()
    print(bag + [fill()] + bag)
}
