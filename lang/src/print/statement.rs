//! Statements and blocks.

use pretty::DocAllocator;

use super::expression::{is_map, is_unadorned, starts_with};
use super::{Doc, Printer};
use crate::graph::{CustomNode, NodeKind, Output, Receiver};
use crate::script::{Target, TypeName};
use crate::syntax::{Action, Block, Expr, ExprKind, Lookup, Precedence, Statement, StatementKind, literal};
use crate::with_stack;

/// Whether the block may share a line with its braces: it holds at most one statement, which has no block.
fn may_be_short(block: &Block) -> bool {
    match &block.statements[..] {
        [] => true,
        [Statement { kind: StatementKind::Action(action), .. }] => action.blocks.is_empty() && !action.has_arms(),
        [only] => matches!(only.kind, StatementKind::Jump { .. } | StatementKind::Bare(_) | StatementKind::Wire { .. }),
        _ => false,
    }
}

fn is_word(value: &Expr, words: &[&str]) -> bool {
    match &value.kind {
        ExprKind::Name(name, Lookup::Scope) => words.contains(&name.as_str()),
        ExprKind::Operation(NodeKind::Call { function }) => words.contains(&function.name.as_str()),
        _ => false,
    }
}

fn is_only(value: &Expr, word: &str) -> bool {
    value.operation().is_none() && is_word(value, &[word])
}

/// Whether a statement that started with this would be taken for a block or an `if` statement.
fn starts_badly(value: &Expr) -> bool {
    starts_with(value, |first| is_map(first) || matches!(first.operation(), Some(NodeKind::Select)))
}

