//! Hears the probes, and decides where the world stops.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use smallvec::SmallVec;
use versa_lang::check::BodyId;
use versa_lang::diagnostic::Location;
use versa_lang::graph::NodeKind;

use super::activity::Recorder;
use super::breakpoints::Breakpoints;
use super::evaluate::Expressions;
use super::history::{History, Journey};
use super::stack::{Footprint, Point};
use super::variables::Holder;
use super::{Command, Frontend, Inspector, InstanceId, Stop};
use crate::compile::probes::{Probes, Statement};
use crate::value::Slot;
use crate::world::host::Silent;
use crate::world::observer::{Happening, Observer};
use crate::world::{Engine, Instance};
use crate::{Event, Fault, Host, Program, World};

/// How many points of one frame pass between two looks at what the frontend wants.
const POINTS_BETWEEN_POLLS: u64 = 1 << 16;

pub(super) struct Session {
    pub program: Arc<Program>,
    /// Away while it is being called.
    frontend: Option<Box<dyn Frontend>>,
    pub mode: Mode,
    pub stop: Option<Stop>,
    pub breakpoints: Breakpoints,
    pub stops_on_faults: bool,
    /// The instance that was last stopped in or chosen, and whether breakpoints hold for it alone.
    pub focus: Option<InstanceId>,
    pub is_focus_chosen: bool,
    /// How many points this frame has passed. A replay finds its place by this.
    pub count: u64,
    /// The count at the last fault that had a call stack.
    faulted_at: Option<u64>,
    pub trail: Vec<Footprint>,
    pub recorder: Recorder,
    /// What the references of this stop's variables stand for. These may hold the expressions' types, so they go first.
    pub parts: Vec<Holder>,
    pub expressions: Expressions,
    pub history: History,
    pub journey: Option<Journey>,
    /// The world's host, while a replay keeps quiet.
    muted: Option<Box<dyn Host>>,
    pub host_traces: bool,
    /// The frontend's, kept until the engine is out of its way.
    pub panic: Option<Box<dyn Any + Send>>,
}

pub(super) enum Mode {
    Running,
    /// It stops for this reason at the frame's end.
    ToFrameEnd(Stop),
    Stepping(Step),
    /// The rest of the frame is of no use, so each machine faults at its next statement.
    Abandoning,
    /// A replay that notes the last point before `limit` at which the step would end, or else a breakpoint hold.
    Searching {
        limit: u64,
        step: Option<Step>,
        found: Option<(u64, Stop)>,
    },
    /// A replay that stops at the first statement or other point from this count on.
    Replaying(u64, Stop),
    Detached,
}

/// Which statements and transitions end a step.
#[derive(Clone)]
pub(super) struct Step {
    /// Those that were on the stack. With none, any will do.
    instances: SmallVec<[InstanceId; 2]>,
    /// The highest frame of a function that will do. A handler's always does.
    highest: usize,
    /// A body that won't do, and the only ones that will.
    left: Option<BodyId>,
    only: Option<Vec<BodyId>>,
}

impl Step {
    fn ends_at(&self, point: &Point, engine: &Engine) -> bool {
        let is_followed = self.instances.is_empty() || self.instances.contains(&point.machine().into());
        match *point {
            Point::Statement { index, frame, .. } => {
                let Statement { body, is_called, .. } = probes_of(engine).statements[index];
                is_followed
                    && (!is_called || engine.height(frame) <= self.highest)
                    && self.left != Some(body)
                    && self.only.as_ref().is_none_or(|only| only.contains(&body))
            }
            Point::Chart { event, .. } => is_followed && event == Event::Transition,
            _ => false,
        }
    }
}

impl Session {
    pub fn new(program: Arc<Program>, frontend: Box<dyn Frontend>, host_traces: bool) -> Session {
        Session {
            program,
            frontend: Some(frontend),
            mode: Mode::Running,
            stop: None,
            breakpoints: Breakpoints::default(),
            stops_on_faults: true,
            focus: None,
            is_focus_chosen: false,
            count: 0,
            faulted_at: None,
            trail: Vec::new(),
            recorder: Recorder::default(),
            parts: Vec::new(),
            expressions: Expressions::default(),
            history: History::default(),
            journey: None,
            muted: None,
            host_traces,
            panic: None,
        }
    }

