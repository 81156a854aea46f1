//! Which pins can be linked. Types are left to the checker, which is shown the one node with the link in place.

use rustc_hash::FxHashMap;
use versa_lang::check::query::Setting;
use versa_lang::check::{Body, Meaning};
use versa_lang::diagnostic::{Code, Diagnostic};
use versa_lang::graph::{FlowGraph, Input, Node, NodeId, NodeKind, Output, OutputId, Source};
use versa_lang::script::BinaryOp;
use versa_lang::types::{Grade, Type};

use super::fields::grade;
use super::picture::{input_end, layout, output_end};
use super::{End, Pin, Sheet, output_first, slot};
use crate::graph::answers::Fit;
use crate::graph::desk::Doc;

/// The conversion on a link that can be made, or else why it can't.
pub type Verdict = Result<Option<Grade>, String>;

pub fn fits(doc: &mut Doc, sheet: &Sheet, dragged: End) -> Vec<Fit> {
    let view = layout(doc, sheet, &sheet.body);
    let ends = view.nodes.iter().flat_map(|node| {
        let inputs = (0..node.inputs.len()).map(|pin| input_end(node, pin));
        inputs.chain((0..node.outputs.len()).map(|pin| output_end(node, pin)))
    });
    let mut judge = Judge::new(sheet, dragged);
    let fit = |other: End| {
        let verdict = judge.verdict(doc, other);
        Fit { pin: sheet.pin_ref(other), conversion: verdict.clone().ok().flatten(), refused: verdict.err() }
    };
    ends.filter(|&other| other != dragged).map(fit).collect()
}

pub fn verdict(doc: &mut Doc, sheet: &Sheet, one: End, other: End) -> Verdict {
    Judge::new(sheet, one).verdict(doc, other)
}

struct Judge<'j> {
    sheet: &'j Sheet<'j>,
    dragged: End,
    /// The nodes with which a link from the dragged pin would close a forbidden cycle.
    closes_cycle: Vec<bool>,
    by_type: FxHashMap<(NodeId, usize, Type), Verdict>,
}

/// The nodes that the edges lead to from `starts`, with those.
fn reach(count: usize, edges: impl Iterator<Item = (NodeId, NodeId)>, starts: &[NodeId]) -> Vec<bool> {
    let (mut next, mut seen, mut pending) = (vec![Vec::new(); count], vec![false; count], starts.to_vec());
    edges.for_each(|(from, to)| next[from.index()].push(to));
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut seen[node.index()], true) {
            pending.extend(&next[node.index()]);
        }
    }
    seen
}

fn cycle_closers(graph: &FlowGraph, (node, pin): End) -> Vec<bool> {
    let data = graph.ids().flat_map(|to| graph[to].inputs.iter().filter_map(Input::link).map(move |it| (it.node, to)));
    let data = data.filter(|&(from, to)| !graph[from].executed && !graph[to].executed);
    let flow =
        graph.ids().flat_map(|from| graph[from].exits.iter().flat_map(|it| &it.links).map(move |&to| (from, to)));
    let (count, flip) = (graph.nodes.len(), |(from, to)| (to, from));
    let body = |id: NodeId| if graph[id].kind.is_loop() { &graph[id].exits[0].links[..] } else { &[] };
    match pin {
        Pin::Input(_) => reach(count, data, &[node]),
        Pin::Output(_) => reach(count, data.map(flip), &[node]),
        Pin::Start => reach(count, flow, body(node)),
        Pin::Exit(_) => {
            let leads_here = reach(count, flow.map(flip), &[node]);
            graph.ids().map(|id| body(id).iter().any(|first| leads_here[first.index()])).collect()
        }
    }
}

