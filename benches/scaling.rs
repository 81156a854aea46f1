//! `cargo bench --bench scaling`: each command on scripts that are large in one way, at a size and at ten times that.
//! Arguments choose shapes by a part of their names.

#[allow(dead_code, reason = "the commands' output isn't compared here")]
mod support;

use std::process::ExitCode;

use support::Outcome;

const SIZE: usize = 2_000;
const REPEATS: usize = 3;

/// In this order, since some read what an earlier one wrote.
const COMMANDS: [(&str, &str); 8] = [
    ("check", "check game"),
    ("fmt", "fmt game"),
    ("to `.vsg`", "convert game/main.vs -o out.vsg"),
    ("from `.vsg`", "convert out.vsg -o out.vs"),
    ("render", "render game/main.vs -o out.svg"),
    ("run and save", "run game/main.vs --save out.json"),
    ("load", "run game/main.vs --load out.json"),
    ("test", "test game"),
];

/// Each gives `main.vs` first, and then `part0.vs` and so on.
type Shape = fn(usize) -> Vec<String>;

const SHAPES: [(&str, Shape); 9] = [
    ("files", |count| {
        let part = |it| format!("import part{0}\nvar v = {it}\nfn f() -> int {{ return part{0}.v }}", (it + 1) % count);
        let main = script(&each(count, |it| format!("import part{it}")), "print(part0.f())");
        main.into_iter().chain((0..count).map(part)).collect()
    }),
    ("statements in one function", |count| {
        script(
            "",
            &format!("var x = random_int(1, 9)\n{}print(x)", each(count, |it| format!("x = (x * 3 + {it}) % 99"))),
        )
    }),
    ("`else if` in one chain", |count| {
        let chain: String = (0..count).map(|it| format!("if x == {it} {{ print({it}) }} else ")).collect();
        script("", &format!("let x = random_int(1, 9)\n{chain}{{ print(0) }}\nprint(x)"))
    }),
    ("cases in one `match`", |count| {
        let arms = each(count, |it| format!("Kind.K{it} => {{ print({it}) }}"));
        script(
            &format!("enum Kind {{ {} }}", each(count, |it| format!("K{it}"))),
            &format!("match Kind.K0 {{ {arms} }}"),
        )
    }),
    ("tangled jumps", |count| {
        let jumps = each(count, |it| format!("label l{it}:\nx += 1\nif x < 0 {{ goto l{} }}", it * 7919 % count));
        script("", &format!("var x = 0\n{jumps}print(x)"))
    }),
    ("states in one machine", |count| {
        let state =
            |it| format!("state S{it} {{ on update {{ hp += 1 }}; -> S{0} on Go; -> S{0} after 1 }}", (it + 1) % count);
        let machine = format!("message Go\nmachine M {{ var hp = 1; any -> S0 when hp < 0\n{} }}", each(count, state));
        script(&machine, "send Go to spawn M()\ntick(1, 5)")
    }),
    ("regions in one state", |count| {
        let regions =
            each(count, |it| format!("state R{it} {{ state A {{ -> B after 1 }}; state B {{ -> A after 1 }} }}"));
        script(&format!("machine M {{ parallel state P {{ {regions} }} }}"), "spawn M()\ntick(1, 5)")
    }),
    ("wires, each used twice by the next", |count| {
        let wires = each(count, |it| format!("wire w{} = if x < 0 {{ w{it} }} else {{ w{it} + 1 }}", it + 1));
        script("", &format!("let x = random_int(1, 9)\nwire w0 = x + 1\n{wires}print(w{count})"))
    }),
    ("constants, each made from the next", |count| {
        let constants = each(count, |it| format!("const C{it} = [C{}[0] + 1]", it + 1));
        script(&format!("{constants}const C{count} = [0]"), "print(C0)")
    }),
];

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn script(declarations: &str, main: &str) -> Vec<String> {
    vec![format!("{declarations}\nfn main() {{\n{main}\n}}\ntest \"runs\" {{ main() }}\n")]
}

fn main() -> ExitCode {
    support::main(|wanted| {
        println!("CPU seconds at {}, and how many times those at {SIZE} that is\n", 10 * SIZE);
        println!("| | {} |\n|---|{}", COMMANDS.map(|it| it.0).join(" | "), "--:|".repeat(COMMANDS.len()));
        for (title, shape) in SHAPES.iter().filter(|it| wanted.iter().all(|part| it.0.contains(part))) {
            let (small, large) = (times(shape(SIZE))?, times(shape(10 * SIZE))?);
            let cells: Vec<String> = small.iter().zip(large).map(|(a, b)| format!("{b:.2} ×{:.0}", b / a)).collect();
            println!("| {title} | {} |", cells.join(" | "));
        }
        Ok(())
    })
}

/// The best time of each command.
fn times(files: Vec<String>) -> Outcome<Vec<f64>> {
    let write = || -> std::io::Result<_> {
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        std::fs::create_dir(folder.path().join("game"))?;
        let names = std::iter::once("game/main.vs".into()).chain((0..).map(|it| format!("game/part{it}.vs")));
        names.zip(&files).try_for_each(|(name, text): (String, _)| std::fs::write(folder.path().join(name), text))?;
        Ok(folder)
    };
    let folder = write().map_err(|error| format!("can't write the scripts: {error}"))?;
    let time = |call: &str| match support::timed(support::versa().args(call.split(' ')).current_dir(folder.path()))? {
        (output, seconds) if output.status.success() => Ok(seconds),
        (output, _) => Err(format!("`versa {call}` failed:\n{}", String::from_utf8_lossy(&output.stderr))),
    };
    let best = |call| (0..REPEATS).try_fold(f64::INFINITY, |best, _| time(call).map(|seconds| best.min(seconds)));
    COMMANDS.iter().map(|command| best(command.1)).collect()
}
