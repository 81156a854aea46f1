//! A program's own outline, and where in a world each thing that it names is.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use versa_lang::check::{BodyId, Callee, MachineId, Meaning, MessageId, VariableId, VariableRole};
use versa_lang::graph::NodeId;
use versa_lang::script::Name;
use versa_lang::source::FileId;
use versa_lang::types::{Type, TypeKind};

use super::fingerprint::{Fingerprint, canonical_order};
use super::outline::*;
use crate::compile::chart::{Chart, Offset, ROOT, StateIndex, Time, Timing};
use crate::compile::ir::Origin;
use crate::interpreter::Pause;
use crate::value::{ShapeKind, ShapeRef};
use crate::{ComponentType, Program};

/// Each list is in step with the outline's. The outline's types are the program's, in their order.
pub(crate) struct Catalogue {
    pub(super) outline: Arc<Outline>,
    pub(super) components: Vec<(ComponentType, ShapeRef)>,
    /// The index of each machine's chart, and its states from the root on.
    pub(super) machines: Vec<(u32, Vec<StatePlaces>)>,
    /// For each chart, its index in `machines`.
    pub(super) machine_of_chart: Vec<usize>,
    pub(super) pauses: Vec<PausePlaces>,
}

pub(super) struct StatePlaces {
    pub variables: Vec<(VariableId, Offset, ShapeRef)>,
    pub timers: Vec<Timer>,
}

#[derive(Clone, Copy)]
pub(super) struct Timer {
    pub kind: TimerKind,
    pub slots: Offset,
    /// A `during` has two.
    pub times: [Time; 2],
}

pub(super) struct PausePlaces {
    pub body: BodyId,
    /// Each value's slot in the frame. None if something is borrowed across the pause, as by a `ref`.
    pub held: Option<Vec<(u32, ShapeRef)>>,
    pub awaits: Option<MessageId>,
}

impl Catalogue {
    pub fn new(program: &Program) -> Catalogue {
        let (checked, compiled) = (&program.checked, &program.compiled);
        let declared = |file: FileId, name: &Name| (file_name(program, file), name.clone());
        let mut outline =
            Outline { types: checked.types.all().map(|ty| saved_type(program, ty)).collect(), ..Outline::default() };
        for global in &compiled.globals {
            let (file, name) = declared(checked[global.variable].scope.file, &checked[global.variable].name);
            outline.variables.push(Declared { file, name, holds: saved_variable(program, global.variable) });
        }
        for id in MessageId::all(checked) {
            let (file, name) = declared(checked.message_record(id).location.file, &checked.message_record(id).name);
            outline.messages.push(Declared { file, name, holds: checked[id].ty.index() as TypeIndex });
        }
        let components: Vec<_> = (program.registry.types.iter().filter_map(|it| it.component))
            .filter_map(|component| Some((component, program.fields_of(component.name())?)))
            .collect();
        outline.components = components.iter().map(|(_, fields)| fields.ty.index() as TypeIndex).collect();

        let (mut machines, mut machine_of_chart) = (Vec::new(), Vec::new());
        for id in MachineId::all(checked) {
            machine_of_chart.push(machines.len());
            if !checked[id].is_behaviour {
                let (states, places) = states_of(program, &compiled.charts[id.index()]);
                let (file, name) = declared(checked[checked[id].root].location.file, &checked[checked[id].root].name);
                outline.machines.push(Declared { file, name, holds: states });
                machines.push((id.0, places));
            }
        }
        let mut pauses = Vec::new();
        for of_routine in program.code.pauses.chunk_by(|a, b| a.routine == b.routine) {
            add_pauses(program, of_routine, &mut outline.pauses, &mut pauses);
        }
        Catalogue { outline: Arc::new(outline), components, machines, machine_of_chart, pauses }
    }
}

