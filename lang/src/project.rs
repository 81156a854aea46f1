//! A set of script files with everything that they import.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, Location};
use crate::file::{self, Form};
use crate::graph::{GraphItem, GraphScript};
use crate::script::{self, ItemKind};
use crate::source::{FileId, SourceFile, Span};
use crate::text::read_text;

/// The endings of script files, in the order in which an import tries them.
const EXTENSIONS: &[&str] = &["vs", "vsg", "vsb"];

pub fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|ending| EXTENSIONS.iter().any(|known| ending == *known))
}

/// Whether a search for scripts leaves this out: what is hidden, and the folders of build tools, which are huge and
/// hold other people's scripts or copies.
pub fn is_skipped(path: &Path, is_folder: bool) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b".") || is_folder && (name == b"node_modules" || path.join("CACHEDIR.TAG").is_file())
}

/// Where files come from: a disk, an editor's open documents, a game's archive.
pub trait FileSystem {
    /// A name for the file at `path` that every path to it shares, or `None` if there is no such file.
    fn identify(&self, path: &Path) -> Option<PathBuf>;

    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

/// The operating system's files.
pub struct Disk;

impl FileSystem for Disk {
    fn identify(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok().filter(|path| !path.is_dir())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        read_file(path)
    }
}

/// The most text in a level, with each use of a template counted.
pub const MAX_LEVEL_BYTES: usize = 64 << 20;
/// The most bytes in a file that is no script or level.
pub const MAX_OTHER_BYTES: usize = 1 << 30;

/// Reads a file of any kind, unless it is larger than such a file may be.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let most = match path.extension().and_then(|ending| ending.to_str()) {
        Some("level" | "template") => MAX_LEVEL_BYTES,
        _ => Form::of(path).map_or(MAX_OTHER_BYTES, Form::most_bytes),
    };
    let file = std::fs::File::open(path)?;
    read_at_most(&file, file.metadata()?.len(), most)
}

