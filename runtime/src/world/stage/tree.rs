//! A tree of bounding boxes that stays balanced as its items come, go and move.
//!
//! Planes send each item to a leaf by its centre, as in a k-d tree. Searches rely only on each node's bounds, which
//! hold all that is below it. So an item that stays inside its leaf's bounds moves for the cost of a store, and the
//! tree needs no cell size: it suits any unit of length, density and radius.

use glam::DVec3;

use super::grown;

const LEAF_ROOM: usize = 16;
/// A new leaf has room to spare, and a branch with half as many items becomes a leaf again.
const NEW_LEAF: usize = 12;
const ROOT: u32 = 0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    const EMPTY: Bounds = Bounds { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    #[inline]
    pub fn around(centre: DVec3, reach: DVec3) -> Bounds {
        Bounds { min: centre - reach, max: centre + reach }
    }

    #[inline]
    fn union(self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    fn holds(&self, other: &Bounds) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    #[inline]
    pub fn touches(&self, other: &Bounds) -> bool {
        (self.min.cmple(other.max) & self.max.cmpge(other.min)).all()
    }

    #[inline]
    pub fn distance_squared(&self, point: DVec3) -> f64 {
        (point.max(self.min).min(self.max) - point).length_squared()
    }

    #[inline]
    fn centre(&self) -> DVec3 {
        self.min * 0.5 + self.max * 0.5
    }

    #[inline]
    fn girth(&self) -> f64 {
        (self.max - self.min).element_sum()
    }
}

#[derive(Clone, Copy, Default)]
struct Item {
    bounds: Bounds,
    leaf: Option<u32>,
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    parent: u32,
    /// The items at or below it.
    count: u32,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Leaf([u32; LEAF_ROOM]),
    /// Items go to the second child from `first_above` on. Their ids break ties, so a crowd at one point splits too.
    Branch {
        axis: u8,
        first_above: (f64, u32),
        children: [u32; 2],
    },
}

const EMPTY_LEAF: Node = Node { bounds: Bounds::EMPTY, parent: ROOT, count: 0, kind: Kind::Leaf([0; LEAF_ROOM]) };

#[derive(Default)]
pub(super) struct Tree {
    /// By id.
    items: Vec<Item>,
    nodes: Vec<Node>,
    unused_nodes: Vec<u32>,
    scratch: Vec<u32>,
}

impl Tree {
    /// Adds, moves or with `None` removes an item. One that isn't at a finite place can't be found.
    #[inline]
    pub fn set(&mut self, id: u32, bounds: Option<Bounds>) {
        let old = self.items.get(id as usize).copied().unwrap_or_default();
        let bounds = bounds.filter(|it| it.min.is_finite() && it.max.is_finite());
        // Bounds only grow while an item stays, so one that has shrunk is put in again.
        if let Some((leaf, new)) = old.leaf.zip(bounds).filter(|(_, new)| new.girth() * 2.0 >= old.bounds.girth())
            && (self.nodes[leaf as usize].bounds.holds(&new) || self.leaf_for(id, &new) == leaf)
        {
            self.items[id as usize].bounds = new;
            return self.grow(leaf, &new);
        }
        old.leaf.inspect(|&leaf| self.remove(id, leaf));
        bounds.inspect(|bounds| self.insert(id, bounds));
    }

    pub fn bounds(&self, id: u32) -> Option<&Bounds> {
        self.items.get(id as usize).filter(|item| item.leaf.is_some()).map(|item| &item.bounds)
    }

    /// Gives `visit` each item whose `gap` is at most `limit`, with that gap. It answers with the limit from then on.
    /// A node's gap must be no more than that of any item in it; NaN is a miss. The result is the work done.
    #[inline]
    pub fn search(&self, mut limit: f64, gap: impl Fn(&Bounds) -> f64, mut visit: impl FnMut(u32, f64) -> f64) -> i64 {
        let mut pending: smallvec::SmallVec<[(u32, f64); 64]> = smallvec::SmallVec::new();
        pending.extend(self.nodes.first().map(|root| (ROOT, gap(&root.bounds))));
        let mut work = 0;
        while let Some((node, its_gap)) = pending.pop() {
            let node = &self.nodes[node as usize];
            match &node.kind {
                _ if its_gap > limit => {}
                Kind::Leaf(ids) => {
                    work += i64::from(node.count);
                    for &id in &ids[..node.count as usize] {
                        let its_gap = gap(&self.items[id as usize].bounds);
                        if its_gap <= limit {
                            limit = visit(id, its_gap);
                        }
                    }
                }
                Kind::Branch { children, .. } => {
                    work += 4;
                    let [a, b] = children.map(|child| (child, gap(&self.nodes[child as usize].bounds)));
                    for child in if a.1 < b.1 { [b, a] } else { [a, b] } {
                        if child.1 <= limit {
                            pending.push(child);
                        }
                    }
                }
            }
        }
        work
    }

    fn leaf_for(&self, id: u32, bounds: &Bounds) -> u32 {
        let (mut node, centre) = (ROOT, bounds.centre().to_array());
        while let Kind::Branch { axis, first_above, children } = &self.nodes[node as usize].kind {
            node = children[usize::from((centre[usize::from(*axis)], id) >= *first_above)];
        }
        node
    }

    /// The root is its own parent.
    #[inline]
    fn grow(&mut self, mut node: u32, bounds: &Bounds) {
        while let grown = &mut self.nodes[node as usize]
            && !grown.bounds.holds(bounds)
        {
            (grown.bounds, node) = (grown.bounds.union(*bounds), grown.parent);
        }
    }

    fn insert(&mut self, id: u32, bounds: &Bounds) {
        if self.nodes.is_empty() {
            self.nodes.push(EMPTY_LEAF);
        }
        // The room is taken as the items arrive, so that their moving about allocates nothing.
        let count = self.nodes[ROOT as usize].count as usize + 1;
        self.nodes.reserve((count / 2 + 8).saturating_sub(self.nodes.len()));
        self.unused_nodes.reserve(self.nodes.capacity() - self.unused_nodes.len());
        self.scratch.reserve(count);

        let mut leaf = self.leaf_for(id, bounds);
        if self.nodes[leaf as usize].count as usize == LEAF_ROOM {
            self.rebuild(leaf);
            leaf = self.leaf_for(id, bounds);
        }
        *grown(&mut self.items, id) = Item { bounds: *bounds, leaf: Some(leaf) };
        if let Node { kind: Kind::Leaf(ids), count, .. } = &mut self.nodes[leaf as usize] {
            ids[*count as usize] = id;
            *count += 1;
        }
        self.refit(leaf);
    }

    fn remove(&mut self, id: u32, leaf: u32) {
        self.items[id as usize].leaf = None;
        if let Node { kind: Kind::Leaf(ids), count, .. } = &mut self.nodes[leaf as usize]
            && let Some(at) = ids.iter().position(|&it| it == id)
        {
            *count -= 1;
            ids[at] = ids[*count as usize];
        }
        self.refit(leaf);
    }

    fn bounds_of(&self, ids: &[u32]) -> Bounds {
        ids.iter().fold(Bounds::EMPTY, |all, &id| all.union(self.items[id as usize].bounds))
    }

    /// Brings a leaf and all above it up to date, and rebuilds the highest branch that has become lopsided.
    fn refit(&mut self, mut node: u32) {
        let mut lopsided = None;
        loop {
            let old = &self.nodes[node as usize];
            let (bounds, count) = match &old.kind {
                Kind::Leaf(ids) => (self.bounds_of(&ids[..old.count as usize]), old.count),
                Kind::Branch { children, .. } => {
                    let [a, b] = children.map(|child| &self.nodes[child as usize]);
                    let count = a.count + b.count;
                    if count as usize <= NEW_LEAF / 2 || a.count.min(b.count) < count / 6 {
                        lopsided = Some(node);
                    }
                    (a.bounds.union(b.bounds), count)
                }
            };
            let new = &mut self.nodes[node as usize];
            (new.bounds, new.count) = (bounds, count);
            if std::mem::replace(&mut node, new.parent) == ROOT {
                break;
            }
        }
        lopsided.inspect(|&branch| self.rebuild(branch));
    }

    fn rebuild(&mut self, node: u32) {
        let mut ids = std::mem::take(&mut self.scratch);
        self.take_items(node, &mut ids);
        self.build(node, self.nodes[node as usize].parent, &mut ids);
        ids.clear();
        self.scratch = ids;
    }

    fn take_items(&mut self, node: u32, all: &mut Vec<u32>) {
        match self.nodes[node as usize] {
            Node { kind: Kind::Leaf(ids), count, .. } => all.extend(&ids[..count as usize]),
            Node { kind: Kind::Branch { children, .. }, .. } => {
                children.into_iter().for_each(|child| self.take_items(child, all));
                self.unused_nodes.extend(children);
            }
        }
    }

    fn build(&mut self, node: u32, parent: u32, ids: &mut [u32]) {
        let kind = if ids.len() <= NEW_LEAF {
            ids.iter().for_each(|&id| self.items[id as usize].leaf = Some(node));
            Kind::Leaf(std::array::from_fn(|at| ids.get(at).copied().unwrap_or(0)))
        } else {
            let centre = |id: u32| self.items[id as usize].bounds.centre();
            let spread = ids.iter().fold(Bounds::EMPTY, |all, &id| all.union(Bounds::around(centre(id), DVec3::ZERO)));
            let (axis, half) = ((spread.max - spread.min).max_position(), ids.len() / 2);
            let key = |id: u32| (centre(id)[axis], id);
            ids.select_nth_unstable_by(half, |&a, &b| key(a).partial_cmp(&key(b)).expect("the centres are finite"));
            let first_above = key(ids[half]);
            let children = <[_; 2]>::from(ids.split_at_mut(half)).map(|ids| {
                let child = self.unused_nodes.pop().unwrap_or_else(|| {
                    self.nodes.push(EMPTY_LEAF);
                    self.nodes.len() as u32 - 1
                });
                self.build(child, node, ids);
                child
            });
            Kind::Branch { axis: axis as u8, first_above, children }
        };
        let bounds = match kind {
            Kind::Leaf(_) => self.bounds_of(ids),
            Kind::Branch { children: [a, b], .. } => self.nodes[a as usize].bounds.union(self.nodes[b as usize].bounds),
        };
        self.nodes[node as usize] = Node { bounds, parent, count: ids.len() as u32, kind };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn near(tree: &Tree, point: DVec3, radius: f64) -> (Vec<u32>, i64) {
        let mut found = Vec::new();
        let keep = |id, _| {
            found.push(id);
            radius * radius
        };
        let work = tree.search(radius * radius, |bounds| bounds.distance_squared(point), keep);
        found.sort_unstable();
        (found, work)
    }

    #[test]
    fn a_search_finds_what_a_scan_does_whatever_the_items_have_done() {
        let (mut random, mut tree, mut all) = (fastrand::Rng::with_seed(1), Tree::default(), [None::<Bounds>; 600]);
        for step in 0..30_000 {
            let (id, choice) = (random.usize(..all.len()), random.u32(..10));
            let mut point = |size: f64| DVec3::from_array([(); 3].map(|()| (random.f64() * size).floor()));
            all[id] = match (choice, all[id]) {
                _ if step % 10_000 > 8_000 => None,
                (0, _) => None,
                (1, _) => Some(Bounds::around(DVec3::ZERO, DVec3::ZERO)),
                (2, _) => Some(Bounds::around(point(100.0), point(30.0))),
                (3..7, Some(old)) => Some(Bounds::around(old.centre() + point(3.0), DVec3::ZERO)),
                _ => Some(Bounds::around(point(100.0), DVec3::ZERO)),
            };
            tree.set(id as u32, all[id]);
            if step % 25 == 0 {
                let (centre, radius) = (point(100.0), point(40.0).x);
                let is_near =
                    |&id: &u32| all[id as usize].is_some_and(|it| it.distance_squared(centre) <= radius * radius);
                assert_eq!(near(&tree, centre, radius).0, (0..all.len() as u32).filter(is_near).collect::<Vec<_>>());
            }
        }
    }

    #[test]
    fn the_work_of_a_search_hardly_grows_with_a_crowd_that_starts_in_a_heap_and_marches_off() {
        let work_among = |side: u32| {
            let (mut tree, ids) = (Tree::default(), 0..side * side);
            let place = |id: u32, frame: u32| DVec3::new((id % side + frame * 7).into(), 0.0, (id / side).into());
            ids.clone().for_each(|id| tree.set(id, Some(Bounds::default())));
            for frame in 0..8 {
                ids.clone().for_each(|id| tree.set(id, Some(Bounds::around(place(id, frame), DVec3::ZERO))));
            }
            ids.map(|id| near(&tree, place(id, 7), 1.5).1).sum::<i64>() / i64::from(side * side)
        };
        let (few, many) = (work_among(15), work_among(100));
        assert!(many < few * 2 && many < 150, "{few} among 225, and {many} among 10,000");
    }
}
