//! What follows a dot or stands in square brackets, and `?.` chains.

use super::*;
use crate::check::names::{Declared, Kind};
use crate::schema::CallForm;
use crate::script::Ident;

/// What stands before a dot or a bracket.
pub(super) enum Receiver {
    Namespace(Namespace),
    /// A value of this type; `chained` if a `?.` may find `none` in its place.
    Value {
        ty: Type,
        chained: bool,
    },
}

impl BodyChecker<'_, '_> {
    /// Checks a node's first input. Its `to` becomes the type that the member is looked up in.
    pub(super) fn receiver(&mut self, node: NodeId, optional: bool) -> Receiver {
        let arrives = self.source_type(node, 0);
        if let Some(namespace) = self.namespace(node, 0) {
            return Receiver::Namespace(namespace);
        }
        let arrives = self.require_value(node, 0, arrives);
        self.typed.input_mut(node, 0).from = arrives;
        self.convert(node, 0, arrives, Mode::Implicit);
        let arrives = self.typed.input(node, 0).from;
        let earlier = self.pulled(node, 0).and_then(|source| self.typed.node(source).chained);
        let mut ty = earlier.unwrap_or(arrives);
        if optional && earlier.is_none() && ty != Type::ERROR && !self.can_be_none(ty) {
            let message = format!("`{}` is never `none`", self.show(ty));
            ty = self.report(self.error_at(Code::WrongOperands, node, 0, message).help("write `.` in place of `?.`"));
        }
        if optional {
            ty = self.types().strong(self.types().without_optional(ty));
        }
        self.typed.input_mut(node, 0).to = ty;
        Receiver::Value { ty, chained: optional || earlier.is_some() }
    }

    /// The type of a node that gives `ty` unless its chain is cut short.
    pub(super) fn chain(&mut self, node: NodeId, ty: Type, chained: bool) -> Type {
        if !chained {
            return ty;
        }
        self.typed.node_mut(node).chained = Some(ty);
        self.types_mut().optional(ty)
    }

    pub(super) fn index(&mut self, node: NodeId) -> Type {
        let Receiver::Value { ty, chained } = self.receiver(node, false) else {
            self.require_value(node, 0, Type::NOTHING);
            return self.give_up(node, 1);
        };
        let (index, element) = match self.kind(ty) {
            TypeKind::List(element) if element != Type::NOTHING => (Type::INT, element),
            TypeKind::Map(key, value) if key != Type::NOTHING => (key, value),
            TypeKind::String => (Type::INT, Type::STRING),
            TypeKind::Error => (Type::ERROR, Type::ERROR),
            kind => {
                let help = match kind {
                    TypeKind::Optional(_) => "unwrap it first, with `?? fallback` or `if let`",
                    _ => "only a list, a map or a string has elements",
                };
                let message = format!("`{}` can't be indexed", self.show(ty));
                (Type::ERROR, self.report(self.error_at(Code::WrongOperands, node, 0, message).help(help)))
            }
        };
        self.expect(node, 1, index);
        self.chain(node, element, chained)
    }

    pub(super) fn field(&mut self, node: NodeId, field: &Ident, optional: bool) -> Type {
        match self.receiver(node, optional) {
            Receiver::Namespace(namespace) => self.namespace_field(node, namespace, field),
            Receiver::Value { ty, chained } => {
                let ty = self.value_field(node, ty, field).unwrap_or_else(|| self.unknown_member(node, ty, field));
                self.chain(node, ty, chained)
            }
        }
    }

    fn value_field(&mut self, node: NodeId, receiver: Type, field: &Ident) -> Option<Type> {
        let kind = self.kind(receiver);
        if let TypeKind::Machine(machine) = kind
            && let Some(Declared::Variable(variable)) = self.root_member(machine, Kind::Value, &field.name)
        {
            let meaning =
                if self.is_on_self(node) { Meaning::Variable(variable) } else { Meaning::HandleVariable(variable) };
            return Some(self.variable(node, variable, meaning));
        }
        let (meaning, ty) = match kind {
            TypeKind::Error => return Some(Type::ERROR),
            TypeKind::Host(_) | TypeKind::Weak(_) => return self.host_field(node, receiver, &field.name),
            TypeKind::Record(record) => {
                let index = self.checker.member_index(receiver, &field.name)?;
                (Meaning::Field(index), self.types()[record].fields[index as usize].ty)
            }
            TypeKind::Entity | TypeKind::Machine(_) => {
                let offered = |property: &Property| receiver != Type::ENTITY || !property.needs_machine();
                let property = Property::named(&field.name).filter(offered)?;
                (Meaning::Property(property), self.types_mut().property_type(property))
            }
            _ => {
                (Meaning::Field(receiver.components().iter().position(|name| field.name == *name)? as u32), Type::FLOAT)
            }
        };
        Some(self.mean(node, meaning, ty))
    }

