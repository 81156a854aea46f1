//! Expressions.

use pretty::DocAllocator;

use super::notes::Element;
use super::{Doc, INDENT, Printer, print_expression};
use crate::graph::{NodeKind, TextPart};
use crate::script::{BinaryOp, Comment, UnaryOp};
use crate::syntax::{Expr, ExprKind, Lookup, Precedence, Slot, literal};
use crate::with_stack;

/// A chain with this many method calls is broken before its dots, not inside its arguments.
const LONG_CHAIN: usize = 3;

/// Whether the text of `value`, leaving its own parentheses aside, starts with an expression that `fits`.
pub(super) fn starts_with(mut value: &Expr, fits: impl Fn(&Expr) -> bool) -> bool {
    use NodeKind::*;
    while let Some(kind @ (Method { .. } | Field { .. } | Index | Binary(_) | Cast { .. } | Is { .. })) =
        value.operation()
    {
        let first = &value.operands[0];
        if first.parentheses > 0 || is_looser(first, kind, 0) || !holds_comments(first, Slot::of(kind, 0, 2)) {
            return false;
        }
        value = first;
    }
    fits(value)
}

pub(super) fn is_map(value: &Expr) -> bool {
    matches!(value.operation(), Some(NodeKind::Map))
}

/// Whether operand `index` of an operator would be taken apart without parentheses.
fn is_looser(operand: &Expr, kind: &NodeKind, index: usize) -> bool {
    let (inner, outer) = (operand.precedence(), Precedence::of(kind));
    match kind {
        NodeKind::Binary(BinaryOp::Power) if index == 1 => inner < Precedence::Prefix,
        _ if outer == Precedence::Comparison => inner <= outer,
        NodeKind::Binary(_) if outer.groups_from_the_right() == (index == 0) => inner <= outer,
        _ => inner < outer,
    }
}

/// Whether the slot has room for the operand's comments outside parentheses.
fn holds_comments(value: &Expr, slot: Slot) -> bool {
    let (before, after) = (value.notes.before(), value.notes.after());
    match slot {
        Slot::Element | Slot::MapValue => after.iter().rev().skip(1).all(|comment| !comment.ends_line()),
        Slot::Leading => after.is_empty(),
        Slot::Receiver => before.is_empty(),
        Slot::Tight => before.is_empty() && after.is_empty(),
    }
}

pub(super) fn is_unadorned(value: &Expr) -> bool {
    value.parentheses == 0 && !value.notes.has_comments()
}

/// An operand, and the comments that are left for its slot to print.
struct Operand<'a> {
    before: &'a [Comment],
    doc: Doc<'a>,
    after: &'a [Comment],
}

