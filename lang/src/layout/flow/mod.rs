//! A flow graph as boxes, pins and curves.
//!
//! Each statement and the pulled nodes that feed it make a *cluster*, with those nodes below and to the left.
//! Clusters that run one after another make a straight *chain*, and every other branch gets a row further down.

mod boxes;
mod clusters;
mod pins;
mod rows;
mod skyline;
mod structure;

use serde::Serialize;

pub use self::pins::Typing;
use self::structure::{Feed, Structure};
use super::{Point, Rect, Route, make_room, point};
use crate::graph::{FlowGraph, NodeId};

/// The height of a card's title bar, which the execution line runs through.
pub const HEADER_HEIGHT: f64 = 26.0;
/// From a node's edge to its pins' labels.
pub const PIN_INSET: f64 = 12.0;
/// Around the text of a constant or local on a pin, and between that and the pin's label.
pub const CHIP_PADDING: f64 = 5.0;

#[derive(Clone, Debug, Serialize)]
pub struct FlowView {
    pub nodes: Vec<NodeView>,
    pub links: Vec<LinkView>,
    /// Holds every node and link.
    pub bounds: Rect,
}

#[derive(Clone, Debug, Serialize)]
pub struct NodeView {
    /// The node's index in its graph. The nodes of a plain path such as `self.position.x` share the box of the last,
    /// or of the assignment to it.
    pub id: u32,
    pub title: String,
    pub shape: Shape,
    pub category: Category,
    pub rect: Rect,
    pub inputs: Vec<PinView>,
    pub outputs: Vec<PinView>,
    /// The lines of its comments, which fill the bottom of the box.
    pub notes: Vec<String>,
    /// Whether the entry never leads to it.
    pub loose: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Shape {
    /// A title bar above rows of pins.
    Card,
    /// Rows of inputs, with the title beside the output.
    Operator,
    /// Only a title and an output.
    Pill,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Category {
    Event,
    Flow,
    Variable,
    Call,
    Time,
    Message,
    Value,
}

#[derive(Clone, Debug, Serialize)]
pub struct PinView {
    pub pin: Pin,
    pub label: String,
    pub ty: Option<TypeView>,
    pub content: PinContent,
    /// From the top of the node.
    pub y: f64,
}

/// With its index among the node's exits, inputs or outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Pin {
    Execution(u32),
    Data(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum PinContent {
    Unlinked,
    Linked,
    Constant(String),
    /// The name and type of a far-off local or wire, shown instead of a curve to it.
    Local(String, Option<TypeView>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TypeView {
    pub name: String,
    pub family: TypeFamily,
}

/// The types that share a colour. An optional has the family of what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum TypeFamily {
    Bool,
    Int,
    Float,
    String,
    Geometry,
    Collection,
    Struct,
    Enum,
    Handle,
    Any,
}

#[derive(Clone, Debug, Serialize)]
pub struct LinkView {
    pub from: PinAddress,
    pub to: PinAddress,
    /// `None` where the input shows a [`PinContent::Local`].
    pub route: Option<Route>,
    /// Its turn, from 1, among several links out of one execution pin.
    pub turn: Option<u32>,
}

/// Indices into [`FlowView::nodes`], and into that node's outputs or inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct PinAddress {
    pub node: usize,
    pub pin: usize,
}

impl NodeView {
    pub fn input_point(&self, pin: usize) -> Point {
        point(self.rect.x, self.rect.y + self.inputs[pin].y)
    }

    pub fn output_point(&self, pin: usize) -> Point {
        point(self.rect.right(), self.rect.y + self.outputs[pin].y)
    }
}

/// Lays out one body, whose entry node is called `caption`. Without `typing`, pins have no types and fewer labels.
pub fn flow_view(graph: &FlowGraph, caption: &str, typing: Option<Typing>) -> FlowView {
    flow_view_without(graph, caption, typing, &[])
}

/// The same, with no box for the `hidden` nodes. They must be pulled nodes that feed only each other.
pub fn flow_view_without(graph: &FlowGraph, caption: &str, typing: Option<Typing>, hidden: &[NodeId]) -> FlowView {
    let structure = Structure::of(graph, hidden);
    let mut nodes = boxes::boxes(graph, &structure, caption, typing);
    let clusters = clusters::arrange(graph, &structure, &mut nodes);
    let mut links = rows::arrange(graph, &structure, &clusters, &mut nodes);
    links.extend(data_links(graph, &structure, &clusters, &nodes));
    if graph.nodes.iter().any(|node| node.position.is_some()) {
        keep_positions(graph, &mut nodes, &mut links);
    }
    let bounds = nodes.iter().map(|node| node.rect).reduce(Rect::union).unwrap_or_default();
    let bounds = links.iter().filter_map(|link| link.route.as_ref()).fold(bounds, |bounds, route| route.widen(bounds));
    FlowView { nodes, links, bounds }
}

fn data_links(
    graph: &FlowGraph,
    structure: &Structure,
    clusters: &clusters::Clusters,
    nodes: &[NodeView],
) -> Vec<LinkView> {
    let mut links = Vec::new();
    for (index, node) in nodes.iter().enumerate() {
        let id = structure.shown[index];
        for (pin, input, feed) in structure.feeds_of(id, node) {
            let Some(output) = graph[id].inputs[input].link().filter(|_| feed != Feed::Inline) else { continue };
            let source = structure.box_of(output.node);
            let from = PinAddress { node: source, pin: graph[output.node].exits.len() + output.index as usize };
            let (start, end) = (nodes[source].output_point(from.pin), node.input_point(pin));
            let route = match clusters.lanes.get(&(index, pin)) {
                Some(lane) => {
                    let root = nodes[structure.box_of(structure.root[id.index()])].rect.corner();
                    Some(Route::across(&[start, root + lane[0], root + lane[1], end]))
                }
                None => (feed != Feed::Name).then(|| Route::across(&[start, end])),
            };
            links.push(LinkView { from, to: PinAddress { node: index, pin }, route, turn: None });
        }
    }
    links
}

/// Puts nodes where a person has placed them, and moves others only to get out of their way.
fn keep_positions(graph: &FlowGraph, nodes: &mut [NodeView], links: &mut [LinkView]) {
    let stored = |node: &NodeView| graph.nodes[node.id as usize].position;
    let mut rects: Vec<Rect> =
        nodes.iter().map(|node| stored(node).map_or(node.rect, |position| node.rect.at(position.into()))).collect();
    make_room(&mut rects, |index| stored(&nodes[index]).is_some());
    for (node, rect) in nodes.iter_mut().zip(rects) {
        node.rect = rect;
    }
    for link in links {
        let ends = [nodes[link.from.node].output_point(link.from.pin), nodes[link.to.node].input_point(link.to.pin)];
        if let Some(route) = link.route.as_mut().filter(|route| [route.start(), route.end()] != ends) {
            *route = Route::across(&ends);
        }
    }
}
