//! Tangled graphs whose types are right and which always end. Their flow may still be faulty.

use fastrand::Rng;
use versa_lang::graph::*;
use versa_lang::script::{BinaryOp, Constant, Ident, Literal, Name};

pub fn graph(rng: &mut Rng) -> FlowGraph {
    let nodes = vec![Node::executed(NodeKind::Entry, Vec::new(), Vec::new())];
    let mut builder = Builder { rng, nodes, numbers: Vec::new(), truths: Vec::new(), locals: Vec::new() };
    let mut statements = vec![NodeId(0)];
    let variable = builder.statement(NodeKind::Local { ty: None }, vec![int(1)], 1);
    builder.nodes[variable.index()].outputs[0].changeable = true;
    builder.numbers.push(link(variable));
    builder.nodes[0].exits[0].links.push(variable);
    statements.push(variable);
    for _ in 0..builder.rng.usize(2..16) {
        statements.push(builder.any_statement(variable));
    }
    builder.link_up(&statements);
    FlowGraph { nodes: builder.nodes, entry: NodeId(0), file_ids: Vec::new(), notes: Vec::new(), outline: Vec::new() }
}

struct Builder<'a> {
    rng: &'a mut Rng,
    nodes: Vec<Node>,
    /// What can be shared.
    numbers: Vec<Source>,
    truths: Vec<Source>,
    /// The outputs of statements, which may not have run.
    locals: Vec<Source>,
}

fn int(value: i64) -> Source {
    Source::Constant(Literal { value: Constant::Int(value), spelling: None })
}

fn link(node: NodeId) -> Source {
    Source::Link(OutputId { node, index: 0 })
}

fn call(name: &str) -> NodeKind {
    NodeKind::Call { function: Ident { name: name.into(), span: Default::default() } }
}

impl Builder<'_> {
    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    fn pull(&mut self, kind: NodeKind, sources: Vec<Source>) -> Source {
        link(self.add(Node::pulled(kind, sources.into_iter().map(Input::new).collect())))
    }

    fn statement(&mut self, kind: NodeKind, sources: Vec<Source>, outputs: usize) -> NodeId {
        let outputs = vec![Output { name: None, changeable: false }; outputs];
        self.add(Node::executed(kind, sources.into_iter().map(Input::new).collect(), outputs))
    }

    fn number(&mut self) -> Source {
        let (kind, sources) = match self.rng.u8(..12) {
            0..=2 => return int(self.rng.i64(0..5)),
            3..=5 => return self.rng.choice(&self.numbers).unwrap().clone(),
            6 => return self.locals.last().cloned().filter(|_| self.rng.bool()).unwrap_or(int(7)),
            7 => (call("roll"), Vec::new()),
            8 => (NodeKind::Name(Name::from("total")), Vec::new()),
            9 => (NodeKind::Select, vec![self.truth(), self.number(), self.number()]),
            _ => {
                let operands = vec![self.number(), self.number()];
                (
                    NodeKind::Binary(BinaryOp::Remainder),
                    vec![self.pull(NodeKind::Binary(BinaryOp::Add), operands), int(5)],
                )
            }
        };
        let number = self.pull(kind, sources);
        self.numbers.push(number.clone());
        number
    }

    fn truth(&mut self) -> Source {
        let (op, sources) = match self.rng.u8(..6) {
            0 if !self.truths.is_empty() => return self.rng.choice(&self.truths).unwrap().clone(),
            1 => (self.rng.choice([BinaryOp::And, BinaryOp::Or]).unwrap(), vec![self.truth(), self.truth()]),
            _ => (BinaryOp::Less, vec![self.number(), int(3)]),
        };
        let truth = self.pull(NodeKind::Binary(op), sources);
        self.truths.push(truth.clone());
        truth
    }

    fn any_statement(&mut self, variable: NodeId) -> NodeId {
        use NodeKind::*;
        let (kind, sources, outputs) = match self.rng.u8(..32) {
            0 | 1 => (Set { op: None }, vec![link(variable), self.number()], 0),
            2 => (Set { op: None }, vec![self.pull(Name("total".into()), Vec::new()), self.number()], 0),
            3 => (Local { ty: None }, vec![self.number()], 1),
            4 => (call("roll"), Vec::new(), 1),
            5..=8 => (If, vec![self.truth()], 0),
            9 | 10 => (If, vec![self.pull(call("more"), Vec::new())], 0),
            11 => {
                (Match { arms: vec![1, 2], has_else: self.rng.bool() }, vec![self.number(), int(0), int(1), int(3)], 0)
            }
            12 | 13 => (ForRange { inclusive: self.rng.bool() }, vec![int(self.rng.i64(0..2)), int(2)], 1),
            14 => {
                let elements = vec![self.number(), self.number()];
                (ForEach, vec![self.pull(List, elements)], self.rng.usize(1..3))
            }
            15 | 16 => (self.rng.choice([While, DoWhile]).unwrap(), vec![self.pull(call("more"), Vec::new())], 0),
            17 | 18 if self.nodes.iter().any(|node| node.kind.is_loop()) => {
                (self.rng.choice([Break, Continue]).unwrap(), Vec::new(), 0)
            }
            19 => (self.rng.choice([Pass, Return]).unwrap(), Vec::new(), 0),
            _ => {
                let shown = vec![int(self.nodes.len() as i64), self.number()];
                (call("print"), vec![self.pull(List, shown)], 0)
            }
        };
        let node = self.statement(kind, sources, outputs);
        self.locals.extend((outputs > 0).then(|| link(node)));
        node
    }

    /// Links lead forward, but for one that `more` guards.
    fn link_up(&mut self, statements: &[NodeId]) {
        for (at, &id) in statements.iter().enumerate().skip(1) {
            let node = &self.nodes[id.index()];
            let condition = node.inputs.first().and_then(Input::link).map(|link| &self.nodes[link.node.index()].kind);
            let is_guarded = matches!((&node.kind, condition), (NodeKind::If, Some(NodeKind::Call { .. })));
            for (index, exit) in self.nodes[id.index()].exits.iter_mut().enumerate() {
                if is_guarded && index == 0 {
                    exit.links.push(statements[self.rng.usize(1..=at)]);
                    continue;
                }
                for _ in 0..self.rng.choice([0, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3]).unwrap() {
                    exit.links.extend(statements.get(at + self.rng.choice([1, 1, 1, 2, 3, 5]).unwrap()).copied());
                }
            }
        }
    }
}
