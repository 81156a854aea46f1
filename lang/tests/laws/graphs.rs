//! Random graphs, built node by node as an editor would, with no regard for what text can say.

use fastrand::Rng;
use versa_lang::graph::*;
use versa_lang::script::*;
use versa_lang::syntax::literal;

/// Few enough to clash, and some of them words of the grammar.
const NAMES: &[&str] = &["a", "b", "x", "value", "frame", "all", "until", "label", "step_1"];
const LITERALS: &[&str] = &["0", "0b11", "1.5", "true", "none", "\"s\"", "\"{{\\u{7}\""];
const COMMENTS: &[&str] = &["// line", "/// doc", "/* block */", "/* two\n lines */"];

fn ident(rng: &mut Rng) -> Ident {
    Ident { name: (*rng.choice(NAMES).unwrap()).into(), span: Default::default() }
}

fn comments(rng: &mut Rng) -> Vec<Comment> {
    let count = rng.usize(..3);
    let comment =
        |_| Comment { text: (*rng.choice(COMMENTS).unwrap()).into(), own_line: rng.bool(), blank_after: rng.bool() };
    (0..count).map(comment).collect()
}

fn notes(rng: &mut Rng) -> Notes {
    let mut notes = Notes::default();
    if rng.u8(..12) == 0 {
        *notes.edit() = NoteSet { blank_before: rng.bool(), before: comments(rng), after: comments(rng) };
    }
    notes
}

/// A kind, and how many inputs and outputs it has.
fn executed_kind(rng: &mut Rng) -> (NodeKind, usize, usize) {
    use NodeKind::*;
    let (some, path) = (rng.usize(..3), Box::new(Path([ident(rng)].into())));
    match rng.u8(..26) {
        0 => (Local { ty: None }, 1, 1),
        1 => (Local { ty: Some(type_name()) }, some.min(1), 1),
        2 => (Set { op: rng.bool().then_some(BinaryOp::Add) }, 2, 0),
        3..=5 => (If, 1, 0),
        6 => (IfLet, 1, 1),
        7 => (Match { arms: vec![2; some], has_else: rng.bool() }, 1 + 2 * some, 0),
        8 => (ForRange { inclusive: rng.bool() }, 2, 1),
        9 => (ForEach, 1, some.max(1)),
        10 => (rng.choice([While, DoWhile]).unwrap(), 1, 0),
        11 => (During, 2, 1),
        12 => (rng.choice([Break, Continue, WaitFrame]).unwrap(), 0, 0),
        13 => (Return, some, 0),
        14 | 15 => (Pass, 0, 0),
        16 => (rng.choice([Wait { real: false }, Wait { real: true }, WaitUntil]).unwrap(), 1, 0),
        17 => (WaitOn { message: path }, 0, some),
        18 => (
            Send { message: path, to: rng.choice([Receiver::Own, Receiver::Target, Receiver::All]).unwrap() },
            some + 1,
            0,
        ),
        19 => (Request { target: Box::new(Target { state: *path, history: History::Deep }) }, 0, 0),
        20 => {
            let exits = (0..rng.usize(..3)).map(|_| ident(rng)).collect();
            (
                Custom(Box::new(CustomNode { kind: "a \"kind\"".into(), outputs: vec![ident(rng); some], exits })),
                some,
                some,
            )
        }
        _ => {
            let (kind, inputs) = call_kind(rng);
            (kind, inputs, some)
        }
    }
}

fn call_kind(rng: &mut Rng) -> (NodeKind, usize) {
    let (name, some) = (ident(rng), rng.usize(..3));
    match rng.u8(..4) {
        0 => (NodeKind::Method { method: name, optional: rng.bool() }, some + 1),
        1 => (NodeKind::Spawn { machine: Box::new(Path([name].into())), on: rng.bool() }, some + 1),
        _ => (NodeKind::Call { function: name }, some),
    }
}

fn type_name() -> Box<TypeName> {
    serde_json::from_str("\"{int: [weak Mesh]}?\"").unwrap()
}

fn pulled_kind(rng: &mut Rng) -> (NodeKind, usize) {
    use NodeKind::*;
    let some = rng.usize(..3);
    match rng.u8(..18) {
        0..=2 => (Name(ident(rng).name), 0),
        3 => (This, 0),
        4 => (Field { field: ident(rng), optional: rng.bool() }, 1),
        5 => (Index, 2),
        6 => (Unary(rng.choice(UnaryOp::ALL).unwrap()), 1),
        7..=9 => (Binary(rng.choice(BinaryOp::ALL).unwrap()), 2),
        10 => (rng.choice([Cast { ty: type_name(), optional: some == 0 }, Is { ty: type_name() }]).unwrap(), 1),
        11 => (Select, 3),
        12 => (List, some),
        13 => (Map, 2 * some),
        14 => {
            let parts = [TextPart::Hole { decimals: None }, TextPart::Fixed { text: "}\"".into(), spelling: None }];
            (Text(parts.into_iter().cycle().take(2 * some + 1).collect()), some + 1)
        }
        15 => (Relay { ty: rng.bool().then(type_name) }, 1),
        _ => call_kind(rng),
    }
}

