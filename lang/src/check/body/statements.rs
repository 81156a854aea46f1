//! Executed nodes.

use rustc_hash::FxHashMap;

use super::constants::Case;
use super::*;
use crate::check::waits::CallSite;
use crate::script::{BinaryOp, Path, Target};

impl BodyChecker<'_, '_> {
    /// Gives the type of what the node computes, for a call or a compound assignment.
    pub(super) fn statement(&mut self, node: NodeId) -> Type {
        match &self.graph[node].kind {
            NodeKind::Entry => {
                for index in 0..self.checker.program[self.id].parameters.len() {
                    self.set_local(node, index, self.checker.program[self.id].parameters[index]);
                }
            }
            NodeKind::Local { ty, .. } => self.local(node, ty.as_deref()),
            NodeKind::Set { op, .. } => return self.assignment(node, *op),
            NodeKind::If | NodeKind::While | NodeKind::DoWhile => self.condition(node, 0),
            NodeKind::IfLet => self.if_let(node),
            NodeKind::Match { has_else, .. } => self.match_cases(node, *has_else),
            NodeKind::ForRange { .. } => self.range(node, Type::INT),
            NodeKind::ForEach => self.for_each(node),
            NodeKind::Break | NodeKind::Continue | NodeKind::Pass => {}
            NodeKind::Return => self.results(node),
            NodeKind::During => {
                self.note_call(node, None);
                self.range(node, Type::FLOAT);
            }
            NodeKind::Wait { .. } => {
                self.note_call(node, None);
                self.expect(node, 0, Type::FLOAT);
            }
            NodeKind::WaitFrame => self.note_call(node, None),
            NodeKind::WaitUntil => {
                self.note_call(node, None);
                self.condition(node, 0);
            }
            NodeKind::WaitOn { message, .. } => self.wait_on(node, message),
            NodeKind::Send { message, to, .. } => self.send(node, message, *to),
            NodeKind::Request { target, .. } => self.request(node, target),
            NodeKind::Custom(custom) => {
                self.custom_node(node, custom);
                return self.typed.node(node).ty;
            }
            _ => {
                let ty = self.call(node);
                self.bind_results(node, ty);
                return ty;
            }
        }
        Type::NOTHING
    }

    /// Keeps a wait, or a call of a function that may turn out to wait, for the check that spans bodies.
    pub(super) fn note_call(&mut self, node: NodeId, callee: Option<(FunctionId, bool)>) {
        let holder = self.holder.filter(|&holder| {
            let value = self.graph[holder].inputs.len() - 1;
            self.pulled(holder, value) == Some(node) && self.typed.node(node).uses == 1
        });
        let statement = if self.graph[node].executed { Some(node) } else { holder };
        self.checker.calls.push(CallSite {
            body: self.id,
            node,
            callee: callee.map(|(function, _)| function),
            direct: callee.is_none_or(|(_, direct)| direct),
            stands_alone: statement.is_some(),
            in_during: statement.is_some_and(|statement| self.reach.in_during(statement)),
        });
    }

    fn local(&mut self, node: NodeId, written: Option<&TypeName>) {
        let written = written.map(|name| self.written_type(node, name));
        if self.graph[node].inputs.is_empty() {
            let local = &self.graph[node].outputs[0];
            let name = local.name.as_ref().map_or("_", |ident| &ident.name);
            let fault = self.checker.needs_value(self.location(node, None), name, written.filter(|_| local.changeable));
            fault.map(|fault| self.report(fault));
            return self.set_local(node, 0, written.unwrap_or(Type::ERROR));
        }
        self.holder = Some(node);
        let ty = match written {
            Some(ty) => {
                self.expect(node, 0, ty);
                ty
            }
            None => self.infer(node, 0),
        };
        self.set_local(node, 0, ty);
    }

    fn bind_results(&mut self, node: NodeId, ty: Type) {
        let bound = self.graph[node].outputs.len();
        if bound == 0 || ty == Type::ERROR {
            return;
        }
        let results: Vec<Type> = match self.kind(ty) {
            TypeKind::Nothing => Vec::new(),
            TypeKind::Record(id) if self.types()[id].name.is_empty() && bound > 1 => {
                self.types()[id].fields.iter().map(|field| field.ty).collect()
            }
            _ => vec![ty],
        };
        if results.len() != bound {
            let message = format!("this call gives {}, but {bound} would be bound", counted(results.len(), "result"));
            let help = if results.is_empty() { "remove the `let`" } else { "bind a name, or `_`, to each result" };
            self.report(self.error(Code::WrongResults, node, message).help(help));
        } else if self.types().is_incomplete(ty) {
            let diagnostic = self.error(Code::UnknownType, node, "this call doesn't tell the variable's type");
            self.report(diagnostic.help("write the type after the name, as in `let slots: [int?] = …`"));
        } else {
            results.into_iter().enumerate().for_each(|(index, ty)| self.set_local(node, index, ty));
        }
    }

