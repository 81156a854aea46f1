//! Choosing which transitions fire.

use rustc_hash::{FxHashMap, FxHashSet};

use super::walk::Walk;
use super::*;

/// One choosing, among the transitions with no `on` or those on a message.
pub(super) struct Choosing {
    message: Option<u32>,
    given: Value,
    /// A deadline with no `on` is reached if it is at most this.
    horizon: Value,
    /// Where each transition is fired, if it is the only pick.
    fires: Vec<(u32, Label)>,
    fire_labels: FxHashMap<u32, Label>,
    /// Where the tests of a transition, with its rivals and all that rank below it, start. The leaves of a large
    /// chart share these.
    chains: FxHashMap<(u32, Vec<u32>, Label), Label>,
    emitted: FxHashSet<Label>,
    shared_end: Option<Label>,
    /// With several leaves: the first pick plus one, or -1 once there are more, and the region that it was made in.
    picked: Option<[LocalId; 2]>,
    /// The answers of the conditions that several regions share, so that each is asked once: 0 until it is.
    answers: FxHashMap<u32, LocalId>,
    /// Whether a request has exited states since the message arrived.
    has_exited: Option<Value>,
    /// What has to be emitted out of the way.
    asides: Vec<(Label, Aside)>,
    /// Where the picks of several leaves are fired.
    several: Option<Label>,
}

enum Aside {
    /// A transition on the message is enabled, and these could still take its place.
    Rivals(Vec<u32>, u32, Leaf),
    Note(u32, Leaf),
}

#[derive(Clone, Copy)]
struct Leaf {
    /// None in code that leaves share.
    state: Option<StateIndex>,
    region: Offset,
    /// Where it goes on when it has picked, or found nothing to.
    end: Label,
}

impl Choosing {
    pub fn new(message: Option<u32>, given: Value, horizon: Value) -> Choosing {
        let (fires, fire_labels, chains, emitted, picked, answers, has_exited, asides, several, shared_end) =
            Default::default();
        Choosing {
            message,
            given,
            horizon,
            fires,
            fire_labels,
            chains,
            emitted,
            picked,
            answers,
            has_exited,
            asides,
            several,
            shared_end,
        }
    }

    pub fn after_requests(self, has_exited: Option<Value>) -> Choosing {
        Choosing { has_exited, ..self }
    }
}

/// The leaves that have anything to choose among.
struct Leaves<'c>(&'c mut Choosing, Vec<bool>);

impl Walk for Leaves<'_> {
    fn has_work(&self, _: &Builder, state: StateIndex) -> bool {
        self.1[state as usize]
    }

    fn visit(&mut self, builder: &mut Builder, state: StateIndex) -> bool {
        builder.choose_for(self.0, state);
        true
    }
}

impl Builder<'_, '_> {
    /// Goes on if nothing is picked.
    pub(super) fn choose(&mut self, choosing: &mut Choosing) {
        let chart = self.own_chart();
        let can_pick = chart.leaves_that_pick(choosing.message);
        if !can_pick.contains(&true) {
            return;
        }
        if chart.has_regions() {
            let shared: Vec<u32> =
                (0..chart.transitions.len() as u32).filter(|&it| chart.is_shared(it, choosing.message)).collect();
            let picked = *choosing.picked.insert([(); 2].map(|()| self.local(Type::INT)));
            let zero = self.int(0);
            for local in shared
                .into_iter()
                .map(|it| *choosing.answers.entry(it).or_insert(self.local(Type::INT)))
                .collect::<Vec<_>>()
            {
                self.assign(local, zero);
            }
            self.assign(picked[0], zero);
        }
        self.walk(&mut Leaves(choosing, can_pick));
        if let Some([first, _]) = choosing.picked {
            let several = *choosing.several.get_or_insert(self.label());
            self.branch_if(Value::fresh(first, Type::INT), true, several);
        }
    }