    /// Whether the node's receiver is `self`, whose members need no handle.
    pub(super) fn is_on_self(&self, node: NodeId) -> bool {
        self.pulled(node, 0).is_some_and(|source| matches!(self.graph[source].kind, NodeKind::This))
    }

    pub(super) fn root_scope(&self, machine: MachineId) -> Scope {
        self.checker.state_scope(self.checker.program[machine].root)
    }

    pub(super) fn root_member(&self, machine: MachineId, kind: Kind, name: &Name) -> Option<Declared> {
        self.checker.names.own(self.root_scope(machine), kind, name)
    }

    fn namespace_field(&mut self, node: NodeId, namespace: Namespace, field: &Ident) -> Type {
        let name = &field.name;
        let found = match namespace {
            Namespace::Import(file) => {
                let scope = Scope::of_file(file);
                let declared =
                    self.checker.names.own(scope, Kind::Value, name).or_else(|| self.namespace_named(scope, name));
                declared.map(|declared| self.declared_value(node, declared))
            }
            Namespace::Enum(id) => {
                let ty = self.types_mut().intern(TypeKind::Enum(id));
                self.checker.member_index(ty, name).map(|case| self.mean(node, Meaning::EnumCase(case), ty))
            }
            Namespace::Type(ty) => {
                let constant = self.checker.names.constant(&format!("{}.{name}", self.show(ty)));
                constant.map(|index| self.native_constant(node, index))
            }
            Namespace::Mount(mount) => match self.root_member(self.checker.program[mount].behaviour, Kind::Value, name)
            {
                Some(Declared::Variable(id)) => Some(self.variable(node, id, Meaning::MountVariable(mount, id))),
                _ => (name == "done").then(|| self.mean(node, Meaning::MountDone(mount), Type::BOOL)),
            },
            Namespace::Time => Clock::named(name).map(|clock| self.clock(node, clock)),
            Namespace::Mention => None,
        };
        found.unwrap_or_else(|| self.unknown_in_namespace(node, namespace, field))
    }

    fn clock(&mut self, node: NodeId, clock: Clock) -> Type {
        if clock == Clock::Local {
            self.own_state(node, "time.local");
        } else if clock.needs_machine() && self.never_in_machine() {
            self.own_state(node, &format!("time.{}", clock.name()));
        }
        self.mean(node, Meaning::Clock(clock), if clock == Clock::Frame { Type::INT } else { Type::FLOAT })
    }

    fn declared_members(&self, scope: Scope) -> Vec<Name> {
        [Kind::Value, Kind::Function].iter().flat_map(|&kind| self.checker.names.all_in(&[scope], kind)).collect()
    }

    pub(super) fn unknown_in_namespace(&mut self, node: NodeId, namespace: Namespace, member: &Ident) -> Type {
        let (program, schema) = (&self.checker.program, self.checker.schema);
        let library_under = |owner: &str| {
            let names = schema.constants.iter().map(|it| &it.name).chain(schema.functions.iter().map(|it| &it.name));
            names.filter_map(|name| name.strip_prefix(owner)?.strip_prefix('.')).map(Name::new).collect::<Vec<_>>()
        };
        let (owner, file, members): (String, _, Vec<Name>) = match namespace {
            Namespace::Import(file) => {
                let mut members = self.declared_members(Scope::of_file(file));
                members.extend(self.checker.names.all_in(&[Scope::of_file(file)], Kind::Type));
                ("the imported file".into(), Some(file), members)
            }
            Namespace::Enum(id) => {
                let members = [program.types[id].cases.clone(), library_under("enum")].concat();
                (format!("`{}`", program.types[id].name), None, members)
            }
            Namespace::Type(ty) => {
                (format!("`{}`", self.show(ty)), None, library_under(&self.types().library_name(ty)))
            }
            Namespace::Mount(mount) => {
                let behaviour = program[mount].behaviour;
                let scope = self.root_scope(behaviour);
                let mut members = self.declared_members(scope);
                members.push("done".into());
                (format!("`{}`", program[program[behaviour].root].name), Some(scope.file), members)
            }
            Namespace::Time => ("`time`".into(), None, Clock::ALL.iter().map(|clock| clock.name().into()).collect()),
            Namespace::Mention => return Type::ERROR,
        };
        if file.is_some_and(|file| self.checker.names.is_broken(file, &member.name)) {
            return Type::ERROR;
        }
        self.report_member(node, &owner, member, members)
    }

