//! Equality and order of values of any shape.

use std::cmp::Ordering;

use versa_lang::with_stack;

use super::foreign::{self, Foreign};
use super::{Shape, ShapeKind, Slot, Text, list, map, spend};
use crate::Fault;

/// Compares by content. It spends fuel, since a few shared lists can stand for an enormous tree.
///
/// # Safety
/// Both pointers must point to valid values of `shape`.
pub(crate) unsafe fn equal(a: *const Slot, b: *const Slot, shape: &Shape, fuel: &mut i64) -> Result<bool, Fault> {
    // SAFETY: each kind is read by its own layout.
    unsafe {
        Ok(match &shape.kind {
            ShapeKind::Empty | ShapeKind::Hidden => true,
            ShapeKind::Object(_) | ShapeKind::Weak => match (foreign::at(*a), foreign::at(*b)) {
                (Some(Foreign::Weak(a)), Some(Foreign::Weak(b))) => a == b,
                (a, b) => foreign::living(a) == foreign::living(b),
            },
            ShapeKind::Bool | ShapeKind::Int | ShapeKind::Enum(_) | ShapeKind::Handle => *a == *b,
            ShapeKind::Float | ShapeKind::Floats => {
                (0..shape.size).all(|at| *a.add(at).cast::<f64>() == *b.add(at).cast::<f64>())
            }
            ShapeKind::Text => {
                spend(fuel, Text::at(a).as_str().len() / 32)?;
                Text::at(a) == Text::at(b)
            }
            ShapeKind::Optional(_) | ShapeKind::Boxed(_) | ShapeKind::Any(_) => {
                match (shape.content(a), shape.content(b)) {
                    (Some((a, inner)), Some((b, other))) => inner == other && all_equal([(a, b, &*inner)], fuel)?,
                    (a, b) => a.is_none() && b.is_none(),
                }
            }
            ShapeKind::Record { fields, .. } => {
                all_equal(fields.iter().map(|(_, at, field)| (a.add(*at), b.add(*at), &**field)), fuel)?
            }
            ShapeKind::List(element) => {
                let at = |list, index| list::elements(list).add(index * element.size).cast_const();
                let pairs = (0..list::length(*a)).map(|index| (at(*a, index), at(*b, index), &**element));
                list::length(*a) == list::length(*b) && all_equal(pairs, fuel)?
            }
            ShapeKind::Map(_, value) => match (map::at(*a), map::at(*b)) {
                (Some(a), Some(b)) if a.len() == b.len() => {
                    let mut found = 0;
                    let pairs = a.keys().map_while(|key| Some((key.add(1), b.get(*key)?, &**value)));
                    all_equal(pairs.inspect(|_| found += 1), fuel)? && found == a.len()
                }
                (a, b) => a.map_or(0, |map| map.len()) == b.map_or(0, |map| map.len()),
            },
        })
    }
}

unsafe fn all_equal<'s>(
    pairs: impl IntoIterator<Item = (*const Slot, *const Slot, &'s Shape)>,
    fuel: &mut i64,
) -> Result<bool, Fault> {
    with_stack(|| {
        for (a, b, shape) in pairs {
            spend(fuel, 1)?;
            // SAFETY: the parts of valid values are valid.
            if !unsafe { equal(a, b, shape, fuel) }? {
                return Ok(false);
            }
        }
        Ok(true)
    })
}

/// The order of numbers, strings and enums, for sorting: NaN goes last.
///
/// # Safety
/// Both slots must be valid values of `shape`.
#[inline]
pub(crate) unsafe fn order(a: &Slot, b: &Slot, shape: &Shape) -> Ordering {
    match shape.kind {
        ShapeKind::Float => {
            let (a, b) = (f64::from_bits(*a), f64::from_bits(*b));
            a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
        }
        // SAFETY: as the caller promises.
        ShapeKind::Text => unsafe { Text::at(a).as_str().cmp(Text::at(b).as_str()) },
        _ => (*a as i64).cmp(&(*b as i64)),
    }
}
