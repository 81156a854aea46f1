//! Gives restored machines what their new script has and the snapshot lacked: variables, timers and states.

use smallvec::SmallVec;

use super::catalogue::Timer;
use super::outline::TimerKind;
use crate::Fault;
use crate::compile::chart::{ROOT, StateIndex, Time};
use crate::world::clock::{Moment, TOLERANCE, reached, valid_time};
use crate::world::engine::Halt;
use crate::world::instance::FAILED;
use crate::world::timers::valid_period;
use crate::world::{Engine, Handle, Instance, Span};

pub(super) struct Mend {
    /// A new value's code may destroy an entity, so the machine is looked up again.
    machine: (Handle, u32),
    state: StateIndex,
    need: Need,
}

/// The indices are the catalogue's, for that state.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Variable(usize),
    /// Its time is new or edited. If it is edited, whether the block had run is known.
    Timer {
        index: usize,
        was_over: Option<bool>,
    },
    States,
}

impl Mend {
    pub fn new(machine: Instance, state: StateIndex, need: Need) -> Mend {
        Mend { machine: (machine.handle, machine.chart().machine.map_or(0, |id| id.0)), state, need }
    }
}

impl Instance {
    /// Outermost first.
    #[inline]
    pub(crate) fn active_states(self) -> SmallVec<[StateIndex; 8]> {
        fn add(machine: Instance, root: StateIndex, states: &mut SmallVec<[StateIndex; 8]>) {
            let chart = machine.chart();
            let mut path = SmallVec::<[StateIndex; 8]>::new();
            path.extend(
                std::iter::successors(Some(machine.tip(chart[root].region)), |&it| Some(chart[it].outer))
                    .take_while(|&it| it != 0),
            );
            for &index in path.iter().rev() {
                states.push(index);
                let regions = if chart[index].is_parallel { &chart[index].children[..] } else { &[] };
                chart[index].mounts.iter().chain(regions).for_each(|&inner| add(machine, inner, states));
            }
        }
        let mut states = SmallVec::new();
        add(self, ROOT, &mut states);
        states
    }

    /// When an active state was entered, as exactly as is known.
    pub(super) fn entry_time(self, index: StateIndex) -> Moment {
        let (chart, state) = (self.chart(), &self.chart()[index]);
        let shared = chart[state.outer].child_clock;
        match (state.clock.or(shared), state.entered) {
            (Some(slots), _) => Moment { seconds: self.time(slots), error: self.time(slots + 1) },
            (None, entered) => Moment { seconds: entered.map_or(0.0, |slot| self.time(slot)), error: 0.0 },
        }
    }

    /// Whether a state is next to be active in its region, under a parent that is.
    pub(super) fn can_resume(self, index: StateIndex) -> bool {
        let state = &self.chart()[index];
        self.tip(state.region) == state.outer && (index == ROOT || self.is_active(state.parent))
    }

    /// Makes a state active as if it had been entered then, and runs none of its code.
    pub(super) fn resume_state(self, index: StateIndex, entered: Moment) {
        let (chart, state) = (self.chart(), &self.chart()[index]);
        let parent = &chart[if state.mount.is_some() { 0 } else { state.parent }];
        [Some(state.region), parent.last_child].into_iter().flatten().for_each(|slot| self.set(slot, index.into()));
        for &slots in state.clock.iter().chain(&parent.child_clock) {
            self.set_time(slots, entered.seconds);
            self.set_time(slots + 1, entered.error);
        }
        state.entered.inspect(|&slot| self.set_time(slot, entered.seconds));
        state.mount.inspect(|_| self.set(state.mount_slots.start, 1));
    }
}

impl Engine {
    /// Every machine gets its variables before any enters a state, whose code may read another's.
    pub(super) fn mend(&mut self, mends: &[Mend]) {
        for is_first_round in [true, false] {
            for of_machine in mends.chunk_by(|a, b| a.machine == b.machine) {
                let (handle, chart) = of_machine[0].machine;
                let Some(machine) = self.entities.machine(handle, chart).ok().filter(|it| it.status & FAILED == 0)
                else {
                    continue;
                };
                let mut needs: SmallVec<[_; 4]> = of_machine.iter().map(|mend| (mend.state, mend.need)).collect();
                needs.retain(|(_, need)| matches!(need, Need::Variable(_)) == is_first_round);
                needs.sort_unstable_by_key(|&(state, need)| (need == Need::States, state, need));
                self.set_clocks(machine);
                self.start_turn();
                let outcome = needs.iter().try_for_each(|&(state, need)| self.supply(machine, chart, state, need));
                if needs.last().is_some_and(|need| need.1 == Need::States) && machine.status & FAILED == 0 {
                    let outcome = outcome.and_then(|()| self.run_mend(machine, 0));
                    self.end_turn(machine, outcome);
                }
            }
        }
    }

