//! What can be written at a cursor.
//!
//! The declaration around the cursor is parsed on its own, with `MARKER(a, b, …)` in place of the word being typed.
//! The marker mends the text, and where it lands in the tree says what is due. Its arguments are the words written
//! before it, so lowering tells which of them are locals in scope. Checking that one body then gives the types. No
//! rule of the language is repeated here, and the cost doesn't grow with the file.

use std::ops::Range;
use std::sync::Arc;

use super::occurrences::dotted_path;
use super::parts::{self, Gives, Graph, Item, Part, Takes};
use super::trial::consumer_of;
use super::*;
use crate::graph::{FlowGraph, NodeKind};
use crate::script::{Ident, ItemKind, Path};
use crate::syntax::{LexemeKind, lexemes};

const MARKER: &str = "__the_cursor__";

#[derive(Debug)]
pub struct Cursor {
    pub position: Position,
    pub scope: Scope,
    /// What can be named here, besides locals.
    pub names: Vec<Named>,
    pub locals: Vec<(Name, Type)>,
    /// The type that is wanted here, or the error type.
    pub expected: Type,
    /// The call of which the cursor's word is a whole argument, or the pattern of which it is a binding.
    pub call: Option<Arguments>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Position {
    /// Outside every declaration but the machines and states around it.
    BetweenDeclarations,
    /// In a path, after these parts.
    Path(PathKind, Vec<Name>),
    Statement,
    Value,
    /// After a dot. `may_be_none` if that has to be `?.`.
    Member {
        may_be_none: bool,
    },
    /// Among the names that take a message's fields.
    Binding,
    /// Where nothing is named, or something new is.
    Other,
}

#[derive(Debug)]
pub struct Arguments {
    /// One for each overload.
    pub signatures: Vec<Signature>,
    /// The name, if any, of each argument.
    pub names: Vec<Option<Name>>,
    /// Which of them is at the cursor.
    pub current: usize,
}

impl Session<'_> {
    /// The scope at a range of a text, and the stretch around it that can be parsed on its own.
    pub fn surroundings(&self, project: &Project, file: FileId, range: Range<usize>) -> (Scope, Range<usize>) {
        let text = project.source(file).text.as_deref().unwrap_or_default();
        let mut items = &project.files[file.0 as usize].script.items[..];
        let (mut scope, mut bounds) = (Scope::of_file(file), 0..text.len());
        loop {
            if let Some(next) = items.get(items.partition_point(|item| item.span.start as usize <= range.end)) {
                bounds.end = next.span.start as usize;
            }
            let before = &items[..items.partition_point(|item| item.span.start as usize <= range.start)];
            let Some(item) = before.last() else { return (scope, bounds) };
            match (between_braces(text, item), self.scope_inside(scope, item)) {
                (Some(braces), Some(inside)) if braces.start <= range.start && range.end <= braces.end => {
                    (scope, bounds, items) = (inside, braces, item.members());
                }
                (Some(braces), ..) if braces.end < range.start => return (scope, braces.end + 1..bounds.end),
                _ => return (scope, item.span.start as usize..bounds.end),
            }
        }
    }

    /// Looks at the place between two texts, which together are declarations that stand in `scope`.
    pub fn cursor(&mut self, project: &Project, scope: Scope, before: &str, after: &str) -> Cursor {
        let is_word = |kind| matches!(kind, LexemeKind::Name | LexemeKind::Unreserved);
        let words = lexemes(before).into_iter().filter(|it| is_word(it.kind)).map(|it| &before[it.span.range()]);
        let mut words: Vec<&str> = words.filter(|word| *word != "_").collect();
        words.sort_unstable();
        words.dedup();
        let text = format!("{before}{MARKER}({}){after}", words.join(","));
        let script = crate::text::read_text(&text, scope.file).0;
        let cursor = Cursor {
            position: Position::Other,
            scope,
            names: Vec::new(),
            locals: Vec::new(),
            expected: Type::ERROR,
            call: None,
        };
        let suggestions = self.checker.names.suggestions_left.get();
        let mut finder = Finder { session: self, project, at: before.len() as u32, cursor };
        finder.items(&script.items);
        let cursor = finder.cursor;
        self.checker.names.suggestions_left.set(suggestions);
        cursor
    }
}

/// The text between the braces of a machine, behaviour or state, if both are written.
fn between_braces(text: &str, item: &Item) -> Option<Range<usize>> {
    item.is_container().then_some(())?;
    let first = item.members().first().map_or(item.span.end, |member| member.span.start) as usize;
    let head = text.get(item.head.end as usize..first.max(item.head.end as usize))?;
    let open = lexemes(head).into_iter().rfind(|it| &head[it.span.range()] == "{")?;
    let (start, end) = ((item.head.end + open.span.end) as usize, item.span.end as usize - 1);
    // A brace that the parser made up leaves the last member's end as the item's.
    let is_closed =
        text.as_bytes().get(end) == Some(&b'}') && item.members().last().is_none_or(|it| it.span.end < item.span.end);
    (is_closed && start <= end).then_some(start..end)
}

