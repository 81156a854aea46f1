//! Calls of the script's own functions, constructors, `spawn`, `send`, and the calls that the language itself defines.

use std::ops::Range;

use super::members::Receiver;
use super::*;
use crate::check::arguments::{Slot, Slots, match_arguments, slots_of};
use crate::check::names::{Declared, Kind};
use crate::graph;
use crate::schema::CallForm;
use crate::script::{Ident, Path};

impl BodyChecker<'_, '_> {
    /// A node that may be executed or pulled.
    pub(super) fn call(&mut self, node: NodeId) -> Type {
        match &self.graph[node].kind {
            NodeKind::Call { function, .. } => self.named_call(node, function),
            NodeKind::Method { method, optional, .. } => match self.receiver(node, *optional) {
                Receiver::Namespace(namespace) => self.namespace_call(node, namespace, method),
                Receiver::Value { ty, chained } => {
                    let ty = self.method_call(node, ty, method);
                    self.chain(node, ty, chained)
                }
            },
            NodeKind::Spawn { machine, on, .. } => self.spawn(node, machine, *on),
            _ => Type::ERROR,
        }
    }

    fn named_call(&mut self, node: NodeId, function: &Ident) -> Type {
        let name = &function.name;
        if let Some(ty) = self.declared_call(node, self.scope, function, 0) {
            return ty;
        }
        let natives = self.checker.names.natives(CallForm::Function, name).to_vec();
        match name.as_str() {
            _ if !natives.is_empty() => self.native_call(node, name, &natives, 0),
            "in_state" => match self.own_state(node, "in_state") {
                Some(state) => self.in_state(node, state, 0),
                None => self.skip_mention(node, 0),
            },
            "count" | "received" => self.message_count(node, name),
            _ => self.unknown_function(node, function),
        }
    }

    /// A call of the function or struct that `scope` sees under this name, if there is one.
    fn declared_call(&mut self, node: NodeId, scope: Scope, ident: &Ident, first: usize) -> Option<Type> {
        let inputs = first..self.graph[node].inputs.len();
        if let Some(Declared::Function(function)) = self.checker.lookup(scope, Kind::Function, &ident.name) {
            return Some(self.function_call(node, function, Callee::Function(function), first));
        }
        let name = &ident.name;
        let help = match self.checker.lookup(scope, Kind::Type, name)? {
            Declared::Type(ty) => match self.kind(ty) {
                TypeKind::Record(record) => {
                    let slots = slots_of(&self.types()[record].fields);
                    self.bind(node, name, Callee::Construct(record), &slots, inputs);
                    return Some(ty);
                }
                TypeKind::Host(id) => return Some(self.construct_object(node, id, ty, first)),
                TypeKind::Machine(_) => format!("a machine is started with `spawn {name}(…)`"),
                _ => format!("name a case, as in `{name}.Case`, or convert with `as {name}`"),
            },
            _ => format!("a behaviour is mounted in a state, with `use {name}(…)`"),
        };
        self.report(self.error(Code::WrongKind, node, format!("`{name}` can't be called")).help(help));
        Some(self.give_up(node, first))
    }

    fn function_call(&mut self, node: NodeId, function: FunctionId, callee: Callee, first: usize) -> Type {
        let Function { ref name, ref parameters, body, .. } = self.checker.program[function];
        let (name, slots) = (name.clone(), slots_of(parameters));
        self.note_call(node, Some((function, matches!(callee, Callee::Function(_)))));
        let elsewhere = matches!(callee, Callee::HandleFunction(_));
        self.depend(node, if elsewhere { Dependency::HandleBody(body) } else { Dependency::Body(body) });
        self.bind(node, &name, callee, &slots, first..self.graph[node].inputs.len());
        self.checker.program[body].result
    }

    fn namespace_call(&mut self, node: NodeId, namespace: Namespace, method: &Ident) -> Type {
        let found = match namespace {
            Namespace::Import(file) => self.declared_call(node, Scope::of_file(file), method, 1),
            Namespace::Mount(mount) => {
                match self.root_member(self.checker.program[mount].behaviour, Kind::Function, &method.name) {
                    Some(Declared::Function(id)) => {
                        Some(self.function_call(node, id, Callee::MountFunction(mount, id), 1))
                    }
                    _ => None,
                }
            }
            Namespace::Type(_) | Namespace::Enum(_) => {
                let owner = match namespace {
                    Namespace::Enum(id) => self.types()[id].name.to_string(),
                    Namespace::Type(ty) => self.types().library_name(ty),
                    _ => String::new(),
                };
                let name = format!("{owner}.{}", method.name);
                let mut natives = self.checker.names.natives(CallForm::Function, &name).to_vec();
                if natives.is_empty() && matches!(namespace, Namespace::Enum(_)) {
                    natives = self.checker.names.natives(CallForm::Function, &format!("enum.{}", method.name)).to_vec();
                }
                (!natives.is_empty()).then(|| self.native_call(node, &name, &natives, 1))
            }
            _ => None,
        };
        found.unwrap_or_else(|| {
            self.unknown_in_namespace(node, namespace, method);
            self.give_up(node, 1)
        })
    }

