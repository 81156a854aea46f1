//! Moves some of a body's nodes into a new function beside it, and calls that in their place.

use versa_lang::check::{Callee, Meaning};
use versa_lang::graph::{FlowGraph, Input, Mark, Node, NodeId, NodeKind, Output, OutputId, Source};
use versa_lang::print::print_body;
use versa_lang::script::Name;
use versa_lang::syntax::is_name;
use versa_lang::words;

use super::draft::reached;
use super::extract::with_formulas;
use super::store::raised;
use super::{Draft, marks};
use crate::graph::desk::Doc;
use crate::graph::edit::declarations::free_name;
use crate::graph::edit::members;
use crate::graph::edit::text::Declares;
use crate::graph::flow::{Sheet, ident};
use crate::graph::form::parameters_of;
use crate::graph::{Answer, Kind};

/// How the selected nodes meet the rest.
enum Piece {
    Value(NodeId),
    /// `ends` are the exits at which it is done, and `next` is what they all lead to.
    Chain {
        first: NodeId,
        ends: Vec<(NodeId, usize)>,
        next: Vec<NodeId>,
    },
}

fn piece(graph: &FlowGraph, is_inside: &[bool]) -> Answer<Piece> {
    let inside = || graph.ids().filter(|node| is_inside[node.index()]);
    let Some(lowest) = inside().find(|&node| graph[node].executed) else {
        let feeds = reached(graph, inside().flat_map(|node| graph[node].sources()), |_| None);
        let roots: Vec<NodeId> = inside().filter(|node| !feeds[node.index()]).collect();
        return if let [root] = roots[..] {
            Ok(Piece::Value(root))
        } else {
            Err("select one formula, or statements that follow each other".into())
        };
    };
    let outside = graph.ids().filter(|node| !is_inside[node.index()]);
    let mut entered = outside.flat_map(|node| graph[node].successors()).filter(|node| is_inside[node.index()]);
    let first = entered.next().unwrap_or(lowest);
    let is_run = reached(graph, [first], |node| graph[node].successors().filter(|next| is_inside[next.index()]));
    if entered.any(|other| other != first) || inside().any(|node| graph[node].executed && !is_run[node.index()]) {
        return Err("a function has one way in: select statements that follow each other".into());
    }
    // Control comes back from a loop's body, and from each link but the last.
    let open_exits = |node: NodeId| usize::from(graph[node].kind.is_loop())..graph[node].exits.len();
    let last_links =
        |node: NodeId| open_exits(node).filter_map(move |exit| graph[node].exits[exit].links.last().copied());
    let is_outermost = reached(graph, [first], |node| last_links(node).filter(|next| is_inside[next.index()]));
    let (mut ends, mut next) = (Vec::new(), None);
    for node in inside() {
        match graph[node].kind {
            NodeKind::Return | NodeKind::Request { .. } => {
                return Err(format!("`{}` would mean something else in a function", words::title(&graph[node])).into());
            }
            NodeKind::Break | NodeKind::Continue if is_outermost[node.index()] => {
                return Err(format!("`{}` needs its loop in the selection", words::title(&graph[node])).into());
            }
            _ => {}
        }
        for (exit, links) in graph[node].exits.iter().map(|exit| &exit.links).enumerate() {
            let stays = links.iter().filter(|link| is_inside[link.index()]).count();
            let is_end = stays == 0 && is_outermost[node.index()] && open_exits(node).contains(&exit);
            if if is_end { *next.get_or_insert(links) != links } else { stays < links.len() } {
                return Err("a function has one way out: select the whole of each branch and loop".into());
            }
            ends.extend(is_end.then_some((node, exit)));
        }
    }
    Ok(Piece::Chain { first, ends, next: next.map_or(Vec::new(), |links| links.to_vec()) })
}

