//! Where a person has placed nodes and states, and how a `.vs` file keeps that.
//!
//! Each placed thing is one comment line at the end of the state, machine or top-level declaration that *owns* it, so
//! work on different states touches different parts of the file. A line finds its node by the structure of the
//! statement that holds it, never by a line number or offset. The lines are hidden from the rest of the parser.

mod anchors;
mod line;
mod matching;
mod read;
mod renamed;
mod twins;
mod write;

pub use read::{StoredLines, members_mut};
pub use renamed::keep_through_rename;
use serde::{Deserialize, Serialize};
pub(crate) use twins::write_raised_positions;
use write::has_positions;
pub use write::lines_of;
pub(crate) use write::write_positions;

use crate::graph::GraphItem;
use crate::script::{Item, ItemKind};

/// The top left corner of a box, in pixels. `y` grows downward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Position {
    pub x: i32,
    pub y: i32,
}

/// What is declared inside a machine, behaviour or state.
fn members<B>(item: &Item<B>) -> &[Item<B>] {
    match &item.kind {
        ItemKind::Machine(machine) | ItemKind::Behaviour(machine) => &machine.members,
        ItemKind::State(state) => &state.members,
        _ => &[],
    }
}

/// The one word by which a line under an owner knows it.
fn owner_name(owner: &GraphItem) -> String {
    match &owner.kind {
        ItemKind::Test(_) => "test".into(),
        kind => crate::layout::head(kind).rsplit(' ').next().unwrap_or_default().into(),
    }
}

/// Whether a member keeps its own positions, instead of leaving them to the declaration around it.
pub fn is_owner<B>(member: &Item<B>) -> bool {
    matches!(member.kind, ItemKind::State(_) | ItemKind::Machine(_) | ItemKind::Behaviour(_))
}
