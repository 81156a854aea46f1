//! Instances, and what each is in the middle of: its running calls, its waiting handlers and its states.

use versa_lang::check::{BodyId, Scope};
use versa_lang::diagnostic::Location;
use versa_lang::source::{FileId, Span};

use super::session::probes_of;
use super::{Inspector, Stop};
use crate::compile::chart::{ROOT, StateIndex};
use crate::compile::ir::Space;
use crate::compile::probes::KeptLocal;
use crate::interpreter::Instruction;
use crate::value::Slot;
use crate::world::{Engine, Instance};
use crate::{Event, Handle, Program};

/// One machine on one entity, or `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId {
    entity: Handle,
    chart: u32,
}

/// A place in an instance's call stack, counted from the innermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallId(pub InstanceId, pub usize);

/// An entry of a call stack.
#[derive(Clone, Debug)]
pub struct Call {
    /// For its variables, and for evaluating in it.
    pub id: CallId,
    /// Such as `fn heal`, `Guard.Alert: on enter (waiting)` or `state Guard.Patrol`.
    pub name: String,
    /// Where it has got to.
    pub location: Location,
}

/// Somewhere inside a frame at which the world can stop.
pub(super) enum Point<'a> {
    Statement {
        index: usize,
        frame: *const Slot,
        machine: Instance,
    },
    /// A state is entered or exited, or a transition fires. `state` is the innermost whose variables are set.
    Chart {
        machine: Instance,
        event: Event,
        subject: &'a str,
        location: &'a Location,
        state: StateIndex,
    },
    Fault {
        instruction: *const Instruction,
        frame: *const Slot,
        machine: Instance,
        stop: Stop,
    },
    /// A fault that is in no script's code.
    Failure {
        machine: Instance,
        location: &'a Location,
        stop: Stop,
    },
}

/// The last statement that began in a frame. Frames that have ended leave theirs too, so no pointer in it is followed.
pub(super) struct Footprint {
    frame: *const Slot,
    /// Where its run began, and where one on top of it would.
    base: *const Slot,
    top: *const Slot,
    statement: usize,
    pub instance: InstanceId,
}

/// A [`Call`] as it lies in memory. It holds only until the world goes on.
pub(super) struct Frame {
    pub name: String,
    pub location: Location,
    pub machine: Option<Instance>,
    pub body: Option<BodyId>,
    pub scope: Scope,
    /// The innermost state of `machine` whose variables it sees.
    pub state: Option<StateIndex>,
    pub frame: *const Slot,
    pub locals: Vec<Local>,
}

pub(super) struct Local {
    pub kept: &'static KeptLocal,
    pub at: *mut Slot,
    pub is_changeable: bool,
}

impl InstanceId {
    /// What `main`, tests and the host's calls run as.
    pub const MAIN: InstanceId = InstanceId { entity: Handle(0), chart: u32::MAX };

    /// The machine's entity.
    pub fn entity(self) -> Option<Handle> {
        (self != InstanceId::MAIN).then_some(self.entity)
    }

    pub(super) fn label(self, program: &Program) -> String {
        let chart = program.compiled.charts.get(self.chart as usize);
        chart.map_or("main".into(), |chart| format!("{}#{}", chart.name, self.entity))
    }

    /// The same instance after a reload.
    pub(super) fn in_other(self, old: &Program, new: &Program) -> Option<InstanceId> {
        let Some(name) = old.compiled.charts.get(self.chart as usize).map(|it| &it.name) else { return Some(self) };
        let chart = new.compiled.charts.iter().position(|chart| chart.name == *name)?;
        Some(InstanceId { chart: chart as u32, ..self })
    }
}

impl From<Instance> for InstanceId {
    fn from(machine: Instance) -> InstanceId {
        InstanceId { entity: machine.handle, chart: machine.chart().machine.map_or(u32::MAX, |id| id.0) }
    }
}

impl Program {
    /// A tool may add declarations of its own, whose spans lie past the end of the text.
    pub(super) fn is_written(&self, file: FileId, span: Span) -> bool {
        let text = self.sources.get(file.0 as usize).and_then(|source| source.text.as_ref());
        text.is_none_or(|text| span.start as usize <= text.len())
    }
}

