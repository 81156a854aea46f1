//! Finds what a machine's turn will probably read outside the machine, so that the engine can fetch it beforehand.

use std::mem::offset_of;

use super::build::field_of;
use super::chart::{Chart, Offset};
use super::independence::leading_to;
use super::ir::{Op, Routine, Space};
use crate::world::{HEADER_SLOTS, Header};

#[derive(Clone, Copy, Default)]
pub(crate) struct Fetched {
    /// Its own entity's record.
    pub entity: bool,
    /// The slot of the first handle that it follows, and whether that is to a machine.
    pub handle: Option<(Offset, bool)>,
}

pub(super) fn find_needs(routines: &[Routine], charts: &mut [Chart]) {
    let uses_entity = leading_to(routines, |it| it.places().any(|place| place.space == Space::Entity));
    for chart in charts.iter_mut().filter(|chart| chart.machine.is_some()) {
        let turn = chart.routines.turn.0 as usize;
        // After a `Become`, the variables are another machine's.
        let mut own_code = routines[turn].code.iter().take_while(|it| !matches!(it.op, Op::Become));
        let handle = own_code.clone().find_map(|it| match (&it.op, it.operands.first()) {
            (Op::Find(machine, _), Some(place)) if place.space == Space::Machine && place.offset >= HEADER_SLOTS => {
                Some((place.offset, machine.is_some()))
            }
            _ => None,
        });
        let own_handle = field_of(Space::Machine, offset_of!(Header, handle));
        let passes_itself =
            own_code.any(|it| matches!(it.op, Op::Thunk(_)) && it.operands.first() == Some(&own_handle));
        chart.needs = Fetched { entity: uses_entity[turn] || passes_itself, handle };
    }
}
