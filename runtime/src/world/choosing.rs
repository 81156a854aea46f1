//! Settling, and choosing which transitions fire.

use smallvec::SmallVec;

use super::clock::reached;
use super::engine::Halt;
use super::instance::WARNED;
use super::{Engine, Instance, Warning};
use crate::compile::chart::{Candidate, Chart, Offset, ROOT, StateIndex, Transition, Visit};
use crate::value::Slot;

const MOST_STEPS: u32 = 64;
const MOST_OWN_MESSAGES: u32 = 1024;

/// How many of the last steps before the limit are kept, to name the cycle.
const STEPS_KEPT: u32 = 16;

pub(super) type Leaves = SmallVec<[StateIndex; 8]>;

/// One machine's frame, spawn or exit.
pub(super) struct Turn {
    pub machine: Instance,
    pub chart: &'static Chart,
    /// Whether a transition with `after` and no `on` may fire.
    pub allows_timeouts: bool,
    pub has_delivered: bool,
    pub steps: u32,
    own_messages: u32,
}

/// The message being delivered.
#[derive(Clone, Copy)]
pub(super) struct Delivery {
    pub message: u32,
    /// Its fields, at the start of the frame of each routine that takes them.
    pub payload: *mut Slot,
}

/// The answers of conditions that several regions share, so that each is asked once in a choosing.
type Answers = SmallVec<[(u32, bool); 4]>;

impl Turn {
    #[inline(always)]
    pub fn new(machine: Instance) -> Turn {
        Turn { machine, chart: machine.chart(), allows_timeouts: true, has_delivered: false, steps: 0, own_messages: 0 }
    }

    #[inline(always)]
    pub fn transition(&self, index: u32) -> &'static Transition {
        &self.chart.transitions[index as usize]
    }

    /// The active leaves, outermost first.
    pub fn leaves(&self) -> Leaves {
        fn add(machine: Instance, region: Offset, leaves: &mut Leaves) {
            for visit in &machine.chart()[machine.tip(region)].plan.leaves {
                match *visit {
                    Visit::State(leaf) => leaves.push(leaf),
                    Visit::Region(inner) => add(machine, inner, leaves),
                }
            }
        }
        let mut leaves = Leaves::new();
        add(self.machine, self.chart[ROOT].region, &mut leaves);
        leaves
    }

    /// Whether a pick beats one that would exit some of the same states.
    fn beats(&self, pick: Candidate, rival: Candidate) -> bool {
        let (ours, theirs) = (self.transition(pick.transition), self.transition(rival.transition));
        let (our_unit, their_unit) = (self.chart[ours.state].unit, self.chart[theirs.state].unit);
        // Of two that clash, the one in the outer unit exits the state that mounts the other.
        if our_unit != their_unit {
            return our_unit < their_unit;
        }
        let is_inside = pick.source != rival.source && self.chart.holds(rival.source, pick.source);
        ours.priority > theirs.priority || (ours.priority == theirs.priority && is_inside)
    }
}

impl Engine {
    #[inline(always)]
    pub(super) fn settle(&mut self, turn: &mut Turn) -> Result<(), Halt> {
        turn.steps = 0;
        loop {
            if self.fire_request(turn)?.is_some() || self.choose_and_fire(turn, None)? {
                continue;
            }
            let Some(message) = turn.machine.pending_if_any().and_then(|pending| pending.own_messages.peek()) else {
                return Ok(());
            };
            if turn.own_messages == MOST_OWN_MESSAGES {
                return Err(self.message_cycle(turn, message));
            }
            turn.own_messages += 1;
            self.deliver_own(turn)?;
        }
    }

    /// Fires the oldest transition that a statement asked for, and gives the state whose children it exited.
    #[inline(always)]
    pub(super) fn fire_request(&mut self, turn: &mut Turn) -> Result<Option<StateIndex>, Halt> {
        let Some(&transition) = turn.machine.pending_if_any().and_then(|pending| pending.requests.first()) else {
            return Ok(None);
        };
        let pick = Candidate { transition, source: turn.transition(transition).state };
        self.count_step(turn, pick)?;
        turn.machine.pending().requests.remove(0);
        self.fire(turn, &[pick], None)?;
        Ok(Some(turn.transition(transition).domain))
    }

    /// Tells whether anything fired.
    #[inline(always)]
    pub(super) fn choose_and_fire(&mut self, turn: &mut Turn, delivery: Option<Delivery>) -> Result<bool, Halt> {
        let tip = turn.machine.tip(turn.chart[ROOT].region);
        let [Visit::State(_)] = *turn.chart[tip].plan.leaves else {
            return self.choose_among(turn, &turn.leaves(), delivery);
        };
        let Some(pick) = self.pick(turn, tip, delivery, None)? else { return Ok(false) };
        self.count_step(turn, pick)?;
        self.fire(turn, &[pick], delivery).map(|()| true)
    }

    #[inline(never)]
    pub(super) fn choose_among(
        &mut self,
        turn: &mut Turn,
        leaves: &[StateIndex],
        delivery: Option<Delivery>,
    ) -> Result<bool, Halt> {
        let mut answers = Answers::new();
        let mut kept: SmallVec<[Candidate; 4]> = SmallVec::new();
        for &leaf in leaves {
            let Some(pick) = self.pick(turn, leaf, delivery, Some(&mut answers))? else { continue };
            let exits = |pick: &Candidate| &turn.chart[turn.transition(pick.transition).domain].inside;
            // The kept picks exit separate ranges in order, so those that this one clashes with are the last.
            let clashes =
                |rival: &&Candidate| exits(rival).start < exits(&pick).end && exits(&pick).start < exits(rival).end;
            let first_rival = kept.len() - kept.iter().rev().take_while(clashes).count();
            if kept[first_rival..].iter().all(|&rival| turn.beats(pick, rival)) {
                kept.truncate(first_rival);
                kept.push(pick);
            }
        }
        let Some(&first) = kept.first() else { return Ok(false) };
        self.count_step(turn, first)?;
        self.fire(turn, &kept, delivery).map(|()| true)
    }

