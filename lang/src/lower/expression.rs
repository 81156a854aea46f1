//! Expressions become trees of pulled nodes.

use super::Lowering;
use crate::diagnostic::Code;
use crate::graph::{Input, InputHint, Mark, NodeId, NodeKind, Source};
use crate::script::{Constant, Literal, TypeName, UnaryOp};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, Lookup, literal};
use crate::with_stack;

impl Lowering {
    /// The kind and inputs of a node. One with an operand that didn't parse is an error too, unless it declares a
    /// local or branches, so that the checker doesn't count arguments that it can't see.
    pub(super) fn operation(&mut self, kind: NodeKind, operands: Vec<Expr>) -> (NodeKind, Vec<Input>) {
        let takes_arguments = kind.is_call() || matches!(kind, NodeKind::Send { .. });
        let kind = if takes_arguments && operands.iter().any(Expr::is_error) { NodeKind::Error } else { kind };
        let is_negated = matches!(kind, NodeKind::Unary(UnaryOp::Negate));
        let mut inputs = Vec::with_capacity(operands.len());
        inputs.extend(operands.into_iter().map(|operand| self.signed_input(operand, is_negated)));
        (kind, inputs)
    }

    pub(super) fn input(&mut self, value: Expr) -> Input {
        self.signed_input(value, false)
    }

    fn signed_input(&mut self, value: Expr, is_negated: bool) -> Input {
        let Expr { kind, operands, name, by_ref, parentheses, span, notes, .. } = value;
        let sigil = matches!(kind, ExprKind::Name(_, Lookup::Body | Lookup::Outside));
        let source = match kind {
            ExprKind::Missing => Source::Missing,
            ExprKind::Constant(Literal { value: Constant::Int(i64::MIN), .. }) if !is_negated => {
                self.report(Code::InvalidLiteral, span, "this number is too large for an `int`", literal::INT_RANGE);
                self.error(span)
            }
            ExprKind::Constant(literal) => Source::Constant(literal),
            ExprKind::Name(name, lookup) => Source::Link(self.read(name, lookup, span)),
            ExprKind::Tuple => {
                let help = "name a call's results with `let (a, b) = f()`, or use a list, a struct or a vector";
                self.report(Code::Syntax, span, "only `return` takes several values in parentheses", help);
                self.error(span)
            }
            ExprKind::Operation(kind) => {
                let (kind, inputs) = with_stack(|| self.operation(kind, operands));
                Source::Link(self.pull(kind, inputs, span))
            }
        };
        Input { source, name, by_ref, span, notes, hint: InputHint { parentheses, sigil } }
    }

    fn error(&mut self, span: Span) -> Source {
        Source::Link(self.pull(NodeKind::Error, Vec::new(), span))
    }

    /// The node that a `wire` names: the expression's own, or a relay if it has none or needs a pin after it.
    pub(super) fn formula(&mut self, value: Expr, ty: Option<Box<TypeName>>, mark: fn(NodeId) -> Mark) -> NodeId {
        let first_new = self.next_id();
        let input = self.input(value);
        let needs_pin = ty.is_some() || input.hint.parentheses > 0 || input.notes.has_comments();
        let (node, is_outside) = match input.link() {
            Some(output) if (first_new..self.next_id()).contains(&output.node) && !needs_pin => {
                (output.node, input.hint.sigil)
            }
            _ => {
                let span = input.span;
                (self.pull(NodeKind::Relay { ty }, vec![input], span).node, false)
            }
        };
        self.outline.push(mark(node));
        self.outline.extend(is_outside.then_some(Mark::Outside));
        node
    }
}
