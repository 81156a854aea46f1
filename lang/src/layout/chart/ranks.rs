//! What needs no sizes: the layer of each box in its parent, and the stretches of each arrow.

use std::ops::Range;

use super::{BoxKind, ChartView};

/// The boxes of a parent lie in its even layers from 2. The odd ones are for labels, and 0 is the parent's top edge.
const FIRST_LAYER: usize = 2;
/// How many layers the arrows in one box may pass in all. Routing takes time in proportion, which can be quadratic.
const MOST_PASSAGES: usize = 30_000;

pub struct Plan {
    /// These four are for each box.
    pub children: Vec<Vec<usize>>,
    pub layers: Vec<usize>,
    pub stretches_in: Vec<Vec<usize>>,
    /// The arrows from the box to itself, which have no stretches.
    pub loops: Vec<Vec<usize>>,
    pub stretches: Vec<Stretch>,
    pub courses: Vec<Course>,
}

/// How one arrow runs.
pub struct Course {
    /// From top to bottom.
    pub stretches: Range<usize>,
    pub points_up: bool,
    /// Whether it gets no route of its own, and so may cross states.
    pub is_direct: bool,
}

/// The part of an arrow that is directly inside one box. Its ends are children, or `None` for that box's edge.
pub struct Stretch {
    pub arrow: usize,
    pub inside: usize,
    pub upper: Option<usize>,
    pub lower: Option<usize>,
    pub has_label: bool,
}

/// The innermost box around both ends of an arrow, and the boxes from there in to each end.
struct Meeting {
    inside: usize,
    to_source: Vec<usize>,
    to_target: Vec<usize>,
}

fn meeting(chart: &ChartView, from: usize, to: usize) -> Meeting {
    let path = |end: usize| {
        let mut path: Vec<usize> = std::iter::successors(Some(end), |&state| chart.states[state].parent).collect();
        path.reverse();
        path
    };
    let (mut source, mut target) = (path(from), path(to));
    let shared = source.iter().zip(&target).take_while(|(a, b)| a == b).count();
    Meeting { inside: source[shared - 1], to_source: source.split_off(shared), to_target: target.split_off(shared) }
}

impl Plan {
    pub fn of(chart: &ChartView) -> Plan {
        let lists = vec![Vec::new(); chart.states.len()];
        let meetings: Vec<Meeting> = chart.arrows.iter().map(|arrow| meeting(chart, arrow.from, arrow.to)).collect();
        let mut plan = Plan {
            children: lists.clone(),
            layers: layers(chart, &meetings),
            stretches_in: lists.clone(),
            loops: lists,
            stretches: Vec::new(),
            courses: Vec::new(),
        };
        for (state, view) in chart.states.iter().enumerate() {
            view.parent.into_iter().for_each(|parent| plan.children[parent].push(state));
        }
        meetings.iter().for_each(|meeting| plan.add_course(meeting));
        (0..chart.states.len()).for_each(|state| plan.limit_routing(state));
        plan
    }

    /// The layer of the bottom edge of a box.
    pub fn last_layer(&self, state: usize) -> usize {
        self.children[state].iter().map(|&child| self.layers[child]).max().unwrap_or(0) + 2
    }

    /// In a box with too much to route, lets the longest arrows run directly.
    fn limit_routing(&mut self, state: usize) {
        let last = self.last_layer(state);
        let length = |&index: &usize| {
            let Stretch { upper, lower, .. } = self.stretches[index];
            lower.map_or(last, |child| self.layers[child]) - upper.map_or(0, |child| self.layers[child])
        };
        let mut routed = self.stretches_in[state].clone();
        routed.sort_by_key(length);
        let mut passages: usize = routed.iter().map(length).sum();
        while let Some(longest) = routed.pop_if(|longest| passages > MOST_PASSAGES && length(longest) > 2) {
            passages -= length(&longest);
            self.courses[self.stretches[longest].arrow].is_direct = true;
        }
        routed.sort_unstable();
        self.stretches_in[state] = routed;
    }

    fn add_course(&mut self, Meeting { inside, to_source, to_target }: &Meeting) {
        let (arrow, first) = (self.courses.len(), self.stretches.len());
        let ends = to_source.first().zip(to_target.first());
        let points_up = ends.is_some_and(|(&source, &target)| self.layers[source] > self.layers[target]);
        let (above, below) = if points_up { (to_target, to_source) } else { (to_source, to_target) };
        let mut add = |inside: usize, upper: Option<usize>, lower: Option<usize>, has_label: bool| {
            self.stretches_in[inside].push(self.stretches.len());
            self.stretches.push(Stretch { arrow, inside, upper, lower, has_label });
        };
        if above.is_empty() && below.is_empty() {
            self.loops[*inside].push(arrow);
        } else {
            above.windows(2).rev().for_each(|pair| add(pair[0], Some(pair[1]), None, false));
            add(*inside, above.first().copied(), below.first().copied(), true);
            below.windows(2).for_each(|pair| add(pair[0], None, Some(pair[1]), false));
        }
        self.courses.push(Course { stretches: first..self.stretches.len(), points_up, is_direct: false });
    }
}

/// Puts each box under those that lead to it. A search from the initial state decides which arrows go back up.
fn layers(chart: &ChartView, meetings: &[Meeting]) -> Vec<usize> {
    let count = chart.states.len();
    let is_start = |state: usize| chart.states[state].kind == BoxKind::Start;
    let mut targets = vec![Vec::new(); count];
    for meeting in meetings {
        if let Some((&source, &target)) = meeting.to_source.first().zip(meeting.to_target.first()) {
            targets[source].push(target);
        }
    }

    let (mut order, mut seen) = (Vec::new(), vec![false; count]);
    let mut stack: Vec<(usize, bool)> = (0..count).rev().map(|state| (state, false)).collect();
    stack.extend((0..count).filter(|&state| is_start(state)).map(|state| (state, false)));
    while let Some((state, is_finished)) = stack.pop() {
        if is_finished {
            order.push(state);
        } else if !std::mem::replace(&mut seen[state], true) {
            stack.push((state, true));
            stack.extend(targets[state].iter().rev().map(|&target| (target, false)));
        }
    }
    let mut finished = vec![0; count];
    order.iter().enumerate().for_each(|(turn, &state)| finished[state] = turn);
    let mut below = vec![Vec::new(); count];
    for (state, &target) in targets.iter().enumerate().flat_map(|(state, all)| all.iter().map(move |one| (state, one)))
    {
        let (upper, lower) = if finished[state] > finished[target] { (state, target) } else { (target, state) };
        below[upper].push(lower);
    }

    let mut layers = vec![FIRST_LAYER; count];
    for &state in order.iter().rev().filter(|&&state| !is_start(state)) {
        below[state].iter().for_each(|&lower| layers[lower] = layers[lower].max(layers[state] + 2));
    }
    // The marks move down to what they point at.
    for (state, view) in chart.states.iter().enumerate() {
        match (view.kind, below[state].iter().map(|&lower| layers[lower]).min()) {
            (BoxKind::Start, Some(nearest)) => layers[state] = nearest - 1,
            (BoxKind::Any, Some(nearest)) => layers[state] = nearest - 2,
            _ => {}
        }
    }
    layers
}
