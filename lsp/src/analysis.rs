//! The open documents, their workspaces, and the order in which faults are looked for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use versa_lang::diagnostic::Diagnostic;
use versa_lang::project::is_script;
use versa_lang::schema::Schema;
use versa_lang::source::FileId;

use crate::documents::{Document, Documents, document_path, file_path, identity};
use crate::features::{self, Typing};
use crate::graph::{Answer, Desk, Refusal};
use crate::lsp::{self, Position, PublishDiagnosticsParams, TextDocumentContentChangeEvent, Uri};
use crate::root::Root;
use crate::view::{View, text_of};
use crate::workspace::{Reach, Workspace};

pub struct Analysis {
    standard: Arc<Schema>,
    folders: Vec<PathBuf>,
    documents: Documents,
    /// For each open document, by its identity.
    roots: FxHashMap<PathBuf, Root>,
    /// Each is loaded when something first needs it.
    workspaces: Vec<Workspace>,
    /// The documents whose own faults are due, the latest edited last.
    edited: Vec<PathBuf>,
    /// The workspaces whose other files may have new faults.
    unsettled: Vec<Root>,
    /// What the editor shows, and which workspace found it.
    shown: BTreeMap<Uri, (Root, Vec<lsp::Diagnostic>)>,
    outbox: Vec<Notice>,
}

/// What the editor should be told.
pub enum Notice {
    Diagnostics(PublishDiagnosticsParams),
    /// Something has changed on disk, so hints and colours may be wrong in documents that haven't changed.
    Outdated,
}

fn push_last<T: PartialEq>(list: &mut Vec<T>, item: T) {
    list.retain(|other| *other != item);
    list.push(item);
}

impl Analysis {
    /// `standard` serves the projects that name no registry file.
    pub fn new(standard: Schema) -> Analysis {
        let (folders, documents, roots, workspaces, edited, unsettled, shown, outbox) = Default::default();
        Analysis {
            standard: Arc::new(standard),
            folders,
            documents,
            roots,
            workspaces,
            edited,
            unsettled,
            shown,
            outbox,
        }
    }

    pub fn change_folders(&mut self, added: &[Uri], removed: &[Uri]) {
        self.folders.retain(|folder| removed.iter().all(|uri| file_path(uri).as_ref() != Some(folder)));
        self.folders.extend(added.iter().filter_map(file_path));
        self.look_at_disk(&[]);
    }

    pub fn open(&mut self, uri: Uri, version: i32, text: String) {
        let path = document_path(&uri);
        let identity = identity(&path);
        self.roots.insert(identity.clone(), Root::of(&path, &self.folders));
        self.unload(|workspace| workspace.project.find(&identity).is_none() && workspace.has_sought(&path));
        self.documents.open.insert(identity.clone(), Document { uri, path, text, version });
        self.note_edit(identity);
    }

    pub fn change(&mut self, uri: &Uri, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let Some(identity) = self.documents.identity_of(uri) else { return };
        if let Some(document) = self.documents.open.get_mut(&identity) {
            document.version = version;
            changes.into_iter().for_each(|change| document.apply(change));
        }
        self.note_edit(identity);
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(identity) = self.documents.identity_of(uri) else { return };
        self.note_edit(identity.clone());
        self.edited.pop();
        self.roots.remove(&identity);
        if self.documents.open.remove(&identity).is_some_and(|it| !it.path.is_file() || !is_script(&it.path)) {
            self.unload(|workspace| workspace.project.find(&identity).is_some());
        }
        self.drop_unused();
    }

    /// The text of an open document.
    pub fn text(&self, uri: &Uri) -> Option<&str> {
        Some(&self.documents.open[&self.documents.identity_of(uri)?].text)
    }

    fn note_edit(&mut self, identity: PathBuf) {
        for workspace in &mut self.workspaces {
            if workspace.touch(&identity) {
                push_last(&mut self.unsettled, workspace.root.clone());
            }
        }
        push_last(&mut self.unsettled, self.roots[&identity].clone());
        push_last(&mut self.edited, identity);
    }

    /// Finds what has changed on disk. The editor may have said that these files have.
    pub fn look_at_disk(&mut self, changed: &[Uri]) {
        for (identity, document) in &self.documents.open {
            let root = Root::of(&document.path, &self.folders);
            if let Some(former) = self.roots.insert(identity.clone(), root.clone()).filter(|former| *former != root) {
                self.workspaces.retain(|workspace| workspace.root != former && workspace.root != root);
                [former, root].into_iter().for_each(|root| push_last(&mut self.unsettled, root));
            }
        }
        let suspects: Vec<PathBuf> = changed.iter().filter_map(file_path).collect();
        self.workspaces.retain_mut(|workspace| {
            let found = workspace.look_at_disk(&self.documents, &suspects);
            if found != Some(false) {
                self.outbox.push(Notice::Outdated);
                push_last(&mut self.unsettled, workspace.root.clone());
            }
            found.is_some()
        });
        self.drop_unused();
    }

