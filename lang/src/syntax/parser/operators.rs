//! Operators, grouped by precedence with an explicit stack, so that a long chain costs no recursion.

use smallvec::SmallVec;

use super::*;
use crate::diagnostic::Code;
use crate::graph::NodeKind;
use crate::script::{BinaryOp, TypeName, UnaryOp};
use crate::syntax::{Expr, ExprKind, MAX_EXPRESSION_DEPTH, Precedence};

/// An operator that waits for its right operand.
enum Pending {
    Prefix(UnaryOp, Span),
    Infix(Expr, BinaryOp, Span),
}

pub fn operators<'a>(operand: impl Parse<'a, Expr>, type_name: Rule<'a, TypeName>) -> impl Parse<'a, Expr> {
    custom(move |cursor| {
        let mut pending = SmallVec::<[Pending; 2]>::new();
        loop {
            while let Some(op) = prefix(rest(cursor)[0]) {
                pending.push(Pending::Prefix(op, take(cursor)));
            }
            let mut value = cursor.parse(&operand)?;
            while let next @ (Token::As | Token::Is) = rest(cursor)[0] {
                let is_cast = next == Token::As;
                let precedence = if is_cast { Precedence::Cast } else { Precedence::Comparison };
                value = cursor.state().reduce(&mut pending, value, precedence);
                let operator = take(cursor);
                let optional = cursor.parse(flag(if is_cast { Token::Question } else { Token::Newline }))?;
                let ty = Box::new(cursor.parse(&type_name)?);
                let span = value.outer.to(ty.span);
                let kind = if is_cast { NodeKind::Cast { ty, optional } } else { NodeKind::Is { ty } };
                value = cursor.state().operator(kind, operator, vec![value], span);
            }
            let Some(op) = infix(rest(cursor)[0]) else {
                return Ok(cursor.state().reduce(&mut pending, value, Precedence::Lowest));
            };
            let left = cursor.state().reduce(&mut pending, value, Precedence::of_binary(op));
            pending.push(Pending::Infix(left, op, take(cursor)));
        }
    })
}

impl State<'_> {
    /// Applies the pending operators that bind before one of precedence `next`.
    fn reduce(&mut self, pending: &mut SmallVec<[Pending; 2]>, mut value: Expr, next: Precedence) -> Expr {
        while let Some(last) = pending.last() {
            let kind = match *last {
                Pending::Prefix(op, _) => NodeKind::Unary(op),
                Pending::Infix(_, op, _) => NodeKind::Binary(op),
            };
            let precedence = Precedence::of(&kind);
            if precedence < next || precedence == next && next.groups_from_the_right() {
                break;
            }
            let end = value.outer;
            value = match pending.pop() {
                Some(Pending::Prefix(_, operator)) => self.operation(kind, vec![value], operator.to(end)),
                Some(Pending::Infix(left, _, operator)) => {
                    let span = left.outer.to(end);
                    self.operator(kind, operator, vec![left, value], span)
                }
                None => value,
            };
        }
        value
    }

    fn operator(&mut self, mut kind: NodeKind, operator: Span, operands: Vec<Expr>, span: Span) -> Expr {
        let follows_comparison = operands[0].parentheses == 0 && operands[0].precedence() == Precedence::Comparison;
        if follows_comparison && Precedence::of(&kind) == Precedence::Comparison {
            let fault = self.faults.error(Code::ChainedComparison, operator, "comparisons don't chain");
            let mut fault = fault.help("join two comparisons with `and`, as in `0 < x and x < 9`");
            if let [_, middle] = &operands[0].operands[..] {
                fault = fault.fix(operator, format!("and {} {}", self.text(middle.outer), self.text(operator)));
            }
            self.report(fault);
            kind = NodeKind::Error;
        }
        self.operation(kind, operands, span)
    }

    /// Every operation is built here, so that no tree outgrows the limit.
    pub(super) fn operation(&mut self, kind: NodeKind, operands: Vec<Expr>, span: Span) -> Expr {
        let operation = Expr::new(ExprKind::Operation(kind), operands, span);
        if operation.depth <= MAX_EXPRESSION_DEPTH {
            return operation;
        }
        let overlaps = |earlier: Span| earlier.start >= span.start;
        let last = self.faults.found.last();
        if !last.is_some_and(|last| last.code == Code::LimitExceeded && overlaps(last.location.span)) {
            let message = format!("this expression is more than {MAX_EXPRESSION_DEPTH} operations deep");
            let start = Span { start: span.start, end: span.start };
            let fault = self.faults.error(Code::LimitExceeded, start, message);
            self.report(fault.help("split it into parts with `let`"));
        }
        crate::with_stack(|| drop(operation));
        Expr::error(span)
    }
}

fn prefix(token: Token) -> Option<UnaryOp> {
    Some(match token {
        Token::Minus => UnaryOp::Negate,
        Token::Tilde => UnaryOp::BitNot,
        Token::Not => UnaryOp::Not,
        _ => return None,
    })
}

fn infix(token: Token) -> Option<BinaryOp> {
    Some(match token {
        Token::Caret => BinaryOp::Power,
        Token::Star => BinaryOp::Multiply,
        Token::Slash => BinaryOp::Divide,
        Token::Div => BinaryOp::FloorDivide,
        Token::Percent => BinaryOp::Remainder,
        Token::Plus => BinaryOp::Add,
        Token::Minus => BinaryOp::Subtract,
        Token::ShiftLeft => BinaryOp::ShiftLeft,
        Token::ShiftRight => BinaryOp::ShiftRight,
        Token::Ampersand => BinaryOp::BitAnd,
        Token::Xor => BinaryOp::BitXor,
        Token::Bar => BinaryOp::BitOr,
        Token::OrElse => BinaryOp::OrElse,
        Token::Equal => BinaryOp::Equal,
        Token::NotEqual => BinaryOp::NotEqual,
        Token::Less => BinaryOp::Less,
        Token::LessOrEqual => BinaryOp::LessOrEqual,
        Token::Greater => BinaryOp::Greater,
        Token::GreaterOrEqual => BinaryOp::GreaterOrEqual,
        Token::In => BinaryOp::In,
        Token::And => BinaryOp::And,
        Token::Or => BinaryOp::Or,
        _ => return None,
    })
}