    fn method_call(&mut self, node: NodeId, receiver: Type, method: &Ident) -> Type {
        if let TypeKind::Machine(machine) = self.kind(receiver) {
            if let Some(Declared::Function(id)) = self.root_member(machine, Kind::Function, &method.name) {
                let callee = if self.is_on_self(node) { Callee::Function(id) } else { Callee::HandleFunction(id) };
                return self.function_call(node, id, callee, 1);
            }
            if method.name == "in_state" {
                return self.in_state(node, self.checker.program[machine].root, 1);
            }
            if method.name == "states" {
                self.bind(node, "states", Callee::SpawnEntity, &[], 1..self.graph[node].inputs.len());
                let ty = self.types_mut().intern(TypeKind::List(Type::STRING));
                return self.mean(node, Meaning::States, ty);
            }
        }
        let functions = &self.checker.schema.functions;
        let mut natives = self.checker.names.natives(CallForm::Method, &method.name).to_vec();
        natives.retain(|id| self.types().accepts_receiver(&functions[id.0 as usize], receiver));
        if !natives.is_empty() {
            return self.native_call(node, &method.name, &natives, 1);
        }
        if receiver != Type::ERROR {
            self.unknown_member(node, receiver, method);
        }
        if method.name == "in_state" { self.skip_mention(node, 1) } else { self.give_up(node, 1) }
    }

    fn unknown_function(&mut self, node: NodeId, function: &Ident) -> Type {
        let (name, checker) = (&function.name, &*self.checker);
        if checker.names.is_broken(self.scope.file, name) {
            return self.give_up(node, 0);
        }
        let diagnostic =
            Diagnostic::error(Code::UnknownName, self.scope.at(function.span), format!("unknown function `{name}`"));
        let diagnostic = if name == "Entity" {
            diagnostic.help("an entity is made with `spawn Entity(…)`")
        } else if Type::named(name).is_some() {
            diagnostic.help(format!("a conversion is written `value as {name}`"))
        } else if checker.lookup(self.scope, Kind::Message, name).is_some() {
            diagnostic.help(format!("`{name}` is a message: write `send {name}(…)`"))
        } else if let Some(path) = checker.imported(self.scope.file, &[Kind::Function, Kind::Type], name) {
            diagnostic.correct(function.span, path)
        } else if !checker.names.natives(CallForm::Node, name).is_empty() {
            diagnostic.help(format!("`{name}` has several exits: write `node \"{name}\"(…) {{ Exit => {{ }} }}`"))
        } else if !checker.names.natives(CallForm::Method, name).is_empty() {
            diagnostic.help(format!("`{name}` is a method: write `value.{name}(…)`"))
        } else {
            let mut candidates = checker.visible(self.scope, Kind::Function);
            candidates.extend(checker.visible(self.scope, Kind::Type));
            let natives = checker.schema.functions.iter().filter(|native| native.form == CallForm::Function);
            candidates.extend(natives.map(|native| native.name.clone()));
            candidates.extend(["in_state", "count", "received"].map(Name::new_static));
            diagnostic.translate(
                foreign::FUNCTIONS,
                function,
                &candidates,
                format!("declare it, as `fn {name}(…) {{ … }}`"),
            )
        };
        self.report_in(node, diagnostic);
        self.give_up(node, 0)
    }

    pub(super) fn matched(
        &self,
        node: NodeId,
        callee: &str,
        slots: &[Slot],
        inputs: Range<usize>,
    ) -> Result<Vec<Argument>, Box<Diagnostic>> {
        let names = inputs.map(|input| (input as u32, self.graph[node].inputs[input].name.as_deref()));
        match_arguments(slots, names)
            .map_err(|mismatch| mismatch.diagnostic(self.location(node, mismatch.argument()), callee, slots).into())
    }

