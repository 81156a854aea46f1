//! A machine's turn: its messages, its update, its settling, and how long it may then sleep.

use super::choosing::Choosing;
use super::walk::Walk;
use super::*;
use crate::compile::chart::Timing;
use crate::world::{AGENDA, TOLERANCE};

struct Updating;

impl Walk for Updating {
    fn has_work(&self, builder: &Builder, state: StateIndex) -> bool {
        builder.state(state).has_update()
    }

    fn visit(&mut self, builder: &mut Builder, state: StateIndex) -> bool {
        builder.piece(Piece::Update(state));
        true
    }
}

struct Listening(u32, Value);

impl Walk for Listening {
    fn has_work(&self, builder: &Builder, state: StateIndex) -> bool {
        builder.awaits(state, self.0) || builder.state(state).on_message.iter().any(|it| it.0 == self.0)
    }

    fn visit(&mut self, builder: &mut Builder, state: StateIndex) -> bool {
        let Listening(message, given) = *self;
        if builder.awaits(state, message) {
            let resume = Helper::numbered(helpers::resume_on, u64::from(state) << 32 | u64::from(message));
            builder.if_pending(|builder| {
                _ = builder.running_helper(Helper { shapes: [given.ty; 2], ..resume }, Type::NOTHING, &[given])
            });
        }
        let handlers = builder.state(state).on_message.clone().into_iter().filter(|it| it.0 == message);
        handlers.for_each(|(_, handler)| builder.run(state, handler, given));
        true
    }
}

/// Jumps to its label if there is something to do in every frame.
struct Alarms(Label);

impl Walk for Alarms {
    fn has_work(&self, builder: &Builder, state: StateIndex) -> bool {
        builder.state(state).is_busy || !builder.state(state).alarms.is_empty()
    }

    fn visit(&mut self, builder: &mut Builder, state: StateIndex) -> bool {
        if builder.state(state).is_busy {
            builder.jump(self.0);
            return false;
        }
        let alarms = builder.state(state).alarms.clone();
        builder.take_earliest(next_alarm(), &alarms);
        true
    }
}

impl Builder<'_, '_> {
    pub(super) fn start(&mut self, start: Start) {
        match start {
            Start::Turn => return self.turn(),
            Start::Spawn => {
                self.piece(Piece::Enter(ROOT, false));
                self.halt_if_finished();
                return self.settle_and_rest();
            }
            Start::Destroy => self.exit(ROOT, ROOT, true),
            Start::Inbox => {
                let (again, settle, end, [zero, never]) =
                    (self.label(), self.label(), self.label(), [self.int(0), self.float(f64::NAN)]);
                self.store(horizon().place, never);
                self.bind(again);
                self.branch_if(header(Header::INBOX, Type::INT), false, end);
                self.store(steps().place, zero);
                self.deliver_next(helpers::next_message, settle, end);
                self.bind(settle);
                self.store(steps().place, zero);
                self.piece(Piece::Settle);
                self.jump(again);
                self.bind(end);
            }
            Start::Mend => {
                let (state, end, settle) = (self.parameter(Type::INT, false, &mut 0), self.label(), self.label());
                let (states, nothing) =
                    (Vec::from_iter(ROOT..self.own_chart().states.len() as StateIndex), self.nothing());
                self.for_number(state, &states, [end, settle], |it, state| {
                    _ = it.call_piece(Piece::Enter(state, false), nothing)
                });
                self.bind(settle);
                self.halt_if_finished();
                self.settle_and_rest();
                self.bind(end);
            }
        }
        self.emit(Op::Finish(false), &[]);
    }

    fn settle_and_rest(&mut self) {
        self.store(horizon().place, now());
        self.piece(Piece::Settle);
        self.rest();
    }

    /// Ends the run with the machine's next alarm.
    fn rest(&mut self) {
        let (busy, never) = (self.label(), self.float(f64::INFINITY));
        if !self.state(ROOT).is_busy {
            self.store(next_alarm().place, never);
            self.walk(&mut Alarms(busy));
            self.emit(Op::Finish(false), &[]);
        }
        self.bind(busy);
        self.emit(Op::Finish(true), &[]);
    }

    fn take_earliest(&mut self, mut earliest: Value, alarms: &[Offset]) {
        for &alarm in alarms {
            earliest = self.primitive(Primitive::MinFloat, Type::FLOAT, &[earliest, slot(alarm, Type::FLOAT)]);
        }
        self.store(next_alarm().place, earliest);
    }

