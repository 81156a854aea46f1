//! Operators. They convert only `int` to `float`, a value to its optional, and a machine to its entity.

use super::*;
use crate::schema::CallForm;
use crate::script::{BinaryOp, UnaryOp};

impl BodyChecker<'_, '_> {
    pub(super) fn unary(&mut self, node: NodeId, op: UnaryOp) -> Type {
        if op == UnaryOp::Not {
            self.condition(node, 0);
            return Type::BOOL;
        }
        let operand = self.take(node, 0);
        if matches!((op, operand), (_, Type::ERROR | Type::INT) | (UnaryOp::Negate, Type::FLOAT)) {
            return operand;
        }
        self.registered_operator(node, op.symbol(), &[operand]).unwrap_or_else(|| {
            let message = format!("`{}` can't be applied to `{}`", op.symbol(), self.show(operand));
            let help = match op {
                _ if operand == Type::BOOL => "use `not` to turn a `bool` around",
                UnaryOp::BitNot => "`~` takes an `int`",
                _ => "`-` takes a number or a vector",
            };
            self.report(self.error(Code::WrongOperands, node, message).help(help))
        })
    }

    pub(super) fn binary(&mut self, node: NodeId, op: BinaryOp) -> Type {
        if matches!(op, BinaryOp::And | BinaryOp::Or) {
            self.condition(node, 0);
            self.condition(node, 1);
            return Type::BOOL;
        }
        let (left, right) = (self.peek(node, 0), self.peek(node, 1));
        self.operate(node, op, left, right)
    }

    /// Converts a node's first two inputs, which have been peeked, for `op`, and gives the result's type.
    pub(super) fn operate(&mut self, node: NodeId, op: BinaryOp, left: Type, right: Type) -> Type {
        if left == Type::ERROR || right == Type::ERROR {
            return Type::ERROR;
        }
        if let Some((slots, result)) = self.built_in_operator(op, left, right) {
            self.convert(node, 0, slots[0], Mode::Implicit);
            self.convert(node, 1, slots[1], Mode::Implicit);
            return result;
        }
        self.registered_operator(node, op.symbol(), &[left, right])
            .unwrap_or_else(|| self.report_operands(node, op, left, right))
    }

    /// The types of the two operands and of the result.
    fn built_in_operator(&mut self, op: BinaryOp, left: Type, right: Type) -> Option<([Type; 2], Type)> {
        use BinaryOp::*;
        let common = self.types_mut().common(left, right);
        let both = |result| Some(([common; 2], result));
        match op {
            Divide if common.is_number() => Some(([Type::FLOAT; 2], Type::FLOAT)),
            Add | Subtract | Multiply | FloorDivide | Remainder | Power if common.is_number() => both(common),
            Add if matches!(self.kind(common), TypeKind::String | TypeKind::List(_)) => both(common),
            ShiftLeft | ShiftRight | BitAnd | BitXor | BitOr if common == Type::INT => both(common),
            Less | LessOrEqual | Greater | GreaterOrEqual if self.types().is_ordered(common) => both(Type::BOOL),
            Equal | NotEqual if common != Type::MIXED => both(Type::BOOL),
            In => {
                let part = match self.kind(right) {
                    TypeKind::String => Type::STRING,
                    TypeKind::List(Type::NOTHING) => left,
                    TypeKind::List(part) | TypeKind::Map(part, _) => part,
                    _ => return None,
                };
                let is_list = matches!(self.kind(right), TypeKind::List(_));
                let whole = if is_list { self.types_mut().intern(TypeKind::List(part)) } else { right };
                let fits = part == Type::ANY || self.types_mut().common(left, part) == part;
                fits.then_some(([part, whole], Type::BOOL))
            }
            OrElse if left == Type::NONE => Some(([self.types_mut().optional(right), right], right)),
            OrElse if self.can_be_none(left) => {
                let present = self.types().strong(self.types().without_optional(left));
                let result = if present == Type::ANY { present } else { self.types_mut().common(present, right) };
                let fits = self.types().conversion(present, result).is_some() && result != Type::MIXED;
                fits.then_some(([left, result], result))
            }
            _ => None,
        }
    }

    /// Whether `if let`, `?.` and `??` accept it.
    pub(super) fn can_be_none(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Optional(_) | TypeKind::Weak(_)) || self.types().is_handle(ty)
    }

    fn registered_operator(&mut self, node: NodeId, symbol: &str, operands: &[Type]) -> Option<Type> {
        let schema = self.checker.schema;
        for id in self.checker.names.natives(CallForm::Operator, symbol).to_vec() {
            let function = &schema.functions[id.0 as usize];
            let slots: Vec<Type> =
                function.parameters.iter().map(|p| self.instantiate(&p.ty, &natives::UNBOUND)).collect();
            let fits = |(&operand, &slot)| operand == slot || (operand, slot) == (Type::INT, Type::FLOAT);
            if slots.len() == operands.len() && operands.iter().zip(&slots).all(fits) {
                for (input, slot) in slots.into_iter().enumerate() {
                    self.convert(node, input, slot, Mode::Implicit);
                }
                let result = self.instantiate(&function.result, &natives::UNBOUND);
                return Some(self.mean(node, Meaning::Operator(id), result));
            }
        }
        None
    }

    fn report_operands(&mut self, node: NodeId, op: BinaryOp, left: Type, right: Type) -> Type {
        use BinaryOp::*;
        let either = |ty| left == ty || right == ty;
        let optional = [left, right].iter().any(|&ty| self.types().inside_optional(ty).is_some());
        let help = match op {
            OrElse if !self.can_be_none(left) => "the left side is never `none`: remove the `??` and what follows it",
            OrElse => "the fallback must have the type that the left side holds",
            _ if optional => "unwrap the optional first, with `?? fallback` or `if let`",
            _ if either(Type::ANY) => "say what the `any` holds, with `as`",
            Add if either(Type::STRING) => "put values into a string through holes, as in `\"hp {hp}\"`",
            BitAnd if either(Type::BOOL) => "use `and` on `bool` values",
            BitOr if either(Type::BOOL) => "use `or` on `bool` values",
            BitXor if either(Type::BOOL) => "use `!=` on `bool` values",
            In => "`in` looks for an element in a list, a key in a map, or a string in a string",
            Less | LessOrEqual | Greater | GreaterOrEqual => "only numbers, strings and enums have an order",
            _ => "convert one side with `as`, so that the two fit the operator",
        };
        let (left, right) = (self.show(left), self.show(right));
        let message = format!("`{}` can't be applied to `{left}` and `{right}`", op.symbol());
        let diagnostic =
            self.error(Code::WrongOperands, node, message).label(format!("{left} {} {right}", op.symbol()));
        self.report(diagnostic.help(help))
    }
}
