//! Writes trees of pulled nodes as expressions.

use super::write::Writer;
use crate::graph::{Input, Mark, NodeId, NodeKind, Source};
use crate::script::TypeName;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, MAX_EXPRESSION_DEPTH};
use crate::with_stack;

/// Where in an expression an operand stands.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: u16,
    in_string: bool,
}

fn leaf(kind: ExprKind) -> Expr {
    Expr::new(kind, Vec::new(), Span::default())
}

impl Writer<'_> {
    pub fn inputs(&mut self, node: NodeId) -> Option<Vec<Expr>> {
        // A call is an expression first, so its arguments are one level down.
        self.operands(node, Nesting { depth: u16::from(self.graph[node].kind.is_call()), in_string: false })
    }

    /// The written type and the value of a wire or a bare expression.
    pub fn formula(&mut self, id: NodeId) -> Option<(Option<Box<TypeName>>, Expr)> {
        let node = &self.graph[id];
        (!node.executed).then_some(())?;
        let wants_sigil = self.eat(Mark::Outside);
        let NodeKind::Relay { ty } = &node.kind else {
            return Some((None, self.pulled(id, wants_sigil, Nesting::default())?));
        };
        self.place(id)?;
        let mut value = self.input(&node.inputs[0], Nesting::default())?;
        // Without parentheses the wire would name the expression's own node.
        if ty.is_none() && node.inputs[0].link().is_some_and(|link| self.is_inline(link.node)) {
            value.parentheses = value.parentheses.max(1);
        }
        Some((ty.clone(), value))
    }

    fn is_inline(&self, node: NodeId) -> bool {
        !self.graph[node].executed && !self.is_wire[node.index()]
    }

    fn operands(&mut self, node: NodeId, nesting: Nesting) -> Option<Vec<Expr>> {
        let inputs = &self.graph[node].inputs;
        let mut operands = Vec::with_capacity(inputs.len());
        for input in inputs {
            operands.push(self.input(input, nesting)?);
        }
        Some(operands)
    }

    fn input(&mut self, input: &Input, nesting: Nesting) -> Option<Expr> {
        if nesting.depth > MAX_EXPRESSION_DEPTH || nesting.in_string && input.notes.has_comments() {
            return None;
        }
        let value = match input.source {
            Source::Missing => leaf(ExprKind::Missing),
            Source::Constant(ref constant) => leaf(ExprKind::Constant(constant.clone())),
            Source::Link(link) if self.is_inline(link.node) => {
                (!self.graph[link.node].needs_own_line()).then_some(())?;
                with_stack(|| self.pulled(link.node, input.hint.sigil, nesting))?
            }
            Source::Link(local) => {
                let (name, lookup) = self.names.read(local, input.hint.sigil);
                leaf(ExprKind::Name(name, lookup))
            }
        };
        let (name, notes) = (input.name.clone(), input.notes.clone());
        Some(Expr { name, by_ref: input.by_ref, parentheses: input.hint.parentheses, notes, ..value })
    }

    fn pulled(&mut self, id: NodeId, wants_sigil: bool, nesting: Nesting) -> Option<Expr> {
        self.place(id)?;
        let kind = &self.graph[id].kind;
        if let NodeKind::Name(name) = kind {
            return Some(leaf(ExprKind::Name(name.clone(), self.names.read_outside(name, wants_sigil))));
        }
        let in_string = nesting.in_string || matches!(kind, NodeKind::Text(_));
        let operands = self.operands(id, Nesting { depth: nesting.depth + 1, in_string })?;
        Some(Expr::new(ExprKind::Operation(kind.clone()), operands, Span::default()))
    }
}

impl crate::graph::Node {
    /// Whether this pulled node has something that an operand can't show.
    pub(super) fn needs_own_line(&self) -> bool {
        !self.outputs.is_empty() || self.notes.has_comments() || matches!(self.kind, NodeKind::Relay { .. })
    }
}