/// Reads to the end, or gives up after `most` bytes. `expected` is the length where that is known, and else 0.
pub fn read_at_most(from: impl Read, expected: u64, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= most as u64 {
        bytes.try_reserve_exact(expected as usize)?;
        if from.take(most as u64 + 1).read_to_end(&mut bytes)? <= most {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(io::ErrorKind::FileTooLarge, format!("it is larger than {} MiB", most >> 20)))
}

/// Files held in memory, by their paths.
impl FileSystem for std::collections::HashMap<PathBuf, Vec<u8>> {
    fn identify(&self, path: &Path) -> Option<PathBuf> {
        self.contains_key(path).then(|| path.to_owned())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

#[derive(Clone, Default)]
pub struct Project {
    pub files: Vec<ProjectFile>,
    /// The faults found in reading the files.
    pub diagnostics: Vec<Diagnostic>,
    by_identity: FxHashMap<PathBuf, FileId>,
}

#[derive(Clone)]
pub struct ProjectFile {
    pub path: PathBuf,
    pub source: std::sync::Arc<SourceFile>,
    pub script: GraphScript,
    /// For each `import` in order, the file that it found.
    pub imports: Vec<Option<FileId>>,
}

impl Project {
    /// A project of one text that imports nothing.
    pub fn from_text(name: &str, text: &str) -> Project {
        let files = std::collections::HashMap::from([(PathBuf::from(name), text.as_bytes().to_vec())]);
        let mut project = Project::default();
        project.load(&files, Path::new(name), &[]);
        project
    }

    /// A project of the file at `path`, without what it imports.
    pub fn of_one_file(files: &dyn FileSystem, path: &Path) -> Project {
        let mut project = Project::default();
        project.add(files, path, path.to_owned());
        project
    }

    /// Adds the file at `path` and all that it imports. An import is sought beside its file, then under `roots`.
    pub fn load(&mut self, files: &dyn FileSystem, path: &Path, roots: &[PathBuf]) -> FileId {
        let first_new = self.files.len();
        let entry = self.add(files, path, files.identify(path).unwrap_or_else(|| path.to_owned()));
        self.follow_imports(files, first_new, roots);
        entry
    }

    /// Reads one file again, and adds what it has come to import. Every file keeps its id.
    pub fn reload(&mut self, files: &dyn FileSystem, file: FileId, roots: &[PathBuf]) {
        let (index, first_new) = (file.0 as usize, self.files.len());
        self.diagnostics.retain(|diagnostic| diagnostic.location.file != file);
        self.files[index] = self.read_file(files, &self.files[index].path.clone(), file);
        self.find_imports(files, index, roots);
        self.follow_imports(files, first_new, roots);
    }

    /// Puts a text with the same imports in place of a file of any form, until that is read again.
    pub fn put_text(&mut self, file: FileId, text: String) {
        self.diagnostics.retain(|diagnostic| diagnostic.location.file != file);
        let (script, diagnostics) = read_text(&text, file);
        self.diagnostics.extend(diagnostics);
        let file = &mut self.files[file.0 as usize];
        (file.source, file.script) = (SourceFile::new(file.source.name.clone(), Some(text)).into(), script);
    }

    /// The file to which [`FileSystem::identify`] gave this name.
    pub fn find(&self, identity: &Path) -> Option<FileId> {
        self.by_identity.get(identity).copied()
    }

    /// For each file, the name that [`FileSystem::identify`] gave it.
    pub fn identities(&self) -> Vec<PathBuf> {
        let mut identities = vec![PathBuf::new(); self.files.len()];
        self.by_identity.iter().for_each(|(identity, file)| identities[file.0 as usize] = identity.clone());
        identities
    }

    fn follow_imports(&mut self, files: &dyn FileSystem, mut next: usize, roots: &[PathBuf]) {
        while next < self.files.len() {
            self.find_imports(files, next, roots);
            next += 1;
        }
    }

    fn find_imports(&mut self, files: &dyn FileSystem, index: usize, roots: &[PathBuf]) {
        let file = &self.files[index];
        let folder = file.path.parent().unwrap_or(Path::new("")).to_owned();
        let folders: Vec<&PathBuf> =
            std::iter::once(&folder).chain(roots.iter().filter(|root| **root != folder)).collect();
        let imports = file.script.items.iter().filter_map(|item| match &item.kind {
            ItemKind::Import(path) => Some(path.clone()),
            _ => None,
        });
        for import in imports.collect::<Vec<_>>() {
            let found = self.import(files, FileId(index as u32), &import, &folders);
            self.files[index].imports.push(found);
        }
    }

    /// Adds a file that is no script, such as a faulty `versa.toml`, so that its fault can be shown with the others.
    pub fn add_faulty(&mut self, path: &Path, source: SourceFile, fault: Diagnostic) {
        let script = read_text("", fault.location.file).0;
        self.files.push(ProjectFile { path: path.to_owned(), source: source.into(), script, imports: Vec::new() });
        self.diagnostics.push(fault);
    }

    pub fn source(&self, file: FileId) -> &SourceFile {
        &self.files[file.0 as usize].source
    }

    pub fn sources(&self) -> Vec<std::sync::Arc<SourceFile>> {
        self.files.iter().map(|file| file.source.clone()).collect()
    }

    fn import(
        &mut self,
        files: &dyn FileSystem,
        from: FileId,
        import: &script::Path,
        folders: &[&PathBuf],
    ) -> Option<FileId> {
        let relative: PathBuf = import.0.iter().map(|part| part.name.as_str()).collect();
        let candidates = || folders.iter().map(|folder| folder.join(&relative));
        let mut paths = candidates().flat_map(|stem| EXTENSIONS.iter().map(move |ending| stem.with_extension(ending)));
        if let Some((identity, path)) = paths.find_map(|path| Some((files.identify(&path)?, path))) {
            return Some(self.add(files, &path, identity));
        }
        let tried: Vec<String> =
            candidates().map(|stem| format!("`{}`", stem.with_extension("vs").display())).collect();
        let message = format!("there is no file for `import {import}`");
        let diagnostic = Diagnostic::error(Code::MissingImport, Location::new(from, import.span()), message);
        self.diagnostics.push(diagnostic.help(format!("create {}, or correct the name", tried.join(" or "))));
        None
    }

    fn add(&mut self, files: &dyn FileSystem, path: &Path, identity: PathBuf) -> FileId {
        let id = FileId(self.files.len() as u32);
        let known = *self.by_identity.entry(identity).or_insert(id);
        if known == id {
            let file = self.read_file(files, path, id);
            self.files.push(file);
        }
        known
    }

    fn read_file(&mut self, files: &dyn FileSystem, path: &Path, id: FileId) -> ProjectFile {
        let (text, script) = self.read(files, path, id);
        let source = SourceFile::new(path.display().to_string(), text).into();
        ProjectFile { path: path.to_owned(), source, script, imports: Vec::new() }
    }

    fn read(&mut self, files: &dyn FileSystem, path: &Path, id: FileId) -> (Option<String>, GraphScript) {
        let (text, fault) = match (files.read(path), Form::of(path)) {
            (Ok(bytes), Some(form @ (Form::Json | Form::Binary))) => {
                match if form == Form::Json { file::read_json(&bytes) } else { file::read_binary(&bytes) } {
                    Ok(script) => return (None, script),
                    Err(refusal) => (None, refusal.diagnostic(id)),
                }
            }
            (Ok(bytes), _) => match decode(bytes, id) {
                Ok(text) => {
                    let (script, diagnostics) = read_text(&text, id);
                    self.diagnostics.extend(diagnostics);
                    return (Some(text), script);
                }
                Err(undecodable) => (Some(undecodable.readable), undecodable.diagnostic),
            },
            (Err(error), _) => {
                let message = format!("can't read `{}`: {error}", path.display());
                let (code, help) = match error.kind() {
                    io::ErrorKind::FileTooLarge => (Code::LimitExceeded, crate::syntax::SPLIT),
                    _ => (Code::UnreadableFile, "check the path and its permissions"),
                };
                (None, Diagnostic::error(code, Location::new(id, Span::default()), message).help(help))
            }
        };
        self.diagnostics.push(fault);
        (text, read_text("", id).0)
    }
}

// What an editor asks about the files.
impl Project {
    /// The declarations around a place in a text, outermost first.
    pub fn items_around(&self, location: &Location) -> impl Iterator<Item = &GraphItem> {
        let at = location.span.start;
        let mut items = self.files.get(location.file.0 as usize).map(|file| &file.script.items[..]);
        std::iter::from_fn(move || {
            let before = items.map(|items| &items[..items.partition_point(|item| item.span.start <= at)])?;
            let item = before.last().filter(|item| at < item.span.end)?;
            items = Some(item.members());
            Some(item)
        })
    }

    /// The innermost declaration around a place in a text.
    pub fn item_at(&self, location: &Location) -> Option<&GraphItem> {
        self.items_around(location).last()
    }

    /// The other files that import `file`, directly or not. Only they can name what it declares.
    pub fn dependents(&self, file: FileId) -> Vec<FileId> {
        let mut importers = vec![Vec::new(); self.files.len()];
        for (importer, id) in self.files.iter().zip((0..).map(FileId)) {
            importer.imports.iter().flatten().for_each(|imported| importers[imported.0 as usize].push(id));
        }
        let (mut found, mut pending) = (FxHashSet::default(), vec![file]);
        while let Some(next) = pending.pop() {
            pending.extend(importers[next.0 as usize].iter().filter(|&&id| id != file && found.insert(id)));
        }
        let mut found: Vec<FileId> = found.into_iter().collect();
        found.sort_unstable();
        found
    }

    /// False only if `name` is surely not in the file. A name outside ASCII has several spellings.
    pub fn may_mention(&self, file: FileId, name: &str) -> bool {
        !name.is_ascii() || self.source(file).text.as_ref().is_none_or(|text| text.contains(name))
    }
}

/// Bytes that aren't UTF-8.
pub struct Undecodable {
    /// The text up to the fault, for showing its place.
    pub readable: String,
    pub diagnostic: Diagnostic,
}

/// A file's bytes as text, without a byte-order mark.
pub fn decode(mut bytes: Vec<u8>, file: FileId) -> Result<String, Box<Undecodable>> {
    if bytes.starts_with("\u{FEFF}".as_bytes()) {
        bytes.drain(..3);
    }
    String::from_utf8(bytes).map_err(|error| {
        let (bytes, at) = (error.as_bytes(), error.utf8_error().valid_up_to());
        let readable = String::from_utf8_lossy(&bytes[..=at]).into_owned();
        let message = format!("this file is not UTF-8 text: it has the byte 0x{:02X} here", bytes[at]);
        let location = Location::new(file, Span::new(at..readable.len()));
        let diagnostic = Diagnostic::error(Code::UnreadableFile, location, message).help("save the file as UTF-8");
        Box::new(Undecodable { readable, diagnostic })
    })
}
