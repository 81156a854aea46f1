//! Scripts that read and write the same few places over and over, by every way in, and share them in between. What
//! the optimiser remembers of one statement is mostly put to the test by the next.

use fastrand::Rng;

const DECLARATIONS: &str = "
struct Item { count: int, worth: float, tags: [int] }
struct Node { value: int, next: Node? }
machine Cell(n: int) {
    var items = [1, 2, 3]
    fn add(k: int) -> int { n += k; return n }
    fn age() -> int { return floor(time.global * 8.0) }
    fn poke(other: Cell) { other.n += n % 3; items[1] += other.add(1) % 5 }
}
var shared = [5, 6, 7]
var total = 0
fn sum(xs: [int]) -> int { var s = 0; for x in xs { s += x % 100 }; return s }
fn same(xs: [int]) -> [int] { return xs }
fn first(rows: [[int]], at: int) -> int { let row = rows[at]; return if at == 0 { sum(row) } else { first(rows, at - 1) } }
fn depth(node: Node) -> int { if let next = node.next { return 1 + depth(next) }; return 1 }
fn last(node: Node) -> int { if let next = node.next { return last(next) }; return node.value }
fn bump(ref x: int) { x += 1 }
fn shift(ref xs: [int], by: int) { for i in 0..3 { xs[i] += by % 7 } }
fn stir(n: int) -> int { if n > 0 { shared[n % 3] += stir(n - 1) % 3 }; total += 1; return total }
";

const VARIABLES: &str = "
var i = 0; var j = 1; var n = 2
var xs = [1, 2, 3]; var ys = xs
var grid = [xs, [4, 5, 6], ys]; var saved = grid
var item = Item(1, 0.5, xs); var items = [item, item, item]
var table = {0: item, 1: item, 2: item}; var old = table
var chain = Node(1, Node(2, none))
var a = spawn Cell(1); var b = spawn Cell(2)
";

const STATE: &str = "print(\"{i} {j} {n} {xs} {ys} {grid} {saved} {item} {items} {table} {old} {chain} {shared} {total} \
                     {a.n} {a.items} {a.position} {b.n} {b.items} {b.position}\")";

/// Each `%` and the letter after it stands for a choice from that list.
const CHOICES: &[(char, &[&str])] = &[
    ('k', &["i", "j", "i", "0", "1", "2"]),
    ('h', &["a", "b"]),
    ('s', &["item", "items[%k]", "table[%k]", "table[%k]"]),
    ('l', &["xs", "xs", "ys", "shared", "grid[%k]", "grid[%k]", "saved[%k]", "%s.tags", "%h.items"]),
    ('p', &["n", "total", "%l[%k]", "%l[%k]", "%l[%k]", "%s.count", "%s.count", "%h.n", "chain.value"]),
    (
        'v',
        &[
            "%p",
            "%p",
            "%p",
            "(%p + %p) % 97",
            "(%p * 3 + %k) % 89",
            "%l.len()",
            "sum(%l)",
            "first(grid, %k)",
            "depth(chain)",
            "last(chain)",
            "stir(%k)",
            "%h.add(%k) % 50",
            "%h.age()",
            "(table.get(%k + 1)?.count ?? 7)",
            "floor(%h.position.x)",
        ],
    ),
    ('c', &["%v < %v", "%p == %p", "i < j", "%k + 1 in table", "%h.alive", "%h.position.distance(b.position) < 2.0"]),
    (
        'x',
        &[
            "%p = %v",
            "%p = %v",
            "%p += %v % 5",
            "%p += 1",
            "n = %v",
            "n = (n + %v) % 1000",
            "i = %v % 3",
            "j = (j + 1) % 3",
            "%l = %l",
            "%l = same(%l)",
            "%s = %s",
            "saved = grid",
            "grid = saved",
            "old = table",
            "table = old",
            "if %l.len() < 6 { %l.push(%v) }",
            "%l.reverse()",
            "%l.sort()",
            "grid.reverse()",
            "table[3] = %s",
            "table.remove(3)",
            "bump(ref %p)",
            "shift(ref %l, %v)",
            "%h = %h",
            "%h.poke(%h)",
            "%h.position.x += 1.0",
            "%h.position = %h.position",
            "chain = Node(%v, chain.next)",
            "chain = Node(%v, Node(%v, none))",
            "chain.next?.value += 1",
            "if %c { %x } else { %x }",
            "if %c { %x; %x }",
            "for _ in 0..3 { %x; %x; %x }",
            "for _ in 0..5 { %x; %x }",
            "for k in 0..=2 { i = k; if %c { continue }; %x; if %c { break } }",
            "for x in %l { n = (n + x) % 1000; %x }",
        ],
    ),
];

fn expand(pattern: &str, random: &mut Rng, depth: u32) -> String {
    let mut parts = pattern.split('%');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let Some((_, choices)) = CHOICES.iter().find(|choices| part.starts_with(choices.0)) else {
            text += &format!("%{part}");
            continue;
        };
        let fitting: Vec<_> = choices.iter().filter(|choice| depth < 2 || !choice.contains("%x")).collect();
        text += &(expand(fitting[random.usize(..fitting.len())], random, depth + 1) + &part[1..]);
    }
    text
}

pub fn script(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut run = || expand("%x\n%x\nfor _ in 0..5 { %x; %x }\n%x\n%x\n%x\n", &mut random, 0) + STATE;
    // The variables are locals in one, and a machine's in the other.
    let (local, own) = ([run(), run(), run()].join("\n"), [run(), run(), run()].join("\n"));
    format!(
        "{DECLARATIONS}
        fn locally() {{ {VARIABLES}\n{local} }}
        machine Owner {{ {VARIABLES}\non update {{ {own} }} }}
        fn main() {{ locally(); spawn Owner(); tick(0.25, 2) }}"
    )
}
