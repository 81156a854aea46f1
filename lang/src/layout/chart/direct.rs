//! Arrows that run straight from box to box, because a person has placed one of the two, or the chart is huge.

use super::ChartView;
use crate::layout::{Point, Rect, Route, point};

const GAP: f64 = 10.0;

/// Routes all the arrows between two boxes. Several bow apart, far enough for their labels.
pub fn route(chart: &mut ChartView, (first, second): (usize, usize), arrows: &[usize]) {
    let (a, b) = (chart.states[first].rect, chart.states[second].rect);
    // A box comes before those inside it, so only the first can hold the other.
    let is_nested = std::iter::successors(Some(second), |&state| chart.states[state].parent).any(|it| it == first);
    let (near, far) = match is_nested {
        true => (point(b.centre().x, a.bottom()), point(b.centre().x, b.bottom())),
        false => (border_point(a, b.centre()), border_point(b, a.centre())),
    };
    let along = (far - near).direction();
    let side = point(along.y, -along.x);
    let breadth = |label: Rect| side.x.abs() * label.width + side.y.abs() * label.height + GAP;
    let mut offset = -arrows.iter().map(|&arrow| breadth(chart.arrows[arrow].label_rect)).sum::<f64>() / 2.0;
    for &arrow in arrows {
        let view = &mut chart.arrows[arrow];
        let middle = (near + far) * 0.5 + side * (offset + breadth(view.label_rect) / 2.0);
        offset += breadth(view.label_rect);
        let (start, end) = if is_nested { (near, far) } else { (border_point(a, middle), border_point(b, middle)) };
        // The curve reaches three quarters of the way to its control points.
        let (third, bulge) = ((end - start) * (1.0 / 3.0), (middle - (start + end) * 0.5) * (4.0 / 3.0));
        view.route = Route(vec![start, start + third + bulge, end - third + bulge, end]);
        if view.from != first {
            view.route.0.reverse();
        }
        // A label that would hide its arrow stands beside it.
        let length = along.x.abs() * view.label_rect.width + along.y.abs() * view.label_rect.height;
        let is_cramped = arrows.len() == 1 && (end - start).length() < length + 3.0 * GAP;
        let aside = if is_cramped { breadth(view.label_rect) / 2.0 } else { 0.0 };
        view.label_rect = view.label_rect.centred_on(middle + side * aside);
    }
}

/// Where the line from the centre of a box to `toward` leaves the box.
fn border_point(rect: Rect, toward: Point) -> Point {
    let step = toward - rect.centre();
    let scale = (rect.width / step.x.abs()).min(rect.height / step.y.abs()) / 2.0;
    if scale.is_finite() { rect.centre() + step * scale } else { point(rect.centre().x, rect.y) }
}
