//! The routines that set a state's variables, or a file's.

use versa_lang::check::Mount;

use super::*;

impl Builder<'_, '_> {
    pub(super) fn set_up_state(&mut self, chart: u32, index: StateIndex) {
        let (program, states) = (self.compiler.program, &self.compiler.charts[chart as usize]);
        let state = &states[index];
        let (unit, around) = self.units(chart, index);
        let (mount, own_slots) = (state.mount.map(|mount| &program[mount]), state.mount_slots.clone());
        let variables = state.source.map_or(&[][..], |id| &program[id].variables);
        let at = |offset| Place { space: Space::Machine, offset };
        for slots in state.mounts.iter().map(|&mount| states[mount].mount_slots.clone()).collect::<Vec<_>>() {
            self.emit(Op::Zero(slots.len() as u32), &[]).out = Some(at(slots.start));
        }
        if let Some(mount) = mount {
            self.take_arguments(mount, [around, unit], variables, None);
        }
        for &variable in variables.iter().filter(|_| mount.is_none_or(|it| program[it.behaviour].host.is_none())) {
            if program[variable].kind != VariableRole::Parameter && self.compiler.constant_of(variable).is_none() {
                self.set_up_variable(variable, Some(unit));
            }
        }
        if mount.is_some() {
            let entered = self.truth(true);
            self.store(at(own_slots.start), entered);
        }
    }

    /// A state's unit, and its parent's.
    fn units(&self, chart: u32, index: StateIndex) -> (Unit, Unit) {
        let states = &self.compiler.charts[chart as usize];
        (Unit { chart, root: states[index].unit }, Unit { chart, root: states[states[index].parent].unit })
    }

    /// Sets one variable or parameter of a state. A parameter with no default stays as it is.
    pub(super) fn set_up_member(&mut self, chart: u32, index: StateIndex, variable: VariableId) {
        let (program, (unit, around)) = (self.compiler.program, self.units(chart, index));
        let state = &self.compiler.charts[chart as usize][index];
        let source = &program[state.source.expect("a state with a variable has a source")];
        let position = source.variables.iter().position(|&it| it == variable);
        match (state.mount.map(|mount| &program[mount]), program[variable].kind) {
            (Some(mount), _) if program[mount.behaviour].host.is_some() => {
                self.take_arguments(mount, [around, unit], &source.variables, None)
            }
            (Some(mount), VariableRole::Parameter) => {
                self.take_arguments(mount, [around, unit], &source.variables, position)
            }
            (None, VariableRole::Parameter) => {
                if let Some(default) = position.and_then(|at| program[source.machine].parameters[at].default) {
                    let value = self.evaluate(default, None);
                    self.store(self.variable_place(variable, Some(unit)), value);
                }
            }
            _ => self.set_up_variable(variable, Some(unit)),
        }
    }

    /// Evaluates the arguments of a `use`, or `only` one, in written order, in the unit `around` the behaviour's own.
    fn take_arguments(
        &mut self,
        mount: &Mount,
        [around, unit]: [Unit; 2],
        variables: &[VariableId],
        only: Option<usize>,
    ) {
        let program = self.compiler.program;
        let object = program[mount.behaviour].host.map(|object| match self.kind(program[object].ty) {
            TypeKind::Host(host) => (object, program.types[host].record),
            _ => unreachable!("a behaviour written in Rust is an object"),
        });
        let mut given: Vec<(usize, Argument)> = mount.arguments.iter().copied().enumerate().collect();
        given.sort_by_key(|(_, argument)| if let Argument::Input(written) = argument { *written } else { u32::MAX });
        let mut values = vec![self.nothing(); given.len()];
        for (parameter, argument) in given.into_iter().filter(|it| only.is_none_or(|only| it.0 == only)) {
            let value = match (argument, object) {
                (Argument::Input(written), _) => self.evaluate(mount.values[written as usize], Some(around)),
                (Argument::Default(body), _) => self.evaluate(body, None),
                (Argument::Omitted, Some((_, record))) => self.default_field(record, parameter),
                (Argument::Omitted, None) => continue,
            };
            match object {
                Some(_) => values[parameter] = self.own(value),
                None => self.store(self.variable_place(variables[parameter], Some(unit)), value),
            }
        }
        if let Some((object, record)) = object {
            let made = self.construct(record, program[object].ty, &values);
            self.store(self.variable_place(object, Some(unit)), made);
        }
    }

    pub(super) fn set_up_variable(&mut self, variable: VariableId, unit: Option<Unit>) {
        let declared = &self.compiler.program[variable];
        let value = match declared.value {
            Some(body) => self.evaluate(body, unit),
            None => self.zero(declared.ty),
        };
        let place = self.variable_place(variable, unit);
        self.store(place, value);
    }
}
