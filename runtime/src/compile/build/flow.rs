//! Execution links, compiled to jumps.
//!
//! No site can be entered again while it is running, so even a tangled graph needs no stack: two variables hold the
//! running site and loop, and each site saves the ones around it in locals of its own.

use super::schedule::{Leaving, Point, Schedule};
use super::*;

pub(super) struct Flow<'p> {
    pub schedule: Schedule<'p>,
    /// The point that will be emitted next.
    next: Option<Point>,
    /// A node's label is this plus its index.
    first_label: u32,
    labels: FxHashMap<Point, Label>,
    tracking: Option<Tracking>,
}

/// What a tangled graph keeps at run time.
struct Tracking {
    /// An index into `stops`, and one into `loops`.
    running: [LocalId; 2],
    saved: FxHashMap<NodeId, [LocalId; 2]>,
    stops: Vec<Point>,
    loops: Vec<NodeId>,
}

impl<'p> Builder<'_, 'p> {
    /// Emits the active body's statements.
    pub(super) fn statements(&mut self) {
        let graph = &*self.active.body.graph;
        let mut schedule = Schedule::new(graph);
        let mut order = std::mem::take(&mut schedule.order);
        let tracking = schedule.is_tangled.then(|| {
            let (running, zero) = ([(); 2].map(|()| self.local(Type::INT)), self.int(0));
            running.iter().for_each(|&local| self.assign(local, zero));
            order.extend([Leaving::Stop, Leaving::Break, Leaving::Continue].map(Point::Dispatch));
            Tracking { running, saved: FxHashMap::default(), stops: vec![Point::End], loops: Vec::new() }
        });
        order.push(Point::End);
        let first_label = self.routine.label_count;
        self.routine.label_count += graph.nodes.len() as u32;
        let mut flow = Flow { schedule, next: None, first_label, labels: FxHashMap::default(), tracking };
        let scopes = self.scopes();
        for (index, &point) in order.iter().enumerate() {
            flow.next = order.get(index + 1).copied();
            let is_reached = self.routine.code.last().is_none_or(|last| last.op.falls_through());
            if matches!(point, Point::End | Point::Dispatch(_)) && !is_reached && !flow.labels.contains_key(&point) {
                continue;
            }
            let label = self.label_of(&mut flow, point);
            self.bind(label);
            let probed = self.start_probed(scopes.as_ref(), point);
            match point {
                Point::Node(node) => self.at(node, None, |builder| {
                    builder.save_surroundings(&mut flow, node);
                    builder.statement(&mut flow, node);
                }),
                Point::Link { node, exit, link } => {
                    self.at(node, None, |builder| builder.take_link(&mut flow, node, exit, link))
                }
                Point::Repeat(node) => self.at(node, None, |builder| builder.repeat_loop(&mut flow, node)),
                Point::Dispatch(how) => self.dispatch(&mut flow, how),
                Point::End => self.reach_end(),
            }
            self.end_probed(probed);
        }
    }

    pub(super) fn label_of(&mut self, flow: &mut Flow, point: Point) -> Label {
        match point {
            Point::Node(node) => Label(flow.first_label + node.0),
            _ => *flow.labels.entry(point).or_insert_with(|| self.label()),
        }
    }

    pub(super) fn go(&mut self, flow: &mut Flow, point: Point) {
        match self.active.ending {
            _ if flow.next == Some(point) => {}
            // Ending takes one instruction, as a jump to the end would.
            Ending::Finish | Ending::Return if point == Point::End => self.reach_end(),
            _ => {
                let label = self.label_of(flow, point);
                self.jump(label);
            }
        }
    }

    pub(super) fn take_exit(&mut self, flow: &mut Flow, node: NodeId, exit: u32) {
        self.go(flow, flow.schedule.exit(node, exit));
    }

    pub(super) fn exit_label(&mut self, flow: &mut Flow, node: NodeId, exit: u32) -> Label {
        self.label_of(flow, flow.schedule.exit(node, exit))
    }

    /// Takes a node's first exit if its first input is true, and else its second.
    pub(super) fn choose_exit(&mut self, flow: &mut Flow, node: NodeId) {
        let falls_to = u32::from(flow.next == Some(flow.schedule.exit(node, 1)));
        let label = self.exit_label(flow, node, 1 - falls_to);
        self.branch(node, 0, falls_to == 1, label);
        self.take_exit(flow, node, falls_to);
    }

    fn save_surroundings(&mut self, flow: &mut Flow, node: NodeId) {
        if let Some(tracking) = flow.tracking.as_mut().filter(|_| flow.schedule.is_site(node)) {
            let saved = tracking.running.map(|running| self.own(Value::fresh(running, Type::INT).fixed()).place);
            tracking.saved.insert(node, saved.map(|place| place.base().expect("it is a local")));
        }
    }

    fn take_link(&mut self, flow: &mut Flow, node: NodeId, exit: u32, link: u32) {
        let (is_body, returns_to) = (flow.schedule.is_body(node, exit), flow.schedule.returns_to(node, exit, link));
        if is_body && link == 0 {
            self.start_round(node);
        }
        if let Some(Tracking { running, saved, stops, loops }) = &mut flow.tracking {
            let mut values = saved[&node].map(|local| Value::fresh(local, Type::INT).fixed());
            if let Some(point) = returns_to {
                values[0] = self.int(stops.len() as i64);
                stops.push(point);
            }
            if is_body {
                values[1] = self.int(loops.len() as i64);
                loops.push(node);
            }
            running.iter().zip(values).for_each(|(&local, value)| self.assign(local, value));
        }
        let target = self.node(node).exits[exit as usize].links.get(link as usize).map(|&next| Point::Node(next));
        self.go(flow, target.or(returns_to).unwrap_or_else(|| flow.schedule.leave(node, Leaving::Stop)));
    }

    fn dispatch(&mut self, flow: &mut Flow, how: Leaving) {
        let Some(tracking) = &flow.tracking else { return };
        let (variable, mut points) = match how {
            Leaving::Stop => (tracking.running[0], tracking.stops.clone()),
            _ => (tracking.running[1], tracking.loops.iter().map(|&node| Schedule::leave_loop(node, how)).collect()),
        };
        points.extend(points.is_empty().then_some(Point::End));
        let labels = points.into_iter().map(|point| self.label_of(flow, point)).collect();
        self.emit(Op::Switch { first: 0, labels }, &[Place::local(variable)]).cost = 1;
    }

    /// A body with a result never gets here, but the code can't show that, so it gives zeros.
    fn reach_end(&mut self) {
        let result = self.zero(self.active.body.result);
        self.give(result);
    }

    /// Ends the body with `result`.
    pub(super) fn give(&mut self, result: Value) {
        match self.active.ending {
            Ending::Inlined(end, local) => {
                local.inspect(|&local| self.assign(local, result));
                self.jump(end);
            }
            Ending::Return => {
                let is_counted = self.shape(result.ty).is_counted();
                // Nothing can be released after the return, so the result must not be part of what has to be.
                let base = result.place.base().map(|base| &self.routine.locals[base.index()]);
                let is_borrowed = base.is_some_and(|local| local.counted.is_some() || local.owner.is_some());
                let place = if is_counted || is_borrowed { self.own(result).place } else { self.operand(result) };
                self.emit(Op::Return(self.size(result.ty)), &[place]).consumes = u32::from(is_counted);
            }
            Ending::Finish if result.ty == Type::BOOL => {
                self.answer(|builder, no| builder.branch_if(result, false, no))
            }
            Ending::Finish => {
                if result.ty == Type::FLOAT {
                    let seconds = std::mem::offset_of!(crate::interpreter::Registers, seconds);
                    self.store(field_of(Space::World, seconds), result);
                }
                self.emit(Op::Finish(false), &[]);
            }
        }
    }

    /// Ends a transition's condition, which holds unless `jump_if_false` jumps.
    pub(super) fn answer(&mut self, jump_if_false: impl FnOnce(&mut Self, Label)) {
        let no = self.label();
        jump_if_false(self, no);
        self.emit(Op::Finish(true), &[]);
        self.bind(no);
        self.emit(Op::Finish(false), &[]);
    }
}
