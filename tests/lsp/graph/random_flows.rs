//! Random flow edits through the server. Each is also made, the plain way, on the graph of the text before it, and
//! the text after it must hold that graph.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Arc;

use fastrand::Rng;
use serde_json::{Value, json};
use versa_lang::graph::{FlowGraph, Input, Node, NodeId, NodeKind, OutputId, Source};
use versa_lang::script::Position;
use versa_lang::source::FileId;
use versa_lang::text::read_text;
use versa_lang::words;

use super::{Canvas, seeds, untidy};
use crate::client::offset;
use crate::editor::{items, string};
use crate::support;

const STATEMENTS: &[&str] =
    &["print(\"new\")", "if _ {}", "for _ in 0..3 {}", "while false {}", "var _ = 1 + 2", "return", "wait 1"];
const FORMULAS: &[&str] = &["7", "-1.5", "\"a {1}\"", "(2^3+PI+1)*2", "not _", "max(1, 2)", "[1, 2].len()"];

fn bodies(text: &str) -> Vec<Arc<FlowGraph>> {
    let ((script, faults), mut bodies) = (read_text(text, FileId::default()), Vec::new());
    assert!(faults.is_empty(), "{}\n{text}", faults[0].message);
    script.map_bodies(|graph, _| bodies.push(graph));
    bodies
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// What feeds an input, with wires written out, and a statement known by its colour.
fn value(graph: &FlowGraph, input: &Input, colours: &[u64]) -> u64 {
    let source = match &input.source {
        Source::Link(link) if graph[link.node].executed => hash((colours[link.node.index()], link.index)),
        Source::Link(link) if matches!(graph[link.node].kind, NodeKind::Relay { ty: None }) => {
            return value(
                graph,
                &Input { source: graph[link.node].inputs[0].source.clone(), ..input.clone() },
                colours,
            );
        }
        Source::Link(link) => operation(graph, &graph[link.node], colours),
        other => hash(json!(other).to_string()),
    };
    hash((source, input.name.as_ref().map(|it| &it.name), input.by_ref))
}

/// A `let` of a call counts as that call.
fn operation(graph: &FlowGraph, node: &Node, colours: &[u64]) -> u64 {
    let held = node
        .inputs
        .first()
        .and_then(Input::link)
        .map(|link| &graph[link.node])
        .filter(|it| !it.executed && it.kind.is_call());
    match held.filter(|_| words::title(node) == "let" || matches!(node.kind, NodeKind::Relay { ty: None })) {
        Some(call) => operation(graph, call, colours),
        None => hash((words::title(node), node.inputs.iter().map(|it| value(graph, it, colours)).collect::<Vec<_>>())),
    }
}

/// A colour for each statement, refined by those of its neighbours, so that ids and the names of locals don't count.
fn shape(graph: &FlowGraph, gone: Option<NodeId>) -> Vec<u64> {
    let statements: Vec<NodeId> = graph.ids().filter(|&id| graph[id].executed && Some(id) != gone).collect();
    let mut colours = vec![0; graph.nodes.len()];
    for _ in 0..6 {
        let before = colours.clone();
        for &id in &statements {
            let exits: Vec<Vec<u64>> =
                graph[id].exits.iter().map(|it| it.links.iter().map(|to| before[to.index()]).collect()).collect();
            let comments: Vec<_> = words::comments(&graph[id].notes).map(|it| &it.text).collect();
            colours[id.index()] = hash((operation(graph, &graph[id], &before), exits, comments));
        }
    }
    let mut colours: Vec<u64> = statements.iter().map(|id| colours[id.index()]).collect();
    colours.sort_unstable();
    colours
}

/// Adds the nodes of a statement, and gives its own.
fn append(graph: &mut FlowGraph, statement: &str) -> NodeId {
    let (new, shift) = (bodies(&format!("fn f() {{ {statement} }}")).remove(0), graph.nodes.len() as u32 - 1);
    for mut node in new.nodes[1..].iter().cloned() {
        for input in &mut node.inputs {
            input.source = input
                .link()
                .map_or(input.source.clone(), |it| Source::Link(OutputId { node: NodeId(it.node.0 + shift), ..it }));
        }
        graph.nodes.push(node);
    }
    NodeId(graph.nodes.len() as u32 - 1)
}

fn formula(graph: &mut FlowGraph, text: &str) -> Source {
    append(graph, &format!("return {text}"));
    graph.nodes.pop().unwrap().inputs.remove(0).source
}

struct Round<'r> {
    canvas: &'r mut Canvas,
    random: &'r mut Rng,
    /// The graph that is asked for.
    graph: FlowGraph,
    gone: Option<NodeId>,
    is_modelled: bool,
}