    /// The usual settling, with no request and no message, is part of the turn itself.
    fn turn(&mut self) {
        let (again, agenda, nothing) = (self.label(), self.label(), self.nothing());
        let mut choosing = Choosing::new(None, nothing, now());
        let chart = self.own_chart();
        let leaves: Vec<StateIndex> =
            if chart.has_regions() || chart.is_large() { Vec::new() } else { chart.tips(ROOT).collect() };
        let [updates, settles] = [(); 2].map(|()| leaves.iter().map(|&leaf| (leaf, self.label())).collect::<Vec<_>>());
        let (tip, has_agenda) = (slot(self.state(ROOT).region, Type::INT), self.own_chart().has_agenda);
        let check_agenda = |builder: &mut Self| has_agenda.then(|| builder.branch_on_status(AGENDA, true, agenda));
        if leaves.is_empty() {
            self.walk(&mut Updating);
            self.bind(again);
            check_agenda(self);
            self.choose(&mut choosing);
            self.if_conditions_send(agenda);
            self.rest();
        } else {
            self.switch(tip, &updates, updates[0].1);
            for (&(leaf, update), &(_, settle)) in updates.iter().zip(&settles) {
                let mut path: Vec<StateIndex> = self.own_chart().ancestry(leaf).collect();
                path.reverse();
                self.bind(update);
                path.iter().for_each(|&state| self.piece(Piece::Update(state)));
                self.bind(settle);
                check_agenda(self);
                self.choose_for(&mut choosing, leaf);
                self.if_conditions_send(agenda);
                self.rest_in(&path);
            }
            self.bind(again);
            self.switch(tip, &settles, agenda);
        }
        if has_agenda {
            self.bind(agenda);
            self.store(horizon().place, now());
            self.call_piece(Piece::Settle, nothing);
            self.rest();
        }
        self.fire_picks(choosing, |builder, transition| {
            let leaf = transition.and_then(|it| builder.own_chart().leaf_entered_by(it));
            builder.jump(settles.iter().find(|it| Some(it.0) == leaf).map_or(again, |it| it.1));
        });
    }

    fn if_conditions_send(&mut self, agenda: Label) {
        if self.own_chart().sends_to_itself && self.own_chart().has_polled {
            self.branch_on_status(AGENDA, true, agenda);
        }
    }

    /// As `rest`, where these are the active states.
    fn rest_in(&mut self, path: &[StateIndex]) {
        let is_busy = path.iter().any(|&state| self.state(state).is_busy);
        if !is_busy {
            let alarms: Vec<Offset> = path.iter().flat_map(|&state| &self.state(state).alarms).copied().collect();
            let first = alarms.first().map_or_else(|| self.float(f64::INFINITY), |&first| slot(first, Type::FLOAT));
            self.take_earliest(first, alarms.get(1..).unwrap_or_default());
        }
        self.emit(Op::Finish(is_busy), &[]);
    }

    pub(super) fn settle(&mut self) {
        let (again, end, nothing) = (self.label(), self.label(), self.nothing());
        let mut choosing = Choosing::new(None, nothing, horizon());
        self.bind(again);
        self.requests_if_any(None);
        self.choose(&mut choosing);
        if self.own_chart().sends_to_itself {
            self.branch_on_status(AGENDA, false, end);
            self.deliver_next(helpers::next_own_message, again, end);
        } else {
            self.jump(end);
        }
        self.fire_picks(choosing, |builder, _| builder.jump(again));
        self.bind(end);
    }

    /// Goes to `if_fired`, or else on, once the requests have been fired.
    fn requests_if_any(&mut self, if_fired: Option<Label>) {
        if self.own_chart().transitions.iter().any(|transition| transition.is_request) {
            let (end, nothing) = (self.label(), self.nothing());
            self.branch_on_status(AGENDA, false, end);
            self.test_piece(Piece::Requests, nothing, true, if_fired.unwrap_or(end));
            self.bind(end);
        }
    }

