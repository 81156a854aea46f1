//! Checks that what a file holds is well formed, and moves the notes that text has no place for to the nearest one.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Refusal;
use crate::graph::*;
use crate::script::*;
use crate::syntax::{Slot, is_name, literal};

type Checked = Result<(), String>;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(otherwise()) }
}

/// Builds each body with `build`, and checks the whole.
pub fn script<B>(
    mut script: Script<B>,
    build: impl Fn(B) -> Result<FlowGraph, String>,
) -> Result<GraphScript, Refusal> {
    items(&mut script.items, &mut script.closing).map_err(Refusal::Malformed)?;
    let mut fault = None;
    let script = script.map_bodies(|stored, role| {
        let graph = build(stored).and_then(|mut graph| body(&mut graph, role).map(|()| graph));
        if let Err(cause) = &graph {
            fault.get_or_insert_with(|| format!("in `{}`, {cause}", role.owner));
        }
        graph.ok().map(Arc::new)
    });
    match fault {
        Some(cause) => Err(Refusal::Malformed(cause)),
        None => Ok(script.map_bodies(|graph, _| graph.expect("no body had a fault"))),
    }
}

/// Only the last comment beside a line can end it.
fn settle_line(notes: &mut Notes) {
    if notes.after().iter().rev().skip(1).any(Comment::ends_line) {
        settle_above(notes);
    }
}

fn settle_above(notes: &mut Notes) {
    if !notes.after().is_empty() {
        let NoteSet { before, after, .. } = notes.edit();
        before.append(after);
    }
}

fn take_comments(notes: &mut Notes) -> Vec<Comment> {
    let notes = std::mem::take(notes);
    [notes.before(), notes.after()].concat()
}

fn move_comments(from: &mut Notes, to: &mut Notes) {
    if from.has_comments() {
        to.edit().before.extend(take_comments(from));
    }
}

fn items<B>(members: &mut [Item<B>], closing: &mut Notes) -> Checked {
    let parameters = |list: &mut [Parameter<B>]| list.iter_mut().for_each(|one| settle_line(&mut one.notes));
    settle_above(closing);
    for Item { kind, notes, .. } in members {
        settle_line(notes);
        match kind {
            ItemKind::Variable(Variable { name, ty: None, value: None, .. }) => {
                return Err(format!("`{}` has neither a type nor a value", name.name));
            }
            ItemKind::Struct(record) => {
                parameters(&mut record.fields);
                settle_above(&mut record.closing);
            }
            ItemKind::Message(record) => {
                parameters(&mut record.fields);
                move_comments(&mut record.closing, notes);
            }
            ItemKind::Enum(declared) => {
                declared.cases.iter_mut().for_each(|case| settle_line(&mut case.notes));
                settle_above(&mut declared.closing);
            }
            ItemKind::Function(function) => {
                parameters(&mut function.parameters);
                let are_named = function.results.len() < 2 || function.results.iter().all(|one| one.name.is_some());
                require(are_named, || format!("the several results of `{}` need names", function.name.name))?;
            }
            ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => {
                parameters(&mut machine.parameters);
                items(&mut machine.members, &mut machine.closing)?;
            }
            ItemKind::State(state) => items(&mut state.members, &mut state.closing)?,
            ItemKind::Handler(Handler { trigger: Trigger::Message(pattern), .. }) => {
                let name = pattern.message.to_string();
                require(!matches!(&*name, "enter" | "update" | "exit"), || format!("`{name}` is not a message"))?;
            }
            ItemKind::Use(mount) => mount.arguments.iter_mut().for_each(|one| settle_line(&mut one.notes)),
            _ => {}
        }
    }
    Ok(())
}

fn body(graph: &mut FlowGraph, role: BodyRole) -> Checked {
    let entries: Vec<NodeId> = graph.ids().filter(|&id| matches!(graph[id].kind, NodeKind::Entry)).collect();
    let [entry] = entries[..] else { return Err(format!("there are {} entry nodes, and not one", entries.len())) };
    graph.entry = entry;
    let entry = &mut graph.nodes[entry.index()];
    entry.outputs = Output::of_bindings(role.bindings);
    graph.notes.extend(take_comments(&mut entry.notes));

    let at = |graph: &FlowGraph, id, cause| format!("node `{}` {cause}", graph.file_id(id));
    for id in graph.ids() {
        shape(&mut graph.nodes[id.index()]).map_err(|cause| at(graph, id, cause))?;
    }
    for id in graph.ids() {
        links(graph, &graph[id]).map_err(|cause| at(graph, id, cause))?;
    }
    let is_writable = |mark: &Mark| match mark {
        Mark::Label(name) | Mark::Goto(name) | Mark::Visit(name) => is_name(name),
        _ => mark.node().is_none_or(|node| node.index() < graph.nodes.len()),
    };
    graph.outline.retain(is_writable);
    Ok(())
}

