//! Keys for the statements of one owner, which depend on neither node ids nor the layout of the text.
//!
//! An *anchor* is a statement, a wire, or a loose expression. Every other node is found from an anchor, by its inputs.
//! The marks are stored in people's files: a change to what goes into one loses their positions.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use crate::graph::{FlowGraph, GraphItem, Node, NodeId, NodeKind, Source, TextPart, execution_order, use_counts};
use crate::script::{Constant, ItemKind, Literal};
use crate::words;
use crate::words::bodies;

const SUMMARY_COLUMNS: usize = 56;
const DIGITS: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// A hash, as `N` digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Mark<const N: usize>([u8; N]);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// The body's caption and the statement's text: for people, and to tell statements of one shape apart.
    pub summary: String,
    /// The kinds of the body and of the statement.
    pub kind: Mark<2>,
    /// The statement's nodes and constants, without any name.
    pub shape: Mark<4>,
    /// The shapes of its neighbours.
    pub before: Mark<2>,
    pub after: Mark<2>,
    /// Its number, from 1, among the owner's `count` statements of this kind and shape.
    pub number: u32,
    pub count: u32,
}

pub struct Anchor {
    pub key: Key,
    /// An index into [`owned_bodies`].
    pub body: usize,
    pub node: NodeId,
}

impl<const N: usize> Mark<N> {
    fn of(hash: Hash) -> Mark<N> {
        // FNV mixes its last bytes poorly into the high bits.
        let bits = (hash.0 ^ (hash.0 >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        Mark(std::array::from_fn(|digit| DIGITS[(bits >> (59 - 5 * digit)) as usize % 32]))
    }

    pub fn parse(text: &str) -> Option<Mark<N>> {
        let digits: [u8; N] = text.as_bytes().try_into().ok()?;
        digits.iter().all(|digit| DIGITS.contains(digit)).then_some(Mark(digits))
    }
}

impl<const N: usize> fmt::Display for Mark<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|&digit| f.write_char(digit.into()))
    }
}

/// FNV-1a, which unlike a library's default hasher is the same in every version and on every machine.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hash(u64);

impl Hash {
    const EMPTY: Hash = Hash(0xCBF2_9CE4_8422_2325);

    fn and(self, bytes: impl AsRef<[u8]>) -> Hash {
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        Hash(bytes.as_ref().iter().chain(&[0xFF]).fold(self.0, step))
    }
}

/// A node's kind, without the names in it.
fn kind_word(node: &Node) -> String {
    use NodeKind::*;
    let word = match node.kind {
        Entry => "entry",
        Local { .. } => "local",
        Set { op } => return format!("set {}", op.map_or("", |op| op.symbol())),
        Unary(op) => op.symbol(),
        Binary(op) => op.symbol(),
        If | IfLet | Select => "if",
        Match { .. } => "match",
        ForRange { .. } | ForEach | While | DoWhile | During => "loop",
        Break | Continue | Return | Request { .. } => "leave",
        Wait { .. } | WaitFrame | WaitUntil | WaitOn { .. } => "wait",
        Send { .. } => "send",
        Call { .. } | Method { .. } | Spawn { .. } | Custom(_) => "call",
        Name(_) | This => "name",
        Field { .. } | Index => "part",
        Cast { .. } | Is { .. } => "type",
        List | Map | Text(_) => "literal",
        Pass | Relay { .. } | Error => "",
    };
    word.into()
}

pub fn kind_mark(node: &Node) -> Mark<2> {
    Mark::of(Hash::EMPTY.and(kind_word(node)))
}

/// The bodies whose positions an owner keeps, with their captions and the kinds of their declarations.
pub fn owned_bodies(owner: &GraphItem) -> Vec<(String, &'static str, &FlowGraph)> {
    let mut found = Vec::new();
    for item in [owner].into_iter().chain(owner.members().iter().filter(|member| !member.is_container())) {
        let kind = match &item.kind {
            ItemKind::Handler(_) => "handler",
            ItemKind::Transition(_) => "transition",
            ItemKind::Function(_) | ItemKind::Test(_) => "function",
            _ => "value",
        };
        found.extend(bodies(&item.kind).into_iter().map(|(caption, graph)| (caption, kind, &**graph)));
    }
    found
}

