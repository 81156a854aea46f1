//! Dominators by the Semi-NCA method, which stays near linear on a long `else if` chain where iterating does not.

const NONE: u32 = u32::MAX;

/// Vertices are renumbered in depth-first order from vertex 0; every table but `numbers` is by that number.
pub struct Dominators {
    numbers: Vec<u32>,
    /// The immediate dominator of each vertex, as the caller numbers it.
    parents: Vec<u32>,
    /// The range of positions that each vertex's subtree takes in the dominator tree.
    subtrees: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
struct Vertex {
    /// The depth-first parent at first, and in the end the immediate dominator.
    dominator: u32,
    ancestor: u32,
    semi: u32,
    /// The lowest `semi` on the path to `ancestor`.
    lowest: u32,
}

impl Dominators {
    pub fn new(count: usize, successors: impl Fn(u32, &mut dyn FnMut(u32))) -> Dominators {
        let mut numbers = vec![NONE; count];
        let mut vertices: Vec<Vertex> = Vec::with_capacity(count);
        let mut points = Vec::with_capacity(count);
        let mut edges = Vec::with_capacity(count);
        let mut pending = vec![(0, 0)];
        while let Some((point, parent)) = pending.pop() {
            if numbers[point as usize] == NONE {
                let number = vertices.len() as u32;
                numbers[point as usize] = number;
                points.push(point);
                vertices.push(Vertex { dominator: parent, ancestor: parent, semi: parent, lowest: number });
                successors(point, &mut |next| pending.push((next, number)));
            } else {
                edges.push((numbers[point as usize], parent));
            }
        }
        edges.sort_unstable();

        let mut path = Vec::new();
        for number in (1..vertices.len() as u32).rev() {
            let mut semi = vertices[number as usize].semi;
            while let Some((_, from)) = edges.pop_if(|edge| edge.0 == number) {
                semi =
                    semi.min(if from <= number { from } else { lowest_above(&mut vertices, from, number, &mut path) });
            }
            vertices[number as usize].semi = semi;
            vertices[number as usize].lowest = semi;
        }
        for number in 1..vertices.len() {
            let Vertex { mut dominator, semi, .. } = vertices[number];
            while dominator > semi {
                dominator = vertices[dominator as usize].dominator;
            }
            vertices[number].dominator = dominator;
        }
        let parents = vertices.iter().map(|vertex| points[vertex.dominator as usize]).collect();
        Dominators { numbers, parents, subtrees: subtrees(&vertices) }
    }

    pub fn is_reached(&self, point: u32) -> bool {
        self.numbers[point as usize] != NONE
    }

    /// The nearest other point that every path to a reached one passes.
    pub fn parent(&self, point: u32) -> u32 {
        self.parents[self.numbers[point as usize] as usize]
    }

    /// Whether every path to `below` passes `above`. A point dominates itself.
    pub fn dominates(&self, above: u32, below: u32) -> bool {
        let subtree = |point: u32| self.subtrees.get(self.numbers[point as usize] as usize);
        subtree(above).zip(subtree(below)).is_some_and(|(&(start, end), below)| (start..end).contains(&below.0))
    }
}

/// The lowest `semi` among `from` and those of its ancestors that are numbered above `limit`, compressing the path.
fn lowest_above(vertices: &mut [Vertex], from: u32, limit: u32, path: &mut Vec<u32>) -> u32 {
    let mut top = from;
    while vertices[top as usize].ancestor > limit {
        path.push(top);
        top = vertices[top as usize].ancestor;
    }
    while let Some(below) = path.pop() {
        let Vertex { ancestor, lowest, .. } = vertices[top as usize];
        let vertex = &mut vertices[below as usize];
        (vertex.ancestor, vertex.lowest) = (ancestor, vertex.lowest.min(lowest));
        top = below;
    }
    vertices[from as usize].lowest
}

fn subtrees(vertices: &[Vertex]) -> Vec<(u32, u32)> {
    let mut sizes = vec![1; vertices.len()];
    for number in (1..vertices.len()).rev() {
        sizes[vertices[number].dominator as usize] += sizes[number];
    }
    // A range's end is where its next child will start, so it is right once every child has been placed.
    let mut ranges = vec![(0, 1); vertices.len()];
    for number in 1..vertices.len() {
        let parent = &mut ranges[vertices[number].dominator as usize];
        let start = parent.1;
        parent.1 += sizes[number];
        ranges[number] = (start, start + 1);
    }
    ranges
}
