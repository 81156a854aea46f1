//! The table of conversions: which types convert, how, and at what risk.

use super::{Enum, Type, TypeKind, Types};
use crate::schema::{Grade, NativeId};

/// One entry of the table. Into an optional, it is the entry for the type inside, and then a wrapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    pub step: Step,
    pub wraps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The value stays as it is: the types are equal, an enum becomes its number, or a machine its entity.
    Keep,
    /// `none` becomes an empty optional.
    Empty,
    IntToFloat,
    FloatToInt,
    Vec2ToVec3,
    Vec3ToVec2,
    Show,
    Parse,
    IntToEnum,
    Unwrap,
    ToAny,
    FromAny,
    FindMachine,
    FindComponent,
    /// A struct becomes its parent, whose fields are its first.
    Prefix,
    /// An object becomes `weak`.
    Downgrade,
    /// An object, strong or weak, is tested for being alive and of another type.
    Cast,
    Host(NativeId, Grade),
}

impl Conversion {
    pub fn grade(self) -> Grade {
        match self.step {
            Step::Keep | Step::Empty | Step::IntToFloat | Step::Vec2ToVec3 | Step::Show | Step::ToAny => Grade::Safe,
            Step::Prefix | Step::Downgrade => Grade::Safe,
            Step::FloatToInt | Step::Vec3ToVec2 => Grade::Lossy,
            Step::FindComponent | Step::Cast => Grade::Fallible,
            Step::Host(_, grade) => grade,
            Step::Parse | Step::IntToEnum | Step::Unwrap | Step::FromAny | Step::FindMachine => Grade::Fallible,
        }
    }
}

impl Types {
    pub fn conversion(&self, from: Type, to: Type) -> Option<Conversion> {
        let unwrapped = |step| Conversion { step, wraps: false };
        match self.inside_optional(to) {
            _ if from == to => Some(unwrapped(Step::Keep)),
            Some(_) if from == Type::NONE => Some(unwrapped(Step::Empty)),
            Some(Type::ENTITY) if self.inside_optional(from).is_some_and(|inner| self.is_handle(inner)) => {
                Some(unwrapped(Step::Keep))
            }
            Some(inner) => self.step(from, inner).map(|step| Conversion { step, wraps: true }),
            None => self.step(from, to).map(unwrapped),
        }
    }

    fn step(&self, from: Type, to: Type) -> Option<Step> {
        use TypeKind::*;
        Some(match (self.kind(from), self.kind(to)) {
            _ if from == to => Step::Keep,
            (Error, _) | (_, Error) | (Enum(_), Int) | (Machine(_), Entity) => Step::Keep,
            (Nothing, _) | (_, Nothing) => return Option::None,
            (_, Any) => Step::ToAny,
            (Any, _) => Step::FromAny,
            (Int, Float) => Step::IntToFloat,
            (Float, Int) => Step::FloatToInt,
            (Vec2, Vec3) => Step::Vec2ToVec3,
            (Vec3, Vec2) => Step::Vec3ToVec2,
            (Int | Float | Bool | Enum(_), String) => Step::Show,
            (String, Int | Float | Bool | Enum(_)) => Step::Parse,
            (Int, Enum(_)) => Step::IntToEnum,
            (Optional(inner), _) if inner == to => Step::Unwrap,
            (Entity, Machine(_)) => Step::FindMachine,
            (Record(a), Record(b)) if self[a].name.is_empty() && self[b].name.is_empty() => {
                let types = |id: usize| self.records[id].fields.iter().map(|field| field.ty);
                types(a.index()).eq(types(b.index())).then_some(Step::Keep)?
            }
            _ => return self.host_step(from, to),
        })
    }
}

/// `float` to `int`, toward zero. The checker uses it on literals, and the engines on values.
#[inline]
pub fn float_to_int(value: f64) -> Option<i64> {
    const LIMIT: f64 = -(i64::MIN as f64);
    (-LIMIT..LIMIT).contains(&value).then_some(value as i64)
}

impl Enum {
    /// The case that `text` names, as `Calm` or as it is printed, `Mood.Calm`.
    pub fn parse(&self, text: &str) -> Option<usize> {
        let bare = text.strip_prefix(self.name.as_str()).and_then(|rest| rest.strip_prefix('.')).unwrap_or(text);
        self.cases.iter().position(|case| case == bare)
    }
}
