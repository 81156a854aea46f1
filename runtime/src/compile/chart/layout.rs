//! Lays an instance out as one flat block, in which states that can't be active together share slots.

use versa_lang::check::{self, Clock, Meaning, StateId, VariableRole};
use versa_lang::graph::{NodeKind, Receiver};
use versa_lang::script::History;

use super::{Chart, Handler, Offset, ROOT, Routines, StateIndex, Time, TimedBlock, Timing};
use crate::compile::build::{Piece, Start};
use crate::compile::{Compiler, Entry, Unit};

/// What a state's bodies ask of it.
#[derive(Clone, Default)]
pub(in crate::compile) struct Needs {
    clock: bool,
    child_clock: bool,
    waits: bool,
    /// The targets of its `->` statements.
    requests: Vec<(StateId, History)>,
    sends_to_itself: bool,
    /// The most history that any transition restores here.
    last_child: bool,
    deep_history: bool,
}

impl Needs {
    /// A debugger's expression may read any state's `time.local`, and send the machine a message.
    pub fn of_states(program: &check::Checked, is_debugging: bool) -> Vec<Needs> {
        let mut needs = vec![
            Needs { clock: is_debugging, sends_to_itself: is_debugging, ..Needs::default() };
            program.states.len()
        ];
        let mut targets: Vec<(StateId, History)> =
            program.states.iter().flat_map(|state| &state.transitions).map(|it| (it.target, it.history)).collect();
        for body in &program.bodies {
            let Some(state) = body.scope.state else { continue };
            let own = &mut needs[state.index()];
            own.waits |= body.waits && !matches!(body.role, check::Role::Function(_));
            for node in body.graph.ids() {
                match (&body.typed.node(node).meaning, &body.graph[node].kind) {
                    (Meaning::Clock(Clock::Local), _) if body.role.is_any() => own.child_clock = true,
                    (Meaning::Clock(Clock::Local), _) => own.clock = true,
                    (&Meaning::State(state), NodeKind::Request { target, .. }) => {
                        own.requests.push(*targets.push_mut((state, target.history)))
                    }
                    (_, NodeKind::Send { to: Receiver::Own, .. }) => own.sends_to_itself = true,
                    _ => {}
                }
            }
        }
        for (target, history) in targets {
            needs[target.index()].last_child |= history != History::None;
            needs[target.index()].deep_history |= history == History::Deep;
        }
        for (index, state) in program.states.iter().enumerate() {
            if state.parent.is_some_and(|parent| needs[parent.index()].deep_history) {
                (needs[index].last_child, needs[index].deep_history) = (true, true);
            }
            needs[index].clock |= state.timed.iter().any(|timed| !matches!(timed.timing, check::Timing::At(_)));
        }
        needs
    }
}

/// Hands out slots.
struct Cursor(Offset);

impl Cursor {
    fn take(&mut self, slots: usize) -> Offset {
        let offset = self.0;
        self.0 = self.0.saturating_add(slots as u32);
        offset
    }
}

