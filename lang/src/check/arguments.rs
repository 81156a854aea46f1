//! Matches a call's arguments to parameters, by position and by name.

use smallvec::SmallVec;

use super::{Argument, counted, listed};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::script::{Ident, Name};
use crate::types::{Field, Type};

/// A parameter of anything that can be called.
#[derive(Clone)]
pub(super) struct Slot {
    pub name: Name,
    pub ty: Type,
    pub by_ref: bool,
    pub default: Option<Argument>,
}

pub(super) type Slots = SmallVec<[Slot; 4]>;

pub(super) fn slots_of(fields: &[Field]) -> Slots {
    let slot = |field: &Field| Slot {
        name: field.name.clone(),
        ty: field.ty,
        by_ref: field.by_ref,
        default: field.default.map(Argument::Default).or(field.is_optional.then_some(Argument::Omitted)),
    };
    fields.iter().map(slot).collect()
}

/// Why arguments don't fit. The numbers are the indices that came with the arguments.
pub(super) enum Mismatch<'a> {
    TooMany(u32),
    UnknownName(u32, &'a Ident),
    Repeated(u32, &'a Ident),
    PositionalAfterNamed(u32),
    Missing(Vec<Name>),
}

/// For each parameter, where its value comes from.
pub(super) fn match_arguments<'a>(
    slots: &[Slot],
    arguments: impl Iterator<Item = (u32, Option<&'a Ident>)>,
) -> Result<Vec<Argument>, Mismatch<'a>> {
    let mut matched: Vec<Option<Argument>> = vec![None; slots.len()];
    let mut any_named = false;
    let mut shown = (0..slots.len()).filter(|&slot| !slots[slot].name.is_empty());
    for (position, (index, name)) in arguments.enumerate() {
        let slot = match name {
            None if any_named => return Err(Mismatch::PositionalAfterNamed(index)),
            None => shown.next().ok_or(Mismatch::TooMany(index))?,
            Some(ident) => {
                any_named = true;
                // Names nearly always come in their declared order, which keeps a wide struct linear.
                let in_order = slots.get(position).is_some_and(|slot| slot.name == ident.name).then_some(position);
                let slot = in_order.or_else(|| slots.iter().position(|slot| slot.name == ident.name));
                let slot = slot.ok_or(Mismatch::UnknownName(index, ident))?;
                if matched[slot].is_some() {
                    return Err(Mismatch::Repeated(index, ident));
                }
                slot
            }
        };
        matched[slot] = Some(Argument::Input(index));
    }
    let filled = || matched.iter().zip(slots).map(|(given, slot)| (given.or(slot.default), slot));
    filled().map(|(argument, _)| argument).collect::<Option<_>>().ok_or_else(|| {
        let missing = filled().filter(|(argument, _)| argument.is_none());
        Mismatch::Missing(missing.map(|(_, slot)| slot.name.clone()).collect())
    })
}

impl Mismatch<'_> {
    /// The argument at fault; none if the call as a whole is.
    pub fn argument(&self) -> Option<usize> {
        use Mismatch::*;
        match self {
            TooMany(at) | UnknownName(at, _) | Repeated(at, _) | PositionalAfterNamed(at) => Some(*at as usize),
            Missing(_) => None,
        }
    }

    pub fn diagnostic(&self, mut location: Location, callee: &str, slots: &[Slot]) -> Diagnostic {
        if let Mismatch::UnknownName(_, ident) | Mismatch::Repeated(_, ident) = self {
            location.span = ident.span;
        }
        let error = |message: String| Diagnostic::error(Code::WrongArguments, location, message);
        let names = || slots.iter().map(|slot| &slot.name).filter(|name| !name.is_empty());
        let takes =
            if slots.is_empty() { "it takes no arguments".into() } else { format!("it takes {}", listed(names())) };
        match self {
            Mismatch::TooMany(_) => error(format!("`{callee}` takes at most {}", counted(names().count(), "argument")))
                .label("one too many")
                .help(format!("remove this argument: {takes}")),
            Mismatch::UnknownName(_, ident) => {
                error(format!("`{callee}` has no parameter `{}`", ident.name)).suggest(ident, names(), takes)
            }
            Mismatch::Repeated(_, ident) => {
                error(format!("`{}` is given twice to `{callee}`", ident.name)).help("remove one of the two")
            }
            Mismatch::PositionalAfterNamed(_) => error("an argument without a name follows a named one".into())
                .help(format!("name this argument too, or move it to the front: {takes}")),
            Mismatch::Missing(missing) => error(format!("`{callee}` needs a value for {}", listed(missing)))
                .help(format!("add the argument, as in `{}: …`", missing[0])),
        }
    }
}
