//! The entries of the table of conversions, and optionals.

use versa_lang::types::Step;

use super::emit::Helper;
use super::*;
use crate::registry::Thunk;
use crate::value::{ShapeKind, list};

impl Builder<'_, '_> {
    pub(super) fn convert(&mut self, value: Value, to: Type) -> Value {
        let types = &self.compiler.program.types;
        let Some(conversion) = types.conversion(value.ty, to).filter(|_| value.ty != to) else { return value };
        let inner = if conversion.wraps { types.without_optional(to) } else { to };
        match conversion.step {
            Step::FromAny if conversion.wraps => self.unless_none(to, |builder, absent| {
                builder.branch_if(value, false, absent);
                builder.step(Step::FromAny, value, inner)
            }),
            step if conversion.wraps => {
                let converted = self.step(step, value, inner);
                self.wrap(converted, to)
            }
            step => self.step(step, value, to),
        }
    }

    fn step(&mut self, step: Step, value: Value, to: Type) -> Value {
        match step {
            Step::Keep if self.shape(to).is_counted() && value.ty != to => value.part(0, to),
            Step::Keep => Value { ty: to, ..value },
            Step::Empty => self.zero(to),
            Step::IntToFloat => self.primitive(Primitive::IntToFloat, to, &[value]),
            Step::FloatToInt => self.primitive(Primitive::FloatToInt, to, &[value]),
            Step::Vec3ToVec2 | Step::Prefix => value.part(0, to),
            Step::Downgrade => self.helper(Helper::new(helpers::weak_reference), to, &[value]),
            Step::FindComponent | Step::Cast => self.cast(value, to),
            Step::Host(function, _) => self.native(function, NO_GENERICS, to, &[value]),
            Step::Vec2ToVec3 => {
                let z = self.zero(Type::FLOAT);
                self.compose(to, &[value, z])
            }
            Step::Show => self.join_text(&[(String::new(), value, None)], ""),
            Step::ToAny => self.helper(Helper::of(helpers::to_any, value.ty), to, &[value]),
            Step::Unwrap if self.compiler.program.types.inside_optional(value.ty) == Some(to) => {
                let (fine, value) = (self.label(), value.fixed());
                self.branch_if(value, true, fine);
                self.helper(self.fallible(helpers::fail_conversion, value.ty, to), Type::NOTHING, &[value]);
                self.bind(fine);
                self.unwrap(value)
            }
            Step::Unwrap | Step::Parse | Step::IntToEnum | Step::FromAny | Step::FindMachine => {
                self.helper(self.fallible(helpers::convert, value.ty, to), to, &[value])
            }
        }
    }

    fn fallible(&self, thunk: Thunk, from: Type, to: Type) -> Helper {
        let number = if let TypeKind::Machine(machine) = self.kind(to) { machine.0.into() } else { 0 };
        Helper { shapes: [from, to], number, ..Helper::new(thunk) }
    }

    /// Whether converting would succeed.
    pub(super) fn converts(&mut self, value: Value, to: Type) -> Value {
        let types = &self.compiler.program.types;
        let inner = types.without_optional(to);
        match types.conversion(value.ty, to).map(|conversion| (conversion.step, conversion.wraps)) {
            Some((Step::FromAny, true)) => self.truth_of(|builder, no| {
                let yes = builder.label();
                builder.branch_if(value, false, yes);
                let holds = builder.converts(value, inner);
                builder.branch_if(holds, false, no);
                builder.bind(yes);
            }),
            Some((
                Step::FloatToInt | Step::Unwrap | Step::Parse | Step::IntToEnum | Step::FromAny | Step::FindMachine,
                _,
            )) => self.helper(self.fallible(helpers::converts, value.ty, inner), Type::BOOL, &[value]),
            Some((Step::FindComponent | Step::Cast, _)) => self.leads_to(value, inner),
            _ => self.truth(true),
        }
    }

    /// `as?`.
    pub(super) fn try_convert(&mut self, node: NodeId, optional: Type) -> Value {
        let value = self.unconverted(node, 0).fixed();
        let to = self.active.body.typed.input(node, 0).to;
        let types = &self.compiler.program.types;
        if let Some(Step::Host(function, _)) = types.conversion(value.ty, to).map(|conversion| conversion.step) {
            return self.try_host_conversion(function, value, types.without_optional(to), optional);
        }
        self.unless_none(optional, |builder, absent| {
            let converts = builder.converts(value, to);
            builder.branch_if(converts, false, absent);
            builder.convert(value, to)
        })
    }

    fn wrap(&mut self, value: Value, optional: Type) -> Value {
        if let ShapeKind::Boxed(_) = self.shape(optional).kind {
            let boxed = self.helper(Helper { number: 1, ..Helper::of(helpers::new_list, value.ty) }, optional, &[]);
            self.push(boxed.place, value);
            return boxed;
        }
        let tag = self.truth(true);
        self.compose(optional, &[tag, value])
    }

    /// The value inside an optional, after jumping to `absent` if there is none.
    pub(super) fn unwrap_or_jump(&mut self, optional: Value, absent: Label) -> Value {
        self.branch_if(optional, false, absent);
        self.unwrap(optional)
    }

    fn unwrap(&mut self, optional: Value) -> Value {
        let inner = self.compiler.program.types.without_optional(optional.ty);
        match self.shape(optional.ty).kind {
            ShapeKind::Boxed(_) => {
                let object = self.point(Op::Copy(1), &[optional.place], Some(optional.place));
                Value { place: object.plus(list::ELEMENTS_OFFSET), ty: inner, ..optional.fixed() }
            }
            _ => optional.part(1, inner),
        }
    }

    /// What `if let`, `?.` and `??` find in an optional or a handle. A dead handle counts as `none`.
    pub(super) fn present_or_jump(&mut self, mut value: Value, absent: Label) -> Value {
        let types = &self.compiler.program.types;
        if types.inside_optional(value.ty).is_some() {
            value = self.unwrap_or_jump(value, absent);
        }
        let strong = types.strong(value.ty);
        if types.is_handle(value.ty) || strong != value.ty {
            let alive = self.leads_to(value, strong);
            self.branch_if(alive, false, absent);
            value = self.narrowed(value, strong);
        }
        value.fixed()
    }
}
