//! Variables that nothing uses.

use crate::check::body::BodyChecker;
use crate::check::{Checked, Dependency, VariableId, VariableRole};
use crate::diagnostic::{Code, Diagnostic, Location};
use crate::graph::{NodeKind, OutputId};

fn unused(name: &str, location: Location, how: &str) -> Diagnostic {
    let span = location.span;
    Diagnostic::warning(Code::UnusedVariable, location, format!("`{name}` is never {how}"))
        .help(format!("remove it, or call it `_{name}` if that is meant"))
        .fix(span, format!("_{name}"))
}

impl BodyChecker<'_, '_> {
    /// Parameters and a message's bindings are left alone: their declarations fix them.
    pub(in crate::check) fn lint_locals(&mut self) {
        let graph = self.graph;
        if self.typed.local_count() == graph[graph.entry].outputs.len() {
            return;
        }
        let mut read = vec![false; self.typed.local_count()];
        for node in &graph.nodes {
            let assigned = usize::from(matches!(node.kind, NodeKind::Set { .. }));
            for output in node.inputs[assigned..].iter().filter_map(|input| input.link()) {
                if graph[output.node].executed {
                    read[self.typed.local_index(output)] = true;
                }
            }
        }
        for &node in &self.reach.order[1..] {
            for (output, index) in graph[node].outputs.iter().zip(0..) {
                if let Some(ident) = output.name.as_ref().filter(|ident| !ident.name.starts_with('_'))
                    && !read[self.typed.local_index(OutputId { node, index })]
                {
                    let location = Location::new(self.checker.program[self.id].scope.file, ident.span);
                    self.report_in(node, unused(&ident.name, location, "read"));
                }
            }
        }
    }
}

/// The `var`s and `wire`s that no body mentions. A file without `main` may be imported by files that aren't here.
pub(super) fn variables(program: &Checked) -> Vec<Diagnostic> {
    let mut used = vec![false; program.variables.len()];
    for dependency in program.bodies.iter().flat_map(|body| &body.uses) {
        if let Dependency::Variable(id) | Dependency::HandleVariable(id) = dependency {
            used[id.index()] = true;
        }
    }
    VariableId::all(program)
        .filter(|id| !used[id.index()])
        .map(|id| &program[id])
        .filter(|variable| {
            matches!(variable.kind, VariableRole::Var | VariableRole::Wire) && !variable.name.starts_with('_')
        })
        .filter(|variable| {
            variable.scope.state.is_some() || program.modules[variable.scope.file.0 as usize].main.is_some()
        })
        .map(|variable| unused(&variable.name, variable.location.clone(), "used"))
        .collect()
}
