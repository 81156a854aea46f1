//! What has been going on: the statements that ran, the last value on each pin, and a timeline of events.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use versa_lang::diagnostic::Location;

use super::session::probes_of;
use super::{Inspector, InstanceId};
use crate::value::{Printer, ShapeKind, Slot, list, map};
use crate::world::Engine;
use crate::world::observer::Happening;
use crate::{Event, Program};

/// How many instances have their pins kept, besides the one in focus.
const MOST_WATCHED: usize = 64;
const MOST_MOMENTS: usize = 20_000;

/// What one instance has been doing.
#[derive(Debug, Default)]
pub struct Activity {
    /// Its active states, outermost first, by their paths.
    pub states: Vec<(String, Location)>,
    /// The statements that it has run in this frame, or between frames in the last.
    pub statements: Vec<Location>,
    /// In the order of the text.
    pub pins: Vec<PinValue>,
}

/// The last value that a data link has carried.
#[derive(Debug)]
pub struct PinValue {
    /// The value's text at its use.
    pub location: Location,
    /// As `print` shows it, but a list or map only by its length.
    pub value: String,
    /// Whether it is from this frame.
    pub is_fresh: bool,
}

/// An entry of the timeline.
#[derive(Clone, Debug)]
pub struct Moment {
    /// The frame's number.
    pub frame: u64,
    /// Who did it.
    pub instance: InstanceId,
    /// What happened. States' entries and exits are left out, since the transitions imply them.
    pub event: Event,
    /// The transition or the message.
    pub subject: String,
    /// Where a transition is written, unless the scripts have been edited since.
    pub location: Option<Location>,
    /// The serial of its entry in the history, and its count there.
    position: (u64, u64),
}

#[derive(Default)]
pub(super) struct Recorder {
    marks: FxHashMap<InstanceId, Marks>,
    timeline: VecDeque<Moment>,
}

/// By the indices of the probes, with the frame in which each was last passed.
#[derive(Default)]
struct Marks {
    statements: FxHashMap<u32, u64>,
    pins: FxHashMap<u32, (u64, Seen)>,
}

/// Keeping a reference would make the script copy a list at its next change, so counted values are described at once.
enum Seen {
    Plain(SmallVec<[Slot; 4]>),
    Length(usize),
    Text(String),
}

impl Recorder {
    fn marks(&mut self, engine: &mut Engine, focus: Option<InstanceId>) -> Option<&mut Marks> {
        let instance = engine.registers().machine.into();
        match self.marks.len() < MOST_WATCHED || focus == Some(instance) {
            true => Some(self.marks.entry(instance).or_default()),
            false => self.marks.get_mut(&instance),
        }
    }

    pub fn note_statement(&mut self, engine: &mut Engine, focus: Option<InstanceId>, index: usize) {
        self.marks(engine, focus).map(|marks| marks.statements.insert(index as u32, engine.frame_and_step().0));
    }

    /// # Safety
    /// `value` must point to a valid value of the pin's type.
    pub unsafe fn note_pin(
        &mut self,
        engine: &mut Engine,
        focus: Option<InstanceId>,
        index: usize,
        value: *const Slot,
    ) {
        let Some(marks) = self.marks(engine, focus) else { return };
        let shape = engine.program().shapes.of(probes_of(engine).pins[index].ty);
        // SAFETY: as the caller promises; each kind is read by its own layout.
        let seen = unsafe {
            match shape.kind {
                _ if !shape.is_counted() => Seen::Plain(std::slice::from_raw_parts(value, shape.size).into()),
                ShapeKind::List(_) => Seen::Length(list::length(*value)),
                ShapeKind::Map(..) => Seen::Length(map::at(*value).map_or(0, |map| map.len())),
                _ => {
                    let mut out = String::new();
                    let shown = Printer { out: &mut out, fuel: &mut 64, decimals: None }.quoted(value, &shape);
                    Seen::Text(if shown.is_ok() { out } else { out + "…" })
                }
            }
        };
        marks.pins.insert(index as u32, (engine.frame_and_step().0, seen));
    }

