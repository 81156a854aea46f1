//! Questions that an editor asks of a [`Session`]: what a name means, what can be named, what a call takes.

mod cursor;
mod listing;
mod occurrences;
mod parts;
mod signature;
mod trial;

pub use cursor::*;
pub use listing::*;
pub use occurrences::*;
pub use parts::PathKind;
pub use signature::*;
pub use trial::Setting;

use super::names::Declared;
use super::*;
use crate::graph::{OutputId, Source};
use crate::schema::{HostField, HostKind, HostType, NativeId};
use crate::source::FileId;
use crate::types::{Type, TypeKind};

/// Anything that a name can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// A local, a function's parameter or a binding.
    Local(BodyId, OutputId),
    Variable(VariableId),
    Function(FunctionId),
    Type(Type),
    Behaviour(MachineId),
    Message(MessageId),
    State(StateId),
    Field(RecordId, u32),
    Case(EnumId, u32),
    Import(FileId),
    Mount(MountId),
    Native(NativeId),
    /// An index into the schema's constants.
    Constant(u32),
    Property(Property),
    Clock(Clock),
    /// A component of a vector or quaternion.
    Component(Type, u32),
    Word(Word),
}

/// A name that the language itself defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    This,
    Time,
    Done,
    InState,
    States,
    Count,
    Received,
}

impl Word {
    pub fn name(self) -> &'static str {
        match self {
            Word::This => "self",
            Word::Time => "time",
            Word::Done => "done",
            Word::InState => "in_state",
            Word::States => "states",
            Word::Count => "count",
            Word::Received => "received",
        }
    }

    pub fn doc(self) -> &'static str {
        match self {
            Word::This => "The running machine. In a behaviour, its entity.",
            Word::Time => "The clocks of the running machine and of the world.",
            Word::Done => "Whether a `final` child is active. A parallel state is done when all its regions are.",
            Word::InState => "Whether a state is active.",
            Word::States => "The dotted paths of the active leaf states, in written order.",
            Word::Count => "How often a message has been delivered in this frame.",
            Word::Received => "Whether a message has been delivered in this frame.",
        }
    }
}

impl Declared {
    fn symbol(self) -> Option<Symbol> {
        Some(match self {
            Declared::Variable(id) => Symbol::Variable(id),
            Declared::Import(file) => Symbol::Import(file),
            Declared::Mount(id) => Symbol::Mount(id),
            Declared::Function(id) => Symbol::Function(id),
            Declared::Type(ty) => Symbol::Type(ty),
            Declared::Behaviour(id) => Symbol::Behaviour(id),
            Declared::Message(id) => Symbol::Message(id),
            Declared::State(id) => Symbol::State(id),
            Declared::Broken => return None,
        })
    }
}

impl<'a> Session<'a> {
    /// The type of the value that a symbol holds or, called, gives. The error type if it has none, or it varies.
    pub fn value_type(&mut self, symbol: Symbol) -> Type {
        match symbol {
            Symbol::Local(body, _) => self.checker.check_body(body),
            Symbol::Variable(id) if self.program()[id].inferred => {
                self.program()[id].value.into_iter().for_each(|body| self.checker.check_body(body));
            }
            _ => {}
        }
        let Checker { program, schema, .. } = &mut self.checker;
        let varies = [Type::ERROR; crate::schema::Generic::COUNT];
        match symbol {
            Symbol::Local(body, output) => program[body].output_type(output),
            Symbol::Variable(id) => program[id].ty,
            Symbol::Function(id) => program[program[id].body].result,
            Symbol::Type(ty) => ty,
            Symbol::Field(record, index) => program.types[record].fields[index as usize].ty,
            Symbol::Case(id, _) => program.types.intern(TypeKind::Enum(id)),
            Symbol::Native(id) => program.types.instantiate(&schema.functions[id.0 as usize].result, &varies),
            Symbol::Constant(index) => program.types.instantiate(&schema.constants[index as usize].ty, &varies),
            Symbol::Property(property) => program.types.property_type(property),
            Symbol::Mount(id) => program[program[id].behaviour].host.map_or(Type::ERROR, |object| program[object].ty),
            Symbol::Clock(Clock::Frame) | Symbol::Word(Word::Count) => Type::INT,
            Symbol::Clock(_) | Symbol::Component(..) => Type::FLOAT,
            Symbol::Word(Word::Done | Word::InState | Word::Received) => Type::BOOL,
            Symbol::Word(Word::States) => program.types.intern(TypeKind::List(Type::STRING)),
            _ => Type::ERROR,
        }
    }