    /// Takes a message off a queue. What it gives is its number, or that of a case that is no message, and its fields.
    fn deliver_next(&mut self, take: crate::registry::Thunk, then: Label, if_none: Label) {
        let heard = self.own_chart().heard.clone();
        let type_of = |builder: &Self, message: u32| builder.compiler.program.messages[message as usize].ty;
        let taken = self.raw_local(1 + heard.iter().map(|&it| self.size(type_of(self, it))).max().unwrap_or(0), None);
        self.define(taken, self.helper_op(Helper::new(take), Type::INT), &[]);
        let cases: Vec<u32> = (0..=heard.len() as u32).collect();
        self.for_number(Value::fresh(taken, Type::INT), &cases, [then, if_none], |builder, case| {
            let Some(&message) = heard.get(case as usize) else { return };
            let (ty, fields) = (type_of(builder, message), builder.local(type_of(builder, message)));
            builder.define(fields, Op::Copy(builder.size(ty)), &[Place::local(taken).plus(1)]);
            builder.piece_with(Piece::Deliver(message), Value::fresh(fields, ty).fixed());
        });
    }

    pub(super) fn deliver(&mut self, message: u32, given: Value) {
        let end = self.label();
        self.walk(&mut Listening(message, given));
        let has_exited = match self.own_chart().has_regions() {
            true => Some(self.truth_of(|builder, no| {
                let yes = builder.label();
                builder.requests_if_any(Some(yes));
                builder.jump(no);
                builder.bind(yes);
            })),
            false => {
                self.requests_if_any(Some(end));
                None
            }
        };
        let has_requests = self.own_chart().transitions.iter().any(|transition| transition.is_request);
        let mut choosing = Choosing::new(Some(message), given, horizon());
        choosing = choosing.after_requests(has_exited.filter(|_| has_requests).map(Value::fixed));
        self.choose(&mut choosing);
        self.jump(end);
        self.fire_picks(choosing, |builder, _| builder.jump(end));
        self.bind(end);
    }

    fn awaits(&self, state: StateIndex, message: u32) -> bool {
        self.state(state).can_wait && self.compiler.facts.is_awaited(message)
    }

    /// Its waiting handlers resume, then its timed blocks run, then `on update`.
    pub(super) fn update(&mut self, index: StateIndex) {
        if let Some(first) = self.own_chart().waits_until.filter(|_| self.state(index).can_wait) {
            let (later, soon) = (self.label(), self.soon());
            self.test(Test::AtMostFloat, slot(first, Type::FLOAT), soon, false, later);
            self.running_helper(Helper::numbered(helpers::resume_due, index), Type::NOTHING, &[]);
            self.bind(later);
        }
        if !self.state(index).timed.is_empty() {
            self.run_timed(index);
        }
        self.run_all(index, self.state(index).on_update.clone());
    }

    /// The times up to this count as reached.
    fn soon(&mut self) -> Value {
        let tolerance = self.float(TOLERANCE);
        self.primitive(Primitive::AddFloat, Type::FLOAT, &[now(), tolerance]).fixed()
    }

    fn run_timed(&mut self, index: StateIndex) {
        let (blocks, due, under_way) = (self.state(index).timed.clone(), self.label(), self.label());
        let (soon, whole) = (self.soon(), self.float(1.0));
        for (position, block) in (1..).zip(&blocks) {
            let is_last = position == blocks.len();
            self.test(
                Test::AtMostFloat,
                slot(block.due(), Type::FLOAT),
                soon,
                !is_last,
                if is_last { under_way } else { due },
            );
        }
        self.bind(due);
        let next =
            self.in_state_code(index, |it| it.helper(Helper::numbered(helpers::next_due, index), Type::INT, &[]));
        self.for_number(next, &Vec::from_iter(0..blocks.len() as u32), [due, under_way], |builder, position| {
            let block = blocks[position as usize];
            if let Timing::Every(period) = block.timing {
                // A tiny period is a loop like any other.
                let spend = Helper::numbered(helpers::spend, 16 + blocks.len() as u32);
                builder.in_state_code(index, |it| it.at_value(period.body, |it| it.helper(spend, Type::NOTHING, &[])));
            }
            builder.run(index, Handler::Body(block.body), whole);
        });
        self.bind(under_way);
        for block in blocks.iter().filter(|block| matches!(block.timing, Timing::During(..))) {
            let (skip, clock) = (self.label(), self.state(index).clock.expect("a state with a `during` has a clock"));
            self.test(Test::AtMostFloat, slot(block.slots, Type::FLOAT), soon, false, skip);
            let progress = Helper::numbered(helpers::block_progress, u64::from(clock) << 32 | u64::from(block.slots));
            let progress = self.helper(progress, Type::FLOAT, &[]).fixed();
            self.run(index, Handler::Body(block.body), progress);
            self.bind(skip);
        }
    }
}
