// Every integer overflow, division by zero and shift count outside 0..=63 is a run-time error.
// exit: 1
const MAX = 9_223_372_036_854_775_807

machine Sum(op: string, a: int, b: int) {
    on enter {
        match op {
            "-" => { print(a - b) }
            "*" => { print(a * b) }
            "^" => { print(a^b) }
            "square" => { print(a^2) }
            "negate" => { print(-a) }
            "abs" => { print(abs(a)) }
            "div" => { print(a div b) }
            "%" => { print(a % b) }
            "<<" => { print(a << b) }
            else => { print(a >> b) }
        }
    }
}

fn attempt(op: string, a: int, b: int) {
    let sum = spawn Sum(op: op, a: a, b: b)
    if sum.failed { print("{op} fails") }
}

fn main() {
    let lowest = -MAX - 1
    attempt("-", lowest, 1)
    attempt("*", MAX, 2)
    attempt("^", 2, 63)
    attempt("square", 4_000_000_000, 0)
    attempt("negate", lowest, 0)
    attempt("abs", lowest, 0)
    attempt("div", lowest, -1)
    attempt("div", 1, 0)
    attempt("%", 1, 0)
    attempt("%", lowest, -1)
    attempt("<<", 1, 64)
    attempt(">>", 1, -1)
    attempt("<<", 3, 63)
    attempt(">>", lowest, 63)
    print(wrapping_mul(MAX, 2))
}