impl Engine {
    pub(super) fn find_instance(&self, id: InstanceId) -> Option<Instance> {
        if id == InstanceId::MAIN { Some(self.main) } else { self.entities.get(id.entity)?.machine(id.chart) }
    }
}

impl Point<'_> {
    pub fn machine(&self) -> Instance {
        let (Point::Statement { machine, .. }
        | Point::Chart { machine, .. }
        | Point::Fault { machine, .. }
        | Point::Failure { machine, .. }) = *self;
        machine
    }
}

impl Footprint {
    pub fn leave(trail: &mut Vec<Footprint>, engine: &mut Engine, statement: usize, frame: *const Slot) {
        while trail.pop_if(|last| last.frame >= frame).is_some() {}
        let (base, registers) = (engine.nested_base, engine.registers());
        trail.push(Footprint { frame, base, top: registers.top, statement, instance: registers.machine.into() });
    }

    pub fn find(trail: &[Footprint], frame: *const Slot) -> Option<&Footprint> {
        trail.binary_search_by_key(&frame, |it| it.frame).ok().map(|index| &trail[index])
    }
}

/// How a frame stands, which decides what may be done with its locals.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// Between two statements.
    Clean,
    /// Inside one, whose temporaries may borrow from the locals.
    Inside(*const Instruction),
    /// In a copy, where a `ref` leads nowhere.
    Waiting(*const Instruction),
}