    pub(super) fn unknown_member(&mut self, node: NodeId, receiver: Type, member: &Ident) -> Type {
        let name = self.show(receiver);
        let kind = self.kind(receiver);
        let hidden = match kind {
            TypeKind::Optional(_) => Some(("may be `none`", "write `?.`, or unwrap it with `if let` or `??`")),
            TypeKind::Any => Some(("may hold anything", "say what it holds first, with `as`")),
            _ => None,
        };
        if let Some((because, help)) = hidden {
            let message = format!("`{name}` {because}, so it has no member `{}`", member.name);
            return self.report_in(
                node,
                Diagnostic::error(Code::UnknownMember, self.scope.at(member.span), message).help(help),
            );
        }
        if receiver == Type::ENTITY
            && self.checker.names.may_suggest()
            && let Some(owner) = self.machine_with(&member.name)
        {
            let message = format!("`{}` belongs to the machine `{owner}`, and this is an `Entity`", member.name);
            let help = format!("ask the entity for that machine, as in `if let it = value as? {owner} {{ … }}`");
            let diagnostic = Diagnostic::error(Code::UnknownMember, self.scope.at(member.span), message);
            return self.report_in(node, diagnostic.help(help));
        }
        let mut members: Vec<Name> = receiver.components().iter().map(Name::new).collect();
        match self.kind(self.types().strong(receiver)) {
            TypeKind::Host(id) => {
                members.extend(self.types()[self.types()[id].record].fields.iter().map(|it| it.name.clone()))
            }
            TypeKind::Record(record) => members.extend(self.types()[record].fields.iter().map(|it| it.name.clone())),
            TypeKind::Machine(machine) => {
                if self.checker.names.is_broken(self.root_scope(machine).file, &member.name) {
                    return Type::ERROR;
                }
                if let Some(Declared::Mount(_)) = self.root_member(machine, Kind::Value, &member.name) {
                    let message = format!("the behaviour `{}` can't be reached from outside `{name}`", member.name);
                    let help =
                        format!("offer what is needed in the machine, as in `wire value = {}.value`", member.name);
                    let diagnostic = Diagnostic::error(Code::UnknownMember, self.scope.at(member.span), message);
                    return self.report_in(node, diagnostic.help(help));
                }
                members.extend(self.declared_members(self.root_scope(machine)));
                members.extend(Property::ALL.iter().map(|it| it.name()).chain(["states", "in_state"]).map(Name::new));
            }
            TypeKind::Entity => {
                members.extend(Property::ALL.iter().filter(|it| !it.needs_machine()).map(|it| Name::new(it.name())));
            }
            _ => {}
        }
        let methods = self.checker.schema.functions.iter().filter(|function| function.form == CallForm::Method);
        members
            .extend(methods.filter(|method| self.types().accepts_receiver(method, receiver)).map(|it| it.name.clone()));
        self.report_member(node, &format!("`{name}`"), member, members)
    }

    /// The name of the first machine that has this variable or function.
    fn machine_with(&self, member: &Name) -> Option<Name> {
        let program = &self.checker.program;
        let has =
            |id| [Kind::Value, Kind::Function].into_iter().any(|kind| self.root_member(id, kind, member).is_some());
        let found = MachineId::all(program)
            .find(|&id| matches!(self.kind(program[id].handle), TypeKind::Machine(_)) && has(id))?;
        Some(program[program[found].root].name.clone())
    }

    fn report_member(&mut self, node: NodeId, owner: &str, member: &Ident, mut members: Vec<Name>) -> Type {
        members.dedup();
        members.retain(|member| !member.is_empty());
        let name = &member.name;
        let called = matches!(self.graph[node].kind, NodeKind::Method { .. });
        let error = |message: String| Diagnostic::error(Code::UnknownMember, self.scope.at(member.span), message);
        let diagnostic = match (members.contains(name), called) {
            (true, true) => error(format!("`{name}` can't be called")).help("remove the parentheses"),
            (true, false) => error(format!("`{name}` is not a value")).help(format!("call it, as `{name}(…)`")),
            (false, _) => error(format!("{owner} has no member `{name}`")).translate(
                foreign::MEMBERS,
                member,
                &members,
                if members.is_empty() { "it has no members".into() } else { format!("it has {}", listed(&members)) },
            ),
        };
        self.report_in(node, diagnostic)
    }
}

impl Types {
    pub(crate) fn property_type(&mut self, property: Property) -> Type {
        match property {
            Property::Name => Type::STRING,
            Property::Position | Property::Scale => Type::VEC3,
            Property::Rotation => Type::QUAT,
            Property::Parent => self.optional(Type::ENTITY),
            Property::Alive | Property::Failed | Property::Finished => Type::BOOL,
            Property::TimeScale => Type::FLOAT,
        }
    }
}