    fn assignment(&mut self, node: NodeId, op: Option<BinaryOp>) -> Type {
        let Some(op) = op else {
            self.take(node, 0);
            let place = self.place(node, 0);
            let slot = if place.is_some() { self.place_type(node, 0) } else { Type::ERROR };
            self.holder = Some(node);
            self.peek(node, 1);
            let mode = if place.is_some_and(|place| place.inferred) { Mode::Lossless } else { Mode::Implicit };
            self.convert(node, 1, slot, mode);
            return slot;
        };
        self.peek(node, 0);
        let target = self.place_type(node, 0);
        self.typed.input_mut(node, 0).from = target;
        self.holder = Some(node);
        let mut operand = self.peek(node, 1);
        if self.place(node, 0).is_none() {
            return Type::ERROR;
        }
        // A literal on the right takes the target's type, as it would in a plain assignment.
        if matches!(self.kind(target), TypeKind::List(_)) && matches!(self.kind(operand), TypeKind::List(_)) {
            self.convert(node, 1, target, Mode::Implicit);
            operand = if self.typed.input(node, 1).from == target { target } else { Type::ERROR };
        }
        let result = self.operate(node, op, target, operand);
        if result != target {
            self.check_conversion(node, None, result, target, Mode::Lossless, None);
        }
        result
    }

    fn if_let(&mut self, node: NodeId) {
        let ty = self.take(node, 0);
        if ty != Type::ERROR && !self.can_be_none(ty) {
            let diagnostic =
                self.error_at(Code::WrongOperands, node, 0, format!("`{}` is never `none`", self.show(ty)));
            self.report(diagnostic.help("`if let` unwraps an optional or a handle; use a plain `let` here"));
        }
        self.set_local(node, 0, self.types().strong(self.types().without_optional(ty)));
    }

    fn range(&mut self, node: NodeId, ty: Type) {
        self.set_local(node, 0, ty);
        self.expect(node, 0, ty);
        self.expect(node, 1, ty);
    }

    fn for_each(&mut self, node: NodeId) {
        let ty = self.take(node, 0);
        let pair = self.graph[node].outputs.len() == 2;
        let locals = match self.kind(ty) {
            TypeKind::List(Type::NOTHING) | TypeKind::Map(Type::NOTHING, _) => {
                let diagnostic = self.error_at(Code::UnknownType, node, 0, "this empty literal has no element type");
                [self.report(diagnostic.help("remove the loop, which would never run")); 2]
            }
            TypeKind::List(element) if pair => [Type::INT, element],
            TypeKind::List(element) => [element; 2],
            TypeKind::Map(key, value) => [key, value],
            TypeKind::Error => [Type::ERROR; 2],
            kind => {
                let help = match kind {
                    TypeKind::Int => "count with a range, as in `for i in 0..n`",
                    TypeKind::String => "loop over its characters with `.chars()`",
                    TypeKind::Optional(_) => "unwrap it first, with `?? []` or `if let`",
                    _ => "`for` takes a list, a map or a range",
                };
                let message = format!("`{}` has no elements to loop over", self.show(ty));
                [self.report(self.error_at(Code::WrongOperands, node, 0, message).help(help)); 2]
            }
        };
        locals.into_iter().enumerate().for_each(|(index, ty)| self.set_local(node, index, ty));
    }

