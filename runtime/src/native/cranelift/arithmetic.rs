//! The primitives, in the processor's own instructions. Each gives the bits that its function in `primitives` does,
//! and leaves whatever is rare or fails to that function.

use std::cell::RefCell;
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::reals::Emitted;
use super::support::{self, Cause};
use super::translate::Translator;
use crate::compile::ir::Place;
use crate::compile::primitives::Primitive::{self, *};
use crate::interpreter::Registers;

impl Translator<'_> {
    pub fn primitive(&mut self, primitive: Primitive, places: &[Place]) -> Vec<Value> {
        let ty = if primitive.takes_floats() { F64 } else { I64 };
        let read = |(place, &size): (&Place, &u32)| (0..size).map(|slot| self.read(place.plus(slot), ty)).collect();
        let operands: Vec<Vec<Value>> = places.iter().zip(primitive.operand_sizes()).map(read).collect();
        let builder = RefCell::new(&mut self.builder);
        let reals = operands.iter().map(|slots| slots.iter().map(|&slot| Emitted(slot, &builder)).collect());
        if let Some(result) = primitive.formula(&reals.collect::<Vec<_>>()) {
            return result.iter().map(|real| real.0).collect();
        }
        let (a, b) = (operands[0][0], operands[places.len() - 1][0]);
        vec![match primitive {
            _ if ty == F64 => self.on_floats(primitive, a, b),
            ClampInt => {
                let raised = self.builder.ins().smax(a, operands[1][0]);
                self.builder.ins().smin(raised, b)
            }
            _ => self.on_ints(primitive, a, b, self.known(places[places.len() - 1]).map(|it| it as i64)),
        }]
    }

    fn fail_if(&mut self, condition: Value, primitive: Primitive, a: Value, b: Value) {
        self.rarely(condition, |it| it.stop(Cause::Primitive as u32 + primitive as u32, &[a, b]));
    }

    /// Calls the primitive's own function.
    fn slowly(&mut self, primitive: Primitive, a: Value, b: Value) -> Value {
        let arguments = [self.registers(), self.cast(a, I64), self.cast(b, I64)];
        let result = self.call_rust(primitive.visit(support::FunctionOf), &arguments, Some(I64));
        if primitive.can_fail() {
            let fault = self.register(offset_of!(Registers, fault));
            self.stop_if(fault, Cause::Raised, &[]);
        }
        result
    }

    /// `known` is the second operand, if that is a constant.
    fn on_ints(&mut self, primitive: Primitive, a: Value, b: Value, known: Option<i64>) -> Value {
        let ins = self.builder.ins();
        let (result, overflows) = match (primitive, known) {
            // Comparing the sum with the operand fuses with the branch, which the flag of overflow doesn't.
            (AddInt | SubtractInt, Some(step)) => {
                let sum = if primitive == AddInt { ins.iadd(a, b) } else { ins.isub(a, b) };
                let rises = (primitive == AddInt) == (step >= 0);
                let wrong = if rises { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan };
                (sum, self.builder.ins().icmp(wrong, sum, a))
            }
            (AddInt, _) => ins.sadd_overflow(a, b),
            (SubtractInt, _) => ins.ssub_overflow(a, b),
            (MultiplyInt, _) => ins.smul_overflow(a, b),
            (AbsInt, _) => {
                let size = ins.iabs(a);
                (size, self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, size, 0))
            }
            (ShiftLeft | ShiftRight, _) => {
                let shifted = if primitive == ShiftLeft { ins.ishl(a, b) } else { ins.sshr(a, b) };
                if known.is_some_and(|count| (0..64).contains(&count)) {
                    return shifted;
                }
                (shifted, self.builder.ins().icmp_imm_s(IntCC::UnsignedGreaterThan, b, 63))
            }
            (DivideInt | RemainderInt, _) => return self.divide(primitive, a, b, known),
            (MinInt, _) => return ins.smin(a, b),
            (MaxInt, _) => return ins.smax(a, b),
            (WrappingAdd, _) => return ins.iadd(a, b),
            (WrappingMul, _) => return ins.imul(a, b),
            (BitAnd, _) => return ins.band(a, b),
            (BitOr, _) => return ins.bor(a, b),
            (BitXor, _) => return ins.bxor(a, b),
            (IntToFloat, _) => return ins.fcvt_from_sint(F64, a),
            _ => return self.slowly(primitive, a, b),
        };
        self.fail_if(overflows, primitive, a, b);
        result
    }

    /// Two operands that aren't negative need no rounding down.
    fn divide(&mut self, primitive: Primitive, a: Value, b: Value, known: Option<i64>) -> Value {
        let (result, slow, end) =
            (self.builder.declare_var(I64), self.builder.create_block(), self.builder.create_block());
        self.builder.set_cold_block(slow);
        if known.is_none_or(|divisor| divisor <= 0) {
            let is_positive = self.builder.ins().icmp_imm_s(IntCC::SignedGreaterThan, b, 0);
            self.go_on_if(is_positive, true, slow);
        }
        let is_negative = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, a, 0);
        self.go_on_if(is_negative, false, slow);
        let quick = match known {
            Some(divisor @ 2..) => self.divide_by_constant(a, divisor as u64)[usize::from(primitive == RemainderInt)],
            _ if primitive == DivideInt => self.builder.ins().udiv(a, b),
            _ => self.builder.ins().urem(a, b),
        };
        self.builder.def_var(result, quick);
        self.jump(end);
        self.go_on_in(slow);
        let value = self.slowly(primitive, a, b);
        self.builder.def_var(result, value);
        self.go_on_in(end);
        [slow, end].into_iter().for_each(|block| self.builder.seal_block(block));
        self.builder.use_var(result)
    }

    /// The quotient and the remainder of a number below 2⁶³. That spare bit keeps the reciprocal exact in 64.
    pub fn divide_by_constant(&mut self, a: Value, divisor: u64) -> [Value; 2] {
        let bits = (divisor - 1).ilog2() + 1;
        let reciprocal = self.int((1_u128 << (63 + bits)).div_ceil(divisor.into()) as i64);
        let high = self.builder.ins().umulhi(a, reciprocal);
        let quotient = self.builder.ins().ushr_imm_u(high, i64::from(bits - 1));
        let whole = self.builder.ins().imul_imm_s(quotient, divisor as i64);
        [quotient, self.builder.ins().isub(a, whole)]
    }

    fn on_floats(&mut self, primitive: Primitive, a: Value, b: Value) -> Value {
        let ins = self.builder.ins();
        match primitive {
            AddFloat => ins.fadd(a, b),
            SubtractFloat => ins.fsub(a, b),
            MultiplyFloat => ins.fmul(a, b),
            DivideFloat => ins.fdiv(a, b),
            NegateFloat => ins.fneg(a),
            AbsFloat => ins.fabs(a),
            Sqrt => ins.sqrt(a),
            FloorDivideFloat => {
                let quotient = ins.fdiv(a, b);
                self.builder.ins().floor(quotient)
            }
            MinFloat | MaxFloat => {
                let (low, high) = if primitive == MinFloat { (b, a) } else { (a, b) };
                let is_second = ins.fcmp(FloatCC::LessThan, low, high);
                let ordered = self.builder.ins().select(is_second, b, a);
                let is_nan = self.builder.ins().fcmp(FloatCC::Unordered, a, a);
                self.builder.ins().select(is_nan, b, ordered)
            }
            FloatToInt | Floor => {
                let size = ins.fabs(a);
                let (limit, result) = (self.builder.ins().f64const(-(i64::MIN as f64)), self.builder.declare_var(I64));
                let whole = if primitive == Floor { self.builder.ins().floor(a) } else { a };
                let quick = self.builder.ins().fcvt_to_sint_sat(I64, whole);
                self.builder.def_var(result, quick);
                let is_huge = self.builder.ins().fcmp(FloatCC::UnorderedOrGreaterThanOrEqual, size, limit);
                self.rarely(is_huge, |it| {
                    let value = it.slowly(primitive, a, b);
                    it.builder.def_var(result, value);
                });
                self.builder.use_var(result)
            }
            _ => self.slowly(primitive, a, b),
        }
    }
}
