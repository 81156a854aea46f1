//! What every layout must satisfy, however tangled its graph.

use std::fmt::Write;
use std::sync::Arc;

use fastrand::Rng;
use versa_lang::graph::{FlowGraph, GraphScript};
use versa_lang::layout::{BoxKind, ChartView, FlowView, Pin, Point, Rect, Route, chart_view, flow_view};

use crate::positions::scattered;
use crate::{compare, for_each_seed, graphs, lowered, programs};

fn only_flow(text: &str) -> FlowView {
    flow_view(&compare::bodies(&lowered(text))[0], "f", None)
}

fn holds(outer: Rect, inner: Rect) -> bool {
    outer.grown(0.01).union(inner) == outer.grown(0.01).union(outer)
}

/// Points along a route.
fn samples(route: &Route) -> impl Iterator<Item = Rect> + '_ {
    let at = |curve: &[Point], t: f64| {
        let s = 1.0 - t;
        curve[0] * (s * s * s) + curve[1] * (3.0 * s * s * t) + curve[2] * (3.0 * s * t * t) + curve[3] * (t * t * t)
    };
    let curves = route.0.windows(4).step_by(3);
    curves.flat_map(move |curve| (0..=16).map(move |step| Rect::default().at(at(curve, f64::from(step) / 16.0))))
}

fn check_flow(graph: &FlowGraph) -> FlowView {
    let view = flow_view(graph, "f", None);
    let stored = |id: u32| graph.nodes[id as usize].position;
    for (index, node) in view.nodes.iter().enumerate() {
        assert!(holds(view.bounds, node.rect));
        assert!(stored(node.id).is_none_or(|position| node.rect.corner() == position.into()));
        for other in view.nodes[..index].iter().filter(|other| stored(other.id).and(stored(node.id)).is_none()) {
            assert!(!node.rect.overlaps(other.rect), "{node:?} lies on {other:?}");
        }
    }
    let must_show = graph.nodes.iter().zip(0..).filter(|(node, _)| node.executed || node.position.is_some());
    must_show.for_each(|(_, id)| assert_eq!(view.nodes.iter().filter(|node| node.id == id).count(), 1));

    let is_execution = |link: &&versa_lang::layout::LinkView| {
        matches!(view.nodes[link.from.node].outputs[link.from.pin].pin, Pin::Execution(_))
    };
    let exits = graph.nodes.iter().flat_map(|node| &node.exits);
    assert_eq!(view.links.iter().filter(is_execution).count(), exits.map(|exit| exit.links.len()).sum::<usize>());
    for link in &view.links {
        let Some(route) = &link.route else { continue };
        assert_eq!(route.start(), view.nodes[link.from.node].output_point(link.from.pin));
        assert_eq!(route.end(), view.nodes[link.to.node].input_point(link.to.pin));
    }
    view
}

#[test]
fn nodes_never_overlap_and_links_meet_their_pins() {
    for_each_seed(|rng| {
        let host = lowered("fn f(a: int, b: int) {}");
        let tangled = host.map_bodies(|graph, _| Arc::new(graphs::generate(rng, &graph[graph.entry])));
        for script in [lowered(&programs::generate(rng).text), tangled] {
            for script in [scattered(script.clone(), rng), script] {
                compare::bodies(&script).iter().for_each(|graph| drop(check_flow(graph)));
            }
        }
    });
}

#[test]
fn a_chain_is_straight_and_no_link_passes_behind_a_node() {
    let view = only_flow(
        "fn f(x: int) { let a = g(x, h(x + 1, y), x * x); if a > x { print(a) } else { wait x }; z = [a, b.c] }",
    );
    let height = |title: &str| view.nodes.iter().find(|node| node.title == title).unwrap().rect.y;
    assert_eq!(["g", "if", "print", "z ="].map(height), [height("f"); 4]);
    assert!(height("wait") > height("f"));
    for route in view.links.iter().filter_map(|link| link.route.as_ref()) {
        assert!(route.start().x < route.end().x);
        assert!(samples(route).all(|at| view.nodes.iter().all(|node| !node.rect.grown(-1.0).overlaps(at))));
    }
}

#[test]
fn a_new_statement_only_pushes_the_later_ones_along() {
    let places = |middle: &str| {
        let view =
            only_flow(&format!("fn f() {{ a(1 + p); if q {{ b(r) }} else {{ c() }}\n{middle}\nd(s * 2); e() }}"));
        ["a", "p", "if", "b", "c", "d", "s", "e"]
            .map(|it| view.nodes.iter().find(|node| node.title == it).unwrap().rect)
    };
    let (before, after) = (places(""), places("wait 1"));
    assert_eq!(before[..5], after[..5]);
    let shift = after[5].corner() - before[5].corner();
    assert!(shift.x > 0.0 && shift.y == 0.0);
    assert!((6..8).all(|node| after[node].corner() - before[node].corner() == shift));
}

