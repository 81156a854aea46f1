//! The level and template files that a command was given.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use versa_lang::assets;
use versa_lang::check::Checked;
use versa_lang::diagnostic::Code;
use versa_lang::level::{self, Faults, Kind};
use versa_lang::project::{FileSystem, Project};
use versa_lang::schema::Schema;
use versa_lang::source::{FileId, SourceFile};
use versa_runtime::registry::Levels;
use versa_runtime::{Files, Folder, Registry};

use super::Workspace;
use super::search::folder_of;
use crate::{Failure, console};

pub struct LevelFile {
    /// From the first of the roots.
    path: String,
    pub(super) roots: Vec<PathBuf>,
}

impl LevelFile {
    pub(super) fn new(file: &Path, roots: Vec<PathBuf>) -> LevelFile {
        let absolute = |folder: &Path| Path::new(".").join(folder).canonicalize().unwrap_or_default();
        let file = absolute(folder_of(file)).join(file.file_name().unwrap_or_default());
        let parts = file.strip_prefix(absolute(&roots[0])).unwrap_or(&file).iter().map(|part| part.to_string_lossy());
        LevelFile { path: parts.collect::<Vec<_>>().join("/"), roots }
    }

    /// Adds its scripts to the project, and then those of the levels and templates that it leads to.
    pub(super) fn load_scripts(&self, project: &mut Project, files: &dyn FileSystem) -> Vec<FileId> {
        let (folder, mut scripts) = (Folder::layered(self.roots.clone()), Vec::new());
        let (mut pending, mut seen) = (VecDeque::from([self.path.clone()]), HashSet::from([self.path.clone()]));
        while let Some(path) = pending.pop_front() {
            let needs = level::needs(folder.read(&path).unwrap_or_default());
            let found = needs.scripts.iter().filter_map(|script| self.on_disk(script));
            scripts.extend(found.map(|script| project.load(files, &script, &self.roots)));
            pending.extend(needs.others.into_iter().filter(|other| seen.insert(other.clone())));
        }
        scripts
    }

    /// A path from the root, as the user would write it.
    fn on_disk(&self, path: &str) -> Option<PathBuf> {
        self.roots.iter().find(|root| assets::locate(root, path).is_ok()).map(|root| root.join(path))
    }
}

impl Workspace {
    /// The faults of the given levels and templates, each once. `checked` must have no errors.
    pub(super) fn check_levels(&self, standard: &Registry, checked: &Checked, schema: &Schema) -> Vec<Faults> {
        let (identities, mut reported, mut all) = (self.project.identities(), HashSet::new(), Vec::new());
        for same_roots in self.levels.chunk_by(|a, b| a.roots == b.roots) {
            let registry = standard.clone().files(Folder::layered(same_roots[0].roots.clone())).with_fresh_cache();
            let levels = Levels { registry: &registry, program: checked, schema, identities: &identities };
            for (file, mut faults) in same_roots.iter().filter_map(|file| Some((file, levels.check(&file.path).err()?)))
            {
                for source in &mut faults.sources {
                    let name =
                        file.on_disk(&source.name).map_or(source.name.clone(), |path| path.display().to_string());
                    *source = Arc::new(SourceFile::new(name, source.text.clone()));
                }
                faults.diagnostics.retain(|fault| {
                    let name = faults.sources[fault.location.file.0 as usize].name.clone();
                    reported.insert((name, fault.location.span, fault.message.clone()))
                });
                all.push(faults);
            }
        }
        all
    }

    /// Shows the faults that keep the given level from running, and gives its path.
    pub fn level_to_run(&self, standard: &Registry, checked: &Checked) -> Result<Option<String>, Failure> {
        let Some(level) = self.levels.first() else { return Ok(None) };
        if Kind::of(&level.path) == Some(Kind::Template) {
            return Err(Failure::Usage(format!("`{}` is a template; run a level that places it", level.path)));
        }
        let Some(mut faults) = self.check_levels(standard, checked, standard.schema()).pop() else {
            return Ok(Some(level.path.clone()));
        };
        if self.host.is_some() && self.check(standard).1.is_empty() {
            for fault in &mut faults.diagnostics {
                (fault.code, fault.help) = (Code::MissingHost, Some("load the level inside the game".into()));
            }
        }
        console::show_diagnostics(faults.sources, &faults.diagnostics);
        Err(Failure::Script)
    }
}
