//! What the code of a chart asks about its states and transitions.

use std::cmp::Reverse;

use versa_lang::script::History;

use super::{Chart, ROOT, State, StateIndex};

/// Up to this many states and transitions, each leaf gets code of its own for all that it inherits.
const LARGEST_SPECIALISED: usize = 100;

impl State {
    /// The roots of the regions that are active with it: its behaviours, and a parallel state's children.
    pub fn regions(&self) -> impl Iterator<Item = StateIndex> {
        self.mounts.iter().chain(if self.is_parallel { &self.children[..] } else { &[] }).copied()
    }

    /// The children of which one is active.
    pub fn alternatives(&self) -> &[StateIndex] {
        if self.is_parallel { &[] } else { &self.children }
    }

    pub fn has_update(&self) -> bool {
        self.can_wait || !self.timed.is_empty() || !self.on_update.is_empty()
    }
}

impl Chart {
    pub fn is_large(&self) -> bool {
        self.states.len() + self.transitions.len() > LARGEST_SPECIALISED
    }

    /// Whether several leaves can be active at once.
    pub fn has_regions(&self) -> bool {
        self.region_count > 1
    }

    /// What a state's region can hold as its tip while the state is active, in order.
    pub fn tips(&self, state: StateIndex) -> impl Iterator<Item = StateIndex> {
        let is_tip =
            move |&it: &StateIndex| self[it].region == self[state].region && self[it].alternatives().is_empty();
        (state..self[state].inside.end).filter(is_tip)
    }

    /// Whether exiting a state takes more than changing its region's tip.
    pub fn has_work_on_exit(&self, index: StateIndex) -> bool {
        self.states[index as usize..self[index].inside.end as usize].iter().any(|state| {
            let is_plain = state.on_exit.is_empty() && state.counted.is_empty() && state.regions().next().is_none();
            !is_plain || state.can_wait || state.has_requests
        })
    }

    /// The leaf that a transition ends in, in a chart with one region, if no history has a say.
    pub fn leaf_entered_by(&self, transition: u32) -> Option<StateIndex> {
        let transition = Some(&self.transitions[transition as usize]).filter(|it| it.history == History::None)?;
        std::iter::successors(Some(transition.target), |&it| Some(self[it].initial).filter(|&it| it != 0)).last()
    }

    /// The transitions on `message` that a leaf can pick, best first.
    pub fn candidates(&self, leaf: StateIndex, message: Option<u32>) -> Vec<u32> {
        let mut candidates = Vec::new();
        for state in self.ancestry(leaf).take_while(|&state| self[state].unit == self[leaf].unit) {
            let written =
                self[state].transitions.clone().filter(|&it| self.transitions[it as usize].message == message);
            let of_kind = |any| written.clone().filter(move |&it| self.transitions[it as usize].is_any == any);
            candidates.extend(of_kind(true).filter(|_| state != leaf).chain(of_kind(false)));
        }
        candidates.sort_by_key(|&it| Reverse(self.transitions[it as usize].priority));
        candidates
    }

    /// For each state, whether it is a leaf that has a candidate on `message`.
    pub fn leaves_that_pick(&self, message: Option<u32>) -> Vec<bool> {
        let mut inherits = vec![false; self.states.len()];
        for (index, state) in (0..).zip(&self.states).skip(ROOT as usize) {
            let has_own = state.transitions.clone().any(|it| self.transitions[it as usize].message == message);
            inherits[index as usize] = has_own || (state.unit != index && inherits[state.parent as usize]);
        }
        inherits.iter().zip(&self.states).map(|(&inherits, state)| inherits && state.children.is_empty()).collect()
    }

    /// Whether several leaves may ask a transition's condition, and get different answers, in one choosing.
    pub fn is_shared(&self, index: u32, message: Option<u32>) -> bool {
        let transition = &self.transitions[index as usize];
        let inside = &self.states[transition.state as usize..self[transition.state].inside.end as usize];
        transition.condition.is_some()
            && self.has_polled
            && (transition.message.is_none() || transition.message == message)
            && inside.iter().any(|state| state.is_parallel)
    }

    pub(in crate::compile) fn rank_any_transitions(&mut self, index: StateIndex) {
        let mut ranked: Vec<u32> =
            self[index].transitions.clone().filter(|&it| self.transitions[it as usize].is_any).collect();
        ranked.sort_by_key(|&it| Reverse(self.transitions[it as usize].priority));
        for transition in ranked {
            self.transitions[transition as usize].outranked_by = self[index].standing.len() as u32;
            if self.transitions[transition as usize].message.is_none() {
                self[index].standing.push(transition);
            }
        }
    }

    /// Works out when a state needs a turn, once its children know.
    pub(in crate::compile) fn find_alarms(&mut self, index: StateIndex) {
        let state = &self[index];
        let written =
            state.transitions.clone().map(|it| &self.transitions[it as usize]).filter(|it| it.message.is_none());
        let is_busy = !state.on_update.is_empty()
            || written.clone().any(|it| it.deadline.is_none() && it.is_polled)
            || state.regions().any(|region| self[region].is_busy)
            || (!state.alternatives().is_empty() && state.alternatives().iter().all(|&child| self[child].is_busy));
        let alarms =
            written.clone().filter_map(|it| it.deadline).chain(state.timed.iter().map(|it| it.slots)).collect();
        self.wakes_on_write |= written.clone().any(|it| it.condition.is_some() && !it.is_polled);
        (self[index].is_busy, self[index].alarms) = (is_busy, alarms);
    }
}
