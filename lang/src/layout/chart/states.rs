//! The boxes and arrows of a machine, before they have places.

use rustc_hash::FxHashMap;

use super::{ArrowView, BoxKind, ChartView, LABEL_PADDING, MemberView, StateView};
use crate::graph::{GraphItem, NodeKind, graphs};
use crate::layout::{LINE_HEIGHT, Rect, Route, largest, text_width};
use crate::script::{ItemKind, Position, StateKind, Target};
use crate::source::Span;
use crate::words::head;
use crate::words::{self, value_of};

const MEMBER_COLUMNS: usize = 40;
const LABEL_COLUMNS: usize = 28;

pub struct Read {
    pub chart: ChartView,
    /// For each box, where a person has put it.
    pub positions: Vec<Option<Position>>,
}

pub fn read(item: &GraphItem) -> Option<Read> {
    let (machine, kind) = match &item.kind {
        ItemKind::Machine(machine) => (machine, BoxKind::Machine),
        ItemKind::Behaviour(machine) => (machine, BoxKind::Behaviour),
        _ => return None,
    };
    let chart = ChartView { states: Vec::new(), arrows: Vec::new(), bounds: Rect::default() };
    let mut reader = Reader { read: Read { chart, positions: Vec::new() }, by_name: FxHashMap::default() };
    let root = reader.add_box(&machine.name.name, kind, None, item.span);
    reader.read.chart.states[root].notes = words::note_lines(words::own_comments(&item.notes), MEMBER_COLUMNS);
    for parameter in &machine.parameters {
        let default = parameter.default.as_ref().map(|value| format!("= {}", value_of(value))).unwrap_or_default();
        let head = format!("{}: {}", parameter.name.name, parameter.ty);
        reader.add_member(root, &head, &default, parameter.name.span);
    }

    // Every state needs its box before any target can be found.
    let mut states = vec![(root, &machine.members[..])];
    let mut next = 0;
    while let Some(&(state, members)) = states.get(next) {
        states.extend(reader.add_children(state, members));
        next += 1;
    }
    for (state, members) in states {
        let mut any = None;
        members.iter().for_each(|member| reader.add_item(state, member, &mut any));
    }
    Some(reader.read)
}

struct Reader<'a> {
    read: Read,
    by_name: FxHashMap<(usize, &'a str), usize>,
}

impl<'a> Reader<'a> {
    fn add_box(&mut self, name: &str, kind: BoxKind, parent: Option<usize>, span: Span) -> usize {
        let (name, rect) = (words::cut(name, MEMBER_COLUMNS), Rect::default());
        self.read.chart.states.push(StateView {
            name,
            kind,
            parent,
            rect,
            notes: Vec::new(),
            members: Vec::new(),
            span,
        });
        self.read.positions.push(None);
        self.read.positions.len() - 1
    }

    fn add_member(&mut self, state: usize, head: &str, detail: &str, span: Span) {
        let head = words::cut(head, MEMBER_COLUMNS);
        let detail = words::cut(detail, MEMBER_COLUMNS.saturating_sub(head.chars().count() + 1).max(8));
        self.read.chart.states[state].members.push(MemberView { head, detail, span });
    }

    fn add_arrow(&mut self, from: usize, to: usize, is_request: bool, label: Vec<String>, span: Span) {
        let text = Rect::sized(largest(label.iter().map(|line| text_width(line))), label.len() as f64 * LINE_HEIGHT);
        let size = Rect::sized(text.width + 2.0 * LABEL_PADDING, text.height + LABEL_PADDING);
        let label_rect = if label.is_empty() { text } else { size };
        self.read.chart.arrows.push(ArrowView {
            from,
            to,
            is_request,
            label,
            label_rect,
            route: Route::default(),
            span,
        });
    }

