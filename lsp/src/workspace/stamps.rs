//! Reads files for a workspace, and remembers what it saw so that changes on disk can be found without a watcher.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::FxHashMap;
use versa_lang::project::FileSystem;

use crate::documents::{Documents, identity};

/// A file's or folder's time of change and size; `None` if it isn't there.
pub type Stamp = Option<(Option<SystemTime>, u64)>;

#[derive(Default)]
pub struct Stamps(RefCell<FxHashMap<PathBuf, Stamp>>);

pub struct Change {
    pub path: PathBuf,
    /// Whether it has appeared or gone, as opposed to being rewritten.
    pub came_or_went: bool,
}

fn stamp(path: &Path) -> Stamp {
    path.metadata().ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}

impl Stamps {
    /// The first sight counts: a later one would hide a change that hasn't been acted on.
    pub fn note(&self, path: &Path) {
        self.0.borrow_mut().entry(path.to_owned()).or_insert_with(|| stamp(path));
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.borrow().contains_key(path)
    }

    /// What differs from the last time. `suspects` count even if they look the same, since times are coarse.
    pub fn changes(&mut self, suspects: &[PathBuf]) -> Vec<Change> {
        let change = |(path, seen): (&PathBuf, &mut Stamp)| {
            let before = std::mem::replace(seen, stamp(path));
            let came_or_went = before.is_some() != seen.is_some();
            (before != *seen || suspects.contains(path)).then(|| Change { path: path.clone(), came_or_went })
        };
        self.0.get_mut().iter_mut().filter_map(change).collect()
    }
}

/// The open documents, and behind them the disk.
pub struct Overlay<'a> {
    pub documents: &'a Documents,
    pub stamps: &'a Stamps,
}

impl FileSystem for Overlay<'_> {
    fn identify(&self, path: &Path) -> Option<PathBuf> {
        let identity = identity(path);
        if path.is_absolute() {
            self.stamps.note(path);
        }
        (self.documents.open.contains_key(&identity) || path.is_absolute() && path.is_file()).then_some(identity)
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.documents.open.get(&identity(path)).map(|document| &document.text) {
            // Reading drops one byte-order mark, and an editor that sends one counts it as a column.
            Some(text) if text.starts_with('\u{FEFF}') => Ok(format!("\u{FEFF}{text}").into_bytes()),
            Some(text) => Ok(text.clone().into_bytes()),
            None => versa_lang::project::read_file(path),
        }
    }
}
