//! The checker, driven a piece at a time. An editor asks for one file's faults first, and for the rest when idle.

use rustc_hash::FxHashSet;

use super::*;
use crate::graph::{GraphItem, NodeKind};

/// Declarations that are known, with bodies that are checked as questions need them.
///
/// Every method that takes a project must get the one that the session was made from, unchanged.
pub struct Session<'a> {
    pub(super) checker: Checker<'a>,
    /// For each file.
    depths: Vec<Depth>,
    bodies_by_file: Vec<Vec<BodyId>>,
    /// The bodies before this one are checked.
    next_body: usize,
}

impl<'a> Session<'a> {
    /// For questions about any file. Once `is_abandoned` says so it returns quickly, with a session of no use.
    pub fn of_project(project: &Project, schema: &'a Schema, is_abandoned: &dyn Fn() -> bool) -> Session<'a> {
        let depth = |_| if is_abandoned() { Depth::Nothing } else { Depth::Everything };
        Session::new(Checker::declared(project, schema, &depth), vec![Depth::Everything; project.files.len()])
    }

    /// For questions about these files alone. Of the others it knows only what these can name.
    pub fn of_files(project: &Project, schema: &'a Schema, files: &[FileId]) -> Session<'a> {
        let (mut depths, mut pending) = (vec![Depth::Nothing; project.files.len()], files.to_vec());
        while let Some(file) = pending.pop() {
            if std::mem::replace(&mut depths[file.0 as usize], Depth::Interface) == Depth::Nothing {
                pending.extend(project.files[file.0 as usize].imports.iter().flatten());
            }
        }
        files.iter().for_each(|file| depths[file.0 as usize] = Depth::Everything);
        Session::new(Checker::declared(project, schema, &|file| depths[file.0 as usize]), depths)
    }

    fn new(checker: Checker<'a>, depths: Vec<Depth>) -> Session<'a> {
        let mut bodies_by_file = vec![Vec::new(); depths.len()];
        for id in BodyId::all(&checker.program) {
            if let Some(bodies) = bodies_by_file.get_mut(checker.program[id].scope.file.0 as usize) {
                bodies.push(id);
            }
        }
        Session { checker, depths, bodies_by_file, next_body: 0 }
    }

    /// The tables so far. A body that hasn't been checked has an empty [`TypedGraph`].
    pub fn program(&self) -> &Checked {
        &self.checker.program
    }

    pub fn schema(&self) -> &'a Schema {
        self.checker.schema
    }

    /// Checks the bodies of one file, and lists them.
    pub fn check_bodies(&mut self, file: FileId) -> Vec<BodyId> {
        let bodies = self.bodies_by_file[file.0 as usize].clone();
        bodies.iter().for_each(|&body| self.checker.check_body(body));
        bodies
    }

    /// Checks up to `count` more of the project's bodies, and says whether any are left.
    pub fn advance(&mut self, count: usize) -> bool {
        let end = self.next_body.saturating_add(count).min(self.checker.program.bodies.len());
        (self.next_body..end).for_each(|body| self.checker.check_body(BodyId(body as u32)));
        self.next_body = end;
        end < self.checker.program.bodies.len()
    }

    /// What [`check`] reports, if this is a session of the whole project.
    pub fn diagnostics(&mut self, project: &Project) -> Vec<Diagnostic> {
        self.advance(usize::MAX);
        self.conclude(project)
    }

    /// What [`check`] reports in one file. It checks only those bodies of other files that can change the answer.
    pub fn file_diagnostics(&mut self, project: &Project, file: FileId) -> Vec<Diagnostic> {
        let bodies = self.check_bodies(file);
        self.check_dependencies(&bodies);
        let users = self.possible_users(project, file, &bodies);
        if users.iter().any(|user| self.depths[user.0 as usize] < Depth::Everything) {
            let files = [&[file], &users[..]].concat();
            return Session::of_files(project, self.schema(), &files).file_diagnostics(project, file);
        }
        users.into_iter().for_each(|user| _ = self.check_bodies(user));
        let mut diagnostics = self.conclude(project);
        diagnostics.retain(|diagnostic| diagnostic.location.file == file);
        diagnostics
    }

    /// Whether a call waits, or a variable depends on itself, is decided by all that it leads to.
    fn check_dependencies(&mut self, bodies: &[BodyId]) {
        let checker = &mut self.checker;
        let mut seen = vec![false; checker.program.bodies.len()];
        bodies.iter().for_each(|body| seen[body.index()] = true);
        // A loose call is no dependency, but is warned of if it waits.
        let callees = checker.calls.iter().filter(|site| seen[site.body.index()]).filter_map(|site| site.callee);
        let mut pending: Vec<BodyId> = callees.map(|callee| checker.program[callee].body).collect();
        pending.extend(bodies);
        seen.fill(false);
        while let Some(body) = pending.pop() {
            if std::mem::replace(&mut seen[body.index()], true) {
                continue;
            }
            checker.check_body(body);
            pending.extend(checker.program[body].uses.iter().filter_map(|dependency| match *dependency {
                Dependency::Variable(variable) => checker.program[variable].value,
                Dependency::Body(body) | Dependency::HandleBody(body) => Some(body),
                _ => None,
            }));
        }
    }

    /// A variable that its own file doesn't use may be used, after a dot, by a file that imports it.
    fn possible_users(&self, project: &Project, file: FileId, bodies: &[BodyId]) -> Vec<FileId> {
        let program = &self.checker.program;
        let mut used = vec![false; program.variables.len()];
        for dependency in bodies.iter().flat_map(|&body| &program[body].uses) {
            if let Dependency::Variable(id) | Dependency::HandleVariable(id) = dependency {
                used[id.index()] = true;
            }
        }
        let unused = VariableId::all(program).filter(|&id| program[id].scope.file == file && !used[id.index()]);
        let names: FxHashSet<Name> = unused
            .filter(|&id| matches!(program[id].kind, VariableRole::Var | VariableRole::Wire))
            .map(|id| program[id].name.clone())
            .collect();
        let mut users = if names.is_empty() { Vec::new() } else { project.dependents(file) };
        users.retain(|&user| {
            names.iter().any(|name| project.may_mention(user, name))
                && has_field_node(&project.files[user.0 as usize].script.items, &names)
        });
        users
    }

    /// Runs the checks that span bodies, and takes their effects back so that they can run again.
    fn conclude(&mut self, project: &Project) -> Vec<Diagnostic> {
        let checker = &mut self.checker;
        // A cycle of inferred types is reported where it was entered, which depends on the order of checking.
        if !checker.cyclic.is_empty() {
            return check(project, checker.schema).1;
        }
        let (diagnostics, calls) = (checker.diagnostics.clone(), checker.calls.clone());
        checker.program.bodies.iter_mut().for_each(|body| body.waits = false);
        checker.check_across_bodies();
        checker.cyclic.clear();
        checker.calls = calls;
        std::mem::replace(&mut checker.diagnostics, diagnostics)
    }
}

fn has_field_node(items: &[GraphItem], names: &FxHashSet<Name>) -> bool {
    items.iter().any(|item| {
        let mut kinds = crate::graph::graphs(&item.kind).flat_map(|graph| &graph.nodes).map(|node| &node.kind);
        kinds.any(|kind| matches!(kind, NodeKind::Field { field, .. } if names.contains(&field.name)))
            || has_field_node(item.members(), names)
    })
}
