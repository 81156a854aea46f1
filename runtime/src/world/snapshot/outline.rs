//! What a snapshot's program declared, by names. The stream of values means nothing without it.

use serde::{Deserialize, Serialize};
use versa_lang::script::Name;

use super::fingerprint::Fingerprint;
use super::stream::damaged;
use crate::Fault;

/// An index into [`Outline::types`].
pub(super) type TypeIndex = u32;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Outline {
    pub types: Vec<SavedType>,
    /// The file-level ones.
    pub variables: Vec<Declared<SavedVariable>>,
    pub messages: Vec<Declared<TypeIndex>>,
    /// The types of the components' fields, which have the components' names.
    pub components: Vec<TypeIndex>,
    /// Each machine's states, outermost first.
    pub machines: Vec<Declared<Vec<SavedState>>>,
    pub pauses: Vec<SavedPause>,
}

/// Something that a file declares.
#[derive(Serialize, Deserialize)]
pub(super) struct Declared<T> {
    /// The file's name without its folder and ending, which tells apart two of one name.
    pub file: Name,
    pub name: Name,
    pub holds: T,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedType {
    /// As a script writes it.
    pub name: String,
    /// Where a struct, enum or machine is declared.
    #[serde(default)]
    pub file: Name,
    pub kind: Kind,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Nothing,
    Bool,
    Int,
    Float,
    Floats(u8),
    String,
    Handle,
    Enum(Vec<Name>),
    Struct(Vec<(Name, TypeIndex)>),
    Optional(TypeIndex),
    List(TypeIndex),
    Map(TypeIndex, TypeIndex),
    Any,
    /// Something of the host's: a [`Reference`](super::records::Reference).
    Reference,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct SavedVariable {
    #[serde(rename = "type")]
    pub ty: TypeIndex,
    /// For a constant, what it was computed from. It is computed again if that has changed.
    pub constant: Option<Fingerprint>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedState {
    /// From the machine's name down. A behaviour is `use Name`, with a number if its state has it more than once.
    pub path: String,
    pub variables: Vec<(Name, SavedVariable)>,
    pub timers: Vec<SavedTimer>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct SavedTimer {
    pub kind: TimerKind,
    pub time: Fingerprint,
    /// Its block, or its transition's target.
    pub effect: Fingerprint,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TimerKind {
    After,
    /// The `after` of an `any` transition.
    AnyAfter,
    At,
    Every,
    During,
}

/// A node at which a handler, or a function under it, can be left waiting.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedPause {
    pub body: String,
    pub graph: Fingerprint,
    /// The node's number in [`canonical_order`](super::fingerprint::canonical_order), and which of its pauses this is.
    pub node: (u32, u32),
    /// The values that it needs to go on.
    pub holds: Vec<(Name, TypeIndex)>,
}

impl TimerKind {
    /// How many numbers it keeps: see [`Timing`](crate::compile::chart::Timing).
    pub fn size(self) -> u32 {
        match self {
            TimerKind::After | TimerKind::AnyAfter | TimerKind::At => 1,
            TimerKind::Every => 3,
            TimerKind::During => 4,
        }
    }
}

impl std::ops::Index<TypeIndex> for Outline {
    type Output = SavedType;

    #[inline]
    fn index(&self, index: TypeIndex) -> &SavedType {
        &self.types[index as usize]
    }
}

impl Outline {
    /// Checks that every type that it refers to is there.
    pub fn validate(&self) -> Result<(), Fault> {
        let parts = self.types.iter().flat_map(|ty| match &ty.kind {
            Kind::Struct(fields) => fields.iter().map(|field| field.1).collect(),
            &Kind::Optional(inner) | &Kind::List(inner) => vec![inner],
            &Kind::Map(key, value) => vec![key, value],
            _ => Vec::new(),
        });
        let states = self.machines.iter().flat_map(|machine| &machine.holds);
        let mut used = parts
            .chain(self.variables.iter().map(|variable| variable.holds.ty))
            .chain(self.messages.iter().map(|message| message.holds))
            .chain(self.components.iter().copied())
            .chain(states.flat_map(|state| &state.variables).map(|variable| variable.1.ty))
            .chain(self.pauses.iter().flat_map(|pause| &pause.holds).map(|held| held.1));
        if self.types.iter().any(|ty| matches!(ty.kind, Kind::Floats(0))) {
            return Err(damaged("a vector has no components"));
        }
        used.all(|ty| (ty as usize) < self.types.len()).then_some(()).ok_or_else(|| damaged("it lacks a type"))
    }
}