    pub fn note_moment(&mut self, engine: &Engine, happening: &Happening, position: (u64, u64)) {
        let &Happening { machine, event, subject, place } = happening;
        if !matches!(event, Event::Enter | Event::Exit) {
            self.timeline.drain(..self.timeline.len().saturating_sub(MOST_MOMENTS - 1));
            let (frame, location) = (engine.frame_and_step().0, place.map(|it| it.0.clone()));
            self.timeline.push_back(Moment {
                frame,
                instance: machine.into(),
                event,
                subject: subject.into(),
                location,
                position,
            });
        }
    }

    pub fn forget_after(&mut self, position: (u64, u64)) {
        while self.timeline.pop_back_if(|moment| moment.position > position).is_some() {}
    }

    pub fn forget_marks(&mut self) {
        self.marks.clear();
    }

    pub fn forget_the_dead(&mut self, engine: &Engine) {
        self.marks.retain(|&instance, _| engine.find_instance(instance).is_some());
    }

    pub fn follow_reload(&mut self, old: &Program, new: &Program) {
        self.forget_marks();
        self.timeline.retain_mut(|moment| {
            moment.location = None;
            moment.instance.in_other(old, new).map(|instance| moment.instance = instance).is_some()
        });
    }
}

impl Inspector<'_> {
    /// Pins are kept for the instance in focus, and for the first 64 others that run.
    pub fn activity(&self, instance: InstanceId) -> Activity {
        let (program, probes) = (self.engine.program(), probes_of(self.engine));
        let (checked, now, mut activity) = (&program.checked, self.frame(), Activity::default());
        if let Some(machine) = self.engine.find_instance(instance).filter(|machine| !machine.is_main()) {
            let chart = machine.chart();
            let state = |it| Some((program.state_path(chart, it, true), checked[chart[it].source?].location.clone()));
            activity.states = machine.active_states().into_iter().filter_map(state).collect();
        }
        let Some(marks) = self.session.recorder.marks.get(&instance) else { return activity };
        let fresh = marks.statements.iter().filter(|it| *it.1 == now).map(|it| &probes.statements[*it.0 as usize]);
        activity.statements = fresh.map(|it| checked.locate(it.body, it.node, None)).collect();
        activity.statements.sort_by_key(|it| (it.file, it.span));
        activity.statements.dedup_by_key(|it| (it.file, it.span));
        for (pin, index) in probes.pins.iter().zip(0..) {
            let shape = program.shapes.of(pin.ty);
            // SAFETY: a constant is in the world's block, and plain slots are a copy of a value of the pin's type.
            let (frame, value) = unsafe {
                match (pin.constant, marks.pins.get(&index)) {
                    (Some(offset), _) => {
                        let Some(&frame) = marks.statements.get(&pin.statement) else { continue };
                        (frame, shape.excerpt(self.engine.constants().add(offset as usize)))
                    }
                    (_, Some((frame, Seen::Plain(slots)))) => (*frame, shape.excerpt(slots.as_ptr())),
                    (_, Some((frame, Seen::Length(1)))) => (*frame, "1 item".into()),
                    (_, Some((frame, Seen::Length(length)))) => (*frame, format!("{length} items")),
                    (_, Some((frame, Seen::Text(text)))) => (*frame, text.clone()),
                    _ => continue,
                }
            };
            let location = checked.locate(pin.body, pin.node, Some(pin.input as usize));
            activity.pins.push(PinValue { location, value, is_fresh: frame == now });
        }
        activity.pins.sort_by_key(|it| (it.location.file, it.location.span, !it.is_fresh));
        activity.pins.dedup_by_key(|it| (it.location.file, it.location.span));
        activity
    }

    /// The last 20,000 transitions, messages, spawns and destructions, oldest first.
    pub fn timeline(&self) -> impl DoubleEndedIterator<Item = &Moment> {
        self.session.recorder.timeline.iter()
    }
}
