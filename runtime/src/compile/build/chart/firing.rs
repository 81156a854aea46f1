//! Exiting and entering states, and firing transitions.

use super::*;
use crate::compile::chart::{Time, Timing};
use crate::world::{Event, FINISHED, MOST_QUIET_STEPS, TOLERANCE};

impl Builder<'_, '_> {
    pub(super) fn fire(&mut self, transition: u32, given: Value) {
        self.trace(helpers::trace_transition, transition.into());
        self.piece(Piece::Leave(transition));
        self.piece_with(Piece::Act(transition), given);
        self.piece(Piece::Arrive(transition));
    }

    pub(super) fn count_step(&mut self, transition: Value) {
        let (fine, one, most) = (self.label(), self.int(1), self.int(MOST_QUIET_STEPS));
        let more = self.primitive(Primitive::WrappingAdd, Type::INT, &[steps(), one]);
        self.store(steps().place, more);
        self.test(Test::Less, most, steps(), false, fine);
        self.helper(Helper::new(helpers::near_step_limit), Type::NOTHING, &[transition]);
        self.bind(fine);
    }

    /// All the exits, last to first, then all the actions, then all the entries.
    pub(super) fn fire_all(&mut self, message: Option<u32>, given: Value) {
        let chart = self.own_chart();
        let fits = |it: &Transition| !it.is_request && (it.message.is_none() || it.message == message);
        let transitions: Vec<u32> = (0..).zip(&chart.transitions).filter(|it| fits(it.1)).map(|it| it.0).collect();
        let first = self.helper(Helper::new(helpers::start_firing), Type::INT, &[]).fixed();
        self.count_step(first);
        self.trace(helpers::trace_picks, 0);
        for (step, piece) in (0_u32..).zip([Piece::Leave, Piece::Act, Piece::Arrive]) {
            let (again, end) = (self.label(), self.label());
            self.bind(again);
            let transition = self.helper(Helper::numbered(helpers::next_pick, step), Type::INT, &[]);
            self.for_number(transition, &transitions, [again, end], |builder, it| builder.piece_with(piece(it), given));
            self.bind(end);
        }
    }

    pub(super) fn fire_requests(&mut self, sense: bool, label: Label) {
        let requests: Vec<u32> =
            (0..).zip(&self.own_chart().transitions).filter(|it| it.1.is_request).map(|it| it.0).collect();
        let (again, end, has_fired, [no, yes]) =
            (self.label(), self.label(), self.local(Type::BOOL), [false, true].map(|it| self.truth(it)));
        self.assign(has_fired, no);
        self.bind(again);
        let (request, nothing) = (self.helper(Helper::new(helpers::next_request), Type::INT, &[]), self.nothing());
        self.for_number(request, &requests, [again, end], |builder, request| {
            builder.fire(request, nothing);
            builder.assign(has_fired, yes);
        });
        self.bind(end);
        self.branch_if(Value::fresh(has_fired, Type::BOOL), sense, label);
    }

    pub(super) fn leave(&mut self, transition: u32) {
        let &Transition { state, domain, action, .. } = self.transition(transition);
        self.exit_inside(domain, state, action.is_some());
    }

    /// The action still sees the variables of the state that it is written in, so those go after it.
    pub(super) fn act(&mut self, transition: u32, given: Value) {
        let &Transition { state, domain, action: Some(action), .. } = self.transition(transition) else { return };
        self.run(state, Handler::Body(action), given);
        let exited: Vec<_> = self.own_chart().ancestry(state).take_while(|&it| it != domain).collect();
        exited.into_iter().for_each(|state| self.clear(state));
    }

    pub(super) fn arrive(&mut self, transition: u32) {
        let Transition { domain, path, history, .. } = self.transition(transition).clone();
        self.enter_inside(domain, &path, history);
        if domain == ROOT && path.first().is_none_or(|&child| self.state(child).is_final) {
            self.halt_if_finished();
        }
    }

    pub(super) fn halt_if_finished(&mut self) {
        if self.state(ROOT).children.iter().any(|&child| self.state(child).is_final) {
            let running = self.label();
            self.branch_on_status(FINISHED, false, running);
            self.running_helper(Helper::new(helpers::finish), Type::NOTHING, &[]);
            self.bind(running);
        }
    }

