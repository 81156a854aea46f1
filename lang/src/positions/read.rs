//! From the position lines of a text to the nodes and states that they place.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::anchors::{Key, Trees, anchors, kind_mark, owned_bodies};
use super::line::{INSIDE, Line, NodeAddress, UNDER};
use super::{matching, owner_name};
use crate::graph::{GraphItem, GraphScript, NodeId, bodies_mut};
use crate::script::{ItemKind, Position};
use crate::source::Span;

/// The position lines of one text.
#[derive(Clone, Debug, Default)]
pub struct StoredLines(Vec<Stored>);

#[derive(Clone, Debug)]
struct Stored {
    line: Line,
    /// Where its comment is in the text.
    span: Span,
    /// Its owner's name, unless it lies inside that.
    owner: Option<String>,
}

impl StoredLines {
    /// Takes the position lines out of a text's comments. The text comes back with spaces in place of those lines.
    pub(crate) fn take<'a>(text: &'a str, comments: &mut Vec<Span>) -> (StoredLines, Cow<'a, str>) {
        let (mut stored, mut blanked) = (Vec::new(), String::new());
        comments.retain(|span| {
            let (range, comment) = (span.range(), &text[span.range()]);
            let (owner, rest) = match comment.strip_prefix(UNDER).and_then(|rest| rest.split_once(' ')) {
                Some((owner, rest)) => (Some(owner), Some(rest)),
                None => (None, comment.strip_prefix(INSIDE)),
            };
            let starts_line = || text[..range.start].trim_end_matches([' ', '\t']).ends_with('\n');
            let Some(line) = rest.and_then(Line::parse).filter(|_| starts_line()) else { return true };
            stored.push(Stored { line, span: *span, owner: owner.map(String::from) });

            let line_end = text[range.end..].find('\n').map_or(text.len(), |at| range.end + at + 1);
            blanked += &text[blanked.len()..range.start];
            blanked.extend(std::iter::repeat_n(' ', line_end - range.start));
            false
        });
        if stored.is_empty() {
            return (StoredLines(stored), Cow::Borrowed(text));
        }
        blanked += &text[blanked.len()..];
        (StoredLines(stored), Cow::Owned(blanked))
    }

    /// The comments that hold each owner's positions. An owner is given by the indices that lead to it.
    pub fn spans(&self, script: &GraphScript) -> BTreeMap<Vec<usize>, Vec<Span>> {
        let spans = |(owner, lines): (_, Vec<&Stored>)| (owner, lines.iter().map(|stored| stored.span).collect());
        self.by_owner(script).into_iter().map(spans).collect()
    }

    fn by_owner(&self, script: &GraphScript) -> BTreeMap<Vec<usize>, Vec<&Stored>> {
        let mut by_owner: BTreeMap<Vec<usize>, Vec<&Stored>> = BTreeMap::new();
        let mut renamed: BTreeMap<Vec<usize>, (&str, Vec<&Stored>)> = BTreeMap::new();
        for line @ Stored { span: Span { start: at, .. }, owner, .. } in &self.0 {
            let (mut path, siblings) = surroundings(&script.items, *at);
            if let Some(name) = owner {
                let is_top = path.is_empty();
                let owners = |index: &usize| is_top || siblings[*index].is_container();
                let next = siblings.partition_point(|item| item.span.end <= *at);
                let mut nearest_first = (0..next).rev().chain(next..siblings.len()).filter(owners);
                let Some(named) = nearest_first.find(|&index| owner_name(&siblings[index]) == *name) else {
                    // With that name gone, the lines are for the owner above them, unless it has lines of its own.
                    let Some(above) = (0..next).rev().find(owners) else { continue };
                    path.push(above);
                    let (first_name, lines) = renamed.entry(path).or_insert((name, Vec::new()));
                    lines.extend((first_name == name).then_some(line));
                    continue;
                };
                path.push(named);
            }
            by_owner.entry(path).or_default().push(line);
        }
        for (path, (_, lines)) in renamed {
            by_owner.entry(path).or_insert(lines);
        }
        by_owner
    }

    /// Gives each position to its node or state in the script of the same text. One whose node is gone is dropped.
    pub fn place(&self, script: &mut GraphScript) {
        for (path, lines) in self.by_owner(script) {
            let lines: Vec<&Line> = lines.into_iter().map(|stored| &stored.line).collect();
            let Some((&first, rest)) = path.split_first() else { continue };
            let owner = rest.iter().fold(&mut script.items[first], |item, &member| &mut item.members_mut()[member]);
            if let ItemKind::State(state) = &mut owner.kind {
                state.position = lines.iter().rfind(|line| line.node.is_none()).map(|line| line.position);
            }
            let placed = find_nodes(owner, &lines);
            place_nodes(owner, &placed);
        }
    }
}

/// The indices of the top-level declaration around a place, and of each state in it that is around the place too;
/// and what is declared in the last of those.
fn surroundings(mut items: &[GraphItem], at: u32) -> (Vec<usize>, &[GraphItem]) {
    let mut path = Vec::new();
    loop {
        let index = items.partition_point(|item| item.span.end <= at);
        match items.get(index).filter(|item| item.span.start <= at && (path.is_empty() || item.is_container())) {
            Some(item) => items = item.members(),
            None => return (path, items),
        }
        path.push(index);
    }
}

/// The lines' nodes, each with the index of its body.
fn find_nodes(owner: &GraphItem, lines: &[&Line]) -> Vec<(usize, NodeId, Position)> {
    let addresses = || lines.iter().filter_map(|line| Some((line.node.as_ref()?, line.position)));
    let (mut keys, mut numbers) = (Vec::<&Key>::new(), FxHashMap::default());
    for (NodeAddress { key, .. }, _) in addresses() {
        numbers.entry(key).or_insert_with(|| {
            keys.push(key);
            keys.len() - 1
        });
    }
    let bodies = owned_bodies(owner);
    let anchors = anchors(&bodies);
    let found = matching::find(&keys, &anchors);
    let trees: Vec<Trees> = bodies.iter().map(|(_, _, graph)| Trees::of(graph)).collect();
    let find = |(address, position): (&NodeAddress, Position)| {
        let anchor = &anchors[found[numbers[&address.key]]?];
        let Some((inputs, kind)) = &address.path else { return Some((anchor.body, anchor.node, position)) };
        let node =
            inputs.iter().try_fold(anchor.node, |node, &input| trees[anchor.body].child(node, input as usize))?;
        (kind_mark(&bodies[anchor.body].2[node]) == *kind).then_some((anchor.body, node, position))
    };
    addresses().filter_map(find).collect()
}

fn place_nodes(owner: &mut GraphItem, placed: &[(usize, NodeId, Position)]) {
    // The owner's own bodies come first, but can't be borrowed together with its members'.
    let own = {
        let mut bodies = bodies_mut(&mut owner.kind);
        for &(body, node, position) in placed {
            if let Some(graph) = bodies.get_mut(body) {
                Arc::make_mut(graph).nodes[node.index()].position = Some(position);
            }
        }
        bodies.len()
    };
    let members = owner.members_mut().iter_mut().filter(|member| !member.is_container());
    let mut bodies: Vec<_> = members.flat_map(|member| bodies_mut(&mut member.kind)).collect();
    for &(body, node, position) in placed.iter().filter(|(body, ..)| *body >= own) {
        Arc::make_mut(bodies[body - own]).nodes[node.index()].position = Some(position);
    }
}
