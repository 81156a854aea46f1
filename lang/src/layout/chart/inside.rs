//! Laying out the inside of each box, and joining the stretches of each arrow.

use rustc_hash::FxHashMap;

use super::layers::{Anchor, CELL_GAP, Layers, Tie, Wish, grant};
use super::ranks::Plan;
use super::{BoxKind, ChartView, STATE_PADDING};
use crate::layout::{Point, Rect, Route, largest, make_room, point};
use crate::script::Position;

const MARGIN: f64 = 18.0;
/// Between the ends of two arrows on one edge.
const END_GAP: f64 = 16.0;
/// How far a box's arrow to itself sticks out on the right, and the least height that it takes.
const LOOP_REACH: f64 = 22.0;
const LOOP_HEIGHT: f64 = 30.0;
const TIP_LENGTH: f64 = 8.0;
/// How wide a state may grow to meet its arrows head-on.
const MOST_STRETCH: f64 = 220.0;

pub struct Insides<'a> {
    plan: &'a Plan,
    positions: &'a [Option<Position>],
    /// For each stretch, its points from top to bottom, measured from the corner of the box that it is in.
    points: Vec<Vec<Point>>,
    /// For an arrow and a box, the `x` at which the one crosses the other's edge.
    crossings: FxHashMap<(usize, usize), f64>,
    /// For each box, whether it is away from the place that its arrows were routed to.
    is_moved: Vec<bool>,
}

/// One box's children and stretches, as cells.
#[derive(Default)]
struct Drawing {
    layers: Layers,
    cell_of: FxHashMap<usize, usize>,
    /// For each stretch in the box, an anchor in each layer that it touches.
    threads: Vec<Vec<Anchor>>,
    /// Arrows and the cells of their labels.
    labels: Vec<(usize, usize)>,
}

