//! The order in which a graph's statements are emitted, and where control goes when a chain stops.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use versa_lang::graph::FlowGraph;

use super::*;

/// Somewhere that control can be.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Point {
    Node(NodeId),
    /// About to take a link of an exit of a loop, or of an exit with several links.
    Link {
        node: NodeId,
        exit: u32,
        link: u32,
    },
    /// A loop's body has stopped.
    Repeat(NodeId),
    /// The whole graph has stopped.
    End,
    /// A chain that several sites share has stopped, been broken out of or been continued; a variable knows which site.
    Dispatch(Leaving),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Leaving {
    Stop,
    Break,
    Continue,
}

/// What is running around a node: the point that a stop goes to, and the innermost loop. Either is `None` if it
/// depends on the path.
#[derive(Clone, Copy, PartialEq)]
struct Around {
    stop: Option<Point>,
    innermost: Option<Option<NodeId>>,
}

pub(super) struct Schedule<'p> {
    graph: &'p FlowGraph,
    around: Vec<Option<Around>>,
    /// Each point comes before those that it leads to, unless the link goes back.
    pub order: Vec<Point>,
    /// Whether some chain is shared by sites that it returns to, which then have to be tracked at run time.
    pub is_tangled: bool,
}

impl<'p> Schedule<'p> {
    pub fn new(graph: &'p FlowGraph) -> Schedule<'p> {
        let mut schedule =
            Schedule { graph, around: vec![None; graph.nodes.len()], order: Vec::new(), is_tangled: false };
        schedule.find_surroundings();
        schedule.find_order();
        schedule
    }

    fn find_surroundings(&mut self) {
        let mut pending = vec![(self.graph.entry, Around { stop: Some(Point::End), innermost: Some(None) })];
        while let Some((node, arriving)) = pending.pop() {
            let known = self.around[node.index()];
            let around = known.map_or(arriving, |known| Around {
                stop: known.stop.filter(|_| known.stop == arriving.stop),
                innermost: known.innermost.filter(|_| known.innermost == arriving.innermost),
            });
            if known == Some(around) {
                continue;
            }
            self.around[node.index()] = Some(around);
            self.is_tangled |= around.stop.is_none() || around.innermost.is_none();
            for (exit, links) in (0..).zip(self.graph[node].exits.iter().map(|exit| &exit.links)) {
                let innermost = if self.is_body(node, exit) { Some(Some(node)) } else { around.innermost };
                for (link, &next) in (0..).zip(links) {
                    pending.push((next, Around { stop: self.returns_to(node, exit, link).or(around.stop), innermost }));
                }
            }
        }
    }

    fn find_order(&mut self) {
        let (mut seen_nodes, mut seen) = (vec![false; self.graph.nodes.len()], FxHashSet::default());
        let mut pending = vec![(Point::Node(self.graph.entry), false)];
        while let Some((point, leaving)) = pending.pop() {
            if leaving {
                self.order.push(point);
                continue;
            }
            let is_new = match point {
                Point::Node(node) => !std::mem::replace(&mut seen_nodes[node.index()], true),
                _ => seen.insert(point),
            };
            if is_new {
                pending.push((point, true));
                pending.extend(self.successors(point).into_iter().map(|next| (next, false)));
            }
        }
        self.order.reverse();
    }

    /// In the order in which they are best emitted.
    fn successors(&self, point: Point) -> SmallVec<[Point; 3]> {
        let mut next = SmallVec::new();
        match point {
            Point::Node(node) => {
                for exit in 0..self.graph[node].exits.len() as u32 {
                    next.extend(self.first_point(node, exit));
                    next.extend(self.is_body(node, exit).then_some(Point::Repeat(node)));
                }
            }
            Point::Link { node, exit, link } => {
                let links = &self.graph[node].exits[exit as usize].links;
                next.extend(links.get(link as usize).map(|&target| Point::Node(target)));
                next.extend((link as usize + 1 < links.len()).then_some(Point::Link { node, exit, link: link + 1 }));
            }
            _ => {}
        }
        next
    }

    pub fn is_body(&self, node: NodeId, exit: u32) -> bool {
        exit == 0 && self.graph[node].kind.is_loop()
    }

    /// Whether control comes back to the node from one of its links.
    pub fn is_site(&self, node: NodeId) -> bool {
        self.graph[node].kind.is_loop() || self.graph[node].exits.iter().any(|exit| exit.links.len() > 1)
    }

    /// Where control comes back to from a link, if it backtracks.
    pub fn returns_to(&self, node: NodeId, exit: u32, link: u32) -> Option<Point> {
        if link as usize + 1 < self.graph[node].exits[exit as usize].links.len() {
            return Some(Point::Link { node, exit, link: link + 1 });
        }
        self.is_body(node, exit).then_some(Point::Repeat(node))
    }

    /// The first point that an exit has to itself.
    fn first_point(&self, node: NodeId, exit: u32) -> Option<Point> {
        match self.graph[node].exits[exit as usize].links[..] {
            _ if self.graph[node].kind.is_loop() => Some(Point::Link { node, exit, link: 0 }),
            [] => None,
            [next] => Some(Point::Node(next)),
            _ => Some(Point::Link { node, exit, link: 0 }),
        }
    }

    /// Where control goes when a node takes an exit.
    pub fn exit(&self, node: NodeId, exit: u32) -> Point {
        self.first_point(node, exit).unwrap_or_else(|| self.leave(node, Leaving::Stop))
    }

    pub fn leave(&self, node: NodeId, how: Leaving) -> Point {
        let around = self.around[node.index()].expect("only nodes that the entry leads to are emitted");
        let known = match how {
            Leaving::Stop => around.stop,
            _ => around.innermost.flatten().map(|innermost| Schedule::leave_loop(innermost, how)),
        };
        known.unwrap_or(Point::Dispatch(how))
    }

    pub fn leave_loop(node: NodeId, how: Leaving) -> Point {
        if how == Leaving::Break { Point::Link { node, exit: 1, link: 0 } } else { Point::Repeat(node) }
    }
}
