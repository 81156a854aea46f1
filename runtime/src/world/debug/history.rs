//! Going back in time: a ring of snapshots, one from before each frame, and replays from them.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

use super::session::{Mode, Session, Step};
use super::{Command, Stop};
use crate::{Snapshot, World};

/// How much of the past a debugger keeps. The oldest frames go when either limit is passed.
#[derive(Clone, Copy, Debug)]
pub struct HistoryLimits {
    /// For the snapshots. Of a game's state only its `size_of` is counted.
    pub bytes: usize,
    /// Zero keeps no history, and takes no snapshots.
    pub frames: usize,
}

impl Default for HistoryLimits {
    fn default() -> HistoryLimits {
        HistoryLimits { bytes: 64 << 20, frames: 3600 }
    }
}

#[derive(Default)]
pub(super) struct History {
    limits: HistoryLimits,
    entries: VecDeque<Entry>,
    /// How many entries have been dropped from the front.
    forgotten: u64,
    pub bytes: usize,
    /// The entry whose frame is running, or is the next to. At the present it is past the end.
    cursor: usize,
    /// Whether what is running is the cursor's frame.
    pub is_recording: bool,
    /// Why the last frame has no entry.
    pub obstacle: Option<String>,
}

struct Entry {
    snapshot: Snapshot,
    state: Box<dyn Any>,
    /// The last frame before it.
    frame: u64,
    faults: usize,
    bytes: usize,
    next: Next,
}

/// What ran from an entry.
#[derive(Clone, Copy, PartialEq)]
enum Next {
    StartUp,
    Frame(f64),
    /// It is the present, kept so that one can come back.
    Nothing,
}

/// A command that goes to another time, and the count of the point that it was given at.
pub(super) struct Journey {
    pub command: Command,
    pub step: Option<Step>,
    pub from: Option<u64>,
}

impl History {
    /// A number for the cursor's entry that outlasts those before it.
    pub fn serial(&self) -> u64 {
        self.forgotten + self.cursor as u64
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The frames at whose ends the world can be put.
    pub fn frames(&self, now: u64) -> RangeInclusive<u64> {
        let last = self.entries.back().filter(|_| self.cursor < self.entries.len()).map_or(now, |it| it.frame);
        self.entries.front().map_or(now, |entry| entry.frame)..=last
    }

    pub fn limit(&mut self, limits: HistoryLimits) {
        self.limits = limits;
        self.keep_within(limits.bytes, limits.frames);
    }

    fn keep_within(&mut self, bytes: usize, entries: usize) {
        while !self.is_empty() && (self.bytes > bytes || self.entries.len() > entries) {
            self.forget_oldest();
        }
    }

    pub fn forget_future(&mut self, keeps_current: bool) {
        let kept = (self.cursor + usize::from(keeps_current)).min(self.entries.len());
        self.bytes -= self.entries.drain(kept..).map(|entry| entry.bytes).sum::<usize>();
    }

    fn forget_oldest(&mut self) {
        self.bytes -= self.entries.pop_front().map_or(0, |entry| entry.bytes);
        (self.forgotten, self.cursor) = (self.forgotten + 1, self.cursor.saturating_sub(1));
    }

    /// Adds the cursor's entry. A gap would make the older ones mislead, so they go if it can't be had, and
    /// when the world starts afresh.
    fn record(&mut self, entry: Result<Entry, String>) {
        self.forget_future(false);
        let too_large = || "one snapshot of this world is larger than the limit on the history".to_owned();
        let entry = entry.and_then(|it| if it.bytes > self.limits.bytes { Err(too_large()) } else { Ok(it) });
        match &entry {
            Ok(entry) if entry.next != Next::StartUp => {
                self.keep_within(self.limits.bytes - entry.bytes, self.limits.frames - 1)
            }
            _ => self.keep_within(0, 0),
        }
        self.obstacle = entry.as_ref().err().cloned();
        self.bytes += entry.as_ref().map_or(0, |entry| entry.bytes);
        self.entries.extend(entry);
    }
}

/// All that one call of [`Debugger::run`](super::Debugger::run) works with. No borrow of the session lasts across
/// `work`, whose probes need it.
pub(super) struct Game<'a, S> {
    pub session: &'a RefCell<Session>,
    pub world: &'a mut World,
    pub state: &'a mut S,
    pub work: &'a mut dyn FnMut(&mut World, &mut S, Option<f64>),
}

fn is_lent(world: &World) -> bool {
    world.engine().storage.lent.is_lent.get()
}

fn lend<S: Any, R>(world: &mut World, state: &mut S, work: impl FnOnce(&mut World) -> R) -> R {
    if is_lent(world) { work(world) } else { world.lend(state, work) }
}

