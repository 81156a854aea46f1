// `random()` lies in 0..1, and `random_int` includes both ends.
fn main() {
    var seen: {int: bool} = {:}
    var inside = true
    for _ in 0..1000 {
        seen[random_int(-1, 2)] = true
        let x = random()
        inside = inside and x >= 0 and x < 1
    }
    var faces = seen.keys()
    faces.sort()
    print("{faces} {inside} {random_int(5, 5)}")
}
