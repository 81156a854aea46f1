//! Conditions, compiled straight to branches.

use versa_lang::script::{BinaryOp, UnaryOp};

use super::emit::Helper;
use super::*;
use crate::compile::Constants;

impl Builder<'_, '_> {
    /// Jumps to `label` if an input is `sense`.
    pub(super) fn branch(&mut self, node: NodeId, input: usize, sense: bool, label: Label) {
        let is_test = |source: &NodeId| match self.node(*source).kind {
            NodeKind::Unary(op) => op == UnaryOp::Not,
            NodeKind::Binary(op) => op != BinaryOp::OrElse && matches!(self.meaning(*source), Meaning::Plain),
            _ => false,
        };
        match self.fusable(node, input).filter(is_test).filter(|_| !self.is_debugging()) {
            Some(source) => self.at(source, None, |builder| builder.branch_on(source, sense, label)),
            None => {
                let value = self.input(node, input);
                self.branch_if(value, sense, label);
            }
        }
    }

    /// Jumps to `label` if a value's first slot isn't zero, or if it is and `sense` is false.
    pub(super) fn branch_if(&mut self, value: Value, sense: bool, label: Label) {
        let zero = self.int(0);
        self.test(Test::NotEqual, value.part(0, Type::INT), zero, sense, label);
    }

    pub(super) fn test(&mut self, test: Test, a: Value, b: Value, sense: bool, label: Label) {
        let test = if sense { test } else { test.negated() };
        match self.known_slot(a).zip(self.known_slot(b)) {
            Some((a, b)) if test.holds(a, b) => self.jump(label),
            Some(_) => {}
            None => {
                let operands = [self.operand(a), self.operand(b)];
                self.emit(Op::Branch(test, label), &operands);
            }
        }
    }

    /// A `bool` that is true unless `jump_if_false` jumps.
    pub(super) fn truth_of(&mut self, jump_if_false: impl FnOnce(&mut Self, Label)) -> Value {
        let (start, result, end) = (self.routine.code.len(), self.local(Type::BOOL), self.label());
        let no = self.truth(false);
        self.assign(result, no);
        jump_if_false(self, end);
        let decided = match &self.routine.code[start + 1..] {
            [] => Some(true),
            [Instruction { op: Op::Jump(_), .. }] => Some(false),
            _ => None,
        };
        if let Some(truth) = decided {
            self.routine.code.truncate(start);
            return self.truth(truth);
        }
        let yes = self.truth(true);
        self.assign(result, yes);
        self.bind(end);
        Value::fresh(result, Type::BOOL)
    }

    /// Jumps to `label` if an operator that gives a `bool` gives `sense`.
    pub(super) fn branch_on(&mut self, node: NodeId, sense: bool, label: Label) {
        use BinaryOp::*;
        let NodeKind::Binary(op) = self.node(node).kind else { return self.branch(node, 0, !sense, label) };
        if let And | Or = op {
            let decisive = op == Or;
            let decided = if decisive == sense { label } else { self.label() };
            self.branch(node, 0, decisive, decided);
            self.branch(node, 1, sense, label);
            if decided != label {
                self.bind(decided);
            }
            return;
        }
        let operands = self.all_inputs(node);
        let (left, right) = (operands[0], operands[1]);
        match op {
            _ if !matches!(self.meaning(node), Meaning::Plain) => {
                let result = self.arithmetic(node, op, Type::BOOL, left, right);
                self.branch_if(result, sense, label);
            }
            Equal | NotEqual => self.branch_if_equal(left, right, sense == (op == Equal), label),
            Less => self.branch_if_less(left, right, false, sense, label),
            Greater => self.branch_if_less(right, left, false, sense, label),
            LessOrEqual => self.branch_if_less(left, right, true, sense, label),
            GreaterOrEqual => self.branch_if_less(right, left, true, sense, label),
            _ if let TypeKind::Map(key, _) = self.kind(right.ty)
                && self.size(key) == 1 =>
            {
                let value = self.find_in_map(right, left, Access::Try);
                self.branch_if(self.is_found(value), sense, label);
            }
            _ if matches!(self.kind(right.ty), TypeKind::Map(..)) => {
                let never = self.truth(false);
                self.branch_if(never, sense, label);
            }
            _ => {
                let found = self.helper(Helper::of(helpers::contains, right.ty), Type::BOOL, &[right, left]);
                self.branch_if(found, sense, label);
            }
        }
    }

    pub(super) fn branch_if_equal(&mut self, a: Value, b: Value, sense: bool, label: Label) {
        // `none` and a short string each equal only what has the same first slot.
        let decides = |value| match (self.kind(a.ty), self.known_slot(value)) {
            (TypeKind::Optional(_), slot) => slot == Some(0),
            (TypeKind::String, slot) => slot.is_some_and(|slot| slot != Constants::LONG_TEXT),
            _ => false,
        };
        match self.kind(a.ty) {
            TypeKind::Float => self.test(Test::EqualFloat, a, b, sense, label),
            _ if a.ty != Type::STRING && self.compiler.program.types.is_key(a.ty) => {
                self.test(Test::Equal, a, b, sense, label);
            }
            _ if decides(a) || decides(b) => {
                self.test(Test::Equal, a.part(0, Type::INT), b.part(0, Type::INT), sense, label)
            }
            _ => {
                let equal = self.helper(Helper::of(helpers::equal, a.ty), Type::BOOL, &[a, b]);
                self.branch_if(equal, sense, label);
            }
        }
    }

    fn branch_if_less(&mut self, a: Value, b: Value, or_equal: bool, sense: bool, label: Label) {
        match a.ty {
            Type::FLOAT => self.test(if or_equal { Test::AtMostFloat } else { Test::LessFloat }, a, b, sense, label),
            Type::STRING => {
                let (order, zero) = (self.helper(Helper::new(helpers::compare_text), Type::INT, &[a, b]), self.int(0));
                self.branch_if_less(order, zero, or_equal, sense, label);
            }
            _ if or_equal => self.test(Test::NotLess, b, a, sense, label),
            _ => self.test(Test::Less, a, b, sense, label),
        }
    }
}
