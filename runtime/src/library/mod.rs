//! The standard library, one file to a category.

mod collections;
mod entities;
mod geometry;
mod input;
mod numbers;
mod output;
mod space;
mod strings;
mod world;

use std::ops::Range;

use crate::{Fault, FaultKind, Registry};

pub(crate) fn register(registry: &mut Registry) {
    output::register(&mut registry.category("Output and tests"));
    world::register(&mut registry.category("World"));
    numbers::register(&mut registry.category("Numbers"));
    numbers::register_random(&mut registry.category("Random"));
    geometry::register_vectors(&mut registry.category("Vectors"));
    geometry::register_rotations(&mut registry.category("Rotations and matrices"));
    collections::register_lists(&mut registry.category("Lists"));
    collections::register_maps(&mut registry.category("Maps"));
    strings::register(&mut registry.category("Strings"));
    entities::register_finding(&mut registry.category("Finding entities"));
    entities::register_transforms(&mut registry.category("Transforms and directions"));
    space::register_shapes(&mut registry.category("Shapes"));
    space::register_searches(&mut registry.category("Neighbours, overlaps and rays"));
    input::register(&mut registry.category("Input"));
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
    usize::try_from(value).map_err(|_| {
        Fault::new(FaultKind::InvalidValue, format_args!("a count can't be negative, and this is {value}"))
    })
}
