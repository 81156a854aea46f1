//! Writes a body's statements by following an outline. Any outline may be given: one that doesn't place every node
//! once, in a form that its kind has, gives `None`.

use super::names::Names;
use crate::graph::{FlowGraph, Mark, NodeId, NodeKind, Output, OutputId};
use crate::script::{Comment, Ident, Name, Notes};
use crate::source::Span;
use crate::syntax::{Action, Block, MAX_BRACKET_DEPTH, Statement, StatementKind};
use crate::with_stack;

pub fn body(graph: &FlowGraph, outline: &[Mark], notes: &[Comment]) -> Option<Block> {
    let mut is_wire = vec![false; graph.nodes.len()];
    for mark in outline {
        if let Some(node) = mark.node() {
            *is_wire.get_mut(node.index())? = matches!(mark, Mark::Wire(_));
        }
    }
    let names = Names::new(graph);
    let mut writer = Writer { graph, marks: outline, notes, is_wire, is_placed: Vec::new(), names, depth: 0 };
    loop {
        (writer.marks, writer.notes, writer.is_placed) = (outline, notes, vec![false; graph.nodes.len()]);
        writer.place(graph.entry)?;
        writer.declare(graph.entry);
        let mut block = writer.statements()?;
        if !writer.marks.is_empty() || writer.is_placed.contains(&false) {
            return None;
        }
        if !writer.names.settle_clashes() {
            if !writer.notes.is_empty() {
                block.closing.edit().before.extend_from_slice(writer.notes);
            }
            return Some(block);
        }
    }
}

pub struct Writer<'g> {
    pub graph: &'g FlowGraph,
    /// What is left of the outline and of the free notes.
    marks: &'g [Mark],
    notes: &'g [Comment],
    pub is_wire: Vec<bool>,
    is_placed: Vec<bool>,
    pub names: Names<'g>,
    depth: usize,
}

fn ident(name: Name) -> Ident {
    Ident { name, span: Span::default() }
}

impl<'g> Writer<'g> {
    pub fn place(&mut self, node: NodeId) -> Option<()> {
        (!std::mem::replace(&mut self.is_placed[node.index()], true)).then_some(())
    }

    fn declare(&mut self, node: NodeId) {
        (0..self.graph[node].outputs.len() as u32).for_each(|index| self.names.declare(OutputId { node, index }));
    }