    /// Exits what is inside a state. `known` is active, and it and the states around it may keep their variables.
    fn exit_inside(&mut self, index: StateIndex, known: StateIndex, keeps: bool) {
        let (chart, children) = (self.own_chart(), &self.state(index).children);
        let on_path = children[..children.partition_point(|&child| child <= known)].last().copied();
        let on_path = on_path.filter(|&child| chart.holds(child, known));
        match on_path {
            _ if chart[index].is_parallel => children.clone().into_iter().rev().for_each(|region| match on_path {
                Some(child) if child == region => self.exit(region, known, keeps),
                _ => self.piece(Piece::Exit(region)),
            }),
            Some(child) => self.exit(child, known, keeps),
            None if children.is_empty() => {}
            None => self.piece(Piece::ExitChild(index)),
        }
    }

    /// The state that mounts a behaviour may still read its variables, and clears them with its own.
    pub(super) fn exit(&mut self, index: StateIndex, known: StateIndex, keeps: bool) {
        versa_lang::with_stack(|| self.exit_inside(index, known, keeps));
        self.piece(Piece::ExitOwn(index));
        if !keeps && self.state(index).mount.is_none() {
            self.clear(index);
        }
    }

    pub(super) fn exit_child(&mut self, index: StateIndex) {
        let mut children = self.state(index).children.clone();
        children.retain(|&child| self.compiler.traces || self.own_chart().has_work_on_exit(child));
        self.for_active(index, &children, |builder, child| builder.piece(Piece::Exit(child)));
        if children.len() < self.state(index).children.len() {
            self.set_slot(self.state(index).region, index);
        }
    }

    pub(super) fn exit_own(&mut self, index: StateIndex) {
        self.state(index).mounts.clone().into_iter().rev().for_each(|mount| self.piece(Piece::Exit(mount)));
        if self.state(index).can_wait || self.state(index).has_requests {
            self.if_pending(|it| {
                _ = it.running_helper(Helper::numbered(helpers::leave_state, index), Type::NOTHING, &[])
            });
        }
        self.trace(helpers::trace_state, (Event::Exit as u64) << 32 | u64::from(index));
        self.run_all(index, self.state(index).on_exit.clone());
        self.set_slot(self.state(index).region, self.state(index).outer);
    }

    /// Releases a state's variables, and its behaviours'.
    fn clear(&mut self, index: StateIndex) {
        for position in self.state(index).counted.clone() {
            let offset = self.own_chart().counted[position];
            self.emit(Op::Release, &[slot(offset, Type::INT).place]);
            self.set_slot(offset, 0);
        }
        self.state(index).mounts.clone().into_iter().for_each(|mount| self.clear(mount));
    }

    /// Enters a state and then its children: down `path` first, and below that as `history` says.
    pub(super) fn enter(&mut self, index: StateIndex, path: &[StateIndex], history: History) {
        self.piece(Piece::EnterOwn(index));
        versa_lang::with_stack(|| self.enter_inside(index, path, history));
    }

    fn enter_inside(&mut self, index: StateIndex, path: &[StateIndex], history: History) {
        let (state, is_deep) = (self.state(index), path.is_empty() && history == History::Deep);
        match path {
            _ if state.is_parallel => state.children.clone().into_iter().for_each(|region| match path {
                [next, rest @ ..] if *next == region => self.enter(region, rest, history),
                _ => self.piece(Piece::Enter(region, is_deep)),
            }),
            [next, rest @ ..] => self.enter(*next, rest, history),
            [] if state.children.is_empty() => {}
            [] if history != History::None && state.last_child.is_some() => self.piece(Piece::Restore(index, is_deep)),
            [] => self.piece(Piece::Enter(state.initial, is_deep)),
        }
    }

    pub(super) fn restore(&mut self, index: StateIndex, is_deep: bool) {
        let state @ &State { last_child: Some(last), initial, .. } = self.state(index) else { return };
        let others: Vec<_> = state.children.iter().copied().filter(|&child| child != initial).collect();
        let (end, default) = (self.label(), self.label());
        self.for_number(slot(last, Type::INT), &others, [end, default], |it, child| {
            it.piece(Piece::Enter(child, is_deep))
        });
        self.bind(default);
        self.piece(Piece::Enter(initial, is_deep));
        self.bind(end);
    }

