//! The geometry of shapes.
//!
//! Every shape is the points within `radius` of a box, its core. A sphere's core is a point and a capsule's a line, so
//! nearly every test comes down to the distance from a line to a box.

use glam::{DMat3, DQuat, DVec3};

use super::Shape;
use super::tree::Bounds;
use crate::Transform;

/// Shapes this near each other touch, so that rounding doesn't decide whether something rests on something else.
const TOUCHING: f64 = 1e-9;

/// A shape in the world.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Solid {
    centre: DVec3,
    rotation: DQuat,
    /// Half the size of the core.
    half: DVec3,
    radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub origin: DVec3,
    /// Of length 1.
    pub direction: DVec3,
    /// Of the sphere that is swept along it.
    pub radius: f64,
}

impl Solid {
    pub fn new(shape: Shape, transform: &Transform) -> Solid {
        let scale = transform.scale.abs();
        let (half, radius) = match shape {
            Shape::Sphere { radius } => (DVec3::ZERO, radius * scale.max_element()),
            Shape::Box { size } => (DVec3::from(size) * scale / 2.0, 0.0),
            Shape::Capsule { radius, height } => {
                let radius = radius * scale.x.max(scale.z);
                (DVec3::Y * (height * scale.y / 2.0 - radius).max(0.0), radius)
            }
        };
        Solid { centre: transform.position, rotation: transform.rotation, half, radius }
    }

    pub fn bounds(&self) -> Bounds {
        let core = DMat3::from_quat(self.rotation).abs() * self.half;
        Bounds::around(self.centre, core + (self.radius + 2.0 * TOUCHING))
    }

    fn local(&self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.centre)
    }

    /// From the core to a local point.
    fn offset(&self, point: DVec3) -> DVec3 {
        point - point.max(-self.half).min(self.half)
    }

    pub fn closest_point(&self, point: DVec3) -> DVec3 {
        let local = self.local(point);
        let (core, offset) = (local.max(-self.half).min(self.half), self.offset(local));
        match offset.length() {
            gap if gap <= self.radius => point,
            gap => self.centre + self.rotation * (core + offset / gap * self.radius),
        }
    }

    pub fn overlaps(&self, other: &Solid) -> bool {
        let is_line = |solid: &Solid| solid.half.x == 0.0 && solid.half.z == 0.0;
        let (line, core) = match (is_line(self), is_line(other)) {
            (true, _) => (self, other),
            (_, true) => (other, self),
            _ => return self.overlaps_box(other),
        };
        let (reach, along) = (line.radius + core.radius + TOUCHING, line.rotation * DVec3::Y);
        let (start, length) = (core.local(line.centre - along * line.half.y), 2.0 * line.half.y);
        core.pieces(start, core.rotation.conjugate() * along, length)
            .any(|piece| piece.at(piece.nearest().clamp(piece.from, piece.to)).length() <= reach)
    }

    /// Two boxes are apart if they are along the normal of a face, or across an edge of each.
    fn overlaps_box(&self, other: &Solid) -> bool {
        let [ours, theirs] = [self, other].map(|solid| DVec3::AXES.map(|axis| solid.rotation * axis));
        let across = ours.into_iter().flat_map(|a| theirs.map(|b| a.cross(b)));
        let reach =
            |axes: [DVec3; 3], half: DVec3, along: DVec3| DVec3::from(axes.map(|it| it.dot(along).abs())).dot(half);
        let mut directions = ours.into_iter().chain(theirs).chain(across.filter(|it| it.length_squared() > 1e-12));
        directions.all(|along| {
            (other.centre - self.centre).dot(along).abs()
                <= reach(ours, self.half, along) + reach(theirs, other.half, along) + TOUCHING
        })
    }

    /// How far the ray goes before it touches, and the normal there. A ray that starts inside doesn't.
    pub fn cast(&self, ray: &Ray) -> Option<(f64, DVec3)> {
        let (origin, direction) = (self.local(ray.origin), self.rotation.conjugate() * ray.direction);
        let reach = self.radius + ray.radius;
        if reach == 0.0 {
            let (distance, axis) = entry(&Bounds::around(DVec3::ZERO, self.half), origin, direction)?;
            let normal = DVec3::AXES[axis] * -direction[axis].signum();
            return (distance >= -TOUCHING).then(|| (distance.max(0.0), self.rotation * normal));
        }
        let start = self.offset(origin);
        let distance = match start.length() {
            gap if gap == 0.0 || gap < self.radius - TOUCHING => return None,
            // A sphere that touches already is stopped only if it is heading further in.
            gap if gap <= reach + TOUCHING => (start.dot(direction) < -TOUCHING * gap).then_some(0.0)?,
            _ => self.pieces(origin, direction, f64::INFINITY).find_map(|piece| piece.first_within(reach))?,
        };
        Some((distance, self.rotation * self.offset(origin + direction * distance).normalize_or_zero()))
    }

    /// Cuts a local line where it crosses the planes of the core's faces.
    fn pieces(&self, origin: DVec3, direction: DVec3, length: f64) -> impl Iterator<Item = Piece> {
        let [low, high] = [-self.half, self.half].map(|face| (face - origin) / direction);
        let mut cuts = [0.0, low.x, low.y, low.z, high.x, high.y, high.z, length];
        cuts.iter_mut().filter(|cut| !(0.0..=length).contains(*cut)).for_each(|cut| *cut = length);
        cuts.sort_unstable_by(f64::total_cmp);
        (0..7).filter(move |&at| at == 0 || cuts[at] < cuts[at + 1]).map(move |at| {
            let (from, to) = (cuts[at], cuts[at + 1]);
            let middle = origin + direction * if to.is_finite() { from.midpoint(to) } else { 2.0 * from + 1.0 };
            let nearest = middle.max(-self.half).min(self.half);
            let outside = |vector| DVec3::select(middle.cmpne(nearest), vector, DVec3::ZERO);
            Piece { from, to, offset: outside(origin - nearest), rate: outside(direction) }
        })
    }
}

