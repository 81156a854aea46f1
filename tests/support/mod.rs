//! Runs the `versa` command as a user would.

#![allow(dead_code, reason = "each test program uses its own part of this")]

pub mod manual;

use std::path::{Path, PathBuf};
use std::process::Command;

pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                write!(f, "--- {name}\n{text}")?;
            }
        }
        writeln!(f, "--- status {}", self.status)
    }
}

pub fn require(holds: bool, otherwise: impl std::fmt::Display) -> Result<(), libtest_mimic::Failed> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A signal, such as a stack overflow's, gives the status -1.
pub fn versa(folder: &Path, arguments: &[&str]) -> Outcome {
    let output = Command::new(env!("CARGO_BIN_EXE_versa")).args(arguments).current_dir(folder).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// A new folder with these files in it.
pub fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

/// Runs a command on one script, called `main.vs`.
pub fn on_script(command: &str, text: impl AsRef<[u8]>) -> Outcome {
    versa(folder(&[("main.vs", text)]).path(), &[command, "main.vs"])
}

/// The files with this ending in one of the repository's folders, by name.
pub fn files_in(folder: &str, ending: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(repository().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<PathBuf> = entries.filter(|path| path.extension().is_some_and(|it| it == ending)).collect();
    paths.sort();
    paths
}

/// A command's arguments as a shell parts them, where only `'` quotes.
pub fn words(line: &str) -> Vec<&str> {
    let parts = line.split('\'').zip([false, true].into_iter().cycle());
    parts.flat_map(|(part, is_quoted)| if is_quoted { vec![part] } else { part.split_whitespace().collect() }).collect()
}