impl Program {
    /// The fields of a host's object or component, as a struct.
    pub(crate) fn fields_of(&self, type_name: &str) -> Option<ShapeRef> {
        let types = &self.checked.types;
        let TypeKind::Host(host) = types.kind(types.named(type_name)?) else { return None };
        Some(self.shapes.of(types.of_record(types[host].record)))
    }
}

fn file_name(program: &Program, file: FileId) -> Name {
    let stem = program.sources.get(file.0 as usize).and_then(|source| Path::new(&source.name).file_stem());
    stem.unwrap_or_default().to_string_lossy().into()
}

fn saved_type(program: &Program, ty: Type) -> SavedType {
    let (checked, shape) = (&program.checked, program.shapes.of(ty));
    let index = |shape: &ShapeRef| shape.ty.index() as TypeIndex;
    let kind = match &shape.kind {
        ShapeKind::Empty => Kind::Nothing,
        ShapeKind::Bool => Kind::Bool,
        ShapeKind::Int => Kind::Int,
        ShapeKind::Float => Kind::Float,
        ShapeKind::Floats => Kind::Floats(shape.size as u8),
        ShapeKind::Text => Kind::String,
        ShapeKind::Handle => Kind::Handle,
        ShapeKind::Enum(declared) => Kind::Enum(declared.cases.clone()),
        ShapeKind::Record { fields, .. } => {
            Kind::Struct(fields.iter().map(|it| (it.0.clone(), index(&it.2))).collect())
        }
        ShapeKind::Optional(inner) | ShapeKind::Boxed(inner) => Kind::Optional(index(inner)),
        ShapeKind::List(element) => Kind::List(index(element)),
        ShapeKind::Map(key, value) => Kind::Map(index(key), index(value)),
        ShapeKind::Any(_) => Kind::Any,
        ShapeKind::Object(_) | ShapeKind::Weak | ShapeKind::Hidden => Kind::Reference,
    };
    let mut innermost = ty;
    while let TypeKind::List(inner) | TypeKind::Optional(inner) | TypeKind::Map(_, inner) =
        checked.types.kind(innermost)
    {
        innermost = inner;
    }
    let file = match checked.types.kind(innermost) {
        TypeKind::Record(id) => checked.types[id].location.file,
        TypeKind::Enum(id) => checked.types[id].location.file,
        TypeKind::Machine(id) => checked[checked[id].root].location.file,
        _ => FileId::HOST,
    };
    SavedType { name: shape.name.clone(), file: file_name(program, file), kind }
}

fn saved_variable(program: &Program, id: VariableId) -> SavedVariable {
    let variable = &program.checked[id];
    let value = variable.value.filter(|_| variable.kind == VariableRole::Const);
    let constant = value.map(|value| Fingerprint::of_values(&program.checked, &[value]));
    SavedVariable { ty: variable.ty.index() as TypeIndex, constant }
}

