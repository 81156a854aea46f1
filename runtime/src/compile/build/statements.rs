//! Executed nodes.

use versa_lang::graph::OutputId;
use versa_lang::script::{BinaryOp, History};

use super::emit::Helper;
use super::flow::Flow;
use super::places::{Reading, Root};
use super::schedule::Leaving;
use super::*;

/// A `match` on at least this many close numbers jumps through a table.
const FEWEST_IN_TABLE: usize = 4;

impl Builder<'_, '_> {
    pub(super) fn statement(&mut self, flow: &mut Flow, node: NodeId) {
        match &self.node(node).kind {
            NodeKind::If => return self.choose_exit(flow, node),
            NodeKind::Match { arms, .. } => return self.match_cases(flow, node, arms),
            NodeKind::Break => return self.go(flow, flow.schedule.leave(node, Leaving::Break)),
            NodeKind::Continue => return self.go(flow, flow.schedule.leave(node, Leaving::Continue)),
            NodeKind::Return => return self.return_results(node),
            NodeKind::Request { target, .. } => return self.request(node, target.history),
            NodeKind::Custom(custom) => return self.custom_node(flow, node, custom),
            kind if kind.is_loop() => return self.enter_loop(flow, node),
            NodeKind::Entry | NodeKind::Pass => {}
            NodeKind::IfLet => {
                let (value, absent) = (self.input(node, 0), self.exit_label(flow, node, 1));
                let present = self.present_or_jump(value, absent);
                self.set_output(node, 0, present);
            }
            NodeKind::Local { .. } => {
                let ty = self.active.body.typed.local(OutputId { node, index: 0 });
                let value = if self.node(node).inputs.is_empty() { self.zero(ty) } else { self.input(node, 0) };
                self.set_output(node, 0, value);
            }
            NodeKind::Set { op, .. } => self.assignment(node, *op),
            NodeKind::Wait { real, .. } => {
                let seconds = self.input(node, 0);
                self.suspend(
                    Helper::new(if *real { helpers::wait_real } else { helpers::wait }),
                    &[seconds],
                    Type::NOTHING,
                );
            }
            NodeKind::WaitFrame => _ = self.suspend(Helper::new(helpers::wait_frame), &[], Type::NOTHING),
            NodeKind::WaitUntil => self.wait_until(node),
            NodeKind::WaitOn { .. } => {
                let Meaning::Message(message) = *self.meaning(node) else {
                    unreachable!("the checker found the message")
                };
                let ty = self.compiler.program[message].ty;
                let payload = self.suspend(Helper::numbered(helpers::wait_on, message.0), &[], ty);
                self.set_outputs_to_fields(node, payload);
            }
            _ => {
                let result = self.value(node);
                match self.node(node).outputs.len() {
                    1 => self.set_output(node, 0, result),
                    _ => self.set_outputs_to_fields(node, result),
                }
            }
        }
        self.take_exit(flow, node, 0);
    }

    pub(super) fn set_output(&mut self, node: NodeId, index: u32, value: Value) {
        let output = OutputId { node, index };
        let Some(local) = self.node(node).outputs.get(index as usize) else { return };
        let known = &mut self.active.locals[self.active.body.typed.local_index(output)];
        if known.is_none() && !local.changeable && value.place.space == Space::Constant {
            *known = Some(value);
            return;
        }
        let local = self.local_value(output);
        self.store(local.place, value);
    }

    fn set_outputs_to_fields(&mut self, node: NodeId, record: Value) {
        for index in 0..self.node(node).outputs.len() as u32 {
            let field = self.field(Reading::Value(record), index);
            let field = self.load(field);
            self.set_output(node, index, field);
        }
    }

    fn assignment(&mut self, node: NodeId, op: Option<BinaryOp>) {
        let typed = &self.active.body.typed;
        let is_chained = self.pulled(node, 0).is_some_and(|target| typed.node(target).chained.is_some());
        let absent = is_chained.then(|| self.label());
        let effects = self.input_effects(node, 1);
        let path = self.path(node, 0, effects, absent);
        let hold = if matches!(path.root, Root::Local(_)) { Hold::Local } else { Hold::Shared };
        let is_joined = self.shape(path.ty).is_counted();
        match op {
            None => {
                let value = self.input(node, 1);
                self.write(&path, value);
            }
            // The old value can't change meanwhile, so the path is walked once, and a string or list grows in place.
            Some(op) if !hold.is_threatened_by(effects) && (is_joined || path.has_lookup) => {
                let right = self.input(node, 1);
                let right = self.protect(right, Effects { locals: true, shared: true });
                self.change(&path, |builder, target| {
                    if is_joined {
                        return builder.append(target, right);
                    }
                    let result = builder.combine(node, op, target, right);
                    builder.store(target.place, result);
                });
            }
            Some(op) => {
                let old = self.read(&path);
                let old = self.protect(old, effects);
                let right = self.input(node, 1);
                let result = self.combine(node, op, old, right);
                self.write(&path, result);
            }
        }
        absent.inspect(|&absent| self.bind(absent));
    }