impl<'j> Judge<'j> {
    fn new(sheet: &'j Sheet<'j>, dragged: End) -> Judge<'j> {
        Judge { sheet, dragged, closes_cycle: cycle_closers(sheet.graph(), dragged), by_type: FxHashMap::default() }
    }

    fn verdict(&mut self, doc: &mut Doc, other: End) -> Verdict {
        let (sheet, closes_cycle) = (self.sheet, self.closes_cycle[other.0.index()]);
        let (from, to) = output_first(self.dragged, other);
        let refusal = match (from.1, to.1) {
            (Pin::Start | Pin::Input(_), _) => "both of these pins are inputs",
            (_, Pin::Exit(_) | Pin::Output(_)) => "both of these pins are outputs",
            (Pin::Exit(_), Pin::Input(_)) | (Pin::Output(_), Pin::Start) => "an execution pin links only to another",
            _ if from.0 == to.0 => "both of these pins are on one node",
            (Pin::Exit(_), _) if closes_cycle => {
                "a loop can't be entered from its own body, which goes round by itself"
            }
            (Pin::Exit(_), _) => return Ok(None),
            _ if closes_cycle => "this value would be computed from itself",
            (Pin::Output(index), Pin::Input(input)) => {
                let output = OutputId { node: from.0, index };
                if needs_place(&sheet.graph()[to.0], input) && !may_be_place(sheet.graph(), output) {
                    return Err("this pin takes a variable, or a part of one".into());
                }
                let ty = sheet.body.output_type(output);
                let probe = || accepts(doc, sheet, &sheet.body, (to.0, input), ty).map(|probe| probe.grade);
                return self.by_type.entry((to.0, input, ty)).or_insert_with(probe).clone();
            }
        };
        Err(refusal.into())
    }
}

fn needs_place(node: &Node, input: usize) -> bool {
    node.inputs[input].by_ref || input == 0 && matches!(node.kind, NodeKind::Set { .. })
}

fn may_be_place(graph: &FlowGraph, output: OutputId) -> bool {
    match graph[output.node].kind {
        NodeKind::Name(_) | NodeKind::Field { .. } | NodeKind::Index | NodeKind::Entry => true,
        _ => graph[output.node].outputs.get(output.index as usize).is_some_and(|local| local.changeable),
    }
}

/// How a node takes a value at one input.
pub struct Probe {
    pub grade: Option<Grade>,
    /// False if the node has a fault that keeps the checker from looking at the input.
    pub is_certain: bool,
    /// The type that the node then gives.
    pub result: Type,
}

/// Whether an input of a checked body takes a value of `ty`. Constants beside it may give way, as they would next.
pub fn accepts(
    doc: &mut Doc,
    sheet: &Sheet,
    body: &Body,
    (id, input): (NodeId, usize),
    ty: Type,
) -> Result<Probe, String> {
    let node = &body.graph[id];
    let follows_operands = match node.kind {
        NodeKind::Binary(op) => !matches!(op, BinaryOp::In | BinaryOp::OrElse),
        _ => matches!(node.kind, NodeKind::Call { .. }),
    };
    let mut first_refusal = None;
    for others in [None, Some(ty), Some(Type::FLOAT)].into_iter().take(if follows_operands { 3 } else { 1 }) {
        let arriving = |index: usize| match node.inputs[index].source {
            _ if index == input => Some(ty),
            Source::Link(link) if matches!(body.typed.node(link.node).meaning, Meaning::Namespace(_)) => None,
            Source::Link(link) if body.output_type(link) != Type::ERROR => Some(body.output_type(link)),
            Source::Constant(_) => others,
            _ if matches!(node.kind, NodeKind::Binary(_)) => others.or(Some(Type::ERROR)),
            _ => others.or_else(|| Some(slot(doc, body, id, index))),
        };
        let arriving: Vec<Option<Type>> = (0..node.inputs.len()).map(arriving).collect();
        if follows_operands && others.is_none() && arriving.contains(&Some(Type::ERROR)) {
            continue;
        }
        match probe(doc, sheet, &body.graph, (id, input), &arriving) {
            Ok(probe) => return Ok(probe),
            Err(refusal) => _ = first_refusal.get_or_insert(refusal),
        }
    }
    Err(first_refusal.unwrap_or_default())
}

