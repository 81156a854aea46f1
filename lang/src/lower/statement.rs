//! Statements become chains of executed nodes.

use smallvec::smallvec;

use super::{ExitId, Lowering, OpenExits};
use crate::diagnostic::Code;
use crate::graph::{Mark, NodeId, NodeKind, Output};
use crate::script::{BinaryOp, Notes};
use crate::source::Span;
use crate::syntax::{Action, Block, Expr, ExprKind, Statement, StatementKind};
use crate::with_stack;

impl Lowering {
    pub(super) fn statements(&mut self, block: Block) {
        let mut statements = block.statements.into_iter();
        while let Some(statement) = statements.next() {
            self.statement(statement, statements.as_slice());
        }
        self.free_notes(&block.closing);
    }

    /// Lowers a block that follows the open exits. `binder` is the node whose outputs are in scope inside it.
    fn block(&mut self, block: Block, binder: Option<NodeId>) {
        let scope = self.scopes.open();
        binder.into_iter().for_each(|node| self.declare_outputs(node));
        self.outline.push(Mark::Open);
        with_stack(|| self.statements(block));
        self.outline.push(Mark::Close);
        self.scopes.close(scope);
    }

    /// Keeps the comments above something that isn't a node.
    fn free_notes(&mut self, notes: &Notes) {
        if notes.blank_before() {
            self.outline.push(Mark::Blank);
        }
        self.outline.extend(notes.before().iter().map(|_| Mark::Note));
        self.notes.extend_from_slice(notes.before());
    }

    /// Lowers a line that isn't a node.
    fn link_line(&mut self, notes: &Notes, lower: impl FnOnce(&mut Self)) {
        self.free_notes(notes);
        lower(self);
        self.outline.extend(notes.after().iter().map(|_| Mark::NoteBeside));
        self.notes.extend_from_slice(notes.after());
    }

    fn statement(&mut self, Statement { kind, span, notes }: Statement, following: &[Statement]) {
        let node = match kind {
            StatementKind::Action(action) => self.action(action),
            StatementKind::If { branches, otherwise } => self.branches(branches, otherwise),
            StatementKind::Wire { name, ty, value } => {
                let node = self.formula(*value, ty, Mark::Wire);
                let name = Some(name).filter(|name| name.name != "_");
                self.nodes[node.index()]
                    .outputs
                    .extend(name.map(|name| Output { name: Some(name), changeable: false }));
                self.declare_outputs(node);
                node
            }
            StatementKind::Bare(value) => self.bare(*value),
            StatementKind::Label(name) => {
                let mark = Mark::Label(name.name.clone());
                self.label(name);
                let next = following.iter().find(|next| !matches!(next.kind, StatementKind::Wire { .. }));
                if next.is_some_and(|next| matches!(next.kind, StatementKind::Action(_) | StatementKind::If { .. })) {
                    return self.link_line(&notes, |this| this.outline.push(mark));
                }
                let node = self.pass(span);
                self.outline.push(mark);
                node
            }
            StatementKind::Jump { visit, label } => {
                let mark = match label.name.clone() {
                    name if name == "_" => Mark::Stop,
                    name if visit => Mark::Visit(name),
                    name => Mark::Goto(name),
                };
                self.jump(visit, label, span);
                return self.link_line(&notes, |this| this.outline.push(mark));
            }
            StatementKind::Sequence(branches) => return self.link_line(&notes, |this| this.sequence(branches, span)),
            StatementKind::Loose(block) => return self.link_line(&notes, |this| this.loose(block)),
        };
        self.nodes[node.index()].notes = notes;
    }

    fn pass(&mut self, span: Span) -> NodeId {
        let node = self.execute(NodeKind::Pass, Vec::new(), Vec::new(), span);
        self.outline.push(Mark::Statement(node));
        node
    }

