//! Stored positions survive every conversion, and edits made in a plain text editor.

use std::collections::BTreeMap;
use std::sync::Arc;

use fastrand::Rng;
use versa_lang::file::Form;
use versa_lang::graph::{GraphItem, GraphScript};
use versa_lang::script::{ItemKind, Position};
use versa_lang::text::to_text;

use crate::{check_law_1, check_law_2, compare, for_each_seed, formatted, graphs, lowered, programs, through};

const GUARD: &str = include_str!("../../../examples/guard.vs");

fn for_each_state(items: &mut [GraphItem], visit: &mut impl FnMut(&str, &mut Option<Position>)) {
    for item in items {
        match &mut item.kind {
            ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => for_each_state(&mut machine.members, visit),
            ItemKind::State(state) => {
                visit(&state.name.name, &mut state.position);
                for_each_state(&mut state.members, visit);
            }
            _ => {}
        }
    }
}

/// Offers each state and node to `choose`, which says where it goes.
fn place(mut script: GraphScript, mut choose: impl FnMut() -> Option<Position>) -> GraphScript {
    for_each_state(&mut script.items, &mut |_, position| *position = choose());
    script.map_bodies(|mut graph, _| {
        Arc::make_mut(&mut graph).nodes.iter_mut().for_each(|node| node.position = choose());
        graph
    })
}

pub fn scattered(script: GraphScript, rng: &mut Rng) -> GraphScript {
    let one_in = rng.u8(1..5);
    place(script, || (rng.u8(..one_in) == 0).then(|| Position { x: rng.i32(-200..900), y: rng.i32(-200..900) }))
}

/// The text with every state and node placed, each at an `x` of its own.
fn numbered(text: &str) -> String {
    let mut numbers = 0..;
    to_text(&place(lowered(text), || numbers.next().map(|x| Position { x, y: 0 }))).unwrap()
}

/// For each `x` of [`numbered`], the state's name or the first line of the node's text.
fn placed(text: &str) -> BTreeMap<i32, String> {
    let (mut script, mut found) = (lowered(text), BTreeMap::new());
    for_each_state(&mut script.items, &mut |name, position| found.extend(position.map(|at| (at.x, name.into()))));
    for graph in compare::bodies(&script) {
        for (id, node) in graph.ids().zip(&graph.nodes) {
            let source = if id == graph.entry { "entry" } else { text[node.span.range()].lines().next().unwrap() };
            found.extend(node.position.map(|at| (at.x, source.into())));
        }
    }
    found
}

/// Changes the script's lines, and none of its positions' lines.
fn edit(text: &str, change: impl Fn(&str) -> String) -> String {
    let is_position = |line: &str| line.trim_start().starts_with("//@") || line.trim_start().starts_with("//^");
    text.split_inclusive('\n').map(|line| if is_position(line) { line.into() } else { change(line) }).collect()
}

fn renamed(text: &str, old: &str, new: &str) -> String {
    // In a string, only a hole is code.
    let rename_in = |code: &str| {
        let words = code.split_inclusive(|character: char| !character.is_alphanumeric() && character != '_');
        let swap = |word: &str| match word.strip_prefix(old) {
            Some(rest) if !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_') => [new, rest].concat(),
            _ => word.into(),
        };
        words.map(swap).collect::<String>()
    };
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => rename_in(part),
        _ => part.replace(&format!("{{{old}}}"), &format!("{{{new}}}")),
    };
    text.split('"').enumerate().map(part).collect::<Vec<_>>().join("\"")
}

#[test]
fn both_laws_hold_with_positions_in_programs() {
    for_each_seed(|rng| {
        let plain = lowered(&programs::generate(rng).text);
        let text = check_law_2(&through(&scattered(plain.clone(), rng), Form::Binary));
        check_law_1(&text);
        assert_eq!(formatted(&text), text);
        let cleared = place(lowered(&text), || None);
        assert_eq!(to_text(&cleared), to_text(&plain), "the position lines changed the script around them");
    });
}

#[test]
fn both_laws_hold_with_positions_in_graphs() {
    for_each_seed(|rng| {
        let host = lowered("fn f(a: int, b: int) {}\nvar v = 0");
        let script = host.map_bodies(|graph, _| Arc::new(graphs::generate(rng, &graph[graph.entry])));
        let text = check_law_2(&through(&scattered(script, rng), Form::Json));
        assert_eq!(formatted(&text), text);
    });
}

#[test]
fn the_stored_lines_keep_their_spelling() {
    let text = "var top = 1 + 2\n\nmachine Door {\n    state Shut {}\n    state Open {\n        on enter { wait 1; wait 1 }\n    }\n}\n";
    insta::assert_snapshot!(numbered(text));
}

