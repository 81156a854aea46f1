//! What the checker finds out about a project's declarations.

use std::sync::Arc;

use super::{Argument, TypedGraph};
use crate::diagnostic::Location;
use crate::graph::FlowGraph;
use crate::ids::{ids, tables};
use crate::script::{History, Name, StateKind};
use crate::source::FileId;
pub use crate::types::{BodyId, EnumId, HostId, MachineId, RecordId};
use crate::types::{Field, Record, Type, Types};

ids!(VariableId, FunctionId, MessageId, StateId, MountId);

tables! {
    VariableId -> Checked.variables: Variable,
    FunctionId -> Checked.functions: Function,
    MessageId -> Checked.messages: Message,
    MachineId -> Checked.machines: Machine,
    StateId -> Checked.states: State,
    MountId -> Checked.mounts: Mount,
    BodyId -> Checked.bodies: Body,
}

/// A checked project. It can be compiled if checking found no error.
#[derive(Debug, Default)]
pub struct Checked {
    pub types: Types,
    /// One for each file.
    pub modules: Vec<Module>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub messages: Vec<Message>,
    pub machines: Vec<Machine>,
    /// A state comes after its parent.
    pub states: Vec<State>,
    pub mounts: Vec<Mount>,
    pub bodies: Vec<Body>,
    /// The file-level variables and constants, in the order in which they are set.
    pub globals: Vec<VariableId>,
    /// The literal paths of assets that come from files.
    pub assets: Vec<crate::assets::AssetLiteral>,
}

#[derive(Debug, Default)]
pub struct Module {
    pub imports: Vec<FileId>,
    pub main: Option<FunctionId>,
    pub machines: Vec<MachineId>,
    pub tests: Vec<(String, BodyId)>,
}

/// Where something is declared, and so which names it sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub file: FileId,
    pub state: Option<StateId>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: Name,
    pub kind: VariableRole,
    pub ty: Type,
    /// Whether the type comes from the initial value.
    pub inferred: bool,
    pub scope: Scope,
    pub value: Option<BodyId>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableRole {
    Const,
    Var,
    Wire,
    /// A machine's or behaviour's parameter.
    Parameter,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub scope: Scope,
    pub parameters: Vec<Field>,
    pub body: BodyId,
    pub location: Location,
}

#[derive(Debug)]
pub struct Message {
    pub record: RecordId,
    /// The record as a type, which is how the payload is laid out.
    pub ty: Type,
    /// Whether any script asks for its `count` or `received`.
    pub counted: bool,
}

/// A machine or a behaviour.
#[derive(Debug)]
pub struct Machine {
    pub is_behaviour: bool,
    /// The type of `self`.
    pub handle: Type,
    pub parameters: Vec<Field>,
    /// The root state has the machine's name, and its first variables are the parameters.
    pub root: StateId,
    /// For a behaviour written in Rust, the variable that holds its object.
    pub host: Option<VariableId>,
}

#[derive(Debug)]
pub struct State {
    pub name: Name,
    pub kind: StateKind,
    pub machine: MachineId,
    pub parent: Option<StateId>,
    pub children: Vec<StateId>,
    pub initial: Option<StateId>,
    /// In the order in which they are set.
    pub variables: Vec<VariableId>,
    pub on_enter: Vec<BodyId>,
    pub on_update: Vec<BodyId>,
    pub on_exit: Vec<BodyId>,
    pub on_message: Vec<(MessageId, BodyId)>,
    pub timed: Vec<Timed>,
    pub mounts: Vec<MountId>,
    pub transitions: Vec<Transition>,
    pub location: Location,
}

/// An `at`, `every` or `during` member.
#[derive(Clone, Copy, Debug)]
pub struct Timed {
    pub timing: Timing,
    pub body: BodyId,
}

#[derive(Clone, Copy, Debug)]
pub enum Timing {
    At(BodyId),
    Every(BodyId),
    During(BodyId, BodyId),
}

#[derive(Debug)]
pub struct Transition {
    pub any: bool,
    pub target: StateId,
    pub history: History,
    pub on: Option<MessageId>,
    pub after: Option<BodyId>,
    pub when: Option<BodyId>,
    pub priority: i64,
    pub action: Option<BodyId>,
    pub location: Location,
}

/// A `use` of a behaviour.
#[derive(Debug)]
pub struct Mount {
    pub behaviour: MachineId,
    pub state: StateId,
    /// The arguments as written.
    pub values: Vec<BodyId>,
    /// For each parameter, which of `values` it takes, or its default.
    pub arguments: Vec<Argument>,
    pub location: Location,
}

