//! A machine as tables: what applies in each state, and what each transition exits and enters.
//!
//! Behaviours are expanded where they are mounted, and the states are numbered outermost first, so that the states
//! inside one are a range. A *region* is a tree in which one path is active: the machine, each child of a parallel
//! state, and each behaviour. An instance keeps one slot for each region, which holds the *tip* of that path.

mod expand;
mod layout;
mod questions;

use std::ops::{Index, IndexMut, Range};

use rustc_hash::FxHashMap;
use versa_lang::check::{BodyId, MachineId, MountId, StateId, VariableId};
use versa_lang::script::{History, Name};

pub(super) use expand::Positions;
pub(super) use layout::Needs;

use super::ir::RoutineId;

/// An index into [`Chart::states`]. Zero is no state, as a region's slot holds while it is inactive.
pub(crate) type StateIndex = u32;

pub(crate) const ROOT: StateIndex = 1;

/// An offset into an instance's block.
pub(crate) type Offset = u32;

#[derive(Default)]
pub(crate) struct Chart {
    pub name: Name,
    /// The index of its machine in the program; none for the stand-in that `main` runs as.
    pub machine: Option<MachineId>,
    pub states: Vec<State>,
    pub transitions: Vec<Transition>,
    /// The slots of an instance, with its header.
    pub size: u32,
    pub parameters: Range<Offset>,
    /// The slots that hold each counted message's count.
    pub counts: Range<Offset>,
    /// The slots that may point to counted objects. States never share these, so they are always valid.
    pub counted: Vec<Offset>,
    /// The slots of its states' `last_child`.
    pub histories: Vec<Offset>,
    pub region_count: u32,
    /// The transitions that `->` statements ask for, by their state, target and history.
    pub requests: FxHashMap<(StateIndex, StateIndex, u8), u32>,
    /// The messages that it has code for, in order. A delivery's case is an index into these, or their number.
    pub heard: Vec<u32>,
    /// The case of each of the program's messages.
    pub cases: Vec<u32>,
    pub sends_to_itself: bool,
    /// Whether any condition is polled, and so may change what another gives, or send a message.
    pub has_polled: bool,
    /// Whether it can have requests or messages of its own.
    pub has_agenda: bool,
    /// Whether it sleeps on a condition of its own variables, so that a change from outside has to wake it.
    pub wakes_on_write: bool,
    /// If any of its handlers can wait: the slot of a time before which none has to be resumed.
    pub waits_until: Option<Offset>,
    pub needs: super::fetching::Fetched,
    pub routines: Routines,
    /// If its turns can be taken beside others'.
    pub independent: Option<super::independence::Independent>,
    pub variables: FxHashMap<(StateIndex, VariableId), Offset>,
}

/// What the engine runs: see [`Start`](super::build::Start).
#[derive(Clone, Copy, Default)]
pub(crate) struct Routines {
    pub spawn: RoutineId,
    pub inbox: RoutineId,
    pub turn: RoutineId,
    pub destroy: RoutineId,
    pub mend: RoutineId,
}

#[derive(Clone, Copy)]
pub(crate) enum Handler {
    Body(BodyId),
    /// One of the hooks of a behaviour that is written in Rust.
    Hook(usize),
}

#[derive(Clone, Default)]
pub(crate) struct State {
    pub source: Option<StateId>,
    /// The `use`, if this is a behaviour's root.
    pub mount: Option<MountId>,
    /// The root of its machine or behaviour.
    pub unit: StateIndex,
    pub parent: StateIndex,
    /// The parent, if it is in the same region.
    pub outer: StateIndex,
    /// Its children, with all that is inside them. Its behaviours come before.
    pub inside: Range<StateIndex>,
    pub children: Vec<StateIndex>,
    pub mounts: Vec<StateIndex>,
    pub initial: StateIndex,
    pub is_parallel: bool,
    pub is_final: bool,

    pub region: Offset,
    /// When it was entered, in two slots, if anything asks.
    pub clock: Option<Offset>,
    /// The same in one slot, if nothing asks: an edit of the script may. The root is entered at zero.
    pub entered: Option<Offset>,
    /// When its active child was entered, if an `any` transition asks.
    pub child_clock: Option<Offset>,
    /// Its last active child, if a `history` can restore it.
    pub last_child: Option<Offset>,
    /// For a behaviour's root: whether it has entered, followed by the `last_child` of its states.
    pub mount_slots: Range<Offset>,
    /// Its own part of [`Chart::counted`].
    pub counted: Range<usize>,

