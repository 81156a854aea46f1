//! Random functions over numbers, vectors, structs, lists and strings, many of which fault or wait.

use std::fmt::Write;

use fastrand::Rng;

const PRELUDE: &str = "struct Item { n: int, weight: float, name: string, parts: [int] }
var total = 1
var kept: [int] = [3, 4, 5]
fn bump(ref n: int, by: int) { n += by }
fn dive(n: int, name: string) -> int { if n <= 0 { return name.len() } ; return 1 + dive(n - 1, name) }
";

const PARAMETERS: &str = "a: int, x: float, given: [int], text: string";

const LOCALS: &str = "var i = a\nvar j = 7\nvar f = x\nvar v = vec3(x, 1, 2)\nvar list = given\nvar s = text
var item = Item(n: a, weight: x, name: text, parts: given)\nvar items = [item, item]\nvar maybe: int? = a
var table: {int: string} = {1: text}\n";

/// In each form, a capital after `$` stands for another: an int, a float, a vector, a string, a condition, a call, or
/// a block.
#[rustfmt::skip]
const FORMS: &[(char, &[&str], &[&str])] = &[
    ('I', &["i", "j", "a", "total", "item.n", "0", "1", "2", "3", "-5", "8", "63", "list.len()", "4611686018427387904"],
        &["($I + $I)", "($I - $I)", "($I * $I)", "($I div $I)", "($I % $I)", "($I % 7)", "($I div 4)", "($I % -3)", "($I ^ 2)",
          "min($I, $I)", "max($I, $I)", "abs($I)", "floor($F)", "list[$I % 3]", "kept[$I % 4]", "items[$I % 2].parts[0]",
          "(maybe ?? $I)", "$S.len()", "dive($I % 300, s)", "$K", "$K"]),
    ('F', &["f", "x", "v.y", "item.weight", "0.0", "-0.0", "0.5", "-2.25", "1e308"],
        &["($F + $F)", "($F - $F)", "($F * $F)", "($F / $F)", "($F % $F)", "($I / $I)", "($F ^ 3)", "min($F, $F)", "max($F, $F)",
          "abs($F)", "sqrt($F)", "sin($F)", "$V.length()", "$V.dot($V)", "$V.distance($V)", "items[$I % 2].weight"]),
    ('V', &["v", "vec3.ONE"],
        &["vec3($F, $F, $I)", "($V + $V)", "($V - $V)", "($V * $V)", "($V * $F)", "($V / $F)", "$V.normalize()", "$V.move_toward($V, $F)"]),
    ('S', &["s", "item.name", "\"ab\"", "\"a string that is not short\""], &["\"{$I % 100} and {i}\"", "(table.get($I) ?? text)"]),
    ('C', &["i < j", "f <= x", "maybe == none"],
        &["$I < $I", "$I == $I", "$F < $F", "$F >= $F", "$F != $F", "$S == $S", "not ($C)", "($C and $C)", "($C or $C)"]),
    ('B', &["i = $I % 1000", "j += $I % 10", "f = $F", "v = $V", "v.x += $F", "s = $S", "total = $I % 50", "list.push($I)",
            "list[$I % 3] = $I", "kept[$I % 3] += 1", "item.parts = list", "item.name = $S", "items[$I % 2] = item",
            "items[$I % 2].parts.push($I)", "items[$I % 2].weight = $F", "list = item.parts", "table[$I % 5] = $S", "maybe = $I",
            "maybe = none", "bump(ref i, $I)", "bump(ref list[1], $I)", "print(\"{i} {f} {v} {s} {list}\")", "$W"],
        &["$B\n$B", "$B\n$B\n$B", "if $C {\n$B\n}", "if $C {\n$B\n} else {\n$B\n}", "for k in 0..$I % 6 {\nj += k\n$B\n}",
          "for each in items {\nj += each.parts.len()\n$B\n}", "while j < $I % 40 {\n$B\nif $C { break }\nj += 1\n}",
          "match $I % 5 {\n0 => {\n$B\n}\n1, 3 => {\n$B\n}\nelse => {}\n}", "if let some = maybe {\ni = some\n$B\n}", "if $C { return $I }"]),
];

struct Generator {
    random: Rng,
    /// How many functions there are to call so far.
    functions: u32,
    may_wait: bool,
}

pub fn script(seed: u64) -> String {
    let mut it = Generator { random: Rng::with_seed(seed), functions: 0, may_wait: false };
    let mut out = PRELUDE.to_string();
    for name in ["f0", "f1", "f2", "slow"] {
        it.may_wait = name == "slow";
        let body = it.expand("$B\n$B\n$B\nprint(\"{j} {item} {items} {table}\")\nreturn $I", 3);
        _ = writeln!(out, "fn {name}({PARAMETERS}) -> int {{\n{LOCALS}{body}\n}}");
        it.functions += 1;
    }
    out + "machine M(n: int) {
on enter {
let first = slow(n, n / 4, [n, 2, 3], \"the machine that is {n}\")
let second = slow(1, 2.0, kept, \"b\")
print([first, second])
}
on update { print(f2(n + time.frame, time.global, kept, \"text\")) }
}
fn main() { for n in -1..4 { spawn M(n) }; tick(0.25, 4); print(\"{total} {kept}\") }\n"
}

impl Generator {
    fn expand(&mut self, form: &str, depth: u32) -> String {
        let mut parts = form.split('$');
        let start = parts.next().unwrap_or_default().to_string();
        parts.fold(start, |out, part| out + &self.choose(part.as_bytes()[0].into(), depth) + &part[1..])
    }

    fn choose(&mut self, kind: char, depth: u32) -> String {
        let (simple, compound) = match FORMS.iter().find(|form| form.0 == kind) {
            Some(&(_, simple, compound)) => (simple, compound),
            None if kind == 'W' => return if self.may_wait { "wait 0.25" } else { "j += 1" }.into(),
            None if self.functions == 0 => return "j".into(),
            None => {
                let function = self.random.u32(..self.functions);
                return format!("f{function}{}", self.expand("($I % 9, $F, list, $S)", 0));
            }
        };
        if kind == 'B' && self.may_wait && self.random.u8(..6) == 0 {
            return self.choose('W', depth);
        }
        let is_simple = depth == 0 || self.random.u8(..3) == 0;
        let forms = if is_simple { simple } else { compound };
        let form = forms[self.random.usize(..forms.len())];
        self.expand(form, if kind == 'B' && is_simple { 2 } else { depth.saturating_sub(1) })
    }
}
