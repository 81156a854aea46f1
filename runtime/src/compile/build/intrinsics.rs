//! The library's functions that are compiled to instructions, and not called.

use versa_lang::schema::NativeId;

use super::*;

impl Builder<'_, '_> {
    /// None if the function has to be called after all.
    pub(super) fn intrinsic(&mut self, which: Intrinsic, id: NativeId, ty: Type, operands: &[Value]) -> Option<Value> {
        Some(match which {
            Intrinsic::Primitive(primitive) => self.primitive(primitive, ty, operands),
            Intrinsic::Compose => self.compose(ty, operands),
            Intrinsic::ListLength => self.length(operands[0]),
            Intrinsic::ListIsEmpty => {
                let length = self.length(operands[0]);
                self.truth_of(|builder, no| builder.branch_if(length, true, no))
            }
            Intrinsic::ListPush => {
                self.push(operands[0].place, operands[1]);
                self.nothing()
            }
            Intrinsic::MapGet => return self.map_get(operands[0], operands[1], ty),
            Intrinsic::Clamp(primitive) => {
                let (fine, operands) = (self.label(), [0, 1, 2].map(|at| operands[at].fixed()));
                let is_less = if ty == Type::INT { Test::Less } else { Test::LessFloat };
                self.test(is_less, operands[2], operands[1], false, fine);
                self.registered(id, NO_GENERICS, ty, &operands);
                self.bind(fine);
                self.primitive(primitive, ty, &operands)
            }
        })
    }

    fn map_get(&mut self, map: Value, key: Value, optional: Type) -> Option<Value> {
        let TypeKind::Map(_, ty) = self.kind(map.ty) else { return None };
        let is_wrapped = self.compiler.program.types.inside_optional(optional) == Some(ty) && self.size(ty) > 0;
        is_wrapped.then(|| {
            self.unless_none(optional, |builder, absent| {
                let place = builder.find_in_map(map, key, Access::Try);
                builder.branch_if(builder.is_found(place), false, absent);
                Value { place, ty, ..map.fixed() }
            })
        })
    }
}
