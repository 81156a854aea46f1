// A variable is read where it stands in the expression, before a later operand changes it.
var level = 1

fn up() -> int {
    level += 1
    return level
}

fn bump(ref n: int) -> int {
    n += 10
    return n
}

fn describe(a: int, b: int = 0, c: int = 0) { print("{a} {b} {c}") }

fn main() {
    print(level + up() + level)
    print([level, up(), level])
    print({up(): up(), up(): level})
    describe(c: up(), a: up(), b: level)
    var local = 1
    print(local + bump(ref local) + local)
    print(local < bump(ref local))
}
