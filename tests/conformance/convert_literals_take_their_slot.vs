// List and map literals take their element types from their slot, at any depth.
struct Level { heights: [[float]], loot: {string: any}, spots: [vec3?] }

fn weights() -> {string: float} { return {"axe": 3} }

fn main() {
    let n = 2
    print(Level(heights: [[1, n], []], loot: {"gold": n}, spots: [vec2(1, n), none]))
    print(weights())
    var speeds = [0.5]
    speeds = [n]
    speeds.push(n + 1)
    speeds[0] += 1
    print(speeds)
}
