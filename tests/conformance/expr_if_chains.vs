// An `if` expression may go on with `else if`, and may stand wherever an operand does.
fn rank(score: int) -> string {
    return if score > 90 { "gold" } else if score > 50 { "silver" } else { "none" }
}

fn main() {
    print([rank(95), rank(60), rank(1)])
    var hp = 4
    hp = 1 + if hp > 3 { hp * 2 } else { 0 }
    print(hp)
    var ready = true
    ready = hp > 100 or not ready
    print(ready)
    let target: int? = if hp > 5 { hp } else { none }
    print(target)
}