impl<'a> Printer<'a> {
    pub(super) fn block(self, block: &'a Block) -> Doc<'a> {
        self.block_in_group(block).group()
    }

    /// A block that is broken into lines together with the others of its statement.
    fn block_in_group(self, block: &'a Block) -> Doc<'a> {
        let statements = block.statements.iter().map(|statement| (&statement.notes, self.statement(statement)));
        with_stack(|| self.lines(statements, &block.closing, may_be_short(block)))
    }

    pub(super) fn statement(self, statement: &'a Statement) -> Doc<'a> {
        match &statement.kind {
            StatementKind::Action(action) => self.action(action),
            StatementKind::If { branches, otherwise } => {
                let branch = |branch: &'a Action| {
                    let binding = branch.outputs.first().map(|local| self.text("let ") + self.output(local) + " = ");
                    self.text("if ")
                        + binding
                        + self.value(&branch.inputs[0])
                        + " "
                        + self.block_in_group(&branch.blocks[0])
                };
                let blocks =
                    branches.iter().map(branch).chain(otherwise.iter().map(|block| self.block_in_group(block)));
                let is_chain = branches.len() > 1;
                (self.arena.intersperse(blocks, " else ") + is_chain.then(|| self.break_group())).group()
            }
            StatementKind::Wire { name, ty, value } => {
                self.text("wire ") + self.name(&name.name) + self.annotation(ty.as_deref()) + " = " + self.value(value)
            }
            StatementKind::Bare(value) => {
                let doc = self.unparenthesized(value);
                if value.operation().is_some_and(NodeKind::is_call) || starts_badly(value) { doc.parens() } else { doc }
            }
            StatementKind::Label(name) => self.text("label ") + self.name(&name.name) + ":",
            StatementKind::Jump { visit, label } => {
                self.text(if *visit { "visit " } else { "goto " }) + self.name(&label.name)
            }
            StatementKind::Sequence(branches) => {
                let branches = branches.iter().map(|branch| self.block_in_group(branch));
                (self.text("sequence ") + self.arena.intersperse(branches, " then ")).group()
            }
            StatementKind::Loose(block) => self.text("loose ") + self.block(block),
        }
    }

    pub(super) fn annotation(self, ty: Option<&'a TypeName>) -> Doc<'a> {
        self.nil() + ty.map(|ty| self.text(": ") + self.shown(ty))
    }

    fn output(self, output: &'a Output) -> Doc<'a> {
        output.name.as_ref().map_or_else(|| self.text("_"), |ident| self.name(&ident.name))
    }

    fn outputs(self, outputs: &'a [Output]) -> Doc<'a> {
        self.arena.intersperse(outputs.iter().map(|output| self.output(output)), ", ")
    }

    pub(super) fn target(self, target: &'a Target) -> Doc<'a> {
        self.text("-> ") + self.shown(target)
    }

    /// The dots of a range. After a type such as `int?` they need a space, not to be read as `?.`.
    pub(super) fn dots(self, from: Option<&Expr>, inclusive: bool) -> Doc<'a> {
        let is_spaced = from.is_some_and(|from| is_unadorned(from) && from.precedence() <= Precedence::Cast);
        let dots = self.text(if inclusive { "..=" } else { ".." });
        if is_spaced { dots.enclose(" ", " ") } else { dots }
    }

    fn action(self, action: &'a Action) -> Doc<'a> {
        let Action { kind, inputs, outputs, blocks, .. } = action;
        let input = |index: usize| self.value(&inputs[index]);
        let body = || self.text(" ") + self.block(&blocks[0]);
        let bound = |keyword| self.text(keyword) + self.outputs(outputs) + " in " + input(0);
        let is_changeable = outputs.iter().any(|output| output.changeable);
        let keyword = || self.text(if is_changeable { "var " } else { "let " });
        match kind {
            NodeKind::Local { ty } => {
                let would_execute = |value: &Expr| !is_changeable && ty.is_none() && value.is_plain_call();
                let value = inputs.first().map(|value| self.text(" =") + self.assigned(value, would_execute(value)));
                keyword() + self.outputs(outputs) + self.annotation(ty.as_deref()) + value
            }
            NodeKind::Set { op } => {
                let place = self.guarded(&inputs[0], starts_badly(&inputs[0]));
                place + " " + op.map(|op| op.symbol()) + "=" + self.assigned(&inputs[1], false)
            }
            NodeKind::Match { arms, .. } => self.text("match ") + input(0) + " " + self.match_arms(action, arms),
            NodeKind::ForRange { inclusive } => {
                bound("for ") + self.dots(inputs.first(), *inclusive) + input(1) + body()
            }
            NodeKind::ForEach => bound("for ") + body(),
            NodeKind::While => self.text("while ") + input(0) + body(),
            NodeKind::DoWhile => self.text("do") + body() + " while " + input(0),
            NodeKind::During => bound("during ") + self.dots(inputs.first(), false) + input(1) + body(),
            NodeKind::Break => self.text("break"),
            NodeKind::Continue => self.text("continue"),
            NodeKind::Return => match inputs.len() {
                0 => self.text("return"),
                1 => self.text("return ") + input(0),
                _ => self.text("return ") + self.arguments("(", inputs, ")", true),
            },
            NodeKind::Wait { real: true } => self.text("wait real ") + input(0),
            NodeKind::Wait { real: false } => {
                let is_keyword = starts_with(&inputs[0], |first| is_word(first, &["real", "until", "on"]));
                self.text("wait ") + self.guarded(&inputs[0], is_keyword || is_only(&inputs[0], "frame"))
            }
            NodeKind::WaitFrame => self.text("wait frame"),
            NodeKind::WaitUntil => self.text("wait until ") + input(0),
            NodeKind::WaitOn { message } => {
                self.text("wait on ")
                    + self.shown(message)
                    + (!outputs.is_empty()).then(|| self.outputs(outputs).parens())
            }
            NodeKind::Send { message, to } => {
                let (arguments, target) = inputs.split_at(inputs.len() - usize::from(*to == Receiver::Target));
                let arguments = (!arguments.is_empty()).then(|| self.arguments("(", arguments, ")", target.is_empty()));
                let target =
                    target.first().map(|target| self.text(" to ") + self.guarded(target, is_only(target, "all")));
                self.text("send ")
                    + self.shown(message)
                    + arguments
                    + target
                    + (*to == Receiver::All).then_some(" to all")
            }
            NodeKind::Request { target } => self.target(target),
            NodeKind::Custom(custom) => self.custom_node(action, custom),
            _ if outputs.is_empty() => self.operation(kind, inputs, true),
            _ => {
                let names = self.outputs(outputs);
                let names = if is_changeable || outputs.len() > 1 { names.parens() } else { names };
                keyword() + names + " = " + self.operation(kind, inputs, false)
            }
        }
    }

    fn arms(self, action: &'a Action, mut pattern: impl FnMut(usize) -> Doc<'a>) -> Doc<'a> {
        let arms = action.blocks.iter().enumerate();
        let arms = arms.map(|(index, block)| (&block.arm_notes, pattern(index) + " => " + self.block(block)));
        self.lines(arms, &action.closing, false)
    }

    fn match_arms(self, action: &'a Action, arms: &'a [u32]) -> Doc<'a> {
        let mut cases = action.inputs[1..].iter();
        self.arms(action, |index| match arms.get(index) {
            Some(&count) => {
                let cases = cases.by_ref().take(count as usize).map(|case| self.value(case));
                self.arena.intersperse(cases, self.text(",") + self.arena.softline())
            }
            None => self.text("else"),
        })
    }

    fn custom_node(self, action: &'a Action, custom: &'a CustomNode) -> Doc<'a> {
        let mut doc =
            self.text("node ") + literal::quoted(&custom.kind) + self.arguments("(", &action.inputs, ")", true);
        if !action.outputs.is_empty() {
            let results = custom.outputs.iter().zip(&action.outputs);
            let results = results.map(|(pin, local)| self.name(&pin.name) + ": " + self.output(local));
            doc += self.text(" -> ") + self.arena.intersperse(results, ", ").parens();
        }
        doc + action
            .has_arms()
            .then(|| self.text(" ") + self.arms(action, |index| self.name(&custom.exits[index].name)))
    }
}