    pub fn say(&mut self, line: &str) {
        self.frontend.iter_mut().for_each(|frontend| frontend.output(line));
    }

    pub fn start_run(&mut self) {
        (self.count, self.faulted_at) = (0, None);
        self.trail.clear();
    }

    pub fn mute(&mut self, engine: &mut Engine) {
        self.muted.get_or_insert_with(|| std::mem::replace(&mut engine.host, Box::new(Silent)));
    }

    pub fn unmute(&mut self, engine: &mut Engine) {
        self.muted.take().into_iter().for_each(|host| engine.host = host);
    }

    /// Finds everything anew in a program that the world has been reloaded with.
    pub fn follow_reload(&mut self, world: &mut World) {
        if Arc::ptr_eq(world.program(), &self.program) {
            return;
        }
        world.enter(|_| self.parts.clear());
        if world.engine().observer.is_none() {
            self.say("the game has replaced the world that was being debugged");
            (self.mode, self.stop) = (Mode::Detached, None);
            return;
        }
        let old = std::mem::replace(&mut self.program, world.program().clone());
        self.focus = self.focus.and_then(|focus| focus.in_other(&old, &self.program));
        self.recorder.follow_reload(&old, &self.program);
        self.expressions = Expressions::default();
        self.breakpoints.bind(&self.program);
        if let Mode::Stepping(_) = self.mode {
            self.mode = Mode::ToFrameEnd(Stop::Frame);
        }
    }

    /// `lend` runs its second argument with the game's state lent.
    pub fn serve_between_frames(
        &mut self,
        world: &mut World,
        lend: impl FnOnce(&mut World, &mut dyn FnMut(&mut World)),
    ) {
        if matches!(self.mode, Mode::Detached) {
            return;
        }
        lend(world, &mut |world| {
            self.frontend.iter_mut().for_each(|frontend| frontend.between_frames(world));
            self.follow_reload(world);
            if !matches!(self.mode, Mode::Detached) {
                world.enter(|engine| self.serve(engine, None));
            }
        });
    }

    /// A panic must not unwind through the engine.
    fn ask<R>(
        &mut self,
        engine: &mut Engine,
        point: Option<&Point>,
        ask: impl FnOnce(&mut dyn Frontend, &mut Inspector) -> R,
    ) -> Option<R> {
        let mut frontend = self.frontend.take()?;
        let inspector = &mut Inspector { engine, session: self, point };
        let answer = catch_unwind(AssertUnwindSafe(|| ask(&mut *frontend, inspector)));
        self.frontend = Some(frontend);
        answer.map_err(|panic| (self.panic, self.stop, self.mode) = (Some(panic), None, Mode::Detached)).ok()
    }

    fn serve(&mut self, engine: &mut Engine, point: Option<&Point>) {
        if let Some(Some(command)) = self.ask(engine, point, |frontend, inspector| frontend.serve(inspector)) {
            self.obey(engine, point, command);
        }
    }

    /// Inside a frame, this returns when the frontend has said how to go on.
    pub fn halt(&mut self, engine: &mut Engine, point: Option<&Point>, stop: Stop) {
        self.unmute(engine);
        (self.stop, self.mode) = (Some(stop), Mode::Running);
        self.focus = point.map(|point| point.machine().into()).filter(|_| !self.is_focus_chosen).or(self.focus);
        self.ask(engine, point, |frontend, inspector| frontend.stopped(inspector));
        while self.stop.is_some() && point.is_some() {
            self.serve(engine, point);
        }
    }

