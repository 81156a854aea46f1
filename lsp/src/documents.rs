//! The texts that the editor has open. They stand in for the files of the same paths.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::lines::Lines;
use crate::lsp::{TextDocumentContentChangeEvent, Uri};

pub struct Document {
    pub uri: Uri,
    /// Where the file is. One that isn't a file gets a name that no file has.
    pub path: PathBuf,
    pub text: String,
    pub version: i32,
}

/// By [`identity`].
#[derive(Default)]
pub struct Documents {
    pub open: FxHashMap<PathBuf, Document>,
}

impl Documents {
    pub fn identity_of(&self, uri: &Uri) -> Option<PathBuf> {
        self.open.iter().find(|(_, document)| document.uri == *uri).map(|(identity, _)| identity.clone())
    }

    /// How to name a file to the editor: as it did, if it has the file open.
    pub fn locate(&self, path: &Path) -> Option<(Uri, Option<i32>)> {
        match self.open.get(&identity(path)) {
            Some(document) => Some((document.uri.clone(), Some(document.version))),
            None => Some((Uri::from_file_path(path)?, None)),
        }
    }
}

impl Document {
    pub fn apply(&mut self, change: TextDocumentContentChangeEvent) {
        match change.range {
            Some(range) => self.text.replace_range(Lines::new(&self.text).span(range).range(), &change.text),
            None => self.text = change.text,
        }
    }
}

pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    let is_file = uri.scheme().as_str().eq_ignore_ascii_case("file");
    uri.to_file_path().filter(|path| is_file && path.is_absolute()).map(Into::into)
}

/// The path under which a document is checked. Unlike a file's it is relative, and it tells any two addresses apart.
pub fn document_path(uri: &Uri) -> PathBuf {
    file_path(uri).unwrap_or_else(|| format!("<{}>.vs", uri.as_str().replace('/', "%2F")).into())
}

/// A name that every path to one file shares, even if that file or its folders are yet to be saved.
pub fn identity(path: &Path) -> PathBuf {
    let existing =
        |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?).components().collect());
    path.ancestors().filter(|_| path.is_absolute()).find_map(existing).unwrap_or_else(|| path.to_owned())
}
