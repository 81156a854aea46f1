//! The nodes that take their type from their slot: list and map literals, and the `if` expression.

use super::*;

impl BodyChecker<'_, '_> {
    /// Peeks some inputs, and gives the type that they have in common.
    fn common_type(&mut self, node: NodeId, inputs: impl Iterator<Item = usize>) -> Type {
        inputs.fold(Type::NOTHING, |common, input| {
            let ty = self.peek(node, input);
            self.types_mut().common(common, ty)
        })
    }

    pub(super) fn open_list(&mut self, node: NodeId) -> Type {
        let element = self.common_type(node, 0..self.graph[node].inputs.len());
        self.open_container(node, TypeKind::List(element))
    }

    pub(super) fn open_map(&mut self, node: NodeId) -> Type {
        let count = self.graph[node].inputs.len();
        let key = self.common_type(node, (0..count).step_by(2));
        let value = self.common_type(node, (1..count).step_by(2));
        self.open_container(node, TypeKind::Map(key, value))
    }

    fn open_container(&mut self, node: NodeId, kind: TypeKind) -> Type {
        let ty = self.types_mut().intern(kind);
        if let Some(fault) = self.checker.too_deep(self.scope.at(self.graph[node].span), ty) {
            return self.report_in(node, fault);
        }
        self.marks[node.index()] = Mark::Open;
        ty
    }

    pub(super) fn open_select(&mut self, node: NodeId) -> Type {
        self.condition(node, 0);
        self.marks[node.index()] = Mark::Open;
        self.common_type(node, 1..3)
    }

    /// Gives an open node its final type, as near to `slot` as it can be, and converts its inputs.
    pub(super) fn close(&mut self, node: NodeId, slot: Type, mode: Mode) -> Type {
        self.marks[node.index()] = Mark::Done;
        let own = self.typed.node(node).ty;
        let wanted = self.types().without_optional(slot);
        let element_mode = if mode == Mode::Stated { mode } else { Mode::Implicit };
        let ty = match (&self.graph[node].kind, self.kind(own), self.kind(wanted)) {
            _ if own == Type::ERROR || slot == Type::ERROR => Type::ERROR,
            (NodeKind::List, _, TypeKind::List(element)) => {
                self.close_inputs(node, 0, &[element], wanted, element_mode)
            }
            (NodeKind::List, TypeKind::List(element), _) => self.close_inputs(node, 0, &[element], own, Mode::Implicit),
            (NodeKind::Map, _, TypeKind::Map(key, value)) => self.close_map(node, key, value, wanted, element_mode),
            (NodeKind::Map, TypeKind::Map(key, value), _) => self.close_map(node, key, value, own, Mode::Implicit),
            (NodeKind::Select, ..) if mode == Mode::Tried => self.close_inputs(node, 1, &[own], own, Mode::Implicit),
            (NodeKind::Select, ..) => self.close_inputs(node, 1, &[slot], slot, mode),
            _ => self.close_native(node, wanted),
        };
        self.typed.node_mut(node).ty = ty;
        ty
    }

    fn close_map(&mut self, node: NodeId, key: Type, value: Type, ty: Type, mode: Mode) -> Type {
        if !matches!(key, Type::NOTHING | Type::MIXED) && !self.types().is_key(key) {
            return self.report(self.checker.invalid_key(self.location(node, Some(0)), key));
        }
        self.close_inputs(node, 0, &[key, value], ty, mode)
    }

    /// Converts the inputs from `first` on to `slots` in turn, and gives `ty` unless one is faulty.
    fn close_inputs(&mut self, node: NodeId, first: usize, slots: &[Type], ty: Type, mode: Mode) -> Type {
        let inputs = first..self.graph[node].inputs.len();
        if let Some(mixed) = slots.iter().position(|&slot| slot == Type::MIXED) {
            return self.report_mixed(node, inputs.skip(mixed).step_by(slots.len()));
        }
        let mut result = ty;
        for (input, &slot) in inputs.zip(slots.iter().cycle()) {
            self.convert(node, input, slot, mode);
            if self.typed.input(node, input).from == Type::ERROR {
                result = Type::ERROR;
            }
        }
        result
    }

    fn report_mixed(&mut self, node: NodeId, inputs: impl Iterator<Item = usize>) -> Type {
        let mut common = Type::NOTHING;
        for input in inputs {
            let ty = self.typed.input(node, input).from;
            if ty == Type::MIXED {
                self.convert(node, input, ty, Mode::Implicit);
                break;
            }
            let joined = self.types_mut().common(common, ty);
            if joined == Type::MIXED {
                let message =
                    format!("this is `{}`, but what stands before it is `{}`", self.show(ty), self.show(common));
                let help = match self.graph[node].kind {
                    NodeKind::Select => "give both branches the same type",
                    _ => "give all the elements one type, or declare that they are `any`, as in `let items: [any] = …`",
                };
                return self.report(self.error_at(Code::NoConversion, node, input, message).help(help));
            }
            common = joined;
        }
        Type::ERROR
    }

    /// Checks the value from which a variable takes its type.
    pub(super) fn infer(&mut self, node: NodeId, input: usize) -> Type {
        let ty = self.take(node, input);
        if !self.types().is_incomplete(ty) {
            return ty;
        }
        let example = match self.kind(ty) {
            TypeKind::List(_) => "var items: [int] = []",
            TypeKind::Map(..) => "var scores: {string: int} = {:}",
            _ => "var target: Entity? = none",
        };
        let diagnostic = self.error_at(Code::UnknownType, node, input, "this value doesn't tell the variable's type");
        self.report(diagnostic.help(format!("write the type, as in `{example}`")))
    }
}
