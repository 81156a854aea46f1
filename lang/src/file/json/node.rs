//! A node as the file has it: one flat object, with only the fields that its kind uses.

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::graph::{FlowGraph, Input, InputHint, Node, NodeId, NodeKind, Output, Receiver, Source};
use crate::script::{History, Ident, Notes, Position, TypeName};
use crate::syntax::literal;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[rustfmt::skip]
pub enum Kind {
    Entry, Local, Set, If, IfLet, Match, ForRange, ForEach, While, DoWhile, During, Break, Continue, Return,
    #[default] Pass,
    Wait, WaitFrame, WaitUntil, WaitOn, Send, Request, Custom,
    Call, Method, Spawn,
    Name, #[serde(rename = "self")] This, Field, Index, Unary, Binary, Cast, Is, Select, List, Map, Text, Relay,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Node"))]
#[serde(deny_unknown_fields)]
pub struct NodeRecord {
    /// Any string that no other node of the body has.
    pub id: SmolStr,
    pub kind: Kind,
    /// The variable, function, field, method, machine, message, target state or host's kind that it names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<SmolStr>,
    /// The operator of `unary`, `binary` or a compound `set`, as in text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub op: Option<SmolStr>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub r#type: Option<TypeName>,
    /// Whether a `call`, `method` or `spawn` has execution pins.
    #[serde(default, skip_serializing_if = "is_default")]
    pub executed: bool,
    /// Whether its outputs are `var`s.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changeable: bool,
    /// `?.` or `as?`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// `..=`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inclusive: bool,
    /// `wait real`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub real: bool,
    /// Whether the last input of a `spawn` is its entity.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<Receiver>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    /// How many cases each arm of a `match` has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arms: Vec<u32>,
    /// Whether a `match` has an `else` arm, and so needn't cover every case.
    #[serde(default, skip_serializing_if = "is_default")]
    pub r#else: bool,
    /// The pieces and holes of a `text`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<PartRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<InputRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<OutputRecord>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exits: Vec<ExitRecord>,
    #[serde(default, skip_serializing_if = "Notes::is_empty")]
    pub notes: Notes,
    /// Where a person has put it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
}

/// A piece of text or, with no `text`, the next input.
#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "TextPart"))]
#[serde(default, deny_unknown_fields)]
pub struct PartRecord {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<SmolStr>,
    /// A hint: the piece as it was typed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spelling: Option<SmolStr>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Input"))]
#[serde(default, deny_unknown_fields)]
pub struct InputRecord {
    /// Its name in links, which follows from the node's kind and its place in the list.
    pin: Option<SmolStr>,
    /// The parameter, for a named argument.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Box<Ident>>,
    #[serde(skip_serializing_if = "is_default")]
    r#ref: bool,
    /// A literal as it is written in text, with a string's quotes. A link takes its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    constant: Option<SmolStr>,
    /// A hint: the pairs of parentheses around the value.
    #[serde(skip_serializing_if = "is_default")]
    parentheses: u8,
    /// A hint: the value is written with `$`.
    #[serde(skip_serializing_if = "is_default")]
    sigil: bool,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    notes: Notes,
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Output"))]
#[serde(default, deny_unknown_fields)]
pub struct OutputRecord {
    pin: Option<SmolStr>,
    /// What a `custom` node calls this pin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Ident>,
    /// The local or wire.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<Ident>,
}

#[derive(Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Exit"))]
#[serde(default, deny_unknown_fields)]
pub struct ExitRecord {
    pin: Option<SmolStr>,
    /// What a `custom` node calls this pin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Ident>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    notes: Notes,
}

impl NodeRecord {
    pub fn of(graph: &FlowGraph, id: NodeId) -> NodeRecord {
        let node = &graph[id];
        let input = |(index, input): (usize, &Input)| InputRecord {
            pin: Some(node.input_pin(index)),
            name: input.name.clone(),
            r#ref: input.by_ref,
            constant: if let Source::Constant(constant) = &input.source {
                Some(literal::spelled(constant).into())
            } else {
                None
            },
            parentheses: input.hint.parentheses,
            sigil: input.hint.sigil,
            notes: input.notes.clone(),
        };
        let custom = if let NodeKind::Custom(custom) = &node.kind { Some(custom) } else { None };
        let output = |(index, output): (usize, &Output)| OutputRecord {
            pin: Some(node.output_pin(index)),
            label: custom.map(|custom| custom.outputs[index].clone()),
            name: output.name.clone(),
        };
        let exit = |index: usize| ExitRecord {
            pin: Some(node.exit_pin(index)),
            label: custom.and_then(|custom| custom.exits.get(index).cloned()),
            notes: node.exits[index].notes.clone(),
        };
        let mut record = NodeRecord {
            id: graph.file_id(id),
            executed: node.executed && node.kind.is_call(),
            changeable: node.outputs.iter().any(|output| output.changeable),
            inputs: node.inputs.iter().enumerate().map(input).collect(),
            outputs: node.outputs.iter().enumerate().map(output).collect(),
            exits: (0..node.exits.len()).map(exit).collect(),
            notes: node.notes.clone(),
            position: node.position,
            ..NodeRecord::default()
        };
        record.set_kind(&node.kind);
        record.set_details(&node.kind);
        record
    }
}

/// A node that has been read, and has no links yet.
#[derive(Deserialize)]
#[serde(try_from = "NodeRecord")]
pub struct ReadNode {
    pub id: SmolStr,
    pub node: Node,
    /// The inputs whose constant had a minus sign.
    pub negated: Vec<usize>,
}

impl TryFrom<NodeRecord> for ReadNode {
    type Error = String;