impl<S: Any + Clone> Game<'_, S> {
    pub fn serve(&mut self) {
        self.session.borrow_mut().serve_between_frames(self.world, |world, serve| lend(world, self.state, serve));
    }

    fn record(&mut self, next: Next) {
        let history = &mut self.session.borrow_mut().history;
        let snapshot = match history.limits.frames {
            0 => Err("the history is turned off".into()),
            _ if is_lent(self.world) => Err("the game offers no copy of its state".into()),
            _ => self.world.lend(self.state, World::save).map_err(|fault| fault.to_string()),
        };
        history.record(snapshot.map(|mut snapshot| Entry {
            bytes: snapshot.shrink() + size_of::<Entry>() + size_of::<S>(),
            snapshot,
            state: Box::new(self.state.clone()),
            frame: self.world.frame(),
            faults: self.world.fault_count(),
            next,
        }));
    }

    /// Runs a frame that takes the place of any future that there was.
    pub fn run_anew(&mut self, seconds: Option<f64>) {
        if !matches!(self.session.borrow().mode, Mode::Detached) {
            self.record(seconds.map_or(Next::StartUp, Next::Frame));
            let session = &mut *self.session.borrow_mut();
            session.recorder.forget_after((if seconds.is_some() { session.history.serial() } else { 0 }, 0));
            session.recorder.forget_the_dead(self.world.engine());
        }
        self.run(seconds);
        self.end_frame();
    }

    fn run(&mut self, seconds: Option<f64>) {
        {
            let session = &mut *self.session.borrow_mut();
            session.start_run();
            session.history.is_recording = !session.history.is_empty();
        }
        (self.work)(self.world, self.state, seconds);
        self.session.borrow_mut().history.is_recording = false;
    }

    fn end_frame(&mut self) {
        let session = &mut *self.session.borrow_mut();
        if session.journey.is_some() {
            return;
        }
        let history = &mut session.history;
        if history.is_empty() {
            history.forgotten += 1
        } else {
            history.cursor += 1
        }
        session.start_run();
        // A replay can miss its place if the scripts have been edited.
        if let Mode::ToFrameEnd(stop) | Mode::Replaying(_, stop) = &session.mode {
            let stop = stop.clone();
            lend(self.world, self.state, |world| world.enter(|engine| session.halt(engine, None, stop)));
        }
    }

    /// Tells whether there was a journey to make. One may end at a stop from which the next starts.
    pub fn travel(&mut self) -> bool {
        let has_journey = self.session.borrow().journey.is_some();
        loop {
            let panic = self.session.borrow_mut().panic.take();
            if let Some(panic) = panic {
                std::panic::resume_unwind(panic);
            }
            let Some(journey) = self.session.borrow_mut().journey.take() else { return has_journey };
            if let Err(cause) = self.make_journey(journey) {
                self.session.borrow_mut().say(&format!("can't go back: {cause}"));
                self.hold(Stop::Frame);
            }
        }
    }

    fn make_journey(&mut self, Journey { command, step, from }: Journey) -> Result<(), String> {
        if matches!(&self.session.borrow().history, it if it.cursor == it.entries.len()) {
            self.record(Next::Nothing);
        }
        let history = std::cell::Ref::map(self.session.borrow(), |session| &session.history);
        if let Some(obstacle) = history.obstacle.clone() {
            return Err(obstacle);
        }
        let end = history.cursor + usize::from(from.is_some());
        let nearest = |frame| history.entries.partition_point(|entry| entry.frame <= frame);
        let after_target = match command {
            Command::GoTo(frame) => Some(nearest(frame)),
            Command::StepBackFrame => Some(end),
            _ => None,
        };
        drop(history);
        if let Some(after) = after_target {
            return self.go_to(after.saturating_sub(1), if after == 0 { Stop::StartOfHistory } else { Stop::Frame });
        }
        for index in (0..end).rev() {
            let limit = from.filter(|_| index + 1 == end).unwrap_or(u64::MAX);
            self.replay(index, Mode::Searching { limit, step: step.clone(), found: None })?;
            let outcome = std::mem::replace(&mut self.session.borrow_mut().mode, Mode::Abandoning);
            if let Mode::Searching { found: Some((count, stop)), .. } = outcome {
                return self.replay(index, Mode::Replaying(count, stop)).map(|()| self.end_frame());
            }
        }
        self.go_to(0, Stop::StartOfHistory)
    }

    fn go_to(&mut self, index: usize, stop: Stop) -> Result<(), String> {
        // Before the start-up there is nothing to see, so that is entered.
        if self.session.borrow().history.entries[index].next == Next::StartUp {
            return self.replay(index, Mode::Replaying(0, Stop::StartOfHistory)).map(|()| self.end_frame());
        }
        // The frame before is run for the values that it leaves on the pins.
        match index.checked_sub(1) {
            Some(before) => self.replay(before, Mode::Replaying(u64::MAX, Stop::Frame))?,
            None => self.session.borrow_mut().recorder.forget_marks(),
        }
        self.restore(index).map(|_| self.hold(stop))
    }

    fn hold(&mut self, stop: Stop) {
        let session = &mut *self.session.borrow_mut();
        lend(self.world, self.state, |world| world.enter(|engine| session.halt(engine, None, stop)));
    }

    fn restore(&mut self, index: usize) -> Result<Next, String> {
        let history = &mut self.session.borrow_mut().history;
        let entry = &history.entries[index];
        self.state.clone_from(entry.state.downcast_ref().ok_or("that frame was run with another type of state")?);
        self.world.lend(self.state, |world| world.restore(&entry.snapshot)).map_err(|error| error.to_string())?;
        self.world.enter(|engine| engine.faults = entry.faults);
        history.cursor = index;
        Ok(entry.next)
    }

    fn replay(&mut self, index: usize, mode: Mode) -> Result<(), String> {
        let next = self.restore(index)?;
        let mut session = self.session.borrow_mut();
        session.mode = mode;
        session.recorder.forget_marks();
        drop(session);
        match next {
            Next::StartUp => self.run(None),
            Next::Frame(seconds) => self.run(Some(seconds)),
            Next::Nothing => {}
        }
        Ok(())
    }
}
