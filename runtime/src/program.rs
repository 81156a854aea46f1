//! A compiled project, which any number of worlds can share.

use versa_lang::check::{BodyId, Checked, check};
use versa_lang::diagnostic::{Code as DiagnosticCode, Diagnostic, Location};
use versa_lang::project::Project;
use versa_lang::source::FileId;

use crate::compile::chart::{Chart, ROOT, StateIndex};
use crate::compile::ir::SiteId;
use crate::compile::{Compiled, compile};
use crate::interpreter::Code;
use crate::value::{ShapeRef, Shapes};
use crate::{Registry, StackFrame};

/// The most slots in a frame, an instance, or the variables and constants of a world, so that an offset in bytes
/// fits an instruction.
const MOST_SLOTS: usize = 1 << 24;

pub struct Program {
    pub(crate) checked: Checked,
    pub(crate) compiled: Compiled,
    pub(crate) code: Code,
    pub(crate) message_shapes: Vec<ShapeRef>,
    pub(crate) shapes: Shapes,
}

impl Program {
    /// Checks and compiles a project. There is no program if any of the diagnostics is an error.
    pub fn new(project: &Project, registry: &Registry) -> (Option<Program>, Vec<Diagnostic>) {
        let (checked, mut diagnostics) = check(project, registry.schema());
        if diagnostics.iter().any(Diagnostic::is_error) {
            return (None, diagnostics);
        }
        let shapes = Shapes::new(&checked.types);
        let mut compiled = compile(&checked, registry, &shapes);
        let world = compiled.constants_start as usize + compiled.constants.slots.len();
        let sizes = compiled
            .routines
            .iter()
            .map(|routine| routine.extent)
            .chain(compiled.charts.iter().map(|chart| chart.size));
        if sizes.map(|size| size as usize).chain([world]).any(|size| size > MOST_SLOTS) {
            let message =
                format!("a function, a machine or the files' variables hold more than {MOST_SLOTS} values inline");
            let diagnostic = Diagnostic::error(DiagnosticCode::LimitExceeded, Location::default(), message);
            diagnostics.push(diagnostic.help("keep large structs in lists"));
            return (None, diagnostics);
        }
        let code = Code::new(&compiled);
        compiled.routines = Vec::new();
        let message_shapes = checked.messages.iter().map(|message| shapes.of(message.ty)).collect();
        (Some(Program { checked, compiled, code, message_shapes, shapes }), diagnostics)
    }

    /// What the program declares.
    pub fn checked(&self) -> &Checked {
        &self.checked
    }

    /// For each file, whether it is `file` or is imported by it, directly or not.
    pub(crate) fn imported_by(&self, file: FileId) -> Vec<bool> {
        let (mut imported, mut pending) = (vec![false; self.checked.modules.len()], vec![file]);
        while let Some(FileId(index)) = pending.pop() {
            if !std::mem::replace(&mut imported[index as usize], true) {
                pending.extend(&self.checked.modules[index as usize].imports);
            }
        }
        imported
    }

    /// A state's dotted path, through the behaviours that it is in.
    pub(crate) fn state_path(&self, chart: &Chart, state: StateIndex, with_machine: bool) -> String {
        let sources = chart.ancestry(state).filter(|&it| with_machine || it != ROOT).filter_map(|it| chart[it].source);
        let mut names: Vec<&str> = sources.map(|source| self.checked[source].name.as_str()).collect();
        names.reverse();
        names.join(".")
    }

    /// The calls at these sites, with those that were inlined into them.
    pub(crate) fn call_stack(&self, sites: &[SiteId]) -> Vec<StackFrame> {
        let site = |id: SiteId| self.compiled.sites[id.0 as usize];
        let sites = sites.iter().flat_map(|&id| std::iter::successors(Some(site(id)), |inner| inner.caller.map(site)));
        let places: Vec<_> = sites.filter_map(|site| Some((site.body?, site.node, site.input))).collect();
        let frame = |run: &[(BodyId, _, Option<u32>)]| {
            let (body, node, input) = run[0];
            let location = self.checked.locate(body, node, input.map(|input| input as usize));
            StackFrame { body: self.checked.describe(body), location, repeats: run.len() }
        };
        places.chunk_by(PartialEq::eq).map(frame).collect()
    }

    /// A call stack for a fault in the value that `body` gave.
    pub(crate) fn stack_at(&self, body: BodyId) -> Vec<StackFrame> {
        let graph = &self.checked[body].graph;
        let result = graph[graph.entry].exits[0].links.first().copied().unwrap_or(graph.entry);
        let location = self.checked.locate(body, result, (!graph[result].inputs.is_empty()).then_some(0));
        vec![StackFrame { body: self.checked.describe(body), location, repeats: 1 }]
    }
}
