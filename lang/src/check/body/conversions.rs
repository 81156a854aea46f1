//! Converts inputs to their slots, and reports the conversions that are risky or impossible.

use super::constants::literal;
use super::*;
use crate::assets::AssetLiteral;
use crate::schema::HostKind;
use crate::types::{Grade, Step, float_to_int};

/// How a conversion was asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// A value meets a slot.
    Implicit,
    /// The same, where a loss would nearly always be a mistake.
    Lossless,
    /// With `as`.
    Stated,
    /// With `as?`.
    Tried,
}

impl BodyChecker<'_, '_> {
    /// Converts an input that has been peeked.
    pub(super) fn convert(&mut self, node: NodeId, input: usize, to: Type, mode: Mode) {
        let mut from = self.typed.input(node, input).from;
        if let Some(open) = self.pulled(node, input).filter(|source| self.marks[source.index()] == Mark::Open) {
            from = with_stack(|| self.close(open, to, mode));
        }
        *self.typed.input_mut(node, input) = TypedInput { from, to };
        if from != to {
            let literal = literal(self.graph, node, input);
            self.check_conversion(node, Some(input), from, to, mode, literal);
        }
    }

    pub(super) fn check_conversion(
        &mut self,
        node: NodeId,
        input: Option<usize>,
        from: Type,
        to: Type,
        mode: Mode,
        literal: Option<Constant>,
    ) {
        let conversion = self.types().conversion(from, to);
        let grade = conversion.map(|conversion| conversion.grade());
        if grade == Some(Grade::Safe) || (grade.is_some() && mode == Mode::Tried) {
            return;
        }
        let location = self.location(node, input);
        let (from_name, to_name) = (self.show(from), self.show(to));
        let Some(conversion) = conversion else {
            let message = format!("expected `{to_name}`, but this is `{from_name}`");
            let diagnostic = Diagnostic::error(Code::NoConversion, location, message);
            self.report(diagnostic.label(format!("this is `{from_name}`")).help(self.way_out(from, to)));
            return;
        };
        let inner = self.types().without_optional(to);
        let inner_name = self.show(inner);
        if let Some(Constant::String(path)) = &literal
            && self.typed.node(node).live
            && self.types().host_kind(inner) == Some(HostKind::Asset)
            && let Some(host) = self.checker.schema.host_type(&inner_name).filter(|host| host.from_file)
        {
            let (type_name, path) = (host.name.clone(), path.clone());
            return self.checker.program.assets.push(AssetLiteral { type_name, path, location });
        }
        match literal.and_then(|value| self.converts_exactly(&value, conversion.step, inner)) {
            Some(true) => return,
            Some(false) => {
                let message = format!("this `{from_name}` is not a valid `{inner_name}`");
                let diagnostic = Diagnostic::error(Code::FailingConversion, location, message);
                let help = format!("write a value of `{inner_name}`, or use `as? {inner_name}` to get `none`");
                self.report(diagnostic.help(help));
                return;
            }
            None if mode == Mode::Stated => return,
            None => {}
        }
        let diagnostic = if conversion.grade() == Grade::Lossy {
            let lost = match conversion.step {
                Step::FloatToInt => "the fraction",
                Step::Vec3ToVec2 => "the last component",
                _ => "part of it",
            };
            let message = format!("converting `{from_name}` to `{inner_name}` drops {lost}");
            let state_it = format!("write `as {inner_name}` if that is meant");
            let round = if from == Type::FLOAT { ", or choose with `round`, `floor` or `ceil`" } else { "" };
            if mode == Mode::Lossless {
                let help = format!("declare the variable as `{from_name}`, or {state_it}");
                Diagnostic::error(Code::LossyConversion, location, message).help(help)
            } else {
                Diagnostic::warning(Code::LossyConversion, location, message).help(state_it + round)
            }
        } else {
            let message = format!("converting `{from_name}` to `{inner_name}` can fail while the script runs");
            let otherwise = match conversion.step {
                Step::Unwrap => "give a fallback with `??`, or test it with `if let`".into(),
                _ => format!("use `as? {inner_name}` to get `none` where it fails"),
            };
            let help = format!("write `as {inner_name}` to accept that, or {otherwise}");
            Diagnostic::warning(Code::FallibleConversion, location, message).help(help)
        };
        self.report(diagnostic.label(format!("this is `{from_name}`")));
    }

