//! Works out an outline from the execution links alone.
//!
//! A node with one way in is written where that link is, and a join after the statement that dominates it. A link
//! that doesn't lead to whatever the text goes on with anyway is a jump, so every placement is right.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

use super::Plan;
use super::draft::{Draft, DraftBlock, Step};
use super::habits::{BlockId, Habits, notes_in_order};
use super::placement::Placement;
use super::wires::Wires;
use crate::graph::{FlowGraph, Mark, NodeId, NodeKind};
use crate::script::Name;
use crate::with_stack;

/// A chain that would be nested deeper is moved out behind a label. This leaves brackets for states and expressions.
const MAX_NESTING: usize = 100;

/// What the text does when it runs past the end of a chain.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Onward {
    Stop,
    To(NodeId),
    /// Something that no link may run into.
    Elsewhere,
}

impl Onward {
    fn along(links: &[NodeId]) -> Onward {
        match links {
            [] => Onward::Stop,
            [only] => Onward::To(*only),
            _ => Onward::Elsewhere,
        }
    }
}

/// Keeps each statement after the block that it used to follow, unless that now costs a jump.
pub fn plan(graph: &FlowGraph) -> Plan {
    let habitual = plan_with(graph, Habits::of(graph));
    if habitual.jumps() == 0 || graph.outline.is_empty() {
        return habitual;
    }
    let afresh = plan_with(graph, Habits { after: FxHashMap::default(), ..Habits::of(graph) });
    if afresh.jumps() < habitual.jumps() { afresh } else { habitual }
}

fn plan_with(graph: &FlowGraph, habits: Habits) -> Plan {
    let tree = Placement::new(graph, &habits.after);
    let mut planner = Planner {
        graph,
        tree: &tree,
        habits,
        draft: Draft::default(),
        block: 0,
        statement: 0,
        depth: 0,
        moved_out: Vec::new(),
        needs_label: FxHashSet::default(),
        placed_notes: Vec::new(),
    };
    planner.draft.blocks.push(DraftBlock { steps: 0..usize::MAX, statement: 0, region: 0 });
    planner.outermost(graph.entry);
    for &root in &tree.roots[1..] {
        planner.start(Mark::Loose);
        planner.block(None, false, |planner| planner.outermost(root));
    }
    let wires = Wires::new(graph);
    if !wires.unused.is_empty() {
        planner.start(Mark::Loose);
        planner.block(None, false, |planner| wires.unused.iter().for_each(|mark| planner.start(mark.clone())));
    }
    planner.finish(&wires)
}

struct Planner<'g> {
    graph: &'g FlowGraph,
    tree: &'g Placement,
    habits: Habits,
    draft: Draft,
    block: usize,
    statement: usize,
    depth: usize,
    moved_out: Vec<NodeId>,
    needs_label: FxHashSet<NodeId>,
    placed_notes: Vec<usize>,
}

