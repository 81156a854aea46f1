//! The side table that the checker fills for a graph: what each node means, and each pin's type.

use super::{BodyId, EnumId, FunctionId, HostId, MachineId, MessageId, MountId, RecordId, StateId, VariableId};
use crate::graph::{FlowGraph, NodeId, OutputId};
use crate::schema::{Generic, NativeId};
use crate::source::FileId;
use crate::types::Type;

#[derive(Debug, Default)]
pub struct TypedGraph {
    pub(super) nodes: Vec<TypedNode>,
    inputs: Vec<TypedInput>,
    outputs: Vec<Type>,
}

#[derive(Debug, Default)]
pub struct TypedNode {
    pub meaning: Meaning,
    /// The type of the value that it computes.
    pub ty: Type,
    /// For a node of a `?.` chain, the type that it gives when the chain isn't cut short. `ty` is its optional.
    pub chained: Option<Type>,
    /// How many data links leave it.
    pub uses: u32,
    /// Whether the entry leads to it. Otherwise it is loose.
    pub live: bool,
    first_input: u32,
    first_output: u32,
}

/// The types at the two ends of an input's link. Where they differ, the link converts.
#[derive(Clone, Copy, Debug, Default)]
pub struct TypedInput {
    pub from: Type,
    pub to: Type,
}

/// What the names in a node stand for.
#[derive(Debug, Default)]
pub enum Meaning {
    /// The node's kind and its inputs' types say it all.
    #[default]
    Plain,
    /// Not a value: it only stands before a dot, or names a state or message.
    Namespace(Namespace),
    /// A variable of the file, of an import, or of a state around the body.
    Variable(VariableId),
    /// A root variable of the machine that the first input points to.
    HandleVariable(VariableId),
    MountVariable(MountId, VariableId),
    /// An index into the schema's constants.
    Constant(u32),
    EnumCase(u32),
    /// A struct's field or a vector's component.
    Field(u32),
    /// A field of an object or component.
    HostField(HostId, u32),
    /// The `done` of a behaviour written in Rust.
    HostDone(HostId),
    Property(Property),
    Clock(Clock),
    Done(StateId),
    MountDone(MountId),
    /// `in_state`, of the running machine or of the receiver.
    InState(StateId),
    States,
    Count(MessageId),
    Received(MessageId),
    Call(Box<Call>),
    /// An operator that the registry defines. In a `Set` node, the operator of the compound assignment.
    Operator(NativeId),
    /// The target of `->`.
    State(StateId),
    /// What `wait on` waits for.
    Message(MessageId),
}

#[derive(Clone, Copy, Debug)]
pub enum Namespace {
    Import(FileId),
    Enum(EnumId),
    /// A built-in type or one of the host's, for its constants and functions.
    Type(Type),
    Mount(MountId),
    Time,
    /// Part of the argument of `in_state`, `count` or `received`.
    Mention,
}

#[derive(Debug)]
pub struct Call {
    pub callee: Callee,
    /// One for each parameter.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Function(FunctionId),
    /// A root function of the machine that the first input points to.
    HandleFunction(FunctionId),
    MountFunction(MountId, FunctionId),
    /// With the type that the call chose for each generic.
    Native(NativeId, [Type; Generic::COUNT]),
    /// A struct, or an object with these fields.
    Construct(RecordId),
    /// `spawn` of a component with these fields.
    AddComponent(RecordId),
    Spawn(MachineId),
    /// Its parameters are [`Property::OF_NEW_ENTITY`].
    SpawnEntity,
    Send(MessageId),
}

/// Where a parameter gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    Input(u32),
    Default(BodyId),
    /// The default that the registry or the language gives it.
    Omitted,
}