impl Round<'_> {
    /// The node that a box shows, by its text.
    fn node(&self, id: &Value) -> NodeId {
        let (shown, text) =
            (self.canvas.list("nodes").iter().find(|node| node["id"] == *id).unwrap(), &self.canvas.editor.text);
        let [start, end] = ["start", "end"].map(|it| offset(text, &shown["range"][it]) as u32);
        let is_shown = |&id: &NodeId| {
            let node = &self.graph[id];
            let has_role = node.executed == (shown["inputs"][0]["id"] == "in")
                && matches!(node.kind, NodeKind::Relay { .. }) == (shown["title"] == "wire");
            id != self.graph.entry && has_role && start <= node.span.start && node.span.end == end
        };
        if shown["entry"] == true { self.graph.entry } else { self.graph.ids().rfind(is_shown).unwrap() }
    }

    fn end(&self, pin: &Value) -> (NodeId, usize) {
        (self.node(&pin["node"]), string(&pin["pin"])[1..].parse().unwrap_or(0))
    }

    /// A pin whose id starts with the letter.
    fn pin(&mut self, letter: char) -> Option<Value> {
        let pins = self.canvas.list("nodes").iter().flat_map(|node| {
            let pins = items(&node["inputs"]).iter().chain(items(&node["outputs"]));
            pins.filter(|pin| string(&pin["id"]).starts_with(letter) && pin["id"] != "in")
                .map(|pin| json!({ "node": node["id"], "pin": pin["id"] }))
        });
        self.random.choice(pins.collect::<Vec<_>>())
    }

    fn any_node(&mut self) -> Option<(Value, NodeId)> {
        let id = self.random.choice(self.canvas.list("nodes")).filter(|node| node["entry"] == false)?["id"].clone();
        Some((id.clone(), self.node(&id)))
    }

    /// Makes an edit on the graph, and gives it as a request.
    fn edit(&mut self) -> Option<Value> {
        let (statement, text) = (*self.random.choice(STATEMENTS)?, *self.random.choice(FORMULAS)?);
        let at = self.random.bool().then(|| json!({ "x": self.random.i32(-50..900), "y": self.random.i32(0..500) }));
        Some(match self.random.u8(..16) {
            0 | 1 => {
                let (pin, new) = (self.pin('x')?, append(&mut self.graph, statement));
                let (node, exit) = self.end(&pin);
                let next = std::mem::replace(
                    &mut self.graph.nodes[node.index()].exits[exit].links,
                    [new].into_iter().collect(),
                );
                let new = &mut self.graph.nodes[new.index()];
                new.exits.iter_mut().skip(usize::from(new.kind.is_loop())).for_each(|exit| exit.links = next.clone());
                json!({ "op": "addNode", "text": statement, "pin": pin, "at": at })
            }
            2 if self.random.bool() => json!({ "op": "addNode", "text": format!("({text})"), "at": at }),
            2 => {
                append(&mut self.graph, statement);
                json!({ "op": "addNode", "text": statement, "at": at })
            }
            3 => {
                let pin = self.pin('i')?;
                let (node, input) = self.end(&pin);
                self.graph.nodes[node.index()].inputs[input].source = formula(&mut self.graph, text);
                json!({ "op": if self.random.bool() { "setInput" } else { "addNode" }, "text": text, "pin": pin })
            }
            4..=7 => self.link()?,
            8 => {
                let link = self.random.choice(self.canvas.list("links"))?.clone();
                let ((from, exit), (to, input)) = (self.end(&link["from"]), self.end(&link["to"]));
                match string(&link["kind"]) {
                    "exec" => self.graph.nodes[from.index()].exits[exit].links.retain(|it| *it != to),
                    _ => self.graph.nodes[to.index()].inputs[input].source = Source::Missing,
                }
                json!({ "op": "unlink", "links": [{ "from": link["from"], "to": link["to"] }] })
            }
            9 => self.delete()?,
            10 => {
                let (id, node) = self.any_node()?;
                let notes = self.graph.nodes[node.index()].notes.edit();
                (notes.before, notes.after) =
                    (vec![serde_json::from_value(json!({ "text": "// Why." })).unwrap()], Vec::new());
                json!({ "op": "comment", "node": id, "text": "Why." })
            }
            11 => {
                let (id, node) = self.any_node().filter(|(_, node)| !self.graph[*node].executed)?;
                let value = Input::new(formula(&mut self.graph, text));
                let root = value.link().map(|link| self.graph[link.node].clone());
                let node = &mut self.graph.nodes[node.index()];
                (node.kind, node.inputs) = match (&node.kind, root) {
                    (NodeKind::Relay { .. }, _) => (node.kind.clone(), vec![value]),
                    (_, Some(root)) => (root.kind, root.inputs),
                    _ => (NodeKind::Relay { ty: None }, vec![value]),
                };
                json!({ "op": "setFormula", "node": id, "text": text })
            }
            12 => {
                let pin = self.pin('o').filter(|pin| self.end(pin).0 != self.graph.entry)?;
                json!({ "op": "nameOutput", "pin": pin, "name": format!("n{}", self.random.u32(..)) })
            }
            13 | 14 => self.unmodelled(at)?,
            _ if at.is_some() => json!({ "op": "move", "nodes": [{ "node": self.any_node()?.0, "to": at }] }),
            _ => json!({ "op": "tidy" }),
        })
    }

    /// An edit whose result only the examples pin down. It may be refused, but must leave the rest of the file alone.
    fn unmodelled(&mut self, at: Option<Value>) -> Option<Value> {
        let nodes: Vec<Value> = (0..self.random.usize(1..6)).filter_map(|_| Some(self.any_node()?.0)).collect();
        let shown = self.random.choice(self.canvas.list("nodes"))?;
        self.is_modelled = false;
        Some(match self.random.u8(..5) {
            0 => json!({ "op": "delete", "nodes": nodes }),
            1 => json!({ "op": "duplicate", "nodes": nodes, "at": at }),
            2 => {
                json!({ "op": "addInput", "node": shown["id"], "name": self.random.choice(items(&shown["spareInputs"]))? })
            }
            3 => {
                json!({ "op": "removeInput", "pin": if self.random.bool() { self.pin('i')? } else { self.pin('x')? } })
            }
            _ => {
                json!({ "op": "addNode", "text": self.canvas.ask("copy", json!({ "nodes": nodes })).get("text")?, "pin": self.pin('x')? })
            }
        })
    }

    fn link(&mut self) -> Option<Value> {
        let is_flow = self.random.bool();
        let from = self.pin(if is_flow { 'x' } else { 'o' })?;
        let fits = self.canvas.ask("fits", json!({ "pin": from }));
        let to =
            self.random.choice(items(&fits["fits"]).iter().filter(|it| it["refused"].is_null()).collect::<Vec<_>>())?;
        let ((source, index), (user, input), also) = (self.end(&from), self.end(to), self.random.u8(..4) == 0);
        // Reading a message's field for the first time binds it, which is outside the body.
        if !is_flow
            && source == self.graph.entry
            && self.graph[source].outputs.get(index).is_none_or(|it| it.name.is_none())
        {
            return None;
        } else if is_flow {
            let links = &mut self.graph.nodes[source.index()].exits[index].links;
            links.retain(|it| also && *it != user);
            links.push(user);
        } else {
            self.graph.nodes[user.index()].inputs[input].source =
                Source::Link(OutputId { node: source, index: index as u32 });
        }
        Some(json!({ "op": "link", "from": from, "to": to, "also": also }))
    }

    fn delete(&mut self) -> Option<Value> {
        let (id, gone) = self
            .any_node()
            .filter(|(_, node)| self.graph[*node].exits.len() == usize::from(self.graph[*node].executed))?;
        let next: Vec<NodeId> =
            self.graph[gone].exits.iter().flat_map(|exit| exit.links.clone()).filter(|&it| it != gone).collect();
        for node in &mut self.graph.nodes {
            node.inputs
                .iter_mut()
                .filter(|it| it.link().is_some_and(|it| it.node == gone))
                .for_each(|it| it.source = Source::Missing);
            for exit in &mut node.exits {
                exit.links =
                    exit.links.iter().flat_map(|&link| if link == gone { next.clone() } else { vec![link] }).collect();
            }
        }
        self.gone = Some(gone);
        Some(json!({ "op": "delete", "nodes": [id] }))
    }
}

