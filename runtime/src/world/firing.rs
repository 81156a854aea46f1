//! Exiting and entering states.

use versa_lang::script::History;

use super::choosing::Delivery;
use super::clock::valid_time;
use super::engine::Halt;
use super::instance::FINISHED;
use super::{Engine, Event, Instance, Turn};
use crate::compile::chart::{Candidate, Offset, ROOT, StateIndex, Time};

impl Engine {
    /// All the exits, then all the actions, then all the entries.
    pub(super) fn fire(&mut self, turn: &Turn, picks: &[Candidate], delivery: Option<Delivery>) -> Result<(), Halt> {
        let (machine, chart) = (turn.machine, turn.chart);
        let transitions = || picks.iter().map(|pick| turn.transition(pick.transition));
        if self.tracing {
            picks.iter().for_each(|&pick| self.trace_transition(machine, pick));
        }
        let first_exited = self.exited.len();
        let outcome = (|| {
            transitions().rev().try_for_each(|transition| self.exit_children(machine, transition.domain))?;
            for transition in transitions() {
                let frame = delivery.filter(|_| transition.message.is_some()).map_or(self.base, |it| it.payload);
                transition.action.map(|action| self.run_in(frame, machine, transition.state, action)).transpose()?;
            }
            Ok(())
        })();
        while self.exited.len() > first_exited {
            self.exited.pop().inspect(|&state| machine.clear(&chart.counted[chart[state].counted.clone()]));
        }
        outcome?;
        transitions().try_for_each(|it| self.enter_children(machine, it.domain, &it.path, it.history))?;
        self.halt_if_finished(machine)
    }

    #[inline(always)]
    pub(super) fn halt_if_finished(&mut self, machine: Instance) -> Result<(), Halt> {
        if machine.status & FINISHED == 0 {
            return Ok(());
        }
        self.stop(machine);
        Err(Halt)
    }

    pub(super) fn enter_root(&mut self, machine: Instance) -> Result<(), Halt> {
        self.enter(machine, ROOT, &[], History::None)?;
        self.halt_if_finished(machine)
    }

    pub(super) fn exit_root(&mut self, machine: Instance) {
        let first_exited = self.exited.len();
        _ = self.exit_region(machine, machine.chart()[ROOT].region, 0);
        self.exited.truncate(first_exited);
    }

    #[inline(always)]
    fn exit_children(&mut self, machine: Instance, index: StateIndex) -> Result<(), Halt> {
        let state = &machine.chart()[index];
        if state.is_parallel {
            self.exit_regions(machine, &state.children)
        } else {
            self.exit_region(machine, state.region, index)
        }
    }

    /// Exits the regions that these states are the roots of, last to first.
    fn exit_regions(&mut self, machine: Instance, roots: &[StateIndex]) -> Result<(), Halt> {
        roots.iter().rev().try_for_each(|&root| self.exit_region(machine, machine.chart()[root].region, 0))
    }

    /// Exits a region's states from its tip outward, as far as `kept`.
    #[inline]
    fn exit_region(&mut self, mut machine: Instance, region: Offset, kept: StateIndex) -> Result<(), Halt> {
        let chart = machine.chart();
        let mut index = machine.tip(region);
        while index != kept {
            let state = &chart[index];
            if state.is_parallel {
                self.exit_regions(machine, &state.children)?;
            }
            if !state.mounts.is_empty() {
                self.exit_regions(machine, &state.mounts)?;
            }
            if let Some(pending) = machine.pending_if_any() {
                pending.requests.retain(|&request| chart.transitions[request as usize].state != index);
                if state.can_wait {
                    self.cancel_waiters(machine, Some(index));
                }
            }
            if self.tracing {
                self.trace_state(machine, index, Event::Exit);
            }
            state.on_exit.iter().try_for_each(|&routine| self.run(machine, index, routine).map(drop))?;
            if !state.counted.is_empty() {
                self.exited.push(index);
            }
            index = state.outer;
            machine.set(region, index.into());
        }
        Ok(())
    }

    /// Enters a state and then its children: down `path` first, and below that as `history` says.
    pub(super) fn enter(
        &mut self,
        mut machine: Instance,
        index: StateIndex,
        path: &[StateIndex],
        history: History,
    ) -> Result<(), Halt> {
        let chart = machine.chart();
        let state = &chart[index];
        // A behaviour is not a child, and state zero has none of what is asked of a parent here.
        let parent = &chart[if state.mount.is_some() { 0 } else { state.parent }];
        machine.set(state.region, index.into());
        parent.last_child.inspect(|&slot| machine.set(slot, index.into()));
        state.clock.iter().chain(&parent.child_clock).for_each(|&slots| self.mark_time(machine, slots));
        state.entered.inspect(|&slot| machine.set_time(slot, machine.now));
        if state.is_final && state.parent == ROOT {
            machine.status |= FINISHED;
        }
        if self.tracing {
            self.trace_state(machine, index, Event::Enter);
        }
        state
            .setup
            .iter()
            .chain(&state.on_enter)
            .try_for_each(|&routine| self.run(machine, index, routine).map(drop))?;
        self.set_deadlines(machine, index, &state.deadlines)?;
        self.set_deadlines(machine, state.parent, &parent.child_deadlines)?;
        if !state.timed.is_empty() {
            self.start_timed(machine, index)?;
        }
        state.mounts.iter().try_for_each(|&mount| self.enter(machine, mount, &[], History::None))?;
        if state.children.is_empty() { Ok(()) } else { self.enter_children(machine, index, path, history) }
    }

    #[inline(always)]
    fn set_deadlines(
        &mut self,
        machine: Instance,
        state: StateIndex,
        deadlines: &[(Offset, Time)],
    ) -> Result<(), Halt> {
        for &(slot, time) in deadlines {
            machine.set_time(slot, machine.now + self.seconds(machine, state, time, valid_time)?);
        }
        Ok(())
    }

    #[inline(always)]
    fn enter_children(
        &mut self,
        machine: Instance,
        index: StateIndex,
        path: &[StateIndex],
        history: History,
    ) -> Result<(), Halt> {
        let state = &machine.chart()[index];
        let restored = if path.is_empty() && history == History::Deep { History::Deep } else { History::None };
        match path {
            _ if state.is_parallel => state.children.iter().try_for_each(|&region| match path {
                [next, rest @ ..] if *next == region => self.enter(machine, region, rest, history),
                _ => self.enter(machine, region, &[], restored),
            }),
            [next, rest @ ..] => self.enter(machine, *next, rest, history),
            [] => {
                let last = state.last_child.filter(|_| history != History::None).map_or(0, |slot| machine.tip(slot));
                self.enter(machine, if last == 0 { state.initial } else { last }, &[], restored)
            }
        }
    }
}
