//! Numbers a machine's states, with each behaviour's at each `use`.

use versa_lang::check::{Checked, MachineId, MountId, StateId};
use versa_lang::script::StateKind;

use super::{Chart, State, StateIndex};

/// How far each state and mount is from the root of its machine or behaviour. That is the same at every `use`.
pub(in crate::compile) struct Positions {
    states: Vec<u32>,
    mounts: Vec<u32>,
}

impl Positions {
    pub fn new(program: &Checked) -> Positions {
        Positions { states: vec![0; program.states.len()], mounts: vec![0; program.mounts.len()] }
    }

    pub fn state(&self, unit: StateIndex, state: StateId) -> StateIndex {
        unit + self.states[state.index()]
    }

    pub fn mount(&self, unit: StateIndex, mount: MountId) -> StateIndex {
        unit + self.mounts[mount.index()]
    }
}

impl Chart {
    pub(in crate::compile) fn expand(program: &Checked, machine: MachineId, positions: &mut Positions) -> Chart {
        let root = program[machine].root;
        let name = program[root].name.clone();
        let mut chart = Chart { name, machine: Some(machine), states: vec![State::default()], ..Chart::default() };
        chart.add_state(program, root, 0, positions);
        chart
    }

    fn add_state(
        &mut self,
        program: &Checked,
        id: StateId,
        parent: StateIndex,
        positions: &mut Positions,
    ) -> StateIndex {
        let (source, index) = (&program[id], self.states.len() as StateIndex);
        let starts_unit = source.parent.is_none();
        let unit = if starts_unit { index } else { self[parent].unit };
        positions.states[id.index()] = index - unit;
        self.states.push(State {
            source: Some(id),
            unit,
            parent,
            outer: if starts_unit || self[parent].is_parallel { 0 } else { parent },
            is_parallel: source.kind == StateKind::Parallel,
            is_final: source.kind == StateKind::Final,
            ..State::default()
        });
        for &mount in &source.mounts {
            let root = self.add_state(program, program[program[mount].behaviour].root, index, positions);
            positions.mounts[mount.index()] = root - unit;
            self[root].mount = Some(mount);
            self[index].mounts.push(root);
        }
        let first_child = self.states.len() as StateIndex;
        for &child in &source.children {
            let child_index = self.add_state(program, child, index, positions);
            self[index].children.push(child_index);
            if source.initial == Some(child) {
                self[index].initial = child_index;
            }
        }
        self[index].inside = first_child..self.states.len() as StateIndex;
        index
    }
}