    /// The tests of one leaf, best first. It goes on if nothing is picked, or if the pick is only noted.
    pub(super) fn choose_for(&mut self, choosing: &mut Choosing, state: StateIndex) {
        let end = self.label();
        // With one region, all leaves go on at the same place, so the first one's end serves for the others.
        let region = self.state(state).region;
        let leaf = match self.own_chart().is_large() && choosing.picked.is_none() {
            true => Leaf { state: None, region, end: *choosing.shared_end.get_or_insert(end) },
            false => Leaf { state: Some(state), region, end },
        };
        if let Some(has_exited) = choosing.has_exited {
            let stayed = self.label();
            self.branch_if(has_exited, false, stayed);
            let is_new = self.helper(Helper::numbered(helpers::was_exited, state), Type::BOOL, &[]);
            self.branch_if(is_new, true, end);
            self.bind(stayed);
        }
        let candidates = self.own_chart().candidates(state, choosing.message);
        let unprompted = choosing.message.map(|_| self.own_chart().candidates(state, None)).unwrap_or_default();
        let rivals_of = |builder: &Self, transition: u32| -> Vec<u32> {
            let is_better = |&rival: &u32| builder.transition(rival).priority > builder.transition(transition).priority;
            unprompted.iter().copied().filter(is_better).collect()
        };
        let mut starts = vec![leaf.end];
        for &transition in candidates.iter().rev() {
            let (label, chain) = (self.label(), (transition, rivals_of(self, transition), starts[starts.len() - 1]));
            starts.push(*choosing.chains.entry(chain).or_insert(label));
        }
        for transition in candidates {
            let start = starts.pop().unwrap_or(end);
            if !choosing.emitted.insert(start) {
                self.jump(start);
                return self.bind(end);
            }
            self.bind(start);
            let rivals = rivals_of(self, transition);
            let found = match rivals.is_empty() {
                true => self.picking(choosing, transition, leaf),
                false => choosing.asides.push_mut((self.label(), Aside::Rivals(rivals, transition, leaf))).0,
            };
            self.test_enabled(choosing, transition, leaf, found);
        }
        self.jump(leaf.end);
        self.bind(end);
    }

    fn picking(&mut self, choosing: &mut Choosing, transition: u32, leaf: Leaf) -> Label {
        let fire = *choosing
            .fire_labels
            .entry(transition)
            .or_insert_with(|| choosing.fires.push_mut((transition, self.label())).1);
        match choosing.picked {
            Some(_) => choosing.asides.push_mut((self.label(), Aside::Note(transition, leaf))).0,
            None => fire,
        }
    }

    /// Emits the firing of what may have been picked. `then` goes on from one transition, or from several.
    pub(super) fn fire_picks(&mut self, mut choosing: Choosing, mut then: impl FnMut(&mut Self, Option<u32>)) {
        while let Some((label, aside)) = choosing.asides.pop() {
            self.bind(label);
            match aside {
                Aside::Rivals(rivals, transition, leaf) => {
                    for rival in rivals {
                        let found = self.picking(&mut choosing, rival, leaf);
                        self.test_enabled(&choosing, rival, leaf, found);
                    }
                    let pick = self.picking(&mut choosing, transition, leaf);
                    self.jump(pick);
                }
                Aside::Note(transition, leaf) => self.note_pick(&choosing, transition, leaf),
            }
        }
        choosing.fires.sort_unstable_by_key(|fire| fire.0);
        if let Some((label, [first, _])) = choosing.several.zip(choosing.picked) {
            let together = self.label();
            self.bind(label);
            let mut labels = vec![together; choosing.fires.last().map_or(0, |last| last.0 as usize + 1) + 1];
            choosing.fires.iter().for_each(|&(transition, label)| labels[transition as usize] = label);
            self.emit(Op::Switch { first: 1, labels: labels.into() }, &[Place::local(first)]);
            self.bind(together);
            self.call_piece(Piece::FireAll(choosing.message), choosing.given);
            then(self, None);
        }
        for (transition, label) in choosing.fires {
            self.bind(label);
            let number = self.int(transition.into());
            self.count_step(number);
            self.fire(transition, choosing.given);
            then(self, Some(transition));
        }
    }

    fn note_pick(&mut self, choosing: &Choosing, transition: u32, leaf: Leaf) {
        let Some(picked) = choosing.picked else { return };
        let [first, region] = picked.map(|local| Value::fresh(local, Type::INT).fixed());
        let (more, number, own_region) =
            (self.label(), self.int(i64::from(transition) + 1), self.int(leaf.region.into()));
        self.branch_if(first, true, more);
        self.assign(picked[0], number);
        self.assign(picked[1], own_region);
        self.jump(leaf.end);
        self.bind(more);
        if !self.transition(transition).is_any {
            self.test(Test::Equal, first, number, true, leaf.end);
        }
        let add = Helper::numbered(helpers::add_pick, u64::from(leaf.region) << 32 | u64::from(transition));
        self.helper(add, Type::NOTHING, &[first, region]);
        let several = self.int(-1);
        self.assign(picked[0], several);
        self.jump(leaf.end);
    }