    fn supply(&mut self, machine: Instance, chart: u32, state: StateIndex, need: Need) -> Result<(), Halt> {
        let (program, catalogue) = (self.program(), self.program().catalogue());
        let places = &catalogue.machines[catalogue.machine_of_chart[chart as usize]].1[(state - ROOT) as usize];
        match need {
            Need::Variable(index) => {
                let routine = program.compiled.initialisers[&(chart, state, places.variables[index].0)];
                self.run(machine, state, routine).map(drop)
            }
            Need::Timer { index, was_over } => self.restart_timer(machine, state, places.timers[index], was_over),
            Need::States => self.enter_missing(machine),
        }
    }

    /// Counts a new time from the entry of its state. A block whose time has already passed runs only if it is an
    /// edit of one that had not run.
    fn restart_timer(
        &mut self,
        machine: Instance,
        state: StateIndex,
        timer: Timer,
        was_over: Option<bool>,
    ) -> Result<(), Halt> {
        let chart = machine.chart();
        let child = chart.ancestry(machine.tip(chart[state].region)).find(|&it| chart[it].outer == state);
        let counted_from = if timer.kind == TimerKind::AnyAfter { child.unwrap_or(state) } else { state };
        let (entered, [first, second]) = (machine.entry_time(counted_from).seconds, timer.times);
        let valid = if timer.kind == TimerKind::Every { valid_period } else { valid_time };
        let time = self.seconds(machine, state, first, valid)?;
        let unless_over =
            |due: f64, end: f64| if was_over.unwrap_or(reached(machine.now, end)) { f64::INFINITY } else { due };
        let set = |times: &[f64]| (timer.slots..).zip(times).for_each(|(slot, &time)| machine.set_time(slot, time));
        match timer.kind {
            TimerKind::After | TimerKind::AnyAfter => set(&[entered + (time - TOLERANCE)]),
            TimerKind::At => set(&[unless_over(entered + time, entered + time)]),
            TimerKind::Every => {
                let runs = ((machine.now - entered + TOLERANCE) / time).floor() + 1.0;
                set(&[entered + time * runs, time, runs]);
            }
            TimerKind::During => {
                let to = self.seconds(machine, state, second, |to| Span::new(time, to).map(|span| span.to))?;
                set(&[unless_over(entered + time, entered + to), unless_over(entered + to, entered + to), time, to]);
            }
        }
        Ok(())
    }

    /// Enters each behaviour and region that an active state lacks, and the default child of one that has none.
    fn enter_missing(&mut self, machine: Instance) -> Result<(), Halt> {
        let chart = machine.chart();
        let active = machine.active_states();
        let inner = active.iter().map(|&index| &chart[index]).flat_map(|state| {
            let children = if state.is_parallel { &state.children[..] } else { std::slice::from_ref(&state.initial) };
            state.mounts.iter().chain(children).copied().filter(|&it| it != 0)
        });
        let mut missing: SmallVec<[StateIndex; 8]> = inner.chain([ROOT]).collect();
        missing.sort_unstable();
        for index in missing {
            if machine.can_resume(index) {
                self.run_mend(machine, index)?;
            }
        }
        Ok(())
    }

    /// Enters a state, or with zero settles.
    fn run_mend(&mut self, machine: Instance, state: StateIndex) -> Result<bool, Halt> {
        // SAFETY: there is always room for a frame at the base.
        unsafe { *self.base = state.into() };
        self.run(machine, ROOT, machine.chart().routines.mend)
    }

    /// Evaluates a time, and fails the machine unless it is `valid`.
    fn seconds(
        &mut self,
        machine: Instance,
        state: StateIndex,
        time: Time,
        valid: impl FnOnce(f64) -> Result<f64, Fault>,
    ) -> Result<f64, Halt> {
        let seconds = match time.routine {
            Some(routine) => self.run(machine, state, routine).map(|_| self.registers().seconds)?,
            None => time.constant,
        };
        valid(seconds).map_err(|fault| self.fail(machine, state, fault, self.program().stack_at(time.body)))
    }
}
