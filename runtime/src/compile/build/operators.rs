//! Operators that give a value. Those that give a `bool` are compiled as branches.

use versa_lang::script::{BinaryOp, UnaryOp};

use super::emit::Helper;
use super::*;

impl Builder<'_, '_> {
    pub(super) fn unary(&mut self, node: NodeId, op: UnaryOp, ty: Type) -> Value {
        let operand = self.input(node, 0);
        match (self.meaning(node), op) {
            (&Meaning::Operator(native), _) => self.native(native, NO_GENERICS, ty, &[operand]),
            (_, UnaryOp::Negate) if ty == Type::FLOAT => self.primitive(Primitive::NegateFloat, ty, &[operand]),
            // The one literal that is valid only after a minus sign has the bits of its own negation.
            (_, UnaryOp::Negate) if self.node(node).inputs[0].link().is_none() => {
                self.int((self.known_slot(operand).unwrap_or(0) as i64).wrapping_neg())
            }
            (_, UnaryOp::Negate) => {
                let zero = self.int(0);
                self.primitive(Primitive::SubtractInt, ty, &[zero, operand])
            }
            (_, UnaryOp::BitNot | UnaryOp::Not) => {
                let mask = self.int(if op == UnaryOp::Not { 1 } else { -1 });
                self.primitive(Primitive::BitXor, ty, &[operand, mask])
            }
        }
    }

    pub(super) fn binary(&mut self, node: NodeId, op: BinaryOp, ty: Type) -> Value {
        if op == BinaryOp::OrElse {
            return self.or_else(node, ty);
        }
        if ty == Type::BOOL {
            return self.truth_of(|builder, label| builder.branch_on(node, false, label));
        }
        let left = self.input(node, 0);
        let left = self.protect(left, self.input_effects(node, 1));
        let right = self.input(node, 1);
        self.arithmetic(node, op, ty, left, right)
    }

    /// `node` is the operator or the compound assignment.
    pub(super) fn arithmetic(&mut self, node: NodeId, op: BinaryOp, ty: Type, left: Value, right: Value) -> Value {
        use Primitive::*;
        if let &Meaning::Operator(native) = self.meaning(node) {
            return self.native(native, NO_GENERICS, ty, &[left, right]);
        }
        if !ty.is_number() {
            let joined = self.own(left);
            self.append(joined, right);
            return joined;
        }
        if let Some(value) = self.cheaper(node, op, ty, left, right) {
            return value;
        }
        let [on_ints, on_floats] = match op {
            BinaryOp::Add => [AddInt, AddFloat],
            BinaryOp::Subtract => [SubtractInt, SubtractFloat],
            BinaryOp::Multiply => [MultiplyInt, MultiplyFloat],
            BinaryOp::Divide => [DivideFloat; 2],
            BinaryOp::FloorDivide => [DivideInt, FloorDivideFloat],
            BinaryOp::Remainder => [RemainderInt, RemainderFloat],
            BinaryOp::Power => [PowerInt, PowerFloat],
            BinaryOp::ShiftLeft => [ShiftLeft; 2],
            BinaryOp::ShiftRight => [ShiftRight; 2],
            BinaryOp::BitAnd => [BitAnd; 2],
            BinaryOp::BitOr => [BitOr; 2],
            _ => [BitXor; 2],
        };
        self.primitive(if ty == Type::INT { on_ints } else { on_floats }, ty, &[left, right])
    }

    /// The same operation in cheaper ones, where the right operand is a constant that allows it.
    fn cheaper(&mut self, node: NodeId, op: BinaryOp, ty: Type, left: Value, right: Value) -> Option<Value> {
        let bits = self.known_slot(right)?;
        let is_power_of_two = ty == Type::INT && bits as i64 > 0 && bits.is_power_of_two();
        let (primitive, right) = match op {
            BinaryOp::FloorDivide if is_power_of_two => (Primitive::ShiftRight, bits.ilog2().into()),
            BinaryOp::Remainder if is_power_of_two => (Primitive::BitAnd, bits as i64 - 1),
            BinaryOp::Power if self.node(node).inputs[1].link().is_none() => {
                let exponent = if ty == Type::INT { bits as f64 } else { f64::from_bits(bits) };
                let factors = (2..=4).find(|&factors| exponent == f64::from(factors))?;
                let multiply = if ty == Type::INT { Primitive::MultiplyInt } else { Primitive::MultiplyFloat };
                let base = Value { place: self.operand(left), ..left.fixed() };
                return Some((1..factors).fold(base, |product, _| self.primitive(multiply, ty, &[product, base])));
            }
            _ => return None,
        };
        let right = self.int(right);
        Some(self.primitive(primitive, ty, &[left, right]))
    }

    /// Adds a string or list to the end of `target`, in place if nothing shares it.
    pub(super) fn append(&mut self, target: Value, more: Value) {
        let thunk = if target.ty == Type::STRING { helpers::append_text } else { helpers::append_list };
        self.helper(Helper::of(thunk, target.ty), Type::NOTHING, &[target, more]);
    }

    fn or_else(&mut self, node: NodeId, ty: Type) -> Value {
        let (result, absent, end) = (self.local(ty), self.label(), self.label());
        let left = self.input(node, 0);
        if self.size(left.ty) > 0 {
            let present = self.present_or_jump(left, absent);
            let present = self.convert(present, ty);
            self.assign(result, present);
            self.jump(end);
        }
        self.bind(absent);
        let fallback = self.input(node, 1);
        self.assign(result, fallback);
        self.bind(end);
        Value::fresh(result, ty)
    }
}
