//! Reads a file, or writes one whole or not at all.

use std::io::{self, Write};
use std::path::Path;

use crate::{Failure, Outcome};

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    std::fs::read(path).map_err(|error| Failure::unreadable(path.display(), error))
}

/// Writes beside the file and then renames, so that a failure leaves it as it was. A link and permissions are kept.
pub fn replace(path: &Path, content: &[u8]) -> Outcome {
    write(path, content).map_err(|error| Failure::Usage(format!("can't write `{}`: {}", path.display(), error.kind())))
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let permissions = path.metadata().ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    draft.write_all(content)?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.persist(&path)?;
    Ok(())
}