    fn unload(&mut self, is_outdated: impl Fn(&Workspace) -> bool) {
        for workspace in self.workspaces.extract_if(.., |workspace| is_outdated(workspace)) {
            push_last(&mut self.unsettled, workspace.root);
        }
    }

    /// Forgets everything but the documents. A panic may have left the rest half changed.
    pub fn start_afresh(&mut self) {
        self.workspaces.clear();
    }

    /// A project inside the editor's folders stays checked when its last document is closed.
    fn is_wanted(&self, root: &Root) -> bool {
        let is_in_editor =
            |project: &Path| self.folders.iter().any(|it| project.starts_with(it) || it.starts_with(project));
        self.roots.values().any(|open| open == root)
            || match root {
                Root::Project(folder) => is_in_editor(folder) && Root::of_folder(folder, &self.folders) == *root,
                Root::Folder(folder) => {
                    self.folders.contains(folder) && Root::of_folder(folder, &self.folders) == *root
                }
                Root::Alone { .. } => false,
            }
    }

    fn drop_unused(&mut self) {
        let roots = self.workspaces.iter().map(|workspace| &workspace.root).chain(&self.unsettled);
        for root in roots.filter(|root| !self.is_wanted(root)).cloned().collect::<Vec<_>>() {
            self.workspaces.retain(|workspace| workspace.root != root);
            self.unsettled.retain(|unsettled| *unsettled != root);
            self.withdraw(&root, &FxHashSet::default());
        }
    }

    /// The index of a workspace that has all of its open documents, though perhaps not their latest text.
    fn workspace(&mut self, root: &Root) -> usize {
        let index = self.workspaces.iter().position(|workspace| workspace.root == *root).unwrap_or_else(|| {
            self.workspaces.push(Workspace::load(root.clone(), &self.documents, &self.standard));
            self.workspaces.len() - 1
        });
        let workspace = &mut self.workspaces[index];
        for (identity, document) in &self.documents.open {
            if self.roots[identity] == *root && workspace.project.find(identity).is_none() {
                workspace.add(&self.documents, &document.path);
            }
        }
        index
    }

    /// The workspace and file of a document, or of a script on disk.
    fn find(&mut self, uri: &Uri) -> Option<(usize, FileId)> {
        if let Some(identity) = self.documents.identity_of(uri) {
            let index = self.workspace(&self.roots[&identity].clone());
            return Some((index, self.workspaces[index].project.find(&identity)?));
        }
        let path = file_path(uri).filter(|path| is_script(path) && path.is_file())?;
        let index = self.workspace(&Root::of(&path, &self.folders));
        Some((index, self.workspaces[index].add(&self.documents, &path)))
    }

    /// Answers a question about a file as it is now.
    pub fn view<T>(&mut self, uri: &Uri, reach: Reach, look: impl FnOnce(&mut View) -> T) -> Option<T> {
        let (index, file) = self.find(uri)?;
        self.workspaces[index].refresh(&self.documents);
        Some(self.workspaces[index].view(&self.documents, file, reach, look))
    }

    /// Answers a question about the cursor. The last check serves, if all that came since is typing at that cursor.
    pub fn typing<T>(
        &mut self,
        uri: &Uri,
        position: Position,
        look: impl FnOnce(&mut View, &Typing) -> T,
    ) -> Option<T> {
        let (index, file) = self.find(uri)?;
        let workspace = &mut self.workspaces[index];
        let open = self.documents.identity_of(uri).map(|identity| self.documents.open[&identity].text.as_str());
        if let Some(text) = open.filter(|_| workspace.is_checked_but_for(file))
            && let Some(typing) = Typing::since(text_of(&workspace.project, file), text, position)
        {
            return Some(workspace.view(&self.documents, file, Reach::File, |view| look(view, &typing)));
        }
        self.view(uri, Reach::File, |view| {
            Typing::since(view.text, view.text, position).map(|typing| look(view, &typing))
        })?
    }

    /// The edits of a rename, which has been tried out to see that every name keeps its meaning.
    pub fn rename(&mut self, uri: &Uri, position: Position, name: &str) -> Result<Vec<lsp::TextDocumentEdit>, String> {
        let (index, file) = self.find(uri).ok_or("this document is not open")?;
        let (workspace, documents) = (&mut self.workspaces[index], &self.documents);
        workspace.refresh(documents);
        let plan =
            workspace.view(documents, file, Reach::Project, |view| features::plan_rename(view, position, name))?;
        workspace.try_out(plan.texts.clone());
        workspace.view(documents, file, Reach::Project, |view| plan.verify(view))?;
        Ok(plan.edits)
    }

