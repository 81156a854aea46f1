//! Finding entities by where they are.
//!
//! Whatever moves an entity only notes that it has. The next search brings the trees up to date for those entities and
//! their children, so a search always sees the present, and a world that never searches has no trees.

use glam::DVec3;

use super::shapes::valid;
use super::solid::{Ray, Solid};
use super::transforms::STEP_WORK;
use super::tree::{Bounds, Tree};
use super::{Changes, Filter, Found, Shape, grown, pay_for_records};
use crate::world::Engine;
use crate::world::access::through_context;
use crate::world::entities::EntityRef;
use crate::{Context, Fault, FaultKind, Handle, Reflect, Transform, World};

const BYTES_A_RECORD: usize = 400;

/// Up to this many entities that a filter keeps are measured one by one, since the tree would have to pass all others.
const FEW: usize = 16;

/// Where a ray met a shape.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct RayHit {
    /// Whose shape it is.
    pub entity: Handle,
    /// The place on the shape's surface.
    pub point: DVec3,
    /// The direction straight out of the surface there.
    pub normal: DVec3,
    /// How far the ray went.
    pub distance: f64,
}

#[derive(Default)]
pub(super) struct Space {
    pub changes: Changes,
    /// The world position of every entity, and the bounds of every shape, by record.
    points: Tree,
    shapes: Tree,
    solids: Vec<Solid>,
    /// Scratch space: the children that have yet to follow their parents, with those's world transforms.
    followers: Vec<(Handle, Transform)>,
    /// The frame in which the game's own scene was last read.
    scene_frame: i64,
    paid: usize,
}

impl Engine {
    #[inline]
    fn update_space(&mut self) -> Result<(), Fault> {
        let frame = self.registers().frame;
        let is_scene_stale =
            self.storage.own.is_some() && std::mem::replace(&mut self.indexes.space.scene_frame, frame) != frame;
        if is_scene_stale || !self.program().compiled.notes_moves {
            self.note_all_moved();
        }
        if !self.indexes.space.changes.complete(&self.entities) {
            return Ok(());
        }
        // Whoever searches first mustn't be stopped for what all the others have moved. It pays only for parents and
        // children, which one move can drag along without bound, and at a discount.
        let fuel = std::mem::replace(&mut self.registers().fuel, i64::MAX);
        let placed = self.place_moved().inspect_err(|_| self.note_all_moved());
        let spent = i64::MAX - std::mem::replace(&mut self.registers().fuel, fuel);
        placed.and_then(|()| crate::value::spend(&mut self.registers().fuel, spent as usize / 4))
    }

    fn place_moved(&mut self) -> Result<(), Fault> {
        pay_for_records(&mut self.indexes.space.paid, &self.entities, BYTES_A_RECORD)?;
        self.indexes.space.followers.clear();
        for at in 0..self.indexes.space.changes.listed.len() {
            let space = &mut self.indexes.space;
            let index = space.changes.listed[at];
            if !std::mem::take(&mut space.changes.is_listed[index as usize]) {
                continue;
            }
            let Some(entity) = self.entities.by_index(index) else {
                space.points.set(index, None);
                space.shapes.set(index, None);
                continue;
            };
            // Starting from the outermost that has moved places each entity once.
            let is_listed = &self.indexes.space.changes.is_listed;
            let has_moved = |it: &EntityRef| is_listed.get(it.handle.index() as usize) == Some(&true);
            let top = self.lineage(entity).filter(has_moved).last().unwrap_or(entity);
            let transform = self.world_transform(top.handle)?;
            self.place(top, &transform);
            while let Some((child, above)) = self.indexes.space.followers.pop() {
                let transform = above.of_child(&self.transform(child)?);
                self.place(self.entities.living(child)?, &transform);
                self.registers().fuel -= STEP_WORK as i64;
            }
        }
        self.indexes.space.changes.listed.clear();
        Ok(())
    }

