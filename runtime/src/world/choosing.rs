//! What a machine's code leaves to the engine while it settles: several picks at once, requests, and the limits.

use super::instance::{AGENDA, WARNED};
use super::{Engine, Instance, Warning};
use crate::Fault;
use crate::compile::chart::{Chart, Offset, ROOT, StateIndex};

const MOST_STEPS: i64 = 64;
const MOST_OWN_MESSAGES: u32 = 1024;

/// The steps after this many are kept, to name the cycle.
pub(crate) const MOST_QUIET_STEPS: i64 = MOST_STEPS - 16;

#[derive(Clone, Copy)]
pub(super) struct Pick {
    pub transition: u32,
    /// The state that it leaves, which for an `any` is the active child.
    pub source: StateIndex,
}

impl Chart {
    /// Whether a pick beats one that would exit some of the same states.
    fn beats(&self, pick: Pick, rival: Pick) -> bool {
        let [ours, theirs] = [pick, rival].map(|it| &self.transitions[it.transition as usize]);
        let (our_unit, their_unit) = (self[ours.state].unit, self[theirs.state].unit);
        // Of two that clash, the one in the outer unit exits the state that mounts the other.
        if our_unit != their_unit {
            return our_unit < their_unit;
        }
        let is_inside = pick.source != rival.source && self.holds(rival.source, pick.source);
        ours.priority > theirs.priority || (ours.priority == theirs.priority && is_inside)
    }
}

impl Instance {
    /// A transition as the leaf of `region` picks it, or with none as the first leaf does.
    pub(super) fn pick(self, transition: u32, region: Option<Offset>) -> Pick {
        let chart = self.chart();
        let written = &chart.transitions[transition as usize];
        let is_source =
            |&child: &StateIndex| region.map_or(self.is_active(child), |it| chart.holds(child, self.tip(it)));
        let child = written.is_any.then(|| chart[written.state].children.iter().copied().find(is_source));
        Pick { transition, source: child.flatten().unwrap_or(written.state) }
    }

    /// Adds a leaf's pick to those before it, of which `first` is the only one if it is given.
    pub(crate) fn add_pick(mut self, first: Option<(u32, Offset)>, transition: u32, region: Offset) {
        let (chart, pick) = (self.chart(), self.pick(transition, Some(region)));
        let first = first.map(|(transition, region)| self.pick(transition, Some(region)));
        let kept = &mut self.pending().picks;
        if let Some(first) = first {
            kept.clear();
            kept.push(first);
        }
        let exits = |pick: &Pick| &chart[chart.transitions[pick.transition as usize].domain].inside;
        // The kept picks exit separate ranges in order, so those that this one clashes with are the last.
        let clashes = |rival: &&Pick| exits(rival).start < exits(&pick).end && exits(&pick).start < exits(rival).end;
        let first_rival = kept.len() - kept.iter().rev().take_while(clashes).count();
        if kept[first_rival..].iter().all(|&rival| chart.beats(pick, rival)) {
            kept.truncate(first_rival);
            kept.push(pick);
        }
    }

    /// Starts the rounds of firing, and gives the first pick.
    pub(crate) fn start_firing(mut self) -> u32 {
        self.pending().picks_done = 0;
        self.pending().picks[0].transition
    }

    /// The next of the kept picks, in the round of exits, of actions or of entries. Exits go last to first.
    pub(crate) fn next_pick(mut self, is_exiting: bool) -> Option<u32> {
        let pending = self.pending();
        let (count, done) = (pending.picks.len(), pending.picks_done);
        pending.picks_done = if done < count { done + 1 } else { 0 };
        (done < count).then(|| pending.picks[if is_exiting { count - 1 - done } else { done }].transition)
    }

    /// Whether a request has exited a leaf's place since the message arrived.
    pub(crate) fn was_exited(mut self, leaf: StateIndex) -> bool {
        let chart = self.chart();
        self.pending().exited.iter().any(|&domain| chart[domain].inside.contains(&leaf))
    }

