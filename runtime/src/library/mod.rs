//! The standard library, one file to a category.

mod curves;
mod entities;
mod geometry;
mod input;
mod levels;
mod lists;
mod maps;
mod motion;
mod numbers;
mod output;
mod random;
mod rotations;
mod sorting;
mod space;
mod strings;
mod world;

use std::ops::Range;

pub(crate) use geometry::{angle_between, turn_toward};
pub(crate) use numbers::wrap;
pub(crate) use rotations::arc;

use crate::registry::Reach;
use crate::{Fault, FaultKind, Registry};

pub(crate) fn register(registry: &mut Registry) {
    reaching(registry, Reach::InOrder, |registry| output::register(&mut registry.category("Output and tests")));
    world::register(&mut registry.category("World"));
    reaching(registry, Reach::Own, register_values);
    output::register_type_tests(&mut registry.category("Types"));
    entities::register_finding(&mut registry.category("Finding entities"));
    entities::register_transforms(&mut registry.category("Transforms and directions"));
    space::register_shapes(&mut registry.category("Shapes"));
    space::register_searches(&mut registry.category("Neighbours, overlaps and rays"));
    input::register(registry);
    levels::register(registry);
    crate::animation::register(registry);
}

/// These touch nothing but their arguments, the budget and the running machine's random numbers.
fn register_values(registry: &mut Registry) {
    numbers::register(&mut registry.category("Numbers"));
    numbers::register_bits(&mut registry.category("Bits"));
    numbers::register_trigonometry(&mut registry.category("Angles"));
    motion::register_angles(&mut registry.category("Angles"));
    motion::register(&mut registry.category("Interpolation"));
    curves::register(&mut registry.category("Easing and curves"));
    random::register(&mut registry.category("Random"));
    geometry::register(&mut registry.category("Vectors"));
    rotations::register_rotations(&mut registry.category("Rotations"));
    rotations::register_matrices(&mut registry.category("Matrices"));
    lists::register(&mut registry.category("Lists"));
    sorting::register(&mut registry.category("Sorting"));
    maps::register(&mut registry.category("Maps"));
    strings::register(&mut registry.category("Strings"));
}

fn reaching(registry: &mut Registry, reach: Reach, register: impl FnOnce(&mut Registry)) {
    let first = registry.natives.len();
    register(registry);
    registry.natives[first..].iter_mut().for_each(|native| native.reach = reach);
}

/// The bounds of a `slice`, checked against the length.
fn slice_range(from: i64, to: i64, length: usize) -> Result<Range<usize>, Fault> {
    if 0 <= from && from <= to && to as usize <= length {
        return Ok(from as usize..to as usize);
    }
    Err(Fault::new(
        FaultKind::OutOfRange,
        format_args!("the slice {from}..{to} is out of range: the length is {length}"),
    ))
}

/// A count that a script gave, which must not be negative.
fn count(value: i64) -> Result<usize, Fault> {
    usize::try_from(value).map_err(|_| invalid(format_args!("a count can't be negative, and this is {value}")))
}

#[cold]
pub(crate) fn invalid(message: impl std::fmt::Display) -> Fault {
    Fault::new(FaultKind::InvalidValue, message)
}

/// Two lists that go together must be as long.
#[inline]
pub(crate) fn one_each(what: &str, given: usize, of: &str, wanted: usize) -> Result<(), Fault> {
    let unequal = || invalid(format_args!("there must be one {what} for each {of}: {wanted}, not {given}"));
    if given == wanted { Ok(()) } else { Err(unequal()) }
}
