// Comparing a length with a constant takes no root, and must still turn at the very same point.

fn quick(v: vec2) -> [bool] {
    return [v.length() < 0.1, v.length() <= 0.1, v.length() > 0.1, v.length() >= 0.1, v.length() < -1.0]
}

fn plain(v: vec2, bounds: [float]) -> [bool] {
    let length = v.length()
    return [length < bounds[0], length <= bounds[0], length > bounds[0], length >= bounds[0], length < bounds[1]]
}

fn main() {
    var points = [vec2(0.0 / 0.0, 0), vec2(INF, 0), vec2(0, 0)]
    for x in -3..=3 {
        for y in 0..40 { points.push(vec2(0.1 + x * 1.4e-17, y * 2e-10)) }
    }
    var differences = 0
    var seen: {string: bool} = {:}
    for point in points {
        if quick(point) != plain(point, [0.1, -1.0]) { differences += 1 }
        seen["{quick(point)}"] = true
    }
    print("{differences} differ, of {seen.len()} kinds")
}
