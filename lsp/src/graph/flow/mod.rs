//! One body, opened for drawing or editing.

mod fields;
mod fits;
mod ids;
mod picture;

pub use fields::{arguments, field, formula, is_removable, plain_value, signature_of, slot, spare_inputs};
pub use fits::{accepts, best_input, fits, verdict};
pub use ids::ids;
pub use picture::{layout, node_at, picture};
use rustc_hash::FxHashMap;
use versa_lang::check::query::Setting;
use versa_lang::check::{Body, Role, Scope};
use versa_lang::graph::{FlowGraph, Node, NodeId, NodeKind, Output, OutputId, use_counts};
use versa_lang::script::{Handler, Ident, ItemKind, MessagePattern, Name, Trigger};
use versa_lang::types::Type;

use super::Answer;
use super::desk::Doc;
use super::index::Part;
use super::requests::PinRef;

pub struct Sheet<'v> {
    pub part: Part<'v>,
    pub setting: Setting,
    /// The body, checked. Its nodes are those of the text, and also have the outputs in `offered`.
    pub body: Body,
    /// The results and message fields that the text doesn't bind. A link from one binds it.
    pub offered: Vec<OutputId>,
    pub ids: Vec<String>,
    by_id: FxHashMap<String, NodeId>,
    pub folded: Vec<NodeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pin {
    Start,
    Exit(usize),
    Input(usize),
    Output(u32),
}

/// A pin of a node.
pub type End = (NodeId, Pin);

impl Pin {
    pub fn id(self) -> String {
        match self {
            Pin::Start => "in".into(),
            Pin::Exit(index) => format!("x{index}"),
            Pin::Input(index) => format!("i{index}"),
            Pin::Output(index) => format!("o{index}"),
        }
    }

    fn all(node: &Node) -> impl Iterator<Item = Pin> + use<> {
        let start = (node.executed && !matches!(node.kind, NodeKind::Entry)).then_some(Pin::Start);
        let data = (0..node.inputs.len()).map(Pin::Input).chain((0..node.output_count() as u32).map(Pin::Output));
        start.into_iter().chain((0..node.exits.len()).map(Pin::Exit)).chain(data)
    }
}

pub fn output_first(one: End, other: End) -> (End, End) {
    if matches!(one.1, Pin::Exit(_) | Pin::Output(_)) { (one, other) } else { (other, one) }
}

pub fn ident(name: impl Into<Name>) -> Ident {
    Ident { name: name.into(), span: Default::default() }
}

/// The message whose fields a body's entry offers.
pub fn pattern<'v>(doc: &Doc<'_, 'v, '_>, part: &Part) -> Option<&'v MessagePattern> {
    match &doc.index[part.entry].item.kind {
        ItemKind::Handler(Handler { trigger: Trigger::Message(pattern), .. }) => Some(pattern),
        ItemKind::Transition(transition) if part.name != "after" => transition.on.as_ref(),
        _ => None,
    }
}

/// The nameless pulled nodes that feed `node` and nothing else, directly or not.
pub fn own_feeders(graph: &FlowGraph, uses: &[u32], node: NodeId) -> Vec<NodeId> {
    let (mut found, mut next) = (vec![node], 0);
    while let Some(&user) = found.get(next) {
        let sources = graph[user].inputs.iter().filter_map(|input| input.link()).map(|link| link.node);
        found.extend(sources.filter(|&it| it != node && is_own(graph, uses, it)));
        next += 1;
    }
    found.split_off(1)
}

/// Whether a node is written inside the one that it feeds.
pub fn is_own(graph: &FlowGraph, uses: &[u32], node: NodeId) -> bool {
    !graph[node].executed && graph[node].outputs.is_empty() && uses[node.index()] == 1
}

/// For each node, an input that it feeds.
pub fn users(graph: &FlowGraph) -> Vec<Option<(NodeId, usize)>> {
    let mut users = vec![None; graph.nodes.len()];
    for user in graph.ids().rev() {
        let links = graph[user].inputs.iter().enumerate().filter_map(|(at, input)| Some((at, input.link()?)));
        links.for_each(|(input, link)| users[link.node.index()] = Some((user, input)));
    }
    users
}