    /// Whether a state is active, if the leaf alone tells.
    fn activity(&self, state: StateIndex, leaf: Leaf) -> Option<bool> {
        let (chart, leaf) = (self.own_chart(), leaf.state?);
        chart.ancestry(leaf).any(|it| chart[it].region == chart[state].region).then(|| chart.holds(state, leaf))
    }

    /// Jumps to `found` if the transition is enabled.
    fn test_enabled(&mut self, choosing: &Choosing, index: u32, leaf: Leaf, found: Label) {
        let (transition, next) = (self.transition(index).clone(), self.label());
        match self.activity(transition.target, leaf).filter(|_| transition.is_any) {
            Some(true) => return,
            None if transition.is_any => self.branch_on_active(transition.target, true, next),
            _ => {}
        }
        let mut better = self.state(transition.state).standing[..transition.outranked_by as usize].iter().copied();
        let may_be_active = |&it: &u32| self.activity(self.transition(it).target, leaf) != Some(false);
        let better: Vec<u32> = better.by_ref().filter(may_be_active).take(3).collect();
        let horizon = if transition.message.is_some() { now() } else { choosing.horizon };
        let answer = choosing.answers.get(&index).map(|&local| (local, Value::fresh(local, Type::INT).fixed()));
        if better.is_empty() && answer.is_none() {
            self.test_clauses(index, horizon, choosing.given, true, found);
            return self.bind(next);
        }
        if let Some((local, answer)) = answer {
            let [no, yes] = [1, 2].map(|it| self.int(it));
            self.test(Test::Equal, answer, no, true, next);
            self.test(Test::Equal, answer, yes, true, found);
            self.assign(local, no);
        }
        self.test_clauses(index, horizon, choosing.given, false, next);
        match better[..] {
            [_, _, _] => {
                let rank = self.int(transition.outranked_by.into());
                self.test_piece(Piece::ShutOut(transition.state), rank, true, next);
            }
            _ => better.into_iter().for_each(|better| self.test_shuts_out(better, next)),
        }
        if let Some((local, _)) = answer {
            let yes = self.int(2);
            self.assign(local, yes);
        }
        self.jump(found);
        self.bind(next);
    }

    /// Jumps to `label` if its time's having come and its condition's holding is `sense`.
    fn test_clauses(&mut self, index: u32, horizon: Value, given: Value, sense: bool, label: Label) {
        let &Transition { state, deadline, condition, .. } = self.transition(index);
        let (end, always) = (self.label(), self.truth(true));
        let deadline = deadline.map(|offset| slot(offset, Type::FLOAT));
        match (deadline, condition) {
            (None, None) => self.branch_if(always, sense, label),
            (Some(deadline), None) => self.test(Test::AtMostFloat, deadline, horizon, sense, label),
            (_, Some(body)) => {
                deadline
                    .inspect(|&it| self.test(Test::AtMostFloat, it, horizon, false, if sense { end } else { label }));
                if self.compiler.runs_apart(body) {
                    let answer = self.run_apart(state, body, given);
                    self.branch_if(answer, sense, label);
                } else {
                    self.test_piece(Piece::Condition(index), given, sense, label);
                }
            }
        }
        self.bind(end);
    }

    /// Jumps to `label` if an `any` holds while its target is active.
    fn test_shuts_out(&mut self, better: u32, label: Label) {
        let (inactive, nothing) = (self.label(), self.nothing());
        self.branch_on_active(self.transition(better).target, false, inactive);
        self.test_clauses(better, now(), nothing, true, label);
        self.bind(inactive);
    }

    pub(super) fn shut_out_by_rank(&mut self, state: StateIndex, rank: Value, sense: bool, label: Label) {
        let end = self.label();
        let (yes, no) = if sense { (label, end) } else { (end, label) };
        for (position, better) in (0..).zip(self.state(state).standing.clone()) {
            let position = self.int(position);
            self.test(Test::Less, position, rank, false, no);
            self.test_shuts_out(better, yes);
        }
        self.jump(no);
        self.bind(end);
    }
}