struct Finder<'s, 'a> {
    session: &'s mut Session<'a>,
    project: &'s Project,
    /// Where the marker starts.
    at: u32,
    cursor: Cursor,
}

impl Finder<'_, '_> {
    fn is_marker(&self, ident: &Ident) -> bool {
        ident.span.start == self.at && ident.name == MARKER
    }

    fn items(&mut self, items: &[Item]) {
        let Some(item) = items.iter().find(|item| (item.span.start..item.span.end).contains(&self.at)) else {
            self.cursor.position = Position::BetweenDeclarations;
            return;
        };
        if parts::of_item(item).into_iter().any(|part| self.part(part)) {
            if let ItemKind::Variable(variable) = &item.kind {
                let own = self.session.checker.names.own(self.cursor.scope, names::Kind::Value, &variable.name.name);
                self.cursor.names.retain(|it| Some(it.symbol) != own.and_then(Declared::symbol));
            }
            return;
        }
        let in_head = match &item.kind {
            ItemKind::Machine(it) | ItemKind::Behaviour(it) => it.parameters.iter().any(|it| self.is_marker(&it.name)),
            _ => false,
        };
        if item.is_container() && self.at >= item.head.end && !in_head {
            self.cursor.scope = self.session.scope_inside(self.cursor.scope, item).unwrap_or(self.cursor.scope);
            with_stack(|| self.items(item.members()));
        }
    }

    /// Says whether the marker is in this part.
    fn part(&mut self, part: Part) -> bool {
        match part {
            Part::Path(path, kind) => self.path(path, kind),
            Part::Pattern(pattern) => {
                let current = pattern.bindings.iter().position(|binding| self.is_marker(binding));
                current.map(|current| self.binding(&pattern.message, current)).is_some()
            }
            Part::Body(graph, takes, gives) => graph.ids().any(|node| self.node(graph, node, takes, gives)),
        }
    }

    fn path(&mut self, path: &Path, kind: PathKind) -> bool {
        let index = path.0.iter().position(|part| self.is_marker(part));
        index.map(|index| self.continue_path(self.cursor.scope, kind, &path.0[..index])).is_some()
    }

    fn continue_path(&mut self, scope: Scope, kind: PathKind, written: &[Ident]) {
        self.cursor.position = Position::Path(kind, written.iter().map(|part| part.name.clone()).collect());
        self.cursor.names = self.session.path_continuations(scope, kind, written);
        self.cursor.locals.clear();
    }

    fn binding(&mut self, message: &Path, current: usize) {
        self.cursor.position = Position::Binding;
        let message = self.session.resolve(self.cursor.scope, message, PathKind::HandledMessage);
        self.arguments(message.as_slice(), vec![None; current + 1], current);
    }

    fn arguments(&mut self, callees: &[Symbol], names: Vec<Option<Name>>, current: usize) {
        let signatures: Vec<Signature> =
            callees.iter().filter_map(|&it| self.session.signature(self.project, it)).collect();
        if let Some(signature) = signatures.first().filter(|_| self.cursor.expected == Type::ERROR) {
            let parameter = signature.parameter_for(names[current].as_deref(), current);
            self.cursor.expected = parameter.map_or(Type::ERROR, |index| signature.parameters[index].ty);
        }
        self.cursor.call = (!signatures.is_empty()).then_some(Arguments { signatures, names, current });
    }

    fn node(&mut self, graph: &Graph, id: NodeId, takes: Takes, gives: Gives) -> bool {
        match &graph[id].kind {
            NodeKind::Call { function: ident, .. } | NodeKind::Method { method: ident, .. }
                if self.is_marker(ident) =>
            {
                self.expression(graph, id, takes, gives);
                return true;
            }
            NodeKind::WaitOn { message, .. } => {
                let is_marker =
                    |output: &crate::graph::Output| output.name.as_ref().is_some_and(|it| self.is_marker(it));
                if let Some(current) = graph[id].outputs.iter().position(is_marker) {
                    self.binding(message, current);
                    return true;
                }
            }
            _ => {}
        }
        parts::of_node(&graph[id].kind).into_iter().any(|(path, kind)| self.path(path, kind))
    }