impl Compiler<'_> {
    /// Gives a chart's states their slots, transitions and routines.
    pub(in crate::compile) fn lay_out(&mut self, chart: &mut Chart) {
        let mut cursor = Cursor(self.first_free_slot);
        chart.counts = crate::world::HEADER_SLOTS..self.first_free_slot;
        self.lay_out_lasting(chart, &mut cursor);
        chart.size = self.lay_out_state(chart, ROOT, cursor.0);
        for index in (ROOT..chart.states.len() as StateIndex).rev() {
            chart.rank_any_transitions(index);
            chart.find_alarms(index);
        }
        self.find_messages(chart);
        let machine = source_machine(chart);
        let [spawn, inbox, turn, destroy, mend] =
            [Start::Spawn, Start::Inbox, Start::Turn, Start::Destroy, Start::Mend]
                .map(|start| self.routine(Entry::Piece(machine, Piece::Start(start))));
        chart.routines = Routines { spawn, inbox, turn, destroy, mend };
    }

    fn find_messages(&mut self, chart: &mut Chart) {
        let messages = 0..self.program.messages.len() as u32;
        chart.heard = (chart.states.iter().flat_map(|state| &state.on_message).map(|handler| handler.0))
            .chain(chart.transitions.iter().filter_map(|transition| transition.message))
            .chain(messages.clone().filter(|&message| chart.waits_until.is_some() && self.facts.is_awaited(message)))
            .collect();
        chart.heard.sort_unstable();
        chart.heard.dedup();
        let case = |message| chart.heard.binary_search(&message).unwrap_or(chart.heard.len()) as u32;
        chart.cases = messages.map(case).collect();
        let sends = |state: &super::State| state.source.is_some_and(|it| self.needs[it.index()].sends_to_itself);
        chart.sends_to_itself = self.facts.functions_send_to_self() || chart.states.iter().any(sends);
        chart.has_agenda = chart.sends_to_itself || !chart.requests.is_empty();
        chart.has_polled = chart.transitions.iter().any(|it| it.is_polled);
    }

    /// The slots that no two states share: parameters, regions, history and counted variables.
    fn lay_out_lasting(&mut self, chart: &mut Chart, cursor: &mut Cursor) {
        let program = self.program;
        let source = |chart: &Chart, index: StateIndex| chart[index].source.expect("only state zero has no source");
        let states = ROOT..chart.states.len() as StateIndex;
        for index in states.clone() {
            let outer = chart[index].outer;
            chart.region_count += u32::from(outer == 0);
            chart[index].region = if outer == 0 { cursor.take(1) } else { chart[outer].region };
        }
        chart.waits_until =
            states.clone().any(|it| self.needs[source(chart, it).index()].waits).then(|| cursor.take(1));
        // A behaviour's history slots stand together, so that each entry can clear them at once.
        let mut by_unit: Vec<StateIndex> = states.clone().collect();
        by_unit.sort_by_key(|&index| chart[index].unit);
        for index in by_unit {
            if chart[index].mount.is_some() {
                chart[index].mount_slots.start = cursor.take(1);
            }
            if self.needs[source(chart, index).index()].last_child && !chart[index].is_parallel {
                chart[index].last_child = Some(*chart.histories.push_mut(cursor.take(1)));
            }
            let unit = chart[index].unit;
            chart[unit].mount_slots.end = cursor.0;
        }
        chart.parameters = cursor.0..cursor.0;
        for index in states {
            let first = chart.counted.len();
            for &variable in &program[source(chart, index)].variables {
                let shape = self.shapes.of(program[variable].ty);
                let is_parameter = index == ROOT && program[variable].kind == VariableRole::Parameter;
                if is_parameter || shape.is_counted() {
                    let offset = cursor.take(shape.size);
                    chart.variables.insert((index, variable), offset);
                    chart.counted.extend(shape.counted.iter().map(|inside| offset.saturating_add(*inside)));
                    chart.parameters.end = if is_parameter { cursor.0 } else { chart.parameters.end };
                }
            }
            chart[index].counted = first..chart.counted.len();
        }
    }

    /// Lays out a state and all that is inside it from `start`, and gives the end.
    fn lay_out_state(&mut self, chart: &mut Chart, index: StateIndex, start: Offset) -> Offset {
        let (program, mut cursor) = (self.program, Cursor(start));
        let id = chart[index].source.expect("only state zero has no source");
        let (source, needs) = (&program[id], self.needs[id.index()].clone());
        for &variable in &source.variables {
            if self.constant_of(variable).is_none() {
                let size = self.shapes.of(program[variable].ty).size;
                chart.variables.entry((index, variable)).or_insert_with(|| cursor.take(size));
            }
        }
        let unit = Unit { chart: source_machine(chart), root: chart[index].unit };
        let handlers = |bodies: &[check::BodyId]| bodies.iter().copied().map(Handler::Body).collect();
        let state = &mut chart[index];
        (state.on_enter, state.on_update, state.on_exit) =
            (handlers(&source.on_enter), handlers(&source.on_update), handlers(&source.on_exit));
        state.on_message = source.on_message.iter().map(|&(message, body)| (message.0, Handler::Body(body))).collect();
        for (hook, (_, message)) in self.hooks_of(id).into_iter().enumerate() {
            match message {
                Some(message) => state.on_message.push((message.0, Handler::Hook(hook))),
                None => [&mut state.on_enter, &mut state.on_update, &mut state.on_exit][hook].push(Handler::Hook(hook)),
            }
        }
        let bodies = (source.on_enter.iter().copied().chain(source.on_message.iter().map(|handler| handler.1)))
            .chain(source.timed.iter().map(|timed| timed.body));
        state.waiting = bodies.filter(|&body| program[body].waits).map(|body| self.handler(body, unit)).collect();
        state.clock = needs.clock.then(|| cursor.take(2));
        state.entered = (!needs.clock && index != ROOT).then(|| cursor.take(1));
        state.child_clock = needs.child_clock.then(|| cursor.take(2));
        state.can_wait = needs.waits;
        for timed in &source.timed {
            let (timing, slots) = match timed.timing {
                check::Timing::At(time) => (Timing::At(self.time(time, unit)), 1),
                check::Timing::Every(period) => (Timing::Every(self.time(period, unit)), 3),
                check::Timing::During(from, to) => (Timing::During(self.time(from, unit), self.time(to, unit)), 4),
            };
            state.timed.push(TimedBlock { timing, slots: cursor.take(slots), body: timed.body });
        }
        self.add_transitions(chart, index, source, unit, &mut cursor);
        chart[index].has_requests = !needs.requests.is_empty();
        for (target, history) in needs.requests {
            let key @ (_, target, _) = (index, self.positions.state(unit.root, target), history as u8);
            if !chart.requests.contains_key(&key) {
                let request = chart.add_transition(index, target, history);
                chart.transitions[request as usize].is_request = true;
                chart.requests.insert(key, request);
            }
        }

        for mount in chart[index].mounts.clone() {
            cursor.0 = self.lay_out_state(chart, mount, cursor.0);
        }
        let mut end = cursor.0;
        for child in chart[index].children.clone() {
            let start = if chart[index].is_parallel { end } else { cursor.0 };
            end = end.max(self.lay_out_state(chart, child, start));
        }
        end
    }

    fn add_transitions(
        &mut self,
        chart: &mut Chart,
        index: StateIndex,
        source: &check::State,
        unit: Unit,
        cursor: &mut Cursor,
    ) {
        let first = chart.transitions.len() as u32;
        for written in &source.transitions {
            let added = chart.add_transition(index, self.positions.state(unit.root, written.target), written.history);
            let deadline = written.after.map(|time| (cursor.take(1), self.time(time, unit)));
            let state = &mut chart[index];
            (if written.any { &mut state.child_deadlines } else { &mut state.deadlines }).extend(deadline);
            let transition = &mut chart.transitions[added as usize];
            transition.is_any = written.any;
            transition.priority = written.priority;
            transition.message = written.on.map(|message| message.0);
            transition.deadline = deadline.map(|(slot, _)| slot);
            (transition.condition, transition.action) = (written.when, written.action);
            transition.is_polled = written.when.is_some_and(|body| !self.facts.is_self_contained(body));
        }
        chart[index].transitions = first..chart.transitions.len() as u32;
    }

    fn time(&mut self, body: check::BodyId, unit: Unit) -> Time {
        let constant = self.fold_body(body).map(|place| f64::from_bits(self.constants.slots(place, 1)[0]));
        Time { routine: constant.is_none().then(|| self.handler(body, unit)), constant: constant.unwrap_or(0.0), body }
    }
}

fn source_machine(chart: &Chart) -> u32 {
    chart.machine.map_or(0, |machine| machine.0)
}