/// The changeable locals that the nodes inside may change.
fn changed_locals(doc: &Doc, sheet: &Sheet, is_inside: &[bool]) -> Vec<OutputId> {
    let graph = sheet.graph();
    let places = graph.ids().filter(|node| is_inside[node.index()]).flat_map(|node| {
        let changes_first = match &sheet.body.typed.node(node).meaning {
            Meaning::Call(call) if let Callee::Native(id, _) = call.callee => {
                doc.view.session.schema().functions[id.0 as usize].changes_receiver()
            }
            _ => matches!(graph[node].kind, NodeKind::Set { .. }),
        };
        graph[node]
            .inputs
            .iter()
            .enumerate()
            .filter(move |(at, it)| it.by_ref || *at == 0 && changes_first)
            .map(|(_, it)| it)
    });
    let root = |input: &Input| {
        let mut path =
            std::iter::successors(input.link(), |link| graph[link.node].inputs.first()?.link()).take(graph.nodes.len());
        path.find(|link| graph[link.node].executed)
    };
    let declared = parameters_of(doc.index[sheet.part.entry].item).unwrap_or_default();
    let is_changeable = |local: &OutputId| match local.node == graph.entry {
        true => declared.get(local.index as usize).is_some_and(|parameter| parameter.by_ref),
        false => graph[local.node].outputs[local.index as usize].changeable,
    };
    places.filter_map(root).filter(is_changeable).collect()
}

/// The outputs that `readers` read from `sources`, each once, in the order of the text.
fn crossing(graph: &FlowGraph, readers: impl Fn(NodeId) -> bool, sources: impl Fn(NodeId) -> bool) -> Vec<OutputId> {
    let links = graph.ids().filter(|&node| readers(node)).flat_map(|node| &graph[node].inputs).filter_map(Input::link);
    let mut links: Vec<OutputId> = links.filter(|link| graph[link.node].executed && sources(link.node)).collect();
    links.sort_unstable_by_key(|link| (link.node, link.index));
    links.dedup();
    links
}

pub fn collapse(doc: &mut Doc, caller: &mut Draft, nodes: &[NodeId], name: Option<String>) -> Answer<()> {
    let (sheet, graph) = (caller.sheet, caller.sheet.graph());
    let parent = doc.index[sheet.part.entry].parent;
    let name = name.map(|name| name.trim().to_owned()).filter(|name| !name.is_empty());
    let name = name.unwrap_or_else(|| free_name(doc, parent, "new_function"));
    let in_scope = doc.view.session.names_in_scope(sheet.setting.scope);
    if !is_name(&name) || in_scope.iter().any(|other| other.name == name) {
        return Err(format!("`{name}` can't be this function's name: it is taken, or not one word").into());
    }
    // A box drawn around statements catches their neighbours' formulas too.
    let statements: Vec<NodeId> = nodes.iter().copied().filter(|&it| graph[it].executed && it != graph.entry).collect();
    let is_selected = with_formulas(sheet, if statements.is_empty() { nodes } else { &statements });
    let piece = piece(graph, &is_selected)?;
    // A wire is worked out anew at each use, so the function gets its own.
    let pulled = |node: NodeId| graph[node].sources().filter(|&source| !graph[source].executed);
    let is_inside = reached(graph, graph.ids().filter(|node| is_selected[node.index()]), pulled);
    let is_value = |node: NodeId| matches!(piece, Piece::Value(root) if root == node);
    let stays = reached(graph, graph.ids().filter(|&it| !is_inside[it.index()] || is_value(it)), |node| {
        pulled(node).filter(move |_| !is_value(node))
    });
    let parameters = crossing(graph, |node| is_inside[node.index()], |node| !is_inside[node.index()]);
    let results = match piece {
        Piece::Value(node) => vec![OutputId { node, index: 0 }],
        _ => crossing(graph, |node| stays[node.index()], |node| is_inside[node.index()]),
    };
    let changed = changed_locals(doc, sheet, &is_inside);

    let entry_output =
        |link| OutputId { node: graph.entry, index: parameters.iter().position(|it| *it == link).unwrap_or(0) as u32 };
    let mut function = Draft::extract(sheet, &is_inside, |_, link| Source::Link(entry_output(link)));
    function.taken.clear();
    let mut declare = |local: &OutputId| -> Answer<(Name, String)> {
        let name = words::output_name(graph, *local).unwrap_or("value");
        let ty = doc.view.session.spell_type(doc.view.file, sheet.body.output_type(*local));
        Ok((
            function.fresh(name),
            ty.ok_or_else(|| format!("the type of `{name}` isn't known: mend the errors first"))?,
        ))
    };
    let declared: Vec<(Name, String)> = parameters.iter().map(&mut declare).collect::<Answer<_>>()?;
    let returned: Vec<(Name, String)> = results.iter().map(&mut declare).collect::<Answer<_>>()?;
    function[graph.entry].outputs =
        declared.iter().map(|(name, _)| Output { name: Some(ident(name.clone())), changeable: false }).collect();
    function.finish_function(&piece, &results);

    let parameter = |((name, ty), local): (&(Name, String), _)| {
        format!("{}{name}: {ty}", if changed.contains(local) { "ref " } else { "" })
    };
    let list = declared.iter().zip(&parameters).map(parameter).collect::<Vec<_>>().join(", ");
    let head = match &returned[..] {
        [] => format!("fn {name}({list}) "),
        [(_, ty)] => format!("fn {name}({list}) -> {ty} "),
        _ => format!(
            "fn {name}({list}) -> ({}) ",
            returned.iter().map(|(name, ty)| format!("{name}: {ty}")).collect::<Vec<_>>().join(", ")
        ),
    };
    let width = 4 * doc.index[sheet.part.entry].path.len() - 4;
    let body = print_body(&raised(&function.compact().0, false).body, false, width, width + head.chars().count());
    caller.beside =
        members::insert(doc, parent, Kind::Function, &doc.indented(&(head + &body), "", width), Declares::New);

    let argument = |local: &OutputId| Input { by_ref: changed.contains(local), ..Input::new(Source::Link(*local)) };
    caller.call(
        &piece,
        Node::pulled(NodeKind::Call { function: ident(name) }, parameters.iter().map(argument).collect()),
        &results,
    );
    graph.ids().filter(|node| !stays[node.index()]).for_each(|node| caller.remove(node));
    Ok(())
}

