//! Each kind of node, to and from the fields of its record.

use smol_str::{SmolStr, ToSmolStr};

use super::node::{Kind, NodeRecord, PartRecord};
use crate::file::terms::{ident, path};
use crate::graph::{CustomNode, NodeKind, Receiver, TextPart};
use crate::script::{BinaryOp, History, Target, UnaryOp};

impl NodeRecord {
    pub fn set_kind(&mut self, kind: &NodeKind) {
        use NodeKind as N;
        let (kind, name) = match kind {
            N::Entry => (Kind::Entry, None),
            N::Local { .. } => (Kind::Local, None),
            N::Set { .. } => (Kind::Set, None),
            N::If => (Kind::If, None),
            N::IfLet => (Kind::IfLet, None),
            N::Match { .. } => (Kind::Match, None),
            N::ForRange { .. } => (Kind::ForRange, None),
            N::ForEach => (Kind::ForEach, None),
            N::While => (Kind::While, None),
            N::DoWhile => (Kind::DoWhile, None),
            N::During => (Kind::During, None),
            N::Break => (Kind::Break, None),
            N::Continue => (Kind::Continue, None),
            N::Return => (Kind::Return, None),
            N::Pass | N::Error => (Kind::Pass, None),
            N::Wait { .. } => (Kind::Wait, None),
            N::WaitFrame => (Kind::WaitFrame, None),
            N::WaitUntil => (Kind::WaitUntil, None),
            N::WaitOn { message } => (Kind::WaitOn, Some(message.to_smolstr())),
            N::Send { message, .. } => (Kind::Send, Some(message.to_smolstr())),
            N::Request { target } => (Kind::Request, Some(target.state.to_smolstr())),
            N::Custom(custom) => (Kind::Custom, Some(custom.kind.clone())),
            N::Call { function } => (Kind::Call, Some(function.name.clone())),
            N::Method { method, .. } => (Kind::Method, Some(method.name.clone())),
            N::Spawn { machine, .. } => (Kind::Spawn, Some(machine.to_smolstr())),
            N::Name(name) => (Kind::Name, Some(name.clone())),
            N::This => (Kind::This, None),
            N::Field { field, .. } => (Kind::Field, Some(field.name.clone())),
            N::Index => (Kind::Index, None),
            N::Unary(_) => (Kind::Unary, None),
            N::Binary(_) => (Kind::Binary, None),
            N::Cast { .. } => (Kind::Cast, None),
            N::Is { .. } => (Kind::Is, None),
            N::Select => (Kind::Select, None),
            N::List => (Kind::List, None),
            N::Map => (Kind::Map, None),
            N::Text(_) => (Kind::Text, None),
            N::Relay { .. } => (Kind::Relay, None),
        };
        (self.kind, self.name) = (kind, name);
    }

