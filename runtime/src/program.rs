//! A compiled project, which any number of worlds can share.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use versa_lang::check::{BodyId, Checked, check};
use versa_lang::config::Limits;
use versa_lang::diagnostic::{Code as DiagnosticCode, Diagnostic, Location, Renderer};
use versa_lang::project::{Disk, Project};
use versa_lang::schema::Effect;
use versa_lang::source::SourceFile;

use crate::compile::chart::{Chart, ROOT, StateIndex};
use crate::compile::ir::SiteId;
use crate::compile::probes::Probes;
use crate::compile::{Compiled, compile};
use crate::exports::Exports;
use crate::interpreter::Code;
use crate::registry::Levels;
use crate::value::{ShapeRef, Shapes};
use crate::world::Catalogue;
use crate::{EngineChoice, Error, Fault, FaultReport, Host, Registry, Settings, StackFrame, Stdio, World};

/// The most slots in a frame, an instance, or the variables and constants of a world, so that an offset in bytes
/// fits an instruction.
const MOST_SLOTS: usize = 1 << 24;

/// Checked and compiled scripts. It never changes, so any number of worlds on any threads can share one.
pub struct Program {
    pub(crate) checked: Checked,
    pub(crate) compiled: Compiled,
    pub(crate) code: Code,
    pub(crate) threads: crate::world::Threads,
    pub(crate) exports: Exports,
    pub(crate) registry: Registry,
    /// Whether the registry has any function that waits.
    pub(crate) has_tasks: bool,
    pub(crate) message_shapes: Vec<ShapeRef>,
    pub(crate) shapes: Shapes,
    pub(crate) sources: Vec<Arc<SourceFile>>,
    /// Worked out for the first snapshot.
    catalogue: OnceLock<Catalogue>,
    identities: Vec<std::path::PathBuf>,
    /// Those of the project's `versa.toml`, if it was loaded from a disk.
    limits: Limits,
    is_from_disk: bool,
    warnings: Vec<Diagnostic>,
    /// What it was compiled from, and whether for a host, so that a debugger can compile it again.
    pub(crate) origin: (Project, bool),
}

impl Program {
    /// Compiles one script that imports nothing. `name` is what messages call it.
    pub fn from_text(name: &str, text: &str, registry: &Registry) -> Result<Arc<Program>, Error> {
        Program::from_project(&Project::from_text(name, text), registry).map(Arc::new)
    }

    /// Compiles a script file of any form with all that it imports, under the limits of its `versa.toml`.
    pub fn load(path: impl AsRef<Path>, registry: &Registry) -> Result<Arc<Program>, Error> {
        let (mut project, folder) = (Project::default(), path.as_ref().parent().unwrap_or(Path::new("")));
        let root = versa_lang::config::find_root(folder);
        project.load(&Disk, path.as_ref(), &[root.clone().unwrap_or_else(|| folder.into())]);
        let limits = root.map(|root| project.read_config(&Disk, &root).limits).unwrap_or_default();
        Program::from_project(&project, registry)
            .map(|program| Arc::new(Program { limits, is_from_disk: true, ..program }))
    }

    /// Reads and compiles the files of [`Program::load`] as they are now, for [`World::reload`].
    pub fn load_again(&self) -> Result<Arc<Program>, Error> {
        let first = self.origin.0.files.first().filter(|_| self.is_from_disk);
        let first = first.ok_or_else(|| Fault::host("these scripts didn't come from `Program::load`"))?;
        Program::load(&first.path, &self.registry)
    }