fn without_positions(text: &str) -> String {
    text.split_inclusive('\n')
        .filter(|line| !["//@ ", "//^ "].iter().any(|it| line.trim_start().starts_with(it)))
        .collect()
}

pub fn addresses(declarations: &Value) -> Vec<String> {
    let own =
        |it: &Value| items(&it["bodies"]).iter().map(|body| string(&body["address"]).to_owned()).collect::<Vec<_>>();
    items(declarations).iter().flat_map(|it| [own(it), addresses(&it["members"])].concat()).collect()
}

fn check_one_edit(canvas: &mut Canvas, random: &mut Rng) {
    let (before, start) =
        (canvas.editor.text.clone(), offset(&canvas.editor.text, &canvas.view["picture"]["range"]["start"]));
    let old = bodies(&before);
    let place = old.iter().position(|graph| graph[graph.entry].span.start as usize == start).unwrap();
    let mut round = Round { canvas, random, graph: FlowGraph::clone(&old[place]), gone: None, is_modelled: true };
    let Some(edit) = round.edit() else { return };
    let Round { graph: asked, gone, is_modelled, .. } = round;
    let answer = canvas.try_edit(edit.clone());
    let after = &canvas.editor.text;
    let context = format!("{edit} in `{}` of\n{before}\ngave {answer:?}\n{after}", canvas.address);
    let excuses =
        ["this node needs that pin", "only the arms", "`else` has no", "a graph keeps", "there is nothing to copy"];
    let is_excused = |reason: &String| !is_modelled && excuses.iter().any(|it| reason.starts_with(it));
    assert!(answer.as_ref().err().is_none_or(is_excused), "{context}");

    let new = bodies(after);
    assert!(!is_modelled || shape(&asked, gone) == shape(&new[place], None), "{context}");
    if let (Some(moved), Ok(answer)) = (edit["nodes"].get(0).filter(|_| edit["op"] == "move"), &answer) {
        let id = answer["renamed"].get(string(&moved["node"])).unwrap_or(&moved["node"]);
        let rect = &canvas.list("nodes").iter().find(|node| node["id"] == *id).unwrap()["rect"];
        assert_eq!(["x", "y"].map(|it| rect[it].as_f64()), ["x", "y"].map(|it| moved["to"][it].as_f64()), "{context}");
    }

    let outside = |text: &str, graph: &FlowGraph| {
        let span = graph[graph.entry].span.range();
        let parts = [&text[..span.start], &text[span.end..]].map(without_positions);
        // A position line needs the line above it to end.
        (parts[0].clone(), if before.ends_with('\n') { parts[1].clone() } else { parts[1].trim_end().into() })
    };
    assert_eq!(outside(&before, &old[place]), outside(after, &new[place]), "{context}");
    let positions = |graph: &FlowGraph| graph.nodes.iter().map(|node| node.position).collect::<Vec<Option<Position>>>();
    assert!((0..old.len()).all(|it| it == place || positions(&old[it]) == positions(&new[it])), "{context}");
    let endings = if before.contains('\r') { after.matches('\n').count() } else { 0 };
    assert_eq!(after.matches("\r\n").count(), endings, "{context}");
}

