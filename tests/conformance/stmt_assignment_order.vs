// An assignment evaluates its target's indices once, then the old value, then the right side, and stores last.
var scores = [10, 20]
var total = 1

fn pick(i: int) -> int {
    print("pick {i}")
    return i
}

fn bonus() -> int {
    print("bonus")
    scores = [100, 200, 300]
    total = 50
    return 5
}

fn step(ref i: int) -> int {
    i += 1
    return 7
}

fn main() {
    scores[pick(1)] += bonus()
    print(scores)
    total = 1
    total += bonus()
    print(total)
    scores = [0]
    scores[pick(2)] = bonus()
    print(scores)

    var grid = [[0, 0], [0, 0]]
    grid[pick(1)][pick(0)] -= pick(3)
    var i = 0
    grid[i][i] = step(ref i)
    print("{grid} {i}")
}
