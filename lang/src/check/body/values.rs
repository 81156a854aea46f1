//! Pulled nodes, and the bare names among them.

use super::*;
use crate::check::names::{Declared, Kind};
use crate::script::Ident;

impl BodyChecker<'_, '_> {
    pub(super) fn value(&mut self, node: NodeId) -> Type {
        match &self.graph[node].kind {
            NodeKind::Name(name) => self.name(node, name),
            NodeKind::This => match self.own_state(node, "self") {
                Some(state) => self.checker.program[self.checker.program[state].machine].handle,
                None => Type::ERROR,
            },
            NodeKind::Field { field, optional, .. } => self.field(node, field, *optional),
            NodeKind::Index => self.index(node),
            NodeKind::Unary(op) => self.unary(node, *op),
            NodeKind::Binary(op) => self.binary(node, *op),
            NodeKind::Cast { ty, optional, .. } => self.cast(node, ty, *optional),
            NodeKind::Is { ty, .. } => self.type_test(node, ty),
            NodeKind::Select => self.open_select(node),
            NodeKind::List => self.open_list(node),
            NodeKind::Map => self.open_map(node),
            NodeKind::Text(parts) => self.text(node, parts),
            NodeKind::Relay { ty: Some(name), .. } => {
                let ty = self.written_type(node, name);
                self.expect(node, 0, ty);
                ty
            }
            NodeKind::Relay { ty: None, .. } => self.take(node, 0),
            _ => self.call(node),
        }
    }

    fn text(&mut self, node: NodeId, parts: &[crate::graph::TextPart]) -> Type {
        let holes = parts.iter().filter_map(|part| match part {
            crate::graph::TextPart::Hole { decimals, .. } => Some(decimals.is_some()),
            _ => None,
        });
        for (input, has_decimals) in holes.enumerate() {
            let ty = self.take(node, input);
            if has_decimals && ty == Type::INT {
                self.typed.input_mut(node, input).to = Type::FLOAT;
            } else if has_decimals && !self.holds_floats(ty) {
                let message = format!("`{}` has no decimals to show", self.show(ty));
                self.report(
                    self.error_at(Code::NoConversion, node, input, message).help("remove the `:.` and its digits"),
                );
            }
        }
        Type::STRING
    }

    fn holds_floats(&self, ty: Type) -> bool {
        match self.kind(ty) {
            TypeKind::List(inner) | TypeKind::Optional(inner) | TypeKind::Map(_, inner) => self.holds_floats(inner),
            TypeKind::Host(_) | TypeKind::Weak(_) => false,
            _ => !self.types().is_key(ty) || ty == Type::ERROR,
        }
    }

    fn name(&mut self, node: NodeId, name: &Name) -> Type {
        let declared = self.checker.lookup(self.scope, Kind::Value, name);
        if let Some(ty) =
            declared.or_else(|| self.namespace_named(self.scope, name)).map(|it| self.declared_value(node, it))
        {
            return ty;
        }
        if let Some(index) = self.checker.names.constant(name) {
            return self.native_constant(node, index);
        }
        match name.as_str() {
            "time" => self.mean(node, Meaning::Namespace(Namespace::Time), Type::NOTHING),
            "done" => match self.own_state(node, "done") {
                Some(state) => self.mean(node, Meaning::Done(state), Type::BOOL),
                None => Type::ERROR,
            },
            _ => match self.types().named(name) {
                Some(ty) => self.mean(node, Meaning::Namespace(Namespace::Type(ty)), Type::NOTHING),
                None => self.unknown_name(node, name),
            },
        }
    }

    pub(super) fn namespace_named(&self, scope: Scope, name: &Name) -> Option<Declared> {
        let declared = self.checker.lookup(Scope::of_file(scope.file), Kind::Type, name)?;
        matches!(declared, Declared::Type(ty) if matches!(self.kind(ty), TypeKind::Enum(_) | TypeKind::Machine(_)))
            .then_some(declared)
    }

    pub(super) fn declared_value(&mut self, node: NodeId, declared: Declared) -> Type {
        let namespace = match declared {
            Declared::Variable(variable) => return self.variable(node, variable, Meaning::Variable(variable)),
            Declared::Import(file) => Namespace::Import(file),
            Declared::Mount(mount) => {
                let (namespace, program) = (self.mount(node, mount), &self.checker.program);
                match program[program[mount].behaviour].host {
                    Some(object) => return self.variable(node, object, Meaning::MountVariable(mount, object)),
                    None => namespace,
                }
            }
            Declared::Type(ty) => match self.kind(ty) {
                TypeKind::Enum(id) => Namespace::Enum(id),
                TypeKind::Machine(_) => Namespace::Type(ty),
                _ => return Type::ERROR,
            },
            _ => return Type::ERROR,
        };
        self.mean(node, Meaning::Namespace(namespace), Type::NOTHING)
    }