    #[inline]
    fn place(&mut self, entity: EntityRef, transform: &Transform) {
        let (space, index) = (&mut self.indexes.space, entity.handle.index());
        *grown(&mut space.changes.is_listed, index) = false;
        // The entity that holds a level is nobody's neighbour.
        let details = self.stage.details(entity.handle);
        space.points.set(index, details.level.is_none().then(|| Bounds::around(transform.position, DVec3::ZERO)));
        let solid = details.shape.map(|shape| Solid::new(shape, transform));
        solid.inspect(|&solid| *grown(&mut space.solids, index) = solid);
        space.shapes.set(index, solid.as_ref().map(Solid::bounds));
        space.followers.extend(self.entities.children(entity).map(|child| (child.handle, *transform)));
    }

    /// Visits the entities within `radius`, each with its distance squared. `visit` may answer with a lower bound on
    /// that, for those to come.
    #[inline]
    fn each_near(
        &mut self,
        (centre, radius): (DVec3, f64),
        filter: Filter,
        except: Option<Handle>,
        mut visit: impl FnMut(EntityRef, f64) -> f64,
    ) -> Result<(), Fault> {
        let mut limit = length(radius, "a radius")?.powi(2);
        finite(centre)?;
        self.update_space()?;
        let is_indexed = !matches!(filter, Filter::All | Filter::Name(""));
        if is_indexed {
            self.update_labels()?;
        }
        self.metered(|engine, fuel| {
            let (points, gap) = (&engine.indexes.space.points, |bounds: &Bounds| bounds.distance_squared(centre));
            let first_limit = limit;
            let mut consider = |index, distance: f64| {
                let is_kept = |&it: &EntityRef| Some(it.handle) != except && engine.keeps(filter, it, fuel);
                if distance <= limit
                    && let Some(entity) = engine.entities.by_index(index).filter(is_kept)
                {
                    limit = limit.min(visit(entity, distance));
                }
                limit
            };
            let work = match is_indexed.then(|| engine.candidates(filter)) {
                Some(None) => 0,
                Some(Some(few)) if few.len() <= FEW && few.capacity() <= 64 * FEW => {
                    few.iter().for_each(|&index| _ = points.bounds(index).map(|it| consider(index, gap(it))));
                    few.len() as i64
                }
                _ => points.search(first_limit, gap, consider),
            };
            *fuel -= 8 + work;
        })
    }

    fn solid_of(&mut self, entity: Handle) -> Result<Solid, Fault> {
        let shape = self.details(entity)?.shape.unwrap_or(Shape::Sphere { radius: 0.0 });
        Ok(Solid::new(shape, &self.world_transform(entity)?))
    }
}

fn length(value: f64, what: &str) -> Result<f64, Fault> {
    let wrong = || Fault::new(FaultKind::InvalidValue, format_args!("{what} must be 0 or more, and this is {value:?}"));
    if value >= 0.0 { Ok(value) } else { Err(wrong()) }
}

fn finite(vector: DVec3) -> Result<DVec3, Fault> {
    let DVec3 { x, y, z } = vector;
    let wrong = || {
        let message = format_args!("a search needs a finite place, and this is vec3({x:?}, {y:?}, {z:?})");
        Fault::new(FaultKind::InvalidValue, message)
    };
    if vector.is_finite() { Ok(vector) } else { Err(wrong()) }
}