    fn obey(&mut self, engine: &mut Engine, point: Option<&Point>, command: Command) {
        let inspector = &mut Inspector { engine, session: self, point };
        let (step, can_go_back) = (inspector.step_for(command), inspector.can_go_back());
        match command {
            Command::Pause if self.stop.is_some() => return,
            Command::Pause => return self.halt(engine, point, Stop::Pause),
            Command::StepBack(_) | Command::StepBackFrame | Command::ReverseContinue | Command::GoTo(_) => {
                if !can_go_back {
                    let why = self.history.obstacle.clone().unwrap_or("no frame has been recorded here".into());
                    self.say(&format!("can't go back: {why}"));
                    self.stop = Some(if point.is_some() { Stop::Step } else { Stop::Frame });
                    self.ask(engine, point, |frontend, inspector| frontend.stopped(inspector));
                    return;
                }
                self.journey = Some(Journey { command, step, from: point.map(|_| self.count) });
                self.mute(engine);
                self.mode = Mode::Abandoning;
            }
            _ => {
                if point.is_some() && self.history.is_recording {
                    self.history.forget_future(true);
                    self.recorder.forget_after((self.history.serial(), self.count));
                }
                self.mode = match (command, step) {
                    (Command::Detach, _) => Mode::Detached,
                    (Command::StepFrame, _) => Mode::ToFrameEnd(Stop::Frame),
                    (_, Some(step)) => Mode::Stepping(step),
                    _ => Mode::Running,
                };
            }
        }
        self.stop = None;
        self.parts.clear();
    }

    fn is_listening(&self, engine: &Engine) -> bool {
        self.stop.is_none() && !matches!(self.mode, Mode::Detached) && std::ptr::eq(engine.program(), &*self.program)
    }

    fn is_live(&self) -> bool {
        self.muted.is_none()
    }

    fn pass(&mut self, engine: &mut Engine, point: &Point) {
        self.count += 1;
        let fault = match point {
            Point::Fault { stop, .. } | Point::Failure { stop, .. } => self.stops_on_faults.then(|| stop.clone()),
            _ => None,
        };
        let stop = match &self.mode {
            Mode::Abandoning | Mode::Detached => None,
            Mode::Replaying(count, stop) => {
                let is_shown = !matches!(point, Point::Chart { event: Event::Enter | Event::Exit, .. });
                (self.count == *count || self.count > *count && is_shown).then(|| stop.clone())
            }
            &Mode::Searching { limit, .. } if self.count >= limit => None,
            Mode::Searching { step, .. } => {
                let stop = match step {
                    Some(step) => step.ends_at(point, engine).then_some(Stop::Step),
                    None => fault
                        .or_else(|| Inspector { engine, session: self, point: Some(point) }.meet_breakpoints(false)),
                };
                if let (Some(stop), Mode::Searching { found, .. }) = (stop, &mut self.mode) {
                    *found = Some((self.count, stop));
                }
                None
            }
            mode => {
                let ends_step = matches!(mode, Mode::Stepping(step) if step.ends_at(point, engine));
                let breakpoint = Inspector { engine, session: self, point: Some(point) }.meet_breakpoints(true);
                fault.or(breakpoint).or(ends_step.then_some(Stop::Step))
            }
        };
        match stop {
            Some(stop) => self.halt(engine, Some(point), stop),
            None if self.count.is_multiple_of(POINTS_BETWEEN_POLLS) && self.is_live() => {
                self.serve(engine, Some(point))
            }
            None => {}
        }
    }

    fn is_abandoning(&self) -> bool {
        matches!(self.mode, Mode::Abandoning)
            || matches!(self.mode, Mode::Searching { limit, .. } if self.count >= limit)
    }
}

pub(super) fn probes_of<'p>(engine: &Engine) -> &'p Probes {
    engine.program().compiled.probes.as_ref().expect("only a program with probes is observed")
}

