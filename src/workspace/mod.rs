//! Loads, checks and compiles the scripts that a command was given, each with the project that it belongs to.

mod levels;
mod search;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use versa_lang::check::{BodyId, Callee, Checked, Meaning};
use versa_lang::config::{self, Config};
use versa_lang::diagnostic::{Code, Diagnostic, Location};
use versa_lang::level::Faults;
use versa_lang::project::{Disk, FileSystem, Project};
use versa_lang::schema::{NativeId, Schema};
use versa_lang::source::FileId;
use versa_lang::types::Step;
use versa_runtime::registry::Levels;
use versa_runtime::{Folder, Program, Registry};

pub use self::search::{find_scripts, is_source, script_to_run};

use self::levels::LevelFile;
use self::search::{Script, find_files, folder_of, kind_of};
use crate::{Failure, execution};

/// The given scripts that share a `versa.toml`, or have none.
pub struct Workspace {
    pub project: Project,
    pub config: Config,
    /// The registry file that the settings name.
    host: Option<Schema>,
    /// The scripts that were given, as opposed to only imported.
    pub entries: Vec<FileId>,
    /// The levels and templates that were given. Their scripts count as given too.
    pub levels: Vec<LevelFile>,
    /// The folder of the `versa.toml`.
    root: Option<PathBuf>,
    given: Vec<Script>,
    /// The `top` of each of those.
    tops: BTreeSet<PathBuf>,
}

impl Workspace {
    pub fn load_all(paths: &[PathBuf]) -> Result<Vec<Workspace>, Failure> {
        Workspace::load_grouped(paths, false)
    }

    /// Keeps apart the folders that have no `versa.toml`, since a running script finds its assets in its own.
    pub fn load_all_to_run(paths: &[PathBuf]) -> Result<Vec<Workspace>, Failure> {
        Workspace::load_grouped(paths, true)
    }

    fn load_grouped(paths: &[PathBuf], by_folder: bool) -> Result<Vec<Workspace>, Failure> {
        let mut roots = BTreeMap::new();
        let mut by_root: BTreeMap<_, Vec<Script>> = BTreeMap::new();
        for script in find_files(paths, !by_folder)? {
            let root =
                roots.entry(folder_of(&script.path).to_owned()).or_insert_with_key(|folder| config::find_root(folder));
            let folder = (by_folder && root.is_none()).then(|| folder_of(&script.path).to_owned());
            by_root.entry((root.clone(), folder)).or_default().push(script);
        }
        Ok(by_root.into_iter().map(|((root, _), scripts)| Workspace::load(root, &scripts)).collect())
    }

    pub fn load_one(path: &Path) -> Result<Workspace, Failure> {
        if path.is_dir() {
            return Err(Failure::Usage(format!("`{}` is a folder; name one script in it", path.display())));
        }
        Ok(Workspace::load_all(&[path.to_owned()])?.remove(0))
    }

    fn load(root: Option<PathBuf>, scripts: &[Script]) -> Workspace {
        let (mut project, mut levels) = (Project::default(), Vec::new());
        let load = |script: &Script| {
            let up_to_top = folder_of(&script.path).ancestors().take_while(|folder| folder.starts_with(&script.top));
            let roots: Vec<PathBuf> =
                root.clone().map_or_else(|| up_to_top.map(Path::to_owned).collect(), |root| vec![root]);
            match kind_of(&script.path) {
                Some(_) => levels.push_mut(LevelFile::new(&script.path, roots)).load_scripts(&mut project, &Disk),
                None => vec![project.load(&Disk, &script.path, &roots)],
            }
        };
        let mut entries: Vec<FileId> = scripts.iter().flat_map(load).collect();
        if entries.is_empty() {
            // A level with no scripts is run with an empty one.
            let empty = std::collections::HashMap::from([(scripts[0].path.clone(), Vec::new())]);
            entries.push(project.load(&empty, &scripts[0].path, &[]));
        }
        entries.sort_unstable();
        entries.dedup();
        let config = root.as_ref().map(|root| project.read_config(&Disk, root)).unwrap_or_default();
        let host = root.as_ref().and_then(|root| project.read_registry(&Disk, root, &config));
        let tops = scripts.iter().map(|script| script.top.clone()).collect();
        Workspace { project, config, host, entries, levels, root, given: scripts.into(), tops }
    }

    /// The given scripts that neither are nor import one of the `faulty` files, if there are any.
    pub fn without(&self, faulty: &BTreeSet<FileId>) -> Option<Workspace> {
        let affected: HashSet<FileId> =
            faulty.iter().flat_map(|&file| self.project.dependents(file)).chain(faulty.iter().copied()).collect();
        let file_of = |script: &Script| self.project.find(&Disk.identify(&script.path)?);
        let mut sound = self.given.clone();
        sound.retain(|script| file_of(script).is_some_and(|file| !affected.contains(&file)));
        ((1..self.given.len()).contains(&sound.len()) && !self.has_faulty_settings())
            .then(|| Workspace::load(self.root.clone(), &sound))
    }

    /// The folder of the `versa.toml`.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// Where a script's assets are sought: under the project root, or with no `versa.toml` where its imports are.
    fn asset_roots(&self, file: FileId) -> Vec<PathBuf> {
        let folder = folder_of(&self.project.files[file.0 as usize].path);
        let is_given = |above: &&Path| *above == folder || above.ancestors().any(|top| self.tops.contains(top));
        self.root.clone().map_or_else(|| folder.ancestors().filter(is_given).map(Into::into).collect(), |it| vec![it])
    }