    pub fn set_details(&mut self, kind: &NodeKind) {
        use NodeKind as N;
        let part = |part: &TextPart| match part.clone() {
            TextPart::Fixed { text, spelling } => PartRecord { text: Some(text), spelling, decimals: None },
            TextPart::Hole { decimals } => PartRecord { decimals, ..PartRecord::default() },
        };
        match kind {
            N::Local { ty } | N::Relay { ty } => self.r#type = ty.as_deref().cloned(),
            N::Set { op: Some(op) } | N::Binary(op) => self.op = Some(op.symbol().into()),
            N::Unary(op) => self.op = Some(op.symbol().into()),
            N::Match { arms, has_else } => (self.arms, self.r#else) = (arms.clone(), *has_else),
            N::ForRange { inclusive } => self.inclusive = *inclusive,
            N::Wait { real } => self.real = *real,
            N::Send { to, .. } => self.to = Some(*to),
            N::Request { target } => self.history = Some(target.history).filter(|&history| history != History::None),
            N::Method { optional, .. } | N::Field { optional, .. } => self.optional = *optional,
            N::Spawn { on, .. } => self.on = *on,
            N::Cast { ty, optional } => (self.r#type, self.optional) = (Some((**ty).clone()), *optional),
            N::Is { ty } => self.r#type = Some((**ty).clone()),
            N::Text(parts) => self.parts = parts.iter().map(part).collect(),
            _ => {}
        }
    }

    fn named<T>(&self, read: impl Fn(&str) -> Option<T>) -> Result<T, String> {
        let name = self.name.as_deref().ok_or("needs a `name`")?;
        read(name).ok_or_else(|| format!("has the name {name:?}, which can't be written in text"))
    }

    fn operator<T: Copy>(&self, all: &[T], symbol: fn(T) -> &'static str) -> Result<T, String> {
        let written = self.op.as_deref().ok_or("needs an `op`")?;
        all.iter()
            .copied()
            .find(|&op| symbol(op) == written)
            .ok_or_else(|| format!("has the unknown operator `{written}`"))
    }

    pub fn take_kind(&mut self) -> Result<NodeKind, String> {
        use NodeKind as N;
        let (ty, optional) = (self.r#type.take().map(Box::new), self.optional);
        let part = |PartRecord { text, spelling, decimals }| match text {
            Some(text) => TextPart::Fixed { text, spelling },
            None => TextPart::Hole { decimals },
        };
        Ok(match self.kind {
            Kind::Entry => N::Entry,
            Kind::Local => N::Local { ty },
            Kind::Set if self.op.is_none() => N::Set { op: None },
            Kind::Set => N::Set { op: Some(self.operator(&BinaryOp::ALL, BinaryOp::symbol)?) },
            Kind::If => N::If,
            Kind::IfLet => N::IfLet,
            Kind::Match => N::Match { arms: std::mem::take(&mut self.arms), has_else: self.r#else },
            Kind::ForRange => N::ForRange { inclusive: self.inclusive },
            Kind::ForEach => N::ForEach,
            Kind::While => N::While,
            Kind::DoWhile => N::DoWhile,
            Kind::During => N::During,
            Kind::Break => N::Break,
            Kind::Continue => N::Continue,
            Kind::Return => N::Return,
            Kind::Pass => N::Pass,
            Kind::Wait => N::Wait { real: self.real },
            Kind::WaitFrame => N::WaitFrame,
            Kind::WaitUntil => N::WaitUntil,
            Kind::WaitOn => N::WaitOn { message: self.named(path)?.into() },
            Kind::Send => N::Send { message: self.named(path)?.into(), to: self.to.unwrap_or(Receiver::Own) },
            Kind::Request => {
                let history = self.history.unwrap_or(History::None);
                N::Request { target: Box::new(Target { state: self.named(path)?, history }) }
            }
            Kind::Custom => N::Custom(Box::new(self.custom()?)),
            Kind::Call => N::Call { function: self.named(ident)? },
            Kind::Method => N::Method { method: self.named(ident)?, optional },
            Kind::Spawn => N::Spawn { machine: self.named(path)?.into(), on: self.on },
            Kind::Name => N::Name(self.named(ident)?.name),
            Kind::This => N::This,
            Kind::Field => N::Field { field: self.named(ident)?, optional },
            Kind::Index => N::Index,
            Kind::Unary => N::Unary(self.operator(&UnaryOp::ALL, UnaryOp::symbol)?),
            Kind::Binary => N::Binary(self.operator(&BinaryOp::ALL, BinaryOp::symbol)?),
            Kind::Cast => N::Cast { ty: ty.ok_or("needs a `type`")?, optional },
            Kind::Is => N::Is { ty: ty.ok_or("needs a `type`")? },
            Kind::Select => N::Select,
            Kind::List => N::List,
            Kind::Map => N::Map,
            Kind::Text => N::Text(self.parts.drain(..).map(part).collect()),
            Kind::Relay => N::Relay { ty },
        })
    }

    fn custom(&self) -> Result<CustomNode, String> {
        let outputs = self.outputs.iter().map(|output| output.label.clone()).collect::<Option<_>>();
        let exits = self.exits.iter().map(|exit| exit.label.clone()).collect::<Option<_>>();
        let exits = exits.or_else(|| (self.exits.len() == 1).then(Vec::new));
        let (outputs, exits) =
            outputs.zip(exits).ok_or("needs a `label` on each output, and on each of several exits")?;
        Ok(CustomNode { kind: self.named(|name| Some(SmolStr::from(name)))?, outputs, exits })
    }
}
