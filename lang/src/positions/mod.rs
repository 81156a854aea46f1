//! Where a person has placed nodes and states, and how a `.vs` file keeps that.
//!
//! Each placed thing is one comment line at the end of the state, machine or top-level declaration that *owns* it, so
//! work on different states touches different parts of the file. A line finds its node by the structure of the
//! statement that holds it, never by a line number or offset. The lines are hidden from the rest of the parser.

mod anchors;
mod line;
mod matching;
mod read;
mod write;

pub use line::{INSIDE, UNDER};
pub use read::StoredLines;
pub use write::lines_of;
pub(crate) use write::{has_positions, write_positions};

use crate::graph::GraphItem;
use crate::script::ItemKind;

/// The one word by which a line under an owner knows it.
fn owner_name(owner: &GraphItem) -> String {
    match &owner.kind {
        ItemKind::Test(_) => "test".into(),
        kind => crate::words::head(kind).rsplit(' ').next().unwrap_or_default().into(),
    }
}
