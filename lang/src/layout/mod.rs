//! Where everything in a picture goes: state charts and flow graphs as plain data, ready to draw.
//!
//! Nothing here knows of SVG, so an editor can draw the same boxes. Sizes assume a monospaced font of [`FONT_SIZE`].
//! The same graph always gives the same layout, and no walk recurses along a chain.

mod chart;
mod flow;
mod geometry;

pub use chart::*;
pub use flow::*;
pub use geometry::*;