    fn match_cases(&mut self, node: NodeId, has_else: bool) {
        let mut ty = self.take(node, 0);
        if !self.types().is_key(ty) || self.types().is_handle(ty) {
            let message = format!("`match` can't choose by `{}`", self.show(ty));
            let help = "it takes an `int`, `string`, `bool` or enum; use `if` for anything else";
            ty = self.report(self.error_at(Code::InvalidMatch, node, 0, message).help(help));
        }
        let mut seen = FxHashMap::default();
        let mut faulty = ty == Type::ERROR;
        for input in 1..self.graph[node].inputs.len() {
            let case_type = self.take(node, input);
            let error = |body: &Self, message: String| body.error_at(Code::InvalidMatch, node, input, message);
            let fault = match self.case_value(node, input) {
                _ if case_type == Type::ERROR || ty == Type::ERROR => None,
                _ if case_type != ty => {
                    let message =
                        format!("this case is `{}`, but the value is `{}`", self.show(case_type), self.show(ty));
                    Some(error(self, message).help("give the case the value's type"))
                }
                None => {
                    Some(error(self, "this case is not a constant".into()).help("use a literal, a `const` or an `if`"))
                }
                Some(Case::Computed) => continue,
                Some(case) => match seen.insert(case, input) {
                    Some(first) => Some(
                        error(self, "this case is already covered".into())
                            .related(self.location(node, Some(first)), "covered here")
                            .help("remove one of the two"),
                    ),
                    None => continue,
                },
            };
            faulty = true;
            fault.map(|fault| self.report(fault));
        }
        let missing: Vec<String> = match self.kind(ty) {
            TypeKind::Enum(id) => {
                let declared = &self.types()[id];
                let uncovered =
                    declared.cases.iter().zip(0..).filter(|(_, case)| !seen.contains_key(&Case::Number(*case)));
                uncovered.map(|(name, _)| format!("{}.{name}", declared.name)).collect()
            }
            _ if faulty || (ty == Type::BOOL && seen.len() == 2) => Vec::new(),
            _ => return,
        };
        if !missing.is_empty() && has_else {
            return;
        }
        self.exhaustive.push(node);
        if !missing.is_empty() && !faulty {
            let diagnostic =
                self.error(Code::InvalidMatch, node, format!("this `match` doesn't cover {}", listed(missing)));
            self.report(diagnostic.help("add an arm for each, or `else => { }`"));
        }
    }

    fn results(&mut self, node: NodeId) {
        let given = self.graph[node].inputs.len();
        let is_condition = matches!(self.role, Role::Condition { .. });
        let result = match self.result {
            None if given == 1 => return self.result = Some(self.infer(node, 0)),
            Some(_) if given == 1 && is_condition => return self.condition(node, 0),
            result => result.unwrap_or(Type::INT),
        };
        let slots: Vec<Type> = match self.kind(result) {
            TypeKind::Error => vec![Type::ERROR; given],
            TypeKind::Nothing => Vec::new(),
            TypeKind::Record(id) if self.types()[id].name.is_empty() && given != 1 => {
                self.types()[id].fields.iter().map(|field| field.ty).collect()
            }
            _ => vec![result],
        };
        if slots.len() == given {
            return slots.into_iter().enumerate().for_each(|(input, slot)| self.expect(node, input, slot));
        }
        let (message, help) = match (slots.len(), self.role) {
            (0, Role::Function(_)) => {
                ("this function has no result to return".into(), "declare one, as in `-> int`".into())
            }
            (0, _) => ("there is no result to return here".into(), "write `return` alone".into()),
            (wanted, _) => (
                format!("this returns {}, but there must be {wanted}", counted(given, "value")),
                format!("return `{}`", self.show(result)),
            ),
        };
        self.report(self.error(Code::WrongResults, node, message as String).help(help as String));
        self.give_up(node, 0);
    }

    fn wait_on(&mut self, node: NodeId, path: &Path) {
        self.note_call(node, None);
        let Some(message) = self.resolved(node, self.checker.resolve_message(self.scope.file, path)) else { return };
        let fault = self.checker.wrong_bindings(self.location(node, None), message, self.graph[node].outputs.len());
        fault.map(|fault| self.report(fault));
        for index in 0..self.checker.program.message_record(message).fields.len() {
            self.set_local(node, index, self.checker.program.message_record(message).fields[index].ty);
        }
        self.mean(node, Meaning::Message(message), Type::NOTHING);
    }

    fn request(&mut self, node: NodeId, target: &Target) {
        let help = match self.role {
            Role::Enter | Role::Update | Role::Message(_) | Role::At | Role::Every | Role::During => None,
            Role::Exit => Some("the state is already leaving; `send` a message and react to it in the next state"),
            Role::Action { .. } => Some("a transition has one target; add a `when` and a second transition"),
            _ => Some("return a value, and write the `->` in the handler that calls this"),
        };
        if let Some(help) = help {
            let diagnostic =
                self.error(Code::Misplaced, node, "`->` as a statement belongs in a handler other than `on exit`");
            self.report(diagnostic.help(help));
        } else if let Some(state) = self.scope.state
            && let Some(target) = self.resolved(node, self.checker.resolve_state(self.scope.file, state, &target.state))
        {
            self.mean(node, Meaning::State(target), Type::NOTHING);
        }
    }
}