    /// An open document, for a request of a graph editor. With `version`, only if it still has that one.
    pub(crate) fn desk(&mut self, uri: &Uri, version: Option<i32>) -> Answer<Desk<'_>> {
        let (identity, (index, file)) =
            self.documents.identity_of(uri).zip(self.find(uri)).ok_or("this document is not open")?;
        let document = &self.documents.open[&identity];
        if version.is_some_and(|version| version != document.version) {
            return Err(Refusal::stale());
        }
        Desk::open(&mut self.workspaces[index], &self.documents, document, file)
    }

    pub fn workspace_symbols(&mut self, query: &str) -> Vec<lsp::SymbolInformation> {
        let of_folders = self.folders.iter().map(|folder| Root::of_folder(folder, &self.folders));
        for root in of_folders.chain(self.roots.values().cloned()).collect::<Vec<_>>() {
            self.workspace(&root);
        }
        self.workspaces.iter_mut().for_each(|workspace| workspace.refresh(&self.documents));
        features::workspace_symbols(self.workspaces.iter().map(|workspace| &workspace.project), &self.documents, query)
    }

    pub fn has_unchecked_edits(&self) -> bool {
        !self.edited.is_empty()
    }

    pub fn has_work(&self) -> bool {
        self.has_unchecked_edits() || !self.unsettled.is_empty()
    }

    /// Does a short step of the search for faults: first in what was edited, then everywhere. A long step gives way
    /// once `is_needed` says that a request waits.
    pub fn work(&mut self, is_needed: &dyn Fn() -> bool) {
        if let Some(identity) = self.edited.pop() {
            let (root, uri) = (self.roots[&identity].clone(), self.documents.open[&identity].uri.clone());
            let found = self.view(&uri, Reach::File, |view| {
                let mut diagnostics = view.session.file_diagnostics(view.project, view.file);
                let assets = view.session.program().assets.iter().filter(|it| it.location.file == view.file);
                diagnostics.extend(assets.filter_map(|asset| view.root.check_asset(view.project, asset, |_| ())));
                features::diagnostics(view, &diagnostics)
            });
            self.show(&root, uri, Some(self.documents.open[&identity].version), found.unwrap_or_default());
        } else if let Some(root) = self.unsettled.pop() {
            let index = self.workspace(&root);
            let workspace = &mut self.workspaces[index];
            workspace.refresh(&self.documents);
            match workspace.check_further(is_needed) {
                Some(diagnostics) => self.show_all(index, diagnostics),
                None => self.unsettled.push(root),
            }
        }
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.outbox)
    }

    fn show_all(&mut self, index: usize, diagnostics: Vec<Diagnostic>) {
        let mut by_file: BTreeMap<FileId, Vec<Diagnostic>> = BTreeMap::new();
        for diagnostic in diagnostics {
            by_file.entry(diagnostic.location.file).or_default().push(diagnostic);
        }
        let (root, is_reported) = (self.workspaces[index].root.clone(), self.reported_files(index));
        let mut faulty = FxHashSet::default();
        for (file, diagnostics) in by_file.into_iter().filter(|(file, _)| is_reported[file.0 as usize]) {
            let workspace = &mut self.workspaces[index];
            let Some((uri, version)) = self.documents.locate(&workspace.project.files[file.0 as usize].path) else {
                continue;
            };
            let found =
                workspace.view(&self.documents, file, Reach::Project, |view| features::diagnostics(view, &diagnostics));
            if self.shown.get(&uri).is_none_or(|(_, shown)| *shown != found) {
                self.show(&root, uri.clone(), version, found);
            }
            faulty.insert(uri.as_str().to_owned());
        }
        self.withdraw(&root, &faulty);
    }

    /// In a project, every file. Without a `versa.toml` the scripts may be unrelated, so only the open ones and what
    /// they import. An open document is left to its own workspace.
    fn reported_files(&self, index: usize) -> Vec<bool> {
        let workspace = &self.workspaces[index];
        let Workspace { root, project, .. } = workspace;
        let is_project = matches!(root, Root::Project(_));
        let mut is_reported: Vec<bool> =
            (0..project.files.len() as u32).map(|file| is_project || workspace.is_setting(FileId(file))).collect();
        let open = |is_own: bool| {
            self.roots.iter().filter(move |it| (it.1 == root) == is_own).filter_map(|it| project.find(it.0))
        };
        let mut pending: Vec<FileId> = open(true).collect();
        while let Some(file) = pending.pop() {
            if !std::mem::replace(&mut is_reported[file.0 as usize], true) {
                pending.extend(project.files[file.0 as usize].imports.iter().flatten());
            }
        }
        open(false).for_each(|file| is_reported[file.0 as usize] = false);
        is_reported
    }

    fn show(&mut self, root: &Root, uri: Uri, version: Option<i32>, diagnostics: Vec<lsp::Diagnostic>) {
        if diagnostics.is_empty() {
            self.shown.remove(&uri);
        } else {
            self.shown.insert(uri.clone(), (root.clone(), diagnostics.clone()));
        }
        self.outbox.push(Notice::Diagnostics(PublishDiagnosticsParams { uri, diagnostics, version }));
    }

    /// Clears what a workspace has shown, except in the files that still have faults.
    fn withdraw(&mut self, root: &Root, faulty: &FxHashSet<String>) {
        for (uri, _) in self.shown.extract_if(.., |uri, (finder, _)| finder == root && !faulty.contains(uri.as_str())) {
            let version = self.documents.identity_of(&uri).map(|identity| self.documents.open[&identity].version);
            self.outbox.push(Notice::Diagnostics(PublishDiagnosticsParams { uri, diagnostics: Vec::new(), version }));
        }
    }
}
