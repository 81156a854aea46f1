//! Both sides of each limit in `docs/limits.md`. Those of nesting in text are in `lang/tests/text/limits.rs`, and
//! `cargo bench --bench limits` tries the large ones at full size.

mod support;

use std::io::ErrorKind;

use support::{Outcome, folder, on_script, versa};
use versa_lang::project::read_at_most;

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// The call succeeds quietly at `limit`, and one above it has this in its message.
#[track_caller]
fn assert_limit(limit: usize, refusal: &str, call: impl Fn(usize) -> Outcome) {
    let (within, past) = (call(limit), call(limit + 1));
    assert!(within.status == 0 && !within.stderr.contains(refusal), "at {limit}:\n{within}");
    assert!(past.stderr.contains(refusal), "past {limit}:\n{past}");
}

fn run_with(settings: &str, script: String) -> Outcome {
    let files = folder(&[("versa.toml", format!("[limits]\n{settings}")), ("main.vs", script)]);
    versa(files.path(), &["run", "main.vs"])
}

#[test]
fn a_file_past_its_size_is_refused_unread() {
    let calls = [
        ("check big.vs", 256),
        ("fmt big.vs", 256),
        ("convert big.vsg -o a.vs", 2048),
        ("run big.vsb", 256),
        ("check big.level", 64),
        ("run main.vs --load big.json", 1024),
        ("run main.vs --replay big.recording", 1024),
    ];
    for (call, mebibytes) in calls {
        let (files, arguments) = (folder(&[("main.vs", "machine M {}")]), Vec::from_iter(call.split(' ')));
        let name = arguments.iter().find(|word| word.starts_with("big")).unwrap();
        std::fs::File::create(files.path().join(name)).unwrap().set_len((mebibytes << 20) + 1).unwrap();
        let outcome = versa(files.path(), &arguments);
        assert!(outcome.status > 0 && outcome.stderr.contains(&format!("larger than {mebibytes} MiB")), "{outcome}");
    }
}

#[test]
fn a_stream_is_read_up_to_the_limit_and_no_further() {
    assert_eq!(read_at_most(&[7; 100][..], 100, 100).unwrap(), [7; 100]);
    assert_eq!(read_at_most(&[7; 101][..], 0, 100).unwrap_err().kind(), ErrorKind::FileTooLarge);
    assert_eq!(read_at_most(std::io::repeat(7), 0, 100).unwrap_err().kind(), ErrorKind::FileTooLarge);
}

#[test]
fn types_inside_each_other() {
    assert_limit(64, "limit-exceeded", |depth| {
        on_script("check", format!("var x: {}int{}", "[".repeat(depth), "]".repeat(depth)))
    });
}

#[test]
fn values_in_a_struct() {
    assert_limit(65_536, "the limit is 65536", |count| {
        let doubled = each(12, |level| format!("struct S{} {{ a: S{level}, b: S{level} }}", level + 1));
        let rest = each(count - 65_536, |index| format!("extra{index}: int"));
        on_script("check", format!("struct S0 {{ a: mat4 }}\n{doubled}struct Whole {{ most: S12\n{rest} }}"))
    });
}

#[test]
fn states_of_a_machine() {
    assert_limit(131_072, "the limit is 131072", |count| {
        // Each behaviour has a state of its own and twice the one before, and the machine has one too.
        let doubled = each(16, |level| format!("behaviour B{} {{ use B{level}(); use B{level}() }}", level + 1));
        let rest = each(count - 131_072, |index| format!("state S{index} {{}}"));
        on_script("check", format!("behaviour B0 {{}}\n{doubled}machine M {{ use B16()\n{rest} }}"))
    });
}

#[test]
fn states_inside_each_other() {
    assert_limit(256, "the limit is 256", |depth| {
        let chain = each(depth - 2, |level| format!("behaviour B{} {{ use B{level}() }}", level + 1));
        let start = format!("machine M {{ use B{}() }}\nfn main() {{ spawn M(); tick(1) }}", depth - 2);
        on_script("run", format!("behaviour B0 {{ on update {{ print(1) }} }}\n{chain}{start}"))
    });
}

