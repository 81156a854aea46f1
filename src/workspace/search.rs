//! Finds the files that a command's paths stand for.

use std::path::{Path, PathBuf};

use versa_lang::config;
use versa_lang::level::Kind;
use versa_lang::project::{is_script, is_skipped};

use crate::Failure;

/// A script that was named, or found in a folder that was.
#[derive(Clone)]
pub struct Script {
    pub path: PathBuf,
    /// Without a `versa.toml`, imports are sought in each folder from the script's up to this one.
    pub top: PathBuf,
}

/// The scripts at `paths`, with each folder searched to any depth.
pub fn find_scripts(paths: &[PathBuf]) -> Result<Vec<Script>, Failure> {
    find_files(paths, false)
}

pub fn find_files(paths: &[PathBuf], with_levels: bool) -> Result<Vec<Script>, Failure> {
    let mut scripts = Vec::new();
    for path in paths {
        if !path.metadata().map_err(|error| Failure::unreadable(path.display(), error))?.is_dir() {
            scripts.push(Script { path: path.clone(), top: folder_of(path).to_owned() });
            continue;
        }
        let found = scripts.len();
        let is_searched =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_skipped(entry.path(), entry.file_type().is_dir());
        for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched) {
            let entry = entry.map_err(|error| Failure::unreadable(path.display(), error))?.into_path();
            if (is_script(&entry) || with_levels && kind_of(&entry).is_some()) && entry.is_file() {
                scripts.push(Script { path: plain(&entry).into(), top: plain(path).into() });
            }
        }
        if scripts.len() == found {
            return Err(Failure::Usage(format!("there is no script in `{}`", path.display())));
        }
    }
    Ok(scripts)
}

/// Without a leading `./`, which messages would repeat.
fn plain(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// A folder stands for its `main.vs`.
pub fn script_to_run(path: &Path) -> Result<PathBuf, Failure> {
    match plain(path).join("main.vs") {
        _ if !path.is_dir() => Ok(path.into()),
        main if main.is_file() => Ok(main),
        main => Err(Failure::Usage(format!(
            "there is no `{}`; name the script to run, or start a project with `versa new`",
            main.display()
        ))),
    }
}

/// Whether it is named as a script, a level, a template or the settings are.
pub fn is_source(path: &Path) -> bool {
    is_script(path) || kind_of(path).is_some() || path.ends_with(config::FILE_NAME)
}

pub fn kind_of(path: &Path) -> Option<Kind> {
    Kind::of(&path.file_name()?.to_string_lossy())
}