    /// A state sets its variables before it enters its behaviours. Other early uses are found while running.
    fn mount(&mut self, node: NodeId, mount: MountId) -> Namespace {
        let program = &self.checker.program;
        let early = matches!(self.role, Role::Value(variable) if program[variable].kind != VariableRole::Wire);
        if early && self.scope.state == Some(program[mount].state) {
            let diagnostic = self.error(Code::Misplaced, node, "this behaviour is used before it has entered");
            self.report(diagnostic.help("a state sets its variables before it enters its behaviours: use a `wire`"));
        }
        Namespace::Mount(mount)
    }

    pub(super) fn variable(&mut self, node: NodeId, variable: VariableId, meaning: Meaning) -> Type {
        let elsewhere = matches!(meaning, Meaning::HandleVariable(_));
        self.depend(
            node,
            if elsewhere { Dependency::HandleVariable(variable) } else { Dependency::Variable(variable) },
        );
        let ty = self.checker.variable_type(variable);
        self.mean(node, meaning, ty)
    }

    pub(super) fn native_constant(&mut self, node: NodeId, index: u32) -> Type {
        let ty = self.instantiate(&self.checker.schema.constants[index as usize].ty, &natives::UNBOUND);
        self.mean(node, Meaning::Constant(index), ty)
    }

    fn unknown_name(&mut self, node: NodeId, name: &Name) -> Type {
        let checker = &*self.checker;
        if checker.names.is_broken(self.scope.file, name) {
            return Type::ERROR;
        }
        if checker.unreadable_bindings.get(&self.id).is_some_and(|bindings| bindings.contains(name)) {
            let diagnostic = self.error(Code::UnknownName, node, format!("the time of `after` can't read `{name}`"));
            let help = "the time is read when the state is entered, before any message; use `when time.local >= …`";
            return self.report(diagnostic.help(help));
        }
        let diagnostic = self.error(Code::UnknownName, node, format!("unknown name `{name}`"));
        if !checker.names.may_suggest() {
            return self.report(diagnostic);
        }
        let locals = || self.graph.nodes.iter().flat_map(|node| &node.outputs).filter_map(|local| local.name.as_ref());
        let declared = |kind| checker.lookup(self.scope, kind, name).is_some();
        let case_of = checker.program.types.enums.iter().find(|declared| declared.cases.contains(name));
        let diagnostic = if let Some(local) = locals().find(|local| local.name == *name) {
            diagnostic
                .related(self.scope.at(local.span), "this one is out of scope there")
                .help(format!("declare `{name}` earlier, in a block that holds this use"))
        } else if declared(Kind::Function) || !checker.names.natives(crate::schema::CallForm::Function, name).is_empty()
        {
            diagnostic.help(format!("`{name}` is a function: call it, as `{name}(…)`"))
        } else if declared(Kind::Type) {
            diagnostic
                .help(format!("`{name}` is a type: build a struct with `{name}(…)`, a machine with `spawn {name}(…)`"))
        } else if declared(Kind::Message) {
            diagnostic.help(format!("`{name}` is a message: `send` it, or ask `received({name})`"))
        } else if declared(Kind::State) {
            diagnostic.help(format!("`{name}` is a state: test it with `in_state({name})`"))
        } else if let Some(path) = checker.imported(self.scope.file, &[Kind::Value, Kind::Type], name) {
            diagnostic.correct(self.graph[node].span, path)
        } else if let Some(declared) = case_of {
            let spelled = format!("{}.{name}", declared.name);
            diagnostic.correct(self.graph[node].span, spelled)
        } else if self.scope.state.is_some() && Property::named(name).is_some() {
            diagnostic.correct(self.graph[node].span, format!("self.{name}"))
        } else if let "null" | "nil" | "None" = name.as_str() {
            diagnostic.help("Versa writes this as `none`").fix(self.graph[node].span, "none")
        } else {
            let mut candidates = checker.visible(self.scope, Kind::Value);
            candidates.extend(checker.visible(self.scope, Kind::Type));
            candidates.extend(locals().map(|local| local.name.clone()));
            candidates.extend(checker.schema.constants.iter().map(|constant| constant.name.clone()));
            candidates.extend(["time", "done", "self", "true", "false"].map(Name::new_static));
            let ident = Ident { name: name.clone(), span: self.graph[node].span };
            diagnostic.suggest(&ident, candidates, format!("declare it first, as in `var {name} = …`"))
        };
        self.report(diagnostic)
    }
}