    pub(super) fn update_agenda(mut self) {
        let pending = self.pending();
        let is_empty = pending.requests.is_empty() && pending.own_messages.is_empty();
        self.status = if is_empty { self.status & !AGENDA } else { self.status | AGENDA };
    }

    pub(crate) fn request(mut self, transition: u32) -> Result<(), Fault> {
        crate::value::heap::grow(&mut self.pending().requests, 1)?;
        self.pending().requests.push(transition);
        self.status |= AGENDA;
        Ok(())
    }
}

impl Engine {
    pub(crate) fn trace_picks(&mut self, mut machine: Instance) {
        if self.tracing {
            machine.pending().picks.clone().into_iter().for_each(|pick| self.trace_transition(machine, pick));
        }
    }

    /// Takes the oldest transition that a statement has asked for.
    pub(crate) fn next_request(&mut self, mut machine: Instance) -> Result<Option<u32>, Fault> {
        let Some(&request) = machine.pending().requests.first() else { return Ok(None) };
        if self.registers().steps == 0 {
            machine.pending().exited.clear();
        }
        self.count_step(machine, request)?;
        let domain = machine.chart().transitions[request as usize].domain;
        machine.pending().requests.remove(0);
        machine.pending().exited.push(domain);
        machine.update_agenda();
        Ok(Some(request))
    }

    /// Drops the requests and the waiting handlers of a state that is being exited.
    pub(crate) fn leave_state(&mut self, mut machine: Instance, state: StateIndex) {
        let chart = machine.chart();
        machine.pending().requests.retain(|&request| chart.transitions[request as usize].state != state);
        machine.update_agenda();
        self.cancel_waiters(machine, Some(state));
    }

    fn count_step(&mut self, machine: Instance, transition: u32) -> Result<(), Fault> {
        self.registers().steps += 1;
        if self.registers().steps > MOST_QUIET_STEPS { self.near_step_limit(machine, transition) } else { Ok(()) }
    }

    #[cold]
    pub(crate) fn near_step_limit(&mut self, mut machine: Instance, transition: u32) -> Result<(), Fault> {
        let (program, chart, count) = (self.program(), machine.chart(), self.registers().steps);
        let (target, source) = (chart.transitions[transition as usize].target, machine.pick(transition, None).source);
        let steps = &mut machine.pending().last_targets;
        steps.truncate((count - MOST_QUIET_STEPS - 1) as usize);
        steps.push(target);
        if count <= MOST_STEPS {
            return Ok(());
        }
        let start = steps[..steps.len() - 1].iter().rposition(|&state| state == target).unwrap_or(0);
        let names: Vec<String> = steps[start..].iter().map(|&state| program.state_path(chart, state, false)).collect();
        let problem = format!("made {MOST_STEPS} steps without settling, in the cycle {}", names.join(" -> "));
        Err(self.warn_once(machine, source, &problem))
    }

    /// Counts one of the machine's own messages against the limit of this frame.
    pub(super) fn count_own_message(&mut self, mut machine: Instance, message: u32) -> Result<(), Fault> {
        let (frame, count) = (self.registers().frame, &mut machine.pending().own_count);
        *count = (frame, if count.0 == frame { count.1 + 1 } else { 1 });
        if count.1 <= MOST_OWN_MESSAGES {
            return Ok(());
        }
        let name = &self.program().message_shapes[message as usize].name;
        let problem = format!("sent itself {MOST_OWN_MESSAGES} messages in one frame, in a cycle through `{name}`");
        Err(self.warn_once(machine, ROOT, &problem))
    }

    /// Gives what ends the machine's turn.
    fn warn_once(&mut self, mut machine: Instance, state: StateIndex, problem: &str) -> Fault {
        let chart = machine.chart();
        if let Some(source) = chart[state].source.filter(|_| machine.status & WARNED == 0) {
            machine.status |= WARNED;
            let message = format!("`{}` {problem}", chart.name);
            let location = self.program().checked[source].location.clone();
            self.tell(|host| host.warning(Warning { message, location }));
        }
        self.halt()
    }
}
