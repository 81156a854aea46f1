const SIZE = 100
// Grows SIZE caves by a cellular automaton and floods each: a grid that is a list of lists, and a queue.

const SIDE = 128
const ROUNDS = 12

var seed = 1066

fn walls_around(grid: [[int]], x: int, y: int) -> int {
    var walls = 0
    for dy in -1..=1 {
        for dx in -1..=1 { walls += grid[y + dy][x + dx] }
    }
    return walls
}

fn smooth(grid: [[int]]) -> [[int]] {
    var next = repeat(repeat(1, SIDE), SIDE)
    for y in 1..SIDE - 1 {
        for x in 1..SIDE - 1 { next[y][x] = if walls_around(grid, x, y) >= 5 { 1 } else { 0 } }
    }
    return next
}

fn flood(ref grid: [[int]], x: int, y: int) -> int {
    var queue = [y * SIDE + x]
    grid[y][x] = 2
    var done = 0
    while done < queue.len() {
        let cell = queue[done]
        done += 1
        for step in [1, -1, SIDE, -SIDE] {
            let beside = cell + step
            if grid[beside div SIDE][beside % SIDE] == 0 {
                grid[beside div SIDE][beside % SIDE] = 2
                queue.push(beside)
            }
        }
    }
    return done
}

fn main() {
    var rooms = 0
    var largest = 0
    for _ in 0..SIZE {
        var grid = repeat(repeat(1, SIDE), SIDE)
        for y in 1..SIDE - 1 {
            for x in 1..SIDE - 1 {
                seed = seed * 48271 % 2147483647
                grid[y][x] = if seed % 100 < 48 { 1 } else { 0 }
            }
        }
        for _ in 0..ROUNDS { grid = smooth(grid) }
        for y in 0..SIDE {
            for x in 0..SIDE {
                if grid[y][x] == 0 {
                    rooms += 1
                    largest = max(largest, flood(ref grid, x, y))
                }
            }
        }
    }
    print("rooms {rooms} largest {largest}")
}
