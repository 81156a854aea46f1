// Maps are keyed by `int`, `string`, `bool` or an enum, and keep insertion order through changes and removals.
enum Slot { Head, Hand, Foot }

fn main() {
    var by_level = {3: "c", 1: "a", -2: "b", 7: "d"}
    by_level[3] = "C"
    by_level.remove(1)
    print(by_level)
    by_level[1] = "A"
    print(by_level.keys())

    var worn = {Slot.Foot: 2, Slot.Head: 1}
    worn[Slot.Foot] *= 5
    print("{worn} {Slot.Hand in worn}")
    let answers = {true: "yes", false: "no"}
    print(answers[1 > 2])

    var many: {int: int} = {:}
    for i in 0..1000 { many[999 - i] = i }
    for i in 0..997 { many.remove(i + 1) }
    print(many)
}
