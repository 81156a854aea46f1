//! From a syntax tree to graphs. Only locals and labels are resolved here, so any script lowers without its host.

mod expression;
mod labels;
mod locals;
mod statement;

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use self::labels::Labels;
pub(crate) use self::locals::Scopes;
use crate::diagnostic::{Code, Diagnostic, Location, nearest};
use crate::graph::{FlowGraph, GraphScript, Input, Mark, Node, NodeId, NodeKind, Output, OutputId};
use crate::script::{BodyRole, Comment, Name};
use crate::source::{FileId, Span};
use crate::syntax::{Body, SyntaxScript};

pub fn lower(script: SyntaxScript, file: FileId) -> (GraphScript, Vec<Diagnostic>) {
    let mut lowering = Lowering::new(file);
    let script = script.map_bodies(|body, role| Arc::new(lowering.body(body, role)));
    (script, lowering.diagnostics)
}

pub fn lower_body(body: Body, role: BodyRole, file: FileId) -> (FlowGraph, Vec<Diagnostic>) {
    let mut lowering = Lowering::new(file);
    let graph = lowering.body(body, role);
    (graph, lowering.diagnostics)
}

/// An execution output.
#[derive(Clone, Copy)]
struct ExitId {
    node: NodeId,
    index: u32,
}

/// The exits that lead to whatever is written next.
type OpenExits = SmallVec<[ExitId; 2]>;

/// The state of lowering one body. Its buffers are used again for the next.
#[derive(Default)]
struct Lowering {
    file: FileId,
    diagnostics: Vec<Diagnostic>,
    nodes: Vec<Node>,
    notes: Vec<Comment>,
    outline: Vec<Mark>,
    open: OpenExits,
    scopes: Scopes,
    /// Each `$name`.
    body_reads: Vec<(Name, Span)>,
    labels: Labels,
    in_loose: bool,
}

impl Lowering {
    fn new(file: FileId) -> Lowering {
        Lowering { file, ..Lowering::default() }
    }

    fn body(&mut self, body: Body, role: BodyRole) -> FlowGraph {
        let span = body.span();
        let entry = self.execute(NodeKind::Entry, Vec::new(), Output::of_bindings(role.bindings), span);
        self.declare_outputs(entry);
        match body {
            Body::Block(block) => self.statements(block),
            Body::Value(value) => {
                let value = self.input(value);
                self.execute(NodeKind::Return, vec![value], Vec::new(), span);
            }
        }
        self.open.clear();
        self.resolve_jumps();
        self.resolve_body_locals();
        FlowGraph {
            nodes: exact(&mut self.nodes),
            entry,
            file_ids: Vec::new(),
            notes: exact(&mut self.notes),
            outline: exact(&mut self.outline),
        }
    }

    fn next_id(&self) -> NodeId {
        NodeId(self.nodes.len() as u32)
    }

    /// Adds an executed node after the open exits, and leaves its last exit open.
    fn execute(&mut self, kind: NodeKind, inputs: Vec<Input>, outputs: Vec<Output>, span: Span) -> NodeId {
        let (node, count) = (self.next_id(), kind.exit_count());
        self.nodes.push(Node { span, ..Node::executed(kind, inputs, outputs) });
        for exit in self.open.drain(..) {
            self.nodes[exit.node.index()].exits[exit.index as usize].links.push(node);
        }
        if count > 0 {
            self.open = smallvec![ExitId { node, index: count as u32 - 1 }];
        }
        self.labels.place_waiting(node);
        node
    }

    fn pull(&mut self, kind: NodeKind, inputs: Vec<Input>, span: Span) -> OutputId {
        let node = self.next_id();
        self.nodes.push(Node { span, ..Node::pulled(kind, inputs) });
        OutputId { node, index: 0 }
    }

    /// The name that was likely meant. Each search reads them all, so a flood of faults gets no suggestions.
    fn suggest<'a>(&self, name: &str, names: impl Iterator<Item = &'a Name>) -> Option<&'a Name> {
        if self.diagnostics.len() < 100 { nearest(name, names) } else { None }
    }

    fn at(&self, span: Span) -> Location {
        Location::new(self.file, span)
    }

    fn report(&mut self, code: Code, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(code, self.at(span), message).help(help));
    }
}

/// Empties a buffer into a vector with no spare room.
fn exact<T>(buffer: &mut Vec<T>) -> Vec<T> {
    let mut exact = Vec::with_capacity(buffer.len());
    exact.append(buffer);
    exact
}
