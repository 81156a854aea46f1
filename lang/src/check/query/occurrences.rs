//! Every name in a file's text, with what it stands for.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::parts::{self, Item, Part};
use super::*;
use crate::check::names::Kind;
use crate::graph::{FlowGraph, Node, NodeKind};
use crate::script::{Ident, ItemKind, Path};

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    pub span: Span,
    pub symbol: Symbol,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Declaration,
    Read,
    /// The target of an assignment.
    Write,
    Send,
    /// After the `on` of a handler, a transition or a `wait`.
    Handle,
}

impl Session<'_> {
    /// The names of a file that stand for something, in written order. In a graph file their spans are empty.
    pub fn occurrences(&mut self, project: &Project, file: FileId) -> Vec<Occurrence> {
        let bodies = self.check_bodies(file);
        let bodies = bodies.into_iter().map(|id| (Arc::as_ptr(&self.program()[id].graph), id)).collect();
        let text = project.source(file).text.as_deref().unwrap_or_default();
        let mut found = self.quietly(|session| {
            let mut finder = Finder { session, project, text, bodies, bindings: Vec::new(), found: Vec::new() };
            finder.items(Scope::of_file(file), &project.files[file.0 as usize].script.items);
            finder.found
        });
        if !text.is_empty() {
            found.retain(|it| it.span.start < it.span.end);
            found.sort_by_key(|it| it.span.start);
            found.dedup_by_key(|it| it.span);
        }
        found
    }
}

struct Finder<'s, 'a> {
    session: &'s mut Session<'a>,
    project: &'s Project,
    text: &'s str,
    bodies: FxHashMap<*const FlowGraph, BodyId>,
    /// A transition's condition and action share its bindings, which count as the condition's.
    bindings: Vec<(Span, Symbol)>,
    found: Vec<Occurrence>,
}

impl Finder<'_, '_> {
    fn add(&mut self, span: Span, symbol: impl Into<Option<Symbol>>, usage: Usage) {
        self.found.extend(symbol.into().map(|symbol| Occurrence { span, symbol, usage }));
    }

    fn items(&mut self, scope: Scope, items: &[Item]) {
        for item in items {
            self.declarations(scope, item);
            self.bindings.clear();
            for part in parts::of_item(item) {
                match part {
                    Part::Path(path, kind) => self.path(scope, path, kind),
                    Part::Body(graph, ..) => {
                        self.bodies.get(&Arc::as_ptr(graph)).copied().into_iter().for_each(|it| self.body(it))
                    }
                    Part::Pattern(_) => {}
                }
            }
            if let Some(inside) = self.session.scope_inside(scope, item) {
                with_stack(|| self.items(inside, item.members()));
            }
        }
    }

    fn declare(&mut self, scope: Scope, kind: Kind, ident: &Ident) -> Option<Symbol> {
        let symbol = self.session.checker.names.own(scope, kind, &ident.name).and_then(Declared::symbol);
        self.add(ident.span, symbol, Usage::Declaration);
        symbol
    }

    fn declarations(&mut self, scope: Scope, item: &Item) {
        let none = Vec::new();
        let (symbol, parameters) = match &item.kind {
            ItemKind::Struct(record) => (self.declare(scope, Kind::Type, &record.name), &record.fields),
            ItemKind::Message(record) => (self.declare(scope, Kind::Message, &record.name), &record.fields),
            ItemKind::Machine(it) | ItemKind::Behaviour(it) => {
                (self.declare(scope, Kind::Type, &it.name), &it.parameters)
            }
            ItemKind::Variable(variable) => (self.declare(scope, Kind::Value, &variable.name), &none),
            ItemKind::Function(function) => (self.declare(scope, Kind::Function, &function.name), &none),
            ItemKind::State(state) => (self.declare(scope, Kind::State, &state.name), &none),
            ItemKind::Enum(declared) => {
                if let Some(Symbol::Type(ty)) = self.declare(scope, Kind::Type, &declared.name)
                    && let TypeKind::Enum(id) = self.session.program().types.kind(ty)
                {
                    for (case, index) in
                        declared.cases.iter().zip(0..self.session.program().types[id].cases.len() as u32)
                    {
                        self.add(case.name.span, Symbol::Case(id, index), Usage::Declaration);
                    }
                }
                return;
            }
            ItemKind::Use(mount) => {
                mount.alias.iter().for_each(|alias| _ = self.declare(scope, Kind::Value, alias));
                let behaviour = self.session.resolve(scope, &mount.behaviour, PathKind::Behaviour);
                let names = mount.arguments.iter().filter_map(|argument| argument.name.as_ref());
                return self.parameter_names(behaviour, names, Usage::Read);
            }
            _ => return,
        };
        self.parameter_names(symbol, parameters.iter().map(|parameter| &parameter.name), Usage::Declaration);
    }

