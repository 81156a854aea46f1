//! From the position lines of a text to the nodes and states that they place.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::anchors::{Key, Trees, anchors, kind_mark, owned_bodies};
use super::line::{INSIDE, Line, NodeAddress, UNDER};
use super::{Position, is_owner, matching, members};
use crate::graph::{GraphItem, GraphScript, NodeId};
use crate::layout::bodies_mut;
use crate::script::ItemKind;
use crate::source::Span;

/// The position lines of one text.
#[derive(Clone, Debug, Default)]
pub struct StoredLines(Vec<Stored>);

#[derive(Clone, Debug)]
struct Stored {
    line: Line,
    /// A place in the text that lies inside its owner.
    owner_at: u32,
}

impl StoredLines {
    /// Takes the position lines out of a text's comments. The text comes back with spaces in place of those lines.
    pub(crate) fn take<'a>(text: &'a str, comments: &mut Vec<Span>) -> (StoredLines, Cow<'a, str>) {
        let (mut stored, mut blanked) = (Vec::new(), String::new());
        // The last character of code so far, past any comments.
        let (mut code_end, mut comment_end) = (0, 0);
        comments.retain(|span| {
            let (range, comment) = (span.range(), &text[span.range()]);
            let gap = text[comment_end..range.start].trim_end();
            code_end = if gap.is_empty() { code_end } else { comment_end + gap.len() - 1 };
            comment_end = range.end;
            let Some(rest) = comment.strip_prefix(INSIDE).or_else(|| comment.strip_prefix(UNDER)) else { return true };
            let starts_line = text[..range.start].trim_end_matches([' ', '\t']).ends_with('\n');
            let Some(line) = Line::parse(rest).filter(|_| starts_line) else { return true };
            stored
                .push(Stored { line, owner_at: if comment.starts_with(UNDER) { code_end as u32 } else { span.start } });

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

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Gives each position to its node or state in the script of the same text. One whose node is gone is dropped.
    pub fn place(&self, script: &mut GraphScript) {
        let mut by_owner: BTreeMap<Vec<usize>, Vec<&Line>> = BTreeMap::new();
        for Stored { line, owner_at } in &self.0 {
            by_owner.entry(owner_path(&script.items, *owner_at)).or_default().push(line);
        }
        for (path, lines) in by_owner {
            let Some((&first, rest)) = path.split_first() else { continue };
            let owner = rest.iter().fold(&mut script.items[first], |item, &member| &mut members_mut(item)[member]);
            if let ItemKind::State(state) = &mut owner.kind {
                state.position = lines.iter().rfind(|line| line.node.is_none()).map(|line| line.position);
            }
            let placed = find_nodes(owner, &lines);
            place_nodes(owner, &placed);
        }
    }
}

/// The indices of the top-level declaration around a place, and of each state in it that is around the place too.
fn owner_path(mut items: &[GraphItem], at: u32) -> Vec<usize> {
    let mut path = Vec::new();
    loop {
        let index = items.partition_point(|item| item.span.end <= at);
        match items.get(index).filter(|item| item.span.start <= at && (path.is_empty() || is_owner(item))) {
            Some(item) => items = members(item),
            None => return path,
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
    let members = members_mut(owner).iter_mut().filter(|member| !is_owner(member));
    let mut bodies: Vec<_> = members.flat_map(|member| bodies_mut(&mut member.kind)).collect();
    for &(body, node, position) in placed.iter().filter(|(body, ..)| *body >= own) {
        Arc::make_mut(bodies[body - own]).nodes[node.index()].position = Some(position);
    }
}

fn members_mut(item: &mut GraphItem) -> &mut [GraphItem] {
    match &mut item.kind {
        ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => &mut machine.members,
        ItemKind::State(state) => &mut state.members,
        _ => &mut [],
    }
}
