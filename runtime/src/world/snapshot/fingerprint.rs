//! Tells whether a graph is unchanged, whatever its comments, positions, spelling and order of nodes.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use versa_lang::check::{BodyId, Checked, Dependency, VariableRole};
use versa_lang::graph::{FlowGraph, NodeId, Source};
use versa_lang::script::Literal;
use xxhash_rust::xxh3::xxh3_64;

use super::stream::Sink;

/// In JSON it is hexadecimal text, since many tools round a number this large.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(u64);

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&format!("{:016x}", self.0))
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Fingerprint, D::Error> {
        u64::from_str_radix(&String::deserialize(from)?, 16).map(Fingerprint).map_err(serde::de::Error::custom)
    }
}

/// The nodes that the entry leads to, in an order that depends only on the links, and each node's place in it.
pub(super) fn canonical_order(graph: &FlowGraph) -> (Vec<NodeId>, Vec<u32>) {
    let (mut order, mut numbers) = (vec![graph.entry], vec![u32::MAX; graph.nodes.len()]);
    numbers[graph.entry.index()] = 0;
    let mut next = 0;
    while let Some(node) = order.get(next).map(|&node| &graph[node]) {
        next += 1;
        let sources = node.inputs.iter().filter_map(|input| Some(input.link()?.node));
        for linked in sources.chain(node.exits.iter().flat_map(|exit| exit.links.iter().copied())) {
            if numbers[linked.index()] == u32::MAX {
                numbers[linked.index()] = order.len() as u32;
                order.push(linked);
            }
        }
    }
    (order, numbers)
}

fn describe(graph: &FlowGraph, to: &mut Sink) {
    let (order, numbers) = canonical_order(graph);
    for node in order.into_iter().map(|node| &graph[node]) {
        to.put(&(&node.kind, node.executed, &node.outputs, node.inputs.len()));
        for input in &node.inputs {
            let constant = match &input.source {
                Source::Constant(literal) => Some(Literal { spelling: None, ..literal.clone() }),
                _ => None,
            };
            let link = input.link().map(|output| (numbers[output.node.index()], output.index));
            to.put(&(&input.name, input.by_ref, constant, link));
        }
        for exit in &node.exits {
            to.put(&exit.links.iter().map(|next| numbers[next.index()]).collect::<Vec<_>>());
        }
    }
}

/// What a body uses, itself or through the functions, wires and constants that it names.
pub(crate) fn all_uses(program: &Checked, body: BodyId) -> (Vec<BodyId>, Vec<Dependency>) {
    let (mut bodies, mut seen, mut uses) = (vec![body], FxHashSet::from_iter([body]), Vec::new());
    let mut next = 0;
    while let Some(&body) = bodies.get(next) {
        next += 1;
        uses.extend(&program[body].uses);
        let inner = program[body].uses.iter().filter_map(|dependency| match *dependency {
            Dependency::Body(callee) | Dependency::HandleBody(callee) => Some(callee),
            Dependency::Variable(id) | Dependency::HandleVariable(id) => {
                program[id].value.filter(|_| matches!(program[id].kind, VariableRole::Const | VariableRole::Wire))
            }
            _ => None,
        });
        bodies.extend(inner.filter(|&inner| seen.insert(inner)));
    }
    (bodies, uses)
}

impl Fingerprint {
    pub fn of_name(name: &str) -> Fingerprint {
        Fingerprint(xxh3_64(name.as_bytes()))
    }

    /// Of one body's graph, and of what the body is for.
    pub fn of_body(program: &Checked, body: BodyId) -> Fingerprint {
        let mut bytes = Sink(program.describe(body).into());
        describe(&program[body].graph, &mut bytes);
        Fingerprint(xxh3_64(&bytes.0))
    }

    /// Of some values, with all that they are computed by.
    pub fn of_values(program: &Checked, values: &[BodyId]) -> Fingerprint {
        let of_value = |(sum, &value): (u64, &BodyId)| {
            // Declarations may be reordered, so the parts are added up.
            all_uses(program, value).0.into_iter().fold(sum.rotate_left(1), |sum, body| {
                let mut bytes = Sink::default();
                bytes.put(&(body != value).then(|| program.describe(body)));
                describe(&program[body].graph, &mut bytes);
                sum.wrapping_add(xxh3_64(&bytes.0))
            })
        };
        Fingerprint(values.iter().fold(0, |sum, value| of_value((sum, value))))
    }
}
