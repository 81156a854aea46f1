//! The files that a host lets scripts read, and the assets that are loaded from them.

use std::any::{Any, TypeId};
use std::fmt::Display;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use versa_lang::assets::{self, AssetLiteral};
use versa_lang::diagnostic::Diagnostic;

use super::{Registry, guarded};
use crate::Fault;
use crate::reflect::HostType;

/// Where the assets that scripts name come from: a [`Folder`], or a game's own archive.
pub trait Files: Send + Sync + 'static {
    /// A whole file. `path` is relative, with `/` between folders, and has no `..` in it.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// The file's canonical path on the disk, if it is there. It tells which script a level means.
    fn on_disk(&self, _path: &str) -> Option<PathBuf> {
        None
    }
}

/// The files in one folder of the disk, to any depth. A link that leads out of it is refused.
#[derive(Clone, Debug)]
pub struct Folder(Vec<PathBuf>);

impl Folder {
    /// The most bytes in one file.
    pub const LARGEST_FILE: u64 = versa_lang::project::MAX_OTHER_BYTES as u64;

    /// The files under `root`.
    pub fn new(root: impl Into<PathBuf>) -> Folder {
        Folder(vec![root.into()])
    }

    /// The files under several roots. Where two have a path, the earlier one's file counts.
    pub fn layered(roots: Vec<PathBuf>) -> Folder {
        Folder(roots)
    }
}

impl Files for Folder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        versa_lang::project::read_file(&assets::search(&self.0, path)?)
    }

    fn on_disk(&self, path: &str) -> Option<PathBuf> {
        assets::search(&self.0, path).ok()
    }
}

/// Files held in memory, by their paths.
impl Files for std::collections::HashMap<String, Vec<u8>> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.get(path).cloned().ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
    }
}

type Parsed = FxHashMap<(TypeId, String), Arc<dyn Any + Send + Sync>>;

/// What a registry has been given to read.
#[derive(Clone, Default)]
pub(crate) struct Sources {
    files: Option<Arc<dyn Files>>,
    /// Only a program's registry keeps what it has parsed, so compiling again sees the files as they are then.
    parsed: Option<Arc<Mutex<Parsed>>>,
}

/// A file of the project, as a loader gets it.
pub struct AssetFile<'a> {
    sources: &'a Sources,
    path: String,
    part: Option<&'a str>,
}

impl AssetFile<'_> {
    /// Its path from the root, in its plainest spelling.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What the script wrote after a `#`, as in `hero.glb#Walk`.
    pub fn part(&self) -> Option<&str> {
        self.part
    }

    /// Its bytes.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let refusal = "the host gives scripts no files; `Registry::files` does that";
        let files = self.sources.files.as_ref();
        files.ok_or_else(|| io::Error::new(io::ErrorKind::PermissionDenied, refusal))?.read(&self.path)
    }

    pub(super) fn on_disk(&self) -> Option<PathBuf> {
        self.sources.files.as_ref()?.on_disk(&self.path)
    }

    /// The file that this one names by a path from its own folder. That can't leave the root either.
    pub fn beside(&self, path: &str) -> io::Result<AssetFile<'_>> {
        let folder = self.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        Ok(AssetFile { sources: self.sources, path: assets::normalise(folder, path)?, part: None })
    }

    /// What `parse` makes of the file. A program keeps it, so that its worlds, and the assets that are parts of one
    /// file, share the work and the memory.
    pub fn parsed<P: Any + Send + Sync, E>(&self, parse: impl FnOnce(&Self) -> Result<P, E>) -> Result<Arc<P>, E> {
        let Some(parsed) = &self.sources.parsed else { return parse(self).map(Arc::new) };
        let (key, kept) =
            ((TypeId::of::<P>(), self.path.clone()), || parsed.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(found) = kept().get(&key).and_then(|found| found.clone().downcast().ok()) {
            return Ok(found);
        }
        let made = Arc::new(parse(self)?);
        kept().insert(key, made.clone());
        Ok(made)
    }
}

impl Registry {
    /// Lets scripts load assets from these files, and from no others. Without this they can load none.
    pub fn files(&mut self, files: impl Files) -> &mut Registry {
        self.sources = Sources { files: Some(Arc::new(files)), parsed: None };
        self
    }

    /// One of those files, by a path as scripts write it. It fails if the path leaves the root.
    pub fn file<'a>(&'a self, path: &'a str) -> io::Result<AssetFile<'a>> {
        let (file, part) = assets::split(path);
        Ok(AssetFile { sources: &self.sources, path: assets::normalise("", file)?, part })
    }

    /// Says how assets of type `T` are made from the [files](Registry::files) of the project. A script then converts a
    /// path to one, and one back to its path.
    ///
    /// A path that is a literal is loaded when the script is compiled too, so a bad one is a compile error.
    pub fn file_asset<T: HostType, E: Display>(
        &mut self,
        load: impl Fn(&AssetFile<'_>) -> Result<T, E> + Send + Sync + 'static,
    ) -> &mut Registry {
        self.add_loader(true, move |registry, path| {
            let file = registry.file(path).map_err(|error| error.to_string())?;
            let plain = file.part.map_or_else(|| file.path.clone(), |part| format!("{}#{part}", file.path));
            load(&file).map(|asset| (asset, plain)).map_err(|error| error.to_string())
        })
    }

    /// A copy that parses each file once, starting from none.
    pub fn with_fresh_cache(&self) -> Registry {
        let mut copy = self.clone();
        copy.sources.parsed = Some(Arc::default());
        copy
    }

    /// An error for each of these that doesn't load. For a type that isn't registered here, the file need only be there.
    pub fn check_assets<'l>(&self, literals: impl IntoIterator<Item = &'l AssetLiteral>) -> Vec<Diagnostic> {
        let mut causes = FxHashMap::default();
        let check = |literal: &'l AssetLiteral| {
            let AssetLiteral { type_name, path, .. } = literal;
            let attempt = || match self.find_type(type_name).and_then(|(_, runtime)| runtime.load.as_ref()) {
                Some(load) => load(self, path).map(drop).map_err(Fault::host),
                None => self.file(path).and_then(|file| file.read()).map(drop).map_err(Fault::host),
            };
            let cause = causes.entry((type_name, path)).or_insert_with(|| guarded(attempt).err());
            cause.as_ref().map(|cause| literal.diagnostic(cause))
        };
        literals.into_iter().filter_map(check).collect()
    }
}
