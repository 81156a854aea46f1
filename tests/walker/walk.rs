//! The meaning of a graph, followed word for word from docs/graph.md. It shares nothing with the compiler.

use std::collections::HashMap;

use versa_lang::graph::{FlowGraph, NodeId, NodeKind, OutputId, Source};
use versa_lang::script::{BinaryOp, Constant};

/// Where control returns when a chain stops.
enum Backtrack {
    /// A later link of an output.
    Link(NodeId),
    /// A running loop, with the outputs of its rounds to come if it counts them.
    Loop(NodeId, std::vec::IntoIter<Vec<i64>>),
}

struct Walker<'a> {
    graph: &'a FlowGraph,
    stack: Vec<Backtrack>,
    held: HashMap<OutputId, i64>,
    total: i64,
    rolls: i64,
    fuel: i64,
    printed: Vec<String>,
}

pub fn walk(graph: &FlowGraph) -> Vec<String> {
    let (stack, held, printed) = Default::default();
    let mut walker = Walker { graph, stack, held, total: 0, rolls: 0, fuel: 12, printed };
    let mut next = Some(graph.entry);
    loop {
        next = match next {
            Some(node) => walker.execute(node),
            None => match walker.stack.pop() {
                Some(Backtrack::Link(node)) => Some(node),
                Some(Backtrack::Loop(node, rounds)) => walker.next_round(node, rounds),
                None => return walker.printed,
            },
        };
    }
}

impl Walker<'_> {
    fn leave(&mut self, node: NodeId, exit: usize) -> Option<NodeId> {
        let (first, later) = self.graph[node].exits[exit].links.split_first()?;
        self.stack.extend(later.iter().rev().map(|&link| Backtrack::Link(link)));
        Some(*first)
    }

    fn hold(&mut self, node: NodeId, values: &[i64]) {
        self.held.extend(values.iter().zip(0..).map(|(&value, index)| (OutputId { node, index }, value)));
    }

    fn next_round(&mut self, node: NodeId, mut rounds: std::vec::IntoIter<Vec<i64>>) -> Option<NodeId> {
        let round = match self.graph[node].kind {
            NodeKind::While | NodeKind::DoWhile => (self.input(node, 0) != 0).then(Vec::new),
            _ => rounds.next(),
        };
        let Some(outputs) = round else { return self.leave(node, 1) };
        self.hold(node, &outputs);
        self.stack.push(Backtrack::Loop(node, rounds));
        self.leave(node, 0)
    }

    /// Runs a node, and gives the one that follows it.
    fn execute(&mut self, id: NodeId) -> Option<NodeId> {
        let node = &self.graph[id];
        let mut exit = 0;
        match &node.kind {
            NodeKind::Call { function } if function.name == "print" => {
                let list = self.list(id);
                self.printed.push(format!("{list:?}"));
            }
            NodeKind::Call { .. } => {
                let result = self.pull(id);
                self.hold(id, &[result]);
            }
            NodeKind::Local { .. } => {
                let value = self.input(id, 0);
                self.hold(id, &[value]);
            }
            NodeKind::Set { .. } => match (node.inputs[0].link()?.node, self.input(id, 1)) {
                (local, value) if self.graph[local].executed => self.hold(local, &[value]),
                (_, value) => self.total = value,
            },
            NodeKind::If => exit = usize::from(self.input(id, 0) == 0),
            NodeKind::Match { arms, .. } => {
                let value = self.input(id, 0);
                let arm_of_case = arms.iter().enumerate().flat_map(|(arm, &cases)| vec![arm; cases as usize]);
                exit =
                    arm_of_case.zip(1..).find(|&(_, case)| self.input(id, case) == value).map_or(arms.len(), |it| it.0);
            }
            NodeKind::ForRange { inclusive } => {
                let range = self.input(id, 0)..self.input(id, 1) + i64::from(*inclusive);
                return self.next_round(id, range.map(|index| vec![index]).collect::<Vec<_>>().into_iter());
            }
            NodeKind::ForEach => {
                let rounds = (0..).zip(self.list(id)).map(|(index, it)| [index, it][2 - node.outputs.len()..].to_vec());
                return self.next_round(id, rounds.collect::<Vec<_>>().into_iter());
            }
            NodeKind::While => return self.next_round(id, Default::default()),
            NodeKind::DoWhile => self.stack.push(Backtrack::Loop(id, Default::default())),
            NodeKind::Break | NodeKind::Continue => loop {
                match self.stack.pop().expect("the checker has seen to it that a loop is running") {
                    Backtrack::Link(_) => {}
                    Backtrack::Loop(running, _) if matches!(node.kind, NodeKind::Break) => {
                        return self.leave(running, 1);
                    }
                    Backtrack::Loop(running, rounds) => return self.next_round(running, rounds),
                }
            },
            NodeKind::Return => {
                self.stack.clear();
                return None;
            }
            _ => {}
        }
        self.leave(id, exit)
    }

    /// The elements of the list that feeds a node's first input.
    fn list(&mut self, node: NodeId) -> Vec<i64> {
        let list = self.graph[node].inputs[0].link().unwrap().node;
        (0..self.graph[list].inputs.len()).map(|element| self.input(list, element)).collect()
    }

    /// Truths are 0 and 1.
    fn input(&mut self, node: NodeId, index: usize) -> i64 {
        match &self.graph[node].inputs[index].source {
            Source::Link(output) if self.graph[output.node].executed => self.held[output],
            Source::Link(output) => self.pull(output.node),
            Source::Constant(literal) if let Constant::Int(value) = literal.value => value,
            other => panic!("{other:?} is not generated"),
        }
    }

    fn pull(&mut self, id: NodeId) -> i64 {
        match &self.graph[id].kind {
            NodeKind::Call { function } if function.name == "roll" => {
                self.rolls += 1;
                self.rolls
            }
            NodeKind::Call { .. } => {
                self.fuel -= 1;
                (self.fuel > 0).into()
            }
            NodeKind::Name(_) => self.total,
            NodeKind::Select if self.input(id, 0) != 0 => self.input(id, 1),
            NodeKind::Select => self.input(id, 2),
            NodeKind::Binary(BinaryOp::Add) => self.input(id, 0) + self.input(id, 1),
            NodeKind::Binary(BinaryOp::Remainder) => self.input(id, 0) % self.input(id, 1),
            NodeKind::Binary(BinaryOp::Less) => (self.input(id, 0) < self.input(id, 1)).into(),
            NodeKind::Binary(BinaryOp::And) => (self.input(id, 0) != 0 && self.input(id, 1) != 0).into(),
            NodeKind::Binary(BinaryOp::Or) => (self.input(id, 0) != 0 || self.input(id, 1) != 0).into(),
            other => panic!("{other:?} is not generated"),
        }
    }
}