    fn try_from(record: NodeRecord) -> Result<ReadNode, String> {
        let id = record.id.clone();
        record.read().map_err(|cause| format!("node `{id}` {cause}"))
    }
}

impl NodeRecord {
    /// The pins that a kind always has may be left out.
    fn read(mut self) -> Result<ReadNode, String> {
        let kind = self.take_kind()?;
        let executed = kind.is_executed().unwrap_or(self.executed);
        let least_inputs = *kind.input_count().start();
        if least_inputs <= 3 && self.inputs.len() < least_inputs {
            self.inputs.resize_with(least_inputs, Default::default);
        }
        self.outputs.resize_with(self.outputs.len().max(*kind.output_count(executed).start()), Default::default);

        let mut negated = Vec::new();
        let mut inputs = Vec::with_capacity(self.inputs.len());
        for record in &mut self.inputs {
            let source = match record.constant.as_deref() {
                None => Source::Missing,
                Some(written) => {
                    let digits = written.strip_prefix('-');
                    negated.extend(digits.map(|_| inputs.len()));
                    let constant = literal::parse(digits.unwrap_or(written));
                    Source::Constant(
                        constant.ok_or_else(|| format!("has the constant {written:?}, which is no literal"))?,
                    )
                }
            };
            let hint = InputHint { parentheses: record.parentheses, sigil: record.sigil };
            let (name, notes) = (record.name.take(), std::mem::take(&mut record.notes));
            inputs.push(Input { name, by_ref: record.r#ref, notes, hint, ..Input::new(source) });
        }
        let output = |record: &mut OutputRecord| Output { name: record.name.take(), changeable: self.changeable };
        let outputs = self.outputs.iter_mut().map(output).collect();
        let node = if executed { Node::executed(kind, inputs, Vec::new()) } else { Node::pulled(kind, inputs) };
        let mut node = Node { outputs, notes: self.notes, position: self.position, ..node };

        if self.exits.len() > node.exits.len() {
            return Err(format!("has {} exits, and its kind has {}", self.exits.len(), node.exits.len()));
        }
        check_pins(self.inputs.iter().map(|record| &record.pin), |index| node.input_pin(index))?;
        check_pins(self.outputs.iter().map(|record| &record.pin), |index| node.output_pin(index))?;
        check_pins(self.exits.iter().map(|record| &record.pin), |index| node.exit_pin(index))?;
        node.exits.iter_mut().zip(self.exits).for_each(|(exit, record)| exit.notes = record.notes);
        Ok(ReadNode { id: self.id, node, negated })
    }
}

fn check_pins<'a>(
    pins: impl Iterator<Item = &'a Option<SmolStr>>,
    name: impl Fn(usize) -> SmolStr,
) -> Result<(), String> {
    pins.enumerate().try_for_each(|(index, pin)| match pin {
        Some(pin) if *pin != name(index) => Err(format!("lists the pin `{pin}` in the place of `{}`", name(index))),
        _ => Ok(()),
    })
}
