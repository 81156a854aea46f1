//! Emits code for whichever states are active, outermost first.

use super::*;

/// What is done for the active states.
pub(super) trait Walk {
    /// Whether there is anything to emit for the state itself.
    fn has_work(&self, builder: &Builder, state: StateIndex) -> bool;

    /// Tells whether the states inside it are still to be visited.
    fn visit(&mut self, builder: &mut Builder, state: StateIndex) -> bool;
}

impl Builder<'_, '_> {
    pub(super) fn walk(&mut self, walk: &mut dyn Walk) {
        let mut has_work = vec![false; self.own_chart().states.len()];
        for state in (ROOT..has_work.len() as StateIndex).rev() {
            has_work[state as usize] |= walk.has_work(self, state);
            has_work[self.state(state).parent as usize] |= has_work[state as usize];
        }
        self.walk_from(ROOT, walk, &has_work);
    }

    fn walk_from(&mut self, index: StateIndex, walk: &mut dyn Walk, has_work: &[bool]) {
        if !has_work[index as usize] || (walk.has_work(self, index) && !walk.visit(self, index)) {
            return;
        }
        for region in self.state(index).regions().collect::<Vec<_>>() {
            versa_lang::with_stack(|| self.walk_from(region, walk, has_work));
        }
        // The levels that have nothing of their own to do take no jump.
        let (mut stops, mut pending) = (Vec::new(), self.state(index).alternatives().to_vec());
        while let Some(state) = pending.pop() {
            let is_passed = !walk.has_work(self, state) && !self.state(state).regions().any(|it| has_work[it as usize]);
            if is_passed { pending.extend(self.state(state).alternatives()) } else { stops.push(state) }
        }
        stops.reverse();
        self.for_active(index, &stops, |builder, state| {
            versa_lang::with_stack(|| builder.walk_from(state, walk, has_work))
        });
    }

    /// Emits a case for each of `states`, which lie apart under `around` in its region, for when that one is active.
    pub(super) fn for_active(
        &mut self,
        around: StateIndex,
        states: &[StateIndex],
        mut case: impl FnMut(&mut Self, StateIndex),
    ) {
        if states.is_empty() {
            return;
        }
        let (end, labels) = (self.label(), states.iter().map(|_| self.label()).collect::<Vec<_>>());
        let chart = self.own_chart();
        let label = |tip: StateIndex| {
            let last_before = states.partition_point(|&state| state <= tip).checked_sub(1);
            (tip, last_before.filter(|&at| chart.holds(states[at], tip)).map_or(end, |at| labels[at]))
        };
        let cases: Vec<_> = chart.tips(around).map(label).collect();
        self.switch(slot(chart[around].region, Type::INT), &cases, labels[0]);
        for (&state, label) in states.iter().zip(labels) {
            self.bind(label);
            case(self, state);
            self.jump(end);
        }
        self.bind(end);
    }

    /// Jumps by a value that is one of the cases, which are in order. `next` is the label that is bound next.
    pub(super) fn switch(&mut self, value: Value, cases: &[(u32, Label)], next: Label) {
        let runs: Vec<(u32, Label)> = cases.chunk_by(|a, b| a.1 == b.1).map(|run| run[0]).collect();
        match runs[..] {
            [] => {}
            [(_, only)] => self.jump(only),
            [(_, low), (bound, high)] => {
                let (bound, is_low) = (self.int(bound.into()), low != next);
                self.test(Test::Less, value, bound, is_low, if is_low { low } else { high });
                self.jump(if is_low { high } else { low });
            }
            [(first, _), .., (last, label)] => {
                let spans =
                    runs.windows(2).flat_map(|pair| std::iter::repeat_n(pair[0].1, (pair[1].0 - pair[0].0) as usize));
                let labels: Box<[Label]> = spans.chain([label]).collect();
                debug_assert_eq!(labels.len() as u32, last - first + 1);
                let value = self.operand(value);
                self.emit(Op::Switch { first: first.into(), labels }, &[value]);
            }
        }
    }

    /// Emits a case for each of `numbers`, for when `value` is that one. Each goes on at `then`, and the rest of the
    /// values at `otherwise`.
    pub(super) fn for_number(
        &mut self,
        value: Value,
        numbers: &[u32],
        [then, otherwise]: [Label; 2],
        mut case: impl FnMut(&mut Self, u32),
    ) {
        let cases: Vec<(u32, Label)> = numbers.iter().map(|&number| (number, self.label())).collect();
        let first = numbers.first().copied().unwrap_or(0);
        let mut labels = vec![otherwise; numbers.last().map_or(0, |last| last - first + 1) as usize + 1];
        cases.iter().for_each(|&(number, label)| labels[(number - first) as usize] = label);
        let value = self.operand(value);
        self.emit(Op::Switch { first: first.into(), labels: labels.into() }, &[value]);
        for (number, label) in cases {
            self.bind(label);
            case(self, number);
            self.jump(then);
        }
    }

    /// Jumps to `label` if the state's being active is `sense`.
    pub(super) fn branch_on_active(&mut self, index: StateIndex, sense: bool, label: Label) {
        let unit = Unit { chart: self.chart, root: ROOT };
        self.branch_on_state(Place { space: Space::Machine, offset: 0 }, unit, index, sense, label);
    }
}