    fn next(&mut self) -> Option<&'g Mark> {
        self.marks.split_off_first()
    }

    pub fn eat(&mut self, mark: Mark) -> bool {
        self.marks.first() == Some(&mark) && self.next().is_some()
    }

    fn free_notes(&mut self) -> Notes {
        let mut notes = Notes::default();
        if self.eat(Mark::Blank) {
            notes.edit().blank_before = true;
        }
        while self.eat(Mark::Note) {
            notes.edit().before.extend(self.notes.split_off_first().cloned());
        }
        notes
    }

    fn statements(&mut self) -> Option<Block> {
        let mut statements = Vec::new();
        loop {
            let mut notes = self.free_notes();
            if matches!(self.marks.first(), None | Some(Mark::Close)) {
                return Some(Block { statements, closing: notes, ..Block::default() });
            }
            let (kind, owner) = self.statement()?;
            match owner {
                Some(_) if notes.has_comments() => return None,
                Some(node) => notes = self.graph[node].notes.clone(),
                None => {
                    while !notes.after().last().is_some_and(Comment::ends_line) && self.eat(Mark::NoteBeside) {
                        notes.edit().after.extend(self.notes.split_off_first().cloned());
                    }
                }
            }
            statements.push(Statement { kind, span: Span::default(), notes });
        }
    }

    fn block(&mut self, binder: Option<NodeId>) -> Option<Block> {
        (self.eat(Mark::Open) && self.depth < MAX_BRACKET_DEPTH).then_some(())?;
        let scope = self.names.scopes.open();
        binder.into_iter().for_each(|node| self.declare(node));
        self.depth += 1;
        let block = with_stack(|| self.statements())?;
        self.depth -= 1;
        self.names.scopes.close(scope);
        self.eat(Mark::Close).then_some(block)
    }

    /// The next statement, and the node whose comments it has.
    fn statement(&mut self) -> Option<(StatementKind, Option<NodeId>)> {
        let jump = |visit, label: &str| StatementKind::Jump { visit, label: ident(label.into()) };
        Some(match *self.next()? {
            Mark::Statement(node) => match self.graph[node].kind {
                NodeKind::Pass => {
                    self.place(node)?;
                    match self.next()? {
                        Mark::Label(name) => (StatementKind::Label(ident(name.clone())), Some(node)),
                        Mark::Sequence if !self.graph[node].notes.has_comments() => (self.sequence()?, None),
                        _ => return None,
                    }
                }
                NodeKind::If | NodeKind::IfLet => (self.branches(node)?, Some(node)),
                _ => (StatementKind::Action(self.action(node)?), Some(node)),
            },
            Mark::Wire(node) => {
                let (ty, value) = self.formula(node)?;
                let local = OutputId { node, index: 0 };
                self.names.declare(local);
                let name = ident(self.names.of(local).unwrap_or_else(|| "_".into()));
                (StatementKind::Wire { name, ty, value: Box::new(value) }, Some(node))
            }
            Mark::Bare(node) => {
                let (ty, value) = self.formula(node)?;
                (ty.is_none() && !value.notes.has_comments() && self.graph[node].outputs.is_empty()).then_some(())?;
                (StatementKind::Bare(Box::new(value)), Some(node))
            }
            Mark::Label(ref name) => (StatementKind::Label(ident(name.clone())), None),
            Mark::Goto(ref label) => (jump(false, label), None),
            Mark::Visit(ref label) => (jump(true, label), None),
            Mark::Stop => (jump(false, "_"), None),
            Mark::Sequence => (self.sequence()?, None),
            Mark::Loose => (StatementKind::Loose(self.block(None)?), None),
            _ => return None,
        })
    }

    fn sequence(&mut self) -> Option<StatementKind> {
        let mut branches = vec![self.block(None)?];
        while self.marks.first() == Some(&Mark::Open) {
            branches.push(self.block(None)?);
        }
        Some(StatementKind::Sequence(branches))
    }

    /// An executed node, up to its blocks.
    fn head(&mut self, id: NodeId) -> Option<Action> {
        let node = &self.graph[id];
        node.executed.then_some(())?;
        self.place(id)?;
        let output = |(index, output): (usize, &Output)| Output {
            name: self.names.of(OutputId { node: id, index: index as u32 }).map(ident),
            changeable: output.changeable,
        };
        let outputs = node.outputs.iter().enumerate().map(output).collect();
        Some(Action { outputs, ..Action::new(node.kind.clone(), self.inputs(id)?, Span::default()) })
    }

    fn branches(&mut self, mut node: NodeId) -> Option<StatementKind> {
        let mut branches = Vec::new();
        loop {
            let head = self.head(node)?;
            branches.push(Action { blocks: vec![self.block(Some(node))?], ..head });
            let Some(&Mark::ElseIf(next)) = self.marks.first() else { break };
            let is_branch = matches!(self.graph[next].kind, NodeKind::If | NodeKind::IfLet);
            (is_branch && !self.graph[next].notes.has_comments()).then_some(())?;
            self.next();
            node = next;
        }
        let otherwise = if self.marks.first() == Some(&Mark::Open) { Some(self.block(None)?) } else { None };
        Some(StatementKind::If { branches, otherwise })
    }

    fn action(&mut self, id: NodeId) -> Option<Action> {
        let node = &self.graph[id];
        let mut action = self.head(id)?;
        if node.kind.is_loop() {
            action.blocks.push(self.block(Some(id))?);
            return Some(action);
        }
        self.declare(id);
        if let Some(count) = node.kind.arm_count() {
            self.eat(Mark::Open).then_some(())?;
            for exit in &node.exits[..count] {
                action.blocks.push(Block { arm_notes: exit.notes.clone(), ..self.block(None)? });
            }
            action.closing = self.free_notes();
            self.eat(Mark::Close).then_some(())?;
        }
        Some(action)
    }
}
