// `float` converts to `int` toward zero; NaN or a number out of range is an error, and `none` under `as?`.
// exit: 1
fn main() {
    for x in [2.9, -0.9, 1e18, 1e19, -1e19, INF, INF - INF] { print(x as? int) }
    let far = 1e19
    print(far as int)
}