/// A registered function that calls `nearby`, `nearest`, `overlapping` or `raycast` should be marked with
/// [`Entry::searches_space`](crate::registry::Entry::searches_space), or else each call looks at every entity.
impl Context<'_> {
    /// The entities whose world positions are within `radius` of `centre`: nearest first, then in spawn order.
    pub fn nearby(
        &mut self,
        centre: DVec3,
        radius: f64,
        filter: Filter<'_>,
        except: Option<Handle>,
    ) -> Result<Found, Fault> {
        let mut found = self.engine().indexes.spare.found();
        self.engine().each_near((centre, radius), filter, except, |entity, distance| {
            found.add(distance, entity);
            f64::INFINITY
        })?;
        found.sorted(self)
    }

    /// The first entity that [`Context::nearby`] would give, without finding the rest.
    pub fn nearest(
        &mut self,
        centre: DVec3,
        radius: f64,
        filter: Filter<'_>,
        except: Option<Handle>,
    ) -> Result<Option<Handle>, Fault> {
        let (mut best, mut nearest) = ((f64::INFINITY, u64::MAX), None);
        self.engine().each_near((centre, radius), filter, except, |entity, distance| {
            if (distance, entity.serial) < best {
                (best, nearest) = ((distance, entity.serial), Some(entity.handle));
            }
            distance
        })?;
        Ok(nearest)
    }

    /// The entities whose shapes touch `shape` when that is at `transform`, in spawn order.
    pub fn overlapping(
        &mut self,
        shape: Shape,
        transform: Transform,
        filter: Filter<'_>,
        except: Option<Handle>,
    ) -> Result<Found, Fault> {
        finite(transform.position)?;
        let (engine, solid) = (self.engine(), Solid::new(valid(shape)?, &transform));
        engine.update_space()?;
        let (bounds, mut found) = (solid.bounds(), engine.indexes.spare.found());
        engine.metered(|engine, fuel| {
            let (space, gap) = (&engine.indexes.space, |it: &Bounds| if it.touches(&bounds) { 0.0 } else { f64::NAN });
            let work = space.shapes.search(0.0, gap, |index, _| {
                *fuel -= 32;
                let is_kept = |&it: &EntityRef| Some(it.handle) != except && engine.keeps(filter, it, fuel);
                let entity = engine.entities.by_index(index).filter(is_kept);
                entity.filter(|_| solid.overlaps(&space.solids[index as usize])).inspect(|&it| found.add(0.0, it));
                0.0
            });
            *fuel -= work;
        })?;
        found.sorted(self)
    }

    /// The first shape that a ray meets within `distance`; with a `radius`, that a sphere meets on the same way. It
    /// passes the shapes that `origin` is inside.
    pub fn raycast(
        &mut self,
        origin: DVec3,
        direction: DVec3,
        distance: f64,
        filter: Filter<'_>,
        radius: f64,
    ) -> Result<Option<RayHit>, Fault> {
        let (origin, mut best) = (finite(origin)?, (length(distance, "a ray's length")?, u64::MAX));
        valid(Shape::Sphere { radius })?;
        let Some(direction) = finite(direction)?.try_normalize() else { return Ok(None) };
        let (engine, ray, mut first) = (self.engine(), Ray { origin, direction, radius }, None);
        engine.update_space()?;
        engine.metered(|engine, fuel| {
            let (space, gap) = (&engine.indexes.space, |bounds: &Bounds| ray.gap(bounds));
            let work = space.shapes.search(distance, gap, |index, _| {
                *fuel -= 32;
                if let Some(entity) = engine.entities.by_index(index).filter(|&it| engine.keeps(filter, it, fuel))
                    && let Some((distance, normal)) = space.solids[index as usize].cast(&ray)
                    && (distance, entity.serial) < best
                {
                    let point = origin + direction * distance - normal * radius;
                    // Adding zero turns -0.0, which would print as such, into 0.0.
                    first =
                        Some(RayHit { entity: entity.handle, point, normal: normal + 0.0, distance: distance + 0.0 });
                    best = (distance, entity.serial);
                }
                best.0
            });
            *fuel -= 16 + 2 * work;
        })?;
        Ok(first)
    }

    /// Whether two entities' shapes touch. An entity with no shape counts as a point.
    pub fn overlaps(&mut self, a: Handle, b: Handle) -> Result<bool, Fault> {
        self.spend(32)?;
        Ok(self.engine().solid_of(a)?.overlaps(&self.engine().solid_of(b)?))
    }

    /// The point of an entity's shape that is nearest to `point`, which is that point itself if it is inside.
    pub fn closest_point(&mut self, entity: Handle, point: DVec3) -> Result<DVec3, Fault> {
        Ok(self.engine().solid_of(entity)?.closest_point(point))
    }
}

/// Unless a script searches too, call [`Registry::search_space`](crate::Registry::search_space) before compiling, or
/// else each of these looks at every entity.
impl World {
    through_context! {
        fn nearby(centre: DVec3, radius: f64, filter: Filter<'_>, except: Option<Handle>) -> Result<Found, Fault>;
        fn nearest(centre: DVec3, radius: f64, filter: Filter<'_>, except: Option<Handle>) -> Result<Option<Handle>, Fault>;
        fn overlapping(shape: Shape, transform: Transform, filter: Filter<'_>, except: Option<Handle>) -> Result<Found, Fault>;
        fn raycast(origin: DVec3, direction: DVec3, distance: f64, filter: Filter<'_>, radius: f64) -> Result<Option<RayHit>, Fault>;
    }
}