#[derive(Debug)]
pub struct Body {
    pub graph: Arc<FlowGraph>,
    pub role: Role,
    pub scope: Scope,
    /// The types of the entry node's outputs.
    pub parameters: Vec<Type>,
    pub result: Type,
    /// The declaration's head.
    pub location: Location,
    pub typed: TypedGraph,
    /// Whether it can suspend, itself or through a function that it calls.
    pub waits: bool,
    /// The variables, bodies and machines that it mentions.
    pub uses: Vec<Dependency>,
}

/// What a body is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Function(FunctionId),
    Main,
    Test(u32),
    Value(VariableId),
    /// The default of a parameter or field.
    Default,
    /// An argument of `use`.
    Argument,
    Enter,
    Update,
    Exit,
    Message(MessageId),
    At,
    Every,
    During,
    /// The time of an `after`, `at`, `every` or `during`.
    Time {
        any: bool,
    },
    Condition {
        any: bool,
    },
    Action {
        any: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Dependency {
    Variable(VariableId),
    /// A root variable of some machine, through its handle.
    HandleVariable(VariableId),
    Body(BodyId),
    /// A root function of some machine, through its handle.
    HandleBody(BodyId),
    Spawn(MachineId),
    /// A call after which any script code may have run.
    RunsScripts,
}

impl Body {
    /// Where a body that is one value gives it: a node, and its input if it has one.
    pub fn result_pin(&self) -> (crate::graph::NodeId, Option<u32>) {
        let result = self.graph[self.graph.entry].exits[0].links.first().copied().unwrap_or(self.graph.entry);
        (result, (!self.graph[result].inputs.is_empty()).then_some(0))
    }

    /// A body with no nodes, which belongs to no program.
    pub fn empty() -> Body {
        let (nodes, file_ids, notes, outline) = Default::default();
        let graph = Arc::new(FlowGraph { nodes, entry: crate::graph::NodeId(0), file_ids, notes, outline });
        let (parameters, location, typed, uses) = Default::default();
        Body {
            graph,
            role: Role::Default,
            scope: Scope::HOST,
            parameters,
            result: Type::NOTHING,
            location,
            typed,
            waits: false,
            uses,
        }
    }
}

impl Role {
    /// Whether the body belongs to an `any` transition, whose `time.local` is the active child's.
    pub fn is_any(self) -> bool {
        matches!(self, Role::Time { any: true } | Role::Condition { any: true } | Role::Action { any: true })
    }
}

impl Checked {
    /// `state` and the states around it, innermost first.
    pub fn ancestry(&self, state: StateId) -> impl Iterator<Item = StateId> + '_ {
        std::iter::successors(Some(state), |&state| self[state].parent)
    }

    /// A state's dotted path, starting with its machine's name.
    pub fn state_path(&self, state: StateId) -> String {
        let mut names: Vec<&str> = self.ancestry(state).map(|state| self[state].name.as_str()).collect();
        names.reverse();
        names.join(".")
    }

    /// For each file, whether it is one of `files` or is imported by one, directly or not.
    pub fn imported_by(&self, files: &[FileId]) -> Vec<bool> {
        let (mut imported, mut pending) = (vec![false; self.modules.len()], files.to_vec());
        while let Some(FileId(index)) = pending.pop() {
            if !std::mem::replace(&mut imported[index as usize], true) {
                pending.extend(&self.modules[index as usize].imports);
            }
        }
        imported
    }

    pub fn message_record(&self, message: MessageId) -> &Record {
        &self.types[self[message].record]
    }

    /// What a call stack or a diagnostic calls a body: `heal`, `Guard.Patrol: on update`.
    pub fn describe(&self, body: BodyId) -> String {
        let Body { role, scope, .. } = self[body];
        let what = match role {
            Role::Function(function) => format!("fn {}", self[function].name),
            Role::Main => "fn main".into(),
            Role::Test(index) => format!("test {:?}", self.modules[scope.file.0 as usize].tests[index as usize].0),
            Role::Value(variable) => format!("the value of {}", self[variable].name),
            Role::Message(message) => format!("on {}", self.message_record(message).name),
            Role::Default => "a default value".into(),
            Role::Argument => "an argument of use".into(),
            Role::Enter => "on enter".into(),
            Role::Update => "on update".into(),
            Role::Exit => "on exit".into(),
            Role::At => "at".into(),
            Role::Every => "every".into(),
            Role::During => "during".into(),
            Role::Time { .. } => "a time".into(),
            Role::Condition { .. } => "a transition's condition".into(),
            Role::Action { .. } => "a transition's action".into(),
        };
        match scope.state {
            Some(state) => format!("{}: {what}", self.state_path(state)),
            None => what,
        }
    }
}
