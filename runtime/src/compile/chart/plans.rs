//! Works out, for each state that can be a region's tip, what a frame and a message have to look at.

use std::cmp::Reverse;

use super::{Candidate, Chart, Plan, ROOT, State, StateIndex, Visit};

impl Chart {
    pub(in crate::compile) fn make_plans(&mut self) {
        for index in ROOT..self.states.len() as StateIndex {
            self.rank_any_transitions(index);
            if self[index].is_parallel || self[index].children.is_empty() {
                self[index].plan = self.plan(index);
            }
        }
    }

    fn rank_any_transitions(&mut self, index: StateIndex) {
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

    fn plan(&self, tip: StateIndex) -> Plan {
        let mut path: Vec<StateIndex> =
            std::iter::successors(Some(tip), |&it| Some(self[it].outer).filter(|&it| it != 0)).collect();
        path.reverse();
        let visits = |has_work: &dyn Fn(&State) -> bool| -> Box<[Visit]> {
            let visits_of = |&index: &StateIndex| {
                let state = &self[index];
                let regions = state.mounts.iter().chain(if state.is_parallel { &state.children[..] } else { &[] });
                has_work(state)
                    .then_some(Visit::State(index))
                    .into_iter()
                    .chain(regions.map(|&it| Visit::Region(self[it].region)))
            };
            path.iter().flat_map(visits_of).collect()
        };
        let (untriggered, triggered): (Vec<Candidate>, Vec<Candidate>) =
            self.candidates(tip).into_iter().partition(|it| self.transitions[it.transition as usize].message.is_none());
        let deadlines = || untriggered.iter().map(|it| self.transitions[it.transition as usize].deadline);
        let timed = path.iter().flat_map(|&index| &self[index].timed).map(|timed| timed.slots);
        Plan {
            updating: visits(&|state| state.can_wait || !state.timed.is_empty() || !state.on_update.is_empty()),
            listening: visits(&|state| state.can_wait || !state.on_message.is_empty()),
            leaves: visits(&|state| state.children.is_empty()),
            is_busy: path.iter().any(|&index| !self[index].on_update.is_empty()) || deadlines().any(|it| it.is_none()),
            alarms: deadlines().flatten().chain(timed).collect(),
            untriggered: untriggered.into(),
            triggered: triggered.into(),
        }
    }

    /// The transitions that a leaf can pick, best first.
    fn candidates(&self, leaf: StateIndex) -> Vec<Candidate> {
        let mut candidates = Vec::new();
        let mut child = None;
        let unit = self[leaf].unit;
        for index in self.ancestry(leaf).take_while(|&index| self[index].unit == unit && self[leaf].children.is_empty())
        {
            let of_kind =
                |any| self[index].transitions.clone().filter(move |&it| self.transitions[it as usize].is_any == any);
            if let Some(source) = child {
                let can_fire = |&it: &u32| !self.holds(self.transitions[it as usize].target, leaf);
                candidates.extend(of_kind(true).filter(can_fire).map(|transition| Candidate { transition, source }));
            }
            candidates.extend(of_kind(false).map(|transition| Candidate { transition, source: index }));
            child = Some(index);
        }
        candidates.sort_by_key(|candidate| Reverse(self.transitions[candidate.transition as usize].priority));
        candidates
    }
}