    fn add_children(&mut self, parent: usize, members: &'a [GraphItem]) -> Vec<(usize, &'a [GraphItem])> {
        let (mut children, mut initial) = (Vec::new(), None);
        for member in members {
            let ItemKind::State(state) = &member.kind else { continue };
            let kind = match state.kind {
                StateKind::Plain => BoxKind::Plain,
                StateKind::Parallel => BoxKind::Parallel,
                StateKind::Final => BoxKind::Final,
            };
            let child = self.add_box(&state.name.name, kind, Some(parent), member.span);
            self.read.chart.states[child].notes = words::note_lines(words::comments(&member.notes), MEMBER_COLUMNS);
            self.read.positions[child] = state.position;
            self.by_name.entry((parent, &state.name.name)).or_insert(child);
            initial = initial.or(state.initial.then_some(child));
            children.push((child, &state.members[..]));
        }
        if let Some(&(first, _)) = children.first()
            && self.read.chart.states[parent].kind != BoxKind::Parallel
        {
            let start = self.add_box("", BoxKind::Start, Some(parent), Span::default());
            self.add_arrow(start, initial.unwrap_or(first), false, Vec::new(), Span::default());
        }
        children
    }

    fn find(&self, from: usize, target: &Target) -> Option<usize> {
        let child = |parent: usize, name: &str| self.by_name.get(&(parent, name)).copied();
        let (first, rest) = target.state.0.split_first()?;
        let mut around = std::iter::successors(Some(from), |&state| self.read.chart.states[state].parent);
        let first = around.find_map(|state| child(state, &first.name))?;
        rest.iter().try_fold(first, |state, part| child(state, &part.name))
    }

    fn add_item(&mut self, state: usize, item: &GraphItem, any: &mut Option<usize>) {
        let head = head(&item.kind);
        match &item.kind {
            ItemKind::State(_) => {}
            ItemKind::Transition(transition) => {
                let Some(to) = self.find(state, &transition.target) else {
                    return self.add_member(state, &head, "(no such state)", item.span);
                };
                let clauses = [
                    Some(transition.target.history.words().to_owned()),
                    transition.on.as_ref().map(|pattern| format!("on {}", pattern.message)),
                    transition.after.as_ref().map(|time| format!("after {}", value_of(time))),
                    transition.when.as_ref().map(|condition| format!("when {}", value_of(condition))),
                    transition.priority.map(|priority| format!("priority {priority}")),
                    transition.action.as_ref().map(|body| format!("{{ {} }}", words::cut(&value_of(body), 24))),
                ];
                let clauses = clauses.into_iter().flatten().filter(|clause| !clause.is_empty());
                let mut label: Vec<String> = clauses.flat_map(|clause| words::wrap(&clause, LABEL_COLUMNS)).collect();
                let notes = words::note_lines(words::comments(&item.notes), LABEL_COLUMNS - 3);
                label.extend(notes.iter().map(|line| format!("// {line}")));
                let from = match transition.any {
                    true => *any.get_or_insert_with(|| self.add_box("any", BoxKind::Any, Some(state), Span::default())),
                    false => state,
                };
                self.add_arrow(from, to, false, label, item.span);
            }
            ItemKind::Variable(variable) => {
                let value = variable.value.as_ref().map(|value| format!("= {}", value_of(value)));
                self.add_member(state, &head, &value.unwrap_or_default(), item.span);
            }
            ItemKind::Handler(handler) => {
                self.add_member(state, &head, &value_of(&handler.body), item.span);
                self.add_requests(state, item, &head);
            }
            ItemKind::Use(mount) => {
                let alias = mount.alias.as_ref().map(|alias| format!("as {}", alias.name));
                self.add_member(state, &head, &alias.unwrap_or_default(), item.span);
            }
            _ => self.add_member(state, &head, "", item.span),
        }
    }

    /// One arrow for each target of a handler's `->` statements.
    fn add_requests(&mut self, state: usize, handler: &GraphItem, head: &str) {
        let mut drawn = Vec::new();
        for node in graphs(&handler.kind).flat_map(|body| &body.nodes) {
            if let NodeKind::Request { target } = &node.kind
                && let Some(to) = self.find(state, target)
                && !drawn.contains(&(to, target.history))
            {
                drawn.push((to, target.history));
                let label = format!("{} {head}", target.history.words());
                self.add_arrow(state, to, true, words::wrap(label.trim_start(), LABEL_COLUMNS), node.span);
            }
        }
    }
}