pub fn anchors(bodies: &[(String, &'static str, &FlowGraph)]) -> Vec<Anchor> {
    let mut anchors = Vec::new();
    for (body, (caption, declaration, graph)) in bodies.iter().enumerate() {
        let shapes = Trees::of(graph).shapes();
        let neighbour = |index: usize| Mark::of(shapes.get(index).map_or(Hash::EMPTY, |&(_, shape)| shape));
        for (index, &(node, shape)) in shapes.iter().enumerate() {
            let summary = match node == graph.entry {
                true => caption.clone(),
                false => format!("{caption}: {}", words::summary(graph, node)),
            };
            let key = Key {
                summary: words::cut(&summary, SUMMARY_COLUMNS),
                kind: Mark::of(Hash::EMPTY.and(declaration).and(kind_word(&graph[node]))),
                shape: Mark::of(shape),
                before: neighbour(index.wrapping_sub(1)),
                after: neighbour(index + 1),
                number: 0,
                count: 0,
            };
            anchors.push(Anchor { key, body, node });
        }
    }
    let mut counts = FxHashMap::default();
    for Anchor { key, .. } in &mut anchors {
        key.number = *counts.entry((key.kind, key.shape)).and_modify(|count| *count += 1).or_insert(1);
    }
    anchors.iter_mut().for_each(|Anchor { key, .. }| key.count = counts[&(key.kind, key.shape)]);
    anchors
}

/// A graph, seen as a tree of pulled nodes under each anchor.
pub struct Trees<'a> {
    graph: &'a FlowGraph,
    is_anchor: Vec<bool>,
}

impl<'a> Trees<'a> {
    pub fn of(graph: &'a FlowGraph) -> Trees<'a> {
        let is_anchor = |(node, uses): (&Node, u32)| {
            node.executed || uses != 1 || node.outputs.iter().any(|output| output.name.is_some())
        };
        Trees { graph, is_anchor: graph.nodes.iter().zip(use_counts(graph)).map(is_anchor).collect() }
    }

    /// The node behind an input, if it is in the same tree.
    pub fn child(&self, node: NodeId, input: usize) -> Option<NodeId> {
        let source = self.graph[node].inputs.get(input)?.link()?.node;
        (!self.is_anchor[source.index()]).then_some(source)
    }

    /// Visits a tree from its anchor down, giving each node with the inputs that lead to it.
    pub fn walk(&self, anchor: NodeId, mut visit: impl FnMut(NodeId, &[u32])) {
        let (mut stack, mut path) = (vec![(anchor, 0, None)], Vec::new());
        while let Some((node, depth, input)) = stack.pop() {
            path.truncate(depth);
            path.extend(input);
            visit(node, &path);
            let inputs = (0..self.graph[node].inputs.len()).rev();
            stack.extend(inputs.filter_map(|input| Some((self.child(node, input)?, path.len(), Some(input as u32)))));
        }
    }

    /// The anchors with their shapes: each statement in order and then the wires that it is first to use.
    fn shapes(&self) -> Vec<(NodeId, Hash)> {
        let (statements, _) = execution_order(self.graph);
        let pulled = self.graph.ids().filter(|id| self.is_anchor[id.index()] && !self.graph[*id].executed);
        let mut spare: Vec<NodeId> = pulled.collect();
        spare.sort_by_cached_key(|&anchor| self.shape(anchor, &mut Vec::new()));

        let (mut shapes, mut seen) = (Vec::new(), vec![false; self.graph.nodes.len()]);
        let mut stack: Vec<NodeId> = statements.into_iter().chain(spare).rev().collect();
        while let Some(anchor) = stack.pop() {
            if !std::mem::replace(&mut seen[anchor.index()], true) {
                shapes.push((anchor, self.shape(anchor, &mut stack)));
            }
        }
        shapes
    }

    /// The hash of an anchor's tree. The wires that it uses are added to `wires`.
    fn shape(&self, anchor: NodeId, wires: &mut Vec<NodeId>) -> Hash {
        let mut hash = Hash::EMPTY;
        self.walk(anchor, |id, _| {
            let node = &self.graph[id];
            hash = hash.and(kind_word(node));
            if let NodeKind::Text(parts) = &node.kind {
                hash = parts.iter().fold(hash, |hash, part| match part {
                    TextPart::Fixed { text, .. } => hash.and(text.as_str()),
                    TextPart::Hole { .. } => hash,
                });
            }
            for input in &node.inputs {
                hash = match &input.source {
                    Source::Missing => hash.and("_"),
                    Source::Constant(constant) => with_constant(hash, constant),
                    Source::Link(output) if !self.is_anchor[output.node.index()] => hash.and("("),
                    Source::Link(output) => {
                        wires.extend((!self.graph[output.node].executed).then_some(output.node));
                        hash.and("local")
                    }
                };
            }
        });
        hash
    }
}

fn with_constant(hash: Hash, constant: &Literal) -> Hash {
    match &constant.value {
        Constant::None => hash.and("none"),
        Constant::Bool(value) => hash.and([u8::from(*value)]),
        Constant::Int(value) => hash.and(value.to_le_bytes()),
        Constant::Float(value) => hash.and(value.to_le_bytes()),
        Constant::String(value) => hash.and(value.as_str()),
    }
}