    /// The new value of a compound assignment.
    fn combine(&mut self, node: NodeId, op: BinaryOp, old: Value, right: Value) -> Value {
        let typed = &self.active.body.typed;
        let left = self.convert(old, typed.input(node, 0).to);
        let result = self.arithmetic(node, op, typed.node(node).ty, left, right);
        self.convert(result, old.ty)
    }

    fn match_cases(&mut self, flow: &mut Flow, node: NodeId, arms: &[u32]) {
        let subject = self.input(node, 0);
        let subject = Value { place: self.operand(subject), ..subject.fixed() };
        let labels: Vec<Label> = (0..=arms.len() as u32).map(|arm| self.exit_label(flow, node, arm)).collect();
        let arm_of_case =
            arms.iter().zip(&labels).flat_map(|(&count, &label)| std::iter::repeat_n(label, count as usize));
        let cases: Vec<(Value, Label)> =
            (1..).zip(arm_of_case).map(|(input, label)| (self.input(node, input), label)).collect();
        let number = |&(case, label): &(Value, Label)| {
            Some((self.known_slot(case).filter(|_| case.ty != Type::STRING)? as i64, label))
        };
        if let Some(numbers) =
            cases.iter().map(number).collect::<Option<Vec<_>>>().filter(|it| it.len() >= FEWEST_IN_TABLE)
        {
            let (first, last) =
                numbers.iter().fold((i64::MAX, i64::MIN), |(low, high), case| (low.min(case.0), high.max(case.0)));
            if last.abs_diff(first) < numbers.len() as u64 * 4 {
                let mut table = vec![labels[arms.len()]; (last - first) as usize + 2];
                numbers.into_iter().rev().for_each(|(case, label)| table[(case - first) as usize] = label);
                self.emit(Op::Switch { first, labels: table.into() }, &[subject.place]);
                return;
            }
        }
        cases.into_iter().for_each(|(case, label)| self.branch_if_equal(subject, case, true, label));
        self.take_exit(flow, node, arms.len() as u32);
    }

    fn return_results(&mut self, node: NodeId) {
        let (result, count) = (self.active.body.result, self.node(node).inputs.len());
        let ending = self.active.ending;
        let value = match ending {
            Ending::Finish if result == Type::BOOL => {
                return self.answer(|builder, no| builder.branch(node, 0, false, no));
            }
            Ending::Return if count == 1 && self.tail_call(node) => return,
            _ if count == 1 => self.input(node, 0),
            _ => {
                let results = self.all_inputs(node);
                self.compose(result, &results)
            }
        };
        self.give(value);
    }

    fn request(&mut self, node: NodeId, history: History) {
        let Meaning::State(target) = *self.meaning(node) else { unreachable!("the checker found the target") };
        let (unit, source) = (self.unit(), self.own_state());
        let target = self.state_index(unit, target);
        let transition = self.chart(unit).requests[&(source, target, history as u8)];
        self.helper(Helper::numbered(helpers::request, transition), Type::NOTHING, &[]);
        let nothing = self.nothing();
        self.give(nothing);
    }

    /// Suspends until what `helper` sets up, and gives the message that ends the wait.
    pub(super) fn suspend(&mut self, helper: Helper, operands: &[Value], message: Type) -> Value {
        self.helper(helper, Type::NOTHING, operands);
        self.consume(Op::Suspend, message, &[], &[])
    }

    fn wait_until(&mut self, node: NodeId) {
        let (again, test) = (self.label(), self.label());
        self.jump(test);
        self.bind(again);
        self.suspend(Helper::new(helpers::wait_frame), &[], Type::NOTHING);
        self.bind(test);
        self.branch(node, 0, false, again);
    }
}