#[test]
fn renaming_loses_no_position() {
    let text = numbered(GUARD);
    for old in ["hp", "gap", "speed", "intruder", "damage", "guard", "Hit", "Chase", "Gone", "Guard"] {
        let expected: BTreeMap<_, _> = placed(&text).into_iter().map(|(x, it)| (x, renamed(&it, old, "new"))).collect();
        assert_eq!(placed(&edit(&text, |line| renamed(line, old, "new"))), expected, "renaming {old}");
        let replaced: String = text.split_inclusive('\n').map(|line| renamed(line, old, "new")).collect();
        assert_eq!(placed(&replaced), expected, "renaming {old} in the positions' lines too");
    }
}

#[test]
fn adding_a_line_anywhere_loses_no_position() {
    let script = "fn f(a: int, b: int) {\n    print(a)\n    wait 1\n    print(b)\n    wait 1\n    if a > b {\n        print(a)\n    }\n    wait 1\n}\n";
    let text = numbered(script);
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    for added in ["print(c)\n", "wait 1\n", "print(a)\n", "let c = a + b\n", "if b > a {}\n", "// note\n", "\n"] {
        for at in 1..lines.len() {
            let edited = [&lines[..at], &[added], &lines[at..]].concat().concat();
            assert_eq!(placed(&edited), placed(&text), "{edited}");
            assert_eq!(placed(&formatted(&edited)), placed(&text), "{edited}");
        }
    }
}

#[test]
fn a_declaration_added_above_the_lines_of_another_does_not_take_them() {
    let text = numbered("var top = 1\nmachine M {\n    var n = 2\n    state A {}\n    state B {}\n}\n");
    for (line, added) in
        [("//^ top", "var n = 1"), ("//^ A", "state C {}"), ("//^ B", "on enter {}"), ("//^ M", "fn f() {}")]
    {
        assert!(text.contains(line));
        assert_eq!(placed(&text.replacen(line, &format!("{added}\n{line}"), 1)), placed(&text));
    }
    let mut expected = placed(&text);
    expected.retain(|_, name| name != "B");
    assert_eq!(placed(&text.replace("state B {}", "")), expected);
}

#[test]
fn a_twin_added_before_a_statement_does_not_take_its_position() {
    let text = numbered("fn f() {\n    a()\n    wait 1\n    b(2)\n    wait 1\n    c(3)\n}\n");
    let script = lowered(&text.replacen("    a()\n", "    wait 1\n    a()\n", 1));
    let places: Vec<_> = compare::bodies(&script)[0].nodes.iter().map(|node| node.position.map(|at| at.x)).collect();
    assert_eq!(places, [Some(0), None, Some(1), Some(2), Some(3), Some(4), Some(5)]);
}

#[test]
fn an_edited_statement_keeps_the_positions_of_its_surviving_nodes() {
    let text = numbered("fn f(x: int) {\n    print(1)\n    z = (x^3 + y + 1) * 2\n    print(2)\n}\n");
    let kept = placed(&edit(&text, |line| line.replace("x^3", "sqrt(x)").replace("* 2", "* 5")));
    let expected = [
        "entry",
        "print(1)",
        "z",
        "y",
        "sqrt(x) + y",
        "sqrt(x) + y + 1",
        "(sqrt(x) + y + 1) * 5",
        "z = (sqrt(x) + y + 1) * 5",
        "print(2)",
    ];
    assert_eq!(kept.into_values().collect::<Vec<_>>(), expected);
}

#[test]
fn reordered_members_keep_their_positions() {
    let (first, second) = ("    fn a() { heal(hp) }\n", "    fn b() { hurt(hp) }\n");
    let text = numbered(&format!("machine M {{\n{first}{second}}}\n"));
    let swapped = text.replace(&[first, second].concat(), &[second, first].concat());
    assert_ne!(swapped, text);
    assert_eq!(placed(&swapped), placed(&text));
}

#[test]
fn a_position_whose_node_is_gone_is_dropped() {
    let text = numbered("fn f() {\n    print(a)\n    wait 1\n    print(b)\n    wait 2\n}\n");
    let edited = edit(&text, |line| line.replace("print(a)", ""));
    let mut expected = placed(&text);
    expected.retain(|_, node| node != "print(a)" && node != "a");
    assert_eq!(placed(&edited), expected);
    assert!(!formatted(&edited).contains("print(a)"));
}

#[test]
fn line_endings_and_indentation_change_nothing() {
    let text = numbered(GUARD);
    let foreign = text.replace('\n', "\r\n").replace("    ", "\t");
    assert_eq!(placed(&foreign), placed(&text));
    assert_eq!(formatted(&foreign), text.replace('\n', "\r\n"));
}

#[test]
fn a_line_that_only_looks_like_a_position_is_a_comment() {
    let text =
        "fn f() {\n    print(1) //@ 1,2\n    //@ here\n    //@ 1,2 f #nonsense\n    /*\n    //@ 3,4\n    */\n}\n";
    assert_eq!(formatted(text), text);
}
