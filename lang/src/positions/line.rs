//! The text of one stored position.
//!
//! ```text
//! //@ 40,120                                               the state itself
//! //@ 300,0 on Hit: hp -= damage #K3A90ZQ1MB               a statement
//! //@ 210,44 on Hit: hp -= damage #K3A90ZQ1MB:2/3 1.0-Q1   what feeds input 0 of its input 1; second of three alike
//! ```

use std::fmt;

use super::anchors::{Key, Mark};
use crate::script::Position;

/// Starts a line inside its owner's braces.
pub const INSIDE: &str = "//@ ";
/// Starts a line under its owner, whose name comes next.
pub const UNDER: &str = "//^ ";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub position: Position,
    /// `None` for the owner itself.
    pub node: Option<NodeAddress>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeAddress {
    pub key: Key,
    /// The inputs to follow from the statement, and the kind of node that they led to.
    pub path: Option<(Vec<u32>, Mark<2>)>,
}

impl Line {
    /// Reads what follows the marker. Anything that doesn't fit is an ordinary comment.
    pub fn parse(text: &str) -> Option<Line> {
        let (position, rest) = text.split_once(' ').unwrap_or((text, ""));
        let (x, y) = position.split_once(',')?;
        let position = Position { x: x.parse().ok()?, y: y.parse().ok()? };
        Some(Line { position, node: if rest.is_empty() { None } else { Some(NodeAddress::parse(rest)?) } })
    }
}

impl NodeAddress {
    fn parse(text: &str) -> Option<NodeAddress> {
        let (summary, rest) = text.rsplit_once(" #")?;
        let (marks, path) = rest.split_once(' ').map_or((rest, None), |(marks, path)| (marks, Some(path)));
        let (marks, among) = marks.split_once(':').unwrap_or((marks, "1/1"));
        let (number, count) = among.split_once('/')?;
        let key = Key {
            summary: summary.into(),
            kind: Mark::parse(marks.get(..2)?)?,
            shape: Mark::parse(marks.get(2..6)?)?,
            before: Mark::parse(marks.get(6..8)?)?,
            after: Mark::parse(marks.get(8..)?)?,
            number: number.parse().ok()?,
            count: count.parse().ok()?,
        };
        let Some(path) = path else { return Some(NodeAddress { key, path: None }) };
        let (inputs, kind) = path.split_once('-')?;
        let inputs = inputs.split('.').map(|input| input.parse().ok()).collect::<Option<_>>()?;
        Some(NodeAddress { key, path: Some((inputs, Mark::parse(kind)?)) })
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.position.x, self.position.y)?;
        let Some(NodeAddress { key, path }) = &self.node else { return Ok(()) };
        write!(f, " {} #{}{}{}{}", key.summary, key.kind, key.shape, key.before, key.after)?;
        if key.count > 1 {
            write!(f, ":{}/{}", key.number, key.count)?;
        }
        if let Some((inputs, kind)) = path {
            write!(f, " {}-{kind}", inputs.iter().map(u32::to_string).collect::<Vec<_>>().join("."))?;
        }
        Ok(())
    }
}