impl Inspector<'_> {
    fn step_for(&mut self, command: Command) -> Option<Step> {
        let (Command::StepIn(instance)
        | Command::StepOver(instance)
        | Command::StepOut(instance)
        | Command::StepBack(instance)) = command
        else {
            return None;
        };
        let mut step =
            Step { instances: [instance].into_iter().collect(), highest: usize::MAX, left: None, only: None };
        if command == Command::StepIn(InstanceId::MAIN) {
            step.instances.clear();
        }
        let Some(point) = self.point.filter(|point| instance == point.machine().into()) else { return Some(step) };
        let (statements, running) = (&probes_of(self.engine).statements, self.running_frames());
        step.instances.extend(running.iter().filter_map(|it| it.machine).map(InstanceId::from));
        step.instances.dedup();
        let bodies = || running.iter().filter_map(|it| it.body);
        let frame = running.first().map_or(0, |it| self.engine.height(it.frame));
        let statement = if let Point::Statement { index, .. } = *point { Some(&statements[index]) } else { None };
        match command {
            Command::StepIn(_) => step.instances.clear(),
            Command::StepOut(_) => {
                step.highest = frame.saturating_sub(1);
                step.left = statement.filter(|it| !it.is_called).map(|it| it.body);
            }
            _ => {
                step.highest = frame;
                // Other handlers run while this one waits.
                let waits = matches!(command, Command::StepOver(_)) && statement.is_some_and(|it| it.pauses);
                step.only = waits.then(|| bodies().collect());
            }
        }
        Some(step)
    }
}

/// While the session is borrowed, what runs is the debugger's own doing, and is passed over.
impl Observer for RefCell<Session> {
    fn statement(&self, engine: &mut Engine, index: usize, frame: *const Slot) -> Result<(), Fault> {
        let Some(mut session) = self.try_borrow_mut().ok().filter(|it| it.is_listening(engine)) else { return Ok(()) };
        let (statement, machine) = (&probes_of(engine).statements[index], engine.registers().machine);
        Footprint::leave(&mut session.trail, engine, index, frame);
        let body = &engine.program().checked[statement.body];
        let node = &body.graph[statement.node];
        if !matches!(node.kind, NodeKind::Entry) && engine.program().is_written(body.scope.file, node.span) {
            session.pass(engine, &Point::Statement { index, frame, machine });
        }
        let session = &mut *session;
        session.recorder.note_statement(engine, session.focus, index);
        if session.is_abandoning() { Err(Fault::host("the debugger has left this frame")) } else { Ok(()) }
    }

    unsafe fn pin(&self, engine: &mut Engine, index: usize, value: *const Slot) {
        if let Some(session) = self.try_borrow_mut().ok().as_deref_mut().filter(|it| it.is_listening(engine)) {
            // SAFETY: as the caller promises.
            unsafe { session.recorder.note_pin(engine, session.focus, index, value) };
        }
    }

    fn happening(&self, engine: &mut Engine, happening: Happening) -> bool {
        let Ok(mut session) = self.try_borrow_mut() else { return false };
        if session.is_listening(engine) {
            if session.is_live() {
                let position = (session.history.serial(), session.count + 1);
                session.recorder.note_moment(engine, &happening, position);
            }
            if let Happening { machine, event, subject, place: Some((location, state)) } = happening {
                session.pass(engine, &Point::Chart { machine, event, subject, location, state });
            }
        }
        session.host_traces
    }

    fn faulting(&self, engine: &mut Engine) {
        let Some(mut session) = self.try_borrow_mut().ok().filter(|it| it.is_listening(engine)) else { return };
        let (program, registers) = (engine.program(), engine.registers());
        let (instruction, frame, machine) = (registers.instruction, registers.stopped_frame, registers.machine);
        let is_in_script = || program.compiled.sites[program.code.origin(instruction).0.0 as usize].body.is_some();
        if let Some(fault) = registers.fault.as_ref().filter(|_| !instruction.is_null() && is_in_script()) {
            let stop = Stop::at(fault);
            // The registers name the machine of the last call out of the code, which may have been a callee's.
            let own = Footprint::find(&session.trail, frame).and_then(|it| engine.find_instance(it.instance));
            session.pass(engine, &Point::Fault { instruction, frame, machine: own.unwrap_or(machine), stop });
            session.faulted_at = Some(session.count);
        }
    }

    fn failing(&self, engine: &mut Engine, machine: Instance, fault: &Fault, location: &Location) {
        let Some(mut session) = self.try_borrow_mut().ok().filter(|it| it.is_listening(engine)) else { return };
        if session.faulted_at.take() != Some(session.count) {
            session.pass(engine, &Point::Failure { machine, location, stop: Stop::at(fault) });
        }
    }
}
