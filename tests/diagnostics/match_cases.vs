// `match` takes constants of its value's type, which is `int`, `string`, `bool` or an enum.
enum Mood { Calm }
enum Rank { Bronze }

fn judge(n: int, limit: int, x: float, mood: Mood) {
    match n { limit => { print("at the limit") }  else => {} } // expect: error
    match x { 1.5 => { print("half") }  else => {} } // expect: error
    match mood { Rank.Bronze => { print("bronze") }  else => {} } // expect: error
    match n { 1, -1 => { print("one") } }
}

fn main() { judge(1, 2, 1.5, Mood.Calm) }
