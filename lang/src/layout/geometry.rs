//! Points, boxes, curves and the size of text. `y` grows downward.

use std::ops::{Add, Mul, Sub};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub const FONT_SIZE: f64 = 12.0;
pub const LINE_HEIGHT: f64 = 16.0;
/// The advance of the common monospaced fonts, rounded up.
pub const CHARACTER_WIDTH: f64 = 7.25;

pub fn text_width(text: &str) -> f64 {
    (text.width() as f64 * CHARACTER_WIDTH).ceil()
}

pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn length(self) -> f64 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// The same direction with a length of 1. Zero stays zero.
    pub fn direction(self) -> Point {
        self * (1.0 / self.length().max(f64::EPSILON))
    }
}

impl From<crate::script::Position> for Point {
    fn from(position: crate::script::Position) -> Point {
        point(position.x.into(), position.y.into())
    }
}

impl Add for Point {
    type Output = Point;

    fn add(self, other: Point) -> Point {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Point;

    fn sub(self, other: Point) -> Point {
        self + other * -1.0
    }
}

impl Mul<f64> for Point {
    type Output = Point;

    fn mul(self, factor: f64) -> Point {
        point(self.x * factor, self.y * factor)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn sized(width: f64, height: f64) -> Rect {
        Rect { x: 0.0, y: 0.0, width, height }
    }

    /// This size, with its top left corner at `corner`.
    pub fn at(self, corner: Point) -> Rect {
        Rect { x: corner.x, y: corner.y, ..self }
    }

    pub fn centred_on(self, centre: Point) -> Rect {
        self.at(centre - point(self.width, self.height) * 0.5)
    }

    pub fn corner(self) -> Point {
        point(self.x, self.y)
    }

    pub fn centre(self) -> Point {
        self.corner() + point(self.width, self.height) * 0.5
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn overlaps(self, other: Rect) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }

    pub fn union(self, other: Rect) -> Rect {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Rect { x, y, width: self.right().max(other.right()) - x, height: self.bottom().max(other.bottom()) - y }
    }

    pub fn grown(self, margin: f64) -> Rect {
        Rect::sized(self.width + 2.0 * margin, self.height + 2.0 * margin).centred_on(self.centre())
    }
}

/// Moves the boxes that aren't fixed down, until none lies on a fixed one or on one that was moved.
pub(crate) fn make_room(boxes: &mut [Rect], is_fixed: impl Fn(usize) -> bool) {
    const GAP: f64 = 8.0;
    let (fixed, mut free): (Vec<usize>, Vec<usize>) = (0..boxes.len()).partition(|&index| is_fixed(index));
    let mut obstacles: Vec<Rect> = fixed.iter().map(|&index| boxes[index]).collect();
    if obstacles.is_empty() {
        return;
    }
    free.sort_by(|&a, &b| boxes[a].y.total_cmp(&boxes[b].y));
    for index in free {
        let mut rect = boxes[index];
        while let Some(obstacle) = obstacles.iter().find(|obstacle| obstacle.overlaps(rect)) {
            rect.y = obstacle.bottom() + GAP;
        }
        if rect != boxes[index] {
            boxes[index] = rect;
            obstacles.push(rect);
        }
    }
}

/// Cubic Bézier curves, end to end: the start, then two control points and an end for each.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Route(pub Vec<Point>);

impl Route {
    /// Through the points, heading right at each.
    pub(crate) fn across(points: &[Point]) -> Route {
        Route::through(points, |step| {
            // A link that goes backward needs room to turn.
            let turn = if step.x < 0.0 { 60.0 } else { 0.0 };
            point((step.x / 2.0).max(turn), 0.0)
        })
    }

    /// Through the points, upright at each.
    pub(crate) fn upright(points: &[Point]) -> Route {
        Route::through(points, |step| point(0.0, step.y / 2.0))
    }

    fn through(points: &[Point], handle: impl Fn(Point) -> Point) -> Route {
        let mut route = Route(vec![points[0]]);
        for pair in points.windows(2).filter(|pair| pair[0] != pair[1]) {
            let handle = handle(pair[1] - pair[0]);
            route.0.extend([pair[0] + handle, pair[1] - handle, pair[1]]);
        }
        route
    }

    /// Straight between the points, with rounded corners.
    pub(crate) fn cornered(points: &[Point]) -> Route {
        const RADIUS: f64 = 12.0;
        let mut points = points.to_vec();
        points.dedup();
        let mut route = Route(vec![points[0]]);
        for corner in points.windows(3) {
            let (back, on) = (corner[0] - corner[1], corner[2] - corner[1]);
            let radius = RADIUS.min(back.length() / 2.0).min(on.length() / 2.0);
            let (back, on) = (back.direction() * radius, on.direction() * radius);
            route.line_to(corner[1] + back);
            route.0.extend([corner[1] + back * 0.45, corner[1] + on * 0.45, corner[1] + on]);
        }
        route.line_to(points[points.len() - 1]);
        route
    }

    fn line_to(&mut self, end: Point) {
        let start = self.end();
        self.0.extend([start, end, end]);
    }

    pub fn start(&self) -> Point {
        self.0[0]
    }

    pub fn end(&self) -> Point {
        self.0[self.0.len() - 1]
    }

    /// The direction in which it arrives.
    pub fn heading(&self) -> Point {
        let before = self.0.iter().rev().find(|&&before| before != self.end());
        before.map_or(point(0.0, 1.0), |&before| (self.end() - before).direction())
    }

    /// A box around it and `rect`.
    pub(crate) fn widen(&self, rect: Rect) -> Rect {
        self.0.iter().fold(rect, |rect, &at| rect.union(Rect::default().at(at)))
    }
}
