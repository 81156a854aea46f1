//! The grammar of a snapshot's stream: its fixed records, and the [`Form`] that says how they and the values follow
//! each other. The writer and the reader keep to this order, and the JSON is made from it.

use std::borrow::Cow;

use rand_xoshiro::SplitMix64;
use serde::{Deserialize, Serialize};
use versa_lang::script::History;

use super::json::Form;
use super::outline::{Outline, SavedState};
use crate::EntityKey;
use crate::reflect::Float;
use crate::world::stepping::Asked;

/// Starts a string, list, map, optional or `any`. A higher number is that of a part, plus two.
pub(super) const EMPTY: u32 = 0;
pub(super) const INLINE: u32 = 1;
pub(super) const FIRST_PART: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reference {
    None,
    /// Its type and its path.
    Asset(String, String),
    /// The part that holds its fields.
    Object(u32),
    /// Never in a file.
    Carried(u32),
}

/// A time is two numbers: the seconds, and what rounding them left out.
pub(super) type Moment = [Float; 2];

#[derive(Serialize, Deserialize)]
pub(super) struct WorldRecord {
    pub frame: u64,
    pub time: Moment,
    pub delta: Float,
    pub real_time: Float,
    pub real_delta: Float,
    pub world_scale: Float,
    pub seed: u64,
    pub machines_spawned: u64,
    pub entities_spawned: u64,
    /// The handles that are free for new entities, the last to be taken first.
    pub unused_handles: Vec<u64>,
    /// The stream of `main`.
    pub random: SplitMix64,
    pub tick: Option<Asked>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct EntityRecord<'a> {
    pub handle: u64,
    pub serial: u64,
    pub name: Cow<'a, str>,
    pub parent: Option<u64>,
    pub position: [Float; 3],
    /// Left out where they are as a new entity's.
    pub rotation: Option<[Float; 4]>,
    pub scale: Option<[Float; 3]>,
    pub key: Option<EntityKey>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct MachineRecord {
    pub entity: u64,
    pub failed: bool,
    pub warned: bool,
    pub random: SplitMix64,
    /// Its time is the world's times `rate`, plus `offset`.
    pub rate: Float,
    pub offset: Moment,
    /// Its rate from the next frame on, if that has been set in this one.
    pub next_rate: Option<Float>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Until {
    Frame,
    Time(Float),
    RealTime(Float),
    /// The start of a `during`.
    Span(Float),
    /// The one that its node names.
    Message,
}

#[derive(Serialize, Deserialize)]
pub(super) struct WaitRecord {
    pub until: Until,
    pub since_frame: i64,
}

pub(super) fn world_form(outline: &Outline) -> Form {
    let variables = outline.variables.iter().map(|it| (&it.name, Form::Sized(Form::Value(it.holds.ty).into())));
    let components = outline.components.iter().map(|&ty| (&outline[ty].name, Form::Value(ty)));
    let machines = outline.machines.iter().map(|machine| (&machine.name, machine_form(&machine.holds)));
    let component = Form::record([("entity", Form::fixed::<u64>()), ("component", Form::choice(components))]);
    Form::record([
        ("clock", Form::fixed::<WorldRecord>()),
        ("entities", Form::list(Form::fixed::<EntityRecord>())),
        ("stage", Form::fixed::<crate::world::stage::Stage>()),
        ("variables", Form::record(variables)),
        ("broadcasts", Form::list(Form::Message)),
        ("main", Form::list(Form::Frame)),
        ("machines", Form::list(Form::choice(machines))),
        ("components", Form::list(component)),
    ])
}

fn machine_form(states: &[SavedState]) -> Form {
    let paths = Form::names(states.iter().map(|state| &state.path));
    let state = |state: &SavedState| {
        let variables = state.variables.iter().map(|(name, variable)| (name, Form::Value(variable.ty)));
        let timers = Form::Floats(state.timers.iter().map(|timer| timer.kind.size()).sum());
        Form::record([("entered", Form::Floats(2)), ("variables", Form::record(variables)), ("timers", timers)])
    };
    let request = [("from", paths.clone()), ("to", paths.clone()), ("history", Form::fixed::<History>())];
    let waiter = [("state", paths.clone()), ("wait", Form::fixed::<WaitRecord>()), ("calls", Form::list(Form::Frame))];
    Form::record([
        ("machine", Form::fixed::<MachineRecord>()),
        ("states", Form::list(Form::choice(states.iter().map(|it| (&it.path, state(it)))))),
        ("history", Form::list(paths)),
        ("received", Form::list(Form::record([("message", Form::MessageName), ("count", Form::fixed::<u64>())]))),
        ("inbox", Form::list(Form::Message)),
        ("own_messages", Form::list(Form::Message)),
        ("requests", Form::list(Form::record(request))),
        ("waiting", Form::list(Form::record(waiter))),
    ])
}