impl Planner<'_> {
    fn push(&mut self, mark: Mark) {
        self.draft.steps.push(Step { mark, jump: None, block: self.block, statement: self.statement });
    }

    fn start(&mut self, mark: Mark) {
        self.statement = self.draft.steps.len();
        self.push(mark);
    }

    fn block(&mut self, id: Option<BlockId>, comes_back: bool, fill: impl FnOnce(&mut Self)) {
        let (outer, statement, start) = (self.block, self.statement, self.draft.steps.len());
        self.push(Mark::Open);
        self.block = self.draft.blocks.len();
        let region = if comes_back { self.block } else { self.draft.blocks[outer].region };
        self.draft.blocks.push(DraftBlock { steps: start..start, statement, region });
        self.depth += 1;
        with_stack(|| fill(self));
        self.depth -= 1;
        for note in id.and_then(|id| self.habits.notes.remove(&id)).unwrap_or_default() {
            self.push(Mark::Note);
            self.placed_notes.push(note);
        }
        self.draft.blocks[self.block].steps.end = self.draft.steps.len();
        (self.block, self.statement) = (outer, statement);
        self.push(Mark::Close);
    }

    /// A root's chain, then those that were too deep inside it.
    fn outermost(&mut self, root: NodeId) {
        self.chain(root, Onward::Stop);
        while let Some(node) = self.moved_out.pop() {
            self.start(Mark::Stop);
            self.chain(node, Onward::Stop);
        }
    }

    /// Writes `first` and what is written after it in the same block.
    fn chain(&mut self, first: NodeId, outside: Onward) {
        let mut waiting = vec![first];
        while let Some(id) = waiting.pop() {
            let node = &self.graph[id];
            waiting.extend(self.tree.joins(id));
            let last_exit = self.exit_written_after(id).map(|exit| &node.exits[exit].links[..]);
            if let Some(&[next]) = last_exit
                && self.tree.is_written_at(id, next)
            {
                waiting.push(next);
            }
            let onward = waiting.last().map_or(outside, |&next| Onward::To(next));
            self.statement(id, last_exit.map_or(onward, Onward::along), last_exit.is_some());
            match last_exit {
                Some(&[next]) => self.go_to(next, onward),
                Some(links) => self.exit(id, links, onward),
                None => {}
            }
        }
    }

    /// The exit that is spelled by what follows the statement, and not by a block.
    fn exit_written_after(&self, id: NodeId) -> Option<usize> {
        let node = &self.graph[id];
        if matches!(node.kind, NodeKind::If | NodeKind::IfLet) {
            let is_guard = self.tree.never_comes_out(id, node.exits[0].links.last().copied());
            let goes_on = matches!(node.exits[1].links[..], [next] if self.tree.is_written_at(id, next));
            return (is_guard && goes_on && !self.habits.with_else.contains(&id)).then_some(1);
        }
        node.exits.len().checked_sub(1).filter(|&last| last >= node.kind.arm_count().unwrap_or(0))
    }

    fn statement(&mut self, id: NodeId, onward: Onward, last_exit_follows: bool) {
        let node = &self.graph[id];
        if id == self.graph.entry {
            return;
        }
        // A label is a node of its own only if no other node's statement follows it.
        let last = self.draft.steps.last().and_then(|step| step.mark.node());
        if last.is_some_and(|last| matches!(self.graph[last].kind, NodeKind::Pass))
            || matches!(node.kind, NodeKind::Pass)
        {
            self.needs_label.insert(id);
        }
        self.start(Mark::Statement(id));
        if node.kind.is_loop() {
            self.block(Some((id, 0)), true, |this| this.exit(id, &node.exits[0].links, Onward::Stop));
        } else if let Some(count) = node.kind.arm_count() {
            self.block(Some((id, 0)), false, |this| {
                for (index, exit) in node.exits[..count].iter().enumerate() {
                    this.block(Some((id, index + 1)), false, |this| this.exit(id, &exit.links, onward));
                }
            });
        } else if matches!(node.kind, NodeKind::If | NodeKind::IfLet) {
            self.branches(id, onward, last_exit_follows);
        }
    }

    fn branches(&mut self, mut id: NodeId, onward: Onward, else_follows: bool) {
        loop {
            let exits = &self.graph[id].exits;
            self.block(Some((id, 0)), false, |this| this.exit(id, &exits[0].links, onward));
            match exits[1].links[..] {
                _ if else_follows => return,
                [] | [_] if Onward::along(&exits[1].links) == onward => return,
                [next] if self.reads_as_else_if(id, next) => {
                    self.push(Mark::ElseIf(next));
                    id = next;
                }
                _ => return self.block(Some((id, 1)), false, |this| this.exit(id, &exits[1].links, onward)),
            }
        }
    }

    fn reads_as_else_if(&self, from: NodeId, id: NodeId) -> bool {
        matches!(self.graph[id].kind, NodeKind::If | NodeKind::IfLet)
            && self.tree.is_written_at(from, id)
            && self.tree.has_one_link_in(id)
            && self.tree.joins(id).is_empty()
            && !self.graph[id].notes.has_comments()
            && !self.habits.standing_alone.contains(&id)
    }

    fn exit(&mut self, from: NodeId, links: &[NodeId], onward: Onward) {
        match *links {
            [] if onward == Onward::Stop => {}
            [] => self.start(Mark::Stop),
            [to] if !self.tree.is_written_at(from, to) => self.go_to(to, onward),
            [to] if self.depth > MAX_NESTING => {
                self.moved_out.push(to);
                self.go_to(to, onward);
            }
            [to] => self.chain(to, onward),
            _ => {
                self.start(Mark::Sequence);
                for (index, &to) in links.iter().enumerate() {
                    let comes_back = index + 1 < links.len();
                    let onward = if comes_back { Onward::Stop } else { onward };
                    self.block(None, comes_back, |this| this.exit(from, &[to], onward));
                }
            }
        }
    }

    fn go_to(&mut self, to: NodeId, onward: Onward) {
        if onward != Onward::To(to) {
            self.needs_label.insert(to);
            self.start(Mark::Stop);
            self.draft.steps[self.statement].jump = Some(to);
        }
    }

    /// Each labelled node's label and step.
    fn labels(&mut self) -> FxHashMap<NodeId, (Name, usize)> {
        let habitual: FxHashSet<&Name> = self.habits.labels.values().collect();
        let mut fresh = (1..).map(|count: u32| format_smolstr!("step_{count}")).filter(|name| !habitual.contains(name));
        let (mut labels, mut taken) = (FxHashMap::default(), FxHashSet::default());
        for (at, step) in self.draft.steps.iter().enumerate() {
            if let Some(node) = step.mark.node().filter(|node| self.needs_label.contains(node)) {
                let kept = self.habits.labels.get(&node).filter(|name| taken.insert(*name)).cloned();
                labels.insert(node, (kept.or_else(|| fresh.next()).unwrap_or_default(), at));
            }
        }
        labels
    }

    fn finish(mut self, wires: &Wires) -> Plan {
        let labels = self.labels();
        let mut wires = wires.place(self.graph, &self.draft).into_iter().peekable();
        let mut outline = Vec::with_capacity(self.draft.steps.len());
        for (at, Step { mark, jump, block, .. }) in self.draft.steps.into_iter().enumerate() {
            let label = mark.node().and_then(|node| labels.get(&node)).map(|(name, _)| Mark::Label(name.clone()));
            if mark.node().is_some_and(|node| matches!(self.graph[node].kind, NodeKind::Pass)) {
                outline.extend([mark].into_iter().chain(label));
                continue;
            }
            outline.extend(label);
            outline.extend(std::iter::from_fn(|| wires.next_if(|wire| wire.0 == at)).map(|wire| Mark::Wire(wire.1)));
            let region = &self.draft.blocks[self.draft.blocks[block].region].steps;
            outline.push(match jump.map(|to| &labels[&to]) {
                Some((name, step)) if region.contains(step) => Mark::Goto(name.clone()),
                Some((name, _)) => Mark::Visit(name.clone()),
                None => mark,
            });
        }
        Plan { outline, notes: notes_in_order(self.graph, &self.placed_notes) }
    }
}
