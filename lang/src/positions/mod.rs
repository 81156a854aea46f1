//! Where a person has placed nodes and states.

use serde::{Deserialize, Serialize};

/// The top left corner of a box, in pixels. `y` grows downward.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Position {
    pub x: i32,
    pub y: i32,
}