#[test]
fn long_chains_of_statements_and_of_wires_need_no_stack() {
    let wires: String = (0..20_000).map(|n| format!("wire w{} = w{n} + 1\n", n + 1)).collect();
    let text = format!("fn f() {{\n{wires}{}}}", "print(w20000)\n".repeat(20_000));
    let graph = compare::bodies(&lowered(&text)).remove(0);
    let small_stack = std::thread::Builder::new().stack_size(128 << 10);
    let count = small_stack.spawn(move || flow_view(&graph, "f", None).nodes.len()).unwrap().join().unwrap();
    assert_eq!(count, 40_002);
}

/// A machine of nested states, with transitions from anywhere to anywhere.
fn machine(rng: &mut Rng) -> GraphScript {
    let (mut paths, mut text) = (Vec::<String>::new(), String::from("machine M {\n"));
    let mut open: Vec<String> = Vec::new();
    for number in 0..rng.usize(1..14) {
        while !open.is_empty() && rng.u8(..3) > 0 {
            open.pop();
            text += "@}\n";
        }
        open.push(format!("S{number}"));
        paths.push(open.join("."));
        writeln!(text, "{} state S{number} {{", rng.choice(["", "", "", "parallel", "final"]).unwrap()).unwrap();
    }
    text += &"@}\n".repeat(open.len() + 1);
    let mut member = || {
        let target = rng.choice(&paths).unwrap();
        match rng.u8(..8) {
            0 => format!("any -> {target} on Hit\n"),
            1 => format!("on enter {{ -> {target} }}\n"),
            2 => format!("-> {target}\n"),
            3 | 4 => format!("-> {target} after 1 when 体力 < {}\n", rng.u32(..)),
            _ => String::new(),
        }
    };
    lowered(
        &text
            .split('@')
            .enumerate()
            .map(|(at, part)| if at == 0 { part.into() } else { member() + &member() + part })
            .collect::<String>(),
    )
}

fn is_inside(chart: &ChartView, inner: usize, outer: usize) -> bool {
    std::iter::successors(Some(inner), |&state| chart.states[state].parent).any(|state| state == outer)
}

fn check_boxes(chart: &ChartView) {
    for state in &chart.states[1..] {
        let parent = &chart.states[state.parent.unwrap()];
        assert!(holds(parent.rect, state.rect), "{state:?} is outside {parent:?}");
        assert!(state.rect.y >= parent.rect.y + parent.text_size().height, "{state:?} hides its parent's text");
    }
    for arrow in &chart.arrows {
        for (state, end) in [(arrow.from, arrow.route.start()), (arrow.to, arrow.route.end())] {
            let (rect, end) = (chart.states[state].rect, Rect::default().at(end));
            assert!(rect.grown(0.5).overlaps(end) && !rect.grown(-0.5).overlaps(end), "{end:?} is not on {rect:?}");
        }
    }
}

#[test]
fn arrows_and_labels_keep_clear_of_other_states() {
    for_each_seed(|rng| {
        let chart = chart_view(&machine(rng).items[0]).unwrap();
        check_boxes(&chart);
        for (index, state) in chart.states.iter().enumerate() {
            assert!(chart.states[..index].iter().all(|it| it.parent != state.parent || !it.rect.overlaps(state.rect)));
        }
        for (number, arrow) in chart.arrows.iter().enumerate() {
            let is_around = |state: usize| is_inside(&chart, arrow.from, state) || is_inside(&chart, arrow.to, state);
            for (index, state) in chart.states.iter().enumerate() {
                let text = state.text_size().at(state.rect.corner());
                let kept_clear = if is_around(index) { text } else { state.rect }.grown(-1.0);
                assert!(samples(&arrow.route).all(|at| !kept_clear.overlaps(at)), "{arrow:?} crosses {state:?}");
                assert!(arrow.label.is_empty() || !kept_clear.overlaps(arrow.label_rect));
            }
            let labels =
                chart.arrows[..number].iter().filter(|other| !other.label.is_empty() && !arrow.label.is_empty());
            labels.for_each(|other| assert!(!other.label_rect.overlaps(arrow.label_rect)));
        }
    });
}

#[test]
fn a_chart_with_too_much_to_route_still_gets_every_arrow() {
    let states: String = (0..400).map(|n| format!("state S{n} {{ -> S{}; -> S0 }}\n", (n + 1) % 400)).collect();
    let chart = chart_view(&lowered(&format!("machine M {{\n{states}}}")).items[0]).unwrap();
    check_boxes(&chart);
    assert_eq!(chart.arrows.len(), 801);
    assert!(chart.arrows.iter().map(|arrow| arrow.route.0.len()).sum::<usize>() < 250_000);
}

#[test]
fn placed_states_stay_in_their_parents_with_their_arrows() {
    for_each_seed(|rng| check_boxes(&chart_view(&scattered(machine(rng), rng).items[0]).unwrap()));

    let script = lowered("machine M {\n    state A { -> B }\n    //^ A 300,200\n    state B {}\n}\n");
    let chart = chart_view(&script.items[0]).unwrap();
    let state = chart.states.iter().find(|state| state.kind == BoxKind::Plain).unwrap();
    assert_eq!((state.name.as_str(), state.rect.x, state.rect.y), ("A", 300.0, 200.0));
}