    /// Where a script declares the symbol. An import's place is the start of its file.
    pub fn declaration(&self, project: &Project, symbol: Symbol) -> Option<Location> {
        let program = self.program();
        let location = match symbol {
            Symbol::Local(body, output) => {
                let name = program[body].graph[output.node].outputs.get(output.index as usize)?.name.as_ref()?;
                program[body].scope.at(name.span)
            }
            Symbol::Variable(id) => program[id].location.clone(),
            Symbol::Function(id) => program[id].location.clone(),
            Symbol::Type(ty) => match program.types.kind(ty) {
                TypeKind::Record(id) => program.types[id].location.clone(),
                TypeKind::Enum(id) => program.types[id].location.clone(),
                TypeKind::Machine(id) => program[program[id].root].location.clone(),
                _ => return None,
            },
            Symbol::Behaviour(id) => program[program[id].root].location.clone(),
            Symbol::Message(id) => program.message_record(id).location.clone(),
            Symbol::State(id) => program[id].location.clone(),
            Symbol::Field(record, index) => program.types[record].fields[index as usize].location.clone(),
            Symbol::Case(id, index) => match &project.item_at(&program.types[id].location)?.kind {
                crate::script::ItemKind::Enum(declared) => {
                    Location::new(program.types[id].location.file, declared.cases.get(index as usize)?.name.span)
                }
                _ => return None,
            },
            Symbol::Import(file) => Location::new(file, Span::default()),
            Symbol::Mount(id) => match &project.item_at(&program[id].location)?.kind {
                crate::script::ItemKind::Use(mount) => {
                    Location::new(program[id].location.file, mount.alias.as_ref()?.span)
                }
                _ => return None,
            },
            _ => return None,
        };
        (location.file != FileId::HOST).then_some(location)
    }

    /// The registry's entry for a type, message or behaviour of the host.
    pub fn host_type(&self, symbol: Symbol) -> Option<&'a HostType> {
        let program = self.program();
        let (name, location) = match symbol {
            Symbol::Type(ty) => match program.types.kind(ty) {
                TypeKind::Record(id) => (&program.types[id].name, &program.types[id].location),
                TypeKind::Enum(id) => (&program.types[id].name, &program.types[id].location),
                TypeKind::Host(id) => return self.schema().host_type(&program.types[id].name),
                _ => return None,
            },
            Symbol::Message(id) => (&program.message_record(id).name, &program.message_record(id).location),
            Symbol::Behaviour(id) => (&program[program[id].root].name, &program[program[id].root].location),
            _ => return None,
        };
        (location.file == FileId::HOST).then(|| self.schema().host_type(name))?
    }

    /// The registry's entry for a field or case of one of the host's types.
    pub fn host_field(&self, symbol: Symbol) -> Option<&'a HostField> {
        let types = &self.program().types;
        let (name, location, index) = match symbol {
            Symbol::Field(id, index) => (&types[id].name, &types[id].location, index),
            Symbol::Case(id, index) => (&types[id].name, &types[id].location, index),
            _ => return None,
        };
        (location.file == FileId::HOST).then(|| self.schema().host_type(name)?.fields.get(index as usize))?
    }

    /// Runs look-ups whose faults nobody will see, without spending the checker's ration of suggestions on them.
    fn quietly<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let left = self.checker.names.suggestions_left.replace(0);
        let found = look(self);
        self.checker.names.suggestions_left.set(left);
        found
    }
}

impl Body {
    /// The type of a data output. The body must have been checked.
    pub fn output_type(&self, output: OutputId) -> Type {
        if self.graph[output.node].executed { self.typed.local(output) } else { self.typed.node(output.node).ty }
    }

    /// The type that arrives at an input, even if its node is faulty.
    pub fn arriving_type(&self, node: NodeId, input: usize) -> Type {
        match &self.graph[node].inputs[input].source {
            Source::Missing => Type::ERROR,
            Source::Link(output) => self.output_type(*output),
            Source::Constant(literal) => body::constant_type(&literal.value),
        }
    }

    /// What stands before the dot of a field or method node.
    fn receiver(&self, node: NodeId) -> Owner {
        let source = self.graph[node].inputs[0].link().map(|output| &self.typed.node(output.node).meaning);
        match source {
            Some(&Meaning::Namespace(namespace)) => Owner::Namespace(namespace),
            _ => Owner::Value(self.typed.input(node, 0).to),
        }
    }
}