    /// The paths of its script files, for a game that watches them.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.origin.0.files.iter().map(|file| file.path.as_path())
    }

    /// Compiles a project, whose files may come from anywhere.
    pub fn from_project(project: &Project, registry: &Registry) -> Result<Program, Error> {
        registry.validate().map_err(|problem| Fault::host(format_args!("in the registry, {problem}")))?;
        match Program::build(project, registry, true, None, false) {
            (Some(program), warnings) => Ok(Program { warnings, ..program }),
            (None, diagnostics) => Err(compile_error(project, diagnostics)),
        }
    }

    /// Compiles only what `main`, the tests and the machines reach, for a tool that runs those and calls nothing.
    /// There is no program if any of the diagnostics is an error.
    ///
    /// # Panics
    /// If the registry is not valid; [`Program::from_project`] gives that as an error.
    pub fn new(project: &Project, registry: &Registry) -> (Option<Program>, Vec<Diagnostic>) {
        registry.validate().unwrap_or_else(|problem| panic!("in the registry, {problem}"));
        Program::build(project, registry, false, None, false)
    }

    /// A world of this program with its file-level variables set, which prints to the console.
    pub fn world(self: &Arc<Self>) -> Result<World, Error> {
        self.world_with(Settings { limits: self.limits, ..Settings::default() }, Stdio::new(self))
    }

    /// The same, with other limits or another host.
    pub fn world_with(self: &Arc<Self>, settings: Settings, host: impl Host + 'static) -> Result<World, Error> {
        let mut world = World::new(self.clone(), settings, host)?;
        world.start_all().map(|()| world)
    }

    /// What the checker warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// What draws this program's diagnostics and faults with their source.
    pub fn renderer(&self) -> Renderer {
        Renderer::new(self.sources.clone(), false)
    }

    /// The registry that it was compiled against.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    pub(crate) fn script_error(&self, report: FaultReport) -> Error {
        Error::Script { text: report.render(&mut self.renderer()), report: Box::new(report) }
    }

    /// The same scripts with or without probes. Every id of its checked program is the same.
    pub(crate) fn with_probes(&self, probes: Option<Probes>) -> Result<Arc<Program>, Error> {
        self.compiled_again(probes, false)
    }

    /// The same scripts, with code that reports each state and transition.
    pub(crate) fn with_traces(self: Arc<Self>) -> Result<Arc<Program>, Error> {
        if self.compiled.traces { Ok(self) } else { self.compiled_again(None, true) }
    }

    fn compiled_again(&self, probes: Option<Probes>, traces: bool) -> Result<Arc<Program>, Error> {
        let (program, diagnostics) = Program::build(&self.origin.0, &self.registry, self.origin.1, probes, traces);
        let program = program.ok_or_else(|| compile_error(&self.origin.0, diagnostics))?;
        Ok(Arc::new(Program {
            limits: self.limits,
            is_from_disk: self.is_from_disk,
            warnings: self.warnings.clone(),
            ..program
        }))
    }

    fn build(
        project: &Project,
        registry: &Registry,
        for_host: bool,
        probes: Option<Probes>,
        traces: bool,
    ) -> (Option<Program>, Vec<Diagnostic>) {
        let (checked, mut diagnostics) = check(project, registry.schema());
        let kept = registry.with_fresh_cache();
        diagnostics.extend(kept.check_assets(&checked.assets));
        let identities = project.identities();
        if !diagnostics.iter().any(Diagnostic::is_error) {
            let levels =
                Levels { registry: &kept, program: &checked, schema: registry.schema(), identities: &identities };
            diagnostics.extend(levels.check_literals(&checked.assets));
        }
        if diagnostics.iter().any(Diagnostic::is_error) {
            return (None, diagnostics);
        }
        let shapes = Shapes::new(&checked.types, registry);
        let mut compiled = compile(&checked, registry, &shapes, for_host, probes, traces);
        compiled.probes.iter_mut().for_each(|probes| probes.leave_room(&mut compiled.constants));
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
        if compiled.engine == EngineChoice::Interpreter {
            compiled.routines = Vec::new();
        }
        let message_shapes = checked.messages.iter().map(|message| shapes.of(message.ty)).collect();
        let program = Program {
            exports: Exports::new(&checked, registry),
            threads: Default::default(),
            registry: kept,
            has_tasks: registry.schema.functions.iter().any(|function| function.effect == Effect::Waits),
            sources: project.sources(),
            catalogue: OnceLock::new(),
            identities,
            limits: Limits::default(),
            is_from_disk: false,
            warnings: Vec::new(),
            origin: (project.clone(), for_host),
            checked,
            compiled,
            code,
            message_shapes,
            shapes,
        };
        (Some(program), diagnostics)
    }

    pub(crate) fn catalogue(&self) -> &Catalogue {
        self.catalogue.get_or_init(|| Catalogue::new(self))
    }

    /// What the program declares.
    pub fn checked(&self) -> &Checked {
        &self.checked
    }

    pub(crate) fn levels(&self) -> Levels<'_> {
        let (registry, identities) = (&self.registry, &self.identities[..]);
        Levels { registry, program: &self.checked, schema: registry.schema(), identities }
    }

    /// A state's dotted path, through the behaviours that it is in.
    pub(crate) fn state_path(&self, chart: &Chart, state: StateIndex, with_machine: bool) -> String {
        let sources = chart.ancestry(state).filter(|&it| with_machine || it != ROOT).filter_map(|it| chart[it].source);
        let mut names: Vec<&str> = sources.map(|source| self.checked[source].name.as_str()).collect();
        names.reverse();
        names.join(".")
    }

    /// The state that the innermost of these sites is run for, if any is in a machine's own code.
    pub(crate) fn state_at(&self, sites: &[SiteId]) -> Option<StateIndex> {
        sites.iter().map(|site| self.compiled.sites[site.0 as usize].state).find(|&state| state != 0)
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
        let (result, input) = self.checked[body].result_pin();
        let location = self.checked.locate(body, result, input.map(|input| input as usize));
        vec![StackFrame { body: self.checked.describe(body), location, repeats: 1 }]
    }
}

fn compile_error(project: &Project, diagnostics: Vec<Diagnostic>) -> Error {
    let mut renderer = Renderer::new(project.sources(), false);
    let text = diagnostics.iter().filter(|it| it.is_error()).take(20).map(|it| renderer.diagnostic(it)).collect();
    Error::Compile { diagnostics, text }
}
