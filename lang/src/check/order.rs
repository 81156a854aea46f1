//! Orders the variables of the files, and of each state, so that each is set after those it depends on.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, EdgeFiltered, EdgeRef};

use super::*;
use crate::diagnostic::Code;

/// Why one thing must come before another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    /// Computing it reads the other, or calls it. A cycle of these is an error.
    Certain,
    /// It spawns a machine that may read the other, perhaps only in a later frame. These give way in a cycle.
    Possible,
}

/// Its vertices are the variables, then the bodies, then the machines.
type Needs = DiGraph<(), Need>;

fn variable_at(vertex: NodeIndex, variable_count: usize) -> Option<VariableId> {
    (vertex.index() < variable_count).then(|| VariableId(vertex.index() as u32))
}

impl Checker<'_> {
    pub(super) fn check_variable_cycles(&mut self) {
        let needs = self.needs();
        let variable_count = self.program.variables.len();
        let certain = EdgeFiltered::from_fn(&needs, |edge| *edge.weight() == Need::Certain);
        for cycle in kosaraju_scc(&certain).into_iter().filter(|component| component.len() > 1) {
            let mut variables: Vec<VariableId> =
                cycle.into_iter().filter_map(|vertex| variable_at(vertex, variable_count)).collect();
            variables.sort_unstable();
            if !variables.is_empty() && !variables.iter().any(|variable| self.cyclic.contains(variable)) {
                self.report_cycle(variables[0], &variables[1..]);
            }
        }
    }

    pub(super) fn order_variables(&mut self) {
        let needs = self.needs();
        let variable_count = self.program.variables.len();
        let as_variable = |vertex| variable_at(vertex, variable_count);
        let certain = EdgeFiltered::from_fn(&needs, |edge| *edge.weight() == Need::Certain);
        let mut component = vec![0; needs.node_count()];
        for (index, members) in kosaraju_scc(&needs).iter().enumerate() {
            members.iter().for_each(|member| component[member.index()] = index);
        }
        let acyclic = EdgeFiltered::from_fn(&needs, |edge| {
            *edge.weight() == Need::Certain || component[edge.source().index()] != component[edge.target().index()]
        });
        // In a cycle through a spawned machine, the variables that spawn nothing go first.
        let program = &self.program;
        let mut globals: Vec<VariableId> =
            VariableId::all(program).filter(|&id| program[id].scope.state.is_none()).collect();
        globals.sort_by_key(|&id| {
            program[id].value.is_some_and(|body| component[variable_count + body.index()] == component[id.index()])
        });
        let mut walk = DfsPostOrder::empty(&acyclic);
        for global in globals {
            walk.move_to(NodeIndex::new(global.index()));
            while let Some(vertex) = walk.next(&acyclic) {
                let found = as_variable(vertex).filter(|&id| self.program[id].scope.state.is_none());
                self.program.globals.extend(found);
            }
        }

        let mut walk = DfsPostOrder::empty(&certain);
        self.program.states.iter_mut().for_each(|state| state.variables.clear());
        for root in 0..variable_count {
            walk.move_to(NodeIndex::new(root));
            while let Some(vertex) = walk.next(&certain) {
                let Some(id) = as_variable(vertex).filter(|&id| self.program[id].kind != VariableRole::Wire) else {
                    continue;
                };
                if let Some(state) = self.program[id].scope.state {
                    self.program[state].variables.push(id);
                }
            }
        }
    }

    fn needs(&self) -> Needs {
        let program = &self.program;
        let variable = |id: VariableId| NodeIndex::new(id.index());
        let body = |id: BodyId| NodeIndex::new(program.variables.len() + id.index());
        let machine = |id: MachineId| NodeIndex::new(program.variables.len() + program.bodies.len() + id.index());
        let mut needs = Needs::default();
        for _ in 0..program.variables.len() + program.bodies.len() + program.machines.len() {
            needs.add_node(());
        }
        for id in VariableId::all(program) {
            program[id].value.map(|value| needs.add_edge(variable(id), body(value), Need::Certain));
        }
        for mount in &program.mounts {
            needs.add_edge(machine(program[mount.state].machine), machine(mount.behaviour), Need::Possible);
        }
        for id in BodyId::all(program) {
            let owner = program[id].scope.state.map(|state| program[state].machine);
            owner.map(|owner| needs.add_edge(machine(owner), body(id), Need::Possible));
            for &dependency in &program[id].uses {
                let (target, need) = match dependency {
                    Dependency::Variable(other) => (variable(other), Need::Certain),
                    // What a handle points to has set its variables already.
                    Dependency::HandleVariable(other) => (variable(other), Need::Possible),
                    Dependency::HandleBody(callee) => (body(callee), Need::Possible),
                    Dependency::Body(callee) => (body(callee), Need::Certain),
                    Dependency::Spawn(spawned) => (machine(spawned), Need::Possible),
                    Dependency::RunsScripts => continue,
                };
                needs.add_edge(body(id), target, need);
            }
        }
        needs
    }

    pub(super) fn report_cycle(&mut self, variable: VariableId, others: &[VariableId]) {
        if self.cyclic.contains(&variable) {
            return;
        }
        self.cyclic.push(variable);
        let Variable { name, location, .. } = &self.program[variable];
        let mut message = format!("the value of `{name}` depends on itself");
        if !others.is_empty() {
            message += &format!(", through {}", listed(others.iter().map(|&other| &self.program[other].name)));
        }
        let diagnostic = Diagnostic::error(Code::VariableCycle, location.clone(), message);
        self.diagnostics.push(diagnostic.help("start one of them from a plain value, and assign to it later"));
    }
}
