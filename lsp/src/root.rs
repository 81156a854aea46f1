//! Which files are checked together, as `versa check` would group them.

use std::path::{Path, PathBuf};

use versa_lang::assets::{self, AssetLiteral};
use versa_lang::config;
use versa_lang::diagnostic::Diagnostic;
use versa_lang::project::{Project, is_script, is_skipped};
use walkdir::{DirEntry, WalkDir};

/// An editor may be opened on a home folder or a whole disk. Without a `versa.toml`, the search stops after so many
/// files and folders.
const MOST_LOOSE_ENTRIES: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    /// A folder with a `versa.toml`.
    Project(PathBuf),
    /// One of the editor's folders, for the scripts in it that have no `versa.toml`.
    Folder(PathBuf),
    /// A file outside both, or a document that is no file. That one borrows the editor's first folder.
    Alone { path: PathBuf, borrowed: Option<PathBuf> },
}

fn nearest_project(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(config::FILE_NAME).is_file())
}

impl Root {
    pub fn of(path: &Path, editor_folders: &[PathBuf]) -> Root {
        let Some(folder) = path.parent().filter(|_| path.is_absolute()) else {
            let borrowed = editor_folders.first().map(|folder| nearest_project(folder).unwrap_or(folder).to_owned());
            return Root::Alone { path: path.to_owned(), borrowed };
        };
        let around = editor_folders.iter().filter(|top| folder.starts_with(top)).min();
        match (nearest_project(folder), around) {
            (Some(project), _) => Root::Project(project.to_owned()),
            (None, Some(top)) => Root::Folder(top.clone()),
            (None, None) => Root::Alone { path: path.to_owned(), borrowed: None },
        }
    }

    /// The root of the scripts that lie directly in one of the editor's folders.
    pub fn of_folder(folder: &Path, editor_folders: &[PathBuf]) -> Root {
        Root::of(&folder.join("*"), editor_folders)
    }

    /// Where a `versa.toml` would count.
    pub fn settings_folder(&self) -> Option<&Path> {
        match self {
            Root::Project(folder) | Root::Alone { borrowed: Some(folder), .. } => Some(folder),
            _ => None,
        }
    }

    /// Where the imports of a script are sought, after its own folder.
    pub fn import_folders(&self, script: &Path) -> Vec<PathBuf> {
        match self {
            Root::Project(folder) => vec![folder.clone()],
            Root::Folder(top) => {
                script.ancestors().skip(1).take_while(|it| it.starts_with(top)).map(Into::into).collect()
            }
            Root::Alone { borrowed, .. } => borrowed.iter().cloned().collect(),
        }
    }

    /// An error if the asset's file isn't where `versa check` would seek it. `visit` hears of each place.
    pub fn check_asset(&self, project: &Project, asset: &AssetLiteral, visit: impl Fn(&Path)) -> Option<Diagnostic> {
        let (script, file) = (&project.files[asset.location.file.0 as usize].path, assets::split(&asset.path).0);
        let roots = match self {
            Root::Alone { borrowed: None, .. } if !script.is_absolute() => return None,
            Root::Alone { borrowed: None, path } => vec![path.parent()?.to_owned()],
            _ => self.import_folders(script),
        };
        if let Ok(plain) = assets::normalise("", file) {
            roots.iter().for_each(|root| visit(&root.join(&plain)));
        }
        assets::search(&roots, file).err().map(|cause| asset.diagnostic(cause))
    }

    /// The scripts on disk, in the order of `versa check`. `visit` hears of each folder before it is listed.
    pub fn scripts(&self, mut visit: impl FnMut(&Path)) -> Vec<PathBuf> {
        let (top, most) = match self {
            Root::Project(folder) => (folder, usize::MAX),
            Root::Folder(folder) => (folder, MOST_LOOSE_ENTRIES),
            Root::Alone { .. } => return Vec::new(),
        };
        let entries = WalkDir::new(top).sort_by_file_name().into_iter().filter_entry(|entry| {
            let is_searched = entry.depth() == 0 || is_searched(entry);
            if is_searched && entry.file_type().is_dir() {
                visit(entry.path());
            }
            is_searched
        });
        entries.take(most).flatten().map(DirEntry::into_path).filter(|path| is_script(path) && path.is_file()).collect()
    }
}

/// Another project is checked apart.
fn is_searched(entry: &DirEntry) -> bool {
    let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
    !(is_skipped(path, is_folder) || is_folder && path.join(config::FILE_NAME).is_file())
}