fn states_of(program: &Program, chart: &Chart) -> (Vec<SavedState>, Vec<StatePlaces>) {
    let checked = &program.checked;
    let (mut states, mut places) = (Vec::<SavedState>::new(), Vec::new());
    for index in ROOT..chart.states.len() as StateIndex {
        let state = &chart[index];
        let Some(source) = state.source.map(|source| &checked[source]) else { continue };
        let mut path =
            state.parent.checked_sub(ROOT).map(|it| format!("{}.", states[it as usize].path)).unwrap_or_default();
        let namesakes = chart[state.parent].mounts.iter().filter(|&&it| it < index && chart[it].source == state.source);
        path += &match (state.mount, namesakes.count()) {
            (None, _) => source.name.to_string(),
            (Some(_), 0) => format!("use {}", source.name),
            (Some(_), earlier) => format!("use {} {}", source.name, earlier + 1),
        };
        let stored = source.variables.iter().filter(|&&id| checked[id].kind != VariableRole::Wire);
        let place =
            |&id: &VariableId| Some((id, *chart.variables.get(&(index, id))?, program.shapes.of(checked[id].ty)));
        let variables: Vec<_> = stored.filter_map(place).collect();
        let deadline = |kind| move |&(slots, time): &(Offset, Time)| Timer { kind, slots, times: [time; 2] };
        let timed = state.timed.iter().map(|block| {
            let (kind, times) = match block.timing {
                Timing::At(time) => (TimerKind::At, [time; 2]),
                Timing::Every(time) => (TimerKind::Every, [time; 2]),
                Timing::During(from, to) => (TimerKind::During, [from, to]),
            };
            Timer { kind, slots: block.slots, times }
        });
        let timers: Vec<Timer> = (state.deadlines.iter().map(deadline(TimerKind::After)))
            .chain(state.child_deadlines.iter().map(deadline(TimerKind::AnyAfter)))
            .chain(timed)
            .collect();
        let targets = |any| source.transitions.iter().filter(move |it| it.any == any && it.after.is_some());
        let effects = (targets(false).chain(targets(true)).map(|it| Fingerprint::of_name(&checked[it.target].name)))
            .chain(source.timed.iter().map(|it| Fingerprint::of_body(checked, it.body)));
        let saved_timer = |(timer, effect): (&Timer, Fingerprint)| SavedTimer {
            kind: timer.kind,
            time: Fingerprint::of_values(checked, &timer.times.map(|it| it.body)),
            effect,
        };
        states.push(SavedState {
            path,
            variables: variables.iter().map(|it| (checked[it.0].name.clone(), saved_variable(program, it.0))).collect(),
            timers: timers.iter().zip(effects).map(saved_timer).collect(),
        });
        places.push(StatePlaces { variables, timers });
    }
    (states, places)
}

/// Nothing that pauses is inlined, so all of a routine's pauses are in its own body.
fn add_pauses(program: &Program, pauses: &[Pause], saved: &mut Vec<SavedPause>, places: &mut Vec<PausePlaces>) {
    let checked = &program.checked;
    let site = |pause: &Pause| program.compiled.sites[pause.site.0 as usize];
    let body = site(&pauses[0]).body.expect("only a body pauses");
    let (graph, fingerprint) = (&checked[body].graph, Fingerprint::of_body(checked, body));
    let numbers = canonical_order(graph).1;
    let mut earlier: FxHashMap<NodeId, u32> = FxHashMap::default();
    for pause in pauses {
        let node = site(pause).node;
        let meaning = &checked[body].typed.node(node).meaning;
        let mut temporaries = 0;
        let mut name = |origin: Origin, ty: Type| match (origin, meaning) {
            (Origin::Output(output), _) => {
                let name = graph[output.node].outputs[output.index as usize].name.as_ref();
                let name = name.map_or_else(|| output.index.to_string(), |it| it.name.to_string());
                format!("{name}@{}", numbers[output.node.index()])
            }
            (Origin::Loop(node, part), _) => format!("loop {part}@{}", numbers[node.index()]),
            // A task's result is written unchecked, so only a call of the very same function may take it over.
            (_, Meaning::Call(call)) if let (Type::HIDDEN, Callee::Native(id, _)) = (ty, call.callee) => {
                program.registry.schema.functions[id.0 as usize].to_string()
            }
            _ => {
                temporaries += 1;
                format!("value {temporaries}")
            }
        };
        let typed = || pause.held.iter().filter_map(|(local, slot)| Some((local.origin, local.ty?, *slot)));
        let is_whole = pause.held.iter().all(|(local, _)| local.ty.is_some());
        let count = earlier.entry(node).or_default();
        saved.push(SavedPause {
            body: checked.describe(body),
            graph: fingerprint,
            node: (numbers[node.index()], std::mem::replace(count, *count + 1)),
            holds: typed().map(|(origin, ty, _)| (name(origin, ty).into(), ty.index() as TypeIndex)).collect(),
        });
        places.push(PausePlaces {
            body,
            held: is_whole.then(|| typed().map(|(_, ty, slot)| (slot, program.shapes.of(ty))).collect()),
            awaits: if let Meaning::Message(message) = *meaning { Some(message) } else { None },
        });
    }
}