impl<'a> Printer<'a> {
    /// An expression between keywords or brackets.
    pub(super) fn value(self, value: &'a Expr) -> Doc<'a> {
        self.guarded(value, false)
    }

    pub(super) fn guarded(self, value: &'a Expr, needs_parentheses: bool) -> Doc<'a> {
        self.operand(value, holds_comments(value, Slot::Tight), needs_parentheses).doc
    }

    fn operand(self, value: &'a Expr, comments_fit: bool, needs_parentheses: bool) -> Operand<'a> {
        let (mut before, mut after) = (value.notes.before(), value.notes.after());
        let mut doc = self.unparenthesized(value);
        if !comments_fit {
            let edge = self.arena.line_();
            let end = if after.iter().any(Comment::ends_line) { self.break_group() } else { self.nil() };
            let content = edge.clone() + self.leading(before) + doc + self.trailing(after, true) + end;
            doc = content.nest(INDENT).append(edge).group();
            (before, after) = (&[], &[]);
        }
        for _ in 0..value.parentheses.max(u8::from(needs_parentheses || !comments_fit)) {
            doc = doc.parens();
        }
        Operand { before, doc, after }
    }

    /// What follows an operator or `=`, from the `gap` on.
    pub(super) fn after_operator(self, gap: Doc<'a>, value: &'a Expr, needs_parentheses: bool) -> Doc<'a> {
        let Operand { before, doc, .. } = self.operand(value, holds_comments(value, Slot::Leading), needs_parentheses);
        let gap = match before.first() {
            Some(first) if first.ends_line() && first.own_line => self.arena.hardline(),
            Some(first) if first.ends_line() => self.text(" "),
            _ => gap,
        };
        gap + self.leading(before) + doc
    }

    pub(super) fn assigned(self, value: &'a Expr, needs_parentheses: bool) -> Doc<'a> {
        let doc = self.after_operator(self.text(" "), value, needs_parentheses);
        if value.notes.before().iter().any(Comment::ends_line) { doc.nest(INDENT) } else { doc }
    }

    fn argument(self, value: &'a Expr, keeps_lines: bool) -> Element<'a> {
        let Operand { before, doc, after } =
            self.operand(value, keeps_lines || holds_comments(value, Slot::Element), false);
        let name = value.name.as_ref().map(|name| self.name(&name.name).append(": "));
        let doc = self.leading(before).append(name).append(value.by_ref.then_some("ref ")).append(doc);
        Element { doc, after, blank_before: false }
    }

    /// A bracketed list. `ends_node` says whether the node has no input after these.
    pub(super) fn arguments(self, open: &'a str, values: &'a [Expr], close: &'a str, ends_node: bool) -> Doc<'a> {
        let hugs = |value: &Expr| match value.operation() {
            Some(kind) => matches!(kind, NodeKind::List | NodeKind::Map | NodeKind::Text(_)),
            None => true,
        };
        if let [only] = values
            && hugs(only)
            && !only.notes.has_comments()
        {
            return self.argument(only, false).doc.enclose(open, close);
        }
        let element = |(index, value)| self.argument(value, ends_node && index + 1 == values.len());
        self.list(open, values.iter().enumerate().map(element).collect(), close, ends_node)
    }

    pub(super) fn unparenthesized(self, value: &'a Expr) -> Doc<'a> {
        match &value.kind {
            ExprKind::Constant(constant) => self.arena.text(literal::spelled(constant)),
            ExprKind::Missing => self.text("_"),
            ExprKind::Name(name, Lookup::Scope) => self.name(name),
            ExprKind::Name(name, Lookup::Body) => self.text("$") + self.name(name),
            ExprKind::Name(name, Lookup::Outside) => self.text("$.") + self.name(name),
            ExprKind::Tuple => self.arguments("(", &value.operands, ")", true),
            ExprKind::Operation(kind) => with_stack(|| self.operation(kind, &value.operands, false)),
        }
    }

    /// `starts_statement` guards against a first `{`, which would be taken for a block.
    pub(super) fn operation(self, kind: &'a NodeKind, operands: &'a [Expr], starts_statement: bool) -> Doc<'a> {
        let first = || self.guarded(&operands[0], is_looser(&operands[0], kind, 0));
        match kind {
            NodeKind::Call { function } => self.name(&function.name) + self.arguments("(", operands, ")", true),
            NodeKind::Method { .. } | NodeKind::Field { .. } => self.chain(kind, operands, starts_statement),
            NodeKind::Spawn { machine, on } => {
                let (arguments, entity) = operands.split_at(operands.len() - usize::from(*on));
                let entity = entity.first().map(|entity| self.text(" on ") + self.value(entity));
                self.text("spawn ")
                    .append(self.shown(machine))
                    .append(self.arguments("(", arguments, ")", !on))
                    .append(entity)
            }
            NodeKind::This => self.text("self"),
            NodeKind::Index => first() + self.value(&operands[1]).brackets(),
            NodeKind::Unary(UnaryOp::Not) => self.text("not ") + first(),
            NodeKind::Unary(op) => self.text(op.symbol()) + first(),
            NodeKind::Binary(op) => self.binary(kind, *op, operands),
            NodeKind::Cast { ty, optional } => {
                first().append(if *optional { " as? " } else { " as " }) + self.shown(ty)
            }
            NodeKind::Is { ty } => first().append(" is ") + self.shown(ty),
            NodeKind::Select => self.select(operands),
            NodeKind::List => self.list_literal(operands),
            NodeKind::Map => self.map(operands),
            NodeKind::Text(parts) => self.arena.text(text_with_holes(parts, operands)),
            _ => self.text("_"),
        }
    }

    /// A run of operators of one precedence is broken together.
    fn binary(self, mut kind: &'a NodeKind, op: BinaryOp, mut operands: &'a [Expr]) -> Doc<'a> {
        let precedence = Precedence::of_binary(op);
        let mut tail = self.nil();
        while let NodeKind::Binary(op) = kind {
            let (left, right) = (&operands[0], &operands[1]);
            let (space, gap) = match op {
                BinaryOp::Power => ("", self.nil()),
                _ if precedence == Precedence::Comparison => (" ", self.text(" ")),
                _ => (" ", self.arena.line()),
            };
            tail = self.text(space).append(op.symbol())
                + self.after_operator(gap, right, is_looser(right, kind, 1))
                + tail;
            match left.operation() {
                Some(inner @ NodeKind::Binary(_))
                    if left.precedence() == precedence && is_unadorned(left) && !is_looser(left, kind, 0) =>
                {
                    (kind, operands) = (inner, &left.operands);
                }
                _ => break,
            }
        }
        (self.guarded(&operands[0], is_looser(&operands[0], kind, 0)) + tail.nest(INDENT)).group()
    }

    /// Fields and methods, one after the other.
    fn chain(self, kind: &'a NodeKind, operands: &'a [Expr], starts_statement: bool) -> Doc<'a> {
        let mut links = vec![(kind, operands)];
        let mut receiver = &operands[0];
        while let Some(inner @ (NodeKind::Method { .. } | NodeKind::Field { .. })) = receiver.operation()
            && receiver.parentheses == 0
            && holds_comments(receiver, Slot::Receiver)
        {
            links.push((inner, &receiver.operands));
            receiver = &receiver.operands[0];
        }
        let calls = links.iter().filter(|(kind, _)| kind.is_call()).count();
        let needs_parentheses = is_looser(receiver, kind, 0) || starts_statement && starts_with(receiver, is_map);
        let start = self.operand(receiver, holds_comments(receiver, Slot::Receiver), needs_parentheses);
        let (mut tail, mut is_tall) = (self.nil(), calls >= LONG_CHAIN);
        for (index, &(kind, operands)) in links.iter().rev().enumerate() {
            let comments = if index == 0 { start.after } else { operands[0].notes.after() };
            tail += self.trailing(comments, true);
            if comments.iter().any(|comment| comment.ends_line() || comment.own_line) {
                is_tall = true;
                tail += self.arena.hardline();
            } else if calls >= LONG_CHAIN && kind.is_call() {
                tail += self.arena.line_();
            }
            if let NodeKind::Method { method: name, optional } | NodeKind::Field { field: name, optional } = kind {
                tail += self.text(if *optional { "?." } else { "." }) + self.name(&name.name);
            }
            if kind.is_call() {
                tail += self.arguments("(", &operands[1..], ")", true);
            }
        }
        start.doc + if is_tall { tail.nest(INDENT).group() } else { tail }
    }

    fn select(self, mut operands: &'a [Expr]) -> Doc<'a> {
        let mut doc = self.nil();
        loop {
            doc += self.text("if ")
                + self.value(&operands[0])
                + " "
                + self.braces(self.value(&operands[1]), false)
                + " else ";
            let otherwise = &operands[2];
            if !(matches!(otherwise.operation(), Some(NodeKind::Select)) && is_unadorned(otherwise)) {
                return (doc + self.braces(self.value(otherwise), false)).group();
            }
            operands = &otherwise.operands;
        }
    }

    /// A table of numbers fills its lines.
    fn list_literal(self, elements: &'a [Expr]) -> Doc<'a> {
        let is_number = |value: &Expr| {
            let is_negated = matches!(value.operation(), Some(NodeKind::Unary(UnaryOp::Negate)));
            let digits = if is_negated { &value.operands[0] } else { value };
            let is_numeric = matches!(&digits.kind, ExprKind::Constant(constant) if constant.value.is_number());
            is_numeric && is_unadorned(value) && is_unadorned(digits)
        };
        if elements.len() < 2 || !elements.iter().all(is_number) {
            return self.arguments("[", elements, "]", true);
        }
        let numbers = self
            .arena
            .intersperse(elements.iter().map(|number| self.value(number)), self.text(",") + self.arena.softline());
        let content = self.arena.line_() + numbers + self.text(",").flat_alt(self.nil());
        (content.nest(INDENT) + self.arena.line_()).brackets().group()
    }

    fn map(self, operands: &'a [Expr]) -> Doc<'a> {
        if operands.is_empty() {
            return self.text("{:}");
        }
        let entry = |(index, pair): (usize, &'a [Expr])| {
            let key = self.operand(&pair[0], holds_comments(&pair[0], Slot::Leading), false);
            let value = self.argument(&pair[1], 2 * index + 2 == operands.len());
            Element { doc: self.leading(key.before) + key.doc + ": " + value.doc, ..value }
        };
        self.list("{", operands.chunks(2).enumerate().map(entry).collect(), "}", true)
    }
}

fn text_with_holes(parts: &[TextPart], holes: &[Expr]) -> String {
    let (mut text, mut holes) = (String::from('"'), holes.iter());
    for part in parts {
        match part {
            TextPart::Fixed { spelling: Some(spelling), .. } => text.push_str(spelling),
            TextPart::Fixed { text: fixed, .. } => literal::escape(fixed, &mut text),
            TextPart::Hole { decimals } => {
                let value = holes.next().map(print_expression).unwrap_or_default();
                // Two braces together would be one brace, and no hole.
                text.push_str(if value.starts_with('{') { "{ " } else { "{" });
                text.push_str(&value);
                text.extend(decimals.map(|decimals| format!(":.{decimals}")));
                text.push('}');
            }
        }
    }
    text + "\""
}