fn node(rng: &mut Rng) -> Node {
    let inputs = |count| vec![Input::new(Source::Missing); count];
    let mut node = if rng.bool() {
        let (kind, input_count, output_count) = executed_kind(rng);
        let changeable = (kind.is_call() || matches!(kind, NodeKind::Local { .. })) && rng.bool();
        let outputs = (0..output_count).map(|_| Output { name: rng.bool().then(|| ident(rng)), changeable }).collect();
        Node::executed(kind, inputs(input_count), outputs)
    } else {
        let (kind, input_count) = pulled_kind(rng);
        let name = (rng.u8(..8) == 0).then(|| Output { name: Some(ident(rng)), changeable: false });
        Node { outputs: name.into_iter().collect(), ..Node::pulled(kind, inputs(input_count)) }
    };
    node.notes = notes(rng);
    node.exits.iter_mut().for_each(|exit| exit.notes = notes(rng));
    for input in &mut node.inputs {
        input.notes = notes(rng);
        if matches!(node.kind, NodeKind::Call { .. } | NodeKind::Custom(_)) {
            (input.name, input.by_ref) = (rng.bool().then(|| Box::new(ident(rng))), rng.u8(..4) == 0);
        }
    }
    node
}

fn source(rng: &mut Rng, graph: &FlowGraph) -> Source {
    let node = rng.choice(graph.ids().collect::<Vec<_>>()).unwrap();
    let has_name = |index: &usize| node != graph.entry || graph[node].outputs[*index].name.is_some();
    match rng.choice(0..graph[node].output_count()).filter(has_name) {
        Some(index) if rng.u8(..4) > 0 => Source::Link(OutputId { node, index: index as u32 }),
        _ if rng.u8(..5) == 0 => Source::Missing,
        _ => Source::Constant(literal::parse(rng.choice(LITERALS).unwrap()).unwrap()),
    }
}

/// Gives some of a node's pins new links.
fn rewire(rng: &mut Rng, graph: &mut FlowGraph, id: usize, percent: u8) {
    let targets: Vec<NodeId> = graph.ids().filter(|&to| graph[to].executed && to != graph.entry).collect();
    for input in 0..graph.nodes[id].inputs.len() {
        if rng.u8(..100) < percent {
            graph.nodes[id].inputs[input].source = source(rng, graph);
        }
    }
    for exit in &mut graph.nodes[id].exits {
        if rng.u8(..100) < percent {
            let count = rng.choice([0, 0, 1, 1, 1, 1, 1, 1, 2, 3]).unwrap();
            exit.links = (0..count).filter_map(|_| rng.choice(&targets).copied()).collect();
        }
    }
}

/// A body with an entry node like `entry`, and its nodes in no order.
pub fn generate(rng: &mut Rng, entry: &Node) -> FlowGraph {
    let count = rng.choice([2, 5, 12, 40]).unwrap();
    let mut nodes: Vec<Node> = (0..rng.usize(..=count)).map(|_| node(rng)).collect();
    let place = rng.usize(..=nodes.len());
    nodes.insert(place, Node { notes: notes(rng), ..entry.clone() });
    let mut file_ids: Vec<Name> = (0..nodes.len()).map(|id| format!("id {id}").into()).collect();
    rng.shuffle(&mut file_ids);
    let mut graph =
        FlowGraph { nodes, entry: NodeId(place as u32), file_ids, notes: comments(rng), outline: Vec::new() };
    (0..graph.nodes.len()).for_each(|id| rewire(rng, &mut graph, id, 100));
    graph
}

/// Makes a few edits, and leaves the hints as they were, or spoils them.
pub fn edit(rng: &mut Rng, mut graph: FlowGraph) -> FlowGraph {
    for _ in 0..rng.usize(..3) {
        let (id, marks) = (rng.usize(..graph.nodes.len()), graph.outline.len());
        match rng.u8(..8) {
            0 => graph.nodes.push(node(rng)),
            1 => graph.nodes[id].notes = notes(rng),
            2 if marks > 0 => graph.outline.swap(rng.usize(..marks), rng.usize(..marks)),
            3 if marks > 0 => drop(graph.outline.remove(rng.usize(..marks))),
            4 => graph.nodes[id].outputs.iter_mut().for_each(|output| output.name = rng.bool().then(|| ident(rng))),
            _ => rewire(rng, &mut graph, id, 50),
        }
        if id == graph.entry.index() {
            // Its outputs are the declaration's, which these edits don't follow.
            graph.nodes[id].outputs.iter_mut().for_each(|output| output.name = None);
        }
    }
    graph
}