    fn expression(&mut self, graph: &FlowGraph, marker: NodeId, takes: Takes, gives: Gives) {
        let mut graph = graph.clone();
        let is_member = matches!(graph[marker].kind, NodeKind::Method { .. });
        let words = graph.nodes[marker.index()].inputs.split_off(usize::from(is_member));
        let mut locals = Vec::new();
        for output in words.iter().filter_map(|word| word.link()) {
            match graph[output.node].outputs.get(output.index as usize).and_then(|it| it.name.as_ref()) {
                Some(local) => locals.push((local.name.clone(), output)),
                None => graph.nodes[output.node.index()].kind = NodeKind::Error,
            }
        }
        if !is_member {
            graph.nodes[marker.index()].kind = NodeKind::Error;
        }
        let graph = Arc::new(graph);
        let id = self.check_trial_body(graph.clone(), takes, gives);
        let body = &self.session.program()[id];
        if is_member {
            self.member(body.receiver(marker));
        } else {
            let is_statement = graph[marker].executed && graph[marker].outputs.is_empty();
            self.cursor.position = if is_statement { Position::Statement } else { Position::Value };
            self.cursor.locals = locals.into_iter().map(|(name, output)| (name, body.output_type(output))).collect();
            self.cursor.names = self.session.names_in_scope(self.cursor.scope);
        }
        if let Some((consumer, input)) = consumer_of(&graph, marker) {
            self.cursor.expected = self.session.expected(&self.session.program()[id], consumer, input);
            match gives {
                Gives::Argument(mount, current) if matches!(graph[consumer].kind, NodeKind::Return) => {
                    let behaviour = self.session.resolve(self.cursor.scope, &mount.behaviour, PathKind::Behaviour);
                    let names = mount.arguments.iter().map(|it| it.name.as_ref().map(|ident| ident.name.clone()));
                    self.arguments(behaviour.as_slice(), names.collect(), current);
                }
                _ => self.argument(id, marker, consumer, input),
            }
        }
        self.session.end_trial(id);
    }

    fn member(&mut self, mut owner: Owner) {
        let mut may_be_none = false;
        if let Owner::Value(ty) = &mut owner
            && let Some(inner) = self.session.program().types.inside_optional(*ty)
        {
            (*ty, may_be_none) = (inner, true);
        }
        self.cursor.position = Position::Member { may_be_none };
        self.cursor.names = self.session.members(owner);
    }

    fn argument(&mut self, body: BodyId, marker: NodeId, call: NodeId, input: usize) {
        let graph = self.session.program()[body].graph.clone();
        let node = &graph[call];
        let first = usize::from(matches!(node.kind, NodeKind::Method { .. }));
        let has_target = matches!(
            node.kind,
            NodeKind::Spawn { on: true, .. } | NodeKind::Send { to: crate::graph::Receiver::Target, .. }
        );
        let inputs = first..node.inputs.len() - usize::from(has_target);
        if !inputs.contains(&input) {
            return;
        }
        let callees = self.session.callees(body, call);
        let names = node.inputs[inputs].iter().map(|input| input.name.as_ref().map(|ident| ident.name.clone()));
        self.arguments(&callees, names.collect(), input - first);
        let kind = match callees[..] {
            [Symbol::Word(Word::InState)] => PathKind::State,
            [Symbol::Word(Word::Count | Word::Received)] => PathKind::CountedMessage,
            _ => return,
        };
        let program = self.session.program();
        let scope = match (first == 1).then(|| program.types.kind(program[body].typed.input(call, 0).to)) {
            Some(TypeKind::Machine(machine)) => self.session.checker.state_scope(program[machine].root),
            _ => self.cursor.scope,
        };
        let written = if graph[marker].inputs.is_empty() { Vec::new() } else { dotted_path(&graph, &graph[marker], 0) };
        self.continue_path(scope, kind, &written);
    }

    fn check_trial_body(&mut self, graph: Graph, takes: Takes, gives: Gives) -> BodyId {
        let (checker, scope) = (&mut self.session.checker, self.cursor.scope);
        let mut written = |name| checker.resolve_type(scope.file, name, &mut Vec::new());
        let result = match gives {
            Gives::Known(ty) => ty,
            Gives::Written(name) => written(name),
            Gives::Argument(..) => Type::ERROR,
        };
        let parameters = match takes {
            Takes::Nothing => Vec::new(),
            Takes::Progress => vec![Type::FLOAT],
            Takes::Parameters(parameters) => parameters.iter().map(|parameter| written(&parameter.ty)).collect(),
            Takes::Message(path) => match checker.resolve_message(scope.file, path) {
                Ok(message) => checker.program.message_record(message).fields.iter().map(|field| field.ty).collect(),
                Err(_) => Vec::new(),
            },
        };
        // The role decides only what is reported.
        self.session.start_trial(Setting { scope, role: Role::Enter, parameters, result }, &graph)
    }
}