    pub(super) fn enter_own(&mut self, index: StateIndex) {
        let state = self.state(index).clone();
        // A behaviour is not a child, and state zero has none of what is asked of a parent here.
        let parent = self.state(if state.mount.is_some() { 0 } else { state.parent });
        let (last_child, child_clock, child_deadlines) =
            (parent.last_child, parent.child_clock, parent.child_deadlines.clone());
        state.entered.inspect(|&entered| self.store(slot(entered, Type::FLOAT).place, now()));
        [Some(state.region), last_child].into_iter().flatten().for_each(|offset| self.set_slot(offset, index));
        for clock in state.clock.into_iter().chain(child_clock) {
            self.helper(Helper::numbered(helpers::mark_time, clock), Type::NOTHING, &[]);
        }
        if state.is_final && state.parent == ROOT {
            let (status, bit) = (header(offset_of!(Header, status), Type::INT), self.int(FINISHED.into()));
            let finished = self.primitive(Primitive::BitOr, Type::INT, &[status, bit]);
            self.store(status.place, finished);
        }
        self.trace(helpers::trace_state, (Event::Enter as u64) << 32 | u64::from(index));
        self.in_state_code(index, |builder| builder.set_up_state(builder.chart, index));
        self.run_all(index, state.on_enter);
        let deadlines =
            state.deadlines.iter().map(|it| (index, it)).chain(child_deadlines.iter().map(|it| (state.parent, it)));
        deadlines.for_each(|(of, &(offset, time))| self.set_time(of, offset, time, -TOLERANCE));
        for (number, block) in (0..).zip(&state.timed) {
            let times = match block.timing {
                Timing::At(time) => {
                    self.set_time(index, block.slots, time, 0.0);
                    continue;
                }
                Timing::Every(period) => vec![period],
                Timing::During(from, to) => vec![from, to],
            };
            self.in_state_code(index, |builder| {
                let mut values = Vec::new();
                for &time in &times {
                    let value = builder.time(time, block.timing);
                    values.push(builder.own(value).fixed());
                }
                let start = Helper::numbered(helpers::start_block, u64::from(index) << 32 | number);
                builder.at_value(times[times.len() - 1].body, |builder| builder.helper(start, Type::NOTHING, &values));
            });
        }
        state.mounts.iter().for_each(|&mount| self.piece(Piece::Enter(mount, false)));
    }

    fn set_time(&mut self, state: StateIndex, offset: Offset, time: Time, more: f64) {
        self.in_state_code(state, |builder| {
            let mut seconds = builder.time(time, Timing::At(time));
            if more != 0.0 {
                let more = builder.float(more);
                seconds = builder.primitive(Primitive::AddFloat, Type::FLOAT, &[seconds, more]);
            }
            let due = builder.primitive(Primitive::AddFloat, Type::FLOAT, &[now(), seconds]);
            builder.store(slot(offset, Type::FLOAT).place, due);
        })
    }

    /// A time that isn't NaN. A period is checked with its block.
    fn time(&mut self, time: Time, timing: Timing) -> Value {
        let seconds = match time.routine {
            Some(_) => self.evaluate(time.body, self.active.unit).fixed(),
            None => self.float(time.constant),
        };
        let fine = self.label();
        if !matches!(timing, Timing::Every(_)) && self.known_slot(seconds).is_none_or(|it| f64::from_bits(it).is_nan())
        {
            self.test(Test::EqualFloat, seconds, seconds, true, fine);
            self.at_value(time.body, |builder| builder.helper(Helper::new(helpers::bad_time), Type::NOTHING, &[]));
            self.bind(fine);
        }
        seconds
    }

    /// Emits code whose faults are shown at the value that `body` gives.
    pub(super) fn at_value<R>(&mut self, body: BodyId, emit: impl FnOnce(&mut Self) -> R) -> R {
        let (caller, at) = (Some(self.site()), self.compiler.program[body].result_pin());
        let Activation { id, at: outer, caller: outer_caller, .. } = self.active;
        (self.active.id, self.active.at, self.active.caller) = (Some(body), at, caller);
        let result = emit(self);
        (self.active.id, self.active.at, self.active.caller) = (id, outer, outer_caller);
        result
    }

    pub(super) fn run_all(&mut self, state: StateIndex, handlers: Vec<Handler>) {
        let nothing = self.nothing();
        handlers.into_iter().for_each(|handler| self.run(state, handler, nothing));
    }

    /// A store that nothing could have read gives way to this one.
    fn set_slot(&mut self, offset: Offset, number: u32) {
        let (place, value) = (slot(offset, Type::INT).place, self.int(number.into()));
        let is_blind = |it: &&Instruction| {
            matches!(it.op, Op::Copy(1)) && (it.operands[0].space == Space::Constant || it.operands[0] == now().place)
        };
        let back = self.routine.code.iter().rev().take(8).take_while(is_blind).position(|it| it.out == Some(place));
        match back.map(|back| self.routine.code.len() - 1 - back) {
            Some(earlier) => self.routine.code[earlier].operands[0] = value.place,
            None => self.store(place, value),
        }
    }

    fn trace(&mut self, thunk: crate::registry::Thunk, number: u64) {
        if self.compiler.traces {
            self.helper(Helper::numbered(thunk, number), Type::NOTHING, &[]);
        }
    }
}
