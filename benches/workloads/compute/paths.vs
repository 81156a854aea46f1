const SIZE = 700
// SIZE routes across rough ground, found by A* with a binary heap: a list of structs behind `ref`.

const SIDE = 128
const STEPS = [1, -1, SIDE, -SIDE]

// `rank` holds the estimate and the cell, so no two entries tie.
struct Open { rank: int, cell: int, cost: int }

var seed = 1701
var expanded = 0

fn roll(n: int) -> int {
    seed = seed * 48271 % 2147483647
    return seed % n
}

fn push(ref heap: [Open], entry: Open) {
    var at = heap.len()
    heap.push(entry)
    while at > 0 {
        let above = (at - 1) div 2
        if heap[above].rank <= entry.rank { break }
        heap[at] = heap[above]
        at = above
    }
    heap[at] = entry
}

fn pop(ref heap: [Open]) -> Open {
    let top = heap[0]
    let last = heap.pop() as Open
    let n = heap.len()
    if n == 0 { return top }
    var at = 0
    var below = 1
    while below < n {
        if below + 1 < n and heap[below + 1].rank < heap[below].rank { below += 1 }
        if last.rank <= heap[below].rank { break }
        heap[at] = heap[below]
        at = below
        below = at * 2 + 1
    }
    heap[at] = last
    return top
}

/// The cost of the cheapest route, or 0 if there is none. Ground of cost 0 is a wall.
fn route(ground: [int], from: int, goal: int) -> int {
    let goal_x = goal % SIDE
    let goal_y = goal div SIDE
    var best = repeat(1_000_000, SIDE * SIDE)
    var heap = [Open(rank: 0, cell: from, cost: 0)]
    best[from] = 0
    while not heap.is_empty() {
        let here = pop(ref heap)
        if here.cell == goal { return here.cost }
        if here.cost > best[here.cell] { continue }
        expanded += 1
        for step in STEPS {
            let cell = here.cell + step
            let cost = here.cost + ground[cell]
            if ground[cell] > 0 and cost < best[cell] {
                best[cell] = cost
                let estimate = cost + 2 * (abs(cell % SIDE - goal_x) + abs(cell div SIDE - goal_y))
                push(ref heap, Open(rank: estimate * (SIDE * SIDE) + cell, cell: cell, cost: cost))
            }
        }
    }
    return 0
}

fn free_cell(ground: [int]) -> int {
    let cell = roll(SIDE * SIDE)
    if ground[cell] > 0 { return cell }
    return free_cell(ground)
}

fn main() {
    var ground = repeat(0, SIDE * SIDE)
    for y in 1..SIDE - 1 {
        for x in 1..SIDE - 1 {
            if roll(5) > 0 { ground[y * SIDE + x] = 2 + roll(3) }
        }
    }
    var total = 0
    for _ in 0..SIZE { total += route(ground, free_cell(ground), free_cell(ground)) }
    print("cost {total} expanded {expanded}")
}
