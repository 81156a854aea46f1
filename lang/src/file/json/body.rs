//! A body's links, between the pins that they are stored at in memory and the list that the file has.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, format_smolstr};

use super::node::ReadNode;
use crate::graph::{FlowGraph, Input, Mark, Node, NodeId, NodeKind, OutputId, Source};
use crate::script::{Comment, UnaryOp};

/// One flow graph.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "FlowGraph"))]
#[serde(deny_unknown_fields)]
pub struct Body {
    #[cfg_attr(test, schemars(with = "Vec<super::node::NodeRecord>"))]
    nodes: Vec<ReadNode>,
    /// Their order matters only among the links out of one execution pin.
    links: Vec<Link>,
    /// The comments that belong to no node.
    #[serde(default)]
    notes: Vec<Comment>,
    /// A hint: the lines of the text, in order. It never affects what the graph does.
    #[serde(default)]
    outline: Vec<SmolStr>,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Link {
    r#type: LinkType,
    from: LinkEnd,
    to: LinkEnd,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum LinkType {
    Exec,
    Data,
}

#[derive(Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct LinkEnd {
    node: SmolStr,
    pin: SmolStr,
}

/// For each node, the data links into it and then the execution links out of it.
pub fn links(graph: &FlowGraph) -> impl Iterator<Item = Link> {
    let end = |node, pin| LinkEnd { node: graph.file_id(node), pin };
    graph.ids().flat_map(move |id| {
        let node = &graph[id];
        let data = node.inputs.iter().enumerate().filter_map(move |(index, input)| {
            let output = input.link()?;
            let from = end(output.node, graph[output.node].output_pin(output.index as usize));
            Some(Link { r#type: LinkType::Data, from, to: end(id, node.input_pin(index)) })
        });
        let exits = node.exits.iter().enumerate();
        data.chain(exits.flat_map(move |(index, exit)| {
            exit.links.iter().map(move |&to| Link {
                r#type: LinkType::Exec,
                from: end(id, node.exit_pin(index)),
                to: end(to, Node::START_PIN.into()),
            })
        }))
    })
}

const PLAIN_MARKS: [(&str, Mark); 9] = [
    ("{", Mark::Open),
    ("}", Mark::Close),
    ("stop", Mark::Stop),
    ("sequence", Mark::Sequence),
    ("loose", Mark::Loose),
    ("outside", Mark::Outside),
    ("blank", Mark::Blank),
    ("note", Mark::Note),
    ("beside", Mark::NoteBeside),
];

pub fn mark_text(graph: &FlowGraph, mark: &Mark) -> SmolStr {
    let (word, subject) = match mark {
        Mark::Statement(node) => ("do", graph.file_id(*node)),
        Mark::ElseIf(node) => ("else", graph.file_id(*node)),
        Mark::Wire(node) => ("wire", graph.file_id(*node)),
        Mark::Bare(node) => ("bare", graph.file_id(*node)),
        Mark::Label(name) => ("label", name.clone()),
        Mark::Goto(name) => ("goto", name.clone()),
        Mark::Visit(name) => ("visit", name.clone()),
        _ => return PLAIN_MARKS.iter().find(|plain| plain.1 == *mark).map_or("", |plain| plain.0).into(),
    };
    format_smolstr!("{word} {subject}")
}

/// `None` for a mark that means nothing any more, such as one whose node is gone.
fn read_mark(text: &str, ids: &FxHashMap<&str, NodeId>) -> Option<Mark> {
    let node = |id| ids.get(id).copied();
    match text.split_once(' ') {
        Some(("do", id)) => node(id).map(Mark::Statement),
        Some(("else", id)) => node(id).map(Mark::ElseIf),
        Some(("wire", id)) => node(id).map(Mark::Wire),
        Some(("bare", id)) => node(id).map(Mark::Bare),
        Some(("label", name)) => Some(Mark::Label(name.into())),
        Some(("goto", name)) => Some(Mark::Goto(name.into())),
        Some(("visit", name)) => Some(Mark::Visit(name.into())),
        _ => PLAIN_MARKS.into_iter().find(|plain| plain.0 == text).map(|plain| plain.1),
    }
}

impl LinkEnd {
    /// The pin's index among `count` pins of its node. A numbered pin is found without trying them all.
    fn find(&self, what: &str, count: usize, name: impl Fn(usize) -> SmolStr) -> Result<usize, String> {
        let number = self.pin.trim_start_matches(char::is_alphabetic).parse::<u32>().unwrap_or(1).max(1) as usize;
        let candidates = [number - 1, number, 2 * number - 2, 2 * number - 1, 2, count.saturating_sub(1)];
        candidates.into_iter().find(|&index| index < count && name(index) == self.pin).ok_or_else(|| {
            let pins: Vec<String> = (0..count.min(8)).map(|index| format!("`{}`", name(index))).collect();
            let pins = if pins.is_empty() { "none".into() } else { pins.join(", ") };
            format!("a link names the pin `{}` of node `{}`, whose {what} are: {pins}", self.pin, self.node)
        })
    }
}

impl Link {
    fn connect(&self, nodes: &mut [Node], ids: &FxHashMap<&str, NodeId>) -> Result<(), String> {
        let id = |end: &LinkEnd| {
            ids.get(&*end.node)
                .copied()
                .ok_or_else(|| format!("a link names the node `{}`, which isn't there", end.node))
        };
        let (from, to) = (id(&self.from)?, id(&self.to)?);
        let (source, target) = (&nodes[from.index()], &nodes[to.index()]);
        if let LinkType::Exec = self.r#type {
            let can_start = target.executed && !matches!(target.kind, NodeKind::Entry);
            self.to.find("execution inputs", usize::from(can_start), |_| Node::START_PIN.into())?;
            let exit = self.from.find("exits", source.exits.len(), |index| source.exit_pin(index))?;
            nodes[from.index()].exits[exit].links.push(to);
            return Ok(());
        }
        // The entry's outputs are its declaration's, and are counted when that is known.
        let outputs = if matches!(source.kind, NodeKind::Entry) { u32::MAX as usize } else { source.output_count() };
        let index = self.from.find("outputs", outputs, |index| source.output_pin(index))? as u32;
        let input = self.to.find("inputs", target.inputs.len(), |index| target.input_pin(index))?;
        // A link takes the place of a constant, as it does in an editor.
        match std::mem::replace(
            &mut nodes[to.index()].inputs[input].source,
            Source::Link(OutputId { node: from, index }),
        ) {
            Source::Link(_) => Err(format!("two links lead into the pin `{}` of node `{}`", self.to.pin, self.to.node)),
            _ => Ok(()),
        }
    }
}

impl Body {
    pub fn into_graph(self) -> Result<FlowGraph, String> {
        let mut negated = Vec::new();
        let (mut file_ids, mut nodes) = (Vec::new(), Vec::with_capacity(self.nodes.len()));
        for read in self.nodes {
            negated.extend(read.negated.into_iter().map(|input| (nodes.len(), input)));
            file_ids.push(read.id);
            nodes.push(read.node);
        }
        let mut ids = FxHashMap::with_capacity_and_hasher(nodes.len(), Default::default());
        if let Some((id, _)) =
            file_ids.iter().zip(0..).find(|(id, index)| ids.insert(id.as_str(), NodeId(*index)).is_some())
        {
            return Err(format!("two nodes have the id `{id}`"));
        }
        self.links.iter().try_for_each(|link| link.connect(&mut nodes, &ids))?;
        let outline = self.outline.iter().filter_map(|text| read_mark(text, &ids)).collect();

        // A minus sign is an operator, so a negative constant is short for a node of its own.
        let mut new_ids = Vec::new();
        for (node, input) in negated {
            if nodes[node].inputs[input].link().is_none() {
                let mut id = format_smolstr!("{}.{}", file_ids[node], nodes[node].input_pin(input));
                while ids.contains_key(&*id) {
                    id = format_smolstr!("{id}'");
                }
                new_ids.push(id);
                let link = Source::Link(OutputId { node: NodeId(nodes.len() as u32), index: 0 });
                let constant = std::mem::replace(&mut nodes[node].inputs[input].source, link);
                nodes.push(Node::pulled(NodeKind::Unary(UnaryOp::Negate), vec![Input::new(constant)]));
            }
        }
        file_ids.extend(new_ids);
        Ok(FlowGraph { nodes, entry: NodeId(0), file_ids, notes: self.notes, outline })
    }
}