fn has_pins(what: &str, count: usize, allowed: RangeInclusive<usize>) -> Checked {
    require(allowed.contains(&count), || match count < *allowed.start() {
        true => format!("has {count} {what}, and its kind has at least {}", allowed.start()),
        false => format!("has {count} {what}, and its kind has at most {}", allowed.end()),
    })
}

fn shape(node: &mut Node) -> Checked {
    details(&mut node.kind, node.inputs.len())?;
    let Node { kind, executed, inputs, outputs, exits, notes, .. } = node;
    require(kind.is_executed().is_none_or(|always| always == *executed), || "has the wrong `executed`".into())?;
    let exit_count = if *executed { kind.exit_count() } else { 0 };
    has_pins("inputs", inputs.len(), kind.input_count())?;
    has_pins("outputs", outputs.len(), kind.output_count(*executed))?;
    has_pins("exits", exits.len(), exit_count..=exit_count)?;

    let changeable = outputs.iter().filter(|output| output.changeable).count();
    let may_change = matches!(kind, NodeKind::Local { .. }) || *executed && kind.is_call();
    require(changeable == 0 || may_change && changeable == outputs.len(), || "can't be changeable".into())?;
    outputs.iter_mut().for_each(|output| drop(output.name.take_if(|ident| ident.name == "_")));
    outputs.retain(|output| *executed || output.name.is_some());

    let count = inputs.len();
    let takes_arguments = kind.is_call() || matches!(kind, NodeKind::Send { .. } | NodeKind::Custom(_));
    for (index, input) in inputs.iter_mut().enumerate() {
        if input.name.is_some() || input.by_ref {
            let is_argument = takes_arguments && Slot::of(kind, index, count) == Slot::Element;
            require(is_argument, || "has a name or `ref` on an input that is not an argument".into())?;
        }
        let is_too_large = matches!(&input.source, Source::Constant(number) if number.value == Constant::Int(i64::MIN));
        let is_negated = matches!(kind, NodeKind::Unary(UnaryOp::Negate));
        require(!is_too_large || is_negated, || "has a constant that is too large for an `int`".into())?;
        if matches!(kind, NodeKind::Text(_)) {
            move_comments(&mut input.notes, notes);
        }
    }
    for (index, exit) in exits.iter_mut().enumerate() {
        settle_line(&mut exit.notes);
        if index >= kind.arm_count().unwrap_or(0) {
            move_comments(&mut exit.notes, notes);
        }
    }
    settle_line(notes);
    Ok(())
}

/// What a kind holds besides its pins.
fn details(kind: &mut NodeKind, input_count: usize) -> Checked {
    let fault = match kind {
        NodeKind::Error => "is an error node",
        NodeKind::Name(name) | NodeKind::Call { function: Ident { name, .. } } if !is_name(name) => "has no valid name",
        NodeKind::Set { op: Some(op) } if !op.can_assign() => "has an operator that no assignment has",
        NodeKind::Match { arms, .. } if arms.contains(&0) => "has an arm with no case",
        NodeKind::Map if input_count % 2 == 1 => "has a key with no value",
        NodeKind::Text(_) if input_count == 0 => "has no hole, so it should be a constant",
        NodeKind::Text(parts) => {
            tidy_text(parts);
            return Ok(());
        }
        _ => return Ok(()),
    };
    Err(fault.into())
}

/// Joins neighbouring pieces, and drops a spelling that no longer says its text.
fn tidy_text(parts: &mut Vec<TextPart>) {
    parts.dedup_by(|next, previous| {
        let (TextPart::Fixed { text, .. }, TextPart::Fixed { text: more, .. }) = (previous, next) else { return false };
        *text = [text.as_str(), more].concat().into();
        true
    });
    parts.retain_mut(|part| {
        let TextPart::Fixed { text, spelling } = part else { return true };
        spelling.take_if(|spelling| {
            literal::is_plainest(spelling) || literal::whole_piece(spelling).as_ref() != Some(text)
        });
        !text.is_empty()
    });
}

fn links(graph: &FlowGraph, node: &Node) -> Checked {
    for link in node.inputs.iter().filter_map(Input::link) {
        let from = graph.nodes.get(link.node.index()).filter(|from| (link.index as usize) < from.output_count());
        let from = from.ok_or("has a link from a pin that isn't there")?;
        if link.node == graph.entry {
            // Text reaches a parameter by its name, and that belongs to the declaration.
            let name = |output: &Output| output.name.as_ref().map(|ident| ident.name.clone());
            let (own, later) = (name(&from.outputs[link.index as usize]), &from.outputs[link.index as usize + 1..]);
            let is_named = own.is_some() && later.iter().all(|other| name(other) != own);
            require(is_named, || "reads a parameter or binding that has no name of its own".into())?;
        }
    }
    for to in node.successors() {
        let can_start = to != graph.entry && graph.nodes.get(to.index()).is_some_and(|to| to.executed);
        require(can_start, || "has a link to a node with no execution input".into())?;
    }
    Ok(())
}