#[test]
fn calls_under_way() {
    assert_limit(10_000, "depth-limit", |depth| {
        let deeper = "fn deeper(n: int) -> int {\n if n == 1 { return random_int(1, 1) }\n return deeper(n - 1) + 1\n}";
        on_script("run", format!("{deeper}\nfn main() {{ print(deeper({depth})) }}"))
    });
}

#[test]
fn work_and_memory() {
    let counting =
        |to: u32| format!("machine M {{ on enter {{ for _ in 0..{to} {{ random() }} }} }}\nfn main() {{ spawn M() }}");
    assert_eq!(run_with("work_per_frame = 100_000", counting(10_000)).status, 0);
    assert!(run_with("work_per_frame = 100_000", counting(100_000)).stderr.contains("work-limit"));

    assert_limit(7, "memory-limit", |mebibytes| {
        run_with("memory_mib = 8", format!("fn main() {{ print(repeat(1, {}).len()) }}", mebibytes << 17))
    });
}

#[test]
fn steps_in_one_settling() {
    assert_limit(64, "endless-cycle", |steps| {
        let states = each(steps, |index| format!("state S{index} {{ -> S{} }}", index + 1));
        on_script("run", format!("machine M {{\n{states}state S{steps} {{}}\n}}\nfn main() {{ spawn M() }}"))
    });
}

#[test]
fn messages_to_itself() {
    assert_limit(1024, "endless-cycle", |count| {
        let machine =
            format!("machine M {{ on Ping {{ random() }}\n on enter {{ for _ in 0..{count} {{ send Ping }} }} }}");
        on_script("run", format!("message Ping\n{machine}\nfn main() {{ spawn M() }}"))
    });
}

#[test]
fn tags_of_an_entity() {
    assert_limit(256, "256", |count| {
        on_script("run", format!("fn main() {{\n let e = spawn Entity()\n for i in 0..{count} {{ e.add_tag(i) }}\n}}"))
    });
}

#[test]
fn constants_that_name_each_other() {
    assert_limit(16, "invalid-match", |count| {
        let chain = each(count - 1, |index| format!("const C{} = C{index}", index + 1));
        let main = format!("fn main() {{ match Only.One {{ C{} => {{}} }} }}", count - 1);
        on_script("check", format!("enum Only {{ One }}\nconst C0 = Only.One\n{chain}{main}"))
    });
}

#[test]
fn templates_inside_each_other() {
    assert_limit(16, "invalid-level", |depth| {
        let file = |index: usize| {
            let (kind, inner) = (if index == 0 { "level" } else { "template" }, index + 1);
            let inner = if index < depth { format!("template = '{inner}.template'") } else { String::new() };
            (format!("{index}.{kind}"), format!("format = 'versa-{kind}'\nversion = 1\n[entity.a]\n{inner}"))
        };
        let files: Vec<(String, String)> = (0..=depth).map(file).collect();
        let files = folder(&files.iter().map(|(name, text)| (name.as_str(), text)).collect::<Vec<_>>());
        versa(files.path(), &["check", "0.level"])
    });
}

#[test]
fn sound_types_use_up_none_of_the_suggestions() {
    let sound = each(300, |index| format!("var v{index}: int = 0"));
    assert!(on_script("check", format!("{sound}fn main() {{ pritn(1) }}")).stderr.contains("did you mean `print`"));
}

/// Enough of each that the checker and the compiler take their ways for large scripts.
#[test]
fn large_enums_structs_and_nests_of_wires_give_the_right_values() {
    let (cases, fields) = (each(100, |it| format!("K{it}")), each(100, |it| format!("f{it}: int = {it}")));
    let wires = each(1500, |it| format!("wire w{} = if x < 0 {{ w{it} }} else {{ x + w{it} }}", it + 1));
    let main = format!("let x = random_int(2, 2)\nwire w0 = Wide().f77 + (Kind.K55 as int)\n{wires}print(w1500)");
    let script = format!("enum Kind {{ {cases} }}\nstruct Wide {{ {fields} }}\nfn main() {{\n{main}\n}}");
    assert_eq!(on_script("run", script).stdout, "3132\n");
}