impl<'a> Insides<'a> {
    pub fn new(plan: &'a Plan, positions: &'a [Option<Position>]) -> Insides<'a> {
        let (points, is_moved) = (vec![Vec::new(); plan.stretches.len()], vec![false; positions.len()]);
        Insides { plan, positions, points, crossings: FxHashMap::default(), is_moved }
    }

    /// Sizes a box, and places its children and labels relative to its corner. The children must have their sizes.
    pub fn arrange(&mut self, chart: &mut ChartView, state: usize) {
        let text = chart.states[state].text_size();
        let loops: f64 = self.plan.loops[state].iter().map(|&arrow| loop_height(chart, arrow)).sum();
        chart.states[state].rect = Rect::sized(text.width, text.height.max(loops));
        if self.plan.children[state].is_empty() {
            return;
        }

        let mut drawing = self.drawing(chart, state);
        drawing.layers.spread();
        self.spread_ends(chart, state, &mut drawing);
        let Drawing { mut layers, cell_of, threads, labels } = drawing;
        let width = largest(layers.cells.iter().map(|cell| cell.rect.right()));
        // An arrow that comes in through the top edge passes to the right of the text.
        let entering = layers.cells.iter().filter(|cell| cell.layer == 0);
        let left = largest(entering.map(|cell| text.width - cell.rect.x)).max((text.width - width) / 2.0).max(MARGIN);
        layers.cells.iter_mut().for_each(|cell| cell.rect.x += left.round());
        let starts_with_edge = layers.cells.iter().any(|cell| cell.layer == 0);
        let bottom = layers.stack(text.height + if starts_with_edge { 0.0 } else { STATE_PADDING });
        let ends_with_edge =
            self.plan.stretches_in[state].iter().any(|&index| self.plan.stretches[index].lower.is_none());
        let size = Rect::sized(left.round() + width + MARGIN, bottom + if ends_with_edge { 0.0 } else { MARGIN });

        for &child in &self.plan.children[state] {
            chart.states[child].rect = chart.states[child].rect.at(layers.cells[cell_of[&child]].rect.corner());
        }
        for (arrow, cell) in labels {
            chart.arrows[arrow].label_rect = layers.cells[cell].rect;
        }
        self.keep_positions(chart, state);
        let is_rearranged = self.plan.children[state].iter().any(|&child| self.is_moved[child]);
        let size = if is_rearranged { self.room_in_use(chart, state, &layers, &threads) } else { size };
        chart.states[state].rect = size.union(chart.states[state].rect);
        for (&index, thread) in self.plan.stretches_in[state].iter().zip(threads) {
            self.trace(chart, index, &layers, &thread);
        }
    }

    fn drawing(&self, chart: &mut ChartView, state: usize) -> Drawing {
        let (plan, mut drawing) = (self.plan, Drawing::default());
        let mut labels: FxHashMap<(usize, bool), Vec<f64>> = FxHashMap::default();
        for stretch in plan.stretches_in[state].iter().map(|&index| &plan.stretches[index]) {
            let width = if stretch.has_label { chart.arrows[stretch.arrow].label_rect.width } else { 0.0 };
            for (child, is_upper) in [(stretch.upper, true), (stretch.lower, false)] {
                child.into_iter().for_each(|child| labels.entry((child, is_upper)).or_default().push(width));
            }
        }
        for &child in &plan.children[state] {
            let edges = [true, false].into_iter().filter_map(|side| labels.get(&(child, side)));
            let view = &mut chart.states[child];
            if view.kind != BoxKind::Start {
                let most = if view.kind == BoxKind::Any { 0.0 } else { MOST_STRETCH };
                view.rect.width = view.rect.width.max(largest(edges.map(|labels| edge_width(labels, most))));
            }
            let cell = drawing.layers.add_cell(plan.layers[child], self.with_loops(chart, child), 1.0);
            drawing.cell_of.insert(child, cell);
        }
        let bottom_edge = plan.last_layer(state);
        for &index in &plan.stretches_in[state] {
            self.add_thread(chart, index, bottom_edge, &mut drawing);
        }
        drawing
    }

    fn add_thread(&self, chart: &ChartView, index: usize, bottom_edge: usize, drawing: &mut Drawing) {
        let stretch = &self.plan.stretches[index];
        let first = stretch.upper.map_or(0, |child| self.plan.layers[child]);
        let last = stretch.lower.map_or(bottom_edge, |child| self.plan.layers[child]);
        // A label goes next to the arrow's source.
        let label_layer = if self.plan.courses[stretch.arrow].points_up { last - 1 } else { first + 1 };
        let mut thread: Vec<Anchor> = Vec::new();
        for layer in first..=last {
            let child = stretch.upper.filter(|_| layer == first).or(stretch.lower.filter(|_| layer == last));
            let anchor = if let Some(child) = child {
                let crossing = self.crossings.get(&(stretch.arrow, child)).copied();
                Anchor {
                    cell: drawing.cell_of[&child],
                    offset: crossing.unwrap_or(chart.states[child].rect.width / 2.0),
                }
            } else if stretch.has_label && layer == label_layer {
                let rect = chart.arrows[stretch.arrow].label_rect;
                let cell = drawing.layers.add_cell(layer, rect, 1.0);
                drawing.labels.push((stretch.arrow, cell));
                Anchor { cell, offset: rect.width / 2.0 }
            } else {
                Anchor { cell: drawing.layers.add_cell(layer, Rect::default(), 3.0), offset: 0.0 }
            };
            if let Some(&above) = thread.last() {
                drawing.layers.tie(above, anchor);
            }
            thread.push(anchor);
        }
        drawing.threads.push(thread);
    }

    /// Moves each end that stops at a child along that child's edge, to right above or below where it comes from.
    fn spread_ends(&self, chart: &ChartView, state: usize, drawing: &mut Drawing) {
        let mut edges: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (number, &index) in self.plan.stretches_in[state].iter().enumerate() {
            let (stretch, thread) = (&self.plan.stretches[index], &drawing.threads[number]);
            for (child, is_upper, next) in [(stretch.upper, true, 1), (stretch.lower, false, thread.len() - 2)] {
                let Some(child) = child.filter(|&child| chart.states[child].kind != BoxKind::Start) else { continue };
                let from = drawing.layers.x(thread[next]) - drawing.layers.cells[drawing.cell_of[&child]].rect.x;
                let crossing = self.crossings.get(&(stretch.arrow, child)).copied();
                let wish = Wish { x: crossing.unwrap_or(from), room: END_GAP, pull: crossing.map_or(1.0, |_| 1e6) };
                edges.entry((child, is_upper)).or_default().push((from, number, wish));
            }
        }
        for ((child, is_upper), mut ends) in edges {
            ends.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (numbers, mut wishes): (Vec<usize>, Vec<Wish>) =
                ends.into_iter().map(|(_, number, wish)| (number, wish)).unzip();
            let (width, count) = (chart.states[child].rect.width, wishes.len());
            let fit = |x: f64, at: usize| x.min(width - (count - at) as f64 * END_GAP).max((at + 1) as f64 * END_GAP);
            wishes.iter_mut().enumerate().for_each(|(at, wish)| wish.x = fit(wish.x, at));
            for (number, x) in numbers.into_iter().zip(grant(&wishes)) {
                let arrow = self.plan.stretches[self.plan.stretches_in[state][number]].arrow;
                let thread = &mut drawing.threads[number];
                let end = if is_upper { 0 } else { thread.len() - 1 };
                if !self.crossings.contains_key(&(arrow, child)) {
                    thread[end].offset = x.clamp(END_GAP / 2.0, width - END_GAP / 2.0);
                }
            }
        }
        drawing.layers.ties.clear();
        for pair in drawing.threads.iter().flat_map(|thread| thread.windows(2)) {
            drawing.layers.ties.push(Tie { upper: pair[0], lower: pair[1] });
        }
    }

    /// Puts children where a person has placed them. The dot goes with the child that it points at.
    fn keep_positions(&mut self, chart: &mut ChartView, state: usize) {
        let children = &self.plan.children[state];
        let top = chart.states[state].text_size().height;
        let inside = |rect: Rect| rect.at(point(rect.x.max(0.0), rect.y.max(top)));
        let stored = |child: usize| Some(inside(chart.states[child].rect.at(self.positions[child]?.into())));
        let dot = children.iter().position(|&child| chart.states[child].kind == BoxKind::Start);
        let mut rects: Vec<Rect> =
            children.iter().map(|&child| stored(child).unwrap_or(chart.states[child].rect)).collect();
        let mut stretches = self.plan.stretches_in[state].iter().map(|&index| &self.plan.stretches[index]);
        if let Some(dot) = dot
            && let Some(initial) = stretches.find(|it| it.upper == Some(children[dot])).and_then(|it| stored(it.lower?))
        {
            rects[dot] = inside(rects[dot].centred_on(point(initial.centre().x, initial.y - 24.0)));
        }
        make_room(&mut rects, |index| self.positions[children[index]].is_some());
        for (&child, rect) in children.iter().zip(rects) {
            self.is_moved[child] = std::mem::replace(&mut chart.states[child].rect, rect) != rect;
        }
    }

    fn has_moved_end(&self, index: usize) -> bool {
        let stretch = &self.plan.stretches[index];
        [stretch.upper, stretch.lower].iter().flatten().any(|&child| self.is_moved[child])
    }

    /// The size that holds a box's children where they now are, and the arrows that have kept their routes.
    fn room_in_use(&self, chart: &ChartView, state: usize, layers: &Layers, threads: &[Vec<Anchor>]) -> Rect {
        let kept = self.plan.stretches_in[state].iter().zip(threads).filter(|&(&index, _)| !self.has_moved_end(index));
        let cells = kept.flat_map(|(_, thread)| thread).map(|anchor| layers.cells[anchor.cell].rect);
        let used = self.plan.children[state].iter().map(|&child| self.with_loops(chart, child)).chain(cells);
        used.map(|rect| Rect::sized(rect.right() + MARGIN, rect.bottom() + MARGIN)).fold(Rect::default(), Rect::union)
    }

    /// A box together with its arrows to itself.
    fn with_loops(&self, chart: &ChartView, state: usize) -> Rect {
        let loops = self.plan.loops[state].iter().map(|&arrow| LOOP_REACH + chart.arrows[arrow].label_rect.width);
        Rect { width: chart.states[state].rect.width + largest(loops), ..chart.states[state].rect }
    }

    /// Turns a thread into points: straight through each layer, so that it bends only between layers.
    fn trace(&mut self, chart: &ChartView, index: usize, layers: &Layers, thread: &[Anchor]) {
        let stretch = &self.plan.stretches[index];
        let mut points = Vec::new();
        for &anchor in thread {
            let (top, bottom) = layers.bands[layers.cells[anchor.cell].layer];
            points.extend([point(layers.x(anchor), top), point(layers.x(anchor), bottom)]);
        }
        let last = points.len() - 1;
        points[0].y = stretch.upper.map_or(0.0, |child| chart.states[child].rect.bottom());
        points[last].y = chart.states[stretch.inside].rect.height;
        if let Some(child) = stretch.lower {
            points[last].y = chart.states[child].rect.y;
        }
        // An arrowhead needs a straight run.
        let arrow = &chart.arrows[stretch.arrow];
        if stretch.upper == Some(arrow.to) {
            points[1].y = points[1].y.max(points[0].y + TIP_LENGTH);
        } else if stretch.lower == Some(arrow.to) {
            points[last - 1].y -= TIP_LENGTH;
        }
        if stretch.upper.is_none() || stretch.lower.is_none() {
            let edge = if stretch.upper.is_none() { 0 } else { last };
            self.crossings.insert((stretch.arrow, stretch.inside), points[edge].x);
        }
        self.points[index] = points;
    }

    /// Gives every arrow its route, once the boxes have their final places.
    pub fn route(&self, chart: &mut ChartView) {
        let mut direct: FxHashMap<(usize, usize), Vec<usize>> = FxHashMap::default();
        for (arrow, course) in self.plan.courses.iter().enumerate().filter(|(_, course)| !course.stretches.is_empty()) {
            let (mut points, mut is_moved) = (Vec::new(), course.is_direct);
            for index in course.stretches.clone() {
                let stretch = &self.plan.stretches[index];
                let origin = chart.states[stretch.inside].rect.corner();
                points.extend(self.points[index].iter().map(|&at| at + origin));
                is_moved |= self.has_moved_end(index);
                if stretch.has_label {
                    let label = &mut chart.arrows[arrow].label_rect;
                    *label = label.at(label.corner() + origin);
                }
            }
            if course.points_up {
                points.reverse();
            }
            if is_moved {
                let (from, to) = (chart.arrows[arrow].from, chart.arrows[arrow].to);
                direct.entry((from.min(to), from.max(to))).or_default().push(arrow);
            } else {
                chart.arrows[arrow].route = Route::upright(&points);
            }
        }
        direct.into_iter().for_each(|(ends, arrows)| super::direct::route(chart, ends, &arrows));
        for (state, arrows) in self.plan.loops.iter().enumerate() {
            let rect = chart.states[state].rect;
            let mut top = rect.y;
            for &arrow in arrows {
                let height = loop_height(chart, arrow);
                let (middle, view) = (point(rect.right(), top + height / 2.0), &mut chart.arrows[arrow]);
                let bend =
                    [point(0.0, -7.0), point(LOOP_REACH + 4.0, -16.0), point(LOOP_REACH + 4.0, 16.0), point(0.0, 7.0)];
                view.route = Route(bend.map(|step| middle + step).to_vec());
                view.label_rect = view.label_rect.at(middle + point(LOOP_REACH, -view.label_rect.height / 2.0));
                top += height;
            }
        }
    }
}

/// The width of an edge whose arrows have labels of these widths: up to `most`, enough to run straight to each.
fn edge_width(labels: &[f64], most: f64) -> f64 {
    let gaps = labels.len() as f64 - 1.0;
    let between_centres = labels.iter().sum::<f64>() * gaps / labels.len() as f64 + gaps * CELL_GAP;
    (between_centres.min(most).max(gaps * END_GAP) + 2.0 * END_GAP).ceil()
}

fn loop_height(chart: &ChartView, arrow: usize) -> f64 {
    chart.arrows[arrow].label_rect.height.max(LOOP_HEIGHT)
}
