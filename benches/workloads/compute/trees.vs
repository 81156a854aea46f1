const SIZE = 1000
// Splits SIZE dungeons into rooms, then searches each: a recursive struct built, walked and let go.

const WIDTH = 65536
const VISITS = 1000

/// A room, or a wall at `at` with an area on each side.
struct Area { at: int, low: Area?, high: Area? }

var seed = 90210

fn divide(from: int, to: int) -> Area {
    if to - from < 32 { return Area(at: to - from, low: none, high: none) }
    seed = seed * 48271 % 2147483647
    let wall = from + 8 + seed % (to - from - 16)
    return Area(at: wall, low: divide(from, wall), high: divide(wall, to))
}

fn size(area: Area) -> int {
    var total = 1
    if let low = area.low { total += size(low) }
    if let high = area.high { total += size(high) }
    return total
}

fn room_width(area: Area, x: int) -> int {
    let side = if x < area.at { area.low } else { area.high }
    if let inner = side { return room_width(inner, x) }
    return area.at
}

fn main() {
    var areas = 0
    var widths = 0
    for _ in 0..SIZE {
        let dungeon = divide(0, WIDTH)
        areas += size(dungeon)
        for i in 0..VISITS { widths += room_width(dungeon, i * 40503 % WIDTH) }
    }
    print("areas {areas} widths {widths}")
}
