//! Reads a file, or writes one whole or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Failure, Outcome};

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    versa_lang::project::read_file(path).map_err(|error| Failure::unreadable(path.display(), error))
}

/// Writes beside the file and then renames, so that a failure leaves it as it was. A link and permissions are kept.
pub fn replace(path: &Path, content: &[u8]) -> Outcome {
    write(path, content).map_err(|error| Failure::Usage(format!("can't write `{}`: {}", path.display(), error.kind())))
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let (path, mut draft) = start_draft(path)?;
    draft.write_all(content)?;
    draft.persist(&path)?;
    Ok(())
}

/// Finds out whether [`replace`] would be allowed, and changes nothing.
pub fn check_writable(path: &Path) -> io::Result<()> {
    start_draft(path).map(drop)
}

/// Gives the file that `path` leads to, and an empty one beside it that goes when it is dropped.
fn start_draft(path: &Path) -> io::Result<(PathBuf, tempfile::NamedTempFile)> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let permissions = path.metadata().ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    permissions.map(|permissions| draft.as_file().set_permissions(permissions)).transpose()?;
    Ok((path, draft))
}
