//! Gives each comment and blank line to the thing that it belongs to.
//!
//! The walk follows written order and offers a comment only the places that the graph has too. A comment that stands
//! elsewhere goes to the next such place, or else above its statement.

use super::{Action, Block, Body, Expr, ExprKind, Statement, StatementKind, SyntaxScript};
use crate::graph::NodeKind;
use crate::script::{Comment, Item, ItemKind, Notes, Parameter, Trigger};
use crate::source::Span;
use crate::with_stack;

pub fn attach(script: &mut SyntaxScript, text: &str, comments: &[Span]) {
    let mut attacher = Attacher { text, comments };
    attacher.items(&mut script.items, &mut script.closing, text.len() as u32);
}

/// Where an operand stands, which decides on what sides it can hold comments without parentheses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    /// In a bracketed list: both.
    Element,
    /// A map's key, or the operand after a binary operator or `=`: before.
    Leading,
    /// A map's value: after, and before as well.
    MapValue,
    /// Before a dot: after.
    Receiver,
    Tight,
}

impl Slot {
    /// The slot of input `index` of a node with `count` inputs.
    pub fn of(kind: &NodeKind, index: usize, count: usize) -> Slot {
        use NodeKind::*;
        match kind {
            Method { .. } | Field { .. } if index == 0 => Slot::Receiver,
            Spawn { on: true, .. } | Send { to: crate::graph::Receiver::Target, .. } if index + 1 == count => {
                Slot::Tight
            }
            Call { .. } | Method { .. } | Spawn { .. } | Send { .. } | Custom(_) | List => Slot::Element,
            Return if count > 1 => Slot::Element,
            Map if index % 2 == 1 => Slot::MapValue,
            Binary(_) | Set { .. } if index == 1 => Slot::Leading,
            Map | Local { .. } => Slot::Leading,
            _ => Slot::Tight,
        }
    }
}

struct Attacher<'a> {
    text: &'a str,
    /// The comments that have no place yet.
    comments: &'a [Span],
}

const SPACE: [char; 5] = [' ', '\t', '\r', '\n', '\u{FEFF}'];

