//! Stand-ins for floats, whose arithmetic emits code, so that a [formula](crate::compile::formulas) compiles itself.

use std::cell::RefCell;
use std::ops;

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::F64;
use cranelift_codegen::ir::{BlockArg, InstBuilder, Value};
use cranelift_frontend::FunctionBuilder;

use crate::compile::formulas::Real;

/// A float, or the truth of a comparison.
#[derive(Clone, Copy)]
pub(super) struct Emitted<'r, 'b, 'f>(pub Value, pub &'r RefCell<&'b mut FunctionBuilder<'f>>);

macro_rules! operators {
    ($($operator:ident $name:ident $instruction:ident),*) => {$(
        impl ops::$operator for Emitted<'_, '_, '_> {
            type Output = Self;

            fn $name(self, other: Self) -> Self {
                Emitted(self.1.borrow_mut().ins().$instruction(self.0, other.0), self.1)
            }
        }
    )*};
}

operators!(Add add fadd, Sub sub fsub, Mul mul fmul, Div div fdiv, BitAnd bitand band, BitOr bitor bor);

impl ops::Neg for Emitted<'_, '_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        Emitted(self.1.borrow_mut().ins().fneg(self.0), self.1)
    }
}

impl Emitted<'_, '_, '_> {
    fn compare(self, test: FloatCC, other: Self) -> Self {
        Emitted(self.1.borrow_mut().ins().fcmp(test, self.0, other.0), self.1)
    }
}

impl Real for Emitted<'_, '_, '_> {
    type Truth = Self;

    fn like(self, constant: f64) -> Self {
        Emitted(self.1.borrow_mut().ins().f64const(constant), self.1)
    }

    fn sqrt(self) -> Self {
        Emitted(self.1.borrow_mut().ins().sqrt(self.0), self.1)
    }

    fn is_less(self, other: Self) -> Self {
        self.compare(FloatCC::LessThan, other)
    }

    fn is_at_most(self, other: Self) -> Self {
        self.compare(FloatCC::LessThanOrEqual, other)
    }

    fn is(self, other: Self) -> Self {
        self.compare(FloatCC::Equal, other)
    }

    fn choose<const N: usize>(
        Emitted(holds, builder): Self,
        then: [Self; N],
        otherwise: impl FnOnce() -> [Self; N],
    ) -> [Self; N] {
        let arguments = |values: [Self; N]| values.map(|value| BlockArg::from(value.0));
        let [other, end] = [(); 2].map(|()| builder.borrow_mut().create_block());
        builder.borrow_mut().ins().brif(holds, end, &arguments(then), other, &[]);
        builder.borrow_mut().seal_block(other);
        builder.borrow_mut().switch_to_block(other);
        let others = arguments(otherwise());
        let mut emitter = builder.borrow_mut();
        let chosen = [(); N].map(|()| Emitted(emitter.append_block_param(end, F64), builder));
        emitter.ins().jump(end, &others);
        emitter.seal_block(end);
        emitter.switch_to_block(end);
        chosen
    }
}