    fn action(&mut self, action: Action) -> NodeId {
        let has_arms = action.has_arms();
        let (kind, inputs) = self.operation(action.kind, action.inputs);
        let is_loop = kind.is_loop();
        let node = self.execute(kind, inputs, action.outputs, action.head);
        self.outline.push(Mark::Statement(node));
        if is_loop {
            let done = std::mem::replace(&mut self.open, smallvec![ExitId { node, index: 0 }]);
            self.in_region(|this| action.blocks.into_iter().for_each(|body| this.block(body, Some(node))));
            self.open = done;
            return node;
        }
        self.declare_outputs(node);
        if has_arms {
            self.outline.push(Mark::Open);
            self.arms(node, action.blocks);
            self.free_notes(&action.closing);
            self.outline.push(Mark::Close);
        }
        node
    }

    fn arms(&mut self, node: NodeId, blocks: Vec<Block>) {
        let goes_on_without_arm = blocks.len() < self.nodes[node.index()].exits.len();
        let mut ends = if goes_on_without_arm { std::mem::take(&mut self.open) } else { OpenExits::new() };
        for (index, mut block) in blocks.into_iter().enumerate() {
            self.nodes[node.index()].exits[index].notes = std::mem::take(&mut block.arm_notes);
            self.open = smallvec![ExitId { node, index: index as u32 }];
            self.block(block, None);
            ends.append(&mut self.open);
        }
        self.open = ends;
    }

    fn branches(&mut self, branches: Vec<Action>, otherwise: Option<Block>) -> NodeId {
        let mut ends = OpenExits::new();
        let mut first = None;
        for branch in branches {
            let (kind, inputs) = self.operation(branch.kind, branch.inputs);
            let node = self.execute(kind, inputs, branch.outputs, branch.head);
            self.outline.push(if first.is_none() { Mark::Statement(node) } else { Mark::ElseIf(node) });
            first.get_or_insert(node);
            let not_taken = std::mem::replace(&mut self.open, smallvec![ExitId { node, index: 0 }]);
            branch.blocks.into_iter().for_each(|block| self.block(block, Some(node)));
            ends.extend(std::mem::replace(&mut self.open, not_taken));
        }
        otherwise.into_iter().for_each(|block| self.block(block, None));
        self.open.append(&mut ends);
        first.expect("an `if` has a branch")
    }

    /// The branches are the links out of one exit, so a `sequence` that follows several, or none, needs a node.
    fn sequence(&mut self, branches: Vec<Block>, span: Span) {
        let keyword = Span { start: span.start, end: span.start + "sequence".len() as u32 };
        if self.open.len() != 1 {
            self.pass(keyword);
        }
        let carrier = &mut self.nodes[self.open[0].node.index()].exits[self.open[0].index as usize];
        if carrier.sequence == Span::default() {
            carrier.sequence = keyword;
        }
        self.outline.push(Mark::Sequence);
        let (exit, count) = (self.open.clone(), branches.len());
        for (index, branch) in branches.into_iter().enumerate() {
            self.open = exit.clone();
            if index + 1 < count {
                self.in_region(|this| this.block(branch, None));
            } else {
                self.block(branch, None);
            }
        }
    }

    fn loose(&mut self, block: Block) {
        let open = std::mem::take(&mut self.open);
        let was_loose = std::mem::replace(&mut self.in_loose, true);
        self.outline.push(Mark::Loose);
        self.block(block, None);
        (self.open, self.in_loose) = (open, was_loose);
    }

    fn bare(&mut self, mut value: Expr) -> NodeId {
        if !self.in_loose && !value.contains_error() {
            let help = match &value.kind {
                ExprKind::Operation(NodeKind::Binary(BinaryOp::Equal)) => "to assign, write `=`",
                ExprKind::Operation(NodeKind::Unary(_)) => "to go on from the line before, end it with the operator",
                ExprKind::Operation(kind) if kind.is_call() => "remove the parentheses around the call",
                ExprKind::Name(name, _) if self.scopes.get(name).is_some() => {
                    "to give it as the result, write `return` before it"
                }
                ExprKind::Name(..) | ExprKind::Operation(NodeKind::Field { .. }) => "to call it, add `()`",
                _ => "use its value with `let` or `return`, or remove it",
            };
            self.report(Code::Syntax, value.outer, "this expression does nothing", help);
            let span = value.span;
            return self.action(Action::new(NodeKind::Error, vec![value], span));
        }
        value.parentheses = 0;
        self.formula(value, None, Mark::Bare)
    }
}
