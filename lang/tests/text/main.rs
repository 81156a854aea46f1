//! What parsing, formatting and raising say about small texts. Each file of cases has one snapshot.

mod limits;

use std::sync::Arc;

use versa_lang::diagnostic::Renderer;
use versa_lang::graph::NodeId;
use versa_lang::raise::without_hints;
use versa_lang::script::ItemKind;
use versa_lang::source::{FileId, SourceFile};
use versa_lang::text::{format, read_text, to_text};

/// Cases are split by lines of `---`.
fn each_case(cases: &str, outcome: impl Fn(&str) -> String) -> String {
    cases.replace("\r\n", "\n").split("---\n").map(outcome).collect::<Vec<_>>().join("---\n")
}

#[test]
fn one_slip_gets_one_message() {
    insta::assert_snapshot!(each_case(include_str!("slips.txt"), |text| {
        let diagnostics = read_text(text, FileId(0)).1;
        let mut renderer = Renderer::new(vec![SourceFile::new("main.vs", Some(text.into())).into()], false);
        let drawn: String = diagnostics.iter().map(|diagnostic| renderer.diagnostic(diagnostic)).collect();
        assert_eq!(diagnostics.len(), 1, "{text}{drawn}");
        if let Some(fix) = &diagnostics[0].fix {
            let mut fixed = text.to_owned();
            fixed.replace_range(fix.span.range(), &fix.text);
            assert!(read_text(&fixed, FileId(0)).1.is_empty(), "the fix gives\n{fixed}");
        }
        let is_telling =
            |line: &&str| !line.contains("Note:") && line.contains(|it: char| it.is_alphanumeric() || it == '┬');
        drawn.lines().filter(is_telling).flat_map(|line| [line, "\n"]).collect()
    }));
}

#[test]
fn every_slip_of_a_file_is_reported_and_its_declarations_are_kept() {
    let text = "fn a() {\n    let x =\n    let y = (1 + 2\n    print(\"{y.}\")\n}\nfn b(n int) {\n    if n = 1 { f(1 2) }\n\
                \nstruct C { x: }\nmachine D { state E { -> } }\n";
    let (script, diagnostics) = read_text(text, FileId(0));
    let line = |offset: u32| text[..offset as usize].matches('\n').count() + 1;
    assert_eq!(diagnostics.iter().map(|it| line(it.location.span.start)).collect::<Vec<_>>(), [2, 3, 4, 6, 7, 9, 10]);
    assert_eq!(script.items.iter().filter(|item| !matches!(item.kind, ItemKind::Error(_))).count(), 4);
}

#[test]
fn a_lone_carriage_return_does_not_hide_code_in_a_comment() {
    assert!(read_text("// note\rfn main() {}\r", FileId(0)).1[0].message.contains("carriage return"));
}

#[test]
fn formatting() {
    insta::assert_snapshot!(each_case(include_str!("layouts.txt"), |text| format(text, FileId(0)).unwrap()));
}

#[test]
fn raising_without_hints() {
    insta::assert_snapshot!(each_case(include_str!("shapes.txt"), |text| {
        let (script, diagnostics) = read_text(text, FileId(0));
        assert!(diagnostics.is_empty(), "{diagnostics:?}");
        to_text(&without_hints(&script)).unwrap()
    }));
}

#[test]
fn a_new_node_leaves_the_rest_of_the_text_as_it_was() {
    let text = "fn f() {
    label again:
    if a {
        return
    } else {
        first()
        // at the end of a block
    }

    match b {
        1 => {
            // in an empty arm
        }
        // after the last arm
    }
    if c { goto again }
}
";
    let edited = read_text(text, FileId(0)).0.map_bodies(|graph, _| {
        let mut graph = Arc::unwrap_or_clone(graph);
        let call = graph.nodes.iter().position(|node| node.kind.is_call()).unwrap();
        graph.nodes.push(graph.nodes[call].clone());
        graph.nodes[call].exits[0].links[0] = NodeId(graph.nodes.len() as u32 - 1);
        Arc::new(graph)
    });
    assert_eq!(to_text(&edited).unwrap(), text.replace("first()", "first()\n        first()"));
}

#[test]
fn formatting_keeps_line_endings_and_the_byte_order_mark() {
    let formatted = format("\u{FEFF}fn main(){\r\n\t/* a\r\n b */\r\n\tf( 1 ) // c\r\n}", FileId(0)).unwrap();
    assert_eq!(formatted, "\u{FEFF}fn main() {\r\n    /* a\r\n b */\r\n    f(1) // c\r\n}\r\n");
}
