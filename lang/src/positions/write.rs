//! Adding a script's position lines to its printed text.

use super::anchors::{Trees, anchors, kind_mark, owned_bodies};
use super::line::{INSIDE, Line, NodeAddress, UNDER};
use super::owner_name;
use crate::graph::{GraphItem, GraphScript};
use crate::script::{Item, ItemKind};
use crate::source::{FileId, Span};
use crate::syntax::{self, Body};

const INDENT: &str = "    ";

/// Whether anything in the script has been placed.
pub fn has_positions(script: &GraphScript) -> bool {
    let mut items: Vec<&GraphItem> = script.items.iter().collect();
    while let Some(item) = items.pop() {
        let bodies = crate::graph::graphs(&item.kind);
        if matches!(&item.kind, ItemKind::State(state) if state.position.is_some())
            || bodies.flat_map(|graph| &graph.nodes).any(|node| node.position.is_some())
        {
            return true;
        }
        items.extend(item.members());
    }
    false
}

/// Adds a line for each position of `script` to `text`, which is that script as the printer gives it.
pub fn write_positions(text: String, script: &GraphScript) -> String {
    if !has_positions(script) {
        return text;
    }
    let printed = syntax::parse(&text, FileId::default(), |text, _| text.into()).0;
    let mut owners: Vec<(&GraphItem, &Item<Body>)> = script.items.iter().zip(&printed.items).collect();
    let mut blocks = Vec::new();
    while let Some((owner, printed)) = owners.pop() {
        blocks.extend(block(&text, owner, printed.span, INDENT));
        owners.extend(owner.members().iter().zip(printed.members()).filter(|(member, _)| member.is_container()));
    }
    blocks.sort_by_key(|&(at, _)| at);

    let (mut written, mut copied) = (String::new(), 0);
    for (at, block) in blocks {
        written += &text[copied..at];
        written += &block;
        copied = at;
    }
    written + &text[copied..]
}

fn lines(owner: &GraphItem) -> Vec<Line> {
    let mut lines = Vec::new();
    if let ItemKind::State(state) = &owner.kind {
        lines.extend(state.position.map(|position| Line { position, node: None }));
    }
    let bodies = owned_bodies(owner);
    if bodies.iter().flat_map(|(_, _, graph)| &graph.nodes).all(|node| node.position.is_none()) {
        return lines;
    }
    let trees: Vec<Trees> = bodies.iter().map(|(_, _, graph)| Trees::of(graph)).collect();
    for anchor in anchors(&bodies) {
        trees[anchor.body].walk(anchor.node, |node, inputs| {
            let node = &bodies[anchor.body].2[node];
            if let Some(position) = node.position {
                let path = (!inputs.is_empty()).then(|| (inputs.to_vec(), kind_mark(node)));
                lines.push(Line { position, node: Some(NodeAddress { key: anchor.key.clone(), path }) });
            }
        });
    }
    lines
}

/// The lines of an owner that was read from `text`, and the offset at which they go. `step` is one indentation.
pub fn lines_of(text: &str, owner: &GraphItem, step: &str) -> Option<(usize, String)> {
    block(text, owner, owner.span, step)
}

/// The lines of the owner at `span` go before its closing brace if they can. A last member that is a state needs that
/// place for its own lines, and git can't merge two additions at one place.
fn block(text: &str, owner: &GraphItem, span: Span, step: &str) -> Option<(usize, String)> {
    let lines = Some(lines(owner)).filter(|lines| !lines.is_empty())?;
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let first_line = &text[line_start(span.start as usize)..];
    let indent = &first_line[..first_line.len() - first_line.trim_start_matches([' ', '\t']).len()];
    let (last_line, end) = (line_start(span.end as usize), span.end as usize);
    let written = |start: String| lines.iter().map(|line| format!("{start}{line}\n")).collect::<String>();
    if text[last_line..end].trim_start() == "}" && !owner.members().last().is_some_and(GraphItem::is_container) {
        return Some((last_line, written(format!("{indent}{step}{INSIDE}"))));
    }
    let under = written(format!("{indent}{UNDER}{} ", owner_name(owner)));
    Some(match next_line(text, end) {
        Some(at) => (at, under),
        None => (end, format!("\n{under}")),
    })
}

/// The start of the line after a declaration that ends at `end`, if only comments stand beside it.
fn next_line(text: &str, end: usize) -> Option<usize> {
    const SPACE: [char; 4] = [' ', '\t', '\r', ';'];
    let mut rest = text[end..].trim_start_matches(SPACE);
    while let Some((_, after)) = rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
        rest = after.trim_start_matches(SPACE);
    }
    let (beside, after) = rest.split_once('\n')?;
    (beside.is_empty() || beside.starts_with("//")).then_some(text.len() - after.len())
}