impl Draft<'_> {
    /// Ends an extracted piece with a `return` of its results.
    fn finish_function(&mut self, piece: &Piece, results: &[OutputId]) {
        let entry = self.graph.entry;
        let ends = match piece {
            Piece::Value(root) => {
                (self[*root].outputs, self[*root].notes) = Default::default();
                vec![(entry, 0)]
            }
            Piece::Chain { first, ends, .. } => {
                self[entry].exits[0].links = [*first].into_iter().collect();
                ends.clone()
            }
        };
        if !results.is_empty() {
            let inputs = results.iter().map(|result| Input::new(Source::Link(*result))).collect();
            let end = self.add(Node::executed(NodeKind::Return, inputs, Vec::new()));
            self.graph.outline.push(Mark::Statement(end));
            ends.into_iter().for_each(|(node, exit)| self[node].exits[exit].links = [end].into_iter().collect());
        }
        self.unbind_offers();
    }

    /// Puts a pulled `call` in the place of a piece.
    fn call(&mut self, piece: &Piece, call: Node, results: &[OutputId]) {
        let (first, next) = match piece {
            Piece::Chain { first, next, .. } => (*first, next),
            &Piece::Value(root) => {
                (self[root].kind, self[root].inputs) = (call.kind, call.inputs);
                let inputs = self.graph.nodes.iter_mut().flat_map(|node| &mut node.inputs);
                inputs
                    .filter(|it| it.link().is_some_and(|it| it.node == root))
                    .for_each(|it| it.hint = Default::default());
                return self.created.push(root);
            }
        };
        let mut outputs: Vec<Output> =
            results.iter().map(|it| self[it.node].outputs[it.index as usize].clone()).collect();
        let changeable = outputs.iter().any(|output| output.changeable);
        outputs.iter_mut().for_each(|output| output.changeable = changeable);
        let mut statement = if changeable && outputs.len() == 1 {
            let value = Input::new(Source::Link(OutputId { node: self.add(call), index: 0 }));
            Node::executed(NodeKind::Local { ty: None }, vec![value], outputs)
        } else {
            Node::executed(call.kind, call.inputs, outputs)
        };
        statement.exits[0].links = next.iter().copied().collect();
        statement.position = self[first].position;
        statement.notes.edit().blank_before = self[first].notes.blank_before();
        let node = self.add(statement);
        self.redirect(first, &[node]);
        for input in self.graph.nodes.iter_mut().flat_map(|node| &mut node.inputs) {
            if let Some(index) = results.iter().position(|result| input.link() == Some(*result)) {
                input.source = Source::Link(OutputId { node, index: index as u32 });
            }
        }
        marks::place_of(&self.graph, first)
            .into_iter()
            .for_each(|at| self.graph.outline.insert(at, Mark::Statement(node)));
        self.created.push(node);
    }
}
