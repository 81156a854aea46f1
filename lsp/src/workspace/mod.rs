//! The scripts that are checked together, kept in step with the editor and the disk.

mod stamps;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use stamps::{Overlay, Stamps};
use versa_lang::check::Session;
use versa_lang::check::query::Occurrence;
use versa_lang::config::{self, Config};
use versa_lang::diagnostic::Diagnostic;
use versa_lang::project::{Disk, Project};
use versa_lang::schema::Schema;
use versa_lang::source::FileId;

use crate::documents::{Documents, identity};
use crate::root::Root;
use crate::view::View;

/// How many bodies are checked between two looks for a request: about a millisecond's worth.
const BODIES_A_STEP: usize = 300;

self_cell::self_cell!(
    struct Checking {
        owner: Arc<Schema>,
        #[covariant]
        dependent: Session,
    }
);

pub struct Workspace {
    pub root: Root,
    pub project: Project,
    schema: Arc<Schema>,
    /// The scripts that were found on disk.
    scripts: Vec<PathBuf>,
    /// `versa.toml` and the registry file.
    settings: Vec<PathBuf>,
    stamps: Stamps,
    /// The files whose text has changed since `project` read it.
    stale: Vec<FileId>,
    /// For the one file that was last asked about, which is all that most questions need.
    near: Option<(FileId, Findings)>,
    whole: Option<Findings>,
}

/// How much of the project a question needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The file, and what it can name.
    File,
    /// Also the files that can name what it declares.
    Project,
}

struct Findings {
    checking: Checking,
    /// The names of the file that was last asked about.
    occurrences: Option<(FileId, Arc<[Occurrence]>)>,
}

impl Findings {
    fn new(schema: &Arc<Schema>, session: impl for<'s> FnOnce(&'s Arc<Schema>) -> Session<'s>) -> Findings {
        Findings { checking: Checking::new(schema.clone(), session), occurrences: None }
    }
}

/// Freeing the findings of a large project takes longer than answering a request.
fn discard(outdated: impl Send + 'static) {
    _ = std::thread::Builder::new().spawn(|| drop(outdated));
}

impl Workspace {
    pub fn load(root: Root, documents: &Documents, standard: &Arc<Schema>) -> Workspace {
        let stamps = Stamps::default();
        let scripts = root.scripts(|folder| stamps.note(folder));
        let (project, settings, stale, near, whole) = Default::default();
        let schema = standard.clone();
        let mut workspace = Workspace { root, project, schema, scripts, settings, stamps, stale, near, whole };
        for path in workspace.scripts.clone() {
            workspace.add(documents, &path);
        }
        workspace.read_settings();
        workspace
    }

    /// The file at `path`, which joins the project if it isn't in it.
    pub fn add(&mut self, documents: &Documents, path: &Path) -> FileId {
        let files = Overlay { documents, stamps: &self.stamps };
        let count = self.project.files.len();
        let file = self.project.load(&files, path, &self.root.import_folders(path));
        if self.project.files.len() > count {
            self.forget_findings();
        }
        file
    }

    /// They are read from disk, so a half-typed setting doesn't turn every script red.
    fn read_settings(&mut self) {
        let Some(folder) = self.root.settings_folder().map(Path::to_owned) else { return };
        let has_config = self.watch_setting(folder.join(config::FILE_NAME));
        let config = if has_config { self.project.read_config(&Disk, &folder) } else { Config::default() };
        config.registry.iter().for_each(|registry| _ = self.watch_setting(folder.join(registry)));
        if let Some(schema) = self.project.read_registry(&Disk, &folder, &config) {
            self.schema = Arc::new(schema);
        }
    }

    /// Says whether the file is there.
    fn watch_setting(&mut self, path: PathBuf) -> bool {
        self.stamps.note(&path);
        self.settings.push_mut(path).is_file()
    }

    pub fn is_setting(&self, file: FileId) -> bool {
        self.settings.contains(&self.project.files[file.0 as usize].path)
    }

    /// Whether a file at this path would be found by an import that now finds another, or none.
    pub fn has_sought(&self, path: &Path) -> bool {
        self.stamps.has(path)
    }