impl<'v> Sheet<'v> {
    pub fn at(doc: &mut Doc<'_, 'v, '_>, address: &str, folded: &[String]) -> Answer<Sheet<'v>> {
        let part = doc.index.part(address).ok_or_else(|| format!("this file has no flow graph `{address}`"))?;
        Ok(Sheet::of(doc, part, folded))
    }

    pub fn of(doc: &mut Doc<'_, 'v, '_>, part: Part<'v>, folded: &[String]) -> Sheet<'v> {
        let (file, session) = (doc.view.file, &mut *doc.view.session);
        let bodies = session.check_bodies(file);
        let checked = bodies.into_iter().find(|&id| std::sync::Arc::ptr_eq(&session.program()[id].graph, part.graph));
        // The checker passes over a declaration that stands where it can't.
        let unknown =
            Setting { scope: Scope::of_file(file), role: Role::Enter, parameters: Vec::new(), result: Type::ERROR };
        let mut setting = checked.map_or(unknown, |id| session.setting(id));

        let (mut graph, mut offered) = (FlowGraph::clone(part.graph), Vec::new());
        for node in part.graph.ids() {
            let message = match &graph[node].kind {
                NodeKind::Entry => pattern(doc, &part).map(|pattern| &pattern.message),
                NodeKind::WaitOn { message } => Some(&**message),
                _ => None,
            };
            let fields = message.and_then(|path| doc.symbol(path.span()).and_then(|symbol| doc.signature(symbol)));
            let results = match (fields, checked) {
                (Some(fields), _) => fields.parameters.into_iter().map(|it| (it.name, it.ty)).collect(),
                (None, Some(id)) => results(doc, &graph[node], doc.view.session.program()[id].typed.node(node).ty),
                _ => Vec::new(),
            };
            if node == graph.entry && !results.is_empty() {
                setting.parameters = results.iter().map(|result| result.1).collect();
            }
            offer(&mut graph.nodes[node.index()], results, |index| offered.push(OutputId { node, index }));
        }
        let ids = ids(part.graph);
        let by_id: FxHashMap<String, NodeId> = ids.iter().cloned().zip(graph.ids()).collect();
        let uses = use_counts(&graph);
        let can_fold = |&node: &NodeId| picture::can_fold(&graph, &uses, node);
        let folded = folded.iter().filter_map(|id| by_id.get(id).copied()).filter(can_fold).collect();
        let (body, _) = doc.view.session.try_body(setting.clone(), graph);
        Sheet { part, setting, body, offered, ids, by_id, folded }
    }

    pub fn graph(&self) -> &FlowGraph {
        &self.body.graph
    }

    /// Checks an edited copy of the graph.
    pub fn check(&self, doc: &mut Doc, graph: &FlowGraph) -> Body {
        doc.view.session.try_body(self.setting.clone(), graph.clone()).0
    }

    pub fn node(&self, id: &str) -> Answer<NodeId> {
        self.by_id.get(id).copied().ok_or_else(|| format!("this graph has no node `{id}`").into())
    }

    pub fn nodes(&self, ids: &[String]) -> Answer<Vec<NodeId>> {
        let mut nodes = ids.iter().map(|id| self.node(id)).collect::<Answer<Vec<_>>>()?;
        nodes.sort_unstable();
        nodes.dedup();
        Ok(nodes)
    }

    pub fn pin(&self, PinRef { node, pin }: &PinRef) -> Answer<End> {
        let node = self.node(node)?;
        let found = Pin::all(&self.graph()[node]).find(|it| it.id() == *pin);
        Ok((node, found.ok_or_else(|| format!("this node has no pin `{pin}`"))?))
    }

    pub fn pin_ref(&self, (node, pin): End) -> PinRef {
        PinRef { node: self.ids[node.index()].clone(), pin: pin.id() }
    }
}

/// What an executed call of type `ty` gives, if the text binds none of it.
fn results(doc: &Doc, node: &Node, ty: Type) -> Vec<(Name, Type)> {
    let is_call = node.kind.is_call() || matches!(node.kind, NodeKind::Custom(_));
    if !is_call || !node.executed || !node.outputs.is_empty() || ty == Type::ERROR {
        return Vec::new();
    }
    // The first result of a node with exits chooses among them.
    doc.types().results_of(ty).into_iter().skip(usize::from(node.kind.arm_count().is_some())).collect()
}

fn offer(node: &mut Node, results: Vec<(Name, Type)>, mut note: impl FnMut(u32)) {
    for (index, (name, _)) in results.into_iter().enumerate() {
        if index == node.outputs.len() {
            node.outputs.push(Output { name: None, changeable: false });
            if let NodeKind::Custom(custom) = &mut node.kind {
                custom.outputs.push(ident(name.clone()));
            }
        }
        if node.outputs[index].name.is_none() {
            node.outputs[index].name = Some(ident(name));
            note(index as u32);
        }
    }
}