impl Inspector<'_> {
    pub(super) fn frames(&mut self, id: InstanceId) -> Vec<Frame> {
        let Some(mut machine) = self.engine.find_instance(id) else { return Vec::new() };
        let mut frames = if self.stopped_in() == Some(id) { self.running_frames() } else { Vec::new() };
        if frames.is_empty() && !machine.is_main() {
            let active = machine.active_states();
            let is_leaf = |state: &&StateIndex| {
                active.iter().all(|&it| machine.chart()[it].parent != **state || machine.chart()[it].mount.is_some())
            };
            frames.extend(active.iter().filter(is_leaf).map(|&state| self.state_frame(machine, state)));
        }
        let owner = machine;
        for waiter in machine.pending_if_any().into_iter().flat_map(|pending| &pending.waiters) {
            let calls =
                waiter.frames().filter_map(|(at, frame)| self.frame_at(at, frame, Some(owner), Standing::Waiting(at)));
            frames.extend(calls.map(|frame| Frame { name: frame.name + " (waiting)", ..frame }));
        }
        frames
    }

    /// The calls that are under way, innermost first.
    pub(super) fn running_frames(&mut self) -> Vec<Frame> {
        let (program, probes) = (self.engine.program(), probes_of(self.engine));
        let (first, mut frame, mut is_called) = match self.point {
            None => return Vec::new(),
            Some(&Point::Statement { index, frame, machine }) => {
                let statement = &probes.statements[index];
                let mut first = self.body_frame(statement.body, statement.node, Some(index), Some(machine));
                (first.frame, first.locals) = (frame, self.locals(index, frame, Standing::Clean));
                (Some(first), frame, statement.is_called)
            }
            Some(&Point::Fault { instruction, frame, machine, .. }) => {
                let first = self.frame_at(instruction, frame, Some(machine), Standing::Inside(instruction));
                (first, frame, probes.called.contains(&program.code.origin(instruction).1))
            }
            Some(&Point::Chart { machine, event, subject, location, state }) => {
                let name = format!("{} {subject}", event.name());
                (
                    Some(Frame { name, location: location.clone(), ..self.state_frame(machine, state) }),
                    std::ptr::null(),
                    false,
                )
            }
            Some(&Point::Failure { machine, location, .. }) => {
                let state = if machine.is_main() { 0 } else { ROOT };
                (
                    Some(Frame { location: location.clone(), ..self.state_frame(machine, state) }),
                    std::ptr::null(),
                    false,
                )
            }
        };
        let mut machine = self.point.map(Point::machine);
        let mut frames: Vec<Frame> = first.into_iter().collect();
        while is_called {
            // SAFETY: the frame is a called routine's.
            let (call, outer) = unsafe { crate::interpreter::caller(frame) };
            let (site, routine) = program.code.origin(call);
            if probes.statement_at(site).is_none_or(|index| probes.statements[index].visits) {
                let own = Footprint::find(&self.session.trail, outer);
                machine = own.and_then(|it| self.engine.find_instance(it.instance)).or(machine);
            }
            frames.extend(self.frame_at(call, outer, machine, Standing::Inside(call)));
            (frame, is_called) = (outer, probes.called.contains(&routine));
        }
        // A `spawn` starts a run of its own, on top of the statement that it is in.
        let mut base = self.engine.nested_base.cast_const();
        for footprint in self.session.trail.iter().rev() {
            if footprint.top == base {
                let (statement, machine) =
                    (&probes.statements[footprint.statement], self.engine.find_instance(footprint.instance));
                frames.push(self.body_frame(statement.body, statement.node, Some(footprint.statement), machine));
                base = footprint.base;
            }
        }
        frames.retain(|frame| program.is_written(frame.location.file, frame.location.span));
        frames
    }

    /// State zero stands for the file around the machine.
    pub(super) fn state_frame(&self, machine: Instance, state: StateIndex) -> Frame {
        let (program, chart) = (self.engine.program(), machine.chart());
        let source = chart.states.get(state as usize).and_then(|state| state.source);
        let location = source.map(|source| program.checked[source].location.clone()).unwrap_or_default();
        Frame {
            name: source.map(|_| format!("state {}", program.state_path(chart, state, true))).unwrap_or_default(),
            scope: Scope { file: location.file, state: source },
            location,
            machine: Some(machine),
            body: None,
            state: source.and(Some(state)),
            frame: std::ptr::null(),
            locals: Vec::new(),
        }
    }

    fn body_frame(
        &self,
        body: BodyId,
        node: versa_lang::graph::NodeId,
        statement: Option<usize>,
        machine: Option<Instance>,
    ) -> Frame {
        let checked = &self.engine.program().checked;
        let written_in = statement.and_then(|index| probes_of(self.engine).statements[index].state);
        let state = written_in.filter(|it| machine.is_some_and(|machine| InstanceId::from(machine).chart == it.0));
        Frame {
            name: checked.describe(body),
            location: checked.locate(body, node, None),
            machine,
            body: Some(body),
            scope: Scope { state: state.and(checked[body].scope.state), ..checked[body].scope },
            state: state.map(|it| it.1),
            frame: std::ptr::null(),
            locals: Vec::new(),
        }
    }

    /// None in a routine that only runs other bodies.
    fn frame_at(
        &self,
        at: *const Instruction,
        frame: *const Slot,
        machine: Option<Instance>,
        standing: Standing,
    ) -> Option<Frame> {
        let program = self.engine.program();
        let site = program.code.origin(at).0;
        let (statement, site) = (probes_of(self.engine).statement_at(site), program.compiled.sites[site.0 as usize]);
        let locals = statement.map(|index| self.locals(index, frame, standing)).unwrap_or_default();
        Some(Frame { frame, locals, ..self.body_frame(site.body?, site.node, statement, machine) })
    }

    fn locals(&self, statement: usize, frame: *const Slot, standing: Standing) -> Vec<Local> {
        let program = self.engine.program();
        let local = |kept: &'static KeptLocal| {
            if let Standing::Inside(at) | Standing::Waiting(at) = standing {
                kept.owner.is_none_or(|slot| program.code.owns(at, slot)).then_some(())?;
            }
            let start = match kept.place.space {
                Space::Local(_) => frame.wrapping_add(kept.slot as usize),
                Space::Pointer(_) if matches!(standing, Standing::Waiting(_)) => return None,
                // SAFETY: it is a `ref` parameter, which is alive.
                Space::Pointer(_) => unsafe { *frame.add(kept.slot as usize) as *const Slot },
                _ => self.engine.constants(),
            };
            let is_safe = standing == Standing::Clean || !program.shapes.of(kept.ty).is_counted();
            let at = start.wrapping_add(kept.place.offset as usize).cast_mut();
            Some(Local { kept, at, is_changeable: kept.is_changeable && is_safe })
        };
        probes_of(self.engine).statements[statement].locals.iter().filter_map(local).collect()
    }
}
