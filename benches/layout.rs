//! `cargo bench --bench layout`: how long large flow graphs and state charts take to lay out, and to draw.

use std::hint::black_box;
use std::time::Instant;

use versa_lang::layout::{chart_view, flow_view};
use versa_lang::render::{pictures, render};
use versa_lang::source::FileId;
use versa_lang::text::read_text;
use versa_lang::words::bodies;

/// A loop, a branch and some arithmetic.
const STATEMENTS: &str = "for i in 0..n {
    let d = (goal - spots[i]).length()
    if d < reach * 2 and alive { hits += max(d ^ 2, 1) } else { print(\"missed {i}\") }
}
";

fn main() {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    println!("| picture | size | layout, ms | layout and SVG, ms |\n|---|--:|--:|--:|");
    for copies in [28, 2800] {
        time("flow graph", &format!("fn f(n: int) {{\n{}}}", STATEMENTS.repeat(copies)));
    }
    for states in [50, 500] {
        let state = |n: usize| {
            let (next, far) = ((n + 1) % states, (n * 7 + 3) % states);
            format!("state S{n} {{ -> S{next} after 1; -> S{far} on Hit }}\n")
        };
        time("state chart", &format!("machine M {{\n{}}}", (0..states).map(state).collect::<String>()));
    }
}

fn time(title: &str, text: &str) {
    let (script, faults) = read_text(text, FileId(0));
    assert!(faults.is_empty(), "{}", faults[0].message);
    let item = &script.items[0];
    let lay_out = || match chart_view(item) {
        Some(chart) => format!("{} boxes, {} arrows", chart.states.len(), chart.arrows.len()),
        None => {
            let (caption, graph) = bodies(&item.kind).remove(0);
            black_box(flow_view(graph, &caption, None));
            format!("{} nodes", graph.nodes.len())
        }
    };
    let pictures = pictures(&script);
    let (layout, drawing) = (best_of(lay_out), best_of(|| render(&[&pictures[0]], None)));
    println!("| {title} | {} | {layout:.1} | {drawing:.1} |", lay_out());
}

/// Milliseconds by the wall clock.
fn best_of(work: impl Fn() -> String) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64() * 1e3
    };
    (0..5).map(once).fold(f64::INFINITY, f64::min)
}
