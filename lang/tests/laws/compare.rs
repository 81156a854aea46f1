//! Whether two scripts are the same graph, apart from ids, hints and the names of locals.

use std::sync::Arc;

use serde_json::json;
use versa_lang::graph::{FlowGraph, GraphScript, Mark, Node, NodeId, Source};
use versa_lang::raise::raise_body;
use versa_lang::script::{Comment, Notes};

pub fn bodies(script: &GraphScript) -> Vec<Arc<FlowGraph>> {
    let mut bodies = Vec::new();
    script.clone().map_bodies(|graph, _| bodies.push(graph));
    bodies
}

/// `again` is what the text of `script` lowers to.
pub fn same_script(script: &GraphScript, again: &GraphScript) -> Result<(), String> {
    let mut others = bodies(again).into_iter();
    let mut outcome = Ok(());
    let declarations = script.clone().map_bodies(|graph, role| {
        let other = others.next().expect("as many bodies");
        outcome = outcome.clone().and(same_graph(&graph, &raise_body(&graph, role).outline, &other));
        0
    });
    let [own, other] =
        [declarations, again.clone().map_bodies(|_, _| 0)].map(|script| without_note_hints(json!(script)));
    if own == other { outcome } else { Err(format!("the declarations differ:\n{own}\n{other}")) }
}

fn without_note_hints(value: serde_json::Value) -> serde_json::Value {
    use serde_json::Value::*;
    match value {
        Object(fields) if fields.contains_key("own_line") => fields["text"].clone(),
        Object(fields) if fields.contains_key("blank_before") => match [&fields["before"], &fields["after"]] {
            [before, after] if *before == json!([]) && *after == json!([]) => Null,
            comments => without_note_hints(json!(comments)),
        },
        Object(fields) => fields.into_iter().map(|(key, field)| (key, without_note_hints(field))).collect(),
        Array(items) => items.into_iter().map(without_note_hints).collect(),
        other => other,
    }
}

fn texts(comments: &[Comment]) -> Vec<&str> {
    comments.iter().map(|comment| comment.text.as_str()).collect()
}

/// All of a node but where its links lead.
fn content(node: &Node) -> String {
    let notes = |notes: &Notes| format!("{:?} {:?}", texts(notes.before()), texts(notes.after()));
    let inputs = node.inputs.iter().map(|input| {
        let source = match &input.source {
            Source::Link(output) => json!(output.index),
            other => json!(other),
        };
        json!([source, input.name, input.by_ref, notes(&input.notes)])
    });
    let outputs: Vec<bool> = node.outputs.iter().filter(|_| node.executed).map(|output| output.changeable).collect();
    let exits: Vec<_> = node.exits.iter().map(|exit| (exit.links.len(), notes(&exit.notes))).collect();
    json!([node.kind, node.executed, inputs.collect::<Vec<_>>(), outputs, exits, notes(&node.notes), node.position])
        .to_string()
}

fn neighbours(node: &Node) -> impl Iterator<Item = NodeId> {
    let sources = node.inputs.iter().filter_map(|input| input.link()).map(|link| link.node);
    sources.chain(node.exits.iter().flat_map(|exit| exit.links.iter().copied()))
}

/// The outlines only suggest which nodes are twins. That they are is proved here, link by link.
fn same_graph(graph: &FlowGraph, outline: &[Mark], other: &FlowGraph) -> Result<(), String> {
    let suggested = outline.iter().filter_map(Mark::node).zip(other.outline.iter().filter_map(Mark::node));
    let mut pairs: Vec<_> = suggested.chain([(graph.entry, other.entry)]).collect();
    let (mut twin, mut is_taken) = (vec![None; graph.nodes.len()], vec![false; other.nodes.len()]);
    while let Some((own, theirs)) = pairs.pop() {
        match twin[own.index()].replace(theirs) {
            Some(known) if known == theirs => continue,
            None if !std::mem::replace(&mut is_taken[theirs.index()], true) => {}
            _ => return Err(format!("a link to {} leads elsewhere", content(&graph[own]))),
        }
        if content(&graph[own]) != content(&other[theirs]) {
            return Err(format!("{}\nbecame\n{}", content(&graph[own]), content(&other[theirs])));
        }
        pairs.extend(neighbours(&graph[own]).zip(neighbours(&other[theirs])));
    }
    let [mut own_notes, mut other_notes] = [texts(&graph.notes), texts(&other.notes)];
    own_notes.sort_unstable();
    other_notes.sort_unstable();
    match twin.contains(&None) || is_taken.contains(&false) {
        true => Err("a node is lost or added".into()),
        false if own_notes != other_notes => Err(format!("the free notes {own_notes:?} became {other_notes:?}")),
        false => Ok(()),
    }
}
