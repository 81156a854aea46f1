//! The label and the type of each pin.

use super::{TypeFamily, TypeView};
use crate::check::{Argument, Callee, Checked, Meaning, Property, TypedGraph};
use crate::graph::{FlowGraph, NodeId, NodeKind, OutputId, Receiver};
use crate::schema::Schema;
use crate::types::{Type, TypeKind, Types};
use crate::words;

/// What the checker found out about one body.
#[derive(Clone, Copy)]
pub struct Typing<'a> {
    pub schema: &'a Schema,
    pub checked: &'a Checked,
    pub body: &'a TypedGraph,
}

impl<'a> Typing<'a> {
    pub(super) fn input(self, node: NodeId, input: usize) -> Option<TypeView> {
        let link = self.body.input(node, input);
        self.view(link.to).or_else(|| self.view(link.from))
    }

    pub(super) fn output(self, graph: &FlowGraph, output: OutputId) -> Option<TypeView> {
        self.view(if graph[output.node].executed { self.body.local(output) } else { self.body.node(output.node).ty })
    }

    fn view(self, ty: Type) -> Option<TypeView> {
        TypeView::of(&self.checked.types, ty)
    }

    /// The name of the parameter that an input of a call fills.
    fn parameter(self, node: NodeId, input: usize) -> Option<&'a str> {
        let Meaning::Call(call) = &self.body.node(node).meaning else { return None };
        let index = call.arguments.iter().position(|&argument| argument == Argument::Input(input as u32))?;
        let fields = match call.callee {
            Callee::Function(id) | Callee::HandleFunction(id) | Callee::MountFunction(_, id) => {
                &self.checked[id].parameters
            }
            Callee::Construct(id) | Callee::AddComponent(id) => &self.checked.types[id].fields,
            Callee::Spawn(id) => &self.checked[id].parameters,
            Callee::Send(id) => &self.checked.message_record(id).fields,
            Callee::SpawnEntity => return Some(Property::OF_NEW_ENTITY.get(index)?.name()),
            Callee::Native(id, _) => return Some(&self.schema.functions[id.0 as usize].parameters.get(index)?.name),
        };
        Some(&fields.get(index)?.name)
    }
}

impl TypeView {
    /// `None` for a type that no value has.
    pub fn of(types: &Types, ty: Type) -> Option<TypeView> {
        use TypeKind::*;
        let family = match types.kind(types.without_optional(ty)) {
            Error | Nothing | None | Mixed | Hidden | Optional(_) => return Option::None,
            Bool => TypeFamily::Bool,
            Int => TypeFamily::Int,
            Float => TypeFamily::Float,
            String => TypeFamily::String,
            Vec2 | Vec3 | Vec4 | Quat | Mat4 => TypeFamily::Geometry,
            List(_) | Map(..) => TypeFamily::Collection,
            Record(_) => TypeFamily::Struct,
            Enum(_) => TypeFamily::Enum,
            Entity | Machine(_) | Host(_) | Weak(_) => TypeFamily::Handle,
            Any => TypeFamily::Any,
        };
        Some(TypeView { name: types.show(ty).to_string(), family })
    }
}

pub fn input_label(graph: &FlowGraph, id: NodeId, index: usize, typing: Option<Typing>) -> String {
    use NodeKind::*;
    let (node, input) = (&graph[id], &graph[id].inputs[index]);
    let is_last = index + 1 == node.inputs.len();
    let label = match (&node.kind, &input.name) {
        (_, Some(name)) => &name.name,
        (Send { to: Receiver::Target, .. }, _) if is_last => "to",
        (Spawn { on: true, .. }, _) if is_last => "on",
        (Method { .. }, _) if index == 0 => "",
        (ForRange { inclusive: true }, _) => ["from", "through"][index],
        (ForRange { .. } | During, _) => ["from", "to"][index],
        (Set { .. }, _) => ["place", "value"][index],
        (ForEach, _) => "in",
        (Select, _) => ["", "then", "else"][index],
        (Match { .. }, _) if index > 0 => "case",
        (Map, _) => ["key", "value"][index % 2],
        (Wait { .. }, _) => "seconds",
        _ => typing.and_then(|typing| typing.parameter(id, index)).unwrap_or_default(),
    };
    format!("{}{label}", if input.by_ref { "ref " } else { "" }).trim_end().to_owned()
}

pub fn exit_labels(graph: &FlowGraph, id: NodeId) -> Vec<String> {
    let node = &graph[id];
    match &node.kind {
        NodeKind::If | NodeKind::IfLet => vec!["then".into(), "else".into()],
        kind if kind.is_loop() => vec!["body".into(), "done".into()],
        NodeKind::Match { arms, .. } => {
            let mut cases = node.inputs[1..].iter().map(|case| words::value(graph, case));
            let arm = |&count: &u32| cases.by_ref().take(count as usize).collect::<Vec<_>>().join(", ");
            arms.iter().map(arm).chain(["else".into()]).collect()
        }
        NodeKind::Custom(custom) if !custom.exits.is_empty() => {
            custom.exits.iter().map(|exit| exit.name.to_string()).collect()
        }
        _ => vec![String::new(); node.exits.len()],
    }
}
