// A function with a result can't reach its end after a loop, a `match` that misses cases, or `goto _`.
enum Mood { Calm, Angry }

fn first(xs: [int]) -> int { for x in xs { return x } } // expect: error
fn named(n: int) -> string { match n { 1 => { return "one" } } } // expect: error
fn stops(early: bool) -> int { if early { goto _ }; return 1 } // expect: error
fn covered(mood: Mood) -> int { match mood { Mood.Calm => { return 1 }  Mood.Angry => { return 2 } } }
fn pending() -> int { sequence { goto _ } then { return 1 } }

fn main() { print(covered(Mood.Calm) + pending()) }
