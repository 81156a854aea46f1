//! `cargo bench --bench limits`: input past each limit, under `ulimit` caps of 1 GiB and 10 s. It fails unless each
//! gets its refusal. It needs a Unix shell.

#[allow(dead_code, reason = "no command here succeeds")]
mod support;

use std::process::{Command, ExitCode};

use support::Outcome;

const DECLARATIONS: &str = "struct Link { next: Link? }\nstruct Tree { sides: [Tree] }\nmessage Ping(n: int)
machine Idle { on Ping { wait 9 } }\nmachine Busy { on enter { while true {} } }\nmachine Breeder { every 0.1 { spawn Breeder() } }
fn deeper(n: int) -> int { return deeper(n + 1) + 1 }";

/// Each is a title, the refusal, and what `main` does.
const RUNAWAYS: [(&str, &str, &str); 13] = [
    ("an endless loop", "work-limit", "spawn Busy()"),
    ("endless recursion", "depth-limit", "deeper(0)"),
    ("an endless list", "memory-limit", "var all: [int]; while true { all.push(1) }"),
    ("endless small lists", "memory-limit", "var all: [[int]]; while true { all.push([1, 2, all.len()]) }"),
    ("endless strings", "memory-limit", "var all: [string]; while true { all.push(\"number {all.len()}\") }"),
    ("a doubling string", "memory-limit", "var text = \"a\"; while true { text += text }"),
    ("an endless map", "memory-limit", "var all: {int: int}; while true { all[all.len()] = 1 }"),
    ("an endless chain", "memory-limit", "var link: Link? = none; while true { link = Link(link) }"),
    ("printing 2^60 values", "memory-limit", "var t = Tree([]); for _ in 0..60 { t = Tree([t, t]) }; print(t)"),
    ("endless entities", "memory-limit", "while true { let e = spawn Entity(); e.add_tag(\"a\"); e.set_sphere(1) }"),
    ("endless machines", "memory-limit", "let first = spawn Breeder(); while not first.failed { tick(0.1) }"),
    ("endless messages", "memory-limit", "let m = spawn Idle(); while true { send Ping(1) to m }"),
    (
        "endless waiting handlers",
        "memory-limit",
        "let m = spawn Idle(); while not m.failed { for _ in 0..1000000 { send Ping(1) to m }; tick(0) }",
    ),
];

type Content = fn() -> Vec<u8>;

/// Each is a title, the file's name, and its content. All are refused with `limit-exceeded`.
const FILES: [(&str, &str, Content); 9] = [
    ("257 MiB of text", "a.vs", || vec![b' '; 257 << 20]),
    ("100 million tokens", "a.vs", || format!("var x = [{}]", "1,".repeat(50_000_000)).into()),
    ("a `.vsb` that unpacks to 2 GiB", "a.vsb", bomb),
    ("a million brackets", "a.vs", || format!("var x = {}", "(".repeat(1_000_000)).into()),
    ("a million operations inside each other", "a.vs", || format!("var x = 1{}", " + 1".repeat(1_000_000)).into()),
    ("140,000 states", "a.vs", || {
        format!("machine M {{\n{}}}", each(140_000, |it| format!("state S{it} {{}}"))).into()
    }),
    ("2^60 states through behaviours", "a.vs", || {
        (each(60, |it| format!("behaviour B{it} {{ use B{0}(); use B{0}() }}", it + 1)) + "behaviour B60 {}").into()
    }),
    ("2^60 values in a struct", "a.vs", || {
        (each(60, |it| format!("struct S{it} {{ a: S{0}, b: S{0} }}", it + 1)) + "struct S60 { a: int }").into()
    }),
    ("a level of 500,001 entities", "a.level", || {
        format!("format = 'versa-level'\nversion = 1\n{}", each(500_001, |it| format!("[entity.e{it}]"))).into()
    }),
];

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

fn bomb() -> Vec<u8> {
    [&b"\x89VSB\x01"[..], &miniz_oxide::deflate::compress_to_vec_zlib(&vec![0; 2 << 30], 1)].concat()
}

fn main() -> ExitCode {
    support::main(|_| {
        println!("| Input | Refusal | CPU seconds |\n|---|---|--:|");
        let files = FILES.iter().map(|&(title, name, content)| refuse(title, "limit-exceeded", name, content()));
        let runaways = RUNAWAYS.iter().map(|&(title, code, main)| {
            refuse(title, code, "a.vs", format!("{DECLARATIONS}\nfn main() {{ {main} }}").into())
        });
        let failures: Vec<String> = files.chain(runaways).filter_map(Result::err).collect();
        if failures.is_empty() { Ok(()) } else { Err(failures.join("\n")) }
    })
}

fn refuse(title: &str, code: &str, name: &str, content: Vec<u8>) -> Outcome<()> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).map_err(|error| error.to_string())?;
    std::fs::write(folder.path().join(name), content).map_err(|error| format!("can't write {name}: {error}"))?;
    let capped = ["-c", "ulimit -v 1048576; ulimit -t 10; exec \"$0\" run \"$1\"", env!("CARGO_BIN_EXE_versa"), name];
    let (output, seconds) = support::timed(Command::new("sh").args(capped).current_dir(folder.path()))?;
    let message = String::from_utf8_lossy(&output.stderr);
    if output.status.code() != Some(1) || !message.contains(&format!("error[{code}]")) {
        return Err(format!("{title}: {} after {seconds:.2} s\n{message:.300}", output.status));
    }
    println!("| {title} | `{code}` | {seconds:.2} |");
    Ok(())
}
