// `none` differs from every value of the type, zeros and empty ones too, and optionals don't nest.
struct Spot { at: vec2 }

fn main() {
    let count: int? = 0
    let lowest: int? = -9_223_372_036_854_775_807 - 1
    let ratio: float? = INF - INF
    let lit: bool? = false
    let name: string? = ""
    let path: [int]? = []
    let spot: Spot? = Spot(at: vec2(0, 0))
    print("{count ?? 1} {lowest ?? 1} {ratio ?? 1.0} {lit ?? true} [{name ?? "x"}] {path ?? [1]} {spot?.at}")

    let rolls: [int?] = [1, none]
    print(rolls)
    print("{rolls.get(0)} {rolls.get(1)} {rolls.get(2)} {rolls.get(1) ?? 7}")
}