impl Attacher<'_> {
    fn space_before(&self, position: u32) -> &str {
        let before = &self.text[..position as usize];
        &before[before.trim_end_matches(SPACE).len()..]
    }

    fn space_after(&self, position: u32) -> &str {
        let after = &self.text[position as usize..];
        &after[..after.len() - after.trim_start_matches(SPACE).len()]
    }

    fn next_before(&self, position: u32) -> Option<Span> {
        self.comments.first().copied().filter(|comment| comment.start < position)
    }

    fn take(&mut self, span: Span) -> Comment {
        self.comments = &self.comments[1..];
        let written = &self.text[span.range()];
        let text = match written.contains('\r') {
            true => written.split('\n').map(|line| line.trim_end_matches('\r')).collect::<Vec<_>>().join("\n").into(),
            false => written.into(),
        };
        let own_line = self.space_before(span.start).contains('\n');
        Comment { text, own_line, blank_after: has_blank_line(self.space_after(span.end)) }
    }

    fn take_before(&mut self, notes: &mut Notes, position: u32) {
        while let Some(comment) = self.next_before(position) {
            notes.edit().before.push(self.take(comment));
        }
    }

    fn take_after(&mut self, notes: &mut Notes, position: u32) {
        while let Some(comment) = self.next_before(position) {
            notes.edit().after.push(self.take(comment));
        }
    }

    /// The blank line and the comments above a line that starts at `start`.
    fn above(&mut self, notes: &mut Notes, start: u32) {
        let first = self.next_before(start).map_or(start, |comment| comment.start);
        if has_blank_line(self.space_before(first)) {
            notes.edit().blank_before = true;
        }
        self.take_before(notes, start);
    }

    /// The comments that follow `end` on its line. After a comma, one that the next element follows is left to that.
    fn beside(&mut self, notes: &mut Notes, mut end: u32) {
        let mut after_comma = false;
        while let Some(&comment) = self.comments.first().filter(|comment| comment.start >= end) {
            let gap = self.text[end as usize..comment.start as usize].bytes();
            if !gap.clone().all(|byte| b" \t\r,;".contains(&byte)) {
                break;
            }
            after_comma |= gap.into_iter().any(|byte| byte == b',');
            let is_block = self.text[comment.range()].starts_with("/*");
            if after_comma && is_block && !self.space_after(comment.end).contains('\n') {
                break;
            }
            let taken = self.take(comment);
            let ends_line = taken.ends_line();
            notes.edit().after.push(taken);
            end = comment.end;
            if ends_line {
                break;
            }
        }
    }

    /// Ends a line: what is left inside it goes above it.
    fn finish(&mut self, notes: &mut Notes, end: u32) {
        self.take_before(notes, end);
        self.beside(notes, end);
    }

    fn closing(&mut self, notes: &mut Notes, end: u32) {
        if self.next_before(end).is_some() {
            self.above(notes, end);
        }
    }

    fn items(&mut self, items: &mut [Item<Body>], closing: &mut Notes, end: u32) {
        for item in items {
            self.above(&mut item.notes, item.span.start);
            with_stack(|| self.item(&mut item.kind, item.span.end));
            self.finish(&mut item.notes, item.span.end);
        }
        self.closing(closing, end);
    }

    fn item(&mut self, kind: &mut ItemKind<Body>, end: u32) {
        match kind {
            ItemKind::Import(_) | ItemKind::Error(_) => {}
            ItemKind::Variable(variable) => variable.value.iter_mut().for_each(|value| self.body(value)),
            ItemKind::Struct(record) => {
                self.parameters(&mut record.fields);
                self.closing(&mut record.closing, end);
            }
            ItemKind::Message(record) => self.parameters(&mut record.fields),
            ItemKind::Enum(declared) => {
                for case in &mut declared.cases {
                    self.above(&mut case.notes, case.name.span.start);
                    self.finish(&mut case.notes, case.name.span.end);
                }
                self.closing(&mut declared.closing, end);
            }
            ItemKind::Function(function) => {
                self.parameters(&mut function.parameters);
                self.body(&mut function.body);
            }
            ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => {
                self.parameters(&mut machine.parameters);
                self.items(&mut machine.members, &mut machine.closing, end);
            }
            ItemKind::Test(test) => self.body(&mut test.body),
            ItemKind::State(state) => self.items(&mut state.members, &mut state.closing, end),
            ItemKind::Handler(handler) => {
                match &mut handler.trigger {
                    Trigger::At(time) | Trigger::Every(time) => self.body(time),
                    Trigger::During { from, to, .. } => [from, to].into_iter().for_each(|time| self.body(time)),
                    _ => {}
                }
                self.body(&mut handler.body);
            }
            ItemKind::Transition(transition) => {
                let bodies = [&mut transition.after, &mut transition.when, &mut transition.action];
                bodies.into_iter().flatten().for_each(|body| self.body(body));
            }
            ItemKind::Use(mount) => {
                for argument in &mut mount.arguments {
                    let span = argument.value.span();
                    self.above(&mut argument.notes, argument.name.as_ref().map_or(span, |name| name.span).start);
                    self.body(&mut argument.value);
                    self.finish(&mut argument.notes, span.end);
                }
            }
        }
    }

    fn parameters(&mut self, parameters: &mut [Parameter<Body>]) {
        for parameter in parameters {
            self.above(&mut parameter.notes, parameter.name.span.start);
            parameter.default.iter_mut().for_each(|default| self.body(default));
            self.finish(&mut parameter.notes, parameter.default.as_ref().map_or(parameter.ty.span, Body::span).end);
        }
    }

    fn body(&mut self, body: &mut Body) {
        match body {
            Body::Block(block) => self.block(block),
            Body::Value(value) => self.expression(value, Slot::Tight),
        }
    }

    fn block(&mut self, block: &mut Block) {
        for statement in &mut block.statements {
            self.above(&mut statement.notes, statement.span.start);
            with_stack(|| self.statement(statement));
            self.finish(&mut statement.notes, statement.span.end);
        }
        self.closing(&mut block.closing, block.span.end);
    }

    fn statement(&mut self, statement: &mut Statement) {
        let end = statement.span.end;
        self.take_before(&mut statement.notes, first_place(statement.span, &statement.kind));
        match &mut statement.kind {
            StatementKind::Action(action) => self.action(action, end),
            StatementKind::If { branches, otherwise } => {
                branches.iter_mut().for_each(|branch| self.action(branch, end));
                otherwise.iter_mut().for_each(|block| self.block(block));
            }
            StatementKind::Wire { value, .. } => self.expression(value, Slot::Tight),
            StatementKind::Bare(value) => self.inside(value),
            StatementKind::Sequence(branches) => branches.iter_mut().for_each(|branch| self.block(branch)),
            StatementKind::Loose(block) => self.block(block),
            StatementKind::Label(_) | StatementKind::Jump { .. } => {}
        }
    }

    fn action(&mut self, action: &mut Action, end: u32) {
        let has_arms = action.has_arms();
        let Action { kind, inputs, blocks, closing, head, .. } = action;
        match &*kind {
            NodeKind::DoWhile => {
                blocks.iter_mut().for_each(|block| self.block(block));
                self.operands(kind, inputs, end);
            }
            NodeKind::Match { arms, .. } => {
                let (value, mut cases) = inputs.split_at_mut(1);
                self.expression(&mut value[0], Slot::Tight);
                for (index, block) in blocks.iter_mut().enumerate() {
                    let own;
                    (own, cases) = cases.split_at_mut(arms.get(index).map_or(0, |&count| count as usize));
                    let before_block = &self.text[..block.span.start as usize];
                    let start = own.first().map(|case| case.outer.start);
                    let start =
                        start.unwrap_or_else(|| before_block.rfind("else").unwrap_or(before_block.len()) as u32);
                    self.arm(start, own, block);
                }
            }
            NodeKind::Custom(custom) => {
                self.operands(kind, inputs, head.end);
                custom.exits.iter().zip(blocks).for_each(|(pin, block)| self.arm(pin.span.start, &mut [], block));
            }
            _ => {
                self.operands(kind, inputs, head.end);
                blocks.iter_mut().for_each(|block| self.block(block));
            }
        }
        if has_arms {
            self.closing(closing, end);
        }
    }

    fn arm(&mut self, start: u32, cases: &mut [Expr], block: &mut Block) {
        self.above(&mut block.arm_notes, start);
        cases.iter_mut().for_each(|case| self.expression(case, Slot::Tight));
        self.block(block);
        self.beside(&mut block.arm_notes, block.span.end);
    }

    /// `end` is where the node's text ends, or its next part starts.
    fn operands(&mut self, kind: &NodeKind, operands: &mut [Expr], end: u32) {
        let count = operands.len();
        for index in 0..count {
            let limit = operands.get(index + 1).map_or(end, |next| next.outer.start);
            let (operand, slot) = (&mut operands[index], Slot::of(kind, index, count));
            self.expression(operand, slot);
            match (slot, kind) {
                (Slot::Element | Slot::MapValue, _) if index + 1 == count => self.take_after(&mut operand.notes, end),
                (Slot::Element | Slot::MapValue, _) => {
                    self.take_after(&mut operand.notes, operand.outer.end);
                    if self.next_before(limit).is_some() {
                        self.beside(&mut operand.notes, operand.outer.end);
                    }
                }
                (Slot::Receiver, NodeKind::Method { method: name, .. } | NodeKind::Field { field: name, .. }) => {
                    self.take_after(&mut operand.notes, name.span.start);
                }
                _ => {}
            }
        }
    }

    fn expression(&mut self, value: &mut Expr, slot: Slot) {
        if self.next_before(value.outer.end).is_none() {
            return;
        }
        if value.parentheses > 0 || !matches!(slot, Slot::Tight | Slot::Receiver) {
            self.take_before(&mut value.notes, value.span.start);
        }
        self.inside(value);
        if value.parentheses > 0 {
            self.take_after(&mut value.notes, value.outer.end);
        }
    }

    fn inside(&mut self, value: &mut Expr) {
        match &value.kind {
            // A string has to stay on one line, so its holes keep no comments.
            ExprKind::Operation(NodeKind::Text(_)) => {}
            ExprKind::Operation(kind) => with_stack(|| self.operands(kind, &mut value.operands, value.span.end)),
            _ => {}
        }
    }
}

/// Where a statement can first hold a comment. One that stands earlier goes above it, and not deep inside it.
fn first_place(statement: Span, kind: &StatementKind) -> u32 {
    let action = match kind {
        StatementKind::Action(action) => action,
        StatementKind::If { branches, .. } => &branches[0],
        StatementKind::Wire { value, .. } => return value.outer.start,
        // It has no pin after it to hold the comments inside its parentheses.
        StatementKind::Bare(value) => return value.span.start,
        _ => return statement.start,
    };
    let is_first_tight = Slot::of(&action.kind, 0, action.inputs.len()) == Slot::Tight;
    match action.inputs.first() {
        Some(first) if is_first_tight && !matches!(action.kind, NodeKind::DoWhile) => first.outer.start,
        _ => action.head.start,
    }
}

fn has_blank_line(space: &str) -> bool {
    space.bytes().filter(|&byte| byte == b'\n').nth(1).is_some()
}
