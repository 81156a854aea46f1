// Native code divides by a constant by multiplying, which must be exact for every operand.

fn quick(n: int) -> [int] {
    return [n div 3, n % 3, n div 7, n % 1000, n div 2147483647, n % 4294967297, n div INT_MAX, n % (INT_MAX - 1)]
}

fn plain(n: int, by: [int]) -> [int] {
    return [n div by[0], n % by[0], n div by[1], n % by[2], n div by[3], n % by[4], n div by[5], n % by[6]]
}

fn main() {
    let divisors = [3, 7, 1000, 2147483647, 4294967297, INT_MAX, INT_MAX - 1]
    var differences = 0
    for divisor in divisors {
        let top = INT_MAX - INT_MAX % divisor
        for n in [0, 1, divisor - 1, divisor, top - 1, top, INT_MAX - 1, INT_MAX, -1, -divisor, INT_MIN] {
            if quick(n) != plain(n, divisors) { differences += 1 }
        }
    }
    print("{differences} differ")
    print(quick(INT_MAX))
}
