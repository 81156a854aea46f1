//! A world as a debugger's frontend sees it.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::session::Session;
use super::stack::Point;
use super::{Call, CallId, InstanceId, Stop};
use crate::world::Engine;
use crate::{Program, VisibleShape};

/// A debugged world while it stands still, inside a frame or between two.
pub struct Inspector<'a> {
    pub(super) engine: &'a mut Engine,
    pub(super) session: &'a mut Session,
    pub(super) point: Option<&'a Point<'a>>,
}

impl Inspector<'_> {
    /// Why the world has stopped, or none if it is only being looked at as it runs.
    pub fn stop(&self) -> Option<&Stop> {
        self.session.stop.as_ref()
    }

    /// Whether script code is under way. The game can't go on until the frontend lets it.
    pub fn is_inside_frame(&self) -> bool {
        self.point.is_some()
    }

    /// The instance whose code is under way.
    pub fn stopped_in(&self) -> Option<InstanceId> {
        self.point.map(|point| point.machine().into())
    }

    /// The scripts. After a reload it is another.
    pub fn program(&self) -> &Arc<Program> {
        &self.session.program
    }

    /// The number of the frame that is under way, or else of the last.
    pub fn frame(&self) -> u64 {
        self.engine.frame_and_step().0
    }

    /// `main`, and then the machines in spawn order.
    pub fn instances(&self) -> impl Iterator<Item = InstanceId> + '_ {
        let machines = self.engine.schedule.iter().filter_map(|it| it.machine);
        std::iter::once(InstanceId::MAIN).chain(machines.map(InstanceId::from))
    }

    /// Such as `Guard#3`, or `main`.
    pub fn label(&self, instance: InstanceId) -> String {
        instance.label(self.program())
    }

    /// An instance's entity's name and its active leaves.
    pub fn describe(&self, instance: InstanceId) -> (String, Vec<String>) {
        let machine = self.engine.find_instance(instance).filter(|machine| !machine.is_main());
        machine.map(|it| (it.entity.name.as_str().into(), self.engine.active_paths(it))).unwrap_or_default()
    }

    /// The instance that was chosen or last stopped in, or else the first machine.
    pub fn focus(&self) -> InstanceId {
        let focus = self.session.focus.filter(|&focus| self.engine.find_instance(focus).is_some());
        focus.or_else(|| self.instances().nth(1)).unwrap_or(InstanceId::MAIN)
    }

    /// Moves the focus until the next stop, unless an instance has been chosen.
    pub fn look_at(&mut self, instance: InstanceId) {
        if !self.session.is_focus_chosen {
            self.session.focus = Some(instance);
        }
    }

    /// The instance for which alone breakpoints hold.
    pub fn chosen(&self) -> Option<InstanceId> {
        self.session.focus.filter(|_| self.session.is_focus_chosen)
    }

    /// Makes breakpoints hold for one instance alone and keeps the focus on it, or with none for all again.
    pub fn choose(&mut self, instance: Option<InstanceId>) {
        (self.session.focus, self.session.is_focus_chosen) = (instance.or(self.session.focus), instance.is_some());
    }

    /// Whether a run-time error stops the world before it is unwound. At first it does.
    pub fn stop_on_faults(&mut self, stops: bool) {
        self.session.stops_on_faults = stops;
    }

    /// The calls under way if the world has stopped in the instance, and else its active leaves. Its waiting
    /// handlers follow.
    pub fn stack(&mut self, instance: InstanceId) -> Vec<Call> {
        let frames = self.frames(instance).into_iter().enumerate();
        frames.map(|(index, it)| Call { id: CallId(instance, index), name: it.name, location: it.location }).collect()
    }

    /// Whether the commands that go to another time work from here.
    pub fn can_go_back(&self) -> bool {
        !self.session.history.is_empty() && (self.point.is_none() || self.session.history.is_recording)
    }

    /// The frames that [`Command::GoTo`](super::Command::GoTo) reaches.
    pub fn recorded_frames(&self) -> RangeInclusive<u64> {
        self.session.history.frames(self.frame())
    }

    /// The memory that the history's snapshots take.
    pub fn history_bytes(&self) -> usize {
        self.session.history.bytes
    }

    /// As [`World::visible_shapes`](crate::World::visible_shapes), but none if the game's own scene isn't lent.
    pub fn visible_shapes(&mut self) -> Vec<VisibleShape> {
        self.engine.visible_shapes().unwrap_or_default()
    }
}