    #[inline(always)]
    fn pick(
        &mut self,
        turn: &Turn,
        leaf: StateIndex,
        delivery: Option<Delivery>,
        mut answers: Option<&mut Answers>,
    ) -> Result<Option<Candidate>, Halt> {
        let plan = &turn.chart[leaf].plan;
        let mut pick = None;
        if let Some(Delivery { message, payload }) = delivery {
            for &candidate in plan.triggered.iter().filter(|it| turn.transition(it.transition).message == Some(message))
            {
                if self.is_enabled(turn, leaf, candidate.transition, payload, answers.as_deref_mut())? {
                    pick = Some(candidate);
                    break;
                }
            }
            if pick.is_none() {
                return Ok(None);
            }
        }
        for &candidate in &plan.untriggered {
            let transition = turn.transition(candidate.transition);
            if pick.is_some_and(|pick| transition.priority <= turn.transition(pick.transition).priority) {
                break;
            }
            let held_back = !turn.allows_timeouts && transition.deadline.is_some();
            if !held_back && self.is_enabled(turn, leaf, candidate.transition, self.base, answers.as_deref_mut())? {
                return Ok(Some(candidate));
            }
        }
        Ok(pick)
    }

    #[inline(always)]
    fn is_enabled(
        &mut self,
        turn: &Turn,
        leaf: StateIndex,
        index: u32,
        frame: *mut Slot,
        answers: Option<&mut Answers>,
    ) -> Result<bool, Halt> {
        let transition = turn.transition(index);
        // With one leaf, the plan has already left out each `any` whose target is active.
        let Some(answers) = answers else { return self.may_fire(turn, transition, frame) };
        if transition.is_any && turn.machine.is_active(transition.target) {
            return Ok(false);
        }
        if turn.chart[transition.state].region == turn.chart[leaf].region {
            return self.may_fire(turn, transition, frame);
        }
        if let Some(&(_, answer)) = answers.iter().find(|answer| answer.0 == index) {
            return Ok(answer);
        }
        self.may_fire(turn, transition, frame).inspect(|&answer| answers.push((index, answer)))
    }

    #[inline(always)]
    fn may_fire(&mut self, turn: &Turn, transition: &Transition, frame: *mut Slot) -> Result<bool, Halt> {
        Ok(self.clauses_hold(turn, transition, frame)?
            && (transition.outranked_by == 0 || !self.is_shut_out(turn, transition)?))
    }

    #[inline(always)]
    fn clauses_hold(&mut self, turn: &Turn, transition: &Transition, frame: *mut Slot) -> Result<bool, Halt> {
        let machine = turn.machine;
        if transition.deadline.is_some_and(|deadline| !reached(machine.now, machine.time(deadline))) {
            return Ok(false);
        }
        transition.condition.map_or(Ok(true), |condition| self.run_in(frame, machine, transition.state, condition))
    }

    /// Whether a better `any` of the same state holds while its target is active.
    fn is_shut_out(&mut self, turn: &Turn, transition: &Transition) -> Result<bool, Halt> {
        for &better in &turn.chart[transition.state].standing[..transition.outranked_by as usize] {
            let better = turn.transition(better);
            if turn.machine.is_active(better.target) && self.clauses_hold(turn, better, self.base)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn count_step(&mut self, turn: &mut Turn, pick: Candidate) -> Result<(), Halt> {
        turn.steps += 1;
        if turn.steps + STEPS_KEPT > MOST_STEPS { self.near_step_limit(turn, pick) } else { Ok(()) }
    }

    #[cold]
    fn near_step_limit(&mut self, turn: &Turn, pick: Candidate) -> Result<(), Halt> {
        let (program, target) = (self.program(), turn.transition(pick.transition).target);
        let mut machine = turn.machine;
        let steps = &mut machine.pending().last_targets;
        steps.truncate((turn.steps + STEPS_KEPT - MOST_STEPS - 1) as usize);
        steps.push(target);
        if turn.steps <= MOST_STEPS {
            return Ok(());
        }
        let start = steps[..steps.len() - 1].iter().rposition(|&state| state == target).unwrap_or(0);
        let names: Vec<String> =
            steps[start..].iter().map(|&state| program.state_path(turn.chart, state, false)).collect();
        let problem = format!("made {MOST_STEPS} steps without settling, in the cycle {}", names.join(" -> "));
        Err(self.warn_once(turn, pick.source, &problem))
    }

    #[cold]
    fn message_cycle(&mut self, turn: &Turn, message: u32) -> Halt {
        let name = &self.program().message_shapes[message as usize].name;
        self.warn_once(
            turn,
            ROOT,
            &format!("sent itself {MOST_OWN_MESSAGES} messages in one frame, in a cycle through `{name}`"),
        )
    }

    fn warn_once(&mut self, turn: &Turn, state: StateIndex, problem: &str) -> Halt {
        let mut machine = turn.machine;
        if let Some(source) = turn.chart[state].source.filter(|_| machine.status & WARNED == 0) {
            machine.status |= WARNED;
            let message = format!("`{}` {problem}", turn.chart.name);
            let location = self.program().checked[source].location.clone();
            self.tell(|host| host.warning(Warning { message, location }));
        }
        Halt
    }
}
