//! The paths by which scripts name the files of their project, which can't lead out of it.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic, Location};
use crate::script::Name;

/// A literal that a script converts to an asset from a file. The checker reads no files, so it only lists these.
#[derive(Clone, Debug)]
pub struct AssetLiteral {
    pub type_name: Name,
    pub path: Name,
    pub location: Location,
}

impl AssetLiteral {
    /// The error for when it doesn't load.
    pub fn diagnostic(&self, cause: impl std::fmt::Display) -> Diagnostic {
        let AssetLiteral { type_name, path, location } = self;
        let help =
            format!("give the path of an intact file from the project root, or use `as? {type_name}` to get `none`");
        Diagnostic::error(Code::InvalidAsset, location.clone(), load_failure(type_name, path, cause)).help(help)
    }
}

/// How a failure to load is worded, before running and while running.
pub fn load_failure(type_name: &str, path: &str, cause: impl std::fmt::Display) -> String {
    format!("can't load the `{type_name}` {path:?}: {cause}")
}

/// `hero.glb#Walk` as its file and the part of that file.
pub fn split(path: &str) -> (&str, Option<&str>) {
    path.split_once('#').map_or((path, None), |(file, part)| (file, Some(part)))
}

/// The plain spelling, from the root, of a `path` that starts in `folder`, which is itself plain.
pub fn normalise(folder: &str, path: &str) -> io::Result<String> {
    let refuse = |why: &str| Err(io::Error::new(ErrorKind::InvalidInput, why));
    if path.starts_with('/') || path.contains(':') {
        return refuse("a path must be relative, with no drive, scheme or leading `/`");
    }
    if path.contains('\\') {
        return refuse("folders are parted by `/` on every system, and not by `\\`");
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.pop().is_none() => return refuse("the path leaves the project root"),
            ".." => {}
            name => parts.push(name),
        }
    }
    if parts.is_empty() { refuse("the path names no file") } else { Ok(parts.join("/")) }
}

/// Where on the disk a file of the project at `root` is. It must be a plain file, and inside `root` once links have
/// been followed.
pub fn locate(root: &Path, file: &str) -> io::Result<PathBuf> {
    let (file, root) = (normalise("", file)?, Path::new(".").join(root).canonicalize()?);
    let found = root.join(file).canonicalize().map_err(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => io::Error::new(ErrorKind::NotFound, "there is no such file"),
        _ => error,
    })?;
    if !found.starts_with(root) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "a link on the path leaves the project root"));
    }
    if found.is_file() { Ok(found) } else { Err(io::Error::new(ErrorKind::InvalidInput, "this is not a plain file")) }
}

/// As [`locate`], under the first of `roots` that has the file.
pub fn search(roots: &[PathBuf], file: &str) -> io::Result<PathBuf> {
    let is_missing = |found: &io::Result<PathBuf>| found.as_ref().is_err_and(|it| it.kind() == ErrorKind::NotFound);
    let found = roots.iter().map(|root| locate(root, file)).reduce(|a, b| if is_missing(&a) { b } else { a });
    found.unwrap_or_else(|| Err(ErrorKind::NotFound.into()))
}