    /// Checks `inputs` as the arguments of `callee`.
    pub(super) fn bind(&mut self, node: NodeId, name: &str, callee: Callee, slots: &[Slot], inputs: Range<usize>) {
        let arguments = match self.matched(node, name, slots, inputs.clone()) {
            Ok(arguments) => arguments,
            Err(diagnostic) => {
                self.report(*diagnostic);
                inputs.for_each(|input| _ = self.source_type(node, input));
                return;
            }
        };
        let mut roots = Vec::new();
        for (&argument, slot) in arguments.iter().zip(slots) {
            match argument {
                Argument::Input(input) if slot.by_ref => self.ref_argument(node, input as usize, slot, &mut roots),
                Argument::Input(input) => {
                    self.peek(node, input as usize);
                    self.plain_argument(node, input as usize, slot);
                }
                Argument::Default(body) => self.depend(node, Dependency::Body(body)),
                Argument::Omitted => {}
            }
        }
        self.mean(node, Meaning::Call(Box::new(Call { callee, arguments })), Type::ERROR);
    }

    /// Converts an argument that has been peeked.
    pub(super) fn plain_argument(&mut self, node: NodeId, input: usize, slot: &Slot) {
        self.convert(node, input, slot.ty, Mode::Implicit);
        if self.graph[node].inputs[input].by_ref {
            let diagnostic =
                self.error_at(Code::InvalidRef, node, input, format!("`{}` is not a `ref` parameter", slot.name));
            self.report(diagnostic.help("remove `ref` here, or add it to the parameter"));
        }
    }

    fn ref_argument(&mut self, node: NodeId, input: usize, slot: &Slot, roots: &mut Vec<places::Root>) {
        let ty = self.take(node, input);
        let (message, help): (String, String) = if !self.graph[node].inputs[input].by_ref {
            (
                format!("`{}` is a `ref` parameter", slot.name),
                "write `ref` before the argument: the call may change it".into(),
            )
        } else if self.place_type(node, input) != ty {
            ("a `ref` can't go through `?.`".into(), "unwrap it with `if let` first".into())
        } else if ty != slot.ty && ty != Type::ERROR && slot.ty != Type::ERROR {
            let (wanted, given) = (self.show(slot.ty), self.show(ty));
            (
                format!("expected a `ref` to `{wanted}`, but this is `{given}`"),
                format!("a `ref` never converts: declare the variable as `{wanted}`"),
            )
        } else {
            let Some(place) = self.place(node, input) else { return };
            if !roots.contains(&place.root) {
                return roots.push(place.root);
            }
            (
                "this call takes the same variable by `ref` twice".into(),
                "copy one part into a `var`, pass that, and store it back".into(),
            )
        };
        self.report(self.error_at(Code::InvalidRef, node, input, message).help(help));
    }

    fn spawn(&mut self, node: NodeId, path: &Path, on: bool) -> Type {
        let inputs = 0..self.graph[node].inputs.len() - usize::from(on);
        let declared = self.checker.resolve_path(self.scope.file, path, Kind::Type, "machine");
        let Some(declared) = self.resolved(node, declared) else { return self.give_up(node, 0) };
        let ty = if let Declared::Type(ty) = declared { ty } else { Type::ERROR };
        let (callee, slots) = match self.kind(ty) {
            TypeKind::Machine(machine) => {
                self.depend(node, Dependency::Spawn(machine));
                (Callee::Spawn(machine), slots_of(&self.checker.program[machine].parameters))
            }
            TypeKind::Host(id) if self.types().is_handle(ty) && !self.types()[id].sealed => {
                let record = self.types()[id].record;
                (Callee::AddComponent(record), slots_of(&self.types()[record].fields))
            }
            TypeKind::Entity if !on => (Callee::SpawnEntity, self.entity_slots()),
            kind => {
                let (message, help) = match kind {
                    TypeKind::Entity => ("an entity can't be spawned on another".into(), "give it a `parent:` instead"),
                    TypeKind::Error => (format!("`{path}` is a behaviour"), "mount it in a state, with `use`"),
                    _ => (
                        format!("`{path}` is not a machine"),
                        "`spawn` makes a machine, an `Entity`, or a component that the host lets scripts make",
                    ),
                };
                self.report(self.error(Code::WrongKind, node, message).help(help));
                return self.give_up(node, 0);
            }
        };
        let of_entity = |name: &&Name| {
            Property::OF_NEW_ENTITY.iter().any(|it| it.name() == *name) && slots.iter().all(|slot| slot.name != **name)
        };
        let named = |input: usize| Some((input, &self.graph[node].inputs[input].name.as_deref()?.name));
        if let Some((input, name)) = inputs.clone().filter_map(named).find(|it| of_entity(&it.1)) {
            let message = format!("`{path}` has no parameter `{name}`");
            let help = format!("give it to the entity, as in `spawn {path}(…) on spawn Entity({name}: …)`");
            self.report(self.error_at(Code::WrongArguments, node, input, message).help(help));
            self.give_up(node, 0);
            return ty;
        }
        self.bind(node, &path.last().name, callee, &slots, inputs.clone());
        if on {
            self.expect(node, inputs.end, Type::ENTITY);
        }
        ty
    }