    fn parameter_names<'i>(&mut self, callee: Option<Symbol>, names: impl Iterator<Item = &'i Ident>, usage: Usage) {
        let mut names = names.peekable();
        let callee = callee.filter(|_| names.peek().is_some());
        let Some(signature) = callee.and_then(|callee| self.session.signature(self.project, callee)) else { return };
        let symbols: FxHashMap<_, _> = signature.parameters.iter().rev().map(|it| (&it.name, it.symbol)).collect();
        names.for_each(|ident| self.add(ident.span, symbols.get(&ident.name).copied().flatten(), usage));
    }

    fn path(&mut self, scope: Scope, path: &Path, kind: PathKind) {
        let symbol = self.session.resolve(scope, path, kind);
        let usage = match kind {
            PathKind::SentMessage => Usage::Send,
            PathKind::HandledMessage => Usage::Handle,
            _ => Usage::Read,
        };
        let parts = if kind == PathKind::Import { &path.0[path.0.len() - 1..] } else { &path.0[..] };
        self.path_to(scope, parts, symbol, usage);
    }

    /// The parts before the last are the states around a state, or else an import.
    fn path_to(&mut self, scope: Scope, parts: &[Ident], symbol: Option<Symbol>, usage: Usage) {
        let Some((last, before)) = parts.split_last() else { return };
        self.add(last.span, symbol, usage);
        if let Some(Symbol::State(state)) = symbol {
            let around: Vec<StateId> = self.session.program().ancestry(state).skip(1).collect();
            before.iter().rev().zip(around).for_each(|(part, state)| self.add(part.span, Symbol::State(state), usage));
        } else if let [import] = before {
            let symbol = self.session.resolve(Scope::of_file(scope.file), &Path(before.into()), PathKind::Import);
            self.add(import.span, symbol.filter(|it| matches!(it, Symbol::Import(_))), Usage::Read);
        }
    }

    fn body(&mut self, body: BodyId) {
        let Body { ref graph, scope, .. } = self.session.program()[body];
        let (graph, first) = (graph.clone(), self.found.len());
        let mut assigned = Vec::new();
        for (node, id) in graph.nodes.iter().zip(graph.ids()) {
            for (output, index) in node.outputs.iter().zip(0..) {
                let Some(ident) = &output.name else { continue };
                let symbol = self.local(body, &graph, OutputId { node: id, index });
                self.add(ident.span, symbol, Usage::Declaration);
            }
            for input in &node.inputs {
                let is_local = |output: &OutputId| !graph[output.node].outputs.is_empty();
                if let Some(output) = input.link().filter(is_local) {
                    let symbol = self.local(body, &graph, output);
                    self.add(self.without_sigil(input.span), symbol, Usage::Read);
                }
            }
            parts::of_node(&node.kind).into_iter().for_each(|(path, kind)| self.path(scope, path, kind));
            self.node(body, &graph, id);
            if let NodeKind::Set { .. } = node.kind {
                assigned.push(node.inputs[0].span.end);
            }
        }
        assigned.sort_unstable();
        for occurrence in self.found[first..].iter_mut().filter(|it| assigned.binary_search(&it.span.end).is_ok()) {
            occurrence.usage = Usage::Write;
        }
    }

    fn local(&mut self, body: BodyId, graph: &FlowGraph, output: OutputId) -> Symbol {
        let own = Symbol::Local(body, output);
        let is_clause = matches!(self.session.program()[body].role, Role::Condition { .. } | Role::Action { .. });
        let name = graph[output.node].outputs.get(output.index as usize).and_then(|it| it.name.as_ref());
        let Some(binding) = name.filter(|_| is_clause && output.node == graph.entry) else { return own };
        self.bindings.iter().find(|(span, _)| *span == binding.span).map(|(_, symbol)| *symbol).unwrap_or_else(|| {
            self.bindings.push((binding.span, own));
            own
        })
    }

    /// The name in `$name` or `$.name`.
    fn without_sigil(&self, span: Span) -> Span {
        let name = self.text.get(span.range()).unwrap_or_default().trim_start_matches(['$', '.', ' ', '\t']);
        Span { start: span.end - name.len() as u32, end: span.end }
    }

    /// The `kind` of `node "kind"`.
    fn quoted(&self, span: Span) -> Span {
        let mut pieces = self.text.get(span.range()).unwrap_or_default().split('"').map(|piece| piece.len() as u32);
        let start = span.start + pieces.next().unwrap_or(0) + 1;
        Span { start, end: start + pieces.next().unwrap_or(0) }
    }

    fn node(&mut self, body: BodyId, graph: &FlowGraph, id: NodeId) {
        let node = &graph[id];
        let span = match &node.kind {
            NodeKind::Name(_) => self.without_sigil(node.span),
            NodeKind::This => return self.add(node.span, Symbol::Word(Word::This), Usage::Read),
            NodeKind::Field { field: ident, .. }
            | NodeKind::Method { method: ident, .. }
            | NodeKind::Call { function: ident, .. } => ident.span,
            NodeKind::Custom(_) => self.quoted(node.span),
            NodeKind::Spawn { .. } | NodeKind::Send { .. } => Span::default(),
            _ => return,
        };
        let symbol = self.meaning(body, id).or_else(|| self.session.callees(body, id).first().copied());
        if span != Span::default() || self.text.is_empty() {
            self.add(span, symbol, Usage::Read);
        }
        self.parameter_names(symbol, node.inputs.iter().filter_map(|input| input.name.as_deref()), Usage::Read);
        let Body { ref typed, scope, .. } = self.session.program()[body];
        let mentioned = match typed.node(id).meaning {
            Meaning::InState(state) => Symbol::State(state),
            Meaning::Count(message) | Meaning::Received(message) => Symbol::Message(message),
            _ => return,
        };
        self.path_to(scope, &dotted_path(graph, node, node.inputs.len() - 1), Some(mentioned), Usage::Read);
    }

    fn meaning(&mut self, body: BodyId, node: NodeId) -> Option<Symbol> {
        let program = &mut self.session.checker.program;
        let body = &program.bodies[body.index()];
        Some(match body.typed.node(node).meaning {
            Meaning::Namespace(Namespace::Import(file)) => Symbol::Import(file),
            Meaning::Namespace(Namespace::Enum(id)) => Symbol::Type(program.types.intern(TypeKind::Enum(id))),
            Meaning::Namespace(Namespace::Type(ty)) => Symbol::Type(ty),
            Meaning::Namespace(Namespace::Mount(mount)) => Symbol::Mount(mount),
            Meaning::Namespace(Namespace::Time) => Symbol::Word(Word::Time),
            // The name of a host's behaviour stands for its object.
            Meaning::MountVariable(mount, _) if body.graph[node].inputs.is_empty() => Symbol::Mount(mount),
            Meaning::HostField(id, index) => Symbol::Field(program.types[id].record, index),
            Meaning::Variable(id) | Meaning::HandleVariable(id) | Meaning::MountVariable(_, id) => Symbol::Variable(id),
            Meaning::Constant(index) => Symbol::Constant(index),
            Meaning::EnumCase(index) => match body.receiver(node) {
                Owner::Namespace(Namespace::Enum(id)) => Symbol::Case(id, index),
                _ => return None,
            },
            Meaning::Field(index) => match program.types.kind(body.typed.input(node, 0).to) {
                TypeKind::Record(record) => Symbol::Field(record, index),
                _ => Symbol::Component(body.typed.input(node, 0).to, index),
            },
            Meaning::Property(property) => Symbol::Property(property),
            Meaning::Clock(clock) => Symbol::Clock(clock),
            Meaning::Done(_) | Meaning::MountDone(_) | Meaning::HostDone(_) => Symbol::Word(Word::Done),
            Meaning::Call(ref call) => match call.callee {
                Callee::Function(id) | Callee::HandleFunction(id) | Callee::MountFunction(_, id) => {
                    Symbol::Function(id)
                }
                Callee::Native(id, _) => Symbol::Native(id),
                _ => return None,
            },
            _ => return None,
        })
    }
}

/// The names of an input that is written `A.B.C`.
pub(super) fn dotted_path(graph: &FlowGraph, node: &Node, input: usize) -> Vec<Ident> {
    let mut parts = Vec::new();
    let mut link = node.inputs[input].link();
    while let Some(node) = link.map(|output| &graph[output.node]).filter(|_| parts.len() < graph.nodes.len()) {
        match &node.kind {
            NodeKind::Field { field, .. } => parts.push(field.clone()),
            NodeKind::Name(name) => parts.push(Ident { name: name.clone(), span: node.span }),
            _ => break,
        }
        link = node.inputs.first().and_then(|input| input.link());
    }
    parts.reverse();
    parts
}