    /// Whether a literal converts with no loss; `Some(false)` if it can't convert at all.
    fn converts_exactly(&self, value: &Constant, step: Step, to: Type) -> Option<bool> {
        match (value, step, self.kind(to)) {
            (&Constant::Float(value), Step::FloatToInt, _) => match float_to_int(value) {
                Some(whole) => (whole as f64 == value).then_some(true),
                None => Some(false),
            },
            (Constant::String(text), Step::Parse, TypeKind::Int) => Some(text.parse::<i64>().is_ok()),
            (Constant::String(text), Step::Parse, TypeKind::Float) => Some(text.parse::<f64>().is_ok()),
            (Constant::String(text), Step::Parse, TypeKind::Bool) => Some(text.parse::<bool>().is_ok()),
            (Constant::String(text), Step::Parse, TypeKind::Enum(id)) => Some(self.types()[id].parse(text).is_some()),
            // Whether the file is there is for the host's loader to say.
            (Constant::String(_), _, TypeKind::Host(id)) => (self.types()[id].kind == HostKind::Asset).then_some(true),
            (&Constant::Int(case), _, TypeKind::Enum(id)) => Some((case as u64) < self.types()[id].cases.len() as u64),
            _ => None,
        }
    }

    /// What to do about two types that don't convert.
    fn way_out(&self, from: Type, to: Type) -> String {
        use TypeKind::*;
        let wanted = self.types().without_optional(to);
        let name = self.show(wanted);
        match (self.kind(from), self.kind(wanted)) {
            (None, _) => format!("only an optional can be `none`: make the type `{name}?`"),
            (Optional(_), _) => "unwrap it first, with `?? fallback` or `if let`".into(),
            (_, String) => "any value can go into a string through a hole: `\"{value}\"`".into(),
            (Bool, Int | Float) => "write `if value { 1 } else { 0 }`".into(),
            (Int | Float, Bool) => "compare it, as in `value != 0`".into(),
            (Int | Float, Vec2 | Vec3 | Vec4) => format!("build the vector from its components, with `{name}(…)`"),
            (Int | Float, Quat) => "make a rotation of the angle, as with `quat.from_rotation_y(angle)`".into(),
            (Vec3, Quat) => "write `quat.from_euler(yaw, pitch, roll)`, or `quat.look_to(direction)`".into(),
            (Vec2 | Vec3 | Vec4, Int | Float) => "take a component, such as `.x`, or its `.length()`".into(),
            (List(_), List(_)) | (Map(..), Map(..)) => {
                "containers don't convert as a whole: give both the same type, or copy the elements in a loop".into()
            }
            (_, List(element)) if element == from => "put it in a list: `[value]`".into(),
            (Machine(_), Machine(_)) => format!("go through the entity: `value as Entity as {name}`"),
            _ => format!(
                "there is no conversion between the two: give a value of type `{name}` here, or change the declared type"
            ),
        }
    }

    /// Checks a condition, which converts from nothing.
    pub(super) fn condition(&mut self, node: NodeId, input: usize) {
        let ty = self.take(node, input);
        if ty == Type::BOOL || ty == Type::ERROR {
            return;
        }
        let help = match self.kind(ty) {
            TypeKind::Int | TypeKind::Float => "compare it, as in `value != 0`",
            TypeKind::Optional(Type::BOOL) => "say what `none` counts as, as in `value ?? false`",
            TypeKind::Optional(_) => "write `value != none`, or unwrap it with `if let`",
            TypeKind::Entity | TypeKind::Machine(_) => "write `value.alive`",
            TypeKind::String | TypeKind::List(_) | TypeKind::Map(..) => "write `not value.is_empty()`",
            _ => "compare it with `==` or `!=`",
        };
        let message = format!("a condition must be `bool`, but this is `{}`", self.show(ty));
        self.report(self.error_at(Code::NoConversion, node, input, message).help(help));
    }

    pub(super) fn cast(&mut self, node: NodeId, name: &TypeName, optional: bool) -> Type {
        let to = self.written_type(node, name);
        self.peek(node, 0);
        self.convert(node, 0, to, if optional { Mode::Tried } else { Mode::Stated });
        if optional { self.types_mut().optional(to) } else { to }
    }

    /// `x is T` asks whether `x as T` would find a `T`, so only a type that hides another can be tested.
    pub(super) fn type_test(&mut self, node: NodeId, name: &TypeName) -> Type {
        let to = self.written_type(node, name);
        let from = self.take(node, 0);
        self.typed.input_mut(node, 0).to = to;
        let hides = match self.types().conversion(from, to).map(|conversion| conversion.step) {
            Some(Step::FromAny | Step::FindMachine | Step::FindComponent | Step::Cast | Step::Unwrap) => true,
            Some(Step::Keep) => !matches!(self.kind(from), TypeKind::Enum(_)) || from == to,
            _ => false,
        };
        if !hides {
            let message = format!("`{}` is never `{}`", self.show(from), self.show(to));
            let help = "`is` tests an `any`, an optional, an `Entity` or an object; to try a conversion, use `as?`";
            self.report(self.error(Code::NoConversion, node, message).help(help));
        }
        Type::BOOL
    }
}