    /// The standard library, with the project's files to load assets from.
    pub fn registry(&self, execution: execution::Options) -> Registry {
        let mut registry = Registry::standard();
        let roots = self.levels.first().map_or_else(|| self.asset_roots(self.entries[0]), |level| level.roots.clone());
        registry.files(Folder::layered(roots));
        execution.configure(&mut registry);
        registry
    }

    fn check_assets(&self, standard: &Registry, checked: &Checked, is_sound: bool) -> Vec<Diagnostic> {
        let (schema, identities) = (self.schema(standard), &self.project.identities());
        let mut by_roots: BTreeMap<_, Vec<_>> = BTreeMap::new();
        checked.assets.iter().for_each(|it| by_roots.entry(self.asset_roots(it.location.file)).or_default().push(it));
        let check = |(roots, literals): (_, Vec<_>)| {
            let registry = &standard.clone().files(Folder::layered(roots)).with_fresh_cache();
            match registry.check_assets(literals.iter().copied()) {
                faults if !faults.is_empty() || !is_sound => faults,
                _ => Levels { registry, program: checked, schema, identities }.check_literals(literals),
            }
        };
        by_roots.into_iter().flat_map(check).collect()
    }

    /// What the scripts can use: the host's registry file, or else the standard library.
    pub fn schema<'a>(&'a self, standard: &'a Registry) -> &'a Schema {
        self.host.as_ref().unwrap_or(standard.schema())
    }

    /// Without sound settings the host's names are unknown, and an error for each use of one would bury the cause.
    fn has_faulty_settings(&self) -> bool {
        self.project.diagnostics.iter().any(|fault| matches!(fault.code, Code::InvalidConfig | Code::InvalidRegistry))
    }

    /// The faults of the scripts and the settings, and if the scripts are sound, those of the levels.
    pub fn check(&self, standard: &Registry) -> (Vec<Diagnostic>, Vec<Faults>) {
        if self.has_faulty_settings() {
            return (self.project.diagnostics.clone(), Vec::new());
        }
        let (checked, mut diagnostics) = versa_lang::check::check(&self.project, self.schema(standard));
        let is_sound = !diagnostics.iter().any(Diagnostic::is_error);
        diagnostics.extend(self.check_assets(standard, &checked, is_sound));
        let of_levels =
            if is_sound { self.check_levels(standard, &checked, self.schema(standard)) } else { Vec::new() };
        diagnostics.sort_by_key(|diagnostic| (diagnostic.location.file, diagnostic.location.span.start));
        // The process is about to end, so freeing a large project node by node would be wasted time.
        std::mem::forget(checked);
        (diagnostics, of_levels)
    }

    /// Compiles the scripts with the standard library. What only the host has is an error that says so.
    pub fn compile(&self, standard: &Registry) -> (Option<Program>, Vec<Diagnostic>) {
        if self.has_faulty_settings() {
            return (None, self.project.diagnostics.clone());
        }
        let Some((host, file)) = self.host.as_ref().zip(self.config.registry.as_ref()) else {
            return Program::new(&self.project, standard);
        };
        let (checked, mut diagnostics) = versa_lang::check::check(&self.project, host);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return (None, diagnostics);
        }
        let (program, without_host) = Program::new(&self.project, standard);
        let is_own = |it: &Diagnostic| matches!(it.code, Code::LimitExceeded | Code::InvalidAsset);
        let (own, unknown): (Vec<_>, Vec<_>) = without_host.into_iter().filter(Diagnostic::is_error).partition(is_own);
        let mut needs: Vec<_> = unknown.into_iter().map(|error| (error.location, error.message)).collect();
        if needs.is_empty() {
            needs = host_overloads(&checked, host, standard.schema());
        }
        let program = program.filter(|_| needs.is_empty());
        diagnostics.extend(own);
        diagnostics.extend(needs.into_iter().map(|(location, label)| {
            let message =
                format!("this needs the game that `{}` describes, and `versa` runs scripts without it", file.display());
            let help = "run the script inside the game; `versa check` works without it";
            Diagnostic::error(Code::MissingHost, location, message).label(label).help(help)
        }));
        (program, diagnostics)
    }
}

/// Where the game would run a function or conversion of its own, and the standard library would silently run another.
fn host_overloads(checked: &Checked, host: &Schema, standard: &Schema) -> Vec<(Location, String)> {
    let mut standard: HashSet<String> = standard.functions.iter().map(ToString::to_string).collect();
    let signatures: Vec<String> = host.functions.iter().map(ToString::to_string).collect();
    // The library's entries come first, so a second one with the same signature is the game's.
    let is_standard: Vec<bool> = signatures.iter().map(|signature| standard.remove(signature)).collect();
    let mut found = Vec::new();
    for body in BodyId::all(checked) {
        let (graph, typed) = (&checked[body].graph, &checked[body].typed);
        for node in graph.ids() {
            let called = match &typed.node(node).meaning {
                Meaning::Operator(id) => Some(*id),
                Meaning::Call(call) if let Callee::Native(id, _) = call.callee => Some(id),
                _ => None,
            };
            let conversions = (0..graph[node].inputs.len()).filter_map(|input| {
                let pin = typed.input(node, input);
                let Step::Host(id, _) = checked.types.conversion(pin.from, pin.to)?.step else { return None };
                Some((id, Some(input)))
            });
            for (NativeId(id), input) in called.map(|id| (id, None)).into_iter().chain(conversions) {
                let signature = &signatures[id as usize];
                if !is_standard[id as usize] {
                    found.push((checked.locate(body, node, input), format!("this is the game's `{signature}`")));
                }
            }
        }
    }
    found
}
