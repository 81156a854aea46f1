//! Both sides of each limit, and the long things that have none. Tests run on a 2 MB stack.

use std::sync::Arc;

use versa_lang::diagnostic::Code;
use versa_lang::file::{self, Form};
use versa_lang::graph::{GraphScript, Input, Node, NodeId, NodeKind, OutputId, Source};
use versa_lang::raise::without_hints;
use versa_lang::source::FileId;
use versa_lang::syntax::{MAX_BRACKET_DEPTH, MAX_EXPRESSION_DEPTH};
use versa_lang::text::{format, read_text, to_text};

const LONG: usize = 20_000;

fn codes(text: &str) -> Vec<Code> {
    read_text(text, FileId(0)).1.iter().map(|diagnostic| diagnostic.code).collect()
}

fn node_count(script: GraphScript) -> usize {
    let mut count = 0;
    script.map_bodies(|graph, _| count += graph.nodes.len());
    count
}

fn assert_converts(text: &str) {
    let (script, diagnostics) = read_text(text, FileId(0));
    assert!(diagnostics.is_empty(), "{:?}", diagnostics[0]);
    let loaded = file::read_json(&file::write(&script, Form::Json).unwrap()).unwrap();
    let loaded = file::read_binary(&file::write(&loaded, Form::Binary).unwrap()).unwrap();
    assert!(to_text(&loaded) == format(text, FileId(0)).ok());
    assert_has_a_text(without_hints(&script));
}

fn assert_has_a_text(script: GraphScript) {
    let (again, diagnostics) = read_text(&to_text(&script).unwrap(), FileId(0));
    assert!(diagnostics.is_empty(), "{:?}", diagnostics[0]);
    assert_eq!(node_count(again), node_count(script));
}

fn nested(start: &str, open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{start}{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn brackets_nest_up_to_the_limit() {
    let forms = [("var x = ", "f(", "1", ")"), ("var x: ", "[", "int", "]"), ("", "state S {", "", "}")];
    for (start, open, middle, close) in forms.into_iter().chain([("var x = ", "\"{", "1", "}\"")]) {
        assert_converts(&nested(start, open, middle, close, MAX_BRACKET_DEPTH));
        assert_eq!(codes(&nested(start, open, middle, close, MAX_BRACKET_DEPTH + 1)), [Code::LimitExceeded]);
        assert_eq!(codes(&nested(start, open, "", "", 100_000)), [Code::LimitExceeded]);
    }
    assert_converts(&(nested("fn f() {", "if a {", "f()", "}", MAX_BRACKET_DEPTH - 2) + "}"));
}

#[test]
fn operators_chain_up_to_the_limit() {
    let limit = usize::from(MAX_EXPRESSION_DEPTH);
    for (before, after) in [("", " +\n1"), ("a ?? ", ""), ("not ", ""), ("", ".m()"), ("if a { 1 } else ", "")] {
        let last = if before.starts_with("if") { "{ 2 }" } else { "a" };
        assert_converts(&nested("var x = ", before, last, after, limit));
        for length in [limit + 1, LONG] {
            assert_eq!(
                codes(&nested("var x = ", before, last, after, length)),
                [Code::LimitExceeded],
                "{before}{after}"
            );
        }
    }
}

#[test]
fn statements_chain_without_limit() {
    for line in ["x += 1\n", "if a { return }\n", "if a { f() }\n", "if a { f() } else "] {
        assert_converts(&format!("fn f() {{\n{}if b {{ g() }}\nh()\n}}", line.repeat(LONG)));
    }
    assert_converts(&format!("var table = [{}]", "1, f(), ".repeat(LONG)));
}

#[test]
fn any_number_of_locals_may_hide_a_name() {
    let text = format!("fn f() {{\n{}print(outer)\n}}", "let a = 1\n".repeat(LONG));
    assert_has_a_text(read_text(&text, FileId(0)).0.map_bodies(|graph, _| {
        let mut graph = Arc::unwrap_or_clone(graph);
        graph.nodes[LONG + 1].kind = NodeKind::Name("a".into());
        Arc::new(graph)
    }));
}

#[test]
fn a_graph_may_be_deeper_than_text() {
    // The second length keeps within the limit of operators, but not that of brackets.
    for length in [LONG, 500] {
        assert_has_a_text(read_text("fn f() { return [1] }", FileId(0)).0.map_bodies(|graph, _| {
            let mut graph = Arc::unwrap_or_clone(graph);
            let mut outermost = 1;
            for _ in 0..length {
                let id = graph.nodes.len();
                graph.nodes.push(Node::pulled(NodeKind::List, vec![Input::new(Source::Missing)]));
                graph.nodes[outermost].inputs[0].source = Source::Link(OutputId { node: NodeId(id as u32), index: 0 });
                outermost = id;
            }
            Arc::new(graph)
        }));
    }
    let steps: String = (0..2_000).map(|step| format!("if a {{ goto s{step} }}\nreturn\nlabel s{step}:\n")).collect();
    assert_converts(&format!("fn f() {{\n{steps}f()\n}}"));
}

#[test]
fn a_file_has_tokens_up_to_the_limit() {
    let limit = versa_lang::syntax::MAX_TOKENS;
    assert_eq!(codes(&"\n".repeat(limit)), []);
    assert_eq!(codes(&"\n".repeat(limit + 1)), [Code::LimitExceeded]);
}
