//! Finds the scripts that a command was given, and the projects that they belong to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use versa_lang::config::{self, Config};
use versa_lang::diagnostic::{Code, Diagnostic};
use versa_lang::project::{Disk, EXTENSIONS, FileSystem, Project};
use versa_lang::schema::Schema;
use versa_lang::source::FileId;
use versa_runtime::{Program, Registry};

use crate::Failure;

/// The given scripts that share a `versa.toml`, or have none.
pub struct Workspace {
    pub project: Project,
    pub config: Config,
    /// The registry file that the settings name.
    host: Option<Schema>,
    /// The scripts that were given, as opposed to only imported.
    pub entries: Vec<FileId>,
}

/// A script that was named, or found in a folder that was.
pub struct Script {
    pub path: PathBuf,
    /// Without a `versa.toml`, imports are sought in each folder from the script's up to this one.
    top: PathBuf,
}

/// The scripts at `paths`, with each folder searched to any depth.
pub fn find_scripts(paths: &[PathBuf]) -> Result<Vec<Script>, Failure> {
    let unreadable = |path: &Path, error: &dyn std::fmt::Display| {
        Failure::Usage(format!("can't read `{}`: {error}", path.display()))
    };
    let mut scripts = Vec::new();
    for path in paths {
        if !path.metadata().map_err(|error| unreadable(path, &error))?.is_dir() {
            scripts.push(Script { path: path.clone(), top: folder_of(path).to_owned() });
            continue;
        }
        let found = scripts.len();
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
            let entry = entry.map_err(|error| unreadable(path, &error))?.into_path();
            if entry.extension().is_some_and(|ending| EXTENSIONS.iter().any(|known| ending == *known))
                && entry.is_file()
            {
                scripts.push(Script { path: entry, top: path.clone() });
            }
        }
        if scripts.len() == found {
            return Err(Failure::Usage(format!("there is no script in `{}`", path.display())));
        }
    }
    Ok(scripts)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

impl Workspace {
    pub fn load_all(paths: &[PathBuf]) -> Result<Vec<Workspace>, Failure> {
        Workspace::load_all_from(&Disk, paths)
    }

    fn load_all_from(files: &dyn FileSystem, paths: &[PathBuf]) -> Result<Vec<Workspace>, Failure> {
        let mut roots = BTreeMap::new();
        let mut by_root: BTreeMap<Option<PathBuf>, Vec<Script>> = BTreeMap::new();
        for script in find_scripts(paths)? {
            let root =
                roots.entry(folder_of(&script.path).to_owned()).or_insert_with_key(|folder| config::find_root(folder));
            by_root.entry(root.clone()).or_default().push(script);
        }
        Ok(by_root.into_iter().map(|(root, scripts)| Workspace::load(files, root, &scripts)).collect())
    }

    pub fn load_one(path: &Path) -> Result<Workspace, Failure> {
        Workspace::load_one_from(&Disk, path)
    }

    pub fn load_one_from(files: &dyn FileSystem, path: &Path) -> Result<Workspace, Failure> {
        if path.is_dir() {
            return Err(Failure::Usage(format!("`{}` is a folder; name one script in it", path.display())));
        }
        Ok(Workspace::load_all_from(files, &[path.to_owned()])?.remove(0))
    }

    fn load(files: &dyn FileSystem, root: Option<PathBuf>, scripts: &[Script]) -> Workspace {
        let mut project = Project::default();
        let load = |script: &Script| {
            let up_to_top = folder_of(&script.path).ancestors().take_while(|folder| folder.starts_with(&script.top));
            let roots: Vec<PathBuf> =
                root.clone().map_or_else(|| up_to_top.map(Path::to_owned).collect(), |root| vec![root]);
            project.load(files, &script.path, &roots)
        };
        let mut entries: Vec<FileId> = scripts.iter().map(load).collect();
        entries.sort_unstable();
        entries.dedup();
        let config = root.as_ref().map(|root| project.read_config(&Disk, root)).unwrap_or_default();
        let host = root.and_then(|root| project.read_registry(&Disk, &root, &config));
        Workspace { project, config, host, entries }
    }

    /// What the scripts can use: the host's registry file, or else the standard library.
    pub fn schema<'a>(&'a self, standard: &'a Registry) -> &'a Schema {
        self.host.as_ref().unwrap_or(standard.schema())
    }

    /// Compiles the scripts with the standard library. What only the host has is an error that says so.
    pub fn compile(&self, standard: &Registry) -> (Option<Program>, Vec<Diagnostic>) {
        let Some((host, file)) = self.host.as_ref().zip(self.config.registry.as_ref()) else {
            return Program::new(&self.project, standard);
        };
        let (_, mut diagnostics) = versa_lang::check::check(&self.project, host);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return (None, diagnostics);
        }
        let (program, without_host) = Program::new(&self.project, standard);
        diagnostics.extend(without_host.into_iter().filter(Diagnostic::is_error).map(|error| {
            let message =
                format!("this needs the game that `{}` describes, and `versa` runs scripts without it", file.display());
            let help = "run the script inside the game; `versa check` works without it";
            Diagnostic::error(Code::MissingHost, error.location, message).label(error.message).help(help)
        }));
        (program, diagnostics)
    }
}