    fn entity_slots(&mut self) -> Slots {
        let slot = |&property: &Property| {
            let ty = self.types_mut().property_type(property);
            Slot { name: property.name().into(), ty, by_ref: false, default: Some(Argument::Omitted) }
        };
        Property::OF_NEW_ENTITY.iter().map(slot).collect()
    }

    pub(super) fn send(&mut self, node: NodeId, path: &Path, to: graph::Receiver) {
        let inputs = 0..self.graph[node].inputs.len() - usize::from(to == graph::Receiver::Target);
        let Some(message) = self.resolved(node, self.checker.resolve_message(self.scope.file, path)) else {
            self.give_up(node, 0);
            return;
        };
        let slots = slots_of(&self.checker.program.message_record(message).fields);
        self.bind(node, &path.last().name, Callee::Send(message), &slots, inputs.clone());
        if to == graph::Receiver::Target {
            let target = self.peek(node, inputs.end);
            let handle = self.types().without_optional(target);
            let slot = if self.types().is_handle(handle) { handle } else { Type::ENTITY };
            self.convert(node, inputs.end, slot, Mode::Implicit);
        } else if to == graph::Receiver::Own && self.never_in_machine() {
            let diagnostic = self.error(Code::OutsideMachine, node, "outside a machine, `send` needs a receiver");
            self.report(diagnostic.help("add `to all`, or `to` and a machine or entity"));
        }
    }

    /// Reads the only argument as a dotted path, without looking its names up as values.
    fn mention(&mut self, node: NodeId, first: usize, example: &str) -> Option<Path> {
        let mut parts = Vec::new();
        let mut link = (self.graph[node].inputs.len() == first + 1).then(|| self.pulled(node, first)).flatten();
        // The bound keeps a cycle of fields from being followed for ever.
        while let Some(part) = link.filter(|_| parts.len() < self.graph.nodes.len()) {
            if self.marks[part.index()] == Mark::Untouched && self.typed.node(part).uses == 1 {
                self.marks[part.index()] = Mark::Done;
                self.mean(part, Meaning::Namespace(Namespace::Mention), Type::NOTHING);
            }
            match &self.graph[part].kind {
                NodeKind::Field { field, optional: false, .. } => parts.push(field.clone()),
                NodeKind::Name(name) => {
                    parts.push(Ident { name: name.clone(), span: self.graph[part].span });
                    return Some(Path(parts.into_iter().rev().collect()));
                }
                _ => break,
            }
            link = self.pulled(part, 0);
        }
        if !example.is_empty() {
            let diagnostic = self.error(Code::WrongArguments, node, "this takes one name as its argument");
            self.report(diagnostic.help(format!("write it as `{example}`")));
        }
        None
    }

    fn skip_mention(&mut self, node: NodeId, first: usize) -> Type {
        self.mention(node, first, "");
        Type::ERROR
    }

    fn in_state(&mut self, node: NodeId, from: StateId, first: usize) -> Type {
        let Some(path) = self.mention(node, first, "in_state(Combat.Melee)") else { return Type::ERROR };
        match self.resolved(node, self.checker.resolve_state(self.scope.file, from, &path)) {
            Some(state) => self.mean(node, Meaning::InState(state), Type::BOOL),
            None => Type::ERROR,
        }
    }

    fn message_count(&mut self, node: NodeId, name: &str) -> Type {
        self.needs_running_machine(node, name);
        let Some(path) = self.mention(node, 0, &format!("{name}(Message)")) else { return Type::ERROR };
        let Some(message) = self.resolved(node, self.checker.resolve_message(self.scope.file, &path)) else {
            return Type::ERROR;
        };
        self.checker.program[message].counted = true;
        match name {
            "count" => self.mean(node, Meaning::Count(message), Type::INT),
            _ => self.mean(node, Meaning::Received(message), Type::BOOL),
        }
    }
}