/// Checks a graph of one node, whose inputs get these types from the entry, or else keep what they have.
fn probe(
    doc: &mut Doc,
    sheet: &Sheet,
    graph: &FlowGraph,
    (id, input): (NodeId, usize),
    arriving: &[Option<Type>],
) -> Result<Probe, String> {
    let output = |changeable| Output { name: None, changeable };
    let mut nodes = vec![Node::executed(NodeKind::Entry, Vec::new(), vec![output(false); arriving.len()])];
    let (mut node, mut last) = (graph[id].clone(), 0);
    node.exits.iter_mut().for_each(|exit| exit.links.clear());
    let add = |nodes: &mut Vec<Node>, last: &mut usize, node: Node| {
        let id = NodeId(nodes.len() as u32);
        if node.executed {
            nodes[std::mem::replace(last, id.index())].exits[0].links.push(id);
        }
        nodes.push(node);
        OutputId { node: id, index: 0 }
    };
    for (index, ty) in arriving.iter().enumerate() {
        let mut source = Source::Link(OutputId { node: NodeId(0), index: index as u32 });
        if ty.is_none() {
            source = node.inputs[index].source.clone();
            // A name that is no value is a path of a few nodes.
            let path = std::iter::successors(node.inputs[index].link(), |it| graph[it.node].inputs.first()?.link());
            for link in path.collect::<Vec<_>>().into_iter().rev() {
                let inputs = graph[link.node].inputs.iter().map(|_| Input::new(source.clone())).collect();
                source = Source::Link(add(&mut nodes, &mut last, Node::pulled(graph[link.node].kind.clone(), inputs)));
            }
        } else if needs_place(&node, index) {
            let local = Node::executed(NodeKind::Local { ty: None }, vec![Input::new(source)], vec![output(true)]);
            source = Source::Link(add(&mut nodes, &mut last, local));
        }
        node.inputs[index].source = source;
    }
    let id = add(&mut nodes, &mut last, node).node;
    let graph = FlowGraph { nodes, entry: NodeId(0), file_ids: Vec::new(), notes: Vec::new(), outline: Vec::new() };
    let parameters = arriving.iter().map(|ty| ty.unwrap_or(Type::ERROR)).collect();
    let (body, faults) = doc.view.session.try_body(Setting { parameters, ..sheet.setting.clone() }, graph);

    let place = |fault: &Diagnostic| fault.location.node.as_ref().filter(|at| at.node == id).map(|at| at.input);
    let (on_node, on_input) = (
        |fault: &Diagnostic| place(fault) == Some(None),
        |fault: &Diagnostic| place(fault) == Some(Some(input as u32)),
    );
    let refusal = faults.iter().find(|fault| match fault.code {
        Code::NoConversion | Code::WrongOperands => on_node(fault) || on_input(fault),
        Code::UnknownMember => on_node(fault) && input == 0,
        Code::InvalidMatch | Code::InvalidRef | Code::WrongKind => on_input(fault),
        _ => false,
    });
    if let Some(fault) = refusal {
        return Err(fault.message.clone());
    }
    let (link, loses) =
        (body.typed.input(id, input), faults.iter().any(|it| it.code == Code::LossyConversion && on_node(it)));
    let grade = if loses { Some(Grade::Lossy) } else { grade(doc, link) };
    Ok(Probe { grade, is_certain: link.to != Type::ERROR, result: body.typed.node(id).ty })
}

/// The free input of a new node that takes a value of `ty` best. A `_` inside its formulas comes before its constants.
pub fn best_input(
    doc: &mut Doc,
    sheet: &Sheet,
    body: &Body,
    root: NodeId,
    ty: Type,
) -> Result<((NodeId, usize), Probe), String> {
    let (mut pending, mut id) = (vec![root], root);
    while let Some(next) = pending.pop() {
        let inputs = &body.graph[next].inputs;
        if inputs.iter().any(|input| matches!(input.source, Source::Missing)) {
            id = next;
            break;
        }
        let sources = inputs.iter().rev().filter_map(Input::link).map(|link| link.node);
        pending.extend(sources.filter(|&it| !body.graph[it].executed && body.graph[it].outputs.is_empty()));
    }
    let node = &body.graph[id];
    let mut inputs: Vec<usize> = (0..node.inputs.len()).filter(|&it| node.inputs[it].link().is_none()).collect();
    if matches!(node.kind, NodeKind::ForRange { .. } | NodeKind::During) {
        inputs.reverse();
    }
    let (mut fitting, mut refusal) = (Vec::new(), None);
    for input in inputs {
        match accepts(doc, sheet, body, (id, input), ty) {
            Ok(probe) => fitting.push((input, probe)),
            Err(reason) => _ = refusal.get_or_insert(reason),
        }
    }
    let has_constant = |input: usize| matches!(node.inputs[input].source, Source::Constant(_));
    let best = fitting.into_iter().min_by_key(|(input, probe)| (!probe.is_certain, probe.grade, has_constant(*input)));
    best.map(|(input, probe)| ((id, input), probe))
        .ok_or_else(|| refusal.unwrap_or("this node has no free input".into()))
}
