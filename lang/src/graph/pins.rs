//! The names by which graph files and messages refer to nodes and pins.

use smol_str::format_smolstr;

use super::{FlowGraph, Node, NodeId, NodeKind, Receiver};
use crate::script::Name;

impl FlowGraph {
    /// A node's id in the graph file that it came from, or that it would be written to.
    pub fn file_id(&self, node: NodeId) -> Name {
        self.file_ids.get(node.index()).cloned().unwrap_or_else(|| format_smolstr!("n{}", node.0))
    }
}

fn numbered(stem: &str, index: usize) -> Name {
    format_smolstr!("{stem}{}", index + 1)
}

impl Node {
    /// The name of every executed node's one execution input.
    pub const START_PIN: &str = "in";

    pub fn input_pin(&self, index: usize) -> Name {
        use NodeKind::*;
        let is_last = index + 1 == self.inputs.len();
        let fixed: &[&str] = match &self.kind {
            Method { .. } if index > 0 => return numbered("argument", index - 1),
            Match { .. } if index > 0 => return numbered("case", index - 1),
            Spawn { on: true, .. } if is_last => return "entity".into(),
            Send { to: Receiver::Target, .. } if is_last => return "to".into(),
            Return => return numbered("result", index),
            List => return numbered("element", index),
            Map => return numbered(["key", "value"][index % 2], index / 2),
            Text(_) => return numbered("hole", index),
            Call { .. } | Spawn { .. } | Send { .. } | Custom(_) | Error => &[],
            Set { .. } => &["place", "value"],
            If | While | DoWhile | WaitUntil => &["condition"],
            ForRange { .. } | During => &["from", "to"],
            ForEach | Index => &["collection", "index"],
            Wait { .. } => &["seconds"],
            Method { .. } | Field { .. } => &["receiver"],
            Unary(_) => &["operand"],
            Binary(_) => &["left", "right"],
            Select => &["condition", "then", "else"],
            _ => &["value"],
        };
        fixed.get(index).map_or_else(|| numbered("argument", index), |&name| name.into())
    }

    pub fn output_pin(&self, index: usize) -> Name {
        if index == 0 { "out".into() } else { numbered("out", index) }
    }

    pub fn exit_pin(&self, index: usize) -> Name {
        match &self.kind {
            NodeKind::If | NodeKind::IfLet => ["then", "else"][index].into(),
            NodeKind::Match { arms, .. } if index == arms.len() => "else".into(),
            kind if kind.is_loop() => ["body", "done"][index].into(),
            kind if kind.arm_count().is_some() => numbered("arm", index),
            _ => "next".into(),
        }
    }

    /// A pulled node has its one output whether or not it is listed.
    pub fn output_count(&self) -> usize {
        if self.executed { self.outputs.len() } else { 1 }
    }
}
