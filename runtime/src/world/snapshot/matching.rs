//! Matches the names in a snapshot's outline with those of the program at hand.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Catalogue;
use super::fingerprint::Fingerprint;
use super::outline::{Declared, Outline, SavedState, SavedTimer};
use crate::compile::chart::{ROOT, StateIndex};

/// For each saved thing, the index of the program's.
pub(super) type Pairs = Vec<Option<usize>>;

pub(super) struct Matching {
    pub types: Pairs,
    pub variables: Pairs,
    pub messages: Pairs,
    pub components: Pairs,
    pub machines: Vec<Option<MachineMatch>>,
    /// The program's pauses, by their graphs and nodes. A behaviour has one for each `use`.
    pub pauses: FxHashMap<(Fingerprint, (u32, u32)), Vec<usize>>,
}

pub(super) struct MachineMatch {
    /// An index into the catalogue's machines.
    pub kind: usize,
    pub states: Vec<Option<StateMatch>>,
}

pub(super) struct StateMatch {
    pub index: StateIndex,
    /// A constant has no match if what it is computed from has changed.
    pub variables: Pairs,
    pub timers: Pairs,
    /// The program's variables and timers that no saved one is matched with.
    pub new_variables: Vec<usize>,
    pub new_timers: Vec<usize>,
}

/// Pairs those whose two keys are equal, in order, and then the rest whose first keys are.
pub(super) fn pair<A: Hash + Eq + Copy, B: Hash + Eq + Copy>(
    saved: impl Iterator<Item = (A, B)>,
    own: impl Iterator<Item = (A, B)>,
) -> Pairs {
    let keys = |(first, second): (A, B)| [(first, Some(second)), (first, None)];
    pair_in_rounds(saved.map(keys).collect(), own.map(keys).collect())
}

/// Each round pairs, in order, those of the rest whose keys for that round are equal.
fn pair_in_rounds<K: Hash + Eq + Copy, const ROUNDS: usize>(saved: Vec<[K; ROUNDS]>, own: Vec<[K; ROUNDS]>) -> Pairs {
    if saved == own {
        return (0..own.len()).map(Some).collect();
    }
    let (mut pairs, mut is_taken) = (vec![None; saved.len()], vec![false; own.len()]);
    for round in 0..ROUNDS {
        let mut free: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
        (0..own.len()).filter(|&it| !is_taken[it]).for_each(|it| free.entry(own[it][round]).or_default().push_back(it));
        for (pair, keys) in pairs.iter_mut().zip(&saved).filter(|(pair, _)| pair.is_none()) {
            *pair = free.get_mut(&keys[round]).and_then(VecDeque::pop_front).inspect(|&it| is_taken[it] = true);
        }
    }
    pairs
}

/// The program's things that `pairs` leaves out.
pub(super) fn unmatched(pairs: &[Option<usize>], count: usize) -> Vec<usize> {
    let mut is_taken = vec![false; count];
    pairs.iter().flatten().for_each(|&it| is_taken[it] = true);
    (0..count).filter(|&it| !is_taken[it]).collect()
}

fn pair_declared<T>(saved: &[Declared<T>], own: &[Declared<T>]) -> Pairs {
    pair(saved.iter().map(|it| (&it.name, &it.file)), own.iter().map(|it| (&it.name, &it.file)))
}

impl Matching {
    pub fn new(saved: &Outline, catalogue: &Catalogue) -> Matching {
        let own = &*catalogue.outline;
        let [saved_types, own_types] =
            [saved, own].map(|it| it.types.iter().map(|ty| ((&ty.name, std::mem::discriminant(&ty.kind)), &ty.file)));
        let [saved_variables, own_variables] =
            [saved, own].map(|it| it.variables.iter().map(|it| ((&it.name, it.holds.constant), &it.file)));
        let [saved_components, own_components] =
            [saved, own].map(|outline| outline.components.iter().map(move |&ty| (&outline[ty].name, ())));
        let machine = |(saved, kind): (&Declared<Vec<SavedState>>, Option<usize>)| {
            Some(MachineMatch { kind: kind?, states: match_states(&saved.holds, &own.machines[kind?].holds) })
        };
        let mut pauses: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        own.pauses
            .iter()
            .enumerate()
            .for_each(|(index, it)| pauses.entry((it.graph, it.node)).or_default().push(index));
        Matching {
            types: pair(saved_types, own_types),
            variables: pair(saved_variables, own_variables),
            messages: pair_declared(&saved.messages, &own.messages),
            components: pair(saved_components, own_components),
            machines: saved.machines.iter().zip(pair_declared(&saved.machines, &own.machines)).map(machine).collect(),
            pauses,
        }
    }
}

fn match_states(saved: &[SavedState], own: &[SavedState]) -> Vec<Option<StateMatch>> {
    let state = |(saved, index): (&SavedState, Option<usize>)| {
        let own = &own[index?];
        let [saved_variables, own_variables] =
            [saved, own].map(|it| it.variables.iter().map(|(name, it)| ((name, it.constant), ())));
        let variables = pair(saved_variables, own_variables);
        let keys = |&SavedTimer { kind, time, effect }: &SavedTimer| {
            let (time, effect) = (Some(time), Some(effect));
            [(kind, time, effect), (kind, None, effect), (kind, time, None), (kind, None, None)]
        };
        let timers = pair_in_rounds(saved.timers.iter().map(keys).collect(), own.timers.iter().map(keys).collect());
        Some(StateMatch {
            index: index? as StateIndex + ROOT,
            new_variables: unmatched(&variables, own.variables.len()),
            new_timers: unmatched(&timers, own.timers.len()),
            variables,
            timers,
        })
    };
    let [saved_paths, own_paths] = [saved, own].map(|states| states.iter().map(|state| (&state.path, ())));
    saved.iter().zip(pair(saved_paths, own_paths)).map(state).collect()
}