    /// Notes that a file has to be read again, and says whether it is one of this project's.
    pub fn touch(&mut self, identity: &Path) -> bool {
        let file = self.project.find(identity);
        self.stale.extend(file.filter(|file| !self.stale.contains(file)));
        file.is_some()
    }

    /// Looks for changes on disk. `None` if the workspace has to be loaded anew, else whether there were any.
    pub fn look_at_disk(&mut self, documents: &Documents, suspects: &[PathBuf]) -> Option<bool> {
        let (mut is_changed, mut is_listing_changed) = (false, false);
        for change in self.stamps.changes(suspects) {
            let identity = identity(&change.path);
            if documents.open.contains_key(&identity) && !self.settings.contains(&change.path) {
                continue;
            }
            if change.came_or_went || self.settings.contains(&change.path) {
                return None;
            }
            is_listing_changed |= change.path.is_dir();
            is_changed |= self.touch(&identity);
        }
        if is_listing_changed || suspects.iter().any(|path| !self.stamps.has(path)) {
            // Editors save by way of temporary files, so a folder changes far more often than its scripts do.
            let is_closed = |path: &&PathBuf| !documents.open.contains_key(&identity(path));
            let scripts = self.root.scripts(|folder| self.stamps.note(folder));
            if scripts != self.scripts && !scripts.iter().filter(is_closed).eq(self.scripts.iter().filter(is_closed)) {
                return None;
            }
            self.scripts = scripts;
        }
        Some(is_changed)
    }

    /// Whether no file but this one has changed since the last check.
    pub fn is_checked_but_for(&self, file: FileId) -> bool {
        self.near.as_ref().is_some_and(|near| near.0 == file) && self.stale.iter().all(|&stale| stale == file)
    }

    /// Reads the files that have changed.
    pub fn refresh(&mut self, documents: &Documents) {
        for file in std::mem::take(&mut self.stale) {
            let folders = self.root.import_folders(&self.project.files[file.0 as usize].path);
            self.project.reload(&Overlay { documents, stamps: &self.stamps }, file, &folders);
            self.forget_findings();
        }
    }

    /// Puts other texts, with the same imports, in place of some files until the next [`refresh`](Self::refresh).
    pub fn try_out(&mut self, texts: Vec<(FileId, String)>) {
        for (file, text) in texts {
            self.project.put_text(file, text);
            self.stale.extend(Some(file).filter(|file| !self.stale.contains(file)));
        }
        self.forget_findings();
    }

    fn forget_findings(&mut self) {
        if self.near.is_some() || self.whole.is_some() {
            discard((self.near.take(), self.whole.take()));
        }
    }

    /// Looks at a file as it was last read.
    pub fn view<T>(
        &mut self,
        documents: &Documents,
        file: FileId,
        reach: Reach,
        look: impl FnOnce(&mut View) -> T,
    ) -> T {
        let Workspace { root, project, schema, near, whole, .. } = self;
        let findings = if reach == Reach::Project {
            whole.get_or_insert_with(|| Findings::new(schema, |schema| Session::of_project(project, schema, &|| false)))
        } else {
            near.take_if(|near| near.0 != file);
            let find = || (file, Findings::new(schema, |schema| Session::of_files(project, schema, &[file])));
            &mut near.get_or_insert_with(find).1
        };
        let Findings { checking, occurrences } = findings;
        checking
            .with_dependent_mut(|_, session| look(&mut View::new(root, project, documents, session, occurrences, file)))
    }

    /// Does a short step of checking every file. The last step gives the diagnostics.
    pub fn check_further(&mut self, is_needed: &dyn Fn() -> bool) -> Option<Vec<Diagnostic>> {
        let Some(whole) = &mut self.whole else {
            let whole = Findings::new(&self.schema, |schema| Session::of_project(&self.project, schema, is_needed));
            if is_needed() {
                discard(whole)
            } else {
                self.whole = Some(whole)
            }
            return None;
        };
        whole.checking.with_dependent_mut(|_, session| {
            let mut diagnostics = (!session.advance(BODIES_A_STEP)).then(|| session.diagnostics(&self.project))?;
            let check = |asset| self.root.check_asset(&self.project, asset, |path| self.stamps.note(path));
            diagnostics.extend(session.program().assets.iter().filter_map(check));
            Some(diagnostics)
        })
    }
}