/// A stretch of a line, along which the offset from a core changes evenly.
struct Piece {
    from: f64,
    to: f64,
    offset: DVec3,
    rate: DVec3,
}

impl Piece {
    fn at(&self, distance: f64) -> DVec3 {
        self.offset + self.rate * distance
    }

    /// Where the offset would be least if the piece had no ends.
    fn nearest(&self) -> f64 {
        if self.rate == DVec3::ZERO { self.from } else { -self.offset.dot(self.rate) / self.rate.length_squared() }
    }

    fn first_within(&self, reach: f64) -> Option<f64> {
        let nearest = self.nearest();
        let half_chord = ((reach * reach - self.at(nearest).length_squared()) / self.rate.length_squared()).sqrt();
        let first = (nearest - half_chord).max(self.from);
        (first <= self.to && first <= nearest + half_chord).then_some(first)
    }
}

/// How far along a line it enters a box, which is negative from inside, and through the faces of which axis.
fn entry(bounds: &Bounds, origin: DVec3, direction: DVec3) -> Option<(f64, usize)> {
    let (mut first, mut last) = ((f64::NEG_INFINITY, 0), f64::INFINITY);
    for axis in 0..3 {
        let (low, high) = (bounds.min[axis] - origin[axis], bounds.max[axis] - origin[axis]);
        if direction[axis].abs() > 1e-14 {
            let (a, b) = (low / direction[axis], high / direction[axis]);
            (first, last) = (if a.min(b) > first.0 { (a.min(b), axis) } else { first }, last.min(a.max(b)));
        } else if low > TOUCHING || high < -TOUCHING {
            return None;
        }
    }
    (first.0 <= last && last >= 0.0).then_some(first)
}

impl Ray {
    /// The least distance at which it could touch something inside `bounds`; NaN if it can't.
    pub fn gap(&self, bounds: &Bounds) -> f64 {
        let wider = Bounds { min: bounds.min - self.radius, max: bounds.max + self.radius };
        entry(&wider, self.origin, self.direction).map_or(f64::NAN, |(distance, _)| distance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn point(random: &mut fastrand::Rng, size: f64) -> DVec3 {
        DVec3::from_array([(); 3].map(|()| (random.f64() - 0.5) * size))
    }

    fn solid(random: &mut fastrand::Rng) -> Solid {
        let size = point(random, 6.0).abs();
        let shape = match random.u32(..3) {
            0 => Shape::Sphere { radius: size.x / 2.0 },
            1 => Shape::Box { size: size.into() },
            _ => Shape::Capsule { radius: size.x / 4.0, height: size.y * 2.0 },
        };
        let rotation = if random.bool() { DQuat::from_scaled_axis(point(random, 6.0)) } else { DQuat::IDENTITY };
        Solid::new(shape, &Transform { position: point(random, 4.0), rotation, scale: DVec3::ONE })
    }

    #[test]
    fn shapes_overlap_if_stepping_from_one_to_the_other_and_back_meets() {
        let (mut random, mut counts) = (fastrand::Rng::with_seed(2), [0; 2]);
        for _ in 0..600 {
            let (a, b) = (solid(&mut random), solid(&mut random));
            let nearest = (0..400).fold(a.centre, |point, _| a.closest_point(b.closest_point(point)));
            let gap = nearest.distance(b.closest_point(nearest));
            if !(1e-7..0.03).contains(&gap) {
                assert_eq!([a.overlaps(&b), b.overlaps(&a)], [gap < 1e-7; 2], "{a:?} {b:?} {gap}");
                assert!(gap > 1e-7 || a.bounds().touches(&b.bounds()));
                counts[usize::from(gap < 1e-7)] += 1;
            }
        }
        assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
    }

    #[test]
    fn a_ray_hits_where_marching_along_it_does() {
        let (mut random, mut hits) = (fastrand::Rng::with_seed(3), 0);
        for _ in 0..2000 {
            let (solid, origin) = (solid(&mut random), point(&mut random, 14.0));
            let direction = match (point(&mut random, 3.0) - origin).normalize() {
                aimed if random.bool() => aimed,
                aimed => DVec3::AXES[aimed.abs().max_position()] * aimed.signum(),
            };
            let ray = Ray { origin, direction, radius: if random.bool() { 0.0 } else { random.f64() } };
            let gap = |distance: f64| {
                let at = origin + direction * distance;
                at.distance(solid.closest_point(at)) - ray.radius
            };
            let marched = (0..300).fold(0.0, |distance: f64, _| (distance + gap(distance)).min(100.0));
            match solid.cast(&ray) {
                _ if gap(0.0) <= 0.0 => {}
                None => assert!(gap(marched) > 1e-7, "{solid:?} {ray:?}"),
                Some((distance, normal)) => {
                    assert!(gap(distance).abs() < 1e-7 && distance > marched - 1e-7, "{solid:?} {ray:?}");
                    assert!(gap(distance - 1e-4) > 0.0 && normal.is_normalized() && normal.dot(direction) < 0.0);
                    assert!(ray.gap(&solid.bounds()) <= distance);
                    hits += 1;
                }
            }
        }
        assert!(hits > 200, "{hits}");
    }
}