    pub on_enter: Vec<Handler>,
    pub on_update: Vec<Handler>,
    pub on_exit: Vec<Handler>,
    pub on_message: Vec<(u32, Handler)>,
    pub timed: Vec<TimedBlock>,
    /// The times of its own `after` clauses, and of those of its `any` transitions. A slot holds the time less
    /// the tolerance, so that testing it is one comparison.
    pub deadlines: Vec<(Offset, Time)>,
    pub child_deadlines: Vec<(Offset, Time)>,
    pub can_wait: bool,
    /// The routines of its handlers that can wait.
    pub waiting: Vec<RoutineId>,
    pub has_requests: bool,
    /// Its transitions as written.
    pub transitions: Range<u32>,
    /// Its `any` transitions with no `on`, best first.
    pub standing: Vec<u32>,
    /// Whether the machine has something to do in every frame while it is active.
    pub is_busy: bool,
    /// The slots of the times at which it will have.
    pub alarms: Vec<Offset>,
}

/// A number of seconds that is read at each entry.
#[derive(Clone, Copy)]
pub(crate) struct Time {
    /// What computes it, unless it is the constant.
    pub routine: Option<RoutineId>,
    pub constant: f64,
    pub body: BodyId,
}

/// The first of its slots is when it next needs the machine awake.
#[derive(Clone, Copy)]
pub(crate) struct TimedBlock {
    pub timing: Timing,
    pub slots: Offset,
    pub body: BodyId,
}

impl TimedBlock {
    /// The slot of the time at which it runs once, which for a `during` is its end.
    #[inline]
    pub fn due(&self) -> Offset {
        self.slots + u32::from(matches!(self.timing, Timing::During(..)))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Timing {
    /// Slots: due.
    At(Time),
    /// Slots: due, period, runs so far.
    Every(Time),
    /// Slots: start, end, and the same two from the state's entry.
    During(Time, Time),
}

#[derive(Clone)]
pub(crate) struct Transition {
    /// The state in which it is written.
    pub state: StateIndex,
    pub target: StateIndex,
    pub history: History,
    /// The state whose children it exits.
    pub domain: StateIndex,
    /// The states that it enters, from a child of the domain down to the target.
    pub path: Box<[StateIndex]>,
    pub is_any: bool,
    pub is_request: bool,
    pub message: Option<u32>,
    pub deadline: Option<Offset>,
    pub condition: Option<BodyId>,
    /// Whether the condition can change while none of the machine's variables and states does.
    pub is_polled: bool,
    pub action: Option<BodyId>,
    pub priority: i64,
    /// For an `any`, how many of its state's `standing` transitions rank above it.
    pub outranked_by: u32,
}

impl Chart {
    /// Whether it is that of the machine with this index.
    #[inline(always)]
    pub fn is(&self, machine: u32) -> bool {
        self.machine.is_some_and(|id| id.0 == machine)
    }

    /// Whether `inner` is `state` or somewhere inside it.
    #[inline]
    pub fn holds(&self, state: StateIndex, inner: StateIndex) -> bool {
        (state..self[state].inside.end).contains(&inner)
    }

    pub fn ancestry(&self, state: StateIndex) -> impl Iterator<Item = StateIndex> + '_ {
        std::iter::successors(Some(state), |&state| Some(self[state].parent).filter(|&parent| parent != 0))
    }

    /// Adds a transition with no clauses, and gives its index.
    pub fn add_transition(&mut self, state: StateIndex, target: StateIndex, history: History) -> u32 {
        let contains_target = |around: StateIndex| around != target && self.holds(around, target);
        let outward = self.ancestry(state).skip(1).find(|&around| !self[around].is_parallel && contains_target(around));
        let domain = if contains_target(state) { state } else { outward.unwrap_or(self[state].unit) };
        let mut path: Box<[StateIndex]> = self.ancestry(target).take_while(|&entered| entered != domain).collect();
        path.reverse();
        self.transitions.push(Transition {
            state,
            target,
            history,
            domain,
            path,
            is_any: false,
            is_request: false,
            is_polled: false,
            message: None,
            deadline: None,
            condition: None,
            action: None,
            priority: 0,
            outranked_by: 0,
        });
        self.transitions.len() as u32 - 1
    }
}

impl Index<StateIndex> for Chart {
    type Output = State;

    #[inline(always)]
    fn index(&self, index: StateIndex) -> &State {
        &self.states[index as usize]
    }
}

impl IndexMut<StateIndex> for Chart {
    fn index_mut(&mut self, index: StateIndex) -> &mut State {
        &mut self.states[index as usize]
    }
}