macro_rules! members {
    ($(#[$doc:meta])* $kind:ident { $($variant:ident $name:literal $settable:literal $text:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $kind {
            $(#[doc = $text] $variant,)*
        }

        impl $kind {
            pub const ALL: &[$kind] = &[$($kind::$variant),*];

            pub fn named(name: &str) -> Option<$kind> {
                match name {
                    $($name => Some($kind::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $($kind::$variant => $name,)*
                }
            }

            pub fn is_settable(self) -> bool {
                match self {
                    $($kind::$variant => $settable,)*
                }
            }

            pub fn doc(self) -> &'static str {
                match self {
                    $($kind::$variant => $text,)*
                }
            }
        }
    };
}

members! {
    /// A member of every entity, or of every machine.
    Property {
        Name "name" true "The entity's name."
        Position "position" true "Where the entity is, relative to its parent if it has one."
        Rotation "rotation" true "How the entity is turned."
        Scale "scale" true "The entity's size along each axis."
        Parent "parent" true "The entity that this one belongs to, and is destroyed with."
        Alive "alive" false "Whether the entity still exists."
        Failed "failed" false "Whether a run-time error has stopped the machine."
        Finished "finished" false "Whether the machine has reached a final state at its root."
        TimeScale "time_scale" true "How fast the machine's clocks run, from the next frame on."
    }
}

members! {
    /// A member of `time`.
    Clock {
        Global "global" false "Seconds since the machine was spawned."
        Local "local" false "Seconds since this state was entered."
        Delta "delta" false "This frame's step in seconds, scaled."
        RealDelta "real_delta" false "This frame's step in seconds, never scaled."
        Frame "frame" false "The world's frame number: 0 before the first."
        Scale "scale" true "How fast this machine's clocks run, from the next frame on."
        WorldScale "world_scale" true "How fast every machine's clocks run, from the next frame on."
    }
}

impl Property {
    /// The arguments of `spawn Entity`.
    pub const OF_NEW_ENTITY: &[Property] =
        &[Property::Name, Property::Position, Property::Rotation, Property::Scale, Property::Parent];

    pub fn needs_machine(self) -> bool {
        matches!(self, Property::Failed | Property::Finished | Property::TimeScale)
    }
}

impl Clock {
    pub fn needs_machine(self) -> bool {
        matches!(self, Clock::Global | Clock::Local | Clock::Delta | Clock::Scale)
    }
}

impl TypedGraph {
    pub(super) fn for_graph(graph: &FlowGraph) -> TypedGraph {
        let (mut inputs, mut outputs) = (0, 0);
        let mut nodes = Vec::with_capacity(graph.nodes.len());
        for node in &graph.nodes {
            nodes.push(TypedNode { first_input: inputs, first_output: outputs, ..TypedNode::default() });
            inputs += node.inputs.len() as u32;
            outputs += if node.executed { node.outputs.len() as u32 } else { 0 };
        }
        for output in graph.nodes.iter().flat_map(|node| &node.inputs).filter_map(|input| input.link()) {
            nodes[output.node.index()].uses += 1;
        }
        let inputs = vec![TypedInput::default(); inputs as usize];
        TypedGraph { nodes, inputs, outputs: vec![Type::ERROR; outputs as usize] }
    }

    pub fn node(&self, node: NodeId) -> &TypedNode {
        &self.nodes[node.index()]
    }

    pub fn input(&self, node: NodeId, input: usize) -> TypedInput {
        self.inputs[self.node(node).first_input as usize + input]
    }

    /// The type of an output of an executed node.
    pub fn local(&self, output: OutputId) -> Type {
        self.outputs[self.local_index(output)]
    }

    /// A number below [`TypedGraph::local_count`] for each output of an executed node.
    pub fn local_index(&self, output: OutputId) -> usize {
        (self.node(output.node).first_output + output.index) as usize
    }

    pub fn local_count(&self) -> usize {
        self.outputs.len()
    }

    pub(super) fn node_mut(&mut self, node: NodeId) -> &mut TypedNode {
        &mut self.nodes[node.index()]
    }

    pub(super) fn input_mut(&mut self, node: NodeId, input: usize) -> &mut TypedInput {
        &mut self.inputs[self.nodes[node.index()].first_input as usize + input]
    }

    pub(super) fn set_local(&mut self, output: OutputId, ty: Type) {
        let index = self.local_index(output);
        self.outputs[index] = ty;
    }
}