#[test]
fn the_text_holds_the_graph_that_was_asked_for_and_nothing_else_changes() {
    let scripts = [support::files_in("examples", "vs"), support::files_in("tests/conformance", "vs")].concat();
    let mut canvas = Canvas::open("//- main.vs\n", "");
    for mut random in seeds(15) {
        let text = std::fs::read_to_string(random.choice(&scripts).unwrap()).unwrap().replace('\r', "");
        canvas.reset(&untidy(text.trim_start_matches('\u{FEFF}'), &mut random), "");
        for _ in 0..2 {
            let Some(address) = random.choice(addresses(&canvas.view["outline"])) else { continue };
            canvas.show(&address);
            (0..10).for_each(|_| check_one_edit(&mut canvas, &mut random));
        }
    }
}

#[test]
fn a_script_prints_the_same_after_any_collapse_that_is_accepted() {
    let scripts = support::files_in("tests/conformance", "vs");
    let (mut canvas, mut accepted) = (Canvas::open("//- main.vs\n", ""), 0);
    for mut random in seeds(8) {
        let text = std::fs::read_to_string(random.choice(&scripts).unwrap()).unwrap();
        // These count their own calls or work, or need other files.
        if ["import ", "depth", "tail", "budget"].iter().any(|word| text.contains(word)) {
            continue;
        }
        canvas.reset(&text, "");
        for _ in 0..6 {
            let Some(address) = random.choice(addresses(&canvas.view["outline"])) else { continue };
            canvas.show(&address);
            let (boxes, start) = (canvas.list("nodes"), random.usize(..canvas.list("nodes").len()));
            let nodes: Vec<Value> = boxes[start..].iter().take(random.usize(1..8)).map(|it| it["id"].clone()).collect();
            accepted += usize::from(canvas.try_edit(json!({ "op": "collapse", "nodes": nodes })).is_ok());
        }
        let [before, after] = [&text, &canvas.editor.text].map(|text| support::on_script("run", text));
        assert_eq!((after.status, &after.stdout), (before.status, &before.stdout), "{after}\n{}", canvas.editor.text);
    }
    assert!(accepted > 10, "{accepted}");
}
